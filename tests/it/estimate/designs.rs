//! Ways to draw data whose truth is known, written without the library's simulator.

use lacuna::data::{Column, Table};
use lacuna::fit::expit;
use lacuna::study::{Data, Study};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::{study, with_basis};

pub struct Draw(ChaCha8Rng);

impl Draw {
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub fn happens(&mut self, log_odds: f64) -> bool {
        self.0.random_bool(expit(log_odds))
    }

    pub fn binary(&mut self, log_odds: f64) -> f64 {
        f64::from(self.happens(log_odds))
    }

    /// `value`, observed with these log odds.
    pub fn seen(&mut self, value: f64, log_odds: f64) -> f64 {
        kept(value, self.happens(log_odds))
    }
}

pub fn kept(value: f64, is_observed: bool) -> f64 {
    if is_observed { value } else { f64::NAN }
}

pub fn draw(
    names: &str,
    rows: usize,
    seed: u64,
    mut row: impl FnMut(&mut Draw) -> Vec<f64>,
) -> Data {
    let mut source = Draw(ChaCha8Rng::seed_from_u64(seed));
    let rows: Vec<Vec<f64>> = (0..rows).map(|_| row(&mut source)).collect();
    let column =
        |(j, name)| Column::numeric(name, rows.iter().map(|row: &Vec<f64>| row[j]).collect());
    Data::from_table(Table::new(names.split(',').enumerate().map(column).collect()).unwrap())
}

pub const SCENARIO_2: &str =
    "dag { x1 -> x2 -> x3 -> R_x1; x1 -> { R_x2 R_x3 }; x2 -> R_x3; R_x3 -> R_x2 -> R_x1 }";

/// The mean of x3 is 1.
pub fn scenario_2(rows: usize, seed: u64) -> Study {
    let data = draw("x1,x2,x3", rows, seed, |d| {
        let x1 = d.normal();
        let x2 = 0.7 * x1 + 0.7 * d.normal();
        let x3 = 1.0 + 0.7 * x2 + 0.7 * d.normal();
        let r3 = d.happens(1.2 + 0.4 * x1 + 0.5 * x2);
        let r2 = d.happens(0.8 + 0.5 * x1 + 0.8 * f64::from(r3));
        vec![d.seen(x1, 0.4 + 0.5 * x3 + 0.8 * f64::from(r2)), kept(x2, r2), kept(x3, r3)]
    });
    study(data, SCENARIO_2, "x3")
}

/// A ring in which each variable's missingness depends on the next. The mean of x1 is 0.
pub fn seven_partial(rows: usize, seed: u64) -> Study {
    let data = draw("z,x1,x2,x3,x4,x5,x6,x7", rows, seed, |d| {
        let (z, shared) = (d.normal(), d.normal());
        let x: Vec<f64> = (0..7).map(|_| 0.4 * z + 0.6 * shared + 0.7 * d.normal()).collect();
        let seen = (0..7).map(|j| d.seen(x[j], 2.2 + 0.3 * z + 0.6 * x[(j + 1) % 7]));
        [z].into_iter().chain(seen).collect()
    });
    let edges = (1..=7)
        .map(|j| format!("shared -> x{j}; z -> {{ x{j} R_x{j} }}; x{} -> R_x{j};", j % 7 + 1));
    study(data, &format!("dag {{ shared [latent] {} }}", edges.collect::<String>()), "x1")
}

/// MAR on x, with a square in either true model. The mean of y is 1 + 2/3 with one there, else 1.
pub fn curved(rows: usize, seed: u64, in_response: bool, in_outcome: bool) -> Study {
    let data = draw("x,z,y", rows, seed, |d| {
        let (x, z) = (d.uniform(-2.0, 2.0), d.normal());
        let y = 1.0 + x + 0.5 * z + 0.5 * x * x * f64::from(in_outcome) + d.normal();
        vec![x, z, d.seen(y, 1.0 + 0.5 * x + 0.3 * z - 0.45 * x * x * f64::from(in_response))]
    });
    study(data, "mar: x,z,y", "y")
}

/// The slope of y on x is 1. x is missing by a curve in y and z, which a linear model misses.
pub fn missing_covariate(rows: usize, seed: u64) -> Study {
    let data = draw("z,y,x", rows, seed, |d| {
        let x = d.normal();
        let y = x + d.normal();
        let z = 0.6 * x + 0.3 * y + 0.7 * d.normal();
        vec![z, y, d.seen(x, 1.8 + 0.3 * z - 1.0 * y.abs().min(2.0) + 0.3 * y)]
    });
    with_basis(study(data, "mar: z,y,x", "y ~ x"), "linear")
}

/// Four visits after a baseline. The last visit's mean is 0.
pub fn dropout(rows: usize, seed: u64, curved_hazards: bool, curved_outcomes: bool) -> Study {
    let data = draw("base,v1,v2,v3,v4", rows, seed, |d| {
        let base = d.uniform(-2.0, 2.0);
        let bend = base * base - 4.0 / 3.0;
        let (mut row, mut last, mut present) = (vec![base], base, true);
        for _ in 0..4 {
            present &= d.happens(2.0 - 0.5 * last - 0.4 * bend * f64::from(curved_hazards));
            last = 0.7 * last + 0.3 * bend * f64::from(curved_outcomes) + 0.7 * d.normal();
            row.push(kept(last, present));
        }
        row
    });
    with_basis(study(data, "dropout: base,v1,v2,v3,v4", "v4"), "linear")
}

/// MAR on x and z, with their product in both true models. The mean of y is 1.
pub fn interacting(rows: usize, seed: u64) -> Study {
    let data = draw("x,z,y", rows, seed, |d| {
        let (x, z) = (d.uniform(-2.0, 2.0), d.uniform(-2.0, 2.0));
        let y = 1.0 + x + 0.5 * z + 0.6 * x * z + d.normal();
        vec![x, z, d.seen(y, 0.8 + 0.3 * x + 0.5 * x * z)]
    });
    study(data, "mar: x,z,y", "y")
}

/// One arm loses its high scorers and the other its low ones. The arms' means differ by 0.5.
pub fn opposite_arms(rows: usize, seed: u64) -> Study {
    let data = draw("arm,base,y", rows, seed, |d| {
        let (arm, base) = (d.binary(0.0), d.normal());
        let y = 0.5 * arm + 0.8 * base + 0.6 * d.normal();
        vec![arm, base, d.seen(y, 0.8 + (1.4 * arm - 0.7) * base)]
    });
    study(data, "mar: arm,base,y", "y by arm")
}

/// The slope of y on a lognormal x is 1, and x goes missing where y is high.
pub fn skewed_covariate(rows: usize, seed: u64) -> Study {
    let data = draw("z,g,y,x", rows, seed, |d| {
        let (z, g) = (d.uniform(-1.7, 1.7), d.binary(0.0));
        let x = (0.3 * z + 0.7 * d.normal()).exp();
        let y = x + 0.5 * z + g + d.normal();
        vec![z, g, y, d.seen(x, 2.0 - 0.5 * y)]
    });
    study(data, "mar: z,g,y,x", "y ~ x + z + g")
}

/// The slope of y on x is 1, and y goes missing where x is high.
pub fn small_regression(rows: usize, seed: u64) -> Study {
    let data = draw("x,z,y", rows, seed, |d| {
        let (x, z) = (d.normal(), d.normal());
        let y = x + 0.5 * z + d.normal();
        vec![x, z, d.seen(y, 1.2 - 0.7 * x)]
    });
    study(data, "mar: x,z,y", "y ~ x + z")
}

/// Four visits, each of which censors itself and all later ones with γ = 0.6. The last one's mean is 0.
pub fn tilted_dropout(rows: usize, seed: u64) -> Study {
    let data = draw("arm,base,v1,v2,v3,v4", rows, seed, |d| {
        let (arm, base) = (d.binary(0.0), d.normal());
        let (mut row, mut last, mut present) = (vec![arm, base], base, true);
        for _ in 0..4 {
            let next = 0.7 * last + 0.7 * d.normal();
            present &= d.happens(1.9 - 0.3 * last - 0.6 * next);
            row.push(kept(next, present));
            last = next;
        }
        row
    });
    study(data, "dropout: arm,base,v1,v2,v3,v4", "v4")
}

/// y censors itself with γ = 0.6. Its mean is 2.
pub fn self_censoring(rows: usize, seed: u64) -> Study {
    let data = draw("x,y", rows, seed, |d| {
        let x = d.normal();
        let y = 2.0 + 0.8 * x + d.normal();
        vec![x, d.seen(y, 2.2 + 0.7 * x - 0.6 * y)]
    });
    study(data, "dag { x -> y -> R_y; x -> R_y }", "y")
}
