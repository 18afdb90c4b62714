//! Outcome regression and doubly robust averages over any set of patterns.
//!
//! With w_M the odds of pattern M against a complete row, and h_M a function of what M has,
//! the total of b is estimated by
//!
//! Σ_complete b + Σ_M [ Σ_{rows of M} h_M + Σ_complete w_M (b − h_M) ].
//!
//! `regression` drops the last sum, and it and `aipw` fit h_M by ordinary regression (Robins,
//! Rotnitzky and Zhao, JASA 89, 1994). `dr` fits h_M, largest pattern first, from
//! Σ_complete g [ w_M (b − h_M) + Σ_{N⊃M} w_N (b − h_N) ] = 0, which makes the total
//! insensitive, to first order, to errors in the odds.

use super::average::{Averager, Quantity};
use super::context::Context;

use super::outcome_basis::{Modelling, OutcomeModel, OutcomeRequest};
use super::patterns::{Set, is_within, named};
use super::response::Response;
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::fit::{Projection, Rows, Side, Tape, Var};
use crate::job::Halt;
use crate::notice::{FitReason, ModelSubject};
use crate::question::Method;

/// Patterns times complete rows: several vectors of this many numbers are held at once.
const MOST_CELLS: usize = 100_000_000;

pub(super) struct Pattern {
    pub missing: Set,
    pub names: Vec<String>,
    pub rows: Rows,
    pub seen: Vec<String>,
    /// On complete rows, as is `unseen_odds`.
    pub odds: Var,
    /// The factor of the odds that depends on what the pattern misses.
    pub unseen_odds: Option<Var>,
    /// The graph, not a tilt alone, makes them do so. Choices of model rest on this, so that an
    /// estimate is continuous in the tilt.
    pub depends_on_unseen: bool,
    pub has_own_term: bool,
    pub is_separated: bool,
}

pub(super) struct Mixture {
    pub complete: Rows,
    /// Largest first.
    pub patterns: Vec<Pattern>,
    /// Shared by the three methods, and fitted for the first that asks.
    outcome_models: Option<Vec<Option<OutcomeModel>>>,
}

impl Mixture {
    pub(crate) fn new(complete: Rows, patterns: Vec<Pattern>) -> Self {
        Self { complete, patterns, outcome_models: None }
    }

    pub(crate) fn of(
        response: &mut Response,
        tape: &mut Tape,
        context: Context,
    ) -> Result<Self, Halt> {
        let mechanism = response.mechanism;
        let complete = response.patterns.complete();
        let occurring: Vec<(Set, Rows)> = response.patterns.incomplete().rev().cloned().collect();
        if occurring.len() * complete.len() > MOST_CELLS {
            return Err(FitReason::TooManyPatterns {
                patterns: occurring.len(),
                rows: complete.len(),
            }
            .into());
        }
        let mut patterns = Vec::new();
        for (missing, rows) in occurring {
            let inside =
                || response.fitted.iter().filter(|fitted| is_within(fitted.term.set, missing));
            patterns.push(Pattern {
                missing,
                names: named(missing, &mechanism.partial),
                rows,
                seen: [mechanism.observed.clone(), named(!missing, &mechanism.partial)].concat(),
                has_own_term: response.find(missing).is_some(),
                depends_on_unseen: inside().any(|fitted| fitted.depends_on & missing != 0),
                is_separated: inside().any(|fitted| fitted.model.solution.separation.is_some()),
                odds: response.odds(tape, context, missing)?,
                unseen_odds: response.unseen_odds(tape, context, missing)?,
            });
        }
        Ok(Self::new(complete, patterns))
    }

    pub(crate) fn forget_outcome_models(&mut self) {
        self.outcome_models = None;
    }

    /// Every pattern's odds depend only on variables that it has.
    pub(crate) fn is_self_contained(&self) -> bool {
        self.patterns.iter().all(|pattern| !pattern.depends_on_unseen)
    }

    pub(crate) fn averager(&mut self, mut with: Modelling) -> Result<MixtureAverager, Halt> {
        let Modelling { method, tape, context, score, .. } = with;
        let nests = method == Method::Dr && !self.is_self_contained();
        let models = match &mut self.outcome_models {
            Some(models) => models,
            empty => empty.insert(vec![None; self.patterns.len()]),
        };
        let mut steps = Vec::new();
        for (index, (pattern, model)) in self.patterns.iter().zip(models).enumerate() {
            context.job.check()?;
            let knows_score = score.variables.iter().all(|name| pattern.seen.contains(name));
            let holds = |&outer: &usize| is_within(pattern.missing, self.patterns[outer].missing);
            let outer =
                (0..index).filter(|_| nests && pattern.has_own_term).filter(holds).collect();
            let mut step = PatternStep {
                rows: pattern.rows.clone(),
                odds: pattern.odds,
                knows_score,
                fit: None,
                outer,
            };
            if !knows_score || !step.outer.is_empty() {
                let request = OutcomeRequest {
                    subject: ModelSubject::RowsMissing(pattern.names.clone()),
                    seen: &pattern.seen,
                    fitted_on: Side { rows: self.complete.clone(), weight: pattern.unseen_odds },
                    is_weight_limiting: pattern.depends_on_unseen,
                    predicted: &pattern.rows,
                };
                let plain = match model {
                    Some(model) => model,
                    empty => empty.insert(request.prepare(&mut with)?),
                };
                let plain = plain.serving(method)?;
                let needed = ROWS_PER_COEFFICIENT * plain.factor.rank() as f64;
                let has_rows = context.frame.masses().count_of(&pattern.rows) >= needed;
                step.fit = if method == Method::Dr && has_rows && !pattern.is_separated {
                    let side = Side { rows: self.complete.clone(), weight: Some(pattern.odds) };
                    Some(tape.projection(plain.design.clone(), side))
                } else {
                    step.outer.clear();
                    (!knows_score).then(|| plain.clone())
                };
            }
            steps.push(step);
        }
        Ok(MixtureAverager {
            complete: self.complete.clone(),
            steps,
            is_augmented: method != Method::Regression,
        })
    }
}

struct PatternStep {
    rows: Rows,
    odds: Var,
    /// The pattern has all of the estimand's variables, so h is b itself plus any fitted part.
    knows_score: bool,
    fit: Option<Projection>,
    /// Earlier steps whose patterns hold this one and whose residuals join its equation.
    outer: Vec<usize>,
}

pub(super) struct MixtureAverager {
    complete: Rows,
    steps: Vec<PatternStep>,
    is_augmented: bool,
}

impl Averager for MixtureAverager {
    fn totals(&self, tape: &mut Tape, quantity: &mut Quantity) -> Vec<Var> {
        let values = quantity(tape, &self.complete);
        let mut totals = vec![values];
        let mut residuals: Vec<Option<Var>> = vec![None; self.steps.len()];
        let is_nested = self.steps.iter().any(|step| !step.outer.is_empty());
        for (index, step) in self.steps.iter().enumerate() {
            if step.knows_score {
                totals.push(quantity(tape, &step.rows));
            }
            let Some(projection) = &step.fit else { continue };
            let unknown = (!step.knows_score).then_some(values);
            let own = unknown.map(|unknown| tape.weigh(projection.side.weight, unknown));
            let outer = step.outer.iter().filter_map(|&outer| residuals[outer]);
            let response = tape.sum(&self.complete, 0.0, own.into_iter().chain(outer));
            let fit = tape.project(projection, response);
            totals.push(tape.predict(fit, &step.rows));
            // A fit weighted by the odds makes its own weighted residuals total zero.
            let vanishes = projection.side.weight == Some(step.odds) && !is_nested;
            if self.is_augmented && !vanishes {
                let mut terms = vec![(-1.0, tape.predict(fit, &self.complete))];
                terms.extend(unknown.map(|unknown| (1.0, unknown)));
                let residual = tape.linear(&self.complete, 0.0, &terms);
                let weighted = tape.product(step.odds, residual);
                residuals[index] = Some(weighted);
                totals.push(weighted);
            }
        }
        totals
    }
}
