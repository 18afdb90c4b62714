//! The files that the benchmark runs on, drawn from a fixed seed.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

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
            match value {
                _ if value.is_nan() => write!(file, "NA{end}")?,
                _ if names[column].starts_with("class") => write!(file, "level{value}{end}")?,
                _ => write!(file, "{value:.5}{end}")?,
            }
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

/// Thirty columns of six kinds. Twenty miss 8% to 20% of their values, at random given the last ten.
pub fn cohort(path: &Path, rows: usize) -> Result<()> {
    const KINDS: [&str; 6] = ["rounded", "skewed", "class2_", "normal", "ordered", "class4_"];
    let names: Vec<String> = (0..30).map(|j| format!("{}{j}", KINDS[j % 6])).collect();
    write(path, &names, rows, |random| {
        let normals = correlated(random, 30);
        let cell = |(j, &z): (usize, &f64)| {
            let above = |cuts: &[f64]| cuts.iter().filter(|&&cut| z > cut).count() as f64;
            let log_odds = 0.06 * j as f64 - 2.6 + 0.55 * normals[20 + j % 10];
            match j % 6 {
                _ if j < 20 && random.random_bool(expit(log_odds)) => f64::NAN,
                0 => (50.0 + 10.0 * z).round(),
                1 => (z / 2.0).exp(),
                2 => above(&[0.3]),
                3 => z,
                4 => above(&[-1.2, -0.4, 0.4, 1.2]),
                _ => above(&[-0.8, 0.0, 0.8]),
            }
        };
        normals.iter().enumerate().map(cell).collect()
    })
}

fn expit(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}
