//! Opening, saving, reloading and recovering. All of the I/O happens in tasks.

mod carry;
pub(crate) mod export;
mod load;
mod open;
mod recovery;
mod reload;
mod save;

use std::path::{Path, PathBuf};

pub(crate) use self::load::Loaded;
pub(crate) use self::open::{blank, open, replace, sample, start};
use self::recovery::Recovery;
pub(crate) use self::recovery::{
    offer as offer_recovery, retry as retry_recovery, warning as recovery_warning,
};
pub(crate) use self::reload::{outdated, reload_all, reload_changed};
pub(crate) use self::save::{quit, quit_now, save, save_and_quit};
use super::{Effect, Launch, State};
use crate::data::ReadOptions;
use crate::study::Data;

#[derive(Default)]
pub(super) struct Files {
    /// Until the workbench has started.
    launch: Option<Launch>,
    recovery: Option<Recovery>,
    watched: Vec<PathBuf>,
    /// The data file has been touched since it was read. Reading it again can take a while.
    data_are_doubtful: bool,
    /// Data whose file has changed and cannot be read, with the cause.
    unreadable: Option<(Data, crate::notice::Reason)>,
    /// Saves that the user asked for and that have not finished.
    saving: usize,
    quit_when_saved: bool,
    /// The options with which the data are being read again.
    pub pending_reading: Option<ReadOptions>,
}

impl Files {
    pub(crate) fn new(launch: Launch, recovery_folder: Option<PathBuf>) -> Self {
        let recovery = recovery_folder.map(Recovery::new);
        Self { launch: Some(launch), recovery, ..Self::default() }
    }
}

/// Keeps the watched files and the recovery file in step with the document.
pub(crate) fn follow(state: &mut State) {
    let home = state.document.home();
    let data = state.study().data.as_ref().and_then(|data| data.path());
    let own = [&home.graph, &home.study].into_iter().flatten().map(|file| file.path.as_path());
    let watched: Vec<PathBuf> = own.chain(data).map(Path::to_owned).collect();
    if watched != state.files.watched {
        state.files.watched = watched.clone();
        state.effects.push(Effect::Watch(watched));
    }
    recovery::keep(state);
}

/// A path as typed: without quotes, and with `~` for the home folder.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let text = crate::text::unquoted(text);
    match (text.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(text),
    }
}

/// Without its folders, for a title.
pub(crate) fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
