//! Quantiles as the user states them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};

use super::Points;
use super::name::{NameReader, quoted};
use crate::text;

/// `y=0.5`, `y=0.25,0.5,0.75`, or `y` alone for the median.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantiles {
    pub column: String,
    /// The share of people below each.
    pub shares: Points,
}

impl Quantiles {
    /// What [`Quantiles::from_str`] reads back.
    pub(crate) fn text(&self) -> String {
        format!("{}={}", quoted(&self.column), self.shares)
    }

    /// "median", or "quantile 0.9".
    pub(crate) fn name_of(share: f64) -> String {
        if share == 0.5 { "median".to_owned() } else { format!("quantile {share}") }
    }
}

impl FromStr for Quantiles {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        let mut cursor = NameReader::new(source)?;
        let column = cursor.word("a column's name", &['`'], &['='])?;
        let shares: Points = match cursor.take("=") {
            true => cursor.rest().parse()?,
            false if cursor.is_done() => Points::new([0.5]),
            false => return cursor.expected("= and a share, as in y=0.5"),
        };
        ensure!(
            !shares.is_empty() && shares.iter().all(|&share| share > 0.0 && share < 1.0),
            "a quantile is named by a share above 0 and below 1, as in {}=0.9",
            quoted(&column)
        );
        Ok(Self { column, shares })
    }
}

impl fmt::Display for Quantiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shares[..] {
            [only] => write!(f, "{} of {}", Self::name_of(only), self.column),
            _ => write!(
                f,
                "quantiles {} of {}",
                text::list(self.shares.iter().map(f64::to_string)),
                self.column
            ),
        }
    }
}
