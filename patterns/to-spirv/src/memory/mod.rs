//! Lowers memrefs and the ops that access them, a function at a time.
//!
//! Vulkan's pointers can be neither computed nor chosen at run time. So each memref is traced to the flat buffer that
//! it shows part of, and the part is kept as integers. Where control flow decides the buffer, its number is one more
//! integer, and each access branches on it.

mod access;
mod alignment;
mod atomics;
mod buffers;
mod globals;
mod matrices;
mod runs;
mod size;
mod storage;
mod transfers;
mod views;
mod windows;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::{Match, OpId, OpKind, Pattern, Result, Rewriter, Type, TypeKind, Value, builtin};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_spirv::ops;
use spirula_ub as ub;
use spirula_vector as vector;

use crate::control::CARRIERS;
use crate::features::Features;
use alignment::Alignments;
use buffers::Buffer;
use runs::Twin;
pub(crate) use storage::{default_pointer, element_bits, storage_class};
use views::StridedView;

/// The ops whose result shows the buffer of their first operand.
const VIEWS: [OpKind; 9] = [
    memref::ASSUME_ALIGNMENT,
    memref::CAST,
    memref::COLLAPSE_SHAPE,
    memref::EXPAND_SHAPE,
    memref::EXTRACT_STRIDED_METADATA,
    memref::MEMORY_SPACE_CAST,
    memref::REINTERPRET_CAST,
    memref::SUBVIEW,
    memref::TRANSPOSE,
];
const TRANSFERS: [OpKind; 4] = [vector::LOAD, vector::STORE, vector::TRANSFER_READ, vector::TRANSFER_WRITE];

/// Whether this module lowers the op, which is of the given dialect.
pub(crate) fn handles(kind: OpKind, dialect: &str) -> bool {
    dialect == "memref" || TRANSFERS.contains(&kind) || crate::vectors::ACCESSES.contains(&kind)
}

fn is_memref(rw: &Rewriter, value: Value) -> bool {
    rw.ty(value).is_memref(rw.cx())
}

/// The memory of one function.
struct Memory {
    features: Features,
    buffers: Vec<Buffer>,
    views: FxHashMap<Value, StridedView>,
    /// For a memref whose buffer is chosen at run time, the numbers of those that it may show.
    candidates: FxHashMap<Value, Vec<i64>>,
    /// The arguments that a kernel gains for its dynamic sizes, strides and offsets, with their names.
    shapes: Vec<(Value, String)>,
    twins: RefCell<Vec<Twin>>,
    alignments: RefCell<Alignments>,
}

/// An argument that a kernel gains.
pub(crate) enum Added {
    /// A dynamic size, stride or offset, by a name such as `arg0.size1`.
    Shape(String),
    /// The buffer of the argument with this index, as an array of vectors.
    Twin(usize),
}

/// What [`lower`] added to a body.
#[derive(Default)]
pub(crate) struct Lowered {
    /// The new ops, which need converting whatever their dialect.
    pub(crate) built: FxHashSet<OpId>,
    /// The arguments that a kernel gained.
    pub(crate) added: Vec<Added>,
}

/// Replaces every access of a body by SPIR-V loads and stores, with `arith` and `scf` ops around them.
pub(crate) fn lower(rw: &mut Rewriter, features: Features) -> Result<Lowered> {
    let original: FxHashSet<OpId> = rw.walk().collect();
    globals::lower(rw, features)?;
    carry_as_integers(rw)?;
    let ops = rw.ops_in_dominance_order();
    let mut memory = Memory {
        features,
        buffers: Vec::new(),
        views: FxHashMap::default(),
        candidates: FxHashMap::default(),
        shapes: Vec::new(),
        twins: RefCell::default(),
        alignments: RefCell::default(),
    };
    memory.find_buffers(rw, &ops)?;
    for &op in &ops {
        if !rw.is_erased(op) && rw.operands(op).iter().copied().chain(rw.results(op)).any(|v| is_memref(rw, v)) {
            memory.lower_op(rw.before(op), op).map_err(|why| rw.error(op, why))?;
        }
    }
    for &op in ops.iter().rev().filter(|&&op| !rw.is_erased(op)).collect::<Vec<_>>() {
        let gives_memref = rw.results(op).next().is_some_and(|result| is_memref(rw, result));
        let is_unused = rw.results(op).all(|result| !rw.has_uses(result));
        if gives_memref && is_unused && (is_derived(rw, op) || rw.kind(op) == memref::VIEW) {
            rw.erase(op);
        }
    }
    memory.replace_memrefs(rw);

    // Offsets and sizes were computed in case they were needed. Those that were not are erased.
    let mut built = rw.ops_in_dominance_order();
    built.retain(|op| !original.contains(op));
    for &op in built.iter().rev() {
        if rw.kind(op) != ops::LOAD && rw.regions(op).is_empty() && rw.is_dead(op) {
            rw.erase(op);
        }
    }
    Ok(Lowered { built: built.into_iter().collect(), added: memory.finish_arguments(rw) })
}

/// Whether the memref that an op gives has no buffer of its own.
fn is_derived(rw: &Rewriter, op: OpId) -> bool {
    match rw.kind(op) {
        builtin::CAST => rw.operands(op).len() > 1 && rw.operands(op).iter().all(|&part| rw.ty(part) == Type::INDEX),
        kind => VIEWS.contains(&kind) || kind == arith::SELECT || kind == ub::POISON,
    }
}

/// Whether an op turns a memref into integers for control flow to carry.
fn is_packing(rw: &Rewriter, op: OpId) -> bool {
    rw.kind(op) == builtin::CAST && rw.results(op).len() > 1 && rw.results(op).all(|part| rw.ty(part) == Type::INDEX)
}

/// Makes loops and branches carry the integers of a [`StridedView`] in place of a memref, with casts on both sides.
fn carry_as_integers(rw: &mut Rewriter) -> Result<()> {
    let carries =
        |&op: &OpId| CARRIERS.contains(&rw.kind(op)) && rw.inputs(op).chain(rw.results(op)).any(|v| is_memref(rw, v));
    if !rw.walk().any(|op| carries(&op)) {
        return Ok(());
    }
    let ops: Vec<OpId> = rw.ops_in_dominance_order().into_iter().filter(carries).collect();
    let types = TypeConverter::one_to_many(|cx, ty| match ty.kind(cx) {
        TypeKind::MemRef { .. } => Ok(vec![Type::INDEX; StridedView::part_count(storage::shape(cx, ty)?.len())]),
        _ => Ok(vec![ty]),
    });
    let check = types.clone();
    let target = Target::default().others_legal_if(move |view, op| check.check(view, op));
    Conversion::new(target, types, CARRIERS.map(Pattern::convert_types)).convert_only(rw, &ops)
}

impl Memory {
    fn lower_op(&mut self, rw: &mut Rewriter, op: OpId) -> Match {
        let results = match rw.kind(op) {
            memref::LOAD => vec![self.load(rw, op)?],
            memref::STORE => self.store(rw, op).map(|()| Vec::new())?,
            memref::ATOMIC_RMW | memref::GENERIC_ATOMIC_RMW => vec![self.atomic_rmw(rw, op)?],
            memref::COPY => self.copy(rw, op).map(|()| Vec::new())?,
            memref::DIM => vec![self.view(rw.named_operand(op, "source"))?.dim(rw, rw.named_operand(op, "index"))?],
            memref::RANK => vec![size::Size::Known(self.view(rw.operand(op, 0))?.sizes.len() as i64).value(rw)?],
            gpu::SUBGROUP_MMA_LOAD_MATRIX | gpu::SUBGROUP_MMA_STORE_MATRIX => self.move_matrix(rw, op)?,
            memref::DEALLOC => Vec::new(),
            kind if TRANSFERS.contains(&kind) => self.transfer(rw, op)?,
            _ if is_packing(rw, op) => self.view(rw.operand(op, 0))?.pack(rw)?,
            _ if is_derived(rw, op) => return self.derive(rw, op),
            _ => return Ok(()),
        };
        rw.replace(op, &results);
        Ok(())
    }
}
