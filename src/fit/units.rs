//! The units that a survey drew independently: clusters, or else people, within strata.
//!
//! They are taken as drawn with replacement, so later stages need no account (Särndal, Swensson and
//! Wretman, Model Assisted Survey Sampling, 1992, section 4.6).

use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::thresholds::{LEAST_FREEDOM, MOST_LEVERAGE, WORKING_CORRELATION};
use super::{Imbalance, Masses, dot};

/// A *group* is a cluster where there are clusters, and otherwise a stratum.
#[derive(Clone, Debug)]
pub(crate) struct Units {
    group_of_row: Arc<Vec<u32>>,
    whole: Arc<WholeSample>,
}

/// Counted before any subgroup is taken. That is what makes a subgroup a domain: its variance allows
/// for the units in which it happens to have nobody.
#[derive(Debug)]
struct WholeSample {
    stratum_of_group: Vec<u32>,
    /// The units of each stratum, which are at least two.
    drawn: Vec<f64>,
    are_clusters: bool,
}

impl Units {
    pub(crate) fn clusters(cluster_of_row: Vec<u32>, stratum_of_cluster: Vec<u32>) -> Self {
        let mut drawn =
            vec![0.0; stratum_of_cluster.iter().max().map_or(0, |&last| last as usize + 1)];
        stratum_of_cluster.iter().for_each(|&stratum| drawn[stratum as usize] += 1.0);
        let whole = WholeSample { stratum_of_group: stratum_of_cluster, drawn, are_clusters: true };
        Self { group_of_row: Arc::new(cluster_of_row), whole: Arc::new(whole) }
    }

    /// `drawn` are the people of each stratum.
    pub(crate) fn people(stratum_of_row: Vec<u32>, drawn: Vec<f64>) -> Self {
        let stratum_of_group = (0..drawn.len() as u32).collect();
        let whole = WholeSample { stratum_of_group, drawn, are_clusters: false };
        Self { group_of_row: Arc::new(stratum_of_row), whole: Arc::new(whole) }
    }

    pub(crate) fn are_clusters(&self) -> bool {
        self.whole.are_clusters
    }

    pub(crate) fn groups(&self) -> usize {
        self.whole.stratum_of_group.len()
    }

    pub(crate) fn group_of_row(&self) -> &Arc<Vec<u32>> {
        &self.group_of_row
    }

    /// The units in each stratum of the whole sample.
    pub(crate) fn drawn(&self) -> &[f64] {
        &self.whole.drawn
    }

    /// Of these rows, which may repeat.
    pub(crate) fn gathered(&self, rows: impl Iterator<Item = usize>) -> Self {
        let group_of_row = Arc::new(rows.map(|row| self.group_of_row[row]).collect());
        Self { group_of_row, whole: self.whole.clone() }
    }

    /// Each group's total of `amount`, which takes a row's place among `rows` and the row.
    fn totals(&self, rows: &[u32], amount: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.groups()];
        for (place, &row) in rows.iter().enumerate() {
            totals[self.group_of_row[row as usize] as usize] += amount(place, row as usize);
        }
        totals
    }

    fn by_stratum(&self, of_groups: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.whole.drawn.len()];
        for (amount, &stratum) in of_groups.zip(&self.whole.stratum_of_group) {
            sums[stratum as usize] += amount;
        }
        sums
    }

    /// The variance of the weighted total of `influence`, from how the units of each stratum differ.
    pub(super) fn variance(&self, masses: &Masses, rows: &[u32], influence: &[f64]) -> f64 {
        let totals = self.totals(rows, |place, row| masses.mass(row) * influence[place]);
        let squares = match self.are_clusters() {
            true => self.by_stratum(totals.iter().map(|total| total * total)),
            false => self.totals(rows, |place, row| masses.square(row) * influence[place].powi(2)),
        };
        let strata = self.by_stratum(totals.into_iter()).into_iter().zip(squares).zip(self.drawn());
        let within = |((total, squares), drawn): ((f64, f64), &f64)| {
            (squares - total * total / drawn).max(0.0) * drawn / (drawn - 1.0)
        };
        strata.map(within).sum()
    }

    /// For an estimate that is the weighted total of `levers` times the outcome. The degrees of freedom are
    /// Satterthwaite's under a working correlation (Bell and McCaffrey, Survey Methodology 28, 2002).
    /// Clusters that weigh alike, in one stratum, cost nothing.
    pub(crate) fn imbalance(&self, masses: &Masses, rows: &[u32], levers: &[f64]) -> Imbalance {
        let totals = self.totals(rows, |place, row| masses.mass(row) * levers[place]);
        let squares = self.totals(rows, |place, row| masses.square(row) * levers[place].powi(2));
        let variance = |(total, squares): (&f64, &f64)| {
            WORKING_CORRELATION * total * total + (1.0 - WORKING_CORRELATION) * squares
        };
        let variances: Vec<f64> = totals.iter().zip(&squares).map(variance).collect();
        let whole: f64 = variances.iter().sum();
        let fourths = self.by_stratum(variances.iter().map(|it| it * it));
        let strata = self.by_stratum(variances.iter().copied()).into_iter().zip(fourths);
        let unsteadiness = |((sum, fourths), drawn): ((f64, f64), &f64)| {
            fourths + (sum * sum - fourths) / (drawn - 1.0).powi(2)
        };
        let freedom = whole * whole / strata.zip(self.drawn()).map(unsteadiness).sum::<f64>();
        let pulls = self.totals(rows, |place, row| masses.mass(row) * levers[place].powi(2));
        let leverage = dot(&variances, &pulls) / whole / pulls.iter().sum::<f64>();
        let inflation =
            (1.0 - (self.groups() as f64).recip()) / (1.0 - leverage.min(MOST_LEVERAGE));
        Imbalance { freedom: freedom.max(LEAST_FREEDOM), inflation: inflation.max(1.0) }
    }

    /// The units, and the strata, that have anybody among `rows`.
    pub(super) fn reached(&self, masses: &Masses, rows: &[u32]) -> (f64, f64) {
        let people = self.totals(rows, |_, row| masses.count(row));
        let units =
            |people: f64| if self.are_clusters() { f64::from(people > 0.0) } else { people };
        let units = self.by_stratum(people.into_iter().map(units));
        (units.iter().sum(), units.iter().filter(|&&units| units > 0.0).count() as f64)
    }

    /// The rows of each group.
    fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.groups()];
        (0..).zip(self.group_of_row.iter()).for_each(|(row, &it)| members[it as usize].push(row));
        members
    }

    /// What the weights of a row's stratum are multiplied by in a bootstrap sample, which draws one
    /// unit fewer than the stratum has (Rao, Wu and Yue, Survey Methodology 18, 1992).
    pub(super) fn rescaling(&self, row: usize) -> f64 {
        let stratum = self.whole.stratum_of_group[self.group_of_row[row] as usize];
        let drawn = self.whole.drawn[stratum as usize];
        drawn / (drawn - 1.0)
    }

    /// The rows of one such sample of clusters. A cluster that is drawn twice counts as two.
    pub(super) fn resample_clusters(&self, random: &mut ChaCha8Rng) -> (Vec<usize>, Self) {
        let (members, mut strata) = (self.members(), vec![Vec::new(); self.drawn().len()]);
        for (members, &stratum) in members.iter().zip(&self.whole.stratum_of_group) {
            strata[stratum as usize].push(members);
        }
        let (mut rows, mut cluster_of_row, mut stratum_of_group) = (vec![], vec![], vec![]);
        for (clusters, stratum) in strata.iter().zip(0..) {
            for _ in 1..clusters.len() {
                rows.extend_from_slice(clusters[random.random_range(0..clusters.len())]);
                cluster_of_row.resize(rows.len(), stratum_of_group.len() as u32);
                stratum_of_group.push(stratum);
            }
        }
        let whole =
            WholeSample { stratum_of_group, drawn: self.drawn().into(), are_clusters: true };
        (rows, Self { group_of_row: Arc::new(cluster_of_row), whole: Arc::new(whole) })
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    /// One row in each cluster, so that the working correlation plays no part.
    const LEVERS: [f64; 8] = [1.0, 2.0, 1.5, 3.0, 1.0, 2.5, 2.0, 0.5];

    fn imbalance(strata: [u32; 8]) -> Imbalance {
        let rows = Vec::from_iter(0..8);
        Units::clusters(rows.clone(), strata.to_vec()).imbalance(&Masses::default(), &rows, &LEVERS)
    }

    /// A quadratic form Q in independent normals with variances D has tr(QD)² / tr(QDQD) of them.
    #[test]
    fn degrees_of_freedom_are_those_of_the_quadratic_form() {
        let strata = [0, 0, 0, 1, 1, 1, 1, 1];
        let form = |a: usize, b: usize| {
            let drawn = strata.iter().filter(|&&it| it == strata[a]).count() as f64;
            let centred = f64::from(a == b) - f64::from(strata[a] == strata[b]) / drawn;
            centred * drawn / (drawn - 1.0) * LEVERS[b].powi(2)
        };
        let trace: f64 = (0..8).map(|a| form(a, a)).sum();
        let of_square: f64 = iproduct!(0..8, 0..8).map(|(a, b)| form(a, b) * form(b, a)).sum();
        assert!((imbalance(strata).freedom - trace * trace / of_square).abs() < 1e-12);
    }

    /// For a slope through the origin, whose residuals are (I - H) times errors of variance one.
    #[test]
    fn inflation_makes_the_sandwich_unbiased() {
        let truth = dot(&LEVERS, &LEVERS);
        let residual = |a: usize, b: usize| f64::from(a == b) - LEVERS[a] * LEVERS[b] / truth;
        let sandwich: f64 =
            iproduct!(0..8, 0..8).map(|(a, b)| (LEVERS[a] * residual(a, b)).powi(2)).sum();
        assert!((sandwich * 8.0 / 7.0 * imbalance([0; 8]).inflation - truth).abs() < 1e-12);
    }
}
