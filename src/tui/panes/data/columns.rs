//! A line for each column: its part in the study, what is missing, and what it holds.

use ratatui::layout::Rect;

use super::overview::Overview;
use super::{heading, heading_style, kind};
use crate::data::{Column, Summary, Table};
use crate::report::describe;
use crate::report::wording::Worded;
use crate::tui::paint::VOICE;
use crate::tui::paint::{Canvas, bars, cells, theme};
use crate::tui::{Action, State};

/// From these widths on there is room for the gauge of what is missing, and for the type and shape.
const MIDDLING: usize = 52;
const ROOMY: usize = 76;

pub(crate) fn draw(
    state: &State,
    table: &Table,
    overview: &Overview,
    canvas: &mut Canvas,
    area: Rect,
) {
    let pane = &state.data_pane;
    let columns = table.columns();
    let room = usize::from(area.height).saturating_sub(1);
    let shown = pane.rows_of_columns.follow(pane.cursor(table), room, columns.len());
    let names = cells::widest(columns.iter().map(|column| heading(state, column))).max(6);
    let names = names.min(usize::from(area.width) / 3);
    let width = usize::from(area.width);
    let (gauge, roomy) = (if width >= MIDDLING { (width / 8).min(30) } else { 0 }, width >= ROOMY);

    let mut pictures = " ".repeat(if gauge > 0 { gauge + 2 } else { 0 });
    pictures.extend(roomy.then(|| format!("{:13}{:14}", "type", "shape")));
    let titles = format!("{} missing {pictures}values", cells::left("column", names));
    canvas.put(area, 0, 0, &titles, theme::FAINT);
    for (y, place) in (1..).zip(shown.clone()) {
        let (column, about) = (&columns[place], &overview.columns[place]);
        let missing = if about.missing > 0.0 { theme::CAUTION } else { theme::FAINT };
        let name = cells::left(&heading(state, column), names);
        let mut x = canvas.put(area, 0, y, &name, heading_style(state, table, place));
        x = canvas.put(area, x + 1, y, &cells::right(&overview.percent(about.missing), 7), missing)
            + 1;
        if gauge > 0 {
            let gauge = bars::gauge(about.missing / overview.rows, gauge);
            x = canvas.put(area, x, y, &gauge, missing) + 2;
        }
        if roomy {
            x = canvas.put(area, x, y, &cells::left(&kind(state, column), 13), theme::PLAIN);
            let shape = cells::left(&bars::spark(&about.histogram, 12), 14);
            x = canvas.put(area, x, y, &shape, theme::ACCENT);
        }
        let style = if column.flaw().is_some() { theme::FAINT } else { theme::PLAIN };
        let room = usize::from(area.width).saturating_sub(x);
        canvas.put(area, x, y, &cells::clip(&values(column, &about.summary), room), style);
        canvas.on_click(area, 0, y, usize::MAX, Action::ClickColumn(place));
    }
    canvas.more(area, shown.start, columns.len() - shown.end);
}

/// The recorded values in a phrase, or why they cannot be used.
pub(crate) fn values(column: &Column, summary: &Summary) -> String {
    column.flaw().map_or_else(|| describe::values(summary), |flaw| flaw.words(VOICE))
}
