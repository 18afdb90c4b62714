//! `mr`, and the weighting of patterns under the recorded reading.

mod coverage;
mod laws;
mod multiple;
mod patterns;

use lacuna::data::{Column, Table};
use lacuna::study::{Analysis, Data, Overrides, Study};

use super::study;

fn with(mut study: Study, settings: &[(&str, &str)]) -> Study {
    let mut overrides = Overrides::default();
    settings.iter().for_each(|(name, value)| overrides.set(name, value).unwrap());
    overrides.apply(&mut study).unwrap();
    study
}

/// A study of a law. Each row ends with its chance, and the law is of so many `people`.
fn of_law(names: &str, rows: &[Vec<f64>], people: f64, graph: &str, question: &str) -> Study {
    let column = |(j, name): (usize, &str)| {
        let scale = if name == "n" { people } else { 1.0 };
        Column::numeric(name, rows.iter().map(|row| scale * row[j]).collect())
    };
    let columns = names.split(',').chain(["n"]).enumerate().map(column).collect();
    let mut study = study(Data::from_table(Table::new(columns).unwrap()), graph, question);
    study.population.counts = Some("n".into());
    study
}

/// The estimates alone, which is quicker than a whole analysis.
fn estimates(study: &Study) -> Analysis {
    lacuna::study::estimates(study, &lacuna::job::Job::default()).unwrap()
}

/// How far `method` is, in its worst term, from the ordinary analysis of the `full` law.
#[track_caller]
fn error(analysis: &Analysis, method: lacuna::question::Method, full: &Analysis) -> f64 {
    let truths = full.estimates.iter();
    let gaps = truths.map(|it| super::found(analysis, method, &it.term).estimate - it.estimate);
    gaps.map(f64::abs).reduce(f64::max).unwrap()
}
