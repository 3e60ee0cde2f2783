//! Seeded random programs of `vector` ops on integers, for comparing a pass or a device with the interpreter.
//!
//! A program reads and writes `%work`, takes its run-time numbers from that too, and stores some results in `%out`. It has
//! no undefined behaviour and no poison.

mod accesses;
mod lanes;

use spirula::Module;
use spirula::eval::{Array, Datum, Interpreter};

use crate::interpreted::int;

/// The sizes of `%work`.
const WORK: [i64; 2] = [6, 8];
/// The number of elements in `%out`.
pub const OUT: usize = 512;
const MAX_LANES: i64 = 24;
/// The parameters of a program, as a function or a kernel declares them.
pub const PARAMETERS: &str = "%work: memref<6x8xi32>, %out: memref<512xi32>";

#[derive(Clone)]
struct Vector {
    name: String,
    sizes: Vec<i64>,
}

impl Vector {
    fn ty(&self) -> String {
        vector_type(&self.sizes, "i32")
    }
}

fn vector_type(sizes: &[i64], element: &str) -> String {
    format!("vector<{}{element}>", String::from_iter(sizes.iter().map(|size| format!("{size}x"))))
}

/// The type of what lies at a position of a vector, which has these sizes left.
fn part_type(sizes: &[i64]) -> String {
    if sizes.is_empty() { "i32".into() } else { vector_type(sizes, "i32") }
}

fn lane_count(sizes: &[i64]) -> i64 {
    sizes.iter().product()
}

struct Generator {
    rng: fastrand::Rng,
    text: String,
    names: usize,
    vectors: Vec<Vector>,
    /// The latest state of a tensor like `%work`, in a program that may have tensors.
    tensor: Option<String>,
    /// What earlier transfers wrote after the base, with their vectors' sizes. Using one again makes accesses meet.
    places: Vec<accesses::Place>,
}

impl Generator {
    fn line(&mut self, op: &str) {
        self.text += &format!("  {op}\n");
    }

    fn value(&mut self, op: String) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{name} = {op}"));
        name
    }

    /// Adds a vector or a scalar to those that later ops take.
    fn keep(&mut self, name: String, sizes: &[i64]) -> Vector {
        let vector = match sizes {
            [] => {
                Vector { name: self.value(format!("vector.broadcast {name} : i32 to vector<2xi32>")), sizes: vec![2] }
            }
            _ => Vector { name, sizes: sizes.to_vec() },
        };
        self.vectors.push(vector.clone());
        vector
    }

    fn define(&mut self, op: String, sizes: &[i64]) -> Vector {
        let name = self.value(op);
        self.keep(name, sizes)
    }

    fn sizes(&mut self, rank: usize) -> Vec<i64> {
        let mut sizes = Vec::new();
        for _ in 0..rank {
            sizes.push(self.rng.i64(1..=4.min(MAX_LANES / lane_count(&sizes))));
        }
        sizes
    }

    fn order(&mut self, rank: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..rank);
        self.rng.shuffle(&mut order);
        order
    }

    fn scalar(&mut self) -> String {
        let (row, column) = (self.rng.i64(0..WORK[0]), self.rng.i64(0..WORK[1]));
        self.value(format!("memref.load %work[%c{row}, %c{column}] : memref<6x8xi32>"))
    }

    /// An index below `bound`, which is a constant or is known only at run time.
    fn index(&mut self, bound: i64) -> String {
        if self.rng.u8(..3) > 0 {
            return format!("%c{}", self.rng.i64(0..bound));
        }
        let number = self.scalar();
        let limit = self.value(format!("arith.constant {bound} : i32"));
        let small = self.value(format!("arith.remui {number}, {limit} : i32"));
        self.value(format!("arith.index_cast {small} : i32 to index"))
    }

    /// Mostly the latest vector, so that ops form chains.
    fn any(&mut self) -> Vector {
        let count = self.vectors.len();
        match self.rng.u8(..8) {
            0..5 if count > 0 => self.vectors[count - 1].clone(),
            5 if count > 0 => self.vectors[self.rng.usize(..count)].clone(),
            _ => {
                let rank = self.rng.usize(1..=3);
                let sizes = self.sizes(rank);
                let name = self.shaped(&sizes);
                self.keep(name, &sizes)
            }
        }
    }

    /// A vector of these sizes, or a scalar.
    fn shaped(&mut self, sizes: &[i64]) -> String {
        if sizes.is_empty() {
            return self.scalar();
        }
        let (ty, count) = (vector_type(sizes, "i32"), lane_count(sizes));
        let earlier = self.vectors.iter().rfind(|vector| vector.sizes == sizes).map(|vector| vector.name.clone());
        let op = match self.rng.u8(..8) {
            0..3 if let Some(earlier) = earlier => return earlier,
            3 => format!("arith.constant dense<{}> : {ty}", self.rng.i32(0..2)),
            4 => format!("vector.broadcast {} : i32 to {ty}", self.scalar()),
            5 if count <= 8 => {
                format!("vector.from_elements {} : {ty}", Vec::from_iter((0..count).map(|_| self.scalar())).join(", "))
            }
            _ => {
                let start = self.rng.i64(0..=9.min(lane_count(&WORK) - count));
                let flat = self.value(format!("vector.load %flat[%c{start}] : memref<48xi32>, vector<{count}xi32>"));
                let cast = self.value(format!("vector.shape_cast {flat} : vector<{count}xi32> to {ty}"));
                // The sum hides the shape cast from the rules.
                format!("arith.addi {cast}, {cast} : {ty}")
            }
        };
        self.value(op)
    }

    fn mask(&mut self, sizes: &[i64]) -> String {
        let ty = vector_type(sizes, "i1");
        let op = match self.rng.u8(..6) {
            0 => format!("vector.constant_mask {sizes:?} : {ty}"),
            1 => format!(
                "vector.constant_mask {:?} : {ty}",
                Vec::from_iter(sizes.iter().map(|&size| self.rng.i64(1..=size)))
            ),
            2 | 3 => format!(
                "vector.create_mask {} : {ty}",
                Vec::from_iter(sizes.iter().map(|&size| self.index(9.min(size + 3)))).join(", ")
            ),
            _ => {
                let (a, b) = (self.shaped(sizes), self.scalar());
                let b = self.value(format!("vector.broadcast {b} : i32 to {}", vector_type(sizes, "i32")));
                format!("arith.cmpi slt, {a}, {b} : {}", vector_type(sizes, "i32"))
            }
        };
        self.value(op)
    }

    /// The op, or at times a `vector.mask` around it. `result` is empty or starts with an arrow.
    fn perhaps_masked(&mut self, op: String, sizes: &[i64], result: &str) -> String {
        if self.rng.u8(..3) > 0 {
            return op;
        }
        format!("vector.mask {} {{ {op} }} : {} {result}", self.mask(sizes), vector_type(sizes, "i1"))
    }

    fn store_results(&mut self) {
        let mut start = 0;
        for (age, vector) in self.vectors.clone().into_iter().rev().enumerate() {
            let count = lane_count(&vector.sizes);
            if (age > 0 && self.rng.bool()) || start + count > OUT as i64 {
                continue;
            }
            let at = self.value(format!("arith.constant {start} : index"));
            let twice = self.value(format!("arith.addi {0}, {0} : {1}", vector.name, vector.ty()));
            let thrice = self.value(format!("arith.addi {twice}, {} : {}", vector.name, vector.ty()));
            let flat = self.value(format!("vector.shape_cast {thrice} : {} to vector<{count}xi32>", vector.ty()));
            self.line(&format!("vector.store {flat}, %out[{at}] : memref<512xi32>, vector<{count}xi32>"));
            start += count;
        }
    }
}

/// Whether a program may hold tensors, which no kernel can.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tensors {
    /// It has a chain of transfers on a tensor.
    Allowed,
    /// It has only buffers.
    Forbidden,
}

/// The ops of a program, without a terminator.
pub fn body(seed: u64, tensors: Tensors) -> String {
    let rng = fastrand::Rng::with_seed(seed);
    let mut generator =
        Generator { rng, text: String::new(), names: 0, vectors: Vec::new(), tensor: None, places: Vec::new() };
    (0..10).for_each(|number| generator.line(&format!("%c{number} = arith.constant {number} : index")));
    generator.line("%flat = memref.collapse_shape %work [[0, 1]] : memref<6x8xi32> into memref<48xi32>");
    if tensors == Tensors::Allowed {
        let rows = Vec::from_iter(work(!seed).chunks(WORK[1] as usize).map(<[_]>::to_vec));
        generator.tensor = Some(generator.value(format!("arith.constant dense<{rows:?}> : tensor<6x8xi32>")));
    }
    // Each program favours one sort of op, so that those of a sort meet.
    let favourite = generator.rng.u8(..4);
    for _ in 0..12 {
        match if generator.rng.bool() { favourite } else { generator.rng.u8(..4) } {
            0 | 1 => generator.rearrange(),
            2 => generator.reduce(),
            _ => generator.access(),
        }
    }
    generator.read_tensor();
    generator.store_results();
    generator.text
}

/// A function `@f` with this body.
pub fn function(body: &str) -> String {
    format!("func.func @f({PARAMETERS}) {{\n{body}  return\n}}\n")
}

/// What `%work` holds at the start.
pub fn work(seed: u64) -> Vec<i32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..lane_count(&WORK)).map(|_| rng.i32(-150..150)).collect()
}

/// What `%work` and `%out` hold after the interpreter has run [`function`].
#[track_caller]
pub fn interpret(module: &Module, work: &[i32]) -> [Vec<i32>; 2] {
    let numbers = Datum::list(work.iter().map(|&number| int(32, number.into())).collect());
    let buffers = [Array::buffer(&WORK, numbers).unwrap(), Array::buffer(&[OUT as i64], int(32, 0)).unwrap()];
    let outcome = Interpreter::default().run(module, "f", &buffers.clone().map(Datum::from));
    outcome.unwrap_or_else(|halt| panic!("{halt}\n{module}"));
    buffers.map(|buffer| {
        let number = |lane: &Datum| {
            lane.as_int().unwrap_or_else(|| panic!("poison is stored\n{module}")).to_i64().unwrap() as i32
        };
        buffer.elements().unwrap().lanes(lane_count(buffer.sizes()) as usize).map(number).collect()
    })
}
