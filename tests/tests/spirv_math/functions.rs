//! Holds each function to the bound that `docs/accuracy.md` states for it.

use std::fmt::Write;

use spirula_opt::Compiler;

use crate::device::{DEVICES, Device};
use crate::float::Format;
use crate::kernel::{Call, Source, Target, sample_count};
use crate::references::{Domain, FUNCTIONS, Function, hard_cases};

const PAGE: &str = include_str!("../../../docs/accuracy.md");

/// The error that the page allows a function, in units in the last place.
#[derive(Clone, Copy)]
enum Bound {
    /// Exact, or correctly rounded.
    Nearest,
    Units(f64),
    /// So many units, and two for each 1 in the first operand's magnitude.
    PlusTwiceArgument(f64),
    /// So many units, and one for each 1 in the exponent's magnitude.
    PlusExponent(f64),
    /// So many units of a number whose magnitude is at least 16.
    OfAtLeast16(f64),
}

impl Bound {
    /// Finds the row that names the op, in the table of its source.
    fn stated(source: Source, op: &str, format: Format) -> Bound {
        let heading = if source == Source::Mlir { "## MLIR kernels" } else { "## OpenCL kernels" };
        let name = match op {
            "spirv.FAdd" => "+",
            "spirv.FMul" => "*",
            "spirv.FDiv" => "/",
            _ => op.rsplit('.').next().unwrap(),
        };
        let section = PAGE.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
        let row = section.lines().find(|row| row.starts_with('|') && row.contains(&format!("`{name}`")));
        let cells: Vec<&str> = row.unwrap_or_else(|| panic!("the page has no bound for {op}")).split(" | ").collect();
        let cell = cells[if format == Format::Double { 2 } else { 1 }].trim_end_matches(" |");
        let (number, rest) = cell.split_once(' ').unwrap_or((cell, ""));
        match (number, rest) {
            ("0" | "½", "") => Bound::Nearest,
            (_, "") => Bound::Units(number.parse().unwrap()),
            (_, r"+ 2\|x\|") => Bound::PlusTwiceArgument(number.parse().unwrap()),
            (_, r"+ \|n\|") => Bound::PlusExponent(number.parse().unwrap()),
            (_, "of at least 16") => Bound::OfAtLeast16(number.parse().unwrap()),
            _ => panic!("the bound `{cell}` is not understood"),
        }
    }

    /// The units that a result may be off, for these operands and this exact result.
    fn units(self, [x, y, _]: [f64; 3], exact: f64, format: Format) -> f64 {
        match self {
            Bound::Nearest => 0.5,
            Bound::Units(units) => units,
            Bound::PlusTwiceArgument(units) => units + 2.0 * x.abs(),
            Bound::PlusExponent(units) => units + y.abs(),
            Bound::OfAtLeast16(units) => units * format.unit(exact.abs().max(16.0)) / format.unit(exact),
        }
    }
}

struct Check<'a> {
    function: &'a Function,
    format: Format,
    target: Target,
    bound: Bound,
}

impl Check<'_> {
    /// The operands, with each made a number of its type.
    fn cases(&self) -> Vec<[f64; 3]> {
        let Check { function, format, .. } = *self;
        let least = format.least_normal();
        let magnitudes = [0.0, 1.0, f64::INFINITY, 0.5, 3.0, format.largest(), 2.0, 2.5, least, least / 4.0];
        // With more operands, fewer of the numbers are combined in every way.
        let count = [10, 6, 3][function.operands.len() - 1];
        let special: Vec<f64> = magnitudes[..count].iter().flat_map(|&x| [x, -x]).chain([f64::NAN]).collect();
        let combinations = 0..special.len().pow(function.operands.len() as u32);
        let mut cases: Vec<[f64; 3]> = combinations
            .map(|n| [0, 1, 2].map(|place| special[n / special.len().pow(place) % special.len()]))
            .collect();
        cases.extend(hard_cases());

        let mut random = fastrand::Rng::with_seed(7);
        let domains = [function.domains, &[Domain::everything(format)]].concat();
        cases.extend(domains.iter().cycle().take(sample_count()).map(|domain| domain.draw(&mut random, format)));
        for case in &mut cases {
            for (operand, kind) in case.iter_mut().zip(function.operands.chars().chain(['f'; 2])) {
                *operand = if kind == 'i' { f64::from(*operand as i32) } else { format.nearest(*operand) };
            }
        }
        cases
    }

    /// The error of a result, as a share of what is allowed, and in units.
    fn error(&self, operands: [f64; 3], found: f64) -> (f64, f64) {
        let format = self.format;
        let exact = (self.function.exact)(operands[0], operands[1], operands[2], format);
        let nearest = format.nearest(exact);
        let is_right = found.to_bits() == nearest.to_bits() || found.is_nan() && exact.is_nan();
        let must_be_right =
            exact.is_nan() || found.is_nan() || operands.iter().any(|x| !x.is_finite()) && exact.is_infinite();
        let has_wrong_sign = found.is_sign_negative() != exact.is_sign_negative() && found == 0.0;
        let mut allowed = self.bound.units(operands, exact, format);
        if self.target == Target::WithoutRoundingMode {
            allowed = 2.0 * allowed + 1.0;
        }
        // A result that could be subnormal may be flushed.
        let least = format.least_normal();
        let is_flushed = exact != 0.0 && exact.abs() < least + allowed * format.unit(least) && found.abs() <= least;
        let must_be_nearest = matches!(self.bound, Bound::Nearest) && self.target != Target::WithoutRoundingMode;
        if is_right || is_flushed {
            (0.0, 0.0)
        } else if must_be_right || must_be_nearest || has_wrong_sign && !matches!(self.bound, Bound::OfAtLeast16(_)) {
            (f64::INFINITY, f64::INFINITY)
        } else {
            let units = format.units_between(found, exact);
            (units / allowed, units)
        }
    }

    /// Gives a line of the report if some result is out of bounds.
    fn run(&self, source: Source, name: &str) -> Option<String> {
        let format = self.format;
        let kinds = self.function.operands;
        let types: Vec<&str> = kinds.chars().map(|kind| if kind == 'i' { "i32" } else { format.name() }).collect();
        let call = Call { source, name, attributes: "", operands: &types, result: format.name() };
        let mut shader = call.compile(self.target);
        let (mut worst_share, mut worst_units, mut worst_case) = (0.0, 0.0, String::new());
        let cases = self.cases();
        for choices in DEVICES {
            let mut device = Device::new(choices);
            for &operands in &cases {
                let encode = |(x, kind)| Some(if kind == 'i' { u64::from(x as i32 as u32) } else { format.encode(x) });
                let mut buffers: Vec<_> = operands.into_iter().zip(kinds.chars()).map(encode).chain([None]).collect();
                shader.run(&mut device, &mut buffers);
                let Some(found) = buffers[kinds.len()].map(|bits| format.decode(bits)) else {
                    return Some(format!("{name} on {format:?} is undefined for {operands:?} with {choices:?}"));
                };
                let (mut share, mut units) = self.error(operands, found);
                if choices.flushes_subnormals && share > 1.0 {
                    (share, units) = self.error(operands.map(|x| format.flushed(x)), found);
                }
                if share > worst_share {
                    (worst_share, worst_units) = (share, units);
                    worst_case = format!("{found:e} for {:?} with {choices:?}", &operands[..kinds.len()]);
                }
            }
        }
        let line = format!("{name} on {format:?} is {worst_units:.2} units off: {worst_case}");
        println!("{line}");
        (worst_share > 1.0).then_some(line)
    }
}

fn check_functions(source: Source, format: Format, target: Target, is_wanted: impl Fn(&Function) -> bool) {
    let mut report = String::new();
    for function in FUNCTIONS.iter().filter(|function| is_wanted(function)) {
        let name = if source == Source::Mlir { function.mlir } else { function.opencl };
        if name.is_empty() {
            continue;
        }
        let bound = match Bound::stated(source, name, format) {
            Bound::Nearest => Bound::Nearest,
            _ if format == Format::Half => Bound::Units(1.0),
            stated => stated,
        };
        if let Some(line) = (Check { function, format, target, bound }).run(source, name) {
            _ = writeln!(report, "{line}");
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn mlir_f32() {
    check_functions(Source::Mlir, Format::Single, Target::Unstated, |_| true);
}

#[test]
fn mlir_f64() {
    check_functions(Source::Mlir, Format::Double, Target::Unstated, |_| true);
}

#[test]
fn opencl_float() {
    check_functions(Source::OpenCl, Format::Single, Target::Unstated, |_| true);
}

/// The functions that MLIR has too are the same code there.
#[test]
fn opencl_double() {
    let differs = |function: &Function| matches!(function.mlir, "" | "arith.divf" | "math.fma" | "math.fpowi");
    check_functions(Source::OpenCl, Format::Double, Target::Unstated, differs);
}

#[test]
fn halves_are_computed_as_floats() {
    let is_sample =
        |function: &Function| matches!(function.mlir, "arith.divf" | "math.fma" | "math.floor" | "math.sin");
    for source in [Source::Mlir, Source::OpenCl] {
        check_functions(source, Format::Half, Target::Unstated, is_sample);
    }
}

#[test]
fn f32_without_the_rounding_mode() {
    check_functions(Source::Mlir, Format::Single, Target::WithoutRoundingMode, |_| true);
    check_functions(Source::OpenCl, Format::Single, Target::WithoutRoundingMode, |function| function.mlir.is_empty());
}

#[test]
fn f64_without_the_rounding_mode() {
    check_functions(Source::Mlir, Format::Double, Target::WithoutRoundingMode, |_| true);
}

#[test]
fn fma_on_a_target_that_has_the_instruction() {
    for source in [Source::Mlir, Source::OpenCl] {
        check_functions(source, Format::Single, Target::WithFma, |function| function.mlir == "math.fma");
    }
}

/// OpenCL's lowering has no way out for a rule that fails on a vector, whereas MLIR's would take the lanes one by one.
#[test]
fn every_function_takes_vectors() {
    let compiler = Compiler::new(["--opencl-lower-builtins", "--emit=mlir"]).unwrap();
    for ty in ["vector<3xf32>", "vector<3xf64>"] {
        let mut text = format!(
            "spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {{
               spirv.EntryPoint \"Kernel\" @k
               spirv.func @k(%f: {ty}, %i: vector<3xi32>) \"None\" {{\n"
        );
        for (index, function) in FUNCTIONS.iter().enumerate() {
            let kinds = || function.operands.chars();
            let names: Vec<String> = kinds().map(|kind| format!("%{kind}")).collect();
            let types: Vec<&str> = kinds().map(|kind| if kind == 'i' { "vector<3xi32>" } else { ty }).collect();
            _ = writeln!(
                text,
                "%{index} = \"{}\"({}) : ({}) -> {ty}",
                function.opencl,
                names.join(", "),
                types.join(", ")
            );
        }
        let lowered = compiler.compile("vectors.mlir", (text + "spirv.Return } }").as_bytes()).unwrap();
        assert!(!String::from_utf8(lowered).unwrap().contains("spirv.CL."));
    }
}
