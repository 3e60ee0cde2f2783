//! Reads each of OpenCL's work-item variables once, at the start of the kernel. `rules/work_items.rules` then computes
//! that value from Vulkan's variables.

use spirula::{Attr, Name, NewOp, OpId, Result, Rewriter, Type, Value, View};
use spirula_spirv::{ArrayType, BuiltIn, StorageClass, keys, ops};

use crate::arguments::{PER_WORK_ITEM, PUSHED};
use crate::build::{self, at_entry, point_to, pointee, vector_of};
use crate::module::{Kernel, global_variable, named_by, ops_of};

/// How the symbols of Vulkan's built-in variables start, which tells them from OpenCL's.
const VULKAN: &str = "vulkan.";

/// The built-in variable that an op takes the address of.
pub(crate) fn built_in_at(view: View, op: OpId) -> Option<BuiltIn> {
    let (module, global) = named_by(view, op, keys::VARIABLE)?;
    BuiltIn::of_decoration(view.cx(), module.attr(global, "built_in")?)
}

/// The same, unless the variable is one of Vulkan's.
pub(super) fn opencl_built_in(view: View, op: OpId) -> Option<BuiltIn> {
    let symbol = view.symbol_attr(op, keys::VARIABLE)?;
    if view.cx().str(symbol).starts_with(VULKAN) { None } else { built_in_at(view, op) }
}

pub(super) fn load_built_in(rw: &mut Rewriter, name: Name, ty: Type) -> Value {
    let name = rw.cx().str(name);
    build::load_built_in(rw, &format!("{VULKAN}{name}"), name, ty)
}

/// Loads a vector that the host tells of a launch, from a variable that stands for its push constant.
pub(super) fn load_pushed(rw: &mut Rewriter, name: Name) -> Value {
    let cx = rw.cx();
    let name = cx.str(name);
    let (content, mark) = (vector_of(cx, 3, Type::I32), (PUSHED, cx.string_attr(name)));
    let address = marked_variable(rw, &format!("pushed_{name}"), content, StorageClass::Input, mark);
    build::load(rw, address)
}

/// The address of the first of some `local` slots for a scalar, one for each work-item.
pub(super) fn group_slots(rw: &mut Rewriter, scalar: Type) -> Value {
    let cx = rw.cx();
    let size = scalar.bit_width(cx).unwrap_or(8).div_ceil(8);
    let (slot, mark) = (ArrayType::get(cx, Type::I8, size), (PER_WORK_ITEM, Attr::UNIT));
    let address = marked_variable(rw, &format!("slots_of_{size}"), slot, StorageClass::Workgroup, mark);
    point_to(rw, address, scalar)
}

/// The address of a variable that `--opencl-lower-arguments` replaces, as the attribute `mark` tells it.
fn marked_variable(
    rw: &mut Rewriter,
    name: &str,
    content: Type,
    class: StorageClass,
    mark: (&'static str, Attr),
) -> Value {
    let cx = rw.cx();
    let symbol = format!("{VULKAN}{name}");
    let (variable, pointer) = global_variable(cx, content, class);
    rw.request_symbol(variable.attr(keys::SYM_NAME, cx.string_attr(&symbol)).attr(mark.0, mark.1));
    build::address_of(rw, cx.name(&symbol), pointer)
}

/// Leaves each address of a work-item variable with one use, a load at the start of the kernel.
pub(super) fn hoist_loads(rw: &mut Rewriter) {
    for op in ops_of(rw, ops::ADDRESS_OF) {
        let address = rw.result(op, 0);
        let (Some(_), Some(ty)) = (opencl_built_in(rw.view(), op), pointee(rw, address)) else { continue };
        at_entry(rw.before(op));
        let hoisted = rw.value(NewOp::new(ops::ADDRESS_OF).attrs(rw.attrs(op)).result(rw.ty(address)));
        let value = build::load(rw, hoisted);
        for load in Vec::from_iter(rw.users(address).filter(|&user| rw.kind(user) == ops::LOAD)) {
            rw.replace(load, &[value]);
        }
        // What is left takes the address of a lane, and gets that of a copy.
        if rw.has_uses(address) {
            let copy = build::variable(rw, ty);
            build::store(rw, copy, value);
            rw.replace_uses(address, copy);
        }
        rw.erase(op);
    }
}

/// Erases the addresses whose loads the rules have replaced, and refuses any other.
pub(super) fn erase_addresses(rw: &mut Rewriter, kernel: &Kernel) -> Result<()> {
    for op in ops_of(rw, ops::ADDRESS_OF) {
        let Some(built_in) = opencl_built_in(rw.view(), op) else { continue };
        if !rw.is_dead(op) {
            return Err(kernel.refuse(rw, op, format_args!("reads `{built_in}`, which OpenCL C lacks")));
        }
        rw.erase(op);
    }
    Ok(())
}
