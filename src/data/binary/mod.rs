//! Formats that store numbers as numbers. Each is read whole into memory, through its crate.

pub(crate) mod codebook;
pub(crate) mod contained;
mod encoding;
pub(crate) mod excel;
mod factor;
pub(crate) mod packing;
pub(crate) mod parquet;
pub(crate) mod r;
pub(crate) mod sas;
pub(crate) mod spss;
pub(crate) mod stata;
mod stata_lengths;
mod tables;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, civil};

use super::cells::Cells;
use super::limits;
use super::names::tidied;
use super::raw::RawTable;
use crate::notice::FormatNotice;
use crate::text::count;

const DAMAGED: &str = "it is cut short or damaged";

fn check_rows(found: usize, stated: usize) -> Result<()> {
    let [found_rows, stated_rows] = [found, stated].map(|rows| count(rows as f64));
    ensure!(found == stated, "{DAMAGED}: it has {found_rows} rows, and states {stated_rows}");
    Ok(())
}

fn check_cell(text: &str) -> Result<()> {
    let megabytes = limits::CELL_BYTES >> 20;
    ensure!(text.len() <= limits::CELL_BYTES, "a cell is over the limit of {megabytes} MB");
    Ok(())
}

/// Names the columns that were skipped for having several values in a row.
fn note_lists(table: &mut RawTable, skipped: Vec<String>) -> Result<()> {
    if !skipped.is_empty() {
        ensure!(!table.columns.is_empty(), "every column holds lists, where one value is needed");
        table.source.notes.push(FormatNotice::ListsSkipped(skipped).into());
    }
    Ok(())
}

/// Text stays text, even if it looks like a number, such as 02134.
fn push_string(cells: &mut Cells, text: &str) -> Result<()> {
    check_cell(text)?;
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        cells.push_text(text.as_bytes());
    } else {
        cells.push_text(tidied(text).as_bytes());
    }
    Ok(())
}

fn push_optional(cells: &mut Cells, value: Option<f64>) {
    match value {
        Some(value) => cells.push_number(value),
        None => cells.push_text(b""),
    }
}

fn push_bool(cells: &mut Cells, value: bool) {
    cells.push_text(if value { b"TRUE" } else { b"FALSE" });
}

/// A whole number too long to hold exactly is a code, and stays text.
fn push_integer(cells: &mut Cells, value: i128) {
    if value.unsigned_abs() < 10_u128.pow(15) {
        cells.push_number(value as i64 as f64);
    } else {
        cells.push_text(value.to_string().as_bytes());
    }
}

/// Takes a single-precision number as the decimal that it stands for: 7.4, not 7.400000095.
fn push_single(cells: &mut Cells, value: f32) {
    let decimal = (value.fract() != 0.0).then(|| value.to_string().parse().ok()).flatten();
    cells.push_number(decimal.unwrap_or(f64::from(value)));
}

const SECONDS_A_DAY: i64 = 86_400;

/// Adds a moment, in seconds since 1970.
fn push_moment(cells: &mut Cells, seconds: i64) {
    // Not a `Timestamp`, whose range leaves out 9999-12-31, the usual stand-in for "never".
    match civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(SignedDuration::from_secs(seconds)) {
        Ok(at) => {
            let parts = [at.month(), at.day(), at.hour(), at.minute(), at.second()];
            push_date(cells, at.year().into(), parts.map(i8::cast_unsigned));
        }
        Err(_) => cells.push_text(format!("{seconds} seconds from 1 January 1970").as_bytes()),
    }
}

/// Stata and SAS count time from 1960.
fn push_moment_from_1960(cells: &mut Cells, seconds: f64) {
    push_moment(cells, (seconds.floor() as i64).saturating_sub(3_653 * SECONDS_A_DAY));
}

/// Adds an ISO date, with the time if it is not midnight. It takes the parts since Excel has a day,
/// 1900-02-29, that no calendar has.
fn push_date(cells: &mut Cells, year: i32, [month, day, hour, minute, second]: [u8; 5]) {
    let mut text = format!("{year:04}-{month:02}-{day:02}");
    if [hour, minute, second] != [0; 3] {
        text += &format!(" {hour:02}:{minute:02}:{second:02}");
    }
    cells.push_text(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_reach_the_ends_of_the_calendar() {
        let mut cells = Cells::default();
        for seconds in [-1, 253_402_214_400, 253_402_300_800] {
            push_moment(&mut cells, seconds);
        }
        let beyond = "253402300800 seconds from 1 January 1970";
        assert_eq!(
            [0, 1, 2].map(|row| cells.spelt(row)),
            ["1969-12-31 23:59:59", "9999-12-31", beyond]
        );
    }
}
