//! Noticing that someone else has changed a file since it was read.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::save::save;
use super::unreadable;

/// What a file held at some moment. It goes by the contents, since times are too coarse on some
/// disks and an editor may rewrite a file unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(Option<[u8; 32]>);

impl Stamp {
    /// Of a file that is not there. Saving with it never replaces an existing file.
    pub(crate) const ABSENT: Self = Self(None);

    pub(crate) fn of_contents(bytes: &[u8]) -> Self {
        Self(Some(Sha256::digest(bytes).into()))
    }

    /// Of the file as it is now. This reads all of it.
    pub(crate) fn of(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::ABSENT);
        }
        let mut read = Stamping::new(io::sink());
        let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut read));
        copied.map_err(|error| unreadable(path, error))?;
        Ok(read.finish().1)
    }

    pub(super) fn hex(self) -> String {
        self.0.iter().flatten().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// Passes on what is written to it, and gives the stamp of that.
pub(super) struct Stamping<W>(W, Sha256);

impl<W> Stamping<W> {
    pub(super) fn new(to: W) -> Self {
        Self(to, Sha256::new())
    }

    pub(super) fn finish(self) -> (W, Stamp) {
        (self.0, Stamp(Some(self.1.finalize().into())))
    }
}

impl<W: Write> Write for Stamping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&length| self.1.update(&bytes[..length]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Saving would lose someone else's work. Find it in an `anyhow::Error` with
/// `is::<ChangedOnDisk>()`, ask, and then save with the file's present stamp.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{} {}, so it was not replaced", path.display(), if *was_read { "has been changed since it was read" } else { "already exists" })]
pub(crate) struct ChangedOnDisk {
    pub path: PathBuf,
    /// The file was read before. Otherwise it was not known to exist.
    pub was_read: bool,
}

/// Saves unless the file holds something other than it did at `stamp`. Gives the next stamp.
pub(crate) fn save_if_unchanged(
    path: &Path,
    contents: impl AsRef<[u8]>,
    stamp: Stamp,
) -> Result<Stamp> {
    let next = ensure_unchanged(path, contents.as_ref(), stamp)?;
    save(path, contents)?;
    Ok(next)
}

/// Fails where [`save_if_unchanged`] would refuse. A file that already holds `contents` loses nothing.
pub(crate) fn ensure_unchanged(path: &Path, contents: &[u8], stamp: Stamp) -> Result<Stamp> {
    let (now, next) = (Stamp::of(path)?, Stamp::of_contents(contents));
    if ![stamp, next, Stamp::ABSENT].contains(&now) {
        return Err(
            ChangedOnDisk { path: path.to_owned(), was_read: stamp != Stamp::ABSENT }.into()
        );
    }
    Ok(next)
}
