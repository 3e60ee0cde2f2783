//! Mistakes in rule files get an error at their place, and no file can crash or hang the reader.

use spirula_opt::Tool;

use crate::load;

#[track_caller]
fn error(text: &str) -> String {
    load(text).err().unwrap_or_else(|| panic!("this loaded: {text:.200}")).to_string()
}

/// Each case has `^` just before the place of its error.
#[test]
fn mistakes_are_shown_at_their_place() {
    let cases = [
        ("rule a: ^arith.adi(x, y) => x;", "unknown op `arith.adi`; did you mean `arith.addi`?"),
        ("rule a: ^arith.addi(x) => x;", "`arith.addi` takes 2 operands, not 1"),
        ("rule a: arith.addi(x, y) => ^arith.subi(x, y, y);", "`arith.subi` takes 2 operands, not 3"),
        ("rule a: arith.addi(x, y) => ^z;", "`z` is not bound"),
        ("rule a: arith.addi(x, y) if ^exact_log(x) => x;", "did you mean `exact_log2`?"),
        ("rule a: arith.addi(x, const(c)) if ^min(c) == 0 => x;", "`min` takes 2 arguments, not 1"),
        ("rule a: arith.addi(x, y) if signed(^x) == 0 => x;", "expected an integer constant, found a value"),
        ("rule a: arith.addi(x, const(c)) if ^c < 0 => x;", "write `signed(c)` or `unsigned(c)`"),
        ("rule a: arith.addi(x, y) if ^x + 1 == 0 => x;", "`+` has no meaning for an IR value"),
        ("rule a: arith.addi(x, y) if ^width(x) => x;", "expected a condition, found a plain integer"),
        ("rule a: arith.cmpi(x, y) {predicate: ^\"sltt\"} => true;", "did you mean `slt`?"),
        ("rule a: arith.cmpi(x, y) {^predicat: \"slt\"} => true;", "did you mean `predicate`?"),
        ("rule a: arith.cmpi(x, y) => ^arith.cmpi(y, x);", "needs the attribute `predicate`"),
        ("rule a: arith.addi(x, y) => arith.trunci(^arith.extui(x));", "write `arith.extui(...) : type`"),
        ("rule a: arith.addi(x : ^x, y) => y;", "`x` is a type here and a value before"),
        ("rule a: arith.addi(^x | 0, y) => y;", "`x` is bound on only one side of `|`"),
        ("rule a: arith.addi(^arith.addui_extended(x, y), z) => z;", "has 2 results; say which"),
        ("rule a: arith.addi(x : ^spirv.pointer<t>, y) => y;", "unknown type `spirv.pointer`"),
        ("rule a: arith.addi(x, y) => ^i32;", "a rule's result must be a value, not a type"),
        ("rule a: ^x => x;", "a pattern must start with one op"),
        ("rule a: arith.addi(x, y) => ^scf.execute_region();", "has regions"),
        ("rule a: arith.addi(x, y) <=> ^x;", "a pattern must start with one op"),
        ("rule a: arith.addi(x, y) => x^", "expected `;`, found nothing more"),
        ("rule a [^fast]: arith.addi(x, y) => x;", "expected `benefit N`"),
        ("rule a: ^$op(x, y) => x;", "no `for` around this defines `$op`"),
        ("for $op in [arith.addi, arith.negf] { rule a: ^$op(x, y) => x; }", "not 2 (for arith.negf)"),
        ("for ($a, $b) in [^(1)] { }", "expected 2 entries, found 1"),
        ("def ^width(x) = 1;", "already the name of a native"),
        ("rule a: arith.addi(x, ^99999999999999999999999999999999999999999) => x;", "too large"),
        ("rule a: arith.addi(x, ^\"open) => x;", "does not end on its line"),
        ("rule a: ^scf.if(c) { scf.yield(x) } => x;", "`scf.if` has 2 regions, not 1"),
        ("rule a: scf.if(c) { ^arith.addi(x, y); scf.yield() } _ => erase;", "`arith.addi` has no effect"),
        ("rule a: scf.if(c) r _ => scf.execute_region() { ^inline(r) };", "must end with a terminator"),
        ("rule a: arith.addi(x, y) => scf.for(x, y, 1, x) |^i, v : x| { scf.yield(v) };", "write `i : type`"),
        ("rule a: ^func.func() body => erase;", "`func.func` is isolated"),
        ("rule a: o @ scf.if(c) r s => o with (c) ^s r;", "`with` cannot change regions"),
        ("rule a: arith.addi(x, y) => inline(^x);", "expected a region, found a value"),
        ("rule a: ?op<^comutative>(x, y) => x;", "did you mean `commutative`?"),
        ("rule a: arith.addi(x, y) => ?^op(x, y);", "`op` is not bound"),
        ("rule a: (arith.addi(x, y), ^arith.subi(z, z)) => (x, z);", "a variable that an earlier root binds"),
        ("convert a: ^(arith.addi(x, y), arith.subi(x, y)) => (x, y);", "only one root"),
        ("rule a: tensor.extract_slice(x, ^size = s) => x;", "did you mean `sizes`?"),
        ("rule a: tensor.extract_slice(x, ^source = y) => x;", "given twice"),
        ("rule a: tensor.extract_slice(x, sizes = s, ^sizes = t) => x;", "given twice"),
        ("rule a: tensor.extract_slice(sizes = s, ^x) => x;", "name"),
        ("rule a: tensor.extract_slice(x, y, ^sizes = s) => x;", "needs its name too"),
        ("rule a: arith.addi(x, y) => fold(sum = x, sum^);", "expected `for`"),
        ("def f(x, y) keeps ^arith.addi(x, y) = x;", "`keeps` needs"),
        ("def f(x) keeps arith.addi(x, ^y) = x;", "`y` is not bound"),
        ("convert type i64 => ^1;", "a type converts to a type or a list"),
        ("illegal ^arth;", "did you mean `arith`?"),
        ("rule ^é: arith.addi(x, 0) => x;", "unexpected character 'é'"),
    ];
    for (marked, message) in cases {
        let (found, column) =
            (error(&format!("// First line.\n{}", marked.replacen('^', "", 1))), marked.find('^').unwrap() + 1);
        assert!(
            found.starts_with(&format!("test.rules:2:{column}: error: ")) && found.contains(message),
            "{marked}\n{found}"
        );
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let names = |text: &str| Vec::from_iter(load(text).unwrap().names().map(str::to_owned));
    let text =
        "// Two rules.\nrule a: arith.addi(x, 0)\n    => x;\nrule b: arith.subi(x, 0) => x; // No final newline.";
    assert_eq!(names(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), ["a", "b"]);
    assert_eq!(error("\u{feff}rule a:\r\n  x => x;"), error("rule a:\n  x => x;"));
    assert_eq!(error("\u{feff}rule a: x => x;"), error("rule a: x => x;"));
}

#[test]
fn a_file_that_fails_leaves_the_set_as_it_was() {
    let mut rules = load("rule a: arith.addi(x, 0) => x;").unwrap();
    assert!(rules.load("more.rules", "def f(x) = x; rule b: arith.subi(x, 0) => x; rule").is_err());
    assert_eq!(Vec::from_iter(rules.names()), ["a"]);
    assert!(rules.load("more.rules", "rule c: arith.subi(x, 0) => f(x);").is_err());
}

#[test]
fn depth_and_size_have_limits() {
    let nested = |open: &str, close: &str| format!("{}x{}", open.repeat(50_000), close.repeat(50_000));
    for result in [
        nested("(", ")"),
        nested("[", "]"),
        nested("{", "}"),
        nested("-", ""),
        nested("", " + 1"),
        nested("", "#0"),
        nested("arith.negf(", ")"),
        nested("x @ ", ""),
        nested("scf.execute_region() { ", " }"),
        nested("if true then x else ", ""),
    ] {
        assert!(error(&format!("rule a: arith.negf(x) => {result};")).contains("nests more than"), "{result:.20}");
    }
    assert!(
        error(&String::from_iter((0..200).map(|n| format!("for $a{n} in [1] {{")).chain(["}".repeat(200)])))
            .contains("families nest more than")
    );
    assert!(
        error(&String::from_iter(
            (0..12).map(|n| format!("for $a{n} in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {{")).chain(["}".repeat(12)])
        ))
        .contains("expand to over")
    );
    let chain = String::from_iter((1..200).map(|n| format!("def f{n}(x) = f{}(x);", n - 1)));
    assert!(error(&format!("def f0(x) = x; {chain}")).contains("defs call each other more than"));
}

#[test]
fn a_def_that_never_ends_is_an_error_that_names_its_rule() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runaway.rules");
    for def in ["f(n + 1)", "[f(n) for i in range(2)]", "if let 1 | 2 = f(n) then 1 else 2", "arith.addi(f(n), 1)"] {
        std::fs::write(&path, format!("def f(n) = {def};\nrule runaway: arith.addi(x, y) if let _ = f(0) => x;"))
            .unwrap();
        let input = "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";
        let outcome = Tool::default().run(["--rules".as_ref(), path.as_os_str()], input.as_bytes());
        assert!(
            outcome.status == 1 && outcome.stderr.contains("rule `runaway` nests too deep or computes too long"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn damaged_files_never_panic() {
    let text = concat!(
        include_str!("../../files/rules/Inputs/language.rules"),
        include_str!("../../files/rules/Inputs/regions.rules"),
        include_str!("../../files/rules/Inputs/roots.rules"),
        include_str!("../../files/rules/Inputs/split.rules"),
    );
    let (mut rules, mut rng) = (load("").unwrap(), fastrand::Rng::with_seed(1));
    let pieces = Vec::from_iter(text.split_inclusive(|c: char| !c.is_alphanumeric()));
    let mut refused = 0;
    for _ in 0..400 {
        let mut damaged = pieces.clone();
        for _ in 0..rng.usize(1..3) {
            damaged[rng.usize(..pieces.len())] = if rng.bool() { "" } else { pieces[rng.usize(..pieces.len())] };
        }
        refused += usize::from(rules.load("damaged.rules", &damaged.concat()).is_err());
    }
    assert!((100..400).contains(&refused), "{refused}");
}
