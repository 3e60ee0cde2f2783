//! The structs of `--emit=rust` and `--emit=c`, compiled and used to fill buffers that a shader reads back.

use std::fmt::Write;
use std::path::Path;

use spirula_tests::{glslang, opt, opt_text, tool};
use spirula_vulkan::Dispatch;

use crate::LAYOUT;
use crate::blocks::{FLOAT, Scalar, Ty, declare_all};

const SCALARS: [Scalar; 7] =
    [FLOAT, FLOAT, ("int", "i"), ("uint", "u"), ("double", "d"), ("int16_t", "i16"), ("uint8_t", "u8")];
const RULES: [&str; 6] = ["std140", "std430", "scalar", "relaxed", "hlsl-constants", "hlsl-structured"];

/// The value of the scalar at this index, which each type can hold.
fn value(index: usize) -> usize {
    1 + index % 251
}

/// A shader that copies each scalar of a random block, and of two elements of its runtime array, to a word of its own.
fn shader(seed: u64) -> (Vec<u8>, usize) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (members, tail) = (Ty::members(&mut rng, &SCALARS, 2), Ty::random(&mut rng, &SCALARS, 1));
    let (is_row_major, mut structs, mut scalars) = (rng.bool(), Vec::new(), Vec::new());
    let declarations = declare_all(&members, false, &mut structs) + &tail.declare("tail[]", false, &mut structs);
    Ty::Struct(members).scalars("data", is_row_major, &mut scalars);
    Ty::Array(Box::new(tail), 2).scalars("data.tail", is_row_major, &mut scalars);
    let copies =
        String::from_iter(scalars.iter().enumerate().map(|(index, path)| format!("words[{index}] = uint({path});\n")));
    let source = format!(
        "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n{}
         layout(binding = 0, {}) buffer Data {{ {declarations} }} data;
         layout(binding = 1) buffer Seen {{ uint words[]; }};
         void main() {{ {copies} }}",
        structs.concat(),
        if is_row_major { "row_major" } else { "column_major" },
    );
    let flag = format!("{LAYOUT}=afresh rules={}", RULES[seed as usize % RULES.len()]);
    (opt(&[&flag, "--emit=spirv"], glslang(&source, "comp", "vulkan1.2", &[])), scalars.len())
}

/// Adds the path to each scalar of a type of the generated Rust, other than padding. The C has the same paths.
fn paths(rust: &str, ty: &str, path: String, found: &mut Vec<String>) {
    if let Some((element, length)) = ty.strip_prefix('[').and_then(|ty| ty.strip_suffix(']')?.rsplit_once("; ")) {
        (0..length.parse().unwrap()).for_each(|index: usize| paths(rust, element, format!("{path}[{index}]"), found));
    } else if let Some((_, rest)) = rust.split_once(&format!("pub struct {ty} {{\n")) {
        let fields = rest.lines().map_while(|line| line.strip_prefix("    pub ")?.strip_suffix(',')?.split_once(": "));
        for (name, ty) in fields.filter(|(name, _)| !name.starts_with("_pad")) {
            paths(rust, ty, format!("{path}.{name}"), found);
        }
    } else {
        found.push(path);
    }
}

/// Compiles a program and runs it. `args` are the compiler's, without those that name the output.
fn output_of(folder: &Path, compiler: &str, args: &[&str], source: &str) -> String {
    let program = folder.join("program");
    let program = program.to_str().unwrap();
    tool(compiler, &[args, &["-o", program, "-"]].concat(), source).unwrap_or_else(|said| panic!("{said}"));
    String::from_utf8(tool(program, &[], "").unwrap()).unwrap()
}

fn rust_output(folder: &Path, source: &str) -> String {
    let deps = std::env::current_exe().unwrap().with_file_name("");
    let is_bytemuck = |path: &std::path::PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("libbytemuck-") && path.extension().unwrap() == "rlib"
    };
    let libraries = std::fs::read_dir(deps).unwrap().map(|entry| entry.unwrap().path()).filter(is_bytemuck);
    let newest = libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    let bytemuck = format!("bytemuck={}", newest.display());
    output_of(folder, "rustc", &["--edition=2024", "-Dwarnings", "--extern", &bytemuck], source)
}

const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

#[test]
#[ignore = "needs glslang, rustc, cc and Vulkan"]
fn a_shader_reads_back_what_the_host_writes_through_its_structs() {
    let folder = tempfile::tempdir().unwrap();
    let shaders = Vec::from_iter((0..24).map(shader));
    let (mut rust, mut c) = (String::from("fn main() {\n"), String::new());
    let mut c_main = String::from("int main(void) {\n");
    for (number, (module, _)) in shaders.iter().enumerate() {
        let structs = opt_text(&["--emit=rust"], module);
        let element = structs.split_once("pub type Data_tail = ").unwrap().1.split_once(";\n").unwrap().0;
        let mut scalars = Vec::new();
        paths(&structs, "Data", "data".into(), &mut scalars);
        paths(&structs, &format!("[{element}; 2]"), "tail".into(), &mut scalars);
        let fill = |cast| {
            String::from_iter(scalars.iter().enumerate().map(|(k, path)| format!("{path} = {}{cast};\n", value(k))))
        };
        _ = writeln!(
            rust,
            "{{ {structs}
             let (mut data, mut tail): (Data, [Data_tail; 2]) = bytemuck::Zeroable::zeroed();
             {}
             assert_eq!(size_of::<Data>(), Data::TAIL_OFFSET);
             for byte in [bytemuck::bytes_of(&data), bytemuck::bytes_of(&tail)].concat() {{ print!(\"{{byte}} \"); }}
             println!(); }}",
            fill("u8 as _")
        );
        let header = folder.path().join(format!("{number}.h"));
        std::fs::write(&header, format!("/* {number} */\n{}", opt_text(&["--emit=c"], module))).unwrap();
        _ = writeln!(
            c_main,
            "{{\n#include \"{}\"\nstatic Data data; static Data_tail tail[2];\n{}
             show(&data, DATA_TAIL_OFFSET); show(tail, 2 * DATA_TAIL_STRIDE); puts(\"\"); }}
             #undef DATA_TAIL_OFFSET\n#undef DATA_TAIL_STRIDE\n#undef SEEN_WORDS_STRIDE",
            header.display(),
            fill("")
        );
    }
    c += "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n";
    c += "static void show(void *at, size_t size) { for (size_t i = 0; i < size; i++) printf(\"%d \", ((uint8_t *)at)[i]); }\n";
    let from_c = output_of(folder.path(), "cc", &[&STRICT[..], &["-xc", "-std=c11"]].concat(), &(c + &c_main + "}\n"));
    let from_rust = rust_output(folder.path(), &(rust + "}\n"));
    assert_eq!(from_c, from_rust);
    assert_eq!(from_rust.lines().count(), shaders.len());
    for (seed, ((module, count), line)) in shaders.iter().zip(from_rust.lines()).enumerate() {
        let mut bytes = Vec::from_iter(line.split_whitespace().map(|byte| byte.parse::<u8>().unwrap()));
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let outputs = Dispatch::new(module).storage(0, &bytes).storage(1, &vec![0_u32; 4 * count]).run().unwrap();
        // The words are laid out by the same rules, and so may lie 16 bytes apart.
        let seen = Vec::from_iter(outputs.read::<u32>(1).into_iter().filter(|&word| word != 0));
        assert_eq!(seen, Vec::from_iter((0..*count).map(|index| value(index) as u32)), "seed {seed}");
    }
}

#[test]
#[ignore = "needs rustc and cc"]
fn any_name_becomes_an_identifier() {
    let names = [
        "type",
        "self",
        "Self",
        "class",
        "int",
        "_",
        "__x",
        "_Bool",
        "1st",
        "größe",
        "gr__e",
        "a b",
        "a_b",
        "a_b_2",
        "",
        "_pad0",
        "u8",
        "f32",
        "uint8_t",
        "INT8_MAX",
        "NULL",
        "linux",
        "offsetof",
        "*/ }",
        "a\\22\\0Ab",
        "core",
        "bytemuck",
        "Copy",
        "Some",
        "str",
        "B_TAIL_OFFSET",
        "B",
    ];
    let structs =
        names.map(|name| format!("\"{name}\": !spirv.struct<\"s{name}\", (\"{name}\": i8), Name=\"{name}\">"));
    let source = format!(
        "spirv.module Logical GLSL450 {{
           spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<B, ({}, tail: !spirv.rtarray<f32>)>, StorageBuffer>
         }}",
        structs.join(", ")
    );
    let folder = tempfile::tempdir().unwrap();
    let flag = format!("{LAYOUT}=rules=std140");
    let rust = opt_text(&[&flag, "--emit=rust"], &source);
    assert_eq!(rust_output(folder.path(), &format!("{rust} fn main() {{ print!(\"{{}}\", B_2::TAIL_STRIDE) }}")), "16");
    let header = folder.path().join("names.h");
    std::fs::write(&header, opt(&[&flag, "--emit=c"], &source)).unwrap();
    let program = format!("#include \"{}\"\nint main(void) {{ return sizeof(B_2) != 512; }}\n", header.display());
    output_of(folder.path(), "cc", &[&STRICT[..], &["-xc", "-std=gnu11"]].concat(), &program);
    output_of(folder.path(), "clang", &[&STRICT[..], &["-xc++", "-std=c++11"]].concat(), &program);
}
