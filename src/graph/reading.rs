//! The two ways to read an arrow from a partly missing variable into an indicator.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Graph, NodeId, NodeSet, Refusal};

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

    /// To follow "read as".
    pub fn words(self) -> &'static str {
        match self {
            Self::TrueValues => "true values",
            Self::Recorded => "recorded values",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::TrueValues => {
                "an arrow from a partly missing variable to an indicator acts whether or not that variable is recorded"
            }
            Self::Recorded => {
                "an arrow from a partly missing variable to an indicator acts only where that variable is recorded"
            }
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

impl Graph {
    pub fn reading(&self) -> Reading {
        self.reading
    }

    pub fn is_recorded(&self) -> bool {
        self.reading == Reading::Recorded
    }

    /// Keeps every edge, and changes what they say.
    pub fn set_reading(&mut self, reading: Reading) -> Result<(), Refusal> {
        if self.icin && reading == Reading::Recorded {
            return Err(Refusal(
                "icin is a model of true values; its counterpart on recorded values is the mar preset"
                    .to_owned(),
            ));
        }
        self.preset = self.preset.filter(|_| reading == self.reading);
        self.reading = reading;
        Ok(())
    }

    /// The variables that may point to an indicator with its values still missing at random.
    pub fn harmless_causes(&self, indicator: NodeId) -> NodeSet {
        match self.reading {
            Reading::TrueValues => self.observed(),
            Reading::Recorded => self
                .variables()
                .iter()
                .filter(|&it| self.indicator_of(it) != Some(indicator))
                .collect(),
        }
    }

    /// The same arrows under the other reading, if some arrow then says something else.
    pub fn under_other_reading(&self) -> Option<Self> {
        let leads_to_another = |variable| {
            let mut indicators = (self.drawn.children(variable) & self.indicators()).iter();
            indicators.any(|indicator| self.variable_of(indicator) != Some(variable))
        };
        self.partial().iter().any(leads_to_another).then(|| Self {
            reading: self.reading.other(),
            preset: None,
            ..self.clone()
        })
    }
}
