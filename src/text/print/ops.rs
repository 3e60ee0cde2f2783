//! Writes one op, in custom form if that can spell it, and else in generic form.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Item, Names, Printer};
use crate::ir::PROPERTIES;
use crate::ops::OPERAND_SEGMENTS;
use crate::text::segments;
use crate::text::syntax::{Compiled, fits};
use crate::{Attr, Body, Name, OpDef, OpId, Traits, Value, View};

/// The op that is being written, and what holds for it from the ops around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Current<'a> {
    pub def: Option<&'a OpDef>,
    pub is_custom: bool,
    pub default_dialect: &'a str,
    /// How many regions are open.
    pub depth: usize,
}

type Entries = SmallVec<[(Name, Attr); 8]>;

impl<'a> Printer<'a> {
    pub(super) fn outermost_op(&mut self, view: View<'_>, op: OpId) {
        self.names = Arc::new(Names::of(&view, self.file.options.generic));
        self.current.default_dialect = "builtin";
        self.op(view, op);
    }

    pub(super) fn op(&mut self, view: View<'_>, op: OpId) {
        if self.file.options.debug_info {
            self.note(Item::Loc(view.loc(op)), true);
        }
        self.result_names(&view, op);
        self.repeated_or_bare_op(view, op);
        self.op_location(view.loc(op));
    }

    /// Writes an op without the names of its results and without its location.
    pub(super) fn bare_op(&mut self, view: View<'_>, op: OpId) {
        let def = self.cx.op_def_at(view.def_index(op) as u32);
        let (length, roots, resources) = (self.length(), self.findings.roots.len(), self.findings.resources.len());
        (self.current.def, self.current.is_custom) = (Some(def), true);
        if self.file.options.generic || self.custom_op(view, op, def).is_none() {
            self.retract(length);
            self.repeats.named.iter_mut().for_each(Vec::clear);
            self.findings.roots.truncate(roots);
            self.findings.resources.truncate(resources);
            self.current.is_custom = false;
            self.generic_op(view, op, def);
        }
        self.inner_names = None;
    }

    #[inline]
    fn result_names(&mut self, body: &Body, op: OpId) {
        let results = body.results(op);
        if results.len() == 0 {
            return;
        }
        for (index, value) in results.enumerate() {
            let (name, group) = (self.names.value(value), self.names.group(value));
            if group > 0 && index > 0 {
                self.out.push_str(", ");
            }
            match group {
                0 => {}
                1 => self.out.push_str(name),
                _ => {
                    self.out.push_str(name.trim_end_matches("#0"));
                    self.text(":").integer(group);
                }
            }
        }
        self.text(" = ");
    }

    #[inline]
    fn custom_op(&mut self, view: View<'_>, op: OpId, def: &OpDef) -> Option<()> {
        let (Compiled { format, short_name, defaults, .. }, signature) =
            (def.compiled_syntax(self.cx), def.compiled(self.cx));
        ((format.is_some() || def.declared().syntax.hooks.is_some()) && fits(&view, op, signature)).then_some(())?;
        match short_name {
            Some((dialect, short)) if **dialect == *self.current.default_dialect => self.text(short),
            _ => self.text(def.name()),
        };
        match format {
            Some(format) => format.print(self, view, op, signature, defaults),
            None => def.declared().syntax.hooks.as_ref()?.1(self, view, op),
        }
    }

    /// Writes an op that has no regions in generic form, without the names of its results.
    pub fn wrapped_op(&mut self, view: View<'_>, op: OpId) -> Option<()> {
        let is_leaf = view.regions(op).is_empty() && view.inner(op).is_none();
        is_leaf.then(|| self.generic_op(view, op, view.body().def(op)))
    }

    /// Like [`wrapped_op`](Self::wrapped_op), but in the op's custom form, with its dialect's prefix.
    pub fn unnamed_op(&mut self, view: View<'_>, op: OpId) -> Option<()> {
        if !view.regions(op).is_empty() || view.inner(op).is_some() {
            return None;
        }
        let outer = self.current;
        self.current.default_dialect = "";
        self.bare_op(view, op);
        self.current = outer;
        Some(())
    }

    #[inline(never)]
    fn generic_op(&mut self, view: View<'_>, op: OpId, def: &OpDef) {
        let (properties, attrs) = self.split_attrs(&view, op, def);
        self.string(def.name()).text("(").separated(view.inputs(op), |p, value| _ = p.value(value)).text(")");
        if !view.edges(op).is_empty() {
            self.text("[").separated(view.edges(op), |p, &edge| _ = p.block_name(view.target(edge))).text("]");
        }
        // MLIR looks for aliases in an op's regions first, then in its types, and last in all its attributes by name.
        let roots = self.findings.roots.len();
        if let Some(opaque) = view.attr(op, PROPERTIES) {
            self.unsearched(|p| _ = p.text(" <").attr(opaque).text(">"));
        } else if !properties.is_empty() {
            self.text(" <").dict(properties.iter().copied()).text(">");
        }
        let mut late = self.findings.roots.split_off(roots);
        self.generic_regions(view, op);
        let roots = self.findings.roots.len();
        if !attrs.is_empty() {
            self.text(" ").dict(attrs.iter().copied());
        }
        late.extend(self.findings.roots.drain(roots..));
        if late.len() > 1 && !properties.is_empty() {
            let mut all: Entries = properties.iter().chain(&attrs).copied().collect();
            all.sort_by_key(|entry| self.cx.str(entry.0));
            let entries = all.iter().enumerate().rev();
            let places: FxHashMap<_, _> =
                entries.map(|(place, entry)| (Item::Attr(entry.1).normalized(self.cx), place)).collect();
            late.sort_by_key(|root| places.get(&root.0));
        }
        let ty = |value| view.ty(value);
        self.text(" : ").functional_type(view.inputs(op).map(ty), view.results(op).map(ty));
        self.findings.roots.append(&mut late);
    }

    /// The op's properties, with those that the IR leaves out, and its other attributes.
    fn split_attrs(&self, body: &Body, op: OpId, def: &OpDef) -> (Entries, Entries) {
        let (cx, signature) = (self.cx, def.compiled(self.cx));
        let is_property = |&(key, _): &(Name, Attr)| {
            signature.attrs.iter().any(|decl| decl.name == key)
                || (signature.segmented && cx.str(key) == OPERAND_SEGMENTS)
        };
        let entries = body.attrs(op).entries(cx).iter().copied().filter(|entry| cx.str(entry.0) != PROPERTIES);
        let (held, mut attrs): (Entries, Entries) = entries.partition(is_property);
        if let Some((name, derive)) = def.declared().syntax.derived_attr {
            attrs.extend(derive(body, op).map(|value| (cx.name(name), value)));
            attrs.sort_by_key(|entry| cx.str(entry.0));
        }
        let counts = segments::passes_arguments(def, signature).then(|| segments::describe(body, op)).flatten();
        let mut properties: Entries = counts.into_iter().flatten().map(|(key, value)| (cx.name(key), value)).collect();
        properties.extend(held.into_iter().chain(def.compiled_syntax(cx).implied.iter().copied()));
        properties.sort_by_key(|entry| cx.str(entry.0));
        properties.dedup_by_key(|entry| entry.0);
        (properties, attrs)
    }

    fn generic_regions(&mut self, view: View<'_>, op: OpId) {
        if view.has(op, Traits::ISOLATED) {
            self.text(" (").inside(view, op, |p, inner| {
                p.region(inner, inner.root(), true);
                Some(())
            });
            self.text(")");
        } else if !view.regions(op).is_empty() {
            self.text(" (").separated(view.regions(op), |p, &region| _ = p.region(view, region, true)).text(")");
        }
    }

    /// Writes a space and the entries of `dict` that are not `elided`, unless there are none.
    pub fn attr_dict(&mut self, dict: Attr, elided: &[&str]) -> &mut Self {
        let cx = self.cx;
        self.optional_dict(" ", dict, |(key, _)| elided.contains(&cx.str(key)))
    }

    /// As [`attr_dict`](Self::attr_dict), after the word `attributes`.
    pub fn attr_dict_with_keyword(&mut self, dict: Attr, elided: &[&str]) -> &mut Self {
        let cx = self.cx;
        self.optional_dict(" attributes ", dict, |(key, _)| elided.contains(&cx.str(key)))
    }

    #[inline]
    pub(in crate::text) fn optional_dict(
        &mut self,
        before: &str,
        dict: Attr,
        is_elided: impl Fn((Name, Attr)) -> bool,
    ) -> &mut Self {
        let mut kept = dict.entries(self.cx).iter().copied().filter(|&entry| !is_elided(entry)).peekable();
        if kept.peek().is_some() { self.text(before).dict(kept) } else { self }
    }

    /// Writes the name of a value.
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        if let Some(named) = &mut self.repeats.named {
            named.push((self.out.len(), value));
        }
        self.out.push_str(self.names.value(value));
        self
    }

    /// Writes the names of values with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        match *values {
            [only] => self.value(only),
            _ => self.separated(values, |p, &value| _ = p.value(value)),
        }
    }

    /// Writes the types of values with commas between them.
    pub fn value_types(&mut self, body: &Body, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.types(values.into_iter().map(|value| body.ty(value)))
    }

    /// Writes `%a, %b : i32, f32`, or nothing for no values.
    pub fn typed_values(&mut self, body: &Body, values: &[Value]) -> &mut Self {
        if values.is_empty() { self } else { self.values(values).text(" : ").value_types(body, values.iter().copied()) }
    }
}
