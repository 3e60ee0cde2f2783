//! Seeded random functions of `tensor` and `linalg` on `i32`, none of which has undefined behaviour.
//!
//! The writer knows the real shape of each tensor, and lets its type say any part of that.

use std::fmt::Write;

use fastrand::Rng;
use spirula::eval::{Array, Datum};
use spirula::num::Int;
use spirula::{Context, DYNAMIC, Type, TypeKind};

/// A function `@f`, and arguments for it.
pub struct Program {
    /// The function.
    pub text: String,
    /// The real shape of each argument after the first two, which are the index 0 and an `i32`.
    shapes: Vec<Vec<i64>>,
}

/// An argument of type `ty` and of this shape, whose elements differ from each other and with `seed`.
pub fn argument(cx: &Context, ty: Type, shape: &[i64], seed: i64) -> Datum {
    let element = ty.element(cx);
    let number = |place: i64| {
        let value = (place + 1) * (2 * seed + 3) % 101;
        match element.float_kind(cx) {
            Some(kind) => Datum::Float(spirula::num::Float::from_f64(kind, value as f64)),
            None => Datum::Int(Int::new(element.int_width(cx).unwrap_or(64), value)),
        }
    };
    let elements = Datum::list((0..shape.iter().product()).map(number).collect());
    match ty.kind(cx) {
        TypeKind::MemRef { .. } => Array::buffer(shape, elements).unwrap().into(),
        TypeKind::Tensor { shape: Some(own), .. } if own.contains(&DYNAMIC) => {
            Array::tensor(shape, elements).unwrap().into()
        }
        TypeKind::Tensor { .. } => elements,
        _ => number(0),
    }
}

impl Program {
    /// The program of a seed.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let vagueness = rng.choice([0, 0, 1, 2]).unwrap();
        let mut writer =
            Writer { rng, vagueness, body: String::new(), names: 0, parameters: Vec::new(), tensors: Vec::new() };
        let shape: Vec<i64> = (0..writer.rng.usize(1..4)).map(|_| writer.size()).collect();
        let first = writer.parameter(&shape);
        writer.tensors.push(first);
        for _ in 0..writer.rng.usize(2..12) {
            let next = writer.statement();
            writer.tensors.push(next);
        }
        let mut results = vec![writer.tensors.last().unwrap().clone()];
        results.extend(writer.rng.bool().then(|| writer.pick()));
        let parameters: String =
            writer.parameters.iter().map(|tensor| format!(", {}: {}", tensor.name, tensor.ty())).collect();
        let text = format!(
            "func.func @f(%zero: index, %x: i32{parameters}) -> ({}) {{\n{}return {}\n}}\n",
            join(results.iter().map(Tensor::ty)),
            writer.body,
            typed(&results),
        );
        Self { text, shapes: writer.parameters.into_iter().map(|tensor| tensor.shape).collect() }
    }

    /// The arguments, given the types of the function's parameters.
    pub fn arguments(&self, cx: &Context, types: &[Type]) -> Vec<Datum> {
        let tensors =
            (0..).zip(types[2..].iter().zip(&self.shapes)).map(|(seed, (&ty, shape))| argument(cx, ty, shape, seed));
        [Int::new(64, 0).into(), Int::new(32, 5).into()].into_iter().chain(tensors).collect()
    }
}

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<i64>,
    /// Whether the type hides each size.
    hidden: Vec<bool>,
}

impl Tensor {
    fn ty(&self) -> String {
        let size = |(size, &is_hidden): (&i64, &bool)| if is_hidden { "?x".into() } else { format!("{size}x") };
        format!("tensor<{}i32>", self.shape.iter().zip(&self.hidden).map(size).collect::<String>())
    }
}

fn join(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn typed(tensors: &[Tensor]) -> String {
    format!("{} : {}", join(tensors.iter().map(|tensor| &tensor.name)), join(tensors.iter().map(Tensor::ty)))
}

fn select<T: Copy>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| items[place]).collect()
}

struct Writer {
    rng: Rng,
    /// Of four sizes, about how many are dynamic.
    vagueness: u8,
    body: String,
    names: usize,
    parameters: Vec<Tensor>,
    tensors: Vec<Tensor>,
}

impl Writer {
    fn size(&mut self) -> i64 {
        self.rng.choice([1, 1, 2, 2, 3, 4]).unwrap()
    }

    fn hidden(&mut self, rank: usize) -> Vec<bool> {
        (0..rank).map(|_| self.rng.u8(..4) < self.vagueness).collect()
    }

    fn order(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        self.rng.shuffle(&mut order);
        order
    }

    fn line(&mut self, text: &str) -> String {
        self.names += 1;
        writeln!(self.body, "%v{} = {text}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    /// Writes an op whose text ends with the type of its result.
    fn define(&mut self, text: &str, shape: Vec<i64>, hidden: Vec<bool>) -> Tensor {
        let tensor = Tensor { name: String::new(), shape, hidden };
        Tensor { name: self.line(&format!("{text} {}", tensor.ty())), ..tensor }
    }

    /// A number, or else a value that passes may or may not know.
    fn index(&mut self, number: i64, is_hidden: bool) -> String {
        if !is_hidden {
            return number.to_string();
        }
        let constant = self.line(&format!("arith.constant {number} : index"));
        if self.rng.bool() { constant } else { self.line(&format!("arith.addi %zero, {constant} : index")) }
    }

    fn indices(&mut self, numbers: &[i64], hidden: &[bool]) -> String {
        join(numbers.iter().zip(hidden).map(|(&number, &is_hidden)| self.index(number, is_hidden)).collect::<Vec<_>>())
    }

    fn parameter(&mut self, shape: &[i64]) -> Tensor {
        let tensor = Tensor {
            name: format!("%p{}", self.parameters.len()),
            shape: shape.into(),
            hidden: self.hidden(shape.len()),
        };
        self.parameters.push(tensor.clone());
        tensor
    }

    fn pick(&mut self) -> Tensor {
        self.tensors[self.rng.usize(..self.tensors.len())].clone()
    }

    fn cast(&mut self, tensor: &Tensor, hidden: Vec<bool>) -> Tensor {
        self.define(&format!("tensor.cast {} : {} to", tensor.name, tensor.ty()), tensor.shape.clone(), hidden)
    }

    /// Some tensor of this shape.
    fn fetch(&mut self, shape: &[i64]) -> Tensor {
        let known = self.tensors.iter().rev().find(|tensor| tensor.shape == shape).cloned();
        let tensor = known.filter(|_| self.rng.bool()).unwrap_or_else(|| self.parameter(shape));
        if self.rng.u8(..4) == 0 { self.structured("linalg.fill ins(%x : i32)", &tensor, "") } else { tensor }
    }

    /// Writes a linalg op. `rest` follows its operands.
    fn structured(&mut self, start: &str, init: &Tensor, rest: &str) -> Tensor {
        let rest = if rest.is_empty() { &format!("-> {}", init.ty()) } else { rest };
        Tensor { name: self.line(&format!("{start} outs({} : {}) {rest}", init.name, init.ty())), ..init.clone() }
    }

    fn statement(&mut self) -> Tensor {
        let source = if self.rng.u8(..5) == 0 { self.pick() } else { self.tensors.last().unwrap().clone() };
        let (rank, is_small) =
            (source.shape.len(), source.shape.iter().product::<i64>() < 40 && source.shape.len() < 4);
        match self.rng.u8(..16) {
            0 | 1 => {
                let hidden = self.hidden(rank);
                self.cast(&source, hidden)
            }
            2 | 3 if rank > 0 => self.reshape(&source),
            4 | 5 if rank > 0 => self.slice(&source),
            6 if rank > 0 && is_small => self.pad(&source),
            7 | 8 if is_small => self.rearrange(&source),
            9 if rank > 0 && is_small => self.pack(&source),
            10 if rank > 0 && is_small => {
                let (dim, other) = (self.rng.usize(..rank), self.fetch(&source.shape));
                let (mut shape, hidden) = (source.shape.clone(), self.hidden(rank));
                shape[dim] *= 2;
                let text = format!(
                    "tensor.concat dim({dim}) {}, {} : ({}, {}) ->",
                    source.name,
                    other.name,
                    source.ty(),
                    other.ty()
                );
                self.define(&text, shape, hidden)
            }
            _ => self.generic(&source, is_small),
        }
    }

    fn reshape(&mut self, source: &Tensor) -> Tensor {
        let (mut groups, mut shape, mut hidden) = (Vec::<Vec<usize>>::new(), Vec::new(), Vec::new());
        let collapses = source.shape.len() > 3 || (source.shape.len() > 1 && self.rng.bool());
        for (dim, (&size, &is_hidden)) in source.shape.iter().zip(&source.hidden).enumerate() {
            if collapses && dim > 0 && self.rng.bool() {
                groups.last_mut().unwrap().push(dim);
                *shape.last_mut().unwrap() *= size;
                *hidden.last_mut().unwrap() |= is_hidden;
            } else if !collapses && self.rng.bool() {
                let factor =
                    self.rng.choice((1..=size).filter(|factor| size % factor == 0).collect::<Vec<_>>()).unwrap();
                groups.push(vec![shape.len(), shape.len() + 1]);
                shape.extend([factor, size / factor]);
                hidden.extend(
                    self.rng
                        .choice([[true, false], [false, true], [true, true]])
                        .unwrap()
                        .map(|flag| flag && is_hidden),
                );
            } else {
                groups.push(vec![if collapses { dim } else { shape.len() }]);
                shape.push(size);
                hidden.push(is_hidden);
            }
        }
        let text = match collapses {
            true => format!("tensor.collapse_shape {} {groups:?}", source.name),
            false => format!(
                "tensor.expand_shape {} {groups:?} output_shape [{}]",
                source.name,
                self.indices(&shape, &hidden)
            ),
        };
        self.define(&format!("{text} : {} into", source.ty()), shape, hidden)
    }

    fn slice(&mut self, source: &Tensor) -> Tensor {
        let (rank, is_inserted) = (source.shape.len(), self.rng.u8(..3) == 0);
        let whole: Vec<i64> =
            source.shape.iter().map(|&size| size + i64::from(is_inserted && self.rng.bool())).collect();
        let sizes =
            if is_inserted { source.shape.clone() } else { whole.iter().map(|&size| self.rng.i64(1..=size)).collect() };
        let strides: Vec<i64> =
            (0..rank).map(|dim| 1 + i64::from(2 * sizes[dim] <= whole[dim] && self.rng.bool())).collect();
        let offsets: Vec<i64> =
            (0..rank).map(|dim| self.rng.i64(0..whole[dim] - (sizes[dim] - 1) * strides[dim])).collect();
        let hidden = if is_inserted { source.hidden.clone() } else { self.hidden(rank) };
        let others = self.hidden(rank);
        let lists = [self.indices(&offsets, &others), self.indices(&sizes, &hidden), self.indices(&strides, &others)]
            .join("] [");
        if is_inserted {
            let dest = self.fetch(&whole);
            let text =
                format!("tensor.insert_slice {} into {}[{lists}] : {} into", source.name, dest.name, source.ty());
            return self.define(&text, whole, dest.hidden);
        }
        let kept: Vec<usize> = (0..rank).filter(|&dim| sizes[dim] != 1 || hidden[dim] || self.rng.bool()).collect();
        let text = format!("tensor.extract_slice {}[{lists}] : {} to", source.name, source.ty());
        self.define(&text, select(&sizes, &kept), select(&hidden, &kept))
    }

    fn pad(&mut self, source: &Tensor) -> Tensor {
        let rank = source.shape.len();
        let [low, high] = [(); 2].map(|()| (0..rank).map(|_| i64::from(self.rng.u8(..3) == 0)).collect::<Vec<_>>());
        let amounts = self.hidden(rank);
        let (before, after) = (self.indices(&low, &amounts), self.indices(&high, &amounts));
        let indices = join((0..rank).map(|dim| format!("%i{dim}: index")));
        let text = format!(
            "tensor.pad {} low[{before}] high[{after}] {{ ^bb0({indices}): tensor.yield %x : i32 }}",
            source.name
        );
        let shape = (0..rank).map(|dim| low[dim] + source.shape[dim] + high[dim]).collect();
        let hidden = (0..rank).map(|dim| (source.hidden[dim] || amounts[dim]) && self.rng.u8(..4) > 0).collect();
        self.define(&format!("{text} : {} to", source.ty()), shape, hidden)
    }

    /// A transpose or a broadcast.
    fn rearrange(&mut self, source: &Tensor) -> Tensor {
        let (mut shape, mut hidden) = (source.shape.clone(), source.hidden.clone());
        let (name, list) = if self.rng.bool() {
            let order = self.order(shape.len());
            (shape, hidden) = (select(&shape, &order), select(&hidden, &order));
            ("transpose", format!("permutation = {order:?}"))
        } else {
            let dim = self.rng.usize(..=shape.len());
            shape.insert(dim, self.size());
            hidden.insert(dim, self.hidden(1)[0]);
            ("broadcast", format!("dimensions = [{dim}]"))
        };
        let init = self.fetch(&shape);
        let init = self.cast(&init, hidden);
        self.structured(&format!("linalg.{name} ins({} : {})", source.name, source.ty()), &init, &list)
    }

    /// A pack in tiles of two, and maybe an unpack of that.
    fn pack(&mut self, source: &Tensor) -> Tensor {
        let (dim, mut shape) = (self.rng.usize(..source.shape.len()), source.shape.clone());
        let padding = if shape[dim] % 2 == 1 || self.rng.bool() { "padding_value(%x : i32)" } else { "" };
        shape[dim] = (shape[dim] + 1) / 2;
        shape.push(2);
        let (dest, tiles) = (self.fetch(&shape), format!("inner_dims_pos = [{dim}] inner_tiles = [2]"));
        let dest = self.cast(&dest, [&dest.hidden[..shape.len() - 1], &[false]].concat());
        let text = format!("linalg.pack {} {padding} {tiles} into {} : {} ->", source.name, dest.name, source.ty());
        let packed = self.define(&text, shape.clone(), dest.hidden);
        if self.rng.bool() {
            return packed;
        }
        shape.pop();
        shape[dim] = 2 * shape[dim] - self.rng.i64(0..2);
        let dest = self.fetch(&shape);
        self.define(
            &format!("linalg.unpack {} {tiles} into {} : {} ->", packed.name, dest.name, packed.ty()),
            shape,
            dest.hidden,
        )
    }

    fn generic(&mut self, source: &Tensor, may_grow: bool) -> Tensor {
        // The index of the source's first dimension may be a window, `outer + inner`.
        let mut sizes = source.shape.clone();
        let mut indices: Vec<String> = (0..sizes.len()).map(|dim| format!("d{dim}")).collect();
        let has_window = !sizes.is_empty() && self.rng.u8(..6) == 0;
        if has_window {
            let inner = self.rng.i64(1..=sizes[0]);
            (sizes[0], indices[0]) = (self.rng.i64(1..=sizes[0] + 1 - inner), format!("d0 + d{}", sizes.len()));
            sizes.push(inner);
        } else if may_grow && self.rng.u8(..4) == 0 {
            sizes.push(self.size());
        }
        let (count, loops) = (sizes.len(), join((0..sizes.len()).map(|dim| format!("d{dim}"))));
        let (mut read, mut written) = (self.order(count), self.order(count));
        let reduced = if count > 0 && self.rng.u8(..4) == 0 { written.pop() } else { None };
        read.retain(|&dim| Some(dim) == reduced || self.rng.bool());
        let (other, init) = (self.fetch(&select(&sizes, &read)), self.fetch(&select(&sizes, &written)));
        let map = |results: String| format!("affine_map<({loops}) -> ({results})>");
        let dims = |dims: &[usize]| join(dims.iter().map(|dim| format!("d{dim}")));
        let maps = join([join(indices), dims(&read), dims(&written)].map(map));
        let kinds = join((0..count).map(|dim| if Some(dim) == reduced { "\"reduction\"" } else { "\"parallel\"" }));

        let mut body = String::from("%three = arith.constant 3 : i32\n");
        let mut terms = vec!["%a", "%b", "%out", "%x"];
        if count > 0 {
            let dim = self.rng.usize(..count);
            writeln!(body, "%i = linalg.index {dim} : index\n%n = arith.index_cast %i : index to i32").unwrap();
            terms.push("%n");
        }
        let [second, last] = [(); 2].map(|()| self.rng.choice(&terms).unwrap());
        let last = if reduced.is_some() { "%out" } else { last };
        writeln!(
            body,
            "%s = arith.muli {last}, %three : i32\n%t = arith.subi %a, {second} : i32\n%u = arith.xori %s, %t : i32"
        )
        .unwrap();
        let yielded = if self.rng.u8(..6) == 0 { "%a" } else { "%u" };
        let start = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({})",
            typed(&[source.clone(), other])
        );
        self.structured(
            &start,
            &init,
            &format!("{{\n^bb0(%a: i32, %b: i32, %out: i32):\n{body}linalg.yield {yielded} : i32\n}} -> {}", init.ty()),
        )
    }
}
