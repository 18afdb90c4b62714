//! The joint law of some variables as a weighted table: every combination of levels, and
//! Gauss–Hermite points for each normal noise.

use super::Simulator;
use super::equation::Noise;
use super::model::ColumnSource;
use super::rows::column;
use crate::data::Column;
use crate::fit::{expit, gauss_hermite};

const MOST_ROWS: f64 = 270_000.0;
const MOST_CELLS: f64 = 10_000_000.0;
const MOST_POINTS: usize = 24;

pub(super) struct JointLaw<'a> {
    model: &'a Simulator,
    variables: &'a [ColumnSource],
    /// The equations of the variables and of their ancestors, in order.
    needed: Vec<usize>,
}

impl<'a> JointLaw<'a> {
    pub(crate) fn new(model: &'a Simulator, variables: &'a [ColumnSource]) -> Self {
        let mut is_needed = vec![false; model.equations.len()];
        variables.iter().for_each(|variable| is_needed[variable.value] = true);
        for (place, equation) in model.equations.iter().enumerate().rev() {
            if is_needed[place] {
                equation.effects.iter().for_each(|effect| is_needed[effect.parent] = true);
            }
        }
        let needed = (0..is_needed.len()).filter(|&place| is_needed[place]).collect();
        Self { model, variables, needed }
    }

    /// The most points for each noise that fit in a table, if four or more do.
    pub(crate) fn affordable_points(&self) -> Option<usize> {
        (4..=MOST_POINTS).rev().find(|&points| {
            let levels = self.needed.iter().map(|&place| self.model.equations[place].levels());
            let rows: f64 = levels.map(|l| l.map_or(points, |l| l.values.len()) as f64).product();
            rows <= MOST_ROWS && rows * self.needed.len() as f64 <= MOST_CELLS
        })
    }

    /// The variables' columns, and each row's probability.
    pub(crate) fn tabulate(&self, points: usize) -> (Vec<Column>, Vec<f64>) {
        let (equations, normal) = (&self.model.equations, gauss_hermite(points));
        let mut slots = vec![0; equations.len()];
        self.needed.iter().enumerate().for_each(|(slot, &place)| slots[place] = slot);
        let mut rows = vec![(Vec::new(), 1.0)];
        for equation in self.needed.iter().map(|&place| &equations[place]) {
            let branch = |(values, chance): (Vec<f64>, f64)| {
                let signal = equation.signal(|parent| values[slots[parent]]);
                let outcomes: Vec<(f64, f64)> = match &equation.noise {
                    Noise::Normal { intercept, sd } => {
                        normal.iter().map(|&(z, p)| (intercept + signal + sd * z, p)).collect()
                    }
                    Noise::Levels { levels, intercepts, .. } => {
                        let above = intercepts.iter().map(|intercept| expit(intercept + signal));
                        let from: Vec<f64> = [1.0].into_iter().chain(above).chain([0.0]).collect();
                        let chances = from.windows(2).map(|pair| pair[0] - pair[1]);
                        levels.values.iter().copied().zip(chances).collect()
                    }
                };
                outcomes.into_iter().map(move |(x, p)| ([&values[..], &[x]].concat(), chance * p))
            };
            rows = rows.into_iter().flat_map(branch).collect();
        }
        let columns = self.variables.iter().map(|variable| {
            let values = rows.iter().map(|(values, _)| values[slots[variable.value]]);
            column(&equations[variable.value], values.collect())
        });
        (columns.collect(), rows.iter().map(|(_, chance)| *chance).collect())
    }
}
