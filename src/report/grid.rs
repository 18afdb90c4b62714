//! The grid of shifts in two arms, in words and as a picture of characters.

use unicode_width::UnicodeWidthStr;

use super::blocks::{Cell, Digits, ResultTable, TableOf};
use crate::study::{Grid, GridCell, Side};

pub(crate) const TITLE: &str = "Shifts in both arms";
/// A mark, with room on either side for the brackets of a chosen cell.
const CELL: usize = 5;

/// What the two sides are.
pub(crate) fn meaning(Grid { arms: [across, up], variable, .. }: &Grid) -> String {
    format!(
        "The missing values of {variable} are shifted by one delta where {across} and by another where {up}."
    )
}

/// "is below 0", of the interval.
pub(crate) fn lies(side: Side, null: f64) -> String {
    let verb = match side {
        Side::Below => "is below",
        Side::Across => "holds",
        Side::Above => "is above",
    };
    format!("{verb} {null}")
}

pub(crate) fn conclusion(grid: &Grid) -> String {
    let (now, tipped) = (lies(grid.side, grid.null), grid.cells.iter().filter(|it| it.tips));
    let size = |cell: &&GridCell| cell.delta[0].abs() + cell.delta[1].abs();
    match tipped.min_by(|a, b| size(a).total_cmp(&size(b))) {
        None => format!("The interval {now} with no shift, and all over the grid."),
        Some(GridCell { delta: [across, up], .. }) => format!(
            "The interval {now} with no shift. The nearest cell in which that changes has delta = {across} where {} and {up} where {}.",
            grid.arms[0], grid.arms[1]
        ),
    }
}

fn mark(side: Side) -> &'static str {
    match side {
        Side::Below => "---",
        Side::Across => " . ",
        Side::Above => "+++",
    }
}

pub(crate) fn key(grid: &Grid) -> String {
    let is_shown = |side: &Side| grid.cells.iter().any(|cell| cell.side == *side);
    let part = |side| format!("{} where it {}", mark(side).trim(), lies(side, grid.null));
    let parts = Vec::from_iter(Side::ALL.into_iter().filter(is_shown).map(part));
    format!("The 95% interval is marked {}", parts.join(", ")) + "; ( ) has no shift."
}

/// A line of the picture, as pieces of text with the cell that each one shows.
pub(crate) type Line<'a> = Vec<(String, Option<&'a GridCell>)>;

/// The second arm's deltas run up, and the first's across. `chosen` is bracketed.
pub(crate) fn picture(grid: &Grid, chosen: Option<[usize; 2]>) -> Vec<Line<'_>> {
    let [across, up] =
        grid.deltas.each_ref().map(|side| Vec::from_iter(side.iter().map(f64::to_string)));
    let [widest, margin] =
        [&across, &up].map(|side| side.iter().map(|it| it.width()).max().unwrap_or(0));
    let words = |text: String| vec![(text, None)];
    let mut lines = vec![words(format!("delta where {}", grid.arms[1]))];
    for (row, label) in up.iter().enumerate().rev() {
        let cell = |column: usize| {
            let cell = grid.cell([column, row]);
            let [open, close] = match cell {
                _ if chosen == Some([column, row]) => ['[', ']'],
                Some(cell) if cell.delta == [0.0; 2] => ['(', ')'],
                _ => [' '; 2],
            };
            (format!("{open}{}{close}", cell.map_or("   ", |it| mark(it.side))), cell)
        };
        let start = words(format!("{label:>margin$} |"));
        lines.push(start.into_iter().chain((0..across.len()).map(cell)).collect());
    }
    // A label that is wider than its cell takes the room of those beside it.
    let stride = (widest + 1).div_ceil(CELL);
    let zero = grid.deltas[0].iter().position(|&delta| delta == 0.0).unwrap_or(0);
    let mut labels = String::new();
    for (column, label) in across.iter().enumerate().skip(zero % stride).step_by(stride) {
        let start = (margin + 2 + CELL * column + CELL / 2).saturating_sub(label.len() / 2);
        labels = format!("{labels:start$}{label} ");
    }
    lines.push(words(labels));
    lines.push(words(format!("{:margin$}  delta where {}", "", grid.arms[0])));
    lines
}

pub(super) fn table(grid: &Grid) -> ResultTable {
    let delta = |value: f64| Cell::Number(value, Digits::By(|delta| delta.to_string()));
    let title = format!(
        "The estimate with shifts where {} (first) and {} (second)",
        grid.arms[0], grid.arms[1]
    );
    TableOf::new("two-arms", title, &grid.cells)
        .groups("Second delta", |it| delta(it.delta[1]))
        .column("First delta", |it| delta(it.delta[0]))
        .estimates(|it| [it.estimate, it.se, it.low, it.high])
        .column("Tips", |it| Cell::flag(it.tips, "tips", "holds"))
        .into()
}
