//! Reads inputs, lists folders, and replaces outputs whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Failure;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    fs::read(path).map_err(|error| match path.is_dir() {
        true => Failure::input(format_args!(
            "{} is a directory; `--out-dir FOLDER` compiles the files in it",
            path.display()
        )),
        false => Failure::input(format_args!("cannot read {}: {error}", path.display())),
    })
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_and_rename(path, bytes)
        .map_err(|error| Failure::input(format_args!("cannot write {}: {error}", path.display())))
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe is written to, never replaced.
        return fs::write(path, bytes);
    }
    // A link keeps pointing at the file.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // Opened like any new file, the draft gets the permissions that the umask allows.
    let mut draft = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(Path::new(".")), |draft| fs::File::create_new(draft))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The files under a folder, sorted, in those subfolders that `enter` accepts. Links to folders are not followed.
pub(crate) fn files_under(folder: &Path, enter: impl Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            match entry.path() {
                path if entry.file_type()?.is_dir() => pending.extend(enter(&path).then_some(path)),
                path => files.extend(path.is_file().then_some(path)),
            }
        }
    }
    files.sort();
    Ok(files)
}
