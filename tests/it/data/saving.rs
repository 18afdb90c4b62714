//! Saves lose nothing.

use std::{fs, io};

use lacuna::files::{self, ChangedOnDisk, Output, Replacing, Stamp};

use super::*;

fn folder_with(name: &str, contents: &[u8]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, contents).unwrap();
    (folder, path)
}

fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    Output::finish([Output::of_text(path, text)?], Replacing::Anything)
}

/// Errors for a snapshot, without the temporary folder.
fn said(errors: impl IntoIterator<Item = anyhow::Error>, folder: &tempfile::TempDir) -> String {
    lines(errors).replace(&folder.path().display().to_string(), "folder").replace('\\', "/")
}

#[test]
fn a_save_that_fails_midway_leaves_the_old_file_and_no_other() {
    let (folder, path) = folder_with("a.dag", b"old");
    let output = Output::of(&path, |file| {
        file.write_all(&[0; 200_000])?;
        Err(io::Error::from(io::ErrorKind::StorageFull).into())
    });
    assert!(output.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn what_cannot_be_replaced_is_named() {
    let (folder, path) = folder_with("a.dag", b"old");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let paths = [path.clone(), folder.path().to_owned(), folder.path().join("absent/a.dag")];
    assert_snapshot!(said(paths.map(|path| save(&path, "new").unwrap_err()), &folder));
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[test]
fn a_change_by_someone_else_is_not_replaced() {
    let (_folder, path) = folder_with("a.dag", b"first");
    let (_, stamp) = files::read_stamped_text(&path, 100).unwrap();
    let stamp = files::save_if_unchanged(&path, "mine!", stamp).unwrap();
    fs::write(&path, "yours").unwrap();
    for stamp in [stamp, Stamp::ABSENT] {
        assert!(files::save_if_unchanged(&path, "again", stamp).unwrap_err().is::<ChangedOnDisk>());
    }
    assert_eq!(fs::read(&path).unwrap(), b"yours");
    fs::remove_file(&path).unwrap();
    assert_eq!(files::save_if_unchanged(&path, "again", stamp).unwrap(), Stamp::of(&path).unwrap());
}

#[test]
fn text_is_read_in_any_usual_encoding_up_to_a_limit() {
    let text = "dag { Größe -> R_Größe }";
    let marked = format!("\u{FEFF}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &utf16, &encoding_rs::WINDOWS_1252.encode(text).0] {
        let (_folder, path) = folder_with("a.dag", bytes);
        assert_eq!(files::read_text(&path, bytes.len()).unwrap(), text);
    }
    let (folder, path) = folder_with("a.dag", text.as_bytes());
    assert_snapshot!(said(files::read_text(&path, 10).err(), &folder));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn links_and_permissions_are_kept() {
        let (folder, path) = folder_with("a.dag", b"old");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        for (link, target) in [("link", "a.dag"), ("dangling", "b.dag")] {
            let link = folder.path().join(link);
            symlink(target, &link).unwrap();
            save(&link, "new").unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read(folder.path().join(target)).unwrap(), b"new");
        }
        assert_eq!(mode(&path), 0o640);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_named() {
        let error = save(Path::new("/dev/full"), "new").unwrap_err();
        assert_eq!(error.to_string(), "cannot save /dev/full: the disk is full");
    }

    #[test]
    fn an_input_is_recognised_under_any_name() {
        let (folder, input) = folder_with("data.csv", b"x\n1\n");
        let named = |name| folder.path().join(name);
        symlink(&input, named("soft")).unwrap();
        fs::hard_link(&input, named("hard")).unwrap();
        fs::copy(&input, named("copy")).unwrap();
        for (name, is_input) in
            [("./data.csv", true), ("soft", true), ("hard", true), ("copy", false), ("new", false)]
        {
            assert_eq!(
                files::ensure_not_input(&named(name), [&input]).is_err(),
                is_input,
                "{name}"
            );
        }
    }

    #[test]
    fn recovery_files_are_private_even_if_they_were_not() {
        let folder = tempfile::tempdir().unwrap();
        let (own, path) =
            (folder.path().join("state/lacuna"), folder.path().join("state/lacuna/a.toml"));
        for _ in 0..2 {
            files::save_private(&path, "edits").unwrap();
            assert_eq!((mode(&own), mode(&path)), (0o700, 0o600));
            fs::set_permissions(&own, fs::Permissions::from_mode(0o755)).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
        }
    }
}
