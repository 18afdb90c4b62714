//! The words for a file's format, and for what is particular to reading it.

use itertools::Itertools;

use super::{Voice, Worded, spoken_with_flags};
use crate::data::Format;
use crate::notice::FormatNotice;
use crate::text::{brief_list, counted, list};

spoken_with_flags!(Format);

/// The columns whose declared codes are spelt out.
const COLUMNS_SHOWN: usize = 4;

impl Worded for FormatNotice {
    fn words(&self, voice: Voice) -> String {
        match self {
            Self::OtherTables { noun, read, others } => {
                let (others, sheet) = (list(others), voice.setting("sheet"));
                format!("Read the {noun} {read}, not {others}; {sheet} picks another.")
            }
            Self::ListsSkipped(columns) => {
                format!("Skipped {}, where each cell holds a list.", list(columns))
            }
            Self::Durations { column, unit } => {
                format!("{column} holds durations, read as numbers of {unit}.")
            }
            Self::TimesOfDay { column, unit } => {
                format!("{column} holds times of day, read as {unit} since midnight.")
            }
            Self::DeclaredMissing(columns) => {
                let shown = columns.iter().take(COLUMNS_SHOWN);
                let shown = shown.map(|(name, codes)| format!("{} in {name}", brief_list(codes)));
                let more = (columns.len() > COLUMNS_SHOWN).then(|| {
                    let more = (columns.len() - COLUMNS_SHOWN) as f64;
                    format!("and codes in {}", counted(more, "more column"))
                });
                let (codes, keep) = (shown.chain(more).join("; "), voice.setting("keep"));
                format!(
                    "The file declares these codes missing, so they are unless {keep} names them: \
                     {codes}."
                )
            }
            Self::WeightSet(column) => format!("SPSS is set to weight this file by {column}."),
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
            Self::Spss => "SPSS data".to_owned(),
            Self::Sas => "SAS data".to_owned(),
            Self::SasTransport { member } => format!("SAS transport file, data set {member}"),
            Self::R { object: None } => "R data".to_owned(),
            Self::R { object: Some(name) } => format!("R workspace, data frame {name}"),
            Self::Packed { packing, unpacked } => format!("{unpacked}, packed with {packing}"),
        }
    }
}
