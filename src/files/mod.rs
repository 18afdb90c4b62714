//! Reading small text files, and saving without loss.

mod save;
mod stamp;
mod text;

pub(crate) use save::{ensure_not_input, same_file, save, save_private, save_with};
pub(crate) use stamp::{ChangedOnDisk, Stamp, save_if_unchanged};
pub(crate) use text::{decode, encoding_of, open, read_stamped_text, read_text};

use std::io::{self, Read};
use std::path::Path;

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

/// All of standard input, unless there is more than `most` bytes of it.
pub(crate) fn standard_input(most: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    io::stdin().take(most + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok((bytes.len() as u64 <= most).then_some(bytes))
}
