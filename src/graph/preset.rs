//! The names of the ready-made graphs.

use std::fmt;
use std::str::FromStr;

use super::Reading;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preset {
    Mcar,
    Mar,
    BlockParallel,
    Icin,
    Dropout,
}

impl Preset {
    pub const ALL: [Self; 5] =
        [Self::Mcar, Self::Mar, Self::BlockParallel, Self::Icin, Self::Dropout];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mcar => "mcar",
            Self::Mar => "mar",
            Self::BlockParallel => "block-parallel",
            Self::Icin => "icin",
            Self::Dropout => "dropout",
        }
    }

    pub fn reading(self) -> Reading {
        match self {
            Self::Mcar | Self::Mar | Self::Dropout => Reading::Recorded,
            Self::BlockParallel | Self::Icin => Reading::TrueValues,
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Preset {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let all = text::list(Self::ALL.map(Self::name));
                anyhow::anyhow!("there is no preset named {name}; the presets are {all}")
            },
        )
    }
}
