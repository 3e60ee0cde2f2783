//! The ops of a random program that read and write `%work`, or its tensor.

use super::{Generator, WORK, lane_count, vector_type};

const BUFFER: &str = "memref<6x8xi32>";
const TENSOR: &str = "tensor<6x8xi32>";

/// Where a transfer starts, and how far it reaches along some dimensions of its base.
#[derive(Clone)]
pub(super) struct Place {
    indices: String,
    /// Each dimension that it runs along, with its length there and whether that is promised to fit.
    runs: Vec<(usize, i64, bool)>,
}

impl Generator {
    pub(super) fn access(&mut self) {
        match self.rng.u8(..if self.tensor.is_some() { 12 } else { 6 }) {
            0..3 => self.transfer(None),
            3..6 => self.masked_access(),
            _ => self.transfer(self.tensor.clone()),
        }
    }

    pub(super) fn read_tensor(&mut self) {
        let Some(tensor) = self.tensor.clone() else { return };
        let padding = self.scalar();
        for row in [0, 3] {
            self.define(
                format!("vector.transfer_read {tensor}[%c{row}, %c0], {padding} : {TENSOR}, vector<3x8xi32>"),
                &[3, 8],
            );
        }
    }

    fn place(&mut self) -> Place {
        if !self.places.is_empty() && self.rng.u8(..3) > 0 {
            return self.places[self.rng.usize(..self.places.len())].clone();
        }
        let (mut indices, mut runs) = (Vec::new(), Vec::new());
        for (axis, size) in WORK.into_iter().enumerate() {
            let (length, fits) = (self.rng.i64(1..=4), self.rng.u8(..3) > 0);
            let is_run = (axis == 1 && runs.is_empty()) || self.rng.u8(..4) > 0;
            indices.push(self.index(if fits || !is_run { size - length + 1 } else { size + 1 }));
            runs.extend(is_run.then_some((axis, length, fits && self.rng.bool())));
        }
        let place = Place { indices: indices.join(", "), runs };
        self.places.push(place.clone());
        place
    }

    fn transfer(&mut self, tensor: Option<String>) {
        let (Place { indices, runs }, writes) = (self.place(), self.rng.bool());
        let mask_sizes = Vec::from_iter(runs.iter().map(|run| run.1));
        let mut dimensions =
            Vec::from_iter(runs.iter().map(|&(axis, length, fits)| (format!("d{axis}"), length, fits)));
        if !writes && lane_count(&mask_sizes) <= 12 && self.rng.u8(..3) == 0 {
            dimensions.insert(0, ("0".into(), 2, true));
        }
        if self.rng.u8(..3) == 0 {
            self.rng.shuffle(&mut dimensions);
        }
        let sizes = Vec::from_iter(dimensions.iter().map(|dimension| dimension.1));
        let results = Vec::from_iter(dimensions.iter().map(|dimension| dimension.0.as_str())).join(", ");
        let in_bounds = Vec::from_iter(dimensions.iter().map(|dimension| dimension.2));
        let attrs = format!("{{in_bounds = {in_bounds:?}, permutation_map = affine_map<(d0, d1) -> ({results})>}}");
        let mask = if self.rng.u8(..5) == 0 { format!(", {}", self.mask(&mask_sizes)) } else { String::new() };
        let (base, base_type) = tensor.as_deref().map_or(("%work", BUFFER), |tensor| (tensor, TENSOR));
        let ty = vector_type(&sizes, "i32");
        let result = if !writes { format!("-> {ty}") } else { tensor.iter().map(|_| format!("-> {TENSOR}")).collect() };
        let mut op = match writes {
            true => format!(
                "vector.transfer_write {}, {base}[{indices}]{mask} {attrs} : {ty}, {base_type}",
                self.shaped(&sizes)
            ),
            false => {
                format!("vector.transfer_read {base}[{indices}], {}{mask} {attrs} : {base_type}, {ty}", self.scalar())
            }
        };
        if mask.is_empty() && self.rng.bool() {
            op = self.perhaps_masked(op, &mask_sizes, &result);
        }
        if !writes && op.starts_with("vector.mask") && self.rng.bool() {
            op = op.replacen(" {", &format!(", {} {{", self.shaped(&sizes)), 1);
        }
        match tensor {
            _ if !writes => _ = self.define(op, &sizes),
            Some(_) => self.tensor = Some(self.value(op)),
            None => self.line(&op),
        }
    }

    fn masked_access(&mut self) {
        let sort = self.rng.usize(..3);
        let (is_scattered, writes) = (sort == 2, self.rng.bool());
        let rank = if is_scattered && self.rng.bool() { 2 } else { 1 };
        let sizes = self.sizes(rank);
        let (ty, mask_type) = (vector_type(&sizes, "i32"), vector_type(&sizes, "i1"));
        let (row, column) = (self.index(4), self.index(5));
        let (mut offsets, mut offset_type) = (String::new(), String::new());
        if is_scattered {
            // They differ, as those of a scatter must.
            let mut numbers = Vec::from_iter(0..lane_count(&sizes));
            if self.rng.bool() {
                self.rng.shuffle(&mut numbers);
            }
            let flat = self.value(format!("arith.constant dense<{numbers:?}> : vector<{}xi32>", numbers.len()));
            let shaped = self.value(format!("vector.shape_cast {flat} : vector<{}xi32> to {ty}", numbers.len()));
            (offsets, offset_type) = (format!("[{shaped}]"), format!("{ty}, "));
        }
        let name = [["maskedload", "maskedstore"], ["expandload", "compressstore"], ["gather", "scatter"]][sort]
            [usize::from(writes)];
        let operands = format!("%work[{row}, {column}]{offsets}, {}, {}", self.mask(&sizes), self.shaped(&sizes));
        let op = format!("vector.{name} {operands} : {BUFFER}, {offset_type}{mask_type}, {ty}");
        if writes {
            return self.line(&op);
        }
        let op = format!("{op} into {ty}");
        let op = if is_scattered { self.perhaps_masked(op, &sizes, &format!("-> {ty}")) } else { op };
        self.define(op, &sizes);
    }
}
