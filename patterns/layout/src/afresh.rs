//! What it takes, beside new types, to replace the layout that a compiler gave, and the warning when it is not replaced.

use std::sync::{Arc, Mutex, PoisonError};

use spirula::{Body, Error, OpId, Result, Rewriter, Value};
use spirula_spirv::{PointerType, StorageClass, attrs, build, is_access_chain, keys, ops, types};

use crate::LayoutOptions;
use crate::natives::variants;
use crate::variants::Variants;

/// Collects the warnings of the layout pass, if a [pipeline is given](spirula::Pipeline::set) a clone of it.
#[derive(Clone, Default, Debug)]
pub struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    /// The warnings since the last call, sorted. Each is a line that starts with its place.
    pub fn take(&self) -> Vec<String> {
        let mut lines = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        lines.sort();
        lines
    }
}

/// Warns of each buffer that already has all its offsets and strides, but not those that the rules would give it.
pub(crate) fn warn_of_kept_layouts(rw: &Rewriter, options: &LayoutOptions) {
    let cx = rw.cx();
    let Some(warnings) = rw.view().setting::<Warnings>() else { return };
    let [kept, fresh] = [false, true].map(|is_afresh| Variants::new(rw, options.clone().afresh(is_afresh), false));
    for op in rw.walk().filter(|&op| rw.kind(op) == ops::GLOBAL_VARIABLE) {
        let Some(pointer) = rw.type_attr(op, keys::TYPE).and_then(|ty| PointerType::of(cx, ty)) else {
            continue;
        };
        let (class, content) = (pointer.storage_class(), pointer.pointee());
        let changes = |variants: &Variants| variants.of_variable(class, content).ok().map(|ty| ty != content);
        if changes(&kept) == Some(false) && changes(&fresh) == Some(true) {
            let name = rw.symbol_name(op).map_or("", |name| cx.str(name));
            let place = Error::at(cx, rw.loc(op), "").span().map(|span| format!("{span}: ")).unwrap_or_default();
            let line = format!(
                "{place}warning: nothing was laid out in @{name}, which keeps the offsets and strides that it has; \
                 the option `afresh` replaces them"
            );
            warnings.0.lock().unwrap_or_else(PoisonError::into_inner).push(line);
        }
    }
}

fn is_address(body: &Body, value: Value) -> bool {
    types::storage_class(body.cx(), body.ty(value)) == Some(StorageClass::PhysicalStorageBuffer)
}

/// Before the types change, mends or refuses what the functions of a module assume of the memory behind addresses.
pub(crate) fn prepare_addresses(rw: &mut Rewriter) -> Result<()> {
    let view = rw.view();
    let functions = rw.isolated_ops();
    let bodies = || functions.iter().filter_map(|&function| view.body().inner(function));
    let moves = |body: &Body, value| {
        is_address(body, value) && variants(view).of_value(body.ty(value)).is_ok_and(|ty| ty != body.ty(value))
    };
    if !bodies().any(|body| body.walk().flat_map(|op| body.inputs(op)).any(|value| moves(body, value))) {
        return Ok(());
    }
    for body in bodies() {
        // Compilers step a pointer by adding a size to its address, and nothing tells that size from any other number.
        let leaks = |&op: &OpId| {
            matches!(body.kind(op), ops::CONVERT_PTR_TO_U | ops::BITCAST)
                && moves(body, body.operand(op, 0))
                && !is_address(body, body.result(op, 0))
        };
        if let Some(op) = body.walk().find(leaks) {
            return Err(body.error(
                op,
                "turns a pointer into a number, so the code may depend on the layout that `afresh` would replace; \
                 give `rules` only for storage classes other than PhysicalStorageBuffer",
            ));
        }
    }
    rw.enter_all(&functions, |function| {
        weaken_alignments(function);
        Ok(())
    })?;
    Ok(())
}

/// Gives each pointer that an access chain makes the new stride of its pointee, which the rules then leave as it is.
pub(crate) fn replace_strides(rw: &mut Rewriter) {
    let cx = rw.cx();
    let is_chain = |&op: &OpId| {
        is_access_chain(rw, op) || matches!(rw.kind(op), ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN)
    };
    for pointer in Vec::from_iter(rw.walk().filter(is_chain).map(|op| rw.result(op, 0))) {
        let ty = rw.ty(pointer);
        if let Ok(laid_out) = variants(rw.view()).of_value(ty) {
            rw.set_type(pointer, types::with_stride(cx, ty, types::stride(cx, laid_out)));
        }
    }
}

/// An access states how its address is aligned, which followed from the old offsets. Any layout aligns the scalars.
fn weaken_alignments(rw: &mut Rewriter) {
    for op in Vec::from_iter(rw.walk()) {
        for key in ["alignment", "source_alignment"] {
            let Some(stated) = rw.int_attr(op, key) else { continue };
            let count = if rw.kind(op) == ops::COPY_MEMORY { 2 } else { 1 };
            let pointers = rw.operands(op).iter().take(count).filter(|&&value| is_address(rw, value));
            let accessed = pointers.filter_map(|&pointer| build::pointee(rw, pointer));
            let Some(sure) = accessed.map(|ty| variants(rw.view()).scalar_alignment(ty).unwrap_or(1)).min() else {
                continue;
            };
            let alignment = attrs::word(rw.cx(), sure.min(stated as u64) as u32);
            rw.set_attr(op, key, alignment);
        }
    }
}
