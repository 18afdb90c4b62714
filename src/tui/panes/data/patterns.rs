//! The patterns of missing values as a picture: a line for each, a block for each variable.

use ratatui::layout::Rect;

use super::overview::Overview;
use crate::report::describe;
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Canvas, bars, cells, theme};

pub(crate) fn draw(state: &State, overview: &Overview, canvas: &mut Canvas, area: Rect) {
    let pane = &state.data_pane;
    let variables = &overview.partial;
    if variables.is_empty() {
        canvas.put(area, 0, 0, "Nothing in the graph has missing values.", theme::PLAIN);
        return;
    }
    let name = |place: usize| &overview.variables[variables[place]];
    let counts =
        cells::widest(overview.patterns.iter().take(1).map(|most| text::count(most.rows))).max(4);
    let room = usize::from(area.width).saturating_sub(counts + 5);
    let width = (room / variables.len())
        .clamp(4, cells::widest((0..variables.len()).map(name)).clamp(3, 14) + 1);
    let columns = pane.pattern_columns.window(room / width, variables.len());
    // Names that differ only at their ends, as visits do, run on over the lines that can be spared.
    let height = usize::from(area.height);
    let spare = height.saturating_sub(overview.patterns.len()).max(height / 4).max(1);
    let names = Vec::from_iter(columns.clone().map(|place| stacked(name(place), width - 1, spare)));
    let top = names.iter().map(Vec::len).max().unwrap_or(1);
    let rows = pane.patterns.window(height.saturating_sub(top), overview.patterns.len());
    let left = counts + 6;
    let after = left + columns.len() * width;

    canvas.put(area, 0, top - 1, &cells::right("rows", counts), theme::FAINT);
    for (x, parts) in (left..).step_by(width).zip(&names) {
        for (y, part) in (top - parts.len()..).zip(parts) {
            canvas.put(area, x, y, part, theme::STRONG);
        }
    }
    if columns.len() < variables.len() {
        canvas.put(area, counts + 2, top - 1, "◂ ▸", theme::ACCENT);
    }
    for (y, pattern) in (top..).zip(&overview.patterns[rows.clone()]) {
        let people = cells::right(&text::count(pattern.rows), counts);
        let x = canvas.put(area, 0, y, &people, theme::PLAIN);
        canvas.put(area, x, y, &cells::right(&overview.percent(pattern.rows), 5), theme::FAINT);
        for (x, place) in (left..).step_by(width).zip(columns.clone()) {
            match pattern.missing.contains(&variables[place]) {
                true => canvas.put(area, x, y, &cells::left("NA", width - 1), theme::CAUTION),
                false => canvas.put(area, x, y, &"■".repeat(width - 1), theme::ACCENT),
            };
        }
        let spare = usize::from(area.width).saturating_sub(after + 1).min(80);
        if spare >= 6 {
            let bar = bars::bar(pattern.rows / overview.rows, spare);
            canvas.put(area, after + 1, y, &bar, theme::FAINT);
        }
    }
    canvas.more(area, rows.start, overview.patterns.len() - rows.end);
}

/// `name` in at most so many `lines` of `width` cells. If it is too long, it loses its middle.
fn stacked(name: &str, width: usize, lines: usize) -> Vec<String> {
    let whole = text::wrap(name, width);
    if whole.len() <= lines {
        return whole;
    }
    let end = String::from_iter(name.chars().last());
    let start = cells::start(name, (width * lines).saturating_sub(1 + cells::width(&end)));
    text::wrap(&format!("{start}…{end}"), width).into_iter().take(lines).collect()
}

pub(crate) fn dropout_sentence(state: &State) -> Option<String> {
    let (table, overview) = state.table().zip(state.overview.as_ref())?;
    let sentence = describe::dropout(table, &overview.monotone)?;
    let remedy = " Blank the values after each gap to analyse them as dropout.";
    Some(sentence + if overview.monotone.is_dropout() { "" } else { remedy })
}
