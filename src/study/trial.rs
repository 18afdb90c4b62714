//! Whether a question is a trial's: about a number at one of several visits, under a graph that lets
//! one normal model of those visits answer it.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::visits::joins_all_variables;
use super::{Prepared, Study};
use crate::choice::AfterDropout;
use crate::data;
use crate::fit::{DesignColumn, Feature, Input};
use crate::graph::NodeSet;
use crate::identify::Class;
use crate::job::{Halt, Job};
use crate::likelihood::{TrialModel, TrialProblem};
use crate::notice::{Reason, StudyReason, TrialReason, require};
use crate::question::{Estimand, Estimate, Frame, Score};

/// Limits on one step of the fit. MMRM comes unasked, and must then hold nothing up.
pub(super) const MOST_UNASKED_WORK: f64 = 2e6;
pub(super) const MOST_WORK: f64 = 2e8;

/// The model of a trial's visits, and what it gives under MAR.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Earliest first.
    pub visits: Vec<String>,
    pub predictors: Vec<String>,
    /// What the model lacks, though a preset lets it bear on the visits and on who misses them.
    pub left_out: Vec<String>,
    /// MMRM's, for each term.
    pub estimates: Vec<Estimate>,
    /// Their errors are the jackknife's, since the sampling leaves the model none of its own.
    pub is_jackknifed: bool,
    /// They are further from `dr` than chance explains.
    pub is_doubted: bool,
    /// Present when the analysis is a reference-based one.
    pub reference_based: Option<ReferenceBased>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReferenceBased {
    pub assumption: AfterDropout,
    pub arm: Arm,
    /// The jackknife's.
    pub replicates: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Arm {
    pub column: String,
    /// The level that people who leave come to be like.
    pub reference: String,
}

impl Arm {
    /// The place of the first term that compares the arms, which a formula need not name first.
    pub(super) fn headline(&self, score: &Score) -> usize {
        let is_own = |column: &DesignColumn| column.reads(&self.column);
        let first = score.predictors.iter().position(is_own).filter(|_| score.traits().has_slopes);
        first.unwrap_or(score.headline)
    }
}

pub(super) struct TrialPlan<'a> {
    problem: TrialProblem<'a>,
    predictors: Vec<String>,
    pub left_out: Vec<String>,
}

impl<'a> TrialPlan<'a> {
    /// The outer error is that the question is not a trial's, and the inner that it cannot be answered so.
    pub(super) fn new(
        study: &Study,
        prepared: &'a Prepared,
    ) -> Result<Result<Self, Reason>, TrialReason> {
        let frame = &prepared.frame;
        let (Some(estimand), Some(score)) = (&prepared.estimand, &prepared.score) else {
            return Err(TrialReason::OtherQuestion);
        };
        let outcome = linear_outcome(estimand, score, frame).ok_or(TrialReason::OtherQuestion)?;
        let predictors = estimand.conditioned_on();
        let mut series = study.series_of(&outcome);
        series.retain(|it| !predictors.contains(&it.name));
        let visits =
            series.iter().filter_map(|it| at_visit(score, &outcome, frame.input(&it.name).ok()?));
        let tested = frame.subgroup().iter().map(|test| &test.column);
        let gappy = predictors.iter().filter(|name| frame.has_gaps(name)).chain(tested);
        let gappy = gappy.cloned().collect_vec();
        if series.len() > 1 && !gappy.is_empty() {
            return Ok(Err(TrialReason::GapsInPredictors(gappy).into()));
        }
        let visits = match visits.collect::<Result<Vec<_>, _>>() {
            Ok(visits) => visits,
            Err(reason) => return Ok(Err(reason.into())),
        };
        let target = visits.iter().position(|it| it.label == outcome).filter(|_| visits.len() > 1);
        let target = target.ok_or(TrialReason::NoVisits(outcome))?;
        let problem = TrialProblem { frame, score, visits, target, as_reference: None };
        Ok(Self { problem, predictors, left_out: Vec::new() }.justified(study, prepared))
    }

    fn justified(mut self, study: &Study, prepared: &Prepared) -> Result<Self, Reason> {
        let (frame, found) = (&prepared.frame, &prepared.identification);
        if let Some(column) = &study.options.response_probability {
            return Err(StudyReason::KnownChancesUnused(column.clone()).into());
        }
        prepared.no_complete_cases.clone().map_or(Ok(()), Err)?;
        let is_identified = found.estimand.as_ref().is_some_and(|it| it.verdict.is_identified());
        require!(is_identified && found.class.class != Class::Mnar, TrialReason::NotAtRandom);
        let is_whole = |row: usize| frame.masses().count(row).fract() == 0.0;
        require!(frame.all().indices().all(is_whole), TrialReason::NoWholePeople);
        let causes = self.causes_left_out(study);
        // A preset joins every pair of variables, which is no claim that each one matters.
        require!(
            causes.is_empty() || joins_all_variables(&study.graph),
            TrialReason::LeavesOutCauses(causes)
        );
        self.left_out = causes;
        Ok(self)
    }

    fn visits(&self) -> Vec<String> {
        self.problem.visits.iter().map(|visit| visit.label.clone()).collect()
    }

    /// The graph's other variables that are tied both to a visit's gaps and to the visits. A long file's
    /// are named once.
    fn causes_left_out(&self, study: &Study) -> Vec<String> {
        let (graph, edges) = (&study.graph, study.graph.projection());
        let nodes =
            |names: &[String]| NodeSet::from_iter(names.iter().filter_map(|it| graph.find(it)));
        let (visits, predictors) = (nodes(&self.visits()), nodes(&self.predictors));
        let (modelled, partial) = (visits | predictors, visits & graph.partial());
        let indicators: NodeSet = partial.iter().filter_map(|id| graph.indicator_of(id)).collect();
        let is_cause = |&id: &_| {
            let meets = |ends, given| edges.connecting_walk(NodeSet::of(id), ends, given).is_some();
            meets(indicators, modelled) && meets(partial, modelled - partial)
        };
        let in_file = |name: &str| Some(study.table().ok()?.find(name)?.visit()?.of.clone());
        let causes =
            (graph.variables() - modelled).iter().filter(is_cause).map(|id| graph.name(id));
        causes.map(|name| in_file(name).unwrap_or_else(|| name.to_owned())).unique().collect()
    }

    /// Whether all of `names` are in the model.
    pub(super) fn models(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.predictors.contains(name) || self.visits().contains(name))
    }

    /// The predictor whose reference level the user has named. No level is ever taken for one unasked,
    /// since the first in the alphabet is as likely to be the drug.
    pub(super) fn arm(&self, study: &Study) -> Result<Arm, TrialReason> {
        let (frame, reading) = (self.problem.frame, study.reading());
        let groups = self.predictors.iter().filter_map(|name| {
            let input = frame.input(name).ok()?;
            let is_by = study.estimand.as_ref()?.by().is_some();
            Some((name, &if is_by { input.levels() } else { input.categories() }?.labels))
        });
        let groups = groups.collect_vec();
        let &(first, levels) = groups.first().ok_or(TrialReason::NoArms)?;
        let named = groups.iter().filter_map(|&(name, levels)| {
            Some((name, levels, reading.columns.get(name)?.reference.as_ref()?))
        });
        let named = named.collect_vec();
        let Some(&(column, levels, level)) = named.first() else {
            return Err(TrialReason::NoReference { arm: first.clone(), levels: levels.to_vec() });
        };
        let names = || named.iter().map(|it| it.0.clone()).collect();
        require!(named.len() == 1 || column == first, TrialReason::SeveralReferences(names()));
        let place = data::find_level(levels, level).ok_or_else(|| TrialReason::EmptyReference {
            arm: column.clone(),
            level: level.clone(),
        })?;
        Ok(Arm { column: column.clone(), reference: levels[place].clone() })
    }

    /// With an `arm` it can give the reference-based estimates too.
    pub(super) fn fit(
        &self,
        arm: Option<&Arm>,
        most_work: f64,
        job: &Job,
    ) -> Result<TrialModel<'a>, Halt> {
        let mut problem = self.problem.clone();
        if let Some(Arm { column, reference }) = arm {
            let (rows, input) = (problem.frame.all(), problem.frame.input(column)?);
            let is_reference = |&row: &usize| {
                input.levels().is_some_and(|it| it.labels[usize::from(it.codes[row])] == *reference)
            };
            let row = rows.indices().find(is_reference).ok_or(TrialReason::NoArms)?;
            let mut predictors = problem.score.predictors.clone();
            let factors = predictors.iter_mut().flat_map(|it| &mut it.factors);
            for (_, feature) in factors.filter(|(name, _)| name == column) {
                let is_alone = feature.computed().is_none_or(|of| of.parts.len() == 1);
                require!(is_alone, TrialReason::ArmInAnExpression(column.clone()));
                *feature = Feature::raw(Arc::new(vec![feature.in_row(row); rows.len()]));
            }
            problem.as_reference = Some(predictors);
        }
        TrialModel::new(problem, most_work, job)
    }

    /// The same, for a jackknife.
    pub(super) fn fit_to_resample(
        &self,
        study: &Study,
        arm: Option<&Arm>,
        job: &Job,
    ) -> Result<TrialModel<'a>, Halt> {
        match &study.population.strata {
            Some(name) => Err(TrialReason::Strata(name.clone()).into()),
            None => self.fit(arm, MOST_WORK, job),
        }
    }

    /// MMRM with its own errors.
    pub(super) fn repeated_measures(&self, most_work: f64, job: &Job) -> Result<Trial, Halt> {
        require!(self.problem.frame.sampling().is_simple(), TrialReason::UnequalSampling);
        Ok(self.found(self.fit(None, most_work, job)?.repeated_measures(job)?))
    }

    pub(super) fn found(&self, mut estimates: Vec<Estimate>) -> Trial {
        let term = |it: &Estimate| self.problem.score.term(it.term_id);
        estimates.retain(|it| !term(it).is_some_and(super::cautions::rests_on_one_unit));
        Trial {
            visits: self.visits(),
            predictors: self.predictors.clone(),
            left_out: self.left_out.clone(),
            estimates,
            is_jackknifed: !self.problem.frame.sampling().is_simple(),
            is_doubted: false,
            reference_based: None,
        }
    }
}

/// The outcome's column, if the question is least squares on one number, and compares something.
fn linear_outcome(estimand: &Estimand, score: &Score, frame: &Frame) -> Option<String> {
    let outcome = estimand.outcomes().into_iter().exactly_one().ok()?;
    let (input, own) = (frame.input(&outcome).ok()?, score.outcomes.first()?);
    let is_linear = matches!(estimand, Estimand::Regression(_) | Estimand::Mean { .. })
        && score.predictors.len() > 1
        && score.traits().is_linear
        && input.categories().is_none();
    let mut values = score.seen.indices().map(|row| own.in_row(row).to_bits()).unique();
    (is_linear && values.nth(2).is_some()).then_some(outcome)
}

/// What the question makes of its `outcome`, such as its logarithm, made of another `visit` instead.
/// Nothing for a visit that is no number.
fn at_visit(
    score: &Score,
    outcome: &str,
    visit: &Input,
) -> Option<Result<DesignColumn, TrialReason>> {
    let (raw, name) = (visit.numbers()?, visit.name());
    let own = score.altered(outcome, None, |_| Feature::raw(raw.clone()));
    let offset = |row: usize| own.offset.as_ref().map_or(0.0, |it| it.in_row(row));
    let value = |row: usize| match raw[row].is_nan() {
        true => f64::NAN,
        false => own.outcomes[0].in_row(row) - offset(row),
    };
    let values = Vec::from_iter((0..raw.len()).map(value));
    let lacks = |(value, raw): (&f64, &f64)| !value.is_finite() && !raw.is_nan();
    Some(match values.iter().zip(raw.iter()).any(lacks) {
        true => Err(TrialReason::NoValueAt(name.to_owned())),
        false => Ok(DesignColumn::of(name, Feature::raw(Arc::new(values)), name.to_owned())),
    })
}
