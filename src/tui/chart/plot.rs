//! Curves over a pair of axes, with an interval band, level lines, landmarks and a cursor.

use std::collections::BTreeMap;

use itertools::Itertools;
use ratatui::style::Style;

use super::Scale;
use crate::tui::paint::dots::{self, Dots};
use crate::tui::paint::{Sheet, cells, theme};

/// Points in the order of x, which are joined by straight lines.
pub(crate) struct Series {
    pub points: Vec<(f64, f64)>,
    /// Tells it from other series. With none it is a fine line.
    pub mark: Option<char>,
}

/// A point that is marked, and named at the top of a line through it.
pub(crate) struct Landmark {
    pub x: f64,
    pub y: f64,
    pub name: String,
}

pub(super) type Grid = Vec<Vec<(char, Style)>>;

#[derive(Default)]
pub(crate) struct Plot {
    pub series: Vec<Series>,
    /// Each x with the band's lower and upper edge.
    pub band: Vec<(f64, f64, f64)>,
    /// Levels to rule a line at, each with its name.
    pub rules: Vec<(f64, String)>,
    pub landmarks: Vec<Landmark>,
    pub cursor: Option<(f64, f64)>,
    pub x_name: String,
    pub y_name: String,
}

impl Plot {
    /// The rows that the axes and their names take.
    pub(crate) const FRAME_ROWS: usize = 4;

    /// Writes `height` rows and the frame; nothing if there is nothing finite to draw.
    pub(crate) fn write(&self, sheet: &mut Sheet, height: usize) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let levels = (points().map(|point| point.1))
            .chain(self.band.iter().flat_map(|&(_, low, high)| [low, high]))
            .chain(self.rules.iter().map(|rule| rule.0));
        let Some((up, ticks)) = Scale::upright(levels, height) else { return };
        let left = cells::widest(ticks.iter().map(|tick| &tick.1)) + 1;
        let names = cells::widest(self.rules.iter().map(|rule| format!(" {}", rule.1)));
        let room = sheet.width.saturating_sub(left + 1 + names);
        let Some(along) = Scale::spanning(points().map(|point| point.0), room) else { return };

        self.write_names(along, left + 1, sheet);
        for (row, line) in self.grid(along, up).into_iter().enumerate().rev() {
            let axis = match ticks.iter().find(|tick| tick.0 == row) {
                Some((_, label)) => cells::right(label, left - 1) + " ┤",
                None => " ".repeat(left) + "│",
            };
            let rules = self.rules.iter().filter(|rule| up.cell(rule.0) == row);
            let names = rules.map(|rule| format!(" {}", rule.1)).collect();
            let runs = line.chunk_by(|a, b| a.1 == b.1);
            let marks = runs.map(|run| (run.iter().map(|(mark, _)| mark).collect(), run[0].1));
            sheet.row(
                [(axis, theme::FAINT)].into_iter().chain(marks).chain([(names, theme::CAUTION)]),
            );
        }
        level_axis(along, left, &self.x_name, sheet);
    }

    /// The line above the plot. The name of the y axis gives way to those of the landmarks.
    fn write_names(&self, along: Scale, left: usize, sheet: &mut Sheet) {
        let mut marks = Vec::from_iter(self.landmarks.iter().filter(|it| along.holds(it.x)));
        marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        let (mut pieces, mut used) = (Vec::new(), 0);
        for (place, Landmark { x, name, .. }) in marks.into_iter().enumerate() {
            let (at, width) = (left + along.cell(*x), cells::width(name) + 2);
            let (start, words) = match at + width <= sheet.width {
                true => (at, format!("▾ {name}")),
                false => ((at + 1).saturating_sub(width), format!("{name} ▾")),
            };
            let Some(gap) = start.checked_sub(used) else { continue };
            let fits = place == 0 && cells::width(&self.y_name) < gap;
            pieces.push((cells::left(if fits { &self.y_name } else { "" }, gap), theme::FAINT));
            pieces.push((words, theme::ALARM));
            used = start + width;
        }
        if pieces.is_empty() {
            pieces.push((self.y_name.clone(), theme::FAINT));
        }
        sheet.row(pieces);
    }

    /// Rows from the bottom up.
    fn grid(&self, along: Scale, up: Scale) -> Grid {
        let mut grid = vec![vec![(' ', theme::PLAIN); along.cells]; up.cells];
        let lower: Vec<_> = self.band.iter().map(|&(x, low, _)| (x, low)).collect();
        let upper: Vec<_> = self.band.iter().map(|&(x, _, high)| (x, high)).collect();
        for ((column, low), (_, high)) in joined(&lower, along).zip(joined(&upper, along)) {
            (up.cell(low)..=up.cell(high)).for_each(|row| grid[row][column] = ('░', theme::FAINT));
        }
        for (level, _) in &self.rules {
            grid[up.cell(*level)].fill(('─', theme::CAUTION));
        }
        [lower, upper]
            .iter()
            .for_each(|edge| fine_line(&mut grid, edge, [along, up], theme::PLAIN));
        let landmarks = || self.landmarks.iter().filter(|it| along.holds(it.x));
        for landmark in landmarks() {
            grid.iter_mut().for_each(|row| row[along.cell(landmark.x)] = ('┊', theme::BAD));
        }
        for (turn, Series { points, mark }) in self.series.iter().enumerate() {
            let Some(mark) = mark else {
                fine_line(&mut grid, points, [along, up], theme::HEADING);
                continue;
            };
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
        for landmark in landmarks() {
            grid[up.cell(landmark.y)][along.cell(landmark.x)] = ('◆', theme::ALARM);
        }
        grid
    }
}

/// Three lines under a plot whose upright axis is `left` cells in.
pub(super) fn level_axis(along: Scale, left: usize, name: &str, sheet: &mut Sheet) {
    let [rule, labels] = along.axis();
    for line in
        [format!("└{rule}"), format!(" {labels}"), format!(" {}", cells::centre(name, along.cells))]
    {
        sheet.row([(" ".repeat(left) + &line, theme::FAINT)]);
    }
}

/// Joins the points in dots. A point that is not finite leaves a gap.
pub(super) fn fine_line(
    grid: &mut Grid,
    points: &[(f64, f64)],
    [along, up]: [Scale; 2],
    style: Style,
) {
    let [across, down] = dots::IN_A_CELL.map(|count| count as f64);
    let in_dots =
        |&(x, y): &(f64, f64)| [along.place(x) * across, (up.cells as f64 - up.place(y)) * down];
    let pairs = points.iter().zip(points.iter().skip(1).chain(points.last()));
    let finite = pairs.filter(|(a, b)| [a.0, a.1, b.0, b.1].iter().all(|it| it.is_finite()));
    let mut cells: BTreeMap<[usize; 2], Dots> = BTreeMap::new();
    for (from, to) in finite.map(|(a, b)| (in_dots(a), in_dots(b))) {
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        let dot = |step: usize| {
            [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * step as f64 / steps) as usize)
        };
        for dot in (0..=steps as usize).map(dot).dedup() {
            let cell = cells.entry(dots::cell_of(dot)).or_default();
            *cell = cell.with(dot);
        }
    }
    for ([column, row], dots) in cells {
        grid[up.cells - 1 - row][column] = (dots.glyph(), style);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn rising(top: f64) -> Plot {
        Plot {
            series: vec![Series { points: vec![(0.0, 0.0), (1.0, top)], mark: Some('*') }],
            rules: vec![(1.0, "n".to_owned())],
            landmarks: vec![Landmark { x: 0.5, y: 1.0, name: "m".to_owned() }],
            cursor: Some((1.0, top)),
            x_name: "x".to_owned(),
            y_name: "y".to_owned(),
            ..Plot::default()
        }
    }

    #[test]
    fn a_line_rises_through_its_rule_to_the_cursor() {
        let mut sheet = Sheet::new(14_usize);
        rising(2.0).write(&mut sheet, 3);
        let lines = [
            "y      ▾ m",
            "2 ┤    ┊ **█",
            "1 ┤──**◆*──│ n",
            "0 ┤**  ┊   │",
            "  └┬───────┬",
            "   0       1",
            "       x",
        ];
        assert_eq!(Vec::from_iter(sheet.plain().lines()), lines);
    }

    #[test]
    fn a_fine_line_takes_every_row_of_dots_on_its_way() {
        let mut sheet = Sheet::new(7_usize);
        let series = vec![Series { points: vec![(0.0, 0.0), (1.0, 1.0)], mark: None }];
        Plot { series, ..Plot::default() }.write(&mut sheet, 2);
        assert_eq!(Vec::from_iter(sheet.plain().lines().skip(1).take(2)), ["1 ┤  ⢀⠤", "0 ┤⠠⠊⠁"]);
    }

    #[test]
    fn no_size_or_value_is_too_odd() {
        for top in [0.0, 1e300, f64::NAN, f64::INFINITY] {
            for (width, height) in (0..20_usize).flat_map(|w| (0..3).map(move |h| (w, h))) {
                let mut sheet = Sheet::new(width);
                rising(top).write(&mut sheet, height);
                assert!(sheet.lines.len() <= height + Plot::FRAME_ROWS);
            }
        }
    }
}
