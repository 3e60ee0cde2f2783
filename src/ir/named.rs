//! Reads an op's operands, results, regions and attributes by the names that its signature gives them.

use super::Body;
use crate::{Name, OpId, RegionId, Type, Value};

/// Each of these panics on a name that the op's signature lacks, since that is a mistake in the caller.
///
/// ```
/// use spirula::{Context, Dialect, Module, NewOp, OpDef, OpKind, Type, builtin};
///
/// let load = OpDef::new("toy.load").signature("(buffer: any, indices: index*) {alignment: i64}");
/// let cx = Context::new([Dialect::new("toy").ops([load])]);
/// Module::new(&cx).edit(|rw| {
///     let [buffer, index] = [Type::I64, Type::INDEX].map(|ty| rw.emit(builtin::CAST, &[], ty));
///     let load = NewOp::new(OpKind::named("toy.load")).operands(&[buffer, index]);
///     let load = rw.build(load.attr("alignment", cx.int_attr(Type::I64, 16)));
///     assert_eq!(rw.named_operand(load, "buffer"), buffer);
///     assert_eq!(rw.operand_group(load, "indices"), [index]);
///     assert_eq!(rw.int_attr(load, "alignment"), Some(16));
/// });
/// ```
impl Body {
    /// The operands that the op's signature calls `name`; none, if the op does not fit its signature.
    pub fn operand_group(&self, op: OpId, name: &str) -> &[Value] {
        let signature = self.def(op).compiled(&self.cx);
        let index = self.position_of(op, "operand", name, signature.operands.iter().map(|group| &*group.name));
        let operands = self.operands(op);
        let ranges = signature.operand_ranges(&self.cx, self.attrs(op), operands.len());
        ranges.map_or(&[], |ranges| &operands[ranges[index].clone()])
    }

    /// The one operand called `name`. For an optional operand, take the first of [`operand_group`](Self::operand_group).
    pub fn named_operand(&self, op: OpId, name: &str) -> Value {
        match self.operand_group(op, name) {
            [operand] => *operand,
            group => panic!("`{}` has {} operands called `{name}`, not one", self.def(op).name(), group.len()),
        }
    }

    /// The region called `name`, or the first of a group of regions.
    pub fn named_region(&self, op: OpId, name: &str) -> RegionId {
        let regions = &self.def(op).compiled(&self.cx).regions;
        self.regions(op)[self.position_of(op, "region", name, regions.iter().map(|region| &*region.name))]
    }

    fn position_of<'a>(&self, op: OpId, part: &str, name: &str, mut names: impl Iterator<Item = &'a str>) -> usize {
        let position = names.position(|declared| declared == name);
        position.unwrap_or_else(|| panic!("`{}` has no {part} `{name}`", self.def(op).name()))
    }
}

/// Each of these gives `None` if the op lacks the attribute, or has one of another kind.
impl Body {
    /// The value of an integer attribute.
    pub fn int_attr(&self, op: OpId, name: &str) -> Option<i64> {
        self.attr(op, name)?.as_int(&self.cx)
    }

    /// The text of a string attribute.
    pub fn string_attr(&self, op: OpId, name: &str) -> Option<&str> {
        self.attr(op, name)?.as_str(&self.cx)
    }

    /// The type in a type attribute.
    pub fn type_attr(&self, op: OpId, name: &str) -> Option<Type> {
        self.attr(op, name)?.as_type(&self.cx)
    }

    /// The name in an attribute such as `@callee`.
    pub fn symbol_attr(&self, op: OpId, name: &str) -> Option<Name> {
        self.attr(op, name)?.as_symbol(&self.cx)
    }
}
