//! The only part of the workbench that touches the terminal: it waits for events, hands them to
//! `update`, carries out the effects and draws.

mod sources;
mod terminal;
mod watch;
mod worker;

use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::channel;
use std::time::Instant;

use anyhow::{Context, Result};

use self::terminal::Screen;
use self::watch::Watch;
use self::worker::Workers;
use super::{Effect, Event, State, update};
use crate::files;

/// What the loop's one channel carries.
enum Wake {
    Event(Event),
    /// Another program asked this one to stop for now.
    #[cfg(unix)]
    Paused,
    /// The process was continued after a stop.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix suspends a program"))]
    Resumed,
    /// A signal or a hang-up ends the program with this status. Unsaved edits stay recoverable.
    Stop(u8),
}

/// Runs the workbench on the terminal until the user quits or the terminal goes away.
pub(crate) fn show(mut state: State) -> Result<ExitCode> {
    let (wake, woken) = channel();
    sources::watch_signals(wake.clone())?;
    let mut screen = Screen::take(state.mouse).context("cannot use this terminal")?;
    sources::read_input(wake.clone());
    let mut workers = Workers::new(wake.clone());
    let (mut _watch, mut retry_at) = (None, None);

    let mut effects = update(&mut state, Event::Started);
    let outcome = 'running: loop {
        for effect in effects.drain(..) {
            let done = match effect {
                Effect::Start(task) => workers.start(task),
                Effect::Cancel(lane) => {
                    workers.cancel(lane);
                    Ok(())
                }
                Effect::Watch(files) => {
                    let wake = wake.clone();
                    let changed = move |file: &Path| {
                        _ = wake.send(Wake::Event(Event::FileChanged(file.to_owned())))
                    };
                    _watch = Some(Watch::start(files, changed));
                    Ok(())
                }
                Effect::RetryRecovery(after) => {
                    retry_at = Some(Instant::now() + after);
                    Ok(())
                }
                Effect::Copy(text) => screen.copy(&text),
                Effect::CaptureMouse(on) => screen.capture_mouse(on),
                Effect::Redraw => screen.retake(),
                Effect::Suspend => screen.suspend(),
                Effect::Fail(error) => break 'running Err(error),
                Effect::Quit => break 'running Ok(ExitCode::SUCCESS),
            };
            if let Err(error) = done {
                break 'running Err(anyhow::Error::new(error).context("the terminal failed"));
            }
        }
        // Draw only once the channel is drained, so that held keys never queue up behind frames.
        let next = match woken.try_recv() {
            Ok(next) => next,
            Err(_) => match screen.draw(&mut state) {
                Ok(()) => match retry_at {
                    None => woken.recv()?,
                    Some(at) => woken
                        .recv_timeout(at.saturating_duration_since(Instant::now()))
                        .unwrap_or_else(|_| {
                            retry_at = None;
                            Wake::Event(Event::RetryRecovery)
                        }),
                },
                Err(error) => break Err(error.into()),
            },
        };
        effects = match next {
            Wake::Event(event) => update(&mut state, event),
            #[cfg(unix)]
            Wake::Paused => match screen.pause() {
                Ok(()) => Vec::new(),
                Err(error) => break Err(anyhow::Error::new(error).context("the terminal failed")),
            },
            Wake::Resumed => vec![Effect::Redraw],
            Wake::Stop(status) => break Ok(ExitCode::from(status)),
        };
    };
    drop(screen);
    // The last chance for edits that a full disk had no room for.
    for effect in update(&mut state, Event::RetryRecovery) {
        if let Effect::Start(task) = effect {
            let _ = workers.start(task);
        }
    }
    workers.finish();
    // An export may still be running, and ends with the program. It must not begin another file.
    std::mem::forget(files::abandon_saves());
    match outcome {
        // A frame can fail on a closed terminal before any thread has reported the hang-up.
        Err(_) if sources::has_hung_up() => Ok(ExitCode::from(sources::HUNG_UP)),
        outcome => outcome,
    }
}
