//! The weighting estimators, against R, closed forms, numerical derivatives and known truths.

mod coverage;
pub mod designs;
mod edge_tests;
pub mod influence;
mod passes;
mod questions;
mod reference;
mod robust;
mod sensitivity;
mod shapes;
mod small_data;
mod small_groups;
mod support;
mod wording;

use std::path::Path;

use lacuna::data::ReadOptions;
use lacuna::job::Job;
use lacuna::notice::{FitReason, Reason};
use lacuna::question::{Estimate, Method};
use lacuna::study::{Analysis, Data, Overrides, Study};

const ADJUSTED: [Method; 4] = [Method::Regression, Method::Ipw, Method::Aipw, Method::Dr];

pub fn read(path: &str) -> Data {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    Data::read(&path, &ReadOptions::default(), &Job::default()).unwrap()
}

fn trial() -> Data {
    read("tests/fixtures/estimate/trial.csv")
}

/// `graph` is graph text or a preset with its columns, such as "mar: x,y". `question` is a
/// formula, or a mean with an optional " by g".
pub fn study(data: Data, graph: &str, question: &str) -> Study {
    let mut study = Study { data: Some(data), ..Study::default() };
    let mut overrides = Overrides::default();
    match graph.split_once(": ") {
        Some((preset, columns)) => {
            overrides.preset = Some(preset.parse().unwrap());
            overrides.columns = Some(columns.split(',').map(str::to_owned).collect());
        }
        None => study.graph = lacuna::graph::Graph::parse(graph).unwrap(),
    }
    match question.split_once(" by ") {
        _ if question.contains('~') => overrides.set("regress", question).unwrap(),
        Some((mean, by)) => {
            overrides.mean = Some(mean.to_owned());
            overrides.set("by", by).unwrap();
        }
        None => overrides.mean = Some(question.to_owned()),
    }
    overrides.set("methods", "complete-case,regression,ipw,aipw,dr").unwrap();
    overrides.apply(&mut study).unwrap();
    study
}

fn with_basis(mut study: Study, basis: &str) -> Study {
    study.options.response_basis = basis.parse().unwrap();
    study.options.outcome_basis = study.options.response_basis;
    study
}

pub fn narrowed(mut study: Study, filter: &str) -> Study {
    study.population.filter = Some(filter.parse().unwrap());
    study
}

pub fn analyse(study: &Study) -> Analysis {
    lacuna::study::analyse(study, &Job::default()).unwrap()
}

fn error(study: &Study) -> anyhow::Error {
    lacuna::study::analyse(study, &Job::default()).unwrap_err()
}

#[track_caller]
pub fn found<'a>(analysis: &'a Analysis, method: Method, term: &str) -> &'a Estimate {
    let estimate = analysis.estimate(method, term);
    estimate.unwrap_or_else(|| panic!("no {method} estimate of {term}: {:?}", analysis.withheld))
}

/// Why `method` gave no number at all.
#[track_caller]
fn reason(analysis: &Analysis, method: Method) -> &Reason {
    assert!(analysis.estimates.iter().all(|estimate| estimate.method != method));
    crate::it::facts::why_withheld(analysis, method)
}

#[track_caller]
fn fit_reason(analysis: &Analysis, method: Method) -> &FitReason {
    match reason(analysis, method) {
        Reason::Fit(reason) => reason,
        other => panic!("{method} was withheld for another kind of reason: {other:?}"),
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
