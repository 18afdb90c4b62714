//! What the graph assumes, by name and in one sentence. The evidence page has the full ones.

use crate::identify::Class;
use crate::report::wording::Worded;
use crate::text;
use crate::tui::State;
use crate::tui::paint::VOICE;

/// Where `is_brief`, it is the name alone if that says enough.
pub(super) fn sentence(state: &State, is_brief: bool) -> String {
    let (verdicts, graph) = (&state.verdicts, state.graph());
    let class = &verdicts.class;
    if let Some(found) = state.estimates.analysis.as_ref().and_then(|it| it.reference_based()) {
        return found.arm.assumption(found.assumption);
    }
    match (class.class, &class.because) {
        _ if graph.partial().is_empty() => "Nothing in the graph is missing.".to_owned(),
        _ if state.uses_dropout() && !graph.is_recorded() && !verdicts.full_law.verdict.is_identified() => {
            "Assumes dropout. The colluder is harmless here: whoever has left stays gone, so the earlier visits of those at risk are known."
                .to_owned()
        }
        (Class::Mcar, _) if is_brief => "Assumes MCAR: missing by chance.".to_owned(),
        (Class::Mcar, _) => "Assumes MCAR (missing completely at random): nothing in the data bears on what is missing.".to_owned(),
        (Class::Mar, _) if is_brief => "Assumes MAR: missing at random.".to_owned(),
        (Class::Mar, _) => format!(
            "Assumes MAR (missing at random): {}.",
            causes(state).unwrap_or_else(|| "only recorded values bear on what is missing".to_owned())
        ),
        (Class::Mnar, Some(because)) if is_brief => format!("Assumes MNAR, through {because}."),
        (Class::Mnar, Some(because)) => format!(
            "Assumes MNAR (missing not at random), but only by the arrows drawn, such as {because}."
        ),
        (Class::Mnar, None) => class.why.words(VOICE),
    }
}

/// What an effect that has an answer is adjusted for.
pub(super) fn confounders(state: &State, is_brief: bool) -> Option<String> {
    let answer = state.verdicts.estimand.as_ref().filter(|answer| answer.is_answerable())?;
    let adjustment = answer.adjustment.as_ref()?;
    let sentence = adjustment.sentence(if is_brief { 2 } else { 8 })?;
    Some(if is_brief || adjustment.all().is_empty() {
        sentence
    } else {
        sentence + " Assumes no others."
    })
}

/// Of the question's one partly missing variable, if its arrows from variables are the whole story.
fn causes(state: &State) -> Option<String> {
    let graph = state.graph();
    let columns = state.estimand()?.columns();
    let partial = columns.iter().filter_map(|it| Some((it, graph.indicator_of(graph.find(it)?)?)));
    let [(name, indicator)] = Vec::from_iter(partial)[..] else { return None };
    let (parents, siblings) = (graph.drawn().parents(indicator), graph.drawn().siblings(indicator));
    let is_plain = parents.iter().all(|id| graph.role(id).is_variable()) && siblings.is_empty();
    let seen = if parents.meets(graph.partial()) { ", where recorded" } else { "" };
    let causes = text::first_of(&graph.names(parents), 3);
    (is_plain && !parents.is_empty() && !graph.is_icin())
        .then(|| format!("whether {name} is missing depends only on {causes}{seen}"))
}
