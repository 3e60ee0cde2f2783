//! The random ops of a program.

use super::{Generator, Tensor, joined};

impl Generator {
    fn named(&mut self, op: &str, inputs: &[Tensor], init: Tensor, rest: Option<String>) -> Tensor {
        let rest = rest.unwrap_or(format!("-> {}", self.ty(&init.shape)));
        self.define(
            &init.shape,
            format!("linalg.{op} ins({}) outs({}) {rest}", self.typed(inputs), self.typed(std::slice::from_ref(&init))),
        )
    }

    /// A `linalg.generic` over `loops`, whose output is indexed by the first `parallel` of them.
    fn generic(&mut self, loops: &[usize], parallel: usize) -> Tensor {
        let (e, all) = (self.element, joined(0..loops.len(), |dim| format!("d{dim}")));
        let (mut maps, mut inputs) = (vec![all.clone()], vec![self.get(loops)]);
        for _ in 0..self.rng.usize(..3) {
            let mut dims = Vec::from_iter((0..loops.len()).filter(|_| self.rng.u8(..5) > 0));
            self.rng.shuffle(&mut dims);
            inputs.push(self.get(&Vec::from_iter(dims.iter().map(|&dim| loops[dim]))));
            maps.push(joined(dims, |dim| {
                if self.rng.u8(..12) == 0 { format!("{} - d{dim}", loops[dim] - 1) } else { format!("d{dim}") }
            }));
        }
        let reads_output = parallel < loops.len() || self.rng.u8(..3) == 0;
        let init = if reads_output { self.get(&loops[..parallel]) } else { self.scratch(loops) };
        let table = self.get(&loops[..1]);
        maps.push(joined(0..parallel, |dim| format!("d{dim}")));
        let mut terms = Vec::from_iter((0..=inputs.len()).map(|_| self.fresh()));
        let arguments = joined(&terms, |term| format!("{term}: {e}"));
        let (old, outer) = (terms.pop().unwrap(), std::mem::take(&mut self.text));
        if self.rng.u8(..3) == 0 {
            let index = self.value("linalg.index 0 : index".into());
            let number = self.value(format!("arith.index_cast {index} : index to i32"));
            terms.push(if e == "f32" { self.value(format!("arith.sitofp {number} : i32 to f32")) } else { number });
            terms.push(self.value(format!("tensor.extract {}[{index}] : {}", table.name, self.ty(&table.shape))));
        }
        terms.extend(reads_output.then_some(old));
        let ops = if e == "f32" { ["addf", "subf", "mulf", "maximumf"] } else { ["addi", "subi", "muli", "maxsi"] };
        let result = terms.into_iter().reduce(|a, b| {
            let op = self.rng.choice(ops).unwrap();
            self.value(format!("arith.{op} {a}, {b} : {e}"))
        });
        let body = std::mem::replace(&mut self.text, outer);
        let maps = joined(maps, |map| format!("affine_map<({all}) -> ({map})>"));
        let iterators =
            joined(0..loops.len(), |dim| format!("{:?}", if dim < parallel { "parallel" } else { "reduction" }));
        let rest = format!(
            "{{\n^bb0({arguments}):\n{body}linalg.yield {} : {e}\n}} -> {}",
            result.unwrap(),
            self.ty(&init.shape)
        );
        self.named(
            &format!("generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"),
            &inputs,
            init,
            Some(rest),
        )
    }

    pub(super) fn step(&mut self) {
        let x = self.pick(|tensor| tensor.shape.len() == 2).unwrap();
        let (&[rows, columns], ty, other) = (&x.shape[..], self.ty(&x.shape), self.rng.usize(1..5)) else {
            unreachable!()
        };
        let part = [self.rng.usize(1..=rows), self.rng.usize(1..=columns)];
        let kind = self.rng.u8(..if self.depth < 2 { 19 } else { 14 });
        if kind > 14 {
            return self.control(kind, x, other);
        }
        match kind {
            0..3 => self.generic(&x.shape, 2),
            3 => self.generic(&x.shape, other % 2),
            4 => self.generic(&[rows, columns, other], 1 + other % 2),
            5 => {
                let (y, init) = (self.get(&[columns, other]), self.get(&[rows, other]));
                self.named("matmul", &[x, y], init, None)
            }
            6 => {
                let (filter, init) = (self.get(&part), self.get(&[rows - part[0] + 1, columns - part[1] + 1]));
                self.named("conv_2d", &[x, filter], init, None)
            }
            7 => {
                let init = self.scratch(&[columns, rows]);
                self.named("transpose", &[x], init, Some("permutation = [1, 0]".into()))
            }
            8 | 9 => {
                let (_, same) = self.slice(&x, &part);
                let update = if self.rng.bool() { self.generic(&part, 2) } else { self.get(&part) };
                let place = if self.rng.u8(..4) > 0 { same } else { self.place(&x.shape, &part) };
                self.define(
                    &x.shape,
                    format!(
                        "tensor.insert_slice {} into {}{place} : {} into {ty}",
                        update.name,
                        x.name,
                        self.ty(&part)
                    ),
                )
            }
            10 => {
                let y = self.get(&part);
                let element =
                    self.value(format!("tensor.extract {}[%n0, %n{}] : {}", y.name, part[1] - 1, self.ty(&part)));
                self.define(&x.shape, format!("tensor.insert {element} into {}[%n{}, %n0] : {ty}", x.name, part[0] - 1))
            }
            11 if rows < 6 && columns < 6 => {
                let (shape, scalar, from) =
                    ([rows + 1, columns + 2], self.scalar(), format!("tensor<?x?x{}>", self.element));
                let region = format!(
                    "{{\n^bb0({}: index, {}: index):\ntensor.yield {scalar} : {}\n}}",
                    self.fresh(),
                    self.fresh(),
                    self.element
                );
                self.cast(
                    &shape,
                    format!("tensor.pad {} low[%n1, %n1] high[0, 1] {region} : {ty} to {from}", x.name),
                    &from,
                )
            }
            12 if rows + other <= 7 => {
                let (y, from) = (self.get(&[other, columns]), format!("tensor<?x?x{}>", self.element));
                self.cast(
                    &[rows + other, columns],
                    format!("tensor.concat dim(0) {}, {} : ({ty}, {}) -> {from}", x.name, y.name, self.ty(&y.shape)),
                    &from,
                )
            }
            11..14 => {
                let [from, flat, to] =
                    [&x.shape[..], &[rows * columns], &[columns, rows]].map(|shape| self.static_ty(shape));
                let known = self.value(format!("tensor.cast {} : {ty} to {from}", x.name));
                let row = self.value(format!("tensor.collapse_shape {known} [[0, 1]] : {from} into {flat}"));
                self.cast(
                    &[columns, rows],
                    format!("tensor.expand_shape {row} [[0, 1]] output_shape [{columns}, {rows}] : {flat} into {to}"),
                    &to,
                )
            }
            _ => {
                let (y, condition) =
                    (self.get(&x.shape), self.value(format!("arith.cmpi ult, %n{other}, %n3 : index")));
                self.define(&x.shape, format!("arith.select {condition}, {}, {} : {ty}", x.name, y.name))
            }
        };
    }
}
