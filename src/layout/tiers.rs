//! The textbook picture for a few variables: in one row, each above its indicator. It does not
//! depend on the arrows into indicators, so it suits whichever are drawn later.

use super::geometry::{Point, Size};
use super::outline::{Link, Outline};

/// The columns that an arrow between neighbours needs, and those that keep two names apart.
const LEAST_GAP: usize = 4;
const BARE_GAP: usize = 2;

/// Nothing if the names are too long for the room.
pub(super) fn places(outline: &Outline, [width, height]: Size) -> Option<Vec<Point>> {
    let mut variables = outline.by_depth();
    variables.retain(|&node| outline.kin[node].is_none());
    let indicator = |node| outline.kin.iter().position(|&kin| kin == Some(node));
    let slot = |&node: &usize| {
        outline.widths[node].max(indicator(node).map_or(0, |it| outline.widths[it]))
    };
    let slots: Vec<usize> = variables.iter().map(slot).collect();
    let gaps = slots.len().saturating_sub(1);
    let spare = width as f64 - slots.iter().sum::<usize>() as f64;
    // Neighbours that would touch take turns to step outwards.
    let is_level = |link: &Link| outline.kin[link.from].is_some() == outline.kin[link.to].is_some();
    let least_gap = if outline.links.iter().any(is_level) { LEAST_GAP } else { BARE_GAP };
    let is_staggered = spare < (least_gap * gaps) as f64;
    if spare < -4.0 * gaps as f64 {
        return None;
    }
    let gap = (spare / gaps.max(1) as f64).min(14.0);
    let mut left = (spare - gap * gaps as f64) / 2.0;
    let mut places = vec![[0.0; 2]; outline.widths.len()];
    for (rank, (&node, &slot)) in variables.iter().zip(&slots).enumerate() {
        let inset = if is_staggered && rank % 2 == 1 { 0.5 } else { 2.5 };
        let x = left + slot as f64 / 2.0;
        places[node] = [x, inset];
        indicator(node).into_iter().for_each(|own| places[own] = [x, height as f64 - inset]);
        left += slot as f64 + gap;
    }
    Some(places)
}
