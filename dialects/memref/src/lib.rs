//! MLIR's `memref` dialect: allocating, viewing, reading and writing buffers.
//!
//! Its other ops pass through as unregistered ones.

mod global;
mod layout;
mod slots;
mod verify;
mod views;

pub use layout::strides;
use spirula::text::Enum;
use spirula::{Body, Dialect, OpId, Traits, Type, TypeKind};

/// The keywords of the `kind` of [`ATOMIC_RMW`].
pub(crate) static ATOMIC_KINDS: Enum = Enum::new(&[
    ("addf", 0),
    ("addi", 1),
    ("andi", 2),
    ("assign", 3),
    ("maximumf", 4),
    ("maxnumf", 5),
    ("maxs", 6),
    ("maxu", 7),
    ("minimumf", 8),
    ("minnumf", 9),
    ("mins", 10),
    ("minu", 11),
    ("mulf", 12),
    ("muli", 13),
    ("ori", 14),
    ("xori", 15),
]);

const ALLOCATION: &str =
    "(dynamicSizes: index*, symbolOperands: index*) {alignment: alignment?} -> (memref: ranked_memref)";
const ALLOCATION_FORMAT: &str = "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)";

spirula::ops! {
    fn definitions;
    /// Allocates a buffer that lives until it is deallocated.
    ALLOC = "memref.alloc": signature(ALLOCATION).format(ALLOCATION_FORMAT).result_names(mnemonic)
        .traits(Traits::ALLOCATES).verify(verify::allocation);
    /// Allocates a buffer that lives until the function returns.
    ALLOCA = "memref.alloca": signature(ALLOCATION).format(ALLOCATION_FORMAT).result_names(mnemonic)
        .traits(Traits::ALLOCATES).verify(verify::allocation).with(slots::slot());
    /// Gives a buffer, and promises that it is aligned.
    ASSUME_ALIGNMENT = "memref.assume_alignment":
        signature("(memref: T) {alignment: i32} -> (result: T) where T: ranked_memref")
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .result_names(|_, _, _, name| name.push_str("assume_align"))
        .traits(Traits::PURE).view_of("memref").verify(verify::assume_alignment);
    /// Combines a value into an element atomically, and gives the element's old value.
    ATOMIC_RMW = "memref.atomic_rmw":
        signature("(value: element(T), memref: T, indices: index*) {kind: i64} -> (result: element(T)) where T: ranked_memref")
        .format("$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)")
        .keywords("kind", Type::I64, &ATOMIC_KINDS).reads("memref").writes("memref").verify(verify::atomic);
    /// The same buffer, with more or less of its shape and layout known.
    CAST = "memref.cast": signature("(source: memref) -> (dest: memref)")
        .format("$source attr-dict `:` type($source) `to` type($dest)").result_names(mnemonic)
        .traits(Traits::PURE).view_of("source").verify(views::cast);
    /// A view in which groups of dimensions are one each.
    COLLAPSE_SHAPE = "memref.collapse_shape": signature("(src: strided) {reassociation: array} -> (result: strided)")
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)").result_names(mnemonic)
        .traits(Traits::PURE).view_of("src").verify(views::collapse);
    /// Copies the elements of one buffer to another.
    COPY = "memref.copy": signature("(source: memref, target: memref)")
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        .reads("source").writes("target").verify(verify::copy);
    /// Frees a buffer.
    DEALLOC = "memref.dealloc": signature("(memref: memref)").format("$memref attr-dict `:` type($memref)")
        .frees("memref");
    /// The size of a dimension.
    DIM = "memref.dim": signature("(source: memref, index: index) -> (result: index)")
        .format("attr-dict $source `,` $index `:` type($source)").result_names(mnemonic)
        .traits(Traits::NO_EFFECT).effects(dim_effects).verify(verify::dim);
    /// A view in which dimensions are split into groups.
    EXPAND_SHAPE = "memref.expand_shape":
        signature("(src: strided, output_shape: index*) {reassociation: array, static_output_shape: i64_array} -> (result: strided)")
        .format("$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) attr-dict
                 `:` type($src) `into` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("src").verify(views::expand);
    /// The buffer of a global.
    GET_GLOBAL = "memref.get_global": signature("{name: flat_symbol} -> (result: ranked_memref)")
        .format("$name `:` type($result) attr-dict").traits(Traits::PURE).address_of("name")
        .verify(global::verify_use);
    /// Declares or defines a buffer that lives as long as the program.
    GLOBAL = "memref.global":
        signature("{sym_name: string, sym_visibility: string?, type: type, initial_value: any?, constant: unit?, alignment: alignment?}")
        .syntax(global::parse, global::print).traits(Traits::SYMBOL).verify(global::verify);
    /// Reads an element.
    LOAD = "memref.load":
        signature(r#"(memref: T, indices: index*) {nontemporal: bool = "false"?, alignment: alignment?} -> (result: element(T))
                     where T: ranked_memref"#)
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
        .reads("memref").verify(|view, op| verify::indices(view, op, 0)).with(slots::user());
    /// A view of a buffer's memory with any offset, sizes and strides.
    REINTERPRET_CAST = "memref.reinterpret_cast":
        signature("(source: memref, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array} -> (result: strided)")
        .format("$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
                 `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
                 `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("source").verify(views::reinterpret_cast);
    /// Writes an element.
    STORE = "memref.store":
        signature(r#"(value: element(T), memref: T, indices: index*) {nontemporal: bool = "false"?, alignment: alignment?}
                     where T: ranked_memref"#)
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        .writes("memref").verify(|view, op| verify::indices(view, op, 1)).with(slots::user());
    /// A view of part of a buffer, which may drop dimensions of size one.
    SUBVIEW = "memref.subview":
        signature("(source: strided, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array} -> (result: strided)")
        .format("$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes)
                 custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("source").verify(views::subview);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("memref")
        .lazy()
        .partial()
        .ops(definitions())
        .type_constraint("strided", "strided memref", |cx, ty| strides(cx, ty).is_some())
}

fn mnemonic(body: &Body, op: OpId, _: usize, name: &mut String) {
    name.push_str(body.def(op).name().trim_start_matches("memref."));
}

/// Asking for a dimension that is not there is undefined.
fn dim_effects(body: &Body, op: OpId) -> Traits {
    let &[source, index] = body.operands(op) else { return Traits::NO_EFFECT };
    let TypeKind::MemRef { shape: Some(shape), .. } = body.ty(source).kind(body.cx()) else { return Traits::NO_EFFECT };
    if slots::constant_index(body, index).is_some_and(|index| index < shape.len()) {
        Traits::PURE
    } else {
        Traits::NO_EFFECT
    }
}
