//! Seeded random programs on tensors: structured ops, slices, reshapes, control flow and calls.
//!
//! A program is `@f`, and `@main`, which calls it on constants and hashes its results. Some sizes are dynamic, in every
//! type that has them. Tensors are used again at random, also as outputs, so that an update in place is often wrong.

use std::fmt::Write;

use fastrand::Rng;

/// `%n0` up to this are arguments that hold their own number.
const MAX_SIZE: usize = 12;

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
}

struct Generator {
    rng: Rng,
    element: &'static str,
    dynamic: Vec<usize>,
    /// Tells the functions of several programs apart.
    suffix: u64,
    text: String,
    helpers: String,
    visible: Vec<Tensor>,
    count: usize,
    depth: usize,
}

fn joined<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(show)).join(", ")
}

/// The functions `@f{seed}` and `@main{seed}`, and those that they call.
pub(crate) fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let dynamic = if rng.bool() { Vec::new() } else { vec![rng.usize(1..5), rng.usize(2..7)] };
    let element = if rng.u8(..4) == 0 { "f32" } else { "i32" };
    let (text, helpers, visible) = Default::default();
    let mut g = Generator { rng, element, dynamic, suffix: seed, text, helpers, visible, count: 0, depth: 0 };
    let shapes = [g.shape(2), g.shape(2), g.shape(1)];
    let steps = g.rng.usize(3..12);
    let results = g.function(&format!("f{seed}"), &shapes, steps, None);

    (0..=MAX_SIZE).for_each(|size| g.line(format!("%n{size} = arith.constant {size} : index")));
    g.line("%hash0 = arith.constant 0 : i64\n%prime = arith.constant 1000003 : i64".into());
    let arguments = shapes.map(|shape| g.constant(&shape));
    for (index, result) in g.call(&format!("f{seed}"), &arguments, &results).iter().enumerate() {
        g.hash(index, result);
    }
    format!("{}func.func @main{seed}() -> i64 {{\n{}return %hash{} : i64\n}}\n", g.helpers, g.text, results.len())
}

impl Generator {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self) -> String {
        self.count += 1;
        format!("%v{}", self.count)
    }

    fn shape(&mut self, rank: usize) -> Vec<usize> {
        (0..rank).map(|_| self.rng.usize(1..6)).collect()
    }

    fn ty(&self, shape: &[usize]) -> String {
        let size = |size: &usize| if self.dynamic.contains(size) { "?x".into() } else { format!("{size}x") };
        format!("tensor<{}{}>", String::from_iter(shape.iter().map(size)), self.element)
    }

    fn static_ty(&self, shape: &[usize]) -> String {
        format!("tensor<{}{}>", String::from_iter(shape.iter().map(|size| format!("{size}x"))), self.element)
    }

    fn typed(&self, tensors: &[Tensor]) -> String {
        format!(
            "{} : {}",
            joined(tensors, |tensor| tensor.name.clone()),
            joined(tensors, |tensor| self.ty(&tensor.shape))
        )
    }

    fn number(&mut self) -> String {
        let number = self.rng.i32(-3..4);
        if self.element == "f32" { format!("{number}.25") } else { number.to_string() }
    }

    fn value(&mut self, op: String) -> String {
        let name = self.fresh();
        self.line(format!("{name} = {op}"));
        name
    }

    fn scalar(&mut self) -> String {
        let number = self.number();
        self.value(format!("arith.constant {number} : {}", self.element))
    }

    fn define(&mut self, shape: &[usize], op: String) -> Tensor {
        let tensor = Tensor { name: self.value(op), shape: shape.to_vec() };
        self.visible.push(tensor.clone());
        tensor
    }

    /// The name of the results of an op that is still to be written, and the tensors that they are.
    fn results(&mut self, shapes: &[Vec<usize>]) -> (String, Vec<Tensor>) {
        let name = self.fresh();
        let tensors = shapes
            .iter()
            .enumerate()
            .map(|(index, shape)| Tensor { name: format!("{name}#{index}"), shape: shape.clone() });
        (format!("{name}:{}", shapes.len()), tensors.collect())
    }

    /// Gives an op's result of the type `from` the type that its shape has everywhere.
    fn cast(&mut self, shape: &[usize], op: String, from: &str) -> Tensor {
        let name = self.value(op);
        self.define(shape, format!("tensor.cast {name} : {from} to {}", self.ty(shape)))
    }

    fn constant(&mut self, shape: &[usize]) -> Tensor {
        let numbers = (0..shape.iter().product()).map(|_| self.number()).collect();
        let nest =
            |items: Vec<String>, &size: &usize| items.chunks(size).map(|row| format!("[{}]", row.join(", "))).collect();
        let (literal, ty) = (shape.iter().rev().fold(numbers, nest).concat(), self.static_ty(shape));
        self.cast(shape, format!("arith.constant dense<{literal}> : {ty}"), &ty)
    }

    fn empty(&mut self, shape: &[usize]) -> Tensor {
        let sizes = joined(shape.iter().filter(|size| self.dynamic.contains(size)), |size| format!("%n{size}"));
        Tensor { name: self.value(format!("tensor.empty({sizes}) : {}", self.ty(shape))), shape: shape.to_vec() }
    }

    /// One of the last few tensors that fit.
    fn pick(&mut self, fits: impl Fn(&Tensor) -> bool) -> Option<Tensor> {
        self.rng.choice(Vec::from_iter(self.visible.iter().rev().filter(|tensor| fits(tensor)).take(3))).cloned()
    }

    fn get(&mut self, shape: &[usize]) -> Tensor {
        let holds =
            |tensor: &Tensor| tensor.shape.len() == shape.len() && tensor.shape.iter().zip(shape).all(|(a, b)| a >= b);
        match self.rng.u8(..8) {
            0..6 if let Some(tensor) = self.pick(|tensor| tensor.shape == shape) => tensor,
            0..5 if let Some(whole) = self.pick(holds) => self.slice(&whole, shape).0,
            0..3 | 6 => self.constant(shape),
            _ => {
                let (scalar, empty) = (self.scalar(), self.empty(shape));
                self.define(
                    shape,
                    format!(
                        "linalg.fill ins({scalar} : {}) outs({}) -> {}",
                        self.element,
                        self.typed(&[empty]),
                        self.ty(shape)
                    ),
                )
            }
        }
    }

    /// An output whose elements do not matter.
    fn scratch(&mut self, shape: &[usize]) -> Tensor {
        if self.rng.bool() { self.empty(shape) } else { self.get(shape) }
    }

    fn size(&self, size: usize) -> String {
        if self.dynamic.contains(&size) { format!("%n{size}") } else { size.to_string() }
    }

    /// The offsets, sizes and strides of a random slice of this shape.
    fn place(&mut self, whole: &[usize], part: &[usize]) -> String {
        let steps = Vec::from_iter(
            whole.iter().zip(part).map(|(whole, part)| if 2 * part <= whole + 1 { self.rng.usize(1..3) } else { 1 }),
        );
        let offsets =
            Vec::from_iter((0..part.len()).map(|dim| self.rng.usize(..whole[dim] - (part[dim] - 1) * steps[dim])));
        let [offsets, sizes] = [&offsets[..], part].map(|list| joined(list, |&number| self.size(number)));
        format!("[{offsets}] [{sizes}] {steps:?}")
    }

    fn slice(&mut self, whole: &Tensor, shape: &[usize]) -> (Tensor, String) {
        let place = self.place(&whole.shape, shape);
        (
            self.define(
                shape,
                format!("tensor.extract_slice {}{place} : {} to {}", whole.name, self.ty(&whole.shape), self.ty(shape)),
            ),
            place,
        )
    }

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

    fn step(&mut self) {
        let x = self.pick(|tensor| tensor.shape.len() == 2).unwrap();
        let (&[rows, columns], ty, other) = (&x.shape[..], self.ty(&x.shape), self.rng.usize(1..5)) else {
            unreachable!()
        };
        let part = [self.rng.usize(1..=rows), self.rng.usize(1..=columns)];
        match self.rng.u8(..if self.depth < 2 { 19 } else { 14 }) {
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
            14 => {
                let (y, condition) =
                    (self.get(&x.shape), self.value(format!("arith.cmpi ult, %n{other}, %n3 : index")));
                self.define(&x.shape, format!("arith.select {condition}, {}, {} : {ty}", x.name, y.name))
            }
            kind => return self.control(kind, x, other),
        };
    }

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

    fn control(&mut self, kind: u8, x: Tensor, number: usize) {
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
    fn function(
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

    fn call(&mut self, callee: &str, arguments: &[Tensor], shapes: &[Vec<usize>]) -> Vec<Tensor> {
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
    fn hash(&mut self, index: usize, tensor: &Tensor) {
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
