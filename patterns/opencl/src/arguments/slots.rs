//! Gives the workgroup memory of the work-group functions its length, which is the size of the workgroup.

use rustc_hash::FxHashMap;
use spirula::{OpId, Rewriter, Type};
use spirula_spirv::{ArrayType, StorageClass, keys, ops};

use super::declare_for;
use super::launch::Source;
use crate::build::{address_of, bitcast, pointee};
use crate::module::{Kernel, global_variable, named_by, ops_of, spec_constant_op};

/// The mark on a `local` variable of which there must be one for each work-item.
pub(crate) const PER_WORK_ITEM: &str = "opencl.per_work_item";

/// Replaces each variable that is marked [`PER_WORK_ITEM`] by an array for a workgroup of this size.
pub(super) fn give_slots(module: &mut Rewriter, kernel: &Kernel, size: &Source) {
    let cx = module.cx();
    let addresses: Vec<(OpId, Type)> = module.enter(kernel.function, |rw| {
        let is_marked = |&op: &OpId| {
            let variable = named_by(rw.view(), op, keys::VARIABLE);
            variable.is_some_and(|(module, variable)| module.attr(variable, PER_WORK_ITEM).is_some())
        };
        let marked = ops_of(rw, ops::ADDRESS_OF).into_iter().filter(is_marked);
        marked.filter_map(|op| Some((op, pointee(rw, rw.result(op, 0))?))).collect()
    });
    let mut arrays = FxHashMap::default();
    for (op, slot) in addresses {
        let (array, pointer) = *arrays.entry(slot).or_insert_with(|| {
            let content = match size {
                Source::Constants(axes) => {
                    let product = axes.iter().map(|&axis| cx.symbol_attr(axis)).reduce(|product, axis| {
                        let new = spec_constant_op(cx, ops::I_MUL, [product, axis]);
                        cx.symbol_attr(declare_for(module, kernel, "work_items", new))
                    });
                    ArrayType::sized_by(cx, slot, product.expect("a size has three axes"))
                }
                Source::Fixed([x, y, z]) => ArrayType::get(cx, slot, x.saturating_mul(*y).saturating_mul(*z)),
                Source::Pushed(..) => unreachable!("the workgroup size is never pushed"),
            };
            let (variable, pointer) = global_variable(cx, content, StorageClass::Workgroup);
            (declare_for(module, kernel, "slots", variable), pointer)
        });
        module.enter(kernel.function, |rw| {
            let address = address_of(rw.before(op), array, pointer);
            let first = bitcast(rw, address, rw.ty(rw.result(op, 0)));
            rw.replace(op, &[first]);
        });
    }
}
