//! A graphics engine's `build.rs`: lays out, optimizes and reflects every `.spv` and `.mlir` shader in a folder.
//!
//! It writes each binary, and `shaders.rs`, which the engine includes. That has a module for each shader, with its
//! code, its descriptor set layouts and push-constant ranges in Vulkan's numbers, and the structs that fill its buffers.
//! Try it with `cargo run --example engine_build -- examples target/shaders`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use spirula_opt::layout::reflect::{Reflection, reflect};
use spirula_opt::{Compiler, Format};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many descriptors this engine gives an array whose length the shader leaves open.
const BINDLESS_COUNT: u64 = 4096;

const PRELUDE: &str = "\
/// The fields of a `VkDescriptorSetLayoutBinding`.
pub struct Binding { pub binding: u32, pub descriptor_type: i32, pub count: u32, pub stages: u32 }
/// The fields of a `VkPushConstantRange`.
pub struct PushConstantRange { pub stages: u32, pub offset: u32, pub size: u32 }
";

fn main() -> Result<()> {
    let mut args = env::args_os().skip(1).map(PathBuf::from);
    let shaders = args.next().unwrap_or_else(|| "shaders".into());
    let out_dir = args.next().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from)).ok_or("no output folder")?;
    println!("cargo::rerun-if-changed={}", shaders.display());
    build(&shaders, &out_dir)
}

fn build(shaders: &Path, out_dir: &Path) -> Result<()> {
    // One compiler serves every shader, so its rules are loaded once.
    let compiler = Compiler::new(["--decorate-spirv-composite-type-layout", "-O"])?;
    let mut paths = fs::read_dir(shaders)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "spv" || extension == "mlir"));
    paths.sort();
    fs::create_dir_all(out_dir)?;

    let mut code = String::from(PRELUDE);
    for path in paths {
        let mut module = compiler.read(&path.to_string_lossy(), &fs::read(&path)?)?;
        compiler.run(&mut module)?;
        let name = identifier(&path.file_stem().unwrap_or_default().to_string_lossy());
        fs::write(out_dir.join(format!("{name}.spv")), compiler.emit(&module, Format::Spirv)?)?;
        fs::write(out_dir.join(format!("{name}.structs.rs")), compiler.emit(&module, Format::Rust)?)?;

        writeln!(code, "pub mod r#{name} {{\n    pub const CODE: &[u8] = include_bytes!(\"{name}.spv\");")?;
        write_pipeline_layout(&mut code, &reflect(&module)?)?;
        writeln!(code, "    include!(\"{name}.structs.rs\");\n}}")?;
    }
    Ok(fs::write(out_dir.join("shaders.rs"), code)?)
}

/// Writes the bindings of each set, by the number of the set, and the push-constant ranges.
fn write_pipeline_layout(code: &mut String, shader: &Reflection) -> Result<()> {
    // Variables that share a binding are one descriptor.
    let mut descriptors = BTreeMap::new();
    for binding in &shader.bindings {
        let kind = binding.descriptor_type.ok_or("Vulkan has no descriptor for one of the variables")?;
        let (_, count, stages) = descriptors.entry((binding.set, binding.binding)).or_insert((kind, 0, 0));
        *count = binding.count.value.unwrap_or(BINDLESS_COUNT).max(*count);
        *stages |= binding.stages.0;
    }
    writeln!(code, "    pub const SETS: &[&[super::Binding]] = &[")?;
    for set in 0..descriptors.keys().last().map_or(0, |(set, _)| set + 1) {
        writeln!(code, "        &[")?;
        for ((_, binding), (kind, count, stages)) in descriptors.range((set, 0)..=(set, u32::MAX)) {
            let fields =
                format!("binding: {binding}, descriptor_type: {}, count: {count}, stages: {stages:#x}", *kind as i32);
            writeln!(code, "            super::Binding {{ {fields} }}, // {kind:?}")?;
        }
        writeln!(code, "        ],")?;
    }
    writeln!(code, "    ];\n    pub const PUSH_CONSTANTS: &[super::PushConstantRange] = &[")?;
    for range in &shader.push_constants {
        let fields = format!("stages: {:#x}, offset: {}, size: {}", range.stages.0, range.offset, range.size);
        writeln!(code, "        super::PushConstantRange {{ {fields} }},")?;
    }
    Ok(writeln!(code, "    ];")?)
}

fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain } else { format!("_{plain}") }
}

#[test]
fn builds_the_example_shader() {
    let out_dir = tempfile::tempdir().unwrap();
    build(Path::new("."), out_dir.path()).unwrap();
    let read = |name| fs::read_to_string(out_dir.path().join(name)).unwrap();
    let (code, structs) = (read("shaders.rs"), read("particles.structs.rs"));
    assert!(code.contains("binding: 0, descriptor_type: 6, count: 1, stages: 0x20"), "{code}");
    assert!(code.contains("binding: 1, descriptor_type: 7, count: 1, stages: 0x20"), "{code}");
    assert!(structs.contains("offset_of!(Spawn, member1) == 16"), "{structs}");
    assert!(spirula_opt::spirv::is_binary(&fs::read(out_dir.path().join("particles.spv")).unwrap()));
}
