//! The ways to an estimate, as plain data for the estimators.
//!
//! Every `u64` here is a set of bits over the route's own `partial`, and every `Vec<usize>` named
//! `observed` holds positions in the route's own `observed`.

use itertools::Itertools;

use super::{Peeling, Stratum};
use crate::choice::choices;
use crate::graph::Reading;

/// Each but `CompleteCases` recovers the joint law of all the variables that it names, unless it says which
/// it `recovers`. The further rules may name an indicator where a fully observed variable would stand.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Route {
    OddsRatios(Mechanism),
    Dropout(Dropout),
    /// Each variable is imputed from the others and the indicators in its blanket.
    Imputation(Mechanism),
    Propensities(PropensityPlan),
    Peeling(Peeling),
    /// Valid for the question as asked, and for nothing else.
    CompleteCases,
}

impl Route {
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::OddsRatios(_) => "odds-ratios",
            Self::Dropout(_) => "dropout",
            Self::Imputation(_) => "imputation",
            Self::Propensities(_) => "propensities",
            Self::Peeling(_) => "peeling",
            Self::CompleteCases => "complete-cases",
        }
    }

    /// The mechanism under which the route's variables can be imputed, if they can.
    pub(crate) fn guide(&self) -> Option<Mechanism> {
        match self {
            Self::OddsRatios(mechanism) | Self::Imputation(mechanism) => Some(mechanism.clone()),
            Self::Dropout(dropout) => Some(dropout.mechanism()),
            Self::Propensities(_) | Self::Peeling(_) | Self::CompleteCases => None,
        }
    }

    /// The columns whose values it reads, some of them more than once.
    pub(crate) fn columns(&self) -> Vec<&String> {
        match self {
            Self::OddsRatios(it) | Self::Imputation(it) => {
                it.observed.iter().chain(&it.partial).collect()
            }
            Self::Dropout(it) => {
                it.observed.iter().chain(it.visits.iter().map(|visit| &visit.variable)).collect()
            }
            Self::Propensities(it) => {
                let given = it.stratum.held.iter().flat_map(|held| &held.given);
                it.observed.iter().chain(&it.partial).chain(given).collect()
            }
            Self::Peeling(it) => {
                let own = it.peels.iter().flat_map(|peel| peel.given.iter().chain([&peel.of]));
                own.chain(&it.rest).chain(it.routes().flat_map(Self::columns)).collect()
            }
            Self::CompleteCases => Vec::new(),
        }
    }
}

/// A missingness mechanism with no colluding path.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Mechanism {
    /// The fully observed variables that may be used: all, unless adjusting for one would bias.
    pub observed: Vec<String>,
    pub partial: Vec<String>,
    /// Node names, parallel to `partial`.
    pub indicators: Vec<String>,
    /// Those with an indicator. Under `icin`, one with every indicator and every variable. Under the
    /// recorded reading, one for each indicator in turn: itself and its parents.
    pub families: Vec<Family>,
    pub reading: Reading,
}

impl Mechanism {
    /// The indicators that tell of the variable at `place` beyond what the other variables do.
    pub(crate) fn informing(&self, place: usize) -> u64 {
        let holding = self.families.iter().filter(|family| family.partial >> place & 1 == 1);
        match self.reading {
            Reading::Recorded => 0,
            Reading::TrueValues => {
                holding.fold(0, |all, family| all | family.indicators) & !(1 << place)
            }
        }
    }

    /// The variables, and the other indicators, given which the indicator at `place` is independent
    /// of all else.
    pub(crate) fn blanket(&self, place: usize) -> (Vec<String>, u64) {
        let own = 1 << place;
        let families: Vec<&Family> = match self.reading {
            Reading::Recorded => vec![&self.families[place]],
            Reading::TrueValues => {
                self.families.iter().filter(|family| family.indicators & own != 0).collect()
            }
        };
        let any =
            |part: fn(&Family) -> u64| families.iter().fold(0, |all, it| all | part(it)) & !own;
        let observed = (0..self.observed.len())
            .filter(|index| families.iter().any(|family| family.observed.contains(index)))
            .map(|index| &self.observed[index]);
        let partial = bits(any(|family| family.partial)).map(|bit| &self.partial[bit]);
        (observed.chain(partial).cloned().collect(), any(|family| family.indicators))
    }
}

/// A district with its parents. The term for a set of indicators is zero unless some family holds
/// them all, and depends only on the other variables of the families that do.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Family {
    pub indicators: u64,
    pub partial: u64,
    pub observed: Vec<usize>,
}

/// Monotone dropout, in which each hazard depends only on what was seen before.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Dropout {
    pub observed: Vec<String>,
    /// In order, and only as far as the query needs.
    pub visits: Vec<Visit>,
    /// The visits are a subgroup's columns and then the other variables: nobody dropped out.
    pub is_staged: bool,
}

impl Dropout {
    /// Each hazard depends on what is recorded of those at risk, so this is the recorded reading.
    fn mechanism(&self) -> Mechanism {
        let partial: Vec<String> = self.visits.iter().map(|visit| visit.variable.clone()).collect();
        let family = |(place, visit): (usize, &Visit)| {
            let inputs_among = |names: &[String]| -> Vec<usize> {
                (0..names.len()).filter(|&at| visit.hazard_inputs.contains(&names[at])).collect()
            };
            Family {
                indicators: 1 << place | 1 << place.saturating_sub(1),
                partial: inputs_among(&partial).into_iter().fold(0, |all, bit| all | 1 << bit),
                observed: inputs_among(&self.observed),
            }
        };
        Mechanism {
            observed: self.observed.clone(),
            indicators: self.visits.iter().map(|visit| visit.indicator.clone()).collect(),
            families: self.visits.iter().enumerate().map(family).collect(),
            partial,
            reading: Reading::Recorded,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Visit {
    pub variable: String,
    pub indicator: String,
    /// Fully observed variables and earlier visits.
    pub hazard_inputs: Vec<String>,
}

/// A way to find each indicator's probability of being 1 given its parents. The complete rows
/// divided by the product of those propensities have the law of `observed` and `partial`.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct PropensityPlan {
    pub observed: Vec<String>,
    pub partial: Vec<String>,
    /// Node names, parallel to `partial`.
    pub indicators: Vec<String>,
    /// In the order found. Each refers only to earlier ones.
    pub steps: Vec<Propensity>,
    /// The steps whose product is the chance of a complete row, one for each indicator. Any other
    /// step is a helper, found in a graph with some variables hidden.
    pub factors: Vec<usize>,
    /// Every step is fitted inside it, where its variables count among `observed`.
    pub stratum: Stratum,
}

/// What one indicator depends on.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Parents {
    /// The indicator's own position in `partial`.
    pub of: usize,
    pub indicators: u64,
    pub partial: u64,
    pub observed: Vec<usize>,
}

/// How one propensity is found. Indicators that have no role here are free to take either value.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Propensity {
    pub parents: Parents,
    /// The indicator parents at whose 0 it is known too, and not only at 1.
    pub known_at_zero: u64,
    /// The indicators that must be 1 in every row used.
    pub held: u64,
    /// The other indicators whose odds ratios with this one are fitted along with it.
    pub block: Vec<Parents>,
    /// The steps by whose propensities the rows are divided.
    pub weights: Vec<usize>,
    /// The steps whose propensities enter as known offsets.
    pub offsets: Vec<usize>,
    /// The steps of the summed-out indicators, when an offset needs their variables: the reference
    /// rows then have those indicators at 1, and are divided by these propensities.
    pub restored: Vec<usize>,
    /// Whether it was found only after hiding variables.
    pub retried: bool,
}

choices! {
    /// The rules that find a propensity, from the least to the most demanding.
    PlanRule, "a rule":
    Conditioning = "conditioning",
    Weighting = "weighting",
    Offsets = "offsets",
    Blocks = "blocks",
    Retry = "retry",
}

impl Propensity {
    pub(crate) fn rule(&self) -> PlanRule {
        match self {
            Self { retried: true, .. } => PlanRule::Retry,
            Self { block, .. } if !block.is_empty() => PlanRule::Blocks,
            Self { offsets, .. } if !offsets.is_empty() => PlanRule::Offsets,
            Self { weights, .. } if !weights.is_empty() => PlanRule::Weighting,
            _ => PlanRule::Conditioning,
        }
    }

    /// The indicator itself and the rest of its block.
    pub(crate) fn members(&self) -> u64 {
        self.block.iter().fold(1 << self.parents.of, |all, member| all | 1 << member.of)
    }

    /// The fully and the partially observed variables on which the term of a set of members
    /// depends: the parents of each member whose own factor involves the whole set.
    pub(crate) fn term_inputs(&self, set: u64) -> (Vec<usize>, u64) {
        let members = std::iter::once(&self.parents).chain(&self.block);
        let involved = members.filter(|member| set & !(member.indicators | 1 << member.of) == 0);
        let observed: Vec<usize> =
            involved.clone().flat_map(|m| m.observed.clone()).sorted_unstable().dedup().collect();
        (observed, involved.fold(0, |all, member| all | member.partial))
    }
}

impl PropensityPlan {
    /// The most demanding rule that any step uses.
    pub(crate) fn rule(&self) -> PlanRule {
        self.steps.iter().map(Propensity::rule).max().unwrap_or(PlanRule::Conditioning)
    }
}

/// The positions of the bits that are set, lowest first.
pub(crate) fn bits(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(position)
    })
}

/// The non-empty subsets of `set`, smallest first.
pub(crate) fn subsets(set: u64) -> Vec<u64> {
    let smaller = |&subset: &u64| Some(subset.wrapping_sub(1) & set).filter(|&next| next != 0);
    let mut all: Vec<u64> = std::iter::successors(Some(set), smaller).collect();
    all.sort_by_key(|subset| (subset.count_ones(), *subset));
    all
}
