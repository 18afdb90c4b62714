//! Stata's .dta files, with their value labels and missing codes.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_ref::LongStringRef;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::missing_value::MissingValue;
use dta::stata::stata_byte::StataByte;
use dta::stata::stata_double::StataDouble;
use dta::stata::stata_float::StataFloat;
use dta::stata::stata_int::StataInt;
use dta::stata::stata_long::StataLong;
use dta::stata::temporal::TemporalKind;

use super::codebook::Codebook;
use super::encoding::{self, LOSSLESS, push_unsettled};
use super::stata_lengths::StataFile;
use super::{SECONDS_A_DAY, push_moment_from_1960, push_single};
use crate::data::cells::Cells;
use crate::data::limits;
use crate::data::options::ReadOptions;
use crate::data::raw::RawTable;
use crate::data::source::Format;
use crate::job::Job;

/// Whether a file starts as Stata's do: with a tag, or before version 13 with a release number,
/// a byte order and two fixed bytes.
pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"<stata_dta>") || matches!(bytes, [102..=115, 0..=2, 1, 0, ..])
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, job: &Job) -> Result<RawTable> {
    let file = StataFile::new(bytes);
    let schema_reader = DtaReader::new().encoding(LOSSLESS).from_reader(&file).read_header()?;
    let header = schema_reader.header().clone();
    let (rows, width) = (header.observation_count() as usize, header.variable_count() as usize);
    ensure!(width > 0, "it has no variables");
    ensure!(rows.saturating_mul(width) <= bytes.len(), "it is cut short or damaged");
    limits::check_size(rows, width)?;
    let mut characteristics = schema_reader.read_schema()?;
    file.check_characteristics(&header)?;
    characteristics.skip_to_end()?;
    let mut records = characteristics.into_record_reader()?;
    let variables = records.schema().variables().to_vec();
    let temporal: Vec<_> =
        variables.iter().map(|v| TemporalKind::from_format(v.format())).collect();

    let mut columns = vec![Cells::default(); width];
    columns.iter_mut().try_for_each(|column| column.reserve(rows))?;
    // Long strings are stored after all the rows.
    let mut references: Vec<(usize, LongStringRef)> = Vec::new();
    while let Some(record) = records.read_record()? {
        job.check()?;
        for (at, (value, column)) in record.values().iter().zip(&mut columns).enumerate() {
            match (value, number(value)) {
                (Value::String(text), _) => push_unsettled(column, text)?,
                (Value::LongStringRef(reference), _) => references.push((at, *reference)),
                (_, Some(Err(code))) => column.push_text(code.to_string().as_bytes()),
                (_, Some(Ok(number))) => match (temporal[at], value) {
                    (Some(TemporalKind::Date), _) => {
                        push_moment_from_1960(column, number * SECONDS_A_DAY as f64)
                    }
                    (Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap), _) => {
                        push_moment_from_1960(column, number / 1e3);
                    }
                    (_, Value::Float(_)) => push_single(column, number as f32),
                    _ => column.push_number(number),
                },
                (_, None) => column.push_text(b""),
            }
        }
    }

    let mut strings = records.into_long_string_reader()?;
    let mut long_strings = HashMap::new();
    loop {
        file.check_long_string(&header)?;
        let Some(string) = strings.read_long_string()? else { break };
        let text = LOSSLESS.decode_without_bom_handling(string.data()).0;
        let text = text.trim_end_matches('\0').to_owned();
        long_strings.insert((string.variable(), string.observation()), text);
    }
    for (at, reference) in references {
        let text = long_strings.get(&(reference.variable(), reference.observation()));
        push_unsettled(&mut columns[at], text.map_or("", String::as_str))?;
    }

    let mut label_sets = strings.into_value_label_reader()?;
    let mut labels: HashMap<String, Vec<(f64, String)>> = HashMap::new();
    loop {
        file.check_label_set(&header)?;
        let Some(set) = label_sets.read_value_label_set()? else { break };
        let entries = set.entries().iter().map(|e| (f64::from(e.value()), e.label().to_owned()));
        labels.insert(set.name().to_owned(), entries.collect());
    }
    let columns = columns.into_iter().zip(&variables).map(|(cells, variable)| {
        let number_labels = labels.get(variable.value_label_name()).cloned().unwrap_or_default();
        let missing_numbers = outside_the_range(variable).into_iter().collect();
        Codebook { number_labels, missing_numbers, ..Codebook::default() }.column(cells)
    });
    let headers = variables.iter().map(|variable| variable.name().to_owned()).collect();
    let format = Format::Stata { release: header.release() as u8 };
    let mut table = RawTable::typed(format, headers, columns.collect());
    // Format 118 is meant to be UTF-8, but Stata saves the bytes of older files into it unchanged.
    encoding::settle(&mut table, LOSSLESS, encoding::named(options)?);
    Ok(table)
}

/// The number or the missing code of a numeric cell.
fn number(value: &Value) -> Option<Result<f64, MissingValue>> {
    Some(match *value {
        Value::Byte(StataByte::Present(number)) => Ok(number.into()),
        Value::Int(StataInt::Present(number)) => Ok(number.into()),
        Value::Long(StataLong::Present(number)) => Ok(number.into()),
        Value::Float(StataFloat::Present(number)) => Ok(number.into()),
        Value::Double(StataDouble::Present(number)) => Ok(number),
        Value::Byte(StataByte::Missing(code))
        | Value::Int(StataInt::Missing(code))
        | Value::Long(StataLong::Missing(code))
        | Value::Float(StataFloat::Missing(code))
        | Value::Double(StataDouble::Missing(code)) => Err(code),
        Value::String(_) | Value::LongStringRef(_) => return None,
    })
}

/// The least integer of each width is outside Stata's range. R stores its NA as one, and some
/// writers pass that on.
fn outside_the_range(variable: &Variable) -> Option<RangeInclusive<f64>> {
    let least = match variable.variable_type() {
        VariableType::Byte => f64::from(i8::MIN),
        VariableType::Int => f64::from(i16::MIN),
        VariableType::Long => f64::from(i32::MIN),
        _ => return None,
    };
    Some(least..=least)
}
