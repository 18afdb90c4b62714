//! Default settings on files with gaps in many columns: the recorded reading and the imputation route.

mod comparison;
mod coverage;
mod designs;
mod files;
mod headline;
mod reading;

use lacuna::study::{Data, Overrides, Study};

use self::designs::Population;

/// Real rows: systolic blood pressure and seven covariates.
fn nhefs() -> Population {
    let data = crate::it::estimate::read("tests/fixtures/cohorts/nhefs.csv");
    Population::of(data.table(), "sbp ~ age + wt71 + sex").unwrap()
}

/// As `lacuna estimate FILE` has it, with `--mean` or `--regress` and nothing else.
fn by_default(data: Data, question: &str) -> Study {
    let mut study = Study { data: Some(data), ..Study::default() };
    let mut overrides = Overrides::default();
    overrides.set(if question.contains('~') { "regress" } else { "mean" }, question).unwrap();
    overrides.apply(&mut study).unwrap();
    study
}
