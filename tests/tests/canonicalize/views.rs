//! Seeded random chains of memref views show the same elements after they are folded.

use fastrand::Rng;
use spirula::shape::{Index, Slice, reassociation_attr};
use spirula::text::parse_type;
use spirula::{AffineMap, Context, DYNAMIC, Type};
use spirula_opt::memref::{
    collapsed_type, expanded_type, has_clear_drops, strided_type, strides, subview_type, transposed_type,
};
use spirula_tests::interpreted::{assert_same, compile, compiler, parse};

const SHAPE: [i64; 3] = [4, 6, 4];

/// Writes a function whose argument is always 0, though no pass can know that.
struct Chain<'a> {
    cx: &'a Context,
    rng: Rng,
    text: String,
    names: usize,
    /// The last view, with its type and its true sizes.
    view: String,
    ty: Type,
    sizes: Vec<i64>,
    /// Whether its elements are known to lie in row-major order with no gaps.
    is_dense: bool,
}

impl Chain<'_> {
    fn define(&mut self, op: String) -> String {
        self.names += 1;
        self.text += &format!("%v{} = {op}\n", self.names);
        format!("%v{}", self.names)
    }

    /// A value that is `number`, and perhaps a constant.
    fn value(&mut self, number: i64) -> String {
        let constant = self.define(format!("arith.constant {number} : index"));
        if self.rng.bool() { constant } else { self.define(format!("arith.addi %zero, {constant} : index")) }
    }

    fn values(&mut self, numbers: &[i64]) -> String {
        Vec::from_iter(numbers.iter().map(|&number| self.value(number))).join(", ")
    }

    /// The text of a list in which each number is a value if its stated one is dynamic.
    fn list(&mut self, numbers: &[i64], stated: &[i64]) -> String {
        let item = |(&number, &stated)| if stated == DYNAMIC { self.value(number) } else { i64::to_string(&number) };
        format!("[{}]", Vec::from_iter(numbers.iter().zip(stated).map(item)).join(", "))
    }

    fn forget_some(&mut self, numbers: &[i64]) -> Vec<i64> {
        numbers.iter().map(|&number| if self.rng.u8(..3) == 0 { DYNAMIC } else { number }).collect()
    }

    fn take(&mut self, op: &str, details: String, word: &str, ty: Type, sizes: Vec<i64>) {
        let [from, to] = [self.ty, ty].map(|ty| self.cx.display(ty));
        self.view = self.define(format!("memref.{op} {} {details} : {from} {word} {to}", self.view));
        (self.ty, self.sizes) = (ty, sizes);
    }

    fn cast(&mut self) {
        let (strides, offset) = strides(self.cx, self.ty).unwrap();
        let shape = self.forget_some(self.ty.shape(self.cx).unwrap());
        let (strides, offset) = (self.forget_some(&strides), self.forget_some(&[offset])[0]);
        let is_plain = self.ty == strided_type(self.cx, self.ty, self.ty.shape(self.cx).unwrap(), None);
        let layout = (!is_plain || self.rng.bool()).then_some((&strides[..], offset));
        self.take("cast", String::new(), "to", strided_type(self.cx, self.ty, &shape, layout), self.sizes.clone());
    }

    fn subview(&mut self) {
        let (mut offsets, mut sizes, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let is_whole = self.rng.u8(..5) == 0;
        for &extent in &self.sizes {
            let (offset, step) = if is_whole { (0, 1) } else { (self.rng.i64(0..extent) / 2, self.rng.i64(1..3)) };
            let most = (extent - offset + step - 1) / step;
            offsets.push(offset);
            steps.push(step);
            sizes.push(if is_whole || self.rng.bool() { most } else { self.rng.i64(1..=most) });
        }
        let stated = [&offsets, &sizes, &steps].map(|list| self.forget_some(list));
        let dropped = Vec::from_iter(stated[1].iter().map(|&size| size == 1 && self.rng.bool()));
        // The type takes `DYNAMIC` for a value.
        let [at, count, by] = stated.each_ref().map(|list| list.iter().copied().map(Index::Static).collect());
        let slice = Slice { offsets: at, sizes: count, strides: by };
        if !has_clear_drops(self.cx, self.ty, &slice, &dropped) {
            return;
        }
        let ty = subview_type(self.cx, self.ty, &slice, &dropped).unwrap();
        let lists =
            [&offsets, &sizes, &steps].into_iter().zip(&stated).map(|(list, stated)| self.list(list, stated)).collect();
        let kept = sizes.iter().zip(&dropped).filter(|(_, is_dropped)| !**is_dropped).map(|(&size, _)| size).collect();
        self.take("subview", lists, "to", ty, kept);
        self.is_dense &= is_whole;
    }

    fn expand(&mut self) {
        let (mut groups, mut sizes, mut stated) = (Vec::new(), Vec::new(), Vec::new());
        for (&size, &old) in self.sizes.iter().zip(self.ty.shape(self.cx).unwrap()) {
            let (start, factor) = (sizes.len(), self.rng.i64(1..4));
            sizes.extend(if size % factor == 0 && self.sizes.len() < 5 {
                vec![factor, size / factor]
            } else {
                vec![size]
            });
            stated.extend(&sizes[start..]);
            if old == DYNAMIC {
                stated[self.rng.usize(start..sizes.len())] = DYNAMIC;
            }
            groups.push(start..sizes.len());
        }
        let output = self.list(&sizes, &stated);
        let details = format!("{} output_shape {output}", self.cx.display(reassociation_attr(self.cx, &groups)));
        self.take("expand_shape", details, "into", expanded_type(self.cx, self.ty, &groups, &stated).unwrap(), sizes);
    }

    fn collapse(&mut self) {
        let (mut groups, mut start) = (Vec::new(), 0);
        while start < self.sizes.len() {
            let end = self.rng.usize(start + 1..=self.sizes.len().min(start + 2));
            groups.push(start..end);
            start = end;
        }
        let Some(ty) = collapsed_type(self.cx, self.ty, &groups) else { return };
        let sizes = groups.iter().map(|group| self.sizes[group.clone()].iter().product()).collect();
        self.take("collapse_shape", self.cx.display(reassociation_attr(self.cx, &groups)), "into", ty, sizes);
    }

    fn transpose(&mut self) {
        let mut order = Vec::from_iter(0..self.sizes.len());
        self.rng.shuffle(&mut order);
        let map = self.cx.display(self.cx.map_attr(AffineMap::permutation(&order)));
        let (map, sizes) =
            (map["affine_map<".len()..map.len() - 1].to_owned(), order.iter().map(|&dim| self.sizes[dim]).collect());
        self.take("transpose", map, "to", transposed_type(self.cx, self.ty, &order).unwrap(), sizes);
        self.is_dense = false;
    }

    /// Takes the view apart and puts it together again.
    fn reinterpret(&mut self) {
        let (rank, name) = (self.sizes.len(), format!("{}_parts", self.view));
        let (from, results) = (self.cx.display(self.ty), ", index".repeat(1 + 2 * rank));
        self.text += &format!(
            "{name}:{} = memref.extract_strided_metadata {} : {from} -> memref<index>{results}\n",
            2 + 2 * rank,
            self.view
        );
        let list = |first: usize| Vec::from_iter((first..first + rank).map(|part| format!("{name}#{part}"))).join(", ");
        let details = format!("to offset: [{name}#1], sizes: [{}], strides: [{}]", list(2), list(2 + rank));
        let ty = strided_type(self.cx, self.ty, &vec![DYNAMIC; rank], Some((&vec![DYNAMIC; rank], DYNAMIC)));
        (self.view, self.ty) = (format!("{name}#0"), strided_type(self.cx, self.ty, &[], None));
        self.take("reinterpret_cast", details, "to", ty, self.sizes.clone());
    }

    /// Logs a size and an element, which it then overwrites.
    fn probe(&mut self) {
        let (view, ty) = (self.view.clone(), self.cx.display(self.ty));
        let point = Vec::from_iter(self.sizes.iter().map(|&size| self.rng.i64(0..size)));
        let indices = self.values(&point);
        let mut logged = vec![self.define(format!("memref.load {view}[{indices}] : {ty}"))];
        self.text += &format!("memref.store %zero, {view}[{indices}] : {ty}\n");
        if let Some(last) = point.len().checked_sub(1) {
            let axis = self.rng.usize(..=last);
            let axis = self.value(axis as i64);
            logged.push(self.define(format!("memref.dim {view}, {axis} : {ty}")));
            let lanes = self.sizes[last] - point[last];
            let read = format!(
                "vector.transfer_read {view}[{indices}], %zero {{in_bounds = [true]}} : {ty}, vector<{lanes}xindex>"
            );
            let vector = self.define(read);
            logged.push(
                self.define(format!("vector.extract {vector}[{}] : index from vector<{lanes}xindex>", lanes - 1)),
            );
        }
        logged.iter().for_each(|value| self.text += &format!("log.add %log, {value} : i1, index\n"));
    }
}

pub(crate) fn program(cx: &Context, seed: u64) -> String {
    let (ty, view) = (parse_type(cx, "memref<4x6x4xindex>").unwrap(), "%m".to_owned());
    let mut chain = Chain {
        cx,
        rng: Rng::with_seed(seed),
        text: String::new(),
        names: 0,
        view,
        ty,
        sizes: SHAPE.into(),
        is_dense: true,
    };
    for _ in 0..5 {
        match chain.rng.u8(..11) {
            0 | 1 => chain.cast(),
            2 | 3 => chain.subview(),
            4..=6 => chain.expand(),
            7 | 8 if chain.is_dense => chain.collapse(),
            7 | 8 => chain.subview(),
            9 => chain.transpose(),
            _ => chain.reinterpret(),
        }
        chain.probe();
    }
    format!(
        "func.func @f(%zero: index) -> i64 {{
           %log = log.new : i1
           %m = memref.alloc() : memref<4x6x4xindex>
           scf.forall (%i, %j, %k) in (4, 6, 4) {{
             %number = affine.linearize_index [%i, %j, %k] by (6, 4) : index
             memref.store %number, %m[%i, %j, %k] : memref<4x6x4xindex>
           }}
           {}
           %sum = log.sum %log : i1
           return %sum : i64
         }}",
        chain.text
    )
}

#[test]
fn random_views_show_the_same_elements_after_each_pass() {
    let pipelines: [&[&str]; 3] = [
        &["--canonicalize"],
        &["--fold-memref-alias-ops"],
        &["--canonicalize", "--fold-memref-alias-ops", "--scf-forall-to-parallel", "--lower-affine"],
    ];
    let (cx, compilers) = (Context::new([]), pipelines.map(compiler));
    for seed in 0..200 {
        let source = program(&cx, seed);
        let after = compilers.each_ref().map(|compiler| compile(compiler, &source));
        assert_eq!(assert_same(&parse(&source), &after, "f", &[vec![0]]), 1, "{source}");
    }
}
