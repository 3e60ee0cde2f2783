//! What the machine asks of the ops that it matches. The IR answers here, and the e-graph in its own module.

use crate::analysis::known_bits::KnownBits;
use crate::convert::{Converter, only_type};
use crate::rules::machine::plan::Types;
use crate::rules::parts::scalar;
use crate::rules::term::Term;
use crate::{Attr, Body, Context, OpId, OpKind, Refusal, Type, Value, View, eval};

pub(crate) trait OpGraph {
    /// The body that is being rewritten. In an e-graph, handles do not refer to it.
    fn view(&self) -> View<'_>;
    /// How many ops of `kind` give `value`, as their one result or as the result with that index.
    fn definitions(&self, value: Value, kind: OpKind, result: Option<u32>) -> usize;
    /// One of those.
    fn definition(&self, value: Value, kind: OpKind, index: usize) -> OpId;
    fn defining_op(&self, value: Value) -> Option<OpId>;
    fn kind(&self, op: OpId) -> OpKind;
    fn attrs(&self, op: OpId) -> Attr;
    fn push_operands(&self, op: OpId, output: &mut Vec<Term>);
    fn operand_count(&self, op: OpId) -> usize;
    fn operand(&self, op: OpId, index: usize) -> Value;
    fn result_count(&self, op: OpId) -> usize;
    fn result(&self, op: OpId, index: usize) -> Value;
    fn ty(&self, value: Value) -> Type;
    fn constant(&self, value: Value) -> Option<eval::Datum>;
    fn known_bits(&self, value: Value) -> Option<KnownBits>;
    fn has_one_use(&self, value: Value) -> bool;
    fn is_unused(&self, value: Value) -> bool;
    /// Whether replacing `op` by something that reads `value` would make a cycle.
    fn is_result_of(&self, value: Value, op: OpId) -> bool;
    fn describe(&self, value: Value) -> String;

    /// Whether handles refer to [`view`](Self::view).
    fn holds_real_ops(&self) -> bool {
        true
    }

    /// A matched value or op as a native must be given it: with a handle into [`view`](Self::view).
    fn in_ir(&self, term: &Term) -> Option<Term> {
        Some(term.clone())
    }

    fn scalar(&self, value: Value) -> Option<Term> {
        scalar(self.constant(value)?)
    }

    fn converted_type(&self, ty: Type) -> Result<Type, Refusal> {
        Ok(ty)
    }

    /// The type of what stands for `value` after the conversion.
    fn converted_type_of(&self, value: Value) -> Result<Type, Refusal> {
        self.converted_type(self.ty(value))
    }

    /// The same two where there may be any number.
    fn converted_types(&self, ty: Type) -> Result<Types, Refusal> {
        Ok(Types::from_slice(&[ty]))
    }

    fn converted_types_of(&self, value: Value) -> Result<Types, Refusal> {
        self.converted_types(self.ty(value))
    }

    fn index_width(&self) -> u32 {
        eval::DEFAULT_INDEX_WIDTH
    }
}

/// What types and values become in a conversion.
pub(crate) trait Converting {
    fn types(&self, ty: Type) -> Result<Types, Refusal>;

    fn one_type(&self, cx: &Context, ty: Type) -> Result<Type, Refusal> {
        only_type(cx, ty, &self.types(ty)?)
    }

    fn types_of(&self, body: &Body, value: Value) -> Result<Types, Refusal> {
        self.types(body.ty(value))
    }

    fn one_type_of(&self, body: &Body, value: Value) -> Result<Type, Refusal> {
        self.one_type(body.cx(), body.ty(value))
    }
}

impl Converting for Converter<'_, '_> {
    fn types(&self, ty: Type) -> Result<Types, Refusal> {
        self.converted_types(ty)
    }

    fn one_type(&self, _: &Context, ty: Type) -> Result<Type, Refusal> {
        self.converted_type(ty)
    }

    fn types_of(&self, _: &Body, value: Value) -> Result<Types, Refusal> {
        self.converted_types_of(value)
    }

    fn one_type_of(&self, _: &Body, value: Value) -> Result<Type, Refusal> {
        self.converted_type_of(value)
    }
}

/// A body, and the conversion that is under way in it.
pub(crate) struct Ir<'a> {
    pub view: View<'a>,
    pub converter: Option<&'a dyn Converting>,
}

impl OpGraph for Ir<'_> {
    fn view(&self) -> View<'_> {
        self.view
    }

    fn definitions(&self, value: Value, kind: OpKind, result: Option<u32>) -> usize {
        let Some((op, index)) = self.view.as_result(value).filter(|&(op, _)| self.view.kind(op) == kind) else {
            return 0;
        };
        usize::from(result.map_or_else(|| self.result_count(op) == 1, |wanted| wanted as usize == index))
    }

    fn definition(&self, value: Value, _: OpKind, _: usize) -> OpId {
        self.view.defining_op(value).expect("only a value that has a definition is asked for it")
    }

    fn defining_op(&self, value: Value) -> Option<OpId> {
        self.view.defining_op(value)
    }

    fn kind(&self, op: OpId) -> OpKind {
        self.view.kind(op)
    }

    fn attrs(&self, op: OpId) -> Attr {
        self.view.attrs(op)
    }

    fn push_operands(&self, op: OpId, output: &mut Vec<Term>) {
        output.extend(self.view.operands(op).iter().map(|&value| Term::Value(value)));
    }

    fn operand_count(&self, op: OpId) -> usize {
        self.view.operands(op).len()
    }

    fn operand(&self, op: OpId, index: usize) -> Value {
        self.view.operand(op, index)
    }

    fn result_count(&self, op: OpId) -> usize {
        self.view.results(op).len()
    }

    fn result(&self, op: OpId, index: usize) -> Value {
        self.view.result(op, index)
    }

    fn ty(&self, value: Value) -> Type {
        self.view.ty(value)
    }

    fn constant(&self, value: Value) -> Option<eval::Datum> {
        eval::constant(&self.view, value)
    }

    fn scalar(&self, value: Value) -> Option<Term> {
        scalar(eval::scalar_constant(&self.view, value)?)
    }

    fn known_bits(&self, value: Value) -> Option<KnownBits> {
        KnownBits::of(&self.view, value)
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.view.only_use(value).is_some()
    }

    fn is_unused(&self, value: Value) -> bool {
        !self.view.has_uses(value)
    }

    fn is_result_of(&self, value: Value, op: OpId) -> bool {
        self.view.defining_op(value) == Some(op)
    }

    fn describe(&self, value: Value) -> String {
        describe(self.view, value)
    }

    fn converted_type(&self, ty: Type) -> Result<Type, Refusal> {
        self.converter.map_or(Ok(ty), |converter| converter.one_type(self.view.cx(), ty))
    }

    fn converted_type_of(&self, value: Value) -> Result<Type, Refusal> {
        self.converter.map_or(Ok(self.ty(value)), |converter| converter.one_type_of(&self.view, value))
    }

    fn converted_types(&self, ty: Type) -> Result<Types, Refusal> {
        self.converter.map_or_else(|| Ok(Types::from_slice(&[ty])), |converter| converter.types(ty))
    }

    fn converted_types_of(&self, value: Value) -> Result<Types, Refusal> {
        match self.converter {
            Some(converter) => converter.types_of(&self.view, value),
            None => self.converted_types(self.ty(value)),
        }
    }
}

/// An op as an explanation names it.
pub(super) fn describe_op(view: View, op: OpId) -> String {
    let name = view.def(op).name();
    match view.loc(op).first_range(view.cx()) {
        Some((_, start, _)) => format!("`{name}` on line {}", start.line),
        None => format!("`{name}`"),
    }
}

/// A value as an explanation names it.
pub(crate) fn describe(view: View, value: Value) -> String {
    let cx = view.cx();
    let ty = cx.display(view.ty(value));
    let constant = eval::scalar_constant(&view, value).and_then(|constant| constant.to_attr(cx, view.ty(value)));
    if let Some(constant) = constant {
        format!("the constant {}", cx.display(constant))
    } else if let Some(op) = view.defining_op(value) {
        format!("the {ty} from {}", describe_op(view, op))
    } else if let Some((_, index)) = view.as_arg(value) {
        format!("the {ty} block argument #{index}")
    } else {
        format!("a value of type {ty}")
    }
}
