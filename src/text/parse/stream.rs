//! Reads a file whose weights are never held as text: each long hexadecimal string is decoded as it passes, and
//! only its `"0x"` stays in the source.

use std::io::{self, Read, Seek};
use std::sync::Mutex;

use super::{ParseOptions, parse, parse_with};
use crate::{Context, Error, ErrorKind, Module, Result};

/// How much is read at a time.
const PIECE: usize = 1 << 17;
/// A string with fewer digits stays in the source.
const LONG: usize = 1 << 12;
const OPENING: &[u8] = b"\"0x";

/// The decoded content of a string.
pub(super) struct Blob {
    /// Where the string starts in the source that is left.
    start: usize,
    /// How many digits this and the earlier blobs took from the source.
    digits_so_far: usize,
    bytes: Mutex<Option<Vec<u8>>>,
}

/// Takes the content of the string at `start`, if it is a blob. Only the first to ask gets `Some(Some(_))`.
pub(super) fn take(blobs: &[Blob], start: usize) -> Option<Option<Vec<u8>>> {
    let index = blobs.binary_search_by_key(&start, |blob| blob.start).ok()?;
    Some(blobs[index].bytes.lock().ok().and_then(|mut bytes| bytes.take()))
}

/// How many digits were taken from the source before `pos`.
pub(super) fn digits_before(blobs: &[Blob], pos: usize) -> usize {
    blobs[..blobs.partition_point(|blob| blob.start < pos)].last().map_or(0, |blob| blob.digits_so_far)
}

/// Does what [`parse`] does with the text in `reader`, in a third of the memory if that is mostly weights.
pub fn parse_reader(
    cx: &Context,
    mut reader: impl Read + Seek,
    file_name: &str,
    options: &ParseOptions,
) -> Result<Module> {
    let unreadable = |error| Error::new(format_args!("cannot read {file_name}: {error}")).classify(ErrorKind::Io);
    let start = reader.stream_position().map_err(unreadable)?;
    let mut stream = Stream { reader: &mut reader, text: Vec::new(), blobs: Vec::new() };
    if cx.shortcuts()
        && stream.read_all().is_ok()
        && let Ok(source) = str::from_utf8(&stream.text)
    {
        let module = parse_with(cx, source, &stream.blobs, file_name, options);
        // A blob that is left was no weights, but a plain string, a comment, or part of an unknown attribute.
        let is_taken = |blob: &Blob| blob.bytes.lock().is_ok_and(|bytes| bytes.is_none());
        if stream.blobs.is_empty() || module.is_ok() && stream.blobs.iter().all(is_taken) {
            return module;
        }
    }
    drop(stream);
    let source = reader.seek(io::SeekFrom::Start(start)).and_then(|_| io::read_to_string(reader));
    parse(cx, &source.map_err(unreadable)?, file_name, options)
}

struct Stream<R> {
    reader: R,
    text: Vec<u8>,
    blobs: Vec<Blob>,
}

impl<R: Read> Stream<R> {
    /// Appends a piece to the text, and tells whether there was one.
    fn read_piece(&mut self) -> io::Result<bool> {
        self.text.reserve(PIECE + 1);
        Ok((&mut self.reader).take(PIECE as u64).read_to_end(&mut self.text)? > 0)
    }

    fn read_all(&mut self) -> io::Result<()> {
        let finder = memchr::memmem::Finder::new(OPENING);
        let mut searched = 0;
        while self.read_piece()? {
            while let Some(offset) = finder.find(&self.text[searched..]) {
                searched += offset + OPENING.len();
                if self.text.len() < searched + LONG {
                    self.read_piece()?;
                }
                if self.text.get(searched..searched + LONG).is_some_and(|run| run.iter().all(u8::is_ascii_hexdigit)) {
                    self.decode(searched)?;
                }
            }
            searched = searched.max(self.text.len().saturating_sub(OPENING.len() - 1));
        }
        Ok(())
    }

    /// Makes a blob of the digits from `first` up to the next quote.
    fn decode(&mut self, first: usize) -> io::Result<()> {
        let mut bytes = Vec::new();
        loop {
            let digits = &self.text[first..];
            let quote = memchr::memchr(b'"', digits);
            let count = quote.unwrap_or(digits.len() / 2 * 2);
            let decoded = bytes.len();
            bytes.resize(decoded + count / 2, 0);
            faster_hex::hex_decode(&digits[..count], &mut bytes[decoded..]).map_err(|_| io::ErrorKind::InvalidData)?;
            self.text.drain(first..first + count);
            if quote.is_some() {
                break;
            }
            if !self.read_piece()? {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        bytes.shrink_to_fit();
        // The parser counts from after a byte order mark.
        let mark = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let digits_so_far = digits_before(&self.blobs, usize::MAX) + 2 * bytes.len();
        self.blobs.push(Blob { start: first - OPENING.len() - mark, digits_so_far, bytes: Some(bytes).into() });
        Ok(())
    }
}
