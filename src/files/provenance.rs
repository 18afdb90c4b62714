//! Telling lacuna's own output from a user's file, with nothing added to its contents or its folder.
//!
//! An output's checksum is kept in an extended attribute, which moves with the file. Where the disk
//! has none, it is kept in the user's state folder, under the file's path. An edit changes the
//! checksum, and so makes the file the user's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::save::save_private;
use super::stamp::Stamp;

/// Where lacuna keeps what it must remember between runs.
pub(crate) fn state_folder() -> Option<PathBuf> {
    // `dirs` honours this variable on Linux alone.
    let chosen =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(dirs::state_dir).or_else(dirs::data_local_dir)?.join("lacuna"))
}

/// Whether replacing the file would lose anything but unedited output.
pub(crate) fn is_users(path: &Path) -> Result<bool> {
    Ok(holds_users_work(path, Stamp::of(path)?))
}

/// `now` is the file's stamp.
pub(super) fn holds_users_work(path: &Path, now: Stamp) -> bool {
    let is_of_now = |record: Option<Vec<u8>>| record.is_some_and(|it| it == now.hex().as_bytes());
    ![Stamp::ABSENT, Stamp::of_contents(b"")].contains(&now)
        && !is_of_now(attribute::get(path))
        && !is_of_now(entry(path).and_then(|entry| fs::read(entry).ok()))
}

/// If neither place takes the record, the file is only treated with more care than it needs.
pub(super) fn record(path: &Path, stamp: Stamp) {
    if !attribute::set(path, stamp.hex().as_bytes())
        && let Some(entry) = entry(path)
    {
        _ = save_private(&entry, stamp.hex());
    }
}

fn entry(path: &Path) -> Option<PathBuf> {
    let place = Stamp::of_contents(path.canonicalize().ok()?.as_os_str().as_encoded_bytes());
    Some(state_folder()?.join("outputs").join(place.hex()))
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod attribute {
    use std::path::Path;

    use rustix::fs::{XattrFlags, getxattr, setxattr};

    const NAME: &str = "user.lacuna.sha256";

    pub(super) fn get(path: &Path) -> Option<Vec<u8>> {
        let mut value = [0; 64];
        let length = getxattr(path, NAME, &mut value[..]).ok()?;
        value.get(..length).map(<[u8]>::to_vec)
    }

    pub(super) fn set(path: &Path, value: &[u8]) -> bool {
        setxattr(path, NAME, value, XattrFlags::empty()).is_ok()
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod attribute {
    use std::path::Path;

    pub(super) fn get(_: &Path) -> Option<Vec<u8>> {
        None
    }

    pub(super) fn set(_: &Path, _: &[u8]) -> bool {
        false
    }
}
