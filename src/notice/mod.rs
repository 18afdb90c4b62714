//! What the core has to say, as facts. `report::wording` puts each into words.
//!
//! A fact holds names and numbers, never a sentence, so that logic and tests can match on it.

mod data;
mod fit;
mod graph;
mod model;
mod study;

use derive_more::From;

pub use data::*;
pub use fit::*;
pub use graph::*;
pub use model::*;
pub use study::*;

/// Something to know about a result that is given all the same.
#[derive(Clone, Debug, PartialEq, From)]
pub enum Notice {
    Data(DataNotice),
    Fit(FitNotice),
    Model(ModelNotice),
    Study(StudyNotice),
    #[from(skip)]
    Untyped {
        code: &'static str,
        message: String,
    },
}

impl Notice {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self::Untyped { code, message: message.into() }
    }
}

/// Why there is no result. It is also the root cause of any error whose remedy is a setting.
#[derive(Clone, Debug, PartialEq, From)]
pub enum Reason {
    Data(DataReason),
    Graph(GraphReason),
    Fit(FitReason),
    Model(ModelReason),
    Study(StudyReason),
    /// An error met on the way, which has no remedy to spell.
    #[from(skip)]
    BadInput(String),
    Untyped(String),
}

impl From<&str> for Reason {
    fn from(sentence: &str) -> Self {
        Self::Untyped(sentence.to_owned())
    }
}

impl From<anyhow::Error> for Reason {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::BadInput(format!("{error:#}")))
    }
}
