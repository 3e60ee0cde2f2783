//! The dataflow solvers, the facts about integers, and the alias query.

use std::collections::BTreeSet;

use spirula::analysis::dataflow::{Backward, Dense, Direction, Lattice, solve_backward, solve_dense, solve_forward};
use spirula::analysis::{Alias, IntegerAnalysis, IntegerFacts, alias, may_touch};
use spirula::eval::Datum;
use spirula::num::Sign;
use spirula::{Body, Module, OpId, Traits, Value, View};
use spirula_opt::memref;
use spirula_tests::interpreted::{call, parse};

fn function<'a>(module: &'a Module, name: &str) -> (OpId, &'a Body) {
    let op = module.body().symbol(module.cx().name(name)).unwrap();
    (op, module.body().inner(op).unwrap())
}

/// The op that has the attribute `t.NAME`.
fn marked(body: &Body, name: &str) -> OpId {
    body.walk().find(|&op| body.attr(op, &format!("t.{name}")).is_some()).unwrap()
}

fn returned(body: &Body) -> Vec<Value> {
    body.operands(body.walk().last().unwrap()).to_vec()
}

/// Arithmetic on `i4` around a loop and a branch. The function returns every value that it makes outside those.
fn random_function(rng: &mut fastrand::Rng) -> String {
    const BINARY: [&str; 15] = [
        "addi", "subi", "muli", "andi", "andi", "ori", "xori", "shli", "shrui", "shrsi", "minui", "maxui", "minsi",
        "maxsi", "remui",
    ];
    let mut lines = vec!["%v0 = arith.addi %a, %a : i4".to_owned(), "%v1 = arith.ori %b, %b : i4".to_owned()];
    lines.extend((2..5).map(|n| format!("%v{n} = arith.constant {} : i4", rng.i32(-3..8))));
    for n in 5..14 {
        let [x, y, z] = [(); 3].map(|()| format!("%v{}", rng.usize(..n)));
        let [first, second] = [(); 2].map(|()| BINARY[rng.usize(..BINARY.len())]);
        let [narrow, extend] = [["i2", "i3"][rng.usize(..2)], ["extui", "extsi"][rng.usize(..2)]];
        lines.push(match rng.u32(..12) {
            0 => format!("%t{n} = arith.trunci {x} : i4 to {narrow}\n%v{n} = arith.{extend} %t{n} : {narrow} to i4"),
            1 => format!("%c{n} = arith.cmpi slt, {x}, {y} : i4\n%v{n} = arith.select %c{n}, {y}, {z} : i4"),
            2 => format!("%v{n} = arith.addi {x}, {y} overflow<nsw> : i4"),
            3 => format!("%v{n} = arith.divui {x}, {y} : i4"),
            4 => format!(
                "%v{n} = scf.for {} %i = {x} to {y} step %one iter_args(%s = {z}) -> i4 : i4 {{
                   %p = arith.{first} %s, %i : i4
                   %q = arith.{second} %p, %v2 : i4
                   scf.yield {} : i4
                 }}",
                ["", "unsigned"][rng.usize(..2)],
                ["%q", "%i"][rng.usize(..2)]
            ),
            _ => format!("%v{n} = arith.{first} {x}, {y} : i4"),
        });
    }
    let values = Vec::from_iter((0..14).map(|n| format!("%v{n}"))).join(", ");
    let types = ["i4"; 14].join(", ");
    let body = lines.join("\n");
    format!(
        "func.func @f(%a: i4, %b: i4) -> ({types}) {{\n%one = arith.constant 1 : i4\n{body}\nreturn {values} : {types}\n}}"
    )
}

#[test]
fn facts_about_integers_hold_on_every_run() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (mut checked, mut narrowed) = (0, 0);
    for _ in 0..300 {
        let source = random_function(&mut rng);
        let module = parse(&source);
        let (_, body) = function(&module, "f");
        let facts = body.analysis::<IntegerFacts>();
        let facts = Vec::from_iter(returned(body).into_iter().map(|value| facts.get(body, value).unwrap()));
        narrowed += facts[5..].iter().filter(|fact| fact.sign_bits() > 1).count();
        for _ in 0..24 {
            let args = [rng.i64(..16), rng.i64(..16)];
            let Ok(results) = call(&module, "f", &args) else { continue };
            for (index, (fact, result)) in facts.iter().zip(results).enumerate() {
                checked += 1;
                let Datum::Int(result) = result else {
                    assert!(fact.may_be_poison(), "%v{index} is poison for {args:?} in\n{source}");
                    continue;
                };
                let is_within = |sign| {
                    let [min, max] = fact.range(sign);
                    min.compare(&result, sign).is_le() && result.compare(&max, sign).is_le()
                };
                let has_bits = result.and(&fact.known_zeros()).is_zero() && result.or(&fact.known_ones()) == result;
                let holds = has_bits && is_within(Sign::Signed) && is_within(Sign::Unsigned);
                assert!(holds, "%v{index} is {result:?} for {args:?}, against {fact:?} in\n{source}");
            }
        }
    }
    assert!(checked > 30_000 && narrowed > 500, "{checked} values checked, {narrowed} facts narrow");
}

#[test]
fn ranges_follow_loops_and_calls_and_hold_for_any_index_width() {
    let module = parse(
        "func.func private @plus_three(%x: i32) -> i32 {
           %c3 = arith.constant 3 : i32
           %sum = arith.addi %x, %c3 : i32
           return %sum : i32
         }
         func.func @f(%x: i32, %n: index) -> (i32, i32, index, index) {
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c100 = arith.constant 100 : index
           %c15 = arith.constant 15 : i32
           %start = arith.andi %x, %c15 : i32
           %r:3 = scf.for %i = %c0 to %c100 step %c1 iter_args(%a = %start, %b = %start, %c = %c0) -> (i32, i32, index) {
             %sum = func.call @plus_three(%a) : (i32) -> i32
             %masked = arith.andi %sum, %c15 : i32
             %growing = arith.addi %b, %c15 : i32
             %twice = index.add %i, %i
             scf.yield %masked, %growing, %twice : i32, i32, index
           }
           %half = arith.shrui %n, %c1 : index
           return %r#0, %r#1, %r#2, %half : i32, i32, index, index
         }",
    );
    let solution = solve_forward(&IntegerAnalysis, View::new(module.body()));
    let greatest = |name| {
        let (op, body) = function(&module, name);
        let fact = |value| solution.function(op).unwrap().get(value).unwrap().unwrap();
        Vec::from_iter(returned(body).into_iter().map(|value| fact(value).range(Sign::Unsigned)[1].to_u64().unwrap()))
    };
    assert_eq!(greatest("plus_three"), [18]);
    assert_eq!(greatest("f"), [15, u32::MAX.into(), 198, u64::MAX]);
}

#[derive(Clone, PartialEq)]
struct Live;

impl Lattice for Live {
    fn join(&self, _: &Self) -> Self {
        Live
    }
}

struct Liveness;

impl Backward for Liveness {
    type Fact = Live;

    fn unknown(&self, _: View, _: Value) -> Live {
        Live
    }

    fn transfer(&self, view: View, op: OpId, _: usize, results: &[Option<&Live>]) -> Option<Live> {
        (!view.is_removable(op) || results.iter().any(Option::is_some)).then_some(Live)
    }
}

#[test]
fn liveness_goes_back_through_branches_loops_and_calls() {
    let module = parse(
        "func.func private @first(%a: i32, %b: i32) -> (i32, i32) {
           cf.br ^next(%a, %b : i32, i32)
         ^next(%c: i32, %d: i32):
           return %c, %d : i32, i32
         }
         func.func @f(%wanted: i32, %spare: i32, %bound: i32, %stored: i32, %cycling: i32, %m: memref<i32>) -> i32 {
           %r:2 = scf.for %i = %bound to %bound step %bound iter_args(%x = %wanted, %y = %cycling) -> (i32, i32) : i32 {
             %p:2 = func.call @first(%x, %spare) : (i32, i32) -> (i32, i32)
             %q = arith.addi %y, %p#1 : i32
             memref.store %stored, %m[] : memref<i32>
             scf.yield %p#0, %q : i32, i32
           }
           return %r#0 : i32
         }",
    );
    let solution = solve_backward(&Liveness, View::new(module.body()));
    let live_arguments = |name| {
        let (op, body) = function(&module, name);
        let arguments = body.args(body.entry(body.root()).unwrap());
        Vec::from_iter(arguments.iter().map(|&value| solution.function(op).unwrap().get(value).is_some()))
    };
    assert_eq!(live_arguments("first"), [true, false]);
    assert_eq!(live_arguments("f"), [true, false, true, true, false, true]);
}

/// The marks of the stores that may be nearest to a point, in either direction; `?` for what is outside the program.
struct NearestStores;

impl Dense for NearestStores {
    type State = BTreeSet<String>;

    fn initial(&self) -> Self::State {
        BTreeSet::new()
    }

    fn unknown(&self) -> Self::State {
        ["?".to_owned()].into()
    }

    fn join(&self, state: &mut Self::State, other: &Self::State) -> bool {
        let before = state.len();
        state.extend(other.iter().cloned());
        state.len() > before
    }

    fn transfer(&self, view: View, op: OpId, state: &mut Self::State) {
        if view.kind(op) == memref::STORE {
            *state = view.attrs(op).entries(view.cx()).iter().map(|entry| view.cx().str(entry.0)[2..].into()).collect();
        }
    }
}

#[test]
fn dense_states_go_both_ways_through_branches_regions_and_calls() {
    let module = parse(
        "func.func private @maybe_store(%c: i1, %v: i32, %m: memref<i32>) {
           cf.cond_br %c, ^store, ^done {t.callee}
         ^store:
           memref.store %v, %m[] {t.b} : memref<i32>
           cf.br ^done
         ^done:
           return
         }
         func.func @f(%c: i1, %v: i32, %m: memref<i32>) {
           %0 = arith.addi %v, %v {t.start} : i32
           memref.store %v, %m[] {t.a} : memref<i32>
           scf.for %i = %v to %v step %v : i32 {
             func.call @maybe_store(%c, %v, %m) : (i1, i32, memref<i32>) -> ()
             %1 = arith.addi %v, %v {t.middle} : i32
             memref.store %v, %m[] {t.c} : memref<i32>
           }
           %2 = arith.addi %v, %v {t.end} : i32
           return
         }",
    );
    let points = [("f", "start"), ("maybe_store", "callee"), ("f", "middle"), ("f", "end")];
    let nearest = |direction| {
        let solution = solve_dense(&NearestStores, direction, View::new(module.body()));
        points.map(|(name, mark)| {
            let (op, body) = function(&module, name);
            String::from_iter(solution.function(op).unwrap().before(marked(body, mark)).iter().cloned())
        })
    };
    assert_eq!(nearest(Direction::Forward), ["?", "ac", "abc", "ac"]);
    assert_eq!(nearest(Direction::Backward), ["a", "bc", "c", "?"]);
}

#[test]
fn aliasing_follows_views_and_effects_follow_operands() {
    let module = parse(
        "memref.global @g : memref<4xi32>
         memref.global @h : memref<4xi32>
         func.func private @unknown()
         func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %c: i1) {
           %own = memref.alloca() {t.own} : memref<4xi32>
           %view = memref.cast %own {t.view} : memref<4xi32> to memref<?xi32>
           %other = memref.alloc() {t.other} : memref<4xi32>
           %g = memref.get_global @g : memref<4xi32> {t.g}
           %same = memref.get_global @g : memref<4xi32> {t.same}
           %h = memref.get_global @h : memref<4xi32> {t.h}
           %either = arith.select %c, %own, %a {t.either} : memref<4xi32>
           scf.if %c {
             memref.copy %own, %other : memref<4xi32> to memref<4xi32>
           } {t.copy}
           call @unknown() {t.call} : () -> ()
           return
         }",
    );
    let (_, body) = function(&module, "f");
    let value = |name| match name {
        "a" | "b" => body.args(body.entry(body.root()).unwrap())[usize::from(name == "b")],
        _ => body.result(marked(body, name), 0),
    };
    for (a, b) in [("a", "b"), ("own", "view"), ("g", "same"), ("g", "a"), ("either", "view"), ("either", "b")] {
        assert_eq!(alias(body, value(a), value(b)), Alias::May, "{a} and {b}");
    }
    for (a, b) in [("view", "a"), ("view", "other"), ("g", "h"), ("own", "g")] {
        assert_eq!(alias(body, value(a), value(b)), Alias::No, "{a} and {b}");
    }
    assert_eq!(alias(body, value("a"), value("a")), Alias::Must);

    let touches = |op, memory, kind| may_touch(body, marked(body, op), value(memory), kind);
    assert!(touches("copy", "view", Traits::READS) && !touches("copy", "view", Traits::WRITES));
    assert!(touches("copy", "other", Traits::WRITES) && !touches("copy", "a", Traits::READS | Traits::WRITES));
    assert!(touches("call", "a", Traits::WRITES));
}
