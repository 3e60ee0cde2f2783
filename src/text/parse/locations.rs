//! Reads locations.

use rustc_hash::FxHashSet;

use super::Parser;
use crate::{Attr, AttrKind, Loc, LocKind, Name, Param, Result};

impl Parser<'_> {
    /// Reads `loc(...)`, if it is next.
    #[inline(always)]
    pub(in crate::text) fn trailing_location(&mut self) -> Result<Option<Loc>> {
        if self.peek() == b'l' { self.optional_location() } else { Ok(None) }
    }

    #[inline(never)]
    fn optional_location(&mut self) -> Result<Option<Loc>> {
        self.eat("loc").then(|| self.parenthesized_location()).transpose()
    }

    pub(super) fn parenthesized_location(&mut self) -> Result<Loc> {
        self.expect("(")?;
        let loc = self.location()?;
        self.expect(")").map(|()| loc)
    }

    fn location(&mut self) -> Result<Loc> {
        if self.at("#") { self.location_alias() } else { self.nested(Self::spelled_location) }
    }

    /// Unlike other aliases, one for a location may be defined after the op that uses it.
    fn location_alias(&mut self) -> Result<Loc> {
        let start = self.pos;
        let name = self.prefixed(b'#', "location instance")?;
        let alias = self.definitions.aliases.get(name).copied();
        let alias = alias.ok_or_else(|| self.error_at(start, "operation location alias was never defined"))?;
        // Locations are walked without recursion, so a chain of them adds no depth.
        self.deepest = self.deepest.max(alias.depth);
        match alias.value {
            Param::Attr(attr) if let AttrKind::Location(kind) = attr.kind(self.cx) => {
                Ok(Loc::new(self.cx, kind.clone()))
            }
            _ => Err(self.error_at(start, format_args!("expected location, but '{name}' is something else"))),
        }
    }

    fn spelled_location(&mut self) -> Result<Loc> {
        let kind = if self.eat("unknown") {
            LocKind::Unknown
        } else if self.eat("callsite") {
            self.expect("(")?;
            let callee = self.location()?;
            self.expect("at")?;
            let caller = self.location()?;
            self.expect(")")?;
            LocKind::CallSite(callee, caller)
        } else if self.eat("fused") {
            let metadata = if self.eat("<") { Some(self.attr()?) } else { None };
            if metadata.is_some() {
                self.expect(">")?;
            }
            let parts = self.list("[", "]", Self::location)?;
            return Ok(self.fuse(&parts, metadata));
        } else if self.at("\"") {
            let name = self.string()?;
            let name = self.intern(name);
            match self.peek() {
                b':' => self.file_position(name)?,
                b'(' => LocKind::Named(name, self.parenthesized_location()?),
                _ => LocKind::Named(name, Loc::UNKNOWN),
            }
        } else {
            return Err(self.expected("location instance"));
        };
        Ok(Loc::new(self.cx, kind))
    }

    /// Reads `:line`, `:line:column`, or that and ` to line:column` or ` to :column`.
    fn file_position(&mut self, file: Name) -> Result<LocKind> {
        self.expect(":")?;
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        let mut end = [line, column];
        if self.eat("to") {
            end[0] = if self.at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end[1] = self.integer()?;
        }
        Ok(if end == [line, column] {
            LocKind::File(file, line, column)
        } else {
            LocKind::Range(file, [line, column], end)
        })
    }

    /// Fuses as MLIR does: like fusions are flattened, and unknown and repeated parts are dropped.
    fn fuse(&self, parts: &[Loc], metadata: Option<Attr>) -> Loc {
        let (mut kept, mut seen) = (Vec::new(), FxHashSet::default());
        for &part in parts {
            match part.kind(self.cx) {
                LocKind::Unknown => {}
                LocKind::Fused(inner, same) if same == metadata => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        kept.retain(|&part| seen.insert(part));
        match (&kept[..], metadata) {
            ([], None) => Loc::UNKNOWN,
            (&[only], None) => only,
            ([], Some(_)) => Loc::new(self.cx, LocKind::Fused([Loc::UNKNOWN].into(), metadata)),
            _ => Loc::new(self.cx, LocKind::Fused(kept.into(), metadata)),
        }
    }
}
