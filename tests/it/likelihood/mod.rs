//! EM, data augmentation, imputation, and comparing and searching graphs.

mod commands;
mod comparison;
mod imputation;
mod laws;
mod limits;
mod models;
mod reference;
mod validation;
mod wording;

use std::path::{Path, PathBuf};

use lacuna::data::{ReadOptions, Table};
use lacuna::graph::{Graph, Preset};
use lacuna::job::Job;
use lacuna::notice::{FitNotice, FitReason, ModelNotice, ModelReason, Notice, Reason, Unsupported};
use lacuna::question::{Condition, Estimand, Estimate, Method};
use lacuna::study::{self, Analysis, Data, Study};

use crate::it::facts::why_withheld;

const ALL_THREE: [Method; 3] = [Method::Em, Method::Bayes, Method::Mi];

fn sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-data").join(name)
}

fn sample_table(name: &str) -> Table {
    lacuna::data::read(&sample_path(name), &ReadOptions::default(), &Job::default()).unwrap()
}

/// `graph` is graph text, or a preset's name with any columns after it. A `question` with a `~`
/// is a regression, and `y by g` has groups.
fn study_of(table: &Table, graph: &str, question: &str, methods: &[Method]) -> Study {
    let estimand = match question.split_once(" by ") {
        _ if question.contains('~') => Estimand::Regression(question.parse().unwrap()),
        Some((mean, by)) => Estimand::parse_mean(mean, Some(by.to_owned()), |_| false).unwrap(),
        None => Estimand::parse_mean(question, None, |_| false).unwrap(),
    };
    let mut study = Study {
        data: Some(Data::from_table(table.clone())),
        estimand: Some(estimand),
        ..Study::default()
    };
    study.options.methods = methods.to_vec();
    let mut words = graph.split(' ');
    study.graph = match words.next().unwrap().parse::<Preset>() {
        Ok(preset) => {
            let columns: Vec<String> = words.map(str::to_owned).collect();
            study::preset(&study, preset, Some(&columns[..]).filter(|columns| !columns.is_empty()))
                .unwrap()
                .graph
        }
        Err(_) => Graph::parse(graph).unwrap(),
    };
    study
}

fn run(study: &Study) -> Analysis {
    study::analyse(study, &Job::default()).unwrap()
}

#[track_caller]
fn answer<'a>(analysis: &'a Analysis, method: Method, term: &str) -> &'a Estimate {
    let Some(estimate) = analysis.estimate(method, term) else {
        panic!("no {method} estimate of {term}: {:?} {:?}", analysis.withheld, analysis.terms);
    };
    estimate
}

/// Why a method that gave no number did not, where a model is the cause.
#[track_caller]
fn reason(analysis: &Analysis, method: Method) -> &ModelReason {
    assert!(analysis.estimates.iter().all(|it| it.method != method), "{method} answered");
    match why_withheld(analysis, method) {
        Reason::Model(reason) => reason,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "{found} is not {expected}");
}

/// Within 3.5 standard errors, which a sound estimate misses once in two thousand.
#[track_caller]
fn assert_near_truth(estimate: &Estimate, truth: f64) {
    assert!(
        (estimate.estimate - truth).abs() < 3.5 * estimate.se,
        "{estimate:?} is far from {truth}"
    );
}

/// Whether a test of `variable` is what would leave these rows out.
fn narrows(rows: &Unsupported, variable: &str) -> bool {
    let condition: Condition = rows.filter.as_ref().unwrap().parse().unwrap();
    condition.tests.iter().all(|test| test.column == variable)
}
