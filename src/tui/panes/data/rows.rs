//! The table's own cells.

use ratatui::layout::Rect;

use super::{heading, heading_style};
use crate::data::{Column, Table, Values};
use crate::text;
use crate::tui::paint::{Canvas, bars, cells, theme};
use crate::tui::{Action, State};

const WIDEST_COLUMN: usize = 16;
/// Columns spread out over spare room, by at most so many cells each.
const MOST_SPREAD: usize = 8;
/// From this height on, a line shows the shape of each column.
const TALL: u16 = 12;
/// Widths allow for these first rows wherever the view is, so that scrolling seldom changes them.
const SAMPLED_ROWS: usize = 100;

pub(crate) fn draw(state: &State, table: &Table, canvas: &mut Canvas, area: Rect) {
    let pane = &state.data_pane;
    let columns = table.columns();
    let has_shapes = area.height >= TALL;
    let height = usize::from(area.height).saturating_sub(2 + usize::from(has_shapes));
    let rows = pane.rows.window(height, table.rows());
    let margin = table.rows().to_string().len().max("missing".len());
    let width = |place: usize| {
        let sampled = (0..table.rows().min(SAMPLED_ROWS)).chain(rows.clone());
        let texts = sampled.map(|row| cell(&columns[place], row));
        // A role comes after the name, where it must not be the part that is cut.
        let room =
            WIDEST_COLUMN * (1 + usize::from(state.study().given_role(&columns[place]).is_some()));
        cells::widest(texts.chain([heading(state, &columns[place])])).clamp(4, room) + 1
    };
    let room = usize::from(area.width).saturating_sub(margin);
    let shown = pane.columns.follow_sized(pane.cursor(table), room, columns.len(), width);
    let spare = room.saturating_sub(shown.clone().map(width).sum()) / shown.len().max(1);

    let last = rows.len() + 1 + usize::from(has_shapes);
    let more = |hidden: usize, mark: &'static str| if hidden > 0 { mark } else { " " };
    let marks = format!("{} {}", more(shown.start, "◂"), more(columns.len() - shown.end, "▸"));
    canvas.put(area, 0, 0, &marks, theme::ACCENT);
    canvas.put(area, 0, last, "missing", theme::FAINT);
    if has_shapes {
        canvas.put(area, 0, last - 1, &cells::right("shape", margin), theme::FAINT);
    }
    for (y, row) in rows.clone().enumerate() {
        canvas.put(area, 0, y + 1, &cells::right(&(row + 1).to_string(), margin), theme::FAINT);
    }
    let mut x = margin;
    for place in shown {
        let (column, inner) = (&columns[place], width(place) - 1);
        let spread = spare.min(MOST_SPREAD);
        x += 1 + spread;
        let title = cells::right(&heading(state, column), inner);
        canvas.put(area, x, 0, &title, heading_style(state, table, place));
        let present =
            if state.graph().find(&column.name).is_some() { theme::PLAIN } else { theme::FAINT };
        for (y, row) in rows.clone().enumerate() {
            let style = if column.is_missing(row) { theme::CAUTION } else { present };
            canvas.put(area, x, y + 1, &cells::right(&cell(column, row), inner), style);
        }
        if let Some(overview) = &state.overview {
            let missing = overview.columns[place].missing;
            let style = if missing > 0.0 { theme::CAUTION } else { theme::FAINT };
            canvas.put(area, x, last, &cells::right(&overview.percent(missing), inner), style);
            if has_shapes {
                let room = inner + spread.saturating_sub(1);
                let shape =
                    cells::right(&bars::spark(&overview.columns[place].histogram, room), room);
                canvas.put(area, x + inner - room, last - 1, &shape, theme::ACCENT);
            }
        }
        (0..=last).for_each(|y| canvas.on_click(area, x, y, inner, Action::ClickColumn(place)));
        x += inner;
    }
}

/// As in R, a missing category is `<NA>`, since `NA` may be a real one.
fn cell(column: &Column, row: usize) -> String {
    match (column.cell(row), &column.values) {
        (None, Values::Numeric(_)) => "NA".to_owned(),
        (None, Values::Categorical { .. }) => "<NA>".to_owned(),
        (Some(text), Values::Numeric(values)) if text.len() > 9 => {
            text::significant(values[row], 6)
        }
        (Some(text), _) => text.chars().take(2 * WIDEST_COLUMN).collect(),
    }
}
