//! How one node follows from the nodes before it.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::fit::expit;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NodeEquation {
    pub name: String,
    pub effects: Vec<ParentEffect>,
    pub noise: Noise,
}

/// `beta · parent + squared · parent²`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ParentEffect {
    /// The position of an earlier equation.
    pub parent: usize,
    pub beta: f64,
    pub squared: f64,
    /// Under the recorded reading: the equation of the parent's indicator, and what stands in for the
    /// parent where that is zero.
    pub unrecorded: Option<(usize, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Noise {
    Normal {
        intercept: f64,
        sd: f64,
    },
    /// Ordered logistic: `intercepts[j]` belongs to the chance of a level above the `j`th.
    Levels {
        levels: LevelCoding,
        intercepts: Vec<f64>,
        /// Earlier indicators whose zero forces this one to zero.
        dropout: Vec<usize>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LevelCoding {
    pub labels: Vec<String>,
    /// What each level counts as in equations: its own number if all are numbers, else its place.
    pub values: Vec<f64>,
    pub are_numbers: bool,
}

impl LevelCoding {
    pub(crate) fn new(labels: Vec<String>) -> Self {
        let number = |label: &String| label.parse().ok().filter(|x: &f64| x.is_finite());
        let numbers: Option<Vec<f64>> = labels.iter().map(number).collect();
        let are_numbers = numbers.is_some();
        let values = numbers.unwrap_or_else(|| (0..labels.len()).map(|j| j as f64).collect());
        Self { labels, values, are_numbers }
    }

    pub(crate) fn binary() -> Self {
        Self::new(vec!["0".to_owned(), "1".to_owned()])
    }
}

impl NodeEquation {
    pub(crate) fn levels(&self) -> Option<&LevelCoding> {
        match &self.noise {
            Noise::Normal { .. } => None,
            Noise::Levels { levels, .. } => Some(levels),
        }
    }

    /// The sum of the effects, given the value of each earlier equation.
    pub(crate) fn signal(&self, value: impl Fn(usize) -> f64) -> f64 {
        let part = |effect: &ParentEffect| {
            let parent = match effect.unrecorded {
                Some((indicator, stand_in)) if value(indicator) == 0.0 => stand_in,
                _ => value(effect.parent),
            };
            (effect.beta + effect.squared * parent) * parent
        };
        self.effects.iter().map(part).sum()
    }

    /// Takes one number from `random` whatever the parents are.
    pub(crate) fn draw(&self, value: impl Fn(usize) -> f64, random: &mut ChaCha8Rng) -> f64 {
        let signal = self.signal(&value);
        match &self.noise {
            Noise::Normal { intercept, sd } => {
                intercept + signal + sd * random.sample::<f64, _>(StandardNormal)
            }
            Noise::Levels { levels, intercepts, dropout } => {
                let uniform: f64 = random.random();
                if dropout.iter().any(|&earlier| value(earlier) == 0.0) {
                    return 0.0;
                }
                let passed = intercepts.iter().filter(|&cut| uniform < expit(cut + signal));
                levels.values[passed.count()]
            }
        }
    }
}

/// To three significant digits.
pub(super) fn rounded(x: f64) -> f64 {
    format!("{x:.2e}").parse().unwrap_or(x)
}
