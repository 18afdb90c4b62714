//! The words for facts about questions, weighting and their models.

use super::{Voice, Worded, spoken_with_flags};
use crate::notice::{Aliased, FitNotice, FitReason, Reason, Unsupported};
use crate::text;

impl FitNotice {
    pub(super) fn code(&self) -> &'static str {
        "aliased"
    }
}

impl Worded for FitNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::Aliased(it) => it.words(voice),
        }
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
            Self::TinyGroup { variable, level, outcomes, is_empty } => format!(
                "the group {variable}={level} has {} with {} observed; leave it out with {}",
                if *is_empty { "no row" } else { "only one row" },
                text::list(outcomes),
                voice.set("where", &format!("{variable}!={level}"))
            ),
            Self::NoFiniteSolution { family, outcome } => format!(
                "The {family} regression has no finite solution: in some rows the predictors settle {outcome} exactly."
            ),
            Self::NoInformation { predictors } => {
                format!("The weighted rows carry no information about {}.", text::list(predictors))
            }
            Self::NumbersOverflow => "The numbers grew too large to compute with.".into(),
            Self::OnceFilledIn(cause) => match &**cause {
                Reason::BadInput(error) => format!("Once the rows are filled in, {error}."),
                error => format!("Once the rows are filled in, {}.", error.words(voice)),
            },
            Self::TermLost { term } => {
                format!("Once the rows are filled in, they carry no information about {term}.")
            }
        }
    }
}

/// Which rows, with no full stop.
impl Worded for Unsupported {
    fn words(&self, _: Voice) -> String {
        self.fact.clone()
    }
}

impl Worded for Aliased {
    fn words(&self, _: Voice) -> String {
        let Self { column, partners } = self;
        if partners.is_empty() {
            return format!(
                "{column} does not vary in the rows used, so it is left out of the model."
            );
        }
        let names = text::list(partners.iter().chain([column]));
        format!("{names} carry the same information, so {column} is left out of the model.")
    }
}

spoken_with_flags!(Aliased);

// SCAFFOLD
impl AsRef<str> for Aliased {
    fn as_ref(&self) -> &str {
        &self.column
    }
}
