//! A route with its response models fitted: the source of every weighting estimate.

mod calibrated;
mod departures;

use super::average::{self, Averager, Request};
use super::context::Context;
use super::diagnostics::{Diagnostics, Guarantee, Notes, summarise};
use super::dropout::Sequence;
use super::known_design::known_design;
use super::odds_model::OddsModel;
use super::outcome_basis::Modelling;
use super::pattern_mixture::Mixture;
use super::pictures::Pictures;
use super::pieces::Pieces;
use super::propensities::Weighting;
use super::response::Response;
use super::sensitivity::Tilt;
use super::{OddsRatio, odds_table};
use super::{fit_check, support};
use crate::fit::thresholds::{DOMINANT_WEIGHT, FEW_EFFECTIVE_ROWS, LARGE_WEIGHT};
use crate::fit::{Basis, DesignColumn, Feature, Input, Side, Tape};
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
    notes: Notes,
}

impl<'a> Fitted<'a> {
    /// Fits the response models and checks that the data support them.
    pub(crate) fn new(route: &Route, score: &'a Score, context: Context<'a>) -> Result<Self, Halt> {
        let mut fitted = Self::tilted(route, score, None, context)?;
        fitted.check_support()?;
        if let Outcomes::Patterns(mixture) = &fitted.outcomes {
            fit_check::check(&mut fitted.tape, context.frame, mixture, &mut fitted.notes)?;
        }
        Ok(fitted)
    }

    /// For one of several completed copies, of which another has been checked.
    pub(crate) fn unchecked(
        route: &Route,
        score: &'a Score,
        context: Context<'a>,
    ) -> Result<Self, Halt> {
        Self::tilted(route, score, None, context)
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
        let estimates = methods.iter().map(|&method| self.estimates(method, terms)).collect();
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
        let mut all = vec![0.0; self.context.frame.all().len()];
        for (rows, weights) in average::weights(&mut self.tape, averager.as_ref())? {
            rows.indices().zip(weights).for_each(|(row, weight)| all[row] += weight);
        }
        Ok(all)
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

    /// Covers the outcome models of the methods asked for so far.
    pub(crate) fn finish(mut self) -> (Diagnostics, Vec<Notice>) {
        let (frame, rows) = (self.context.frame, self.weighted.rows.clone());
        let masses = frame.masses();
        let weights = self.weights();
        let largest_weight = weights.iter().copied().fold(0.0, f64::max);
        let effective_rows = masses.effective_count(&rows, &weights);
        let people = frame.people();
        if largest_weight > LARGE_WEIGHT.max(DOMINANT_WEIGHT * people) {
            self.notes.warn(FitNotice::LargeWeight(largest_weight));
        }
        if effective_rows < FEW_EFFECTIVE_ROWS && people >= 2.0 {
            self.notes.warn(FitNotice::FewRows { effective: effective_rows });
        }
        let mut models = Vec::new();
        for model in &self.models {
            models.push(summarise(model, &self.tape, self.context, &mut self.notes));
        }
        models.append(&mut self.notes.models);
        let is_needed = |input: &&Input| {
            input.column.missing() > 0 && !rows.indices().any(|row| input.column.is_missing(row))
        };
        let diagnostics = Diagnostics {
            needs: frame.inputs().filter(is_needed).map(|input| input.name().to_owned()).collect(),
            complete_rows: masses.count_of(&rows),
            largest_weight,
            effective_rows,
            guarantee: self.guarantee,
            models,
            hazards: match &self.outcomes {
                Outcomes::Dropout(sequence) => sequence.hazards(self.context),
                _ => Vec::new(),
            },
            imputation: None,
            pattern_weighting: None,
            multiply_robust: self.notes.multiply_robust,
        };
        (diagnostics, self.notes.warnings)
    }

    /// The method's averager, and whether it predicts the outcome and not the score.
    fn averager(&mut self, method: Method) -> Result<(Box<dyn Averager>, bool), Halt> {
        let is_weighting = method == Method::Ipw && !matches!(self.outcomes, Outcomes::Pieces(_));
        if is_weighting || self.guarantee == Guarantee::NothingMissing {
            return Ok((Box::new(self.weighted.clone()), false));
        } else if method == Method::Mr {
            return Ok((Box::new(self.calibrated()?), false));
        } else if self.best_method() != Method::Dr {
            return Ok((self.modelled(method, false)?, false));
        }
        let imputes = match self.imputes {
            Some(imputes) => imputes,
            None => self.must_impute()?,
        };
        self.imputes = Some(imputes);
        let averager = self.modelled(method, imputes);
        if self.notes.lacks_products && self.guarantee != Guarantee::KnownDesign {
            self.guarantee = Guarantee::ResponseModels;
        }
        Ok((averager?, imputes))
    }

    /// Whether a model of the outcome will do, and is better than models of the score.
    fn must_impute(&mut self) -> Result<bool, Halt> {
        let frame = self.context.frame;
        let mut conditions = self
            .score
            .regressors()
            .chain([&self.score.gate])
            .flat_map(|column| &column.factors)
            .peekable();
        let is_known = |(name, _): &(String, Feature)| {
            frame.input(name).is_ok_and(|input| input.column.missing() == 0)
        };
        if conditions.peek().is_none()
            || !self.score.traits().is_linear_in_outcome
            || !self.score.gate.factors.is_empty()
            || !conditions.all(is_known)
        {
            return Ok(false);
        }
        // Models of a regression's score hold every product of a predictor with the rest. They are
        // no more robust than a model of the outcome, and far noisier.
        if self.score.traits().has_slopes && self.context.settings.outcome_basis == Basis::Auto {
            return Ok(true);
        }
        let before = self.notes.clone();
        let must =
            Halt::split(self.modelled(Method::Aipw, false))?.is_err() || self.notes.lacks_products;
        if must {
            self.notes = before;
            if let Outcomes::Patterns(mixture) = &mut self.outcomes {
                mixture.forget_outcome_models();
            }
        }
        Ok(must)
    }

    fn modelled(&mut self, method: Method, imputes: bool) -> Result<Box<dyn Averager>, Halt> {
        let (context, score, notes) = (self.context, self.score, &mut self.notes);
        if let (Outcomes::Plan(weighting), Method::Aipw) = (&mut self.outcomes, method) {
            return Ok(Box::new(weighting.augmented(&mut self.tape, context, score, notes)?));
        }
        let with = Modelling { method, imputes, tape: &self.tape, context, score, notes };
        Ok(match &mut self.outcomes {
            Outcomes::Patterns(mixture) => Box::new(mixture.averager(with)?),
            Outcomes::Dropout(sequence) => Box::new(sequence.averager(with)?),
            Outcomes::Pieces(pieces) => Box::new(pieces.averager(with)?),
            Outcomes::Plan(_) => return Err(FitReason::WeightingOnly.into()),
        })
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
