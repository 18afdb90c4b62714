//! Rival graphs side by side: how well each fits, and the answer under each.

use itertools::{Itertools, iproduct};
use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::presets::preset_on;
use super::{Pinned, Prepared, Study, likelihood, second_looks};
use crate::fit::Basis;
use crate::fit::thresholds::GOOD_FIT;
use crate::graph::{Edge, EdgeKind, Graph, Preset};
use crate::identify::{Contradiction, FullLaw};
use crate::job::{Halt, Job};
use crate::likelihood::{GraphFit, RatioTest, ScoreScope};
use crate::notice::{Notice, Reason, StudyNotice, StudyReason, Witnesses};
use crate::question::{Estimand, Estimate, Method, TermId, Withheld};

#[derive(Clone, Debug)]
pub struct Comparison {
    pub rows: f64,
    pub estimand: Option<Estimand>,
    /// Lowest BIC first; those with no score last.
    pub models: Vec<Compared>,
    /// The answer under `icin`, of which every graph with an identified full law is a special case.
    pub reference: Answers,
    pub tests: Vec<NestedTest>,
    pub range: Option<EstimateRange>,
    /// Every score is conditional on a row's being in the file.
    pub is_truncated: bool,
    pub warnings: Vec<Notice>,
}

#[derive(Clone, Debug)]
pub struct Compared {
    pub name: String,
    pub graph: Graph,
    pub full_law: FullLaw,
    /// Or why the graph has no score.
    pub fit: Result<GraphFit, Reason>,
    /// From 1. Graphs that tie share a rank.
    pub rank: Option<usize>,
    /// Above the lowest.
    pub delta_bic: Option<f64>,
    /// The part of that which is owed to how often each pattern occurs. The rest is owed to the values.
    pub delta_bic_patterns: Option<f64>,
    pub ties_with: Vec<String>,
    /// Its edges that some other graph of the comparison lacks.
    pub differing_edges: Vec<String>,
    pub answers: Answers,
}

#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub estimates: Vec<Estimate>,
    pub withheld: Vec<Withheld>,
    /// The headline term by the most trusted method that the graph justifies.
    pub best: Option<Estimate>,
    /// Edges that the data call for, when they move `best`.
    pub contradiction: Option<Contradiction>,
    /// The shadows or instruments that `best` rests on, with their added assumption.
    pub witnesses: Option<Witnesses>,
    /// Present for a causal effect.
    pub adjustment: Option<crate::identify::Adjustment>,
    pub warnings: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NestedTest {
    pub smaller: String,
    pub larger: String,
    /// Or why the statistic would not be chi-squared.
    pub outcome: Result<RatioTest, Reason>,
}

/// The headline term over the graphs that fit well. It is no confidence interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EstimateRange {
    pub term: String,
    #[serde(skip)]
    pub term_id: TermId,
    pub within_bic: f64,
    /// The graphs that fit well, and those of them that give an estimate.
    pub graphs: usize,
    pub answered: usize,
    pub lowest: f64,
    pub highest: f64,
    /// The outermost ends of their 95% intervals.
    pub low: f64,
    pub high: f64,
}

impl Comparison {
    /// Estimates under each graph, ranks them, and adds what follows from seeing them together.
    pub(super) fn of(
        study: &Study,
        scored: Vec<(Pinned, Result<GraphFit, Reason>)>,
        scope: ScoreScope,
        job: &Job,
    ) -> Result<Self> {
        let (is_truncated, notes) = (scope.is_truncated, scope.notes());
        // Its imputations go before those of the estimates are drawn.
        drop(scope);
        let (mut models, count) = (Vec::new(), scored.len() as u64 + 1);
        for (Pinned { name, graph }, fit) in scored {
            job.advance("Estimating under each graph", models.len() as u64, count)?;
            models.push(Compared::new(name, &study.with_graph(graph), fit, job)?);
        }
        job.advance("Estimating under each graph", count - 1, count)?;
        let bic = |model: &Compared| model.fit.as_ref().map_or(f64::INFINITY, |fit| fit.bic);
        models.sort_by(|a, b| bic(a).total_cmp(&bic(b)));
        let first = models.first().context("there is no graph to compare")?;
        let (lowest, best) = (bic(first), study.with_graph(first.graph.clone()));
        let best_patterns = first.fit.as_ref().map_or(f64::NAN, |fit| fit.pattern_bic);
        for place in 0..models.len() {
            let Ok(fit) = &models[place].fit else { continue };
            let ties =
                |other: &Compared| other.fit.as_ref().is_ok_and(|other| other.ties_with(fit));
            let rank = models.iter().position(ties).map(|first| first + 1);
            let others = models.iter().positions(ties).filter(|&other| other != place);
            let ties_with = others.map(|other| models[other].name.clone()).collect();
            let delta_bic = Some(rank.map_or(fit.bic, |rank| bic(&models[rank - 1])) - lowest);
            let delta_bic_patterns = Some(fit.pattern_bic - best_patterns);
            let model = &mut models[place];
            model.delta_bic_patterns = delta_bic_patterns;
            (model.rank, model.ties_with, model.delta_bic) = (rank, ties_with, delta_bic);
        }
        let prepared = best.prepare()?;
        let mut comparison = Self {
            rows: prepared.frame.people(),
            estimand: study.estimand.clone(),
            reference: Answers::of(&best.with_preset(preset_on(&best.graph, Preset::Icin)?), job)?,
            tests: Vec::new(),
            range: range(&models),
            is_truncated,
            warnings: super::cautions::about_the_input(&best, &prepared)?,
            models,
        };
        comparison.warnings.extend(notes);
        comparison.warnings.extend(misfit(&comparison.models[0]));
        comparison.keep(usize::MAX);
        Ok(comparison)
    }

    /// Keeps the first `count` models, and relates them to each other.
    pub(super) fn keep(&mut self, count: usize) {
        self.models.truncate(count);
        let edges: Vec<Vec<String>> =
            self.models.iter().map(|model| edge_labels(&model.graph)).collect();
        for (model, own) in self.models.iter_mut().zip(&edges) {
            let differs = |edge: &&String| edges.iter().any(|other| !other.contains(edge));
            model.differing_edges = own.iter().filter(differs).cloned().collect();
        }
        let test = |(inner, outer): (&Compared, &Compared)| {
            let outcome = inner.fit.as_ref().ok()?.test_within(outer.fit.as_ref().ok()?)?;
            Some(NestedTest { smaller: inner.name.clone(), larger: outer.name.clone(), outcome })
        };
        self.tests = iproduct!(&self.models, &self.models).filter_map(test).collect();
    }
}

impl Compared {
    fn new(name: String, study: &Study, fit: Result<GraphFit, Reason>, job: &Job) -> Result<Self> {
        Ok(Self {
            name,
            graph: study.graph.clone(),
            full_law: study.identify_by_rules().full_law,
            fit,
            rank: None,
            delta_bic: None,
            delta_bic_patterns: None,
            ties_with: Vec::new(),
            differing_edges: Vec::new(),
            answers: Answers::of(study, job)?,
        })
    }
}

impl Answers {
    fn of(study: &Study, job: &Job) -> Result<Self> {
        if study.estimand.is_none() {
            return Ok(Self::default());
        }
        let (prepared, job) = (study.prepare()?, job.quiet());
        let analysis = super::estimates(study, &job)?;
        let best = analysis.best().cloned();
        let witnesses = best.as_ref().and(analysis.witnesses()).cloned();
        let moved = best.as_ref().map(|best| {
            second_looks::contradiction_of(study, &prepared, analysis.route.as_ref(), best, &job)
        });
        Ok(Self {
            witnesses,
            adjustment: study.adjustment(),
            contradiction: moved.transpose()?.flatten(),
            estimates: analysis.estimates,
            withheld: analysis.withheld,
            best,
            warnings: analysis.warnings,
        })
    }
}

/// Scores `graphs` on the study's rows and answers its question under each, by the study's
/// methods; the default ones are joined by `em` where it is quick. The study's own graph plays no part.
pub fn compare(study: &Study, graphs: &[Pinned], job: &Job) -> Result<Comparison> {
    ensure!(!graphs.is_empty(), "there is no graph to compare");
    let mut study = study.clone();
    let variables = |graph: &Graph| BTreeSet::from_iter(graph.variable_names());
    let first = study.with_graph(graphs[0].graph.clone());
    let is_alike = |graph: &&Graph| variables(graph) == variables(&first.graph);
    let alike = graphs.iter().map(|pinned| &pinned.graph).filter(is_alike);
    let mut scope = exact_scope(&first).with_context(|| graphs[0].name.clone())?;
    if !scope.affords(alike, job)? {
        scope = averaged(&first, scope, job)?;
    } else if study.options.methods == Method::DEFAULT {
        study.options.methods.push(Method::Em);
    }
    let mut scored = Vec::new();
    for pinned @ Pinned { name, graph } in graphs {
        job.advance("Comparing", scored.len() as u64, graphs.len() as u64)?;
        let own = study.with_graph(graph.clone());
        let prepared = own.prepare().with_context(|| name.clone())?;
        let fit = if !is_alike(&graph) {
            Err(StudyReason::OtherVariables { first: graphs[0].name.clone() }.into())
        } else if !prepared.identification.full_law.verdict.is_identified()
            && (own.visits().is_none() || graph.is_recorded())
        {
            Err(prepared.identification.full_law.why.clone().into())
        } else {
            Halt::split(scope.fit(graph, job))?
        };
        scored.push((pinned.clone(), fit));
    }
    Comparison::of(&study, scored, scope, job)
}

pub(super) fn exact_scope(study: &Study) -> Result<ScoreScope> {
    let adds_terms = likelihood::settings(&study.options).adds_terms;
    ScoreScope::new(&study.prepare()?.frame, &study.graph, adds_terms, study.options.truncated)
}

/// `scope` with the study's variables imputed under MAR, for data too wide to sum over.
pub(super) fn averaged(study: &Study, scope: ScoreScope, job: &Job) -> Result<ScoreScope> {
    let mut prepared = study.with_preset(preset_on(&study.graph, Preset::Mar)?).prepare()?;
    let guide = prepared.identification.full_law.mechanism.clone().unwrap_or_default();
    let imputer =
        |prepared: &Prepared| prepared.context(job).imputer(&guide, prepared.estimand.as_ref());
    // Copies of tables differ in their counts, and a score needs them to differ in their cells.
    if imputer(&prepared)?.has_limit() {
        prepared.settings.imputation.basis = Basis::Linear;
    }
    Ok(scope.averaged_over(imputer(&prepared)?, job)?)
}

/// With a bidirected edge's ends in alphabetical order, so that equal edges read alike in any graph.
fn edge_labels(graph: &Graph) -> Vec<String> {
    let label = |edge: Edge| {
        let (from, to) = (graph.name(edge.from), graph.name(edge.to));
        match edge.kind {
            EdgeKind::Bidirected => format!("{} <-> {}", from.min(to), from.max(to)),
            _ => graph.edge_label(edge),
        }
    };
    graph.edges().map(label).collect()
}

fn range(models: &[Compared]) -> Option<EstimateRange> {
    let good = || models.iter().filter(|model| model.delta_bic.is_some_and(|gap| gap <= GOOD_FIT));
    let estimates: Vec<&Estimate> =
        good().filter_map(|model| model.answers.best.as_ref()).collect();
    let extreme = |value: fn(&Estimate) -> f64, pick: fn(f64, f64) -> f64| {
        estimates.iter().map(|estimate| value(estimate)).reduce(pick)
    };
    Some(EstimateRange {
        term: estimates.first()?.term.clone(),
        term_id: estimates[0].term_id,
        within_bic: GOOD_FIT,
        graphs: good().count(),
        answered: estimates.len(),
        lowest: extreme(|estimate| estimate.estimate, f64::min)?,
        highest: extreme(|estimate| estimate.estimate, f64::max)?,
        low: extreme(|estimate| estimate.low, f64::min)?,
        high: extreme(|estimate| estimate.high, f64::max)?,
    })
}

fn misfit(best: &Compared) -> Option<Notice> {
    let fit = best.fit.as_ref().ok().filter(|fit| fit.deviance_p.is_some_and(|p| p < 0.01))?;
    Some(StudyNotice::Misfit { deviance: fit.deviance?, freedom: fit.deviance_df? }.into())
}
