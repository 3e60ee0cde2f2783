//! What the lowerings read of a `spirv.module` and add to it, and how they refuse a kernel.

use std::fmt::Display;

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Context, Error, Name, NewOp, OpId, OpKind, Point, Result, Rewriter, Type, View};
use spirula_spirv::{
    Decoration, ExecutionModel, FunctionParameterAttribute, PointerType, StorageClass, attrs, grammar, keys, ops,
};

#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub entry_point: OpId,
    pub function: OpId,
    pub symbol: Name,
    pub name: Name,
}

impl Kernel {
    /// The entry points of one execution model.
    pub(crate) fn all(module: &Body, model: ExecutionModel) -> Result<Vec<Kernel>> {
        let cx = module.cx();
        let has_model = |&op: &OpId| module.attr(op, "execution_model") == Some(model.attr(cx));
        let kernel = |entry_point| {
            let symbol = module.attr(entry_point, keys::FN)?.as_symbol(cx)?;
            let function = module.symbol(symbol).filter(|&function| is_defined(module, function))?;
            let name = module.attr(entry_point, "name").and_then(|name| name.as_str(cx));
            Some(Kernel { entry_point, function, symbol, name: name.map_or(symbol, |name| cx.name(name)) })
        };
        let entry_points = ops_of(module, ops::ENTRY_POINT).into_iter().filter(has_model);
        entry_points.map(|op| kernel(op).ok_or_else(|| module.error(op, "names no function with a body"))).collect()
    }

    /// The error for an op, of this kernel or of a function that it calls, that Vulkan cannot express.
    pub(crate) fn refuse(&self, body: &Body, op: OpId, why: impl Display) -> Error {
        let kernel = body.cx().str(self.name);
        let instruction = body.def(op).name();
        Error::at(body.cx(), body.loc(op), format_args!("in kernel `{kernel}`: '{instruction}' op {why}"))
    }
}

pub(crate) fn is_defined(module: &Body, function: OpId) -> bool {
    module.inner(function).is_some_and(|body| body.entry(body.root()).is_some())
}

pub(crate) fn ops_of(body: &Body, kind: OpKind) -> Vec<OpId> {
    body.walk().filter(|&op| body.kind(op) == kind).collect()
}

/// The module-level op that an attribute of `op` names.
pub(crate) fn named_by<'a>(view: View<'a>, op: OpId, key: &str) -> Option<(&'a Body, OpId)> {
    view.resolve(view.attr(op, key)?)
}

pub(crate) fn symbol_of(module: &Body, op: OpId) -> &str {
    module.symbol_name(op).map_or("", |name| module.cx().str(name))
}

/// The type of a global variable's address.
pub(crate) fn global_type(module: &Body, global: OpId) -> Option<PointerType> {
    PointerType::of(module.cx(), module.attr(global, keys::TYPE)?.as_type(module.cx())?)
}

/// Adds an op to the module, before the function or other op `user`, under a free name like `wanted`.
pub(crate) fn declare(module: &mut Rewriter, user: OpId, wanted: &str, new: NewOp) -> Name {
    let cx = module.cx();
    let name = module.fresh_symbol(wanted);
    let new = new.attr(keys::SYM_NAME, cx.string_attr(cx.str(name))).loc(module.loc(user));
    module.create(Point::Before(user), new);
    name
}

/// A global variable without a name yet, and the type of its address.
pub(crate) fn global_variable(cx: &Context, content: Type, class: StorageClass) -> (NewOp, Type) {
    let ty = PointerType::get(cx, content, class);
    (NewOp::new(ops::GLOBAL_VARIABLE).attr(keys::TYPE, cx.type_attr(ty)), ty)
}

pub(crate) fn bound(cx: &Context, variable: NewOp, [set, binding]: [u32; 2]) -> NewOp {
    variable.attr("descriptor_set", attrs::word(cx, set)).attr("binding", attrs::word(cx, binding))
}

/// The highest descriptor set that a variable is in.
pub(crate) fn last_set(module: &Body) -> Option<u32> {
    module.walk().filter_map(|op| Decoration::DescriptorSet.word_in(module.cx(), module.attrs(op))).max()
}

/// A 32-bit specialization constant.
pub(crate) fn spec_constant(cx: &Context, id: u32, default: u32) -> NewOp {
    NewOp::new(ops::SPEC_CONSTANT).attr("default_value", attrs::word(cx, default)).attr("spec_id", attrs::word(cx, id))
}

/// A 32-bit specialization constant that is computed from two numbers or references to constants.
pub(crate) fn spec_constant_op(cx: &Context, kind: OpKind, operands: [Attr; 2]) -> NewOp {
    let opcode = grammar::instruction(kind).map_or(0, |row| row.opcode);
    NewOp::new(ops::SPEC_CONSTANT_OP)
        .attr(keys::TYPE, cx.type_attr(Type::I32))
        .attr("opcode", cx.dialect_attr(attrs::OPCODE, &[spirula::Param::Int(opcode.into())]))
        .attr(keys::ARGUMENTS, cx.array_attr(&operands))
}

/// The names and decorations of a function's parameter.
pub(crate) fn parameter_attrs(module: &Body, function: OpId, index: usize) -> Attr {
    let all = module.attr(function, keys::ARG_ATTRS).and_then(|all| all.as_array(module.cx()));
    all.and_then(|all| all.get(index).copied()).unwrap_or(Attr::EMPTY_DICT)
}

/// The `Alignment` in a parameter's or a variable's dictionary.
pub(crate) fn stated_alignment(cx: &Context, dictionary: Attr) -> Option<u64> {
    let stated = dictionary.get(cx, "spirv.alignment").or_else(|| dictionary.get(cx, "alignment"))?;
    attrs::as_word(cx, stated).filter(|alignment| alignment.is_power_of_two()).map(u64::from)
}

/// Whether a parameter's dictionary has this `FuncParamAttr`.
pub(crate) fn has_attribute(cx: &Context, parameter: Attr, attribute: FunctionParameterAttribute) -> bool {
    let Some(given) = parameter.get(cx, "spirv.func_param_attr") else { return false };
    let wanted = attribute.attr(cx);
    given == wanted || given.as_array(cx).is_some_and(|all| all.contains(&wanted))
}

/// Whether a parameter points to a struct that is passed by value.
pub(crate) fn is_by_value(cx: &Context, parameter: Attr) -> bool {
    has_attribute(cx, parameter, FunctionParameterAttribute::ByVal)
}

/// Gives a function the type of its entry block's arguments, and no results.
pub(crate) fn retype_kernel(module: &mut Rewriter, function: OpId) {
    let body = module.inner(function).expect("a kernel has a body");
    let inputs = body.types_of(body.parameters());
    let ty = module.cx().type_attr(module.cx().function_type(&inputs, &[]));
    module.set_attr(function, keys::FUNCTION_TYPE, ty);
}

/// Erases the symbols that `is_chosen` picks, unless something refers to them.
pub(crate) fn erase_unused(module: &mut Body, is_chosen: impl Fn(&Body, OpId) -> bool) {
    let mut chosen: Vec<OpId> = module.walk().filter(|&op| is_chosen(module, op)).collect();
    if !chosen.is_empty() {
        let used: FxHashSet<Name> = module.walk().flat_map(|op| module.referenced_symbols(op)).collect();
        chosen.retain(|&op| module.symbol_name(op).is_some_and(|name| !used.contains(&name)));
        chosen.into_iter().for_each(|op| module.erase(op));
    }
}
