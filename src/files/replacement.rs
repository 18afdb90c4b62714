//! New contents for a file, written beside it and then swapped in.
//!
//! All that are under way are held in one place, so that a program which is about to end can remove
//! their temporary files from any thread.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use atomic_write_file::AtomicWriteFile;

use crate::job::{Cancelled, locked};

type UnderWay = BTreeMap<u64, AtomicWriteFile>;

static UNDER_WAY: Mutex<UnderWay> = Mutex::new(BTreeMap::new());
static BEGUN: AtomicU64 = AtomicU64::new(0);

/// Dropping it removes the temporary file, and leaves the old one as it was.
pub(super) struct Replacement(u64);

impl Replacement {
    /// With the temporary file to write to.
    pub(super) fn begin(
        open: impl FnOnce() -> io::Result<AtomicWriteFile>,
    ) -> io::Result<(Self, File)> {
        let mut under_way = locked(&UNDER_WAY);
        let (temporary, number) = (open()?, BEGUN.fetch_add(1, Ordering::Relaxed));
        let file = temporary.as_file().try_clone()?;
        under_way.insert(number, temporary);
        Ok((Self(number), file))
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        locked(&UNDER_WAY).remove(&self.0);
    }
}

/// While it lives, no other thread can begin, finish or abandon a replacement.
pub(crate) struct Exclusive(MutexGuard<'static, UnderWay>);

impl Exclusive {
    pub(super) fn take() -> Self {
        Self(locked(&UNDER_WAY))
    }

    pub(super) fn swap_in(
        &mut self,
        replacement: &Replacement,
    ) -> Result<io::Result<()>, Cancelled> {
        self.0.remove(&replacement.0).map(AtomicWriteFile::commit).ok_or(Cancelled)
    }
}

/// Removes the temporary file of every unfinished save, which then ends as cancelled. Hold the
/// result for as long as the program may end, so that no other begins.
pub(crate) fn abandon_saves() -> Exclusive {
    let mut exclusive = Exclusive::take();
    exclusive.0.clear();
    exclusive
}
