//! Each row's weight, for an analysis in R or Stata.

use std::io::Write;

use anyhow::{Context, Result, ensure};

use crate::data::{Column, CsvWriter, Values};
use crate::job::{Cancelled, Job};
use crate::notice::{Notice, StudyNotice};
use crate::question::{Method, Withheld};
use crate::study::{self, Analysis, Study};

/// The whole weight of every row of the data, counts and sampling weights included. The ordinary
/// analysis of the rows, with these weights, gives the method's estimate.
pub(crate) struct Weights {
    study: Study,
    id: Option<Column>,
    pub columns: Vec<(Method, Vec<f64>)>,
    /// The study's weighting methods that have no weights here.
    pub withheld: Vec<Withheld>,
    /// Those of the analysis, which hold for whatever is done with its weights.
    pub warnings: Vec<Notice>,
}

impl Weights {
    /// For each weighting method of the study. `id` names a column to copy, to join on.
    pub(crate) fn new(study: &Study, id: Option<&str>, job: &Job) -> Result<Self> {
        let table = study.table()?;
        let id = id.map(|name| table.require(name)).transpose()?;
        study.prepare()?.require_score()?;
        let mut study = study.clone();
        study.options.bootstrap = 0;
        study.options.methods.retain(|method| method.follows_a_route());
        ensure!(
            !study.options.methods.is_empty(),
            "only ipw, dr, mr, aipw and regression have weights; add one to the methods"
        );
        let analysis = study::analyse_without_rival(&study, job)?;
        let contradiction =
            analysis.contradiction().map(|it| StudyNotice::Contradicted(it.clone().into()).into());
        let Analysis { mut withheld, mut warnings, .. } = analysis;
        warnings.splice(0..0, contradiction);
        let design = design_weights(&study)?;
        let mut columns = Vec::new();
        for &method in &study.options.methods {
            if withheld.iter().any(|withheld| withheld.method == method) {
                continue;
            }
            // Adding zero keeps a negative weight outside a subgroup from printing as -0.
            let weighted =
                |own: Vec<f64>| own.iter().zip(&design).map(|(a, b)| a * b + 0.0).collect();
            match study::row_weights(&study, method, job) {
                Ok(own) => columns.push((method, weighted(own))),
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => withheld.push(Withheld { method, reason: error.into() }),
            }
        }
        if let Some(first) = withheld.first().filter(|_| columns.is_empty()) {
            return Err(first.reason.clone()).context("there are no weights");
        }
        Ok(Self { id: id.cloned(), study, columns, withheld, warnings })
    }

    pub(crate) fn write(&self, to: &mut dyn Write) -> Result<()> {
        let table = self.study.table()?;
        let mut csv = CsvWriter::for_spreadsheet(to);
        let ids = self.id.iter().map(|column| column.name.clone());
        let weights = self.columns.iter().map(|(method, _)| format!("weight_{method}"));
        csv.row(ids.chain(["source_row", "source_line"].map(str::to_owned)).chain(weights))?;
        for row in 0..table.rows() {
            self.id.iter().try_for_each(|column| csv.cell(column, row))?;
            [row + 1, table.line(row)].iter().try_for_each(|place| csv.text(&place.to_string()))?;
            self.columns.iter().try_for_each(|(_, weights)| csv.number(weights[row]))?;
            csv.end_row()?;
        }
        Ok(csv.finish()?)
    }
}

/// Each row's count times its sampling weight, and zero outside a subgroup.
fn design_weights(study: &Study) -> Result<Vec<f64>> {
    let (table, population) = (study.table()?, &study.population);
    let mut weights = vec![1.0; table.rows()];
    for column in
        population.counts.iter().chain(&population.weights).filter_map(|name| table.find(name))
    {
        if let Values::Numeric(amounts) = &column.values {
            weights.iter_mut().zip(amounts.iter()).for_each(|(weight, amount)| *weight *= amount);
        }
    }
    for test in population.subgroup(table) {
        let outcomes = test.outcomes(table.column(&test.column)?)?;
        weights.iter_mut().zip(outcomes).for_each(|(weight, is)| *weight *= f64::from(is == 1));
    }
    Ok(weights)
}
