//! The ways out of whatever stands between the user and an answer.

use crate::tui::paint::VOICE;
use anyhow::Result;
use itertools::Itertools;

use super::{causal, graph, roles};
use crate::graph::{Edge, Preset, Reading};
use crate::identify::{Opening, Repair, Verdict};
use crate::notice::WitnessKind;
use crate::report::wording::Worded;
use crate::study::binding;
use crate::text;
use crate::tui::State;
use crate::tui::overlay::{Menu, running, typing};
use crate::tui::panes::data::{column_menu, dropout_sentence};
use crate::tui::panes::graph::called_for;

const MOST_CONTRADICTIONS: usize = 4;
const FEW_OPENINGS: usize = 3;

pub(crate) fn offer(state: &mut State) -> Result<()> {
    let menu = mismatches(state).unwrap_or_else(|| ways_out(state));
    if menu.is_empty() {
        let stuck =
            !state.verdicts.full_law.verdict.is_identified() || state.estimates.problem.is_some();
        let no_way = "No small change mends this; u undoes the last edit.";
        state.say(if stuck { no_way } else { "Nothing needs repair." });
    } else {
        state.show(menu);
    }
    Ok(())
}

/// Shows whatever must be settled before there can be an estimate.
pub(crate) fn ask(state: &mut State) {
    mismatches(state).into_iter().for_each(|menu| state.show(menu));
}

/// Where the graph and the data disagree, or a column waits for a decision. Nothing else matters
/// until these are settled.
fn mismatches(state: &State) -> Option<Menu> {
    if let Some(question) = roles::question(state) {
        return Some(question);
    }
    let (graph, table) = (state.graph(), state.table()?);
    let mut menu = Menu::new("The graph and the data do not match", "");
    let flawed = graph.variables().iter().filter_map(|id| table.find(graph.name(id)));
    let flawed = flawed.filter(|column| column.flaw().is_some_and(|flaw| flaw.is_ambiguity()));
    for column in flawed.unique_by(|column| column.name_in_file()) {
        let reason = column.flaw().map(|flaw| flaw.words(VOICE)).unwrap_or_default();
        let settings = column_menu(column);
        menu.entry(format!("Say how to read {}…", column.name_in_file()), reason, move |state| {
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
                if !study.has_drawn_question() {
                    study.estimand = study.default_estimand();
                }
                Ok(format!("mended the graph ({label})"))
            })?;
            ask(state);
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
    causal::ways_out(state, &mut menu);
    if state.verdicts.full_law.verdict == Verdict::Undetermined {
        let detail = "A hidden cause of a variable and an indicator needs that reading.";
        menu.entry("Read the arrows as true values", detail, running("reading true-values"));
    }
    if state.table().is_some()
        && state
            .verdicts
            .estimand
            .as_ref()
            .is_some_and(|it| !it.verdict.is_identified() && it.confounding().is_none())
    {
        let detail = "A sensitivity analysis, with bounds that assume nothing.";
        menu.entry("Keep the graph, and see how much it matters", detail, running("sensitivity"));
    }
    openings(state, &mut menu);
    support(state, &mut menu);
    contradictions(state, &mut menu);
    dropout(state, &mut menu);
    columns(state, &mut menu);
    menu
}

/// The edits that would make a shadow or an instrument. Where there are many, each kind has a menu of its own.
fn openings(state: &State, menu: &mut Menu) {
    let all = state.verdicts.estimand.as_ref().map_or(&[][..], |answer| &answer.openings);
    for kind in WitnessKind::ALL {
        let own = Vec::from_iter(all.iter().filter(|it| it.kind == kind));
        if own.len() <= FEW_OPENINGS {
            own.into_iter().for_each(|it| opening(it.clone(), menu));
            continue;
        }
        let (title, detail) =
            (format!("Make {}", kind.with_article()), kind.meaning("it", &own[0].of));
        let mut choice = Menu::new(&title, kind.meaning("the variable", &own[0].of));
        own.into_iter().for_each(|it| opening(it.clone(), &mut choice));
        menu.entry(title + "…", detail, |state| {
            state.show(choice);
            Ok(())
        });
    }
}

fn opening(opening: Opening, menu: &mut Menu) {
    let label = format!("Make {}: {}", opening.outcome(), opening.edit());
    menu.entry(label, opening.kind.meaning(&opening.witness, &opening.of), move |state| {
        state.edit(|study| {
            if opening.needs_true_values {
                study.graph.set_reading(Reading::TrueValues)?;
            }
            for label in opening.remove.iter().chain(&opening.add) {
                study.graph.toggle(study.graph.parse_edge(label)?)?;
            }
            Ok(format!("made {}, which is an added assumption", opening.outcome()))
        })
    });
}

/// A column that is no true variable, or that all but settles who is missing, can cost every estimate.
fn columns(state: &State, menu: &mut Menu) {
    let analysis = state.estimates.fresh();
    let is_withheld = analysis.is_some_and(|it| it.best().is_none() || it.unsupported().is_some());
    let is_identified =
        state.verdicts.estimand.as_ref().is_some_and(|it| it.verdict.is_identified());
    if !(is_withheld && is_identified || state.estimates.problem.is_some()) {
        return;
    }
    let blamed = analysis.and_then(|it| it.unsupported()).map(|rows| rows.place.variables());
    if let Some(choice) = roles::leaving_out(state, &blamed.unwrap_or_default()) {
        menu.entry(
            "Leave a column out…",
            "Takes it out of the graph and of every model.",
            |state| {
                state.show(choice);
                Ok(())
            },
        );
    }
}

fn removals(state: &State, menu: &mut Menu) {
    let latents = state.graph_pane.latents_in_the_way.iter();
    for name in latents.filter(|name| state.graph().find(name).is_some()) {
        let (label, name) = (format!("Remove the latent {name}"), name.clone());
        let detail = "Assumes that what it points to has no hidden common cause.";
        menu.entry(label, detail, move |state| graph::remove(state, state.graph().require(&name)?));
    }
    let edits = state.verdicts.estimand.as_ref().map_or(&[][..], |answer| &answer.edits);
    let repairs = &state.verdicts.full_law.repairs;
    let adjustment = state.verdicts.estimand.iter().flat_map(|answer| &answer.adjustment);
    let alone =
        |(edge, label): &(Edge, String)| Repair { edges: vec![*edge], labels: vec![label.clone()] };
    let closing = adjustment.flat_map(|it| &it.removals).map(alone);
    let closing = closing.sorted_by_key(|it| !repairs.contains(it)).collect_vec();
    let others =
        repairs.iter().filter(|repair| !edits.contains(repair) && !closing.contains(repair));
    for repair in closing.iter().chain(edits).chain(others) {
        let detail =
            match (closing.contains(repair), repairs.iter().any(|it| it.edges == repair.edges)) {
                (true, true) => "Ends the confounding, and restores the full law.",
                (true, false) => "Ends the confounding.",
                (false, true) => "Restores the full law.",
                (false, false) => "Makes your question answerable, though not the full law.",
            };
        let labels = repair.labels.clone();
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
    let detail = "Ask only about rows that have complete rows like them.";
    menu.entry("Narrow the population…", detail, typing(line));
    let detail = "Assumes that the models hold where no complete row can check them.";
    menu.entry("Extrapolate", detail, running("extrapolate on"));
}

fn contradictions(state: &State, menu: &mut Menu) {
    let graph = state.graph();
    for edge in called_for(state).take(MOST_CONTRADICTIONS) {
        let detail =
            format!("The data contradict its absence. {}", state.preview.sentence(graph, edge));
        let typed = graph.edge_text(edge);
        menu.entry(format!("Add {}", graph.edge_label(edge)), detail, running(typed));
    }
}

fn dropout(state: &State, menu: &mut Menu) {
    let (Some(sentence), Some(overview)) = (dropout_sentence(state), &state.overview) else {
        return;
    };
    if state.graph().is_recorded() && !state.wants_dropout_preset() {
        return;
    }
    if !overview.monotone.is_dropout() && !state.study().options.monotone {
        menu.entry("Treat values after a gap as missing", sentence, running("monotone on"));
    } else if state.wants_dropout_preset() || !overview.monotone.is_dropout() {
        menu.entry("Use the dropout preset", sentence, |state| {
            graph::build(state, Preset::Dropout, None)
        });
    }
}
