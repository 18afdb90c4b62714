//! The words for facts about graphs and what they identify.

mod confounding;
pub(crate) mod drawing;
mod edits;
pub(crate) mod further;
mod verdicts;

use super::{Voice, Worded};
use crate::graph::{Preset, Reading};
use crate::notice::GraphReason;

impl Worded for GraphReason {
    fn words(&self, voice: Voice) -> String {
        let Self::Unidentified(why) = self;
        why.words(voice)
    }
}

impl Preset {
    /// What it assumes, to follow "whether a value is missing depends on".
    pub(crate) fn depends_on(self) -> &'static str {
        match self {
            Self::Mcar => "no variable",
            Self::Mar => "the other values that are recorded in its row",
            Self::BlockParallel => {
                "every other variable, recorded or not, but not on what else is missing"
            }
            Self::Icin => "everything but the value itself",
            Self::Dropout => {
                "the fully observed variables and the earlier visits that are recorded"
            }
        }
    }
}

impl Reading {
    /// To follow "read as".
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::TrueValues => "true values",
            Self::Recorded => "recorded values",
        }
    }

    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::TrueValues => {
                "an arrow from a partly missing variable to an indicator acts whether or not that variable is recorded"
            }
            Self::Recorded => {
                "an arrow from a partly missing variable to an indicator acts only where that variable is recorded"
            }
        }
    }
}
