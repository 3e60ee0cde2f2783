//! The header and the flags that keep clang away from the faults of its SPIR-V back end.

use std::fmt::Write;

use crate::builtins::demangle;

const FIXED_PART: &str = include_str!("../../include/spirula.h");

/// Each integer type, with its least and its greatest value.
const INTEGERS: [(&str, &str, &str); 8] = [
    ("char", "SCHAR_MIN", "SCHAR_MAX"),
    ("uchar", "0", "UCHAR_MAX"),
    ("short", "SHRT_MIN", "SHRT_MAX"),
    ("ushort", "0", "USHRT_MAX"),
    ("int", "INT_MIN", "INT_MAX"),
    ("uint", "0", "UINT_MAX"),
    ("long", "LONG_MIN", "LONG_MAX"),
    ("ulong", "0", "ULONG_MAX"),
];

/// The text of the header.
pub(super) fn text() -> String {
    let mut text = FIXED_PART.to_owned();
    for (scalar, least, greatest) in INTEGERS {
        let clamp = format!("__SPIRULA_CLAMP({least}, {greatest})");
        for lanes in ["", "2", "3", "4", "8", "16"] {
            let (lane, converted) = match lanes {
                "" => ("__x", format!("({scalar})__x")),
                _ => ("__x.s0", format!("__builtin_convertvector(__x, {scalar}{lanes})")),
            };
            for (saturation, limit) in [("", ""), ("_sat", clamp.as_str())] {
                for rounding in ["", "_rte", "_rtz", "_rtp", "_rtn"] {
                    let name = format!("convert_{scalar}{lanes}{saturation}{rounding}");
                    let body = format!("__SPIRULA_CONVERT({name}, {lane}, {limit}, {converted}, __VA_ARGS__)");
                    _ = writeln!(text, "#define {name}(...) {body}");
                }
            }
        }
    }
    text
}

/// A built-in function that this LLVM IR calls although the header replaces it, as `(convert_int)(c)` does.
pub(super) fn bypassed_macro(ir: &str) -> Option<&str> {
    ir.lines().filter_map(|line| line.strip_prefix("declare ")).find_map(|declaration| {
        let (result, rest) = declaration.split_once(" @")?;
        let (symbol, parameters) = rest.split_once('(')?;
        let name = demangle(symbol);
        let is_float = |text: &str| ["half", "float", "double"].iter().any(|ty| text.contains(ty));
        let converts_integers = name.starts_with("convert_") && !is_float(result) && !is_float(parameters);
        let is_built_in = name != symbol;
        (is_built_in && (converts_integers || name == "vloada_half3")).then_some(name)
    })
}

/// Lets the back end write the reversal of bits that LLVM makes of shifts and masks, where it would stop.
pub(super) const BACK_END_FLAGS: [&str; 2] = ["-mllvm", "--spirv-ext=+SPV_KHR_bit_instructions"];

/// Our flags, which go before the user's.
pub(super) fn flags(given: &[String]) -> Vec<&'static str> {
    let is_unoptimized = given.iter().any(|flag| flag == "-cl-opt-disable");
    let is_cpp = given.iter().any(|flag| flag.to_ascii_lowercase().starts_with("-cl-std=clc++"));
    let mut flags = vec![
        "--target=spirv32",
        if is_unoptimized { "-O0" } else { "-O2" },
        // The vectorizers subtract the addresses of buffers, to test for overlap.
        "-fno-vectorize",
        "-fno-slp-vectorize",
        // A contracted `a * b + c` cannot be told from a call of `fma`, which must be exact and so is slow.
        "-ffp-contract=off",
        "-fno-discard-value-names",
        // LLVM would turn loops into calls of C's library, such as `strlen`.
        "-fno-builtin",
        // The closed form of a loop's sum may need an integer of 65 bits.
        "-mllvm",
        "-replexitval=never",
        // OpenCL's own compilers only warn of this, and real kernels rely on that.
        "-Wno-error=incompatible-pointer-types",
    ];
    flags.extend(BACK_END_FLAGS);
    if !is_cpp {
        // In C99, a plain `inline` function has no body.
        flags.push("-fgnu89-inline");
    }
    flags
}
