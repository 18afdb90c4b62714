//! A table in memory. Cloning one shares its cells.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::column::{Column, FlawKind, Values};
use super::options::shell_word;
use super::source::{Lines, Source};
use super::{limits, names};
use crate::text;

#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<Column>,
    source: Arc<Source>,
    lines: Arc<Lines>,
}

/// The columns that a preset takes when the user names none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PresetColumns {
    pub used: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    pub name: String,
    /// A sentence without its full stop, which names the column.
    pub reason: String,
    /// The column is probably meant as a variable, so leaving it out may change the answer.
    pub ambiguous: bool,
}

impl Table {
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        Self::read_from(columns, Source::default(), Lines::new("row"))
    }

    pub(super) fn read_from(columns: Vec<Column>, source: Source, lines: Lines) -> Result<Self> {
        ensure!(
            columns.windows(2).all(|pair| pair[0].rows() == pair[1].rows()),
            "the columns differ in length"
        );
        Ok(Self { columns, source: Arc::new(source), lines: Arc::new(lines) })
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// Every column, the unusable ones included.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The line of the file, or the row of the sheet, that a row came from, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        self.lines.line(row)
    }

    /// "line 7" or "row 7", for a message.
    pub fn place(&self, row: usize) -> String {
        self.lines.place(row)
    }

    /// The column to show, whether or not it is usable.
    pub fn find(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The column to compute with. The error says why there is none of that name, or why it is
    /// unusable and what to do about it.
    pub fn column(&self, name: &str) -> Result<&Column> {
        let column = self.named(name)?;
        match column.flaw() {
            Some(flaw) => bail!("{}", flaw.reason),
            None => Ok(column),
        }
    }

    /// A column of counts, weights or probabilities, or one that picks rows. Unlike a variable it
    /// may be constant, have many levels or look like an identifier.
    pub fn auxiliary(&self, name: &str) -> Result<&Column> {
        let column = self.named(name)?;
        if let Some(flaw) = column.flaw() {
            let blocked = flaw.kind.is_ambiguity() || flaw.kind == FlawKind::AllMissing;
            ensure!(!blocked && column.has_values(), "{}", flaw.reason);
        }
        Ok(column)
    }

    /// A column that says how many rows each row stands for: numbers, none negative or missing.
    pub fn counts(&self, name: &str) -> Result<&Column> {
        let column = self.named(name)?;
        // A count of 999 is only a count, and a negative code is refused below.
        if !matches!(column.flaw().map(|flaw| &flaw.kind), Some(FlawKind::DoubtfulCodes(_))) {
            self.auxiliary(name)?;
        }
        let Values::Numeric(counts) = &column.values else {
            bail!("{name} cannot hold counts: it is not numeric");
        };
        if let Some(row) = counts.iter().position(|count| count.is_nan() || *count < 0.0) {
            let cell = column.cell(row).unwrap_or("missing".into());
            bail!("{name} cannot hold counts: it is {cell} on {}", self.place(row));
        }
        Ok(column)
    }

    fn named(&self, name: &str) -> Result<&Column> {
        self.find(name).ok_or_else(|| {
            let names = self.columns.iter().map(|column| column.name.as_str());
            anyhow!("the data have no column named {name}{}", text::suggestion(name, names))
        })
    }

    /// These rows, in this order. They keep their lines in the file.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.take(rows)).collect(),
            source: Arc::clone(&self.source),
            lines: Arc::new(self.lines.take(rows.iter().copied())),
        }
    }

    pub fn preset_columns(&self) -> PresetColumns {
        let mut presets = PresetColumns::default();
        for column in &self.columns {
            let name = column.name.clone();
            match why_left_out(column) {
                None => presets.used.push(name),
                Some(reason) => {
                    let ambiguous = column.flaw().is_some_and(|flaw| flaw.kind.is_ambiguity());
                    presets.left_out.push(LeftOut { name, reason, ambiguous });
                }
            }
        }
        presets
    }
}

fn why_left_out(column: &Column) -> Option<String> {
    if let Some(flaw) = column.flaw() {
        return Some(flaw.reason.clone());
    }
    let name = &column.name;
    match &column.values {
        Values::Categorical { levels, .. }
            if levels.len()
                > limits::PRESET_LEVELS
                    .max((column.rows() - column.missing()) / limits::ROWS_PER_PRESET_LEVEL) =>
        {
            Some(format!(
                "{name} has {} levels, too many for its rows for a preset to take it unless you name it",
                levels.len()
            ))
        }
        Values::Numeric(_) if names::suggests_identifier(name) => Some(format!(
            "{name} is named like an identifier, so its numbers are not quantities; \
             to use it as groups, add --categorical {}",
            shell_word(name)
        )),
        _ => None,
    }
}
