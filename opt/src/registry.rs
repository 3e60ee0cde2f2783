//! All that the tool has built in: its dialects, its passes and its output formats.

use spirula::rules::Checker;
use spirula::text::PrintOptions;
use spirula::{Context, Dialect, Error, ErrorKind, Module, NewOp, PassDef, Result};

pub(crate) const DIALECTS: &[fn() -> Dialect] = &[
    spirula_arith::dialect,
    spirula_cf::dialect,
    spirula_func::dialect,
    spirula_index::dialect,
    spirula_math::dialect,
    spirula_scf::dialect,
    spirula_ub::dialect,
    spirula_spirv::dialect,
    spirula_gpu::dialect,
    spirula_memref::dialect,
    spirula_vector::dialect,
    spirula_affine::dialect,
    spirula_bufferization::dialect,
    spirula_linalg::dialect,
    #[cfg(feature = "tensors")]
    spirula_plan::dialect,
    spirula_tensor::dialect,
    #[cfg(feature = "tensors")]
    spirula_tm_tensor::dialect,
];

pub(crate) const PASSES: &[fn() -> Vec<PassDef>] = &[
    spirula::passes::all,
    spirula_canonicalize::passes,
    spirula_scf_to_cf::passes,
    spirula_legalize::passes,
    spirula_layout::passes,
    spirula_structurize::passes,
    #[cfg(feature = "opencl")]
    spirula_opencl::passes,
    spirula_optimize::passes,
    spirula_to_spirv::passes,
    #[cfg(feature = "tensors")]
    spirula_tensors::passes,
    #[cfg(feature = "tensors")]
    spirula_bufferize::passes,
    spirula_loops::passes,
    #[cfg(feature = "tensors")]
    spirula_models::passes,
    #[cfg(feature = "saturate")]
    spirula_saturate::passes,
];

pub(crate) type Checkers = fn(&Context) -> Result<Vec<Checker>>;

/// Every set of rules that a pass loads.
pub(crate) const CHECKERS: &[Checkers] = &[
    |cx| Ok(vec![Checker::new(&spirula_canonicalize::rules(cx)?)]),
    spirula_layout::checkers,
    spirula_legalize::checkers,
    spirula_loops::checkers,
    #[cfg(feature = "opencl")]
    |cx| spirula_opencl::checkers(cx)?.into_iter().map(|checker| in_shader(cx, checker)).collect(),
    |cx| Ok(vec![in_shader(cx, Checker::new(&spirula_algebra::spirv::rules(cx)?))?]),
    spirula_to_spirv::checkers,
    #[cfg(feature = "saturate")]
    |cx| Ok(vec![in_shader(cx, Checker::new(&spirula_saturate::rules(cx)?))?]),
];

/// The name and the text of each file of IR that the built-in rules are also tried on.
pub(crate) const RULE_EXAMPLES: [(&str, &str); 11] = [
    ("mlir.mlir", include_str!("rule_examples/mlir.mlir")),
    ("tensors.mlir", include_str!("rule_examples/tensors.mlir")),
    ("static_shapes.mlir", include_str!("rule_examples/static_shapes.mlir")),
    ("views.mlir", include_str!("rule_examples/views.mlir")),
    ("vectors.mlir", include_str!("rule_examples/vectors.mlir")),
    ("memory.mlir", include_str!("rule_examples/memory.mlir")),
    ("buffers.mlir", include_str!("rule_examples/buffers.mlir")),
    ("spirv.mlir", include_str!("rule_examples/spirv.mlir")),
    ("opencl.mlir", include_str!("rule_examples/opencl.mlir")),
    ("mismatches.mlir", include_str!("rule_examples/mismatches.mlir")),
    ("single_ops.mlir", include_str!("rule_examples/single_ops.mlir")),
];

/// Has a checker try rules in a shader module, since only there is all of SPIR-V verified and all algebra allowed.
pub(crate) fn in_shader(cx: &Context, checker: Checker) -> Result<Checker> {
    let shader = spirula::text::parse_attr(cx, "#spirv.vce<v1.6, [Shader], []>")?;
    Ok(checker.inside(NewOp::new(spirula_spirv::ops::MODULE).attr(spirula_spirv::keys::VCE_TRIPLE, shader)))
}

/// A form of output.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Format {
    /// MLIR text.
    Mlir,
    /// A SPIR-V binary.
    Spirv,
    /// SPIR-V assembly, which `spirv-as` reads.
    Spvasm,
    /// JSON that tells a host program where each buffer and each of its members is.
    Layout,
    /// Each function's control-flow graph, for Graphviz.
    Dot,
    /// The structs that a host fills the buffers with, in Rust.
    Rust,
    /// The same as a header for C and C++.
    C,
    /// A compiled model, which `spirula-run` runs.
    Program,
}

/// Each format, with its name for `--emit` and its file extension.
pub(crate) const FORMATS: [(Format, &str, &str); 8] = [
    (Format::Mlir, "mlir", "mlir"),
    (Format::Spirv, "spirv", "spv"),
    (Format::Spvasm, "spvasm", "spvasm"),
    (Format::Layout, "layout", "json"),
    (Format::Dot, "dot", "dot"),
    (Format::Rust, "rust", "rs"),
    (Format::C, "c", "h"),
    (Format::Program, "program", "program"),
];

#[cfg(not(all(feature = "opencl", feature = "tensors")))]
pub(crate) fn missing_feature(what: &str, feature: &str) -> Error {
    Error::new(format_args!("{what} needs the feature `{feature}` of spirula-opt, which this build lacks"))
}

/// Reads a format's name, as `--emit` does.
impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = FORMATS.iter().find(|(_, name, _)| *name == text).map(|(format, ..)| *format);
        found.ok_or_else(|| {
            let known = FORMATS.map(|(_, name, _)| name).join(", ");
            Error::new(format_args!("`{text}` is none of {known}")).classify(ErrorKind::Usage)
        })
    }
}

pub(crate) fn emit(module: &Module, format: Format, text: &PrintOptions) -> Result<Vec<u8>> {
    Ok(match format {
        Format::Mlir => spirula::text::print(module, text).into_bytes(),
        Format::Spirv => spirula_spirv::write_bytes(module)?,
        Format::Spvasm => spirula_spirv::write_assembly(module)?.into_bytes(),
        Format::Layout => spirula_layout::report(module)?.into_bytes(),
        Format::Rust => spirula_layout::rust_structs(module)?.into_bytes(),
        Format::C => spirula_layout::c_structs(module)?.into_bytes(),
        #[cfg(feature = "tensors")]
        Format::Program => spirula_models::write_program(module)?,
        #[cfg(not(feature = "tensors"))]
        Format::Program => return Err(missing_feature("a program", "tensors")),
        Format::Dot => crate::dot::to_dot(module).into_bytes(),
    })
}
