//! Which odds-ratio terms a mechanism has, given the patterns that occur.
//!
//! The odds of missing exactly M, against a complete row, are exp Σ λ_S over S ⊆ M (Chen,
//! Biometrics 63, 2007). λ_S is zero unless S lies in one family, and depends only on the
//! variables of the families that hold all of S. Terms come from the patterns that occur,
//! never from all subsets.

use std::collections::BTreeSet;

use super::patterns::{Set, is_within, named};
use crate::identify::{Family, Mechanism, bits};

#[derive(Clone, Debug)]
pub(super) struct OddsTerm {
    pub set: Set,
    /// Usable rows have these observed.
    pub needs: Set,
    pub partial_inputs: Set,
    pub observed_inputs: BTreeSet<usize>,
    /// A smaller term inside this one has no rows, so this one stands in for it.
    pub absorbs: bool,
}

impl OddsTerm {
    pub(crate) fn inputs(&self, mechanism: &Mechanism) -> Vec<String> {
        let observed = self.observed_inputs.iter().map(|&index| mechanism.observed[index].clone());
        observed.chain(named(self.partial_inputs, &mechanism.partial)).collect()
    }
}

fn touching(mechanism: &Mechanism, set: Set) -> impl Iterator<Item = &Family> {
    mechanism.families.iter().filter(move |family| family.indicators & set != 0)
}

pub(super) fn share_a_family(mechanism: &Mechanism, set: Set) -> bool {
    mechanism.families.iter().any(|family| is_within(set, family.indicators))
}

/// The term for `set` as the graph has it.
pub(super) fn term(mechanism: &Mechanism, set: Set) -> OddsTerm {
    let needs = touching(mechanism, set)
        .fold(0, |needs, family| needs | family.indicators | family.partial)
        & !set;
    let mut term = OddsTerm {
        set,
        needs,
        partial_inputs: 0,
        observed_inputs: BTreeSet::new(),
        absorbs: false,
    };
    for family in touching(mechanism, set).filter(|family| is_within(set, family.indicators)) {
        add_inputs(&mut term, family);
    }
    term
}

fn add_inputs(term: &mut OddsTerm, family: &Family) {
    term.partial_inputs |= family.partial & !term.set;
    term.observed_inputs.extend(&family.observed);
}

/// The terms to fit, smallest first. A pattern that holds a term with no rows gets a term of
/// its own, which takes over that term's variables: otherwise its odds would be left to chance.
pub(super) fn terms(mechanism: &Mechanism, patterns: &[Set]) -> Vec<OddsTerm> {
    let links: Vec<Set> = mechanism.families.iter().map(|family| family.indicators).collect();
    let mut with_rows = BTreeSet::new();
    for &pattern in patterns {
        let parts = components(pattern, &links).into_iter();
        with_rows.extend(parts.filter(|&set| {
            share_a_family(mechanism, set) && term(mechanism, set).needs & pattern == 0
        }));
    }
    let has_gap = |set: Set, family: &Family| {
        let shared = set & family.indicators;
        let fitted = with_rows.range(..=shared).filter(|&&known| is_within(known, shared)).count();
        (fitted as u128) < (1 << shared.count_ones()) - 1
    };
    let gapped =
        patterns.iter().filter(|&&set| touching(mechanism, set).any(|family| has_gap(set, family)));
    let mut sets: Vec<Set> = with_rows.union(&gapped.copied().collect()).copied().collect();
    sets.sort_by_key(|&set| (set.count_ones(), set));
    let build = |set: Set| {
        let mut term = term(mechanism, set);
        for family in touching(mechanism, set).filter(|family| has_gap(set, family)) {
            add_inputs(&mut term, family);
            term.absorbs = true;
        }
        term
    };
    sets.into_iter().map(build).collect()
}

/// An indicator with no rows of its own whose odds depend on variables that are missing
/// whenever it is, with those variables. The data cannot identify such a term.
pub(super) fn unidentifiable(
    mechanism: &Mechanism,
    terms: &[OddsTerm],
    patterns: &[Set],
) -> Option<(usize, Set)> {
    let unfitted =
        (0..mechanism.partial.len()).filter(|bit| terms.iter().all(|term| term.set != 1 << bit));
    unfitted.into_iter().find_map(|bit| {
        let inputs = term(mechanism, 1 << bit).partial_inputs;
        let together =
            patterns.iter().filter(|&&set| set >> bit & 1 == 1).fold(0, |all, set| all | set);
        (inputs & together != 0).then_some((bit, inputs & together))
    })
}

/// Splits `set` into the parts that `links` connect within it.
pub(super) fn components(set: Set, links: &[Set]) -> Vec<Set> {
    let mut parts: Vec<Set> = bits(set).map(|bit| 1 << bit).collect();
    for link in links.iter().filter(|&link| (link & set).count_ones() > 1) {
        let joined = parts.iter().filter(|&part| part & link != 0).fold(0, |all, part| all | part);
        parts.retain(|part| part & link == 0);
        parts.push(joined);
    }
    parts
}
