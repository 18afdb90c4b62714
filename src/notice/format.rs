//! Facts about reading a format that is not text.

use super::{DataNotice, Severity};

#[derive(Clone, Debug, PartialEq)]
pub enum FormatNotice {
    OtherSheets { read: String, others: Vec<String> },
    ListsSkipped(Vec<String>),
    Durations { column: String, unit: &'static str },
}

impl FormatNotice {
    pub(super) fn severity(&self) -> Severity {
        Severity::Note
    }
}

impl From<FormatNotice> for DataNotice {
    fn from(fact: FormatNotice) -> Self {
        Self::Format(fact)
    }
}
