//! A document in no format. All its text is raw: each renderer escapes it in its own way.

use super::figure::Drawing;
use crate::identify::Formula;
use crate::text;

pub(super) struct Document {
    pub title: String,
    pub subtitle: String,
    pub blocks: Vec<Block>,
}

pub(super) enum Block {
    Section(&'static str),
    Paragraph(String),
    /// A paragraph that opens with a few bold words.
    Labelled(String, String),
    List(Vec<String>),
    Table(Table),
    Figure(Figure),
    Formula(Formula),
    /// Shell text, to be copied exactly.
    Code(String),
}

pub(super) struct Figure {
    pub caption: String,
    pub drawing: Drawing,
    /// What stands in for it where there are no pictures, unless a table nearby already does.
    pub table: Option<Table>,
}

#[derive(Clone, Debug)]
pub(in crate::report) struct Table {
    /// As `lacuna export` knows it.
    pub name: &'static str,
    pub caption: String,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::report) enum Cell {
    Text(String),
    /// In full for a CSV file, and rounded for a reader.
    Number(f64, String),
    Empty,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn number(value: f64) -> Self {
        Self::Number(value, text::number(value))
    }

    pub fn count(value: f64) -> Self {
        Self::Number(value, text::count(value))
    }

    pub fn share(value: f64) -> Self {
        Self::Number(value, format!("{:.1}%", 100.0 * value))
    }

    pub fn p(value: f64) -> Self {
        Self::Number(value, text::p_value(value))
    }

    pub fn decimals(value: f64, decimals: usize) -> Self {
        Self::Number(value, format!("{value:.decimals$}"))
    }

    /// To the precision that a standard error warrants.
    pub fn estimate(value: f64, se: f64) -> Self {
        Self::Number(value, text::to_precision(value, se))
    }

    pub fn maybe<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Empty, cell)
    }
}

/// A table as a reader sees it.
pub(super) struct Shown {
    pub caption: String,
    pub columns: Vec<ShownColumn>,
    pub rows: Vec<Vec<String>>,
}

pub(super) struct ShownColumn {
    pub title: &'static str,
    pub is_numeric: bool,
}

impl Table {
    const MOST_ROWS_SHOWN: usize = 200;

    /// Without empty columns, and with a first column that does not repeat itself.
    pub(super) fn shown(&self) -> Shown {
        let rows = &self.rows[..self.rows.len().min(Self::MOST_ROWS_SHOWN)];
        let any = |column: usize, is: fn(&Cell) -> bool| rows.iter().any(|row| is(&row[column]));
        let kept: Vec<usize> =
            (0..self.header.len()).filter(|&j| any(j, |cell| *cell != Cell::Empty)).collect();
        let cell = |row: usize, column: usize| match &rows[row][column] {
            cell if column == 0 && row > 0 && rows[row - 1][0] == *cell => String::new(),
            Cell::Text(text) => text.clone(),
            Cell::Number(_, shown) => with_minus(shown),
            Cell::Empty => String::new(),
        };
        let mut caption = self.caption.clone();
        if rows.len() < self.rows.len() {
            caption += &format!(
                " These are the first {} of {}; lacuna export {} gives them all.",
                rows.len(),
                text::counted(self.rows.len() as f64, "row"),
                self.name
            );
        }
        let column = |&j: &usize| ShownColumn {
            title: self.header[j],
            is_numeric: any(j, |cell| matches!(cell, Cell::Number(..))),
        };
        Shown {
            caption,
            columns: kept.iter().map(column).collect(),
            rows: (0..rows.len()).map(|i| kept.iter().map(|&j| cell(i, j)).collect()).collect(),
        }
    }
}

/// A formatted number with a true minus sign, and with none on a zero.
pub(super) fn with_minus(number: &str) -> String {
    match number.strip_prefix('-') {
        Some(size) if size.parse() == Ok(0.0) => size.to_owned(),
        Some(size) => format!("−{size}"),
        None => number.to_owned(),
    }
}
