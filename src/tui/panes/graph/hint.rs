//! What Space would do, said before it is pressed, in the same words for every editor.

use super::marks::{adjustment, contradiction, fate_of_question};
use super::{Editor, selection};
use crate::graph::{Edge, EdgeKind};
use crate::identify::{Preview, ToggleEffect, Verdict};
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Sheet, theme};

pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let (edges, mut sentences) = (selection::previewed(state), Vec::new());
    let (Some(&edge), Some(here)) = (edges.first(), pane.here(graph)) else { return };
    let members = state.layout().map(|layout| layout.spot(here).members);
    let members = members.filter(|it| it.len() > 1 && pane.editor == Editor::Drawing);
    let holds =
        members.map(|it| format!("The box holds {}.", text::first_of(&graph.names(it), 12)));
    if pane.is_carrying {
        return sheet.text(
            "The arrow keys move the node. Press g, Enter or Esc to set it down.",
            theme::ACCENT,
        );
    } else if edge.from == edge.to && pane.editor == Editor::Drawing {
        let how = "For an arrow from here, go to another node and press Space.";
        let how = if pane.is_joining {
            "Click another node to toggle the arrow to it; Esc cancels."
        } else {
            how
        };
        return sheet.text(format!("{how} {}", holds.unwrap_or_default()).trim_end(), theme::PLAIN);
    }
    let (mut after, mut effect) = (graph.clone(), state.preview.effect(edge));
    let is_legal = after.toggle_all(&edges).is_ok();
    if edges.len() > 1 {
        effect = state.preview.change_to(&Preview::new(&after));
        sentences.push(state.preview.sentence_on_many(graph, &edges, effect));
    } else {
        sentences.push(state.preview.sentence(graph, edge));
    }
    sentences.extend((edge.kind == EdgeKind::Bidirected).then(|| "Press b for that.".to_owned()));
    let now = adjustment(state).filter(|_| is_legal);
    let then = now.and_then(|_| state.study().with_graph(after.clone()).adjustment());
    let confounding = now.zip(then.as_ref()).and_then(|(now, then)| now.change_to(then));
    let is_confounded = then.as_ref().is_some_and(|it| it.fault.is_some());
    let is_turned = now.is_some_and(|it| it.fault.is_some() != is_confounded);
    sentences.extend(confounding);
    // A question can outlive the full law, so it gets its own sentence when that is at stake.
    let is_at_stake = is_turned
        || effect == ToggleEffect::Loses
        || effect == ToggleEffect::Keeps && !state.preview.is_identified();
    if let Some((estimand, answer)) = state.estimand().zip(state.verdicts.estimand.as_ref())
        && let Some(fate) =
            (is_legal && is_at_stake).then(|| fate_of_question(state, after)).flatten()
    {
        let change = match fate {
            // Only the search for two worlds, after the edit, can say more.
            Verdict::Undetermined if answer.verdict.is_identified() => "lose its answer".to_owned(),
            Verdict::Undetermined => "still have no answer".to_owned(),
            _ if fate == answer.verdict => format!("stay {}", fate.words()),
            _ => format!("become {}", fate.words()),
        };
        // The sentences on an effect are long enough without its name.
        let subject = if now.is_some() { "effect".to_owned() } else { estimand.to_string() };
        sentences.push(format!("The {subject} would {change}."));
    }
    if let [Edge { from, to, .. }] = edges[..] {
        let p = contradiction(state, from, to).map(|test| text::significant(test.p_adjusted, 2));
        sentences.extend(p.map(|p| format!("The data contradict its absence (adjusted p = {p}).")));
        let latent = state.preview.latent_effect(graph, edge);
        sentences.extend(latent.map(|latent| latent.sentence(graph, edge)));
    }
    sentences.extend(holds);
    // Every question but a confounded one can be answered from the full law. That is said where it takes no further line.
    let is_kept = effect == ToggleEffect::Restores
        || effect == ToggleEffect::Keeps && state.preview.is_identified();
    let plain = sentences.join(" ");
    let mut fuller = plain.clone();
    if is_kept && !is_confounded && !is_turned && state.verdicts.estimand.is_some() {
        fuller.insert_str(sentences[0].len() - ".".len(), ", and so the answer");
    }
    let rows = |words: &str| text::wrap(words, sheet.width).len();
    let words = if rows(&fuller) == rows(&plain) { fuller } else { plain };
    let style = match effect {
        ToggleEffect::Illegal => theme::FAINT,
        ToggleEffect::Loses => theme::BAD,
        _ if is_turned && is_confounded => theme::BAD,
        ToggleEffect::Restores => theme::GOOD,
        ToggleEffect::Keeps if is_turned => theme::GOOD,
        ToggleEffect::Keeps => theme::PLAIN,
    };
    sheet.text(&words, style);
}
