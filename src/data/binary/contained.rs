//! Running a crate on bytes that may be damaged, where a false offset can make it panic.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread;

use anyhow::{Error, Result, anyhow};
use rayon::ThreadPoolBuilder;

use crate::notice::Reason;

const THREAD_NAME: &str = "file reader";
/// Enough for the deepest nesting that an R file is allowed.
const STACK_BYTES: usize = 16 << 20;

/// Turns a panic into an error, and prints nothing. The work gets threads of its own, which its
/// parallel parts use too, so that a panic anywhere else in the program is still reported.
pub(crate) fn run<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static HUSH: Once = Once::new();
    HUSH.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(THREAD_NAME) {
                report(panic);
            }
        }));
    });
    let threads = ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .thread_name(|_| THREAD_NAME.to_owned())
        .stack_size(STACK_BYTES)
        .build()?;
    threads
        .install(|| panic::catch_unwind(AssertUnwindSafe(work)))
        .unwrap_or_else(|_| Err(anyhow!("it is damaged")))
        .map_err(plain)
}

/// A crate's error is in its own jargon, and repeats itself in its sources, so they are cut off.
fn plain(error: Error) -> Error {
    if error.is::<Reason>() {
        error
    } else if error.is::<String>() || error.is::<&str>() {
        anyhow!("{error}")
    } else {
        anyhow!("it may be cut short or damaged ({error})")
    }
}
