//! A table in memory. Cloning one shares its cells.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::column::{Column, Values};
use super::source::{Lines, Source};
use super::{limits, names};
use crate::notice::{DataReason, Defect, Flaw, Location};
use crate::text;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    columns: Vec<Column>,
    source: Arc<Source>,
    lines: Arc<Lines>,
}

/// The columns that a preset takes when the user names none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PresetColumns {
    pub used: Vec<String>,
    pub left_out: Vec<Flaw>,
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
        Ok(Self { columns, source: Arc::new(source), lines: Arc::new(lines) })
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

    fn usable(&self, name: &str, is_excused: fn(&Column, &Flaw) -> bool) -> Result<&Column> {
        let Some(column) = self.find(name) else {
            let names = self.columns.iter().map(|column| column.name.as_str());
            bail!("the data have no column named {name}{}", text::suggestion(name, names));
        };
        match column.flaw().filter(|flaw| !is_excused(column, flaw)) {
            Some(flaw) => bail!(DataReason::Unusable(Box::new(flaw.clone()))),
            None => Ok(column),
        }
    }

    /// These rows, in this order. They keep their lines in the file.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.take(rows)).collect(),
            source: Arc::clone(&self.source),
            lines: Arc::new(self.lines.take(rows.iter().copied())),
        }
    }

    pub(crate) fn preset_columns(&self) -> PresetColumns {
        let mut presets = PresetColumns::default();
        for column in &self.columns {
            match column.flaw().cloned().or_else(|| unsuited_to_presets(column)) {
                None => presets.used.push(column.name.clone()),
                Some(flaw) => presets.left_out.push(flaw),
            }
        }
        presets
    }
}

/// Whether a flaw leaves the values sound, for a column that is not a variable.
fn is_harmless(column: &Column, flaw: &Flaw) -> bool {
    column.has_values() && !flaw.is_ambiguity() && flaw.defect != Defect::AllMissing
}

fn unsuited_to_presets(column: &Column) -> Option<Flaw> {
    let supported = (column.rows() - column.missing()) / limits::ROWS_PER_PRESET_LEVEL;
    let defect = match &column.values {
        Values::Categorical { levels, .. }
            if levels.len() > limits::PRESET_LEVELS.max(supported) =>
        {
            Defect::SparseLevels(levels.len())
        }
        Values::Numeric(_) if names::suggests_identifier(&column.name) => {
            Defect::NamedLikeIdentifier
        }
        _ => return None,
    };
    Some(Flaw::new(&column.name, defect))
}
