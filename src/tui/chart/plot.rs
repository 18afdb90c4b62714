//! Curves over a pair of axes, with an interval band, level lines and a cursor.

use ratatui::style::Style;

use super::Scale;
use crate::text;
use crate::tui::paint::bars::STEPS;
use crate::tui::paint::{Sheet, cells, theme};

const WIDEST: usize = 90;

/// Points in the order of x, which are joined by straight lines.
pub(crate) struct Series {
    pub points: Vec<(f64, f64)>,
    pub mark: char,
}

#[derive(Default)]
pub(crate) struct Plot {
    pub series: Vec<Series>,
    /// Each x with the band's lower and upper edge.
    pub band: Vec<(f64, f64, f64)>,
    /// Levels to rule a line at, each with its name.
    pub rules: Vec<(f64, String)>,
    pub cursor: Option<(f64, f64)>,
    pub x_name: String,
}

impl Plot {
    /// Writes `height` rows and one for the x axis; nothing if there is nothing finite to draw.
    pub(crate) fn write(&self, sheet: &mut Sheet, height: usize) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let levels = (points().map(|point| point.1))
            .chain(self.band.iter().flat_map(|&(_, low, high)| [low, high]))
            .chain(self.rules.iter().map(|rule| rule.0));
        let Some(up) = Scale::spanning(levels, height) else { return };
        let (bottom, top) = up.ends();
        let left = bottom.len().max(top.len());
        let names = cells::widest(self.rules.iter().map(|rule| &rule.1));
        let room = sheet.width.min(WIDEST).saturating_sub(left + names + 3);
        let Some(along) = Scale::spanning(points().map(|point| point.0), room) else { return };

        for (row, line) in self.grid(along, up).into_iter().enumerate().rev() {
            let label = match row {
                0 => bottom.as_str(),
                _ if row + 1 == height => top.as_str(),
                _ => "",
            };
            let rules = self.rules.iter().filter(|rule| up.cell(rule.0) == row);
            let names = rules.map(|rule| format!(" {}", rule.1)).collect();
            let axis = (cells::right(label, left) + " │", theme::FAINT);
            let marks = line.into_iter().map(|(mark, style)| (mark.to_string(), style));
            sheet.row([axis].into_iter().chain(marks).chain([(names, theme::CAUTION)]));
        }
        let (first, last) = along.ends();
        let between = along.cells.saturating_sub(first.len() + last.len());
        let axis = format!("{first}{}{last}", cells::centre(&self.x_name, between));
        sheet.row([(" ".repeat(left + 2) + &axis, theme::FAINT)]);
    }

    /// Rows from the bottom up.
    fn grid(&self, along: Scale, up: Scale) -> Vec<Vec<(char, Style)>> {
        let mut grid = vec![vec![(' ', theme::PLAIN); along.cells]; up.cells];
        let lower: Vec<_> = self.band.iter().map(|&(x, low, _)| (x, low)).collect();
        let upper: Vec<_> = self.band.iter().map(|&(x, _, high)| (x, high)).collect();
        for ((column, low), (_, high)) in joined(&lower, along).zip(joined(&upper, along)) {
            (up.cell(low)..=up.cell(high)).for_each(|row| grid[row][column] = ('░', theme::FAINT));
        }
        for (level, _) in &self.rules {
            grid[up.cell(*level)].fill(('─', theme::CAUTION));
        }
        for (turn, Series { points, mark }) in self.series.iter().enumerate() {
            // Several series take turns at the columns, so that the last does not hide the rest.
            let is_drawn =
                |&(column, y): &(usize, f64)| y.is_finite() && column % self.series.len() == turn;
            for (column, y) in joined(points, along).filter(is_drawn) {
                grid[up.cell(y)][column] = (*mark, theme::ACCENT);
            }
        }
        if let Some((x, y)) = self.cursor {
            grid.iter_mut().for_each(|row| row[along.cell(x)] = ('│', theme::STRONG));
            grid[up.cell(y)][along.cell(x)] = ('█', theme::STRONG);
        }
        grid
    }
}

/// The height in each column that the line through `points` crosses.
fn joined(points: &[(f64, f64)], along: Scale) -> impl Iterator<Item = (usize, f64)> {
    let next = points.iter().skip(1).chain(points.last());
    points.iter().zip(next).flat_map(move |(&(x0, y0), &(x1, y1))| {
        let (from, to) = (along.cell(x0), along.cell(x1));
        let steps = to.saturating_sub(from).max(1);
        (0..steps).map(move |step| (from + step, y0 + (y1 - y0) * step as f64 / steps as f64))
    })
}

/// Histograms over the same bins, one above another, each scaled to its own tallest bin.
pub(crate) fn histograms(
    sheet: &mut Sheet,
    rows: &[(&str, Vec<f64>)],
    ends: (f64, f64),
    height: usize,
) {
    let labels = cells::widest(rows.iter().map(|row| row.0));
    let bins = rows.iter().map(|row| row.1.len()).max().unwrap_or(0).max(1);
    let thickness = (sheet.width.saturating_sub(labels + 2) / bins).clamp(1, 3);
    for (place, (label, heights)) in rows.iter().enumerate() {
        let tallest = heights.iter().copied().fold(0.0, f64::max);
        for level in (0..height).rev() {
            let bar = |bin: &f64| {
                let eighths = (bin / tallest * (8 * height) as f64).ceil() as usize;
                STEPS[eighths.saturating_sub(8 * level).min(8)].to_string().repeat(thickness)
            };
            sheet.row([
                (cells::left(if level == 0 { label } else { "" }, labels), theme::PLAIN),
                (" │".to_owned(), theme::FAINT),
                (heights.iter().map(bar).collect(), [theme::ACCENT, theme::CAUTION][place % 2]),
            ]);
        }
    }
    let [first, last] = [ends.0, ends.1].map(|end| text::significant(end, 3));
    let last = cells::right(&last, (bins * thickness).saturating_sub(first.len()));
    sheet.row([(" ".repeat(labels + 2) + &first + &last, theme::FAINT)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rising(top: f64) -> Plot {
        Plot {
            series: vec![Series { points: vec![(0.0, 0.0), (1.0, top)], mark: '*' }],
            rules: vec![(1.0, "n".to_owned())],
            cursor: Some((1.0, top)),
            ..Plot::default()
        }
    }

    #[test]
    fn a_line_rises_through_its_rule_to_the_cursor() {
        let mut sheet = Sheet::new(13_usize);
        rising(2.0).write(&mut sheet, 3);
        assert_eq!(sheet.plain(), "2.00 │   *█\n     │─**─│ n\n   0 │*   │\n      01.00\n");
    }

    #[test]
    fn no_size_or_value_is_too_odd() {
        for top in [0.0, 1e300, f64::NAN, f64::INFINITY] {
            for (width, height) in (0..20_usize).flat_map(|w| (0..3).map(move |h| (w, h))) {
                let mut sheet = Sheet::new(width);
                rising(top).write(&mut sheet, height);
                histograms(&mut sheet, &[("a", vec![top, 0.0]), ("b", vec![])], (0.0, top), height);
                assert!(sheet.lines.len() <= 3 * height + 2);
            }
        }
    }
}
