//! Filling each gap once from a regression. It exists to show why that is a mistake.

use anyhow::Result;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::data::{Column, Table, Values};
use crate::fit::extremes;

use crate::question::{Estimand, Formula, Frame, Population, Predictors, Score};
use crate::study::Study;

/// The columns of the study's question, each completed from the graph's fully observed variables:
/// a number by its prediction, and a binary value by one draw at its predicted chance.
pub(super) fn completed(study: &Study, random: &mut ChaCha8Rng) -> Result<Table> {
    let table = study.table()?;
    let mut names = study.asked().as_ref().map(Estimand::columns).unwrap_or_default();
    names.extend(study.population.tests().iter().map(|test| test.column.clone()));
    names.sort();
    names.dedup();
    let predictors = study.graph.names(study.graph.observed());
    let columns = names.iter().map(|name| filled(table, name, &predictors, random));
    Table::new(columns.collect::<Result<_>>()?)
}

fn filled(
    table: &Table,
    name: &str,
    predictors: &[String],
    random: &mut ChaCha8Rng,
) -> Result<Column> {
    let column = table.column(name)?;
    if column.missing() == 0 {
        return Ok(column.clone());
    }
    let variables = [predictors, &[name.to_owned()]].concat();
    let frame = Frame::uncollapsed(table, &variables, &[], &Population::default())?;
    let predictors = Predictors::plain(predictors);
    let regression = Estimand::Regression(Formula::new(name, predictors));
    let score = Score::new(&regression, &frame)?;
    let solution = score.solve(frame.masses(), &[(&score.seen, None)])?;
    let is_event = score.traits().models_an_event;
    let mut fill = |row: usize| match score.prediction(&solution, row) {
        chance if is_event => f64::from(random.random::<f64>() < chance),
        mean => mean,
    };
    let rows = 0..table.rows();
    Ok(match &column.values {
        Values::Numeric(values) => {
            let ends: [f64; 2] = extremes(values.iter().copied()).unwrap_or_default().into();
            let value = |row: usize| match (column.is_missing(row), is_event) {
                (false, _) => values[row],
                (true, false) => fill(row),
                (true, true) => ends[fill(row) as usize],
            };
            Column::numeric(name, rows.map(value).collect())
        }
        Values::Categorical { codes, levels } => {
            let code = |row| if column.is_missing(row) { fill(row) as u16 } else { codes[row] };
            Column::categorical(name, rows.map(code).collect(), levels.to_vec())
        }
    })
}
