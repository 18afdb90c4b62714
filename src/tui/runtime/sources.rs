//! The threads that wake the loop: keys, signals and a vanished terminal.
//! Each blocks in the kernel, so an idle workbench uses no processor time.

use std::io;
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{self, MouseEventKind};

use super::Wake;
use crate::tui::Event;

/// The shell's convention for a process ended by SIGHUP.
pub(super) const HUNG_UP: u8 = 129;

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
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    let on_signal = wake.clone();
    thread::spawn(move || {
        for signal in &mut signals {
            let _ = on_signal.send(match signal {
                SIGTSTP => Wake::Paused,
                SIGCONT => Wake::Resumed,
                _ => Wake::Stop(128 + signal as u8),
            });
        }
    });
    // SIGHUP reaches only some of the processes on a terminal, and crossterm spins on a closed one.
    thread::spawn(move || {
        if hangs_up_within(None) {
            let _ = wake.send(Wake::Stop(HUNG_UP));
        }
    });
    Ok(())
}

#[cfg(unix)]
pub(super) fn has_hung_up() -> bool {
    hangs_up_within(Some(&rustix::event::Timespec { tv_sec: 0, tv_nsec: 0 }))
}

#[cfg(unix)]
fn hangs_up_within(time: Option<&rustix::event::Timespec>) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};

    let output = io::stdout();
    let mut terminal = [PollFd::new(&output, PollFlags::HUP)];
    while poll(&mut terminal, time) == Err(rustix::io::Errno::INTR) {}
    terminal[0].revents().contains(PollFlags::HUP)
}

#[cfg(not(unix))]
pub(super) fn has_hung_up() -> bool {
    false
}

#[cfg(not(unix))]
pub(crate) fn watch_signals(_wake: Sender<Wake>) -> io::Result<()> {
    Ok(())
}
