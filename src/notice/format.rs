//! Facts about reading a format that is not text.

use super::{DataNotice, Severity};

#[derive(Clone, Debug, PartialEq)]
pub enum FormatNotice {
    /// The noun is the format's own, such as "sheet".
    OtherTables {
        noun: &'static str,
        read: String,
        others: Vec<String>,
    },
    ListsSkipped(Vec<String>),
    Durations {
        column: String,
        unit: &'static str,
    },
    TimesOfDay {
        column: String,
        unit: &'static str,
    },
    /// Each column in which such codes occur, with them.
    DeclaredMissing(Vec<(String, Vec<String>)>),
    /// The column by which the file is set to be weighted.
    WeightSet(String),
}

impl FormatNotice {
    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::DeclaredMissing(_) => Severity::Input,
            _ => Severity::Note,
        }
    }
}

impl From<FormatNotice> for DataNotice {
    fn from(fact: FormatNotice) -> Self {
        Self::Format(fact)
    }
}
