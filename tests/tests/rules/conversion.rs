//! A user's type in rules: 1:N conversion, regions of a user's op, and the checker's inputs.

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::eval::{Datum, Inputs, Interpreter, Stop};
use spirula::num::{Float, FloatKind};
use spirula::rules::{Checker, RuleSet, Verdict};
use spirula::{Context, Dialect, Mnemonic, Module, ParametricDef, Pattern, Pipeline, Traits, text};
use spirula_opt::{Tool, arith, func};

const CPLX: Mnemonic = Mnemonic::named("sig.cplx");

spirula::ops! {
    fn definitions;
    /// A complex number of two floats.
    MAKE = "sig.make": signature("(re: T, im: T) -> (result: !sig.cplx<T>) where T: float")
        .format("$re `,` $im attr-dict `:` type($re)")
        .traits(Traits::PURE)
        .evaluate(|inputs| Ok(vec![Datum::list(inputs.operands().to_vec())]));
    /// Both halves of a complex number.
    PARTS = "sig.parts": signature("(z: C) -> (re: T, im: T) where C: !sig.cplx<T>, T: float")
        .format("$z attr-dict `:` type($z)")
        .traits(Traits::PURE)
        .evaluate(|inputs| Ok(inputs.operands()[0].lanes(2).cloned().collect()));
    /// The conjugate.
    CONJ = "sig.conj": signature("(z: T) -> (result: T) where T: !sig.cplx")
        .format("$z attr-dict `:` type($result)")
        .traits(Traits::PURE)
        .evaluate(conjugate);
    /// Runs its body on each element.
    MAP = "sig.map": signature("(input: vector) -> (result: vector) regions(body)")
        .format("$input attr-dict `:` type($input) `->` type($result) $body")
        .traits(Traits::SINGLE_BLOCK | Traits::RECURSIVE_EFFECTS | Traits::SPECULATABLE);
    /// Ends a region.
    YIELD = "sig.yield": signature("(value: any)")
        .format("$value attr-dict `:` type($value)")
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE);
}

fn conjugate(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let z = &inputs.operands()[0];
    let im = z.lane(1).as_float().and_then(Float::negate);
    Ok(vec![Datum::list(vec![z.lane(0).clone(), im.into()])])
}

fn complex() -> ParametricDef {
    ParametricDef::new("sig.cplx").template("<$type>")
}

fn context() -> Context {
    Tool::default().dialect(|| Dialect::new("sig").ops(definitions()).types([complex()])).context()
}

fn rules(cx: &Context, text: &str) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules.load("sig.rules", text).unwrap();
    rules
}

fn parse(cx: &Context, source: &str) -> Module {
    text::parse(cx, source, "test.mlir", &Default::default()).unwrap()
}

fn rewritten(rule_text: &str, source: &str) -> Module {
    let cx = context();
    let mut module = parse(&cx, source);
    Pipeline::new([rules(&cx, rule_text).greedy_pass("rules")]).run(&mut module).unwrap();
    module
}

const SPLIT: &str = "
    convert type sig.cplx<t> => (t, t);
    illegal sig;
    convert make: sig.make(re, im) => [re, im];
    convert parts: sig.parts(z) => { let [re, im] = z; (re, im) };
    convert conj: sig.conj(z) => { let [re, im] = z; [re, arith.negf(im)] };";

const SELECT: &str = "
    func.func @sel(%c: i1, %a: !sig.cplx<f32>, %b: !sig.cplx<f32>) -> !sig.cplx<f32> {
      %r = arith.select %c, %a, %b : !sig.cplx<f32>
      return %r : !sig.cplx<f32>
    }";

#[test]
fn a_file_splits_a_type_through_calls_and_selects() {
    let main = "
        func.func @main(%c: i1, %x: f32, %y: f32) -> (f32, f32) {
          %z = sig.make %x, %y : f32
          %conj = sig.conj %z : !sig.cplx<f32>
          %r = call @sel(%c, %conj, %z) : (i1, !sig.cplx<f32>, !sig.cplx<f32>) -> !sig.cplx<f32>
          %re, %im = sig.parts %r : !sig.cplx<f32>
          return %re, %im : f32, f32
        }";
    let module = rewritten(SPLIT, &format!("{SELECT}{main}"));
    assert!(!module.to_string().contains("sig."), "{module}");
    let float = |number| Datum::from(Float::from_f64(FloatKind::F32, number));
    for (condition, im) in [(true, -2.0), (false, 2.0)] {
        let results = Interpreter::default().run(&module, "main", &[condition.into(), float(1.0), float(2.0)]);
        assert_eq!(results.unwrap(), [float(1.0), float(im)]);
    }
}

fn in_rust(kinds: &[spirula::OpKind]) -> Conversion {
    let types = TypeConverter::one_to_many(|cx, ty| {
        Ok(ty.params(cx, CPLX).and_then(|params| params[0].as_type()).map_or(vec![ty], |part| vec![part, part]))
    });
    let target = Target::default().legal_types(types.clone());
    Conversion::new(target, types, kinds.iter().copied().map(Pattern::convert_types))
}

#[test]
fn a_select_of_two_values_becomes_two_selects() {
    let mut module = parse(&context(), SELECT);
    module.edit(|rw| in_rust(&[func::FUNC, func::RETURN, arith::SELECT]).partial(rw)).unwrap();
    module.verify().unwrap();
    let text = module.to_string();
    assert!(
        text.contains("select %arg0, %arg1, %arg3 : f32") && text.contains("select %arg0, %arg2, %arg4 : f32"),
        "{text}"
    );
}

#[test]
fn an_op_with_no_room_for_several_values_is_refused() {
    let source = "func.func @f(%z: !sig.cplx<f32>) { %r = sig.conj %z : !sig.cplx<f32>  return }";
    let error = parse(&context(), source).edit(|rw| in_rust(&[func::FUNC, CONJ]).partial(rw)).unwrap_err().to_string();
    assert!(error.contains("`sig.conj` has no room for an operand that converts to 2 values"), "{error}");
}

#[test]
fn type_rules_that_do_not_settle_are_refused() {
    let cx = context();
    for (text, message) in [
        ("convert type i64 => i32; convert type i32 => i16;", "which does not stay as it is"),
        ("convert type i64 => (i64, i64);", "a part of itself"),
        ("convert type t if is_int(t) => convert(int(width(t) + 1));", "more than 16 deep"),
    ] {
        let why = rules(&cx, text).type_converter().convert(&cx, &[spirula::Type::I64]).unwrap_err();
        assert!(why.contains(message), "{why}");
    }
}

const FUSE: &str = "
    rule fuse_maps: sig.map(sig.map(xs) f) g => sig.map(xs) |x| { sig.yield(inline(g, inline(f, x))) };
    rule identity: sig.map(xs : t) |x| { sig.yield(x) } : t => xs;";

fn two_maps(first_body: &str) -> String {
    format!(
        "func.func @f(%v: vector<8xi8>, %m: memref<f32>) -> vector<8xf32> {{
           %a = sig.map %v : vector<8xi8> -> vector<8xf32> {{ ^bb0(%e: i8):
             %x = arith.sitofp %e : i8 to f32  {first_body}  sig.yield %x : f32 }}
           %b = sig.map %a : vector<8xf32> -> vector<8xf32> {{ ^bb0(%e: f32): %s = math.sqrt %e : f32  sig.yield %s : f32 }}
           %c = sig.map %b : vector<8xf32> -> vector<8xf32> {{ ^bb0(%e: f32): sig.yield %e : f32 }}
           return %c : vector<8xf32>
         }}"
    )
}

#[test]
fn maps_fuse_unless_that_would_repeat_an_effect() {
    let fused = rewritten(FUSE, &two_maps("")).to_string();
    assert_eq!(fused.matches("sig.map").count(), 1, "{fused}");
    assert!(fused.contains("%1 = arith.sitofp %arg2") && fused.contains("%2 = math.sqrt %1"), "{fused}");
    let kept = rewritten(FUSE, &two_maps("memref.store %x, %m[] : memref<f32>")).to_string();
    assert_eq!((kept.matches("sig.map").count(), kept.matches("memref.store").count()), (2, 1), "{kept}");
}

#[test]
fn the_checker_makes_inputs_of_a_users_type() {
    let holding = || {
        let complex = complex().holds(|_, params| Some(vec![params[0].as_type()?; 2]));
        let complex = complex.verify(|cx, params| match params[0].as_type().and_then(|ty| ty.float_kind(cx)) {
            Some(_) => Ok(()),
            None => Err("the parts must be floats".into()),
        });
        Dialect::new("sig").ops(definitions()).types([complex])
    };
    let text = format!(
        "rule conj_wrong: sig.conj(z) => z;
         rule conj_conj: sig.conj(sig.conj(z)) => z;
         {SPLIT}
         convert conj_swaps: sig.conj([re, im]) => [im, re];"
    );
    for cx in [context(), Tool::default().dialect(holding).context()] {
        let report = Checker::new(&rules(&cx, &text)).cases(1000).run();
        let wrong = Vec::from_iter(report.verdicts().filter(|rule| rule.1 == Verdict::Wrong).map(|rule| rule.0));
        assert!(wrong == ["conj_wrong", "conj_swaps"] && report.is_complete(), "{report}");
    }
}

#[test]
fn the_checker_makes_inputs_of_types_that_a_file_declares() {
    let dialect = include_str!("../../files/dialect-files/Inputs/sig.dialect");
    let cx = Tool::default().dialect_text("sig.dialect", dialect).context();
    let text = r#"
        rule take_right: sig.take(sig.conj(z)) {half: "real"} => sig.take(z) {half: "real"};
        rule roll_right: sig.roll(x : sig.buf<n, _>) {by: #sig.offset<k>} if n > 0, k % n == 0 => x;
        rule conj_wrong: sig.conj(z) => z;
        rule roll_wrong: sig.roll(x : sig.buf<n, _>) {by: #sig.offset<k>} if n > 1, k % n == 1 => x;"#;
    let report = Checker::new(&rules(&cx, text)).cases(800).run();
    let verdicts = Vec::from_iter(report.verdicts().map(|(_, verdict)| verdict));
    assert_eq!(verdicts, [Verdict::Passed, Verdict::Passed, Verdict::Wrong, Verdict::Wrong], "{report}");
}

#[test]
fn the_examples_lowering_passes_the_checker() {
    let cx =
        Tool::default().dialect_text("sig.dialect", include_str!("../../../examples/signals/sig.dialect")).context();
    let report = Checker::new(&rules(&cx, include_str!("../../../examples/signals/lower.rules"))).cases(2000).run();
    assert!(report.is_ok() && report.is_complete(), "{report}");
}
