//! The backward sweep over a tape, which finds every row's influence.
//!
//! It differentiates a quantity with respect to each row's mass, through every fitted model
//! by the implicit function theorem. That derivative is the row's influence, from which
//! `Sampling` makes the stacked sandwich. Adjoints of vectors are kept per unit
//! of mass, so that masses enter only where rows are summed.

use super::calibration::Calibration;
use super::kernels::BLOCK_ROWS;
use super::odds::SideRole;
use super::tape::{Fitting, Operation, PARALLEL_ROWS, TapeEntry, in_lane, in_parts, written};
use super::thresholds::MOST_LEVERAGE;
use super::vectors::add_scaled;
use super::{Checkpoint, Design, ModelId, Projection, Rows, Tape, Var};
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

/// Each row's influence on one quantity.
pub(crate) struct Influence {
    pub plain: Vec<f64>,
    /// The same with each least-squares model refitted without one of the row's people. A model bends
    /// towards a row of high leverage, which the first misses.
    pub left_out: Option<Vec<f64>>,
}

impl Tape {
    /// On the sum of `seeds`.
    pub(crate) fn influence(&self, seeds: &[Seed]) -> Result<Vec<f64>, Cancelled> {
        Ok(self.influences(&[seeds], false)?.remove(0).plain)
    }

    /// On the sum of each lane's `seeds`, in one sweep.
    pub(crate) fn influences(
        &self,
        seeds: &[impl AsRef<[Seed]>],
        leaves_out: bool,
    ) -> Result<Vec<Influence>, Cancelled> {
        let lane = |(place, seeds): (usize, &_)| {
            let reads = vec![None; self.models.len()];
            let left_out = leaves_out.then(|| LeftOut { excess: self.zeros(), reads });
            Lane { left_out, ..Lane::new(self, place, 0, self.zeros()) }
                .seeded(AsRef::as_ref(seeds))
        };
        let mut lanes = Vec::from_iter(seeds.iter().enumerate().map(lane));
        self.sweep(&mut lanes, 0)?;
        let found = |Lane { influence: plain, left_out, .. }| {
            let mut left_out = left_out.map(|it| it.excess);
            left_out.iter_mut().for_each(|excess| add_scaled(excess, 1.0, &plain));
            Influence { plain, left_out }
        };
        Ok(lanes.into_iter().map(found).collect())
    }

    /// Written out, because adding to untouched zero pages faults twice and interrupts every core.
    fn zeros(&self) -> Vec<f64> {
        written(self.row_count, |_, part| part.fill(0.0))
    }

    /// For each of `leaves`, which are data recorded after `since`: the derivative of the sum of
    /// `seeds` in each of its values, per unit of mass.
    pub(crate) fn derivatives(
        &self,
        seeds: &[Seed],
        since: Checkpoint,
        leaves: &[Var],
    ) -> Result<Vec<Vec<f64>>, Cancelled> {
        let mut lanes = [Lane::new(self, 0, since.0, Vec::new()).seeded(seeds)];
        self.sweep(&mut lanes, since.0)?;
        let take = |&leaf: &Var| {
            lanes[0].vectors[leaf.0].take().unwrap_or_else(|| vec![0.0; self.rows(leaf).len()])
        };
        Ok(leaves.iter().map(take).collect())
    }

    fn sweep(&self, lanes: &mut [Lane], floor: usize) -> Result<(), Cancelled> {
        for &entry in self.entries[floor..].iter().rev() {
            self.job().check()?;
            let (lanes, adjoints): (Vec<_>, Vec<_>) =
                lanes.iter_mut().filter_map(|it| it.take(entry).map(|own| (it, own))).unzip();
            match entry {
                _ if lanes.is_empty() => {}
                TapeEntry::Var(var) => self.pass_vector(var, lanes, adjoints),
                TapeEntry::Model(fit) => self.pass_model(fit, lanes, &adjoints),
            }
        }
        Ok(())
    }

    /// `lanes` are those in which it matters, and `adjoints` its own in each.
    fn pass_vector(&self, var: Var, mut lanes: Vec<&mut Lane>, adjoints: Vec<Vec<f64>>) {
        let (fit, design, start): (_, &Design, _) = match &self.vectors[var.0].operation {
            &Operation::Predict(fit) => {
                lanes.iter_mut().zip(&adjoints).for_each(|(it, own)| it.note_reads(fit, var, own));
                (fit, self.design(fit), 0)
            }
            Operation::PredictPart(fit, design, start) => (*fit, design, *start),
            _ => {
                return lanes
                    .into_iter()
                    .zip(adjoints)
                    .for_each(|(it, own)| it.pass_rows(var, own));
            }
        };
        if self.models[fit.0].position >= lanes[0].floor {
            let adjoints = Vec::from_iter(adjoints.iter().map(|it| Some(&it[..])));
            let parts = design.transposed_each(&self.masses, self.rows(var), &adjoints);
            for (lane, part) in lanes.into_iter().zip(parts) {
                lane.add_to_model(fit, &part, start, self.design(fit).width());
            }
        }
    }

    fn pass_model(&self, place: ModelId, mut lanes: Vec<&mut Lane>, adjoints: &[Vec<f64>]) {
        let model = &self.models[place.0];
        let solved = |by: &super::Cholesky| Vec::from_iter(adjoints.iter().map(|it| by.solve(it)));
        match &model.fitting {
            &Fitting::Part { root, start, width, .. } => {
                lanes
                    .into_iter()
                    .zip(adjoints)
                    .for_each(|(it, own)| it.add_to_model(root, own, start, width));
            }
            Fitting::Root { curvature, equations } => {
                let directions = solved(curvature);
                for &(ref design, residual, start) in equations {
                    let own =
                        Vec::from_iter(directions.iter().map(|it| &it[start..][..design.width()]));
                    let pulls = design.predict_each(&own, self.rows(residual));
                    for (lane, pulls) in lanes.iter_mut().zip(pulls) {
                        lane.pull(self.rows(residual), Some(residual), &pulls);
                    }
                }
            }
            Fitting::Odds { loss, reference, target, fit } => {
                let mut sets = solved(&fit.curvature);
                sets.push(fit.coefficients.clone());
                for (role, side) in [(SideRole::Reference, reference), (SideRole::Target, target)] {
                    let mut pulls = model.design.predict_each(&sets, &side.rows);
                    let mut residuals = pulls.pop().unwrap_or_default();
                    in_parts(&mut residuals, |_, part| {
                        let blocks = part.chunks_mut(BLOCK_ROWS);
                        blocks.for_each(|it| loss.differentiate(role, it, &mut [1.0; BLOCK_ROWS]));
                    });
                    for (lane, mut pulls) in lanes.iter_mut().zip(pulls) {
                        pulls.iter_mut().zip(&residuals).for_each(|(pull, by)| *pull *= by);
                        lane.pull(&side.rows, side.weight, &pulls);
                    }
                }
            }
            Fitting::LeastSquares { projection, weighted_response, coefficients } => {
                let (mut sets, count) = (solved(&projection.factor), lanes.len());
                sets.extend(
                    coefficients.iter().filter(|_| !lanes[0].influence.is_empty()).cloned(),
                );
                let mut pulls = model.design.predict_each(&sets, &projection.side.rows);
                let fitted = pulls.split_off(count);
                for (lane, pulls) in lanes.into_iter().zip(pulls) {
                    lane.add(*weighted_response, 1.0, &pulls, None);
                    if !fitted.is_empty() {
                        let fitted = in_lane(&fitted, lane.place);
                        lane.pass_residuals(place, projection, *weighted_response, &pulls, fitted);
                    }
                }
            }
        }
    }
}

/// The sweep of one quantity.
struct Lane<'a> {
    tape: &'a Tape,
    place: usize,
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

impl<'a> Lane<'a> {
    fn new(tape: &'a Tape, place: usize, floor: usize, influence: Vec<f64>) -> Self {
        let (vectors, models) = (vec![None; tape.vectors.len()], vec![None; tape.models.len()]);
        Self { tape, place, floor, vectors, models, influence, left_out: None }
    }

    fn seeded(mut self, seeds: &[Seed]) -> Self {
        for seed in seeds {
            match seed {
                &Seed::Total(factor, var) => {
                    let values = self.values(var);
                    self.add_influence(self.tape.rows(var), |i| factor * values[i]);
                    self.change(var, |_, sums| sums.iter_mut().for_each(|sum| *sum += factor));
                }
                Seed::Contrast(fit, contrast) => {
                    self.add_to_model(*fit, contrast, 0, contrast.len())
                }
            }
        }
        self
    }

    fn values(&self, var: Var) -> &'a [f64] {
        self.tape.lane(var, self.place)
    }

    fn take(&mut self, entry: TapeEntry) -> Option<Vec<f64>> {
        match entry {
            TapeEntry::Var(var) => self.vectors[var.0].take(),
            TapeEntry::Model(fit) => self.models[fit.0].take(),
        }
    }

    fn note_reads(&mut self, fit: ModelId, prediction: Var, adjoint: &[f64]) {
        let tape = self.tape;
        if let (Some(left_out), Fitting::LeastSquares { .. }) =
            (&mut self.left_out, &tape.models[fit.0].fitting)
        {
            let reads = left_out.reads[fit.0].get_or_insert_with(|| tape.zeros());
            tape.rows(prediction).indices().zip(adjoint).for_each(|(row, by)| reads[row] += by);
        }
    }

    /// For a vector that no model predicts.
    fn pass_rows(&mut self, var: Var, mut adjoint: Vec<f64>) {
        let values = self.values(var);
        match &self.tape.vectors[var.0].operation {
            Operation::Data => self.vectors[var.0] = Some(adjoint),
            Operation::Predict(_) | Operation::PredictPart(..) => {}
            &Operation::Exp(inner) => self.add(inner, 1.0, &adjoint, Some(values)),
            &Operation::Reciprocal(inner) => {
                adjoint.iter_mut().zip(values).for_each(|(own, value)| *own *= value);
                self.add(inner, -1.0, &adjoint, Some(values));
            }
            &Operation::Product(a, b) => {
                self.add(a, 1.0, &adjoint, Some(self.values(b)));
                self.add(b, 1.0, &adjoint, Some(self.values(a)));
            }
            Operation::Linear(terms) => {
                terms.iter().for_each(|&(factor, var)| self.add(var, factor, &adjoint, None))
            }
            Operation::Smooth(inner, slopes) => self.add(*inner, 1.0, &adjoint, Some(slopes)),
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
        self.add(prior, 1.0, &fitted, None);
        self.add(prior, 1.0, &residuals, None);
        let weight = |at: usize| earlier[at] - lost[at];
        for (&(column, scale), j) in fit.used.iter().zip(1..) {
            let own =
                |at: usize| slopes[j] * lost[at] - fit.multipliers[j] * weight(at) * residuals[at];
            self.add(
                columns[column],
                scale.recip(),
                &Vec::from_iter((0..all.len()).map(own)),
                None,
            );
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

    /// `pulls` is what each row's part in an equation does to the quantity, for each unit of `weight`.
    fn pull(&mut self, rows: &Rows, weight: Option<Var>, pulls: &[f64]) {
        let Some(weight) = weight else { return self.add_influence(rows, |i| pulls[i]) };
        let weights = self.values(weight);
        self.add_influence(rows, |i| pulls[i] * weights[i]);
        self.add(weight, 1.0, pulls, None);
    }

    fn pass_residuals(
        &mut self,
        fit: ModelId,
        projection: &Projection,
        weighted_response: Var,
        pulls: &[f64],
        fitted: &[f64],
    ) {
        let (side, response) = (&projection.side, self.values(weighted_response));
        let weights = side.weight.map(|weight| self.values(weight));
        let residual = |i: usize| response[i] - weights.map_or(1.0, |it| it[i]) * fitted[i];
        self.add_influence(&side.rows, |i| pulls[i] * residual(i));
        if let Some(LeftOut { excess, reads }) = &mut self.left_out {
            let (reads, leverages) = (reads[fit.0].take(), projection.leverages(&self.tape.masses));
            for (i, row) in side.rows.indices().enumerate() {
                let factor = left_out_factor(leverages[i] * weights.map_or(1.0, |it| it[i]));
                let lost = leverages[i] * reads.as_ref().map_or(0.0, |reads| reads[row]);
                excess[row] += ((pulls[i] - lost) * factor - pulls[i]) * residual(i);
            }
        }
        side.weight.into_iter().for_each(|weight| self.add(weight, -1.0, pulls, Some(fitted)));
    }

    /// Adds `factor` · `values` · `by` to a vector's adjoint.
    fn add(&mut self, var: Var, factor: f64, values: &[f64], by: Option<&[f64]>) {
        self.change(var, |at, sums| match by {
            None => add_scaled(sums, factor, &values[at..]),
            Some(by) => {
                let all = sums.iter_mut().zip(&values[at..]).zip(&by[at..]);
                all.for_each(|((sum, value), by)| *sum += factor * value * by);
            }
        });
    }

    fn change(&mut self, var: Var, change: impl Fn(usize, &mut [f64]) + Sync) {
        let vector = &self.tape.vectors[var.0];
        let is_dead_end = matches!(vector.operation, Operation::Data) && !self.influence.is_empty();
        if !is_dead_end && vector.position >= self.floor {
            let zeros = || written(vector.rows.len(), |_, part| part.fill(0.0));
            in_parts(self.vectors[var.0].get_or_insert_with(zeros), change);
        }
    }

    /// Adds `part` to those of a model's `width` coefficients that begin at `start`.
    fn add_to_model(&mut self, fit: ModelId, part: &[f64], start: usize, width: usize) {
        let sums = self.models[fit.0].get_or_insert_with(|| vec![0.0; width]);
        add_scaled(&mut sums[start..], 1.0, part);
    }

    fn add_influence(&mut self, rows: &Rows, part: impl Fn(usize) -> f64 + Sync) {
        fn add(
            influence: &mut [f64],
            start: u32,
            rows: &[u32],
            done: usize,
            part: &(impl Fn(usize) -> f64 + Sync),
        ) {
            if rows.len() <= PARALLEL_ROWS {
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
