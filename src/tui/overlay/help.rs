//! The help page, and the same tables as Markdown for the manual.

use super::Page;
use crate::tui::command::COMMANDS;
use crate::tui::keys::Scope;
use crate::tui::paint::{Sheet, cells, theme};

const INTRODUCTION: &str = "Draw why values go missing, and see what can still be estimated. Each variable x with \
    missing values has an indicator R_x, which says whether x was recorded. An arrow into R_x says that the chance \
    of x being missing depends on where the arrow comes from. Every arrow that you leave out is an assumption. \
    Move with the arrow keys, and go between the panes with Tab. K explains the terms on the screen.";

const MARKS: [(&str, &str); 7] = [
    (">", "An arrow from the row to the column"),
    ("~", "A hidden common cause of the two (a bidirected edge); # is that and an arrow"),
    ("·", "No edge. A blank is an arrow that cannot be drawn"),
    ("!", "Adding the arrow would lose identification of the full law"),
    ("+", "Removing the edge would restore identification"),
    ("?", "The data contradict the absence of this arrow"),
    (
        "◆",
        "In the drawing, an edge on the path that loses identification; an ordinary edge is a dot",
    ),
];

pub(crate) fn page() -> Page {
    Page::new("Help", |_, sheet| {
        sheet.text(INTRODUCTION, theme::PLAIN);
        let mut sections = key_sections();
        let fixed = |rows: &[(&str, &'static str)]| {
            rows.iter().map(|&(term, help)| (term.to_owned(), help)).collect()
        };
        sections.insert(1, ("Marks in the edge matrix", fixed(&MARKS)));
        sections.insert(5, ("Commands, typed after :", commands()));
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
