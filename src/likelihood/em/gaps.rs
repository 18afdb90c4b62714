//! The missing values of one pattern, as a network sees them.

use crate::likelihood::model::{CodedSample, Network, NodeLaw, PatternRows, Records};

/// What a network leaves unknown in the rows of one pattern.
#[derive(Clone, Debug)]
pub(crate) struct Gaps {
    pub numbers: Vec<usize>,
    /// Each missing categorical variable with its number of levels.
    pub categories: Vec<(usize, usize)>,
    /// The factors that depend on a missing value, and the rest.
    pub varying: Vec<usize>,
    pub settled: Vec<usize>,
    /// The normal factors multiply two missing numbers.
    pub is_curved: bool,
    /// Given the categories, the missing numbers are exactly normal.
    pub is_normal: bool,
}

impl Gaps {
    /// One for each of the sample's patterns.
    pub(crate) fn of(network: &Network, sample: &CodedSample) -> Vec<Self> {
        sample.patterns.iter().map(|pattern| Self::new(network, sample, pattern)).collect()
    }

    fn new(
        network: &Network,
        sample: &CodedSample,
        PatternRows { missing, rows, .. }: &PatternRows,
    ) -> Self {
        let is_missing = |indicator: usize| sample.says_missing(rows[0], indicator);
        let factors = &network.factors;
        let (mut numbers, mut categories) = (Vec::new(), Vec::new());
        for &variable in missing {
            match sample.node_levels(variable) {
                Some(1) => categories.push((variable, 1)),
                _ if factors.iter().all(|factor| factor.node != variable) => {}
                Some(levels) => categories.push((variable, levels)),
                None => numbers.push(variable),
            }
        }
        let reads = |place: usize| factors[place].reads(missing, is_missing);
        // Truncation ties the indicators' factors into one.
        let are_tied = network.truncated.iter().any(|&place| reads(place));
        let (varying, settled): (Vec<_>, _) = (0..factors.len())
            .partition(|&place| reads(place) || are_tied && network.truncated.contains(&place));
        let numeric: Vec<usize> = varying
            .iter()
            .copied()
            .filter(|&place| factors[place].reads(&numbers, is_missing))
            .collect();
        let laws = || numeric.iter().map(|&place| &factors[place].law);
        let is_curved = laws()
            .any(|law| matches!(law, NodeLaw::Normal(terms) if !terms.is_linear_in(&numbers)));
        let is_normal = !is_curved && laws().all(|law| matches!(law, NodeLaw::Normal(_)));
        Self { numbers, categories, varying, settled, is_curved, is_normal }
    }

    /// How many combinations of levels the missing categories have.
    pub(crate) fn combinations(&self) -> usize {
        self.categories.iter().fold(1, |count, &(_, levels)| count.saturating_mul(levels))
    }

    pub(crate) fn set_combination(&self, mut combination: usize, records: &mut Records, at: usize) {
        for &(variable, levels) in &self.categories {
            records.nodes[variable][at] = (combination % levels) as f64;
            combination /= levels;
        }
    }
}
