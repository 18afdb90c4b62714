//! SPSS's .sav and .zsav files, with their value labels and declared missing codes.

use std::io::Cursor;

use ambers::{MissingSpec, SpssMetadata, Value};
use anyhow::{Context, Result, bail, ensure};
use arrow::array::{Array, AsArray};
use arrow::datatypes::{
    DataType, Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};
use encoding_rs::{Encoding, UTF_8};

use super::codebook::Codebook;
use super::encoding::{self, push_unsettled};
use super::{DAMAGED, SECONDS_A_DAY, check_rows, push_moment, push_optional};
use crate::data::cells::Cells;
use crate::data::limits::{check_size, check_unpacked};
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::data::source::Format;
use crate::job::Job;
use crate::notice::FormatNotice;

const ROWS_A_BATCH: usize = 1_024;
/// SPSS counts seconds from 14 October 1582.
const DAYS_TO_1970: i64 = 141_428;

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"$FL2") || bytes.starts_with(b"$FL3")
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, job: &Job) -> Result<RawTable> {
    check_header(bytes)?;
    let mut scanner = ambers::scan_sav_from_reader(Cursor::new(bytes), ROWS_A_BATCH)?;
    let metadata = scanner.metadata().clone();
    let headers = metadata.variable_names.clone();
    check_size(0, headers.len())?;
    let codebooks: Vec<Codebook> = headers.iter().map(|name| codebook(name, &metadata)).collect();

    let mut columns = vec![Cells::default(); headers.len()];
    let mut rows = 0;
    while let Some(batch) = scanner.next_batch().with_context(|| cut_after(rows))? {
        job.check()?;
        rows += batch.num_rows();
        check_size(rows, headers.len())?;
        for ((cells, values), codebook) in columns.iter_mut().zip(batch.columns()).zip(&codebooks) {
            cells.reserve(values.len())?;
            push_all(cells, values, codebook)?;
        }
    }
    if let Some(stated) = metadata.number_rows {
        check_rows(rows, usize::try_from(stated)?)?;
    }

    let columns = codebooks.into_iter().zip(columns).map(|(book, cells)| book.column(cells));
    let mut table = RawTable::typed(Format::Spss, headers, columns.collect());
    let stated = Encoding::for_label(metadata.file_encoding.as_bytes()).unwrap_or(UTF_8);
    encoding::settle(&mut table, stated, encoding::named(options)?.or(Some(stated)));
    for (name, field) in table.headers.iter().zip(scanner.schema().fields()) {
        if let DataType::Duration(_) = field.data_type() {
            table
                .source
                .warn(FormatNotice::Durations { column: name.clone(), unit: "seconds" }.into());
        }
        if metadata.weight_variable.as_ref() == Some(field.name()) {
            table.source.notes.push(FormatNotice::WeightSet(name.clone()).into());
        }
    }
    Ok(table)
}

fn cut_after(rows: usize) -> String {
    format!("{DAMAGED} after row {rows}")
}

/// Refuses what the crate would read as other numbers, or would reserve any amount of memory for.
fn check_header(bytes: &[u8]) -> Result<()> {
    let (Some(layout), Some(compression), Some(bias)) =
        (field(bytes, 64), field(bytes, 72), field(bytes, 84))
    else {
        bail!("{DAMAGED}: its header is not whole");
    };
    ensure!(
        !matches!(u32::from_be_bytes(layout), 2 | 3),
        "it was written on a big-endian computer; open it in SPSS or PSPP and save it again"
    );
    let compression = u32::from_le_bytes(compression);
    // Compression stores a small whole number as itself plus the bias.
    ensure!(
        compression == 0 || f64::from_le_bytes(bias) == 100.0,
        "it is damaged: the compression bias in its header is not 100"
    );
    if compression == 2 {
        let unpacked = unpacked_size(bytes)
            .with_context(|| format!("{DAMAGED}: its list of compressed blocks is not whole"))?;
        check_unpacked(unpacked, bytes.len() as u64)?;
    }
    Ok(())
}

/// The sum of the sizes that a .zsav file states for its blocks. They are listed in a trailer, whose
/// place follows the first number that gives its own place.
fn unpacked_size(bytes: &[u8]) -> Option<u64> {
    const ENTRY_BYTES: usize = 24;
    let place_at = |at| usize::try_from(u64::from_le_bytes(field(bytes, at)?)).ok();
    let size_at = |at| field(bytes, at).map(u32::from_le_bytes);
    let end_of_dictionary = 999_u32.to_le_bytes();
    let mut candidates = memchr::memmem::find_iter(bytes, &end_of_dictionary).map(|at| at + 8);
    let trailer = place_at(candidates.find(|&at| place_at(at) == Some(at))? + 8)?;
    let blocks = size_at(trailer.checked_add(20)?)? as usize;
    (1..=blocks).map(|block| size_at(trailer + block * ENTRY_BYTES + 16).map(u64::from)).sum()
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn codebook(name: &str, metadata: &SpssMetadata) -> Codebook {
    let mut book = Codebook::default();
    for (code, label) in metadata.variable_value_labels.get(name).into_iter().flatten() {
        match code {
            Value::Numeric(code) => book.number_labels.push((*code, label.clone())),
            Value::String(code) => {
                book.text_labels.insert(code.trim_ascii().to_owned(), label.clone());
            }
        }
    }
    for missing in metadata.variable_missing_values.get(name).into_iter().flatten() {
        match *missing {
            MissingSpec::Value(code) => book.missing_numbers.push(code..=code),
            // Some writers leave an open end as NaN, which `max` and `min` pass over.
            MissingSpec::Range { lo, hi } => {
                book.missing_numbers.push(lo.max(f64::MIN)..=hi.min(f64::MAX));
            }
            MissingSpec::StringValue(ref code) => {
                book.missing_texts.push(code.trim_ascii().to_owned());
            }
        }
    }
    book
}

fn push_all(cells: &mut Cells, values: &dyn Array, codebook: &Codebook) -> Result<()> {
    match values.data_type() {
        DataType::Float64 => {
            values.as_primitive::<Float64Type>().iter().for_each(|it| push_optional(cells, it));
        }
        DataType::Duration(_) => {
            for micros in values.as_primitive::<DurationMicrosecondType>() {
                push_optional(cells, micros.map(|micros| micros as f64 / 1e6));
            }
        }
        DataType::Date32 => {
            for days in values.as_primitive::<Date32Type>() {
                push_date(cells, days.map(i64::from), SECONDS_A_DAY, codebook);
            }
        }
        DataType::Timestamp(..) => {
            for micros in values.as_primitive::<TimestampMicrosecondType>() {
                push_date(cells, micros.map(|micros| micros.div_euclid(1_000_000)), 1, codebook);
            }
        }
        DataType::Utf8View => {
            for text in values.as_string_view() {
                push_unsettled(cells, text.unwrap_or_default())?;
            }
        }
        other => bail!("it has a column of the unknown type {other}"),
    }
    Ok(())
}

/// The crate has cut a date to whole ticks since 1970, so the missing codes are cut likewise. A date
/// that matches is handed over as its code.
fn push_date(cells: &mut Cells, ticks: Option<i64>, seconds_a_tick: i64, codebook: &Codebook) {
    let Some(ticks) = ticks else { return cells.push_text(b"") };
    let to_1970 = DAYS_TO_1970 * SECONDS_A_DAY;
    let cut = |code: &f64| ((code - to_1970 as f64) / seconds_a_tick as f64) as i64;
    let mut ranges = codebook.missing_numbers.iter();
    let seconds = ticks * seconds_a_tick;
    match ranges.find(|range| (cut(range.start())..=cut(range.end())).contains(&ticks)) {
        Some(range) => {
            cells.push_number(((seconds + to_1970) as f64).max(*range.start()).min(*range.end()));
        }
        None => push_moment(cells, seconds),
    }
}
