//! The words for facts about questions, weighting and their models.

use super::{Voice, Worded};
use crate::notice::{FitNotice, FitReason, Unsupported};

impl FitNotice {
    pub(super) fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Worded for FitNotice {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}

impl Worded for FitReason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Unsupported(rows) => format!(
                "{}; narrow the population with {}, or accept a guess for them with {}.",
                rows.words(voice),
                rows.filter
                    .as_ref()
                    .map_or(voice.setting("where"), |test| voice.set("where", test)),
                voice.setting("extrapolate")
            ),
            Self::OutOfRange(sentence) => sentence.clone(),
        }
    }
}

/// Which rows, with no full stop.
impl Worded for Unsupported {
    fn words(&self, _: Voice) -> String {
        self.fact.clone()
    }
}
