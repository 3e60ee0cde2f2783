//! Compiles a kernel that applies one op to numbers from buffers, through the whole of either lowering.

use std::fmt::Write;
use std::sync::LazyLock;

use spirula_opt::Compiler;

use crate::shader::Shader;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Source {
    Mlir,
    OpenCl,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Target {
    Unstated,
    /// One that has every type, and cannot be told how to round.
    WithoutRoundingMode,
    WithFma,
}

impl Target {
    fn attribute(self) -> String {
        let (capabilities, extensions) = match self {
            Target::Unstated => return String::new(),
            Target::WithoutRoundingMode => ("", ""),
            Target::WithFma => (", RoundingModeRTE, FMAKHR", "SPV_KHR_fma"),
        };
        format!(
            "attributes {{spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Int8, Int16, Int64, Float16, \
             Float64, StorageBuffer8BitAccess, StorageBuffer16BitAccess, SignedZeroInfNanPreserve{capabilities}], \
             [{extensions}]>, #spirv.resource_limits<>>}}"
        )
    }
}

/// One op in generic form. Operand `i` comes from binding `i`, and the result goes to the next binding.
pub(crate) struct Call<'a> {
    pub source: Source,
    pub name: &'a str,
    pub attributes: &'a str,
    pub operands: &'a [&'a str],
    pub result: &'a str,
}

static MLIR: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(["--gpu-to-vulkan", "--emit=spirv"]).unwrap());
static OPENCL: LazyLock<Compiler> =
    LazyLock::new(|| Compiler::new(["--opencl-to-vulkan=reflection=false", "--emit=spirv"]).unwrap());

impl Call<'_> {
    pub(crate) fn compile(&self, target: Target) -> Shader {
        let (compiler, kernel) = match self.source {
            Source::Mlir => (&MLIR, self.gpu_module()),
            Source::OpenCl => (&OPENCL, self.spirv_module()),
        };
        let text = format!("module {} {{\n{kernel}\n}}", target.attribute());
        let binary = compiler.compile("kernel.mlir", text.as_bytes());
        Shader::new(&binary.unwrap_or_else(|error| panic!("{error}\nin\n{text}")))
    }

    fn op(&self) -> String {
        let names: Vec<String> = (0..self.operands.len()).map(|index| format!("%x{index}")).collect();
        let Call { name, attributes, result, .. } = self;
        format!("%r = \"{name}\"({}) {{{attributes}}} : ({}) -> {result}", names.join(", "), self.operands.join(", "))
    }

    fn gpu_module(&self) -> String {
        let mut parameters = String::new();
        let mut loads = String::new();
        for (index, ty) in self.operands.iter().enumerate() {
            _ = write!(parameters, "%p{index}: memref<{ty}>, ");
            _ = writeln!(loads, "%x{index} = memref.load %p{index}[] : memref<{ty}>");
        }
        let (op, result) = (self.op(), self.result);
        format!(
            "gpu.module @m {{
               gpu.func @k({parameters}%out: memref<{result}>) kernel attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
                 {loads}{op}
                 memref.store %r, %out[] : memref<{result}>
                 gpu.return
               }}
             }}"
        )
    }

    fn spirv_module(&self) -> String {
        let mut parameters = String::new();
        let mut loads = String::new();
        for (index, ty) in self.operands.iter().enumerate() {
            _ = write!(parameters, "%p{index}: !spirv.ptr<{ty}, CrossWorkgroup>, ");
            _ = writeln!(loads, "%x{index} = spirv.Load \"CrossWorkgroup\" %p{index} : {ty}");
        }
        let (op, result) = (self.op(), self.result);
        format!(
            "spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {{
               spirv.EntryPoint \"Kernel\" @k
               spirv.func @k({parameters}%out: !spirv.ptr<{result}, CrossWorkgroup>) \"None\" {{
                 {loads}{op}
                 spirv.Store \"CrossWorkgroup\" %out, %r : {result}
                 spirv.Return
               }}
             }}"
        )
    }
}

/// How many random arguments to try.
pub(crate) fn sample_count() -> usize {
    std::env::var("SAMPLES").map_or(120, |count| count.parse().expect("SAMPLES is a number"))
}
