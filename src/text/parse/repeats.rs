//! A shortcut for an op on one line that differs from an earlier one only in the names of its values.
//!
//! The key of an op is its text without those names, and the start of the token after it, since that token is what
//! ends an optional part. Invariant: the shortcut builds what the op's own syntax would, and leaves every error to that.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tokens::{is_keyword_part, is_keyword_start, is_suffix_part};
use super::{Operand, Parser};
use crate::{Attr, BlockId, OpId, Point, Result, Type, Value};

/// Longer lines seldom repeat.
const MAX_LINE: usize = 400;
const MAX_OPERANDS: usize = 8;
/// The table starts again when it has this many entries.
const MAX_KNOWN: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Repeats {
    known: FxHashMap<Box<[u64]>, Known>,
    /// The key of the op that is being read, in words of up to eight bytes.
    key: Vec<u64>,
}

/// What some text was read as.
struct Known {
    def: u32,
    attrs: Attr,
    /// Each operand's place among the names in the text, and its type.
    operands: SmallVec<[(u8, Type); 3]>,
    results: SmallVec<[Type; 2]>,
    /// A hook may read two uses of one value otherwise than uses of two, as that of an affine map does.
    needs_distinct_values: bool,
    /// The default dialect that gave the op its name, if the text has only a short one.
    default_dialect: Option<Box<str>>,
    expansion: u64,
}

/// The line of the op that is being read.
pub(super) struct Line {
    /// The first `count` are the values that it names, in order.
    values: [Value; MAX_OPERANDS],
    count: usize,
    /// Where the token after the op should be. It is 0 if the shortcut does not apply.
    next: usize,
    expansion_before: u64,
}

impl Line {
    #[inline]
    pub(super) fn new() -> Self {
        Self { values: [Value::from_index(0); MAX_OPERANDS], count: 0, next: 0, expansion_before: 0 }
    }

    fn values(&self) -> &[Value] {
        &self.values[..self.count]
    }
}

impl Repeats {
    pub(super) fn clear(&mut self) {
        self.known.clear();
    }
}

fn are_distinct(values: &[Value]) -> bool {
    values.iter().enumerate().all(|(index, value)| !values[..index].contains(value))
}

impl Parser<'_> {
    /// Reads the op that is next, if it repeats an earlier one. Else fills `line` for [`Self::remember`].
    #[inline]
    pub(super) fn repeated_op(&mut self, block: BlockId, line: &mut Line) -> Result<Option<OpId>> {
        let known = self.make_key(line).and_then(|()| self.repeats.known.get(&*self.repeats.key));
        let Some(known) = known else { return Ok(None) };
        let is_other_op = known.default_dialect.as_deref().is_some_and(|name| name != self.current.default_dialect);
        if is_other_op || known.needs_distinct_values && !are_distinct(line.values()) {
            return Ok(None);
        }
        let mut operands = line.values;
        for (operand, &(place, ty)) in operands.iter_mut().zip(&known.operands) {
            *operand = line.values[usize::from(place)];
            if self.scope.body.ty(*operand) != ty {
                return Ok(None);
            }
        }
        let operands = &operands[..line.count];
        let (end, loc) = (Point::End(block), self.current.loc);
        let op = self.scope.body.create_of_def(end, known.def, operands, &known.results, known.attrs, loc);
        self.expansion = self.expansion.saturating_add(known.expansion);
        self.pos = line.next;
        if let Some(loc) = self.trailing_location()? {
            self.scope.body.set_loc(op, loc);
        }
        Ok(Some(op))
    }

    /// `None` if the shortcut does not apply.
    #[inline]
    fn make_key(&mut self, line: &mut Line) -> Option<()> {
        let bytes = self.text.as_bytes();
        let whole_line = &bytes[self.pos..self.cursor.get().end.min(bytes.len())];
        if whole_line.len() > MAX_LINE || !self.cx.shortcuts() {
            return None;
        }
        let text = without_location(whole_line.trim_ascii_end());
        // The content of a blob is not in the text.
        let may_have_blob = !self.blobs.is_empty() && text.contains(&b'"');
        if text.ends_with(b"{") || may_have_blob {
            return None;
        }
        self.repeats.key.clear();
        let (mut pos, end) = (self.pos, self.pos + text.len());
        let mut length = 0;
        while pos < end {
            let word = u64::from_le_bytes(*bytes.get(pos..)?.first_chunk()?);
            let before_sigil = bytes_before_sigil(word);
            length = (before_sigil + 1).min(end - pos).min(8);
            self.repeats.key.push(low_bytes(word, length));
            pos += length;
            if before_sigil < length {
                (*line.values.get_mut(line.count)?, pos) = self.value_named_at(pos)?;
                line.count += 1;
            }
        }
        let next = self.skip_trivia(end);
        // Text may hold zeros too, so the length of its last word counts.
        let shape = (self.repeats.key.len() << 16 | length << 8) as u64 | u64::from(self.byte(next));
        match self.byte(next) {
            _ if pos != end => return None,
            b'%' | b'}' | b'^' => {}
            byte if is_keyword_start(byte) => {
                let end = self.skip_while(next, is_keyword_part);
                for start in (next..end).step_by(8) {
                    let word = u64::from_le_bytes(*bytes[start..].first_chunk()?);
                    self.repeats.key.push(low_bytes(word, (end - start).min(8)));
                }
            }
            _ => return None,
        }
        self.repeats.key.push(shape);
        (line.next, line.expansion_before) = (next, self.expansion);
        Some(())
    }

    /// The defined value whose name starts at `start`, after its `%`, and where that name ends.
    #[inline(always)]
    fn value_named_at(&self, start: usize) -> Option<(Value, usize)> {
        if let Some(chunk) = self.text.as_bytes().get(start..)?.first_chunk::<8>()
            && let Some(length @ 1..) = chunk.iter().position(|&byte| !is_suffix_part(byte))
            && chunk[length] != b'#'
        {
            let binding = self.scope.values.get_packed(low_bytes(u64::from_le_bytes(*chunk), length))?;
            return Some((binding.first, start + length));
        }
        self.value_with_long_name(start - 1)
    }

    #[inline(never)]
    fn value_with_long_name(&self, sigil: usize) -> Option<(Value, usize)> {
        let name_end = self.suffix_end(sigil);
        let name = &self.text[sigil..name_end];
        if self.byte(name_end) != b'#' {
            return Some((self.defined_value(Operand { name, number: 0 })?, name_end));
        }
        let end = self.skip_while(name_end + 1, is_keyword_part);
        Some((self.defined_value(Operand { name, number: self.text[name_end + 1..end].parse().ok()? })?, end))
    }

    /// Notes what a line was read as: `op`, whose text ended before `next` and had this `expansion` of aliases so far.
    pub(super) fn remember(&mut self, line: &Line, op: OpId, next: usize, expansion: u64) {
        let body = &self.scope.body;
        let operands = body.operands(op);
        let is_whole = next == line.next && operands.len() == line.count && are_distinct(operands);
        if !is_whole || self.current.has_used_rewriter {
            return;
        }
        let place =
            |&value: &Value| Some((line.values().iter().position(|&named| named == value)? as u8, body.ty(value)));
        let Some(operands) = operands.iter().map(place).collect() else { return };
        let name_end = self.skip_while(self.current.start, is_keyword_part);
        let has_short_name =
            self.current.is_custom && self.text[self.current.start..name_end] != *self.current.def.name();
        let known = Known {
            def: body.def_index(op) as u32,
            attrs: body.attrs(op),
            operands,
            results: body.results(op).map(|value| body.ty(value)).collect(),
            needs_distinct_values: self.current.is_custom && self.current.def.declared().syntax.format.is_none(),
            default_dialect: has_short_name.then(|| self.current.default_dialect.into()),
            expansion: expansion - line.expansion_before,
        };
        if self.repeats.known.len() == MAX_KNOWN {
            self.repeats.clear();
        }
        self.repeats.known.insert(self.repeats.key.as_slice().into(), known);
    }
}

/// How many bytes of a word come before the first `%`: all 8 if it has none.
#[inline(always)]
fn bytes_before_sigil(word: u64) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // The lowest bit that is set here is in the first byte that is zero in `differences`.
    let differences = word ^ (ONES * u64::from(b'%'));
    (differences.wrapping_sub(ONES) & !differences & ONES << 7).trailing_zeros() as usize / 8
}

/// The first `count` bytes of a word, from 1 to 8.
#[inline(always)]
fn low_bytes(word: u64, count: usize) -> u64 {
    word & u64::MAX >> (64 - 8 * count)
}

/// A line without the location at its end, if that has no space in it.
#[inline]
fn without_location(line: &[u8]) -> &[u8] {
    if !line.ends_with(b")") {
        return line;
    }
    match line.iter().rposition(|&byte| byte == b' ') {
        Some(space) if line[space..].starts_with(b" loc(") => &line[..space],
        _ => line,
    }
}
