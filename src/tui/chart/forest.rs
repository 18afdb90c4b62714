//! A forest plot: labelled intervals on one scale, with columns of figures beside them.

use ratatui::style::Style;

use super::Scale;
use crate::question::Estimate;
use crate::tui::paint::{Figures, Sheet, cells, theme};

/// Narrower than this, intervals cannot be told apart.
const NARROWEST_PLOT: usize = 9;
const WIDEST_PLOT: usize = 48;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub estimate: f64,
    /// NaN for an estimate without an interval.
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub(crate) fn point(estimate: f64) -> Self {
        Self { estimate, low: f64::NAN, high: f64::NAN }
    }

    pub(crate) fn of(&Estimate { estimate, low, high, .. }: &Estimate) -> Self {
        Self { estimate, low, high }
    }
}

pub(crate) struct ForestRow {
    label: String,
    /// One for each of the plot's `columns`.
    figures: Vec<String>,
    interval: Option<Interval>,
    /// Drawn with an open mark: shown for comparison, and not to be trusted.
    hollow: bool,
    style: Style,
}

impl ForestRow {
    pub(crate) fn new(
        label: impl Into<String>,
        figures: impl Into<Vec<String>>,
        interval: impl Into<Option<Interval>>,
    ) -> Self {
        let (label, figures, interval) = (label.into(), figures.into(), interval.into());
        Self { label, figures, interval, hollow: false, style: theme::PLAIN }
    }

    pub(crate) fn hollow(self, hollow: bool) -> Self {
        Self { hollow, ..self }
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// As one of a list that a cursor moves along.
    pub(crate) fn listed(self, is_chosen: bool) -> Self {
        let (pointer, style) = if is_chosen { ('▸', theme::STRONG) } else { (' ', self.style) };
        Self { label: format!("{pointer} {}", self.label), style, ..self }
    }

    /// Names the value that the plot's line is ruled at.
    pub(crate) fn truth(value: f64, figures: &Figures) -> Self {
        Self::new("Truth", [figures.of(value)], Interval::point(value)).styled(theme::GOOD)
    }
}

#[derive(Default)]
pub(crate) struct Forest {
    /// Heads the labels.
    pub title: String,
    /// The names of the figures, most important first: the last are dropped when room is short.
    pub columns: Vec<&'static str>,
    pub rows: Vec<ForestRow>,
    /// A value to rule a line at, such as no difference, or the truth.
    pub reference: Option<f64>,
}

impl Forest {
    /// Writes a header and a line for each row. Returns how many of the columns had room.
    pub(crate) fn write(&self, sheet: &mut Sheet) -> usize {
        let labels = cells::widest(self.rows.iter().map(|row| &row.label).chain([&self.title]));
        let labels = labels.min((sheet.width * 2 / 5).max(13));
        let gap = if sheet.width >= 64 { 2 } else { 1 };
        let figures = |at: usize| self.rows.iter().filter_map(move |row| row.figures.get(at));
        let width = |(at, name): (usize, &&str)| gap + cells::widest(figures(at)).max(name.len());
        let mut widths: Vec<usize> = self.columns.iter().enumerate().map(width).collect();
        let room = |widths: &[usize]| {
            sheet.width.saturating_sub(labels + widths.iter().sum::<usize>() + gap)
        };
        while widths.len() > 1 && room(&widths) < NARROWEST_PLOT {
            widths.pop();
        }
        let intervals = self.rows.iter().filter_map(|row| row.interval);
        let values = intervals.flat_map(|at| [at.low, at.estimate, at.high]).chain(self.reference);
        let scale = Scale::spanning(values, room(&widths).min(WIDEST_PLOT))
            .filter(|scale| scale.cells >= 5);

        let set = |label: &str, figures: &mut dyn Iterator<Item = &str>| {
            let figures =
                widths.iter().map(|&width| cells::right(figures.next().unwrap_or(""), width));
            cells::left(label, labels) + &figures.collect::<String>() + &" ".repeat(gap)
        };
        let axis = scale.map(|scale| scale.labels()).unwrap_or_default();
        sheet.row([(set(&self.title, &mut self.columns.iter().copied()) + &axis, theme::FAINT)]);
        for row in &self.rows {
            let figures = set(&row.label, &mut row.figures.iter().map(String::as_str));
            let plot = scale.map(|scale| self.plot(row, scale)).unwrap_or_default();
            sheet.row([(figures + &plot, row.style)]);
        }
        widths.len()
    }

    fn plot(&self, row: &ForestRow, scale: Scale) -> String {
        let mut line = vec![' '; scale.cells];
        let interval = row.interval.filter(|interval| interval.estimate.is_finite());
        if let Some(Interval { low, high, .. }) = interval.filter(|at| at.low <= at.high) {
            let (from, to) = (scale.cell(low), scale.cell(high));
            line[from..=to].fill('─');
            line[from] = if scale.holds(low) { '├' } else { '◂' };
            line[to] = if scale.holds(high) { '┤' } else { '▸' };
        }
        if let Some(reference) = self.reference {
            let cell = &mut line[scale.cell(reference)];
            *cell = match *cell {
                ' ' => '┊',
                '─' => '┼',
                end => end,
            };
        }
        if let Some(interval) = interval {
            line[scale.cell(interval.estimate)] = if row.hollow { '○' } else { '●' };
        }
        line.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_share_one_scale_with_the_reference() {
        let row = |label: &str, estimate: f64, hollow| {
            let interval = Interval { estimate, low: estimate - 2.0, high: estimate + 2.0 };
            ForestRow::new(label, [estimate.to_string()], interval).hollow(hollow)
        };
        let rows = vec![row("a", 1.0, false), row("b", 7.0, true)];
        let mut sheet = Sheet::new(17usize);
        Forest { columns: vec!["est"], rows, reference: Some(0.0), ..Forest::default() }
            .write(&mut sheet);
        let lines: Vec<String> = sheet.lines.iter().map(ToString::to_string).collect();
        assert_eq!(lines, ["  est -1.00  9.00", "a   1 ├┼●─┤      ", "b   7  ┊    ├─○─┤"]);
    }
}
