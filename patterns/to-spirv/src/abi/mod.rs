//! `--spirv-lower-abi-attrs`: a function with `spirv.entry_point_abi` becomes an entry point, whose arguments are
//! variables of the module.
//!
//! `--emit=layout` finds the arguments by the names that they get here. A variable is `KERNEL_arg_N`. Arguments that
//! share a block are members of `KERNEL_push_constants` or `KERNEL_shapes`, named `argN` or as [`SHAPE_KEY`] says.

mod memory_model;
mod sharing;

use rustc_hash::FxHashSet;
use spirula::{Attr, Body, Context, Name, NewOp, OpId, Point, Result, Rewriter, Traits, Type};
use spirula_spirv::{
    Decoration, ExecutionMode, ExecutionModel, Member, PointerType, StorageClass, StructType, abi, attrs, build, keys,
    ops, types,
};

use crate::functions::{argument_attr, signature};
use crate::gpu::{Binding, stated_binding, stated_size};
use crate::limits;

/// Marks an argument that is a dynamic size, stride or offset of another. Its value is a name such as `arg0.size1`.
pub(crate) const SHAPE_KEY: &str = "spirula.shape";
/// Marks an argument that shows the buffer of another with another type. Its value is the other's index.
pub(crate) const TWIN_KEY: &str = "spirula.twin_of";
/// Marks an argument that overlaps no other.
pub(crate) const NOALIAS_KEY: &str = "llvm.noalias";

/// The bytes of push constants that every Vulkan device has.
const PUSH_CONSTANT_BYTES: u64 = 128;

struct Argument<'a> {
    index: usize,
    /// The index of the source's argument that it stands for.
    ordinal: usize,
    ty: Type,
    binding: Binding,
    class: StorageClass,
    is_noalias: bool,
    /// The value of its [`SHAPE_KEY`].
    shape: Option<&'a str>,
}

impl<'a> Argument<'a> {
    fn new(module: &Rewriter<'a>, function: OpId, index: usize, ty: Type) -> Result<Self, &'static str> {
        let cx = module.cx();
        let binding = stated_binding(module, function, index).ok_or("it has no `spirv.interface_var_abi`")?;
        let class = types::storage_class(cx, ty).or(binding.class).ok_or("a value needs a storage class")?;
        if !has_descriptor(class) && !matches!(class, StorageClass::PushConstant | StorageClass::Workgroup) {
            return Err("the host cannot provide memory of its storage class");
        }
        let is_noalias = argument_attr(module, function, index, NOALIAS_KEY).is_some();
        let shape = argument_attr(module, function, index, SHAPE_KEY).and_then(|name| name.as_str(cx));
        let original = argument_attr(module, function, index, TWIN_KEY).and_then(|index| attrs::as_word(cx, index));
        let ordinal = original.map_or(index, |original| original as usize);
        Ok(Self { index, ordinal, ty, binding, class, is_noalias, shape })
    }

    /// Its descriptor set and binding.
    fn slot(&self) -> (u32, u32) {
        (self.binding.set, self.binding.number)
    }

    /// The type of what the host provides.
    fn content(&self, cx: &Context) -> Type {
        PointerType::of(cx, self.ty).map_or(self.ty, PointerType::pointee)
    }
}

fn has_descriptor(class: StorageClass) -> bool {
    matches!(class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant)
}

/// Where an argument is: a variable, or a member of one.
#[derive(Clone, Copy)]
struct Place {
    variable: Name,
    pointer: Type,
    member: Option<usize>,
}

/// Lowers the entry points in the body of a `spirv.module`.
pub(crate) fn lower_abi(rw: &mut Rewriter) -> Result<()> {
    let mut has_lowered = false;
    for function in rw.isolated_ops() {
        let is_entry_point = rw.kind(function) == ops::FUNC && rw.attr(function, abi::ENTRY_POINT_KEY).is_some();
        if let Some(name) = rw.symbol_name(function).filter(|_| is_entry_point) {
            EntryPoint { rw, function, name, resources: Vec::new() }.lower()?;
            has_lowered = true;
        }
    }
    if has_lowered {
        memory_model::upgrade(rw);
    }
    Ok(())
}

struct EntryPoint<'r, 'a> {
    rw: &'r mut Rewriter<'a>,
    function: OpId,
    name: Name,
    /// The variables that were declared for the host to fill.
    resources: Vec<limits::Resource>,
}

impl<'a> EntryPoint<'_, 'a> {
    fn lower(mut self) -> Result<()> {
        let cx = self.rw.cx();
        let function = self.function;
        let size = stated_size(self.rw, function);
        let size = size.ok_or_else(|| self.rw.error(function, "needs a positive `workgroup_size`"))?;
        let arguments = self.arguments()?;
        let places = self.declare_variables(&arguments)?;
        self.rw.enter(function, |body| read_arguments(body, &places));

        let variables = used_variables(self.rw, function);
        let in_workgroup = variables.iter().filter(|(_, pointer)| pointer.storage_class() == StorageClass::Workgroup);
        let in_workgroup = Vec::from_iter(in_workgroup.map(|(_, pointer)| pointer.pointee()));
        limits::check_entry_point(self.rw.view(), function, size, &in_workgroup)?;
        limits::check_resources(self.rw.view(), function, &self.resources)?;

        self.rw.set_attr(function, keys::FUNCTION_TYPE, cx.type_attr(cx.function_type(&[], &[])));
        self.rw.set_attr(function, keys::ARG_ATTRS, None);
        self.rw.set_attr(function, abi::ENTRY_POINT_KEY, None);

        let is_interface = |class| matches!(class, StorageClass::Input | StorageClass::Output);
        let interface = variables.iter().filter(|(_, pointer)| is_interface(pointer.storage_class()));
        let interface: Vec<Attr> = interface.map(|&(name, _)| cx.symbol_attr(name)).collect();
        let naming = |kind| NewOp::new(kind).attr(keys::FN, cx.symbol_attr(self.name));
        let entry_point = naming(ops::ENTRY_POINT).attr("execution_model", ExecutionModel::GLCompute.attr(cx));
        let mode = naming(ops::EXECUTION_MODE).attr("execution_mode", ExecutionMode::LocalSize.attr(cx));
        self.rw.at(Point::After(function)).build(entry_point.attr("interface", cx.array_attr(&interface)));
        self.rw.build(mode.attr("values", attrs::words(cx, &size)));
        Ok(())
    }

    fn arguments(&self) -> Result<Vec<Argument<'a>>> {
        let rw = &*self.rw;
        let (inputs, results) = signature(rw.view(), self.function);
        if !results.is_empty() || rw.inner(self.function).is_none_or(|body| body.entry(body.root()).is_none()) {
            return Err(rw.error(self.function, "is an entry point, so it needs a body and can return nothing"));
        }
        let argument = |(index, &ty): (usize, &Type)| {
            Argument::new(rw, self.function, index, ty)
                .map_err(|why| rw.error(self.function, format_args!("cannot bind argument {index}: {why}")))
        };
        inputs.iter().enumerate().map(argument).collect()
    }

    /// Gives the place of each argument. An entry point may use only one block of push constants, so several share it.
    fn declare_variables(&mut self, arguments: &[Argument]) -> Result<Vec<Place>> {
        let mut pushed: Vec<&Argument> =
            arguments.iter().filter(|arg| arg.class == StorageClass::PushConstant).collect();
        let (_, pushed_bytes) = self.offsets(&pushed)?;
        let mut spilled = Vec::new();
        if pushed_bytes > PUSH_CONSTANT_BYTES {
            (spilled, pushed) = pushed.into_iter().partition(|arg| arg.shape.is_some());
        }
        if matches!(pushed[..], [only] if only.shape.is_none()) {
            pushed.clear();
        }

        let mut places = vec![None; arguments.len()];
        let bound = arguments.iter().filter(|arg| has_descriptor(arg.class) && arg.binding.set == 0);
        let next_binding = bound.map(|arg| arg.binding.number.saturating_add(1)).max().unwrap_or(0);
        self.declare_block("push_constants", &pushed, None, &mut places)?;
        self.declare_block("shapes", &spilled, Some((0, next_binding)), &mut places)?;

        let sharing = self.rw.inner(self.function).map(|body| sharing::analyse(body, arguments)).unwrap_or_default();
        let mut place = |argument: &Argument| {
            places[argument.index].unwrap_or_else(|| self.declare_argument(argument, sharing[argument.index]))
        };
        Ok(arguments.iter().map(&mut place).collect())
    }

    /// Where these arguments lie in one block, and where the last one ends.
    fn offsets(&self, arguments: &[&Argument]) -> Result<(Vec<u64>, u64)> {
        let cx = self.rw.cx();
        spirula_layout::std430_offsets(cx, arguments.iter().map(|argument| argument.content(cx)))
            .map_err(|why| self.rw.error(self.function, format_args!("cannot lay out a push constant: {why}")))
    }

    /// Declares one variable for several arguments: the storage buffer at `slot`, or else the push constants.
    fn declare_block(
        &mut self,
        suffix: &str,
        arguments: &[&Argument],
        slot: Option<(u32, u32)>,
        places: &mut [Option<Place>],
    ) -> Result<()> {
        if arguments.is_empty() {
            return Ok(());
        }
        let cx = self.rw.cx();
        let (offsets, _) = self.offsets(arguments)?;
        let mut members = Vec::new();
        for (argument, offset) in arguments.iter().zip(offsets) {
            let offset =
                u32::try_from(offset).map_err(|_| self.rw.error(self.function, "has over 4 GiB of push constants"))?;
            let name = argument.shape.map_or_else(|| format!("arg{}", argument.index), str::to_owned);
            members.push(Member::new(argument.content(cx)).at(cx, offset).named(cx, &name));
        }
        let class = if slot.is_some() { StorageClass::StorageBuffer } else { StorageClass::PushConstant };
        let pointer = PointerType::get(cx, StructType::get(cx, "", &members, Attr::EMPTY_DICT), class);
        let variable = self.declare(suffix, pointer, slot, NewOp::new(ops::GLOBAL_VARIABLE));
        for (member, argument) in arguments.iter().enumerate() {
            places[argument.index] = Some(Place { variable, pointer, member: Some(member) });
        }
        Ok(())
    }

    /// Declares the variable of one argument. A value becomes the only member of a struct.
    fn declare_argument(&mut self, argument: &Argument, sharing: sharing::Sharing) -> Place {
        let cx = self.rw.cx();
        let (pointer, member) = if PointerType::of(cx, argument.ty).is_some() {
            (argument.ty, None)
        } else {
            let block = StructType::get(cx, "", &[Member::new(argument.ty).at(cx, 0)], Attr::EMPTY_DICT);
            (PointerType::get(cx, block, argument.class), Some(0))
        };
        let new = NewOp::new(ops::GLOBAL_VARIABLE)
            .attr(Decoration::Aliased.key(), sharing.is_aliased.then_some(Attr::UNIT))
            .attr(Decoration::Coherent.key(), sharing.is_coherent.then_some(Attr::UNIT))
            .attr(Decoration::NonWritable.key(), sharing.is_read_only.then_some(Attr::UNIT));
        let slot = has_descriptor(argument.class).then(|| argument.slot());
        let variable = self.declare(&format!("arg_{}", argument.ordinal), pointer, slot, new);
        Place { variable, pointer, member }
    }

    /// Completes and builds a variable. If its name is taken as a symbol, it still has that name in the binary.
    fn declare(&mut self, suffix: &str, pointer: Type, slot: Option<(u32, u32)>, new: NewOp) -> Name {
        let cx = self.rw.cx();
        let name = format!("{}_{suffix}", cx.str(self.name));
        let symbol = self.rw.fresh_symbol(&name);
        if let Some(pointer) = PointerType::of(cx, pointer) {
            self.resources.push(limits::Resource { pointer, slot: slot.unwrap_or_default() });
        }
        let new = new
            .attr(keys::SYM_NAME, cx.string_attr(cx.str(symbol)))
            .attr(keys::NAME, (cx.str(symbol) != name).then(|| cx.string_attr(&name)))
            .attr(keys::TYPE, cx.type_attr(pointer))
            .attr("descriptor_set", slot.map(|(set, _)| attrs::word(cx, set)))
            .attr("binding", slot.map(|(_, binding)| attrs::word(cx, binding)));
        self.rw.before(self.function).build(new);
        symbol
    }
}

/// Replaces the arguments of a function's body by their addresses, or by the values there.
fn read_arguments(rw: &mut Rewriter, places: &[Place]) {
    let Some(entry) = rw.entry(rw.root()) else { return };
    rw.at(Point::Start(entry));
    for (arg, place) in rw.args(entry).to_vec().into_iter().zip(places) {
        let mut value = build::address_of(rw, place.variable, place.pointer);
        if let Some(member) = place.member {
            let member = build::int(rw, Type::I32, member as i64);
            value = build::access_chain(rw, value, &[member]);
        }
        if rw.ty(value) != rw.ty(arg) {
            value = build::load(rw, value);
        }
        rw.replace_uses(arg, value);
    }
    rw.retain_args(entry, |_| false);
}

/// The module's variables that a function uses, itself or through those that it calls.
fn used_variables(module: &Body, function: OpId) -> Vec<(Name, PointerType)> {
    let cx = module.cx();
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        for name in module.referenced_symbols(function).into_iter().filter(|&name| seen.insert(name)) {
            let Some(op) = module.symbol(name) else { continue };
            if module.has(op, Traits::FUNCTION) {
                pending.push(op);
            } else if let Some(pointer) =
                module.attr(op, keys::TYPE).and_then(|ty| PointerType::of(cx, ty.as_type(cx)?))
            {
                found.push((name, pointer));
            }
        }
    }
    found
}
