//! Playing a lesson: its text sits above the working panes, and moves on as the learner works.

mod file;
mod goal;
mod start;
mod wording;

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use ratatui::layout::{Margin, Rect};

use self::file::Step;
pub(crate) use self::file::{BUILT_IN, Lesson};
use super::overlay::Menu;
use super::paint::{Canvas, Scroll, Sheet, theme};
use super::panes::Pane;
use super::{Lane, State, files, practice, views};
use crate::study::Data;

const WIDEST: u16 = 116;

pub(super) struct Playing {
    lesson: Arc<Lesson>,
    step: usize,
    /// What the steps since the last start are about.
    data: Option<Data>,
    /// The goal has been seen unmet. One that holds on arrival must not skip its step's text.
    is_armed: bool,
}

impl Playing {
    fn step(&self) -> &Step {
        self.lesson.steps[self.step].get_ref()
    }

    fn is_last(&self) -> bool {
        self.step + 1 == self.lesson.steps.len()
    }

    fn is_astray(&self, state: &State) -> bool {
        self.data.is_none() || self.data != state.study().data
    }
}

/// With no name, offers the built-in lessons.
pub(crate) fn learn(state: &mut State, name: &str) -> Result<()> {
    if name.is_empty() {
        let mut menu =
            Menu::new("Lessons", "Your own study stays as it is, and :back returns to it.");
        for (name, _) in BUILT_IN {
            let lesson = Lesson::find(name.as_ref())?;
            menu.entry(lesson.title.clone(), lesson.summary.clone(), |state| begin(state, lesson));
        }
        state.show(menu);
        return Ok(());
    }
    let path = files::typed_path(name);
    state.spawn(Lane::Load, "Opening the lesson", move |_| Lesson::find(&path), begin);
    Ok(())
}

pub(crate) fn begin(state: &mut State, lesson: Lesson) -> Result<()> {
    go_to(state, Arc::new(lesson), 0, None);
    Ok(())
}

/// A step that opens data shows only once they are there.
fn go_to(state: &mut State, lesson: Arc<Lesson>, step: usize, data: Option<Data>) {
    let Some(start) = lesson.steps[step].get_ref().start.clone() else {
        state.lesson = Some(Playing { lesson, step, data, is_armed: false });
        return;
    };
    let own = Arc::clone(&lesson);
    let work =
        move |job: &_| start.load(&own, job).with_context(|| own.place(own.steps[step].span()));
    state.spawn(Lane::Load, "Setting up the step", work, move |state, loaded| {
        let data = loaded.study.data.clone();
        views::close(state);
        files::replace(state, "opened the lesson's data".to_owned(), loaded)?;
        (state.focus, state.zoomed, state.message) = (Pane::Graph, false, None);
        state.lesson = Some(Playing { lesson, step, data, is_armed: false });
        Ok(())
    });
}

fn advance(state: &mut State) -> Result<()> {
    let Some(playing) = state.lesson.as_mut() else { return Ok(()) };
    playing.is_armed = false;
    if playing.is_last() {
        let message = format!("That was {}. :learn lists the other lessons.", playing.lesson.title);
        practice::back(state)?;
        state.say(message);
        return Ok(());
    }
    let (lesson, step, data) =
        (Arc::clone(&playing.lesson), playing.step + 1, playing.data.clone());
    go_to(state, lesson, step, data);
    Ok(())
}

/// Moves on from a step that is only read, or sets the lesson's data up again.
pub(crate) fn next(state: &mut State) -> Result<()> {
    let playing = state.lesson.as_ref().context("no lesson is open; :learn lists them")?;
    if playing.is_astray(state) {
        let mut steps = playing.lesson.steps[..=playing.step].iter();
        let step = steps.rposition(|step| step.get_ref().start.is_some()).unwrap_or(0);
        go_to(state, Arc::clone(&playing.lesson), step, None);
        return Ok(());
    }
    if playing.step().until.as_ref().is_some_and(|goal| !goal.get_ref().is_met(state)) {
        bail!("this step moves on once you have done what it asks; :back leaves the lesson");
    }
    advance(state)
}

/// Moves on when the learner has done what the step asks.
pub(crate) fn follow(state: &mut State) -> Result<()> {
    let Some(playing) = state.lesson.as_ref().filter(|playing| !playing.is_astray(state)) else {
        return Ok(());
    };
    let Some(goal) = &playing.step().until else { return Ok(()) };
    if !goal.get_ref().is_met(state) {
        state.lesson.iter_mut().for_each(|playing| playing.is_armed = true);
    } else if playing.is_armed {
        advance(state)?;
        return follow(state);
    }
    Ok(())
}

/// Draws the lesson at the top of `area`, and returns what is left of it.
pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) -> Rect {
    let Some(playing) = &state.lesson else { return area };
    let (step, mut sheet) = (playing.step(), Sheet::new(area.width.saturating_sub(4).min(WIDEST)));
    let ask = if playing.is_astray(state) {
        "These are not the lesson's data. Press n to set them up again."
    } else {
        sheet.text(&wording::filled(step.text.get_ref(), state), theme::PLAIN);
        let is_done = step.until.as_ref().is_some_and(|goal| goal.get_ref().is_met(state));
        let usual = if playing.is_last() { "Press n to finish." } else { "Press n to go on." };
        step.ask.as_deref().filter(|_| !is_done).unwrap_or(usual)
    };
    sheet.item("▸ ", theme::HEADING, ask, theme::HEADING);
    let height = (sheet.lines.len() + 2).min(usize::from(area.height) * 2 / 3) as u16;
    let (number, steps) = (playing.step + 1, playing.lesson.steps.len());
    let title = format!("{}: step {number} of {steps}", playing.lesson.title);
    let inside = canvas.frame(Rect { height, ..area }, &title, false).inner(Margin::new(1, 0));
    // Where the text is too long for the screen, what to do matters most.
    let mut scroll = Scroll::default();
    scroll.by(isize::MAX);
    canvas.scrolled(inside, &sheet.lines, &scroll);
    Rect { y: area.y + height, height: area.height - height, ..area }
}
