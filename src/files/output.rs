//! What a command or an export writes: to a stream, or to a file that is not the user's own.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::replacement::Exclusive;
use super::save::{Saving, named, same_file};
use super::stamp::{Stamp, Stamping};
use super::{links, provenance, stream};

/// What an output may take the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Replacing {
    /// Earlier output that has not been edited, an empty file, or one with the very same contents.
    OwnOutput,
    Anything,
}

/// Find it in an `anyhow::Error` with `is::<UsersFile>()`, and say how to insist.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{} exists and is not lacuna's own unedited output, so it was not replaced", path.display())]
pub(crate) struct UsersFile {
    pub path: PathBuf,
}

/// A file changes only at [`Output::finish`]. Errors in writing name the path.
pub(crate) struct Output {
    path: PathBuf,
    to: Destination,
}

enum Destination {
    Stream(BufWriter<Box<dyn Write>>),
    File(Box<Stamping<Saving>>),
}

impl Output {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let to = match stream::is_stream(path) {
            true => Destination::Stream(BufWriter::new(
                stream::open(path).map_err(|error| named(path, error))?,
            )),
            false => Destination::File(Box::new(Stamping::new(Saving::begin(path)?))),
        };
        Ok(Self { path: path.to_owned(), to })
    }

    /// One that `write` has filled.
    pub(crate) fn of(
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Self> {
        let mut output = Self::open(path)?;
        write(&mut output).map(|()| output)
    }

    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Self> {
        Self::of(path, |to| Ok(to.write_all(text.as_bytes())?))
    }

    /// Puts outputs that belong together in their places. If one is refused, no file changes.
    pub(crate) fn finish(
        outputs: impl IntoIterator<Item = Self>,
        replacing: Replacing,
    ) -> Result<()> {
        let mut files = Vec::new();
        for mut output in outputs {
            output.flush()?;
            let Self { path, to: Destination::File(file) } = output else { continue };
            let (mut saving, stamp) = file.finish();
            if replacing == Replacing::OwnOutput {
                let now = Stamp::of(&path)?;
                if now != stamp && provenance::holds_users_work(&path, now) {
                    return Err(UsersFile { path }.into());
                }
            }
            saving.settle()?;
            files.push((path, saving, stamp));
        }
        // A signal must not come between two files that belong together.
        let mut exclusive = Exclusive::take();
        let swapped = files.iter().try_for_each(|(_, saving, _)| saving.swap_in(&mut exclusive));
        drop(exclusive);
        swapped?;
        files.iter().for_each(|(path, _, stamp)| provenance::record(path, *stamp));
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.to {
            Destination::Stream(stream) => {
                stream.write(bytes).map_err(|error| named(&self.path, error))
            }
            Destination::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.to {
            Destination::Stream(stream) => stream.flush().map_err(|error| named(&self.path, error)),
            Destination::File(file) => file.flush(),
        }
    }
}

/// Whether two outputs would end up in one place, which need not exist yet.
pub(crate) fn same_output(a: &Path, b: &Path) -> bool {
    let [a, b] =
        [a, b].map(|it| if stream::is_standard_output(it) { Path::new("/dev/stdout") } else { it });
    let place = |path: &Path| {
        let end = std::path::absolute(links(path).last()?).ok()?;
        Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?))
    };
    a == b
        || a.is_file() && same_file(a, b)
        || !stream::is_stream(a) && place(a).is_some_and(|it| Some(it) == place(b))
}
