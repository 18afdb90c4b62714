//! Formats that store numbers as numbers. Each is read whole into memory, through its crate.

pub mod excel;
pub mod parquet;
pub mod stata;
mod stata_lengths;

use anyhow::{Result, ensure};

use super::cells::Cells;
use super::limits;
use super::names::tidied;

fn push_string(cells: &mut Cells, text: &str) -> Result<()> {
    let megabytes = limits::CELL_BYTES >> 20;
    ensure!(text.len() <= limits::CELL_BYTES, "a cell is over the limit of {megabytes} MB");
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        cells.push_text(text.as_bytes());
    } else {
        cells.push_text(tidied(text).as_bytes());
    }
    Ok(())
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

/// Adds a moment, in seconds since 1970, as an ISO date with the time if it is not midnight.
fn push_moment(cells: &mut Cells, seconds: i64) {
    // Years are counted from March, in cycles of 400, which puts leap days last.
    let days = seconds.div_euclid(SECONDS_A_DAY) + 719_468;
    let (cycle, day) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (day - day / 1_460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let date =
        [400 * cycle + year + month / 10, (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1];
    push_date(cells, date, seconds.rem_euclid(SECONDS_A_DAY));
}

fn push_date(cells: &mut Cells, [year, month, day]: [i64; 3], second: i64) {
    let mut text = format!("{year:04}-{month:02}-{day:02}");
    if second > 0 {
        text += &format!(" {:02}:{:02}:{:02}", second / 3_600, second / 60 % 60, second % 60);
    }
    cells.push_text(text.as_bytes());
}

/// Refuses a small file that claims to hold a vast table.
fn check_unpacked(unpacked: u64, packed: usize) -> Result<()> {
    ensure!(unpacked <= limits::unpacked_bytes(packed as u64), "{}", limits::unpacking_message());
    Ok(())
}
