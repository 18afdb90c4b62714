//! The files that the benchmark runs on, drawn from a fixed seed.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use lacuna::fit::expit;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn write(
    path: &Path,
    names: &[String],
    rows: usize,
    mut draw: impl FnMut(&mut ChaCha8Rng) -> Vec<f64>,
) -> Result<()> {
    let (mut file, mut random) =
        (BufWriter::new(File::create(path)?), ChaCha8Rng::seed_from_u64(1));
    writeln!(file, "{}", names.join(","))?;
    for _ in 0..rows {
        for (column, value) in draw(&mut random).into_iter().enumerate() {
            let end = if column + 1 == names.len() { '\n' } else { ',' };
            if value.is_nan() { write!(file, "NA{end}")? } else { write!(file, "{value:.5}{end}")? }
        }
    }
    Ok(file.flush()?)
}

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("x{number}")).collect()
}

fn correlated(random: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    let shared: f64 = random.sample(StandardNormal);
    (0..count).map(|_| 0.5 * shared + random.sample::<f64, _>(StandardNormal)).collect()
}

/// Nine covariates, and a y that is missing at random given them in about 30% of rows.
pub fn one_outcome(path: &Path, rows: usize) -> Result<()> {
    write(path, &[numbered(9), vec!["y".to_owned()]].concat(), rows, |random| {
        let mut row = correlated(random, 10);
        let score: f64 =
            row[..9].iter().enumerate().map(|(j, x)| x * (0.4 - 0.08 * j as f64)).sum();
        row[9] = if random.random_bool(expit(1.0 + score)) {
            row[9] + score + 0.3 * row[8]
        } else {
            f64::NAN
        };
        row
    })
}

/// `count` variables, of which the first and every other one after it miss 5% of their values.
pub fn half_missing(path: &Path, rows: usize, count: usize) -> Result<()> {
    write(path, &numbered(count), rows, |random| {
        let mut row = correlated(random, count);
        row.iter_mut()
            .step_by(2)
            .filter(|_| random.random_bool(0.05))
            .for_each(|value| *value = f64::NAN);
        row
    })
}

/// The complete pattern and the 49 smallest others, each with odds that depend on every variable
/// that it has. So no value censors itself, as `icin` assumes.
pub fn fifty_patterns(path: &Path, rows: usize, count: usize) -> Result<()> {
    let mut patterns: Vec<u32> = (0..1 << count).collect();
    patterns.sort_by_key(|pattern| pattern.count_ones());
    patterns.truncate(50);
    write(path, &numbered(count), rows, |random| {
        let mut row = correlated(random, count);
        let odds = |pattern: &u32| {
            let seen: f64 =
                (0..count).filter(|bit| pattern >> bit & 1 == 0).map(|bit| row[bit]).sum();
            if *pattern == 0 { 49.0 } else { (0.08 * seen).exp() }
        };
        let odds: Vec<f64> = patterns.iter().map(odds).collect();
        let mut left = random.random_range(0.0..odds.iter().sum());
        let chosen = odds.iter().position(|odds| {
            left -= odds;
            left < 0.0
        });
        (0..count)
            .filter(|bit| patterns[chosen.unwrap_or(0)] >> bit & 1 == 1)
            .for_each(|bit| row[bit] = f64::NAN);
        row
    })
}
