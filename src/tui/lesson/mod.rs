//! Playing a lesson: its text sits above the working panes, and moves on as the learner works.
//!
//! A step's text is shown only over the study that the step began with. A change that the step asks
//! for leads on to the next; any other is a stray, which holds the lesson until it is taken back.

mod banner;
mod difference;
mod file;
mod goal;
mod scene;
mod start;
mod wording;

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::banner::draw;
use self::difference::Difference;
use self::file::Step;
pub(crate) use self::file::{BUILT_IN, Lesson};
use self::goal::Goal;
use self::scene::Scene;
use super::overlay::Menu;
use super::panes::Pane;
use super::{Lane, State, command, files, practice, views};
use crate::graph::Edge;
use crate::study::Study;

pub(super) struct Playing {
    lesson: Arc<Lesson>,
    step: usize,
    scene: Arc<Scene>,
    /// What came of typing the commands that the step spells out.
    dictated: Vec<Difference>,
    /// The goal has been seen unmet. One that holds on arrival must not skip its step's text.
    is_armed: bool,
    /// The edge that the cursor was last put on. It is put there once, and then is the learner's.
    aimed_at: Option<Edge>,
}

impl Playing {
    fn step(&self) -> &Step {
        self.lesson.steps[self.step].get_ref()
    }

    fn goal(&self) -> Option<&Goal> {
        self.step().until.as_ref().map(|goal| goal.get_ref())
    }

    fn is_last(&self) -> bool {
        self.step + 1 == self.lesson.steps.len()
    }

    fn is_done(&self, state: &State) -> bool {
        self.goal().is_none_or(|goal| goal.is_met(state))
    }

    /// The changes since the step began: those that it asks for, and the strays.
    fn differences(&self, state: &State) -> (Vec<Difference>, Vec<Difference>) {
        let is_asked = |difference: &Difference| {
            self.dictated.contains(difference)
                || self.goal().is_some_and(|goal| goal.asks_for(difference, &self.scene, state))
        };
        let all = difference::between(self.scene.study(), state.study());
        let (asked, mut stray): (Vec<_>, Vec<_>) = all.into_iter().partition(is_asked);
        stray.extend(self.goal().and_then(|goal| goal.wrong_pin(&self.scene, state)));
        (asked, stray)
    }

    fn is_astray(&self, state: &State) -> bool {
        !self.differences(state).1.is_empty()
    }

    /// A teacher's step may ask in words for more than its goal says, and must not be a dead end.
    /// The built-in ones ask for nothing more.
    fn can_insist(&self, state: &State) -> bool {
        !self.lesson.is_built_in
            && self.is_done(state)
            && self.scene.study().data == state.study().data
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
    command::hold_typed(state);
    Ok(())
}

pub(crate) fn begin(state: &mut State, lesson: Lesson) -> Result<()> {
    go_to(state, Arc::new(lesson), 0);
    Ok(())
}

/// A step that opens data shows only once they are there.
fn go_to(state: &mut State, lesson: Arc<Lesson>, step: usize) {
    let Some(start) = lesson.steps[step].get_ref().start.clone() else {
        return arrive(state, lesson, step);
    };
    let own = Arc::clone(&lesson);
    let work =
        move |job: &_| start.load(&own, job).with_context(|| own.place(own.steps[step].span()));
    state.spawn(Lane::Load, "Setting up the step", work, move |state, loaded| {
        views::close(state);
        files::replace(state, "opened the lesson's data".to_owned(), loaded)?;
        (state.focus, state.zoomed, state.message) = (Pane::Graph, false, None);
        arrive(state, lesson, step);
        Ok(())
    });
    command::hold_typed(state);
}

fn arrive(state: &mut State, lesson: Arc<Lesson>, step: usize) {
    let (scene, dictated) = (Arc::new(Scene::of(state)), Vec::new());
    state.lesson = Some(Playing { lesson, step, scene, dictated, is_armed: false, aimed_at: None });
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
    let (lesson, step) = (Arc::clone(&playing.lesson), playing.step + 1);
    go_to(state, lesson, step);
    Ok(())
}

fn playing(state: &State) -> Result<&Playing> {
    state.lesson.as_ref().context("no lesson is open; :learn lists them")
}

/// Moves on from a step that is only read, or goes back to one that the learner has left.
pub(crate) fn next(state: &mut State) -> Result<()> {
    let playing = playing(state)?;
    let (scene, is_astray) = (Arc::clone(&playing.scene), playing.is_astray(state));
    if !is_astray && playing.is_done(state) {
        return advance(state);
    }
    if is_astray {
        let label = format!("went back to step {}", playing.step + 1);
        return scene.restore(state, label);
    }
    match scene.view.filter(|&view| state.views.open != Some(view)) {
        Some(view) => views::open(state, view),
        None => {
            bail!("this step moves on once you have done what it asks; :back leaves the lesson")
        }
    }
}

/// Moves on with the strays, where a teacher's lesson may have meant them.
pub(crate) fn insist(state: &mut State) -> Result<()> {
    let can = playing(state)?.can_insist(state);
    ensure!(can, "this is for a lesson from a file, once its step is done; n goes on or back");
    advance(state)
}

/// A step asks for whatever comes of a command that it spells out, even if its goal says less.
pub(crate) fn note_typed(state: &mut State, line: &str, before: &Study) {
    let Some(playing) = &mut state.lesson else { return };
    let (ask, typed) = (playing.step().ask.as_deref().unwrap_or_default(), format!(":{line}"));
    let ends_here = |rest: &str| {
        let rest = rest.strip_prefix(['.', ',']).unwrap_or(rest);
        rest.chars().next().is_none_or(char::is_whitespace)
    };
    if ask.split(&typed).skip(1).any(ends_here) {
        playing.dictated.extend(difference::between(before, &state.document.now.study));
    }
}

/// Moves on when the learner has done what the step asks and no more. Until then, keeps the cursor
/// ready on the next edge that it asks for.
pub(crate) fn follow(state: &mut State) -> Result<()> {
    let Some(playing) = &state.lesson else { return Ok(()) };
    let Some(goal) = playing.goal() else { return Ok(()) };
    let (is_met, is_astray) = (goal.is_met(state), playing.is_astray(state));
    if is_met && !is_astray && playing.is_armed {
        advance(state)?;
        return follow(state);
    }
    let edge = goal.next_edge(state.graph()).filter(|_| !is_astray);
    if let Some(edge) = edge.filter(|&edge| playing.aimed_at != Some(edge)) {
        state.focus = Pane::Graph;
        state.graph_pane.go_to_edge(edge);
    }
    if let Some(playing) = &mut state.lesson {
        playing.is_armed |= !is_met && !is_astray;
        playing.aimed_at = edge;
    }
    Ok(())
}
