//! A forest plot: labelled intervals on one scale, with columns of figures beside them.

use ratatui::style::Style;

use super::Scale;
use crate::question::Estimate;
use crate::tui::paint::{Figures, Sheet, cells, theme};

/// Narrower than this, intervals cannot be told apart.
const NARROWEST_PLOT: usize = 9;
/// A third column of figures must leave the plot this much.
const ROOMY_PLOT: usize = 14;
const WIDEST_PLOT: usize = 160;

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
    /// Has a line of its own under the label, so that no width loses it.
    remark: Option<&'static str>,
}

impl ForestRow {
    pub(crate) fn new(
        label: impl Into<String>,
        figures: impl Into<Vec<String>>,
        interval: impl Into<Option<Interval>>,
    ) -> Self {
        let (label, figures, interval) = (label.into(), figures.into(), interval.into());
        Self { label, figures, interval, hollow: false, style: theme::PLAIN, remark: None }
    }

    pub(crate) fn hollow(self, hollow: bool) -> Self {
        Self { hollow, ..self }
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    pub(crate) fn remarked(self, remark: &'static str) -> Self {
        Self { remark: Some(remark), ..self }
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
    /// The names of the figures, most important first: the last are dropped when room is short,
    /// and so is any that is blank.
    pub columns: Vec<&'static str>,
    pub rows: Vec<ForestRow>,
    /// A value to rule a line at, such as no difference, or the truth.
    pub reference: Option<f64>,
    /// The values are log odds, and the axis shows the odds ratio for so many units.
    pub logarithms: Option<f64>,
}

impl Forest {
    /// Writes a header, a line for each row, and the axis.
    pub(crate) fn write(&self, sheet: &mut Sheet) {
        let labels = cells::widest(self.rows.iter().map(|row| &row.label).chain([&self.title]));
        let labels = labels.min((sheet.width * 2 / 5).max(14));
        let gap = if sheet.width >= 50 { 2 } else { 1 };
        let column = |(at, name): (usize, &&str)| {
            let widest = cells::widest(self.rows.iter().filter_map(|row| row.figures.get(at)));
            (widest > 0).then_some((at, gap + widest.max(name.len())))
        };
        let mut columns = Vec::from_iter(self.columns.iter().enumerate().filter_map(column));
        let left = |columns: &[(usize, usize)]| {
            labels + columns.iter().map(|(_, width)| width).sum::<usize>() + gap
        };
        while let [_, .., (last, _)] = columns[..]
            && sheet.width < left(&columns) + if last > 1 { ROOMY_PLOT } else { NARROWEST_PLOT }
        {
            columns.pop();
        }
        let left = left(&columns);
        let intervals = self.rows.iter().filter_map(|row| row.interval);
        let values = intervals.flat_map(|at| [at.low, at.estimate, at.high]).chain(self.reference);
        let scale = Scale::spanning(values, sheet.width.saturating_sub(left).min(WIDEST_PLOT))
            .filter(|scale| scale.cells >= 5)
            .map(|scale| scale.of_logarithms(self.logarithms));

        let set = |label: &str, figures: Vec<&str>| {
            let figure =
                |&(at, width): &(usize, usize)| cells::right(figures.get(at).unwrap_or(&""), width);
            cells::left(label, labels)
                + &columns.iter().map(figure).collect::<String>()
                + &" ".repeat(gap)
        };
        let [rule, ticks] = scale.map(|scale| scale.axis()).unwrap_or_default();
        let mut rule = scale.map(|_| rule);
        sheet.row([(set(&self.title, self.columns.clone()), theme::FAINT)]);
        for (place, row) in self.rows.iter().enumerate() {
            let figures = set(&row.label, row.figures.iter().map(String::as_str).collect());
            let plot =
                |row: &ForestRow| scale.map(|scale| self.plot(row, scale)).unwrap_or_default();
            sheet.row([(figures + &plot(row), row.style)]);
            if let Some(remark) = row.remark {
                // The last one shares the line of the axis.
                let beside = rule.take_if(|_| place + 1 == self.rows.len());
                let beside = beside.unwrap_or_else(|| plot(&ForestRow::new("", [], None)));
                let remark = cells::left(&format!(" └ {remark}"), left);
                sheet.row([(remark, theme::CAUTION), (beside, theme::FAINT)]);
            }
        }
        for line in rule.into_iter().chain(scale.map(|_| ticks)) {
            sheet.row([(" ".repeat(left) + &line, theme::FAINT)]);
        }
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
        assert_eq!(
            lines,
            [
                "  est ",
                "a   1 ├┼●─┤      ",
                "b   7  ┊    ├─○─┤",
                "      ─┬────┬────",
                "       0    5"
            ]
        );
    }
}
