//! Deciding what each cell means and what type each column has, the same way for every format.

mod categorical;
mod decimal;
mod missing;
mod numeric;
mod survey;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

pub(crate) use self::missing::is_missing_spelling;
use self::survey::Survey;
use super::column::Column;
use super::options::{ColumnOptions, Kind, ReadOptions};
use super::raw::{Notation, RawColumn, RawTable};
use super::source::{Lines, Source};
use super::table::Table;
use super::{names, reshape};
use crate::job::Job;
use crate::notice::{DataNotice, DataReason};
use crate::text;

/// What reading one column needs to know, and where it leaves its notes.
struct ColumnReading<'a> {
    name: &'a str,
    options: ColumnOptions,
    /// For the whole file.
    all_options: &'a ReadOptions,
    lines: &'a Lines,
    notation: Notation,

    source: Source,
}

pub(crate) fn table(raw: RawTable, options: &ReadOptions, job: &Job) -> Result<Table> {
    ensure!(raw.rows() > 0, "there are no rows of data under the column names");
    let RawTable { headers, columns, lines, mut source, mut notation } = raw;
    let names = names::distinct(&headers, &mut source.notes);
    for (name, own) in options.columns.iter().filter(|(name, _)| !names.contains(name)) {
        let (column, settings) = (name.clone(), own.settings());
        if options.remembered.column(name) != Some(own) {
            let nearest = text::nearest(name, names.iter().map(String::as_str)).map(str::to_owned);
            bail!(DataReason::NoColumnToSet { column, settings, nearest });
        }
        source.warn(DataNotice::ColumnGone { column, settings });
    }
    for column in &columns {
        let texts = column.cells.texts.iter().take(1_000);
        texts.flat_map(str::from_utf8).for_each(|text| notation.evidence.see(text));
    }

    // Labels in alphabetical order were most likely put so by default, which says nothing of time.
    let is_visit = |name: &String| options.visit.as_ref() == Some(name);
    let has_coded_visits = names.iter().zip(&columns).any(|(name, raw)| {
        is_visit(name) && !raw.labels.is_sorted_by_key(|(_, label)| label.to_lowercase())
    });

    let read = |(raw, name): (RawColumn, &String)| {
        job.check()?;
        let mut reading = ColumnReading {
            name,
            options: options.for_column(name),
            all_options: options,
            lines: &lines,
            notation,

            source: Source::default(),
        };
        Ok((reading.column(raw)?, reading.source))
    };
    let read: Vec<Result<_>> = columns.into_par_iter().zip(&names).map(read).collect();
    let mut columns = Vec::new();
    for result in read {
        let (column, remarks) = result?;
        columns.push(column);
        source.notes.extend(remarks.notes);
        source.warnings.extend(remarks.warnings);
    }
    reshape::reshaped(Table::read_from(columns, source, lines)?, options, has_coded_visits)
}

impl ColumnReading<'_> {
    fn column(&mut self, mut raw: RawColumn) -> Result<Column> {
        if self.options.reference.is_some() || raw.is_factor {
            self.options.kind.get_or_insert(Kind::Categorical);
        }
        let kept = missing::Codes::new(&self.options.keep);
        let kept_numbers = kept.numbers_with(&raw.labels);
        let is_kept = |code: &String| {
            kept.has_text(code) || code.parse().is_ok_and(|code| kept_numbers.contains(&code))
        };
        let declared = std::mem::take(&mut raw.declared_missing);
        self.options.missing.extend(declared.into_iter().filter(|code| !is_kept(code)));
        let survey = Survey::of(&mut raw, self);
        self.warn_of_unmatched_codes(&raw, &survey);
        let kind = self.options.kind.unwrap_or_else(|| survey.likely_kind(&raw, self.name));
        match kind {
            Kind::Numeric => Ok(numeric::column(raw, survey, self)),
            Kind::Categorical => categorical::column(raw, survey, self),
        }
    }

    /// A mistyped code would leave the real one among the values.
    fn warn_of_unmatched_codes(&mut self, raw: &RawColumn, survey: &Survey) {
        let Some(own) = self.all_options.columns.get(self.name) else { return };
        let unmatched = own.missing.iter().filter(|code| !survey.has_code(raw, code));
        let codes: Vec<String> = unmatched.cloned().collect();
        if !codes.is_empty() {
            self.source.warn(DataNotice::UnmatchedCodes { column: self.name.to_owned(), codes });
        }
    }

    fn is_reference_remembered(&self) -> bool {
        let earlier = self.all_options.remembered.column(self.name);
        earlier.is_some_and(|earlier| earlier.reference == self.options.reference)
    }
}
