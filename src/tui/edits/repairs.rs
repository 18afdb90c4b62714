//! The ways out of whatever stands between the user and an answer.

use crate::tui::paint::VOICE;
use anyhow::Result;

use super::graph;
use crate::graph::{Edge, Preset};
use crate::identify::{Repair, Verdict};
use crate::report::wording::Worded;
use crate::study::binding;
use crate::text;
use crate::tui::overlay::Menu;
use crate::tui::panes::data::{column_menu, dropout_sentence};
use crate::tui::{State, command};

const MOST_CONTRADICTIONS: usize = 4;

pub(crate) fn offer(state: &mut State) -> Result<()> {
    let menu = mismatches(state).unwrap_or_else(|| ways_out(state));
    if menu.is_empty() {
        let stuck =
            !state.verdicts.full_law.verdict.is_identified() || state.estimates.problem.is_some();
        state.say(if stuck {
            "No small change mends this; u undoes the last edit."
        } else {
            "Nothing needs repair."
        });
    } else {
        state.show(menu);
    }
    Ok(())
}

/// Where the graph and the data disagree, or a column waits for a decision. Nothing else matters
/// until these are settled.
pub(crate) fn mismatches(state: &State) -> Option<Menu> {
    let (graph, table) = (state.graph(), state.table()?);
    let mut menu = Menu::new("The graph and the data do not match", "");
    let flawed = graph.variables().iter().filter_map(|id| table.find(graph.name(id)));
    for column in flawed.filter(|column| column.flaw().is_some_and(|flaw| flaw.is_ambiguity())) {
        let reason = column.flaw().map(|flaw| flaw.words(VOICE)).unwrap_or_default();
        let settings = column_menu(column);
        menu.entry(format!("Say how to read {}…", column.name), reason, move |state| {
            state.show(settings);
            Ok(())
        });
    }
    for problem in binding::problems(graph, table) {
        let label = problem.fix_label();
        menu.entry(label.clone(), problem.words(VOICE), move |state| {
            state.edit(|study| {
                let data = study.require_data()?.clone();
                problem.fix(&mut study.graph, data.table())?;
                let lacks = |name: &String| study.graph.find(name).is_none();
                if study
                    .estimand
                    .as_ref()
                    .is_none_or(|estimand| estimand.columns().iter().any(lacks))
                {
                    study.estimand = study.default_estimand();
                }
                Ok(format!("mended the graph ({label})"))
            })?;
            mismatches(state).into_iter().for_each(|rest| state.show(rest));
            Ok(())
        });
    }
    (!menu.is_empty()).then_some(menu)
}

fn ways_out(state: &State) -> Menu {
    let text = "Removing an edge or a latent is an added assumption, which the data cannot confirm. \
                Choose one only if you believe it.";
    let mut menu = Menu::new("Ways out", text);
    removals(state, &mut menu);
    if menu.is_empty() {
        menu = Menu::new("Ways out", "");
    }
    if state.verdicts.full_law.verdict == Verdict::Undetermined {
        menu.entry(
            "Read the arrows as true values",
            "A hidden cause of a variable and an indicator needs that reading.",
            |state| command::run(state, "reading true-values"),
        );
    }
    if state.table().is_some()
        && state.verdicts.estimand.as_ref().is_some_and(|answer| !answer.verdict.is_identified())
    {
        menu.entry(
            "Keep the graph, and see how much it matters",
            "A sensitivity analysis, with bounds that assume nothing.",
            |state| command::run(state, "sensitivity"),
        );
    }
    support(state, &mut menu);
    contradictions(state, &mut menu);
    dropout(state, &mut menu);
    menu
}

fn removals(state: &State, menu: &mut Menu) {
    for name in
        state.graph_pane.latents_in_the_way.iter().filter(|name| state.graph().find(name).is_some())
    {
        let (label, name) = (format!("Remove the latent {name}"), name.clone());
        let detail = "Assumes that what it points to has no hidden common cause.";
        menu.entry(label, detail, move |state| graph::remove(state, state.graph().require(&name)?));
    }
    let edits = state.verdicts.estimand.as_ref().map_or(&[][..], |answer| &answer.edits);
    let repairs = &state.verdicts.full_law.repairs;
    for Repair { edges, labels } in
        edits.iter().chain(repairs.iter().filter(|repair| !edits.contains(repair)))
    {
        let detail = match repairs.iter().any(|repair| repair.edges == *edges) {
            true => "Restores the full law.",
            false => "Makes your question answerable, though not the full law.",
        };
        let labels = labels.clone();
        menu.entry(format!("Remove {}", text::list(&labels)), detail, move |state| {
            state.edit(|study| {
                // By name, because the graph may have been reloaded while the menu was open.
                for label in &labels {
                    study.graph.remove_edge(study.graph.parse_edge(label)?);
                }
                Ok(format!("removed {}, which is an added assumption", text::list(&labels)))
            })
        });
    }
}

/// The two ways to release estimates that are withheld for unsupported rows.
fn support(state: &State, menu: &mut Menu) {
    let Some(rows) = state.estimates.fresh().and_then(|analysis| analysis.unsupported()) else {
        return;
    };
    let line = format!("where {}", rows.filter.as_deref().unwrap_or_default());
    menu.entry(
        "Narrow the population…",
        "Ask only about rows that have complete rows like them.",
        move |state| {
            command::CommandLine::open(state, &line);
            Ok(())
        },
    );
    let detail = "Assumes that the models hold where no complete row can check them.";
    menu.entry("Extrapolate", detail, |state| command::run(state, "extrapolate on"));
}

fn contradictions(state: &State, menu: &mut Menu) {
    let (graph, tests) =
        (state.graph(), state.estimates.fresh().map_or(&[][..], |analysis| &analysis.edge_tests));
    let mut rejected: Vec<_> = tests.iter().filter(|test| test.rejects()).collect();
    rejected.sort_by(|a, b| a.p.total_cmp(&b.p));
    let edges = rejected
        .iter()
        .filter_map(|test| Some(Edge::directed(graph.find(&test.from)?, graph.find(&test.to)?)));
    for edge in edges.filter(|&edge| graph.refusal(edge).is_none()).take(MOST_CONTRADICTIONS) {
        let detail =
            format!("The data contradict its absence. {}", state.preview.sentence(graph, edge));
        let typed = graph.edge_text(edge);
        menu.entry(format!("Add {}", graph.edge_label(edge)), detail, move |state| {
            command::run(state, &typed)
        });
    }
}

fn dropout(state: &State, menu: &mut Menu) {
    let (Some(table), Some(overview)) = (state.table(), &state.overview) else { return };
    let Some(sentence) = dropout_sentence(table, overview) else { return };
    if state.graph().is_recorded() && !state.wants_dropout_preset() {
        return;
    }
    if !overview.monotone.is_dropout() && !state.study().options.monotone {
        menu.entry("Treat values after a gap as missing", sentence, |state| {
            command::run(state, "monotone on")
        });
    } else if state.wants_dropout_preset() || !overview.monotone.is_dropout() {
        menu.entry("Use the dropout preset", sentence, |state| {
            graph::build(state, Preset::Dropout, None)
        });
    }
}
