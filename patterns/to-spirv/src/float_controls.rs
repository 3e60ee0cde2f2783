//! Gives each kernel the execution modes that keep its floats as MLIR defines them.

use spirula::{Body, Name, OpId, Result, Rewriter};
use spirula_arith as arith;
use spirula_func as func;
use spirula_memref as memref;
use spirula_spirv_math::{FloatUse, SpecialValues, declare_float_controls, special_values_of};
use spirula_vector as vector;

use crate::gpu::is_kernel;

/// Runs `lower` on the body of a module of kernels, and adds their modes. The flags must be read before they are lowered.
pub(crate) fn lower_with_modes(module: &mut Rewriter, lower: impl FnOnce(&mut Rewriter) -> Result<()>) -> Result<()> {
    let mut wishes: Vec<(Name, SpecialValues)> = Vec::new();
    for op in module.isolated_ops().into_iter().filter(|&op| is_kernel(module, op)) {
        if let Some((name, body)) = module.symbol_name(op).zip(module.inner(op)) {
            wishes.push((name, special_values_of(body, |op| float_use(body, op))));
        }
    }
    lower(module)?;
    let kernels = wishes.into_iter().filter_map(|(name, wish)| Some((module.symbol(name)?, wish)));
    let kernels: Vec<(OpId, SpecialValues)> = kernels.collect();
    declare_float_controls(module, &kernels);
    Ok(())
}

fn float_use(body: &Body, op: OpId) -> FloatUse {
    let dialect = || body.def(op).dialect(body.cx()).map(|dialect| dialect.name());
    match body.kind(op) {
        _ if arith::has_fast_math(body, op, &["nnan", "ninf", "nsz"]) => FloatUse::Relaxed,
        func::CALL | func::CALL_INDIRECT | memref::COPY => FloatUse::Opaque,
        memref::ATOMIC_RMW | vector::BITCAST | vector::FMA | vector::REDUCTION => FloatUse::Strict,
        // A conversion to an integer is poison for a NaN or an infinity, and the same for both zeros.
        arith::SELECT | arith::FPTOSI | arith::FPTOUI => FloatUse::Moves,
        _ if matches!(dialect(), Some("cf" | "memref" | "scf" | "vector")) => FloatUse::Moves,
        _ => FloatUse::Strict,
    }
}
