//! A table in memory. Cloning one shares its cells.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::cells::ABSENT;
use super::column::{Column, Values};
use super::keys::Keys;
use super::source::{Lines, Source};
use super::{limits, names, suspects};
use crate::notice::{
    DataNotice, DataReason, Defect, DesignReason, Flaw, Likely, Location, Suspicion,
};
use crate::text;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    columns: Vec<Column>,
    source: Arc<Source>,
    lines: Arc<Lines>,
    /// Of a table made from a long file.
    long: Option<Arc<Long>>,
    findings: Arc<OnceLock<Findings>>,
}

#[derive(Debug)]
struct Long {
    visit_column: String,
    /// For each visit, each person's line. Someone who has none there has their first.
    lines: Vec<Lines>,
}

/// What takes a look at every column, and is found once.
#[derive(Debug)]
struct Findings {
    suspicions: Vec<Suspicion>,
    left_out: Vec<Flaw>,
}

impl Table {
    pub(crate) fn new(columns: Vec<Column>) -> Result<Self> {
        Self::read_from(columns, Source::default(), Lines::new(Location::Row))
    }

    pub(super) fn read_from(columns: Vec<Column>, source: Source, lines: Lines) -> Result<Self> {
        ensure!(
            columns.windows(2).all(|pair| pair[0].rows() == pair[1].rows()),
            "the columns differ in length"
        );
        let (source, lines) = (Arc::new(source), Arc::new(lines));
        Ok(Self { columns, source, lines, long: None, findings: Arc::default() })
    }

    /// These `columns`, with a row for each person of this long table. `rows` has each one's row at each
    /// visit, and `first_rows` their first.
    pub(super) fn of_people(
        &self,
        columns: Vec<Column>,
        (visit_column, rows): (&str, &[Vec<usize>]),
        first_rows: &[usize],
        notice: DataNotice,
    ) -> Self {
        let lines_at = |rows: &Vec<usize>| {
            let own = |(&row, &first): (&usize, &usize)| if row == ABSENT { first } else { row };
            self.lines.take(rows.iter().zip(first_rows).map(own))
        };
        let lines = rows.iter().map(lines_at).collect();
        let mut table = self.with_columns(columns);
        table.long = Some(Arc::new(Long { visit_column: visit_column.to_owned(), lines }));
        table.lines = Arc::new(self.lines.take(first_rows.iter().copied()));
        Arc::make_mut(&mut table.source).notes.push(notice);
        table
    }

    /// With `column` last, or in the place of the one of its name.
    pub(super) fn with_column(&self, column: Column, notice: DataNotice, is_warning: bool) -> Self {
        let mut table = self.with_columns(self.columns.clone());
        let name = column.name.clone();
        match table.columns.iter_mut().find(|known| known.name == name) {
            Some(known) => *known = column,
            None => table.columns.push(column),
        }
        table.columns.iter_mut().for_each(|it| it.forget_formula_that_reads(&name));
        let source = Arc::make_mut(&mut table.source);
        if is_warning {
            source.warn(notice)
        } else {
            source.notes.push(notice)
        }
        table
    }

    /// Other columns for the same rows.
    pub(crate) fn with_columns(&self, columns: Vec<Column>) -> Self {
        let (source, lines, long) = (self.source.clone(), self.lines.clone(), self.long.clone());
        Self { columns, source, lines, long, findings: Arc::default() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// Every column, the unusable ones included.
    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// The line of the file, or the row of the sheet, that a row came from, counted from 1.
    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines.line(row)
    }

    pub(crate) fn location(&self, row: usize) -> Location {
        self.lines.location(row)
    }

    /// The same for one cell, which in a long file is on its own visit's line.
    pub(crate) fn cell_location(&self, column: &str, row: usize) -> Location {
        let visit = self.find(column).and_then(Column::visit).zip(self.long.as_ref());
        visit.map_or(&*self.lines, |(visit, long)| &long.lines[visit.place]).location(row)
    }

    /// "line 7" or "row 7", for a message.
    pub(crate) fn place(&self, row: usize) -> String {
        self.location(row).to_string()
    }

    /// The column to show, whether or not it is usable.
    pub(crate) fn find(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The column to compute with. The error says why there is none of that name, or why it is
    /// unusable and what to do about it.
    pub(crate) fn column(&self, name: &str) -> Result<&Column> {
        self.usable(name, |_, _| false)
    }

    /// A column of counts, weights or probabilities, or one that picks rows. Unlike a variable it
    /// may be constant, have many levels or look like an identifier.
    pub(crate) fn auxiliary(&self, name: &str) -> Result<&Column> {
        self.usable(name, is_harmless)
    }

    /// A column that says how many rows each row stands for: numbers, none negative or missing.
    pub(crate) fn counts(&self, name: &str) -> Result<&Column> {
        // A count of 999 is only a count, and a negative code is refused below.
        let column = self.usable(name, |column, flaw| {
            matches!(flaw.defect, Defect::DoubtfulCodes { .. }) || is_harmless(column, flaw)
        })?;
        let Values::Numeric(counts) = &column.values else {
            bail!("{name} cannot hold counts: it is not numeric");
        };
        if let Some(row) = counts.iter().position(|count| count.is_nan() || *count < 0.0) {
            let cell = column.cell(row).unwrap_or("missing".into());
            bail!("{name} cannot hold counts: it is {cell} on {}", self.place(row));
        }
        Ok(column)
    }

    /// The groups that a column names, such as clusters. Every row must have one, and `kind` is what one is.
    pub(crate) fn keys(&self, name: &str, kind: &str) -> Result<Keys> {
        let column = self.require(name)?;
        if let Some(row) = (0..column.rows()).find(|&row| column.is_missing(row)) {
            bail!("the {kind} in {name} is missing on {}", self.cell_location(name, row));
        }
        Ok(column.keys())
    }

    /// Like [`Table::find`], with an error that says why there is none.
    pub(crate) fn require(&self, name: &str) -> Result<&Column> {
        self.find(name).ok_or_else(|| {
            let visits = self.columns.iter().filter(|column| column.answers_to(name));
            let columns = Vec::from_iter(visits.map(|column| column.name.clone()));
            if !columns.is_empty() || self.long.as_ref().is_some_and(|it| it.visit_column == name) {
                return DesignReason::SpreadOverVisits { column: name.to_owned(), columns }.into();
            }
            let nearest = text::suggestion(name, self.columns.iter().map(|it| it.name.as_str()));
            anyhow::anyhow!("the data have no column named {name}{nearest}")
        })
    }

    fn usable(&self, name: &str, is_excused: fn(&Column, &Flaw) -> bool) -> Result<&Column> {
        let column = self.require(name)?;
        match column.flaw().filter(|flaw| !is_excused(column, flaw)) {
            Some(flaw) => bail!(DataReason::Unusable(Box::new(flaw.clone()))),
            None => Ok(column),
        }
    }

    /// These rows, in this order. They keep their lines in the file.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let taken = |lines: &Lines| lines.take(rows.iter().copied());
        let long = self.long.as_ref().map(|long| Long {
            visit_column: long.visit_column.clone(),
            lines: long.lines.iter().map(taken).collect(),
        });
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        let (lines, long) = (Arc::new(taken(&self.lines)), long.map(Arc::new));
        Self { lines, long, ..self.with_columns(columns) }
    }

    /// The columns that look like part of a design. A table made in memory has none.
    pub(crate) fn suspicions(&self) -> &[Suspicion] {
        &self.findings().suspicions
    }

    /// Why a preset does not take some columns unless the user names them.
    pub(crate) fn left_out_of_presets(&self) -> &[Flaw] {
        &self.findings().left_out
    }

    pub(crate) fn why_left_out(&self, name: &str) -> Option<&Flaw> {
        self.left_out_of_presets().iter().find(|flaw| flaw.column == name)
    }

    fn findings(&self) -> &Findings {
        // Not `get_or_init`: a thread that waits there for the pool may be handed a job that asks again.
        if self.findings.get().is_none() {
            let is_read = !self.source.name.is_empty();
            let (columns, is_widened) = (&self.columns, self.long.is_some());
            let sheet =
                suspects::Sheet { columns, lines: &self.lines, source: &self.source, is_widened };
            let suspicions = if is_read { suspects::suspicions(&sheet) } else { Vec::new() };
            let flaw = |column: &Column| why_left_out(column, is_read.then_some(&suspicions));
            let left_out = self.columns.par_iter().filter_map(flaw).collect();
            _ = self.findings.set(Findings { suspicions, left_out });
        }
        self.findings.wait()
    }
}

/// Whether a flaw leaves the values sound, for a column that is not a variable.
fn is_harmless(column: &Column, flaw: &Flaw) -> bool {
    column.has_values() && !flaw.is_ambiguity() && flaw.defect != Defect::AllMissing
}

/// `suspicions` are absent for a table made in memory, which has only variables.
fn why_left_out(column: &Column, suspicions: Option<&Vec<Suspicion>>) -> Option<Flaw> {
    if let Some(visit) = column.visit().filter(|visit| visit.is_clock) {
        let in_file = Some(visit.of.clone());
        return Some(Flaw { in_file, ..Flaw::new(&column.name, Defect::TimesOfVisits) });
    }
    let names_groups =
        |it: &Suspicion| it.column == column.name && matches!(it.likely, Likely::Groups { .. });
    let supported = (column.rows() - column.missing()) / limits::ROWS_PER_PRESET_LEVEL;
    let defect = match &column.values {
        Values::Numeric(_) if suspicions.is_some_and(|all| all.iter().any(names_groups)) => {
            Defect::NumbersForGroups
        }
        _ if column.flaw().is_some() => return column.flaw().cloned(),
        Values::Categorical { levels, .. }
            if levels.len() > limits::PRESET_LEVELS.max(supported) =>
        {
            Defect::SparseLevels(levels.len())
        }
        Values::Numeric(_) if names::suggests_identifier(&column.name) => {
            Defect::NamedLikeIdentifier
        }
        Values::Numeric(_) if suspicions.is_some() && suspects::numbers_the_rows(column) => {
            Defect::NumbersForRows
        }
        _ => return None,
    };
    Some(Flaw::new(&column.name, defect))
}
