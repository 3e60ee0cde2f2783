//! Seeded random control-flow graphs, irreducible and unreachable parts included, before and after `--canonicalize`.

use fastrand::Rng;

use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

const BLOCKS: usize = 8;
const SEEDS: u64 = 300;

/// An edge from block `from` to a later one. Each block takes the fuel that is left and two values.
fn edge(rng: &mut Rng, from: usize, fuel: &str) -> String {
    let target = rng.usize(from + 1..=(from + 3).min(BLOCKS));
    edge_to(rng, from, target, fuel)
}

fn edge_to(rng: &mut Rng, from: usize, target: usize, fuel: &str) -> String {
    let [x, y] = [(); 2]
        .map(|()| rng.choice(["%x#", "%x#", "%y#", "%y#", "%x0", "%one"]).unwrap().replace('#', &from.to_string()));
    format!("^b{target}({fuel}, {x}, {y} : i8, i8, i8)")
}

fn block(rng: &mut Rng, at: usize) -> String {
    let fuel = format!("%fuel{at}");
    let mut text = String::new();
    if rng.usize(..3) == 0 {
        text += &format!("log.add %log, %x{at}, %p : none, i8, i1\n");
    }
    let condition = rng.choice(["%p", "%p", "%q", "%true", "%false"]).unwrap();
    text + &match rng.usize(..12) {
        0..4 => format!("cf.br {}", edge(rng, at, &fuel)),
        4..7 => format!("cf.cond_br {condition}, {}, {}", edge(rng, at, &fuel), edge(rng, at, &fuel)),
        7 | 8 => {
            let flag = rng.choice(["%x0", "%x0", "%one", &format!("%y{at}")]).unwrap().to_owned();
            let cases: String =
                (0..rng.usize(..4)).map(|_| format!(", {}: {}", rng.i8(-1..3), edge(rng, at, &fuel))).collect();
            format!("cf.switch {flag} : i8, [default: {}{cases}]", edge(rng, at, &fuel))
        }
        9 if at > 3 => "ub.unreachable".into(),
        _ => {
            let anywhere = rng.usize(1..=BLOCKS);
            format!(
                "%less{at} = arith.subi {fuel}, %one : i8\n%more{at} = arith.cmpi sge, {fuel}, %one : i8\ncf.cond_br %more{at}, {}, {}",
                edge_to(rng, at, anywhere, &format!("%less{at}")),
                edge(rng, at, &fuel)
            )
        }
    }
}

fn function(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = String::from(
        "func.func @f(%fuel0: i8, %x0: i8, %y0: i8, %p: i1) -> (i8, i8, i64) {
           %log = log.new : none
           %one = arith.constant 1 : i8
           %true = arith.constant true
           %false = arith.constant false
           %q = arith.cmpi slt, %x0, %y0 : i8\n",
    );
    for at in 1..=BLOCKS {
        text += &format!("{}\n^b{at}(%fuel{at}: i8, %x{at}: i8, %y{at}: i8):\n", block(&mut rng, at - 1));
    }
    text + &format!("%sum = log.sum %log : none\nreturn %x{BLOCKS}, %y{BLOCKS}, %sum : i8, i8, i64\n}}")
}

#[test]
fn random_graphs_keep_their_results_and_settle_in_one_run() {
    let compilers = [
        "--canonicalize",
        "--canonicalize=region-simplify=disabled",
        "--canonicalize=region-simplify=aggressive",
        "--remove-dead-values",
        "--int-range-optimizations",
    ]
    .map(|flag| compiler(&[flag]));
    let inputs = [[0, 0, 0, 0], [0, 1, 2, 1], [2, -1, 1, 0], [3, 2, 2, 1], [1, 1, 0, 0]].map(Vec::from);
    let mut defined = 0;
    for seed in 0..SEEDS {
        let source = function(seed);
        let after = compilers.each_ref().map(|compiler| compile(compiler, &source));
        defined += assert_same(&parse(&source), &after, "f", &inputs);
        let once = after[0].to_string();
        assert_eq!(compile(&compilers[0], &once).to_string(), once, "a second run changed more of\n{source}");
    }
    assert!(defined > SEEDS as usize * inputs.len() / 2, "most runs should be defined, not {defined}");
}
