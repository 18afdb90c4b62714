//! Noticing that someone else has changed a file since it was read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{save, unreadable};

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
        let digest = || -> io::Result<[u8; 32]> {
            let (mut file, mut hasher, mut buffer) =
                (File::open(path)?, Sha256::new(), [0; 1 << 14]);
            loop {
                match file.read(&mut buffer)? {
                    0 => return Ok(hasher.finalize().into()),
                    length => hasher.update(&buffer[..length]),
                }
            }
        };
        Ok(Self(Some(digest().map_err(|error| unreadable(path, error))?)))
    }
}

/// Saving would lose someone else's work. Find it in an `anyhow::Error` with
/// `is::<ChangedOnDisk>()`, ask, and then use [`save`].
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
    let (now, next) = (Stamp::of(path)?, Stamp::of_contents(contents.as_ref()));
    if ![stamp, next, Stamp::ABSENT].contains(&now) {
        return Err(
            ChangedOnDisk { path: path.to_owned(), was_read: stamp != Stamp::ABSENT }.into()
        );
    }
    save(path, contents)?;
    Ok(next)
}
