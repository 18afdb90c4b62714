//! The workbench.
//!
//! A key becomes an [`Action`] through the one table in `keys`. [`update`] changes the [`State`]
//! and returns [`Effect`]s, and does no I/O. [`State::draw`] only reads. `runtime` alone knows the
//! terminal, so tests drive everything else with plain calls.
//!
//! | to add | go to |
//! |---|---|
//! | a `:` command | a row in `command/table.rs` |
//! | a key | a row in `keys.rs`, usually `Command("...")` |
//! | an undoable change | [`State::edit`] |
//! | long work, with progress and Esc | [`State::spawn`] in [`Lane::Request`] |
//! | a page or a menu | `overlay` |
//! | a kind of question to pick | a row in `overlay/picker/kinds.rs` |
//! | a term | a row in `overlay/glossary/terms.rs` |
//! | a screen that follows the study | `views` |
//! | a lesson | a file in `assets/lessons`, and its name in `lesson/file.rs` |
//! | a chart | `chart`, written to a `paint::Sheet` |

mod action;
mod chart;
mod command;
mod document;
mod edits;
mod estimates;
mod files;
mod keys;
mod lesson;
pub(crate) mod overlay;
mod paint;
mod panes;
mod pointer;
mod practice;
mod runtime;
mod screen;
mod state;
mod task;
mod update;
mod views;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use self::action::{Action, Motion};
pub(crate) use self::lesson::{BUILT_IN as LESSONS, Lesson};
pub(crate) use self::paint::theme::Theme;
pub(crate) use self::runtime::show;
pub(crate) use self::state::State;
use self::task::Change;
pub(crate) use self::task::{Finished, Lane, Task, Ticket};
pub(crate) use self::update::{Effect, Event, update};
use crate::study::Overrides;

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Launch {
    /// Data, graph and study files in any order. With none, a sample opens.
    pub files: Vec<PathBuf>,
    pub overrides: Overrides,
    /// Played once the files are open.
    pub lesson: Option<Lesson>,
    pub ascii: bool,
    pub mouse: bool,
}

/// What the workbench takes from its surroundings.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub theme: Theme,
    /// Where unsaved edits are kept. With none they are not.
    pub recovery_folder: Option<PathBuf>,
}

/// Opens the workbench on the terminal. Files that cannot be opened at the start are an error.
pub(crate) fn run(launch: Launch) -> Result<ExitCode> {
    let environment = Environment {
        theme: Theme::from_environment(launch.ascii),
        recovery_folder: crate::files::state_folder(),
    };
    show(State::new(launch, environment))
}
