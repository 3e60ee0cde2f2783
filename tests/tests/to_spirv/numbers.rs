//! Every op of `arith`, `math` and `index` at each scalar type, run on Vulkan and compared with its `evaluate`.
//!
//! One shader holds all the ops of a type. Numbers enter and leave it as the low bits of an `i64`.

use std::collections::BTreeSet;
use std::fmt::Write;

use spirula::eval::{Datum, Inputs};
use spirula::num::{Float, FloatKind, Int};
use spirula::{Body, Context, OpId, Type};
use spirula_opt::Compiler;
use spirula_tests::{assert_valid, opt};
use spirula_vulkan::{Dispatch, Scalar};

use crate::{compile, compile_and_validate, module_for};

const FULL: &[&str] = &["Int8", "Int16", "Int64", "Float16", "Float64", "SignedZeroInfNanPreserve", "RoundingModeRTE"];
const WIDE_ONLY: &[&str] = &["Int64", "Float64", "SignedZeroInfNanPreserve"];

const NO_INT64: &[&str] = &["Float64", "SignedZeroInfNanPreserve", "RoundingModeRTE"];
const WORDS_ONLY: &[&str] = &["SignedZeroInfNanPreserve"];

const INT_BINARY: &str = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi andi ori xori \
    maxsi maxui minsi minui shli shrui shrsi";
const INDEX_BINARY: &str =
    "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor";
const INT_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const ROUNDINGS: &str = "to_nearest_even downward upward toward_zero to_nearest_away";
const INTEGERS: [&str; 9] = ["i1", "i4", "i8", "i13", "i16", "i24", "i32", "i40", "i64"];
const FLOATS: [&str; 7] = ["f8E4M3FN", "f8E5M2", "f4E2M1FN", "bf16", "f16", "f32", "f64"];

type Bound = fn(f64, f64) -> f64;

/// The ops of `math` that are not exact, and by how many units in the last place an f32 or f64 may be off, given the
/// operands. `docs/accuracy.md` states these. A quotient is exact on lavapipe, and so is held to that.
const INEXACT: [(&str, Bound); 9] = [
    ("fma", |_, _| 0.0),
    ("sqrt", |_, _| 1.0),
    ("rsqrt cbrt log log1p", |_, _| 2.0),
    ("log2 log10 expm1", |_, _| 3.0),
    ("sin cos sincos tan asin acos sinh cosh asinh acosh", |_, _| 4.0),
    ("atan atan2 tanh atanh erf", |_, _| 5.0),
    ("erfc powf", |_, _| 8.0),
    ("exp exp2", |x, _| 3.0 + 2.0 * x.abs()),
    ("fpowi", |_, n| 2.0 + n.abs()),
];

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split_whitespace()
}

fn width(ty: &str) -> u32 {
    FloatKind::from_name(ty).map_or_else(|| ty[1..].parse().unwrap_or(32), FloatKind::width)
}

/// One op, and the types of its results. `$t` stands for `t`, or for a vector of it.
struct Row(String, Vec<String>);

#[derive(Default)]
struct Table(Vec<Row>);

impl Table {
    fn add(&mut self, op: String, results: &[&str]) {
        self.0.push(Row(op, results.iter().map(|&ty| ty.to_owned()).collect()));
    }

    fn each(&mut self, list: &str, results: &[&str], op: impl Fn(&str) -> String) {
        words(list).for_each(|name| self.add(op(name), results));
    }

    fn of(ty: &str, others: &[&str]) -> Self {
        let mut table = Self::default();
        table.add(format!("arith.select %p, %a, %b : $i1, ${ty}"), &[ty]);
        match FloatKind::from_name(ty) {
            Some(_) => table.add_floats(ty),
            None => table.add_integers(ty),
        }
        others.iter().filter(|&&other| other != ty).for_each(|other| table.add_casts(ty, other));
        table
    }

    fn add_integers(&mut self, t: &str) {
        self.each(INT_BINARY, &[t], |name| format!("arith.{name} %a, %b : ${t}"));
        self.each(INT_PREDICATES, &["i1"], |predicate| format!("arith.cmpi {predicate}, %a, %b : ${t}"));
        self.each("mului_extended mulsi_extended", &[t, t], |name| format!("arith.{name} %a, %b : ${t}"));
        self.each("absi ctlz cttz ctpop", &[t], |name| format!("math.{name} %a : ${t}"));
        self.add(format!("math.ipowi %a, %b : ${t}"), &[t]);
        self.add(format!("arith.addui_extended %a, %b : ${t}, $i1"), &[t, "i1"]);
        if t == "index" {
            self.each(INDEX_BINARY, &[t], |name| format!("index.{name} %a, %b"));
            self.each(INT_PREDICATES, &["i1"], |predicate| format!("index.cmp {predicate}(%a, %b)"));
            self.add("index.sizeof".into(), &[t]);
            for to in ["i1", "i8", "i64"] {
                self.each("casts castu", &[to], |name| format!("index.{name} %a : index to {to}"));
            }
        }
    }

    fn add_floats(&mut self, t: &str) {
        let exact = "absf ceil floor round roundeven trunc";
        let inexact = INEXACT.iter().flat_map(|row| words(row.0));
        for name in words(exact).chain(inexact).filter(|name| !words("sincos atan2 powf fpowi fma").any(|n| n == *name))
        {
            self.add(format!("math.{name} %a : ${t}"), &[t]);
        }
        let binary = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf";
        self.each(binary, &[t], |name| format!("arith.{name} %a, %b : ${t}"));
        self.each("atan2 powf copysign", &[t], |name| format!("math.{name} %a, %b : ${t}"));
        self.each(FLOAT_PREDICATES, &["i1"], |predicate| format!("arith.cmpf {predicate}, %a, %b : ${t}"));
        self.each("isnan isinf isfinite isnormal", &["i1"], |name| format!("math.{name} %a : ${t}"));
        self.add(format!("arith.negf %a : ${t}"), &[t]);
        self.add(format!("math.sincos %a : ${t}"), &[t, t]);
        self.add(format!("math.fma %a, %b, %c : ${t}"), &[t]);
        self.add(format!("math.clampf %c to [%a, %b] : ${t}"), &[t]);
        self.add(format!("math.fpowi %a, %n : ${t}, $i4"), &[t]);
    }

    fn add_casts(&mut self, from: &str, to: &str) {
        let order = width(from).cmp(&width(to));
        let names = match (FloatKind::from_name(from).is_some(), FloatKind::from_name(to).is_some()) {
            (false, false) if from == "index" || to == "index" => "index_cast index_castui",
            _ if from == "index" || to == "index" => "",
            (false, false) => {
                if order.is_lt() {
                    "extsi extui"
                } else {
                    "trunci"
                }
            }
            (false, true) => "sitofp uitofp",
            (true, false) => "fptosi fptoui",
            (true, true) if order.is_lt() => "extf",
            (true, true) => {
                if order.is_gt() {
                    "truncf"
                } else {
                    ""
                }
            }
        };
        self.each(names, &[to], |name| format!("arith.{name} %a : ${from} to ${to}"));
        if order.is_eq() && from != "index" && to != "index" {
            self.add(format!("arith.bitcast %a : ${from} to ${to}"), &[to]);
        }
        if names == "truncf" {
            self.each(ROUNDINGS, &[to], |mode| format!("arith.truncf %a {mode} : ${from} to ${to}"));
        }
        if names == "extf" || names == "truncf" {
            self.add(format!("arith.scaling_{names} %a, %s : ${from}, $f8E8M0FNU to ${to}"), &[to]);
        }
    }

    /// The ops, with their types spelled for vectors of this shape, such as `3x`, or for scalars.
    fn ops(&self, shape: &str) -> impl Iterator<Item = String> {
        self.0.iter().enumerate().map(move |(row, Row(op, results))| {
            let spell =
                |word: &str| match word.strip_prefix('$').map(|ty| ty.split_at(ty.find(',').unwrap_or(ty.len()))) {
                    Some((ty, comma)) => shaped(shape, ty) + comma,
                    None => word.to_owned(),
                };
            format!("%r{row}:{} = {}\n", results.len(), words(op).map(spell).collect::<Vec<_>>().join(" "))
        })
    }
}

fn shaped(shape: &str, ty: &str) -> String {
    if shape.is_empty() { ty.to_owned() } else { format!("vector<{shape}{ty}>") }
}

/// The names and types of the operands that the ops choose from.
fn operands(ty: &str) -> [(&str, &str); 6] {
    [("a", ty), ("b", ty), ("c", ty), ("p", "i1"), ("n", "i4"), ("s", "f8E8M0FNU")]
}

/// Each invocation takes as many cases as there are lanes.
fn kernel(table: &Table, ty: &str, shape: &str, cases: usize) -> String {
    let lanes: usize = shape.trim_end_matches('x').parse().unwrap_or(1);
    let (memory, wide) = (format!("memref<?x{cases}xi64>"), shaped(shape, "i64"));
    let (dialect, access) =
        if shape.is_empty() { ("memref", memory.clone()) } else { ("vector", format!("{memory}, {wide}")) };
    let mut text = format!(
        "gpu.func @main(%in: {memory}, %out: {memory}) kernel attributes {{known_block_size = array<i32: 8, 1, 1>}} {{
         %id = gpu.global_id x\n%lanes = arith.constant {lanes} : index\n%i = arith.muli %id, %lanes : index\n"
    );
    let cast = |text: &mut String, name: &str, op: &str, value: &str, from: &str, to: &str| {
        let op = if from == to {
            "bitcast"
        } else if [from, to].contains(&"index") {
            "index_castui"
        } else {
            op
        };
        _ = writeln!(text, "%{name} = arith.{op} %{value} : {} to {}", shaped(shape, from), shaped(shape, to));
    };
    for (row, (name, ty)) in operands(ty).into_iter().enumerate() {
        let bits = format!("i{}", width(ty));
        _ = writeln!(text, "%{name}_at = arith.constant {row} : index");
        _ = writeln!(text, "%{name}_word = {dialect}.load %in[%{name}_at, %i] : {access}");
        cast(&mut text, &format!("{name}_bits"), "trunci", &format!("{name}_word"), "i64", &bits);
        cast(&mut text, name, "bitcast", &format!("{name}_bits"), &bits, ty);
    }
    text.extend(table.ops(shape));
    let results =
        table.0.iter().enumerate().flat_map(|(row, op)| op.1.iter().enumerate().map(move |(n, ty)| (row, n, ty)));
    for (place, (row, result, ty)) in results.enumerate() {
        let bits = format!("i{}", width(ty));
        cast(&mut text, &format!("bits{place}"), "bitcast", &format!("r{row}#{result}"), ty, &bits);
        cast(&mut text, &format!("word{place}"), "extui", &format!("bits{place}"), &bits, "i64");
        _ = writeln!(text, "%at{place} = arith.constant {place} : index");
        _ = writeln!(text, "{dialect}.store %word{place}, %out[%at{place}, %i] : {access}");
    }
    text + "gpu.return\n}"
}

/// The bits of the numbers at which ops change their behaviour.
fn edge_values(ty: &str) -> Vec<u64> {
    let Some(kind) = FloatKind::from_name(ty) else {
        let (width, top) = (u64::from(width(ty)), 1_u64 << (width(ty) - 1));
        let magnitudes = [0, 1, 2, 3, 7, width - 1, 257, 2049, top - 1, top, top / 2 + 1, 0x5a5a_a5a5_0180_8001];
        return magnitudes.into_iter().flat_map(|n| [n, n.wrapping_neg()]).collect();
    };
    let (least, largest) = (f64::from(kind.exponent_range().0).exp2(), Float::largest(kind).to_f64());
    let magnitudes =
        [0.0, least, 1e-3, 0.3, 0.5, 1.0, 1.00390625, 1.5, 2.0, 2.5, 3.0, 19.7, 65520.0, largest, f64::INFINITY];
    let numbers = magnitudes.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN, least / 4.0]);
    numbers.map(|x| Float::from_f64(kind, x).bits() as u64).collect()
}

/// Every pair of edge values, and then random numbers. The bits above a number's own are random.
fn inputs(ty: &str, count: usize) -> Vec<u64> {
    let (mut random, edges) = (fastrand::Rng::with_seed(5), edge_values(ty));
    let draw = |random: &mut fastrand::Rng| match FloatKind::from_name(ty) {
        Some(kind) => Float::from_f64(kind, (random.f64() - 0.5) * f64::from(random.i32(-6..9)).exp2()).bits() as u64,
        None => random.u64(..) >> random.u32(0..64),
    };
    let mut words = Vec::new();
    for (row, (_, ty)) in operands(ty).into_iter().enumerate() {
        for case in 0..count {
            let own = match row {
                0 | 1 if case < edges.len().pow(2) => edges[[case % edges.len(), case / edges.len()][row]],
                0..=2 => draw(&mut random),
                5 => random.u64(120..135),
                _ => random.u64(..),
            };
            let spare = u64::MAX.unbounded_shl(width(ty));
            words.push(own & !spare | random.u64(..) & spare);
        }
    }
    words
}

fn datum(cx: &Context, ty: Type, bits: u64) -> Datum {
    match ty.float_kind(cx) {
        Some(kind) => Float::from_bits(kind, (bits & !u64::MAX.unbounded_shl(kind.width())).into()).into(),
        None => Int::from_u128(ty.int_width(cx).unwrap_or(32), bits.into()).into(),
    }
}

/// How far `got` is from `want`, in units of the last place of `want`. An infinity is one unit past the largest number.
fn units_off(got: Float, want: Float) -> f64 {
    let (kind, (least, most)) = (want.kind(), want.kind().exponent_range());
    let exponent = want.to_f64().abs().log2().floor().clamp(least.into(), most.into());
    let unit = (exponent + 1.0 - f64::from(kind.precision())).exp2();
    let limit = Float::largest(kind).to_f64() / unit + 1.0;
    ((got.to_f64() / unit).clamp(-limit, limit) - (want.to_f64() / unit).clamp(-limit, limit)).abs()
}

/// Whether Vulkan may take a number for zero. Floats narrower than f32 are computed as f32.
fn may_flush(datum: &Datum) -> bool {
    datum.as_float().is_some_and(|x| {
        let least = if x.kind() == FloatKind::F64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
        !x.is_zero() && x.to_f64().abs() < least
    })
}

fn as_f64(datum: &Datum) -> f64 {
    datum.as_float().map(Float::to_f64).or_else(|| Some(datum.as_int()?.to_i64()? as f64)).unwrap_or(f64::NAN)
}

/// How far off a result is, unless it is right.
fn error(name: &str, args: &[Datum], got: &Datum, want: &Datum) -> Option<f64> {
    let is_flushed = !matches!(name, "select" | "bitcast") && args.iter().chain([want]).any(may_flush);
    if got.refines(want) || is_flushed {
        return None;
    }
    let (Some(got), Some(want)) = (got.as_float(), want.as_float()) else { return Some(f64::NAN) };
    let row = INEXACT.iter().find(|row| words(row.0).any(|listed| listed == name));
    let bound = row.map(|row| row.1(as_f64(&args[0]), as_f64(&args[args.len() - 1])));
    let allowed = match bound {
        // Which of two zeros is the greater is not said.
        None if name == "clampf" => 0.0,
        None => -1.0,
        Some(_) if got.is_zero() && want.is_zero() => -1.0,
        Some(bound) => (bound * f64::from(want.kind().precision() as i32 - 24).min(0.0).exp2()).ceil(),
    };
    Some(units_off(got, want)).filter(|error| error.is_nan() || *error > allowed)
}

/// Compares one op's results, which lie in rows of `cases` words, with what it evaluates to. Gives the worst first.
fn check_op(body: &Body, op: OpId, inputs: &[&[u64]], outputs: &[&[u64]]) -> Vec<String> {
    let name = body.def(op).name().rsplit('.').next().unwrap();
    let (cx, operands) = (body.cx(), body.operands(op));
    let operand_types: Vec<Type> = operands.iter().map(|&value| body.ty(value)).collect();
    let result_types: Vec<Type> = body.results(op).map(|value| body.ty(value)).collect();
    let (mut wrong, mut defined) = (Vec::new(), 0);
    for case in 0..inputs[0].len() {
        let read = |&value| datum(cx, body.ty(value), inputs[body.as_arg(value).unwrap().1][case]);
        let args: Vec<Datum> = operands.iter().map(read).collect();
        let evaluation = Inputs::new(cx, body.kind(op), body.attrs(op), &operand_types, &result_types, &args);
        let Ok(wanted) = evaluation.with_index_width(32).evaluate() else { continue };
        defined += usize::from(wanted[0] != Datum::Poison);
        for ((want, &ty), words) in wanted.iter().zip(&result_types).zip(outputs) {
            let got = datum(cx, ty, words[case]);
            wrong.extend(error(name, &args, &got, want).map(|error| {
                let (args, got, want) = (args.iter().map(as_f64).collect::<Vec<_>>(), as_f64(&got), as_f64(want));
                (error, format!("{args:?} gives {got:?}, not {want:?}: {error:.1} units off"))
            }));
        }
    }
    assert!(defined > 0, "no case of {} is defined", body.def(op).name());
    wrong.sort_by(|a, b| b.0.total_cmp(&a.0));
    wrong.dedup_by(|a, b| a.1 == b.1);
    wrong.into_iter().map(|(_, message)| message).collect()
}

const CASES: usize = 1440;

fn all_types() -> Vec<&'static str> {
    INTEGERS.into_iter().chain(["index"]).chain(FLOATS).collect()
}

/// Whether an op needs no arithmetic in `f64`.
fn only_moves_doubles(op: &str) -> bool {
    let is_exact = words("arith.select arith.bitcast arith.extf arith.truncf").any(|name| op.starts_with(name));
    is_exact || !op.contains("f64")
}

fn table_for(target: &[&str], ty: &str, shape: &str) -> Table {
    let mut table = Table::of(ty, &all_types());
    table.0.retain(|row| target.contains(&"Float64") || only_moves_doubles(&row.0));
    table.0.retain(|row| shape.is_empty() || !row.0.starts_with("index."));
    table
}

fn check(target: &[&str], types: &[&str], shape: &str) {
    let (compiler, mut report) = (Compiler::new(["--emit=mlir"]).unwrap(), String::new());
    for &ty in types {
        let table = table_for(target, ty, shape);
        let shader = compile_and_validate(&module_for(target, &kernel(&table, ty, shape, CASES)));
        let (inputs, rows) = (inputs(ty, CASES), table.0.iter().map(|row| row.1.len()).sum::<usize>());
        let groups = CASES as u32 / 8 / shape.trim_end_matches('x').parse().unwrap_or(1);
        let dispatch = Dispatch::new(&shader).groups([groups, 1, 1]).storage(0, &inputs);
        let outputs: Vec<u64> = dispatch.storage(1, &vec![0_u64; rows * CASES]).run().unwrap().read(1);

        let params = operands(ty).map(|(name, ty)| format!("%{name}: {ty}")).join(", ");
        let reference = format!("func.func @f({params}) {{\n{}return\n}}", table.ops("").collect::<String>());
        let module = compiler.read("reference.mlir", reference.as_bytes()).unwrap();
        let body = module.body().inner(module.body().isolated_ops()[0]).unwrap();
        let (inputs, mut outputs) = (inputs.chunks(CASES).collect::<Vec<_>>(), outputs.chunks(CASES));
        for (op, row) in body.walk().zip(&table.0) {
            let wrong = check_op(body, op, &inputs, &outputs.by_ref().take(row.1.len()).collect::<Vec<_>>());
            if !wrong.is_empty() {
                _ = writeln!(
                    report,
                    "{}: {} wrong\n  {}",
                    row.0,
                    wrong.len(),
                    wrong[..wrong.len().min(3)].join("\n  ")
                );
            }
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn the_table_has_every_op() {
    let compiler = Compiler::new(["--emit=mlir"]).unwrap();
    let tables: Vec<Table> = all_types().into_iter().map(|ty| table_for(FULL, ty, "")).collect();
    let listed: BTreeSet<&str> =
        tables.iter().flat_map(|table| &table.0).filter_map(|row| words(&row.0).next()).collect();
    let names = compiler.cx().op_defs().iter().map(|def| def.name());
    let wanted = names.filter(|name| ["arith.", "math.", "index."].iter().any(|dialect| name.starts_with(dialect)));
    assert_eq!(listed, wanted.filter(|name| !name.ends_with(".constant")).collect());
}

#[test]
fn every_op_compiles() {
    for ty in ["i13", "i64", "index", "bf16", "f64"] {
        let table = table_for(WIDE_ONLY, ty, "");
        let shader = rspirv::dr::load_bytes(compile(&module_for(WIDE_ONLY, &kernel(&table, ty, "", CASES)))).unwrap();
        let stores = shader.all_inst_iter().filter(|instruction| instruction.class.opcode == rspirv::spirv::Op::Store);
        assert_eq!(stores.count(), table.0.iter().map(|row| row.1.len()).sum::<usize>(), "one store for each result");
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn integers() {
    check(FULL, &[&INTEGERS[..], &["index"]].concat(), "");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn floats() {
    check(FULL, &FLOATS, "");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn narrow_types_that_the_target_lacks() {
    check(WIDE_ONLY, &["i1", "i8", "i16", "bf16", "f8E4M3FN"], "");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn long_integers_in_pairs_of_words() {
    check(NO_INT64, &["i40", "i64", "f64"], "");
    check(NO_INT64, &["i64"], "2x");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_target_with_only_32_bit_types() {
    check(WORDS_ONLY, &["i1", "i8", "i16", "i64", "f16", "bf16", "f32", "f64"], "");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn vectors() {
    check(FULL, &["i1", "i13", "i64", "f8E5M2", "f16", "f32", "f64"], "2x");
    check(WIDE_ONLY, &["i8"], "5x");
}

/// Runs a kernel that has no stated target on one buffer. `body` sees it as `%m`, and the constants `%c0` to `%c4`.
fn run_on<T: Scalar>(ty: &str, body: &str, passes: &[&str], numbers: [T; 5]) -> Vec<T> {
    run_with(ty, body, &[&["--gpu-to-vulkan"], passes].concat(), numbers)
}

fn run_with<T: Scalar>(ty: &str, body: &str, flags: &[&str], numbers: [T; 5]) -> Vec<T> {
    let constants: String = (0..5).map(|n| format!("%c{n} = arith.constant {n} : index\n")).collect();
    let source = format!(
        "gpu.module @kernels {{
           gpu.func @main(%m: memref<5x{ty}>) kernel attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
             {constants}{body}
             gpu.return
           }}
         }}"
    );
    let shader = opt(&[&["--emit=spirv"], flags].concat(), source);
    assert_valid(&shader, "vulkan1.2");
    Dispatch::new(&shader).storage(0, &numbers).run().unwrap().read(0)
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_conversion_that_is_undone_still_rounds() {
    let body = "%a = memref.load %m[%c0] : memref<5xi32>
        %b = arith.sitofp %a : i32 to f32
        %c = arith.fptosi %b : f32 to i32
        memref.store %c, %m[%c0] : memref<5xi32>";
    for passes in [&[][..], &["-O"]] {
        assert_eq!(run_on("i32", body, passes, [16_777_217; 5])[0], 16_777_216);
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn nans_infinities_and_signed_zeros_are_preserved() {
    let loads: String = (0..4).map(|n| format!("%x{n} = memref.load %m[%c{n}] : memref<5xf32>\n")).collect();
    let stores: String = (0..4).map(|n| format!("memref.store %y{n}, %m[%c{n}] : memref<5xf32>\n")).collect();
    let body = format!(
        "{loads}%zero = arith.constant 0.0 : f32
         %difference = arith.subf %x0, %x0 : f32
         %is_nan = math.isnan %difference : f32
         %y0 = arith.uitofp %is_nan : i1 to f32
         %y1 = arith.mulf %x1, %zero : f32
         %y2 = arith.mulf %x2, %zero : f32
         %y3 = arith.addf %x3, %zero fastmath<reassoc,contract> : f32
         {stores}"
    );
    for passes in [&[][..], &["-O"]] {
        let results = run_on("f32", &body, passes, [f32::INFINITY, f32::NAN, -3.0, -0.0, 0.0]);
        assert_eq!(format!("{:?}", &results[..4]), "[1.0, NaN, -0.0, 0.0]");
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn sines_of_large_numbers() {
    let body = |ty: &str| {
        format!(
            "%x = vector.load %m[%c0] : memref<5x{ty}>, vector<4x{ty}>
             %y = math.sin %x : vector<4x{ty}>
             vector.store %y, %m[%c0] : memref<5x{ty}>, vector<4x{ty}>"
        )
    };
    let singles = run_on("f32", &body("f32"), &[], [1.5e5_f32, 1e6, 1e7, 1e8, 0.0]);
    assert_eq!(format!("{singles:.5?}"), "[0.99856, -0.34999, 0.42055, 0.93164, 0.00000]");
    let doubles = run_on("f64", &body("f64"), &[], [0.5_f64, 1e10, 1e22, f64::MAX, 0.0]);
    assert_eq!(format!("{doubles:.5?}"), "[0.47943, -0.48751, -0.85220, 0.00496, 0.00000]");
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn narrowed_doubles_are_computed_as_floats_and_stored_as_doubles() {
    let body = "%a = memref.load %m[%c0] : memref<5xf64>
        %b = memref.load %m[%c1] : memref<5xf64>
        %sum = arith.addf %a, %b : f64
        %fused = math.fma %a, %b, %a : f64
        %whole = arith.fptosi %b : f64 to i32
        %back = arith.sitofp %whole : i32 to f64
        memref.store %sum, %m[%c2] : memref<5xf64>
        memref.store %fused, %m[%c3] : memref<5xf64>
        memref.store %back, %m[%c4] : memref<5xf64>";
    let flags = ["--gpu-to-vulkan=narrow-f64", "--target-env=vulkan1.2,-Float64,-Int64,-RoundingModeRTE"];
    let wanted = [0.1, 3.5, (0.1_f32 + 3.5).into(), 0.1_f32.mul_add(3.5, 0.1).into(), 3.0];
    assert_eq!(run_with("f64", body, &flags, [0.1, 3.5, 0.0, 0.0, 0.0]), wanted);
}
