//! The one table of keys. Dispatch, the footer, the help and the manual all read it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, Command, Focus, Move, Toggle, Type};
use super::action::Motion;
use super::panes::Pane;
use super::panes::graph::Reach;
use crate::choice::choices;
use crate::graph::EdgeKind;

choices! {
    /// Where a key applies. A key is looked up in the narrowest scope first.
    /// Each has its title in the help, in this order.
    Scope, "a scope":
    Graph = "In the graph pane",
    Data = "In the data pane",
    Panes = "In any pane",
    /// In the panes and in the views.
    Tools = "Beyond the panes",
    View = "In any view",
    Compare = "In the comparison",
    Search = "In the search",
    Sensitivity = "In the sensitivity analysis",
    Diagnostics = "In the diagnostics",
    Moving = "Moving",
    Page = "On a page, such as the help",
    Menu = "In a menu",
    Picker = "In the question picker, where typing filters the list",
    Ticking = "In the picker's checklist",
    Line = "On the command line",
    /// Over panes, pages, menus and the command line alike.
    Always = "Everywhere",
}

impl Scope {
    pub(crate) fn bindings(self) -> impl Iterator<Item = &'static Binding> {
        BINDINGS.iter().filter(move |binding| binding.scope == self)
    }
}

pub(super) struct Binding {
    pub scope: Scope,
    /// Names as [`name`] gives them, separated by spaces. The footer shows the first.
    pub keys: &'static str,
    pub action: Action,
    /// The word for the footer; empty to leave the key to the help.
    pub hint: &'static str,
    pub help: &'static str,
}

const fn key(
    scope: Scope,
    keys: &'static str,
    action: Action,
    hint: &'static str,
    help: &'static str,
) -> Binding {
    Binding { scope, keys, action, hint, help }
}

/// Within a scope, the keys that matter most come first: the footer shows as many as fit.
#[rustfmt::skip]
static BINDINGS: &[Binding] = &[
    key(Scope::Graph, "Space Enter", Toggle(Reach::Pair(EdgeKind::Directed)), "toggle", "Add or remove the cursor's arrow, or all the arrows of a box"),
    key(Scope::Graph, "c", Action::StartHere, "link", "Start arrows from this node of the drawing; then go to another and press Space"),
    key(Scope::Graph, "e", Command("editor"), "editor", "Edit in the drawing, the checklist or the matrix"),
    key(Scope::Graph, "b", Toggle(Reach::Pair(EdgeKind::Bidirected)), "", "Add or remove a hidden common cause of the two (a bidirected edge)"),
    key(Scope::Graph, "-", Toggle(Reach::Row), "", "Toggle a whole row: the arrows from the cursor's cause to every indicator, or to every variable"),
    key(Scope::Graph, "|", Toggle(Reach::Column), "", "Toggle a whole column: the arrows into the cursor's effect from every variable, or from every indicator"),
    key(Scope::Graph, "g", Action::Carry, "", "Pick the node up, so that the arrow keys move it, or set it down"),
    key(Scope::Graph, "A", Command("arrange"), "", "Lay the graph out anew"),
    key(Scope::Graph, "Z", Action::Fold, "", "Open this box, or on a single node fold all like nodes into boxes"),
    key(Scope::Graph, "v", Action::FocusView, "", "Draw only the cursor's edges, or all of them again"),
    key(Scope::Graph, "a", Type("add "), "", "Add a variable"),
    key(Scope::Graph, "L", Type("latent "), "", "Add a latent variable"),
    key(Scope::Graph, "i", Action::ToggleIndicator, "", "Give the cursor's variable an indicator of being observed, or take it away"),
    key(Scope::Graph, "x Delete", Action::RemoveNode, "", "Remove the cursor's node; in the checklist and the matrix, the row's"),

    key(Scope::Data, "t Enter", Action::Target, "target", "Estimate the mean of this column"),
    key(Scope::Data, "g", Action::Group, "groups", "Compare the groups of this column, or stop comparing them"),
    key(Scope::Data, "Space", Action::ToggleColumn, "in graph", "Put this column in the graph, or take it out"),
    key(Scope::Data, "v", Action::NextDataView, "view", "Show the rows, the column summaries or the patterns of missing values"),
    key(Scope::Data, "c", Action::ColumnSettings, "column", "Change this column's role, type, missing codes or reference level"),

    key(Scope::Panes, "Tab", Action::NextPane, "pane", "Go to the next pane"),
    key(Scope::Panes, "Shift-Tab", Action::PreviousPane, "", "Go to the previous pane"),
    key(Scope::Panes, "1", Focus(Pane::Graph), "", "Go to the graph"),
    key(Scope::Panes, "2", Focus(Pane::Data), "", "Go to the data"),
    key(Scope::Panes, "3", Focus(Pane::Results), "", "Go to the results"),
    key(Scope::Panes, "u", Command("undo"), "undo", "Undo"),
    key(Scope::Panes, "U Ctrl-R", Command("redo"), "", "Redo"),
    key(Scope::Panes, "z", Action::Zoom, "zoom", "Give the pane the whole screen, or show all three again"),
    key(Scope::Panes, "}", Command("graph-width +4"), "", "Make the graph wider"),
    key(Scope::Panes, "{", Command("graph-width -4"), "", "Make the graph narrower"),
    key(Scope::Panes, ")", Command("results-height +2"), "", "Make the results taller"),
    key(Scope::Panes, "(", Command("results-height -2"), "", "Make the results shorter"),
    key(Scope::Panes, "=", Action::FitPanes, "", "Size the panes to their contents again"),
    key(Scope::Panes, "f", Command("formula"), "formula", "Show why the verdicts hold, with the identifying formula"),
    key(Scope::Panes, "r", Command("repair"), "repair", "List the ways out of whatever stands in the way of an answer"),
    key(Scope::Panes, "w", Command("reading"), "reading", "Read arrows from partly missing variables the other way: as recorded values or as true values"),
    key(Scope::Panes, "p",  Command("preset"), "preset", "Start again from a standard graph"),
    key(Scope::Panes, "s Ctrl-S", Command("save"), "save", "Save"),
    key(Scope::Panes, "o", Type("open "), "open", "Open a data, graph or study file"),
    key(Scope::Panes, "y", Command("copy"), "copy", "Copy the results to the clipboard; in the graph pane, the graph"),
    key(Scope::Panes, "/", Type("find "), "", "Go to a variable by name"),
    key(Scope::Panes, "Esc", Action::Back, "", "Stop a running task, or leave the zoom"),
    key(Scope::Panes, ":", Type(""), "command", "Type a command, or an edge to toggle"),
    key(Scope::Panes, "? F1", Command("help"), "help", "Help"),
    key(Scope::Panes, "q", Command("quit"), "quit", "Quit; asks first if there are unsaved edits"),

    key(Scope::Tools, "K", Command("glossary"), "glossary", "The glossary, starting with the terms on the screen"),
    key(Scope::Tools, "m", Command("more"), "more", "A menu of all of these, with simulation and lessons"),
    key(Scope::Tools, "Q", Command("ask"), "", "Pick the question: the outcome, and what to ask about it"),
    key(Scope::Tools, "S", Command("sensitivity"), "", "Sensitivity analysis: bounds, curves and tipping points"),
    key(Scope::Tools, "W", Command("worlds"), "", "Two worlds that give the same data and other answers, which is why a verdict is \"not identified\""),
    key(Scope::Tools, "P", Command("pin"), "", "Pin the graph under the next free letter; :pin NAME names it"),
    key(Scope::Tools, "]", Command("switch"), "", "Switch to the next pinned graph"),
    key(Scope::Tools, "C", Command("compare"), "", "Compare the pinned graphs and the one drawn"),
    key(Scope::Tools, "F", Command("search"), "", "Find the graphs that fit best"),
    key(Scope::Tools, "T", Command("tests"), "", "List the tests of absent edges, and every odds ratio of being missing"),
    key(Scope::Tools, "D", Command("diagnostics"), "", "Pictures of the weights, overlap, balance and response curves"),
    key(Scope::Tools, "M", Command("likelihood-methods"), "", "Switch EM, Bayes and multiple imputation on or off"),
    key(Scope::Tools, "E", Command("likelihood"), "", "Diagnostics of those three"),
    key(Scope::Tools, "R", Command("report"), "", "Write a report"),
    key(Scope::Tools, "X", Command("export"), "", "Export the graph, tables, weights or imputed data"),
    key(Scope::Tools, "n", Command("next"), "", "Go on in a lesson, or back to its step after a slip"),

    key(Scope::View, "Space", Move(Motion::PageDown), "page", "Down a page"),
    key(Scope::View, "y", Action::Copy, "copy", "Copy the view to the clipboard"),
    key(Scope::View, "u", Command("undo"), "", "Undo"),
    key(Scope::View, "U Ctrl-R", Command("redo"), "", "Redo"),
    key(Scope::View, "s Ctrl-S", Command("save"), "", "Save"),
    key(Scope::View, ":", Type(""), "command", "Type a command or an edge; the view follows the change"),
    key(Scope::View, "? F1", Command("help"), "help", "Help"),
    key(Scope::View, "Esc q", Action::Back, "back", "Back to the panes, stopping the view's work"),

    key(Scope::Compare, "Enter", Action::Accept, "switch", "Switch to the chosen graph"),
    key(Scope::Compare, "x Delete", Action::Unpin, "unpin", "Unpin the chosen graph"),

    key(Scope::Search, "Enter", Action::Accept, "adopt", "Adopt the chosen graph"),
    key(Scope::Search, "r", Type("require "), "require", "Require an edge"),
    key(Scope::Search, "f", Type("forbid "), "forbid", "Forbid an edge"),

    key(Scope::Sensitivity, "g", Action::OtherParameter, "delta/gamma", "Switch between the shift, delta, and the tilt, gamma"),
    key(Scope::Sensitivity, "a", Action::NextArm, "arm", "Let all rows depart, one group at a time, or two arms at once"),
    key(Scope::Sensitivity, "0", Type("null "), "null", "Give the value to find a tipping point for"),
    key(Scope::Sensitivity, "r", Type("range "), "range", "Give the least and greatest possible value, for the bounds"),

    key(Scope::Diagnostics, "b", Type("bootstrap 200"), "bootstrap", "Cross-check the intervals with a bootstrap"),

    key(Scope::Moving, "Up k", Move(Motion::Up), "", "Up"),
    key(Scope::Moving, "Down j", Move(Motion::Down), "", "Down"),
    key(Scope::Moving, "Left h", Move(Motion::Left), "", "Left"),
    key(Scope::Moving, "Right l", Move(Motion::Right), "", "Right"),
    key(Scope::Moving, "PgUp", Move(Motion::PageUp), "", "Up a page"),
    key(Scope::Moving, "PgDn", Move(Motion::PageDown), "", "Down a page"),
    key(Scope::Moving, "<", Move(Motion::PageLeft), "", "Left a page"),
    key(Scope::Moving, ">", Move(Motion::PageRight), "", "Right a page"),
    key(Scope::Moving, "Home", Move(Motion::Top), "", "To the top"),
    key(Scope::Moving, "End G", Move(Motion::Bottom), "", "To the bottom"),

    key(Scope::Page, "Space", Move(Motion::PageDown), "more", "Down a page"),
    key(Scope::Page, "y", Action::Copy, "copy", "Copy the page to the clipboard"),
    key(Scope::Page, "K", Command("glossary"), "glossary", "The glossary, starting with the terms in sight"),
    key(Scope::Page, "Esc q Enter", Action::Back, "close", "Close the page"),

    key(Scope::Menu, "Enter Space Ctrl-J", Action::Accept, "choose", "Choose the highlighted entry; so does the key shown beside an entry"),
    key(Scope::Menu, "K", Command("glossary"), "glossary", "The glossary, starting with the terms in sight"),
    key(Scope::Menu, "Esc", Action::Back, "cancel", "Close the menu and change nothing"),

    key(Scope::Picker, "Enter Ctrl-J", Action::Accept, "next", "Take the highlighted entry and go on; in the checklist, tick a name just typed, or else ask"),
    key(Scope::Picker, "Ctrl-K", Command("glossary"), "glossary", "The glossary, starting with the terms in sight"),
    key(Scope::Picker, "F1", Command("help"), "", "Help"),
    key(Scope::Picker, "Left Shift-Tab", Action::PreviousStep, "back", "Go back a step"),
    key(Scope::Picker, ":", Type(""), "command", "Type a command; running it closes the picker"),
    key(Scope::Picker, "Esc", Action::Back, "skip", "Close the picker and keep the present question"),

    key(Scope::Ticking, "Space", Action::Tick, "tick", "Tick or untick the highlighted column"),
    key(Scope::Ticking, "Ctrl-A", Action::TickAll, "all", "Tick or untick all that pass the filter"),

    key(Scope::Line, "Enter Ctrl-J", Action::Accept, "run", "Run the command"),
    key(Scope::Line, "Tab", Move(Motion::Right), "complete", "Complete a command, a name or a path; again for the next"),
    key(Scope::Line, "Shift-Tab", Move(Motion::Left), "", "The previous completion"),
    key(Scope::Line, "Up", Move(Motion::Up), "", "An earlier command"),
    key(Scope::Line, "Down", Move(Motion::Down), "", "A later command"),
    key(Scope::Line, "Esc", Action::Back, "cancel", "Leave the command line"),

    key(Scope::Always, "Ctrl-C", Action::Interrupt, "", "Close what is open, or stop a running task, or else quit"),
    key(Scope::Always, "Ctrl-Z", Action::Suspend, "", "Suspend; fg in the shell comes back"),
    key(Scope::Always, "Ctrl-L", Action::Redraw, "", "Draw the screen afresh"),
];

/// The action of the key called `name` in the first of `scopes` that has one.
pub(crate) fn lookup(name: &str, scopes: &[Scope]) -> Option<Action> {
    let mut bindings = scopes.iter().chain([&Scope::Always]).flat_map(|scope| scope.bindings());
    let found = bindings.find(|binding| binding.keys.split(' ').any(|key| key == name));
    found.map(|binding| binding.action.clone())
}

/// A key's name in the table: `q`, `Space`, `Ctrl-R`, `PgUp`.
pub(crate) fn name(key: KeyEvent) -> String {
    let plain = match key.code {
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return format!("Ctrl-{}", c.to_ascii_uppercase());
        }
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::BackTab => "Shift-Tab".to_owned(),
        KeyCode::PageUp => "PgUp".to_owned(),
        KeyCode::PageDown => "PgDn".to_owned(),
        KeyCode::F(number) => format!("F{number}"),
        other => format!("{other:?}"),
    };
    if key.modifiers.contains(KeyModifiers::ALT) { format!("Alt-{plain}") } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another_where_both_apply() {
        let panes = [Scope::Graph, Scope::Data].map(|narrow| (narrow, Scope::Panes));
        let views = [Scope::Compare, Scope::Search, Scope::Sensitivity, Scope::Diagnostics];
        for (narrow, wide) in panes.into_iter().chain(views.map(|narrow| (narrow, Scope::View))) {
            let scopes = [narrow, Scope::Tools, wide, Scope::Moving, Scope::Always];
            let mut keys: Vec<&str> = scopes
                .iter()
                .flat_map(|scope| scope.bindings())
                .flat_map(|at| at.keys.split(' '))
                .collect();
            keys.sort_unstable();
            assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
        }
    }
}
