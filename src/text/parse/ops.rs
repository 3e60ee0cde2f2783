//! Reads one op, in generic or custom form.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::names::Binding;
use super::repeats::Line;
use super::{Entries, Parser};
use crate::ir::PROPERTIES;
use crate::ops::OPERAND_SEGMENTS;
use crate::text::segments;
use crate::{
    Attr, AttrKind, BlockId, Context, Error, Loc, NewOp, OpDef, OpId, OpKind, Point, RegionId, Result, Traits, Type,
    nearest_name,
};

/// What files from before MLIR 17 call [`OPERAND_SEGMENTS`].
const OLD_OPERAND_SEGMENTS: &str = "operand_segment_sizes";

/// The op that is being read, and what holds for it from the ops around it.
#[derive(Clone, Copy)]
pub(super) struct Current<'a> {
    pub def: &'a OpDef,
    /// Where its name is.
    pub start: usize,
    pub loc: Loc,
    pub is_custom: bool,
    /// Whether its hook may have looked at other ops.
    pub has_used_rewriter: bool,
    pub default_dialect: &'a str,
    /// How many regions are open, and how many of those are isolated.
    pub depth: usize,
    pub isolated_depth: usize,
}

impl<'a> Current<'a> {
    pub(super) fn top(cx: &'a Context) -> Self {
        let def = &cx.op_defs()[0];
        Self {
            def,
            start: 0,
            loc: Loc::UNKNOWN,
            is_custom: false,
            has_used_rewriter: false,
            default_dialect: "builtin",
            depth: 0,
            isolated_depth: 0,
        }
    }
}

/// The names before an op's `=`, each with how many results it stands for.
type ResultNames<'a> = SmallVec<[(&'a str, u32); 1]>;

impl<'a> Parser<'a> {
    /// The definition of the op that is being read.
    #[inline]
    pub fn op_def(&self) -> &'a OpDef {
        self.current.def
    }

    /// Reads the bare name of an op.
    pub fn op_name(&mut self) -> Result<OpKind> {
        let (start, name) = (self.pos, self.keyword()?);
        if self.registered(name).is_none() && self.admit_unknown(name.split('.').next().unwrap_or_default()).is_err() {
            return Err(self.unknown_op(start, name, "op"));
        }
        Ok(self.cx.op_kind(name))
    }

    /// Reads an op, and appends it to `block`.
    pub(super) fn op(&mut self, block: BlockId) -> Result<()> {
        let mut names = ResultNames::new();
        let only_name = self.only_result_name();
        if only_name.is_none() && self.at("%") {
            self.result_names(&mut names)?;
        }
        self.current.loc = self.inline_loc_at(self.pos);
        let mut line = Line::new();
        let op = match self.repeated_op(block, &mut line)? {
            Some(op) => op,
            None => self.op_by_its_syntax(block, &line)?,
        };
        let mut results = self.scope.body.results(op);
        match (only_name, results.next()) {
            (Some(name), Some(first)) if results.len() == 0 => self.define(name, Binding { first, count: 1 }),
            (Some(name), _) => self.bind_results(op, &[(name, 1)]),
            (None, _) => self.bind_results(op, &names),
        }
    }

    /// Reads `%name = `, if it is next and spaced just so.
    #[inline(always)]
    fn only_result_name(&mut self) -> Option<&'a str> {
        if self.peek() != b'%' {
            return None;
        }
        let (start, end) = (self.pos, self.suffix_end(self.pos));
        if end == start + 1 || !self.text.as_bytes()[end..].starts_with(b" = ") {
            return None;
        }
        self.pos = self.skip_trivia(end + 3);
        Some(&self.text[start..end])
    }

    #[inline(never)]
    fn op_by_its_syntax(&mut self, block: BlockId, line: &Line) -> Result<OpId> {
        let (start, loc, is_custom) = (self.pos, self.current.loc, !self.at("\""));
        let def = if is_custom { self.custom_name()? } else { self.generic_name()? };
        self.current = Current { def, start, is_custom, has_used_rewriter: false, ..self.current };
        let mut new = NewOp::new(def.kind());
        if is_custom {
            self.custom_op(&mut new)?
        } else {
            self.generic_op(&mut new)?
        }
        let (next, expansion) = (self.pos, self.expansion);
        let (loc, end) = (self.trailing_location()?.unwrap_or(loc), Point::End(block));
        if !new.edges.is_empty() || !new.regions.is_empty() || new.inner.is_some() {
            return Ok(self.scope.body.create(end, new.loc(loc)));
        }
        let op = self.scope.body.create_plain(end, new.kind, &new.operands, &new.results, new.dict(self.cx), loc);
        self.remember(line, op, next, expansion);
        Ok(op)
    }

    /// Reads an op in generic form, with no names for its results. Gives the types of those, and a region that holds the
    /// op and a `terminator` that takes them.
    pub fn wrapped_op(&mut self, terminator: OpKind) -> Result<(RegionId, Vec<Type>)> {
        let (outer, start, def) = (self.current, self.pos, self.generic_name()?);
        let mut new = NewOp::new(def.kind()).loc(outer.loc);
        self.current = Current { def, start, is_custom: false, ..outer };
        self.generic_op(&mut new)?;
        self.current = outer;
        let (region, types, body) = (self.empty_region(), new.results.to_vec(), &mut self.scope.body);
        let end = Point::End(body.append_block(region, &[]));
        let op = body.create(end, new);
        let results: Vec<_> = body.results(op).collect();
        body.create(end, NewOp::new(terminator).operands(&results).loc(outer.loc));
        Ok((region, types))
    }

    #[inline(never)]
    fn result_names(&mut self, names: &mut ResultNames<'a>) -> Result<()> {
        self.separated(|p| {
            let name = p.prefixed(b'%', "valid ssa identifier")?;
            match if p.eat(":") { p.integer()? } else { 1 } {
                0 => return Err(p.error_at(p.pos_of(name), "expected named operation to have at least 1 result")),
                count => names.push((name, count)),
            }
            Ok(())
        })?;
        self.expect("=")
    }

    #[inline(never)]
    fn bind_results(&mut self, op: OpId, names: &[(&'a str, u32)]) -> Result<()> {
        let (defined, named) = (self.scope.body.results(op).len(), names.iter().map(|name| name.1 as usize).sum());
        if let Some(&(first, _)) = names.first().filter(|_| defined != named) {
            let message = match defined {
                0 => "cannot name an operation with no results".to_owned(),
                _ => format!("operation defines {defined} results but was provided {named} to bind"),
            };
            return Err(self.error_at(self.pos_of(first), message));
        }
        let mut index = 0;
        for &(name, count) in names {
            self.define(name, Binding { first: self.scope.body.result(op, index), count })?;
            index += count as usize;
        }
        Ok(())
    }

    #[inline]
    fn registered(&self, name: &str) -> Option<&'a OpDef> {
        self.cx.op_def(OpKind::named(name)).filter(|def| def.name() == name)
    }

    #[inline]
    fn custom_name(&mut self) -> Result<&'a OpDef> {
        let name = self.try_keyword().ok_or_else(|| self.expected("an operation"))?;
        let in_dialect = |dialect| self.registered(&[dialect, name].join("."));
        let def = self
            .registered(name)
            .or_else(|| in_dialect(self.current.default_dialect))
            .or_else(|| in_dialect("builtin"));
        def.ok_or_else(|| self.unknown_op(self.pos_of(name), name, "custom op"))
    }

    #[inline(never)]
    fn generic_name(&mut self) -> Result<&'a OpDef> {
        let (start, name) = (self.pos, self.string()?);
        if let Some(def) = self.registered(&name) {
            return Ok(def);
        } else if name.is_empty() || name.contains('\0') {
            return Err(self.error_at(start, "an operation name may be neither empty nor hold a NUL character"));
        } else if self.admit_unknown(name.split('.').next().unwrap_or_default()).is_err() {
            return Err(self.unknown_op(start, &name, "op"));
        }
        let index = self.cx.op_index(self.cx.op_kind(&name)).expect("a kind that was just made has a definition");
        Ok(self.cx.op_def_at(index))
    }

    #[cold]
    fn unknown_op(&self, pos: usize, name: &str, what: &str) -> Error {
        let dialect = name.split_once('.').map(|(dialect, _)| dialect);
        let is_whole = dialect.and_then(|dialect| self.cx.dialect(dialect)).is_some_and(|dialect| !dialect.partial);
        let mut message = format!("{what} '{name}' is unknown");
        match dialect.map(|dialect| self.admit_unknown(dialect)) {
            Some(Err(why)) if !is_whole => message += &format!(": {why}"),
            Some(Ok(())) => message += ": only its generic form passes through (mlir-opt --mlir-print-op-generic)",
            _ => {}
        }
        let full = if dialect.is_some() { name.to_owned() } else { format!("{}.{name}", self.current.default_dialect) };
        let nearest = nearest_name(&full, self.cx.op_defs().iter().map(OpDef::name));
        if let Some(nearest) =
            nearest.filter(|near| is_whole || (full.len() < 100 && strsim::osa_distance(&full, near) <= 3))
        {
            message += &format!("; did you mean '{nearest}'?");
        }
        self.error_at(pos, message)
    }

    #[inline]
    fn custom_op(&mut self, op: &mut NewOp) -> Result<()> {
        let (def, mut attrs) = (self.current.def, Entries::new());
        match (&def.compiled_syntax(self.cx).format, &def.declared().syntax.hooks) {
            (Some(format), _) => format.parse(self, op, &mut attrs)?,
            (None, Some((parse, _))) => {
                *op = parse(self, NewOp::new(def.kind()))?;
                attrs.extend_from_slice(op.attrs.entries(self.cx));
                for (name, value) in std::mem::take(&mut op.named) {
                    attrs.push((self.intern(Cow::Borrowed(name)), value));
                }
            }
            (None, None) => {
                let message = format!("'{}' has no custom syntax; write it in generic form", def.name());
                return Err(self.error_at(self.current.start, message));
            }
        }
        op.attrs = self.op_dict(&mut attrs);
        Ok(())
    }

    /// The dictionary of the current op, without the attributes that are at their default.
    #[inline]
    fn op_dict(&mut self, attrs: &mut Entries) -> Attr {
        if attrs.is_empty() {
            return Attr::EMPTY_DICT;
        }
        let defaults = &self.current.def.compiled_syntax(self.cx).implied;
        attrs.retain(|entry| !defaults.contains(entry));
        if let Some((derived, _)) = self.current.def.declared().syntax.derived_attr {
            attrs.retain(|entry| self.cx.str(entry.0) != derived);
        }
        self.dict_of(attrs)
    }

    #[inline(never)]
    fn generic_op(&mut self, op: &mut NewOp) -> Result<()> {
        let (cx, Current { def, start, .. }) = (self.cx, self.current);
        let operands = self.list("(", ")", Self::operand)?;
        if self.at("[") {
            self.delimited("[", "]", |p| p.label().map(|target| op.edges.push((target, SmallVec::new()))))?;
        }
        let mut attrs = Entries::new();
        if self.eat("<") {
            self.properties(&mut attrs)?;
        }
        if def.has(Traits::ISOLATED) {
            self.isolated_generic_region(op)?;
        } else if self.at("(") {
            self.delimited("(", ")", |p| p.region(&[]).map(|region| op.regions.push(region)))?;
        }
        attrs.extend_from_slice(self.attr_dict()?.entries(cx));
        self.expect(":")?;
        let (types_start, (inputs, results)) = (self.pos, self.function_type()?);
        if inputs.len() != operands.len() {
            let (count, plural) = (operands.len(), if operands.len() == 1 { "" } else { "s" });
            return Err(self.error_at(
                types_start,
                format_args!("expected {count} operand type{plural} but had {}", inputs.len()),
            ));
        }
        (op.operands, op.results) = (self.resolve_all(&operands, &inputs)?.into(), results.into());
        if !def.has(Traits::UNREGISTERED)
            && let Some(entry) = attrs.iter_mut().find(|entry| cx.str(entry.0) == OLD_OPERAND_SEGMENTS)
        {
            entry.0 = cx.name(OPERAND_SEGMENTS);
        }
        op.attrs = self.op_dict(&mut attrs);
        if !op.edges.is_empty() && segments::passes_arguments(def, def.compiled(cx)) {
            let message = format_args!("has operands and successors that do not fit it or its '{OPERAND_SEGMENTS}'");
            segments::distribute(cx, def, op)
                .ok_or_else(|| self.error_at(start, format_args!("'{}' op {message}", def.name())))?;
        }
        Ok(())
    }

    /// Reads what follows the `<` of an op's properties.
    fn properties(&mut self, attrs: &mut Entries) -> Result<()> {
        let (start, properties) = (self.pos, self.attr()?);
        match properties.kind(self.cx) {
            _ if self.current.def.has(Traits::UNREGISTERED) => attrs.push((self.intern(PROPERTIES.into()), properties)),
            AttrKind::Dict(entries) => attrs.extend_from_slice(entries),
            _ => return Err(self.error_at(start, "expected the properties to be a dictionary")),
        }
        self.expect(">")
    }

    fn isolated_generic_region(&mut self, op: &mut NewOp) -> Result<()> {
        let Current { def, start, .. } = self.current;
        if self.eat("(") {
            op.inner = Some(Box::new(self.isolated_region(&[])?));
            if !self.at(",") {
                return self.expect(")");
            }
        }
        Err(self.error_at(start, format_args!("'{}' op requires one region", def.name())))
    }
}
