//! The loops, branches and functions of a program, and the hash of its results.

use super::{Generator, MAX_SIZE, Tensor, joined};

impl Generator {
    /// The ops of a block that sees `arguments`, and then the operands of its terminator, which have these shapes.
    fn block(&mut self, arguments: &[Tensor], shapes: &[Vec<usize>], steps: usize) -> (String, String) {
        let (outer, visible) = (std::mem::take(&mut self.text), self.visible.len());
        self.visible.extend_from_slice(arguments);
        self.depth += 1;
        (0..steps).for_each(|_| self.step());
        let yielded = Vec::from_iter(shapes.iter().map(|shape| self.get(shape)));
        self.depth -= 1;
        self.visible.truncate(visible);
        (std::mem::replace(&mut self.text, outer), self.typed(&yielded))
    }

    fn arguments(&mut self, shapes: &[Vec<usize>]) -> Vec<Tensor> {
        shapes.iter().map(|shape| Tensor { name: self.fresh(), shape: shape.clone() }).collect()
    }

    fn parameters(&self, arguments: &[Tensor]) -> String {
        joined(arguments, |argument| format!("{}: {}", argument.name, self.ty(&argument.shape)))
    }

    pub(super) fn control(&mut self, kind: u8, x: Tensor, number: usize) {
        let shapes = vec![x.shape.clone(); self.rng.usize(1..3)];
        let inits = Vec::from_iter(shapes.iter().map(|shape| self.get(shape)));
        let (arguments, types, steps) =
            (self.arguments(&shapes), joined(&shapes, |shape| self.ty(shape)), self.rng.usize(..4));
        let bound = |arguments: &[Tensor]| {
            joined(arguments.iter().zip(&inits), |(argument, init)| format!("{} = {}", argument.name, init.name))
        };
        let ((name, mut results), [i, j, k]) = (self.results(&shapes), [(); 3].map(|()| self.fresh()));
        match kind {
            15 => {
                let (body, next) = self.block(&arguments, &shapes, steps);
                let header = format!("scf.for {i} = %n1 to %n{number} step %n1 iter_args({})", bound(&arguments));
                self.line(format!("{name} = {header} -> ({types}) {{\n{body}scf.yield {next}\n}}"));
            }
            16 => {
                let [(yes, first), (no, second)] = [steps, number / 2].map(|steps| self.block(&[], &shapes, steps));
                self.line(format!("{i} = arith.cmpi ult, %n{number}, %n3 : index"));
                self.line(format!("{name} = scf.if {i} -> ({types}) {{\n{yes}scf.yield {first}\n}} else {{\n{no}scf.yield {second}\n}}"));
            }
            17 => {
                let (before, (body, next), counter) =
                    (self.arguments(&shapes), self.block(&arguments, &shapes, steps), self.fresh());
                let counted =
                    |typed: &str, count: &str| format!("{}, index", typed.replacen(" : ", &format!(", {count} : "), 1));
                self.line(format!(
                    "{name}, {counter} = scf.while ({}, {i} = %n1) : ({types}, index) -> ({types}, index) {{",
                    bound(&before)
                ));
                self.line(format!(
                    "{j} = arith.cmpi ult, {i}, %n{number} : index\nscf.condition({j}) {}",
                    counted(&self.typed(&before), &i)
                ));
                self.line(format!(
                    "}} do {{\n^bb0({}, {i}: index):\n{body}{k} = arith.addi {i}, %n1 : index",
                    self.parameters(&arguments)
                ));
                self.line(format!("scf.yield {}\n}}", counted(&next, &k)));
            }
            _ => {
                let callee = format!("g{}_{}", self.suffix, self.count);
                self.function(&callee, &shapes, steps, Some(&shapes));
                results = self.call(&callee, &inits, &shapes);
            }
        }
        self.visible.extend(results);
    }

    /// Adds a function, and gives the shapes of its results. Unless they are given, they are those of its last tensors.
    pub(super) fn function(
        &mut self,
        name: &str,
        shapes: &[Vec<usize>],
        steps: usize,
        results: Option<&[Vec<usize>]>,
    ) -> Vec<Vec<usize>> {
        let arguments = self.arguments(shapes);
        let outer = (std::mem::take(&mut self.text), std::mem::replace(&mut self.visible, arguments.clone()));
        self.depth += usize::from(results.is_some());
        (0..steps).for_each(|_| self.step());
        let last = self.visible.iter().rev().enumerate().filter(|&(age, _)| age == 0 || self.rng.usize(..4 + age) < 2);
        let last = Vec::from_iter(last.map(|(_, tensor)| tensor.clone()));
        let returned = results.map_or(last, |shapes| shapes.iter().map(|shape| self.get(shape)).collect());
        self.depth -= usize::from(results.is_some());
        let (numbers, types) = (
            joined(0..=MAX_SIZE, |size| format!("%n{size}: index")),
            joined(&returned, |tensor| self.ty(&tensor.shape)),
        );
        let header = format!("func.func @{name}({}, {numbers}) -> ({types})", self.parameters(&arguments));
        self.helpers += &format!("{header} {{\n{}return {}\n}}\n", self.text, self.typed(&returned));
        (self.text, self.visible) = outer;
        returned.into_iter().map(|tensor| tensor.shape).collect()
    }

    pub(super) fn call(&mut self, callee: &str, arguments: &[Tensor], shapes: &[Vec<usize>]) -> Vec<Tensor> {
        let (name, results) = self.results(shapes);
        let operands = joined(arguments, |argument| argument.name.clone())
            + ", "
            + &joined(0..=MAX_SIZE, |size| format!("%n{size}"));
        let types = joined(arguments, |argument| self.ty(&argument.shape)) + &", index".repeat(MAX_SIZE + 1);
        self.line(format!(
            "{name} = func.call @{callee}({operands}) : ({types}) -> ({})",
            joined(shapes, |shape| self.ty(shape))
        ));
        results
    }

    /// Folds the bits of each element into `%hash{index}`, which gives the next. All NaNs count as one.
    pub(super) fn hash(&mut self, index: usize, tensor: &Tensor) {
        let (mut hash, mut target) = (format!("%hash{index}"), format!("%hash{}", index + 1));
        let (mut indices, mut yields) = (Vec::new(), Vec::new());
        for size in &tensor.shape {
            let [i, carried, inner] = [(); 3].map(|()| self.fresh());
            self.line(format!(
                "{target} = scf.for {i} = %n0 to %n{size} step %n1 iter_args({carried} = {hash}) -> i64 {{"
            ));
            indices.push(i);
            yields.push(format!("scf.yield {inner} : i64\n}}"));
            (hash, target) = (carried, inner);
        }
        let mut bits =
            self.value(format!("tensor.extract {}[{}] : {}", tensor.name, indices.join(", "), self.ty(&tensor.shape)));
        if self.element == "f32" {
            let (is_nan, seven) = (
                self.value(format!("arith.cmpf uno, {bits}, {bits} : f32")),
                self.value("arith.constant 7.0 : f32".into()),
            );
            let number = self.value(format!("arith.select {is_nan}, {seven}, {bits} : f32"));
            bits = self.value(format!("arith.bitcast {number} : f32 to i32"));
        }
        let (wide, scaled) = (
            self.value(format!("arith.extui {bits} : i32 to i64")),
            self.value(format!("arith.muli {hash}, %prime : i64")),
        );
        self.line(format!("{target} = arith.addi {scaled}, {wide} : i64"));
        yields.into_iter().rev().for_each(|end| self.line(end));
    }
}
