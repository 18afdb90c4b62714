//! SAS's two formats, and what they share: special missing values, and formats that mark a time.

pub(crate) mod dataset;
pub(crate) mod transport;

use anyhow::Result;

use super::codebook::Codebook;
use super::{SECONDS_A_DAY, push_moment_from_1960};
use crate::data::cells::Cells;
use crate::data::raw::{RawColumn, RawTable};
use crate::notice::FormatNotice;

/// What a variable's values stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Text,
    Number,
    Date,
    Moment,
    Seconds,
}

impl Meaning {
    /// From the name of a numeric variable's format. Whole names are matched, since a user's own
    /// format may be called TIMEPT.
    fn of_number(format: &str) -> Self {
        let format = format.to_ascii_uppercase();
        let name = format.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ' ');
        // These take a last letter for their separator.
        let stem = name.strip_suffix(['B', 'C', 'D', 'N', 'P', 'S']).unwrap_or(name);
        let is_separated =
            |name| ["DDMMYY", "MMDDYY", "YYMMDD", "MMYY", "YYMM", "YYQ"].contains(&name);
        match name {
            _ if is_separated(name) || is_separated(stem) => Self::Date,
            "DATE" | "E8601DA" | "B8601DA" | "IS8601DA" | "JULIAN" | "MONYY" | "YYMON"
            | "NLDATE" | "WEEKDATE" | "WEEKDATX" | "WORDDATE" | "WORDDATX" => Self::Date,
            "DATETIME" | "DATEAMPM" | "MDYAMPM" | "DTDATE" | "NLDATM" | "E8601DT" | "B8601DT"
            | "IS8601DT" | "E8601DN" | "B8601DN" | "E8601DZ" | "B8601DZ" => Self::Moment,
            "TIME" | "TIMEAMPM" | "TOD" | "HHMM" | "MMSS" | "HOUR" | "NLTIME" | "E8601TM"
            | "B8601TM" | "IS8601TM" => Self::Seconds,
            _ => Self::Number,
        }
    }
}

struct Variable {
    meaning: Meaning,
    cells: Cells,
    special_missing: Vec<u8>,
}

impl Variable {
    fn new(meaning: Meaning, rows: usize) -> Result<Self> {
        let mut cells = Cells::default();
        cells.reserve(rows)?;
        Ok(Self { meaning, cells, special_missing: Vec::new() })
    }

    fn push_number(&mut self, value: f64) {
        match self.meaning {
            _ if value.is_nan() => self.push_missing(missing_tag(value)),
            Meaning::Date => push_moment_from_1960(&mut self.cells, value * SECONDS_A_DAY as f64),
            Meaning::Moment => push_moment_from_1960(&mut self.cells, value),
            _ => self.cells.push_number(value),
        }
    }

    fn push_missing(&mut self, tag: u8) {
        let letter = match tag {
            // Some releases count through ._, . and .A to .Z, and others store the character.
            0 => b'_',
            2..=27 => b'A' + tag - 2,
            b'_' | b'A'..=b'Z' => tag,
            _ => return self.cells.push_text(b""),
        };
        self.cells.push_text(&[b'.', letter]);
        if let Err(at) = self.special_missing.binary_search(&letter) {
            self.special_missing.insert(at, letter);
        }
    }

    fn into_column(self) -> RawColumn {
        let codes = self.special_missing.iter().map(|&letter| format!(".{}", char::from(letter)));
        Codebook { missing_texts: codes.collect(), ..Codebook::default() }.column(self.cells)
    }
}

/// Which missing value a NaN stands for: the complement of its third byte.
fn missing_tag(value: f64) -> u8 {
    !value.to_be_bytes()[2]
}

fn warn_of_times(table: &mut RawTable, meanings: &[Meaning]) {
    for (name, _) in table.headers.iter().zip(meanings).filter(|(_, it)| **it == Meaning::Seconds) {
        table.source.warn(FormatNotice::Durations { column: name.clone(), unit: "seconds" }.into());
    }
}
