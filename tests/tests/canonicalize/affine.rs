//! Seeded random affine maps and programs compute the same after they are simplified, composed and lowered.

use fastrand::Rng;
use spirula::AffineExpr::{self, Constant, Dim, Symbol};
use spirula::text::{PrintOptions, parse_attr, print};
use spirula::{AffineMap, Context};
use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

/// An expression whose divisors are positive if the symbols are.
fn expression(rng: &mut Rng, dims: u32, symbols: u32, depth: u32) -> AffineExpr {
    let operand = |rng: &mut Rng| expression(rng, dims, symbols, depth - 1);
    let divisor = |rng: &mut Rng| match rng.u8(..5) {
        0 if symbols > 0 => Symbol(rng.u32(..symbols)),
        _ => Constant(rng.i64(1..9)),
    };
    match rng.u8(..if depth == 0 { 4 } else { 13 }) {
        0 | 1 if dims > 0 => Dim(rng.u32(..dims)),
        2 if symbols > 0 => Symbol(rng.u32(..symbols)),
        0..=3 => Constant(rng.i64(-8..9)),
        4 | 5 => operand(rng) + operand(rng),
        6 => operand(rng) - operand(rng),
        7 => operand(rng) * rng.i64(-4..9),
        8 => operand(rng) * divisor(rng),
        9 => operand(rng) % divisor(rng),
        10 => operand(rng).floor_div(divisor(rng)),
        11 => {
            let (value, by) = (operand(rng), divisor(rng));
            value.clone() - value % by
        }
        _ => operand(rng).ceil_div(divisor(rng)),
    }
}

fn map(rng: &mut Rng, dims: u32, symbols: u32, results: usize) -> AffineMap {
    AffineMap::new(dims as usize, symbols as usize, (0..results).map(|_| expression(rng, dims, symbols, 3)))
}

#[test]
fn simplified_composed_and_printed_maps_give_the_same_values() {
    let cx = Context::new([]);
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let (outer, inner) = (map(rng, 2, 1, 1), map(rng, 2, 1, 2));
        let composed = outer.compose(&inner);
        let simplified = composed.simplify();
        let text = cx.display(cx.map_attr(simplified.clone()));
        let read_back = parse_attr(&cx, &text).unwrap().as_map(&cx).unwrap();
        for _ in 0..4 {
            let ([i, j], [s, t]) = ([(); 2].map(|()| rng.i64(-40..40)), [(); 2].map(|()| rng.i64(1..7)));
            let expected = outer.evaluate(&[inner.evaluate(&[i, j, t]).unwrap(), vec![s]].concat());
            for map in [&composed, &simplified, read_back] {
                assert_eq!(map.evaluate(&[i, j, s, t]), expected, "seed {seed}: {text} at {:?}", [i, j, s, t]);
            }
        }
    }
}

#[test]
fn evaluation_refuses_overflow_and_bad_divisors() {
    assert_eq!((Dim(0) * 2).evaluate(&[i64::MAX], &[]), None);
    assert_eq!(Dim(0).floor_div(Symbol(0)).evaluate(&[1], &[0]), None);
    assert_eq!((Dim(0) % Symbol(0)).evaluate(&[1], &[-2]), None);
    assert_eq!([-7, 7].map(|n| Dim(0).ceil_div(2).evaluate(&[n], &[])), [Some(-3), Some(4)]);
}

/// Writes a function of two `index` arguments, of which the second must be positive.
struct Program<'a> {
    cx: &'a Context,
    rng: Rng,
    text: String,
    /// The values in scope that are valid dimensions.
    dims: Vec<String>,
    names: usize,
}

impl Program<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn dim(&mut self) -> String {
        // Recent values are preferred, so that ops feed each other.
        let back = self.rng.usize(..self.dims.len()).min(self.rng.usize(..self.dims.len()));
        self.dims[self.dims.len() - 1 - back].clone()
    }

    fn operands(&mut self) -> String {
        format!("({}, {})[{}]", self.dim(), self.dim(), self.rng.choice(["%s", "%c2", "%c4"]).unwrap())
    }

    fn applied(&mut self, results: usize) -> String {
        let map = map(&mut self.rng, 2, 1, results);
        self.cx.display(self.cx.map_attr(map)) + &self.operands()
    }

    fn sizes(&mut self, count: usize) -> Vec<&'static str> {
        (0..count).map(|_| self.rng.choice(["1", "2", "2", "4", "%c2", "%s"]).unwrap()).collect()
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    /// Splits a value, and joins a run of its parts again.
    fn split_and_join(&mut self) {
        let (parts, joined, again, count) = (self.name(), self.name(), self.name(), self.rng.usize(1..4));
        let (position, mut sizes, types) = (self.dim(), self.sizes(count), vec!["index"; count + 1].join(", "));
        self.line(format!(
            "{parts}:{} = affine.delinearize_index {position} into ({}) : {types}",
            count + 1,
            sizes.join(", ")
        ));
        let first = self.rng.usize(..count);
        let mut indices = Vec::from_iter((first..=count).map(|part| format!("{parts}#{part}")));
        sizes.drain(..first);
        let mut disjoint = "disjoint";
        if self.rng.bool() {
            disjoint = "";
            indices.push(self.dim());
            sizes.push("3");
        }
        self.line(format!(
            "{joined} = affine.linearize_index {disjoint} [{}] by ({}) : index",
            indices.join(", "),
            sizes.join(", ")
        ));
        let sizes = self.sizes(2).join(", ");
        self.line(format!("{again}:3 = affine.delinearize_index {joined} into ({sizes}) : index, index, index"));
        self.line(format!("log.add %log, {again}#0, {again}#1, {again}#2 : i1, index, index, index"));
        self.dims.extend([format!("{parts}#0"), joined]);
    }

    fn block(&mut self, index: Option<&str>, depth: u32) {
        let outside = self.dims.len();
        self.dims.extend(index.map(str::to_owned));
        (0..self.rng.usize(1..5)).for_each(|_| self.statement(depth));
        self.dims.truncate(outside);
    }

    fn statement(&mut self, depth: u32) {
        let (name, index) = (self.name(), self.name());
        match self.rng.u8(..if depth == 0 { 6 } else { 11 }) {
            0..=2 => {
                let applied = self.applied(1);
                self.line(format!("{name} = affine.apply {applied}"));
                self.dims.push(name.clone());
            }
            3 => {
                let (kind, first, second) =
                    (self.rng.choice(["min", "max"]).unwrap(), self.applied(3), self.applied(2));
                self.line(format!("{index} = affine.{kind} {first}\n{name}_ = affine.{kind} {second}"));
                self.line(format!("{name} = affine.{kind} affine_map<(a, b) -> (a, b)>({index}, {name}_)"));
            }
            4 => return self.split_and_join(),
            5 => {
                let [stored, to, from] = [(); 3].map(|()| self.dim());
                self.line(format!("affine.store {stored}, %m[{to} mod 8] : memref<8xindex>"));
                self.line(format!("{name} = affine.load %m[({from} floordiv 2) mod 8] : memref<8xindex>"));
            }
            6..=8 => {
                let (start, step, init) = (self.rng.i64(-2..3) * 2, self.rng.i64(1..5), self.dim());
                let end = match self.rng.bool() {
                    true => (start + self.rng.i64(0..7)).to_string(),
                    false => format!("min affine_map<(d) -> (d, 4, d + 1)>({})", self.dim()),
                };
                self.line(format!("{name} = affine.for {index} = {start} to {end} step {step} iter_args({index}_ = {init}) -> index {{"));
                self.block(Some(&index), depth - 1);
                let next = [format!("{index}_"), index, self.dim()][self.rng.usize(..3)].clone();
                self.line(format!("affine.yield {next} : index }}"));
            }
            9 => {
                let (relation, operands, [yes, no]) =
                    (self.rng.choice([">=", "=="]).unwrap(), self.operands(), [(); 2].map(|()| self.dim()));
                let bound = self.rng.i64(-4..5);
                self.line(format!("{name} = affine.if affine_set<(a, b)[s] : (a + s >= {bound}, b mod 2 {relation} 0)>{operands} -> index {{"));
                self.block(None, depth - 1);
                self.line(format!("affine.yield {yes} : index }} else {{ affine.yield {no} : index }}"));
            }
            _ => {
                let end = self.dim();
                self.line(format!(
                    "{name}_ = affine.parallel ({index}) = (-1) to (min({end}, 4)) step (2) reduce (\"addi\") -> i64 {{"
                ));
                self.block(Some(&index), depth - 1);
                self.line(format!(
                    "{index}_ = arith.index_cast {index} : index to i64\naffine.yield {index}_ : i64 }}"
                ));
                self.line(format!("{name} = arith.index_cast {name}_ : i64 to index"));
            }
        }
        self.line(format!("log.add %log, {name} : i1, index"));
    }
}

pub(crate) fn program(cx: &Context, seed: u64) -> String {
    let dims = ["%c2", "%s", "%x"].map(str::to_owned).into();
    let mut program = Program { cx, rng: Rng::with_seed(seed), text: String::new(), dims, names: 0 };
    program.block(None, 2);
    program.block(None, 2);
    format!(
        "func.func @f(%x: index, %s: index) -> i64 {{
           %c2 = arith.constant 2 : index
           %c4 = arith.constant 4 : index
           %log = log.new : i1
           %m = memref.alloca() : memref<8xindex>
           affine.for %i = 0 to 8 {{ affine.store %i, %m[%i] : memref<8xindex> }}
           {}
           %sum = log.sum %log : i1
           return %sum : i64
         }}",
        program.text
    )
}

#[test]
fn random_affine_programs_compute_the_same_after_each_pass() {
    const PROGRAMS: u64 = 100;
    let pipelines: [&[&str]; 5] = [
        &["--canonicalize"],
        &["--lower-affine"],
        &["--control-flow-sink", "--remove-dead-values", "--int-range-optimizations"],
        &["--sccp", "--loop-invariant-code-motion", "--cse", "--canonicalize"],
        &["--canonicalize", "--lower-affine", "--canonicalize", "--convert-scf-to-cf"],
    ];
    let (cx, compilers) = (Context::new([]), pipelines.map(compiler));
    let inputs = [vec![0, 1], vec![7, 3], vec![-13, 2]];
    let mut defined = 0;
    for seed in 0..PROGRAMS {
        let source = program(&cx, seed);
        let mut after = Vec::from_iter(compilers.iter().map(|compiler| compile(compiler, &source)));
        after.push(parse(&after[0].to_string()));
        defined += assert_same(&parse(&source), &after, "f", &inputs);
    }
    assert!(defined > PROGRAMS as usize * inputs.len() * 9 / 10, "only {defined} runs were defined");
}

#[test]
#[ignore = "needs mlir-opt"]
fn mlir_accepts_what_the_passes_make_of_random_programs() {
    let (cx, generic) = (Context::new([]), PrintOptions::default().generic(true));
    let compilers = [&["--canonicalize"][..], &["--fold-memref-alias-ops"], &["--lower-affine"]].map(compiler);
    let sources = (0..60).flat_map(|seed| [program(&cx, seed), crate::views::program(&cx, seed)]);
    let outputs =
        sources.flat_map(|source| compilers.each_ref().map(|compiler| print(&compile(compiler, &source), &generic)));
    spirula_tests::mlir_opt(
        &["--allow-unregistered-dialect", "--split-input-file"],
        &Vec::from_iter(outputs).join("// -----\n"),
    );
}
