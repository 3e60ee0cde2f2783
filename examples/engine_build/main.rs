//! A graphics engine's `build.rs`: lays out, optimizes and reflects every `.spv` and `.mlir` shader in a folder.
//!
//! It writes each binary, its layout as JSON, and `shaders.rs`, which the engine includes to get the binaries and the
//! offset of every member. Try it with `cargo run --example engine_build -- examples target/shaders`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;
use spirula_opt::{Compiler, Format};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args_os().skip(1).map(PathBuf::from);
    let shaders = args.next().unwrap_or_else(|| "shaders".into());
    let out_dir = args.next().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from)).ok_or("no output folder")?;
    println!("cargo::rerun-if-changed={}", shaders.display());
    build(&shaders, &out_dir)
}

fn build(shaders: &Path, out_dir: &Path) -> Result<(), Box<dyn Error>> {
    // One compiler serves every shader, so its rules are loaded once.
    let compiler = Compiler::new(["--decorate-spirv-composite-type-layout", "-O"])?;
    let mut paths = fs::read_dir(shaders)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "spv" || extension == "mlir"));
    paths.sort();
    fs::create_dir_all(out_dir)?;

    let mut code = String::new();
    for path in paths {
        let mut module = compiler.read(&path.to_string_lossy(), &fs::read(&path)?)?;
        compiler.run(&mut module)?;
        let (name, layout) = (
            identifier(&path.file_stem().unwrap_or_default().to_string_lossy()),
            compiler.emit(&module, Format::Layout)?,
        );
        fs::write(out_dir.join(format!("{name}.spv")), compiler.emit(&module, Format::Spirv)?)?;
        fs::write(out_dir.join(format!("{name}.json")), &layout)?;

        writeln!(code, "pub mod r#{name} {{\n    pub const CODE: &[u8] = include_bytes!(\"{name}.spv\");")?;
        write_offsets(&mut code, &serde_json::from_slice(&layout)?)?;
        code += "}\n";
    }
    Ok(fs::write(out_dir.join("shaders.rs"), code)?)
}

/// One constant for each member of each buffer. What has no name goes by its position.
fn write_offsets(code: &mut String, layout: &Value) -> std::fmt::Result {
    let name = |item: &Value, index: usize| {
        item["name"].as_str().filter(|name| !name.is_empty()).map_or(format!("_{index}"), identifier)
    };
    for (index, buffer) in layout["buffers"].as_array().into_iter().flatten().enumerate() {
        for (position, member) in buffer["members"].as_array().into_iter().flatten().enumerate() {
            let constant = format!("{}_{}", name(buffer, index), name(member, position)).to_uppercase();
            writeln!(code, "    pub const {constant}: usize = {};", member["offset"])?;
        }
    }
    Ok(())
}

fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain } else { format!("_{plain}") }
}

#[test]
fn builds_the_example_shader() {
    let out_dir = tempfile::tempdir().unwrap();
    build(Path::new("."), out_dir.path()).unwrap();
    let code = fs::read_to_string(out_dir.path().join("shaders.rs")).unwrap();
    assert!(code.contains("pub mod r#particles") && code.contains("pub const SPAWN__1: usize = 16;"), "{code}");
    assert!(spirula_opt::spirv::is_binary(&fs::read(out_dir.path().join("particles.spv")).unwrap()));
}
