//! What the core has to say, as facts. `report::wording` puts each into words.
//!
//! A fact holds names and numbers, never a sentence, so that logic and tests can match on it.

mod assumed;
mod data;
mod design;
mod fit;
mod format;
mod further;
mod graph;
mod model;
mod severity;
mod study;
mod trial;

use derive_more::From;

pub(crate) use assumed::*;
pub(crate) use data::*;
pub(crate) use design::*;
pub(crate) use fit::*;
pub(crate) use format::*;
pub(crate) use further::*;
pub(crate) use graph::*;
pub(crate) use model::*;
pub(crate) use severity::Severity;
pub(crate) use study::*;
pub(crate) use trial::*;

/// Returns this reason as the error, unless the condition holds.
macro_rules! require {
    ($condition:expr, $reason:expr $(,)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($reason.into());
        }
    };
}
pub(crate) use require;

/// Something to know about a result that is given all the same.
#[derive(Clone, Debug, PartialEq, From)]
pub enum Notice {
    Data(DataNotice),
    Fit(FitNotice),
    Model(ModelNotice),
    Study(StudyNotice),
}

/// Why there is no result. It is also the root cause of any error whose remedy is a setting.
#[derive(Clone, Debug, PartialEq, From)]
pub enum Reason {
    Assumed(AssumedReason),
    Data(DataReason),
    Design(DesignReason),
    Graph(GraphReason),
    Fit(FitReason),
    Model(ModelReason),
    Study(StudyReason),
    Trial(TrialReason),
    /// An error met on the way, which has no remedy to spell.
    #[from(skip)]
    BadInput(String),
    /// An error whose cause is a fact, after what it was met in, such as a file's name.
    #[from(skip)]
    Within(String, Box<Reason>),
}

impl Reason {
    /// The rows that no complete row is like, if they are the reason.
    pub(crate) fn unsupported(&self) -> Option<&Unsupported> {
        match self {
            Self::Fit(FitReason::Unsupported(rows) | FitReason::NoOverlap(rows)) => Some(rows),
            _ => None,
        }
    }
}

impl From<&anyhow::Error> for Reason {
    fn from(error: &anyhow::Error) -> Self {
        let Some(cause) = error.root_cause().downcast_ref::<Self>() else {
            return Self::BadInput(format!("{error:#}"));
        };
        let within =
            |cause, context: &_| Self::Within(ToString::to_string(context), Box::new(cause));
        error.chain().rev().skip(1).fold(cause.clone(), within)
    }
}

impl From<EffectReason> for Reason {
    fn from(reason: EffectReason) -> Self {
        Self::Fit(reason.into())
    }
}

impl From<anyhow::Error> for Reason {
    fn from(error: anyhow::Error) -> Self {
        Self::from(&error)
    }
}

/// Lets a fact leave through `?`, as the [`Reason`] at the root of an error.
macro_rules! errors {
    ($($fact:ty),+) => {$(
        impl From<$fact> for anyhow::Error {
            fn from(fact: $fact) -> Self {
                Reason::from(fact).into()
            }
        }
    )+};
}
errors!(DataReason, DesignReason, EffectReason, FitReason, ModelReason, StudyReason);
