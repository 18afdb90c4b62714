//! The study being edited, its history, and the files that it belongs in.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::practice::Practice;
use crate::files::Stamp;
use crate::layout::Layout;
use crate::notice::Notice;
use crate::study::{Data, Study};

/// A version holds a graph and shares the data, so this many cost little.
const MOST_UNDO_STEPS: usize = 500;

/// A file with what it held when it was last read or written.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tracked {
    pub path: PathBuf,
    pub stamp: Stamp,
}

/// Where a run of versions is saved. Opening a file starts a new run, so that undoing past that
/// point cannot save the old graph into the new file.
#[derive(Clone, Default)]
pub(super) struct Home {
    pub graph: Option<Tracked>,
    pub study: Option<Tracked>,
    /// The study as it was opened or last saved.
    pub saved: Study,
    /// The [`Version::arrangement`] of that study.
    pub saved_arrangement: u64,
    pub practice: Option<Arc<Practice>>,
}

#[derive(Clone, Default)]
pub(super) struct Version {
    pub study: Study,
    /// What a preset assumed or left out.
    pub notes: Vec<Notice>,
    /// The edit that made this version, such as "added a -> b".
    pub label: String,
    pub home: usize,
    /// Of this version's graph; nothing until it has been made.
    pub layout: Option<Arc<Layout>>,
    /// Names the last change of places that the user asked for.
    pub arrangement: u64,
}

impl Version {
    /// The study with its places as the graph's `pos`, as it is saved, copied and exported.
    pub(crate) fn placed(&self) -> Study {
        let graph = &self.study.graph;
        self.study
            .with_graph(self.layout.as_ref().map_or_else(|| graph.clone(), |it| it.stamped(graph)))
    }
}

/// Why the places change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rearranging {
    /// It goes on from the last change if that has the same label, so that a drag is one step of undo.
    Move,
    Anew,
    /// A box opens or folds, which is nothing that needs saving.
    Look,
}

pub(super) struct Document {
    past: Vec<Version>,
    pub now: Version,
    future: Vec<Version>,
    pub homes: Vec<Home>,
    /// How many times the user has changed the places.
    pub arrangements: u64,
}

impl Document {
    pub(crate) fn new(study: Study, notes: Vec<Notice>, home: Home) -> Self {
        let now = Version { study, notes, ..Version::default() };
        Self { past: Vec::new(), now, future: Vec::new(), homes: vec![home], arrangements: 0 }
    }

    pub(crate) fn home(&self) -> &Home {
        &self.homes[self.now.home]
    }

    pub(crate) fn home_mut(&mut self) -> &mut Home {
        &mut self.homes[self.now.home]
    }

    /// Makes `study` the present version, in a new home if one is given.
    pub(crate) fn push(
        &mut self,
        label: String,
        study: Study,
        notes: Vec<Notice>,
        layout: Option<Arc<Layout>>,
        home: Option<Home>,
    ) {
        let arrangement = home.as_ref().map_or(self.now.arrangement, |home| home.saved_arrangement);
        let place = if home.is_some() { self.homes.len() } else { self.now.home };
        self.homes.extend(home);
        let new = Version { study, notes, label, home: place, layout, arrangement };
        self.past.push(std::mem::replace(&mut self.now, new));
        self.future.clear();
        if self.past.len() > MOST_UNDO_STEPS {
            // The last version of a run stays, since it is the way back to that study.
            let spare = self.past.windows(2).position(|pair| pair[0].home == pair[1].home);
            self.past.remove(spare.unwrap_or(0));
        }
    }

    pub(crate) fn rearrange(&mut self, label: String, layout: Layout, why: Rearranging) {
        if why != Rearranging::Move || label != self.now.label || !self.future.is_empty() {
            self.push(label, self.now.study.clone(), self.now.notes.clone(), None, None);
        }
        self.now.layout = Some(Arc::new(layout));
        if why != Rearranging::Look {
            self.arrangements += 1;
            self.now.arrangement = self.arrangements;
        }
    }

    /// Returns the label of the edit that it undid.
    pub(crate) fn undo(&mut self) -> Option<String> {
        let undone = std::mem::replace(&mut self.now, self.past.pop()?);
        let label = undone.label.clone();
        self.future.push(undone);
        Some(label)
    }

    pub(crate) fn redo(&mut self) -> Option<String> {
        self.past.push(std::mem::replace(&mut self.now, self.future.pop()?));
        Some(self.now.label.clone())
    }

    /// The simulation or lesson whose data are open.
    pub(crate) fn practice(&self) -> Option<&Arc<Practice>> {
        self.practice_of(&self.now)
    }

    fn practice_of(&self, version: &Version) -> Option<&Arc<Practice>> {
        let practice = self.homes[version.home].practice.as_ref();
        practice.filter(|practice| version.study.data.as_ref() == Some(&practice.data))
    }

    pub(crate) fn is_modified(&self) -> bool {
        self.has_edits(&self.now)
    }

    fn has_edits(&self, version: &Version) -> bool {
        let home = &self.homes[version.home];
        let is_exercise = self.practice_of(version).is_some_and(|practice| practice.is_lesson)
            && home.graph.is_none()
            && home.study.is_none();
        !is_exercise
            && (version.study != home.saved || version.arrangement != home.saved_arrangement)
    }

    /// The data files of the present study and of those that undo leads back to.
    pub(crate) fn data_files(&self) -> impl Iterator<Item = PathBuf> {
        let studies = self.homes.iter().map(|home| &home.saved).chain([&self.now.study]);
        studies.filter_map(|study| Some(study.data.as_ref()?.path()?.to_owned()))
    }

    /// Those, and the graph and study files.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let own = self.homes.iter().flat_map(|home| [&home.graph, &home.study]).flatten();
        own.map(|file| file.path.clone()).chain(self.data_files()).collect()
    }

    /// The present version if it is unsaved, or else the latest one that was left unsaved when
    /// another file was opened. Edits to real data come before those to a simulation.
    pub(crate) fn unsaved(&self) -> Option<&Version> {
        let versions = [&self.now].into_iter().chain(self.past.iter().rev());
        let last_of_each_run = versions.dedup_by(|a, b| a.home == b.home);
        last_of_each_run
            .filter(|version| self.has_edits(version))
            .min_by_key(|version| self.practice_of(version).is_some())
    }

    /// The file changed on disk, which is no edit: every version that had `old` now has `new`.
    pub(crate) fn replace_data(&mut self, old: &Data, new: &Data) {
        let versions = self.past.iter_mut().chain([&mut self.now]).chain(&mut self.future);
        let saved = self.homes.iter_mut().map(|home| &mut home.saved);
        let studies = versions.map(|version| &mut version.study).chain(saved);
        for data in studies.filter_map(|study| study.data.as_mut()).filter(|data| *data == old) {
            *data = new.clone();
        }
    }
}
