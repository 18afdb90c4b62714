//! The handle through which a front end stops long work and watches it advance, and the ways in
//! which such work ends without a result.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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
    pub fn quiet(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), watcher: None }
    }

    /// The flag that [`Job::cancel`] sets, for a signal handler.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Solvers call this once per iteration or chunk.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Reports progress, then does what [`Job::check`] does.
    pub fn advance(&self, stage: &'static str, done: u64, total: u64) -> Result<(), Cancelled> {
        if let Some(watcher) = &self.watcher {
            watcher(Progress { stage, done, total });
        }
        self.check()
    }
}

/// The work was stopped on request. Find it in an `anyhow::Error` with `is::<Cancelled>()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

/// Why a fit gives no number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The reason, as one sentence for the user.
    Withheld(String),
    Unsupported(Unsupported),
    /// A value that the user can choose is too large to compute with.
    OutOfRange(String),
    Cancelled,
}

/// Too many incomplete rows have no complete row like them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// Which rows, as a sentence with no full stop.
    pub fact: String,
    /// A condition that leaves them out, when one test can.
    pub filter: Option<String>,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filter = self.filter.as_ref().map(|test| format!(" '{test}'")).unwrap_or_default();
        write!(
            f,
            "{}; narrow the population with --where{filter}, or accept a guess for them with --extrapolate.",
            self.fact
        )
    }
}

impl Halt {
    pub(crate) fn because(reason: impl Into<String>) -> Self {
        Self::Withheld(reason.into())
    }

    /// The reason to show, unless the work was cancelled.
    pub fn reason(self) -> Result<String, Cancelled> {
        match self {
            Self::Withheld(reason) | Self::OutOfRange(reason) => Ok(reason),
            Self::Unsupported(rows) => Ok(rows.to_string()),
            Self::Cancelled => Err(Cancelled),
        }
    }

    /// Separates the reason, which is a result, from cancellation, which is not.
    pub fn split<T>(outcome: Result<T, Self>) -> Result<Result<T, String>, Cancelled> {
        outcome.map_or_else(|halt| halt.reason().map(Err), |value| Ok(Ok(value)))
    }

    /// For a command that has nothing else to show.
    pub fn into_error(self) -> anyhow::Error {
        self.reason().map_or_else(anyhow::Error::new, anyhow::Error::msg)
    }
}

impl From<Cancelled> for Halt {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<String> for Halt {
    fn from(reason: String) -> Self {
        Self::Withheld(reason)
    }
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Withheld(format!("{error:#}."))
    }
}
