//! What the search for a design is shown of a table.

use crate::data::column::Column;
use crate::data::source::{Lines, Source};
use crate::notice::{DataNotice, FormatNotice};

pub(in super::super) struct Sheet<'a> {
    pub columns: &'a [Column],
    pub lines: &'a Lines,
    pub source: &'a Source,
    /// It was made from a long file.
    pub is_widened: bool,
}

impl Sheet<'_> {
    /// Whether the file itself is set to be weighted by this column.
    pub(super) fn is_stated_weight(&self, column: &Column) -> bool {
        self.source
            .notes
            .contains(&DataNotice::Format(FormatNotice::WeightSet(column.name.clone())))
    }
}
