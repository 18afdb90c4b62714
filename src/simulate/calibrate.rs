//! Choosing the numbers that a graph leaves open, one node at a time, on a pilot sample.
//!
//! Each number is rounded before it is used, so the printed equations are the model exactly.

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use super::attributes::{NodeSpec, Placement, Strength};
use super::equation::{NodeEquation, Noise, ParentEffect, rounded};
use crate::fit::{expit, mean};
use crate::text;

const PILOT_CELLS: usize = 10_000_000;
/// The most that a node's default effects may vary together: in its own noise's standard
/// deviations, or in log odds. Without it a dense graph would have no overlap left.
const MOST_DEFAULT_SPREAD: f64 = 1.0;

pub(super) struct Cause {
    pub parent: usize,
    pub strength: Strength,
    /// Of the default effect.
    pub sign: f64,
    /// The parent acts only where this indicator is one.
    pub recorded_by: Option<usize>,
}

pub(super) struct Pilot {
    seed: u64,
    rows: usize,
    columns: Vec<Vec<f64>>,
    pub equations: Vec<NodeEquation>,
}

impl Pilot {
    pub(crate) fn new(seed: u64, nodes: usize) -> Self {
        let rows = (PILOT_CELLS / nodes.max(1)).clamp(500, 40_000);
        Self { seed, rows, columns: Vec::new(), equations: Vec::new() }
    }

    /// Settles a node's equation and returns its position.
    pub(crate) fn add(&mut self, name: &str, shape: NodeSpec, causes: &[Cause]) -> Result<usize> {
        let unit = if let NodeSpec::Numeric { sd, .. } = shape { sd } else { 1.0 };
        let mut equation = NodeEquation {
            name: name.to_owned(),
            effects: self.effects(name, causes, unit),
            noise: Noise::Normal { intercept: 0.0, sd: 1.0 },
        };
        let dropout: Vec<usize> =
            causes.iter().filter(|cause| cause.strength.is_dropout).map(|c| c.parent).collect();
        let signals: Vec<f64> = (0..self.rows)
            .filter(|&row| dropout.iter().all(|&earlier| self.columns[earlier][row] != 0.0))
            .map(|row| equation.signal(|parent| self.columns[parent][row]))
            .collect();
        ensure!(!signals.is_empty(), "almost everybody has dropped out before {name}");
        let too_large = || format!("the effects on {name} are too large to compute with");
        ensure!(signals.iter().all(|signal| signal.abs() < 1e100), too_large());
        equation.noise = match shape {
            NodeSpec::Numeric { location: Placement::Intercept(intercept), sd } => {
                Noise::Normal { intercept, sd }
            }
            NodeSpec::Numeric { location: Placement::Target(target), sd } => {
                let intercept = text::to_precision(target - mean(&signals), sd).parse()?;
                Noise::Normal { intercept, sd }
            }
            NodeSpec::Discrete { levels, location } => {
                let intercepts = match location {
                    Placement::Intercept(intercept) => vec![intercept],
                    Placement::Target(shares) => (1..shares.len())
                        .map(|j| shares[j..].iter().sum::<f64>() / shares.iter().sum::<f64>())
                        .map(|above| intercept_for(above, &signals))
                        .collect(),
                };
                Noise::Levels { levels, intercepts, dropout }
            }
        };
        let mut random = self.random(&[name]);
        let draw = |row: usize| equation.draw(|parent| self.columns[parent][row], &mut random);
        let column: Vec<f64> = (0..self.rows).map(draw).collect();
        ensure!(column.iter().all(|value| value.abs() < 1e100), too_large());
        self.columns.push(column);
        self.equations.push(equation);
        Ok(self.equations.len() - 1)
    }

    /// A default effect is 0.65 to 1 for each standard deviation of a numeric parent, and half as
    /// much again between the levels of a binary one, in log odds or in the child's `sd`.
    fn effects(&self, name: &str, causes: &[Cause], unit: f64) -> Vec<ParentEffect> {
        let default = |cause: &Cause| {
            let parent = &self.equations[cause.parent];
            let step = match parent.levels().map(|levels| &levels.values[..]) {
                Some([first, second]) => (second - first).abs() / 1.5,
                _ => deviation(&self.columns[cause.parent]),
            };
            let size = self.random(&[&parent.name, name]).random_range(0.65..1.0);
            if cause.strength.beta.is_none() && step > 0.0 { cause.sign * size / step } else { 0.0 }
        };
        let defaults: Vec<f64> = causes.iter().map(default).collect();
        let mut together = vec![0.0; self.rows];
        for (cause, beta) in causes.iter().zip(&defaults) {
            together.iter_mut().zip(&self.columns[cause.parent]).for_each(|(t, x)| *t += beta * x);
        }
        let scale = unit * (MOST_DEFAULT_SPREAD / deviation(&together)).min(1.0);
        let effect = |(cause, default): (&Cause, f64)| ParentEffect {
            parent: cause.parent,
            beta: cause.strength.beta.unwrap_or_else(|| rounded(default * scale)),
            squared: cause.strength.squared,
            unrecorded: cause
                .recorded_by
                .map(|indicator| (indicator, rounded(mean(&self.columns[cause.parent])))),
        };
        causes.iter().zip(defaults).map(effect).collect()
    }

    /// A stream that depends on names and not on positions, so that editing one part of a graph
    /// leaves the defaults elsewhere as they were.
    fn random(&self, names: &[&str]) -> ChaCha8Rng {
        let mut hash = Sha256::new();
        hash.update(self.seed.to_le_bytes());
        for name in names {
            hash.update((name.len() as u64).to_le_bytes());
            hash.update(name);
        }
        ChaCha8Rng::from_seed(hash.finalize().into())
    }
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    (values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

/// The intercept at which the chances average `share`: Newton's method, kept inside a bracket.
fn intercept_for(share: f64, signals: &[f64]) -> f64 {
    let logit = (share / (1.0 - share)).ln().clamp(-40.0, 40.0);
    let mut low = logit - signals.iter().copied().fold(f64::MIN, f64::max);
    let mut high = logit - signals.iter().copied().fold(f64::MAX, f64::min);
    let mut intercept = logit - mean(signals);
    for _ in 0..100 {
        let chances = signals.iter().map(|signal| expit(intercept + signal));
        let (sum, slope) = chances.fold((0.0, 0.0), |(s, d), p| (s + p, d + p * (1.0 - p)));
        let excess = sum - share * signals.len() as f64;
        if excess.abs() <= 1e-6 * slope {
            break;
        }
        *(if excess > 0.0 { &mut high } else { &mut low }) = intercept;
        let next = intercept - excess / slope;
        intercept = if low < next && next < high { next } else { (low + high) / 2.0 };
    }
    (intercept * 1e4).round() / 1e4
}
