//! Work that must not hold up a key. `update` describes a task, a worker runs it, and what it
//! returns is applied to the state back on the main thread.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

use super::State;
use crate::job::{Job, Progress};

/// Each lane has one worker. A new task cancels the one before it in its lane, except in
/// [`Lane::Save`], where every task runs to its end, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// Opening files and building presets.
    Load,
    /// What the open view shows, such as a search.
    View,
    /// Other long work that the user asked for, such as a report.
    Request,
    Save,
    /// The estimates for the current study.
    Analysis,
    /// The search for two worlds, where a verdict is still open.
    Verdict,
    /// Places for the nodes.
    Layout,
    /// The true answer for simulated data.
    Truth,
    /// Column summaries and patterns.
    Summary,
    /// Files that changed on disk.
    Reload,
    /// The names in a folder, to complete a path.
    Listing,
}

/// Names one task, so that the result of a superseded one can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ticket {
    pub lane: Lane,
    number: u64,
}

/// A change to the state, made later: by a finished task or a chosen menu entry.
/// An error goes to the status line.
pub(super) type Change = Box<dyn FnOnce(&mut State) -> Result<()> + Send>;

type Work = Box<dyn FnOnce(&Job) -> Change + Send>;

pub(crate) struct Task {
    pub ticket: Ticket,
    work: Work,
}

/// What a task leaves for [`super::Event::Finished`].
pub(crate) struct Finished {
    pub(super) ticket: Ticket,
    pub(super) change: Change,
}

impl Task {
    pub(crate) fn run(self, job: &Job) -> Finished {
        Finished { ticket: self.ticket, change: (self.work)(job) }
    }
}

/// A task that has started and not yet finished.
pub(super) struct Running {
    pub ticket: Ticket,
    /// Shown in the status line; empty for work that the user need not know of.
    pub label: String,
    pub progress: Option<Progress>,
}

#[derive(Default)]
pub(super) struct Tasks {
    issued: u64,
    running: Vec<Running>,
}

impl Tasks {
    /// `then` receives the result of `work`, in which a panic has become an error.
    pub(super) fn issue<T: Send + 'static>(
        &mut self,
        lane: Lane,
        label: String,
        work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut State, Result<T>) -> Result<()> + Send + 'static,
    ) -> Task {
        if lane != Lane::Save {
            self.forget(lane);
        }
        self.issued += 1;
        let ticket = Ticket { lane, number: self.issued };
        self.running.push(Running { ticket, label, progress: None });
        let work: Work = Box::new(move |job| {
            let result = catch_unwind(AssertUnwindSafe(|| work(job))).unwrap_or_else(|panic| {
                let cause = panic.downcast_ref::<String>().map(String::as_str);
                let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
                Err(anyhow!("lacuna hit a fault of its own, and your work is safe: {cause}"))
            });
            Box::new(move |state| then(state, result))
        });
        Task { ticket, work }
    }

    /// Drops the lane's task, so that its result is ignored. Says whether there was one.
    pub(super) fn forget(&mut self, lane: Lane) -> bool {
        let was_busy = self.busy(lane);
        self.running.retain(|task| task.ticket.lane != lane);
        was_busy
    }

    /// Says whether the result is still wanted.
    pub(super) fn finish(&mut self, ticket: Ticket) -> bool {
        let place = self.running.iter().position(|task| task.ticket == ticket);
        place.map(|place| self.running.remove(place)).is_some()
    }

    pub(super) fn advance(&mut self, ticket: Ticket, progress: Progress) {
        if let Some(task) = self.running.iter_mut().find(|task| task.ticket == ticket) {
            task.progress = Some(progress);
        }
    }

    pub(crate) fn busy(&self, lane: Lane) -> bool {
        self.running.iter().any(|task| task.ticket.lane == lane)
    }

    /// The task that the user is most likely waiting for.
    pub(crate) fn foremost(&self) -> Option<&Running> {
        let shown = self.running.iter().filter(|task| !task.label.is_empty());
        shown.min_by_key(|task| task.ticket.lane)
    }
}
