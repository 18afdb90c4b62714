//! The one table of commands. Running, completion, the help and the manual all read it.

use anyhow::Result;

use super::Command;
use super::complete::Takes::{self, Columns, Nodes, Nothing, Path, Words};
use crate::data::Kind;
use crate::fit::Basis;
use crate::graph::{Preset, Reading};
use crate::question::Method;
use crate::study::{RouteChoice, SAMPLE_NAMES};
use crate::tui::edits::{self, graph, pins, question, reading, repairs, sensitivity};
use crate::tui::files::export::{self, Output};
use crate::tui::overlay::{Page, help};
use crate::tui::views::search::{self, Constraint};
use crate::tui::views::{self, View};
use crate::tui::{Effect, LESSONS, State, estimates, files, lesson, panes, practice};

const SWITCH: Takes = Words(|_| vec!["on".to_owned(), "off".to_owned()]);
const BASES: Takes = Words(|_| Basis::ALL.map(|basis| basis.name().to_owned()).into());
const METHODS: Takes = Words(|_| Method::ALL.map(|method| method.name().to_owned()).into());
const PRESETS: Takes = Words(|_| Preset::ALL.map(|preset| preset.name().to_owned()).into());
const READINGS: Takes = Words(|_| Reading::ALL.map(|reading| reading.name().to_owned()).into());
const ROUTES: Takes = Words(|_| RouteChoice::ALL.map(|route| route.name().to_owned()).into());
const SAMPLES: Takes = Words(|_| SAMPLE_NAMES.map(str::to_owned).into());

const fn command(
    names: &'static str,
    argument: &'static str,
    takes: Takes,
    help: &'static str,
    run: fn(&mut State, &str) -> Result<()>,
) -> Command {
    Command { names, argument, takes, help, run }
}

#[rustfmt::skip]
pub static COMMANDS: &[Command] = &[
    // The question
    command("mean", "COLUMN|EVENT", Columns, "Estimate a mean, or the share of an event such as a=yes & b>2", question::mean),
    command("by", "[COLUMN]", Columns, "Compare the groups of a column; alone, stop", question::by),
    command("regress", "Y ~ A + B + A:B", Columns, "Estimate a linear or logistic regression", question::regress),
    command("where", "[CONDITION]", Columns, "Keep the rows where, say, age<=69; alone, all rows", question::filter),

    // Files
    command("open e", "PATH", Path, "Open a data, graph or study file", files::open),
    command("save w", "[PATH]", Path, "Save the study (.toml) or only the graph (.dag)", files::save),
    command("reload", "", Nothing, "Read the open files again, even over unsaved edits", |state, _| files::reload_all(state)),
    command("sample", "[NAME]", SAMPLES, "Open one of the built-in studies", files::sample),
    command("new", "", Nothing, "Start an empty graph, with no data", |state, _| files::blank(state)),
    command("recover", "", Nothing, "Look for unsaved edits from an earlier run", |state, _| done(|| files::offer_recovery(state, true))),

    // The graph
    command("preset", "[NAME]", PRESETS, "Redraw the graph's variables as a standard graph", graph::preset),
    command("reading", "[recorded|true-values]", READINGS, "Say how arrows from partly missing variables are read; alone, the other way", graph::reading),
    command("columns",  "[A,B,C]", Columns, "Start again from the mar preset on these columns, or all", graph::columns),
    command("add", "A,B,C", Columns, "Add variables; with no data, R_x adds x with an indicator", graph::add),
    command("latent", "[NAME]", Nodes, "Add a latent variable, or make a variable latent", graph::latent),
    command("remove", "NODE", Nodes, "Remove a node and its edges", |state, name| graph::remove(state, state.graph().require(edits::unquoted(name))?)),
    command("rename", "OLD,NEW", Nodes, "Rename a node", graph::rename),
    command("repair", "", Nothing, "List the ways out of what stands in the way of an answer", |state, _| repairs::offer(state)),
    command("formula", "", Nothing, "Show why the verdicts hold, with the formula", |state, _| done(|| state.show(Page::new("Why", panes::results::evidence)))),
    command("undo", "", Nothing, "Undo", |state, _| edits::undo(state)),
    command("redo", "", Nothing, "Redo", |state, _| edits::redo(state)),

    // Estimation
    command("methods", "[A,B|all]", METHODS, "Choose the estimators; alone, the default four", question::methods),
    command("route", "[odds-ratios|imputation]", ROUTES, "Choose how dr is found; alone, by the patterns", question::route),
    command("basis",  "NAME", BASES, "Choose how flexible all models are", |state, name| question::basis(state, name, true, true)),
    command("response-basis", "NAME", BASES, "The same for the models of being missing", |state, name| question::basis(state, name, true, false)),
    command("outcome-basis", "NAME", BASES, "The same for the models of the outcome", |state, name| question::basis(state, name, false, true)),
    command("counts", "[COLUMN]", Columns, "Let each row stand for that many rows", |state, name| question::design_column(state, name, "counts of rows", |study| &mut study.population.counts)),
    command("weights", "[COLUMN]", Columns, "Use sampling weights", |state, name| question::design_column(state, name, "sampling weights", |study| &mut study.population.weights)),
    command("response-probability", "[COLUMN]", Columns, "Use chances of being observed that are known by design", |state, name| question::design_column(state, name, "known chances of being observed", |study| &mut study.options.response_probability)),
    command("extrapolate", "[on|off]", SWITCH, "Answer even for rows that no complete row resembles", |state, word| question::switch(state, word, "extrapolation", |options| &mut options.extrapolate)),
    command("monotone", "[on|off]", SWITCH, "Treat every value after a missed visit as missing", |state, word| question::switch(state, word, "blanking after a missed visit", |options| &mut options.monotone)),
    command("imputations m", "N", Nothing, "Set the number of imputations", |state, n| question::number(state, n, "the number of imputations", |options| &mut options.imputations)),
    command("matching", "[on|off]", SWITCH, "Impute a donor's own value, as mice's pmm does", |state, word| question::switch(state, word, "predictive mean matching", |options| &mut options.matching)),
    command("bootstrap", "N", Nothing, "Cross-check the intervals with N samples; 0 stops", |state, n| question::number(state, n, "the number of bootstrap samples", |options| &mut options.bootstrap)),
    command("seed", "N", Nothing, "Set the seed of the random numbers", |state, n| question::number(state, n, "the seed", |options| &mut options.seed)),
    command("estimate", "", Nothing, "Estimate again, after Esc stopped it", |state, _| done(|| estimates::analyse(state))),

    // Rival graphs
    command("pin", "[NAME]", Words(pins::names), "Keep this graph under a name", pins::pin),
    command("unpin", "[NAME]", Words(pins::names), "Forget a pinned graph", pins::unpin),
    command("switch", "[NAME]", Words(pins::names), "Draw a pinned graph; alone, the next", pins::switch),
    command("compare", "", Nothing, "Compare the pinned graphs and the one drawn", |state, _| views::open(state, View::Compare)),
    command("truncated", "[yes|no]", Words(|_| vec!["yes".to_owned(), "no".to_owned()]), "Say whether the file leaves out people with nothing recorded; alone, by the patterns", question::truncated),
    command("search",  "", Nothing, "Find the graphs that fit best", |state, _| views::open(state, View::Search)),
    command("require", "[A -> B]", Nodes, "Make the search keep an edge; alone, none", |state, edge| search::constrain(state, Constraint::Require, edge)),
    command("forbid", "[A -> B]", Nodes, "Make the search avoid an edge; alone, none", |state, edge| search::constrain(state, Constraint::Forbid, edge)),

    // Checking an answer
    command("tests", "", Nothing, "List the tests of absent edges, and Little's test", |state, _| views::open(state, View::Tests)),
    command("diagnostics", "", Nothing, "Show the weights, overlap, balance and response curves", |state, _| views::open(state, View::Diagnostics)),
    command("likelihood-methods", "[on|off]", SWITCH, "Add em, bayes and mi to the methods, or drop them", question::likelihood_methods),
    command("likelihood", "", Nothing, "Show the diagnostics of em, bayes and mi", |state, _| views::open(state, View::Likelihood)),
    command("sensitivity", "", Nothing, "Show bounds, curves and tipping points", |state, _| views::open(state, View::Sensitivity)),
    command("null", "[VALUE]", Nothing, "Set the value to find a tipping point for", sensitivity::null),
    command("range", "[LOW,HIGH]", Nothing, "Give the outcome's possible range, for the bounds", sensitivity::range),
    command("delta", "[A,B,C]", Nothing, "Choose the values of delta", sensitivity::delta),
    command("gamma", "[A,B,C]", Nothing, "Choose the values of gamma", sensitivity::gamma),
    command("variable", "[COLUMN]", Columns, "Choose whose missing values depart from the graph", sensitivity::variable),
    command("arm", "[GROUP]", Columns, "Let them depart in one group only", sensitivity::arm),
    command("term", "[TERM]", Nothing, "Choose the term that the sensitivity analysis follows", sensitivity::term),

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
    command("learn", "[NAME|FILE]", Words(|_| LESSONS.map(|(name, _)| name.to_owned()).into()), "Play a lesson; alone, list them", lesson::learn),
    command("next", "", Nothing, "Go on in a lesson", |state, _| lesson::next(state)),
    command("back", "", Nothing, "Leave a simulation or lesson for what was open before", |state, _| practice::back(state)),

    // Reading the data
    command("describe", "", Nothing, "Show how the data were read, and every column", |state, _| done(|| state.show(Page::new("The data", panes::data::describe)))),
    command("missing", "[COLUMN=]CODES", Columns, "Take more codes as missing, such as income=-99", |state, codes| reading::option(state, "missing", codes)),
    command("keep", "[COLUMN=]CODES", Columns, "Take codes that look missing as real values", |state, codes| reading::option(state, "keep", codes)),
    command("numeric", "COLUMN", Columns, "Read a column as numbers", |state, name| reading::kind(state, name, Kind::Numeric)),
    command("categorical", "COLUMN", Columns, "Read a column as categories", |state, name| reading::kind(state, name, Kind::Categorical)),
    command("reference", "COLUMN=LEVEL", Columns, "Choose the level that the others are compared with", |state, level| reading::option(state, "reference", level)),
    command("delimiter", "[CHARACTER|tab]", Nothing, "Say what separates the cells", |state, mark| reading::option(state, "delimiter", mark)),
    command("decimal", "[.|,]", Nothing, "Say what the decimal mark is", |state, mark| reading::option(state, "decimal", mark)),
    command("encoding", "[NAME]", Nothing, "Say what the text's encoding is", |state, name| reading::option(state, "encoding", name)),
    command("header-row", "[N]", Nothing, "Say which line holds the names; 0 for none", |state, row| reading::option(state, "header-row", row)),
    command("sheet", "[NAME|N]", Nothing, "Choose a workbook's sheet", |state, name| reading::option(state, "sheet", name)),
    command("empty-rows", "[keep|skip]", Words(|_| vec!["keep".to_owned(), "skip".to_owned()]), "Say whether empty rows are subjects", |state, word| reading::option(state, "empty-rows", word)),

    // The workbench itself
    command("more", "", Nothing, "Open the menu of everything beyond the panes", |state, _| views::menu::offer(state)),
    command("find", "NAME", Takes::Anything, "Move the cursors to a variable", panes::find),
    command("copy", "[results|graph|latex]", Words(|_| ["results", "graph", "latex"].map(str::to_owned).into()), "Copy to the clipboard, also over SSH", panes::copy),
    command("mouse", "[on|off]", SWITCH, "Turn the mouse off to select text with it", mouse),
    command("ascii", "[on|off]", SWITCH, "Draw with ASCII characters only", |state, word| question::switched(word, state.theme.ascii).map(|on| state.theme.ascii = on)),
    command("help", "", Nothing, "Help", |state, _| done(|| state.show(help::page()))),
    command("quit q", "", Nothing, "Quit; asks first if there are unsaved edits", |state, _| files::quit(state)),
    command("save-quit wq", "[PATH]", Path, "Save, then quit", files::save_and_quit),
    command("quit! q!", "", Nothing, "Quit and discard unsaved edits", |state, _| files::quit_now(state)),
];

/// For commands that cannot fail.
fn done(work: impl FnOnce()) -> Result<()> {
    work();
    Ok(())
}

fn mouse(state: &mut State, word: &str) -> Result<()> {
    state.mouse = question::switched(word, state.mouse)?;
    state.effects.push(Effect::CaptureMouse(state.mouse));
    state.say(if state.mouse {
        "The mouse is on."
    } else {
        "The mouse is off, and selects text as usual."
    });
    Ok(())
}
