//! Reads a file that is never held as text. Each long hexadecimal string is decoded as it passes, and only its `"0x"`
//! stays in the source. Each [piece](super::pieces) is left in the file, and read again when its turn has come.

use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::pieces::{Cutter, Piece};
use super::{ParseOptions, Parser, parse};
use crate::{Context, Error, ErrorKind, Module, Result};

/// How much is read at a time.
const CHUNK: usize = 1 << 17;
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

/// Does what [`parse`] does with the text in `reader`, of which it holds only a little at a time.
pub fn parse_reader(
    cx: &Context,
    mut reader: impl Read + Seek + Send,
    file_name: &str,
    options: &ParseOptions,
) -> Result<Module> {
    let unreadable = |error| Error::new(format_args!("cannot read {file_name}: {error}")).classify(ErrorKind::Io);
    let start = reader.stream_position().map_err(unreadable)?;
    if cx.shortcuts()
        && let Some(module) = streamed(cx, &mut reader, file_name, options)
    {
        return Ok(module);
    }
    let source = reader.seek(io::SeekFrom::Start(start)).and_then(|_| io::read_to_string(reader));
    parse(cx, &source.map_err(unreadable)?, file_name, options)
}

/// `None` if the file has an error, or if a guess about its parts was wrong.
fn streamed(cx: &Context, mut reader: impl Read + Seek + Send, name: &str, options: &ParseOptions) -> Option<Module> {
    let left_out = reader.stream_position().ok()?;
    let mut stream = Stream { reader, text: Vec::new(), blobs: Vec::new(), pieces: Vec::new(), left_out };
    stream.read_all(cx).ok()?;
    let Stream { reader, text, blobs, pieces, .. } = stream;
    let reader = Mutex::new(reader);
    let fetch = |piece: &Piece| {
        let mut bytes = vec![0; (piece.in_file.end - piece.in_file.start) as usize];
        let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
        reader.seek(io::SeekFrom::Start(piece.in_file.start))?;
        reader.read_exact(&mut bytes)?;
        drop(reader);
        String::from_utf8(bytes).map_err(io::Error::other)
    };
    let blank = Parser::new(cx, str::from_utf8(&text).ok()?, name, options);
    let module = Parser { blobs: &blobs, pieces: &pieces, fetch: Some(&fetch), ..blank }.module().ok()?;
    // A blob that is left was no weights, but a plain string, a comment, or part of an unknown attribute.
    let is_taken = |blob: &Blob| blob.bytes.lock().is_ok_and(|bytes| bytes.is_none());
    blobs.iter().all(is_taken).then_some(module)
}

struct Stream<R> {
    reader: R,
    text: Vec<u8>,
    blobs: Vec<Blob>,
    pieces: Vec<Piece>,
    /// How many bytes of the file are before the text or in pieces.
    left_out: u64,
}

impl<R: Read> Stream<R> {
    /// Appends a chunk to the text, and tells whether there was one.
    fn read_chunk(&mut self) -> io::Result<bool> {
        self.text.reserve(CHUNK + 1);
        Ok((&mut self.reader).take(CHUNK as u64).read_to_end(&mut self.text)? > 0)
    }

    fn read_all(&mut self, cx: &Context) -> io::Result<()> {
        let finder = memchr::memmem::Finder::new(OPENING);
        let (mut searched, mut cutter) = (0, Cutter::default());
        while self.read_chunk()? {
            while let Some(offset) = finder.find(&self.text[searched..]) {
                searched += offset + OPENING.len();
                if self.text.len() < searched + LONG {
                    self.read_chunk()?;
                }
                if self.text.get(searched..searched + LONG).is_some_and(|run| run.iter().all(u8::is_ascii_hexdigit)) {
                    self.decode(searched)?;
                }
            }
            let unsearched = (self.text.len() - searched).min(OPENING.len() - 1);
            while let Some(range) = cutter.next(cx, &self.text) {
                cutter.removed(self.leave_in_file(range));
            }
            searched = self.text.len() - unsearched;
        }
        Ok(())
    }

    /// The length of the byte order mark, after which the parser counts.
    fn mark(&self) -> usize {
        if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
    }

    /// Takes a piece out of the text, unless a blob is in or after it. Gives the number of bytes taken.
    fn leave_in_file(&mut self, range: Range<usize>) -> usize {
        let start = range.start - self.mark();
        if self.blobs.last().is_some_and(|blob| blob.start >= start) {
            return 0;
        }
        let offset = self.left_out + (range.start + digits_before(&self.blobs, start)) as u64;
        let in_file = offset..offset + range.len() as u64;
        self.pieces.push(Piece { in_source: start..start, in_file, ..Piece::new(&self.text, range.clone()) });
        self.left_out += range.len() as u64;
        self.text.drain(range).len()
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
            if !self.read_chunk()? {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        bytes.shrink_to_fit();
        let digits_so_far = digits_before(&self.blobs, usize::MAX) + 2 * bytes.len();
        self.blobs.push(Blob { start: first - OPENING.len() - self.mark(), digits_so_far, bytes: Some(bytes).into() });
        Ok(())
    }
}
