//! One completed copy as a matrix, and a sweep over its variables.
//!
//! The cross-products of all rows are kept up to date. Those of a variable's observed rows are then
//! a subtraction away, so a fit reads only the rows that miss it.

use std::borrow::Cow;

use ndarray::Array2;

use super::outcome::Outcome;
use super::plan::{Kind, Model, Plan};
use super::{classes, donors};
use crate::fit::random::{Purpose, Stream};
use crate::fit::{Dense, Rows};
use crate::job::{Cancelled, Job};

/// A coefficient that no observed row bears on is drawn within about two residual deviations.
const LEAST_PENALTY: f64 = 0.25;

pub(super) struct Workspace<'a> {
    pub plan: &'a Plan,
    pub cells: Vec<Cow<'a, [f64]>>,
    pub columns: Vec<Cow<'a, [f64]>>,
    pub all: Rows,
    /// The lower triangle.
    gram: Array2<f64>,
    /// Of a logistic outcome, from the last sweep.
    log_odds: Vec<f64>,
}

/// What one variable's draw is made from.
pub(super) struct Turn<'a> {
    pub workspace: &'a Workspace<'a>,
    pub model: &'a Model,
    pub predictors: Vec<usize>,
    /// The rows that it is fitted on, and their cross-products.
    pub rows: &'a Rows,
    pub gram: Array2<f64>,
    /// Every column in the rows that miss the variable.
    pub missing: &'a Dense,
    pub outcome: Option<&'a Outcome>,
    /// One for each row of the copy.
    pub uniforms: Vec<f64>,
}

impl Turn<'_> {
    pub fn product(&self, a: usize, b: usize) -> f64 {
        self.gram[[a.max(b), a.min(b)]]
    }

    /// A light ridge for each predictor, and more as the coefficients near the rows in number.
    pub fn penalty(&self, column: usize) -> f64 {
        let rows = 0.05 + (self.predictors.len() as f64).powi(2) / self.rows.len() as f64;
        if column == 0 { 0.0 } else { LEAST_PENALTY.max(rows * self.workspace.variance(column)) }
    }
}

impl<'a> Workspace<'a> {
    /// With the gaps of each model filled by `cells`.
    pub fn new(plan: &'a Plan, cells: &[Vec<f64>]) -> Self {
        let borrowed = |all: &'a [Vec<f64>]| all.iter().map(|it| Cow::Borrowed(&it[..])).collect();
        let mut workspace = Self {
            plan,
            cells: borrowed(&plan.cells),
            columns: borrowed(&plan.columns),
            all: Rows::all(plan.columns[0].len()),
            gram: Array2::zeros([0; 2]),
            log_odds: Vec::new(),
        };
        for (model, cells) in plan.models.iter().zip(cells) {
            workspace.fill(model, cells, |_, _| {});
        }
        workspace.gram =
            Dense::gram_of(&workspace.slices(0..plan.columns.len()), &workspace.all, None);
        workspace
    }

    /// With each variable drawn from those before it alone, which is exact for monotone data.
    pub fn started(plan: &'a Plan, copy: usize, job: &Job) -> Result<Self, Cancelled> {
        let any_value = |model: &Model| {
            vec![plan.cells[model.input][model.seen[0] as usize]; model.missing.len()]
        };
        let mut workspace = Self::new(plan, &plan.models.iter().map(any_value).collect::<Vec<_>>());
        for (place, model) in plan.models.iter().enumerate() {
            job.check()?;
            let later = || plan.models[place..].iter().filter(|later| !later.missing.is_empty());
            workspace.redraw(
                model,
                |column| !later().any(|it| plan.reads(column, it.input)),
                None,
                [copy, 0],
            );
        }
        Ok(workspace)
    }

    /// Draws every gap again. No two sweeps may have the same `copy` and `sweep`.
    pub fn sweep(&mut self, copy: usize, sweep: usize, job: &Job) -> Result<(), Cancelled> {
        let plan = self.plan;
        let outcome = plan.outcome.map(|place| {
            let (model, start) = (&plan.models[place], std::mem::take(&mut self.log_odds));
            let mut stream = self.stream([copy, sweep], plan.cells.len());
            let outcome;
            (outcome, self.log_odds) = match plan.is_logistic() {
                true => Outcome::logistic(self, model, start, &mut stream),
                false => (
                    Outcome::normal(
                        &self.turn(model, |_| true, &self.gather(model), None),
                        &mut stream,
                    ),
                    start,
                ),
            };
            outcome
        });
        for model in &plan.models {
            job.check()?;
            match outcome.as_ref().filter(|outcome| model.follows_outcome || outcome.draws(model)) {
                Some(outcome) => self.redraw(
                    model,
                    |column| !plan.reads(column, outcome.input),
                    Some(outcome),
                    [copy, sweep],
                ),
                None => self.redraw(model, |_| true, None, [copy, sweep]),
            }
        }
        Ok(())
    }

    /// For each model, its cells in the rows that miss it.
    pub fn imputed(&self) -> Vec<Vec<f64>> {
        let of = |model: &Model| {
            model.missing.indices().map(|row| self.cells[model.input][row]).collect()
        };
        self.plan.models.iter().map(of).collect()
    }

    pub fn slices(&self, columns: impl IntoIterator<Item = usize>) -> Vec<&[f64]> {
        columns.into_iter().map(|column| &*self.columns[column]).collect()
    }

    pub fn variance(&self, column: usize) -> f64 {
        let rows = self.all.len() as f64;
        (self.gram[[column, column]] / rows - (self.gram[[column, 0]] / rows).powi(2)).max(0.0)
    }

    fn stream(&self, [copy, sweep]: [usize; 2], input: usize) -> Stream {
        Stream::new(self.plan.settings.seed, Purpose::Imputation, copy << 20 | sweep << 10 | input)
    }

    fn gather(&self, model: &Model) -> Dense {
        Dense::gather(&self.slices(0..self.columns.len()), &model.missing)
    }

    /// A model that leaves the outcome out is no model of the observed rows, since the outcome may be
    /// why they are observed. It is fitted on all rows as they stand.
    fn turn<'t>(
        &'t self,
        model: &'t Model,
        is_used: impl Fn(usize) -> bool,
        missing: &'t Dense,
        outcome: Option<&'t Outcome>,
    ) -> Turn<'t> {
        let (rows, gram) = match outcome {
            Some(_) => (&self.all, self.gram.clone()),
            None => (&model.seen, &self.gram - missing.gram()),
        };
        // A level that none of these rows has is taken to be like the others.
        let varies = |column: usize| {
            column == 0 || gram[[column, column]] - gram[[column, 0]].powi(2) / gram[[0, 0]] > 1e-6
        };
        let predictors = model
            .predictors
            .iter()
            .copied()
            .filter(|&column| is_used(column) && varies(column))
            .collect();
        Turn {
            workspace: self,
            model,
            predictors,
            rows,
            gram,
            missing,
            outcome,
            uniforms: Vec::new(),
        }
    }

    fn redraw(
        &mut self,
        model: &Model,
        is_used: impl Fn(usize) -> bool,
        outcome: Option<&Outcome>,
        when: [usize; 2],
    ) {
        if model.missing.is_empty() {
            return;
        }
        let (mut missing, mut stream) = (self.gather(model), self.stream(when, model.input));
        let uniforms = stream.uniforms(self.all.len());
        let turn = Turn { uniforms, ..self.turn(model, is_used, &missing, outcome) };
        let cells = match (&model.kind, outcome.filter(|outcome| outcome.draws(model))) {
            (_, Some(outcome)) => outcome.draw(&turn),
            (Kind::Classes(levels), _) => classes::draw(&turn, levels, &mut stream),
            (Kind::Steps(steps), _) => donors::draw_steps(&turn, steps, &mut stream),
            (Kind::Number { values, atoms }, _) => {
                donors::draw_numbers(&turn, values, atoms, &mut stream)
            }
        };
        let mut gram = std::mem::take(&mut self.gram);
        self.fill(model, &cells, |column, values| {
            let before = missing.products_with(column);
            missing.set(column, values);
            for (other, (after, before)) in
                missing.products_with(column).into_iter().zip(before).enumerate()
            {
                gram[[column.max(other), column.min(other)]] += after - before;
            }
        });
        self.gram = gram;
    }

    /// Calls `changed` with each column that reads the variable, and its new values in the gaps.
    fn fill(&mut self, model: &Model, cells: &[f64], mut changed: impl FnMut(usize, &[f64])) {
        if cells.is_empty() {
            return;
        }
        let write = |all: &mut Cow<[f64]>, values: &[f64]| {
            let all = all.to_mut();
            model.missing.indices().zip(values).for_each(|(row, &value)| all[row] = value);
        };
        write(&mut self.cells[model.input], cells);
        for column in (0..self.columns.len()).filter(|&column| self.plan.reads(column, model.input))
        {
            let mut values = vec![1.0; cells.len()];
            for (input, feature) in &self.plan.products[column] {
                let cells = &*self.cells[*input];
                values
                    .iter_mut()
                    .zip(model.missing.indices())
                    .for_each(|(value, row)| *value *= feature.at(cells[row]));
            }
            write(&mut self.columns[column], &values);
            changed(column, &values);
        }
    }
}
