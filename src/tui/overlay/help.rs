//! The help page, whose tables the manual has too.

use super::Page;
use crate::tui::command::COMMANDS;
use crate::tui::keys::Scope;
use crate::tui::paint::{Sheet, cells, theme};

const INTRODUCTION: &str = "Draw why values go missing, and see what can still be estimated. Each variable x with \
    missing values has an indicator R_x, which says whether x was recorded. An arrow into R_x says that the chance \
    of x being missing depends on where the arrow comes from. Every arrow that you leave out is an assumption. \
    Move with the arrow keys, and go between the panes with Tab. K explains the terms on the screen.";

const IN_THE_DRAWING: [(&str, &str); 7] = [
    (
        "[x] (R_x) {U}",
        "A variable, its indicator, and a latent. One with a count is a box of like nodes",
    ),
    ("─▶", "An arrow: the first may cause the second"),
    ("◀╌▶", "A hidden common cause of the two (a bidirected edge)"),
    ("━▶", "On the path that loses identification"),
    ("·▷", "The arrow that Space would add"),
    ("·?", "An absent arrow that the data call for"),
    (
        "mouse",
        "Click one node and then another to toggle the arrow, or right-click the second for a hidden cause. Drag a node to move it",
    ),
];

const IN_THE_LISTS: [(&str, &str); 6] = [
    ("> [x]", "An arrow from the row to the column"),
    ("~ #", "A bidirected edge; and that with an arrow too"),
    ("·", "No edge. A blank is an arrow that cannot be drawn"),
    ("!", "Adding the arrow would lose identification of the full law"),
    ("+", "Removing the edge would restore identification"),
    ("?", "The data contradict the absence of this arrow"),
];

pub(crate) fn page() -> Page {
    Page::new("Help", |_, sheet| {
        sheet.text(INTRODUCTION, theme::PLAIN);
        let mut sections = key_sections();
        let fixed = |rows: &[(&str, &'static str)]| {
            rows.iter().map(|&(term, help)| (term.to_owned(), help)).collect()
        };
        sections.insert(1, ("Marks in the drawing", fixed(&IN_THE_DRAWING)));
        sections.insert(2, ("Marks in the matrix and the checklist", fixed(&IN_THE_LISTS)));
        sections.insert(6, ("Commands, typed after :", commands()));
        for (title, rows) in sections {
            section(sheet, title, &rows);
        }
    })
}

pub(crate) type Rows = Vec<(String, &'static str)>;

pub(crate) fn key_sections() -> Vec<(&'static str, Rows)> {
    let rows = |scope: Scope| {
        scope.bindings().map(|binding| (binding.keys.to_owned(), binding.help)).collect()
    };
    Scope::ALL.into_iter().map(|scope| (scope.name(), rows(scope))).collect()
}

pub(crate) fn commands() -> Rows {
    let edge = ("A -> B".to_owned(), "Toggle an edge; also A <-> B");
    [edge]
        .into_iter()
        .chain(COMMANDS.iter().map(|command| (command.usage(), command.help)))
        .collect()
}

fn section(sheet: &mut Sheet, title: &str, rows: &Rows) {
    sheet.heading(title);
    let terms = cells::widest(rows.iter().map(|(term, _)| term)).max(12).min(sheet.width / 2);
    for (term, help) in rows {
        sheet.item(&format!(" {}  ", cells::left(term, terms)), theme::STRONG, help, theme::PLAIN);
    }
}
