//! Syntax that a dialect declares: assembly formats, templates, and what happens when they cannot spell something.

use spirula::text::{Enum, parse_attr, parse_type};
use spirula::{Context, Dialect, ErrorKind, Mnemonic, Module, OpDef, Param, ParametricDef, Traits, Type, builtin};

use crate::{error, read};

static MODES: Enum = Enum::new(&[("fast", 0), ("exact", 1)]);
static ACCESS: Enum = Enum::flags(&[("none", 0), ("read", 1), ("write", 2), ("run", 4), ("all", 7)], "|");

fn toy() -> Context {
    let op = |name, signature, format| OpDef::new(name).signature(signature).format(format);
    let ops = [
        op("toy.value", "{value: typed} -> (result: typeof(value))", "attr-dict $value"),
        op("toy.less", "(a: T, b: T) {mode: i32} -> (result: bool_like(T))", "$mode $a `,` $b attr-dict `:` type($a)")
            .keywords("mode", Type::I32, &MODES),
        op(
            "toy.mix",
            r##"(some: index*, maybe: any?) {loud: unit?, access: #toy.access = "#toy.access<none>", at: i64_array}"##,
            "(`loud` $loud^):(`quiet`)? `[` $some `]` (`with` $maybe^ `:` type($maybe))? ($access^)? $at attr-dict",
        ),
        op(
            "toy.call",
            "(callee: i8, args: any*) -> (outs: any*)",
            "operands attr-dict `:` functional-type(operands, results)",
        ),
        op(
            "toy.when",
            "{sym_name: string} regions(yes, no)",
            "symbol($sym_name) $yes (`else` $no^)? attr-dict-with-keyword",
        )
        .implicit_terminator(spirula::OpKind::named("toy.end"))
        .default_dialect("toy"),
        op(
            "toy.widen",
            "(a: T) -> int_like & same_shape(T) & wider(T) where T: int_like",
            "$a attr-dict `:` type($a) `to` type($result)",
        ),
        op(
            "toy.shift",
            "(a: T, by: int_like & same_shape(T) = T) -> T",
            "operands attr-dict `:` short-types(type($a))",
        ),
        op("toy.pair", "(a: A, b: B) -> plain<A, B>", "operands attr-dict `:` type(operands)"),
        op("toy.first", "(pair: plain<A, _>) -> A where A: int", "$pair attr-dict `:` type($pair)"),
        op("toy.doubled", "(a: any) -> int", "$a attr-dict `:` type($a)")
            .infer_result(|cx, operands, _| Some(cx.int_type(2 * operands[0].int_width(cx)?))),
        op("toy.end", "", "attr-dict").traits(Traits::TERMINATOR),
    ];
    let access = ParametricDef::new("toy.access").template("<$enum>").cases(&ACCESS);
    let types = [ParametricDef::new("toy.plain"), ParametricDef::new("toy.record").template("<$keyword: $type...>")];
    Context::new([Dialect::new("toy").ops(ops).attrs([access]).types(types)])
}

/// The lines that `ops` print as, after three values are defined for them.
#[track_caller]
fn printed(ops: &str) -> String {
    let source =
        format!("%0 = toy.value 1 : index\n%1 = toy.value 2 : i8\n%2 = toy.value dense<1> : vector<2xi8>\n{ops}");
    let text = read(&toy(), &source).unwrap().to_string();
    text.lines().skip(4).filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn formats_print_what_they_read() {
    for text in [
        "%3 = toy.less exact %2, %2 {note} : vector<2xi8>\n\"t.use\"(%3) : (vector<2xi1>) -> ()",
        "toy.mix quiet[] []",
        "toy.mix loud[%0, %0] with %1 : i8 <read|run> [1, -2]",
        "toy.mix quiet[%0] <all> [3] {note = 1 : i64}",
        "%3:2 = toy.call %1, %0 : (i8, index) -> (i1, f32)",
        "toy.when @a {\n}",
        "toy.when @\"b c\" {\n  %3 = value 1 : i8\n} else {\n  end {note}\n} attributes {note}",
    ] {
        assert_eq!(printed(text), text);
    }
}

#[test]
fn what_a_format_cannot_spell_prints_in_generic_form() {
    for text in [
        r#"%3 = "toy.less"(%0, %1) <{mode = 0 : i32}> : (index, i8) -> i1"#,
        r#"%3 = "toy.less"(%1, %1) <{mode = 0 : i32}> : (i8, i8) -> i8"#,
        r#"%3 = "toy.less"(%1, %1) <{mode = 9 : i32}> : (i8, i8) -> i1"#,
        r#"%3 = "toy.less"(%1) <{mode = 0 : i32}> : (i8) -> i1"#,
        r#"%3 = "toy.less"(%1, %1) : (i8, i8) -> i1"#,
        r#"%3 = "toy.value"() <{value = 1 : i8}> : () -> i16"#,
    ] {
        assert_eq!(printed(text), text);
    }
}

#[test]
fn a_default_is_not_held() {
    let cx = toy();
    let module = read(&cx, "toy.mix quiet[] <none> []").unwrap();
    assert_eq!(module.body().attr(module.body().walk().next().unwrap(), "access"), None);
}

#[test]
fn mistakes_in_the_text_are_named() {
    let cx = toy();
    assert_eq!(error(&cx, "toy.less slow %a, %b : i8"), "in.mlir:1:10: error: expected one of: fast, exact");
    assert!(error(&cx, "toy.call %a, %b : (i8) -> ()").contains("got 2 operands and 1 types"));
    assert!(error(&cx, "toy.value unit").contains("cannot infer the type of 'result'"));
}

/// The error for a dialect with one op of this signature and format.
fn mistake(signature: &'static str, format: &'static str) -> String {
    let op = OpDef::new("toy.bad").signature(signature).format(format);
    let error = Context::try_new([Dialect::new("toy").ops([op])]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Definition);
    error.to_string().replace(" of `toy.bad`", "")
}

#[test]
fn a_wrong_signature_is_refused_at_registration() {
    for (signature, expected) in [
        ("(a: flaot)", "1:5: error: there is no type or type constraint `flaot`"),
        ("(a: any,\n a: any)", "2:2: error: `a` is declared twice"),
        ("(a: any b: any)", "1:9: error: expected `,` or `)`"),
        ("(a: element(T))", "1:13: error: no operand or result has the type `T`"),
        ("(a: T) where T: int, T: float", "1:22: error: `T` has conditions already; join them with `&`"),
        ("(a: half(T))", "1:5: error: there is no type function or relation `half`"),
        ("(a: !toy.absent)", "1:6: error: there is no type or type constraint `toy.absent`"),
        ("-> typeof(value)", "1:11: error: no attribute `value` is declared before this"),
        ("-> (a: any*, b: any?)", "1:4: error: only one group of results may be optional or variadic"),
        (r#"{n: i32 = "1 : i8"}"#, "1:12: error: the default is no 32-bit signless integer attribute"),
    ] {
        assert_eq!(mistake(signature, "attr-dict"), format!("signature:{expected}"));
    }
}

#[test]
fn a_wrong_format_is_refused_at_registration() {
    for (format, expected) in [
        ("$a $body attr-dict", "1:19: error: the type of `a` is neither written nor inferred"),
        ("$b attr-dict", "1:2: error: the signature has no `b`"),
        ("$a $body type($a)", "1:18: error: a format needs `attr-dict`"),
        ("$body type($a) attr-dict", "1:25: error: `$a` is missing"),
        ("$a type($a) attr-dict", "1:22: error: `$body` is missing"),
        ("($a)?", "1:6: error: this group has no anchor; mark one with `^`"),
        ("custom<Odd>($a)", "1:8: error: the dialect has no directive `Odd`"),
        ("$a : type($a)", "1:4: error: expected `$name`, a directive, or text between backquotes"),
    ] {
        assert_eq!(mistake("(a: any) regions(body)", format), format!("format:{expected}"));
    }
}

#[test]
fn a_lazy_dialect_is_checked_on_request() {
    let cx = Context::new([Dialect::new("toy").lazy().ops([OpDef::new("toy.bad").signature("(a: flaot)")])]);
    assert!(cx.check_definitions().unwrap_err().to_string().contains("`flaot`"));
}

#[test]
fn the_built_in_dialects_have_no_mistake() {
    spirula_opt::Tool::default().context().check_definitions().unwrap();
}

#[test]
fn types_that_follow_from_others_are_left_out() {
    for text in [
        "%3 = toy.widen %2 : vector<2xi8> to vector<2xi16>",
        "%3 = toy.shift %1, %1 : i8",
        "%3 = toy.value 3 : i16\n%4 = toy.shift %1, %3 : (i8, i16) -> i8",
        "%3 = toy.pair %1, %0 : i8, index\n%4 = toy.first %3 : !toy.plain<i8, index>\n%5 = toy.shift %4, %1 : i8",
        "%3 = toy.doubled %1 : i8\n%4 = toy.widen %3 : i16 to i32",
    ] {
        assert_eq!(printed(text), text);
    }
}

#[test]
fn relations_parameters_and_inferred_types_are_verified() {
    let fault = |ops: &str| {
        let source =
            format!("%0 = toy.value 1 : index\n%1 = toy.value 2 : i8\n%2 = toy.value dense<1> : vector<2xi8>\n{ops}");
        read(&toy(), &source).unwrap().verify().unwrap_err().to_string()
    };
    for (ops, expected) in [
        (
            "toy.widen %1 : i8 to i8",
            "must be signless-integer-like of wider elements than operand #0, 'i8', but got 'i8'",
        ),
        ("toy.widen %2 : vector<2xi8> to i16", "of the shape of operand #0, 'vector<2xi8>', but got 'i16'"),
        ("toy.shift %1, %2 : (i8, vector<2xi8>) -> i8", "operand #1 must be signless-integer-like of the shape of"),
        (r#""toy.pair"(%1, %1) : (i8, i8) -> !toy.plain<i8, f32>"#, "must be !toy.plain whose parameter #1 is 'i8'"),
        (r#""toy.pair"(%1, %1) : (i8, i8) -> !toy.plain<i8>"#, "must be !toy.plain with 2 parameters"),
        (
            "%3 = toy.pair %0, %0 : index, index toy.first %3 : !toy.plain<index, index>",
            "result #0 must be signless integer",
        ),
        (r#""toy.doubled"(%1) : (i8) -> i8"#, "result #0 must be 'i16', but got 'i8'"),
        (r#""toy.doubled"(%0) : (index) -> i8"#, "does not follow from those of the operands"),
    ] {
        assert!(fault(ops).contains(expected), "{}", fault(ops));
    }
}

#[test]
fn types_and_attributes_print_what_they_read() {
    let cx = toy();
    for text in ["!toy.plain", r#"!toy.plain<i8, attr i8, 4, 4 : i64, "s", attr "s", [1]>"#, "!toy.record<r: i8, f32>"]
    {
        assert_eq!(cx.display(parse_type(&cx, text).unwrap()), text);
    }
    assert_eq!(cx.display(parse_attr(&cx, "#toy<access<run | write | read>>").unwrap()), "#toy.access<all>");
}

/// A dialect with a function, a call and a return that have no verifiers of their own, and a type that has one.
fn stages() -> Context {
    let ops = [
        OpDef::new("toy.stage")
            .signature("{sym_name: string, function_type: function_type} regions(body)")
            .traits(Traits::FUNCTION | Traits::SYMBOL)
            .function_syntax(),
        OpDef::new("toy.return").signature("(values: any*)").traits(Traits::TERMINATOR | Traits::RETURNS),
        OpDef::new("toy.apply").signature("(args: any*) {stage: flat_symbol} -> any*").call("stage"),
    ];
    let buffer = ParametricDef::new("toy.buf").template("<$int x $type>").verify(|_, params| match params[0] {
        Param::Int(0..) => Ok(()),
        _ => Err("its length is negative".into()),
    });
    Context::new([Dialect::new("toy").ops(ops).types([buffer])])
}

#[test]
fn calls_and_returns_are_verified_against_the_function() {
    let fault = |ops: &str| {
        let source = format!("toy.stage @f(%x: f32) -> f32 {{ {ops} }}");
        read(&stages(), &source).unwrap().verify().err().map(|error| error.diagnostics()[0].message.clone())
    };
    let calling = |call: &str| fault(&format!(r#"{call} "toy.return"(%x) : (f32) -> ()"#));
    assert_eq!(calling(r#""toy.apply"(%x) {stage = @f} : (f32) -> f32"#), None);
    for (call, expected) in [
        (r#""toy.apply"(%x) {stage = @g} : (f32) -> f32"#, "calls @g, which is no function of the module"),
        (r#""toy.apply"() {stage = @f} : () -> f32"#, "has 0 operands, but the callee needs 1"),
        (r#""toy.apply"(%x) {stage = @f} : (f32) -> i8"#, "result #0 must be 'f32' for the callee, but got 'i8'"),
    ] {
        assert_eq!(calling(call), Some(format!("'toy.apply' op {expected}")));
    }
    let expected = "'toy.return' op has 0 operands, but the function's signature needs 1";
    assert_eq!(fault(r#""toy.return"() : () -> ()"#).as_deref(), Some(expected));
}

#[test]
fn the_parameters_of_a_type_are_verified_when_it_is_read_and_when_it_is_built() {
    let cx = stages();
    let expected = "invalid '!toy.buf<-5 x f32>': its length is negative";
    assert!(error(&cx, "toy.stage @f(tuple<!toy.buf<-5 x f32>>)").ends_with(expected));

    let fault = |params: &[Param]| {
        let ty = cx.function_type(&[cx.dialect_type(Mnemonic::named("toy.buf"), params)], &[]);
        let mut module = Module::new(&cx);
        module.edit(|rw| rw.emit(builtin::CAST, &[], ty));
        module.verify().err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(fault(&[Param::Int(5), Type::F32.into()]), "");
    assert!(fault(&[Param::Int(-5), Type::F32.into()]).ends_with("its length is negative"));
    assert!(fault(&[]).ends_with("the parameters are not of the kinds that `toy.buf` takes"));
}

#[test]
fn a_wrong_template_is_refused_at_registration() {
    let mistake = |template| {
        let ty = ParametricDef::new("toy.bad").template(template);
        Context::try_new([Dialect::new("toy").types([ty])]).unwrap_err().to_string()
    };
    assert_eq!(mistake("<$number>"), "error: the template of `toy.bad` has the unknown parameter `$number`");
    assert_eq!(
        mistake("<$enum>"),
        "error: the template of `toy.bad` has an `$enum` for which `cases` gives no keywords"
    );
}
