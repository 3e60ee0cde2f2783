//! `libspirula`: the compiler for C and C++. `docs/c.md` is the guide.
//!
//! `include/spirula.h` is generated from this crate, so the comments of public items speak C.
//! Invariant: each function that can fail runs inside `report`, which lets no panic through.

#![expect(unsafe_code, reason = "this is a foreign interface")]
#![expect(clippy::missing_safety_doc, reason = "the header's preamble has the rules for all functions")]

mod arguments;
mod buffer;
mod diagnostics;

use std::ffi::{c_char, c_void};

pub use buffer::{SpirulaBuffer, spirula_buffer_free};
pub use diagnostics::{
    SpirulaDiagnostic, SpirulaDiagnostics, SpirulaSeverity, SpirulaStatus, spirula_diagnostics_free,
};
use spirula_opt::spirula::Result;
use spirula_opt::{Compiler, Format};

use crate::arguments::{Out, null_error};
use crate::diagnostics::{Call, report};

/// Passes, their rules and an output format. Any number of threads may use one at once.
pub struct SpirulaCompiler(Compiler);

/// The version of the library, such as "0.2.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn spirula_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a compiler from flags of spirula-opt, such as {"-O", "--emit=spirv"}. Without --emit it writes MLIR text.
///
/// `flags` may be NULL if `flag_count` is 0. Free `*compiler` with spirula_compiler_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_compiler_new(
    flags: *const *const c_char,
    flag_count: usize,
    compiler: *mut *mut SpirulaCompiler,
    diagnostics: *mut *mut SpirulaDiagnostics,
) -> SpirulaStatus {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        report(diagnostics, |_| {
            let compiler = Out::new("compiler", compiler)?;
            let made = Compiler::new(arguments::flags(flags, flag_count)?)?;
            compiler.give(Box::into_raw(Box::new(SpirulaCompiler(made))));
            Ok(())
        })
    }
}

/// Frees a compiler that no thread is using, and ends its threads. What it has returned stays valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_compiler_free(compiler: *mut SpirulaCompiler) {
    // SAFETY: `spirula_compiler_new` made it from a box.
    unsafe { arguments::free(compiler) };
    // Rayon's ended threads stay in a global list until its next use, and valgrind would report them as possibly lost.
    crossbeam_epoch::pin().flush();
}

/// Reads `input_size` bytes of SPIR-V, SPIR-V assembly or MLIR text, runs the passes, and writes what --emit chose.
///
/// `name` is the file that diagnostics name; if it ends in ".cl", the input is OpenCL C. `input` needs no alignment and
/// no final NUL. Free `*output` with spirula_buffer_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_compile(
    compiler: *const SpirulaCompiler,
    name: *const c_char,
    input: *const c_void,
    input_size: usize,
    output: *mut *mut SpirulaBuffer,
    diagnostics: *mut *mut SpirulaDiagnostics,
) -> SpirulaStatus {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        report(diagnostics, |call| {
            let output = Out::new("output", output)?;
            output.give(compile(call, Compiler::format, compiler, name, input, input_size)?);
            Ok(())
        })
    }
}

/// Like spirula_compile, but writes the reflection of the compiled module: the JSON of --emit=layout.
///
/// Free `*json` with spirula_buffer_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirula_reflect(
    compiler: *const SpirulaCompiler,
    name: *const c_char,
    input: *const c_void,
    input_size: usize,
    json: *mut *mut SpirulaBuffer,
    diagnostics: *mut *mut SpirulaDiagnostics,
) -> SpirulaStatus {
    // SAFETY: the caller keeps the header's rules for pointers.
    unsafe {
        report(diagnostics, |call| {
            let json = Out::new("json", json)?;
            json.give(compile(call, |_| Format::Layout, compiler, name, input, input_size)?);
            Ok(())
        })
    }
}

/// Gives a new buffer.
unsafe fn compile(
    call: &mut Call,
    format: fn(&Compiler) -> Format,
    compiler: *const SpirulaCompiler,
    name: *const c_char,
    input: *const c_void,
    input_size: usize,
) -> Result<*mut SpirulaBuffer> {
    // SAFETY: the caller keeps the header's rules for pointers.
    let SpirulaCompiler(compiler) = unsafe {
        call.name = arguments::string("name", name)?.to_string_lossy();
        call.input = arguments::array("input", input.cast::<u8>(), input_size)?;
        compiler.as_ref().ok_or_else(|| null_error("compiler"))?
    };
    let warn = &mut |warning: &str| call.warnings.push(warning.trim_end().into());
    let bytes = compiler.compile_to(format(compiler), &call.name, call.input, warn)?;
    Ok(SpirulaBuffer::copy_of(&bytes))
}
