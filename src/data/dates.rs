//! Dates that are written as text, as days since 1970.

use std::borrow::Cow;

use anyhow::{Result, bail};
use itertools::Itertools;
use jiff::SignedDuration;
use jiff::civil::{self, DateTime, Time};
use jiff::fmt::strtime;

const ORIGIN: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
const SECONDS_A_DAY: f64 = 86_400.0;
/// Each with `-`, `/`, `.`, a space or nothing between its parts.
const ORDERS: [[&str; 3]; 7] = [
    ["%Y", "%m", "%d"],
    ["%d", "%m", "%Y"],
    ["%m", "%d", "%Y"],
    ["%d", "%b", "%Y"],
    ["%d", "%B", "%Y"],
    ["%b", "%d,", "%Y"],
    ["%B", "%d,", "%Y"],
];
/// An earlier year was written with two digits, which leave its century open.
const FIRST_YEAR: i16 = 1000;

/// Such as 2026-01-31, 31/01/2026, 31.1.26, 31 Jan 2026 or 31jan2026, with or without a time.
pub(super) fn is_date(text: &str) -> bool {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let in_digits = |separator| {
        let date = text.split([' ', 'T']).next().unwrap_or_default();
        let lengths =
            date.split(separator).map(|part| part.parse::<u16>().map_or(0, |_| part.len()));
        matches!(lengths.collect::<Vec<_>>()[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4])
    };
    let lower = text.to_lowercase();
    let has_month = lower
        .split(|c: char| !c.is_alphabetic())
        .any(|word| MONTHS.iter().any(|month| word.starts_with(month)));
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    ['-', '/', '.'].into_iter().any(in_digits) || (has_month && numbers.count() >= 2)
}

/// A time of day after the date is a fraction of a day.
fn days(text: &str, format: &str) -> Option<f64> {
    let (date, length) = strtime::BrokenDownTime::parse_prefix(format, text).ok()?;
    let time = match text.get(length..)?.trim_start_matches([' ', 'T']).trim_end_matches('Z') {
        "" => date.to_time().unwrap_or_default(),
        time => time.parse().or_else(|_| Time::strptime("%H:%M", time)).ok()?,
    };
    let date = date.to_date().ok().filter(|date| date.year() >= FIRST_YEAR)?;
    Some(date.to_datetime(time).duration_since(ORIGIN).as_secs_f64() / SECONDS_A_DAY)
}

pub(super) fn days_of_iso(text: &str) -> Option<f64> {
    days(text, "%Y-%m-%d")
}

pub(super) fn year(days: f64) -> f64 {
    let span = SignedDuration::try_from_secs_f64(days * SECONDS_A_DAY).ok();
    span.and_then(|span| ORIGIN.checked_add(span).ok()).map_or(f64::NAN, |it| it.year().into())
}

/// A column's dates as numbers, by the `given` format or else by the only one that reads them all. Nothing for
/// a column that does not hold dates.
pub(super) fn as_days<'a>(
    name: &str,
    rows: usize,
    cell: impl Fn(usize) -> Option<Cow<'a, str>>,
    given: Option<&str>,
    place: impl Fn(usize) -> String,
) -> Result<Option<Vec<f64>>> {
    let rows = 0..rows;
    let first = rows.clone().find_map(&cell);
    let Some(first) = first.filter(|first| given.is_some() || is_date(first)) else {
        return Ok(None);
    };
    let usual = ORDERS.iter().cartesian_product(["-", "/", ".", " ", ""]);
    let formats = given.map_or_else(
        || usual.map(|(order, mark)| order.join(mark)).collect(),
        |it| vec![it.to_owned()],
    );
    let read = |format: &String| {
        let cell = |row| cell(row).map_or(Ok(f64::NAN), |text| days(&text, format).ok_or(row));
        rows.clone().map(cell).collect::<Result<Vec<f64>, usize>>()
    };
    let (found, failed): (Vec<_>, Vec<usize>) = formats.iter().map(read).partition_result();
    let differs =
        |other: &Vec<f64>| other.iter().zip(&found[0]).any(|(a, b)| a.total_cmp(b).is_ne());
    let remedy = format!("give its format, as in as.Date({name}, \"%d/%m/%Y\")");
    match (found.first(), failed.into_iter().max()) {
        (Some(_), _) if found.iter().any(differs) => {
            bail!(
                "the dates of {name}, such as {first}, may have the day or the month first; {remedy}"
            )
        }
        (Some(days), _) => Ok(Some(days.clone())),
        (None, row) => {
            let (row, place) = row.map(|row| (row, place(row))).unwrap_or_default();
            let cell = crate::text::excerpt(&cell(row).unwrap_or_default());
            match given {
                Some(format) => {
                    bail!("on {place}, {name} is {cell}, which is no date of the form {format}")
                }
                None => bail!(
                    "on {place}, {name} is {cell}, which is no date with a year of four digits in the form of the others; correct it, or {remedy}"
                ),
            }
        }
    }
}
