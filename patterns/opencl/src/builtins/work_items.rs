//! Computes OpenCL's work-item variables from Vulkan's, which hold 32-bit integers.
//!
//! `WorkgroupSize`, `GlobalOffset` and `WorkDim` depend on the ABI. They stay variables until the arguments are lowered.

use spirula::{NewOp, OpId, Result, Rewriter, Type, Value, View};
use spirula_spirv::{BuiltIn, StorageClass, keys, ops};

use crate::build::{address_of, at_entry, binary, extract, lane_count, pointee, resize, variable, vector_of};
use crate::module::{Kernel, global_variable, named_by, ops_of};

/// The built-in variable that an op takes the address of.
pub(crate) fn built_in_at(view: View, op: OpId) -> Option<BuiltIn> {
    let (module, global) = named_by(view, op, keys::VARIABLE)?;
    BuiltIn::of_decoration(view.cx(), module.attr(global, "built_in")?)
}

pub(super) fn lower(rw: &mut Rewriter, kernel: &Kernel) -> Result<()> {
    for op in ops_of(rw, ops::ADDRESS_OF) {
        let (Some(built_in), Some(ty)) = (built_in_at(rw.view(), op), pointee(rw, rw.result(op, 0))) else { continue };
        let cx = rw.cx();
        at_entry(rw);
        let computed = compute(rw, built_in).filter(|value| lane_count(cx, rw.ty(*value)) == lane_count(cx, ty));
        let value =
            computed.ok_or_else(|| kernel.refuse(rw, op, format_args!("reads `{built_in}`, which Vulkan lacks")))?;
        let value = resize(rw, value, ty);
        for load in rw.users(rw.result(op, 0)).filter(|&user| rw.kind(user) == ops::LOAD).collect::<Vec<_>>() {
            rw.replace(load, &[value]);
        }
        // What is left takes the address of a lane, and gets that of a copy.
        if rw.has_uses(rw.result(op, 0)) {
            let copy = variable(rw, ty);
            rw.build(NewOp::new(ops::STORE).operands(&[copy, value]));
            rw.replace(op, &[copy]);
        } else {
            rw.erase(op);
        }
    }
    Ok(())
}

pub(super) fn load_built_in(rw: &mut Rewriter, built_in: BuiltIn, lanes: usize) -> Value {
    let cx = rw.cx();
    let name = format!("vulkan.{built_in}");
    let ty = vector_of(cx, lanes, Type::I32);
    let (variable, pointer) = global_variable(cx, ty, StorageClass::Input);
    rw.request_symbol(
        variable.attr(keys::SYM_NAME, cx.string_attr(&name)).attr("built_in", cx.string_attr(&built_in.to_string())),
    );
    let address = address_of(rw, cx.name(&name), pointer);
    rw.emit(ops::LOAD, &[address], ty)
}

fn compute(rw: &mut Rewriter, built_in: BuiltIn) -> Option<Value> {
    use BuiltIn as B;
    let of_two = |rw: &mut Rewriter, kind, built_ins: [BuiltIn; 2]| {
        let [a, b] = built_ins.map(|built_in| load_built_in(rw, built_in, 3));
        binary(rw, kind, a, b)
    };
    Some(match built_in {
        B::LocalInvocationId | B::WorkgroupId | B::NumWorkgroups | B::WorkgroupSize | B::GlobalOffset => {
            load_built_in(rw, built_in, 3)
        }
        B::EnqueuedWorkgroupSize => load_built_in(rw, B::WorkgroupSize, 3),
        B::GlobalInvocationId => of_two(rw, ops::I_ADD, [B::GlobalInvocationId, B::GlobalOffset]),
        B::GlobalSize => of_two(rw, ops::I_MUL, [B::NumWorkgroups, B::WorkgroupSize]),
        B::GlobalLinearId => {
            let id = load_built_in(rw, B::GlobalInvocationId, 3);
            let size = compute(rw, B::GlobalSize)?;
            let outermost = extract(rw, id, 2);
            [1, 0].into_iter().fold(outermost, |outer, axis| {
                let [id, size] = [id, size].map(|vector| extract(rw, vector, axis));
                let before = binary(rw, ops::I_MUL, outer, size);
                binary(rw, ops::I_ADD, before, id)
            })
        }
        B::SubgroupMaxSize => load_built_in(rw, B::SubgroupSize, 1),
        B::WorkDim | B::LocalInvocationIndex | B::SubgroupId | B::NumSubgroups | B::SubgroupLocalInvocationId => {
            load_built_in(rw, built_in, 1)
        }
        _ => return None,
    })
}
