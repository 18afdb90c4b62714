//! Saves that either replace a file whole or leave it as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use atomic_write_file::AtomicWriteFile;

use super::cause;

/// Replaces the file, keeping its permissions and any symbolic link to it.
pub(crate) fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    save_with(path, |file| Ok(file.write_all(contents.as_ref())?))
}

/// Like [`save`], for contents written piece by piece. If `write` fails, the old file stays.
pub(crate) fn save_with<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    replace(path, write).map_err(|error| named(path, error))
}

fn replace<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    if let Ok(old) = fs::metadata(path) {
        if old.is_dir() {
            return Err(io::Error::other("it is a folder").into());
        }
        // Renaming needs no leave to write the file itself, so that has to be asked.
        if old.permissions().readonly() {
            return Err(io::Error::other("the file is read-only").into());
        }
        let mut file = File::options().write(true).open(path)?;
        if !old.is_file() {
            // A pipe or a device has no contents to keep, and must not be replaced by a file.
            return buffered(&mut file, write);
        }
    }
    let mut file = AtomicWriteFile::open(link_target(path)?)?;
    let result = buffered(&mut file, write)?;
    file.commit()?;
    Ok(result)
}

fn buffered<T>(file: impl Write, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut buffer = BufWriter::with_capacity(1 << 16, file);
    let result = write(&mut buffer)?;
    buffer.flush()?;
    Ok(result)
}

/// Names the file in errors of the system. Others, such as a cancelled job, pass unchanged.
fn named(path: &Path, error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<io::Error>() {
        Some(error) => anyhow!("cannot save {}: {}", path.display(), cause(error)),
        None => error,
    }
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    Err(io::Error::other("its symbolic links go round in a loop"))
}

/// Saves a file that only this user can read, in a folder that only this user can enter. The
/// folder is made if need be, and must be one of lacuna's own, since its permissions are set.
pub(crate) fn save_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) else {
            bail!("cannot save {}: a private file needs a folder of its own", path.display());
        };
        let mut file = open_private(folder, path)?;
        file.write_all(contents.as_ref())?;
        Ok(file.commit()?)
    };
    write().map_err(|error| named(path, error))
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
