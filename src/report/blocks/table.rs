//! Tables of typed cells. They are built a column at a time, and each medium takes the columns that it has room for.

use super::{Medium, Tone};
use crate::question::Method;
use crate::text;

pub(crate) struct ResultTable {
    /// As `lacuna export` knows it.
    pub name: &'static str,
    /// With no full stop. Empty under a heading that says as much.
    pub title: String,
    /// Sentences that follow the title in a document's caption.
    pub legend: &'static str,
    /// Stands over the first column in place of its own title.
    pub subject: Option<String>,
    pub columns: Vec<ResultColumn>,
    /// One for each row.
    pub tones: Vec<Tone>,
}

pub(crate) struct ResultColumn {
    /// `lacuna export` derives the column's name from it.
    pub title: &'static str,
    /// The title where room is short.
    pub short: &'static str,
    pub priority: Priority,
    pub purpose: Purpose,
    pub cells: Vec<Cell>,
    /// If not empty, a share of a full bar for each cell, which the screen draws beside it.
    pub bars: Vec<f64>,
    pub exported: Exported,
}

/// What a CSV file holds of a column. A script needs ratios for one unit, whatever a reader is shown.
pub(crate) enum Exported {
    AsShown,
    Instead(Vec<Cell>),
    Never,
}

/// Where a column is shown. Each level adds to those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Documents,
    Text,
    WideScreen,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Values,
    /// A cell that repeats the one above is shown blank.
    Groups,
    LowerEnds,
    UpperEnds,
    /// Words that the screen sets as footnotes.
    Remarks,
}

#[derive(Clone, derive_more::From)]
pub(crate) enum Cell {
    Empty,
    #[from(String, &str)]
    Text(String),
    /// What plain text writes in its own way: as it would be typed, or louder for want of colour.
    Spelt {
        typeset: String,
        plain: String,
    },
    /// In full for a CSV file, and rounded for a reader.
    Number(f64, Digits),
}

#[derive(Clone, Copy)]
pub(crate) enum Digits {
    By(fn(f64) -> String),
    Decimals(usize),
    /// As many as the standard error of this estimate warrants.
    Estimate {
        estimate: f64,
        se: f64,
    },
    /// A few significant digits, and at least so many decimals.
    Ratio {
        decimals: usize,
    },
}

impl Digits {
    fn write(self, value: f64) -> String {
        match self {
            Self::By(write) => write(value),
            Self::Decimals(decimals) => text::fixed(value, decimals),
            Self::Estimate { se, .. } => text::to_precision(value, se),
            Self::Ratio { decimals } => ratio(value, 4, decimals),
        }
    }

    /// With a ratio one digit shorter, unless it is so near 1 that it needs that digit to show its side.
    pub(crate) fn briefly(self, value: f64) -> String {
        match self {
            Self::Ratio { decimals } if !(1.0..1.005).contains(&value) => ratio(value, 3, decimals),
            _ => self.write(value),
        }
    }
}

fn ratio(value: f64, digits: usize, decimals: usize) -> String {
    let usual = text::significant(value, digits);
    let has = usual.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    if has < decimals && (0.1..10.0).contains(&value) {
        text::fixed(value, decimals)
    } else {
        usual
    }
}

impl Cell {
    pub(crate) fn count(value: f64) -> Self {
        Self::Number(value, Digits::By(text::count))
    }

    pub(crate) fn share(value: f64) -> Self {
        Self::Number(value, Digits::By(|share| format!("{:.1}%", 100.0 * share)))
    }

    pub(crate) fn p(value: f64) -> Self {
        Self::Number(value, Digits::By(text::p_value))
    }

    pub(crate) fn ratio(value: f64) -> Self {
        Self::Number(value, Digits::Ratio { decimals: 0 })
    }

    pub(crate) fn decimals(value: f64, decimals: usize) -> Self {
        Self::Number(value, Digits::Decimals(decimals))
    }

    /// A figure on the scale of an estimate with that standard error.
    pub(crate) fn beside(value: f64, estimate: f64, se: f64) -> Self {
        Self::Number(value, Digits::Estimate { estimate, se })
    }

    /// Yes or no, with the words that plain text has for each.
    pub(crate) fn flag(is_so: bool, yes: &str, no: &str) -> Self {
        let (typeset, plain) = if is_so { ("yes", yes) } else { ("no", no) };
        Self::Spelt { typeset: typeset.to_owned(), plain: plain.to_owned() }
    }

    /// As a medium writes it unless it has a way of its own.
    pub(crate) fn usual(&self) -> String {
        match *self {
            Self::Empty => String::new(),
            Self::Text(ref words) | Self::Spelt { typeset: ref words, .. } => words.clone(),
            Self::Number(value, digits) => digits.write(value),
        }
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value, Digits::By(text::number))
    }
}

impl From<Method> for Cell {
    fn from(method: Method) -> Self {
        Self::Spelt { typeset: method.title().to_owned(), plain: method.name().to_owned() }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A table being built, with a row for each `T`. What takes no title applies to the last column.
pub(crate) struct TableOf<T> {
    rows: Vec<T>,
    table: ResultTable,
}

impl<T: Copy> TableOf<T> {
    pub(crate) fn new(
        name: &'static str,
        title: impl Into<String>,
        rows: impl IntoIterator<Item = T>,
    ) -> Self {
        let (title, rows) = (title.into(), Vec::from_iter(rows));
        let tones = vec![Tone::Plain; rows.len()];
        let (legend, subject, columns) = ("", None, Vec::new());
        Self { rows, table: ResultTable { name, title, legend, subject, columns, tones } }
    }

    pub(crate) fn legend(mut self, legend: &'static str) -> Self {
        self.table.legend = legend;
        self
    }

    /// Trades the title for a subject over the first column, which saves a line. With none, it just drops the title.
    pub(crate) fn headed(mut self, subject: Option<&str>) -> Self {
        (self.table.title, self.table.subject) = (String::new(), subject.map(str::to_owned));
        self
    }

    pub(crate) fn tones(mut self, tone: impl Fn(T) -> Tone) -> Self {
        self.table.tones = self.rows.iter().copied().map(tone).collect();
        self
    }

    pub(crate) fn column<C: Into<Cell>>(
        mut self,
        title: &'static str,
        cell: impl Fn(T) -> C,
    ) -> Self {
        let cells = self.rows.iter().map(|&row| cell(row).into()).collect();
        let (priority, purpose, bars) = (Priority::Always, Purpose::Values, Vec::new());
        let (short, exported) = (title, Exported::AsShown);
        let column = ResultColumn { title, short, priority, purpose, cells, bars, exported };
        self.table.columns.push(column);
        self
    }

    pub(crate) fn groups<C: Into<Cell>>(self, title: &'static str, cell: impl Fn(T) -> C) -> Self {
        self.column(title, cell).purpose(Purpose::Groups)
    }

    pub(crate) fn interval<C: Into<Cell>>(
        self,
        titles: [&'static str; 2],
        ends: impl Fn(T) -> [C; 2],
    ) -> Self {
        let cells = |row| ends(row).map(Into::<Cell>::into);
        self.column(titles[0], |row| cells(row)[0].clone())
            .purpose(Purpose::LowerEnds)
            .column(titles[1], |row| cells(row)[1].clone())
            .purpose(Purpose::UpperEnds)
    }

    /// The columns of an estimate, its standard error and its interval, from figures in that order.
    pub(crate) fn estimates(self, figures: impl Fn(T) -> [f64; 4]) -> Self {
        self.estimate_cells(|row| {
            let all @ [estimate, se, ..] = figures(row);
            all.map(|value| Cell::beside(value, estimate, se))
        })
    }

    pub(crate) fn estimate_cells(self, cells: impl Fn(T) -> [Cell; 4]) -> Self {
        self.column("Estimate", |row| cells(row)[0].clone())
            .short("est")
            .column("SE", |row| cells(row)[1].clone())
            .priority(Priority::WideScreen)
            .interval(INTERVAL, |row| [2, 3].map(|end| cells(row)[end].clone()))
    }

    pub(crate) fn short(self, title: &'static str) -> Self {
        self.with_last(|column| column.short = title)
    }

    pub(crate) fn priority(self, priority: Priority) -> Self {
        self.with_last(|column| column.priority = priority)
    }

    pub(crate) fn purpose(self, purpose: Purpose) -> Self {
        self.with_last(|column| column.purpose = purpose)
    }

    pub(crate) fn bars(self, share: impl Fn(T) -> f64) -> Self {
        let bars = self.rows.iter().copied().map(share).collect();
        self.with_last(|column| column.bars = bars)
    }

    /// Gives the last `N` columns other cells in a CSV file.
    pub(crate) fn exported<C: Into<Cell>, const N: usize>(
        mut self,
        cells: impl Fn(T) -> [C; N],
    ) -> Self {
        let rows = Vec::from_iter(self.rows.iter().map(|&row| cells(row).map(Into::<Cell>::into)));
        for (column, place) in self.table.columns.iter_mut().rev().zip((0..N).rev()) {
            column.exported =
                Exported::Instead(rows.iter().map(|row| row[place].clone()).collect());
        }
        self
    }

    pub(crate) fn unexported(self) -> Self {
        self.with_last(|column| column.exported = Exported::Never)
    }

    fn with_last(mut self, change: impl FnOnce(&mut ResultColumn)) -> Self {
        self.table.columns.last_mut().map(change);
        self
    }
}

/// The titles over the ends of an interval.
pub(crate) const INTERVAL: [&str; 2] = ["95% low", "95% high"];

impl<T> From<TableOf<T>> for ResultTable {
    fn from(rows: TableOf<T>) -> Self {
        rows.table
    }
}

/// A column as a reader sees it.
#[derive(Clone)]
pub(crate) struct Shown<'a> {
    pub column: &'a ResultColumn,
    pub is_numeric: bool,
    /// The title, and then one for each row.
    pub lines: Vec<String>,
}

impl ResultTable {
    pub(crate) fn rows(&self) -> usize {
        self.tones.len()
    }

    /// The columns of at least that priority which hold anything, down to so many rows.
    pub(crate) fn shown<M: Medium>(&self, least: Priority, rows: usize) -> Vec<Shown<'_>> {
        let mut shown = Vec::new();
        for column in self.columns.iter().filter(|column| column.priority >= least) {
            let cells = &column.cells[..rows.min(self.rows())];
            if cells.iter().all(|cell| matches!(cell, Cell::Empty)) {
                continue;
            }
            let is_numeric = cells.iter().any(|cell| matches!(cell, Cell::Number(..)));
            let title =
                self.subject.as_deref().filter(|_| shown.is_empty()).unwrap_or(column.title);
            let (mut lines, mut above) = (vec![title.to_owned()], None);
            lines.extend(cells.iter().map(|cell| match (cell, M::spell(cell)) {
                (Cell::Empty, _) if is_numeric => M::NO_FIGURE.to_owned(),
                (_, line)
                    if column.purpose == Purpose::Groups
                        && above.replace(line.clone()).as_ref() == Some(&line) =>
                {
                    String::new()
                }
                (_, line) => line,
            }));
            shown.push(Shown { column, is_numeric, lines });
        }
        shown
    }
}
