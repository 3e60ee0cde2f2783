//! The passes that mlir-opt's lowering needs before it starts: `--spirv-attach-target` and
//! `--map-memref-spirv-storage-class`. `--gpu-to-vulkan` needs neither, and takes the output of both.

use std::sync::OnceLock;

use regex_lite::Regex;
use spirula::{
    Attr, Context, Error, Mnemonic, Pass, PassDef, PassOptions, Result, Rewriter, Type, TypeKind, TypeReplacer, text,
};
use spirula_gpu as gpu;
use spirula_spirv::{Capability, StorageClass, TargetEnv};

use crate::memory::storage_class;

const ATTACH: &str = "spirv-attach-target";
const MAP_SPACES: &str = "map-memref-spirv-storage-class";

pub(crate) fn passes() -> [PassDef; 2] {
    let attach = PassDef::new(ATTACH, "Adds a SPIR-V target to the targets of each gpu.module", attach_target)
        .option("module", "a regular expression that the names of the modules must match")
        .option("ver", "the version of SPIR-V, such as v1.3 (v1.0)")
        .option("caps", "the capabilities, with commas between them")
        .option("exts", "the extensions, with commas between them")
        .option("client_api", "Vulkan, OpenCL, Metal or WebGPU")
        .option("vendor", "the device's vendor")
        .option("device_type", "CPU, DiscreteGPU, IntegratedGPU or Other")
        .option("device_id", "the device's number");
    let map_spaces =
        PassDef::new(MAP_SPACES, "Turns the memory spaces of memrefs into storage classes", |_, options| {
            let is_opencl = match options.get::<String>("client-api")?.as_deref() {
                None | Some("vulkan") => false,
                Some("opencl") => true,
                Some(other) => return Err(Error::new(format_args!("pass `{MAP_SPACES}`: `{other}` is no client API"))),
            };
            Ok(Pass::on_root(MAP_SPACES, move |rw| map_spaces(rw, is_opencl)))
        });
    [attach, map_spaces.option("client-api", "vulkan, the default, or opencl")]
}

/// The `#spirv.target_env` that the options describe.
fn target_attr(cx: &Context, options: &PassOptions) -> Result<Attr> {
    let refuse = |why: &str| Error::new(format_args!("pass `{ATTACH}`: {why}"));
    let words = |name| {
        let words: Vec<&str> = options.all(name).flat_map(|list| list.split(',')).map(str::trim).collect();
        let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
        match words.iter().find(|word| !is_word(word)) {
            Some(other) => Err(refuse(&format!("`{other}` is no value for `{name}`"))),
            None => Ok(words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>()),
        }
    };
    let word = |name, default| words(name).map(|words| words.last().copied().unwrap_or(default));
    let id = options.get::<u32>("device_id")?.map_or(String::new(), |id| format!(":{id}"));
    let spelled = format!(
        "#spirv.target_env<#spirv.vce<{}, [{}], [{}]>, api={}, {}:{}{id}, #spirv.resource_limits<>>",
        word("ver", "v1.0")?,
        words("caps")?.join(", "),
        words("exts")?.join(", "),
        word("client_api", "Unknown")?,
        word("vendor", "Unknown")?,
        word("device_type", "Unknown")?,
    );
    text::parse_attr(cx, &spelled).map_err(|error| refuse(&error.diagnostics()[0].message))
}

fn attach_target(cx: &Context, options: &PassOptions) -> Result<Pass> {
    let target = target_attr(cx, options)?;
    let names: Option<Regex> = options.get("module")?;
    Ok(Pass::on_op(ATTACH, gpu::MODULE, move |rw, module| {
        let cx = rw.cx();
        let name = rw.symbol_name(module).map_or("", |name| cx.str(name));
        let listed = rw.attr(module, "targets").and_then(|targets| targets.as_array(cx)).unwrap_or_default();
        if names.as_ref().is_none_or(|names| names.is_match(name)) && !listed.contains(&target) {
            rw.set_attr(module, "targets", cx.array_attr(&[listed, &[target]].concat()));
        }
        Ok(())
    }))
}

/// The storage class that mlir-opt gives the memory space of this number.
fn numbered_class(number: i64, is_opencl: bool) -> Option<StorageClass> {
    Some(match (number, is_opencl) {
        (0, false) => StorageClass::StorageBuffer,
        (0, true) => StorageClass::CrossWorkgroup,
        (1, _) => StorageClass::Generic,
        (3, _) => StorageClass::Workgroup,
        (4, false) => StorageClass::Uniform,
        (8, false) | (4, true) => StorageClass::UniformConstant,
        (5, _) => StorageClass::Private,
        (6, _) => StorageClass::Function,
        (7, false) => StorageClass::PushConstant,
        (9, false) => StorageClass::Input,
        (10, false) => StorageClass::Output,
        (11, false) => StorageClass::PhysicalStorageBuffer,
        (12, false) | (7, true) => StorageClass::Image,
        _ => return None,
    })
}

/// The storage class for a memref type in this memory space.
fn class_of(cx: &Context, ty: Type, space: Option<Attr>, is_opencl: bool) -> Option<StorageClass> {
    let Some(space) = space else { return numbered_class(0, is_opencl) };
    if let Some(number) = space.as_int(cx) {
        return numbered_class(number, is_opencl);
    }
    let is_named = space.params(cx, Mnemonic::named("gpu.address_space")).is_some();
    match storage_class(cx, ty) {
        Ok(StorageClass::StorageBuffer) if is_named => numbered_class(0, is_opencl),
        class => StorageClass::of(cx, space).or(class.ok()),
    }
}

fn map_spaces(rw: &mut Rewriter, is_opencl: bool) -> Result<()> {
    let cx = rw.cx();
    let is_opencl = match TargetEnv::of(rw) {
        Some(target) if target.lists(Capability::Kernel) => true,
        Some(target) if target.lists(Capability::Shader) => false,
        _ => is_opencl,
    };
    let unmapped = OnceLock::new();
    let replacer = TypeReplacer::new(cx, |ty| {
        let mut kind = ty.kind(cx).clone();
        let TypeKind::MemRef { space, .. } = &mut kind else { return None };
        let class = class_of(cx, ty, *space, is_opencl);
        if class.is_none() {
            unmapped.get_or_init(|| ty);
        }
        *space = Some(class?.attr(cx));
        Some(cx.ty(kind))
    });
    for op in rw.walk() {
        let args = rw.regions(op).iter().flat_map(|&region| rw.blocks(region)).flat_map(|block| rw.args(block));
        for value in rw.results(op).chain(args.copied()) {
            replacer.ty(rw.ty(value));
        }
        replacer.attr(rw.attrs(op));
        if let Some(&ty) = unmapped.get() {
            return Err(rw.error(op, format_args!("failed to legalize memory space of '{}'", cx.display(ty))));
        }
    }
    replacer.apply(rw);
    let inner = rw.isolated_ops();
    rw.enter_all(&inner, |inner| map_spaces(inner, is_opencl)).map(drop)
}
