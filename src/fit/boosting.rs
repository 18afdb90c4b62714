//! Boosted regression trees (Friedman, Annals of Statistics 29, 2001), cross-fitted.
//!
//! They are written here because a row may stand for many people, who must count in a leaf's size and
//! be shared between folds. Each fold is grown on one thread, so no sum depends on the thread count.

use rayon::prelude::*;

use super::trees::{Binned, Sums};
use super::{Folds, Input, Masses, Rows, expit};
use crate::job::{Cancelled, Job};

const RATE: f64 = 0.1;
/// The folds grow so many trees each, and then see whether those helped.
const TREES_PER_ROUND: usize = 10;
/// Trees this small learn no more from further rows.
const MOST_TRAINING_ROWS: usize = 16_384;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Boosting {
    most_trees: usize,
    depth: usize,
    /// The target is zero or one, and the trees add up to its log odds.
    is_logistic: bool,
}

impl Boosting {
    pub(crate) const OF_NUMBERS: Self = Self { most_trees: 150, depth: 3, is_logistic: false };
    /// Smaller, since whether a row responds says little, and a noisy chance makes a noisy weight.
    pub(crate) const OF_CHANCES: Self = Self { most_trees: 50, depth: 2, is_logistic: true };

    /// The prediction, and its slope in the trees' sum.
    #[inline(always)]
    fn mean_and_slope(self, sum: f64) -> (f64, f64) {
        if !self.is_logistic {
            return (sum, 1.0);
        }
        let chance = expit(sum);
        (chance, chance * (1.0 - chance))
    }
}

/// Some inputs, ready to predict any number of targets in some rows.
pub(crate) struct Forest<'a> {
    binned: Binned,
    rows: &'a Rows,
    masses: &'a Masses,
    folds: &'a Folds,
}

/// The trees that one fold's people are predicted by.
struct Learner {
    /// The people outside the fold: their bins, their target, mass and count, and the trees' sum.
    training: Binned,
    known: Vec<[f64; 3]>,
    fitted: Vec<f64>,
    /// Those in it: their bins, their place and share of it, and the trees' sum.
    held: Binned,
    shares: Vec<(usize, f64)>,
    predicted: Vec<f64>,
}

impl<'a> Forest<'a> {
    /// There must be an input, and each must be observed in all of `rows`.
    pub(crate) fn new(
        inputs: &[&Input],
        rows: &'a Rows,
        masses: &'a Masses,
        folds: &'a Folds,
    ) -> Self {
        Self { binned: Binned::new(inputs, rows, masses), rows, masses, folds }
    }

    /// For each of its rows, the prediction of trees that were grown on the other folds. `known` are
    /// some of those rows, with a target for each. Trees are added while the predictions improve, which
    /// is one choice for all folds, so that no row has a say in its own.
    pub(crate) fn predict(
        &self,
        boosting: Boosting,
        (known, targets): (&Rows, &[f64]),
        job: &Job,
    ) -> Result<Vec<f64>, Cancelled> {
        let place = |row: &u32| self.rows.partition_point(|it| it < row);
        let known = Vec::from_iter(known.iter().map(place).zip(targets.iter().copied()));
        let learner = |fold: usize| self.learner(boosting, &known, fold);
        let mut learners: Vec<Learner> = (0..Folds::COUNT).into_par_iter().map(learner).collect();
        let (mut best, mut least) = (Vec::new(), f64::NAN);
        for _ in 0..boosting.most_trees / TREES_PER_ROUND {
            job.check()?;
            learners.par_iter_mut().for_each(|learner| learner.grow(boosting));
            let mut predicted = vec![0.0; self.rows.len()];
            for learner in &learners {
                for (&(at, share), &sum) in learner.shares.iter().zip(&learner.predicted) {
                    predicted[at] += share * boosting.mean_and_slope(sum).0;
                }
            }
            let square = |&(at, target): &(usize, f64)| {
                self.masses.mass(self.rows[at] as usize) * (target - predicted[at]).powi(2)
            };
            let loss: f64 = known.iter().map(square).sum();
            if loss >= least {
                break;
            }
            (best, least) = (predicted, loss);
        }
        Ok(best)
    }

    fn learner(&self, boosting: Boosting, known: &[(usize, f64)], fold: usize) -> Learner {
        let share = |at: usize| self.folds.share(self.rows[at] as usize, fold);
        let mut outside = Vec::from_iter(known.iter().filter(|&&(at, _)| share(at) < 1.0));
        if outside.len() > MOST_TRAINING_ROWS {
            self.folds.stream(fold).shuffle(&mut outside);
            outside.truncate(MOST_TRAINING_ROWS);
        }
        let known = Vec::from_iter(outside.iter().map(|&&(at, target)| {
            let (row, share) = (self.rows[at] as usize, 1.0 - share(at));
            [target, share * self.masses.mass(row), share * self.masses.count(row)]
        }));
        let total = |part: fn(&[f64; 3]) -> f64| known.iter().map(part).sum::<f64>();
        let (sum, mass) = (total(|row| row[0] * row[1]), total(|row| row[1]));
        let start = match boosting.is_logistic {
            true => ((sum + 0.5) / (mass - sum + 0.5)).ln(),
            false => sum / mass.max(f64::MIN_POSITIVE),
        };
        let shares = (0..self.rows.len()).map(|at| (at, share(at)));
        let shares = Vec::from_iter(shares.filter(|&(_, share)| share > 0.0));
        Learner {
            training: self.binned.gathered(outside.iter().map(|it| it.0)),
            fitted: vec![start; known.len()],
            known,
            held: self.binned.gathered(shares.iter().map(|it| it.0)),
            predicted: vec![start; shares.len()],
            shares,
        }
    }
}

impl Learner {
    fn grow(&mut self, boosting: Boosting) {
        for _ in 0..TREES_PER_ROUND {
            let pull = |(&[target, mass, people], &sum): (&[f64; 3], &f64)| {
                let (mean, slope) = boosting.mean_and_slope(sum);
                Sums([mass * (target - mean), mass * slope, people])
            };
            let pulls = Vec::from_iter(self.known.iter().zip(&self.fitted).map(pull));
            let tree = self.training.tree(boosting.depth, &pulls);
            tree.add(RATE, &self.training, &mut self.fitted);
            tree.add(RATE, &self.held, &mut self.predicted);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::random::{Purpose, Stream};
    use super::*;
    use crate::data::Column;

    /// The share of the variance of `targets` that their cross-fitted predictions explain.
    fn explained(x: Column, targets: &[f64]) -> f64 {
        let (masses, rows) = (Masses::default(), Rows::all(targets.len()));
        let (x, folds) =
            (Input::new(x, &masses), Folds::new(&masses.clone().into(), rows.len(), 1));
        let forest = Forest::new(&[&x], &rows, &masses, &folds);
        let found =
            forest.predict(Boosting::OF_NUMBERS, (&rows, targets), &Job::default()).unwrap();
        let errors = Vec::from_iter(found.iter().zip(targets).map(|(a, b)| a - b));
        1.0 - super::super::variance(&errors) / super::super::variance(targets)
    }

    #[test]
    fn steps_and_levels_are_learnt_and_noise_is_not() {
        let mut stream = Stream::new(1, Purpose::Rule, 0);
        let (x, noise) = (stream.normals(600), stream.normals(600));
        let steps = Vec::from_iter(x.iter().map(|x| f64::from(x.abs() > 1.0)));
        assert!(explained(Column::numeric("x", x.clone()), &steps) > 0.85);
        assert!(explained(Column::numeric("x", x), &noise) < 0.01);

        let codes = Vec::from_iter((0..600).map(|_| stream.below(4) as u16));
        let means = Vec::from_iter(codes.iter().map(|&code| [3.0, -1.0, 2.0, 0.0][code as usize]));
        let levels = ["a", "b", "c", "d"].map(String::from).into();
        assert!(explained(Column::categorical("x", codes, levels), &means) > 0.999);
    }
}
