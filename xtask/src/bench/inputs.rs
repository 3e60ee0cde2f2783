//! The benchmark's inputs. Each shape takes a size, and its text grows in proportion.

use std::fmt::Write;

use fastrand::Rng;

/// Appends a formatted line. Writing to a string cannot fail.
macro_rules! line {
    ($text:expr, $($format:tt)*) => { _ = writeln!($text, $($format)*) };
}

const ARITH: [&str; 6] = ["arith.addi", "arith.subi", "arith.muli", "arith.andi", "arith.ori", "arith.xori"];
const SPIRV: [&str; 6] =
    ["spirv.IAdd", "spirv.ISub", "spirv.IMul", "spirv.BitwiseAnd", "spirv.BitwiseOr", "spirv.BitwiseXor"];

/// Defines `%v1` to `%v{steps}`, each from the one before it and an earlier one or a constant, with a loop now and then.
fn steps(text: &mut String, rng: &mut Rng, steps: usize) {
    for step in 1..=steps {
        let (op, last, earlier) = (ARITH[rng.usize(..6)], step - 1, rng.usize(step.saturating_sub(8)..step));
        line!(text, "  %c{step} = arith.constant {} : i32", rng.i32(1..40));
        match rng.u8(..12) {
            0 => line!(
                text,
                "  %v{step} = scf.for %i = %v{earlier} to %n step %c{step} iter_args(%x = %v{last}) -> i32 : i32 {{\n    \
                 %y = {op} %x, %i : i32\n    scf.yield %y : i32\n  }}"
            ),
            1..6 => line!(text, "  %v{step} = {op} %v{last}, %c{step} : i32"),
            _ => line!(
                text,
                "  %t{step} = arith.muli %v{earlier}, %n : i32\n  %v{step} = arith.addi %v{last}, %t{step} : i32"
            ),
        }
    }
}

fn functions_of(count: usize, length: usize) -> String {
    let (mut text, mut rng) = (String::new(), Rng::with_seed(1));
    for index in 0..count {
        line!(text, "func.func @f{index}(%v0: i32, %n: i32) -> i32 {{");
        steps(&mut text, &mut rng, length);
        line!(text, "  return %v{length} : i32\n}}");
    }
    text
}

pub(super) fn many_functions(size: usize) -> String {
    functions_of(size / 50, 50)
}

pub(super) fn long_block(size: usize) -> String {
    functions_of(1, size)
}

pub(super) fn many_blocks(size: usize) -> String {
    let mut text = String::from("func.func @f(%n: i32) -> i32 {\n  cf.br ^join0(%n : i32)\n");
    for index in 0..size / 2 {
        let next = index + 1;
        line!(text, "^join{index}(%v{index}: i32):\n  %c{index} = arith.cmpi slt, %v{index}, %n : i32");
        line!(text, "  cf.cond_br %c{index}, ^then{index}, ^join{next}(%v{index} : i32)");
        line!(
            text,
            "^then{index}:\n  %w{index} = arith.muli %v{index}, %n : i32\n  cf.br ^join{next}(%w{index} : i32)"
        );
    }
    line!(text, "^join{}(%last: i32):\n  return %last : i32\n}}", size / 2);
    text
}

/// The depth grows with the size, up to 900 at 100,000.
pub(super) fn deep_nests(size: usize) -> String {
    let (mut text, depth) = (String::new(), (size * 9 / 1000).clamp(1, 900));
    for index in 0..40 {
        line!(text, "func.func @f{index}(%v0: i32, %n: i32) -> i32 {{");
        for level in 0..depth {
            line!(
                text,
                "%v{} = arith.muli %v{level}, %n : i32\n%c{level} = arith.cmpi slt, %v{level}, %n : i32",
                level + 1
            );
            line!(text, "%r{level} = scf.if %c{level} -> i32 {{");
        }
        line!(text, "%r{depth} = arith.addi %v{depth}, %n : i32");
        (0..depth).rev().for_each(|level| {
            line!(text, "scf.yield %r{} : i32\n}} else {{\nscf.yield %v{level} : i32\n}}", level + 1)
        });
        text += "return %r0 : i32\n}\n";
    }
    text
}

pub(super) fn many_uses(size: usize) -> String {
    let mut text = String::from("func.func @f(%v0: i32, %n: i32) -> i32 {\n  %zero = arith.constant 0 : i32\n");
    text += "  %shared = arith.addi %n, %zero : i32\n";
    (0..size * 10)
        .for_each(|index| line!(text, "  %v{} = {} %v{index}, %shared : i32", index + 1, ARITH[index % 2 * 2]));
    line!(text, "  return %v{} : i32\n}}", size * 10);
    text
}

pub(super) fn many_types(size: usize) -> String {
    let mut text = String::new();
    (1..=size)
        .for_each(|n| line!(text, "func.func private @f{n}(vector<{n}xf32>, memref<{n}x?xi8>) -> tensor<2x{n}xi32>"));
    text
}

/// One rule for each fifty of the size, all with one root.
pub(super) fn many_rules(size: usize) -> String {
    let rule = |n: usize| format!("rule r{n}: arith.addi({}(x, {}), y) => arith.subi(x, y);\n", ARITH[n % 6], n + 1000);
    (0..size / 50).map(rule).collect()
}

const BUFFER: &str = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>";
const WORD: &str = "!spirv.ptr<i32, StorageBuffer>";

/// A compute shader whose entry point passes a word through each of the functions `@f0`, `@f1`, ... in `items`.
fn shader(items: &str, functions: usize) -> String {
    let mut text = String::from("spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {\n");
    line!(text, "spirv.GlobalVariable @data bind(0, 0) : {BUFFER}\n{items}spirv.func @main() \"None\" {{");
    line!(text, "  %zero = spirv.Constant 0 : i32\n  %data = spirv.mlir.addressof @data : {BUFFER}");
    line!(text, "  %word = spirv.AccessChain %data[%zero, %zero] : {BUFFER}, i32, i32 -> {WORD}");
    text += "  %v0 = spirv.Load \"StorageBuffer\" %word : i32\n";
    (0..functions).for_each(|n| line!(text, "  %v{} = spirv.FunctionCall @f{n}(%v{n}) : (i32) -> i32", n + 1));
    line!(text, "  spirv.Store \"StorageBuffer\" %word, %v{functions} : i32\n  spirv.Return\n}}");
    text + "spirv.EntryPoint \"GLCompute\" @main\nspirv.ExecutionMode @main \"LocalSize\", 1, 1, 1\n}\n"
}

/// A function as a front end writes it: each block loads and stores variables. `targets` gives the blocks to which a
/// block branches, of those up to the one past the last, which returns.
fn shader_function(
    text: &mut String,
    rng: &mut Rng,
    index: usize,
    blocks: usize,
    targets: &dyn Fn(&mut Rng, usize) -> [usize; 2],
) {
    line!(text, "spirv.func @f{index}(%n: i32) -> i32 \"None\" {{");
    (0..4).for_each(|slot| line!(text, "  %s{slot} = spirv.Variable : !spirv.ptr<i32, Function>"));
    (0..4).for_each(|slot| line!(text, "  spirv.Store \"Function\" %s{slot}, %n : i32"));
    text.push_str("  spirv.Branch ^b0\n");
    for b in 0..blocks {
        let [from, other, to] = [(); 3].map(|()| rng.usize(..4));
        line!(
            text,
            "^b{b}:\n  %x{b} = spirv.Load \"Function\" %s{from} : i32\n  %y{b} = spirv.Load \"Function\" %s{other} : i32"
        );
        line!(
            text,
            "  %k{b} = spirv.Constant {} : i32\n  %t{b} = {} %x{b}, %k{b} : i32",
            rng.i32(1..40),
            SPIRV[rng.usize(..6)]
        );
        line!(text, "  %z{b} = spirv.IAdd %t{b}, %y{b} : i32\n  spirv.Store \"Function\" %s{to}, %z{b} : i32");
        match targets(rng, b).map(|target| target.min(blocks)) {
            [only, same] if only == same => line!(text, "  spirv.Branch ^b{only}"),
            [yes, no] => line!(
                text,
                "  %c{b} = spirv.ULessThan %z{b}, %x{b} : i32\n  spirv.BranchConditional %c{b}, ^b{yes}, ^b{no}"
            ),
        }
    }
    line!(text, "^b{blocks}:\n  %result = spirv.Load \"Function\" %s0 : i32\n  spirv.ReturnValue %result : i32\n}}");
}

fn shader_of(functions: usize, blocks: usize, targets: &dyn Fn(&mut Rng, usize) -> [usize; 2]) -> String {
    let (mut items, mut rng) = (String::new(), Rng::with_seed(1));
    (0..functions).for_each(|index| shader_function(&mut items, &mut rng, index, blocks, targets));
    shader(&items, functions)
}

/// An if, then a loop, in every five blocks.
fn ifs_and_loops(_: &mut Rng, block: usize) -> [usize; 2] {
    match block % 5 {
        0 => [block + 1, block + 2],
        4 => [block - 1, block + 1],
        _ => [block + 1; 2],
    }
}

pub(super) fn shader_functions(size: usize) -> String {
    shader_of(size / 100, 10, &ifs_and_loops)
}

pub(super) fn long_shader(size: usize) -> String {
    shader_of(1, size / 10, &ifs_and_loops)
}

/// As many blocks as the size, which jump to random neighbours, into the middle of loops too. They are in
/// several functions, since one would nest past SPIR-V's limit once it is structured.
pub(super) fn tangled_shader(size: usize) -> String {
    shader_of(25, size / 25, &|rng, block| [block + 1, (block + rng.usize(..9)).saturating_sub(3)])
}

/// A block for each ten of the size, which may jump to any other.
pub(super) fn wild_shader(size: usize) -> String {
    shader_of(1, size / 10, &|rng, block| [block + 1, rng.usize(..size / 10)])
}

/// A call for each ten of the size, all in one function.
pub(super) fn many_calls(size: usize) -> String {
    shader_of(size / 10, 5, &ifs_and_loops)
}

/// A callee that returns from the innermost of its loops, of which there are 900 at 100,000.
pub(super) fn nested_returns(size: usize) -> String {
    let (depth, mut rng) = (size * 9 / 1000, Rng::with_seed(1));
    let mut text = String::from("spirv.func @f0(%n: i32) -> i32 \"None\" {\n  spirv.Branch ^loop0(%n : i32)\n");
    for n in 0..depth {
        line!(text, "^loop{n}(%v{n}_0: i32):");
        (0..50).for_each(|k| line!(text, "  %v{n}_{} = {} %v{n}_{k}, %v{n}_0 : i32", k + 1, SPIRV[rng.usize(..6)]));
        line!(text, "  %c{n} = spirv.ULessThan %v{n}_50, %n : i32\n  spirv.LoopMerge ^done{n}, ^step{n}");
        line!(text, "  spirv.BranchConditional %c{n}, ^loop{}(%v{n}_50 : i32), ^done{n}", n + 1);
    }
    line!(text, "^loop{depth}(%last: i32):\n  spirv.ReturnValue %last : i32");
    for n in (0..depth).rev() {
        line!(text, "^step{n}:\n  spirv.Branch ^loop{n}(%v{n}_50 : i32)\n^done{n}:");
        match n {
            0 => text += "  spirv.ReturnValue %v0_50 : i32\n}\n",
            _ => line!(text, "  spirv.Branch ^step{}", n - 1),
        }
    }
    shader(&text, 1)
}

/// A loop of four trips for each ten of the size, which asks to be unrolled.
pub(super) fn unrolled_loops(size: usize) -> String {
    let mut text = String::from("spirv.func @f0(%v0: i32) -> i32 \"None\" {\n");
    [0, 1, 4].iter().for_each(|k| line!(text, "  %k{k} = spirv.Constant {k} : i32"));
    for n in 0..size / 10 {
        line!(text, "  spirv.Branch ^loop{n}(%k0, %v{n} : i32, i32)\n^loop{n}(%i{n}: i32, %v{}: i32):", n + 1);
        line!(text, "  %c{n} = spirv.ULessThan %i{n}, %k4 : i32\n  spirv.LoopMerge ^done{n}, ^step{n} control(Unroll)");
        line!(text, "  spirv.BranchConditional %c{n}, ^step{n}, ^done{n}\n^step{n}:");
        line!(text, "  %x{n} = spirv.IMul %v{}, %v{n} : i32\n  %y{n} = spirv.BitwiseXor %x{n}, %i{n} : i32", n + 1);
        line!(
            text,
            "  %j{n} = spirv.IAdd %i{n}, %k1 : i32\n  spirv.Branch ^loop{n}(%j{n}, %y{n} : i32, i32)\n^done{n}:"
        );
    }
    line!(text, "  spirv.ReturnValue %v{} : i32\n}}", size / 10);
    shader(&text, 1)
}

/// An array with an element for each five of the size. Each is inserted, and then each is extracted.
pub(super) fn wide_value(size: usize) -> String {
    let (count, mut text) = (size / 5, String::from("spirv.func @f0(%v0: i32) -> i32 \"None\" {\n"));
    let array = format!("!spirv.array<{count} x i32>");
    line!(text, "  %a0 = spirv.Undef : {array}\n  %s0 = spirv.Constant 1 : i32");
    for n in 0..count {
        line!(text, "  %v{} = spirv.IMul %v{n}, %v0 : i32", n + 1);
        line!(text, "  %a{0} = spirv.CompositeInsert %v{0}, %a{n}[{n} : i32] : i32 into {array}", n + 1);
    }
    let parts = Vec::from_iter((0..count).map(|n| format!("%v{n}"))).join(", ");
    line!(text, "  %all = spirv.CompositeConstruct {parts} : ({}) -> {array}", vec!["i32"; count].join(", "));
    for n in 0..count {
        let whole = if n % 2 == 0 { "%all".into() } else { format!("%a{count}") };
        line!(text, "  %e{n} = spirv.CompositeExtract {whole}[{n} : i32] : {array}");
        line!(text, "  %s{} = spirv.BitwiseXor %s{n}, %e{n} : i32", n + 1);
    }
    line!(text, "  spirv.ReturnValue %s{count} : i32\n}}");
    shader(&text, 1)
}

/// OpenCL kernels as clang writes them: no merges, and each block reads and writes through pointer arithmetic.
fn opencl_kernels(kernels: usize, blocks: usize) -> String {
    const INTS: &str = "!spirv.ptr<i32, CrossWorkgroup>";
    const IDS: &str = "!spirv.ptr<vector<3xi32>, Input>";
    let mut text =
        String::from("spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {\n");
    let mut rng = Rng::with_seed(1);
    line!(text, "spirv.GlobalVariable @id built_in(\"GlobalInvocationId\") : {IDS}");
    for k in 0..kernels {
        line!(
            text,
            "spirv.EntryPoint \"Kernel\" @k{k}, @id\nspirv.func @k{k}(%in: {INTS}, %out: {INTS}, %n: i32) \"None\" {{"
        );
        line!(text, "  %at = spirv.mlir.addressof @id : {IDS}\n  %ids = spirv.Load \"Input\" %at : vector<3xi32>");
        line!(
            text,
            "  %id = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>\n  spirv.Branch ^b0(%in, %id : {INTS}, i32)"
        );
        for b in 0..blocks {
            line!(text, "^b{b}(%from{b}: {INTS}, %v{b}: i32):\n  %x{b} = spirv.Load \"CrossWorkgroup\" %from{b} : i32");
            line!(
                text,
                "  %y{b} = {} %x{b}, %v{b} : i32\n  %z{b} = spirv.CL.u_min %y{b}, %n : i32",
                SPIRV[rng.usize(..6)]
            );
            for (name, base) in [("to", "%out".into()), ("next", format!("%from{b}"))] {
                line!(text, "  %{name}{b} = \"spirv.InBoundsPtrAccessChain\"({base}, %z{b}) : ({INTS}, i32) -> {INTS}");
            }
            line!(text, "  spirv.Store \"CrossWorkgroup\" %to{b}, %y{b} : i32");
            let edge = |target: usize| format!("^b{}(%next{b}, %y{b} : {INTS}, i32)", target.min(blocks));
            match ifs_and_loops(&mut rng, b).map(edge) {
                [only, same] if only == same => line!(text, "  spirv.Branch {only}"),
                [yes, no] => line!(
                    text,
                    "  %c{b} = spirv.ULessThan %y{b}, %x{b} : i32\n  spirv.BranchConditional %c{b}, {yes}, {no}"
                ),
            }
        }
        line!(text, "^b{blocks}(%from: {INTS}, %v: i32):\n  spirv.Return\n}}");
    }
    text + "}\n"
}

pub(super) fn many_opencl_kernels(size: usize) -> String {
    opencl_kernels(size / 100, 10)
}

pub(super) fn long_opencl_kernel(size: usize) -> String {
    opencl_kernels(1, size / 10)
}

pub(super) fn many_buffers(size: usize) -> String {
    let mut items = String::new();
    for n in 0..size / 20 {
        let array = format!("!spirv.array<{} x vector<3xf32>>", n % 7 + 1);
        let block = format!("!spirv.ptr<!spirv.struct<S{n}, (i32, {array})>, Uniform>");
        line!(items, "spirv.GlobalVariable @b{n} bind(1, {n}) : {block}\nspirv.func @f{n}(%n: i32) -> i32 \"None\" {{");
        line!(items, "  %local = spirv.Variable : !spirv.ptr<{array}, Function>\n  %one = spirv.Constant 1 : i32");
        line!(items, "  %b = spirv.mlir.addressof @b{n} : {block}");
        line!(items, "  %at = spirv.AccessChain %b[%one] : {block}, i32 -> !spirv.ptr<{array}, Uniform>");
        line!(
            items,
            "  %all = spirv.Load \"Uniform\" %at : {array}\n  spirv.Store \"Function\" %local, %all : {array}"
        );
        items += "  spirv.ReturnValue %n : i32\n}\n";
    }
    shader(&items, size / 20)
}

pub(super) fn long_kernel(size: usize) -> String {
    let memory = "memref<64xi32>";
    let mut text = format!(
        "module attributes {{gpu.container_module}} {{\ngpu.module @m {{\ngpu.func @k(%data: {memory}) kernel "
    );
    text += "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {\n";
    line!(
        text,
        "  %id = gpu.block_id x\n  %n = arith.index_cast %id : index to i32\n  %v0 = memref.load %data[%id] : {memory}"
    );
    steps(&mut text, &mut Rng::with_seed(1), size / 2);
    line!(text, "  memref.store %v{}, %data[%id] : {memory}\n  gpu.return\n}}\n}}\n}}", size / 2);
    text
}

/// Twelve blobs, which take about `size` kilobytes as text.
pub(super) fn weights(size: usize) -> String {
    let count = size * 10;
    let digits = String::from_iter((0..count as u32).map(|index| format!("{:08X}", index.wrapping_mul(0x9e37_79b9))));
    let global = |index| format!("memref.global constant @w{index} : memref<{count}xi32> = dense_resource<w{index}>\n");
    let globals = String::from_iter((0..12).map(global));
    let blobs = Vec::from_iter((0..12).map(|index| format!("w{index}: \"0x04000000{digits}\""))).join(", ");
    format!("{globals}{{-# dialect_resources: {{ builtin: {{ {blobs} }} }} #-}}\n")
}

/// A hundred ops on a constant of `size` elements.
pub(super) fn dense_constants(size: usize) -> String {
    let ty = format!("tensor<{size}xi32>");
    let elements = Vec::from_iter((0..size).map(|index| index * 7 % 1000));
    let step = |index: usize| {
        let op = ["addi", "muli", "subi"][index % 3];
        format!("%v{} = arith.{op} %v{index}, %v0 : {ty}\n", index + 1)
    };
    let steps = String::from_iter((0..100).map(step));
    format!(
        "func.func @f() -> {ty} {{\n%v0 = arith.constant dense<{elements:?}> : {ty}\n{steps}return %v100 : {ty}\n}}\n"
    )
}
