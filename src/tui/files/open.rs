//! Opening files. It is an edit like any other, so `u` brings back what was there.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::load::{self, Loaded};
use super::{carry, recovery, short_name, typed_path};
use crate::graph::Graph;
use crate::job::Job;
use crate::report::wording::Worded;
use crate::study::{self, Data, FileKind, Origin, Overrides, Study};
use crate::tui::document::{Document, Tracked};
use crate::tui::edits::repairs;
use crate::tui::overlay::picker;
use crate::tui::paint::VOICE;
use crate::tui::{Effect, Lane, State, command, lesson, panes};

pub(crate) fn start(state: &mut State) -> Result<()> {
    let Some(mut launch) = state.files.launch.take() else { return Ok(()) };
    let lesson = launch.lesson.take();
    let is_sample = launch.files.is_empty();
    let work = move |job: &_| load::launch(&launch.files, &launch.overrides, job);
    state.attempt(Lane::Load, "Opening", work, move |state, loaded| {
        match loaded {
            Err(error) => state.effects.push(Effect::Fail(error)),
            Ok(Loaded { study, notes, home, lacks_question }) => {
                state.revise(|document| match document.is_modified() {
                    // What was drawn while the files were being read stays within reach of undo.
                    true => document.push("opened the files".to_owned(), study, notes, None, Some(home)),
                    false => *document = Document::new(study, notes, home),
                });
                arrive(state, lacks_question);
                if let Some(lesson) = lesson {
                    return lesson::begin(state, lesson);
                }
                if is_sample {
                    state.say("This is a sample. Move with the arrow keys and press Space to toggle an edge; o opens your own file, and ? helps.");
                }
                recovery::offer(state, false);
            }
        }
        Ok(())
    });
    command::hold_typed(state);
    Ok(())
}

enum Opened {
    Whole(Box<Loaded>),
    Graph(Graph, Tracked),
    /// Other data for the graph that is open.
    Data(Data),
}

pub(crate) fn open(state: &mut State, path: &str) -> Result<()> {
    ensure!(!path.is_empty(), "name a file to open");
    let path = typed_path(path);
    ensure!(path != Path::new("-"), "standard input can be named only when lacuna starts");
    let (name, study, home) = (short_name(&path), state.study().clone(), state.document.home());
    let is_own_graph =
        home.graph.is_some() || home.study.is_some() || study.graph != home.saved.graph;
    let work = move |job: &_| read(&path, &study, is_own_graph, job);
    state.spawn(Lane::Load, format!("Opening {name}"), work, move |state, (opened, sentences)| {
        take(state, &name, opened)?;
        if !sentences.is_empty() {
            let said = state.message.take().map(|message| message.text);
            state.say(said.into_iter().chain(sentences).join(" "));
        }
        Ok(())
    });
    command::hold_typed(state);
    Ok(())
}

fn take(state: &mut State, name: &str, opened: Opened) -> Result<()> {
    let (mut study, mut home) = (state.study().clone(), state.document.home().clone());
    // With no study file, what opening changes is no edit. What was edited before still is.
    let is_question_saved = home.study.is_none() && home.saved.estimand == study.estimand;
    let is_reading_saved = home.study.is_none() && home.saved.reading() == study.reading();
    match opened {
        Opened::Whole(loaded) => replace(state, format!("opened {name}"), *loaded),
        Opened::Graph(graph, file) => {
            (study.graph, home.graph) = (graph, Some(file));
            ask_something(&mut study);
            if home.study.is_none() {
                home.saved.graph = study.graph.clone();
            }
            if is_question_saved {
                home.saved.estimand = study.estimand.clone();
            }
            let notes = study::selection_note(&study.graph).into_iter().collect();
            replace(
                state,
                format!("opened {name}"),
                Loaded { study, notes, home, lacks_question: false },
            )
        }
        Opened::Data(data) => {
            (study.data, study.absent_data) = (Some(data), None);
            let lacks_question = !study.has_drawn_question() && !load::marks_outcome(&study.graph);
            ask_something(&mut study);
            let saved = &mut state.document.home_mut().saved;
            if is_reading_saved {
                saved.data = study.data.clone();
            }
            if is_question_saved {
                saved.estimand = study.estimand.clone();
            }
            let notes = study::selection_note(&study.graph).into_iter().collect();
            state.commit(format!("opened {name} under the same graph"), study, notes, None);
            arrive(state, lacks_question);
            Ok(())
        }
    }
}

/// With sentences on what became of the column settings.
fn read(
    path: &Path,
    study: &Study,
    is_own_graph: bool,
    job: &Job,
) -> Result<(Opened, Vec<String>)> {
    let (mut file, mut sentences) = (None, Vec::new());
    let study = match FileKind::of(path) {
        FileKind::Graph => {
            let (graph, file) = load::read_graph(path, study)?;
            return Ok((Opened::Graph(graph, file), sentences));
        }
        FileKind::Study => {
            let (contents, tracked) = load::read_study(path)?;
            file = Some(tracked);
            load::study_on(&contents, path.parent(), study.data.clone(), job)?
        }
        FileKind::Data => {
            let data;
            (data, sentences) = carry::read(path, study, job)?;
            let names = study.graph.variable_names();
            let found = names.iter().filter(|name| data.table().find(name).is_some()).count();
            // A graph drawn with no data was drawn for these, even if some names need mending.
            if is_own_graph && found > 0 && (found == names.len() || study.data.is_none()) {
                return Ok((Opened::Data(data), sentences));
            }
            let estimand = carry::question(study, data.table());
            Study { data: Some(data), estimand, ..Study::default() }
        }
    };
    let mut loaded = load::completed(study, &Overrides::default())?;
    loaded.home.study = file;
    Ok((Opened::Whole(Box::new(loaded)), sentences))
}

/// Keeps the question if the graph has its variables, and otherwise picks one.
fn ask_something(study: &mut Study) {
    if !study.has_drawn_question() {
        study.estimand =
            study.default_estimand().filter(|it| study.data.is_some() || it.effect().is_some());
    }
}

pub(crate) fn sample(state: &mut State, name: &str) -> Result<()> {
    let name = if name.is_empty() { study::SAMPLE_NAMES[0] } else { name }.to_owned();
    let label = format!("opened the {name} sample");
    let work = move |_: &_| Ok(Loaded::new(study::sample(&name)?, Vec::new()));
    state.spawn(Lane::Load, "Opening the sample", work, |state, loaded| {
        replace(state, label, loaded)
    });
    Ok(())
}

/// No data and no nodes, to draw from nothing.
pub(crate) fn blank(state: &mut State) -> Result<()> {
    state.cancel(Lane::Load);
    let loaded = Loaded::new(Study::default(), Vec::new());
    replace(state, "started an empty graph".to_owned(), loaded)
}

pub(crate) fn replace(state: &mut State, label: String, loaded: Loaded) -> Result<()> {
    let had_edits = state.document.is_modified();
    state.commit(label.clone(), loaded.study, loaded.notes, Some(loaded.home));
    arrive(state, loaded.lacks_question);
    if let Some(message) = state.message.as_mut().filter(|_| had_edits) {
        message.text += " Press u for the edits that you had not saved.";
    }
    Ok(())
}

/// Sets the cursors, and says what the user should know first about a study just opened.
fn arrive(state: &mut State, lacks_question: bool) {
    picker::dismiss(state);
    state.lacks_question = lacks_question;
    panes::arrange(state);
    let data = state.study().data.as_ref();
    if data.is_some_and(|data| data.has_changed() && *data.origin() != Origin::Transient) {
        state.say("The data have changed since this study was saved, so its numbers may differ.");
    } else if let Some(note) = state.document.now.notes.first() {
        state.say(note.words(VOICE));
    }
    repairs::ask(state);
}
