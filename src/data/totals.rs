//! Rows of sums and averages under a table, told by their numbers where no label gives them away.

use std::cell::OnceCell;

use super::cells::{Cell, Cells};
use super::raw::RawTable;

/// Such rows are looked for among this many last ones, under at least so many others.
const MOST_ROWS: usize = 8;
const LEAST_BODY: usize = 5;
/// A row is no subject when the chance that a subject's would fit so well is below this.
const TELLING_CHANCE: f64 = 1e-4;
/// The chance given to a match with a number that lies outside all the values above it.
const OUTSIDE_CHANCE: f64 = 5e-5;

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Sum,
    Mean,
    Deviation,
    Count,
    Least,
    Most,
    Median,
}

/// The first of the last rows that summarise all those above them.
pub(super) fn first_summary_row(table: &RawTable) -> Option<usize> {
    let is_filled = |row: &usize| table.columns.iter().any(|it| !it.cells.is_blank(*row));
    let last = (0..table.rows()).rev().filter(is_filled).take(MOST_ROWS);
    let mut last: Vec<usize> = last.filter(|&row| row >= LEAST_BODY).collect();
    last.reverse();
    let column =
        |cells| Above { cells, shared: *last.first().unwrap_or(&0), of_shared: OnceCell::new() };
    let columns: Vec<Above> = table.columns.iter().map(|it| column(&it.cells)).collect();
    let start = (0..last.len()).find(|&start| {
        let (body, block) = (last[start], &last[start..]);
        // A least value or a median is as likely a subject's, so those only ride with a telling row.
        let is_telling = |&row: &usize| {
            let telling = [Statistic::Sum, Statistic::Mean, Statistic::Deviation];
            telling
                .iter()
                .any(|&it| chance(&columns, row, body, it).is_some_and(|p| p < TELLING_CHANCE))
        };
        let is_summary = |&row: &usize| {
            use Statistic::*;
            let all = [Sum, Mean, Deviation, Count, Least, Most, Median];
            all.iter().any(|&it| chance(&columns, row, body, it).is_some())
        };
        block.iter().any(is_telling) && block.iter().all(is_summary)
    })?;
    Some(last[start])
}

/// If each number in `row` is this statistic of the `body` rows, and each word is new: the chance of that
/// in a subject's row.
fn chance(columns: &[Above], row: usize, body: usize, statistic: Statistic) -> Option<f64> {
    let (mut chance, mut matched) = (1.0, false);
    for column in columns {
        if let Cell::Number(number) = column.cells.get(row) {
            chance *= column.chance(number, body, statistic)?;
            matched = true;
        }
    }
    for cells in columns.iter().map(|it| it.cells).filter(|it| matched && it.text(row).is_some()) {
        let is_new = (0..body).all(|above| cells.get(above) != cells.get(row));
        if cells.is_blank(row) && is_new {
            chance /= body as f64;
        } else if !is_new && !cells.is_blank(row) {
            return None;
        }
    }
    matched.then_some(chance)
}

/// A column's numbers above a row. The first `shared` rows are above every row that is tried.
struct Above<'a> {
    cells: &'a Cells,
    shared: usize,
    of_shared: OnceCell<Moments>,
}

impl Above<'_> {
    fn numbers(&self, rows: std::ops::Range<usize>) -> impl Iterator<Item = f64> {
        rows.filter_map(|row| match self.cells.get(row) {
            Cell::Number(number) => Some(number),
            Cell::Text(_) => None,
        })
    }

    fn chance(&self, shown: f64, body: usize, statistic: Statistic) -> Option<f64> {
        let of_shared = || self.numbers(0..self.shared).fold(Moments::NONE, Moments::with);
        let shared = *self.of_shared.get_or_init(of_shared);
        let Moments { count, sum, squares, least, most } =
            self.numbers(self.shared..body).fold(shared, Moments::with);
        let deviation = ((squares - sum * sum / count) / (count - 1.0)).max(0.0).sqrt();
        let exact = match statistic {
            Statistic::Sum => sum,
            Statistic::Mean => sum / count,
            Statistic::Deviation => deviation,
            Statistic::Count => count,
            Statistic::Least => least,
            Statistic::Most => most,
            Statistic::Median => {
                let mut all: Vec<f64> = self.numbers(0..body).collect();
                all.sort_unstable_by(f64::total_cmp);
                all.get(all.len() / 2)?.midpoint(all[(all.len() - 1) / 2])
            }
        };
        let decimals = super::number::shortest(shown).split_once('.').map_or(0, |it| it.1.len());
        let step = 10_f64.powi(-(decimals as i32)).max(1e-9 * shown.abs());
        if (shown - exact).abs() > 0.51 * step || !exact.is_finite() {
            None
        } else if statistic == Statistic::Sum && count >= 10.0 && !(least..=most).contains(&shown) {
            Some(OUTSIDE_CHANCE)
        } else {
            // A common value, such as a zero, is no coincidence.
            let alike = self.numbers(0..body).filter(|&number| number == shown).count() as f64;
            Some((step / deviation).max(alike / count).min(1.0))
        }
    }
}

#[derive(Clone, Copy)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
    least: f64,
    most: f64,
}

impl Moments {
    const NONE: Self =
        Self { count: 0.0, sum: 0.0, squares: 0.0, least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn with(self, number: f64) -> Self {
        Self {
            count: self.count + 1.0,
            sum: self.sum + number,
            squares: self.squares + number * number,
            least: self.least.min(number),
            most: self.most.max(number),
        }
    }
}
