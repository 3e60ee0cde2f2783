//! Reads inputs, lists folders, and replaces outputs whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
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

/// The start of a file that is so large that it is better read piece by piece.
pub(super) fn start_if_large(path: &Path) -> Option<Vec<u8>> {
    const LARGE: u64 = 1 << 20;
    const START: u64 = 1 << 12;
    fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() >= LARGE)?;
    let mut start = Vec::new();
    fs::File::open(path).ok()?.take(START).read_to_end(&mut start).ok()?;
    Some(start)
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace_file(path, bytes).map_err(|error| Failure::input(format_args!("cannot write {}: {error}", path.display())))
}

/// Writes a file whole or not at all: a reader, also after a crash, finds either the old contents or the new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::File::options().append(true).open(path)?.write_all(bytes);
    }
    if !is_replaceable(path) {
        return fs::write(path, bytes);
    }
    replace_with(path, |mut draft| draft.write_all(bytes))
}

/// The shell opened these, and may have asked to append.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
}

/// A stream, a device or a pipe is written to, never replaced.
pub(super) fn is_replaceable(path: &Path) -> bool {
    !is_stream(path) && !fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// Puts a draft that `write` has filled in place of a file that [is replaceable](is_replaceable).
pub(super) fn replace_with(path: &Path, write: impl Fn(&fs::File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let path = behind_links(path);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened like any new file, a draft gets the permissions that the umask allows.
    let fill = |draft: &fs::File| -> io::Result<()> {
        if let Some(metadata) = &existing {
            draft.set_permissions(metadata.permissions())?;
        }
        write(draft)
    };
    #[cfg(target_os = "linux")]
    if let Some(draft) = draft_named_when_whole(folder, &fill)? {
        return draft.persist(&path).map_err(|failure| failure.error);
    }
    let draft = tempfile::Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
    fill(draft.as_file())?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// The file that links lead to, which need not exist yet. Replacing that one keeps the links.
fn behind_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

/// A draft that has no name while it is filled, so that a signal leaves nothing behind; `None` if the file system
/// has no such files.
#[cfg(target_os = "linux")]
fn draft_named_when_whole(
    folder: &Path,
    fill: &dyn Fn(&fs::File) -> io::Result<()>,
) -> io::Result<Option<tempfile::TempPath>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let Ok(draft) = open(folder, flags, Mode::from_raw_mode(0o666)).map(fs::File::from) else { return Ok(None) };
    fill(&draft)?;
    let handle = format!("/proc/self/fd/{}", draft.as_raw_fd());
    let named = tempfile::Builder::new().make_in(folder, |name| {
        linkat(CWD, handle.as_str(), CWD, name, AtFlags::SYMLINK_FOLLOW).map_err(io::Error::from)
    });
    Ok(named.ok().map(tempfile::NamedTempFile::into_temp_path))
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
