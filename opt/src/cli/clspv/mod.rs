//! `--clspv`: takes the rest of the command line as clvk gives it to its compiler, clspv.

mod capabilities;

use std::ffi::OsString;
use std::path::PathBuf;

use spirula::{Module, Result};
use spirula_opencl::Clang;

use super::{Console, Failure, Status, files};
use crate::{Format, Tool};
use capabilities::Device;

/// The flags that choose among clspv's ways to do a thing, or that tell of what clvk checks itself. None changes what a
/// kernel computes.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "cluster-pod-kernel-args", "constant-args-ubo", "decorate-nonuniform", "denorm-flush-to-zero",
    "enable-feature-macros", "enable-link-options", "enable-printf", "g", "images", "inline-entry-points", "int8",
    "long-vector", "max-ubo-size", "module-constants-in-storage-buffer", "pod-pushconstant", "pod-ubo",
    "rewrite-packed-structs", "rounding-mode-rte", "std430-ubo-layout", "use-native-builtins", "vulkan-memory-model",
    "work-dim",
];

/// The extensions whose capabilities clvk refuses, so that a kernel must not be told of them.
const REFUSED_EXTENSIONS: &[&str] = &[
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_shuffle_relative",
];

/// A program need not have a kernel, but a Vulkan module must have an entry point. No reflection tells clvk of this one.
const WITHOUT_KERNELS: &str = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @none() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @none
  spirv.ExecutionMode @none "LocalSize", 1, 1, 1
}"#;

#[derive(Default)]
struct Call {
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    takes_bitcode: bool,
    gives_bitcode: bool,
    clang: Clang,
    /// The options of `--opencl-to-vulkan`.
    options: Vec<String>,
    target: Option<&'static str>,
    has_global_offset: bool,
    is_non_uniform: bool,
    device: Device,
}

pub(super) fn run(tool: &Tool, args: &[OsString], console: &mut Console) -> Result<Status, Failure> {
    let call = Call::parse(args)?;
    let output = call.output.as_ref().ok_or_else(|| Failure::call("`--clspv` needs `-o OUTPUT`"))?;
    let source = match &call.inputs[..] {
        [_, ..] if call.takes_bitcode => Vec::new(),
        [input] => files::read(input)?,
        _ => return Err(Failure::call("`--clspv` needs one source file, or files of bitcode and `-x ir`")),
    };
    let compiled = call.compile(tool, &source, &mut |said| console.report(said)).map_err(|error| {
        Failure(if error.is_internal() { Status::Internal } else { Status::BadInput }, error.render(|_, _| None))
    })?;
    files::replace(output, &compiled).map(|()| Status::Success)
}

impl Call {
    fn parse(args: &[OsString]) -> Result<Self, Failure> {
        let mut call = Call::default();
        REFUSED_EXTENSIONS.iter().for_each(|extension| call.disable(extension));
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy();
            let mut next = || args.next().ok_or_else(|| Failure::call(format_args!("`{text}` needs a value")));
            match &*text {
                "-o" => call.output = Some(next()?.into()),
                "-x" => call.takes_bitcode = next()? == "ir",
                "-D" | "-I" | "-U" => call.for_clang(&format!("{text}{}", next()?.to_string_lossy())),
                _ if ["-D", "-I", "-U", "-W"].iter().any(|start| text.starts_with(start)) => call.for_clang(&text),
                _ if text.starts_with('-') => call.take(&text)?,
                _ => call.inputs.push(arg.into()),
            }
        }
        Ok(call)
    }

    fn take(&mut self, arg: &str) -> Result<(), Failure> {
        let flag = arg.trim_start_matches('-');
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        match (name, value) {
            ("arch", "spir") => {}
            ("arch", _) | ("physical-storage-buffers", _) => {
                return Err(Failure::call(format_args!("`{arg}` asks for physical addressing, which spirula lacks")));
            }
            ("output-format", "bc" | "spv") => self.gives_bitcode = value == "bc",
            ("spv-version", "1.0") => self.target = Some("vulkan1.0"),
            ("spv-version", "1.3") => self.target = Some("vulkan1.1"),
            ("spv-version", "1.4") => self.target = Some("vulkan1.1spv1.4"),
            ("spv-version", "1.5") => self.target = Some("vulkan1.2"),
            ("spv-version", "1.6") => self.target = Some("vulkan1.3"),
            ("global-offset" | "global-offset-push-constant", _) => self.has_global_offset = true,
            ("cl-arm-non-uniform-work-group-size", _) => self.is_non_uniform = true,
            ("max-pushconstant-size", _) => {
                self.options.push(format!("max-push-constant-size={}", number(arg, value)?))
            }
            ("printf-buffer-size", _) => self.options.push(format!("printf-buffer-size={}", number(arg, value)?)),
            ("distinct-buffers", "") => self.options.push(name.into()),
            ("cl-native-math", _) => self.options.push("native-math".into()),
            ("cl-arm-integer-dot-product", _) => self.for_clang("-Dcl_arm_integer_dot_product_int8=1"),
            ("fp16", "0") => self.disable("cl_khr_fp16"),
            ("fp64", "0") => self.disable("cl_khr_fp64,-__opencl_c_fp64"),
            ("no-8bit-storage", _) => self.device.lacks_8_bit_storage |= value == "ssbo",
            ("no-16bit-storage", _) => self.device.lacks_16_bit_storage |= value == "ssbo",
            ("denorm-preserve", _) => {
                let widths = value.split(',').map(|width| number(arg, width));
                self.device.denormal_widths = widths.collect::<Result<_, _>>()?;
            }
            ("preserve-special-values", "") => self.device.preserves_special_values = true,
            ("uniform-workgroup-size", _) => self.for_clang("-cl-uniform-work-group-size"),
            ("clang", _) => self.clang = std::mem::take(&mut self.clang).program(value),
            _ if name.starts_with("cl-") || name == "w" => self.for_clang(&format!("-{flag}")),
            _ if IGNORED.contains(&name) || name.starts_with("hack-") => {}
            _ => return Err(Failure::call(format_args!("`--clspv` does not take `{arg}`"))),
        }
        Ok(())
    }

    fn for_clang(&mut self, flag: &str) {
        self.clang = std::mem::take(&mut self.clang).flag(flag);
    }

    fn disable(&mut self, extension: &str) {
        self.for_clang("-Xclang");
        self.for_clang(&format!("-cl-ext=-{extension}"));
    }

    fn compile(&self, tool: &Tool, source: &[u8], warn: &mut dyn FnMut(&str)) -> Result<Vec<u8>> {
        let name = self.inputs[0].to_string_lossy();
        match (self.gives_bitcode, self.takes_bitcode) {
            (true, true) => return self.clang.link(&self.inputs, warn),
            (true, false) => return self.clang.bitcode(&name, source, warn),
            _ => {}
        }
        let compiler = tool.compiler(self.flags())?;
        let mut module = match self.takes_bitcode {
            true => self.clang.read_bitcode(compiler.cx(), &self.inputs, warn)?,
            false => self.clang.read(compiler.cx(), &name, source, warn)?,
        };
        if !has_kernel(&module) {
            return tool.compiler(["--emit=spirv"])?.compile("<no kernel>", WITHOUT_KERNELS.as_bytes());
        }
        compiler.run(&mut module)?;
        self.device.fit(&mut module)?;
        compiler.emit(&module, Format::Spirv)
    }

    /// The flags of ours that do what the call asks.
    fn flags(&self) -> Vec<String> {
        let mut options = vec!["clvk"];
        options.extend(self.is_non_uniform.then_some("non-uniform-work-groups"));
        // A specialization constant would make a new pipeline of each offset.
        options.extend(self.has_global_offset.then_some("global-offset=push-constant"));
        options.extend(self.options.iter().map(String::as_str));
        let target = self.target.map(|target| format!("--target-env={target}"));
        [format!("--opencl-to-vulkan={}", options.join(" "))].into_iter().chain(target).collect()
    }
}

fn has_kernel(module: &Module) -> bool {
    let root = module.body();
    let mut bodies = root.walk().filter_map(|op| root.inner(op));
    bodies.any(|body| body.walk().any(|op| body.kind(op) == spirula_spirv::ops::ENTRY_POINT))
}

fn number(arg: &str, value: &str) -> Result<u32, Failure> {
    value.parse().map_err(|_| Failure::call(format_args!("`{arg}`: `{value}` is no whole number")))
}
