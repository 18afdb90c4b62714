//! A column of a data frame, by its class.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use rd_rds::{RObject, RValue};

use super::vectors::Vectors;
use crate::data::binary::codebook::Codebook;
use crate::data::binary::{
    SECONDS_A_DAY, factor, push_bool, push_integer, push_moment, push_optional, push_string,
};
use crate::data::cells::Cells;
use crate::data::names::tidied;
use crate::data::options::ReadOptions;
use crate::data::raw::RawColumn;

pub(super) struct Column<'a> {
    pub name: &'a str,
    pub object: &'a RObject,
    pub vectors: Vectors,
}

impl Column<'_> {
    /// Nothing, if a row has several values: the column is a list, a table or a wide matrix.
    pub(super) fn read(&self, rows: usize, options: &ReadOptions) -> Result<Option<RawColumn>> {
        let values = self.vectors.values(self.object)?;
        let is_wide = self.numbers("dim")?.iter().skip(1).any(|&size| size != Some(1.0));
        if is_wide || matches!(*values, RValue::List(_)) {
            return Ok(None);
        }
        let classes = self.strings("class")?;
        let is = |class: &str| classes.iter().any(|own| own == class);
        let levels = self.strings("levels")?;
        let mut cells = Cells::default();
        cells.reserve(rows)?;
        let (is_factor, is_long) = (is("factor"), is("integer64"));
        let seconds_a_tick =
            if is("Date") { Some(SECONDS_A_DAY) } else { is("POSIXct").then_some(1) };
        let mut push_number = |value: Option<f64>| {
            match (value, seconds_a_tick) {
                (Some(value), _) if is_long => push_long(&mut cells, value.to_bits().cast_signed()),
                (Some(value), _) if value.is_nan() => push_tagged(&mut cells, value),
                (Some(place), _) if is_factor => {
                    let level = (place as usize).checked_sub(1).and_then(|at| levels.get(at));
                    let damaged = || format!("it is damaged: {} has no level {place}", self.name);
                    push_string(&mut cells, level.with_context(damaged)?)?;
                }
                (Some(ticks), Some(seconds)) if ticks.is_finite() => {
                    push_moment(&mut cells, (ticks.floor() as i64).saturating_mul(seconds));
                }
                _ => push_optional(&mut cells, value),
            }
            anyhow::Ok(())
        };
        match &*values {
            RValue::Real(values) => values.iter().copied().try_for_each(push_number)?,
            RValue::Integer(values) => {
                values.iter().try_for_each(|it| push_number(it.map(f64::from)))?
            }
            RValue::Logical(values) => values.iter().for_each(|value| match value {
                Some(value) => push_bool(&mut cells, *value),
                None => cells.push_text(b""),
            }),
            RValue::Character(strings) => {
                strings
                    .iter()
                    .try_for_each(|it| push_string(&mut cells, &self.vectors.text(it)))?;
            }
            _ => {}
        }
        let (name, found) = (self.name, cells.len());
        ensure!(found == rows, "it is damaged: {name} has {found} values for {rows} rows");
        Ok(Some(match is_factor {
            true => factor::column(name, cells, &levels, options),
            false => self.codebook()?.column(cells),
        }))
    }

    /// The unit of a `difftime`, which is also the class of hms's times of day.
    pub(super) fn unit_of_time(&self) -> Result<Option<&'static str>> {
        let is_duration = self.strings("class")?.iter().any(|class| class == "difftime");
        Ok(match self.strings("units")?.first().filter(|_| is_duration).map(String::as_str) {
            Some("secs") => Some("seconds"),
            Some("mins") => Some("minutes"),
            Some("hours") => Some("hours"),
            Some("days") => Some("days"),
            Some("weeks") => Some("weeks"),
            _ => None,
        })
    }

    /// From the attributes of haven's `labelled` and `labelled_spss`.
    fn codebook(&self) -> Result<Codebook> {
        let tidy = |texts: Vec<String>| texts.into_iter().map(|text| tidied(&text));
        let names =
            self.object.attributes().get("labels").and_then(|it| it.attributes().get("names"));
        let names = tidy(self.vectors.strings(names)?);
        let numbered = self.numbers("labels")?.into_iter().zip(names.clone());
        let numbered =
            numbered.filter_map(|(code, name)| Some((code.filter(|it| !it.is_nan())?, name)));
        let codes = self.numbers("na_values")?.into_iter().flatten();
        let mut missing_numbers: Vec<_> = codes.map(|code| code..=code).collect();
        if let [Some(low), Some(high)] = self.numbers("na_range")?[..] {
            missing_numbers.push(low..=high);
        }
        let mut missing_texts: Vec<String> = tidy(self.strings("na_values")?).collect();
        if let [low, high] = &self.strings("na_range")?[..] {
            let in_range = |text: &String| (low..=high).contains(&text);
            let texts = self.vectors.strings(Some(self.object))?.into_iter().filter(in_range);
            missing_texts.extend(tidy(texts.collect()).collect::<BTreeSet<_>>());
        }
        Ok(Codebook {
            number_labels: numbered.filter(|(_, name)| !name.is_empty()).collect(),
            text_labels: tidy(self.strings("labels")?).zip(names).collect(),
            missing_numbers,
            missing_texts,
        })
    }

    fn numbers(&self, attribute: &str) -> Result<Vec<Option<f64>>> {
        self.vectors.numbers(self.object.attributes().get(attribute))
    }

    fn strings(&self, attribute: &str) -> Result<Vec<String>> {
        self.vectors.strings(self.object.attributes().get(attribute))
    }
}

/// bit64 keeps an integer in the bits of a double, and its least value is NA.
fn push_long(cells: &mut Cells, value: i64) {
    if value == i64::MIN { cells.push_text(b"") } else { push_integer(cells, value.into()) }
}

/// haven keeps the letter of Stata's .a or SAS's .A in the fourth byte of an NA.
fn push_tagged(cells: &mut Cells, value: f64) {
    match value.to_be_bytes()[3] {
        letter if letter.is_ascii_alphabetic() => cells.push_text(&[b'.', letter]),
        _ => cells.push_text(b""),
    }
}
