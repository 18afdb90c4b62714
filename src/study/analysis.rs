//! From a study to everything that the front ends show.

use anyhow::Result;
use itertools::Itertools;

use super::bootstrap::{self, Bootstrap};
use super::{
    Bounds, LikelihoodReport, Prepared, Rival, Study, Trial, Witnessed, cautions, disagreement,
    likelihood, repeated_measures, second_looks,
};
use crate::estimate::{Diagnostics, EdgeTest, Guarantee, OddsRatio, multiple_imputation};
use crate::graph::Reading;
use crate::identify::{Contradiction, Identification, Route};
use crate::job::{Cancelled, Halt, Job};
use crate::notice::{FitNotice, Notice, Reason, StudyReason, Unsupported};
use crate::question::{
    Estimand, Estimate, Method, Score, SurveyDesign, Tally, Term, TermId, Withheld,
};

#[derive(Clone, Debug)]
pub struct Analysis {
    /// The people in the population: rows, or the sum of their counts.
    pub rows: f64,
    pub design: SurveyDesign,
    pub identification: Identification,
    pub estimand: Option<Estimand>,
    /// For a time to an event.
    pub follow_up: Option<Tally>,
    /// What each method estimates, in the order of `estimates`.
    pub terms: Vec<Term>,
    /// The position in `terms` of the one to show when there is room for one.
    pub headline: usize,
    /// By method in the order asked for, then by term.
    pub estimates: Vec<Estimate>,
    pub withheld: Vec<Withheld>,
    /// The one that `regression`, `ipw`, `aipw` and `dr` took.
    pub route: Option<Route>,
    /// Why there is none.
    pub(super) no_route: Option<Reason>,
    /// What shadows and instruments show of a variable that censors itself.
    pub witnessed: Option<Witnessed>,
    /// Of the headline term, where an instrument narrows them.
    pub instrument_bounds: Option<Result<Bounds, Reason>>,
    /// The headline under the other reading, when that differs and gives one.
    pub rival: Option<Rival>,
    /// The other reading, when that differs and gives no headline.
    pub silent_reading: Option<Reading>,
    /// For a linear question at one of several visits: MMRM, or why there is none.
    pub trial: Option<Result<Trial, Reason>>,
    /// First the terms behind the estimates, then the rest of the mechanism.
    pub odds_ratios: Vec<OddsRatio>,
    pub edge_tests: Vec<EdgeTest>,
    /// Present when response models were fitted for the question.
    pub diagnostics: Option<Diagnostics>,
    pub likelihood: LikelihoodReport,
    pub bootstrap: Option<Bootstrap>,
    pub warnings: Vec<Notice>,
}

impl Analysis {
    /// Whether the graph justifies any of the estimates.
    pub fn is_justified(&self) -> bool {
        self.estimates.iter().any(|estimate| estimate.justified)
    }

    /// The rows that no complete row is like, when that is why a method is withheld.
    pub(crate) fn unsupported(&self) -> Option<&Unsupported> {
        self.withheld.iter().find_map(|withheld| withheld.reason.unsupported())
    }

    pub(crate) fn estimate_of(&self, method: Method, term: TermId) -> Option<&Estimate> {
        self.estimates.iter().find(|it| it.method == method && it.term_id == term)
    }

    /// By the term's name, as it is printed.
    pub fn estimate(&self, method: Method, term: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.method == method && estimate.term == term)
    }

    /// The headline term by the most trusted method that the graph justifies.
    pub fn best(&self) -> Option<&Estimate> {
        let term = self.terms.get(self.headline)?.id;
        let mut found = Method::PREFERRED.into_iter().filter_map(|it| self.estimate_of(it, term));
        found.find(|estimate| estimate.justified)
    }

    /// How the headline was found, as the JSON spells it.
    pub(crate) fn headline_route(&self) -> Option<&'static str> {
        Some(match (self.best()?.method, &self.route) {
            (method, _) if self.weighs_patterns(method) => "pattern-weights",
            _ if self.reference_based().is_some() => "reference-based",
            (Method::Mi, _) => "imputation",
            (Method::Em | Method::Bayes, _) => "likelihood",
            (_, None) if self.witnessed.is_some() => self.witnesses()?.kind().name(),
            (Method::CompleteCase, _) | (_, None) => Route::CompleteCases.code(),
            (_, Some(route)) => route.code(),
        })
    }

    /// Whether `method` weighted the complete rows, though the route imputes.
    pub(crate) fn weighs_patterns(&self, method: Method) -> bool {
        method.can_weigh_patterns()
            && self.diagnostics.iter().any(|it| it.pattern_weighting.is_some())
    }

    /// Whether `method` rests on the route's own models, and not on weights for the patterns.
    pub(crate) fn takes_the_route(&self, method: Method) -> bool {
        method.follows_a_route() && !self.weighs_patterns(method)
    }

    /// The variables, other than the outcome, that the headline adjusts for.
    pub(crate) fn adjusts_for(&self) -> Vec<String> {
        let routes = self.identification.estimand.iter().flat_map(|answer| &answer.routes);
        let imputed =
            || routes.clone().find(|it| matches!(it, Route::Imputation(_))).and_then(Route::guide);
        let names: Vec<String> = match (self.best().map(|best| best.method), &self.diagnostics) {
            (Some(_), _)
                if let Some(effect) = self.estimand.as_ref().and_then(Estimand::effect) =>
            {
                effect.causes().split_off(effect.treatments.len())
            }
            (None | Some(Method::CompleteCase), _) => Vec::new(),
            _ if let Some(trial) = self.leading_trial() => {
                [&trial.predictors[..], &trial.visits].concat()
            }
            (Some(Method::Ipw), Some(Diagnostics { pattern_weighting: Some(own), .. })) => {
                own.patterns.iter().flat_map(|model| model.inputs.clone()).collect()
            }
            (Some(method), Some(found))
                if method.follows_a_route() && found.imputation.is_none() =>
            {
                found.models.iter().flat_map(|model| model.inputs.clone()).collect()
            }
            _ => imputed().map_or_else(Vec::new, |guide| [guide.observed, guide.partial].concat()),
        };
        let outcomes = self.estimand.as_ref().map(Estimand::outcomes).unwrap_or_default();
        names.into_iter().unique().filter(|name| !outcomes.contains(name)).collect()
    }

    /// No variable was left to weight or predict, so the headline's route gives all of its methods one number.
    pub(crate) fn rests_on_imputation_alone(&self) -> bool {
        self.best().is_some_and(|it| self.takes_the_route(it.method))
            && self.diagnostics.as_ref().is_some_and(|it| {
                it.guarantee == Guarantee::ImputationModels && it.effect.is_none()
            })
    }

    /// Whether `method` then comes down to the same imputing as the headline.
    pub(crate) fn only_imputes(&self, method: Method) -> bool {
        self.takes_the_route(method) && self.rests_on_imputation_alone()
    }

    /// Edges that the data call for, when they move the headline.
    pub(crate) fn contradiction(&self) -> Option<&Contradiction> {
        self.identification.estimand.as_ref()?.contradiction.as_ref()
    }

    /// Finishes the search for two worlds. A method that was withheld for the open verdict gets the final one.
    fn settle(&mut self, study: &Study, job: &Job) -> Result<(), Cancelled> {
        let why = |found: &Identification| Some(Reason::from(found.estimand.as_ref()?.why.clone()));
        let open = why(&self.identification);
        study.settle(&mut self.identification, job)?;
        if let Some((open, settled)) = open.zip(why(&self.identification)) {
            let stale = self.withheld.iter_mut().filter(|withheld| withheld.reason == open);
            stale.for_each(|withheld| withheld.reason = settled.clone());
        }
        Ok(())
    }

    /// Takes back a method's estimates.
    pub(super) fn withhold(&mut self, method: Method, reason: StudyReason) {
        self.estimates.retain(|estimate| estimate.method != method);
        self.likelihood.forget(method);
        self.withheld.push(Withheld { method, reason: reason.into() });
    }

    pub(super) fn warn(&mut self, warnings: Vec<Notice>) {
        let fresh: Vec<Notice> =
            warnings.into_iter().filter(|warning| !self.warnings.contains(warning)).collect();
        self.warnings.extend(fresh);
    }

    /// One notice names all the terms that any method found no finite estimate of.
    fn note_lost_terms(&mut self, lost: impl Iterator<Item = String>) {
        for term in lost {
            let known = self.warnings.iter_mut().find_map(|it| match it {
                Notice::Fit(FitNotice::NoFiniteTerms(terms)) => Some(terms),
                _ => None,
            });
            match known {
                Some(terms) => terms.extend((!terms.contains(&term)).then_some(term)),
                None => self.warnings.push(FitNotice::NoFiniteTerms(vec![term]).into()),
            }
        }
    }

    pub(super) fn record(
        &mut self,
        method: Method,
        outcome: Result<Vec<Estimate>, Halt>,
    ) -> Result<(), Cancelled> {
        let lone = || self.terms.iter().filter(|term| cautions::rests_on_one_unit(term));
        let is_kept = |estimate: &Estimate| lone().all(|term| term.id != estimate.term_id);
        // A completed copy has spreads of its own, and every method must be shown for the same amount.
        let aligned = |it: Estimate| match self.terms.iter().find(|term| term.id == it.term_id) {
            Some(term) => Estimate { increment: term.increment.clone(), ..it },
            None => it,
        };
        match Halt::split(outcome)? {
            Ok(found) => {
                let (lost, found): (Vec<_>, Vec<_>) =
                    found.into_iter().filter(is_kept).partition(|it| it.estimate.is_nan());
                self.estimates.extend(found.into_iter().map(aligned));
                self.note_lost_terms(lost.into_iter().map(|it| it.term));
            }
            Err(reason) => self.withheld.push(Withheld { method, reason }),
        }
        Ok(())
    }
}

/// Runs a study. The error is bad input or cancellation; what the graph or the data cannot
/// answer is in the analysis, with its reason.
///
/// ```
/// use lacuna::{job::Job, question::Method, study};
///
/// let study = study::sample("airquality")?;
/// let analysis = study::analyse(&study, &Job::default())?;
/// let ozone = analysis.estimate(Method::Dr, "mean").expect("this graph identifies the mean");
/// assert!(ozone.justified && (ozone.estimate - 41.88).abs() < 0.01);
/// # anyhow::Ok(())
/// ```
pub fn analyse(study: &Study, job: &Job) -> Result<Analysis> {
    let mut analysis = analyse_without_rival(study, job)?;
    analysis.settle(study, job)?;
    // Under the other reading the model of the visits would be the same, or not justified.
    if analysis.leading_trial().is_some() {
        return Ok(analysis);
    }
    if let Some(headline) = analysis.best() {
        analysis.rival = second_looks::rival(study, headline, job)?;
    }
    let other = study.graph.under_other_reading().map(|graph| graph.reading());
    analysis.silent_reading = other.filter(|_| analysis.rival.is_none());
    Ok(analysis)
}

/// All of [`analyse`] but the estimate under the other reading, which can take as long again.
pub(crate) fn analyse_without_rival(study: &Study, job: &Job) -> Result<Analysis> {
    let prepared = study.prepare()?;
    let mut analysis = Analysis::start(study, &prepared);
    analysis.warnings = cautions::about_the_input(study, &prepared)?;
    if let Some(assumed) = study.options.after_dropout {
        analysis.add_after_dropout(study, &prepared, assumed, job)?;
        analysis.bootstrap = bootstrap::run(study, &prepared, &mut analysis, job)?;
        return Ok(analysis);
    }
    let listed = analysis.add_weighting(&study.options.methods, &prepared, true, job)?;
    if let Some(term) = analysis.terms.get(analysis.headline) {
        analysis.instrument_bounds = prepared.instrument_bounds(study, term, job)?;
    }
    analysis.add_models_of_all_variables(study, &prepared, job)?;
    likelihood::add_little(study, &prepared, &mut analysis, job)?;
    let report = second_looks::mechanism(&prepared, analysis.route.as_ref(), &listed, job)?;
    analysis.odds_ratios.extend(report.odds_ratios);
    analysis.edge_tests = report.edge_tests;
    let event = prepared.score.as_ref().and_then(|it| cautions::name_event(it, &prepared.frame));
    analysis.warnings.extend(event);
    disagreement::check(study, &prepared, &mut analysis, job)?;
    repeated_measures::reconsider_em(study, &prepared, &mut analysis, job)?;
    repeated_measures::add_beside(study, &prepared, &mut analysis, job)?;
    if let Some(best) = analysis.best()
        && let Some(moved) = second_looks::contradiction(study, best, &analysis.edge_tests, job)?
        && let Some(answer) = &mut analysis.identification.estimand
    {
        answer.contradict(moved);
    }
    analysis.warnings.extend(cautions::rejection(&analysis.edge_tests));
    let place = |method: Method| {
        let of = |method| study.options.methods.iter().position(|&asked| asked == method);
        of(method).or(of(Method::Dr))
    };
    analysis.estimates.sort_by_key(|estimate| place(estimate.method));
    analysis.withheld.sort_by_key(|withheld| place(withheld.method));
    analysis.bootstrap = bootstrap::run(study, &prepared, &mut analysis, job)?;
    Ok(analysis)
}

/// The estimates that [`analyse`] gives, with nothing about the mechanism or about other graphs.
pub(crate) fn estimates(study: &Study, job: &Job) -> Result<Analysis> {
    let prepared = study.prepare()?;
    if let Some(assumed) = study.options.after_dropout {
        let mut analysis = Analysis::start(study, &prepared);
        analysis.add_after_dropout(study, &prepared, assumed, job)?;
        return Ok(analysis);
    }
    let mut analysis = Analysis::of_estimates(study, &prepared, job)?;
    analysis.add_models_of_all_variables(study, &prepared, job)?;
    disagreement::check(study, &prepared, &mut analysis, job)?;
    repeated_measures::reconsider_em(study, &prepared, &mut analysis, job)?;
    Ok(analysis)
}

impl Analysis {
    /// The weighting estimates alone, with no odds ratios, tests or warnings about the input.
    pub(super) fn of_estimates(study: &Study, prepared: &Prepared, job: &Job) -> Result<Self> {
        if let Some(assumed) = study.options.after_dropout {
            return Self::of_values_after_dropout(study, prepared, assumed, job);
        }
        let mut analysis = Self::start(study, prepared);
        prepared.require_score()?;
        analysis.add_weighting(&study.options.methods, prepared, false, job)?;
        Ok(analysis)
    }

    pub(super) fn start(study: &Study, prepared: &Prepared) -> Self {
        Self {
            rows: prepared.frame.people(),
            design: SurveyDesign::of(&study.population, prepared.frame.sampling()),
            identification: prepared.identification.clone(),
            estimand: prepared.estimand.clone(),
            follow_up: prepared.score.as_ref().and_then(|score| score.tally(&prepared.frame)),
            terms: prepared.score.as_ref().map_or_else(Vec::new, |score| score.terms.clone()),
            headline: prepared.score.as_ref().map_or(0, |score| score.headline),
            estimates: Vec::new(),
            withheld: Vec::new(),
            route: None,
            no_route: None,
            witnessed: None,
            instrument_bounds: None,
            rival: None,
            silent_reading: None,
            trial: None,
            odds_ratios: Vec::new(),
            edge_tests: Vec::new(),
            diagnostics: None,
            likelihood: LikelihoodReport::default(),
            bootstrap: None,
            warnings: Vec::new(),
        }
    }

    /// Adds those of `methods` that use complete cases or a route, for this analysis's terms. Returns the
    /// indicators whose odds ratios it has listed.
    pub(super) fn add_weighting(
        &mut self,
        methods: &[Method],
        prepared: &Prepared,
        with_odds_ratios: bool,
        job: &Job,
    ) -> Result<Vec<String>, Cancelled> {
        let Some(score) = &prepared.score else { return Ok(Vec::new()) };
        self.warnings.extend(cautions::small_groups(&score.terms));
        self.warnings.extend(score.terms.get(score.headline).and_then(cautions::uneven_clusters));
        if methods.contains(&Method::CompleteCase) {
            let justified = complete_cases_are_valid(prepared, score);
            let refusal = prepared.no_complete_cases.clone();
            let mut found = refusal.map_or_else(|| score.complete_case(&prepared.frame), Err);
            found.iter_mut().flatten().for_each(|estimate| estimate.justified = justified);
            self.record(Method::CompleteCase, found.map_err(Halt::from))?;
        }
        let adjusted: Vec<Method> =
            methods.iter().copied().filter(|method| method.follows_a_route()).collect();
        let mut adjusted = self.add_witnessed(adjusted, prepared, job)?;
        let found = prepared.carry_out(job).and_then(|(route, carried)| {
            // Asking for both of these is asking for the best weighting there is.
            let is_open = [Method::Ipw, Method::Dr].iter().all(|it| methods.contains(it));
            if is_open && carried.best_method() == Method::Aipw && !methods.contains(&Method::Aipw)
            {
                adjusted.push(Method::Aipw);
            }
            Ok((route, carried.find(&adjusted, &self.terms, with_odds_ratios)?))
        });
        let (route, mut found) = match found {
            Ok(found) => found,
            Err(halt) => {
                job.check()?;
                self.no_route = Some(halt.clone().reason()?);
                adjusted.iter().try_for_each(|&method| self.record(method, Err(halt.clone())))?;
                return Ok(Vec::new());
            }
        };
        for (method, own) in adjusted.into_iter().zip(found.estimates) {
            self.record(method, own)?;
        }
        if prepared.staged.as_ref() == Some(route) {
            found.diagnostics.hazards.clear();
        }
        (self.route, self.odds_ratios, self.diagnostics) =
            (Some(route.clone()), found.odds_ratios, Some(found.diagnostics));
        self.warn(found.warnings);
        Ok(found.indicators)
    }

    /// Adds those of `em`, `bayes` and `mi` that the study asks for, after the weighting estimates.
    pub(super) fn add_models_of_all_variables(
        &mut self,
        study: &Study,
        prepared: &Prepared,
        job: &Job,
    ) -> Result<()> {
        likelihood::add_estimates(study, prepared, self, job)?;
        if study.options.methods.contains(&Method::Mi) {
            self.add_imputation(study, prepared, job)?;
        }
        self.withhold_without_overlap();
        Ok(())
    }

    pub(super) fn add_imputation(
        &mut self,
        study: &Study,
        prepared: &Prepared,
        job: &Job,
    ) -> Result<(), Cancelled> {
        let Some((estimand, score)) = prepared.estimand.as_ref().zip(prepared.score.as_ref())
        else {
            return Ok(());
        };
        let (copies, context) = (study.options.imputations, prepared.context(job));
        let outcome = match (&study.options.response_probability, prepared.guide()) {
            (Some(column), _) => Err(StudyReason::KnownChancesUnused(column.clone()).into()),
            (None, Some(guide)) => multiple_imputation(guide, estimand, score, copies, context),
            (None, None) => {
                Err(study.confounded().unwrap_or(prepared.invalid_imputations().into()).into())
            }
        };
        let estimates = outcome.map(|(estimates, report, warnings)| {
            self.likelihood.mi = Some(report);
            self.warn(warnings);
            estimates
        });
        self.record(Method::Mi, estimates)
    }
}

/// Known response probabilities overrule the graph: unless they are all equal, rows were not
/// kept at random.
fn complete_cases_are_valid(prepared: &Prepared, score: &Score) -> bool {
    let frame = &prepared.frame;
    let chances =
        prepared.settings.response_probability.as_ref().and_then(|name| frame.input(name).ok());
    let is_even = chances
        .is_none_or(|chances| chances.levels().is_some_and(|levels| levels.labels.len() == 1));
    let answer = prepared.identification.estimand.as_ref();
    let by_graph = answer.is_some_and(|answer| answer.complete_cases.valid);
    score.seen.len() == frame.all().len() || (by_graph && is_even)
}
