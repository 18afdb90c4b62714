//! Where the nodes are drawn. Places belong to a version, so undo brings them back, and they go into
//! the graph's `pos` whenever it leaves the workbench.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::graph::{NodeId, NodeSet};
use crate::layout::geometry::Point;
use crate::layout::{Folding, Layout};
use crate::study::Study;
use crate::tui::document::{Rearranging, Version};
use crate::tui::{Lane, Motion, State};

/// A graph of so few nodes is laid out within a frame.
const MOST_LAID_OUT_AT_ONCE: usize = 6;
/// A key moves a node by so many columns, or by one row.
const NUDGE: f64 = 2.0;

/// Whether an edit calls for a new layout. A toggle never does.
pub(crate) fn are_outdated(now: &Version, new: &Study) -> bool {
    let (Some(layout), old) = (&now.layout, &now.study) else { return true };
    let is_new_preset =
        new.graph.untouched_preset().is_some_and(|it| Some(it) != old.graph.untouched_preset());
    let outcomes = |study: &Study| study.graph.names(study.outcome_nodes());
    let is_folded = layout.has_boxes();
    let is_redrawn = new.graph.is_causal() && !old.graph.is_causal();
    !layout.is_by_hand
        && (is_new_preset || is_redrawn || is_folded && outcomes(old) != outcomes(new))
}

/// Makes the present version's layout fit its graph, or starts on a new one.
pub(crate) fn follow(state: &mut State) {
    state.cancel(Lane::Layout);
    let now = &mut state.document.now;
    let followed = now.layout.as_ref().and_then(|layout| layout.following(&now.study.graph));
    let is_small = now.study.graph.node_count() <= MOST_LAID_OUT_AT_ONCE;
    now.layout = followed.or_else(|| is_small.then(|| now.study.layout())).map(Arc::new);
    if now.layout.is_none() {
        let study = now.study.clone();
        state.spawn(
            Lane::Layout,
            "",
            move |_| Ok(study.layout()),
            |state, layout| {
                state.document.now.layout = Some(Arc::new(layout));
                Ok(())
            },
        );
    }
}

pub(crate) fn is_boxed(state: &State, node: NodeId) -> bool {
    state.layout().is_some_and(|layout| layout.spot(node).is_box())
}

fn rearrange(state: &mut State, label: String, layout: Layout, why: Rearranging) {
    state.revise(|document| document.rearrange(label, layout, why));
}

pub(crate) fn move_to(state: &mut State, node: NodeId, to: Point) {
    if let Some(layout) = state.layout().map(|layout| layout.moved(node, to)) {
        rearrange(state, format!("moved {}", state.graph().name(node)), layout, Rearranging::Move);
    }
}

pub(crate) fn nudge(state: &mut State, node: NodeId, motion: Motion) {
    let Some((layout, [x, y])) = state.layout().zip(motion.direction()) else { return };
    let (at, [columns, rows]) = (layout.spot(node).at, layout.room);
    move_to(state, node, [at[0] + NUDGE * x / columns as f64, at[1] + y / rows as f64]);
}

fn lay_out(state: &mut State, label: String, folding: Folding, attempt: u64, why: Rearranging) {
    let graph = state.graph().clone();
    let work = move |_: &_| Ok(Layout::afresh(&graph, folding, attempt));
    state.spawn(Lane::Layout, "", work, move |state, layout| {
        state.say(crate::tui::state::sentence(&label));
        rearrange(state, label, layout, why);
        Ok(())
    });
}

/// The nodes that are drawn by themselves, which a new layout leaves so.
fn unboxed(layout: &Layout) -> NodeSet {
    layout.spots.iter().filter(|spot| !spot.is_box()).map(|spot| spot.members).collect()
}

/// Another layout each time.
pub(crate) fn arrange(state: &mut State) -> Result<()> {
    let layout =
        state.layout().filter(|it| !it.spots.is_empty()).context("there is nothing to arrange")?;
    let (folding, attempt) = (Folding::AllBut(unboxed(layout)), state.document.arrangements + 1);
    lay_out(state, "laid the graph out anew".to_owned(), folding, attempt, Rearranging::Anew);
    Ok(())
}

/// Takes these nodes out of their boxes.
pub(crate) fn open(state: &mut State, nodes: NodeSet) {
    let Some(layout) = state.layout() else { return };
    let label = format!("unfolded {}", crate::text::brief_list(&state.graph().names(nodes)));
    match layout.opening(state.graph(), nodes) {
        Some(opened) => rearrange(state, label, opened, Rearranging::Look),
        None => {
            lay_out(state, label, Folding::AllBut(unboxed(layout) | nodes), 0, Rearranging::Look)
        }
    }
}

/// Opens the box that holds `node`, or if it is in none, folds all like nodes.
pub(crate) fn fold(state: &mut State, node: NodeId) -> Result<()> {
    let layout = state.layout().context("the drawing is not ready")?;
    let spot = layout.spot(node);
    if spot.is_box() {
        open(state, spot.members);
        return Ok(());
    }
    let folding = Folding::AllBut(state.study().outcome_nodes());
    ensure!(
        layout.would_fold(state.graph(), folding),
        "no three nodes have the same arrows, so there is nothing to fold"
    );
    let why = if layout.is_by_hand { Rearranging::Anew } else { Rearranging::Look };
    lay_out(state, "folded the like nodes".to_owned(), folding, 0, why);
    Ok(())
}
