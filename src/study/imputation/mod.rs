//! Completed copies of a study's data, in the long format of R's `mice`.

mod checks;

use std::io::Write;

use anyhow::{Result, ensure};

use self::checks::Checks;
use super::{Data, Study, likelihood};
use crate::data::{Column, CsvWriter, Table};
use crate::job::{Halt, Job};
use crate::likelihood::{ImputationReport, Imputations};
use crate::question::{Population, Score, Warning};
use crate::text;

const MOST_PEOPLE: f64 = 5e6;
const OWN_COLUMNS: [&str; 2] = [".imp", ".id"];

#[derive(Clone, Debug)]
pub struct Imputed {
    table: Table,
    /// The table's rows that are in the population.
    rows: Vec<usize>,
    /// A column of counts, which is left out since each person has a row.
    counts: Option<String>,
    values: Vec<Vec<Column>>,
    /// A line for each modelled node.
    pub model: Vec<String>,
    pub report: ImputationReport,
    pub warnings: Vec<Warning>,
}

/// Imputes the graph's variables under its mechanism, with a model that holds the terms of the
/// study's question. The inner error is why the graph or the data allow no valid imputations.
pub fn impute(study: &Study, job: &Job) -> Result<Result<Imputed, String>> {
    let prepared = study.prepare()?;
    let table = study.require_data()?.table();
    for name in OWN_COLUMNS {
        ensure!(
            table.find(name).is_none(),
            "the data already have a column named {name}, which the output needs for itself"
        );
    }
    ensure!(
        study.options.response_probability.is_none(),
        "imputation makes no use of --response-probability; put the variables that set it in the graph"
    );
    let blanks = study.options.monotone
        && study.dropout_order().is_some_and(|(_, monotone)| !monotone.breaking_rows.is_empty());
    ensure!(
        !blanks,
        "--monotone would replace observed values with imputed ones; impute without it"
    );
    let frame = &prepared.frame;
    if !prepared.identification.full_law.verdict.is_identified() && study.visits().is_none() {
        return Ok(Err(format!(
            "Imputations would not be valid. {}",
            prepared.identification.full_law.sentence
        )));
    }
    ensure!(
        frame.inputs().any(|input| input.column.missing() > 0),
        "no value of the graph's variables is missing, so there is nothing to impute"
    );
    let checks = match Halt::split(Checks::new(study, &job.quiet()))? {
        Ok(checks) => checks,
        Err(reason) => return Ok(Err(reason)),
    };
    let people = one_row_each(study)?;
    let frame = people.uncollapsed_frame()?;
    let score = study.estimand.as_ref().map(|estimand| Score::new(estimand, &frame)).transpose()?;
    let analysis = study.estimand.as_ref().zip(score.as_ref());
    let settings = likelihood::settings(&study.options);
    let Imputations { values, model, report, mut warnings } = match Halt::split(
        crate::likelihood::impute(&study.graph, &frame, analysis, &settings, job),
    )? {
        Ok(imputations) => imputations,
        Err(reason) => return Ok(Err(reason)),
    };
    if let Some(reason) = checks.misfit(&values, &frame, &job.quiet())? {
        return Ok(Err(reason));
    }
    match checks::of_question(study, &prepared, job)? {
        Ok(doubts) => warnings.extend(doubts),
        Err(reason) => return Ok(Err(reason)),
    }
    warnings.extend(super::analysis::input_warnings(study, &prepared)?);
    warnings.extend(checks.warnings);
    let is_left =
        |column: &&Column| column.missing() > 0 && study.graph.find(&column.name).is_none();
    let left = text::list(table.columns().iter().filter(is_left).map(|column| &column.name));
    if !left.is_empty() {
        warnings.push(Warning::new(
            "not-imputed",
            format!("Columns outside the graph keep their missing values: {left}."),
        ));
    }
    Ok(Ok(Imputed {
        table: people.require_data()?.table().clone(),
        rows: frame.origins().map(|(row, _)| row).collect(),
        counts: study.population.counts.clone(),
        values,
        model,
        report,
        warnings,
    }))
}

/// The study with each row repeated as often as its count says.
fn one_row_each(study: &Study) -> Result<Study> {
    let Some(name) = &study.population.counts else { return Ok(study.clone()) };
    let frame = study.uncollapsed_frame()?;
    ensure!(
        frame.people() <= MOST_PEOPLE,
        "the counts in {name} stand for more than {} people, too many to write a row for each",
        text::count(MOST_PEOPLE)
    );
    let mut rows = Vec::new();
    for (table_row, row) in frame.origins() {
        let count = frame.masses().count(row);
        ensure!(
            count.fract() == 0.0,
            "{name} has the count {count}, and fractions of a person cannot be imputed"
        );
        rows.extend(std::iter::repeat_n(table_row, count as usize));
    }
    let data = Data::from_table(study.require_data()?.table().take(&rows));
    Ok(Study {
        data: Some(data),
        population: Population { counts: None, ..study.population.clone() },
        ..study.clone()
    })
}

impl Imputed {
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The data as they are under `.imp` 0, then each completed copy; `.id` numbers the rows.
    pub fn write(&self, to: &mut dyn Write, job: &Job) -> Result<()> {
        let columns: Vec<&Column> = self
            .table
            .columns()
            .iter()
            .filter(|column| Some(&column.name) != self.counts.as_ref())
            .collect();
        let mut csv = CsvWriter::for_data(to);
        csv.row(OWN_COLUMNS.into_iter().chain(columns.iter().map(|column| column.name.as_str())))?;
        for (copy, imputed) in std::iter::once(&Vec::new()).chain(&self.values).enumerate() {
            let source = |column: &&Column| {
                imputed.iter().find(|values| values.name == column.name).map(|values| (values, 0..))
            };
            let mut sources: Vec<_> = columns.iter().map(source).collect();
            job.advance("Writing", copy as u64, self.values.len() as u64 + 1)?;
            let label = copy.to_string();
            for (id, &row) in self.rows.iter().enumerate() {
                job.check()?;
                csv.text(&label)?;
                csv.text(&(id + 1).to_string())?;
                for (column, source) in columns.iter().zip(&mut sources) {
                    match source.as_mut().filter(|_| column.is_missing(row)) {
                        Some((values, next)) => {
                            csv.cell(values, next.next().unwrap_or_default())?
                        }
                        None => csv.cell(column, row)?,
                    }
                }
                csv.end_row()?;
            }
        }
        Ok(csv.finish()?)
    }
}
