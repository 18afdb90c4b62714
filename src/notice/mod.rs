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
    /// An error met on the way: its plain messages, outermost first, and its typed cause if it has one.
#[from(skip)]
BadInput { context: Vec<String>, cause: Option<Box<Reason>> },
    Untyped(String),
}

impl From<&str> for Reason {
    fn from(sentence: &str) -> Self {
        Self::Untyped(sentence.to_owned())
    }
}

impl Reason {
    /// The rows that no complete row is like, if they are the reason.
    pub fn unsupported(&self) -> Option<&Unsupported> {
        if let Self::Fit(FitReason::Unsupported(rows)) = self { Some(rows) } else { None }
    }
}

impl From<&anyhow::Error> for Reason {
    fn from(error: &anyhow::Error) -> Self {
        let typed = error.downcast_ref::<Self>().cloned();
        let plain = error.chain().count() - usize::from(typed.is_some());
        let context: Vec<String> = error.chain().take(plain).map(ToString::to_string).collect();
        match typed {
            Some(reason) if context.is_empty() => reason,
            typed => Self::BadInput { context, cause: typed.map(Box::new) },
        }
    }
}

impl From<anyhow::Error> for Reason {
    fn from(error: anyhow::Error) -> Self {
        Self::from(&error)
    }
}
