//! What a file says of a column's codes: their labels, and which of them mean "missing".

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;

use crate::data::cells::{Cell, Cells};
use crate::data::raw::{RawColumn, RawTable};
use crate::data::{limits, number};
use crate::notice::FormatNotice;

#[derive(Default)]
pub(super) struct Codebook {
    pub number_labels: Vec<(f64, String)>,
    pub text_labels: HashMap<String, String>,
    /// A single code is a range of one.
    pub missing_numbers: Vec<RangeInclusive<f64>>,
    pub missing_texts: Vec<String>,
}

impl Codebook {
    /// Only the missing codes that occur are handed over.
    pub(super) fn column(self, mut cells: Cells) -> RawColumn {
        let occurs = |code: &&String| cells.texts.iter().any(|text| text == code.as_bytes());
        let texts = self.missing_texts.iter().filter(|code| !code.is_empty()).filter(occurs);
        let mut declared_missing: Vec<String> = texts.cloned().collect();
        declared_missing.extend(self.missing_numbers_in(&mut cells));
        if !self.text_labels.is_empty() {
            cells.texts = Arc::new(cells.texts.map(|text, to| {
                let code = String::from_utf8_lossy(text).into_owned();
                let label = self.text_labels.get(&code).filter(|label| !label.is_empty());
                let label = label.filter(|_| !declared_missing.contains(&code));
                to.extend(label.map_or(text, String::as_bytes));
            }));
        }
        RawColumn { cells, labels: self.number_labels, declared_missing, is_factor: false }
    }

    fn is_missing(&self, value: f64) -> bool {
        self.missing_numbers.iter().any(|range| range.contains(&value))
    }

    /// A range may hold too many different values to list. Its cells then share one code.
    fn missing_numbers_in(&self, cells: &mut Cells) -> Vec<String> {
        if self.missing_numbers.is_empty() {
            return Vec::new();
        }
        let missing = |cell| match cell {
            Cell::Number(value) if self.is_missing(value) => Some(value + 0.0),
            _ => None,
        };
        let values = cells.iter().filter_map(missing).sorted_unstable_by(f64::total_cmp);
        let values: Vec<f64> = values.dedup().collect();
        match values[..] {
            [least, .., most] if values.len() > limits::LEVELS => {
                let code = format!("{} to {}", number::shortest(least), number::shortest(most));
                let rows = cells.len();
                cells.push_text(code.as_bytes());
                let coded = cells.get(rows);
                cells.truncate(rows);
                cells.rewrite(|cell| missing(cell).map_or(cell, |_| coded));
                vec![code]
            }
            _ => values.into_iter().map(|value| self.spelt(value)).collect(),
        }
    }

    /// A code also matches a label, so 0 is spelt 0.0 where "0" is the label of another code.
    fn spelt(&self, value: f64) -> String {
        let text = number::shortest(value);
        let is_taken = self.number_labels.iter().any(|(code, it)| *it == text && *code != value);
        if is_taken { format!("{value:?}") } else { text }
    }
}

/// One warning for the whole file, since a survey declares codes in hundreds of columns.
pub(crate) fn warn_of_missing_codes(table: &mut RawTable) {
    let columns = table.headers.iter().zip(&table.columns);
    let codes: Vec<_> = columns
        .filter(|(_, column)| !column.declared_missing.is_empty())
        .map(|(name, column)| (name.clone(), column.declared_missing.clone()))
        .collect();
    if !codes.is_empty() {
        table.source.warn(FormatNotice::DeclaredMissing(codes).into());
    }
}
