//! Where an op came from. The usual `file:line:column` lives in the handle itself, so reading interns nothing per op.

use crate::{Attr, AttrKind, Context, Name, Position};

const COLUMN_BITS: u32 = 10;
const LINE_LIMIT: u32 = 1 << (32 - COLUMN_BITS);

/// A source location. Equal locations have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loc {
    /// The file's name, or the location attribute if `position` is zero.
    index: u32,
    position: u32,
}

/// What a [`Loc`] stands for.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum LocKind {
    /// `unknown`
    Unknown,
    /// `"file":line:column`. In a binary, the line is the word offset and the column is 0.
    File(Name, u32, u32),
    /// `"file":line:column to line:column`
    Range(Name, [u32; 2], [u32; 2]),
    /// `"name"(child)`
    Named(Name, Loc),
    /// `callsite(callee at caller)`
    CallSite(Loc, Loc),
    /// `fused<metadata>[parts]`
    Fused(Box<[Loc]>, Option<Attr>),
}

impl Loc {
    /// The location of what has no source.
    pub const UNKNOWN: Loc = Loc { index: Attr::UNKNOWN_LOC.0, position: 0 };

    /// `"file":line:column`
    #[inline]
    pub fn file(cx: &Context, file: Name, line: u32, column: u32) -> Loc {
        if line < LINE_LIMIT && column < 1 << COLUMN_BITS && line | column != 0 {
            Loc { index: file.0, position: line << COLUMN_BITS | column }
        } else {
            Loc { index: cx.attr(AttrKind::Location(LocKind::File(file, line, column))).0, position: 0 }
        }
    }

    /// The handle of a location.
    pub fn new(cx: &Context, kind: LocKind) -> Loc {
        match kind {
            LocKind::File(file, line, column) => Loc::file(cx, file, line, column),
            _ => Loc { index: cx.attr(AttrKind::Location(kind)).0, position: 0 },
        }
    }

    /// What this location stands for.
    pub fn kind(self, cx: &Context) -> LocKind {
        if self.position != 0 {
            return LocKind::File(Name(self.index), self.position >> COLUMN_BITS, self.position % (1 << COLUMN_BITS));
        }
        if let AttrKind::Location(kind) = Attr(self.index).kind(cx) { kind.clone() } else { LocKind::Unknown }
    }

    /// The first file inside this location, with where the location starts and ends in it.
    pub(crate) fn first_range(self, cx: &Context) -> Option<(Name, Position, Position)> {
        let position = |[line, column]: [u32; 2]| Position { line, column };
        let mut pending = vec![self];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(loc) = pending.pop() {
            match loc.kind(cx) {
                LocKind::File(file, line, column) => {
                    return Some((file, position([line, column]), position([line, column])));
                }
                LocKind::Range(file, start, end) => return Some((file, position(start), position(end))),
                _ if !seen.insert(loc) => {}
                LocKind::Named(_, child) => pending.push(child),
                LocKind::CallSite(callee, caller) => pending.extend([caller, callee]),
                LocKind::Fused(parts, _) => pending.extend(parts.iter().rev()),
                LocKind::Unknown => {}
            }
        }
        None
    }
}
