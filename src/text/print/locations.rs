//! Writes locations. Inlining chains them to any length, so this does not recurse.

use super::{Item, Printer};
use crate::{Loc, LocKind};

enum Step {
    Text(&'static str),
    Location(Loc),
}

impl Printer<'_> {
    /// Writes ` loc(...)` after an op, if locations are printed.
    #[inline]
    pub(super) fn op_location(&mut self, loc: Loc) {
        if self.file.options.debug_info && !self.is_collecting() {
            self.text(" loc(");
            if !self.alias(Item::Loc(loc)) {
                self.spell_location(loc);
            }
            self.text(")");
        }
    }

    /// Writes ` loc(...)` after a block argument, if locations are printed.
    pub(super) fn argument_location(&mut self, loc: Loc) {
        if self.file.options.debug_info {
            self.note(Item::Loc(loc), false);
            self.text(" loc(").spell_location(loc).text(")");
        }
    }

    /// Writes what stands between the parentheses of `loc(...)`.
    pub(super) fn spell_location(&mut self, loc: Loc) -> &mut Self {
        if self.is_collecting() {
            return self;
        }
        let mut pending = Vec::new();
        self.open_location(loc, &mut pending);
        while let Some(step) = pending.pop() {
            match step {
                Step::Text(text) => _ = self.text(text),
                Step::Location(loc) if self.alias(Item::Loc(loc)) => {}
                Step::Location(loc) => self.open_location(loc, &mut pending),
            }
        }
        self
    }

    /// Writes the start of `loc`, and pushes the rest on `pending`.
    fn open_location(&mut self, loc: Loc, pending: &mut Vec<Step>) {
        let cx = self.cx;
        let position = |p: &mut Self, file, [line, column]: [u32; 2]| {
            p.string(cx.str(file)).text(":").integer(line).text(":").integer(column);
        };
        match loc.kind(cx) {
            LocKind::Unknown => _ = self.text("unknown"),
            LocKind::File(file, line, column) => position(self, file, [line, column]),
            LocKind::Range(file, start, [line, column]) => {
                position(self, file, start);
                if line == start[0] { self.text(" to ") } else { self.text(" to ").integer(line) }
                    .text(":")
                    .integer(column);
            }
            LocKind::Named(name, child) => {
                self.string(cx.str(name));
                if child != Loc::UNKNOWN {
                    pending.extend([Step::Text(")"), Step::Location(child), Step::Text("(")]);
                }
            }
            LocKind::CallSite(callee, caller) => {
                self.text("callsite(");
                pending.extend([Step::Text(")"), Step::Location(caller), Step::Text(" at "), Step::Location(callee)]);
            }
            LocKind::Fused(parts, metadata) => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[");
                pending.push(Step::Text("]"));
                for (index, &part) in parts.iter().enumerate().rev() {
                    pending.push(Step::Location(part));
                    pending.extend((index > 0).then_some(Step::Text(", ")));
                }
            }
        }
    }
}
