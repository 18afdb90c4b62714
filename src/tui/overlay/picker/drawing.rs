//! The picker on screen: the steps so far, the filter, the list, and what the cursor is on.

use std::cmp::Ordering;
use std::ops::Range;

use ratatui::layout::{Constraint, Margin, Position, Rect};

use super::kinds::KINDS;
use super::{FIRST_ROLE_STEP, KIND_STEP, OUTCOME_STEP, Picker, columns};
use crate::report::describe;
use crate::text;
use crate::tui::paint::{Canvas, Sheet, bars, cells, theme};
use crate::tui::{Action, State};

const TITLE: &str = "What do you want to know?";
const WIDTH: u16 = 110;
/// The steps, a blank row, the prompt and the list's headings.
const ROWS_ABOVE: usize = 4;
/// A blank row and two of explanation.
const ROWS_BELOW: usize = 3;
const TYPE_CELLS: usize = 20;
const GAUGE_CELLS: usize = 8;
/// In a narrower list the reasons need the gauge's room.
const NARROWEST_WITH_GAUGE: usize = 90;

pub(super) fn draw(picker: &Picker, state: &State, canvas: &mut Canvas, area: Rect) {
    canvas.fade(area);
    // One size for every step and filter, so that nothing jumps under the eye or the mouse.
    let entries = columns(state).len().max(KINDS.len());
    let height = (ROWS_ABOVE + entries + ROWS_BELOW + 2).min(area.height.into()) as u16;
    let outside =
        area.centered(Constraint::Length(WIDTH.min(area.width)), Constraint::Length(height));
    let inside = canvas.frame(outside, TITLE, true).inner(Margin::new(1, 0));
    let rows = usize::from(inside.height);
    let below = if rows > ROWS_ABOVE + 2 * ROWS_BELOW { ROWS_BELOW } else { 0 };
    let band = |top: usize, height: usize| {
        Rect { y: inside.y + top as u16, height: height as u16, ..inside }.intersection(inside)
    };

    steps(picker, state, canvas, inside);
    prompt(picker, canvas, band(2, 1));
    let listed = picker.listed(state);
    let list = band(ROWS_ABOVE - 1, (rows + 1).saturating_sub(ROWS_ABOVE + below));
    if listed.is_empty() {
        canvas.put(list, 2, 1, "Nothing matches. Backspace shortens the filter.", theme::FAINT);
    } else {
        let shown = match picker.step == KIND_STEP || picker.is_on_levels() {
            true => short_list(picker, state, &listed, canvas, list),
            false => column_list(picker, state, &listed, canvas, list),
        };
        canvas.more(inside, shown.start, listed.len() - shown.end);
    }
    let explanation = explanation(picker, state, listed.get(picker.cursor).copied(), inside.width);
    canvas.lines(band(rows + 1 - below, below.saturating_sub(1)), &explanation.lines);
}

/// "Outcome: chol ▸ Linear regression ▸ Predictors". A click on an earlier step goes back to it.
fn steps(picker: &Picker, state: &State, canvas: &mut Canvas, area: Rect) {
    let kind = &KINDS[picker.kind];
    let mut steps = picker.steps(state);
    steps.retain(|&step| step <= KIND_STEP || picker.step > KIND_STEP);
    // With no `room` for both, a step that is done shows its answer and not its name.
    let label = |step: usize, room: Option<usize>| {
        let role = step.checked_sub(FIRST_ROLE_STEP).map(|place| kind.roles[place].name);
        let name = role.unwrap_or(if step == KIND_STEP { "Question" } else { "Outcome" });
        let chosen = text::list(picker.chosen(step));
        match (picker.shape(state, &picker.outcome), room) {
            _ if step >= picker.step => name.to_owned(),
            (Some(outcome), _) if step == KIND_STEP => (kind.name)(&outcome).to_owned(),
            (_, Some(room)) => cells::clip(&chosen, room).to_string(),
            (_, None) => format!("{name}: {}", cells::clip(&chosen, 24)),
        }
    };
    let needed: usize =
        steps.iter().map(|&it| cells::width(&label(it, None)) + "1   →  ".chars().count()).sum();
    let is_tight = needed > usize::from(area.width) + "  →  ".chars().count();
    let mut x = 0;
    for (number, &step) in (1..).zip(&steps) {
        let style = match step.cmp(&picker.step) {
            Ordering::Less => theme::PLAIN,
            Ordering::Equal => theme::HEADING,
            Ordering::Greater => theme::FAINT,
        };
        if step != OUTCOME_STEP {
            x = canvas.put(area, x, 0, if is_tight { " → " } else { "  →  " }, theme::FAINT);
        }
        let label = format!("{number} {}", label(step, is_tight.then_some(11)));
        canvas.on_click(area, x, 0, cells::width(&label), Action::Step(step));
        x = canvas.put(area, x, 0, &label, style);
    }
}

fn prompt(picker: &Picker, canvas: &mut Canvas, area: Rect) {
    let prompt = match picker.role() {
        Some(role) => role.prompt,
        None if picker.step == KIND_STEP => "What about it?",
        None => "Which column is the outcome?",
    };
    let x = canvas.put(area, 0, 0, prompt, theme::STRONG) + 2;
    let end = canvas.put(area, x, 0, &picker.filter, theme::ACCENT);
    if picker.filter.is_empty() {
        canvas.put(area, x, 0, "type to filter", theme::FAINT);
    }
    if end < area.width.into() && !area.is_empty() {
        canvas.caret = Some(Position::new(area.x + end as u16, area.y));
    }
}

/// Draws an entry's pointer and name, makes its row clickable, and returns the column after them.
fn entry(
    picker: &Picker,
    canvas: &mut Canvas,
    area: Rect,
    (y, at): (usize, usize),
    name: &str,
    is_refused: bool,
) -> usize {
    let style = if is_refused { theme::FAINT } else { theme::PLAIN };
    let is_cursor = at == picker.cursor;
    canvas.on_click(area, 0, y, usize::MAX, Action::Choose(at));
    let x = canvas.put(area, 0, y, if is_cursor { "▸ " } else { "  " }, theme::HEADING);
    canvas.put(area, x, y, name, if is_cursor { theme::CURSOR } else { style })
}

/// Kinds of question with what each gives, or levels. Returns the part of `listed` that is in sight.
fn short_list(
    picker: &Picker,
    state: &State,
    listed: &[usize],
    canvas: &mut Canvas,
    area: Rect,
) -> Range<usize> {
    let (names, room) = (picker.names(state), usize::from(area.height).saturating_sub(1));
    let (shown, x) =
        (picker.scroll.follow(picker.cursor, room, listed.len()), cells::widest(&names) + 4);
    for (y, at) in (1..).zip(shown.clone()) {
        let gives = gives(picker, state, listed[at]).unwrap_or(Ok(String::new()));
        entry(picker, canvas, area, (y, at), &names[listed[at]], gives.is_err());
        let detail = gives.unwrap_or_else(|reason| format!("✗ {reason}"));
        canvas.put(
            area,
            x,
            y,
            &cells::clip(&detail, usize::from(area.width).saturating_sub(x)),
            theme::FAINT,
        );
    }
    shown
}

/// Of a kind of question, in the step that lists them.
fn gives(picker: &Picker, state: &State, place: usize) -> Option<Result<String, String>> {
    let outcome = picker.shape(state, &picker.outcome).filter(|_| picker.step == KIND_STEP)?;
    Some((KINDS[place].gives)(&outcome))
}

/// Returns the part of `listed` that is in sight.
fn column_list(
    picker: &Picker,
    state: &State,
    listed: &[usize],
    canvas: &mut Canvas,
    area: Rect,
) -> Range<usize> {
    let (columns, width) = (columns(state), usize::from(area.width));
    let boxes = if picker.is_checklist() { "[x] ".len() } else { 0 };
    let names = cells::widest(columns.iter().map(|column| &column.name)).max(6).min(width / 3);
    let gauge = if width < NARROWEST_WITH_GAUGE { 0 } else { GAUGE_CELLS };
    let headings = format!("{}  missing {:gauge$}  type", cells::left("column", names), "");
    canvas.put(area, 2 + boxes, 0, &headings, theme::FAINT);
    let room = usize::from(area.height).saturating_sub(1);
    let shown = picker.scroll.follow(picker.cursor, room, listed.len());
    for (y, at) in (1..).zip(shown.clone()) {
        let (column, refusal) = (&columns[listed[at]], picker.refusal(state, listed[at]));
        let tick = match refusal {
            _ if boxes == 0 => "",
            Some(_) => "    ",
            None if picker.chosen(picker.step).contains(&column.name) => "[x] ",
            None => "[ ] ",
        };
        let name = format!("{tick}{}", cells::left(&column.name, names));
        let x = entry(picker, canvas, area, (y, at), &name, refusal.is_some()) + 2;
        let about = state.overview.as_ref().and_then(|it| Some((it, it.columns.get(listed[at])?)));
        if let Some((overview, about)) = about {
            let is_lit = about.missing > 0.0 && refusal.is_none();
            let share = cells::right(&overview.percent(about.missing), 7);
            let bar = bars::bar(about.missing / overview.rows, gauge);
            let style = if is_lit { theme::CAUTION } else { theme::FAINT };
            canvas.put(area, x, y, &format!("{share} {bar}"), style);
        }
        let x = x + "missing ".len() + gauge + 2;
        let shape = picker.shape(state, &column.name).filter(|_| column.flaw().is_none());
        let kind = shape.map_or(column.type_name().to_owned(), |shape| shape.type_words());
        canvas.put(area, x, y, &kind, if refusal.is_some() { theme::FAINT } else { theme::PLAIN });
        let note = match (refusal, about) {
            (Some(reason), _) => format!("✗ {reason}"),
            (None, Some((_, about))) => describe::values(&about.summary),
            (None, None) => String::new(),
        };
        let x = x + TYPE_CELLS;
        canvas.put(area, x, y, &cells::clip(&note, width.saturating_sub(x)), theme::FAINT);
    }
    shown
}

/// Why the cursor's entry cannot be picked, or else what Enter would do.
fn explanation(picker: &Picker, state: &State, place: Option<usize>, width: u16) -> Sheet {
    let mut sheet = Sheet::new(width);
    let is_ticked = !picker.chosen(picker.step).is_empty();
    if let Some(reason) = place.and_then(|place| picker.refusal(state, place)) {
        sheet.item("✗ ", theme::ALARM, &format!("Cannot be picked: {reason}."), theme::PLAIN);
    } else if let Some(Ok(gives)) = place.and_then(|place| gives(picker, state, place)) {
        sheet.text(&format!("{gives}."), theme::PLAIN);
    } else if picker.is_checklist() && is_ticked {
        let (count, question) = (picker.chosen(picker.step).len(), picker.question(state));
        let text = cells::clip(&format!("{count} ticked, for the {question}"), sheet.width * 3 / 2);
        sheet.text(&text, theme::PLAIN);
    } else if picker.is_checklist() {
        sheet.text("Space ticks a column, and Enter goes on.", theme::FAINT);
    } else if let Some(present) = state.estimand() {
        sheet.text(&format!("Esc leaves the question as it is: the {present}."), theme::FAINT);
    }
    sheet
}
