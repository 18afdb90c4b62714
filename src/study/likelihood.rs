//! The likelihood methods' part in an analysis.

use anyhow::Result;
use serde::Serialize;

use super::trial::{MOST_WORK, TrialPlan};
use super::{Analysis, Options, Prepared, Study, Trial};
use crate::fit::Basis;
use crate::impute::MiReport;
use crate::job::{Cancelled, Halt, Job};
use crate::likelihood::{
    self, LittleTest, ModelDiagnostics, ModelProblem, ModelSettings, TableUse,
};
use crate::notice::{EffectReason, FollowUpReason, Reason, StudyNotice, StudyReason};
use crate::question::{Method, Withheld};

/// Little's test comes unasked, so it is left out where its EM would hold up the estimates. Beside
/// the likelihood methods, which take longer, it may do a hundred times as much.
const MOST_LITTLE_WORK: f64 = 2e7;

/// Diagnostics of `em`, `bayes` and `mi`, and Little's test.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LikelihoodReport {
    #[serde(flatten)]
    pub methods: ModelDiagnostics,
    pub mi: Option<MiReport>,
    pub little: Option<LittleTest>,
}

impl LikelihoodReport {
    /// For a method whose estimates have been withheld after all.
    pub(super) fn forget(&mut self, method: Method) {
        self.methods.forget(method);
        self.mi.take_if(|_| method == Method::Mi);
    }
}

pub(super) fn add_little(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let (graph, rows) = (&study.graph, prepared.frame.all().len() as f64);
    let columns = graph.variable_names();
    let patterns = rows.min(2_f64.powi(graph.partial().len() as i32));
    let work = (columns.len() as f64).powi(2) * (rows + 30.0 * patterns * columns.len() as f64);
    let is_asked = study.options.methods.iter().any(|method| method.uses_likelihood());
    if work <= MOST_LITTLE_WORK * if is_asked { 100.0 } else { 1.0 } {
        let test =
            |_: &_| Ok(Halt::split(LittleTest::new(&prepared.frame, &columns, &job.quiet()))?.ok());
        analysis.likelihood.little =
            study.require_data()?.little.get_or(study.frame_key(), test)?;
    }
    Ok(())
}

/// Adds the likelihood methods among the study's to an analysis that has its weighting estimates.
pub(super) fn add_estimates(
    study: &Study,
    prepared: &Prepared,
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let mut methods: Vec<Method> =
        study.options.methods.iter().copied().filter(|method| method.uses_likelihood()).collect();
    if methods.contains(&Method::Em) {
        analysis.trial = repeated_measures(study, prepared, analysis, MOST_WORK, job)?;
    }
    if let Some(Ok(trial)) = &analysis.trial {
        analysis.estimates.extend(trial.estimates.iter().cloned());
        methods.retain(|&method| method != Method::Em);
    }
    add_by_full_law(study, prepared, &methods, analysis, job)
}

/// Nothing where the question is not a trial's, or nothing in it is missing. Why there is no MMRM is
/// given only to someone who has said that there are visits.
pub(super) fn repeated_measures(
    study: &Study,
    prepared: &Prepared,
    analysis: &Analysis,
    most_work: f64,
    job: &Job,
) -> Result<Option<Result<Trial, Reason>>, Cancelled> {
    let has_gaps = prepared.score.iter().any(|it| it.seen.len() < prepared.frame.all().len());
    let Some(plan) = TrialPlan::new(study, prepared).ok().filter(|_| has_gaps) else {
        return Ok(None);
    };
    let lacking =
        analysis.unsupported().or(analysis.no_route.as_ref().and_then(Reason::unsupported));
    // Rows that stand apart only in what the model leaves out cost it no support.
    let is_unsupported =
        |plan: &TrialPlan| lacking.is_some_and(|rows| plan.models(&rows.place.variables()));
    let found = match plan {
        Ok(plan) if is_unsupported(&plan) => return Ok(None),
        Ok(plan) => Halt::split(plan.repeated_measures(most_work, job))?,
        Err(reason) => Err(reason),
    };
    Ok(Some(found).filter(|it| it.is_ok() || study.declares_visits()))
}

/// Adds `methods` by the model of all the variables.
pub(super) fn add_by_full_law(
    study: &Study,
    prepared: &Prepared,
    methods: &[Method],
    analysis: &mut Analysis,
    job: &Job,
) -> Result<()> {
    let Some((estimand, score)) =
        study.estimand.as_ref().zip(prepared.score.as_ref()).filter(|_| !methods.is_empty())
    else {
        return Ok(());
    };
    // A likelihood would fill the same gap in the data without a word.
    let answer = prepared.identification.estimand.as_ref();
    let is_identified = answer.is_some_and(|answer| answer.verdict.is_identified());
    let doubt = analysis.no_route.clone().filter(|_| is_identified);
    let lacks_support =
        analysis.unsupported().or(doubt.as_ref().and_then(Reason::unsupported)).is_some();
    let refusal = match &study.options.response_probability {
        _ if score.causal.is_some() => {
            study.confounded().or(Some(EffectReason::NoLikelihood.into()))
        }
        Some(column) => Some(StudyReason::KnownChancesUnused(column.clone()).into()),
        None if score.followed.is_some() => Some(Reason::Fit(FollowUpReason::NoLikelihood.into())),
        None if prepared.no_complete_cases.is_some() => prepared.no_complete_cases.clone(),
        // Under MNAR, only the model's form would be left to identify the mechanism.
        None => doubt.clone().filter(|_| lacks_support || !is_ignorable(study)),
    };
    if let Some(reason) = refusal {
        let withheld = methods.iter().map(|&method| Withheld { method, reason: reason.clone() });
        analysis.withheld.extend(withheld);
        return Ok(());
    }
    let (graph, frame, settings) = (&study.graph, &prepared.frame, settings(&study.options));
    let problem = ModelProblem { graph, frame, estimand, score, settings };
    let results = likelihood::estimate(problem, methods, job)?;
    if !results.estimates.is_empty() {
        analysis.warnings.extend(doubt.map(|why| StudyNotice::ModelOnly(why.into()).into()));
        analysis.warnings.extend(results.warnings);
    }
    analysis.estimates.extend(results.estimates);
    analysis.withheld.extend(results.withheld);
    analysis.likelihood.methods = results.diagnostics;
    Ok(())
}

/// No indicator depends on a value where it is unseen, or the data are monotone.
pub(super) fn is_ignorable(study: &Study) -> bool {
    let (graph, edges) = (&study.graph, study.graph.projection());
    let is_tied = |indicator| edges.blanket(indicator).meets(graph.partial());
    let depends = graph.indicators().iter().any(is_tied);
    !(depends || graph.is_icin()) || graph.is_recorded() || study.visits().is_some()
}

pub(super) fn settings(options: &Options) -> ModelSettings {
    let tables = match (options.response_basis, options.outcome_basis) {
        (Basis::Saturated, Basis::Saturated) => TableUse::Always,
        (Basis::Linear, Basis::Linear) => TableUse::Never,
        _ => TableUse::WhereSupported,
    };
    let adds_terms = options.outcome_basis != Basis::Linear;
    ModelSettings { seed: options.seed, tables, adds_terms, iterations: None }
}
