//! The one place where the core's facts become sentences.

pub(super) mod assumed;
mod comparison;
mod data;
mod design;
mod fit;
mod format;
pub(crate) mod graph;
mod model;
mod sensitivity;
mod study;
mod trial;

use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::notice::{Notice, Reason};
use crate::question::TermId;

/// " (yes)", to follow a question; nothing for a term that the question itself names.
pub(crate) fn which(id: TermId, label: &str) -> String {
    if id.is_plain_mean() { String::new() } else { format!(" ({})", as_estimated(id, label)) }
}

/// A term's label, for where its figures are shown on the scale that they are estimated on.
pub(crate) fn as_estimated(id: TermId, label: &str) -> String {
    if id.is_called_a_ratio(label) { format!("log {label}") } else { label.to_owned() }
}

/// How a front end writes a setting that a sentence offers as a remedy.
#[derive(Clone, Copy)]
pub(crate) struct Voice {
    pub prefix: &'static str,
    /// Makes a value ready to be typed after the setting's name.
    pub quote: fn(&str) -> String,
}

impl Voice {
    /// Of the command line, and so of JSON and documents, which outlive a screen.
    pub(crate) const FLAGS: Self = Self { prefix: "--", quote: shell_word };

    /// A setting of `study::SETTINGS`, by its name.
    pub(crate) fn setting(self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// A setting with a value.
    pub(crate) fn set(self, name: &str, value: &str) -> String {
        format!("{} {}", self.setting(name), (self.quote)(value))
    }
}

fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "=-_.,/".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub(crate) trait Worded {
    /// The text is raw: it holds users' names as they came.
    fn words(&self, voice: Voice) -> String;
}

impl Notice {
    /// Stable, for scripts.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Data(fact) => fact.code(),
            Self::Fit(fact) => fact.code(),
            Self::Model(fact) => fact.code(),
            Self::Study(fact) => fact.code(),
        }
    }
}

impl Worded for Notice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Data(fact) => fact.words(voice),
            Self::Fit(fact) => fact.words(voice),
            Self::Model(fact) => fact.words(voice),
            Self::Study(fact) => fact.words(voice),
        }
    }
}

impl Worded for Reason {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Data(fact) => fact.words(voice),
            Self::Assumed(fact) => fact.words(voice),
            Self::Design(fact) => fact.words(voice),
            Self::Graph(fact) => fact.words(voice),
            Self::Fit(fact) => fact.words(voice),
            Self::Model(fact) => fact.words(voice),
            Self::Study(fact) => fact.words(voice),
            Self::Trial(fact) => fact.words(voice),
            Self::BadInput(error) => format!("{error}."),
            Self::Within(context, cause) => format!("{context}: {}.", cause.clause(voice)),
        }
    }
}

impl Reason {
    /// With no full stop, to stand inside another sentence.
    fn clause(&self, voice: Voice) -> String {
        self.words(voice).trim_end_matches('.').to_owned()
    }
}

impl Worded for anyhow::Error {
    fn words(&self, voice: Voice) -> String {
        let word = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref::<Reason>()
        {
            Some(reason) => reason.words(voice),
            None => cause.to_string(),
        };
        self.chain().map(word).join(": ")
    }
}

impl std::error::Error for Reason {}

/// Outside a front end, a fact reads as it does on the command line.
macro_rules! spoken_with_flags {
    ($($fact:ty),+) => {$(
        impl std::fmt::Display for $fact {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.words(Voice::FLAGS))
            }
        }

        impl serde::Serialize for $fact {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

use spoken_with_flags;

spoken_with_flags!(Reason);

impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"code": self.code(), "message": self.to_string()}).serialize(serializer)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(Voice::FLAGS))
    }
}
