//! Dialect files: their mistakes, their limits, their use from Rust, and the examples in their manual.
//! `tests/files/dialect-files` tests what they declare.

use spirula::{Dialect, ErrorKind, OpDef, Result};
use spirula_opt::Tool;

const SIG: &str = include_str!("../files/dialect-files/Inputs/sig.dialect");

fn compile(dialect: &str, flags: &[&str], source: &str) -> Result<String> {
    let compiler = Tool::default().dialect_text("d.dialect", dialect).compiler(flags)?;
    Ok(String::from_utf8(compiler.compile("in.mlir", source.as_bytes())?).unwrap())
}

/// What `--run f` prints, or else its error.
fn run(dialect: &str, source: &str, args: &str) -> String {
    let outcome =
        Tool::default().dialect_text("d.dialect", dialect).run(["--run", "f", "--args", args], source.as_bytes());
    String::from_utf8(outcome.stdout).unwrap() + &outcome.stderr
}

/// Each case is an item of the dialect `d`, with `§` just before the place of its error.
#[test]
fn mistakes_are_shown_at_their_place() {
    let cases = [
        ("§opp a;", "expected `op`, `type`"),
        ("op a; op §a;", "the op `a` is declared twice"),
        ("op a§(x: i32;", "this `(` is not closed"),
        ("op a(x: §flaot);", "there is no type or type constraint `flaot`"),
        ("op a(x: i32) [§puer];", "there is no trait `puer`; did you mean `pure`?"),
        ("op a [§call];", "`call` takes the attribute that names the callee"),
        ("op a [call(§f)];", "needs the attribute `f: flat_symbol`"),
        ("op a(x: i32) [§commutative];", "needs two operands"),
        ("op a [inside(§b)];", "unknown op `d.b`"),
        ("op a -> i32 [§constant];", "needs the attribute `value`"),
        ("op §a regions(body) [function];", "needs the attribute `sym_name`"),
        ("op a(x: i32) format \"$§y attr-dict\";", "the signature has no `y`"),
        ("op a(x: i32) format \"$x\" \"$§y attr-dict\";", "the signature has no `y`"),
        ("op a format \"attr-dict\" §format \"attr-dict\";", "has a `format` clause already"),
        ("op a(x: i32) verify §y == 0;", "`y` is not bound"),
        ("op a(x: i32) verify §width(x);", "expected a condition"),
        ("op a(x: i32) verify§;", "expected an expression"),
        ("op a(index: i32) -> i32 means §index;", "`index` has another meaning in expressions"),
        ("op a(x: i32) -> i32 means §arith.adi(x, x);", "did you mean `arith.addi`?"),
        ("op a(x: i32) -> any infer type(§result);", "`result` is not bound"),
        ("op a(x: i32) -> any infer §true;", "expected a type"),
        ("op a [terminator] §means erase;", "a terminator or an isolated op cannot have a meaning"),
        ("op a regions(body) flow entry -> §bodi;", "needs a region `bodi`"),
        ("op a regions(body) flow §body -> results;", "a flow needs a way from `entry`"),
        ("type t<a: §flaot>;", "there is no type or type constraint `flaot`"),
        ("type t<a: integer, §a: integer>;", "`a` is declared twice"),
        ("type t<a: integer*, §b: integer>;", "only the last parameter may be a list"),
        ("type t<a: integer, b: any> format \"<§$b, $a>\";", "expected `$a`"),
        ("type t<a: integer> format §\"$a\";", "must start with `<`"),
        ("type t<a: integer> verify §b > 0;", "`b` is not bound"),
        ("attr t §holds [i32];", "expected `format`, `verify` or `;`"),
        ("enum e { a, §b = 0 }", "`b` has the name or the value of `a`"),
        ("constraint c§() \"x\" = true;", "a constraint takes one type"),
        ("extend §arith.adi [pure];", "did you mean `arith.addi`?"),
        ("extend arith.addi [§terminator];", "only an op's own dialect can give it the trait `terminator`"),
        ("rule r: §d.b(x) => x;", "unknown op `d.b`"),
        ("§convert c: arith.addi(x, y) => x;", "a conversion belongs in a file of its own"),
    ];
    for (item, expected) in cases {
        let error = compile(&format!("dialect d {{\n{}\n}}", item.replace('§', "")), &[], "").unwrap_err();
        let place = format!("d.dialect:2:{}: error: ", item.find('§').unwrap() + 1);
        let text = error.to_string();
        assert!(text.starts_with(&place) && text.contains(expected), "{item}\n{text}");
        assert_eq!(error.kind(), ErrorKind::Definition, "{item}");
    }
}

#[test]
fn a_file_cannot_declare_a_dialect_that_exists() {
    let error = compile("dialect arith { op extra; }", &[], "").unwrap_err();
    assert_eq!(error.to_string(), "d.dialect:1:9: error: there is a dialect `arith` already");
}

#[test]
fn every_kind_of_parameter_prints_as_it_is_read() {
    let dialect = r#"dialect d {
        type token;
        type tuple<items: any*>;
        attr tag<key: keyword, text: string, value: attribute>;
        op start -> token format "attr-dict";
        op gather(items: any*) {tag: tag} -> tuple
            format "$tag operands attr-dict `:` type(operands)"
            infer d.tuple<types(items)...>;
    }"#;
    let ops = r#"  %0 = d.start
  %1 = d.gather <a, "b c", 1 : i8> %0, %0 : !d.token, !d.token
  %2 = d.gather <a, "", unit> %1 : !d.tuple<!d.token, !d.token>
"#;
    assert_eq!(compile(dialect, &[], ops).unwrap(), format!("module {{\n{ops}}}\n\n"));
}

#[test]
fn a_default_must_meet_the_conditions_on_its_parameters() {
    let dialect = r##"dialect d { attr n<value: integer> verify value > 0; op a {n: n = "#d.n<0>"}; }"##;
    assert!(compile(dialect, &[], "").unwrap_err().to_string().contains("a default of `d.a` is invalid"));
}

#[test]
fn a_file_that_lacks_any_one_line_is_read_or_refused() {
    compile(SIG, &[], "").unwrap();
    let lines = Vec::from_iter(SIG.lines());
    let without = |index: usize| [&lines[..index], &lines[index + 1..]].concat().join("\n");
    let errors = Vec::from_iter((0..lines.len()).filter_map(|index| compile(&without(index), &[], "").err()));
    assert!(errors.len() > lines.len() / 4);
    assert!(errors.iter().all(|error| error.span().is_some_and(|span| span.file() == "d.dialect")));
}

#[test]
fn long_lists_are_refused_at_their_limits() {
    let cases = [
        ("dialect d { … }", "enum e# { a }", 1 << 14, "at most 16384 declarations"),
        ("dialect d { op a(… last: i32); }", "x#: i32,", 1023, "at most 1024 parts"),
        ("dialect d { type t<…>; }", "p#: integer,", 1024, "at most 1024 parameters"),
    ];
    for (frame, item, limit, expected) in cases {
        let items = |count| String::from_iter((0..count).map(|index: usize| item.replace('#', &index.to_string())));
        compile(&frame.replace('…', &items(limit)), &[], "").unwrap();
        let error = compile(&frame.replace('…', &items(limit + 1)), &[], "").unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_meaning_may_recurse_but_not_without_end() {
    let dialect = r#"dialect d {
        op power(x: i32) {n: i64} -> i32 [pure]
            means if n == 0 then 1 else arith.muli(x, d.power(x) {n: n - 1});
    }"#;
    let source = |n: i64| {
        format!(
            r#"func.func @f(%x: i32) -> (i32, i32) {{
                %two = arith.constant 2 : i32
                %a = "d.power"(%x) {{n = {n}}} : (i32) -> i32
                %b = "d.power"(%two) {{n = {n}}} : (i32) -> i32
                return %a, %b : i32, i32
            }}"#
        )
    };
    assert_eq!(run(dialect, &source(4), "3"), "81 : i32\n16 : i32\n");
    assert!(compile(dialect, &["--canonicalize"], &source(4)).unwrap().contains("arith.constant 16 : i32"));
    assert!(run(dialect, &source(-1), "3").contains("has a meaning that nests more than 256 deep"));
    assert_eq!(compile(dialect, &["--canonicalize"], &source(-1)).unwrap().matches("d.power").count(), 2);
}

#[test]
fn inference_that_never_ends_is_an_error() {
    let error =
        compile("dialect d { op a -> any infer type(d.a()); }", &[], r#"%0 = "d.a"() : () -> i32"#).unwrap_err();
    assert!(error.to_string().contains("has no result type"), "{error}");
}

#[test]
fn an_op_is_not_folded_by_a_meaning_that_is_undefined_or_ill_typed() {
    let source = r#"func.func @f(%unused: i32) -> i32 {
        %zero = arith.constant 0 : i32
        %r = "d.a"(%zero) : (i32) -> i32
        return %r : i32
    }"#;
    for (meaning, why) in [("arith.divui(x, x)", "division by zero"), ("arith.addf(x, x)", "gives invalid IR")] {
        let dialect = format!("dialect d {{ op a(x: i32) -> i32 [no_effect] means {meaning}; }}");
        assert!(compile(&dialect, &["--canonicalize"], source).unwrap().contains("\"d.a\""));
        assert!(run(&dialect, source, "0").contains(why), "{}", run(&dialect, source, "0"));
    }
}

#[test]
fn optional_and_variadic_parts_are_bound_by_name() {
    let dialect = r#"dialect d {
        def sum(xs, total) = if let [x, rest...] = xs then sum(rest, arith.addi(total, x)) else total;
        op sum(first: T, more: T*, factor: T?) {negated: unit?} -> any
            format "$first `[` $more `]` (`times` $factor^)? attr-dict `:` type($first)"
            infer T
            means {
                let total = sum(more, first);
                let scaled = if factor == none then total else arith.muli(total, factor);
                if negated then arith.subi(0, scaled) else scaled
            };
    }"#;
    let source = "func.func @f(%x: i8) -> (i8, i8) {
        %a = d.sum %x[%x, %x] {negated} : i8
        %b = d.sum %x[] times %x : i8
        return %a, %b : i8, i8
    }";
    assert_eq!(run(dialect, source, "5"), "-15 : i8\n25 : i8\n");
}

#[test]
fn an_extension_gives_another_dialects_op_a_meaning() {
    let bare = || {
        let twice = OpDef::new("bare.twice").signature("(x: T) -> T");
        Dialect::new("bare").ops([twice]).constants(spirula_opt::arith::constant_op)
    };
    let tool = Tool::default().dialect(bare);
    let tool = tool.dialect_text("d.dialect", "dialect d { extend bare.twice [pure] means arith.addi(x, x); }");
    let source =
        r#"func.func @f() -> i8 { %0 = arith.constant 4 : i8  %1 = "bare.twice"(%0) : (i8) -> i8  return %1 : i8 }"#;
    let folded = String::from_utf8(tool.run(["--canonicalize"], source.as_bytes()).stdout).unwrap();
    assert!(folded.contains("arith.constant 8 : i8") && !folded.contains("bare.twice"), "{folded}");
}

#[test]
fn the_rules_of_a_dialect_in_rust_join_canonicalize() {
    let flip =
        || Dialect::new("toy").ops([OpDef::new("toy.flip").signature("(x: T) -> T").traits(spirula::Traits::PURE)]);
    let tool = Tool::default().dialect(move || flip().rules("toy.rules", "rule twice: toy.flip(toy.flip(x)) => x;"));
    let source = r#"func.func @f(%x: i8) -> i8 { %0 = "toy.flip"(%x) : (i8) -> i8  %1 = "toy.flip"(%0) : (i8) -> i8  return %1 : i8 }"#;
    let simplified = String::from_utf8(tool.run(["--canonicalize"], source.as_bytes()).stdout).unwrap();
    assert!(simplified.contains("return %arg0") && !simplified.contains("toy.flip"), "{simplified}");
}

#[test]
fn the_examples_of_the_manual_print_as_they_are_written() {
    let manual = include_str!("../../docs/dialects.md").replace("\r\n", "\n");
    let blocks = |language: &str| {
        Vec::from_iter(manual.split("```").filter_map(|block| block.strip_prefix(language)).map(str::to_owned))
    };
    let (dialects, programs) = (blocks("text\n"), blocks("mlir\n"));
    assert_eq!((dialects.len(), programs.len()), (4, 4));
    for (dialect, program) in dialects.iter().zip(&programs) {
        let indented = String::from_iter(program.lines().map(|line| format!("  {line}\n")));
        assert_eq!(compile(dialect, &[], program).unwrap(), format!("module {{\n{indented}}}\n\n"));
    }
    assert_eq!(run(&dialects[0], &programs[0], "14 3"), "12 : i32\n");
    assert_eq!(run(&dialects[2], &programs[2], "3 5"), "40 : i32\n");
}
