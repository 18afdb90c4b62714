//! Everything that the workbench knows, and the few ways in which it changes.

use std::sync::Arc;

use anyhow::Result;
use ratatui::layout::Rect;

use super::command::Listing;
use super::document::{Document, Home};
use super::edits::places;
use super::estimates::{self, Estimates};
use super::files::{self, Files};
use super::keys::Scope;
use super::lesson::Playing;
use super::overlay::Overlay;
use super::paint::{Hit, Scroll, VOICE};
use super::panes::Pane;
use super::panes::data::{DataPane, Overview};
use super::panes::graph::GraphPane;
use super::panes::results::ResultsPane;
use super::panes::sizes::Sizes;
use super::pointer::Held;
use super::practice::Truths;
use super::task::Tasks;
use super::views::Views;
use super::{Effect, Environment, Lane, Launch, Theme};
use crate::data::Table;
use crate::graph::Graph;
use crate::identify::{Identification, Preview};
use crate::job::{Cancelled, Job};
use crate::layout::Layout;
use crate::notice::Notice;
use crate::question::Estimand;
use crate::report::wording::Worded;
use crate::study::Study;

/// Shown in the status line until the next key.
pub(super) struct Message {
    pub text: String,
    pub is_error: bool,
}

pub(crate) struct State {
    pub(super) document: Document,
    pub(super) files: Files,

    // Derived from the study: the first two at once, but for a hard verdict; the others by workers.
    pub(super) verdicts: Identification,
    pub(super) preview: Preview,
    pub(super) estimates: Estimates,
    pub(super) overview: Option<Overview>,
    pub(super) truths: Truths,

    pub(super) theme: Theme,
    pub(super) mouse: bool,
    pub(super) focus: Pane,
    pub(super) zoomed: bool,
    pub(super) sizes: Sizes,
    pub(super) held: Option<Held>,
    pub(super) graph_pane: GraphPane,
    pub(super) data_pane: DataPane,
    pub(super) results_pane: ResultsPane,
    pub(super) views: Views,
    pub(super) lesson: Option<Playing>,
    /// Only the last is drawn and takes keys.
    pub(super) overlays: Vec<Box<dyn Overlay>>,
    pub(super) message: Option<Message>,
    /// The commands typed so far, oldest first.
    pub(super) typed: Vec<String>,
    /// While a study is opening, the lines entered meanwhile.
    pub(super) held_lines: Option<Vec<String>>,
    pub(super) listing: Listing,
    /// Data were opened with no question, and the picker has yet to ask for one.
    pub(super) lacks_question: bool,

    // Left by the last frame, for the glossary and the mouse.
    pub(super) on_screen: String,
    pub(super) hits: Vec<Hit>,
    pub(super) pane_areas: Vec<(Pane, Rect)>,

    pub(super) tasks: Tasks,
    pub(super) effects: Vec<Effect>,
}

impl State {
    /// An empty workbench, which opens `launch`'s files on [`Event::Started`](super::Event).
    pub(crate) fn new(launch: Launch, environment: Environment) -> Self {
        let study = Study::default();
        Self {
            verdicts: study.identify(),
            preview: Preview::new(&study.graph),
            document: Document::new(study, Vec::new(), Home::default()),
            estimates: Estimates::default(),
            overview: None,
            truths: Truths::default(),
            theme: environment.theme,
            mouse: launch.mouse,
            files: Files::new(launch, environment.recovery_folder),
            focus: Pane::Graph,
            zoomed: false,
            sizes: Sizes::default(),
            held: None,
            graph_pane: GraphPane::default(),
            data_pane: DataPane::default(),
            results_pane: ResultsPane::default(),
            views: Views::default(),
            lesson: None,
            overlays: Vec::new(),
            message: None,
            typed: Vec::new(),
            held_lines: None,
            listing: Listing::default(),
            lacks_question: false,
            on_screen: String::new(),
            hits: Vec::new(),
            pane_areas: Vec::new(),
            tasks: Tasks::default(),
            effects: Vec::new(),
        }
    }

    pub(crate) fn study(&self) -> &Study {
        &self.document.now.study
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.study().graph
    }

    /// Nothing while a worker is making one.
    pub(crate) fn layout(&self) -> Option<&Arc<Layout>> {
        self.document.now.layout.as_ref()
    }

    pub(super) fn table(&self) -> Option<&Table> {
        self.study().data.as_ref().map(|data| data.table())
    }

    pub(super) fn estimand(&self) -> Option<&Estimand> {
        self.study().estimand.as_ref()
    }

    /// The keys that apply, narrowest scope first.
    pub(super) fn scopes(&self) -> &'static [Scope] {
        match (self.overlays.last(), self.views.open) {
            (Some(overlay), _) => overlay.scopes(),
            (None, Some(view)) => view.scopes(),
            (None, None) => self.focus.scopes(),
        }
    }

    /// Makes one undoable change. `change` works on a copy and returns a label such as "added
    /// a -> b", so that an error leaves everything as it was.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Study) -> Result<String>) -> Result<()> {
        let mut study = self.study().clone();
        let label = change(&mut study)?;
        let mut notes = self.document.now.notes.clone();
        // What a preset says of itself stops being true at the first edit to its graph.
        notes.retain(|note| study.graph == *self.graph() || note.outlives_edits());
        self.commit(label, study, notes, None);
        Ok(())
    }

    pub(super) fn commit(
        &mut self,
        label: String,
        study: Study,
        notes: Vec<Notice>,
        home: Option<Home>,
    ) {
        self.say(sentence(&label));
        if study != *self.study() || home.is_some() || notes != self.document.now.notes {
            let is_anew = home.is_some() || places::are_outdated(&self.document.now, &study);
            let layout = self.layout().filter(|_| !is_anew).cloned();
            self.revise(|document| document.push(label, study, notes, layout, home));
        }
    }

    /// Changes the document in any way, and brings all that derives from it up to date.
    pub(super) fn revise<T>(&mut self, change: impl FnOnce(&mut Document) -> T) -> T {
        let old = self.study().clone();
        let outcome = change(&mut self.document);
        let is_other_study = old != *self.study();
        if is_other_study || self.layout().is_none() {
            places::follow(self);
        }
        if is_other_study {
            self.judge();
            self.preview = Preview::new(self.graph());
            self.results_pane.scroll = Scroll::default();
            self.hits.clear();
            estimates::follow(self, &old);
        }
        files::follow(self);
        outcome
    }

    /// Nearly every verdict is known at once. A worker settles the rest.
    fn judge(&mut self) {
        self.verdicts = self.study().identify_briefly();
        if self.verdicts.is_final {
            return self.cancel(Lane::Verdict);
        }
        let (study, mut verdicts) = (self.study().clone(), self.verdicts.clone());
        let work = move |job: &Job| Ok(study.settle(&mut verdicts, job).map(|()| verdicts)?);
        self.spawn(Lane::Verdict, "Looking for two worlds", work, |state, verdicts| {
            state.verdicts = verdicts;
            Ok(())
        });
    }

    /// Runs `work` on a worker and then gives its result to `then`, unless a newer task in the
    /// lane or Esc came first. An error goes to the status line, where `label` shows meanwhile.
    pub(crate) fn spawn<T: Send + 'static>(
        &mut self,
        lane: Lane,
        label: impl Into<String>,
        work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<()> + Send + 'static,
    ) {
        self.attempt(lane, label, work, |state, result| then(state, result?));
    }

    /// Like [`State::spawn`], where `then` deals with an error too.
    pub(crate) fn attempt<T: Send + 'static>(
        &mut self,
        lane: Lane,
        label: impl Into<String>,
        work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) -> Result<()> + Send + 'static,
    ) {
        let task = self.tasks.issue(lane, label.into(), work, then);
        self.effects.push(Effect::Start(task));
    }

    pub(super) fn cancel(&mut self, lane: Lane) {
        self.held_lines.take_if(|_| lane == Lane::Load);
        if self.tasks.forget(lane) {
            self.effects.push(Effect::Cancel(lane));
        }
    }

    /// Says whether there was one to stop. A save is never stopped.
    pub(super) fn stop_foremost_task(&mut self) -> bool {
        let Some(task) = self.tasks.foremost().filter(|task| task.ticket.lane != Lane::Save) else {
            return false;
        };
        let (lane, label) = (task.ticket.lane, super::edits::uncapitalised(&task.label));
        self.cancel(lane);
        self.say(format!("Stopped {label}."));
        true
    }

    pub(super) fn show(&mut self, overlay: impl Overlay + 'static) {
        self.hits.clear();
        // What a task opens waits under a half-typed command, whose letters must not answer it.
        let is_typing = self.overlays.last().is_some_and(|top| top.scopes() == [Scope::Line]);
        self.overlays.insert(self.overlays.len() - usize::from(is_typing), Box::new(overlay));
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    pub(super) fn complain(&mut self, error: &anyhow::Error) {
        if !error.is::<Cancelled>() {
            self.message = Some(Message { text: error.words(VOICE), is_error: true });
        }
    }

    pub(super) fn copy(&mut self, what: &str, text: String) {
        self.effects.push(Effect::Copy(text));
        self.say(format!("Sent {what} to the terminal's clipboard."));
    }
}

/// A label as a sentence. Labels start with a word of ours, never with a user's name.
pub(super) fn sentence(label: &str) -> String {
    let mut sentence = format!("{label}.");
    sentence.get_mut(..1).map(str::make_ascii_uppercase);
    sentence
}
