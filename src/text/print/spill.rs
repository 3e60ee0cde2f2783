//! Moves the text to a file as it grows, so that a large module is never held as text too.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::OnceLock;

use super::{Printer, Reach};

/// How much text is gathered for one write.
const WORTH_A_WRITE: usize = 1 << 16;

/// A file that takes the text of the last pass. After an error it takes no more.
pub(super) struct Spill<'f> {
    file: &'f File,
    error: OnceLock<io::Error>,
}

impl<'f> Spill<'f> {
    pub(super) fn new(file: &'f File) -> Self {
        Self { file, error: OnceLock::new() }
    }

    fn attempt(&self, action: impl FnOnce(&File) -> io::Result<()>) {
        if self.error.get().is_none()
            && let Err(error) = action(self.file)
        {
            _ = self.error.set(error);
        }
    }

    /// Drops what an earlier pass wrote.
    pub(super) fn restart(&self) {
        self.attempt(|mut file| {
            // ext4 writes a file out when it is closed if it was ever truncated, which is slow.
            if file.metadata()?.len() > 0 {
                file.set_len(0)?;
            }
            file.rewind()
        });
    }

    fn write(&self, text: &str) {
        self.attempt(|mut file| file.write_all(text.as_bytes()));
    }

    pub(super) fn finish(self, rest: &str) -> io::Result<()> {
        self.write(rest);
        self.error.into_inner().map_or(Ok(()), Err)
    }
}

impl Printer<'_> {
    /// Moves the text so far to the file, if there is one and the text is long. No type or attribute may be open.
    #[inline]
    pub(in crate::text) fn spill_if_long(&mut self) -> &mut Self {
        if let Some(spill) = self.spill
            && self.out.len() >= WORTH_A_WRITE
        {
            let is_in_vain = self.is_collecting() && self.findings.reach.contains(Reach::ALIAS);
            if !is_in_vain {
                spill.write(&self.out);
            }
            self.spilled += self.out.len();
            self.out.clear();
        }
        self
    }

    /// How long the text is so far.
    #[inline]
    pub(super) fn length(&self) -> usize {
        self.spilled + self.out.len()
    }

    /// Takes back the text after an earlier [`length`](Self::length). If that is too late, another pass is due.
    pub(super) fn retract(&mut self, length: usize) {
        match length.checked_sub(self.spilled) {
            Some(kept) => self.out.truncate(kept),
            None => self.findings.reach |= Reach::RETRACTED,
        }
    }
}
