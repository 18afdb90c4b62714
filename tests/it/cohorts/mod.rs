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
    let data = crate::it::estimate::read("sample-data/nhefs.csv");
    let names = "sbp age wt71 sex smokeyrs cholesterol exercise smokeintensity".split(' ');
    let columns = names.map(|name| data.table().find(name).unwrap().clone()).collect();
    let mut all =
        Population::of(&data.table().with_columns(columns), "sbp ~ age + wt71 + sex").unwrap();
    let rows = 0..data.table().rows();
    let complete =
        Vec::from_iter(rows.filter(|&row| all.columns.iter().all(|it| !it[row].is_nan())));
    all.columns.iter_mut().for_each(|it| *it = complete.iter().map(|&row| it[row]).collect());
    all
}

/// As `lacuna estimate FILE` has it, with `--mean` or `--regress` and nothing else.
fn by_default(data: Data, question: &str) -> Study {
    let mut study = Study { data: Some(data), ..Study::default() };
    let mut overrides = Overrides::default();
    overrides.set(if question.contains('~') { "regress" } else { "mean" }, question).unwrap();
    overrides.apply(&mut study).unwrap();
    study
}
