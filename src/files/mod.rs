//! Reading small text files, and saving without loss.

mod save;
mod stamp;
mod text;

pub(crate) use save::{ensure_not_input, same_file, save, save_private, save_with};
pub(crate) use stamp::{ChangedOnDisk, Stamp, save_if_unchanged};
pub(crate) use text::{decode, encoding_of, open, read_stamped_text, read_text};

use std::io;
use std::path::Path;

use anyhow::anyhow;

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
