//! Cuts a large file into runs of whole functions, which several threads read, and which need not all be in memory.
//!
//! The cuts are guessed from the lines that start with a function's name. A wrong guess makes a piece fail to parse,
//! and the file is then read again in order, which also gives the first error.

use std::borrow::Cow;
use std::cell::Cell;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::repeats::Repeats;
use super::tokens::{LineCursor, is_keyword_part};
use super::{ParseOptions, Parser};
use crate::{BlockId, Body, Context, Error, NewOp, OpId, OpKind, Point, Result, Traits};

/// A piece ends at the first function that starts this far into it.
const PIECE_BYTES: usize = 1 << 16;
const BYTES_PER_OP: usize = 40;

/// Whole lines that hold whole ops, the first of which is a function.
pub(super) struct Piece {
    /// Where it is in the source. The range is empty if the text was left in the file.
    pub in_source: Range<usize>,
    pub in_file: Range<u64>,
    pub lines: u32,
}

impl Piece {
    pub(super) fn new(source: &[u8], range: Range<usize>) -> Self {
        let lines = memchr::memchr_iter(b'\n', &source[range.clone()]).count() as u32;
        Self { in_file: range.start as u64..range.end as u64, in_source: range, lines }
    }
}

/// Gives the text of a piece that was left in the file.
pub(super) type Fetch<'a> = &'a (dyn Fn(&Piece) -> io::Result<String> + Sync);

/// Finds the pieces of a source that may still grow at its end.
#[derive(Default)]
pub(super) struct Cutter {
    /// Where the next piece starts, once a function has been seen.
    start: Option<usize>,
    /// The search goes on at the first line that starts after this.
    searched: usize,
}

impl Cutter {
    /// The range of the next piece, if the source so far holds all of it.
    pub(super) fn next(&mut self, cx: &Context, source: &[u8]) -> Option<Range<usize>> {
        loop {
            let cut = self.next_function(cx, source)?;
            self.searched = cut + PIECE_BYTES;
            if let Some(start) = self.start.replace(cut)
                && has_balanced_braces(&source[start..cut])
            {
                return Some(start..cut);
            }
        }
    }

    /// Says that the last piece, which had this length, was taken out of the source.
    pub(super) fn removed(&mut self, length: usize) {
        self.start = self.start.map(|start| start - length);
        self.searched -= length;
    }

    fn next_function(&mut self, cx: &Context, source: &[u8]) -> Option<usize> {
        let line_after = |pos: usize| Some(pos + memchr::memchr(b'\n', source.get(pos..)?)? + 1);
        let Some(mut line) = line_after(self.searched) else {
            self.searched = self.searched.max(source.len());
            return None;
        };
        while let Some(next) = line_after(line) {
            if starts_function(cx, &source[line..next]) {
                return Some(line);
            }
            line = next;
        }
        self.searched = line - 1;
        None
    }
}

fn starts_function(cx: &Context, line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let length = line.iter().take_while(|&&byte| is_keyword_part(byte)).count();
    let name = str::from_utf8(&line[..length]).ok().filter(|name| !name.is_empty());
    name.and_then(|name| cx.op_def(OpKind::named(name))).is_some_and(|def| def.has(Traits::FUNCTION))
}

/// False for text that leaves the region that it starts in, or ends inside another.
fn has_balanced_braces(text: &[u8]) -> bool {
    let mut braces = memchr::memchr2_iter(b'{', b'}', text).map(|pos| text[pos]);
    braces.try_fold(0_usize, |depth, brace| if brace == b'{' { Some(depth + 1) } else { depth.checked_sub(1) })
        == Some(0)
}

/// The pieces of a source that is all in memory.
pub(super) fn of_source(cx: &Context, source: &[u8]) -> Vec<Piece> {
    let mut cutter = Cutter::default();
    std::iter::from_fn(|| cutter.next(cx, source)).map(|range| Piece::new(source, range)).collect()
}

impl<'a> Parser<'a> {
    /// Reads the next op, or all the pieces that are next, into `block`.
    #[inline]
    pub(super) fn op_or_pieces(&mut self, block: BlockId) -> Result<()> {
        match self.pieces.first() {
            Some(next) if next.in_source.start <= self.pos => self.adjacent_pieces(block),
            _ => self.op(block),
        }
    }

    fn adjacent_pieces(&mut self, block: BlockId) -> Result<()> {
        let run = self.pieces.chunk_by(|a, b| a.in_source.end == b.in_source.start).next().unwrap_or_default();
        self.pieces = &self.pieces[run.len()..];
        let (start, end) = (run[0].in_source.start, run[run.len() - 1].in_source.end);
        if self.skip_trivia(start) != self.pos || end > self.text.len() {
            return Err(wrong_guess());
        }
        let mut line = self.move_cursor(self.pos).line;
        let numbered = Vec::from_iter(run.iter().map(|piece| {
            let first_line = line;
            line = line.wrapping_add(piece.lines);
            (piece, first_line)
        }));
        let bytes: u64 = run.iter().map(|piece| piece.in_file.end - piece.in_file.start).sum();

        let Self { cx, text, fetch, file, allow_unregistered, ref definitions, current, .. } = *self;
        let read = |repeats: &mut Repeats, (piece, first_line): (&Piece, u32)| {
            let own_text = match fetch {
                Some(fetch) => Cow::Owned(fetch(piece).map_err(Error::new)?),
                None => Cow::Borrowed(&text[piece.in_source.clone()]),
            };
            let blank = Parser::new(cx, &own_text, "", &ParseOptions::default().first_line(first_line));
            let (definitions, piece_start) = (Arc::clone(definitions), Some(piece.in_source.start));
            Parser { file, allow_unregistered, definitions, current, piece_start, ..blank }.piece(repeats)
        };
        for read in cx.parallel_map_with(numbered, bytes as usize / BYTES_PER_OP, Repeats::default, read) {
            let (ops, expansion) = read?;
            self.expansion = self.expansion.saturating_add(expansion);
            ops.into_iter().for_each(|op| _ = self.scope.body.create(Point::End(block), op));
        }
        self.cursor = Cell::new(LineCursor::starting(text.as_bytes(), end, line));
        self.reset(end);
        Ok(())
    }

    /// Reads the whole text. Gives its ops, and the expansion of the aliases in them.
    fn piece(mut self, repeats: &mut Repeats) -> Result<(Vec<NewOp>, u64)> {
        self.repeats = std::mem::take(repeats);
        let block = self.scope.body.append_block(self.scope.body.root(), &[]);
        while !self.at_end() {
            self.op(block)?;
        }
        *repeats = self.repeats;
        let body = &mut self.scope.body;
        // Values and blocks may be shared with the ops outside the piece.
        if body.value_bound() > 0 || body.block_bound() > 1 {
            return Err(wrong_guess());
        }
        let ops = Vec::from_iter(body.ops(block)).into_iter().map(|op| detach(body, op));
        Ok((ops.collect::<Result<_>>()?, self.expansion))
    }
}

fn detach(body: &mut Body, op: OpId) -> Result<NewOp> {
    if !body.regions(op).is_empty() {
        return Err(wrong_guess());
    }
    let new = NewOp::new(body.kind(op)).attrs(body.attrs(op)).loc(body.loc(op));
    Ok(NewOp { inner: body.lift(op), ..new })
}

pub(super) fn wrong_guess() -> Error {
    Error::new("a piece of the file is no run of functions")
}
