//! Observed against imputed values of a partly missing variable.

use serde::Serialize;

use crate::fit::{Input, extremes};

const BINS: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Distribution {
    pub variable: String,
    /// A categorical variable's levels; empty for a number.
    pub levels: Vec<String>,
    /// A number's bin edges, one more than the bins.
    pub edges: Vec<f64>,
    /// The share of values in each level or bin.
    pub observed: Vec<f64>,
    pub imputed: Vec<f64>,
    pub observed_mean: Option<f64>,
    pub imputed_mean: Option<f64>,
}

impl Distribution {
    /// From cells, each with its people.
    pub(super) fn new(
        input: &Input,
        mut observed: impl Iterator<Item = (f64, f64)> + Clone,
        mut imputed: impl Iterator<Item = (f64, f64)>,
    ) -> Self {
        let levels = input.categories().map_or_else(Vec::new, |levels| levels.labels.to_vec());
        let (lowest, highest) = extremes(observed.clone().map(|it| it.0)).unwrap_or_default();
        let (is_number, width) = (levels.is_empty(), (highest - lowest) / BINS as f64);
        let tally = |cells: &mut dyn Iterator<Item = (f64, f64)>| {
            let (mut bins, mut sum) = (vec![0.0; if is_number { BINS } else { levels.len() }], 0.0);
            for (cell, people) in cells {
                let bin = if is_number {
                    (((cell - lowest) / width) as usize).min(BINS - 1)
                } else {
                    cell as usize
                };
                bins[bin] += people;
                sum += people * cell;
            }
            let people: f64 = bins.iter().sum();
            (bins.into_iter().map(|own| own / people).collect(), is_number.then_some(sum / people))
        };
        let ((observed, observed_mean), (imputed, imputed_mean)) =
            (tally(&mut observed), tally(&mut imputed));
        let edges =
            (0..=BINS).filter(|_| is_number).map(|bin| lowest + width * bin as f64).collect();
        let variable = input.name().to_owned();
        Self { variable, levels, edges, observed, imputed, observed_mean, imputed_mean }
    }
}
