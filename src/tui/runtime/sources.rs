//! The threads that wake the loop: keys, signals, a vanished terminal and changed files.
//! Each blocks in the kernel, so an idle workbench uses no processor time.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{self, MouseEventKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::Wake;
use crate::tui::Event;

/// The shell's convention for a process ended by SIGHUP.
const HUNG_UP: u8 = 129;

/// crossterm reads from the terminal itself, also when standard input is a pipe of data.
pub(crate) fn read_input(wake: Sender<Wake>) {
    thread::spawn(move || {
        loop {
            let message = match event::read() {
                Ok(event::Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => continue,
                Ok(input) => Wake::Event(Event::Input(input)),
                Err(_) => break,
            };
            if wake.send(message).is_err() {
                return;
            }
        }
        let _ = wake.send(Wake::Stop(HUNG_UP));
    });
}

#[cfg(unix)]
pub(crate) fn watch_signals(wake: Sender<Wake>) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCONT])?;
    let on_signal = wake.clone();
    thread::spawn(move || {
        for signal in &mut signals {
            let _ = on_signal.send(match signal {
                SIGCONT => Wake::Resumed,
                _ => Wake::Stop(128 + signal as u8),
            });
        }
    });
    // SIGHUP reaches only some of the processes on a terminal, and crossterm spins on a closed one.
    thread::spawn(move || {
        let output = io::stdout();
        let mut terminal = [PollFd::new(&output, PollFlags::HUP)];
        while poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
        if terminal[0].revents().contains(PollFlags::HUP) {
            let _ = wake.send(Wake::Stop(HUNG_UP));
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn watch_signals(_wake: Sender<Wake>) -> io::Result<()> {
    Ok(())
}

/// Reports changes to `files` until it is dropped. It watches their folders, because editors
/// save by putting a new file in the old one's place.
pub(crate) fn watch_files(
    files: &[PathBuf],
    wake: Sender<Wake>,
) -> notify::Result<RecommendedWatcher> {
    let by_real_path: BTreeMap<PathBuf, PathBuf> =
        files.iter().filter_map(|file| Some((file.canonicalize().ok()?, file.clone()))).collect();
    let folders: BTreeSet<PathBuf> =
        by_real_path.keys().filter_map(|file| file.parent().map(Path::to_owned)).collect();
    let mut watcher = notify::recommended_watcher(move |change: notify::Result<notify::Event>| {
        let paths = change
            .iter()
            .filter(|change| !change.kind.is_access())
            .flat_map(|change| &change.paths);
        for file in paths.filter_map(|path| by_real_path.get(path)) {
            let _ = wake.send(Wake::Event(Event::FileChanged(file.clone())));
        }
    })?;
    for folder in folders {
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
