//! Random control-flow graphs, and their text in the `spirv` and `cf` dialects.
//!
//! Each block mixes its argument with a value of its immediate dominator, so that values must cross the new edges.
//! It picks a target by the bits of the result while fuel lasts, and after that its first, which leads forward.

use std::fmt::Write;

use spirula::analysis;

pub(super) const FUEL: u32 = 24;

pub(super) struct Graph {
    /// A block without targets is an exit.
    pub targets: Vec<Vec<usize>>,
    dominators: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Spirv,
    Cf,
}

impl Graph {
    /// With `is_wild`, there may be several exits, and loops that never end.
    pub(super) fn random(seed: u64, is_wild: bool) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (size, reach_back) = ([3, 5, 8, 13, 22][rng.usize(..5)], [0, 2, 7][rng.usize(..3)]);
        let block = |block: usize| match rng.u8(..40) {
            _ if block + 1 == size => vec![],
            0 | 1 if is_wild && block > 0 => vec![],
            2 if is_wild && block > 0 => vec![block],
            _ => {
                let others = [0, 1, 1, 1, 1, 2, 4][rng.usize(..7)];
                let lowest = (block + 1).saturating_sub(reach_back).max(1);
                let first = size.min(block + 2 + rng.usize(..2)) - 1;
                std::iter::once(first).chain((0..others).map(|_| rng.usize(lowest..size.min(block + 6)))).collect()
            }
        };
        Self::new((0..size).map(block).collect())
    }

    /// Each block may jump to any other, so that there are too many irreducible loops to nest them.
    pub(super) fn tangled(seed: u64) -> Self {
        let (mut rng, size) = (fastrand::Rng::with_seed(seed), 31);
        let block = |block: usize| {
            let others = [0, 1, 1, 4, 6, 9][rng.usize(..6)];
            std::iter::once(block + 1).chain((0..others).map(|_| rng.usize(1..size))).collect()
        };
        Self::new((0..size - 1).map(block).chain([vec![]]).collect())
    }

    fn new(targets: Vec<Vec<usize>>) -> Self {
        let size = targets.len();
        let edges =
            targets.iter().enumerate().flat_map(|(from, to)| to.iter().map(move |&to| (from as u32, to as u32)));
        let tree = analysis::Graph::new(size, &edges.collect::<Vec<_>>()).immediate_dominators();
        Graph { targets, dominators: tree.iter().map(|parent| parent.unwrap_or(0) as usize).collect() }
    }

    /// What the graph computes from `x`, if it ends.
    pub(super) fn evaluate(&self, mut x: u32) -> Option<u32> {
        let (mut block, mut last) = (0, vec![0; self.targets.len()]);
        for step in 1..1000 {
            let inherited = if block == 0 { x } else { last[self.dominators[block]] };
            x = x.wrapping_mul(31).wrapping_add(inherited).wrapping_add(block as u32);
            last[block] = x;
            let targets = &self.targets[block];
            if targets.is_empty() {
                return Some(x);
            }
            block = targets[if step < FUEL { (x >> 9) as usize % targets.len() } else { 0 }];
        }
        None
    }

    /// The constants that [`blocks`](Self::blocks) uses: `%c0` and so on.
    pub(super) fn constants(dialect: Dialect) -> String {
        let op = if dialect == Dialect::Spirv { "spirv.Constant" } else { "arith.constant" };
        (0..32).map(|number| format!("%c{number} = {op} {number} : i32\n")).collect()
    }

    /// The blocks, the first without a label. They start from `%{name}in0`, and `exit` ends those without targets.
    /// In SPIR-V the values pass through pointers into `%slots`, which are made in the dominators.
    pub(super) fn blocks(&self, dialect: Dialect, name: &str, exit: impl Fn(&str) -> String) -> String {
        let [mul, add, sub, shift, modulo, positive, zero] = match dialect {
            Dialect::Spirv => ["IMul", "IAdd", "ISub", "ShiftRightLogical", "UMod", "SGreaterThan", "IEqual"]
                .map(|op| format!("spirv.{op}")),
            Dialect::Cf => {
                ["muli", "addi", "subi", "shrui", "remui", "cmpi sgt,", "cmpi eq,"].map(|op| format!("arith.{op}"))
            }
        };
        let mut text = String::new();
        for (n, targets) in self.targets.iter().enumerate() {
            let (d, count) = (self.dominators[n], targets.len());
            let (fuel, mut inherited) =
                if n == 0 { (format!("%c{FUEL}"), "%$in0".to_owned()) } else { (format!("%$g{n}"), format!("%$x{d}")) };
            if n > 0 {
                _ = writeln!(text, "^$b{n}(%$in{n}: i32, %$g{n}: i32):");
            }
            if dialect == Dialect::Spirv && n % 2 == 1 {
                _ = writeln!(text, r#"%$l{n} = spirv.Load "Function" %$p{d} : i32"#);
                inherited = format!("%$l{n}");
            }
            _ = writeln!(text, "%$m{n} = {mul} %$in{n}, %c31 : i32\n%$d{n} = {add} %$m{n}, {inherited} : i32");
            _ = writeln!(text, "%$x{n} = {add} %$d{n}, %c{n} : i32\n%$f{n} = {sub} {fuel}, %c1 : i32");
            let (shift_types, select) = match dialect {
                Dialect::Spirv => ("i32, i32", format!("spirv.Select %$a{n}, %$r{n}, %c0 : i1, i32")),
                Dialect::Cf => ("i32", format!("arith.select %$a{n}, %$r{n}, %c0 : i32")),
            };
            if dialect == Dialect::Spirv {
                _ = writeln!(
                    text,
                    "%$p{n} = spirv.AccessChain %slots[%c{n}] : {SLOTS}, i32 -> !spirv.ptr<i32, Function>"
                );
                _ = writeln!(text, r#"spirv.Store "Function" %$p{n}, %$x{n} : i32"#);
            }
            if count > 1 {
                _ = writeln!(
                    text,
                    "%$h{n} = {shift} %$x{n}, %c9 : {shift_types}\n%$r{n} = {modulo} %$h{n}, %c{count} : i32"
                );
                _ = writeln!(
                    text,
                    "%$a{n} = {positive} %$f{n}, %c0 : i32\n%$s{n} = {select}\n%$z{n} = {zero} %$s{n}, %c0 : i32"
                );
            }
            let edges: Vec<String> = targets.iter().map(|to| format!("^$b{to}(%$x{n}, %$f{n} : i32, i32)")).collect();
            let [jump, fork, switch] = match dialect {
                Dialect::Spirv => ["spirv.Branch", "spirv.BranchConditional", "spirv.Switch"],
                Dialect::Cf => ["cf.br", "cf.cond_br", "cf.switch"],
            };
            _ = match &edges[..] {
                [] => writeln!(text, "{}", exit(&format!("%$x{n}"))),
                [only] => writeln!(text, "{jump} {only}"),
                [first, second] => writeln!(text, "{fork} %$z{n}, {first}, {second}"),
                [first, rest @ ..] => {
                    let cases: String =
                        rest.iter().enumerate().map(|(case, edge)| format!(", {}: {edge}", case + 1)).collect();
                    writeln!(text, "{switch} %$s{n} : i32, [default: {first}{cases}]")
                }
            };
        }
        text.replace('$', name)
    }
}

pub(super) const SLOTS: &str = "!spirv.ptr<!spirv.array<32 x i32>, Function>";
