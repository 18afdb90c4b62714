//! A column of the imputer's matrix, as a function of the cells.

use crate::fit::Feature;

/// A product of features, each of the input at some place. With none it is the intercept.
#[derive(derive_more::Deref)]
pub(super) struct Product(pub Vec<(usize, Feature)>);

/// The same for the same column, however it was made.
pub(super) type ProductKey = Vec<(usize, u8, u64, String)>;

impl Product {
    pub(super) fn key(&self) -> ProductKey {
        let part = |(input, feature): &(usize, Feature)| match feature {
            Feature::Linear { .. } => (*input, 0, 0, String::new()),
            Feature::Curve { knots, .. } => (*input, 1, knots[0].to_bits(), String::new()),
            Feature::Level { level, .. } => (*input, 2, u64::from(*level), String::new()),
            Feature::Equal { value, .. } => (*input, 3, value.to_bits(), String::new()),
            Feature::Computed { of, .. } | Feature::PartOf(of) => (*input, 4, 0, of.label.clone()),
        };
        let mut key = Vec::from_iter(self.iter().map(part));
        key.sort_unstable();
        key
    }

    pub(super) fn reads(&self, input: usize) -> bool {
        self.iter().any(|(own, _)| *own == input)
    }

    /// The factor at `place`, given the cell of each input. A function of several may have no value at some.
    #[inline]
    pub(super) fn factor(&self, place: usize, cell: impl Fn(usize) -> f64) -> f64 {
        match &self[place] {
            (_, own @ Feature::Computed { .. }) => own.at_cells(&|part| cell(self[place + part].0)),
            (input, own) => own.at(cell(*input)),
        }
    }

    /// In each of `rows`. A factor that has no value is taken at its centre.
    pub(super) fn values(&self, cells: &[impl AsRef<[f64]>], rows: &[u32]) -> Vec<f64> {
        let mut values = vec![1.0; rows.len()];
        for (place, (input, feature)) in self.iter().enumerate() {
            let cell = |input: usize, row: u32| cells[input].as_ref()[row as usize];
            let factors = match feature.computed() {
                Some(_) => rows.iter().map(|&row| self.factor(place, |it| cell(it, row))).collect(),
                // Rows rise, so as many as there are cells are all of them.
                None if rows.len() == cells[*input].as_ref().len() => {
                    feature.at_each(cells[*input].as_ref())
                }
                None => feature.at_each(&Vec::from_iter(rows.iter().map(|&row| cell(*input, row)))),
            };
            for (value, factor) in values.iter_mut().zip(factors) {
                *value *= if factor.is_finite() { factor } else { 0.0 };
            }
        }
        values
    }
}
