//! Type legalization that every lowering to SPIR-V needs.
//!
//! | Job | Here | Also used by |
//! | --- | --- | --- |
//! | Operands whose types disagree | [`mismatches`], [`convert_value`] | The layout pass |
//! | Integers of a width that SPIR-V lacks | [`OddIntegers`] | The OpenCL lowering |
//! | Vectors that Vulkan lacks | [`vectors`] | Both lowerings |
//! | The same bits in lanes of another width | [`repack`] | Both lowerings |
//! | An access to a buffer at an offset | [`buffer`] | Both lowerings |
//!
//! The pass `--spirv-legalize-types` does the first two.

pub mod buffer;
mod convert;
mod lazy;
pub mod mismatches;
mod odd_integers;
mod repack;
mod update_vce;
pub mod vectors;

use spirula::rules::Checker;
use spirula::{Context, OpId, Pass, PassDef, Result, Rewriter};
use spirula_spirv::ops;

pub use convert::convert_value;
pub use lazy::LazyRules;
use mismatches::Repair;
pub use odd_integers::OddIntegers;
pub use repack::{repack, repack_bits};
pub use update_vce::update_vce;

const NAME: &str = "spirv-legalize-types";

/// An op that cannot be made legal. The pass that asked words the error.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unsupported {
    /// The op, which is in the body that was being edited.
    pub op: OpId,
    /// The cause, as a clause.
    pub why: String,
}

impl Unsupported {
    fn new(op: OpId, why: impl Into<String>) -> Self {
        Self { op, why: why.into() }
    }

    fn into_error(self, body: &spirula::Body) -> spirula::Error {
        body.error(self.op, format_args!("cannot be repaired: {}", self.why))
    }
}

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new(NAME, "Repairs types that disagree, and widens odd integers", |cx, _| legalize_types(cx)),
        update_vce::definition(),
    ]
}

/// Checkers of this crate's rules, but for those of odd integers. Those need zeros in the spare bits of a value, and a
/// checker puts anything there.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    let mut checkers: Vec<Checker> = Repair::rule_sets(cx)?.iter().map(Checker::new).collect();
    checkers.push(Checker::new(&vectors::rules(cx)));
    Ok(checkers)
}

/// The pass `--spirv-legalize-types`, which takes IR whose types need not agree.
///
/// A value that is loaded, stored, passed or returned at another type is [converted](convert_value), and an integer of
/// a width that SPIR-V lacks is widened. What cannot be repaired is an error.
pub fn legalize_types(cx: &Context) -> Result<Pass> {
    let repair = Repair::new(cx)?;
    let odd_integers = OddIntegers::default();
    let legalize = move |module: &mut Rewriter| {
        let functions = module.isolated_ops();
        module.enter_all(&functions, |function| repair.run(function))?;
        odd_integers.widen_module(module)?;
        // Whatever is still wrong was wrong in the input, so it must not be reported as a fault of this pass.
        module.enter_all(&functions, |function| function.walk().try_for_each(|op| function.view().verify_op(op)))?;
        Ok(())
    };
    Ok(Pass::on_op(NAME, ops::MODULE, move |rw, module| rw.enter(module, &legalize)).repairs_types())
}
