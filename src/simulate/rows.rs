//! Drawing rows. Each chunk has its own random stream, so the thread count changes nothing, and
//! a longer sample begins with the shorter one.

use std::io::Write;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Simulator;
use super::equation::{NodeEquation, Noise};
use super::model::ColumnSource;
use crate::data::{Column, CsvWriter, MISSING_CODE, Table};
use crate::job::Job;
use crate::text;

/// The most rows times variables in a sample that is held in memory. CSV has no limit.
pub(crate) const MOST_CELLS: usize = 100_000_000;
const CHUNK: usize = 4096;
/// Chunks drawn at once while streaming.
const BATCH: usize = 16;

/// Names one sample among all that a model can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SampleSeed {
    pub seed: u64,
    /// Counts the samples of a repeated study.
    pub number: u64,
}

impl SampleSeed {
    pub(crate) fn first(seed: u64) -> Self {
        Self { seed, number: 0 }
    }

    pub(crate) fn stream(self, stream: u64) -> ChaCha8Rng {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.seed.to_le_bytes());
        key[8..16].copy_from_slice(&self.number.to_le_bytes());
        let mut random = ChaCha8Rng::from_seed(key);
        random.set_stream(stream);
        random
    }
}

/// The same rows after and before values went missing.
#[derive(Clone, Debug)]
pub(crate) struct SimulatedData {
    pub observed: Table,
    pub complete: Table,
}

/// A variable's values, and the same with NaN where they are missing.
#[derive(Clone, Default)]
struct Drawn {
    complete: Vec<f64>,
    observed: Vec<f64>,
}

impl Simulator {
    pub(crate) fn sample(&self, rows: usize, seed: SampleSeed, job: &Job) -> Result<SimulatedData> {
        let most = MOST_CELLS / self.variables.len();
        ensure!(
            (1..=most).contains(&rows),
            "a sample to analyse takes 1 to {} rows",
            text::count(most as f64)
        );
        self.tables(self.draw(&self.variables, rows, seed, job)?)
    }

    /// Streams the sample as CSV, and the complete data too if they have somewhere to go.
    pub(crate) fn write_csv(
        &self,
        rows: usize,
        seed: SampleSeed,
        observed: &mut dyn Write,
        mut complete: Option<&mut dyn Write>,
        job: &Job,
    ) -> Result<()> {
        let (chunks, wants_complete) = (rows.div_ceil(CHUNK), complete.is_some());
        let texts = |chunk: usize| -> Result<[Vec<u8>; 2]> {
            let sample = self.tables(self.chunk(&self.variables, chunk, rows, seed))?;
            let complete = wants_complete.then(|| csv(&sample.complete, chunk == 0));
            Ok([csv(&sample.observed, chunk == 0)?, complete.transpose()?.unwrap_or_default()])
        };
        for first in (0..chunks).step_by(BATCH) {
            job.advance("Simulating", (first * CHUNK) as u64, rows as u64)?;
            let batch = (first..chunks.min(first + BATCH)).into_par_iter().map(texts);
            for [seen, all] in batch.collect::<Result<Vec<_>>>()? {
                observed.write_all(&seen)?;
                complete.iter_mut().try_for_each(|complete| complete.write_all(&all))?;
            }
        }
        Ok(observed.flush()?)
    }

    /// Complete columns for some of the variables.
    pub(super) fn complete_columns(
        &self,
        variables: &[ColumnSource],
        rows: usize,
        seed: SampleSeed,
        job: &Job,
    ) -> Result<Vec<Column>> {
        let drawn = variables.iter().zip(self.draw(variables, rows, seed, job)?);
        Ok(drawn.map(|(v, drawn)| column(&self.equations[v.value], drawn.complete)).collect())
    }

    fn draw(
        &self,
        variables: &[ColumnSource],
        rows: usize,
        seed: SampleSeed,
        job: &Job,
    ) -> Result<Vec<Drawn>> {
        let chunk = |chunk| job.check().map(|()| self.chunk(variables, chunk, rows, seed));
        let chunks: Vec<Vec<Drawn>> =
            (0..rows.div_ceil(CHUNK)).into_par_iter().map(chunk).collect::<Result<_, _>>()?;
        let mut whole = vec![Drawn::default(); variables.len()];
        for chunk in chunks {
            for (whole, part) in whole.iter_mut().zip(chunk) {
                whole.complete.extend(part.complete);
                whole.observed.extend(part.observed);
            }
        }
        Ok(whole)
    }

    fn chunk(
        &self,
        variables: &[ColumnSource],
        chunk: usize,
        rows: usize,
        seed: SampleSeed,
    ) -> Vec<Drawn> {
        let mut random = seed.stream(chunk as u64);
        let mut drawn = vec![Drawn::default(); variables.len()];
        let grains: Vec<_> = variables.iter().map(|v| grain(&self.equations[v.value])).collect();
        let mut values = vec![0.0; self.equations.len()];
        for _ in 0..CHUNK.min(rows - chunk * CHUNK) {
            for (place, equation) in self.equations.iter().enumerate() {
                values[place] = equation.draw(|parent| values[parent], &mut random);
            }
            for ((variable, drawn), grain) in variables.iter().zip(&mut drawn).zip(&grains) {
                let value = values[variable.value];
                let value = grain.map_or(value, |steps| (value * steps).round() / steps + 0.0);
                let is_seen = variable.indicator.is_none_or(|indicator| values[indicator] == 1.0);
                drawn.complete.push(value);
                drawn.observed.push(if is_seen { value } else { f64::NAN });
            }
        }
        drawn
    }

    fn tables(&self, drawn: Vec<Drawn>) -> Result<SimulatedData> {
        let columns = self.variables.iter().zip(drawn).map(|(variable, drawn)| {
            let equation = &self.equations[variable.value];
            (column(equation, drawn.observed), column(equation, drawn.complete))
        });
        let (observed, complete) = columns.unzip();
        Ok(SimulatedData { observed: Table::new(observed)?, complete: Table::new(complete)? })
    }
}

/// The steps in one unit at which a number is recorded: a ten-thousandth of its noise or finer.
fn grain(equation: &NodeEquation) -> Option<f64> {
    let Noise::Normal { sd, .. } = equation.noise else { return None };
    let decimals = (4.0 - sd.log10().floor()).max(0.0);
    (decimals <= 20.0).then(|| 10_f64.powi(decimals as i32))
}

pub(super) fn column(equation: &NodeEquation, values: Vec<f64>) -> Column {
    let Some(levels) = equation.levels().filter(|levels| !levels.are_numbers) else {
        return Column::numeric(&equation.name, values);
    };
    let code = |value: &f64| if value.is_nan() { MISSING_CODE } else { *value as u16 };
    let column = Column::categorical(
        &equation.name,
        values.iter().map(code).collect(),
        levels.labels.clone(),
    );
    // A column may list only levels that occur, and taking its rows drops the others.
    column.take(&(0..values.len()).collect::<Vec<_>>())
}

fn csv(table: &Table, with_header: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut csv = CsvWriter::for_data(&mut bytes);
    csv.table(table, with_header)?;
    csv.finish()?;
    Ok(bytes)
}
