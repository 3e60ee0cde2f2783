//! The pass manager and the drivers, through the library.

use std::sync::{Arc, Mutex};

use spirula::OpKind;
use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::text::{ParseOptions, parse};
use spirula::{Context, Greedy, Module, NewOp, Pass, Pattern, Pipeline, Settled, Type};
use spirula_opt::Tool;
use spirula_tests::opt_text;

fn read(text: &str) -> (Context, Module) {
    let cx = Tool::default().context();
    let module = parse(&cx, text, "in.mlir", &ParseOptions::default()).unwrap();
    (cx, module)
}

fn many_functions() -> String {
    let function = |n: usize| {
        let steps = (0..20).map(|i| {
            format!("%c{i} = arith.constant {} : i32\n%v{} = arith.muli %v{i}, %c{i} : i32\n", i * n % 7 + 1, i + 1)
        });
        format!("func.func @f{n}(%v0: i32) -> i32 {{\n{}return %v20 : i32\n}}\n", String::from_iter(steps))
    };
    (0..100).map(function).collect()
}

const SUM: &str = "func.func @sum(%a: i32) -> i32 {\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}";

#[test]
fn the_output_is_the_same_at_any_number_of_threads() {
    let lower = ["--convert-arith-to-spirv", "--convert-func-to-spirv", "--reconcile-unrealized-casts"];
    for passes in [&["--canonicalize", "--cse"][..], &lower] {
        let run = |threads| opt_text(&[passes, &[threads]].concat(), many_functions());
        let alone = run("--threads=1");
        assert_ne!(alone, opt_text(&[], many_functions()));
        assert_eq!(alone, run("--threads=2"));
        assert_eq!(alone, run("--threads=8"));
    }
}

#[test]
fn symbols_that_functions_ask_for_come_in_function_order() {
    let declare = Pass::on_functions("declare", |rw| {
        let (cx, (outer, function)) = (rw.cx(), rw.owner().unwrap());
        let name = format!("helper_of_{}", &cx.str(outer.symbol_name(function).unwrap())[..2]);
        let helper = NewOp::new(OpKind::named("func.func"))
            .attr("sym_name", cx.string_attr(&name))
            .attr("sym_visibility", cx.string_attr("private"))
            .attr("function_type", cx.type_attr(cx.function_type(&[], &[])));
        rw.request_symbol(helper);
        Ok(())
    });
    let pipeline = Pipeline::new([declare]);
    for threads in [1, 8] {
        let (cx, mut module) = read(&many_functions());
        cx.set_threads(threads);
        pipeline.run(&mut module).unwrap();
        let names = module.body().walk().map(|op| cx.str(module.body().symbol_name(op).unwrap()));
        let expected = (0..10)
            .flat_map(|n| [format!("helper_of_f{n}"), format!("f{n}")])
            .chain((10..100).map(|n| format!("f{n}")));
        assert_eq!(Vec::from_iter(names), Vec::from_iter(expected));
    }
}

#[test]
fn the_pattern_of_higher_benefit_wins() {
    let (_, mut module) = read(SUM);
    let turn_into = |name: &'static str, benefit| {
        let to = OpKind::named(name);
        let rewrite = move |rw: &mut spirula::Rewriter, op| {
            let operands = rw.operands(op).to_vec();
            let new = rw.emit(to, &operands, Type::I32);
            rw.replace(op, &[new]);
            Ok(())
        };
        Pattern::new(name, OpKind::named("arith.addi"), rewrite).benefit(benefit)
    };
    let patterns = [turn_into("arith.subi", 1), turn_into("arith.muli", 3), turn_into("arith.ori", 2)];
    module.edit(|rw| Greedy::new(patterns).run_nested(rw)).unwrap();
    assert!(module.to_string().contains("arith.muli"), "{module}");
}

#[test]
fn a_pass_that_breaks_the_ir_is_named() {
    let spoil = Pass::on_functions("spoil", |rw| {
        let sum = rw.result(rw.walk().next().unwrap(), 0);
        rw.set_type(sum, Type::F32);
        Ok(())
    });
    let error = Pipeline::new([spoil]).run(&mut read(SUM).1).unwrap_err();
    assert!(error.is_internal() && error.to_string().contains("after pass `spoil`"), "{error}");
}

#[test]
fn a_sequence_that_is_verified_whole_answers_only_for_its_end() {
    let retype = |name, ty| {
        Pass::on_functions(name, move |rw| {
            let sum = rw.result(rw.walk().next().unwrap(), 0);
            rw.set_type(sum, ty);
            Ok(())
        })
    };
    let run = |last, shortcuts| {
        let (cx, mut module) = read(SUM);
        cx.set_shortcuts(shortcuts);
        let both = Pass::sequence("both", [retype("first", Type::F32), retype("last", last)]).verified_whole();
        Pipeline::new([both]).run(&mut module).map_err(|error| error.to_string())
    };
    assert_eq!(run(Type::I32, true), Ok(()));
    assert!(run(Type::F64, true).unwrap_err().contains("after pass `both`"));
    assert!(run(Type::I32, false).unwrap_err().contains("after pass `first`"));
}

#[test]
fn a_second_run_starts_only_near_what_has_changed() {
    let steps = String::from_iter((0..30).map(|i| format!("%v{} = arith.subi %v{i}, %a : i32\n", i + 1)));
    let (_, mut module) = read(&format!("func.func @f(%v0: i32, %a: i32) -> i32 {{\n{steps}return %v30 : i32\n}}"));
    let tried = Arc::new(Mutex::new(Vec::new()));
    let log = tried.clone();
    let greedy = Greedy::new([Pattern::new("look", OpKind::named("arith.subi"), move |_, op| {
        log.lock().unwrap().push(op);
        Err("it only looks".into())
    })]);
    let function = module.body().walk().next().unwrap();
    module.edit(|rw| {
        rw.enter(function, |rw| {
            let ops = Vec::from_iter(rw.walk());
            let mut settled = Settled::default();
            let mut run = |rw: &mut spirula::Rewriter| {
                greedy.run_again(rw, &mut settled).unwrap();
                std::mem::take(&mut *tried.lock().unwrap())
            };
            assert_eq!(run(rw), ops[..30]);
            assert_eq!(run(rw), []);
            let first = rw.operand(ops[0], 0);
            rw.set_operand(ops[10], 1, first);
            assert_eq!(run(rw), ops[10..15]);
        })
    });
}

#[test]
fn one_value_may_become_several_across_calls_and_branches() {
    let (_, mut module) = read(
        "func.func private @g(i64) -> i64
         func.func @f(%a: i64, %c: i1) -> i64 {
           %b = call @g(%a) : (i64) -> i64
           cf.cond_br %c, ^end(%a : i64), ^end(%b : i64)
         ^end(%r: i64):
           return %r : i64
         }",
    );
    let types = TypeConverter::one_to_many(|_, ty| Ok(if ty == Type::I64 { vec![Type::I32; 2] } else { vec![ty] }));
    let kinds = ["func.func", "func.call", "func.return", "cf.cond_br"].map(OpKind::named);
    let legal = types.clone();
    let target = Target::default().others_legal_if(move |view, op| legal.check(view, op));
    let conversion = Conversion::new(target, types, kinds.into_iter().map(Pattern::convert_types));
    module.edit(|rw| conversion.full(rw)).unwrap();
    module.verify().unwrap();
    let text = module.to_string();
    assert!(text.contains("%0:2 = call @g(%arg0, %arg1) : (i32, i32) -> (i32, i32)"), "{text}");
    assert!(text.contains("cf.cond_br %arg2, ^bb1(%arg0, %arg1 : i32, i32), ^bb1(%0#0, %0#1 : i32, i32)"), "{text}");
    assert!(!text.contains("i64"), "{text}");
}

#[test]
fn a_failed_conversion_says_why_each_pattern_refused() {
    let (_, mut module) = read(SUM);
    let add = OpKind::named("arith.addi");
    let refusing = |name, why: &'static str| Pattern::convert(name, add, move |_, _| Err(why.into()));
    let patterns = [refusing("wide", "it is too narrow"), refusing("lanes", "it is no vector")];
    let conversion = Conversion::new(Target::default().illegal(add), TypeConverter::new(|_, ty| Ok(ty)), patterns);
    let error = module.edit(|rw| conversion.partial(rw)).unwrap_err().to_string();
    let expected = "in.mlir:2:8: error: failed to legalize operation 'arith.addi' that was explicitly marked illegal\n\
                    note: `wide` refused it: it is too narrow\nnote: `lanes` refused it: it is no vector";
    assert_eq!(error, expected);
}

#[test]
fn a_load_is_not_merged_across_a_store_deep_in_a_nest() {
    let nest = format!("{}memref.store %a, %m[] : memref<i32>\n{}", "scf.if %c {\n".repeat(100), "}\n".repeat(100));
    let load = |name| format!("%{name} = memref.load %m[] : memref<i32>\n");
    let function = format!(
        "func.func @f(%m: memref<i32>, %a: i32, %c: i1) -> (i32, i32, i32) {{\n{}{nest}{}{}return %x, %y, %z : i32, i32, i32\n}}",
        load("x"),
        load("y"),
        load("z")
    );
    let text = opt_text(&["--cse"], function);
    assert!(text.contains("memref.store") && text.contains("return %0, %1, %1"), "{text}");
}

#[test]
fn a_large_scattered_body_is_laid_out_in_order_between_passes() {
    let steps = String::from_iter((0..20_000).map(|i| format!("%v{} = arith.addi %v{i}, %v0 : i32\n", i + 1)));
    let text = format!("func.func @f(%v0: i32) -> i32 {{\n{steps}return %v20000 : i32\n}}");
    let interleave = || {
        Pass::on_functions("interleave", |rw| {
            for op in Vec::from_iter(rw.walk()) {
                let operand = rw.operand(op, 0);
                rw.before(op).emit(OpKind::named("arith.muli"), &[operand, operand], Type::I32);
            }
            Ok(())
        })
    };
    let run = |passes: Vec<Pass>| {
        let mut module = read(&text).1;
        Pipeline::new(passes).run(&mut module).unwrap();
        let function = module.body().inner(module.body().walk().next().unwrap()).unwrap();
        (function.walk().map(|op| op.index()).is_sorted(), module.to_string())
    };
    let (scattered, compacted) = (run(vec![interleave()]), run(vec![interleave(), Pass::on_root("idle", |_| Ok(()))]));
    assert!(!scattered.0 && compacted.0);
    assert!(scattered.1 == compacted.1);
}
