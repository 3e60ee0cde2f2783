//! `--spirv-legalize-types`: repairs the types that lowerings leave behind.

mod convert;
mod mismatches;
mod odd_ops;
mod odd_types;

use spirula::{Pass, Result, Rewriter};

pub use convert::convert_value;

use crate::{ops, verify};

/// The pass `--spirv-legalize-types`, which takes IR whose types need not agree.
///
/// A value that is loaded, stored, passed or returned at another type is [converted](convert_value), and an integer of
/// a width that SPIR-V lacks is widened. What cannot be repaired is an error.
pub fn legalize_types() -> Pass {
    Pass::on_op("spirv-legalize-types", ops::MODULE, |rw, module| rw.enter(module, legalize)).repairs_types()
}

fn legalize(module: &mut Rewriter) -> Result<()> {
    let functions = module.isolated_ops();
    module.enter_all(&functions, mismatches::repair)?;
    if let Some(widths) = odd_types::Widths::plan(module)? {
        widths.widen_globals(module)?;
        module.enter_all(&functions, |rw| odd_ops::widen(rw, &widths))?;
    }
    module.enter_all(&functions, |rw| rw.walk().try_for_each(|op| verify::verify(rw.view(), op))).map(drop)
}
