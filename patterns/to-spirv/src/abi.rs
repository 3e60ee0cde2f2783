//! `--spirv-lower-abi-attrs`: a function with `spirv.entry_point_abi` becomes an entry point, whose arguments are
//! variables of the module.

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Name, NewOp, OpId, Point, Result, Rewriter, Traits, Type, Value};
use spirula_spirv::{
    Decoration, ExecutionMode, ExecutionModel, Member, PointerType, StorageClass, StructType, abi, attrs, keys, ops,
    types,
};

use crate::functions::signature;
use crate::gpu::{Binding, stated_binding, stated_size};

/// Lowers the entry points in the body of a `spirv.module`.
pub(crate) fn lower_abi(rw: &mut Rewriter) -> Result<()> {
    for function in rw.isolated_ops() {
        if let (ops::FUNC, Some(name), Some(_)) =
            (rw.kind(function), rw.symbol_name(function), rw.attr(function, abi::ENTRY_POINT_KEY))
        {
            let size =
                stated_size(rw, function).ok_or_else(|| rw.error(function, "needs a positive `workgroup_size`"))?;
            bind_arguments(rw, function, name)?;
            declare_entry_point(rw, function, name, size);
        }
    }
    Ok(())
}

fn bind_arguments(rw: &mut Rewriter, function: OpId, name: Name) -> Result<()> {
    let cx = rw.cx();
    let (inputs, results) = signature(rw.view(), function);
    let inputs = inputs.to_vec();
    if !results.is_empty() || rw.inner(function).is_none_or(|body| body.entry(body.root()).is_none()) {
        return Err(rw.error(function, "is an entry point, so it needs a body and can return nothing"));
    }
    let (coherent, mut variables) = (rw.inner(function).map(shared_buffers).unwrap_or_default(), Vec::new());
    let mut pushed = None;
    for (index, ty) in inputs.into_iter().enumerate() {
        let symbol = rw.fresh_symbol(&format!("{}_arg_{index}", cx.str(name)));
        let (variable, pointer) = variable_for(rw, ty, stated_binding(rw, function, index))
            .map_err(|why| rw.error(function, format_args!("cannot bind argument {index}: {why}")))?;
        if types::storage_class(cx, pointer) == Some(StorageClass::PushConstant)
            && let Some(first) = pushed.replace(index)
        {
            let why = format!("argument {first} is a push constant too, and Vulkan gives an entry point only one");
            return Err(rw.error(function, format_args!("cannot bind argument {index}: {why}")));
        }
        let variable = variable.attr(Decoration::Coherent.key(), coherent[index].then_some(Attr::UNIT));
        rw.before(function).build(variable.attr(keys::SYM_NAME, cx.string_attr(cx.str(symbol))));
        variables.push((symbol, pointer));
    }
    rw.enter(function, |body| {
        let Some(entry) = body.entry(body.root()) else { return };
        body.at(Point::Start(entry));
        for (arg, (symbol, pointer)) in body.args(entry).to_vec().into_iter().zip(variables) {
            let address = NewOp::new(ops::ADDRESS_OF).attr(keys::VARIABLE, cx.symbol_attr(symbol)).result(pointer);
            let (address, ty) = (body.value(address), body.ty(arg));
            let value = if ty == pointer { address } else { load_member(body, address, ty) };
            body.replace_uses(arg, value);
        }
        body.retain_args(entry, |_| false);
    });
    rw.set_attr(function, keys::FUNCTION_TYPE, cx.type_attr(cx.function_type(&[], &[])));
    rw.set_attr(function, keys::ARG_ATTRS, None);
    rw.set_attr(function, abi::ENTRY_POINT_KEY, None);
    Ok(())
}

/// For each argument, whether invocations may pass data through it: it is a buffer that is both read and written, in a
/// function that synchronizes.
fn shared_buffers(body: &Body) -> Vec<bool> {
    let synchronizes = body.walk().any(|op| body.attr(op, "memory_scope").is_some());
    let is_shared = |&arg: &Value| {
        let accesses = || body.users(arg).flat_map(|chain| body.results(chain)).flat_map(|slot| body.users(slot));
        synchronizes
            && types::storage_class(body.cx(), body.ty(arg)) == Some(StorageClass::StorageBuffer)
            && accesses().any(|op| body.kind(op) == ops::LOAD)
            && accesses().any(|op| body.kind(op) != ops::LOAD)
    };
    body.entry(body.root()).map_or(&[][..], |entry| body.args(entry)).iter().map(is_shared).collect()
}

/// The variable for an argument, which has no name yet, and its type. A value is the one member of a struct.
fn variable_for(body: &Body, ty: Type, stated: Option<Binding>) -> Result<(NewOp, Type), &'static str> {
    let cx = body.cx();
    let (set, binding, class) = stated.ok_or("it has no `spirv.interface_var_abi`")?;
    let class = types::storage_class(cx, ty).or(class).ok_or("a value needs a storage class")?;
    let wrapped = || StructType::get(cx, "", &[Member::new(ty).at(cx, 0)], Attr::EMPTY_DICT);
    let pointer = if PointerType::of(cx, ty).is_some() { ty } else { PointerType::get(cx, wrapped(), class) };
    let variable = NewOp::new(ops::GLOBAL_VARIABLE).attr(keys::TYPE, cx.type_attr(pointer));
    match class {
        StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant => Ok((
            variable.attr("descriptor_set", attrs::word(cx, set)).attr("binding", attrs::word(cx, binding)),
            pointer,
        )),
        StorageClass::PushConstant | StorageClass::Workgroup => Ok((variable, pointer)),
        _ => Err("the host cannot provide memory of its storage class"),
    }
}

fn load_member(rw: &mut Rewriter, address: Value, ty: Type) -> Value {
    let cx = rw.cx();
    let class = types::storage_class(cx, rw.ty(address)).unwrap_or(StorageClass::StorageBuffer);
    let first = rw.value(NewOp::new(ops::CONSTANT).attr(keys::VALUE, attrs::word(cx, 0)).result(Type::I32));
    let member = rw.emit(ops::ACCESS_CHAIN, &[address, first], PointerType::get(cx, ty, class));
    rw.emit(ops::LOAD, &[member], ty)
}

/// The input and output variables that a function uses, itself or through those that it calls.
fn interface(module: &Body, function: OpId) -> Vec<Attr> {
    let (cx, mut found, mut seen, mut pending) = (module.cx(), Vec::new(), FxHashSet::default(), vec![function]);
    while let Some(function) = pending.pop() {
        for name in module.referenced_symbols(function).into_iter().filter(|&name| seen.insert(name)) {
            let Some(op) = module.symbol(name) else { continue };
            pending.extend(module.has(op, Traits::FUNCTION).then_some(op));
            let class = module.attr(op, keys::TYPE).and_then(|ty| types::storage_class(cx, ty.as_type(cx)?));
            found.extend(
                matches!(class, Some(StorageClass::Input | StorageClass::Output)).then(|| cx.symbol_attr(name)),
            );
        }
    }
    found
}

fn declare_entry_point(rw: &mut Rewriter, function: OpId, name: Name, size: [u32; 3]) {
    let (cx, interface) = (rw.cx(), interface(rw, function));
    let naming = |kind| NewOp::new(kind).attr(keys::FN, cx.symbol_attr(name));
    let entry_point = naming(ops::ENTRY_POINT).attr("execution_model", ExecutionModel::GLCompute.attr(cx));
    rw.at(Point::After(function)).build(entry_point.attr("interface", cx.array_attr(&interface)));
    let mode = naming(ops::EXECUTION_MODE).attr("execution_mode", ExecutionMode::LocalSize.attr(cx));
    rw.build(mode.attr("values", attrs::words(cx, &size)));
}
