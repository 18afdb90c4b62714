//! A route with its response models fitted: the source of every weighting estimate.

mod averagers;
mod calibrated;
mod departures;
mod effect;
mod summary;

use super::average::{self, Request};
use super::context::Context;
use super::diagnostics::{Diagnostics, Guarantee, Notes};
use super::dropout::Sequence;
use super::known_design::known_design;
use super::odds_model::OddsModel;
use super::pattern_mixture::Mixture;
use super::pictures::Pictures;
use super::pieces::Pieces;
use super::propensities::Weighting;
use super::response::Response;
use super::sensitivity::Tilt;
use super::{OddsRatio, odds_table};
use super::{fit_check, overlap, support};
use crate::fit::{Basis, DesignColumn, Side, Tape};
use crate::identify::Route;
use crate::job::Halt;
use crate::notice::{FitNotice, FitReason, Notice};
use crate::question::{Estimate, Method, Score, Term};

enum Outcomes<'a> {
    Patterns(Mixture),
    Dropout(Sequence<'a>),
    /// Weights, plain or augmented.
    Plan(Weighting),
    /// Regressions and nothing else.
    Pieces(Pieces),
}

/// What a route gives for some methods.
#[derive(Clone)]
pub(crate) struct Findings {
    /// For each method in turn, each term.
    pub estimates: Vec<Result<Vec<Estimate>, Halt>>,
    pub odds_ratios: Vec<OddsRatio>,
    /// Those of the response models.
    pub indicators: Vec<String>,
    pub diagnostics: Diagnostics,
    pub warnings: Vec<Notice>,
}

pub(crate) struct Fitted<'a> {
    context: Context<'a>,
    score: &'a Score,
    tape: Tape,
    /// The complete rows, weighted to stand for everybody.
    weighted: Side,
    models: Vec<OddsModel>,
    outcomes: Outcomes<'a>,
    guarantee: Guarantee,
    /// Settled by the first method that needs outcome models.
    imputes: Option<bool>,
    /// Likewise, for an effect: the score whose columns those models are built on.
    predicted: Option<Score>,
    /// Its diagnostics may be shown, as those of a further copy never are.
    is_reported: bool,
    notes: Notes,
}

impl<'a> Fitted<'a> {
    /// Fits the response models and checks that the data support them.
    pub(crate) fn new(route: &Route, score: &'a Score, context: Context<'a>) -> Result<Self, Halt> {
        let mut notes = Notes::default();
        score.causal.iter().try_for_each(|causal| overlap::check(causal, context, &mut notes))?;
        let mut fitted = Self::tilted(route, score, None, context)?;
        fitted.notes.warnings.append(&mut notes.warnings);
        fitted.check_support()?;
        if let Outcomes::Patterns(mixture) = &fitted.outcomes {
            fit_check::check(&mut fitted.tape, context.frame, mixture, &mut fitted.notes)?;
        }
        Ok(fitted)
    }

    /// For a fit that [`Fitted::new`] has checked already, with what it warned of.
    pub(super) fn rechecked(
        route: &Route,
        score: &'a Score,
        warnings: &[Notice],
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        let mut fitted = Self::tilted(route, score, None, context)?;
        fitted.notes.warnings = warnings.to_vec();
        Ok(fitted)
    }

    pub(super) fn into_warnings(self) -> Vec<Notice> {
        self.notes.warnings
    }

    /// For one of several completed copies, of which another has been checked.
    pub(crate) fn unchecked(
        route: &Route,
        score: &'a Score,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        Ok(Self { is_reported: false, ..Self::tilted(route, score, None, context)? })
    }

    fn tilted(
        route: &Route,
        score: &'a Score,
        tilt: Option<&'a Tilt>,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        let mut tape = context.tape();
        let mut notes = Notes::default();
        let known = &context.settings.response_probability;
        let (weighted, models, outcomes, guarantee) = match (route, known) {
            (Route::Propensities(_) | Route::Peeling(_) | Route::CompleteCases, _)
            | (_, Some(_))
                if tilt.is_some() =>
            {
                return Err(FitReason::NoOddsToTilt.into());
            }
            (_, Some(column)) => {
                let (weighted, mixture) = known_design(column, score, &mut tape, context)?;
                (weighted, Vec::new(), Outcomes::Patterns(mixture), Guarantee::KnownDesign)
            }
            (Route::OddsRatios(mechanism), None) => {
                let mut response = Response::new(mechanism, tilt, context)?;
                response.fit_all(&mut tape, context)?;
                let mixture = Mixture::of(&mut response, &mut tape, context)?;
                let weighted = response.inverse_probabilities(&mut tape, context)?;
                note_absorbed(&response, &mut notes);
                let guarantee = if mixture.is_self_contained() {
                    Guarantee::EitherModel
                } else {
                    Guarantee::EitherModelAndUnseenOdds
                };
                let models = response.fitted.into_iter().map(|fitted| fitted.model).collect();
                (weighted, models, Outcomes::Patterns(mixture), guarantee)
            }
            (Route::Dropout(dropout), None) => {
                let sequence = Sequence::fit(dropout, score, tilt, &mut tape, context)?;
                (
                    sequence.completers(context),
                    sequence.models(),
                    Outcomes::Dropout(sequence),
                    Guarantee::EitherModel,
                )
            }
            (Route::Propensities(plan), None) => {
                let (weighting, weighted, models) = Weighting::fit(plan, &mut tape, context)?;
                (weighted, models, Outcomes::Plan(weighting), Guarantee::ResponseModels)
            }
            (Route::Peeling(peeling), None) => {
                let pieces = Pieces::fit(peeling, score, &mut tape, context)?;
                let (weighted, models) =
                    (pieces.scarcest(context.frame.all()), pieces.models.clone());
                (weighted, models, Outcomes::Pieces(pieces), Guarantee::EveryModel)
            }
            (Route::Imputation(_), None) => {
                return Err(FitReason::NeedsCopies.into());
            }
            (Route::CompleteCases, None) => {
                return Err(FitReason::CompleteCasesOnly.into());
            }
        };
        if weighted.weight.is_some_and(|weight| !tape.total(weight).is_finite()) {
            return Err(FitReason::WeightsOverflow.into());
        }
        let guarantee = if weighted.rows.len() == context.frame.all().len() {
            Guarantee::NothingMissing
        } else {
            guarantee
        };
        Ok(Self {
            context,
            score,
            tape,
            weighted,
            models,
            outcomes,
            guarantee,
            imputes: None,
            predicted: None,
            is_reported: true,
            notes,
        })
    }

    /// The best method that this route offers.
    pub(crate) fn best_method(&self) -> Method {
        match self.outcomes {
            _ if self.guarantee == Guarantee::NothingMissing => Method::Dr,
            Outcomes::Plan(_) => Method::Aipw,
            Outcomes::Pieces(_) => Method::Regression,
            Outcomes::Patterns(_) | Outcomes::Dropout(_) => Method::Dr,
        }
    }

    pub(crate) fn find(
        mut self,
        methods: &[Method],
        terms: &[Term],
        with_odds_ratios: bool,
    ) -> Result<Findings, Halt> {
        let are_alike = self.guarantee == Guarantee::NothingMissing && self.score.causal.is_none();
        let mut estimates: Vec<Result<Vec<Estimate>, Halt>> = Vec::new();
        for &method in methods {
            let mut own = estimates.first().filter(|_| are_alike).cloned();
            own.iter_mut().flatten().flatten().for_each(|estimate| estimate.method = method);
            estimates.push(own.unwrap_or_else(|| self.estimates(method, terms)));
        }
        self.context.job.check()?;
        let odds_ratios = if with_odds_ratios {
            Halt::split(self.odds_ratios())?.unwrap_or_default()
        } else {
            Vec::new()
        };
        let indicators =
            self.models.iter().flat_map(|model| model.request.indicators.clone()).collect();
        let (diagnostics, warnings) = self.finish();
        Ok(Findings { estimates, odds_ratios, indicators, diagnostics, warnings })
    }

    /// For `regression`, `ipw`, `aipw` and `dr`.
    pub(crate) fn estimates(
        &mut self,
        method: Method,
        terms: &[Term],
    ) -> Result<Vec<Estimate>, Halt> {
        let (averager, imputes) = self.averager(method)?;
        let is_constant = |column: &DesignColumn| column.factors.is_empty();
        // Weighting alone, and a saturated model with an empty cell, miss the total of a constant.
        let is_plain = method != Method::Ipw
            && self.best_method() == Method::Dr
            && self.context.settings.outcome_basis != Basis::Saturated
            && self.score.traits().averages_outcome
            && self.score.predictors.iter().chain([&self.score.gate]).all(is_constant);
        let estimates = if is_plain { average::plain_mean } else { average::estimates };
        let request = Request {
            method,
            score: self.score,
            terms,
            shift: None,
            imputes,
            freedom: self.freedom(method),
        };
        estimates(&mut self.tape, self.context, averager.as_ref(), request)
    }

    /// The weight that `method` gives each row of the frame; zero for rows that it does not read. A
    /// method that predicts the outcome itself amounts to no one set of weights, and gives those of `ipw`.
    pub(crate) fn row_weights(&mut self, method: Method) -> Result<Vec<f64>, Halt> {
        let (averager, imputes) = self.averager(method)?;
        if imputes {
            return self.row_weights(Method::Ipw);
        }
        average::row_weights(&mut self.tape, averager.as_ref(), self.context)
    }

    pub(crate) fn odds_ratios(&self) -> Result<Vec<OddsRatio>, Halt> {
        odds_table::odds_ratios(
            &self.tape,
            self.context,
            &self.models.iter().collect::<Vec<_>>(),
            true,
        )
    }

    /// Effective complete rows for each coefficient of the widest model fitted so far.
    pub(crate) fn rows_per_coefficient(&self) -> f64 {
        let masses = self.context.frame.masses();
        masses.effective_count(&self.weighted.rows, &self.weights()) / self.widest_model(true)
    }

    fn widest_model(&self, with_outcome_models: bool) -> f64 {
        let responses = self.models.iter().map(|model| model.solution.curvature.rank());
        let outcomes = self.notes.models.iter().filter(|_| with_outcome_models);
        responses.chain(outcomes.map(|model| model.coefficients)).max().unwrap_or(0) as f64
    }

    /// The complete rows that a method's models leave over.
    fn freedom(&self, method: Method) -> f64 {
        self.context.frame.masses().count_of(&self.weighted.rows)
            - self.widest_model(!matches!(method, Method::Ipw | Method::Mr))
    }

    /// The inverse probability weights of the complete rows.
    fn weights(&self) -> Vec<f64> {
        let ones = || vec![1.0; self.weighted.rows.len()];
        self.weighted.weight.map_or_else(ones, |weight| self.tape.values(weight).to_vec())
    }

    pub(crate) fn pictures(&self) -> Result<Pictures, Halt> {
        Pictures::new(&self.tape, self.context, &self.weighted, &self.models)
    }

    fn check_support(&mut self) -> Result<(), Halt> {
        let frame = self.context.frame;
        if let Outcomes::Pieces(pieces) = &self.outcomes {
            pieces.check_support(self.score, self.context, &mut self.notes)?;
        }
        // An indicator that has a model of its own is 1 in every complete row, whatever else it enters.
        let is_input = |name: &str| {
            let requests = || self.models.iter().map(|model| &model.request);
            requests().any(|it| it.inputs.iter().any(|input| input == name))
                && requests().all(|it| it.indicators.iter().all(|indicator| indicator != name))
        };
        let inputs: Vec<_> = frame.inputs().filter(|input| is_input(input.name())).collect();
        let separations = self.models.iter().filter_map(|model| model.solution.separation.as_ref());
        let stranded: Vec<u32> =
            separations.flat_map(|separation| separation.stranded.iter().copied()).collect();
        let is_outside = |row: usize| self.score.excludes(row, |_| true);
        if !matches!(self.outcomes, Outcomes::Dropout(_)) && !self.models.is_empty() {
            support::check_that_it_applies(self.score, frame)?;
        }
        support::check(
            self.context,
            &inputs,
            &self.weighted.rows,
            None,
            is_outside,
            &stranded,
            &mut self.notes,
        )
    }
}

fn note_absorbed(response: &Response, notes: &mut Notes) {
    let mut absorbing = response.fitted.iter().filter(|fitted| fitted.term.absorbs);
    if let Some(first) = absorbing.next() {
        let (term, others) = (first.model.request.subject(), absorbing.count());
        notes.warn(FitNotice::AddedAssumption { term, others });
    }
}
