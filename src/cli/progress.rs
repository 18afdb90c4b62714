//! A progress bar on standard error, and Ctrl-C.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::job::Job;

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Runs `work` so that Ctrl-C cancels it cleanly, and a second Ctrl-C ends the program at once.
/// The bar appears only when standard error is a terminal.
pub(crate) fn watched<T>(work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}  Ctrl-C cancels")?
        .progress_chars("=> ");
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()).with_style(style);
    let (shown, started) = (bar.clone(), Instant::now());
    let job = Job::watched_by(move |progress| {
        if started.elapsed() > PATIENCE {
            shown.set_message(progress.stage);
            shown.set_length(progress.total);
            shown.set_position(progress.done);
        }
    });
    flag::register_conditional_shutdown(SIGINT, super::INTERRUPTED.into(), job.flag())?;
    flag::register(SIGINT, job.flag())?;
    let outcome = work(&job);
    bar.finish_and_clear();
    // With nothing left to cancel, the next Ctrl-C must end the program.
    job.cancel();
    outcome
}
