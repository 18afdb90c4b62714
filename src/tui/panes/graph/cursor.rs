//! Moving the cursor, in the way that suits each editor.

use itertools::Itertools;

use super::{Editor, checklist};
use crate::graph::NodeId;
use crate::layout::Layout;
use crate::layout::geometry::{length, run};
use crate::tui::{Motion, State, panes};

pub(super) fn step(state: &mut State, motion: Motion) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some(((row, column), here)) = pane.cursor(graph).zip(pane.here(graph)) else { return };
    let [row, column] = match pane.editor {
        Editor::Drawing => {
            [Some(row), state.layout().and_then(|layout| neighbour(layout, here, motion))]
        }
        Editor::Checklist => {
            let (causes, effects) = (checklist::causes(state, column), checklist::effects(graph));
            let place =
                |nodes: &[NodeId], node| nodes.iter().position(|&it| it == node).unwrap_or(0);
            let cause = motion.row_from(place(&causes, row), pane.rows.page(), causes.len());
            let effect = motion.column_from(place(&effects, column), 5, effects.len());
            [causes.get(cause).copied(), effects.get(effect).copied()]
        }
        Editor::Matrix => [
            motion.row_from(row.index(), pane.rows.page(), graph.node_count()),
            motion.column_from(column.index(), pane.columns.page(), graph.node_count()),
        ]
        .map(|place| graph.id_at(place)),
    };
    if column.is_some() {
        state.graph_pane.go_to(row, column);
    }
    if state.graph_pane.editor == Editor::Checklist {
        settle_in_checklist(state);
    }
}

/// The lists have no cell for a node by itself, so they open on the causes of its being missing, or else
/// on what it may cause.
pub(super) fn enter_editor(state: &mut State) {
    let (graph, editor) = (state.graph(), state.graph_pane.editor);
    let Some((row, column)) = state.graph_pane.cursor(graph).filter(|_| editor != Editor::Drawing)
    else {
        return;
    };
    if row == column && !graph.role(column).is_indicator() {
        let [_, usual] = panes::worth_toggling(state.study());
        let effect = graph.indicator_of(column).or(usual);
        state.graph_pane.go_to(None, effect);
    }
    if editor == Editor::Checklist || row == column {
        settle_in_checklist(state);
    }
}

/// Puts the cursor on a row that the checklist has.
fn settle_in_checklist(state: &mut State) {
    let Some((row, column)) = state.graph_pane.cursor(state.graph()) else { return };
    let causes = checklist::causes(state, column);
    if !causes.contains(&row) {
        state.graph_pane.go_to(causes.first().copied(), Some(column));
    }
}

/// The nearest node in the quarter of the drawing that an arrow key points to, by which every node can
/// be reached; failing that, in that half. The page keys go through the nodes as one reads.
fn neighbour(layout: &Layout, here: NodeId, motion: Motion) -> Option<NodeId> {
    let at =
        |spot: usize| [0, 1].map(|axis| layout.spots[spot].at[axis] * layout.room[axis] as f64);
    let (own, all) = (layout.spot_of(here), 0..layout.spots.len());
    let spot = if let Some([x, y]) = motion.direction() {
        let steps = all.map(|spot| (spot, run(at(own), at(spot))));
        let ahead = steps.filter(|(_, step)| step[0] * x + step[1] * y > 0.5);
        let rank = |step: [f64; 2]| {
            let is_aside = (step[0] * y - step[1] * x).abs() > step[0] * x + step[1] * y;
            (is_aside, (100.0 * length(step)) as usize)
        };
        ahead.min_by_key(|(_, step)| rank(*step))?.0
    } else {
        let read =
            all.sorted_by_key(|&spot| (at(spot)[1] as usize, at(spot)[0] as usize)).collect_vec();
        let place = read.iter().position(|&spot| spot == own)?;
        read[motion.column_from(motion.row_from(place, 1, read.len()), 1, read.len())]
    };
    Some(layout.spots[spot].leader)
}
