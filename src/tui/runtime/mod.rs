//! The only part of the workbench that touches the terminal: it waits for events, hands them to
//! `update`, carries out the effects and draws.

mod sources;
mod terminal;
mod worker;

use std::process::ExitCode;
use std::sync::mpsc::channel;

use anyhow::{Context, Result};

use self::terminal::Screen;
use self::worker::Workers;
use super::{Effect, Event, State, update};

/// What the loop's one channel carries.
enum Wake {
    Event(Event),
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
    let mut _watcher = None;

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
                    // Where the system allows no more watches, `:reload` still works.
                    _watcher = sources::watch_files(&files, wake.clone()).ok();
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
                Ok(()) => woken.recv()?,
                Err(error) => break Err(error.into()),
            },
        };
        effects = match next {
            Wake::Event(event) => update(&mut state, event),
            Wake::Resumed => vec![Effect::Redraw],
            Wake::Stop(status) => break Ok(ExitCode::from(status)),
        };
    };
    drop(screen);
    workers.finish();
    outcome
}
