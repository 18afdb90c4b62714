//! The coverage of transformed regressions, rates, risk ratios and quantiles.
//!
//! The long study fails, since it aims at 93% to 97%. Under MNAR, logs with a square and one rate
//! cover more: large weights fall on rows of high leverage there, which widens the intervals.

use lacuna::study::Study;

use super::asking;
use super::coverage::{Cell, glance, validate};
use crate::it::estimate::designs::{Draw, draw};

const ROWS: usize = 1000;
/// Whether x is missing depends on z's true value, and the other way round.
const MNAR: &str = "w -> {x z a y R_z}; x -> {z y R_z}; z -> {y R_x}; a -> y; y -> R_x";

/// x is skewed and a is a coin's toss. `outcome` gives y, and what of it bears on the gaps, on a scale of about one.
fn cohort(
    seed: u64,
    is_mar: bool,
    settings: &[(&str, &str)],
    outcome: fn(&mut Draw, [f64; 4]) -> [f64; 2],
) -> Study {
    let data = draw("w,x,z,a,y", ROWS, seed, |d| {
        let (w, a) = (d.normal(), d.binary(0.0));
        let log_x = 0.4 * w + 0.7 * d.normal();
        let z = 0.3 * w + 0.3 * log_x + 0.9 * d.normal();
        let [y, felt] = outcome(d, [w, log_x, z, a]);
        match is_mar {
            true => vec![
                w,
                d.seen(log_x.exp(), 1.3 - 0.7 * felt + 0.4 * w),
                d.seen(z, 1.6 + 0.5 * felt),
                d.seen(a, 2.2 - 0.5 * w),
                y,
            ],
            false => vec![
                w,
                d.seen(log_x.exp(), 1.5 - 0.6 * felt + 0.5 * z),
                d.seen(z, 2.2 - 0.3 * log_x.exp().min(4.0) + 0.3 * w),
                a,
                y,
            ],
        }
    });
    asking(data, (!is_mar).then_some(MNAR), settings)
}

fn logs(seed: u64, is_mar: bool) -> Study {
    cohort(
        seed,
        is_mar,
        &[("regress", "log(y) ~ log(x) + z + I(z^2) + a")],
        |d, [_, log_x, z, a]| {
            let log_y = 0.5 * log_x + 0.3 * z + 0.2 * z * z + 0.4 * a + 0.7 * d.normal();
            [log_y.exp(), log_y - 0.4]
        },
    )
}

/// The spline is not the true curve, but a is independent of z, so its coefficient is right all the same.
fn spline(seed: u64, is_mar: bool) -> Study {
    cohort(seed, is_mar, &[("regress", "y ~ a + ns(z, 3) + log(x)")], |d, [_, log_x, z, a]| {
        let y = 0.5 * a + (1.0 + z * z).sqrt() + 0.5 * log_x + d.normal();
        [y, (y - 1.6) / 1.2]
    })
}

fn risks(seed: u64, is_mar: bool) -> Study {
    cohort(
        seed,
        is_mar,
        &[("regress", "y ~ a + log(x) + z"), ("family", "risk-ratio")],
        |d, [_, log_x, z, a]| {
            let y =
                f64::from(d.uniform(0.0, 1.0) < (0.4 * a + 0.25 * log_x + 0.15 * z - 1.7).exp());
            [y, 2.0 * y - 0.5]
        },
    )
}

/// The counts vary more than Poisson's would, and exp(w / 2) is the time at risk.
fn rates(seed: u64, is_mar: bool) -> Study {
    cohort(
        seed,
        is_mar,
        &[("regress", "y ~ a + log(x) + z + offset(w / 2)"), ("family", "poisson")],
        |d, [w, log_x, z, a]| {
            let mean = (0.4 * a + 0.3 * log_x - 0.2 * z + w / 2.0 + 0.5 * d.normal()).exp();
            let waits = std::iter::repeat_with(|| -d.uniform(f64::MIN_POSITIVE, 1.0).ln());
            let y = waits
                .scan(0.0, |time, wait| Some(*time + wait).inspect(|now| *time = *now))
                .take_while(|&it| it < mean)
                .count() as f64;
            [y, (y.min(6.0) - 1.7) / 1.7]
        },
    )
}

/// log x is normal with variance 0.65 in either group, and x is what goes missing most.
fn quantiles(seed: u64, is_mar: bool) -> Study {
    cohort(seed, is_mar, &[("quantile", "x=0.5,0.9"), ("by", "a")], |d, [w, log_x, z, a]| {
        let y = 0.3 * w + log_x + 0.3 * z + a + 0.6 * d.normal();
        [y, (y - 0.5) / 1.4]
    })
}

const LOGS: &[(&str, f64)] = &[("log(x)", 0.5), ("I(z^2)", 0.2)];
const RISKS: &[(&str, f64)] = &[("a", 0.4), ("log(x)", 0.25)];
const RATES: &[(&str, f64)] = &[("a", 0.4), ("log(x)", 0.3)];
/// exp(1.281552 √0.65).
const QUANTILES: &[(&str, f64)] =
    &[("median | 0", 1.0), ("median | 1 - 0", 0.0), ("quantile 0.9 | 0", 2.810_1)];

const CELLS: [Cell; 10] = [
    Cell { name: "logs and a square, MAR", draw: |seed| logs(seed, true), truths: LOGS },
    Cell { name: "logs and a square, MNAR", draw: |seed| logs(seed, false), truths: LOGS },
    Cell { name: "a spline, MAR", draw: |seed| spline(seed, true), truths: &[("a", 0.5)] },
    Cell { name: "a spline, MNAR", draw: |seed| spline(seed, false), truths: &[("a", 0.5)] },
    Cell { name: "risk ratios, MAR", draw: |seed| risks(seed, true), truths: RISKS },
    Cell { name: "risk ratios, MNAR", draw: |seed| risks(seed, false), truths: RISKS },
    Cell { name: "rates, MAR", draw: |seed| rates(seed, true), truths: RATES },
    Cell { name: "rates, MNAR", draw: |seed| rates(seed, false), truths: RATES },
    Cell { name: "quantiles, MAR", draw: |seed| quantiles(seed, true), truths: QUANTILES },
    Cell { name: "quantiles, MNAR", draw: |seed| quantiles(seed, false), truths: QUANTILES },
];

#[test]
fn a_few_samples_of_rates_and_quantiles_cover() {
    glance(&CELLS[6..9]);
}

#[test]
#[ignore = "1,000 samples of each design"]
fn validation_of_formulas_families_and_quantiles() {
    validate(&CELLS);
}
