//! The lesson on screen: a step's text, or else how the study has left it, and what to do next.

use ratatui::layout::{Margin, Rect};

use super::difference::Difference;
use super::file::Step;
use super::{Playing, wording};
use crate::text;
use crate::tui::State;
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};

const WIDEST: u16 = 116;
const MOST_DIFFERENCES: usize = 3;

/// Draws the lesson at the top of `area`, and returns what is left of it.
pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) -> Rect {
    let Some(playing) = &state.lesson else { return area };
    let width = area.width.saturating_sub(4).min(WIDEST);
    let mut sheet = Sheet::new(width);
    sheet.text(&wording::filled(playing.step().text.get_ref(), state), theme::PLAIN);
    ask(&mut sheet, task(playing, state));
    let (asked, stray) = playing.differences(state);
    if !stray.is_empty() {
        sheet = Sheet::new(width);
        let notice = format!("This step describes another study. Here, {}.", listed(&stray));
        sheet.text(&notice, theme::CAUTION);
        ask(&mut sheet, "Explore as you like. Press n to go back to the step.");
        if playing.can_insist(state) {
            sheet.text("  If the step meant you to do this, :next! goes on.", theme::FAINT);
        }
    } else if !asked.is_empty() {
        sheet = Sheet::new(width);
        sheet.text(&format!("So far, {}.", listed(&asked)), theme::PLAIN);
        ask(&mut sheet, task(playing, state));
    }
    // The same for every step and notice, so that no toggle moves a node by changing the panes' room.
    let rows = playing.lesson.steps.iter().map(|step| rows_for(step.get_ref(), width)).max();
    let height =
        (sheet.lines.len().max(rows.unwrap_or(0)) + 2).min(usize::from(area.height) * 2 / 3) as u16;
    let (number, steps) = (playing.step + 1, playing.lesson.steps.len());
    let title = format!("{}: step {number} of {steps}", playing.lesson.title);
    let inside = canvas.frame(Rect { height, ..area }, &title, false).inner(Margin::new(1, 0));
    // Where the text is too long for the screen, what to do matters most.
    let mut scroll = Scroll::default();
    scroll.by(isize::MAX);
    canvas.scrolled(inside, &sheet.lines, &scroll);
    Rect { y: area.y + height, height: area.height - height, ..area }
}

fn rows_for(step: &Step, width: u16) -> usize {
    const FEWEST_ROWS: usize = 3;
    let mut sheet = Sheet::new(width);
    sheet.text(&wording::sketched(step.text.get_ref()), theme::PLAIN);
    ask(&mut sheet, step.ask.as_deref().unwrap_or("Press n."));
    sheet.lines.len().max(FEWEST_ROWS)
}

fn task<'a>(playing: &'a Playing, state: &State) -> &'a str {
    let is_done = playing.goal().is_some_and(|goal| goal.is_met(state));
    let usual = if playing.is_last() { "Press n to finish." } else { "Press n to go on." };
    playing.step().ask.as_deref().filter(|_| !is_done).unwrap_or(usual)
}

fn ask(sheet: &mut Sheet, text: &str) {
    sheet.item("▸ ", theme::HEADING, text, theme::HEADING);
}

fn listed(differences: &[Difference]) -> String {
    let clauses: Vec<String> = differences.iter().map(ToString::to_string).collect();
    text::first_of(&clauses, MOST_DIFFERENCES)
}
