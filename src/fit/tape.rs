//! A record of everything that an estimator computes from the rows.
//!
//! Each entry is a value for each row of a set, or a model fitted by an estimating equation
//! in earlier entries. The system is therefore triangular, and `sweep` walks it backwards.
//!
//! An entry may have several *lanes*, one for each term of a question. They go through every step side by
//! side, so a design is read once for all of them. An entry with one lane is the same in every lane.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::calibration::Calibration;
use super::odds::{OddsProblem, Weighted};
use super::{Cholesky, Design, Loss, Masses, OddsFit, Rows, elementary};
use crate::job::{Cancelled, Job};

/// Shorter vectors are not worth handing to another thread.
pub(super) const PARALLEL_ROWS: usize = 1 << 16;
/// Lanes times the values on a tape. Each lane takes a few times as much memory as those.
const MOST_LANE_CELLS: usize = 1 << 21;

/// One value for each row of a set. Those that are combined must be on the same [`Rows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Var(pub(super) usize);

/// A fitted model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModelId(pub(super) usize);

/// A length of the tape to return to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checkpoint(pub(super) usize, usize, usize);

/// Rows, with weights that may themselves be estimated. No weight means one.
#[derive(Clone, Debug)]
pub(crate) struct Side {
    pub rows: Rows,
    pub weight: Option<Var>,
}

impl From<Rows> for Side {
    fn from(rows: Rows) -> Self {
        Self { rows, weight: None }
    }
}

/// A weighted least-squares problem, factored once for any number of responses.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    pub design: Arc<Design>,
    pub side: Side,
    pub factor: Arc<Cholesky>,
    /// Found on first use, since only some questions need them.
    leverages: Arc<OnceLock<Vec<f64>>>,
}

impl Projection {
    /// For each of its rows, one person's leverage for each unit of the projection's weight.
    pub(super) fn leverages(&self, masses: &Masses) -> &[f64] {
        self.leverages.get_or_init(|| {
            self.design.map(&self.side.rows, |block, out| {
                block.quadratics(&self.factor, out);
                let rows = out.iter_mut().zip(block.rows);
                rows.for_each(|(out, &row)| *out *= masses.of_one_person(row as usize));
            })
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum TapeEntry {
    Var(Var),
    Model(ModelId),
}

pub(super) struct Vector {
    pub rows: Rows,
    pub lanes: Vec<Vec<f64>>,
    pub operation: Operation,
    pub position: usize,
}

pub(super) enum Operation {
    Data,
    Predict(ModelId),
    /// By the coefficients from this place on, and a design of their own.
    PredictPart(ModelId, Arc<Design>, usize),
    Exp(Var),
    Reciprocal(Var),
    Product(Var, Var),
    Linear(Vec<(f64, Var)>),
    /// Any function of one vector, with its slope in each row.
    Smooth(Var, Vec<f64>),
    Calibrated {
        prior: Var,
        columns: Vec<Var>,
        fit: Box<Calibration>,
    },
}

pub(super) struct TapeModel {
    pub design: Arc<Design>,
    pub fitting: Fitting,
    pub position: usize,
}

pub(super) enum Fitting {
    Odds {
        loss: Loss,
        reference: Side,
        target: Side,
        fit: Arc<OddsFit>,
    },
    LeastSquares {
        projection: Projection,
        weighted_response: Var,
        /// For each lane.
        coefficients: Vec<Vec<f64>>,
    },
    /// Equations that were solved together. Its coefficients are those of its parts.
    Root {
        curvature: Arc<Cholesky>,
        equations: Vec<(Arc<Design>, Var, usize)>,
    },
    /// The coefficients of `root` from `start` on, out of `width` in all.
    Part {
        root: ModelId,
        start: usize,
        width: usize,
        coefficients: Vec<f64>,
    },
}

impl TapeModel {
    /// For each lane.
    fn coefficients(&self) -> &[Vec<f64>] {
        match &self.fitting {
            Fitting::Odds { fit, .. } => std::slice::from_ref(&fit.coefficients),
            Fitting::LeastSquares { coefficients, .. } => coefficients,
            Fitting::Part { coefficients, .. } => std::slice::from_ref(coefficients),
            Fitting::Root { .. } => &[],
        }
    }
}

/// What is the same in every lane is held once.
pub(super) fn in_lane(lanes: &[Vec<f64>], lane: usize) -> &[f64] {
    &lanes[if lanes.len() == 1 { 0 } else { lane }]
}

pub(crate) struct Tape {
    pub(super) masses: Masses,
    pub(super) row_count: usize,
    pub(super) entries: Vec<TapeEntry>,
    pub(super) vectors: Vec<Vector>,
    pub(super) models: Vec<TapeModel>,
    job: Job,
}

impl Tape {
    pub(crate) fn new(row_count: usize, masses: &Masses, job: &Job) -> Self {
        let (entries, vectors, models) = (Vec::new(), Vec::new(), Vec::new());
        Self { masses: masses.clone(), row_count, entries, vectors, models, job: job.clone() }
    }

    pub(crate) fn job(&self) -> &Job {
        &self.job
    }

    pub(crate) fn masses(&self) -> &Masses {
        &self.masses
    }

    pub(crate) fn mark(&self) -> Checkpoint {
        Checkpoint(self.entries.len(), self.vectors.len(), self.models.len())
    }

    /// Frees everything recorded since `mark`. Handles to it must not be used again.
    pub(crate) fn rewind(&mut self, mark: Checkpoint) {
        self.entries.truncate(mark.0);
        self.vectors.truncate(mark.1);
        self.models.truncate(mark.2);
    }

    /// Of the first lane.
    pub(crate) fn values(&self, var: Var) -> &[f64] {
        self.lane(var, 0)
    }

    pub(super) fn lane(&self, var: Var, lane: usize) -> &[f64] {
        in_lane(&self.vectors[var.0].lanes, lane)
    }

    fn lanes_of(&self, vars: impl IntoIterator<Item = Var>) -> std::ops::Range<usize> {
        0..vars.into_iter().map(|var| self.vectors[var.0].lanes.len()).max().unwrap_or(1)
    }

    /// How many lanes to take at a time. No result depends on it.
    pub(crate) fn most_lanes(&self) -> usize {
        let cells: usize = self.vectors.iter().map(|vector| vector.rows.len()).sum();
        (MOST_LANE_CELLS / (cells + self.row_count + 1)).clamp(1, 16)
    }

    pub(crate) fn rows(&self, var: Var) -> &Rows {
        &self.vectors[var.0].rows
    }

    pub(crate) fn design(&self, fit: ModelId) -> &Arc<Design> {
        &self.models[fit.0].design
    }

    pub(crate) fn coefficients(&self, fit: ModelId) -> &[f64] {
        in_lane(self.models[fit.0].coefficients(), 0)
    }

    /// Σ mass · value.
    pub(crate) fn total(&self, var: Var) -> f64 {
        if self.masses.are_ones() {
            return ndarray::aview1(self.values(var)).sum();
        }
        self.rows(var)
            .indices()
            .zip(self.values(var))
            .map(|(row, value)| self.masses.mass(row) * value)
            .sum()
    }

    /// Values that depend on nothing fitted.
    pub(crate) fn data(&mut self, rows: &Rows, values: Vec<f64>) -> Var {
        self.data_in_lanes(rows, vec![values])
    }

    pub(crate) fn data_in_lanes(&mut self, rows: &Rows, lanes: Vec<Vec<f64>>) -> Var {
        self.push(rows.clone(), lanes, Operation::Data)
    }

    pub(crate) fn constant(&mut self, rows: &Rows, value: f64) -> Var {
        self.data(rows, vec![value; rows.len()])
    }

    /// A model's linear predictor, on rows where all of its inputs are observed.
    pub(crate) fn predict(&mut self, fit: ModelId, rows: &Rows) -> Var {
        let model = &self.models[fit.0];
        let values = model.design.predict_each(model.coefficients(), rows);
        self.push(rows.clone(), values, Operation::Predict(fit))
    }

    /// `design` times as many of a model's coefficients as it has columns, starting at `start`.
    pub(crate) fn predict_part(
        &mut self,
        fit: ModelId,
        design: &Arc<Design>,
        start: usize,
        rows: &Rows,
    ) -> Var {
        let parts =
            self.models[fit.0].coefficients().iter().map(|it| &it[start..][..design.width()]);
        let values = design.predict_each(&Vec::from_iter(parts), rows);
        self.push(rows.clone(), values, Operation::PredictPart(fit, design.clone(), start))
    }

    pub(crate) fn exp(&mut self, var: Var) -> Var {
        self.map(var, elementary::exp, Operation::Exp(var))
    }

    pub(crate) fn reciprocal(&mut self, var: Var) -> Var {
        self.map(var, f64::recip, Operation::Reciprocal(var))
    }

    /// `function` gives a value and its slope. `var` must have one lane.
    pub(crate) fn smooth(&mut self, var: Var, function: impl Fn(f64) -> (f64, f64)) -> Var {
        let (values, slopes) = self.values(var).iter().map(|&x| function(x)).unzip();
        self.push(self.rows(var).clone(), vec![values], Operation::Smooth(var, slopes))
    }

    pub(crate) fn expit(&mut self, var: Var) -> Var {
        self.smooth(var, |x| {
            let chance = super::expit(x);
            (chance, chance * (1.0 - chance))
        })
    }

    pub(crate) fn product(&mut self, a: Var, b: Var) -> Var {
        assert!(self.rows(a).same(self.rows(b)));
        let product = |lane: usize| {
            let (a, b) = (self.lane(a, lane), self.lane(b, lane));
            written(a.len(), |at, out| super::kernels::multiply(&a[at..], &b[at..], out))
        };
        let values = self.lanes_of([a, b]).map(product).collect();
        self.push(self.rows(a).clone(), values, Operation::Product(a, b))
    }

    /// `var` times a weight, where no weight is one.
    pub(crate) fn weigh(&mut self, weight: Option<Var>, var: Var) -> Var {
        weight.map_or(var, |weight| self.product(weight, var))
    }

    /// `constant` plus Σ coefficient · var.
    pub(crate) fn linear(&mut self, rows: &Rows, constant: f64, terms: &[(f64, Var)]) -> Var {
        if let ([(1.0, only)], 0.0) = (terms, constant) {
            return *only;
        }
        assert!(terms.iter().all(|&(_, var)| self.rows(var).same(rows)));
        let coefficients = Vec::from_iter(terms.iter().map(|term| term.0));
        let sum = |lane: usize| {
            let columns = Vec::from_iter(terms.iter().map(|term| self.lane(term.1, lane)));
            written(rows.len(), |at, sums| {
                sums.fill(constant);
                super::kernels::add_combination(&columns, at, &coefficients, sums);
            })
        };
        let values = self.lanes_of(terms.iter().map(|term| term.1)).map(sum).collect();
        self.push(rows.clone(), values, Operation::Linear(terms.to_vec()))
    }

    /// `constant` plus the sum of `vars`.
    pub(crate) fn sum(
        &mut self,
        rows: &Rows,
        constant: f64,
        vars: impl IntoIterator<Item = Var>,
    ) -> Var {
        let terms: Vec<(f64, Var)> = vars.into_iter().map(|var| (1.0, var)).collect();
        self.linear(rows, constant, &terms)
    }

    pub(crate) fn difference(&mut self, a: Var, b: Var) -> Var {
        self.linear(&self.rows(a).clone(), 0.0, &[(1.0, a), (-1.0, b)])
    }

    /// Fits log odds of `target` against `reference`. Both need rows, and a design of columns
    /// starts with the intercept. `penalised` is Firth's logistic regression, and `near`
    /// the coefficients of a like problem. `None`: no solution.
    pub(crate) fn fit_odds(
        &mut self,
        design: Arc<Design>,
        loss: Loss,
        penalised: bool,
        [reference, target]: [&Side; 2],
        near: Option<&[f64]>,
    ) -> Result<Option<(ModelId, Arc<OddsFit>)>, Cancelled> {
        let problem = OddsProblem {
            design: &design,
            masses: &self.masses,
            loss,
            reference: self.weighted(reference),
            target: self.weighted(target),
        };
        let fit = if penalised {
            problem.solve_penalised(&self.job)
        } else {
            problem.solve_from(near, &self.job)
        };
        let fit = fit?.map(Arc::new);
        Ok(fit.map(|fit| (self.record_odds(design, loss, [reference, target], fit.clone()), fit)))
    }

    /// Records a fit that was found earlier for the very same rows and weights.
    pub(crate) fn record_odds(
        &mut self,
        design: Arc<Design>,
        loss: Loss,
        [reference, target]: [&Side; 2],
        fit: Arc<OddsFit>,
    ) -> ModelId {
        self.push_model(
            design,
            Fitting::Odds { loss, reference: reference.clone(), target: target.clone(), fit },
        )
    }

    pub(crate) fn projection(&self, design: Arc<Design>, side: Side) -> Projection {
        let gram = design.gram(&self.masses, &side.rows, self.weighted(&side).weights);
        Projection { design, side, factor: Arc::new(gram.factor()), leverages: Arc::default() }
    }

    /// Solves Σ g (z − w θ·g) = 0, where w is the projection's weight. For a plain weighted
    /// regression of y, `weighted_response` z is w·y.
    pub(crate) fn project(&mut self, projection: &Projection, weighted_response: Var) -> ModelId {
        let rows = &projection.side.rows;
        assert!(self.rows(weighted_response).same(rows));
        let lanes = self.vectors[weighted_response.0].lanes.iter().map(|it| Some(&it[..]));
        let rights = projection.design.transposed_each(&self.masses, rows, &Vec::from_iter(lanes));
        let coefficients = rights.iter().map(|right| projection.factor.solve(right)).collect();
        let fitting = Fitting::LeastSquares {
            projection: projection.clone(),
            weighted_response,
            coefficients,
        };
        self.push_model(projection.design.clone(), fitting)
    }

    fn weighted<'a>(&'a self, side: &'a Side) -> Weighted<'a> {
        assert!(side.weight.is_none_or(|weight| self.rows(weight).same(&side.rows)));
        Weighted { rows: &side.rows, weights: side.weight.map(|weight| self.values(weight)) }
    }

    fn map(&mut self, var: Var, function: impl Fn(f64) -> f64 + Sync, operation: Operation) -> Var {
        let mapped = |values: &Vec<f64>| {
            written(values.len(), |at, out| {
                out.copy_from_slice(&values[at..][..out.len()]);
                elementary::map_in_place(out, &function);
            })
        };
        let lanes = self.vectors[var.0].lanes.iter().map(mapped).collect();
        self.push(self.rows(var).clone(), lanes, operation)
    }

    pub(super) fn push(&mut self, rows: Rows, lanes: Vec<Vec<f64>>, operation: Operation) -> Var {
        let var = Var(self.vectors.len());
        self.vectors.push(Vector { rows, lanes, operation, position: self.entries.len() });
        self.entries.push(TapeEntry::Var(var));
        var
    }

    pub(super) fn push_model(&mut self, design: Arc<Design>, fitting: Fitting) -> ModelId {
        let fit = ModelId(self.models.len());
        self.models.push(TapeModel { design, fitting, position: self.entries.len() });
        self.entries.push(TapeEntry::Model(fit));
        fit
    }
}

/// A vector that `write` fills in parts, given where each starts.
pub(super) fn written(length: usize, write: impl Fn(usize, &mut [f64]) + Sync) -> Vec<f64> {
    let mut values = vec![0.0; length];
    in_parts(&mut values, write);
    values
}

pub(super) fn in_parts(values: &mut [f64], change: impl Fn(usize, &mut [f64]) + Sync) {
    const PART: usize = 4096;
    let parts = values.par_chunks_mut(PART).with_min_len(PARALLEL_ROWS / PART);
    parts.enumerate().for_each(|(place, part)| change(place * PART, part));
}
