//! Saving and quitting, neither of which loses anything unasked.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{recovery, short_name, typed_path};
use crate::files::{self, ChangedOnDisk, Stamp};
use crate::study::file::{self, StudyFile};
use crate::study::{FileKind, Origin, Study};
use crate::tui::command::CommandLine;
use crate::tui::document::{Home, Tracked, Version};
use crate::tui::overlay::{Menu, typing};
use crate::tui::{Effect, Lane, State, panes};

/// To `path`; with none, to the open study or graph file; with neither, it asks for a name.
pub(crate) fn save(state: &mut State, path: &str) -> Result<()> {
    start(state, path, "save")
}

pub(crate) fn save_and_quit(state: &mut State, path: &str) -> Result<()> {
    start(state, path, "save-quit")?;
    state.files.quit_when_saved = state.files.saving > 0;
    Ok(())
}

fn start(state: &mut State, path: &str, command: &str) -> Result<()> {
    let home = state.document.home();
    let is_enough = match command {
        // Nothing can be saved after this, so it has to keep everything.
        "save-quit" => home.saved.with_graph(state.graph().clone()) == *state.study(),
        _ => graph_file_is_enough(state.study(), home),
    };
    let graph = home.graph.as_ref().filter(|_| is_enough);
    match home.study.as_ref().or(graph).map(|file| file.path.clone()) {
        _ if !path.is_empty() => write(state, typed_path(path), false),
        Some(path) => write(state, path, false),
        None => {
            let study = state.study();
            let name = match &study.data {
                Some(data) if *data.origin() != Origin::Transient => {
                    Path::new(&data.table().source().name).with_extension("toml")
                }
                None if home.graph.is_none() && is_only_graph(study) => "graph.dag".into(),
                _ => "study.toml".into(),
            };
            CommandLine::open(state, &format!("{command} {}", name.display()))
        }
    }
}

fn is_only_graph(study: &Study) -> bool {
    study.pinned.is_empty() && study.absent_data.is_none()
}

/// A changed question does not stand in the way of saving the graph, though it stays unsaved.
/// Pinned graphs and column settings call for a study file at once.
fn graph_file_is_enough(study: &Study, home: &Home) -> bool {
    study.pinned == home.saved.pinned && study.reading() == home.saved.reading()
}

fn write(state: &mut State, path: PathBuf, replace: bool) -> Result<()> {
    let (place, home) = (state.document.now.home, state.document.home().clone());
    let (study, arrangement) = (state.study().clone(), state.document.now.arrangement);
    let (to_write, target) =
        (Study { screen: panes::arrangement(state), ..state.document.now.placed() }, path.clone());
    let data_files: Vec<PathBuf> = state.document.data_files().collect();
    let work = move |_: &_| {
        files::ensure_not_input(&target, &data_files)?;
        write_file(&to_write, &home, target, replace)
    };
    state.files.saving += 1;
    state.attempt(Lane::Save, "Saving", work, move |state, written| {
        state.files.saving -= 1;
        let quitting = state.files.quit_when_saved;
        state.files.quit_when_saved &= written.is_ok() && state.files.saving > 0;
        match written {
            Ok((kind, file)) => {
                let message = state.revise(|document| {
                    record(&mut document.homes[place], kind, file, study, arrangement)
                });
                state.say(message);
                if quitting { quit(state) } else { Ok(()) }
            }
            Err(error) => {
                let changed = error.downcast::<ChangedOnDisk>()?;
                state.show(overwrite_menu(path, changed.was_read, quitting));
                Ok(())
            }
        }
    });
    Ok(())
}

fn write_file(
    study: &Study,
    home: &Home,
    path: PathBuf,
    replace: bool,
) -> Result<(FileKind, Tracked)> {
    ensure!(!files::is_stream(&path), "{} would keep nothing; name a file", path.display());
    let is = |file: &&Tracked| file.path == path || files::same_file(&file.path, &path);
    let (as_graph, as_study) = (home.graph.as_ref().filter(is), home.study.as_ref().filter(is));
    let ending = path.extension().map(|ending| ending.to_string_lossy().to_lowercase());
    // The file may have comments that the study lacks: those of a graph that a preset has replaced,
    // or ones written since the version that undo went back to.
    let old = as_graph.or(as_study).filter(|_| path.is_file());
    let old = old.and_then(|_| files::read_text(&path, file::MOST_BYTES).ok());
    let graph_text = || {
        let old = old.as_deref().unwrap_or_default();
        study.graph.keeping_comments_of(old, &HashSet::new()).to_commented_text()
    };
    let (kind, text) = match ending.as_deref() {
        Some("toml") => {
            let source = old.as_deref().filter(|old| StudyFile::parse("", old).is_ok());
            let source = source.map_or_else(|| study.source.clone(), Into::into);
            let folder = path.parent().unwrap_or(Path::new(""));
            (FileKind::Study, file::to_text(&Study { source, ..study.clone() }, Some(folder))?)
        }
        Some("dag" | "dagitty" | "txt") | None => (FileKind::Graph, graph_text()),
        _ if as_graph.is_some() => (FileKind::Graph, graph_text()),
        _ => bail!("end the name in .toml to save the whole study, or in .dag for the graph alone"),
    };
    ensure!(kind == FileKind::Study || study.graph.node_count() > 0, "the graph is empty");
    let known = as_graph.or(as_study).map_or(Stamp::ABSENT, |file| file.stamp);
    let stamp =
        files::save_if_unchanged(&path, text, if replace { Stamp::of(&path)? } else { known })?;
    Ok((kind, Tracked { path, stamp }))
}

/// Notes a finished save, and returns what to tell the user.
fn record(
    home: &mut Home,
    kind: FileKind,
    file: Tracked,
    study: Study,
    arrangement: u64,
) -> String {
    let name = file.path.display().to_string();
    if kind == FileKind::Study {
        (home.study, home.saved, home.saved_arrangement) = (Some(file), study, arrangement);
        return format!("Saved the study in {name}.");
    }
    home.graph = Some(file);
    if let Some(open) = &home.study {
        let study = short_name(&open.path);
        return format!("Saved the graph in {name}. Press s to save the study, {study}.");
    }
    (home.saved.graph, home.saved_arrangement) = (study.graph.clone(), arrangement);
    let rest = " To keep the question and settings too, use :save NAME.toml.";
    format!("Saved the graph in {name}.{}", if home.saved == study { "" } else { rest })
}

fn overwrite_menu(path: PathBuf, was_read: bool, quitting: bool) -> Menu {
    let changed = "has been changed by someone else since it was read";
    let what = if was_read { changed } else { "already exists" };
    let start = format!("{} {}", if quitting { "save-quit" } else { "save" }, path.display());
    Menu::new("Replace the file?", format!("{} {what}.", path.display()))
        .answer('n', "No, save under another name", typing(start))
        .answer('y', "Yes, replace it", move |state| {
            state.files.quit_when_saved = quitting;
            write(state, path, true)
        })
}

pub(crate) fn quit(state: &mut State) -> Result<()> {
    if state.files.saving > 0 {
        state.files.quit_when_saved = true;
        return Ok(());
    }
    let menu = match state.document.unsaved() {
        None => return quit_now(state),
        Some(version)
            if version.home == state.document.now.home && state.document.is_modified() =>
        {
            Menu::new("Quit?", "There are unsaved edits.")
                .answer('s', "Save, then quit", |state| save_and_quit(state, ""))
        }
        Some(&Version { home, .. }) => Menu::new(
            "Quit?",
            "There are unsaved edits from before you opened this file.",
        )
        .answer('u', "Go back to them", move |state| {
            state.lesson = None;
            state.revise(|document| {
                while !(document.now.home == home && document.is_modified())
                    && document.undo().is_some()
                {}
            });
            Ok(())
        }),
    };
    let menu = menu.answer('y', "Quit and discard them", quit_now);
    state.show(menu.answer('n', "Stay", |_| Ok(())));
    Ok(())
}

pub(crate) fn quit_now(state: &mut State) -> Result<()> {
    recovery::discard(state);
    state.effects.push(Effect::Quit);
    Ok(())
}
