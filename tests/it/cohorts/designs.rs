//! Resampling the complete rows of a population, and deleting values by a known mechanism.
//!
//! | design | what goes missing |
//! |---|---|
//! | a | 30% of the outcome, by the next two columns, which stay complete |
//! | b | as a, and 0.1% to 5% of every covariate, by chance |
//! | c | 5% to 25% of every column, by the true values of two others |
//! | d | nine patterns in 60% of rows, each by the values that it leaves: Rubin's MAR |
//! | e | as b, and blocks of columns together, as when a form is skipped |

use lacuna::data::{Column, Table, Values};
use lacuna::fit::expit;
use lacuna::graph::Reading;
use lacuna::study::{Data, Overrides, Study};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const BY_CHANCE: [f64; 7] = [0.02, 0.05, 0.01, 0.005, 0.03, 0.001, 0.04];
const BY_TRUE_VALUES: [f64; 8] = [0.25, 0.15, 0.10, 0.20, 0.05, 0.12, 0.08, 0.18];
/// Columns, counted from the end where negative, and how often the pattern is offered.
const PATTERNS: [(&[isize], f64); 9] = [
    (&[0], 0.30),
    (&[0, 1], 0.10),
    (&[0, 3, 4], 0.10),
    (&[1], 0.10),
    (&[2], 0.10),
    (&[2, 3], 0.08),
    (&[1, -1], 0.08),
    (&[4, -2], 0.07),
    (&[-1], 0.07),
];
const BLOCKS: [(&[isize], f64); 2] = [(&[2, 3], 0.10), (&[0, -1, -2], 0.08)];

/// Five to eight complete columns, the outcome first.
pub struct Population {
    pub names: Vec<String>,
    pub columns: Vec<Vec<f64>>,
    /// The regression, whose first slope is scored.
    pub formula: String,
}

pub struct Design<'a> {
    population: &'a Population,
    letter: char,
    /// For each column, or in d each pattern, each row's chance of it.
    chances: Vec<Vec<f64>>,
}

fn standardised(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance =
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean) / variance.sqrt()).collect()
}

/// Chances that are logistic in `scores`, and average `rate`.
fn at_rate(scores: &[f64], rate: f64) -> Vec<f64> {
    let at = |shift: f64| scores.iter().map(move |score| expit(shift + score));
    let (mut low, mut high) = (-20.0_f64, 20.0);
    while high - low > 1e-9 {
        let middle = low.midpoint(high);
        if at(middle).sum::<f64>() < rate * scores.len() as f64 {
            low = middle
        } else {
            high = middle
        }
    }
    at(low).collect()
}

impl Population {
    /// Nothing if a column is not numeric.
    pub fn of(table: &Table, formula: &str) -> Option<Self> {
        let numbers = |column: &Column| match &column.values {
            Values::Numeric(values) => Some(values.to_vec()),
            Values::Categorical { .. } => None,
        };
        Some(Self {
            names: table.columns().iter().map(|column| column.name.clone()).collect(),
            columns: table.columns().iter().map(numbers).collect::<Option<_>>()?,
            formula: formula.to_owned(),
        })
    }

    pub fn design(&self, letter: char) -> Design<'_> {
        let (width, rows) = (self.columns.len(), self.columns[0].len());
        let outcome = standardised(&self.columns[0]);
        // Turned so that all of them push the outcome the same way.
        let driver = |column: &Vec<f64>| {
            let own = standardised(column);
            let sign = own.iter().zip(&outcome).map(|(a, b)| a * b).sum::<f64>().signum();
            own.into_iter().map(|value| sign * value.clamp(-2.5, 2.5)).collect()
        };
        let drivers: Vec<Vec<f64>> = self.columns.iter().map(driver).collect();
        let by = |first: usize, second: usize, rate: f64| {
            at_rate(
                &Vec::from_iter(
                    (0..rows).map(|row| 0.7 * drivers[first][row] + 0.4 * drivers[second][row]),
                ),
                rate,
            )
        };
        let of_pattern = |(pattern, _): &(&[isize], f64)| {
            let left =
                || (0..width).filter(|&column| pattern.iter().all(|&it| self.place(it) != column));
            let sums: Vec<f64> =
                (0..rows).map(|row| left().map(|column| drivers[column][row]).sum()).collect();
            at_rate(&standardised(&sums), 0.6)
        };
        let of_column = |column: usize| match (letter, column) {
            ('c', 0) => by(1, 2, BY_TRUE_VALUES[0]),
            ('c', _) => by(
                if column % 2 == 1 { 0 } else { column - 1 },
                column % (width - 1) + 1,
                BY_TRUE_VALUES[column],
            ),
            (_, 0) => by(1, 2, 0.3),
            _ => vec![if letter == 'a' { 0.0 } else { BY_CHANCE[column - 1] }; rows],
        };
        let chances = match letter {
            'd' => PATTERNS.iter().map(of_pattern).collect(),
            _ => (0..width).map(of_column).collect(),
        };
        Design { population: self, letter, chances }
    }

    fn place(&self, column: isize) -> usize {
        column.rem_euclid(self.columns.len() as isize) as usize
    }

    /// The mean and then the regression, on these columns, with default settings.
    pub fn studies(&self, columns: Vec<Vec<f64>>, reading: Option<Reading>) -> [Study; 2] {
        let columns =
            self.names.iter().zip(columns).map(|(name, values)| Column::numeric(name, values));
        let data =
            Data::from_table(Table::new(columns.collect()).expect("the columns are equally long"));
        [("mean", &self.names[0]), ("regress", &self.formula)].map(|(name, question)| {
            let mut study = Study { data: Some(data.clone()), ..Study::default() };
            let mut overrides = Overrides::default();
            for (name, value) in
                reading.map(|it| ("reading", it.name())).into_iter().chain([(name, &**question)])
            {
                overrides.set(name, value).expect("these are settings");
            }
            overrides.apply(&mut study).expect("the question is about the population's columns");
            study
        })
    }
}

impl Design<'_> {
    pub fn sample(&self, rows: usize, seed: u64) -> Vec<Vec<f64>> {
        let population = self.population;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream((rows as u64) << 8 | u64::from(self.letter));
        let mut columns = vec![Vec::with_capacity(rows); population.columns.len()];
        for _ in 0..rows {
            let row = random.random_range(0..population.columns[0].len());
            let mut gone: Vec<usize> = Vec::new();
            let mut blank =
                |pattern: &[isize]| gone.extend(pattern.iter().map(|&it| population.place(it)));
            if self.letter == 'd' {
                let mut left: f64 = random.random();
                let offered = PATTERNS
                    .iter()
                    .position(|(_, share)| {
                        left -= share;
                        left < 0.0
                    })
                    .unwrap_or(0);
                if random.random_bool(self.chances[offered][row]) {
                    blank(PATTERNS[offered].0);
                }
            } else {
                (0..columns.len())
                    .filter(|&it| random.random_bool(self.chances[it][row]))
                    .for_each(|it| blank(&[it as isize]));
            }
            BLOCKS
                .iter()
                .filter(|(_, rate)| self.letter == 'e' && random.random_bool(*rate))
                .for_each(|(block, _)| blank(block));
            for (place, column) in columns.iter_mut().enumerate() {
                column.push(if gone.contains(&place) {
                    f64::NAN
                } else {
                    population.columns[place][row]
                });
            }
        }
        columns
    }

    /// Design c depends on true values, and is analysed so.
    pub fn reading(&self) -> Option<Reading> {
        (self.letter == 'c').then_some(Reading::TrueValues)
    }
}
