//! The rows of an equation in order of time, each with its whole weight.

use crate::fit::Masses;
use crate::question::equation::score::{Score, WeightedRows};
use crate::question::equation::timeline::Timeline;

/// A risk set is used only if negative weights leave it this share of its weights' sizes. Nearer zero,
/// what is divided by it has no bound.
const LEAST_LEFT: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub row: u32,
    /// The place of its time in the timeline.
    pub rank: u32,
    /// The place of the score that gives its predictors.
    pub source: u8,
    pub is_event: bool,
    pub weight: f64,
    /// A row that is under several scores is still one row, so only its first entry has these: its people,
    /// and the size of its net weight.
    pub people: f64,
    pub size: f64,
}

/// The rows of `parts` that are inside any subgroup, latest first, and the scores that they are under.
pub(super) fn entries<'a>(
    timeline: &Timeline,
    masses: &Masses,
    parts: &[WeightedRows<'a>],
) -> (Vec<Entry>, Vec<&'a Score>) {
    let (mut scores, mut totals): (Vec<&Score>, Vec<Vec<Option<f64>>>) = Default::default();
    for &WeightedRows { score, rows, weights } in parts {
        let source = scores.iter().position(|it| std::ptr::eq(*it, score)).unwrap_or_else(|| {
            scores.push(score);
            totals.push(vec![None; timeline.ranks.len()]);
            scores.len() - 1
        });
        for (place, row) in rows.indices().enumerate().filter(|it| score.gate.in_row(it.1) > 0.0) {
            *totals[source][row].get_or_insert(0.0) +=
                masses.mass(row) * weights.map_or(1.0, |weights| weights[place]);
        }
    }
    let mut entries = Vec::new();
    for &row in timeline.rising.iter().rev() {
        let at = row as usize;
        let own = || (0..).zip(&totals).filter_map(|(source, all)| Some((source, all[at]?)));
        let mut once = (masses.count(at), own().map(|it| it.1).sum::<f64>().abs());
        for (source, weight) in own() {
            let ((people, size), rank) = (std::mem::take(&mut once), timeline.ranks[at]);
            let is_event = timeline.has_event(at);
            entries.push(Entry { row, rank, source, is_event, weight, people, size });
        }
    }
    (entries, scores)
}

/// One time, in weights.
#[derive(Clone, Copy, Debug)]
pub(super) struct RiskSet {
    pub rank: u32,
    pub events: f64,
    /// Those who were followed this long and had no event now.
    pub survivors: f64,
    pub has_events: bool,
    /// Negative weights cancel little of it, with its events or without them.
    pub is_sound: bool,
}

/// One for each time of `entries`, in their order.
pub(super) fn risk_sets(entries: &[Entry]) -> impl Iterator<Item = RiskSet> {
    let (mut net, mut size) = (0.0, 0.0);
    entries.chunk_by(|a, b| a.rank == b.rank).map(move |tied| {
        let mut join = |is_event: bool| {
            let own = tied.iter().filter(|entry| entry.is_event == is_event);
            let added = own.fold((0.0, 0.0), |sum, it| (sum.0 + it.weight, sum.1 + it.size));
            (net, size) = (net + added.0, size + added.1);
            (added.0, net, net >= LEAST_LEFT * size)
        };
        let (_, survivors, is_sound) = join(false);
        let (events, all, stays_sound) = join(true);
        let has_events = tied.iter().any(|entry| entry.is_event);
        let is_sound = is_sound && stays_sound && all > 0.0;
        RiskSet { rank: tied[0].rank, events, survivors, has_events, is_sound }
    })
}
