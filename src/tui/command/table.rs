//! The commands that do something other than change a setting.

use anyhow::Result;

use super::complete::Completes::{self, Anything, Columns, Nodes, Nothing, Path, Words};
use super::{Command, Run};
use crate::study::SAMPLE_NAMES;
use crate::tui::edits::{self, graph, pins, places, repairs, settings};
use crate::tui::files::export::{self, Output};
use crate::tui::overlay::{Page, glossary, help, picker};
use crate::tui::panes::graph::Editor;
use crate::tui::panes::sizes::Divider;
use crate::tui::views::{self, View};
use crate::tui::{Effect, LESSONS, State, estimates, files, lesson, panes, practice};

const SWITCH: Completes = Words(|_| vec!["on".to_owned(), "off".to_owned()]);
const SAMPLES: Completes = Words(|_| SAMPLE_NAMES.map(str::to_owned).into());

const fn command(
    names: &'static str,
    argument: &'static str,
    completes: Completes,
    help: &'static str,
    run: fn(&mut State, &str) -> Result<()>,
) -> Command {
    Command { names, argument, completes, help, run: Run::Action(run), needs_study: true }
}

/// For a command that runs even while a file is opening, which may take for ever.
const fn at_once(command: Command) -> Command {
    Command { needs_study: false, ..command }
}

#[rustfmt::skip]
pub(crate) static ACTIONS: &[Command] = &[
    command("ask", "", Nothing, "Pick the question from lists, starting from the present one", |state, _| picker::open(state)),

    // Files
    at_once(command("open e", "PATH", Path, "Open a data, graph or study file", files::open)),
    command("save w", "[PATH]", Path, "Save the study (.toml) or only the graph (.dag)", files::save),
    command("reload", "", Nothing, "Read the open files again, even over unsaved edits", |state, _| files::reload_all(state)),
    at_once(command("sample", "[NAME]", SAMPLES, "Open one of the built-in studies", files::sample)),
    at_once(command("new", "", Nothing, "Start an empty graph, with no data", |state, _| files::blank(state))),
    command("recover", "", Nothing, "Look for unsaved edits from an earlier run", |state, _| done(|| files::offer_recovery(state, true))),

    // The graph
    command("add", "A,B,C", Columns, "Add variables; with no data, R_x adds x with an indicator", graph::add),
    command("latent", "[NAME]", Nodes, "Add a latent variable, or make a variable latent", graph::latent),
    command("remove", "NODE", Nodes, "Remove a node and its edges", |state, name| graph::remove(state, state.graph().require(crate::text::unquoted(name))?)),
    command("rename", "OLD,NEW", Nodes, "Rename a node", graph::rename),
    command("causal", "", Nothing, "Start a causal drawing for an effect, in place of a preset's arrows", |state, _| edits::causal::offer(state)),
    command("editor", "[drawing|checklist|matrix]", Words(|_| Editor::ALL.map(|it| it.to_string()).into()), "Choose how to edit the graph; alone, the next way", panes::graph::use_editor),
    command("arrange", "", Nothing, "Lay the graph out anew", |state, _| places::arrange(state)),
    command("repair", "", Nothing, "List the ways out of what stands in the way of an answer", |state, _| repairs::offer(state)),
    command("formula", "", Nothing, "Show why the verdicts hold, with the formula", |state, _| done(|| state.show(Page::new("Why", panes::results::evidence)))),
    command("worlds", "", Nothing, "Show two worlds that give the same data and other answers", |state, _| views::open(state, View::Worlds)),
    command("undo", "", Nothing, "Undo", |state, _| edits::undo(state)),
    command("redo", "", Nothing, "Redo", |state, _| edits::redo(state)),

    // The data and the estimates
    command("describe", "", Nothing, "Show how the data were read, and every column", |state, _| done(|| state.show(Page::new("The data", panes::data::describe)))),
    command("estimate", "", Nothing, "Estimate again, after Esc stopped it", |state, _| done(|| estimates::analyse(state))),

    // Rival graphs
    command("pin", "[NAME]", Words(pins::names), "Keep this graph under a name", pins::pin),
    command("unpin", "[NAME]", Words(pins::names), "Forget a pinned graph", pins::unpin),
    command("switch", "[NAME]", Words(pins::names), "Draw a pinned graph; alone, the next", pins::switch),
    command("compare", "", Nothing, "Compare the pinned graphs and the one drawn", |state, _| views::open(state, View::Compare)),
    command("search",  "", Nothing, "Find the graphs that fit best", |state, _| views::open(state, View::Search)),

    // Checking an answer
    command("tests", "", Nothing, "List the tests of absent edges, Little's test and every odds ratio", |state, _| views::open(state, View::Tests)),
    command("diagnostics", "", Nothing, "Show the weights, overlap, balance and response curves", |state, _| views::open(state, View::Diagnostics)),
    command("likelihood-methods", "[on|off]", SWITCH, "Add em, bayes and mi to the methods, or drop them", settings::likelihood_methods),
    command("likelihood", "", Nothing, "Show the diagnostics of em, bayes and mi", |state, _| views::open(state, View::Likelihood)),
    command("sensitivity", "", Nothing, "Show bounds, curves and tipping points", |state, _| views::open(state, View::Sensitivity)),

    // Taking it away
    command("report", "[PATH]", Path, "Write a report as .html, .md or .tex", |state, path| export::write(state, Output::Report, path)),
    command("export", "", Nothing, "Choose something to export", |state, _| export::offer(state)),
    command("export-graph", "[PATH]", Path, "Write the graph as .svg, .tex, .dot or .dag", |state, path| export::write(state, Output::Graph, path)),
    command("export-tables", "[FOLDER]", Path, "Write the report's tables as CSV", |state, path| export::write(state, Output::Tables, path)),
    command("export-weights", "[PATH]", Path, "Write each row's weights as CSV", |state, path| export::write(state, Output::Weights, path)),
    command("impute", "[PATH]", Path, "Write multiply imputed data for R's mice", |state, path| export::write(state, Output::Imputations, path)),

    // Practice
    command("simulate", "[ROWS]", Nothing, "Draw data from this graph, with the truth marked", practice::simulate),
    command("repeat", "[SAMPLES]", Nothing, "Show each method's bias and coverage over many samples", views::repeat),
    at_once(command("learn", "[NAME|FILE]", Words(|_| LESSONS.map(|(name, _)| name.to_owned()).into()), "Play a lesson; alone, list them", lesson::learn)),
    command("next", "", Nothing, "Go on in a lesson, or back to its step after a slip", |state, _| lesson::next(state)),
    command("next!", "", Nothing, "In a lesson from a file, go on with changes that its step did not expect", |state, _| lesson::insist(state)),
    at_once(command("back", "", Nothing, "Leave a simulation or lesson for what was open before", |state, _| practice::back(state))),

    // The workbench itself
    command("more", "", Nothing, "Open the menu of everything beyond the panes", |state, _| views::menu::offer(state)),
    command("find", "NAME", Anything, "Move the cursors to a variable", panes::find),
    command("graph-width", "[PERCENT]", Nothing, "Give the graph so much of the width; alone, what it needs", |state, typed| Divider::Upright.command(state, typed)),
    command("results-height", "[PERCENT]", Nothing, "Give the results so much of the height; alone, what they need", |state, typed| Divider::Level.command(state, typed)),
    command("copy", "[results|graph|latex]", Words(|_| ["results", "graph", "latex"].map(str::to_owned).into()), "Copy to the clipboard, also over SSH", panes::copy),
    at_once(command("mouse", "[on|off]", SWITCH, "Turn the mouse off to select text with it", mouse)),
    at_once(command("ascii", "[on|off]", SWITCH, "Draw with ASCII characters only", |state, word| settings::switched(word, state.theme.ascii).map(|on| state.theme.ascii = on))),
    at_once(command("glossary", "[TERM]", Words(glossary::names), "Explain a term; alone, those on the screen first", glossary::open)),
    at_once(command("help", "", Nothing, "Help", |state, _| done(|| state.show(help::page())))),
    at_once(command("quit q", "", Nothing, "Quit; asks first if there are unsaved edits", |state, _| files::quit(state))),
    command("save-quit wq", "[PATH]", Path, "Save, then quit", files::save_and_quit),
    at_once(command("quit! q!", "", Nothing, "Quit and discard unsaved edits", |state, _| files::quit_now(state))),
];

/// For commands that cannot fail.
fn done(work: impl FnOnce()) -> Result<()> {
    work();
    Ok(())
}

fn mouse(state: &mut State, word: &str) -> Result<()> {
    state.mouse = settings::switched(word, state.mouse)?;
    state.effects.push(Effect::CaptureMouse(state.mouse));
    let how = if state.mouse { "on" } else { "off, and selects text as usual" };
    state.say(format!("The mouse is {how}."));
    Ok(())
}
