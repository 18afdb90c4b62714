//! Imputation from full tables, when every variable is a category and the rows fill the cells.
//!
//! A *unit* is one way to complete a row, and a copy shares each row's people among its units. Sharing
//! them by their exact chances, and not at random, leads to the limit of infinitely many copies. Under
//! the recorded reading that is the maximum of the likelihood, and on an exact law it is the truth.

use std::collections::HashMap;

use super::guide::Guide;
use crate::fit::Basis;
use crate::fit::random::{Purpose, Stream, normalise};
use crate::fit::thresholds::ROWS_PER_COEFFICIENT;
use crate::job::{Cancelled, Job};
use crate::question::Frame;

const MOST_CELLS: usize = 4096;
const MOST_UNITS: usize = 100_000;
const MOST_ITERATIONS: usize = 20_000;
/// Shares of all the people that may still move: at the limit, and once a start is forgotten.
const CONVERGED: f64 = 1e-13;
const FORGOTTEN: f64 = 1e-4;
/// People that a drawn table adds for each level of a cell. They are shared as in the limit, so that they
/// pull it nowhere, but for a part that goes by the margin and keeps every level possible.
const PRIOR: f64 = 0.5;
const BY_THE_MARGIN: f64 = 0.05;

struct CellTable {
    levels: usize,
    /// For each unit with the variable observed: itself, and its cell and level as one index.
    seen: Vec<(usize, usize)>,
    /// For each set of units that differ in this variable alone: the first, the step between two, and its cell.
    gaps: Vec<(usize, usize, usize)>,
    cells: usize,
    /// By cell and level.
    prior: Vec<f64>,
}

pub(super) struct FullTables {
    /// Each unit's row in the frame.
    pub rows: Vec<usize>,
    /// For each target, its cells in the units whose rows miss it.
    pub cells: Vec<Vec<f64>>,
    /// The people of each unit in the limit.
    pub expected: Vec<f64>,
    pub sweeps: usize,
    /// Everybody in the first unit of their row.
    start: Vec<f64>,
    tables: Vec<CellTable>,
}

impl FullTables {
    /// Nothing when the data do not suit tables.
    pub(crate) fn new(
        guide: &Guide,
        frame: &Frame,
        basis: Basis,
        job: &Job,
    ) -> Result<Option<Self>, Cancelled> {
        let Some(mut tables) = Self::lay_out(guide, frame, basis) else { return Ok(None) };
        let even = |unit: usize| {
            frame.masses().count(tables.rows[unit]) / tables.units_of_row(unit) as f64
        };
        let mut expected: Vec<f64> = (0..tables.rows.len()).map(even).collect();
        for iteration in 1..=MOST_ITERATIONS {
            job.check()?;
            let before = expected.clone();
            tables.tables.iter().for_each(|table| table.share_out(&mut expected, None));
            let moved = expected
                .iter()
                .zip(before)
                .map(|(after, before)| (after - before).abs())
                .sum::<f64>()
                / frame.people();
            if moved > FORGOTTEN {
                tables.sweeps = 2 * iteration + 5;
            } else if moved < CONVERGED {
                break;
            }
        }
        for table in &mut tables.tables {
            let (chances, margin) = table.chances(&expected, None);
            let prior = |(chance, margin): (&f64, &f64)| {
                PRIOR * table.levels as f64 * (chance + BY_THE_MARGIN * (margin - chance))
            };
            table.prior = chances.iter().zip(margin.iter().cycle()).map(prior).collect();
        }
        Ok(Some(Self { expected, ..tables }))
    }

    fn units_of_row(&self, unit: usize) -> usize {
        let row = self.rows[unit];
        self.rows.partition_point(|&it| it <= row) - self.rows.partition_point(|&it| it < row)
    }

    fn lay_out(guide: &Guide, frame: &Frame, basis: Basis) -> Option<Self> {
        let levels = guide.inputs.iter().map(|input| {
            if basis == Basis::Saturated { input.levels() } else { input.categories() }
        });
        let levels: Vec<_> = levels.collect::<Option<_>>()?;
        let size = |input: usize| levels[input].labels.len();
        let cells = (0..guide.variables)
            .try_fold(1_usize, |cells, input| cells.checked_mul(size(input)))?;
        let is_law = frame.is_a_law();
        let is_supported = match basis {
            Basis::Saturated => true,
            Basis::Auto => is_law || frame.people() >= ROWS_PER_COEFFICIENT * cells as f64,
            Basis::Linear | Basis::Spline => false,
        };
        let is_drawn = guide.targets.iter().all(|&(input, _)| guide.parts(input).is_none());
        (is_supported && is_drawn && cells <= MOST_CELLS && frame.sampling().is_simple())
            .then_some(())?;
        let is_missing = |input: usize, row: usize| guide.inputs[input].column.is_missing(row);
        // Each unit's code for each input. Among a row's units, the last target changes fastest.
        let (mut rows, mut codes, mut start) = (Vec::new(), Vec::<Vec<u16>>::new(), Vec::new());
        for row in frame.all().indices() {
            let mut units = vec![Vec::from_iter(levels.iter().map(|levels| levels.codes[row]))];
            for &(input, _) in guide.targets.iter().filter(|(input, _)| is_missing(*input, row)) {
                let with = |unit: &Vec<u16>, level: usize| {
                    [&unit[..input], &[level as u16], &unit[input + 1..]].concat()
                };
                units = units
                    .iter()
                    .flat_map(|unit| (0..size(input)).map(move |level| with(unit, level)))
                    .collect();
            }
            start.extend(
                (0..units.len())
                    .map(|unit| if unit == 0 { frame.masses().count(row) } else { 0.0 }),
            );
            rows.resize(rows.len() + units.len(), row);
            codes.append(&mut units);
            (rows.len() <= MOST_UNITS).then_some(())?;
        }
        let (mut tables, mut cells) = (Vec::new(), Vec::new());
        for (place, (input, predictors)) in guide.targets.iter().enumerate() {
            let mut places = HashMap::new();
            let mut table = CellTable {
                levels: size(*input),
                seen: Vec::new(),
                gaps: Vec::new(),
                cells: 0,
                prior: Vec::new(),
            };
            let (mut own, values) = (Vec::new(), guide.inputs[*input].values());
            for (unit, (&row, codes)) in rows.iter().zip(&codes).enumerate() {
                let next = places.len();
                let cell = *places
                    .entry(Vec::from_iter(predictors.iter().map(|&other| codes[other])))
                    .or_insert(next);
                let level = usize::from(codes[*input]);
                if !is_missing(*input, row) {
                    table.seen.push((unit, cell * table.levels + level));
                    continue;
                }
                own.push(if guide.inputs[*input].categories().is_some() {
                    level as f64
                } else {
                    values[level]
                });
                let later =
                    guide.targets[place + 1..].iter().filter(|(other, _)| is_missing(*other, row));
                table.gaps.extend(
                    (level == 0)
                        .then(|| (unit, later.map(|&(other, _)| size(other)).product(), cell)),
                );
            }
            tables.push(CellTable { cells: places.len(), ..table });
            cells.push(own);
        }
        Some(Self { rows, cells, expected: Vec::new(), sweeps: 5, start, tables })
    }

    /// The people of each unit in one copy.
    pub(crate) fn draw(&self, seed: u64, copy: usize, job: &Job) -> Result<Vec<f64>, Cancelled> {
        let (mut people, mut stream) =
            (self.start.clone(), Stream::new(seed, Purpose::Imputation, copy));
        for _ in 0..self.sweeps {
            job.check()?;
            self.tables.iter().for_each(|table| table.share_out(&mut people, Some(&mut stream)));
        }
        Ok(people)
    }
}

impl CellTable {
    /// Each level's chance in each cell, drawn or as counted, and its share over all cells.
    fn chances(&self, people: &[f64], mut stream: Option<&mut Stream>) -> (Vec<f64>, Vec<f64>) {
        let (mut chances, mut margin) =
            (vec![0.0; self.cells * self.levels], vec![0.0; self.levels]);
        for &(unit, index) in &self.seen {
            chances[index] += people[unit];
            margin[index % self.levels] += people[unit];
        }
        let to_shares = |counts: &mut [f64]| {
            let total: f64 = counts.iter().sum();
            counts.iter_mut().for_each(|count| *count /= total);
        };
        to_shares(&mut margin);
        for (place, cell) in chances.chunks_exact_mut(self.levels).enumerate() {
            if let Some(stream) = &mut stream {
                let prior = &self.prior[place * self.levels..];
                cell.iter_mut()
                    .zip(prior)
                    .for_each(|(seen, prior)| *seen = stream.log_gamma(*seen + prior));
                normalise(cell);
            } else if cell.iter().all(|&seen| seen == 0.0) {
                cell.copy_from_slice(&margin);
            }
            to_shares(cell);
        }
        (chances, margin)
    }

    /// Shares the people who miss the variable among its levels: at random, or by their exact chances.
    fn share_out(&self, people: &mut [f64], mut stream: Option<&mut Stream>) {
        let (chances, _) = self.chances(people, stream.as_deref_mut());
        let mut drawn = vec![0.0; self.levels];
        for &(first, step, cell) in &self.gaps {
            let units = (0..self.levels).map(|level| first + level * step);
            let (total, chances) = (
                units.clone().map(|unit| people[unit]).sum::<f64>(),
                &chances[cell * self.levels..][..self.levels],
            );
            // A fraction of a person cannot be drawn, and is shared exactly.
            let whole = stream.as_mut().map_or(0.0, |stream| {
                stream.multinomial(total.floor(), chances, &mut drawn);
                total.floor()
            });
            for ((unit, drawn), chance) in units.zip(&drawn).zip(chances) {
                people[unit] = drawn + (total - whole) * chance;
            }
        }
    }
}
