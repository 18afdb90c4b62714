//! Types that Parquet lacks. pyarrow, pandas, polars and R's arrow keep them in a schema of their own.
//!
//! In a file without that schema, a duration is read as a plain number, with no warning.

use std::collections::HashMap;

use anyhow::Result;
use arrow::ipc::{self, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use parquet::basic::Type;
use parquet::column::page::Page;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::FileReader;

#[derive(Clone, Copy)]
pub(super) enum ArrowType {
    Categorical,
    /// Parquet has it as a bare integer, of this unit.
    Duration(&'static str),
}

/// By the name of the column.
pub(super) fn of(metadata: &FileMetaData) -> Option<HashMap<String, ArrowType>> {
    let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "ARROW:schema")?;
    let bytes = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
    // The message follows its length, and since Arrow 0.15 a marker.
    let message = bytes.strip_prefix(&[0xFF; 4]).unwrap_or(&bytes).get(4..)?;
    let fields = ipc::root_as_message(message).ok()?.header_as_schema()?.fields()?;
    let typed = |field: ipc::Field| {
        let arrow_type = match field.type_as_duration().map(|duration| duration.unit()) {
            Some(TimeUnit::SECOND) => ArrowType::Duration("seconds"),
            Some(TimeUnit::MILLISECOND) => ArrowType::Duration("milliseconds"),
            Some(TimeUnit::MICROSECOND) => ArrowType::Duration("microseconds"),
            Some(TimeUnit::NANOSECOND) => ArrowType::Duration("nanoseconds"),
            _ => field.dictionary().map(|_| ArrowType::Categorical)?,
        };
        Some((field.name()?.to_owned(), arrow_type))
    };
    Some(fields.iter().filter_map(typed).collect())
}

/// The levels of a categorical column of text are its dictionary, in order.
pub(super) fn levels(file: &dyn FileReader, column: usize) -> Result<Vec<String>> {
    let mut levels = Vec::new();
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        if group.metadata().column(column).column_type() == Type::BYTE_ARRAY
            && let Some(Page::DictionaryPage { buf, .. }) =
                group.get_column_page_reader(column)?.get_next_page()?
        {
            // The crate offers no decoder for a page. Each text follows its length.
            let mut rest = &buf[..];
            while let Some((length, texts)) = rest.split_first_chunk()
                && let Some((text, later)) =
                    texts.split_at_checked(u32::from_le_bytes(*length) as usize)
            {
                levels.push(String::from_utf8_lossy(text).into_owned());
                rest = later;
            }
            levels = levels.into_iter().unique().collect();
        }
    }
    Ok(levels)
}
