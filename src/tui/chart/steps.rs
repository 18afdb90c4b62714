//! Survival curves in few rows: falling steps, each named where it ends.

use ratatui::style::Style;

use super::Scale;
use super::plot::fine_line;
use crate::question::SurvivalCurve;
use crate::tui::paint::{Sheet, cells, theme};

/// Colour only repeats the names.
const STYLES: [Style; 4] = [theme::HEADING, theme::CAUTION, theme::GOOD, theme::PLAIN];
const LONGEST_NAME: usize = 10;

pub(crate) struct Steps<'a> {
    pub curves: &'a [&'a SurvivalCurve],
    /// The name of the level axis.
    pub time: &'a str,
}

impl Steps<'_> {
    /// Writes `height` rows and two for the axis. It draws no more curves than it has rows to name.
    pub(crate) fn write(&self, sheet: &mut Sheet, height: usize) {
        let curves = &self.curves[..self.curves.len().min(height)];
        let points = || curves.iter().flat_map(|curve| &curve.points);
        let Some((up, ticks)) = Scale::of_shares(points().map(|it| it.1), height) else { return };
        let left = cells::widest(ticks.iter().map(|tick| &tick.1));
        let names = curves.iter().filter_map(|it| it.group.as_deref()).chain([self.time]);
        let gutter = cells::widest(names).min(LONGEST_NAME);
        let room = sheet.width.saturating_sub(left + gutter + 2);
        let Some(along) = Scale::spanning(points().map(|it| it.0), room) else { return };

        let mut grid = vec![vec![(' ', theme::PLAIN); along.cells]; height];
        let styled = || curves.iter().zip(STYLES.into_iter().cycle());
        styled().for_each(|(it, style)| fine_line(&mut grid, &it.corners(), [along, up], style));
        let mut ends = Vec::from_iter(styled().map(|(it, style)| (it.at(it.end()), it, style)));
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut names, mut free) = (vec![(String::new(), theme::PLAIN); height], 0);
        // Names keep the order of their curves' ends, though two may end in one row.
        for (place, &(level, curve, style)) in ends.iter().enumerate() {
            let row = up.cell(level).max(free).min(height - (ends.len() - place));
            let name = cells::left(curve.group.as_deref().unwrap_or_default(), gutter);
            (names[row], free) = ((format!(" {name}"), style), row + 1);
        }
        for (row, (line, name)) in grid.into_iter().zip(names).enumerate().rev() {
            let axis = match ticks.iter().find(|tick| tick.0 == row) {
                Some((_, label)) => cells::right(label, left) + "┤",
                None => " ".repeat(left) + "│",
            };
            let runs = line.chunk_by(|a, b| a.1 == b.1);
            let marks = runs.map(|run| (run.iter().map(|(mark, _)| mark).collect(), run[0].1));
            sheet.row([(axis, theme::FAINT)].into_iter().chain(marks).chain([name]));
        }
        let ([rule, labels], time) = (along.axis(), cells::left(self.time, gutter));
        for line in [format!("└{rule} {time}"), format!(" {labels}")] {
            sheet.row([(" ".repeat(left) + &line, theme::FAINT)]);
        }
    }
}
