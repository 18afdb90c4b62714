//! Levels in which the outcome never varies, as a rare one with no events.
//!
//! The coefficient of such a level runs to infinity, and its rows then bear on no other. So they are left out, which
//! gives every other term the limit that R's `glm` stops near.

use super::Score;
use super::score::{Asked, WeightedSum, unit};
use crate::fit::{Cholesky, Design, DesignColumn, Gram, Rows, add_scaled, dot};

/// With this many events, and as many without, no weights push a level's mean out of range.
const SAFE_EVENTS: f64 = 30.0;

#[derive(Clone, Debug)]
pub(super) struct RareCell {
    dummy: DesignColumn,
    /// The outcome is at an end of its range in all of its rows that have the question's variables.
    is_constant: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Separation {
    cells: Vec<DesignColumn>,
    /// The ways in which the coefficients can move without moving any row that is left.
    free: Vec<Vec<f64>>,
}

impl Score {
    /// Notes those of `cells` that have few events, or few rows without one.
    pub(super) fn watch(&mut self, cells: Vec<DesignColumn>, asked: Asked) {
        let (masses, design) = (asked.frame.masses().unweighted(), Design::Columns(cells.clone()));
        let outcomes =
            Vec::from_iter(asked.inside.indices().map(|row| self.outcomes[0].in_row(row)));
        let [people, events] =
            [None, Some(&outcomes[..])].map(|by| design.transposed(&masses, asked.inside, by));
        for (dummy, (people, events)) in cells.into_iter().zip(people.into_iter().zip(events)) {
            let fewest =
                events.min(if self.is_bounded() { people - events } else { f64::INFINITY });
            if people > 0.0 && fewest < SAFE_EVENTS {
                self.rare_cells.push(RareCell { dummy, is_constant: fewest <= 1e-12 * people });
            }
        }
    }

    /// Whether the mean cannot pass one.
    fn is_bounded(&self) -> bool {
        self.equation.mean_and_slope(1.0).0 < 1.0
    }
}

impl Separation {
    pub(super) fn of(WeightedSum { score, outcome, masses, parts }: WeightedSum) -> Self {
        let mut own = Self::default();
        // Leaving one level out may take from another the only events that it had.
        loop {
            let is_out_of_range = |cell: &&RareCell| {
                let (mut people, mut events) = (0.0, 0.0);
                for part in parts {
                    let mut weights =
                        part.weights.map_or_else(|| vec![1.0; part.rows.len()], <[f64]>::to_vec);
                    own.leave_out(part.rows, &mut weights);
                    let (inside, outcomes) =
                        (cell.dummy.times(&score.gate), &part.score.outcomes[outcome]);
                    let sums = Design::Columns(vec![inside.clone(), inside.times(outcomes)])
                        .transposed(masses, part.rows, Some(&weights));
                    (people, events) = (people + sums[0], events + sums[1]);
                }
                let least = 1e-12 * f64::abs(people);
                people != 0.0
                    && (cell.is_constant
                        || people < 0.0
                        || events <= least
                        || score.is_bounded() && people - events <= least)
            };
            let found = Vec::from_iter(
                score.rare_cells.iter().filter(is_out_of_range).map(|it| it.dummy.clone()),
            );
            if found.is_empty() {
                break;
            }
            own.cells.extend(found);
        }
        if !own.is_empty() {
            let mut gram = score.design().zero_gram();
            parts.iter().for_each(|part| gram.add(&own.gram(part.score, masses, part.rows)));
            own.free = free_directions(&gram);
        }
        own
    }

    /// What the rows with the question's variables show by themselves.
    pub(super) fn of_complete_cases(score: &Score, asked: Asked) -> Self {
        let parts = [super::WeightedRows { score, rows: asked.inside, weights: None }];
        Self::of(WeightedSum { score, outcome: 0, masses: asked.frame.masses(), parts: &parts })
    }

    fn gram(&self, score: &Score, masses: &crate::fit::Masses, rows: &Rows) -> Gram {
        let mut kept = vec![0.0; rows.len()];
        score.gate.fill(rows, &mut kept);
        self.leave_out(rows, &mut kept);
        score.design().gram(masses, rows, Some(&kept))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Zeroes the value of each of `rows` that is in such a level.
    pub(super) fn leave_out(&self, rows: &[u32], values: &mut [f64]) {
        for cell in &self.cells {
            let inside =
                rows.iter().zip(&mut *values).filter(|(row, _)| cell.in_row(**row as usize) > 0.0);
            inside.for_each(|(_, value)| *value = 0.0);
        }
    }

    /// Whether `curvature` is flat in no direction but those that it must be.
    pub(super) fn is_settled_by(&self, curvature: &Cholesky) -> bool {
        curvature.rank() + self.free.len() == curvature.size()
    }

    /// Whether the rows that are left say nothing of this contrast of the coefficients.
    pub(super) fn loses(&self, contrast: &[f64]) -> bool {
        let size =
            |free: &[f64]| free.iter().zip(contrast).map(|(a, b)| (a * b).abs()).sum::<f64>();
        self.free.iter().any(|free| dot(free, contrast).abs() > 1e-6 * size(free))
    }
}

/// For each column that the earlier ones explain, itself less their shares of it.
fn free_directions(gram: &Gram) -> Vec<Vec<f64>> {
    let factor = gram.factor();
    let direction = |dropped: usize| {
        let mut free = unit(dropped, factor.size());
        let mut shares =
            factor.solve(&Vec::from_iter((0..free.len()).map(|it| gram.at(it, dropped))));
        for (column, share) in shares.iter_mut().enumerate() {
            *share *= f64::from(
                share.powi(2) * gram.at(column, column) > 1e-12 * gram.at(dropped, dropped),
            );
        }
        add_scaled(&mut free, -1.0, &shares);
        free
    };
    factor.dropped().map(direction).collect()
}
