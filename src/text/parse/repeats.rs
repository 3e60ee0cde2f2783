//! A shortcut for an op on one line that differs from an earlier one only in the names of its values.
//!
//! The key of an op is its text without those names, and the start of the token after it, since that token is what
//! ends an optional part. Invariant: the shortcut builds what the op's own syntax would, and leaves every error to that.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tokens::{is_keyword_part, is_keyword_start};
use super::{Operand, Parser};
use crate::{Attr, BlockId, OpId, Point, Result, Type, Value};

/// Longer lines seldom repeat.
const MAX_LINE: usize = 400;
const MAX_OPERANDS: usize = 8;
/// The table starts again when it has this many entries.
const MAX_KNOWN: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Repeats {
    known: FxHashMap<Box<[u8]>, Known>,
    /// The key of the op that is being read.
    key: Vec<u8>,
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
    expansion: u64,
}

/// The line of the op that is being read.
#[derive(Default)]
pub(super) struct Line {
    /// The values that it names, in order.
    values: SmallVec<[Value; MAX_OPERANDS]>,
    /// Where the token after the op should be. It is 0 if the shortcut does not apply.
    next: usize,
    expansion_before: u64,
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
        let Some(known) = known.filter(|known| !known.needs_distinct_values || are_distinct(&line.values)) else {
            return Ok(None);
        };
        let mut operands = SmallVec::<[Value; MAX_OPERANDS]>::new();
        for &(place, ty) in &known.operands {
            let value = line.values[usize::from(place)];
            if self.scope.body.ty(value) != ty {
                return Ok(None);
            }
            operands.push(value);
        }
        let (end, loc) = (Point::End(block), self.current.loc);
        let op = self.scope.body.create_of_def(end, known.def, &operands, &known.results, known.attrs, loc);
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
        let (mut copied, end) = (self.pos, self.pos + text.len());
        while let Some(offset) = bytes.get(copied..end)?.iter().position(|&byte| byte == b'%') {
            let sigil = copied + offset;
            self.repeats.key.extend_from_slice(&bytes[copied..=sigil]);
            let (operand, after) = self.operand_at(sigil).filter(|_| line.values.len() < MAX_OPERANDS)?;
            line.values.push(self.defined_value(operand)?);
            copied = after;
        }
        self.repeats.key.extend_from_slice(&bytes[copied..end]);
        let next = self.skip_trivia(end);
        self.repeats.key.push(b'\n');
        match self.byte(next) {
            byte @ (b'%' | b'}' | b'^') => self.repeats.key.push(byte),
            byte if is_keyword_start(byte) => {
                let end = self.skip_while(next, is_keyword_part);
                self.repeats.key.extend_from_slice(&bytes[next..end]);
            }
            _ => return None,
        }
        self.repeats.key.push(b'\n');
        self.repeats.key.extend_from_slice(self.current.default_dialect.as_bytes());
        (line.next, line.expansion_before) = (next, self.expansion);
        Some(())
    }

    /// The operand whose `%` is at `sigil`, and where it ends.
    #[inline]
    fn operand_at(&self, sigil: usize) -> Option<(Operand<'_>, usize)> {
        let name_end = self.suffix_end(sigil);
        let name = &self.text[sigil..name_end];
        if self.byte(name_end) != b'#' {
            return Some((Operand { name, number: 0 }, name_end));
        }
        let end = self.skip_while(name_end + 1, is_keyword_part);
        Some((Operand { name, number: self.text[name_end + 1..end].parse().ok()? }, end))
    }

    /// Notes what a line was read as: `op`, whose text ended before `next` and had this `expansion` of aliases so far.
    pub(super) fn remember(&mut self, line: &Line, op: OpId, next: usize, expansion: u64) {
        let body = &self.scope.body;
        let operands = body.operands(op);
        let is_whole = next == line.next && operands.len() == line.values.len() && are_distinct(operands);
        if !is_whole || self.current.has_used_rewriter {
            return;
        }
        let place = |&value: &Value| Some((line.values.iter().position(|&named| named == value)? as u8, body.ty(value)));
        let Some(operands) = operands.iter().map(place).collect() else { return };
        let known = Known {
            def: body.def_index(op) as u32,
            attrs: body.attrs(op),
            operands,
            results: body.results(op).map(|value| body.ty(value)).collect(),
            needs_distinct_values: self.current.is_custom && self.current.def.declared().syntax.format.is_none(),
            expansion: expansion - line.expansion_before,
        };
        if self.repeats.known.len() == MAX_KNOWN {
            self.repeats.clear();
        }
        self.repeats.known.insert(self.repeats.key.as_slice().into(), known);
    }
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
