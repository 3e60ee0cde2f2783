//! Tells from an input's content what it is.

use spirula::{Error, Result};

pub(crate) enum Input<'a> {
    Text(&'a str),
    Binary(&'a [u8]),
    /// SPIR-V assembly.
    Assembly(&'a str),
}

/// What the input is, or an error that says what it is instead and how to turn it into something that can be read.
pub(crate) fn sniff<'a>(name: &str, bytes: &'a [u8]) -> Result<Input<'a>> {
    if spirula_spirv::is_binary(bytes) {
        return Ok(Input::Binary(bytes));
    }
    let what = match bytes {
        [] if name.ends_with(".spv") => "empty".into(),
        [b'M', b'L', 0xef, b'R', ..] => "MLIR bytecode; turn it into text with `mlir-opt FILE -o FILE.mlir`".into(),
        [b'B', b'C', 0xc0, 0xde, ..] => "LLVM bitcode; have clang write SPIR-V with `--target=spirv32`".into(),
        _ if bytes.starts_with(b"SPIRULA\0") => "a compiled model; run it with `spirula-run`".into(),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..] => {
            "UTF-16 text; save it as UTF-8".into()
        }
        _ => match str::from_utf8(bytes).map(|text| (text, other_language(text))) {
            Ok((text, None)) => return Ok(Input::Text(text)),
            Ok((text, Some(ASSEMBLY))) => return Ok(Input::Assembly(text)),
            Ok((_, Some(language))) => language.into(),
            Err(error) => {
                let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
                format!(
                    "neither a SPIR-V binary nor UTF-8 text: line {line} has the byte {:#04x}",
                    bytes[error.valid_up_to()]
                )
            }
        },
    };
    Err(Error::new(format_args!("{name} is {what}")))
}

/// Whether the input is SPIR-V, as a binary or as assembly.
#[cfg(feature = "cli")]
pub(crate) fn is_spirv(bytes: &[u8]) -> bool {
    // The start tells, and a large text need not be gone through for this.
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 12)]);
    spirula_spirv::is_binary(bytes) || other_language(&start) == Some(ASSEMBLY)
}

/// Whether the start of an input is enough to tell that it can only be MLIR text.
#[cfg(feature = "cli")]
pub(crate) fn starts_mlir(start: &[u8]) -> bool {
    let text = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // The first words must be whole.
    let has_words = after_comments(text).is_some_and(|rest| rest.len() > start.len() / 2);
    has_words && matches!(sniff("", text.as_bytes()), Ok(Input::Text(_)))
}

const ASSEMBLY: &str = "SPIR-V assembly";

fn after_comments(text: &str) -> Option<&str> {
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while let Some(end) =
        [("//", "\n"), ("/*", "*/")].iter().find_map(|(open, close)| rest.starts_with(open).then_some(close))
    {
        rest = rest.split_once(end)?.1.trim_start();
    }
    Some(rest)
}

/// Judges by the first line that is no comment. No MLIR file starts in any of these ways.
fn other_language(text: &str) -> Option<&'static str> {
    let words = Vec::from_iter(after_comments(text)?.lines().next()?.split_whitespace().take(3));
    let is_opcode = |word: &str| word.starts_with("Op") && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match words[..] {
        [_, "=", opcode] if is_opcode(opcode) => Some(ASSEMBLY),
        [_, "=", ..] => None,
        [";", "ModuleID", ..] => Some("LLVM IR; have clang write SPIR-V with `--target=spirv32`"),
        [first, ..] if first.starts_with(';') || is_opcode(first) => Some(ASSEMBLY),
        [first, ..]
            if ["#version", "#extension", "layout", "precision"].contains(&first) || first.starts_with("layout(") =>
        {
            Some("GLSL source; turn it into SPIR-V with `glslang -V FILE -o FILE.spv`")
        }
        ["#define" | "#if" | "#ifdef" | "#ifndef" | "#include" | "#pragma", ..] => {
            Some("GLSL or HLSL source, which glslang turns into SPIR-V, or OpenCL C, whose name must end in `.cl`")
        }
        [first, ..] if ["kernel", "__kernel"].contains(&first) || first.starts_with("__attribute__") => {
            Some("OpenCL C source; to compile it, end its name in `.cl` or give `-cl-std=CL1.2`")
        }
        _ => None,
    }
}
