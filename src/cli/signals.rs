//! Lets a signal end a command as it always would, once the unfinished saves have been cleared away.

use std::{io, ptr, thread};

use nix::libc;
use nix::sys::signal::{SigSet, Signal, raise};

use crate::files;

/// Call it before any other thread starts, since each inherits which signals are held back.
pub(super) fn tidy_before_ending() -> io::Result<()> {
    // One that is ignored, as under nohup, must go on doing nothing. Long work heeds Ctrl-C regardless.
    let others = [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT]
        .into_iter()
        .filter(|&it| !is_ignored(it));
    let ending = SigSet::from_iter(others.chain([Signal::SIGINT]));
    ending.thread_block()?;
    let pass_on = move || -> nix::Result<()> {
        loop {
            let signal = ending.wait()?;
            let _no_more_saves = files::abandon_saves();
            SigSet::from(signal).thread_unblock()?;
            raise(signal)?;
            ending.thread_block()?;
        }
    };
    thread::Builder::new().name("signals".to_owned()).spawn(pass_on).map(drop)
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal as libc::c_int, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
