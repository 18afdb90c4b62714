//! The backward sweep over a tape, which finds every row's influence.
//!
//! It differentiates a quantity with respect to each row's mass, through every fitted model
//! by the implicit function theorem. That derivative is the row's influence, from which
//! `Sampling` makes the stacked sandwich. Adjoints of vectors are kept per unit
//! of mass, so that masses enter only where rows are summed.

use rayon::prelude::*;

use super::calibration::Calibration;
use super::odds::SideRole;
use super::tape::{Fitting, Operation, PARALLEL_ROWS, TapeEntry};
use super::thresholds::MOST_LEVERAGE;
use super::vectors::add_scaled;
use super::{Checkpoint, ModelId, Rows, Tape, Var};
use crate::job::Cancelled;

/// What a residual is multiplied by when its own row, with this leverage, is left out of the fit.
pub(crate) fn left_out_factor(leverage: f64) -> f64 {
    (1.0 - leverage.min(MOST_LEVERAGE)).recip()
}

/// One summand of the quantity to differentiate.
#[derive(Clone, Debug)]
pub(crate) enum Seed {
    /// A multiple of [`Tape::total`].
    Total(f64, Var),
    /// A linear combination of a model's coefficients.
    Contrast(ModelId, Vec<f64>),
}

impl Seed {
    pub(crate) fn totals(vars: &[Var]) -> Vec<Self> {
        vars.iter().map(|&var| Self::Total(1.0, var)).collect()
    }
}

impl Tape {
    /// Each row's influence on the sum of `seeds`.
    pub(crate) fn influence(&self, seeds: &[Seed]) -> Result<Vec<f64>, Cancelled> {
        let mut sweep = Sweep::new(self, 0, self.zeros());
        sweep.run(seeds)?;
        Ok(sweep.influence)
    }

    /// Each row's influence, and then the same with each least-squares model refitted without one
    /// of the row's people. A model bends towards a row of high leverage, which the first misses.
    pub(crate) fn influence_and_left_out(
        &self,
        seeds: &[Seed],
    ) -> Result<[Vec<f64>; 2], Cancelled> {
        let mut sweep = Sweep::new(self, 0, self.zeros());
        sweep.left_out =
            Some(LeftOut { excess: self.zeros(), reads: vec![None; self.models.len()] });
        sweep.run(seeds)?;
        let mut left_out = sweep.left_out.map_or_else(Vec::new, |it| it.excess);
        add_scaled(&mut left_out, 1.0, &sweep.influence);
        Ok([sweep.influence, left_out])
    }

    /// Written out, because adding to untouched zero pages faults twice and interrupts every core.
    fn zeros(&self) -> Vec<f64> {
        (0..self.row_count).into_par_iter().with_min_len(PARALLEL_ROWS).map(|_| 0.0).collect()
    }

    /// For each of `leaves`, which are data recorded after `since`: the derivative of the sum of
    /// `seeds` in each of its values, per unit of mass.
    pub(crate) fn derivatives(
        &self,
        seeds: &[Seed],
        since: Checkpoint,
        leaves: &[Var],
    ) -> Result<Vec<Vec<f64>>, Cancelled> {
        let mut sweep = Sweep::new(self, since.0, Vec::new());
        sweep.run(seeds)?;
        let take = |&leaf: &Var| {
            sweep.vectors[leaf.0].take().unwrap_or_else(|| vec![0.0; self.rows(leaf).len()])
        };
        Ok(leaves.iter().map(take).collect())
    }
}

struct Sweep<'a> {
    tape: &'a Tape,
    /// Entries before this position are held fixed.
    floor: usize,
    vectors: Vec<Option<Vec<f64>>>,
    models: Vec<Option<Vec<f64>>>,
    /// Empty when only the derivatives in the data are wanted.
    influence: Vec<f64>,
    left_out: Option<LeftOut>,
}

/// Both are indexed by row.
struct LeftOut {
    /// What refitting adds to the influence.
    excess: Vec<f64>,
    /// For each model, the adjoint of its prediction in each row, which goes when the row does.
    reads: Vec<Option<Vec<f64>>>,
}

impl<'a> Sweep<'a> {
    fn new(tape: &'a Tape, floor: usize, influence: Vec<f64>) -> Self {
        Self {
            tape,
            floor,
            vectors: vec![None; tape.vectors.len()],
            models: vec![None; tape.models.len()],
            influence,
            left_out: None,
        }
    }

    fn run(&mut self, seeds: &[Seed]) -> Result<(), Cancelled> {
        let tape = self.tape;
        for seed in seeds {
            match seed {
                &Seed::Total(factor, var) => {
                    let values = tape.values(var);
                    self.add_influence(tape.rows(var), |i| factor * values[i]);
                    self.add(var, |_| factor);
                }
                Seed::Contrast(fit, contrast) => self.add_to_model(*fit, contrast.clone()),
            }
        }
        for &entry in tape.entries[self.floor..].iter().rev() {
            tape.job().check()?;
            match entry {
                TapeEntry::Var(var) => self.pass_vector(var),
                TapeEntry::Model(fit) => {
                    if let Some(adjoint) = self.models[fit.0].take() {
                        self.pass_model(fit, &adjoint);
                    }
                }
            }
        }
        Ok(())
    }

    fn pass_vector(&mut self, var: Var) {
        let tape = self.tape;
        let vector = &tape.vectors[var.0];
        let Some(adjoint) = self.vectors[var.0].take() else { return };
        let values = vector.values.as_slice();
        match &vector.operation {
            Operation::Data => self.vectors[var.0] = Some(adjoint),
            &Operation::Predict(fit) => {
                if let (Some(left_out), Fitting::LeastSquares { .. }) =
                    (&mut self.left_out, &tape.models[fit.0].fitting)
                {
                    let reads = left_out.reads[fit.0].get_or_insert_with(|| tape.zeros());
                    vector.rows.indices().zip(&adjoint).for_each(|(row, by)| reads[row] += by);
                }
                if tape.models[fit.0].position >= self.floor {
                    self.add_to_model(
                        fit,
                        tape.design(fit).transposed(&tape.masses, &vector.rows, Some(&adjoint)),
                    );
                }
            }
            Operation::PredictPart(fit, design, start) => {
                let part = design.transposed(&tape.masses, &vector.rows, Some(&adjoint));
                let mut whole = vec![0.0; tape.design(*fit).width()];
                whole[*start..][..part.len()].copy_from_slice(&part);
                self.add_to_model(*fit, whole);
            }
            &Operation::Exp(inner) => self.add(inner, |i| adjoint[i] * values[i]),
            &Operation::Reciprocal(inner) => {
                self.add(inner, |i| -adjoint[i] * values[i] * values[i])
            }
            &Operation::Product(a, b) => {
                for (var, other) in [(a, tape.values(b)), (b, tape.values(a))] {
                    self.add(var, |i| adjoint[i] * other[i]);
                }
            }
            Operation::Linear(terms) => {
                terms.iter().for_each(|&(factor, var)| self.add(var, |i| factor * adjoint[i]))
            }
            Operation::Smooth(inner, slopes) => self.add(*inner, |i| adjoint[i] * slopes[i]),
            Operation::Calibrated { prior, columns, fit } => {
                self.pass_calibration(var, &adjoint, *prior, columns, fit)
            }
        }
    }

    /// What the weights multiply is split into its regression on the columns, which every row
    /// carries, and a residual, which only the kept rows do.
    fn pass_calibration(
        &mut self,
        var: Var,
        adjoint: &[f64],
        prior: Var,
        columns: &[Var],
        fit: &Calibration,
    ) {
        let tape = self.tape;
        let (all, earlier) = (tape.rows(prior), tape.values(prior));
        let (kept, weights) = (tape.rows(var), tape.values(var));
        let divisors = fit.design.predict(&fit.multipliers, kept);
        let steep = |i: usize| weights[i] / divisors[i];
        let response = Vec::from_iter((0..kept.len()).map(|i| adjoint[i] * steep(i)));
        let slopes =
            fit.curvature.solve(&fit.design.transposed(&tape.masses, kept, Some(&response)));
        let fitted = fit.design.predict(&slopes, all);
        // On all rows: the earlier weight less the new one, and the residual over the divisor.
        let (mut lost, mut residuals) = (earlier.to_vec(), vec![0.0; all.len()]);
        for (i, &at) in fit.places.iter().enumerate() {
            lost[at] -= weights[i];
            residuals[at] = (adjoint[i] - fitted[at]) / divisors[i];
        }
        self.add_influence(all, |at| fitted[at] * lost[at]);
        self.add(prior, |at| fitted[at] + residuals[at]);
        let weight = |at: usize| earlier[at] - lost[at];
        for (&(column, scale), j) in fit.used.iter().zip(1..) {
            self.add(columns[column], |at| {
                (slopes[j] * lost[at] - fit.multipliers[j] * weight(at) * residuals[at]) / scale
            });
        }
        if let Some(LeftOut { excess, .. }) = &mut self.left_out {
            let leverages =
                fit.design.map(kept, |block, out| block.quadratics(&fit.curvature, out));
            for (i, (row, &at)) in kept.indices().zip(&fit.places).enumerate() {
                let leverage = leverages[i] * steep(i) * tape.masses.of_one_person(row);
                // The root, as in HC2: the candidates' own leverages cover much of the same ground.
                excess[row] +=
                    (left_out_factor(leverage).sqrt() - 1.0) * earlier[at] * residuals[at];
            }
        }
    }

    fn pass_model(&mut self, place: ModelId, adjoint: &[f64]) {
        let tape = self.tape;
        let model = &tape.models[place.0];
        match &model.fitting {
            &Fitting::Part { root, start, width, .. } => {
                let mut whole = vec![0.0; width];
                whole[start..][..adjoint.len()].copy_from_slice(adjoint);
                self.add_to_model(root, whole);
            }
            Fitting::Root { curvature, equations } => {
                let direction = curvature.solve(adjoint);
                for &(ref design, residual, start) in equations {
                    let (rows, values) = (tape.rows(residual), tape.values(residual));
                    let pulls = design.predict(&direction[start..][..design.width()], rows);
                    self.add_influence(rows, |i| pulls[i] * values[i]);
                    self.add(residual, |i| pulls[i]);
                }
            }
            Fitting::Odds { loss, reference, target, fit } => {
                let direction = fit.curvature.solve(adjoint);
                for (role, side) in [(SideRole::Reference, reference), (SideRole::Target, target)] {
                    let pulls = model.design.map(&side.rows, |block, out| {
                        let mut log_odds = [0.0; super::kernels::BLOCK_ROWS];
                        block.predict(&fit.coefficients, &mut log_odds[..out.len()]);
                        block.predict(&direction, out);
                        for (out, log_odds) in out.iter_mut().zip(log_odds) {
                            *out *= loss.residual_and_curvature(role, log_odds).0;
                        }
                    });
                    let weights = side.weight.map(|weight| tape.values(weight));
                    self.add_influence(&side.rows, |i| {
                        pulls[i] * weights.map_or(1.0, |weights| weights[i])
                    });
                    side.weight.into_iter().for_each(|weight| self.add(weight, |i| pulls[i]));
                }
            }
            Fitting::LeastSquares { projection, weighted_response, coefficients } => {
                let side = &projection.side;
                let direction = projection.factor.solve(adjoint);
                if self.influence.is_empty() {
                    let pulls = model.design.predict(&direction, &side.rows);
                    return self.add(*weighted_response, |i| pulls[i]);
                }
                let [pulls, fitted] =
                    model.design.predict_both([&direction, coefficients], &side.rows);
                self.add(*weighted_response, |i| pulls[i]);
                let response = tape.values(*weighted_response);
                let weights = side.weight.map(|weight| tape.values(weight));
                let residual =
                    |i: usize| response[i] - weights.map_or(1.0, |weights| weights[i]) * fitted[i];
                self.add_influence(&side.rows, |i| pulls[i] * residual(i));
                if let Some(LeftOut { excess, reads }) = &mut self.left_out {
                    let (reads, leverages) =
                        (reads[place.0].take(), projection.leverages(&tape.masses));
                    for (i, row) in side.rows.indices().enumerate() {
                        let factor =
                            left_out_factor(leverages[i] * weights.map_or(1.0, |it| it[i]));
                        let lost = leverages[i] * reads.as_ref().map_or(0.0, |reads| reads[row]);
                        excess[row] += ((pulls[i] - lost) * factor - pulls[i]) * residual(i);
                    }
                }
                side.weight
                    .into_iter()
                    .for_each(|weight| self.add(weight, |i| -pulls[i] * fitted[i]));
            }
        }
    }

    fn add(&mut self, var: Var, part: impl Fn(usize) -> f64 + Sync) {
        let vector = &self.tape.vectors[var.0];
        let is_dead_end = matches!(vector.operation, Operation::Data) && !self.influence.is_empty();
        if is_dead_end || vector.position < self.floor {
            return;
        }
        match &mut self.vectors[var.0] {
            Some(sums) => {
                sums.par_iter_mut()
                    .with_min_len(PARALLEL_ROWS)
                    .enumerate()
                    .for_each(|(i, sum)| *sum += part(i));
            }
            empty => {
                let rows = (0..vector.rows.len()).into_par_iter().with_min_len(PARALLEL_ROWS);
                *empty = Some(rows.map(&part).collect());
            }
        }
    }

    fn add_to_model(&mut self, fit: ModelId, part: Vec<f64>) {
        match &mut self.models[fit.0] {
            Some(sum) => add_scaled(sum, 1.0, &part),
            empty => *empty = Some(part),
        }
    }

    fn add_influence(&mut self, rows: &Rows, part: impl Fn(usize) -> f64 + Sync) {
        fn add(
            influence: &mut [f64],
            start: u32,
            rows: &[u32],
            done: usize,
            part: &(impl Fn(usize) -> f64 + Sync),
        ) {
            if rows.len() <= 4 * PARALLEL_ROWS {
                return rows
                    .iter()
                    .zip(done..)
                    .for_each(|(row, i)| influence[(row - start) as usize] += part(i));
            }
            let (early, late) = rows.split_at(rows.len() / 2);
            let (left, right) = influence.split_at_mut((late[0] - start) as usize);
            rayon::join(
                || add(left, start, early, done, part),
                || add(right, late[0], late, done + early.len(), part),
            );
        }
        if !self.influence.is_empty() {
            add(&mut self.influence, 0, rows, 0, &part);
        }
    }
}
