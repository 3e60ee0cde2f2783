//! A toy dialect of fixed-point numbers, lowered to `arith` and `func`.
//!
//! This is a whole `toy-opt`: `cargo run --example toy -- examples/toy/tests/lower.mlir --lower-toy`.

use std::process::ExitCode;

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{Context, Dialect, Mnemonic, ParametricDef, Pass, PassDef, Pattern, Result, Traits, Type};
use spirula_opt::{Tool, cf, func};

/// `!toy.fixed<8>` has 32 bits, 8 of them after the point.
const FIXED: Mnemonic = Mnemonic::named("toy.fixed");

spirula::ops! {
    fn definitions;
    /// Makes a fixed-point number of an integer.
    FROM_INT = "toy.from_int": signature("(value: i32) -> (result: !toy.fixed)")
        .format("$value attr-dict `:` type($result)").traits(Traits::PURE);
    /// Rounds down to an integer.
    FLOOR = "toy.floor": signature("(value: !toy.fixed) -> (result: i32)")
        .format("$value attr-dict `:` type($value)").traits(Traits::PURE);
    /// Adds.
    ADD = "toy.add": signature("(lhs: T, rhs: T) -> (result: T) where T: !toy.fixed")
        .format("$lhs `,` $rhs attr-dict `:` type($result)").traits(Traits::PURE | Traits::COMMUTATIVE);
    /// Multiplies, and rounds down.
    MUL = "toy.mul": signature("(lhs: T, rhs: T) -> (result: T) where T: !toy.fixed")
        .format("$lhs `,` $rhs attr-dict `:` type($result)").traits(Traits::PURE | Traits::COMMUTATIVE);
    /// Divides, and rounds toward zero.
    DIV = "toy.div": signature("(lhs: T, rhs: T) -> (result: T) where T: !toy.fixed")
        .format("$lhs `,` $rhs attr-dict `:` type($result)").traits(Traits::NO_EFFECT);
}

fn dialect() -> Dialect {
    Dialect::new("toy").ops(definitions()).types([ParametricDef::new("toy.fixed").template("<$int>")])
}

fn lower(cx: &Context) -> Result<Pass> {
    let types = TypeConverter::new(|cx, ty| Ok(if ty.params(cx, FIXED).is_some() { Type::I32 } else { ty }));

    let mut rules = RuleSet::new(cx);
    rules.load("lower.rules", include_str!("lower.rules"))?;
    let mut patterns = rules.patterns();
    // These ops only carry values, so they stay what they are with other types.
    patterns.extend([func::FUNC, func::CALL, func::RETURN, cf::BR, cf::COND_BR].map(Pattern::convert_types));

    let converted = types.clone();
    let target = Target::default().illegal_dialect("toy").others_legal_if(move |view, op| converted.check(view, op));
    let conversion = Conversion::new(target, types, patterns);
    Ok(Pass::on_root("lower-toy", move |rw| conversion.full(rw)))
}

fn tool() -> Tool {
    let passes = || vec![PassDef::new("lower-toy", "Lowers toy to arith and func", |cx, _| lower(cx))];
    Tool::default().named("toy-opt").dialect(dialect).passes(passes)
}

fn main() -> ExitCode {
    tool().main()
}

#[test]
fn file_tests() {
    for name in ["lower", "run", "refuse"] {
        let result = spirula_opt::FileTests::new(tool()).run_file(format!("toy/tests/{name}.mlir"));
        result.unwrap_or_else(|report| panic!("{report}"));
    }
}
