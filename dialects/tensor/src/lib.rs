//! MLIR's `tensor` dialect: making, reading, slicing and reshaping tensors.

pub mod build;
mod execute;
mod verify;

use spirula::View;
use spirula::rules::{Library, RuleSet};
use spirula::shape::Index;
use spirula::{Body, Context, DYNAMIC, Dialect, OpId, OpKind, Traits, Type, TypeKind, Value};

const INSERT_SLICE_FORMAT: &str =
    "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
     custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `into` type($dest)";
const CAST_FORMAT: &str = "$source attr-dict `:` type($source) `to` type($dest)";
const IN_PARALLEL: &[OpKind] = &[OpKind::named("scf.forall.in_parallel")];

fn named(stem: &'static str) -> impl Fn(&Body, OpId, usize, &mut String) {
    move |_, _, _, name| name.push_str(stem)
}

spirula::ops! {
    fn definitions;
    /// The same bits, as elements of another type.
    BITCAST = "tensor.bitcast": signature("(source: tensor) -> (dest: tensor)").format(CAST_FORMAT)
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(verify::bitcast);
    /// The same tensor, with more or less of its shape known.
    CAST = "tensor.cast": signature("(source: tensor) -> (dest: tensor)").format(CAST_FORMAT).result_names(named("cast"))
        .traits(Traits::NO_EFFECT).effects(cast_effects).verify(verify::cast);
    /// The same elements, in a shape in which groups of dimensions are one each.
    COLLAPSE_SHAPE = "tensor.collapse_shape":
        signature("(src: T) {reassociation: array} -> (result: ranked & same_element(T)) where T: ranked")
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)").result_names(named("collapsed"))
        .traits(Traits::PURE).verify(verify::collapse);
    /// Joins tensors along a dimension.
    CONCAT = "tensor.concat": signature("(inputs: ranked*) {dim: i64} -> (result: ranked)")
        .format("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)").result_names(named("concat"))
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(verify::concat);
    /// The size of a dimension.
    DIM = "tensor.dim": signature("(source: tensor, index: index) -> (result: index)")
        .format("attr-dict $source `,` $index `:` type($source)").result_names(named("dim"))
        .traits(Traits::NO_EFFECT).effects(dim_effects).verify(verify::dim);
    /// A tensor that has a shape, but whose elements are unspecified.
    EMPTY = "tensor.empty": signature("(dynamicSizes: index*) -> (result: ranked)")
        .format("`(` $dynamicSizes `)` attr-dict `:` type($result)")
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(|view, op| verify::dynamic_sizes(view, op, 0));
    /// The same elements, in a shape in which dimensions are split into groups.
    EXPAND_SHAPE = "tensor.expand_shape":
        signature("(src: T, output_shape: index*) {reassociation: array, static_output_shape: i64_array}
                   -> (result: ranked & same_element(T)) where T: ranked")
        .format("$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) attr-dict
                 `:` type($src) `into` type($result)")
        .result_names(named("expanded")).traits(Traits::NO_EFFECT).effects(pure_if_static).verify(verify::expand);
    /// Reads an element.
    EXTRACT = "tensor.extract": signature("(tensor: T, indices: index*) -> (result: element(T)) where T: ranked")
        .format("$tensor `[` $indices `]` attr-dict `:` type($tensor)").result_names(named("extracted"))
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(|view, op| verify::indices(view, op, 0));
    /// A part of a tensor, which may drop dimensions of size one.
    EXTRACT_SLICE = "tensor.extract_slice":
        signature("(source: T, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array}
                   -> (result: ranked & same_element(T)) where T: ranked")
        .format("$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
                 custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)")
        .result_names(named("extracted_slice")).traits(Traits::NO_EFFECT).effects(pure_if_static)
        .verify(|view, op| verify::slice(view, op, view.operand(op, 0), view.result(op, 0)));
    /// A tensor of these elements, in row-major order.
    FROM_ELEMENTS = "tensor.from_elements": signature("(elements: element(T)*) -> (result: T) where T: ranked")
        .format("$elements attr-dict `:` type($result)").result_names(named("from_elements"))
        .traits(Traits::PURE).verify(verify::from_elements);
    /// Reads a slice at each of a tensor of coordinates.
    GATHER = "tensor.gather":
        signature("(source: T, indices: ranked & int_like) {gather_dims: i64_array, unique: unit?}
                   -> (result: ranked & same_element(T)) where T: ranked")
        .format("$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict
                 `:` functional-type(operands, results)")
        .result_names(named("gather")).traits(Traits::NO_EFFECT).verify(verify::gather);
    /// A tensor whose region computes each element from its indices.
    GENERATE = "tensor.generate": signature("(dynamicExtents: index*) -> (result: ranked) regions(body)")
        .format("$dynamicExtents $body attr-dict `:` type($result)").result_names(named("generated"))
        .traits(Traits::SINGLE_BLOCK | Traits::RECURSIVE_EFFECTS).verify(verify::generate);
    /// A tensor with one element replaced.
    INSERT = "tensor.insert": signature("(scalar: element(T), dest: T, indices: index*) -> (result: T) where T: ranked")
        .format("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)").result_names(named("inserted"))
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(|view, op| verify::indices(view, op, 1));
    /// A tensor with a part replaced by another, which may lack dimensions of size one.
    INSERT_SLICE = "tensor.insert_slice":
        signature("(source: ranked & same_element(T), dest: T, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array} -> (result: T) where T: ranked")
        .format(INSERT_SLICE_FORMAT).result_names(named("inserted_slice")).traits(Traits::NO_EFFECT).effects(pure_if_static)
        .verify(|view, op| verify::slice(view, op, view.operand(op, 1), view.operand(op, 0)));
    /// Adds elements before and after each dimension. Its region computes them from their indices.
    PAD = "tensor.pad":
        signature("(source: T, low: index*, high: index*) {static_low: i64_array, static_high: i64_array, nofold: unit?}
                   -> (result: ranked & same_element(T)) regions(region) where T: ranked")
        .format("$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low)
                 `high` `` custom<DynamicIndexList>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)")
        .result_names(named("padded")).traits(Traits::SINGLE_BLOCK | Traits::RECURSIVE_EFFECTS).effects(pure_if_static)
        .verify(verify::pad);
    /// Puts one iteration's part into a shared output of `scf.forall`.
    PARALLEL_INSERT_SLICE = "tensor.parallel_insert_slice":
        signature("(source: ranked & same_element(T), dest: T, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array} where T: ranked")
        .format(INSERT_SLICE_FORMAT).traits(Traits::NO_EFFECT | Traits::PINNED).inside(IN_PARALLEL)
        .verify(|view, op| verify::slice(view, op, view.operand(op, 1), view.operand(op, 0)));
    /// The number of dimensions.
    RANK = "tensor.rank": signature("(tensor: tensor) -> (result: index)").format("$tensor attr-dict `:` type($tensor)")
        .result_names(named("rank")).traits(Traits::PURE);
    /// The same elements, in the shape that another tensor lists.
    RESHAPE = "tensor.reshape":
        signature("(source: T, shape: ranked & int_like) -> (result: tensor & same_element(T)) where T: tensor")
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)").result_names(named("reshape"))
        .traits(Traits::NO_EFFECT).verify(verify::reshape);
    /// A tensor with a slice replaced at each of a tensor of coordinates.
    SCATTER = "tensor.scatter":
        signature("(source: ranked & same_element(T), dest: T, indices: ranked & int_like) {scatter_dims: i64_array, unique: unit?}
                   -> (result: ranked) where T: ranked")
        .format("$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict
                 `:` functional-type(operands, results)")
        .result_names(named("scatter")).traits(Traits::NO_EFFECT).verify(verify::scatter);
    /// A tensor whose elements are all one value.
    SPLAT = "tensor.splat": signature("(input: element(T), dynamicSizes: index*) -> (aggregate: T) where T: ranked")
        .format("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)").result_names(named("splat"))
        .traits(Traits::NO_EFFECT).effects(pure_if_static).verify(|view, op| verify::dynamic_sizes(view, op, 1));
    /// Gives an element to the op around it.
    YIELD = "tensor.yield": signature("(value: any)").format("$value attr-dict `:` type($value)")
        .traits(Traits::PURE | Traits::TERMINATOR | Traits::YIELDS).inside(&[GENERATE, PAD][..]);
}

const LIBRARIES: [Library; 1] =
    [Library::new("tensor/build.rules", include_str!("../rules/build.rules")).natives(add_natives)];

fn add_natives(rules: &mut RuleSet) {
    rules
        .native("is_refinement", |view: View, precise: Type, vague: Type| is_refinement(view.cx(), precise, vague))
        .native("uncast", |view: View, tensor: Value| uncast(&view, tensor))
        .native("padding_value", |view: View, pad: OpId| padding_value(&view, pad));
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("tensor")
        .lazy()
        .ops(definitions().into_iter().map(|def| def.lazily(execute::attach)))
        .constants(spirula_arith::constant_op)
        .libraries(&LIBRARIES)
        .type_constraint("ranked", "ranked tensor", |cx, ty| {
            matches!(ty.kind(cx), TypeKind::Tensor { shape: Some(_), .. })
        })
}

/// The type `tensor<shape x element>`.
pub fn tensor_type(cx: &Context, shape: &[i64], element: Type) -> Type {
    cx.ty(TypeKind::Tensor { shape: Some(shape.into()), element, encoding: None })
}

/// A tensor type with the element type and the encoding of `ty`, and this shape.
pub fn with_shape(cx: &Context, ty: Type, shape: &[i64]) -> Type {
    let encoding = if let TypeKind::Tensor { encoding, .. } = *ty.kind(cx) { encoding } else { None };
    cx.ty(TypeKind::Tensor { shape: Some(shape.into()), element: ty.element(cx), encoding })
}

/// Whether two tensor types differ only in that `precise` has static sizes where `vague` may have dynamic ones.
pub fn is_refinement(cx: &Context, precise: Type, vague: Type) -> bool {
    let (Some(known), Some(shape)) = (precise.shape(cx), vague.shape(cx)) else { return false };
    known.len() == shape.len()
        && known.iter().zip(shape).all(|(&known, &size)| size == known || size == DYNAMIC)
        && with_shape(cx, precise, shape) == vague
}

/// The sizes of the result of a `tensor.expand_shape`, which are static wherever its type is.
pub fn expanded_sizes(body: &Body, expand: OpId) -> Vec<Index> {
    let shape = body.ty(body.result(expand, 0)).shape(body.cx()).unwrap_or_default();
    let sizes = body.index_list(expand, "output_shape").into_iter().zip(shape);
    sizes.map(|(given, &size)| if size == DYNAMIC { given } else { Index::Static(size) }).collect()
}

/// The tensor before a cast that only forgets sizes, or else `value` itself.
pub fn uncast(body: &Body, value: Value) -> Value {
    let source = body.defining_op(value).filter(|&op| body.kind(op) == CAST).map(|cast| body.operand(cast, 0));
    source.filter(|&source| is_refinement(body.cx(), body.ty(source), body.ty(value))).unwrap_or(value)
}

/// The one value with which a `tensor.pad` pads, if its region computes nothing.
pub fn padding_value(body: &Body, pad: OpId) -> Option<Value> {
    let block = body.entry(*body.regions(pad).first().filter(|_| body.kind(pad) == PAD)?)?;
    let end = body.first_op(block).filter(|&first| body.kind(first) == YIELD)?;
    Some(body.operand(end, 0)).filter(|&value| body.defining_block(value) != Some(block))
}

/// An index out of bounds and sizes that disagree are undefined. The verifier rules them out where all is static.
fn pure_if_static(body: &Body, op: OpId) -> Traits {
    let cx = body.cx();
    let is_static = |value| match body.ty(value).kind(cx) {
        TypeKind::Tensor { shape, .. } => shape.as_ref().is_some_and(|shape| !shape.contains(&DYNAMIC)),
        kind => *kind != TypeKind::Index,
    };
    if body.operands(op).iter().copied().all(is_static) { Traits::PURE } else { Traits::NO_EFFECT }
}

/// A cast that only forgets sizes cannot fail.
fn cast_effects(body: &Body, op: OpId) -> Traits {
    let mut sides = body.operands(op).iter().copied().zip(body.results(op));
    let forgets = sides.all(|(source, result)| is_refinement(body.cx(), body.ty(source), body.ty(result)));
    if forgets { Traits::PURE } else { Traits::NO_EFFECT }
}

/// Asking for a dimension that is not there is undefined.
fn dim_effects(body: &Body, op: OpId) -> Traits {
    let &[source, index] = body.operands(op) else { return Traits::NO_EFFECT };
    let rank = body.ty(source).shape(body.cx()).map_or(0, <[_]>::len) as i64;
    let index = Index::from(index).folded(body).as_static();
    if index.is_some_and(|index| (0..rank).contains(&index)) { Traits::PURE } else { Traits::NO_EFFECT }
}
