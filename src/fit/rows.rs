//! Sets of rows, and how much each row counts.

use std::sync::Arc;

/// Row numbers, in rising order. Clones share their storage, and only clones are the [`Rows::same`] set.
#[derive(Clone, Debug, Default, derive_more::Deref, derive_more::From)]
#[deref(forward)]
#[from(Vec<u32>)]
pub(crate) struct Rows(Arc<Vec<u32>>);

impl Rows {
    pub(crate) fn all(rows: usize) -> Self {
        (0..rows as u32).collect()
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn indices(&self) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.0.iter().map(|&row| row as usize)
    }

    pub(crate) fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        // With no branch on `keep`, since whether a value is missing cannot be predicted.
        let (mut kept, mut count) = (vec![0; self.len() + 1], 0);
        for &row in self.iter() {
            kept[count] = row;
            count += usize::from(keep(row as usize));
        }
        kept.truncate(count);
        kept.shrink_to_fit();
        kept.into()
    }
}

impl FromIterator<u32> for Rows {
    fn from_iter<I: IntoIterator<Item = u32>>(rows: I) -> Self {
        Vec::from_iter(rows).into()
    }
}

/// A row may stand for many people, each with a sampling weight. The default is one
/// person of weight one in every row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Masses {
    counts: Option<Arc<Vec<f64>>>,
    weighted: Option<Arc<SamplingWeights>>,
}

#[derive(Debug)]
struct SamplingWeights {
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Masses {
    /// Weights are scaled to average one, so that their unit never matters.
    pub(super) fn new(counts: Option<Vec<f64>>, weights: Option<Vec<f64>>) -> Self {
        let counted = counts.map_or_else(Self::default, Self::counted);
        let Some(weights) = weights else { return counted };
        let rows = || weights.iter().enumerate().map(|(row, &weight)| (counted.count(row), weight));
        let average = rows().map(|(count, weight)| count * weight).sum::<f64>()
            / rows().map(|(count, _)| count).sum::<f64>();
        let moment = |power: i32| {
            rows().map(|(count, weight)| count * (weight / average).powi(power)).collect()
        };
        let (sums, squares) = (moment(1), moment(2));
        counted.weighted(sums, squares)
    }

    pub(crate) fn counted(counts: Vec<f64>) -> Self {
        Self { counts: Some(Arc::new(counts)), weighted: None }
    }

    /// For each row, the sum of its people's weights and the sum of their squares.
    pub(super) fn weighted(self, sums: Vec<f64>, squares: Vec<f64>) -> Self {
        Self { weighted: Some(Arc::new(SamplingWeights { sums, squares })), ..self }
    }

    /// The counts alone.
    pub(crate) fn unweighted(&self) -> Self {
        Self { counts: self.counts.clone(), weighted: None }
    }

    pub(super) fn are_ones(&self) -> bool {
        self.masses().is_none()
    }

    pub(crate) fn has_sampling_weights(&self) -> bool {
        self.weighted.is_some()
    }

    /// People in a row. Rules about having enough rows use this.
    pub(crate) fn count(&self, row: usize) -> f64 {
        self.counts.as_ref().map_or(1.0, |counts| counts[row])
    }

    /// What a row weighs in an estimating equation.
    pub(crate) fn mass(&self, row: usize) -> f64 {
        self.masses().map_or(1.0, |masses| masses[row])
    }

    /// The mass that a row loses when one of its people is left out.
    pub(crate) fn of_one_person(&self, row: usize) -> f64 {
        self.mass(row) / self.count(row).max(1.0)
    }

    /// What a row's squared influence weighs in a variance.
    pub(super) fn square(&self, row: usize) -> f64 {
        self.weighted.as_ref().map_or_else(|| self.count(row), |weights| weights.squares[row])
    }

    pub(crate) fn count_of(&self, rows: &Rows) -> f64 {
        total(self.counts.as_deref().map(Vec::as_slice), rows)
    }

    pub(crate) fn mass_of(&self, rows: &Rows) -> f64 {
        total(self.masses(), rows)
    }

    /// Kish's effective number of people, when `rows` get the further `weights`.
    pub(crate) fn effective_count(&self, rows: &Rows, weights: &[f64]) -> f64 {
        let (sum, squares) =
            rows.indices().zip(weights).fold((0.0, 0.0), |(sum, squares), (row, w)| {
                (sum + self.mass(row) * w, squares + self.square(row) * w * w)
            });
        if squares > 0.0 { sum * sum / squares } else { 0.0 }
    }

    /// Multiplies each of `values` by the mass of its row.
    pub(crate) fn apply(&self, rows: &[u32], values: &mut [f64]) {
        if let Some(masses) = self.masses() {
            for (value, &row) in values.iter_mut().zip(rows) {
                *value *= masses[row as usize];
            }
        }
    }

    fn masses(&self) -> Option<&[f64]> {
        match &self.weighted {
            Some(weights) => Some(&weights.sums),
            None => self.counts.as_deref().map(Vec::as_slice),
        }
    }
}

fn total(values: Option<&[f64]>, rows: &Rows) -> f64 {
    values.map_or(rows.len() as f64, |values| rows.indices().map(|row| values[row]).sum())
}
