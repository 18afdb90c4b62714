//! Positive weights under which some rows reproduce the totals of all: empirical likelihood
//! (Han, JASA 109, 2014).
//!
//! With z a row's columns after a one, and v its earlier weight, the kept rows get v / λ·z, where λ
//! maximises Σ_kept v log λ·z − λ·Σ_all v z. That is concave, and bounded just when such weights exist.

use std::sync::Arc;

use super::vectors::dot;
use super::{Ascent, Cholesky, Concave, Design, DesignColumn, Feature, Masses, NewtonStep, Rows};
use crate::job::{Cancelled, Job};

/// Of columns whose scale is about one. Less is what rounding leaves of a constant.
const LEAST_VARIANCE: f64 = 1e-14;
/// Newton's decrement, and the gap in any column's total, relative to the whole weight.
const CONVERGED: f64 = 1e-14;
const MET: f64 = 1e-6;

pub(super) struct Calibration {
    /// An intercept, then the columns that are `used`, standardised.
    pub design: Design,
    /// The place of each among those that were given, and its standard deviation.
    pub used: Vec<(usize, f64)>,
    pub multipliers: Vec<f64>,
    pub curvature: Cholesky,
    /// The place of each kept row among all.
    pub places: Vec<usize>,
}

pub(super) struct CalibrationProblem<'a> {
    pub masses: &'a Masses,
    pub all: &'a Rows,
    pub kept: &'a Rows,
    /// On `all`, as each column is.
    pub prior: &'a [f64],
    pub columns: &'a [&'a [f64]],
}

impl CalibrationProblem<'_> {
    /// `None` if no positive weights will do.
    pub(super) fn solve(&self, job: &Job) -> Result<Option<Calibration>, Cancelled> {
        let (design, used) = self.standardised();
        let is_kept = |row: &u32| self.kept.binary_search(row).is_ok();
        let places: Vec<usize> = (0..self.all.len()).filter(|&at| is_kept(&self.all[at])).collect();
        let mut dual = Dual {
            problem: self,
            prior: places.iter().map(|&place| self.prior[place]).collect(),
            wanted: design.transposed(self.masses, self.all, Some(self.prior)),
            design: &design,
            job,
        };
        let mut start = vec![0.0; design.width()];
        start[0] = design.transposed(self.masses, self.kept, Some(&dual.prior))[0] / dual.wanted[0];
        let here = dual.at(&start);
        let top = Ascent::new(&mut dual, start, here);
        job.check()?;
        let multipliers = top.moved(1.0);
        // A column that is constant in the kept rows alone takes no step, and stays unmet.
        let is_met = |gap: &f64| gap.abs() < MET * dual.wanted[0];
        let is_solved = top.was_stopped && dual.gaps(&dual.at(&multipliers)).iter().all(is_met);
        let curvature = top.step.curvature;
        Ok(is_solved.then_some(Calibration { design, used, multipliers, curvature, places }))
    }

    /// Without the columns that are constant, or that earlier ones explain.
    fn standardised(&self) -> (Design, Vec<(usize, f64)>) {
        let weights = Vec::from_iter(
            self.all.indices().zip(self.prior).map(|(row, prior)| self.masses.mass(row) * prior),
        );
        let whole: f64 = weights.iter().sum();
        let standard = |(place, column): (usize, &&[f64])| {
            let centre = dot(&weights, column) / whole;
            let squares = weights.iter().zip(*column).map(|(w, z)| w * (z - centre).powi(2));
            let variance = squares.sum::<f64>() / whole;
            let mut by_row = vec![0.0; self.all.last().map_or(0, |&last| last as usize + 1)];
            self.all.indices().zip(*column).for_each(|(row, &value)| by_row[row] = value);
            let (values, scale) = (Arc::new(by_row), variance.sqrt());
            let column = DesignColumn::of("", Feature::Linear { values, centre, scale }, "".into());
            (variance > LEAST_VARIANCE).then_some((column, (place, scale)))
        };
        let varying = Vec::from_iter(self.columns.iter().enumerate().filter_map(standard));
        let design = |columns: &[(DesignColumn, _)]| {
            let columns = columns.iter().map(|(column, _)| column.clone());
            Design::Columns([DesignColumn::intercept()].into_iter().chain(columns).collect())
        };
        let factor = design(&varying).gram(self.masses, self.all, Some(self.prior)).factor();
        let free = varying.into_iter().zip(1..).filter(|&(_, at)| factor.is_kept(at));
        let free = Vec::from_iter(free.map(|(column, _)| column));
        (design(&free), free.into_iter().map(|(_, used)| used).collect())
    }
}

struct Dual<'a> {
    problem: &'a CalibrationProblem<'a>,
    design: &'a Design,
    /// On the kept rows.
    prior: Vec<f64>,
    wanted: Vec<f64>,
    job: &'a Job,
}

struct DualPoint {
    /// λ·z in each kept row.
    divisors: Vec<f64>,
    /// Not a number where some divisor is negative.
    height: f64,
}

impl Dual<'_> {
    fn divided(&self, here: &DualPoint, power: i32) -> Vec<f64> {
        self.prior.iter().zip(&here.divisors).map(|(v, by)| v / by.powi(power)).collect()
    }

    /// The kept rows' weighted totals, less those wanted. It is the gradient.
    fn gaps(&self, here: &DualPoint) -> Vec<f64> {
        let CalibrationProblem { masses, kept, .. } = self.problem;
        let totals = self.design.transposed(masses, kept, Some(&self.divided(here, 1)));
        totals.iter().zip(&self.wanted).map(|(total, wanted)| total - wanted).collect()
    }
}

impl Concave for Dual<'_> {
    type Point = DualPoint;
    const MOST_STEPS: usize = 100;

    fn at(&self, multipliers: &[f64]) -> DualPoint {
        let CalibrationProblem { masses, kept, .. } = self.problem;
        let divisors = self.design.predict(multipliers, kept);
        let rows = kept.indices().zip(&self.prior).zip(&divisors);
        let logs: f64 = rows.map(|((row, v), divisor)| masses.mass(row) * v * divisor.ln()).sum();
        DualPoint { divisors, height: logs - dot(multipliers, &self.wanted) }
    }

    fn step(&self, _: &[f64], here: &DualPoint) -> NewtonStep {
        let CalibrationProblem { masses, kept, .. } = self.problem;
        let curvature = self.design.gram(masses, kept, Some(&self.divided(here, 2)));
        NewtonStep::new(&self.gaps(here), curvature.factor_among(|_| true))
    }

    fn is_uphill(&self, here: &DualPoint, there: &DualPoint, _: &NewtonStep) -> bool {
        super::newton::is_no_lower(here.height, there.height)
    }

    fn stops_at(&mut self, step: &NewtonStep) -> bool {
        step.decrement < CONVERGED * self.wanted[0] || self.job.check().is_err()
    }
}

#[cfg(test)]
mod tests {
    use super::super::random::{Purpose, Stream};
    use super::*;

    /// In the plane, a point is inside the hull of others unless they leave half a turn empty about it.
    #[test]
    fn weights_are_found_just_when_the_means_are_inside_the_kept_rows() {
        let (all, mut solved) = (Rows::all(30), 0);
        for seed in 0..400 {
            let mut stream = Stream::new(seed, Purpose::Rule, 0);
            let [x, y] = [(); 2].map(|()| stream.normals(30));
            let kept = all.filter(|row| row < 3 || x[row] > 1.0);
            let [across, up] = [&x, &y].map(|it| super::super::mean(it));
            let angle = |row: usize| (y[row] - up).atan2(x[row] - across);
            let mut angles = Vec::from_iter(kept.indices().map(angle));
            angles.sort_by(f64::total_cmp);
            angles.push(angles[0] + std::f64::consts::TAU);
            let is_inside = angles.windows(2).all(|it| it[1] - it[0] < std::f64::consts::PI);

            let (masses, prior) = (&Masses::default(), &[1.0; 30]);
            let problem =
                CalibrationProblem { masses, all: &all, kept: &kept, prior, columns: &[&x, &y] };
            assert_eq!(problem.solve(&Job::default()).unwrap().is_some(), is_inside, "seed {seed}");
            solved += usize::from(is_inside);
        }
        assert!((100..350).contains(&solved), "{solved}");
    }
}
