//! MLIR's `linalg` dialect: nests of loops over tensors or memrefs.
//!
//! Most ops are *structured*. Passes see those, named or generic, through [`Structured`], and make them with [`build`].

mod aggregates;
pub mod build;
mod declare;
mod execute;
mod execute_winograd;
mod library;
mod loops;
mod packing;
mod parse;
mod payload;
mod print;
mod sizes;
mod structured;
mod table;
mod verify;

pub use packing::Packing;
pub use sizes::loop_sizes;
use spirula::text::Enum;
use spirula::{Dialect, Mnemonic, ParametricDef, Traits, Type};
pub use structured::{IteratorKind, Structured, operand_shape};
pub use table::*;

const ITERATOR_TYPE: Mnemonic = Mnemonic::named("linalg.iterator_type");
const TYPE_FN: Mnemonic = Mnemonic::named("linalg.type_fn");
const ELEMENTWISE_KIND: Mnemonic = Mnemonic::named("linalg.elementwise_kind");

static ITERATOR_TYPES: Enum = Enum::new(&[("parallel", 0), ("reduction", 1)]);
static CASTS: Enum = Enum::new(&[("cast_signed", 0), ("cast_unsigned", 1)]);

const WINOGRAD: &str = "(input: tensor, output: tensor) {fmr: i32} -> (result: tensor)";
const WINOGRAD_FORMAT: &str = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`
                               `outs` `(` $output `:` type($output) `)` `->` type($result)";

spirula::ops! {
    fn definitions;
    /// The index of a loop of the structured op that it is in.
    ///
    /// It is not speculatable, since it means something else in any other place.
    INDEX = "linalg.index": signature("{dim: i64} -> (result: index)").format("$dim attr-dict `:` type($result)")
        .traits(Traits::NO_EFFECT).inside(STRUCTURED);
    /// Gives an element of each output of a structured op.
    YIELD = "linalg.yield": signature("(values: any*)").format("($values^)? attr-dict (`:` type($values)^)?")
        .traits(Traits::PURE | Traits::TERMINATOR | Traits::YIELDS).inside(STRUCTURED);
    /// Cuts dimensions into tiles, which become the innermost dimensions.
    PACK = "linalg.pack":
        signature(r#"(source: tensor & shaped, dest: T, padding_value: any?, inner_tiles: index*)
                     {outer_dims_perm: i64_array = "array<i64>"?, inner_dims_pos: i64_array, static_inner_tiles: i64_array}
                     -> (result: T) where T: tensor & shaped"#)
        .format("$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?
                 (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                 `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
                 `into` $dest attr-dict `:` type($source) `->` type($dest)")
        .result_names(|_, _, _, name| name.push_str("pack")).traits(Traits::NO_EFFECT).verify(packing::verify);
    /// Undoes a pack, and drops the padding.
    UNPACK = "linalg.unpack":
        signature(r#"(source: tensor & shaped, dest: T, inner_tiles: index*)
                     {outer_dims_perm: i64_array = "array<i64>"?, inner_dims_pos: i64_array, static_inner_tiles: i64_array}
                     -> (result: T) where T: tensor & shaped"#)
        .format("$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                 `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
                 `into` $dest attr-dict `:` type($source) `->` type($dest)")
        .result_names(|_, _, _, name| name.push_str("unpack")).traits(Traits::NO_EFFECT).verify(packing::verify);
    /// The softmax along one dimension.
    SOFTMAX = "linalg.softmax": signature("(input: shaped, output: shaped) {dimension: i64} -> (result: tensor*)")
        .format("attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                 `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?")
        .reads("input").reads("output").writes("output").effects(declare::effects).verify(aggregates::softmax);
    /// Takes the filter of a convolution into Winograd's domain.
    WINOGRAD_FILTER_TRANSFORM = "linalg.winograd_filter_transform": signature(WINOGRAD).format(WINOGRAD_FORMAT)
        .keywords("fmr", Type::I32, &aggregates::WINOGRAD_SIZES).traits(Traits::NO_EFFECT).verify(aggregates::winograd);
    /// Takes the input of a convolution into Winograd's domain, tile by tile.
    WINOGRAD_INPUT_TRANSFORM = "linalg.winograd_input_transform": signature(WINOGRAD).format(WINOGRAD_FORMAT)
        .keywords("fmr", Type::I32, &aggregates::WINOGRAD_SIZES).traits(Traits::NO_EFFECT).verify(aggregates::winograd);
    /// Takes the result of a convolution back from Winograd's domain, and adds it to the output.
    WINOGRAD_OUTPUT_TRANSFORM = "linalg.winograd_output_transform": signature(WINOGRAD).format(WINOGRAD_FORMAT)
        .keywords("fmr", Type::I32, &aggregates::WINOGRAD_SIZES).traits(Traits::NO_EFFECT).verify(aggregates::winograd);
}

/// The dialect, for [`Context::new`](spirula::Context::new). The bodies of named ops need `arith` and `math`.
pub fn dialect() -> Dialect {
    let enums = [
        ("linalg.iterator_type", &ITERATOR_TYPES),
        ("linalg.type_fn", &CASTS),
        ("linalg.elementwise_kind", &payload::KINDS),
        ("linalg.unary_fn", &payload::UNARY),
        ("linalg.binary_fn", &payload::BINARY),
        ("linalg.ternary_fn", &payload::TERNARY),
    ];
    Dialect::new("linalg")
        .libraries(&library::LIBRARIES)
        .lazy()
        .ops(table::ROWS.iter().map(declare::definition).map(|def| def.lazily(execute::attach)))
        .ops(definitions().into_iter().map(|def| def.lazily(execute::attach)))
        .attrs(enums.map(|(name, cases)| ParametricDef::new(name).template("<$enum>").cases(cases)))
        .type_constraint("shaped", "ranked tensor or memref", |cx, ty| {
            ty.shape(cx).is_some() && structured::argument_type(cx, ty) != ty
        })
        .attr_constraint("affine_maps", "array of affine maps", |cx, attr| {
            attr.as_array(cx).is_some_and(|items| items.iter().all(|item| item.as_map(cx).is_some()))
        })
        .attr_constraint("iterators", "array of iterator types", |cx, attr| {
            loops::iterators_of_attr(cx, attr).is_some()
        })
}
