//! Unsaved edits, kept on disk after every change so that no way of dying loses them.
//!
//! Each running workbench has one private study file, which holds no data rows, and a lock file
//! beside it. The system drops the lock when the process ends, however it ends, and that is how
//! the next one tells abandoned edits from those of a workbench that is still running.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::load::{self, Loaded};
use super::{open, short_name};
use crate::files::{self, Stamp};
use crate::job::{Job, locked};
use crate::notice::StudyNotice;
use crate::study::file::{self, StudyFile};
use crate::study::{Data, Study};
use crate::tui::document::{Home, Tracked};
use crate::tui::overlay::Menu;
use crate::tui::{Effect, Lane, State, panes};

/// Keys of the study's `screen` table that say where the edits belong.
const GRAPH_FILE: &str = "graph-file";
const STUDY_FILE: &str = "study-file";
/// Present if nothing but the graph was edited, so that saving the graph saves it all.
const ONLY_GRAPH: &str = "only-graph";

/// Nothing signals that a disk has room again, so a failed write is repeated this often.
const RETRY_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Recovery {
    folder: PathBuf,
    path: PathBuf,
    /// What the file should hold next. A burst of edits is written once.
    wanted: Arc<Mutex<Option<Study>>>,
    lock: Arc<Mutex<Option<File>>>,
    /// The latest write succeeded.
    is_written: Arc<AtomicBool>,
    exists: bool,
    /// Why the latest write failed.
    failure: Option<String>,
}

impl Recovery {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let path = folder.join(format!("unsaved-{now}-{}.toml", std::process::id()));
        Self { folder, path, ..Self::default() }
    }
}

/// Writes the unsaved edits, or removes the file when there are none.
pub(crate) fn keep(state: &mut State) {
    let Some(version) = state.document.unsaved() else { return discard(state) };
    let mut study = Study { screen: panes::arrangement(state), ..version.placed() };
    let home = &state.document.homes[version.home];
    for (key, file) in [(GRAPH_FILE, &home.graph), (STUDY_FILE, &home.study)] {
        let path = file.as_ref().and_then(|file| path::absolute(&file.path).ok());
        study.screen.extend(path.map(|path| (key.to_owned(), path.display().to_string())));
    }
    if home.saved.with_graph(version.study.graph.clone()) == version.study {
        study.screen.insert(ONLY_GRAPH.to_owned(), "yes".to_owned());
    }
    let Some(recovery) = &mut state.files.recovery else { return };
    recovery.exists = true;
    *locked(&recovery.wanted) = Some(study);
    let (path, wanted, lock) =
        (recovery.path.clone(), recovery.wanted.clone(), recovery.lock.clone());
    let is_written = recovery.is_written.clone();
    let work = move |_: &_| {
        let Some(study) = locked(&wanted).take() else { return Ok(false) };
        is_written.store(false, Ordering::SeqCst);
        let mut lock = locked(&lock);
        if lock.is_none() {
            files::save_private(&path.with_extension("lock"), "")?;
            *lock = claim(&path);
        }
        files::save_private(&path, file::to_text(&study, None)?)?;
        is_written.store(true, Ordering::SeqCst);
        anyhow::Ok(true)
    };
    state.attempt(Lane::Save, "", work, |state, written| {
        let Some(recovery) = state.files.recovery.as_mut().filter(|it| it.exists) else {
            return Ok(());
        };
        match written {
            // An earlier task took these edits, and has said how it went.
            Ok(false) => {}
            Ok(true) => recovery.failure = None,
            Err(error) => {
                recovery.failure = Some(format!("{error:#}"));
                state.effects.push(Effect::RetryRecovery(RETRY_AFTER));
            }
        }
        Ok(())
    });
}

pub(crate) fn retry(state: &mut State) {
    if warning(state).is_some() {
        keep(state);
    }
}

/// Stands for as long as there are edits that a crash would lose.
pub(crate) fn warning(state: &State) -> Option<String> {
    let cause = state.files.recovery.as_ref()?.failure.as_ref()?;
    Some(format!("Your edits are not protected against a crash, so save them: {cause}."))
}

pub(crate) fn discard(state: &mut State) {
    let Some(recovery) = state.files.recovery.as_mut().filter(|recovery| recovery.exists) else {
        return;
    };
    (recovery.exists, recovery.failure) = (false, None);
    // Later edits get a new slot, so that this removal cannot overtake their writing.
    *locked(&recovery.wanted) = None;
    recovery.wanted = Arc::default();
    let (path, lock) = (recovery.path.clone(), recovery.lock.clone());
    let work = move |_: &_| {
        remove(&path, locked(&lock).take());
        Ok(())
    };
    state.spawn(Lane::Save, "", work, |_, ()| Ok(()));
}

/// The lock, unless a running workbench holds it. A file system without locks holds none.
fn claim(path: &Path) -> Option<File> {
    let lock = File::options().append(true).create(true).open(path.with_extension("lock")).ok()?;
    (!matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(lock)
}

/// A file that cannot be removed is only offered once more.
fn remove(path: &Path, lock: Option<File>) {
    let _ = fs::remove_file(path);
    drop(lock);
    let _ = fs::remove_file(path.with_extension("lock"));
}

struct Abandoned {
    path: PathBuf,
    written: SystemTime,
    contents: StudyFile,
    /// The study, graph and data files that the edits belong to.
    files: Vec<PathBuf>,
}

/// The newest, but before all others those for one of the files that are `open`.
fn find(folder: &Path, open: &[PathBuf]) -> Option<Abandoned> {
    let abandoned = |entry: fs::DirEntry| {
        let path = Some(entry.path()).filter(|it| it.extension().is_some_and(|it| it == "toml"))?;
        claim(&path)?;
        let text = files::read_text(&path, file::MOST_BYTES).ok()?;
        let contents = StudyFile::parse("the unsaved edits", &text).ok()?;
        let screen = contents.with_data(None).ok()?.screen;
        let own = [STUDY_FILE, GRAPH_FILE].into_iter().filter_map(|key| screen.get(key));
        let files = own.map(PathBuf::from).chain(contents.data_path(None)).collect();
        Some(Abandoned { written: entry.metadata().ok()?.modified().ok()?, path, contents, files })
    };
    let is_open = |file: &PathBuf| open.iter().any(|open| files::same_file(open, file));
    let all = fs::read_dir(folder).ok()?.flatten().filter_map(abandoned);
    all.max_by_key(|found| (found.files.iter().any(is_open), found.written))
}

pub(crate) fn offer(state: &mut State, asked: bool) {
    let folder = state.files.recovery.as_ref().map(|recovery| recovery.folder.clone());
    let open = state.files.watched.clone();
    let work = move |_: &_| Ok(folder.and_then(|folder| find(&folder, &open)));
    state.spawn(Lane::Save, "", work, move |state, found| {
        match found {
            Some(found) => state.show(menu(found)),
            None if asked => state.say("There are no unsaved edits from an earlier run."),
            None => {}
        }
        Ok(())
    });
}

fn menu(found: Abandoned) -> Menu {
    let names = crate::text::list(found.files.iter().map(|file| short_name(file)));
    let to = if names.is_empty() { String::new() } else { format!(" to {names}") };
    let ago = match found.written.elapsed().unwrap_or_default().as_secs() / 60 {
        minutes @ ..120 => crate::text::counted(minutes.max(1) as f64, "minute"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    };
    let path = found.path.clone();
    let bring_back = |state: &mut State| {
        let (open, path) = (state.study().data.clone(), found.path.clone());
        let home = state.document.home().clone();
        let work = move |job: &_| restore(&found, open, &home, job);
        state.spawn(Lane::Load, "Recovering", work, |state, loaded| {
            open::replace(state, "recovered the unsaved edits".to_owned(), loaded)?;
            // Queued behind this workbench's own copy, and kept if that could not be written.
            let own = state.files.recovery.as_ref().map(|recovery| recovery.is_written.clone());
            forget(state, path, own.filter(|_| state.document.is_modified()))
        });
        Ok(())
    };
    let text = format!("lacuna ended with unsaved edits{to}, made {ago} ago.");
    Menu::new("Recover unsaved edits?", text)
        .answer('y', "Yes, bring them back", bring_back)
        .answer('n', "Not now; :recover asks again", |_| Ok(()))
        .answer('d', "Discard them for good", |state| forget(state, path, None))
}

fn forget(state: &mut State, path: PathBuf, once_copied: Option<Arc<AtomicBool>>) -> Result<()> {
    let work = move |_: &_| {
        if once_copied.is_none_or(|is_written| is_written.load(Ordering::SeqCst)) {
            remove(&path, None);
        }
        Ok(())
    };
    state.spawn(Lane::Save, "", work, |_, ()| Ok(()));
    Ok(())
}

/// The edits on their own data, or else on those that are `open` if they are the same ones, moved.
fn on_data(contents: &StudyFile, open: Option<Data>, job: &Job) -> Result<Study> {
    let own = load::study_on(contents, None, open.clone(), job);
    let has_data = own.as_ref().is_ok_and(|study| study.data.is_some());
    match open.filter(|data| !has_data && contents.recognises(data)) {
        Some(data) => contents.with_data(Some(data.reread(&contents.reading(), job)?)),
        None => own,
    }
}

fn restore(found: &Abandoned, open: Option<Data>, now: &Home, job: &Job) -> Result<Loaded> {
    let (mut study, notes) = match on_data(&found.contents, open, job) {
        Ok(study) => (study, Vec::new()),
        Err(error) => {
            job.check()?;
            let note = StudyNotice::RecoveredWithoutData(Box::new(error.into()));
            (found.contents.with_data(None)?, vec![note.into()])
        }
    };
    let mut track = |key: &str, open: &Option<Tracked>| {
        let path = PathBuf::from(study.screen.remove(key)?);
        let moved = open
            .as_ref()
            .filter(|open| !path.exists() && open.path.file_name() == path.file_name());
        let path = moved.map_or(path, |open| open.path.clone());
        // A file that changed after the edits were made holds someone else's work, so saving asks.
        let modified = fs::metadata(&path).and_then(|file| file.modified());
        let is_older = modified.is_ok_and(|at| at <= found.written);
        let stamp = Stamp::of(&path).ok().filter(|_| is_older).unwrap_or(Stamp::ABSENT);
        Some(Tracked { path, stamp })
    };
    let (graph, file) = (track(GRAPH_FILE, &now.graph), track(STUDY_FILE, &now.study));
    let mut home = Home { graph, study: file, ..Home::default() };
    if study.screen.remove(ONLY_GRAPH).is_some() {
        home.saved = study.with_graph(Default::default());
    }
    Ok(Loaded { home, ..Loaded::new(study, notes) })
}
