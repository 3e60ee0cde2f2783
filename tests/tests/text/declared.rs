//! Syntax that a dialect declares: assembly formats, templates, and what happens when they cannot spell something.

use spirula::text::{Enum, parse_attr, parse_type};
use spirula::{Context, Dialect, OpDef, ParametricDef, Traits, Type};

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
    assert!(error(&cx, "toy.call %a, %b : (i8) -> ()").contains("got 1 operands and 0 types"));
    assert!(error(&cx, "toy.value unit").contains("cannot infer the type of 'result'"));
}

#[test]
#[should_panic(expected = "the format of `toy.bad` is wrong: the type of `a` is neither written nor inferred")]
fn a_format_that_loses_a_type_is_refused() {
    let bad = OpDef::new("toy.bad").signature("(a: any)").format("$a attr-dict");
    Context::new([Dialect::new("toy").ops([bad])]).op_reference("toy");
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
