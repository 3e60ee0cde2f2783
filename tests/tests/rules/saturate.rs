//! Saturation keeps what random functions compute, poison included, and never makes them larger.

use fastrand::Rng;
use spirula::eval::{Datum, Interpreter};
use spirula::num::Int;
use spirula::{Body, Module};
use spirula_opt::Compiler;

/// A function over `i8`, with flags, long shifts and divisions that may give poison or trap, at times in a branch.
fn function(rng: &mut Rng, name: usize, steps: usize) -> String {
    let mut text = format!("func.func @f{name}(%v0: i8, %v1: i8) -> i8 {{\n");
    for next in 2..steps + 2 {
        let [x, y, z] = [(); 3].map(|()| format!("%v{}", rng.usize(next.saturating_sub(5)..next)));
        text +=
            &format!("%c{next} = arith.constant {} : i8\n", rng.choice([0, 1, 2, 3, 4, 7, 15, -1, -16, -128]).unwrap());
        let other = if rng.bool() { y.clone() } else { format!("%c{next}") };
        let op = rng.choice(["addi", "addi", "subi", "muli", "andi", "ori", "xori", "maxui", "minsi"]).unwrap();
        let risky = rng.choice(["shli", "shrui", "shrsi", "divui", "remsi"]).unwrap();
        let test =
            format!("%t{next} = arith.cmpi {}, {x}, {other} : i8\n", rng.choice(["eq", "ne", "ult", "sge"]).unwrap());
        text += &match rng.u8(..12) {
            0 => format!(
                "{test}%n{next} = arith.addi {x}, {y} overflow<nsw> : i8\n%v{next} = arith.select %t{next}, %n{next}, {z} : i8\n"
            ),
            1 => format!(
                "{test}%n{next} = arith.shli {x}, {y} : i8\n%v{next} = arith.select %t{next}, {z}, %n{next} : i8\n"
            ),
            2 => format!(
                "{test}%v{next} = scf.if %t{next} -> i8 {{ %n = arith.{risky} {z}, {other} : i8  %m = arith.{op} %n, {x} : i8  scf.yield %m : i8 }} else {{ scf.yield {y} : i8 }}\n"
            ),
            3 => format!(
                "%k{next} = arith.constant {} : i8\n%v{next} = arith.{risky} {x}, %k{next} : i8\n",
                rng.u8(1..8)
            ),
            4..7 => format!(
                "%n{next} = arith.{op} {x}, {other} : i8\n%v{next} = arith.{} %n{next}, %v{} : i8\n",
                rng.choice(["addi", "xori"]).unwrap(),
                next - 1
            ),
            _ => format!("%v{next} = arith.{op} %v{}, {other} : i8\n", next - 1),
        };
    }
    text + &format!("return %v{} : i8 }}\n", steps + 1)
}

fn sizes(module: &Module) -> Vec<usize> {
    module.body().walk().filter_map(|op| module.body().inner(op)).map(Body::op_count).collect()
}

#[test]
fn random_functions_compute_the_same_and_do_not_grow() {
    const COUNT: usize = 60;
    let mut rng = Rng::with_seed(8);
    let source = String::from_iter((0..COUNT).map(|name| function(&mut rng, name, 12)));
    let [plain, saturating] =
        [&["--canonicalize", "--cse"][..], &["--saturate=node-limit=40"]].map(|flags| Compiler::new(flags).unwrap());
    let original = saturating.read("random.mlir", source.as_bytes()).unwrap();
    let mut saturated = original.clone();
    saturating.run(&mut saturated).unwrap();
    let mut greedy = plain.read("random.mlir", source.as_bytes()).unwrap();
    plain.run(&mut greedy).unwrap();
    assert!(sizes(&saturated).iter().zip(sizes(&original)).all(|(&after, before)| after <= before));
    assert!(sizes(&saturated).iter().sum::<usize>() < sizes(&greedy).iter().sum());

    let mut compared = 0;
    for name in (0..COUNT).flat_map(|name| [name; 40]).map(|name| format!("f{name}")) {
        let args = [(); 2].map(|()| Datum::from(Int::new(8, if rng.bool() { rng.i64(-2..8) } else { rng.i64(..) })));
        let Ok(before) = Interpreter::default().run(&original, &name, &args) else { continue };
        let after = Interpreter::default().run(&saturated, &name, &args);
        assert!(
            after.as_ref().is_ok_and(|after| after[0].refines(&before[0])),
            "@{name}{args:?} gave {after:?} for {before:?}"
        );
        compared += usize::from(before[0] != Datum::Poison);
    }
    assert!(compared > COUNT * 15, "{compared}");
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let mut rng = Rng::with_seed(9);
    let source = String::from_iter((0..30).map(|name| function(&mut rng, name, 20)));
    let [one, four] = ["--threads=1", "--threads=4"]
        .map(|threads| spirula_tests::opt(&["--saturate=node-limit=6", threads], &source));
    assert!(one == four);
}
