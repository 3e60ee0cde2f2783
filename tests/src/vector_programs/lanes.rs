//! The ops of a random program that move or combine lanes.

use super::{Generator, MAX_LANES, Vector, lane_count, part_type, vector_type};

const KINDS: [&str; 12] = ["add", "add", "add", "add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"];

impl Generator {
    pub(super) fn rearrange(&mut self) {
        let source = self.any();
        let (Vector { name, sizes }, ty) = (&source, source.ty());
        let rank = sizes.len();
        match self.rng.u8(..16) {
            0..6 => {
                let (op, sizes) = self.view_of(name, sizes, "i32");
                self.define(op, &sizes);
            }
            6 => self.view_of_mask(sizes),
            7 | 8 => self.insert(&source),
            9 => {
                let cut = self.rng.usize(..rank);
                let (offsets, mut part) = self.part_of(sizes);
                part.drain(..cut);
                let (new, strides) = (self.shaped(&part), vec![1; part.len()]);
                let attrs = format!("{{offsets = {offsets:?}, strides = {strides:?}}}");
                self.define(
                    format!("vector.insert_strided_slice {new}, {name} {attrs} : {} into {ty}", part_type(&part)),
                    sizes,
                );
            }
            10 => self.shuffle(&source),
            11 if lane_count(sizes) * 2 <= MAX_LANES => {
                let (other, mut wide) = (self.shaped(sizes), sizes.clone());
                wide[rank - 1] *= 2;
                self.define(format!("vector.interleave {name}, {other} : {ty} -> {}", part_type(&wide)), &wide);
            }
            11 | 12 if sizes[rank - 1] % 2 == 0 => {
                let mut half = sizes.clone();
                half[rank - 1] /= 2;
                self.two_results(format!("vector.deinterleave {name} : {ty} -> {}", part_type(&half)), [&half, &half]);
            }
            13 => {
                let mut bytes = sizes.clone();
                bytes[rank - 1] *= 4;
                let bytes = vector_type(&bytes, "i8");
                let cast = self.value(format!("vector.bitcast {name} : {ty} to {bytes}"));
                let sum = self.value(format!("arith.addi {cast}, {cast} : {bytes}"));
                self.define(format!("vector.bitcast {sum} : {bytes} to {ty}"), sizes);
            }
            _ => self.elements(&source),
        }
    }

    fn two_results(&mut self, op: String, sizes: [&[i64]; 2]) {
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{name}:2 = {op}"));
        for (index, sizes) in sizes.into_iter().enumerate() {
            let mut result = format!("{name}#{index}");
            if sizes.is_empty() {
                result = self.value(format!("vector.extract {result}[] : i32 from vector<i32>"));
            }
            self.keep(result, sizes);
        }
    }

    /// The offsets and sizes of a box in a vector.
    fn part_of(&mut self, sizes: &[i64]) -> (Vec<i64>, Vec<i64>) {
        let side = |&size: &i64| {
            let length = if self.rng.bool() { size } else { self.rng.i64(1..=size) };
            (self.rng.i64(0..=size - length), length)
        };
        sizes.iter().map(side).unzip()
    }

    fn position(&mut self, sizes: &[i64]) -> String {
        let index = |&size: &i64| {
            if self.rng.u8(..4) == 0 { self.index(size.min(9)) } else { self.rng.i64(0..size).to_string() }
        };
        Vec::from_iter(sizes.iter().map(index)).join(", ")
    }

    /// Other sizes with as many lanes.
    fn reshaped(&mut self, sizes: &[i64]) -> Vec<i64> {
        if self.rng.bool() {
            let mut new = Vec::from_iter(sizes.iter().copied().filter(|&size| size > 1 || self.rng.bool()));
            if new.is_empty() || (new.len() < 4 && self.rng.bool()) {
                new.insert(self.rng.usize(..=new.len()), 1);
            }
            return new;
        }
        let mut new = vec![lane_count(sizes)];
        for _ in 0..self.rng.u8(..3) {
            let factor = self.rng.choice(Vec::from_iter((1..=new[0]).filter(|factor| new[0] % factor == 0))).unwrap();
            new[0] /= factor;
            new.insert(1, factor);
        }
        new
    }

    /// An op that takes all its lanes from one vector, and the sizes of its result.
    fn view_of(&mut self, name: &str, sizes: &[i64], element: &str) -> (String, Vec<i64>) {
        let rank = sizes.len();
        let mut new = sizes.to_vec();
        let start = match self.rng.u8(..5) {
            0 => {
                let depth = self.rng.usize(1..=rank);
                let (position, rest) = (self.position(&sizes[..depth]), &sizes[depth..]);
                let part = if rest.is_empty() { element.to_owned() } else { vector_type(rest, element) };
                return (
                    format!("vector.extract {name}[{position}] : {part} from {}", vector_type(sizes, element)),
                    rest.to_vec(),
                );
            }
            1 => {
                if rank < 4 && self.rng.bool() {
                    new.insert(0, 1);
                }
                for axis in self.order(new.len()) {
                    if new[axis] == 1 {
                        new[axis] = self.rng.i64(1..=3.min(MAX_LANES / lane_count(&new)));
                    }
                }
                format!("vector.broadcast {name}")
            }
            2 => {
                let order = self.order(rank);
                new = order.iter().map(|&axis| sizes[axis]).collect();
                format!("vector.transpose {name}, {order:?}")
            }
            3 => {
                let depth = self.rng.usize(1..=rank);
                let (offsets, cut) = self.part_of(&sizes[..depth]);
                new[..depth].copy_from_slice(&cut);
                format!(
                    "vector.extract_strided_slice {name} {{offsets = {offsets:?}, sizes = {cut:?}, strides = {:?}}}",
                    vec![1; depth]
                )
            }
            _ => {
                new = self.reshaped(sizes);
                format!("vector.shape_cast {name}")
            }
        };
        (format!("{start} : {} to {}", vector_type(sizes, element), vector_type(&new, element)), new)
    }

    fn view_of_mask(&mut self, sizes: &[i64]) {
        let mask = self.mask(sizes);
        let (op, sizes) = self.view_of(&mask, sizes, "i1");
        let (bits, ty) = (self.value(op), part_type(&sizes));
        self.define(format!("arith.extui {bits} : {} to {ty}", ty.replace("i32", "i1")), &sizes);
    }

    /// One insert, or a chain of them.
    fn insert(&mut self, dest: &Vector) {
        let (mut name, sizes) = (dest.name.clone(), &dest.sizes);
        let is_in_turn = self.rng.u8(..4) == 0 && sizes[0] <= 4;
        for row in 0..if is_in_turn { sizes[0] } else { self.rng.i64(1..=3) } {
            let depth = if is_in_turn { 1 } else { self.rng.usize(1..=sizes.len()) };
            let position = if is_in_turn { row.to_string() } else { self.position(&sizes[..depth]) };
            let (part, ty) = (self.shaped(&sizes[depth..]), part_type(&sizes[depth..]));
            name = self.value(format!("vector.insert {part}, {name}[{position}] : {ty} into {}", dest.ty()));
        }
        self.keep(name, sizes);
    }

    fn shuffle(&mut self, first: &Vector) {
        let (mut sizes, count) = (first.sizes.clone(), first.sizes[0]);
        let (second, most) = (self.shaped(&sizes), MAX_LANES / lane_count(&sizes[1..]));
        let rows = match self.rng.u8(..6) {
            0 => Vec::from_iter(0..count),
            1 => Vec::from_iter(count..2 * count),
            2 if 2 * count <= most => Vec::from_iter((0..count).flat_map(|row| [row, count + row])),
            _ => Vec::from_iter((0..self.rng.i64(1..=most.min(5))).map(|_| self.rng.i64(0..2 * count))),
        };
        sizes[0] = rows.len() as i64;
        self.define(format!("vector.shuffle {}, {second} {rows:?} : {1}, {1}", first.name, first.ty()), &sizes);
    }

    /// A vector of a run of the lanes of another, in order or not.
    fn elements(&mut self, source: &Vector) {
        let count = lane_count(&source.sizes);
        self.names += 1;
        let name = format!("%v{}", self.names);
        self.line(&format!("{name}:{count} = vector.to_elements {} : {}", source.name, source.ty()));
        let length = lane_count(&source.sizes[self.rng.usize(..source.sizes.len())..]);
        let start = self.rng.i64(0..=count - length);
        let mut lanes = Vec::from_iter((start..start + length).map(|lane| format!("{name}#{lane}")));
        if self.rng.u8(..4) == 0 {
            self.rng.shuffle(&mut lanes);
        }
        let sizes = self.reshaped(&[length]);
        self.define(format!("vector.from_elements {} : {}", lanes.join(", "), part_type(&sizes)), &sizes);
    }

    pub(super) fn reduce(&mut self) {
        let (source, kind) = (self.any(), self.rng.choice(KINDS).unwrap());
        let (Vector { name, sizes }, ty) = (&source, source.ty());
        let (op, loops, result) = match self.rng.u8(..6) {
            0 | 1 if sizes.len() == 1 => {
                let acc = if self.rng.bool() { format!(", {}", self.scalar()) } else { String::new() };
                (
                    format!("vector.reduction <{kind}>, {}{acc} : {ty} into i32", self.perhaps_product(&source)),
                    sizes.clone(),
                    Vec::new(),
                )
            }
            0 | 1 => {
                let (axes, kept): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(|_| self.rng.bool());
                let kept = Vec::from_iter(kept.into_iter().map(|axis| sizes[axis]));
                let (name, acc) = (self.perhaps_product(&source), self.shaped(&kept));
                (
                    format!("vector.multi_reduction <{kind}>, {name}, {acc} {axes:?} : {ty} to {}", part_type(&kept)),
                    sizes.clone(),
                    kept,
                )
            }
            2 => return self.scan(&source, kind),
            3 if sizes.len() == 1 => {
                let row = Vec::from_iter(self.rng.bool().then(|| self.rng.i64(1..=MAX_LANES / sizes[0])));
                let (rhs, result) = (self.shaped(&row), [&sizes[..], &row].concat());
                let rest =
                    format!("{} {{kind = #vector.kind<{kind}>}} : {ty}, {}", self.shaped(&result), part_type(&row));
                (format!("vector.outerproduct {name}, {rhs}, {rest}"), result.clone(), result)
            }
            _ => self.contract(&source, kind),
        };
        let op = self.perhaps_masked(op, &loops, &format!("-> {}", part_type(&result)));
        let mut name = self.value(op);
        if self.rng.u8(..4) == 0 {
            let other = self.shaped(&result);
            name = self.value(format!("arith.addi {name}, {other} : {}", part_type(&result)));
        }
        self.keep(name, &result);
    }

    /// The lowest byte of each lane, extended again.
    fn bytes_of(&mut self, name: &str, sizes: &[i64]) -> String {
        let (words, bytes) = (vector_type(sizes, "i32"), vector_type(sizes, "i8"));
        let (low, extend) = (
            self.value(format!("arith.trunci {name} : {words} to {bytes}")),
            self.rng.choice(["extsi", "extui"]).unwrap(),
        );
        self.value(format!("arith.{extend} {low} : {bytes} to {words}"))
    }

    /// The vector, or at times the product of its bytes and those of another.
    fn perhaps_product(&mut self, source: &Vector) -> String {
        if self.rng.bool() {
            return source.name.clone();
        }
        let other = self.shaped(&source.sizes);
        let [a, b] = [&source.name, &other].map(|name| self.bytes_of(name, &source.sizes));
        self.value(format!("arith.muli {a}, {b} : {}", source.ty()))
    }

    fn scan(&mut self, source: &Vector, kind: &str) {
        let (axis, is_inclusive) = (self.rng.usize(..source.sizes.len()), self.rng.bool());
        let mut line = source.sizes.clone();
        line.remove(axis);
        let (start, line_type) = (self.shaped(&line), vector_type(&line, "i32"));
        let start = self.value(format!("vector.broadcast {start} : {} to {line_type}", part_type(&line)));
        let attrs = format!("{{inclusive = {is_inclusive}, reduction_dim = {axis}}}");
        self.two_results(
            format!("vector.scan <{kind}>, {}, {start} {attrs} : {}, {line_type}", source.name, source.ty()),
            [&source.sizes, &line],
        );
    }

    /// A contraction of `lhs`, with the sizes of its loops and of its result. The first loop is reduced, and only the
    /// right operand has the last.
    fn contract(&mut self, lhs: &Vector, kind: &str) -> (String, Vec<i64>, Vec<i64>) {
        let left = self.order(lhs.sizes.len());
        let mut loops = vec![0; left.len()];
        left.iter().zip(&lhs.sizes).for_each(|(&axis, &size)| loops[axis] = size);
        let (mut right, mut kept) = (vec![0], Vec::new());
        for axis in 1..loops.len() {
            let role = self.rng.u8(..3);
            right.extend((role > 0).then_some(axis));
            kept.extend((role < 2).then_some(axis));
        }
        let sizes_of = |loops: &[i64], axes: &[usize]| Vec::from_iter(axes.iter().map(|&axis| loops[axis]));
        let room = MAX_LANES / lane_count(&sizes_of(&loops, &right)).max(lane_count(&sizes_of(&loops, &kept)));
        if self.rng.bool() {
            right.push(loops.len());
            kept.push(loops.len());
            loops.push(self.rng.i64(1..=room.min(3)));
        }
        self.rng.shuffle(&mut right);
        self.rng.shuffle(&mut kept);

        let names = |axes: &[usize]| Vec::from_iter(axes.iter().map(|axis| format!("d{axis}"))).join(", ");
        let all = names(&Vec::from_iter(0..loops.len()));
        let maps = [&left, &right, &kept].map(|axes| format!("affine_map<({all}) -> ({})>", names(axes))).join(", ");
        let iterators =
            Vec::from_iter((0..loops.len()).map(|axis| if kept.contains(&axis) { "parallel" } else { "reduction" }));
        let (rhs_sizes, result) = (sizes_of(&loops, &right), sizes_of(&loops, &kept));
        let (mut a, mut b, acc) = (lhs.name.clone(), self.shaped(&rhs_sizes), self.shaped(&result));
        if self.rng.bool() {
            (a, b) = (self.bytes_of(&a, &lhs.sizes), self.bytes_of(&b, &rhs_sizes));
        }
        let attrs =
            format!("{{indexing_maps = [{maps}], iterator_types = {iterators:?}, kind = #vector.kind<{kind}>}}");
        let types = format!("{}, {} into {}", lhs.ty(), part_type(&rhs_sizes), part_type(&result));
        (format!("vector.contract {attrs} {a}, {b}, {acc} : {types}"), loops, result)
    }
}
