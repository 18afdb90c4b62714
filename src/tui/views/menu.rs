//! The menu that leads to everything beyond the three panes.

use anyhow::Result;

use crate::tui::State;
use crate::tui::overlay::{Menu, running};

/// Each capital is also that entry's key outside the menu.
const ENTRIES: [(char, &str, &str); 15] = [
    ('S', "sensitivity", "Sensitivity: how far could the missing values move the answer?"),
    ('W', "worlds", "Two worlds: why is it not identified?"),
    ('P', "pin", "Pin this graph, to compare it with others"),
    ('C', "compare", "Compare the pinned graphs side by side"),
    ('F', "search", "Find the graphs that fit the data best"),
    ('T', "tests", "Tests of absent edges, and every odds ratio"),
    ('D', "diagnostics", "Diagnostics: weights, overlap, balance and the bootstrap"),
    ('M', "likelihood-methods", "More methods on or off: EM, Bayes and multiple imputation"),
    ('E', "likelihood", "Diagnostics of EM, Bayes and imputation"),
    ('R', "report", "Write a report"),
    ('X', "export", "Export the graph, tables, weights or imputed data"),
    ('s', "simulate", "Simulate data from this graph, so that the truth is known"),
    ('r', "repeat", "Repeated sampling: each method's bias and coverage"),
    ('l', "learn", "Lessons"),
    ('Q', "ask", "Ask another question"),
];

pub(crate) fn offer(state: &mut State) -> Result<()> {
    let mut menu = Menu::new("More", "");
    for (key, line, label) in ENTRIES {
        menu = menu.answer(key, label, running(line));
    }
    if state.document.practice().is_some() {
        let label = "Back to what was open before the simulation or lesson";
        menu = menu.answer('b', label, running("back"));
    }
    state.show(menu);
    Ok(())
}
