//! The two ways to read an arrow from a partly missing variable into an indicator.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// `x -> R_y`: whether y is missing depends on x, recorded or not. Text with no mark has this.
    #[default]
    TrueValues,
    /// It depends on x only in rows where x was recorded, and indicators may go missing together
    /// in any way: Rubin's MAR (Biometrika 63, 1976). `x -> R_x` still means the true value.
    Recorded,
}

impl Reading {
    pub const ALL: [Self; 2] = [Self::Recorded, Self::TrueValues];

    pub fn name(self) -> &'static str {
        match self {
            Self::TrueValues => "true-values",
            Self::Recorded => "recorded",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::TrueValues => Self::Recorded,
            Self::Recorded => Self::TrueValues,
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Reading {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            anyhow::anyhow!("the reading is recorded or true-values, not \"{name}\"")
        })
    }
}
