//! From a study to everything that the front ends show.

use anyhow::Result;

use super::bootstrap::{self, Bootstrap};
use super::{LikelihoodReport, Prepared, Study, cautions, disagreement, likelihood};
use crate::estimate::{Diagnostics, EdgeTest, OddsRatio, Pictures, describe_mechanism};
use crate::identify::Identification;
use crate::job::{Cancelled, Halt, Job, Unsupported};
use crate::question::{Estimand, Estimate, Method, Score, Term, Warning, Withheld};
use crate::text;

const MOST_LINES_NAMED: usize = 8;

#[derive(Clone, Debug)]
pub struct Analysis {
    /// The people in the population: rows, or the sum of their counts.
    pub rows: f64,
    pub identification: Identification,
    pub estimand: Option<Estimand>,
    /// What each method estimates, in the order of `estimates`.
    pub terms: Vec<Term>,
    /// The position in `terms` of the one to show when there is room for one.
    pub headline: usize,
    /// By method in the order asked for, then by term.
    pub estimates: Vec<Estimate>,
    pub withheld: Vec<Withheld>,
    /// Present when that is why weighting estimates are withheld.
    pub unsupported: Option<Unsupported>,
    /// First the terms behind the estimates, then the rest of the mechanism.
    pub odds_ratios: Vec<OddsRatio>,
    pub edge_tests: Vec<EdgeTest>,
    /// Present when response models were fitted for the question.
    pub diagnostics: Option<Diagnostics>,
    pub likelihood: LikelihoodReport,
    pub bootstrap: Option<Bootstrap>,
    pub warnings: Vec<Warning>,
}

impl Analysis {
    pub fn estimate(&self, method: Method, term: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.method == method && estimate.term == term)
    }

    /// The headline term by the most trusted method that the graph justifies.
    pub fn best(&self) -> Option<&Estimate> {
        let term = &self.terms.get(self.headline)?.label;
        Method::PREFERRED
            .iter()
            .filter_map(|&method| self.estimate(method, term))
            .find(|estimate| estimate.justified)
    }

    fn record(
        &mut self,
        method: Method,
        outcome: Result<Vec<Estimate>, Halt>,
    ) -> Result<(), Cancelled> {
        if let Err(Halt::Unsupported(rows)) = &outcome {
            self.unsupported.get_or_insert_with(|| rows.clone());
        }
        let is_left_out = |estimate: &Estimate| {
            self.terms
                .iter()
                .any(|term| term.label == estimate.term && cautions::rests_on_one_row(term))
        };
        match Halt::split(outcome)? {
            Ok(estimates) => {
                self.estimates.extend(estimates.into_iter().filter(|it| !is_left_out(it)))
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
    let prepared = study.prepare()?;
    let mut analysis = Analysis::start(study, &prepared);
    analysis.warnings = input_warnings(study, &prepared)?;
    let mut listed = Vec::new();
    if let Some(score) = &prepared.score {
        listed = add_weighting(&study.options.methods, &prepared, score, &mut analysis, true, job)?;
    }
    if let Some(mechanism) = &prepared.identification.full_law.mechanism {
        let report = Halt::split(describe_mechanism(mechanism, &listed, prepared.context(job)))?
            .unwrap_or_default();
        analysis.odds_ratios.extend(report.odds_ratios);
        analysis.warnings.extend(contradiction(&report.edge_tests));
        analysis.edge_tests = report.edge_tests;
    }
    likelihood::add(study, &prepared, &mut analysis, job)?;
    if let Some(score) = &prepared.score {
        analysis.warnings.extend(cautions::name_event(score));
        disagreement::check(study, &prepared, &mut analysis, job)?;
    }
    let place = |method: Method| study.options.methods.iter().position(|&asked| asked == method);
    analysis.estimates.sort_by_key(|estimate| place(estimate.method));
    analysis.withheld.sort_by_key(|withheld| place(withheld.method));
    if study.options.bootstrap > 0 {
        analysis.bootstrap = bootstrap::run(study, &prepared, &mut analysis, job)?;
    }
    Ok(analysis)
}

impl Analysis {
    /// The weighting estimates alone, with no odds ratios, tests or warnings about the input.
    pub(super) fn of_estimates(study: &Study, prepared: &Prepared, job: &Job) -> Result<Self> {
        let mut analysis = Self::start(study, prepared);
        add_weighting(
            &study.options.methods,
            prepared,
            prepared.require_score()?,
            &mut analysis,
            false,
            job,
        )?;
        Ok(analysis)
    }

    fn start(study: &Study, prepared: &Prepared) -> Self {
        Self {
            rows: prepared.frame.people(),
            identification: prepared.identification.clone(),
            estimand: study.estimand.clone(),
            terms: prepared.score.as_ref().map_or_else(Vec::new, |score| score.terms.clone()),
            headline: prepared.score.as_ref().map_or(0, |score| score.headline),
            estimates: Vec::new(),
            withheld: Vec::new(),
            unsupported: None,
            odds_ratios: Vec::new(),
            edge_tests: Vec::new(),
            diagnostics: None,
            likelihood: LikelihoodReport::default(),
            bootstrap: None,
            warnings: Vec::new(),
        }
    }
}

/// Returns the indicators whose odds ratios it has listed.
fn add_weighting(
    methods: &[Method],
    prepared: &Prepared,
    score: &Score,
    analysis: &mut Analysis,
    with_odds_ratios: bool,
    job: &Job,
) -> Result<Vec<String>, Cancelled> {
    analysis.warnings.extend(cautions::small_groups(&score.terms));
    if methods.contains(&Method::CompleteCase) {
        let justified = complete_cases_are_valid(prepared, score);
        let estimates = score.complete_case(&prepared.frame);
        let judge = |estimates: Vec<Estimate>| {
            estimates.into_iter().map(|estimate| Estimate { justified, ..estimate }).collect()
        };
        analysis.record(Method::CompleteCase, estimates.map(judge).map_err(Halt::from))?;
    }
    let mut adjusted = methods
        .iter()
        .copied()
        .filter(|&method| method != Method::CompleteCase && !method.uses_likelihood());
    let mut fitted = match prepared.fit(score, job) {
        Ok((_, fitted)) => fitted,
        Err(halt) => {
            job.check()?;
            adjusted.try_for_each(|method| analysis.record(method, Err(halt.clone())))?;
            return Ok(Vec::new());
        }
    };
    for method in adjusted {
        analysis.record(method, fitted.estimates(method, &score.terms))?;
    }
    if with_odds_ratios {
        analysis.odds_ratios = Halt::split(fitted.odds_ratios())?.unwrap_or_default();
    }
    let listed = fitted.indicators();
    let (mut diagnostics, warnings) = fitted.finish();
    if prepared.staged.is_some() {
        diagnostics.hazards.clear();
    }
    analysis.diagnostics = Some(diagnostics);
    let fresh: Vec<Warning> =
        warnings.into_iter().filter(|warning| !analysis.warnings.contains(warning)).collect();
    analysis.warnings.extend(fresh);
    Ok(listed)
}

/// Known response probabilities overrule the graph: unless they are all equal, rows were not
/// kept at random.
fn complete_cases_are_valid(prepared: &Prepared, score: &Score) -> bool {
    let frame = &prepared.frame;
    let chances =
        prepared.settings.response_probability.as_ref().and_then(|name| frame.input(name).ok());
    let is_even = chances
        .is_none_or(|chances| chances.levels().is_some_and(|levels| levels.labels.len() == 1));
    let by_graph =
        prepared.identification.estimand.as_ref().is_some_and(|answer| answer.complete_cases.valid);
    score.seen.len() == frame.all().len() || (by_graph && is_even)
}

pub(super) fn input_warnings(study: &Study, prepared: &Prepared) -> Result<Vec<Warning>> {
    let data = study.require_data()?;
    let (table, frame) = (data.table(), &prepared.frame);
    let mut warnings: Vec<Warning> =
        table.source().warnings.iter().map(|sentence| Warning::new("reading", sentence)).collect();
    if data.has_changed() {
        warnings.push(Warning::new(
            "data-changed",
            format!("{} has changed since the study was saved.", table.source().name),
        ));
    }
    warnings.extend(
        prepared
            .score
            .iter()
            .flat_map(|score| &score.aliased)
            .map(|sentence| Warning::new("aliased", sentence)),
    );
    for test in frame.subgroup() {
        let unknown =
            frame.people() - frame.masses().count_of(&frame.seeing(&[frame.input(&test.column)?]));
        let rows = text::counted(unknown, "row");
        let message = format!(
            "{} is unknown in {rows}, so {test} is estimated as a subgroup; only the complete-case analysis drops those rows.",
            test.column
        );
        warnings.push(Warning::new("subgroup", message));
    }
    if let Some((order, monotone)) =
        study.dropout_order().filter(|(_, monotone)| !monotone.breaking_rows.is_empty())
    {
        let rows = &monotone.breaking_rows;
        let mut lines: Vec<String> =
            rows.iter().take(MOST_LINES_NAMED).map(|&row| table.place(row)).collect();
        lines.extend((rows.len() > MOST_LINES_NAMED).then(|| "more".to_owned()));
        let (lines, order) = (text::list(lines), order.join(", "));
        if study.options.monotone {
            let message = format!(
                "Values after a missed visit, in the order {order}, are treated as missing: {lines}."
            );
            warnings.push(Warning::new("made-monotone", message));
        } else if monotone.is_nearly_dropout() {
            let message = format!(
                "The data are dropout in the order {order}, except that a value follows a missed visit on {lines}. \
                 Correct them, or use --monotone to treat those later values as missing, and the dropout methods apply."
            );
            warnings.push(Warning::new("nearly-monotone", message));
        }
    }
    Ok(warnings)
}

fn contradiction(tests: &[EdgeTest]) -> Option<Warning> {
    let mut rejected: Vec<&EdgeTest> = tests.iter().filter(|test| test.rejects()).collect();
    rejected.sort_by(|a, b| a.p.total_cmp(&b.p));
    let first = rejected.first()?;
    let others = if rejected.len() > 1 {
        format!(" (and {} more)", rejected.len() - 1)
    } else {
        String::new()
    };
    let message = format!(
        "The data contradict the graph: {} is associated with {}{others}. Some path is missing, though not necessarily that edge.",
        first.to, first.from
    );
    Some(Warning::new("edge-test", message))
}

/// The diagnostic pictures of the study's weights, or why it has none.
pub fn pictures(study: &Study, job: &Job) -> Result<Result<Pictures, String>> {
    let prepared = study.prepare()?;
    let fitted = prepared.fit(prepared.require_score()?, job);
    Ok(Halt::split(fitted.and_then(|(_, fitted)| fitted.pictures()))?)
}

/// For each row of the table, the weight that `method` gives it, on top of any count or sampling
/// weight; zero where it is not used. A weighted analysis of those rows reproduces the estimate.
pub fn row_weights(study: &Study, method: Method, job: &Job) -> Result<Vec<f64>> {
    anyhow::ensure!(
        method != Method::CompleteCase && !method.uses_likelihood(),
        "{method} has no weights; use ipw, dr, aipw or regression"
    );
    let prepared = study.prepare()?;
    let fitted = prepared.fit(prepared.require_score()?, job);
    let weights =
        fitted.and_then(|(_, mut fitted)| fitted.row_weights(method)).map_err(Halt::into_error)?;
    let mut by_table_row = vec![0.0; study.require_data()?.table().rows()];
    prepared.frame.origins().for_each(|(table_row, row)| by_table_row[table_row] = weights[row]);
    Ok(by_table_row)
}
