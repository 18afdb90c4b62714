//! Finding the levels that leave a regression's equation no finite root.

use super::score::{Asked, Score, WeightedRows, WeightedSum, unit};
use super::separation::{RareCell, Separation};
use crate::fit::{Design, DesignColumn, Gram, Masses, Rows, add_scaled};

/// With this many events, and as many without, no weights push a level's mean out of range.
const SAFE_EVENTS: f64 = 30.0;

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
        let parts = [WeightedRows { score, rows: asked.inside, weights: None }];
        Self::of(WeightedSum { score, outcome: 0, masses: asked.frame.masses(), parts: &parts })
    }

    fn gram(&self, score: &Score, masses: &Masses, rows: &Rows) -> Gram {
        let mut kept = vec![0.0; rows.len()];
        score.gate.fill(rows, &mut kept);
        self.leave_out(rows, &mut kept);
        score.design().gram(masses, rows, Some(&kept))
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
