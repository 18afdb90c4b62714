//! Reading small text files, and saving without loss.

mod output;
mod provenance;
mod replacement;
mod save;
mod stamp;
mod stream;
mod text;

pub(crate) use output::{Output, Replacing, UsersFile, same_output};
pub(crate) use provenance::{is_users, state_folder};
pub(crate) use replacement::abandon_saves;
pub(crate) use save::{ensure_not_input, same_file, save_private};
pub(crate) use stamp::{ChangedOnDisk, Stamp, ensure_unchanged, save_if_unchanged};
pub(crate) use stream::{STANDARD_OUTPUT, is_standard_output, is_stream};
pub(crate) use text::{decode, encoding_of, open, read_stamped_text, read_text};

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

fn unreadable(path: &Path, error: io::Error) -> anyhow::Error {
    anyhow!("cannot read {}: {}", path.display(), cause(&error))
}

/// An error of the system in plain words, without its number.
fn cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        io::ErrorKind::StorageFull => "the disk is full".to_owned(),
        _ => {
            let message = error.to_string();
            message.split(" (os error").next().unwrap_or_default().to_lowercase()
        }
    }
}

/// A path, and where each symbolic link leads from there, even if nothing is at the end. A loop of
/// links ends on one of them.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(std::fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40)
}

/// All of standard input, unless there is more than `most` bytes of it.
pub(crate) fn standard_input(most: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    io::stdin().take(most + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok((bytes.len() as u64 <= most).then_some(bytes))
}
