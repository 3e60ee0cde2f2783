//! Conversion to and from rspirv's data representation, by way of words.

use rspirv::binary::Assemble;
use rspirv::dr;
use spirula::{Context, Error, Module, Result};

/// Reads a module that rspirv holds, as [`read`](crate::read) does a binary. Errors give offsets into its words.
///
/// ```
/// use rspirv::spirv::{AddressingModel, Capability, MemoryModel};
///
/// let mut builder = rspirv::dr::Builder::new();
/// builder.capability(Capability::Shader);
/// builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
///
/// let cx = spirula::Context::new([spirula_spirv::dialect()]);
/// let module = spirula_spirv::from_rspirv(&cx, &builder.module())?;
/// assert_eq!(spirula_spirv::to_rspirv(&module)?.capabilities.len(), 1);
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn from_rspirv(cx: &Context, module: &dr::Module) -> Result<Module> {
    if module.header.is_none() {
        return Err(Error::new("the rspirv module has no header, which would give its version"));
    }
    crate::read::read_words(cx, &module.assemble(), "<rspirv>")
}

/// What [`write`](crate::write) gives, as rspirv holds it. It is an error if rspirv does not know all of it.
pub fn to_rspirv(module: &Module) -> Result<dr::Module> {
    dr::load_words(crate::write(module)?)
        .map_err(|error| Error::new(format_args!("rspirv refuses the module: {error}")))
}
