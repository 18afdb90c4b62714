//! Cox models and survival curves.

mod coverage;
mod gaps;
mod input;
mod reference;
mod shown;

use std::sync::Arc;

use lacuna::job::Job;
use lacuna::notice::{FitNotice, FollowUpNotice, Notice};
use lacuna::study::{self, Analysis, Data, Study};

/// From tests/reference/survival.R.
const COHORT: &str = include_str!("../../../fixtures/survival/cohort.csv");

/// `settings` are such as `survival=time,died;by=arm`.
fn open(file: &str, graph: Option<&str>, settings: &str) -> Study {
    let bytes = Arc::new(file.as_bytes().to_vec());
    let data = Data::from_bytes("d.csv", bytes, &Default::default(), &Job::default()).unwrap();
    let settings = Vec::from_iter(settings.split(';').map(|it| it.split_once('=').unwrap()));
    let mut study = super::asking(data, graph, &settings);
    study.roles.is_independent = true;
    study
}

fn try_analyse(file: &str, settings: &str) -> anyhow::Result<Analysis> {
    study::analyse(&open(file, None, settings), &Job::default())
}

#[track_caller]
fn analyse(file: &str, settings: &str) -> Analysis {
    try_analyse(file, settings).unwrap()
}

fn notices(analysis: &Analysis) -> Vec<&FollowUpNotice> {
    let own = analysis.warnings.iter().filter_map(|it| match it {
        Notice::Fit(FitNotice::FollowUp(notice)) => Some(notice),
        _ => None,
    });
    own.collect()
}

fn labels(analysis: &Analysis) -> Vec<&str> {
    analysis.terms.iter().map(|term| term.label.as_str()).collect()
}
