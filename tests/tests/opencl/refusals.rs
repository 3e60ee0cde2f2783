//! What cannot be lowered ends in an error that names the kernel and the construct.

use spirula_tests::{clang, opt_error};

#[test]
#[ignore = "needs clang"]
fn each_is_refused_with_its_reason() {
    let cases = [
        ("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }", "*out = f(*out);", "calls `f` recursively"),
        ("int elsewhere(int);", "*out = elsewhere(1);", "calls `elsewhere`, which is neither defined nor"),
        ("", r#"printf("%p", out);"#, "prints an address"),
        ("", "*out = **(global int *global *)out;", "read from a buffer or made from a number"),
        ("", "*out = *(global int *)(size_t)out[1];", "read from a buffer or made from a number"),
        (
            "typedef struct { global int *next; int rest[9]; } Node;",
            "Node n = ((global Node *)out)[1]; n.rest[out[0]] = 1; *out = *n.next + n.rest[out[1]];",
            "read from a buffer or made from a number",
        ),
        ("", "*(global int *global *)out = other;", "writes a pointer to a buffer"),
        ("", "*out = (size_t)other;", "uses an address as a number"),
        ("", "*out = (size_t)other / 1000;", "uses an address as a number"),
        ("", "out[1] = (*out ? out : other) - out;", "other than to compare them"),
        ("", "union { global int *p; uint n; } u; u.p = other; *out = u.n;", "as a number"),
        ("", "union { global int *p; float f; } u; u.p = other; *out = u.f > 0;", "as a number"),
        ("", "global int *all[2] = {out, other}; *out = ((uchar *)all)[*out];", "bytes of a stored pointer"),
        (
            "typedef struct { int n; global int *p; } Pair;",
            "Pair pair = {1, other}; uchar bytes[8]; __builtin_memcpy(bytes, &pair, 8); *out = bytes[*out];",
            "as a number",
        ),
        (
            "typedef struct { int rest[9]; global int *p; } Node;",
            "Node n = {{0}, other}; n.rest[out[0]] = 1; *(global Node *)out = n;",
            "pointer",
        ),
        ("", "*out = other - out;", "uses an address as a number"),
        ("", "*out = get_image_channel_data_type(image);", "compile the `.cl` file instead"),
    ];
    for (before, body, reason) in cases {
        let source = format!(
            "{before} kernel void culprit(global int *out, global int *other, read_only image2d_t image) {{ {body} }}"
        );
        for level in ["-O0", "-O2"] {
            let message = opt_error(&["--opencl-to-vulkan"], clang(&source, &[level]));
            assert!(
                message.contains("in kernel `culprit`: 'spirv.") && message.contains(reason),
                "{body} at {level}: {message}"
            );
        }
    }
    assert!(
        opt_error(&["--opencl-to-vulkan"], clang("int f(void) { return 1; }", &[])).contains("no `Kernel` entry point")
    );
    let writable =
        clang("global int total; kernel void culprit(global int *out) { *out = total++; }", &["-cl-std=CL2.0"]);
    assert!(opt_error(&["--opencl-to-vulkan"], writable).contains("`total` is a writable program-scope variable"));
}

#[test]
#[ignore = "needs clang"]
fn a_binary_whose_local_arrays_may_have_lost_their_lengths_is_refused() {
    for arrays in ["local int a[9], b[9];", "local int a[4], b[64]; a[*out] = 1;"] {
        let source = format!(
            "kernel void k(global int *out) {{ {arrays} local int *p = *out ? a : b; p[out[1]] = 1; *out = p[out[2]]; }}"
        );
        for level in ["-O0", "-O2"] {
            let message = opt_error(&["--opencl-to-vulkan"], clang(&source, &[level]));
            assert!(message.contains("whose length clang may have dropped"), "{arrays} at {level}: {message}");
        }
    }
}
