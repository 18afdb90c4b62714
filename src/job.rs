//! The handle through which a front end stops long work and watches it advance, and the ways in
//! which such work ends without a result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::notice::Reason;

/// For caches, which stay sound if a worker panics while it holds one.
pub(crate) fn locked<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How far one stage of a long computation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    pub total: u64,
}

/// Shared between the thread that computes and the one that may stop it.
/// The default job is never cancelled and reports to nobody.
#[derive(Clone, Default)]
pub struct Job {
    cancelled: Arc<AtomicBool>,
    watcher: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Job {
    /// A job that calls `watcher`, possibly from several threads, as it advances.
    pub fn watched_by(watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { cancelled: Arc::default(), watcher: Some(Arc::new(watcher)) }
    }

    /// The same cancel flag with no watcher, for the inner work of a stage that reports itself.
    pub(crate) fn quiet(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), watcher: None }
    }

    /// The flag that [`Job::cancel`] sets, for a signal handler.
    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Solvers call this once per iteration or chunk.
    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Reports progress, then does what [`Job::check`] does.
    pub(crate) fn advance(
        &self,
        stage: &'static str,
        done: u64,
        total: u64,
    ) -> Result<(), Cancelled> {
        if let Some(watcher) = &self.watcher {
            watcher(Progress { stage, done, total });
        }
        self.check()
    }
}

/// The work was stopped on request. Find it in an `anyhow::Error` with `is::<Cancelled>()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("cancelled")]
pub struct Cancelled;

/// Why a fit gives no number.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    Withheld(Reason),
    Cancelled,
}

impl Halt {
    /// The reason to show, unless the work was cancelled.
    pub(crate) fn reason(self) -> Result<Reason, Cancelled> {
        match self {
            Self::Withheld(reason) => Ok(reason),
            Self::Cancelled => Err(Cancelled),
        }
    }

    /// Separates the reason, which is a result, from cancellation, which is not.
    pub(crate) fn split<T>(outcome: Result<T, Self>) -> Result<Result<T, Reason>, Cancelled> {
        outcome.map_or_else(|halt| halt.reason().map(Err), |value| Ok(Ok(value)))
    }
}

/// For a command that has nothing else to show.
impl From<Halt> for anyhow::Error {
    fn from(halt: Halt) -> Self {
        halt.reason().map_or_else(Self::new, Self::new)
    }
}

impl From<Cancelled> for Halt {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl<T: Into<Reason>> From<T> for Halt {
    fn from(reason: T) -> Self {
        Self::Withheld(reason.into())
    }
}
