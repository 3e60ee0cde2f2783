//! Random edits keep use lists, op order and the verifier consistent, and a clone prints like its original.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use spirula::text::{ParseOptions, parse};
use spirula::{
    Body, Context, Dialect, Mapping, Module, NewOp, OpDef, OpId, OpKind, Point, Rewriter, Traits, Type, Value,
};
use spirula_opt::Tool;

const START: &str = "func.func @f(%a: i32, %b: i32) -> i32 {
  %c = arith.addi %a, %b : i32
  cf.br ^next(%c : i32)
^next(%d: i32):
  return %d : i32
}";

/// The values that `op` may use. The blocks form a chain, so these are all that come before it.
fn values_before(body: &Body, op: OpId) -> Vec<Value> {
    let mut values = Vec::new();
    for block in body.blocks(body.root()) {
        values.extend(body.args(block));
        for other in body.ops(block) {
            if other == op {
                return values;
            }
            values.extend(body.results(other));
        }
    }
    unreachable!("the op is in the body")
}

fn edit(rw: &mut Rewriter, rng: &mut Rng) {
    let (add, branch) = (OpKind::named("arith.addi"), OpKind::named("cf.br"));
    let op = rng.choice(Vec::from_iter(rw.walk())).unwrap();
    let (block, available) = (rw.parent_block(op).unwrap(), values_before(rw, op));
    let [x, y] = [(); 2].map(|()| available[rng.usize(..available.len())]);
    let is_add = rw.kind(op) == add;
    match rng.u8(..11) {
        0..=2 => _ = rw.before(op).emit(add, &[x, y], Type::I32),
        3 if is_add => rw.replace(op, &[x]),
        4 if is_add => rw.set_operand(op, rng.usize(..2), x),
        5 if is_add => _ = rw.clone_op(None, op, Point::After(op), &mut Mapping::default()),
        6 if is_add && rw.prev_op(op).is_some_and(|prev| !rw.operands(op).contains(&rw.result(prev, 0))) => {
            let prev = rw.prev_op(op).unwrap();
            rw.move_op(op, Point::Before(prev));
        }
        7 => {
            let tail = rw.split_block(op);
            rw.at(Point::End(block)).build(NewOp::new(branch).edge(tail, &[]));
        }
        8 if rw.kind(op) == branch => {
            let (edge, loc) = (rw.edges(op)[0], rw.loc(op));
            let target = rw.target(edge);
            rw.add_arg(target, Type::I32, loc);
            rw.push_edge_arg(edge, x);
        }
        9 if rw.kind(op) == branch => {
            let edge = rw.edges(op)[0];
            let (target, args) = (rw.target(edge), rw.edge_args(edge).to_vec());
            rw.erase(op);
            rw.inline_block(target, Point::End(block), &args);
        }
        10 if rw.incoming(block).next().is_some() => {
            let used = Vec::from_iter(rw.args(block).iter().map(|&arg| rw.has_uses(arg)));
            rw.retain_args(block, |index| used[index]);
        }
        _ => {}
    }
}

fn assert_consistent(body: &Body) {
    let mut users = HashMap::<Value, Vec<usize>>::new();
    for op in body.walk() {
        body.inputs(op).for_each(|value| users.entry(value).or_default().push(op.index()));
        assert!(body.next_op(op).is_none_or(|next| body.is_before(op, next) && body.prev_op(next) == Some(op)));
        assert_eq!(body.next_op(op).is_none(), body.has(op, Traits::TERMINATOR));
    }
    let args = body.blocks(body.root()).flat_map(|block| body.args(block)).copied();
    for value in args.chain(body.walk().flat_map(|op| body.results(op))) {
        let (mut listed, mut expected) =
            (Vec::from_iter(body.users(value).map(OpId::index)), users.remove(&value).unwrap_or_default());
        listed.sort_unstable();
        expected.sort_unstable();
        assert_eq!(listed, expected);
    }
    assert!(users.is_empty(), "an op uses a value that nothing defines");
    assert_eq!(body.op_count(), body.walk().count());
}

#[test]
fn random_edits_keep_the_ir_whole() {
    let cx = Tool::default().context();
    for seed in 0..20 {
        let (mut module, mut rng) =
            (parse(&cx, START, "start.mlir", &ParseOptions::default()).unwrap(), Rng::with_seed(seed));
        for _ in 0..120 {
            module.edit(|rw| {
                rw.enter(rw.isolated_ops()[0], |rw| {
                    edit(rw, &mut rng);
                    assert_consistent(rw);
                })
            });
            module.verify().unwrap();
        }
        assert_eq!(module.clone().to_string(), module.to_string());
    }
}

#[test]
fn order_survives_many_insertions_at_one_place() {
    let cx = Tool::default().context();
    let mut module = parse(&cx, START, "start.mlir", &ParseOptions::default()).unwrap();
    module.edit(|rw| {
        rw.enter(rw.isolated_ops()[0], |rw| {
            let first = rw.walk().next().unwrap();
            for _ in 0..5000 {
                rw.clone_op(None, first, Point::After(first), &mut Mapping::default());
            }
            assert_consistent(rw);
        })
    });
}

#[test]
fn a_verifier_that_goes_by_types_is_asked_again_only_about_an_op_that_differs() {
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let def =
        OpDef::new("toy.number").signature("-> (result: any)").verifies_by_types_if(|_, _| true).verify(|view, op| {
            ASKED.fetch_add(1, Ordering::Relaxed);
            spirula::ensure!(view, op, view.ty(view.result(op, 0)) == Type::I32, "is no word");
            Ok(())
        });
    let cx = Context::new([Dialect::new("toy").ops([def])]);
    let mut module = Module::new(&cx);
    let mut add = |ty| {
        module.edit(|rw| (0..50).for_each(|_| _ = rw.emit(OpKind::named("toy.number"), &[], ty)));
        module.verify()
    };
    add(Type::I32).unwrap();
    assert_eq!(ASKED.load(Ordering::Relaxed), 1);
    assert!(add(Type::F32).unwrap_err().to_string().contains("is no word"));
}

#[test]
fn the_verifier_sees_an_edit_that_breaks_dominance() {
    let cx = Tool::default().context();
    let mut module = parse(&cx, START, "start.mlir", &ParseOptions::default()).unwrap();
    module.edit(|rw| {
        rw.enter(rw.isolated_ops()[0], |rw| {
            let ops = Vec::from_iter(rw.walk());
            let late = rw.operand(ops[2], 0);
            rw.set_operand(ops[0], 0, late);
        })
    });
    let error = module.verify().unwrap_err().to_string();
    assert!(error.starts_with("start.mlir:2:") && error.contains("dominate"), "{error}");
}

#[test]
fn an_op_may_have_more_operands_and_results_than_its_record_counts() {
    let mut module = spirula::Module::new(&spirula::Context::new([]));
    module.edit(|rw| {
        let source = rw.build(NewOp::new(spirula::builtin::CAST).results(&vec![Type::I32; 70_000]));
        let values = Vec::from_iter(rw.results(source));
        let user = rw.build(NewOp::new(spirula::builtin::CAST).result(Type::I1));
        for count in [65_535, 65_536, 70_000, 1] {
            rw.set_operands(user, &values[..count]);
            assert_eq!((rw.operands(user), rw.results(user).len()), (&values[..count], 1));
            assert_eq!(rw.as_result(values[count - 1]), Some((source, count - 1)));
        }
    });
    module.verify().unwrap();
}
