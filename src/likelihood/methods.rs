//! `em` and `bayes` for one question, on one model.

use serde::Serialize;

use super::bayes::{self, BayesReport};
use super::em::{self, EmReport};
use super::model::{CodedSample, JointModel, ModelSettings, Structure, TableUse};
use super::target::{Target, used_as_levels};
use crate::graph::Graph;
use crate::job::{Cancelled, Halt, Job};
use crate::notice::{ModelLine, ModelNotice, ModelReason, Notice, Reason};
use crate::question::{Estimand, Estimate, Frame, Method, Score, Withheld};

/// A question, with a frame that holds every variable of the graph.
#[derive(Clone, Copy)]
pub(crate) struct ModelProblem<'a> {
    pub graph: &'a Graph,
    pub frame: &'a Frame,
    pub estimand: &'a Estimand,
    pub score: &'a Score,
    pub settings: ModelSettings,
}

/// A method has a report exactly when it has estimates.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ModelDiagnostics {
    /// A line for each modelled node.
    pub model: Vec<ModelLine>,
    pub em: Option<EmReport>,
    pub bayes: Option<BayesReport>,
}

impl ModelDiagnostics {
    /// For a method whose estimates have been withheld after all.
    pub(crate) fn forget(&mut self, method: Method) {
        self.em.take_if(|_| method == Method::Em);
        self.bayes.take_if(|_| method == Method::Bayes);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Results {
    pub estimates: Vec<Estimate>,
    pub withheld: Vec<Withheld>,
    pub warnings: Vec<Notice>,
    pub diagnostics: ModelDiagnostics,
}

/// Runs those of `methods` that use the likelihood.
pub(crate) fn estimate(
    problem: ModelProblem,
    methods: &[Method],
    job: &Job,
) -> Result<Results, Cancelled> {
    let methods: Vec<Method> =
        methods.iter().copied().filter(|method| method.uses_likelihood()).collect();
    let mut results = Results::default();
    if !methods.is_empty()
        && let Err(halt) = results.run(problem, &methods, job)
    {
        let reason = halt.reason()?;
        for &method in &methods {
            let has_answer = results.estimates.iter().any(|estimate| estimate.method == method);
            if !has_answer && results.withheld.iter().all(|withheld| withheld.method != method) {
                results.withheld.push(Withheld { method, reason: reason.clone() });
            }
        }
    }
    results.estimates.sort_by_key(|estimate| estimate.method);
    results.withheld.sort_by_key(|withheld| withheld.method);
    Ok(results)
}

impl Results {
    /// A halt applies to every method that has not answered yet.
    fn run(&mut self, problem: ModelProblem, methods: &[Method], job: &Job) -> Result<(), Halt> {
        let ModelProblem { graph, frame, estimand, score, settings } = problem;
        let structure = Structure::of(graph);
        let sample =
            CodedSample::new(frame, &structure.variables, &used_as_levels(estimand, frame))?;
        let target = Target::new(&sample, frame, estimand, score)?;
        let needs = target.needs()?;
        let build = |tables| {
            JointModel::new(&sample, &structure, &needs, ModelSettings { tables, ..settings }, job)
        };
        let model = build(settings.tables)?;
        self.diagnostics.model = model.describe(&sample);
        if methods.contains(&Method::Em) {
            let mut fit = em::fit(&model, &target, job);
            if matches!(fit, Err(Halt::Withheld(Reason::Model(ModelReason::FlatLikelihood { .. }))))
                && settings.tables == TableUse::WhereSupported
                && model.has_tables()
            {
                let plainer = build(TableUse::Never)?;
                if methods == [Method::Em] {
                    self.diagnostics.model = plainer.describe(&sample);
                }
                fit = em::fit(&plainer, &target, job).map(|mut fit| {
                    fit.warnings.push(ModelNotice::SparseTables.into());
                    fit
                });
            }
            let outcome = fit.map(|fit| {
                self.warnings.extend(fit.warnings);
                (fit.estimates, fit.report)
            });
            self.diagnostics.em = self.record(Method::Em, outcome)?;
        }
        self.warnings.extend(target.warnings());
        if methods.contains(&Method::Bayes) {
            self.diagnostics.bayes =
                self.record(Method::Bayes, bayes::fit(&model, &target, settings, job))?;
        }
        Ok(())
    }

    fn record<R>(
        &mut self,
        method: Method,
        outcome: Result<(Vec<Estimate>, R), Halt>,
    ) -> Result<Option<R>, Cancelled> {
        match Halt::split(outcome)? {
            Ok((estimates, report)) => {
                self.estimates.extend(estimates);
                Ok(Some(report))
            }
            Err(reason) => {
                self.withheld.push(Withheld { method, reason });
                Ok(None)
            }
        }
    }
}
