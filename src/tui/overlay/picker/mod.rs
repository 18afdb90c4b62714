//! Asks what the user wants to know: the outcome, the kind of question, and its other columns.
//!
//! Choices are held by name and the lists are read from the state, so the data may be read again
//! while it is open.

mod drawing;
mod kinds;
mod questions;
mod roles;
mod shape;

use anyhow::{Context, Result, anyhow, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;
use ratatui::layout::Rect;
use tui_input::InputRequest::{DeletePrevChar, InsertChar};

use self::kinds::{ADJUSTED_EFFECT, KINDS, Kind};
use self::questions::Picks;
use self::roles::{Role, Takes};
use self::shape::{Shape, Shapes};
use super::{Overlay, Then};
use crate::data::{Column, Table};
use crate::question::{Condition, Estimand, Operator, Test};
use crate::report::wording::Worded;
use crate::tui::keys::{self, Scope};
use crate::tui::paint::{Canvas, Scroll, VOICE};
use crate::tui::{Action, Lane, State, edits, panes};

/// Far above any real name; it stops a file pasted by mistake.
const LONGEST_FILTER: usize = 200;
const OUTCOME_STEP: usize = 0;
const KIND_STEP: usize = 1;
/// The kind's roles follow, one to a step.
const FIRST_ROLE_STEP: usize = 2;

type Sequel = fn(&mut State) -> Result<()>;

#[derive(Default)]
struct Picker {
    step: usize,
    outcome: String,
    /// A place in [`KINDS`].
    kind: usize,
    /// For each kind, so that going back to look at another loses nothing.
    picks: Vec<Picks>,
    filter: String,
    /// Something was ticked under the filter, so the next letter starts a new one.
    is_filter_used: bool,
    /// A place among the entries that pass the filter.
    cursor: usize,
    /// It came up by itself, for a file just opened.
    is_on_arrival: bool,
    /// What follows once the question is asked.
    then: Option<Sequel>,
    scroll: Scroll,
    shapes: Shapes,
}

/// Opens the picker on the present question.
pub(crate) fn open(state: &mut State) -> Result<()> {
    state.table().context("there are no data to ask about; o opens a file")?;
    state.show(Picker::new(state));
    Ok(())
}

/// Opens it on the confounders of the present effect.
pub(crate) fn confounders(state: &mut State, then: Sequel) -> Result<()> {
    state.table().context("there are no data to pick from")?;
    let mut picker = Picker { kind: ADJUSTED_EFFECT, then: Some(then), ..Picker::new(state) };
    picker.go_to(state, FIRST_ROLE_STEP + KINDS[ADJUSTED_EFFECT].roles.len() - 1);
    state.show(picker);
    Ok(())
}

/// Asks about data that came with no question, once nothing else is open or on its way.
pub(crate) fn follow(state: &mut State) {
    if state.lacks_question && state.overlays.is_empty() && !state.tasks.busy(Lane::Load) {
        state.lacks_question = false;
        state.show(Picker { is_on_arrival: true, ..Picker::new(state) });
    }
}

/// Closes the picker wherever it lies among the overlays, or calls off one that is due.
pub(crate) fn dismiss(state: &mut State) {
    state.lacks_question = false;
    state.overlays.retain(|overlay| !overlay.scopes().contains(&Scope::Picker));
}

impl State {
    /// Whether the picker has the keys.
    pub(crate) fn is_picking(&self) -> bool {
        self.scopes().contains(&Scope::Picker)
    }
}

impl Picker {
    fn new(state: &State) -> Self {
        let asked = state.estimand();
        let picked = |role| asked.map(|it| questions::picked(role, it)).unwrap_or_default();
        let picks = |kind: &Kind| kind.roles.iter().map(picked).collect();
        let mut picker = Self {
            outcome: asked.and_then(|it| it.outcomes().into_iter().next()).unwrap_or_default(),
            picks: KINDS.iter().map(picks).collect(),
            ..Self::default()
        };
        let present = asked.zip(picker.shape(state, &picker.outcome));
        picker.kind =
            present.and_then(|(asked, outcome)| kinds::place_of(asked, &outcome)).unwrap_or(0);
        picker.go_to(state, OUTCOME_STEP);
        picker
    }

    fn role(&self) -> Option<&'static Role> {
        KINDS[self.kind].roles.get(self.step.checked_sub(FIRST_ROLE_STEP)?)
    }

    fn is_checklist(&self) -> bool {
        self.role().is_some_and(|role| role.takes == Takes::Many)
    }

    fn is_on_levels(&self) -> bool {
        self.role().is_some_and(|role| role.takes == Takes::Level)
    }

    /// For a step that takes a level: each one of the column before as a condition, after any other
    /// condition on it that was typed.
    fn levels(&self, state: &State, step: usize) -> Vec<String> {
        let Some(column) = self.chosen(step - 1).first() else { return Vec::new() };
        let levels = self.shape(state, column).and_then(|shape| shape.levels).unwrap_or_default();
        let test =
            |value| Test { column: column.clone(), comparison: Operator::Equal, value }.to_string();
        let is_about_it =
            |text: &String| text.parse().is_ok_and(|it: Condition| it.tests[0].column == *column);
        let typed = state
            .estimand()
            .map(|it| questions::picked(&roles::EVENT_LEVEL, it))
            .unwrap_or_default();
        let levels = levels.into_iter().map(test).collect_vec();
        let typed =
            typed.into_iter().filter(|it| is_about_it(it) && !levels.contains(it)).collect();
        [typed, levels].concat()
    }

    /// The steps that there are for this kind, as far as the picks so far tell.
    fn steps(&self, state: &State) -> Vec<usize> {
        let roles = KINDS[self.kind].roles.iter().zip(FIRST_ROLE_STEP..);
        let asked = roles.filter(|&(role, step)| {
            role.takes != Takes::Level || self.levels(state, step).len() > 2
        });
        (0..FIRST_ROLE_STEP).chain(asked.map(|(_, step)| step)).collect()
    }

    /// The columns chosen so far in a step.
    fn chosen(&self, step: usize) -> &[String] {
        match step {
            OUTCOME_STEP => std::slice::from_ref(&self.outcome),
            KIND_STEP => &[],
            _ => &self.picks[self.kind][step - FIRST_ROLE_STEP],
        }
    }

    fn shape(&self, state: &State, name: &str) -> Option<Shape> {
        let data = state.study().data.as_ref()?;
        Some(self.shapes.of(data, data.table().find(name)?))
    }

    /// The names of this step's entries: kinds of question, levels, or else the table's columns.
    fn names(&self, state: &State) -> Vec<String> {
        if self.is_on_levels() {
            return self.levels(state, self.step);
        } else if self.step != KIND_STEP {
            return columns(state).iter().map(|column| column.name.clone()).collect();
        }
        let outcome = self.shape(state, &self.outcome);
        outcome.iter().flat_map(|it| KINDS.iter().map(|kind| (kind.name)(it).to_owned())).collect()
    }

    /// The places of the entries that pass the filter: a whole name first, then starts of names. Kinds that
    /// cannot be asked come last.
    fn listed(&self, state: &State) -> Vec<usize> {
        let filter = self.filter.to_lowercase();
        let rank = |(place, name): (usize, String)| {
            let lower = name.to_lowercase();
            let is_idle = self.step == KIND_STEP && self.refusal(state, place).is_some();
            Some(((lower.find(&filter)? > 0, lower != filter, name != self.filter, is_idle), place))
        };
        let ranked = self.names(state).into_iter().enumerate().filter_map(rank);
        ranked.sorted().map(|(_, place)| place).collect()
    }

    /// Why the entry at `place` cannot be picked.
    fn refusal(&self, state: &State, place: usize) -> Option<String> {
        if self.step == KIND_STEP {
            return (KINDS[place].gives)(&self.shape(state, &self.outcome)?).err();
        } else if self.is_on_levels() {
            return None;
        }
        let column = columns(state).get(place)?;
        let is_taken = |&step: &usize| self.chosen(step).contains(&column.name);
        let reason = if state.study().design_columns().contains(&column.name) {
            "it gives each row's count, weight, cluster or chance"
        } else if let Some(flaw) = column.flaw() {
            return Some(flaw.words(VOICE));
        } else if let Some(step) = (0..self.step).find(is_taken) {
            if step == OUTCOME_STEP { "it is the outcome" } else { "it is in the question already" }
        } else {
            (self.role()?.refusal)(&self.shape(state, &column.name)?)?
        };
        Some(reason.to_owned())
    }

    /// Starts a step with the cursor on what it had, or else on the first entry that can be picked.
    fn go_to(&mut self, state: &State, step: usize) {
        (self.step, self.filter, self.is_filter_used) = (step, String::new(), false);
        let names = self.names(state);
        let is_free = |picker: &Self, place: usize| picker.refusal(state, place).is_none();
        let place_of = |name: &String| names.iter().position(|known| known == name);
        let had = self.chosen(step).iter().filter_map(place_of);
        let had = had.filter(|&place| is_free(self, place)).collect_vec();
        if let Some(role) = step.checked_sub(FIRST_ROLE_STEP) {
            self.picks[self.kind][role] = had.iter().map(|&at| names[at].clone()).collect();
        }
        let kind = (step == KIND_STEP).then_some(self.kind);
        // The lowest code is usually that of censoring.
        let event = names.len().checked_sub(1).filter(|_| self.is_on_levels());
        let mut wanted = had.into_iter().chain(kind).chain(event).chain(0..names.len());
        let place = wanted.find(|&place| is_free(self, place));
        self.cursor = self.listed(state).into_iter().position(|it| Some(it) == place).unwrap_or(0);
    }

    /// The place and the name of the cursor's entry, if it can be picked.
    fn highlighted(&self, state: &State) -> Result<(usize, String)> {
        let listed = self.listed(state);
        let place = listed.get(self.cursor).copied();
        let place = place.ok_or_else(|| anyhow!("nothing here matches {}", self.filter))?;
        let name = self.names(state).swap_remove(place);
        match self.refusal(state, place) {
            Some(reason) => bail!("{name} cannot be picked: {reason}"),
            None => Ok((place, name)),
        }
    }

    fn type_in(&mut self, letters: impl Iterator<Item = char>) {
        if std::mem::take(&mut self.is_filter_used) {
            self.filter.clear();
        }
        let room = LONGEST_FILTER.saturating_sub(self.filter.chars().count());
        self.filter.extend(letters.filter(|letter| !letter.is_control()).take(room));
        self.cursor = 0;
    }

    /// Ticks all of `names`, or unticks them if all are ticked.
    fn tick(&mut self, names: Vec<String>) {
        let ticked = &mut self.picks[self.kind][self.step - FIRST_ROLE_STEP];
        let new = names.iter().filter(|name| !ticked.contains(name)).cloned().collect_vec();
        if new.is_empty() {
            ticked.retain(|name| !names.contains(name));
        }
        ticked.extend(new);
        self.is_filter_used = true;
    }

    fn accept(&mut self, state: &mut State) -> Result<Then> {
        if self.is_checklist() {
            // Enter after typing a name means that name, and not that the list is finished.
            let is_seeking = !self.filter.is_empty() && !self.is_filter_used;
            if is_seeking || self.chosen(self.step).is_empty() {
                let (place, name) = self.highlighted(state)?;
                if !self.chosen(self.step).contains(&name) {
                    self.tick(vec![name]);
                }
                (self.filter, self.cursor) = (String::new(), place);
                return Ok(Then::Stay);
            }
        } else {
            let (place, name) = self.highlighted(state)?;
            match self.step {
                OUTCOME_STEP => self.outcome = name,
                KIND_STEP => self.kind = place,
                step => self.picks[self.kind][step - FIRST_ROLE_STEP] = vec![name],
            }
        }
        if let Some(next) = self.steps(state).into_iter().find(|&step| step > self.step) {
            self.go_to(state, next);
            return Ok(Then::Stay);
        }
        self.ask(state).map(|()| Then::Close)
    }

    fn question(&self, state: &State) -> Estimand {
        let present = state.estimand().filter(|it| it.outcomes().first() == Some(&self.outcome));
        (KINDS[self.kind].build)(&self.outcome, &self.picks[self.kind], present)
    }

    fn ask(&self, state: &mut State) -> Result<()> {
        let about_the_file = state.message.as_ref().map(|message| message.text.clone());
        edits::settings::ask_for(state, self.question(state))?;
        if self.is_on_arrival {
            panes::arrange(state);
            let asked = state.message.take().map(|message| message.text);
            state.say(asked.into_iter().chain(about_the_file).join(" "));
        }
        self.then.map_or(Ok(()), |then| then(state))
    }

    fn respond(&mut self, state: &mut State, action: Action) -> Result<Then> {
        match action {
            Action::Accept => return self.accept(state),
            Action::Choose(entry) => {
                self.cursor = entry;
                let click = if self.is_checklist() { Action::Tick } else { Action::Accept };
                return self.respond(state, click);
            }
            Action::Tick if self.is_checklist() => self.tick(vec![self.highlighted(state)?.1]),
            Action::TickAll if self.is_checklist() => {
                let (names, listed) = (self.names(state), self.listed(state).into_iter());
                let free = listed.filter(|&place| self.refusal(state, place).is_none());
                self.tick(free.map(|place| names[place].clone()).collect());
            }
            Action::Edit(InsertChar(letter)) => self.type_in([letter].into_iter()),
            Action::Paste(text) => self.type_in(text.chars()),
            Action::Edit(DeletePrevChar) if !self.filter.is_empty() => {
                self.filter.pop();
                (self.cursor, self.is_filter_used) = (0, false);
            }
            Action::Step(step) if step < self.step => self.go_to(state, step),
            Action::PreviousStep => {
                let earlier = self.steps(state).into_iter().rfind(|&step| step < self.step);
                self.go_to(state, earlier.unwrap_or(OUTCOME_STEP));
            }
            Action::Move(motion) => {
                let entries = self.listed(state).len();
                self.cursor = motion.row_from(self.cursor, self.scroll.page(), entries);
            }
            _ => {}
        }
        Ok(Then::Stay)
    }
}

fn columns(state: &State) -> &[Column] {
    state.table().map_or(&[], Table::columns)
}

impl Overlay for Picker {
    fn scopes(&self) -> &'static [Scope] {
        if self.is_checklist() {
            &[Scope::Ticking, Scope::Picker, Scope::Moving]
        } else {
            &[Scope::Picker, Scope::Moving]
        }
    }

    /// Letters filter the list, so those that move a cursor elsewhere do not here.
    fn action_of(&self, key: KeyEvent) -> Option<Action> {
        let bound = keys::lookup(&keys::name(key), self.scopes());
        let is_typed = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (key.code, &bound) {
            (KeyCode::Char(letter), None | Some(Action::Move(_))) if is_typed => {
                Some(Action::Edit(InsertChar(letter)))
            }
            (KeyCode::Backspace, _) => Some(Action::Edit(DeletePrevChar)),
            _ => bound,
        }
    }

    /// A refusal leaves it open, so that nothing ticked is lost.
    fn act(&mut self, state: &mut State, action: Action) -> Result<Then> {
        self.respond(state, action).or_else(|error| {
            state.complain(&error);
            Ok(Then::Stay)
        })
    }

    fn draw(&self, state: &State, canvas: &mut Canvas, area: Rect) {
        drawing::draw(self, state, canvas, area);
    }
}
