//! The numbers at which a question is asked: the shares of quantiles, or times.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use itertools::Itertools;

const MOST_POINTS: usize = 100;

/// Finite numbers, each once, in the order given.
#[derive(Clone, Debug, Default, PartialEq, derive_more::Deref)]
pub struct Points(Vec<f64>);

impl Points {
    pub(crate) fn new(values: impl IntoIterator<Item = f64>) -> Self {
        // Adding zero makes one value of the two zeros.
        let finite = values.into_iter().filter(|it| it.is_finite()).map(|it| it + 0.0);
        Self(finite.unique_by(|it| it.to_bits()).collect())
    }
}

impl Eq for Points {}

impl Hash for Points {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.iter().for_each(|point| point.to_bits().hash(state));
    }
}

impl FromStr for Points {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        let number = |word: &str| {
            let found = word.parse::<f64>().ok().filter(|it| it.is_finite());
            found.with_context(|| format!("{word} is not a number"))
        };
        let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
        let values: Vec<f64> = words.map(number).try_collect()?;
        ensure!(values.len() <= MOST_POINTS, "list at most {MOST_POINTS} numbers");
        Ok(Self::new(values))
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.iter().format(","))
    }
}
