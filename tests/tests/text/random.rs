//! Seeded properties: printing and then reading changes nothing, and damaged text never panics.

use std::fs;

use fastrand::Rng;
use spirula::text::{PrintOptions, print};

use crate::{context, read};

const ROUNDS: usize = 120;

/// Writes random modules of unregistered ops, with every kind of type, attribute and location.
struct Writer(Rng);

impl Writer {
    /// One of `forms`, with each `$` word in it filled in. At depth 0 only the first `leaves` are chosen from.
    fn pick(&mut self, forms: &[&str], leaves: usize, depth: u32) -> String {
        let form = forms[self.0.usize(..if depth == 0 { leaves } else { forms.len() })];
        let (mut pieces, depth) = (form.split('$'), depth.saturating_sub(1));
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &match piece.as_bytes()[0] {
                b'T' => self.ty(depth),
                b'A' => self.attr(depth),
                b'L' => self.loc(depth),
                // MLIR's simplification, which ours follows, may reorder a nested sum each time that it is read.
                b'E' => self.pick(&["i", "$N", "(i * $N - j)", "$E * $N", "$E mod $N", "$E floordiv n"], 3, depth),
                b'S' => format!(
                    "\"{}\"",
                    (0..self.0.u8(1..4)).map(|_| format!("\\{:02X}", self.0.u8(1..128))).collect::<String>()
                ),
                b'F' => format!("0x{:08X}", self.0.u32(..)),
                b'I' => self.0.i64(..).to_string(),
                _ => self.0.u8(1..100).to_string(),
            };
            text += &piece[1..];
        }
        text
    }

    fn ty(&mut self, depth: u32) -> String {
        let forms = [
            "i$N",
            "ui$N",
            "index",
            "bf16",
            "vector<$Nx[$N]xf32>",
            "tensor<?x$Nxsi$N, $A>",
            "tuple<$T, $T>",
            "($T) -> ($T)",
            "memref<?x?xi8, affine_map<(i, j)[n] -> ($E)>, $N>",
            "!t.opaque<$N>",
        ];
        self.pick(&forms, 4, depth)
    }

    fn attr(&mut self, depth: u32) -> String {
        let forms = [
            "$I",
            "$I : i99",
            "$F : f32",
            "$N.$N",
            "$N.$Ne-$N : f32",
            "$S",
            "@$S::@$S",
            "unit",
            "array<i64: $I, $N>",
            "dense<[$F, $F]> : tensor<2xf32>",
            "[$A, $A]",
            "{$S = $A}",
            "$T",
            "loc($L)",
            "affine_map<(i, j)[n] -> ($E, $E)>",
            "affine_set<(i, j)[n] : ($E >= 0)>",
            "#t.opaque<$S> : $T",
        ];
        self.pick(&forms, 10, depth)
    }

    fn loc(&mut self, depth: u32) -> String {
        self.pick(&["unknown", "$S:$N:$N", "$S($L)", "callsite($L at $L)", "fused<$A>[$L, $L]"], 2, depth)
    }

    /// Ops that use and add to `values`, which are names with their types.
    fn ops(&mut self, values: &mut Vec<(String, String)>, depth: u32) -> String {
        let mut text = String::new();
        for _ in 0..self.0.u8(..4) {
            let (used, name) = (self.0.choose_multiple(values.iter().cloned(), 2), format!("%v{}", values.len()));
            let (operands, inputs): (Vec<_>, Vec<_>) = used.into_iter().unzip();
            let regions = if depth > 0 && self.0.bool() {
                format!("({})", self.region(values.clone(), depth - 1))
            } else {
                String::new()
            };
            let (results, [property, attr], loc) =
                ([self.ty(3), self.ty(3)], [self.attr(4), self.attr(4)], self.loc(3));
            text += &format!(
                "{name}:2 = \"t.op\"({}) <{{p = {property}}}> {regions} {{a = {attr}}} : ({}) -> ({}) loc({loc})\n",
                operands.join(", "),
                inputs.join(", "),
                results.join(", ")
            );
            values.extend(results.into_iter().enumerate().map(|(index, ty)| (format!("{name}#{index}"), ty)));
        }
        text
    }

    fn region(&mut self, mut values: Vec<(String, String)>, depth: u32) -> String {
        let count = self.0.usize(2..4);
        let block = |index| {
            let (name, ty, loc) = (format!("%v{}", values.len()), self.ty(2), self.loc(1));
            values.push((name.clone(), ty.clone()));
            let (ops, target) = (self.ops(&mut values, depth), self.0.usize(1..count));
            format!("^b{index}({name}: {ty} loc({loc})):\n{ops}\"t.jump\"()[^b{target}] : () -> () loc(unknown)\n")
        };
        format!("{{{}}}", (0..count).map(block).collect::<String>())
    }
}

#[test]
fn printing_then_reading_changes_nothing() {
    let cx = context();
    let whole = PrintOptions::default().generic(true).debug_info(true).local_scope(true);
    for seed in 0..150 {
        let source = format!("module {{{}}} loc(unknown)", Writer(Rng::with_seed(seed)).ops(&mut Vec::new(), 2));
        let module = read(&cx, &source).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{source}"));
        let attrs = |module: &spirula::Module| Vec::from_iter(module.body().walk().map(|op| module.body().attrs(op)));
        for options in [whole, whole.generic(false).local_scope(false)] {
            let again = read(&cx, &print(&module, &options)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(print(&again, &whole), print(&module, &whole), "seed {seed}");
            assert_eq!(attrs(&again), attrs(&module), "seed {seed}");
        }
    }
}

#[test]
fn damaged_text_is_refused_or_prints_what_reads_back() {
    let (cx, mut rng, mut accepted) = (context(), Rng::with_seed(1), 0);
    let names = [
        "text/types",
        "text/attributes",
        "text/elements",
        "text/affine",
        "text/locations",
        "text/names",
        "text/generic",
    ];
    for name in names.into_iter().chain([
        "memref/syntax",
        "tensor/syntax",
        "linalg/syntax",
        "tm-tensor/syntax",
        "vector/syntax",
        "gpu/syntax",
    ]) {
        let custom = fs::read_to_string(format!("files/{name}.mlir")).unwrap();
        let generic = print(&read(&cx, &custom).unwrap(), &PrintOptions::default().generic(true));
        for round in 0..ROUNDS {
            let source = if round % 2 == 0 { &custom } else { &generic };
            let mut tokens: Vec<_> = source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '%').collect();
            let (at, other) = (rng.usize(..tokens.len()), tokens[rng.usize(..tokens.len())]);
            tokens[at] = rng.choice(["", other, other, "0,", "9223372036854775807,"]).unwrap();
            let Ok(module) = read(&cx, &tokens.concat()) else { continue };
            let text = module.to_string();
            if module.verify().is_ok() {
                let again = read(&cx, &text).unwrap_or_else(|error| panic!("{name}, round {round}: {error}\n{text}"));
                assert_eq!(again.to_string(), text, "{name}, round {round}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > ROUNDS / 2);
}
