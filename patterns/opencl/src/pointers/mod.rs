//! `--opencl-lower-pointers`: turns physical pointers into logical ones.
//!
//! Every pointer becomes an integer, the address that it would be if the kernel's variables, its *roots*, lay one after
//! another. So arithmetic, casts, comparisons, selects, phis and pointers held in memory need no cases of their own.
//! An analysis finds the roots that each access may reach, and the access branches on the address if there are several.
//! Each root becomes an array of one type, and an access of any other type is put together from its elements.
//!
//! The addresses are made up, so `numbers` and `punning` refuse a kernel whose result would show that, and
//! `comparisons` finds the questions that only the host can answer.

mod access;
mod comparisons;
mod copies;
mod fields;
mod identities;
mod numbers;
mod offsets;
mod provenance;
mod punning;
mod rewrite;
mod roots;
mod storage;

use rustc_hash::FxHashMap;
use spirula::{Body, OpId, OpKind, Result, Rewriter, Value};
use spirula_spirv::{AddressingModel, ExecutionModel, MemoryAccess, attrs, flatten_regions, grammar, ops};

use crate::Options;
use crate::build::class_of;
use crate::data::expand_constant_addresses;
use crate::module::{Kernel, erase_unused};
use crate::sizes::{Sizes, addressing_model};
use identities::Identities;
use offsets::Offsets;
pub(crate) use offsets::chain_offset;
use provenance::Provenance;
use rewrite::Rewrite;
use roots::{Globals, Roots};
use storage::Storage;

pub(crate) fn lower(outer: &mut Rewriter, op: OpId, options: &Options) -> Result<()> {
    let lowered = outer.enter(op, |module| -> Result<bool> {
        if !matches!(addressing_model(module), Some(AddressingModel::Physical32 | AddressingModel::Physical64)) {
            return Ok(false);
        }
        if let Some(kernel) = Kernel::all(module, ExecutionModel::Kernel)?.first() {
            return Err(kernel.refuse(module, kernel.function, "needs `--opencl-lower-arguments` first"));
        }
        let sizes = Sizes::new(module);
        let mut globals = Globals::default();
        let mut identities = options.host_locates_buffers.then(|| Identities::new(module, options));
        for kernel in Kernel::all(module, ExecutionModel::GLCompute)? {
            lower_kernel(module, &kernel, &sizes, &mut globals, identities.as_mut())?;
        }
        globals.replace_originals(module);
        // A shader cannot be linked, and the built-ins that were imported are no longer used.
        erase_unused(module, |module, op| module.attr(op, "linkage_attributes").is_some());
        Ok(true)
    })?;
    if lowered {
        let logical = AddressingModel::Logical.attr(outer.cx());
        outer.set_attr(op, "addressing_model", logical);
    }
    Ok(())
}

/// What the analyses have found out about a kernel.
struct Analyses<'a> {
    body: &'a Body,
    sizes: &'a Sizes<'a>,
    roots: &'a Roots,
    offsets: &'a Offsets,
    provenance: &'a Provenance,
    accesses: &'a access::Accesses,
    /// The integers that are made of addresses, with their weights.
    numbers: &'a FxHashMap<Value, i64>,
}

fn lower_kernel(
    module: &mut Rewriter,
    kernel: &Kernel,
    sizes: &Sizes,
    globals: &mut Globals,
    identities: Option<&mut Identities>,
) -> Result<()> {
    let can_ask = identities.is_some();
    let (roots, offsets, provenance, accesses, asked) = module.enter(kernel.function, |rw| -> Result<_> {
        flatten_regions(rw);
        spirula_spirv::cfg::remove_unreachable_blocks(rw);
        expand_constant_addresses(rw, sizes);
        let untyped = copies::expand(rw, kernel, sizes)?;
        flatten_regions(rw);
        let mut roots = Roots::find(rw.view(), kernel, sizes, globals)?;
        let offsets = Offsets::new(rw, kernel, sizes, &roots)?;
        let provenance = Provenance::new(rw, sizes, &roots, &offsets);
        let numbers = numbers::check(rw, kernel, &provenance)?;
        let accesses = access::find(rw, kernel, sizes, &roots, &provenance, &untyped)?;
        let known = Analyses {
            body: rw,
            sizes,
            roots: &roots,
            offsets: &offsets,
            provenance: &provenance,
            accesses: &accesses,
            numbers: &numbers,
        };
        punning::check(&known, kernel)?;
        let questions = comparisons::check(&known, kernel, &untyped, can_ask)?;
        for root in questions.buffers {
            roots.all[root].is_located_by_host = true;
        }
        Ok((roots, offsets, provenance, accesses, questions.comparisons))
    })?;
    let mut storage = Storage::plan(module, kernel, sizes, &roots, &provenance, &accesses)?;
    storage.declare(module, kernel, globals);
    if let Some(identities) = identities {
        storage.declare_identities(module, kernel, identities);
    }
    module.enter(kernel.function, |rw| {
        let order = rw.ops_in_dominance_order();
        storage.open(rw);
        let (roots, offsets, storage, provenance) = (&roots, &offsets, &storage, &provenance);
        Rewrite { sizes, roots, offsets, storage, provenance, accesses, asked }.run(rw, order);
    });
    Ok(())
}

pub(crate) fn is_chain(kind: OpKind) -> bool {
    matches!(
        kind,
        ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN | ops::PTR_ACCESS_CHAIN | ops::IN_BOUNDS_PTR_ACCESS_CHAIN
    )
}

/// Whether no op of this kind is left after the pass.
pub(crate) fn is_lowered(kind: OpKind) -> bool {
    is_chain(kind)
        || is_conversion(kind)
        || matches!(kind, ops::COPY_MEMORY_SIZED | ops::PTR_DIFF | ops::GENERIC_CAST_TO_PTR_EXPLICIT)
}

fn is_conversion(kind: OpKind) -> bool {
    matches!(kind, ops::PTR_CAST_TO_GENERIC | ops::GENERIC_CAST_TO_PTR | ops::CONVERT_PTR_TO_U | ops::CONVERT_U_TO_PTR)
}

/// Whether an op gives the address that its one operand is, which may be a pointer or a number.
fn is_cast(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::BITCAST => is_pointer(body, body.operand(op, 0)) || is_pointer(body, body.result(op, 0)),
        kind => is_conversion(kind),
    }
}

fn is_pointer(body: &Body, value: Value) -> bool {
    class_of(body, value).is_some()
}

pub(crate) fn is_atomic(kind: OpKind) -> bool {
    grammar::instruction(kind).is_some_and(|row| row.class == grammar::Class::Atomic)
}

/// The alignment that a load, store or copy states, and whether it is volatile.
fn memory_access(body: &Body, op: OpId) -> (Option<u64>, bool) {
    let cx = body.cx();
    let alignment = body.attr(op, "alignment").and_then(|alignment| attrs::as_word(cx, alignment));
    let access = body.attr(op, "memory_access").and_then(|access| MemoryAccess::of(cx, access));
    let is_volatile = access.is_some_and(|access| access.contains(MemoryAccess::Volatile));
    (alignment.filter(|alignment| alignment.is_power_of_two()).map(u64::from), is_volatile)
}
