//! Seeded random programs on tensors: structured ops, slices, reshapes, control flow and calls.
//!
//! A program is `@f`, and `@main`, which calls it on constants and hashes its results. Some sizes are dynamic, in every
//! type that has them. Tensors are used again at random, also as outputs, so that an update in place is often wrong.

mod control;
mod ops;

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
}
