//! The words for a file's format, and for what is particular to reading it.

use super::{Voice, Worded, spoken_with_flags};
use crate::data::Format;
use crate::notice::FormatNotice;
use crate::text::list;

spoken_with_flags!(Format);

impl Worded for FormatNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::OtherSheets { read, others } => {
                let (others, sheet) = (list(others), voice.setting("sheet"));
                format!("Read the sheet {read}, not {others}; {sheet} picks another.")
            }
            Self::ListsSkipped(columns) => {
                format!("Skipped {}, where each cell holds a list.", list(columns))
            }
            Self::Durations { column, unit } => {
                format!("{column} holds durations, read as numbers of {unit}.")
            }
        }
    }
}

/// Such as "semicolon-separated text with decimal commas, UTF-8".
impl Worded for Format {
    fn words(&self, _: Voice) -> String {
        match self {
            Self::InMemory => String::new(),
            Self::Text { delimiter, has_decimal_commas, encoding } => {
                let layout = match delimiter {
                    Some(',') => "comma-separated text",
                    Some(';') => "semicolon-separated text",
                    Some('\t') => "tab-separated text",
                    Some(' ') => "space-separated text",
                    Some(other) => &format!("text separated by {other}"),
                    None => "one column of text",
                };
                let commas = if *has_decimal_commas { " with decimal commas" } else { "" };
                format!("{layout}{commas}, {encoding}")
            }
            Self::Workbook { sheet } => format!("workbook, sheet {sheet}"),
            Self::Stata { release } => format!("Stata data, format {release}"),
            Self::Parquet => "Parquet".to_owned(),
            Self::Gzipped(unpacked) => format!("{unpacked}, packed with gzip"),
        }
    }
}
