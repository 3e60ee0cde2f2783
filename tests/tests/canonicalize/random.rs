//! Seeded random functions of `arith` and `scf`, which must compute the same after each pipeline.

use std::fmt::Write;

use fastrand::Rng;

use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

/// Writes a function on `i8`, which is narrow enough for sums to wrap and comparisons to tie.
struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    ints: Vec<String>,
    bools: Vec<String>,
}

fn types(count: usize) -> String {
    vec!["i8"; count].join(", ")
}

impl Writer {
    fn function(seed: u64) -> String {
        let text = "func.func @f(%a: i8, %b: i8, %p: i1) -> (i8, i8, i8, i64) {\n%log = log.new : none\n".into();
        let (ints, bools) = (vec!["%a".into(), "%b".into()], vec!["%p".into()]);
        let mut writer = Writer { rng: Rng::with_seed(seed), text, names: 0, ints, bools };
        (0..10).for_each(|_| writer.statement(3));
        let results = writer.picks(3).join(", ");
        writer.text + &format!("%sum = log.sum %log : none\nreturn {results}, %sum : i8, i8, i8, i64\n}}\n")
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self, count: usize) -> Vec<String> {
        self.names += count;
        (self.names - count..self.names).map(|number| format!("%v{number}")).collect()
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.fresh(1).remove(0);
        self.line(&format!("{name} = {op}"));
        name
    }

    fn constant(&mut self, choices: &[i64]) -> String {
        let value = choices[self.rng.usize(..choices.len())];
        self.define(&format!("arith.constant {value} : i8"))
    }

    /// Mostly one of the latest values, so that one value often stands in several places.
    fn pick(&mut self) -> String {
        match self.rng.usize(..10) {
            0 | 1 => self.constant(&[0, 1, 2, -1, 7, 127, -128]),
            2 => self.ints[self.rng.usize(..self.ints.len())].clone(),
            _ => self.ints[self.rng.usize(self.ints.len().saturating_sub(4)..self.ints.len())].clone(),
        }
    }

    fn picks(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.pick()).collect()
    }

    fn condition(&mut self) -> String {
        let old = self.bools[self.rng.usize(self.bools.len().saturating_sub(2)..self.bools.len())].clone();
        let op = match self.rng.usize(..8) {
            0..4 => return old,
            4 => format!("arith.xori {old}, {} : i1", self.define("arith.constant true")),
            _ => {
                let predicate = self.rng.choice(["eq", "ne", "slt", "sge", "ule", "ugt"]).unwrap();
                format!("arith.cmpi {predicate}, {} : i8", self.picks(2).join(", "))
            }
        };
        let new = self.define(&op);
        self.bools.push(new.clone());
        new
    }

    /// Some statements in a scope of their own that has `args`, ended by what `end` gives.
    fn region(&mut self, depth: usize, args: &[String], end: impl FnOnce(&mut Self) -> String) {
        let scope = (self.ints.len(), self.bools.len());
        self.ints.extend_from_slice(args);
        (0..self.rng.choice([0, 0, 1, 1, 1, 3]).unwrap()).for_each(|_| self.statement(depth - 1));
        let end = end(self);
        self.line(&end);
        self.ints.truncate(scope.0);
        self.bools.truncate(scope.1);
    }

    fn yielding(&mut self, depth: usize, args: &[String], count: usize) {
        self.region(depth, args, |writer| match writer.picks(count).join(", ") {
            values if count > 0 => format!("scf.yield {values} : {}\n}}", types(count)),
            _ => "scf.yield\n}".into(),
        });
    }

    fn statement(&mut self, depth: usize) {
        let op = match self.rng.usize(..if depth == 0 { 5 } else { 11 }) {
            0 => {
                let value = self.pick();
                return self.line(&format!("log.add %log, {value} : none, i8"));
            }
            1 => format!("arith.select {}, {} : i8", self.condition(), self.picks(2).join(", ")),
            2..5 => {
                let ops = ["addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui", "shrui"];
                format!("arith.{} {} : i8", self.rng.choice(ops).unwrap(), self.picks(2).join(", "))
            }
            kind => {
                let count = self.rng.usize(..4);
                let results = self.fresh(count);
                let head = if count > 0 { results.join(", ") + " = " } else { String::new() };
                match kind {
                    5..8 => self.branch(depth, &head, count),
                    8 => self.switch(depth, &head, count),
                    9 => self.for_loop(depth, &head, count),
                    _ => self.while_loop(depth, &results),
                }
                return self.ints.extend(results);
            }
        };
        let value = self.define(&op);
        self.ints.push(value);
    }

    fn branch(&mut self, depth: usize, head: &str, count: usize) {
        let condition = self.condition();
        self.line(&format!("{head}scf.if {condition} -> ({}) {{", types(count)));
        self.yielding(depth, &[], count);
        if count > 0 || self.rng.bool() {
            self.line("else {");
            self.yielding(depth, &[], count);
        }
    }

    fn switch(&mut self, depth: usize, head: &str, count: usize) {
        let value = self.pick();
        let index = self.define(&format!("arith.index_cast {value} : i8 to index"));
        self.line(&format!("{head}scf.index_switch {index} {} {}", if count > 0 { "->" } else { "" }, types(count)));
        for label in ["case 0", "case -1", "default"] {
            self.line(&format!("{label} {{"));
            self.yielding(depth, &[], count);
        }
    }

    /// From zero to three.
    fn small(&mut self) -> String {
        let (value, mask) = (self.pick(), self.constant(&[0, 1, 3, 3]));
        self.define(&format!("arith.andi {value}, {mask} : i8"))
    }

    fn assignments(&mut self, names: &[String]) -> Vec<String> {
        names.iter().map(|name| format!("{name} = {}", self.pick())).collect()
    }

    fn for_loop(&mut self, depth: usize, head: &str, count: usize) {
        let (lower, upper, step) = match self.rng.usize(..4) {
            0 => (self.pick(), self.pick(), self.constant(&[100, 127])),
            _ => (self.constant(&[0, 0, 1]), self.small(), self.constant(&[1, 1, 2])),
        };
        let (args, sign) = (self.fresh(count + 1), self.rng.choice(["", "unsigned"]).unwrap());
        let carried = format!("iter_args({}) -> ({})", self.assignments(&args[1..]).join(", "), types(count));
        self.line(&format!("{head}scf.for {sign} {} = {lower} to {upper} step {step} {carried} : i8 {{", args[0]));
        self.yielding(depth, &args, count);
    }

    /// The first value that goes round counts down, so that the loop ends.
    fn while_loop(&mut self, depth: usize, results: &[String]) {
        let carried = self.rng.usize(..3);
        let (before, after) = (self.fresh(carried + 1), self.fresh(results.len() + 1));
        let inits =
            [vec![format!("{} = {}", before[0], self.small())], self.assignments(&before[1..])].concat().join(", ");
        let (results, forwarded) = ([&self.fresh(1), results].concat().join(", "), types(after.len()));
        self.line(&format!("{results} = scf.while ({inits}) : ({}) -> ({forwarded}) {{", types(before.len())));
        self.region(depth, &before, |writer| {
            let zero = writer.constant(&[0]);
            let more = writer.define(&format!("arith.cmpi sgt, {}, {zero} : i8", before[0]));
            writer.bools.extend([more.clone(), more.clone()]);
            if writer.rng.bool() {
                writer.statement(depth - 1);
            }
            let values = [&before[..1], &writer.picks(after.len() - 1)].concat().join(", ");
            format!("scf.condition({more}) {values} : {forwarded}\n}} do {{\n^bb0({}: i8):", after.join(": i8, "))
        });
        self.region(depth, &after, |writer| {
            let one = writer.constant(&[1]);
            let less = writer.define(&format!("arith.subi {}, {one} : i8", after[0]));
            format!(
                "scf.yield {} : {}\n}}",
                [vec![less], writer.picks(carried)].concat().join(", "),
                types(before.len())
            )
        });
    }
}

fn check(seeds: std::ops::Range<u64>) {
    let pipelines = [
        &["--canonicalize"][..],
        &["--convert-scf-to-cf"],
        &["--convert-scf-to-cf", "--canonicalize"],
        &["--sccp", "--loop-invariant-code-motion", "--cse", "--canonicalize", "--convert-scf-to-cf", "--canonicalize"],
        &["--remove-dead-values", "--control-flow-sink"],
        &["--int-range-optimizations", "--convert-scf-to-cf", "--remove-dead-values"],
    ];
    let compilers = pipelines.map(compiler);
    let inputs = [[0, 0, 0], [1, 1, 1], [3, -1, 0], [2, 7, 1], [-128, 127, 1], [-1, 2, 0]].map(Vec::from);
    let mut defined = 0;
    for seed in seeds.clone() {
        let source = Writer::function(seed);
        let after = compilers.each_ref().map(|compiler| compile(compiler, &source));
        defined += assert_same(&parse(&source), &after, "f", &inputs);
        let once = after[0].to_string();
        assert_eq!(compile(&compilers[0], &once).to_string(), once, "a second run changed more of seed {seed}");
    }
    assert!(defined > seeds.count() * inputs.len() / 2, "most runs should be defined, not {defined}");
}

#[test]
fn random_functions_keep_their_results() {
    check(0..200);
}

#[test]
#[ignore = "takes minutes"]
fn many_random_functions_keep_their_results() {
    check(200..5000);
}
