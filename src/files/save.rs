//! Saves that either replace a file whole or leave it as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;

use super::replacement::{Exclusive, Replacement};
use super::{cause, links, stream};

/// Replaces the file, keeping its permissions and any symbolic link to it.
pub(super) fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if stream::is_stream(path) {
        let write =
            |mut to: Box<dyn Write>| to.write_all(contents.as_ref()).and_then(|()| to.flush());
        return Ok(stream::open(path).and_then(write).map_err(|error| named(path, error))?);
    }
    Saving::begin(path)?.finish_with(contents.as_ref())
}

/// Saves a file that only this user can read, in a folder that only this user can enter. The
/// folder is made if need be, and must be one of lacuna's own, since its permissions are set.
pub(crate) fn save_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) else {
        bail!("cannot save {}: a private file needs a folder of its own", path.display());
    };
    Saving::in_temporary(path, || open_private(folder, path))?.finish_with(contents.as_ref())
}

/// A file's next contents. Until they are swapped in, the old ones stay. Errors name the file.
pub(super) struct Saving {
    path: PathBuf,
    file: BufWriter<File>,
    replacement: Replacement,
}

impl Saving {
    pub(super) fn begin(path: &Path) -> io::Result<Self> {
        let target = replaceable(path).map_err(|error| named(path, error))?;
        Self::in_temporary(path, || AtomicWriteFile::open(target))
    }

    fn in_temporary(
        path: &Path,
        open: impl FnOnce() -> io::Result<AtomicWriteFile>,
    ) -> io::Result<Self> {
        let (replacement, file) = Replacement::begin(open).map_err(|error| named(path, error))?;
        Ok(Self {
            path: path.to_owned(),
            file: BufWriter::with_capacity(1 << 16, file),
            replacement,
        })
    }

    /// Waits until the disk has it all, which is the slow part and where a full disk may first show.
    pub(super) fn settle(&mut self) -> io::Result<()> {
        self.flush()?;
        self.file.get_ref().sync_all().map_err(|error| named(&self.path, error))
    }

    /// It must have settled.
    pub(super) fn swap_in(&self, exclusive: &mut Exclusive) -> Result<()> {
        Ok(exclusive.swap_in(&self.replacement)?.map_err(|error| named(&self.path, error))?)
    }

    fn finish_with(mut self, contents: &[u8]) -> Result<()> {
        self.write_all(contents)?;
        self.settle()?;
        let mut exclusive = Exclusive::take();
        self.swap_in(&mut exclusive)
    }
}

impl Write for Saving {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| named(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| named(&self.path, error))
    }
}

/// The file that `path` leads to, if it may be replaced.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    if let Ok(old) = fs::metadata(path) {
        if old.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        // Renaming needs no leave to write the file itself, so that has to be asked.
        if old.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        File::options().write(true).open(path)?;
    }
    let target = links(path).last().filter(|end| !end.is_symlink());
    target.ok_or_else(|| io::Error::other("its symbolic links go round in a loop"))
}

/// Keeps the kind, so that callers can tell a broken pipe.
pub(super) fn named(path: &Path, error: io::Error) -> io::Error {
    let message = match stream::is_standard_output(path) {
        true => format!("cannot write to standard output: {}", cause(&error)),
        false => format!("cannot save {}: {}", path.display(), cause(&error)),
    };
    io::Error::new(error.kind(), message)
}

#[cfg(unix)]
fn open_private(folder: &Path, path: &Path) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt as _, PermissionsExt};

    use atomic_write_file::unix::OpenOptionsExt as _;

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The sticky bit marks a folder that everyone shares, such as /tmp.
    if fs::metadata(folder)?.permissions().mode() & 0o1000 != 0 {
        return Err(io::Error::other("its folder is shared with other users"));
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    AtomicWriteFile::options().preserve_mode(false).preserve_owner(false).mode(0o600).open(path)
}

/// On Windows a file inherits the access rules of the user's profile.
#[cfg(not(unix))]
fn open_private(folder: &Path, path: &Path) -> io::Result<AtomicWriteFile> {
    fs::create_dir_all(folder)?;
    AtomicWriteFile::open(path)
}

/// Refuses an output that is one of the inputs under any name. An input of `-` stands for the file
/// that standard input comes from.
pub(crate) fn ensure_not_input<P: AsRef<Path>>(
    output: &Path,
    inputs: impl IntoIterator<Item = P>,
) -> Result<()> {
    for input in inputs {
        let input = input.as_ref();
        let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        ensure!(
            !(output.is_file() && same_file(output, input)),
            "saving to {} would overwrite the input {}; choose another name",
            output.display(),
            input.display()
        );
    }
    Ok(())
}

/// Whether two paths lead to one existing file, through links or not.
#[cfg(unix)]
pub(crate) fn same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let identity = |path| fs::metadata(path).map(|file| (file.dev(), file.ino()));
    matches!((identity(a), identity(b)), (Ok(a), Ok(b)) if a == b)
}

/// Whether two paths lead to one existing file, through symbolic links or not.
#[cfg(not(unix))]
pub(crate) fn same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}
