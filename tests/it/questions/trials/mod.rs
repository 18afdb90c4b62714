//! Trials: MMRM, reference-based estimates, and shifts in two arms.

mod coverage;
mod departures;
mod guards;
mod reference;

use std::sync::Arc;

use lacuna::job::Job;
use lacuna::study::{self, Analysis, Data, Overrides, Study};

/// Three arms and four visits, with gaps, dropout, and two people who have no visit.
const TRIAL: &str = include_str!("../../../fixtures/questions/trial.csv");
const LONG: [(&str, &str); 2] = [("subject", "id"), ("visit", "week")];
const PLACEBO: (&str, &str) = ("reference", "arm=placebo");
const ADJUSTED: (&str, &str) = ("regress", "score.4 ~ arm + base");

fn open_with(file: &str, graph: Option<&str>, settings: &[(&str, &str)]) -> Study {
    let mut overrides = Overrides::default();
    settings.iter().for_each(|(name, value)| overrides.set(name, value).unwrap());
    let reading = overrides.reading(Default::default()).unwrap();
    let data = Data::from_bytes("d.csv", Arc::new(file.into()), &reading, &Job::default());
    super::asking(data.unwrap(), graph, settings)
}

fn open(file: &str, settings: &[(&str, &str)]) -> Study {
    open_with(file, None, settings)
}

/// The fixture, with these settings besides those that read it.
fn trial(settings: &[(&str, &str)]) -> Study {
    open(TRIAL, &[&LONG, settings].concat())
}

fn analyse(study: &Study) -> Analysis {
    study::analyse(study, &Job::default()).unwrap()
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() < tolerance, "{found} is not {wanted}");
}
