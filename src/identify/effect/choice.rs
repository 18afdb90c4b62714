//! Which of the sets that close every back-door path to take.

use itertools::Itertools;

use super::doors::Doors;
use crate::graph::NodeSet;

/// How many sets of partly observed variables are tested for closing the paths.
const MOST_TESTED: usize = 512;
/// How many that do are judged for their missing values, which costs far more.
const MOST_JUDGED: usize = 8;

/// The fully observed variables, with the fewest of the `partial` ones that close every path and leave the
/// effect estimable; or failing that, the fewest that close them. All of them together must do so.
pub(super) fn best(
    doors: &Doors,
    observed: NodeSet,
    partial: NodeSet,
    is_estimable: impl Fn(NodeSet) -> bool,
) -> Vec<NodeSet> {
    let sets_with = |added: NodeSet| doors.pruned(doors.ancestors_among(observed | added));
    let enough = smallest(doors, observed, partial);
    let all = |&added: &NodeSet| sets_with(added).into_iter().collect();
    let chosen = match &enough[..] {
        [only] => Some(only),
        several => several.iter().find_or_first(|added| is_estimable(all(added))),
    };
    sets_with(chosen.copied().unwrap_or(partial))
}

/// Sets of `partial` variables that are enough beside the `observed`, and have none to spare. Smallest first.
fn smallest(doors: &Doors, observed: NodeSet, partial: NodeSet) -> Vec<NodeSet> {
    let is_enough = |added: NodeSet| doors.can_be_closed_by(observed | added);
    if is_enough(NodeSet::EMPTY) {
        return vec![NodeSet::EMPTY];
    }
    let useful: NodeSet = doors.ancestors_among(partial).into_iter().collect();
    let needed: NodeSet =
        useful.iter().filter(|&it| !is_enough(useful - NodeSet::of(it))).collect();
    let mut found: Vec<NodeSet> = Vec::new();
    for more in (useful - needed).iter().powerset().take(MOST_TESTED) {
        let added = needed | more.into_iter().collect();
        let is_new = found.iter().all(|&smaller| !(smaller - added).is_empty());
        if is_new && found.len() < MOST_JUDGED && is_enough(added) {
            found.push(added);
        }
    }
    if found.is_empty() {
        let fewer = |kept: NodeSet, variable| {
            Some(kept - NodeSet::of(variable)).filter(|&rest| is_enough(rest)).unwrap_or(kept)
        };
        found.push(useful.iter().fold(useful, fewer));
    }
    found
}
