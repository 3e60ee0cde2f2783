//! Reads the kernels of a file whose host code has ops that no dialect here defines.
//!
//! The syntax of an unknown op cannot be parsed, but a pass that drops the host does not need it. So all that lies
//! outside the `gpu.module`s is replaced by spaces, which keeps every position, and the file is read again.

use spirula::text::{ParseOptions, parse};
use spirula::{Body, Context, Error, Loc, Module, Result, Traits};

/// The passes that start by dropping the host.
pub(crate) const DROPPING_PASSES: [&str; 2] = ["gpu-to-vulkan", "gpu-isolate-kernels"];

/// The module of a file's kernels, given the error that reading all of the file gave.
pub(crate) fn read_kernels(
    cx: &Context,
    text: &str,
    name: &str,
    options: &ParseOptions,
    error: Error,
) -> Result<Module> {
    let message = &error.diagnostics()[0].message;
    if !message.contains("is unknown") && !message.contains("unregistered") {
        return Err(error);
    }
    let module = parse(cx, &without_host(text), name, options)?;
    if needs_launches(module.body()) {
        let why = "the host is read only for the size of a kernel's workgroup; \
                   give each kernel `known_block_size`, and the host is not needed";
        return Err(error.note(cx, Loc::UNKNOWN, why));
    }
    Ok(module)
}

/// Whether some kernel leaves the size of its workgroup to those who launch it.
fn needs_launches(body: &Body) -> bool {
    body.isolated_ops().into_iter().any(|op| {
        let has = |key| body.attr(op, key).is_some();
        match body.inner(op) {
            Some(inner) if !body.has(op, Traits::FUNCTION) => needs_launches(inner),
            _ => has("gpu.kernel") && !has("known_block_size") && !has(spirula_spirv::abi::ENTRY_POINT_KEY),
        }
    })
}

/// The text with only its modules and aliases. Each op must start on a line of its own, as in printed MLIR.
fn without_host(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| start.starts_with(prefix));
        let is_frame = starts_with_any(&["module", "builtin.module", "\"builtin.module\"", "}", "//"]);
        let is_kept = is_frame || starts_with_any(&["gpu.module", "\"gpu.module\"", "#", "!", "{-#"]);
        let length = if start.starts_with("//") { line_length(start) } else { statement_length(start, is_frame) };
        let (statement, after) = rest.split_at(rest.len() - start.len() + length);
        if is_kept {
            kept += statement;
        } else {
            kept.extend(statement.chars().map(|c| if c == '\n' || c == '\r' { c } else { ' ' }));
        }
        rest = after;
    }
    kept
}

fn line_length(text: &str) -> usize {
    text.find('\n').map_or(text.len(), |end| end + 1)
}

/// The length of the op or alias at the start of a text. For a module, that of its head or of its closing line.
fn statement_length(text: &str, is_frame: bool) -> usize {
    let bytes = text.as_bytes();
    let continues = |rest: &str| {
        ["{", "->", ":", "attributes"].iter().any(|word| rest.starts_with(word)) && !rest.starts_with("{-#")
    };
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => {
                while bytes.get(at).is_some_and(|&next| next != b'"' && next != b'\n') {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            b'/' if bytes.get(at) == Some(&b'/') => at += line_length(&text[at..]) - 1,
            b'{' if is_frame && opens_region(&text[..at - 1], depth) => return at,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 && !is_frame => return (at - 1).max(1),
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' if depth == 0 && !continues(text[at..].trim_start()) => return at,
            _ => {}
        }
    }
    text.len()
}

/// Whether the brace after this head of a module opens its region, and not its attributes.
fn opens_region(head: &str, depth: usize) -> bool {
    let head = head.trim_end();
    let is_in_custom_form = depth == 0 && !head.starts_with(['}', '"']) && !head.ends_with("attributes");
    is_in_custom_form || depth == 1 && head.ends_with('(')
}
