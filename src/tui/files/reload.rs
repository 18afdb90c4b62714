//! Following files that an editor or a script changes.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{load, short_name};
use crate::files::Stamp;
use crate::job::Job;
use crate::notice::{Notice, Reason, StudyNotice};
use crate::study::{Data, Study, selection_note};
use crate::tui::document::{Home, Tracked};
use crate::tui::state::sentence;
use crate::tui::{Lane, State};

/// A save arrives as a burst of events, each of which starts this wait again.
const SETTLING: Duration = Duration::from_millis(100);

struct Changes {
    /// As they were, and as they are.
    data: Result<Option<(Data, Data)>>,
    /// The study as the changed file has it.
    edited: Option<Result<(Tracked, Study)>>,
}

/// Unsaved edits are never replaced by this: the user is told instead.
pub(crate) fn reload_changed(state: &mut State, path: &Path) {
    state.files.data_are_doubtful |= state.study().data.as_ref().and_then(Data::path) == Some(path);
    reload(state, false);
}

/// Takes the files as they are, even over unsaved edits, which `u` brings back.
pub(crate) fn reload_all(state: &mut State) -> Result<()> {
    ensure!(!state.files.watched.is_empty(), "no file is open");
    reload(state, true);
    Ok(())
}

/// Stands for as long as the numbers are of rows that the file no longer holds.
pub(crate) fn outdated(state: &State) -> Option<Notice> {
    let (data, cause) = state.files.unreadable.as_ref()?;
    (state.study().data.as_ref() == Some(data))
        .then(|| StudyNotice::DataUnreadable(cause.clone().into()).into())
}

fn reload(state: &mut State, asked: bool) {
    let (study, home, place) =
        (state.study().clone(), state.document.home().clone(), state.document.now.home);
    let known = (home.graph.clone(), home.study.clone());
    let with_data = asked || state.files.data_are_doubtful;
    let work = move |job: &Job| {
        if !asked {
            std::thread::sleep(SETTLING);
        }
        job.check()?;
        let mut study = study;
        let data = if with_data { changed_data(&mut study, asked, job) } else { Ok(None) };
        job.check()?;
        Ok(Changes { data, edited: edited_file(study, &home, asked, job).transpose() })
    };
    state.spawn(Lane::Reload, if asked { "Reloading" } else { "" }, work, move |state, changes| {
        let home = state.document.home();
        if place != state.document.now.home {
            return Ok(());
        }
        // Our own save changed the file: look again, with its new stamp.
        if state.files.saving > 0 || known != (home.graph.clone(), home.study.clone()) {
            reload(state, false);
            return Ok(());
        }
        state.files.data_are_doubtful = false;
        if with_data {
            let cause = changes.data.as_ref().err().map(Reason::from);
            state.files.unreadable = state.study().data.clone().zip(cause);
        }
        if asked {
            state.say("Nothing has changed.");
        }
        if let Some((old, new)) = changes.data? {
            state.revise(|document| document.replace_data(&old, &new));
            state.say(format!("Reloaded {}, which changed on disk.", state.data_name()));
        }
        if let Some((file, study)) = changes.edited.transpose()? {
            take(state, file, study, asked);
        }
        Ok(())
    });
}

/// Puts the data into `study` as they are now. A file that has gone may be on its way back.
fn changed_data(study: &mut Study, asked: bool, job: &Job) -> Result<Option<(Data, Data)>> {
    let is_there = |data: &Data| data.path().is_some_and(|path| asked || path.is_file());
    let Some(old) = study.data.clone().filter(is_there) else { return Ok(None) };
    let new = old.reread(old.reading(), job)?;
    if new == old {
        return Ok(None);
    }
    study.data = Some(new.clone());
    // Reads the rows for the verdicts here, and not under a key.
    study.identify_by_rules();
    Ok(Some((old, new)))
}

fn edited_file(
    study: Study,
    home: &Home,
    asked: bool,
    job: &Job,
) -> Result<Option<(Tracked, Study)>> {
    let has_changed = |file: &&Tracked| {
        Stamp::of(&file.path).is_ok_and(|now| now != file.stamp && now != Stamp::ABSENT)
    };
    let changed =
        home.graph.as_ref().filter(has_changed).or(home.study.as_ref().filter(has_changed));
    let Some(file) = changed.or(home.study.as_ref().or(home.graph.as_ref()).filter(|_| asked))
    else {
        return Ok(None);
    };
    Ok(Some(if Some(file) == home.graph.as_ref() {
        let (graph, file) = load::read_graph(&file.path, &study)?;
        (file, study.with_graph(graph))
    } else {
        let (contents, file) = load::read_study(&file.path)?;
        let study = load::study_on(&contents, file.path.parent(), study.data, job)?;
        (file, study)
    }))
}

fn take(state: &mut State, file: Tracked, read: Study, asked: bool) {
    let (name, home) = (short_name(&file.path), state.document.home());
    let is_graph = home.graph.as_ref().is_some_and(|graph| graph.path == file.path);
    let is_moved = home.saved_arrangement != state.document.now.arrangement;
    let has_edits = if is_graph {
        home.saved.graph != *state.graph() || is_moved
    } else {
        state.document.is_modified()
    };
    if has_edits && !asked {
        return state.say(format!(
            "{name} changed on disk. Your unsaved edits are kept; :reload takes the file instead."
        ));
    }
    let study = if is_graph { state.study().with_graph(read.graph) } else { read };
    let (arrangement, placed) = (state.document.now.arrangement, state.document.now.placed());
    let has_places = study.graph.ids().any(|node| study.graph.position(node).is_some());
    let has_other_places = is_moved || has_places && !study.graph.has_same_positions(&placed.graph);
    let home = state.document.home_mut();
    if !is_graph || home.study.is_none() {
        home.saved_arrangement = arrangement;
    }
    if !is_graph {
        (home.study, home.saved) = (Some(file), study.clone());
    } else {
        home.graph = Some(file);
        if home.study.is_none() {
            home.saved.graph = study.graph.clone();
        }
    }
    let (label, notes) =
        (format!("reloaded {name}"), selection_note(&study.graph).into_iter().collect());
    if has_other_places {
        state.say(sentence(&label));
        state.revise(|document| document.push(label, study, notes, None, None));
    } else if study == *state.study() {
        // Only its comments can have changed.
        state.document.now.study = study;
        super::follow(state);
    } else {
        state.commit(label, study, notes, None);
    }
}
