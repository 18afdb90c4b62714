//! Laws with a known truth, written out here so that they share nothing with the product.

use lacuna::data::{Column, Table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Scenario 2 of Nabi, Bhattacharya and Shpitser (2020): every variable is missing not at random.
pub const SCENARIO_2: &str =
    "dag { x1 -> x2 -> x3; x3 -> R_x1; x1 -> R_x2; x1 -> R_x3; x2 -> R_x3; R_x3 -> R_x2 -> R_x1 }";

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// One, with these log odds.
    pub fn coin(&mut self, log_odds: f64) -> f64 {
        f64::from(self.0.random::<f64>() < expit(log_odds))
    }

    /// The value, unless it goes missing, with these log odds.
    pub fn hide(&mut self, value: f64, log_odds: f64) -> f64 {
        hidden(value, self.coin(log_odds))
    }
}

pub fn expit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn hidden(value: f64, is_missing: f64) -> f64 {
    if is_missing == 1.0 { f64::NAN } else { value }
}

pub fn table_of<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Table {
    let column =
        |place: usize| Column::numeric(names[place], rows.iter().map(|row| row[place]).collect());
    Table::new((0..N).map(column).collect()).unwrap()
}

pub fn draw_rows<const N: usize>(
    count: usize,
    seed: u64,
    row: impl Fn(&mut Random) -> [f64; N],
) -> Vec<[f64; N]> {
    let mut random = Random::new(seed);
    (0..count).map(|_| row(&mut random)).collect()
}

pub fn draw<const N: usize>(
    names: [&str; N],
    count: usize,
    seed: u64,
    row: impl Fn(&mut Random) -> [f64; N],
) -> Table {
    table_of(names, &draw_rows(count, seed, row))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Binary,
    Continuous,
}

impl Kind {
    /// By symmetry.
    pub fn true_mean(self) -> f64 {
        if self == Self::Binary { 0.5 } else { 0.0 }
    }

    /// `coin` gives one with the log odds that it is handed. The row has NaN where it is missing.
    fn scenario_2(self, mut coin: impl FnMut(f64) -> f64, noise: [f64; 3]) -> [f64; 3] {
        let mut signed = [0.0; 3];
        for place in 0..3 {
            let parent = if place == 0 { 0.0 } else { signed[place - 1] };
            signed[place] = match self {
                Self::Binary => 2.0 * coin(1.2 * parent) - 1.0,
                Self::Continuous => {
                    0.6 * parent + noise[place] * if place == 0 { 1.0 } else { 0.8 }
                }
            };
        }
        let third = coin(-1.2 + 0.7 * signed[0] + 0.9 * signed[1]);
        let second = coin(-1.6 + 0.8 * signed[0] + 0.9 * third);
        let first = coin(-1.6 + 0.8 * signed[2] + 0.9 * second);
        let values =
            signed.map(|value| if self == Self::Binary { f64::from(value > 0.0) } else { value });
        [hidden(values[0], first), hidden(values[1], second), hidden(values[2], third)]
    }

    pub fn sample(self, rows: usize, seed: u64) -> Table {
        draw(["x1", "x2", "x3"], rows, seed, |random| {
            let noise = [(); 3].map(|()| random.normal());
            self.scenario_2(|log_odds| random.coin(log_odds), noise)
        })
    }
}

/// Every outcome of the binary scenario, with its chance times `people` in the column `n`.
pub fn exact_scenario_2(people: f64) -> Table {
    let outcome = |mut bits: u32| {
        let mut count = people;
        let coin = |log_odds: f64| {
            let bit = f64::from(bits & 1);
            (bits, count) = (bits >> 1, count * expit((2.0 * bit - 1.0) * log_odds));
            bit
        };
        let [first, second, third] = Kind::Binary.scenario_2(coin, [0.0; 3]);
        [first, second, third, count]
    };
    table_of(["x1", "x2", "x3", "n"], &(0..64).map(outcome).collect::<Vec<_>>())
}
