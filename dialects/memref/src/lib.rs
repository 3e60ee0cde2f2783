//! MLIR's `memref` dialect: allocating, viewing, reading and writing buffers.

pub mod build;
mod execute;
mod execute_views;
mod global;
mod layout;
mod slots;
mod syntax;
mod verify;
mod views;

pub use execute::copy_run;
pub use layout::{
    collapsed_type, dropped_dims, expanded_type, given_size, has_clear_drops, strided_type, strides, subview_type,
    transposed_type,
};
use spirula::interfaces::Transfer;
use spirula::text::Enum;
use spirula::{Body, Dialect, OpId, Traits, Type, TypeKind};
pub use syntax::{parse_prefetch_hints, print_prefetch_hints};
pub use verify::prefetch_hints as verify_prefetch_hints;
pub use views::{always_casts, can_cast, layout_and_space};

/// The keywords of the `kind` of [`ATOMIC_RMW`].
pub static ATOMIC_KINDS: Enum = Enum::new(&[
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
const EXTRACTION_FORMAT: &str = "$source `:` type($source) `->` type(results) attr-dict";
const ENDS: Traits = Traits::TERMINATOR.union(Traits::YIELDS).union(Traits::PURE);

spirula::ops! {
    fn definitions;
    /// Allocates a buffer that lives until it is deallocated.
    ALLOC = "memref.alloc": signature(ALLOCATION).format(ALLOCATION_FORMAT).result_names(mnemonic)
        .traits(Traits::ALLOCATES).verify(verify::allocation);
    /// Allocates a buffer that lives until the function returns.
    ALLOCA = "memref.alloca": signature(ALLOCATION).format(ALLOCATION_FORMAT).result_names(mnemonic)
        .traits(Traits::ALLOCATES).verify(verify::allocation).with(slots::slot());
    /// Runs its region, at the end of which what that allocated on the stack is freed.
    ALLOCA_SCOPE = "memref.alloca_scope": signature("-> (results: any*) regions(bodyRegion)")
        .traits(Traits::RECURSIVE_EFFECTS | Traits::SINGLE_BLOCK)
        .syntax(syntax::parse_scope, syntax::print_scope).implicit_terminator(ALLOCA_SCOPE_RETURN).verify(verify::scope)
        .region_branch(|_, _, from, _| vec![from.map_or(Transfer::to_region(0), |_| Transfer::to_results())]);
    /// Ends a `memref.alloca_scope`, and gives its results.
    ALLOCA_SCOPE_RETURN = "memref.alloca_scope.return": signature("(results: any*)")
        .format("attr-dict ($results^ `:` type($results))?").traits(ENDS).inside(&[ALLOCA_SCOPE]);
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
    /// Ends a `memref.generic_atomic_rmw` with the element's new value.
    ATOMIC_YIELD = "memref.atomic_yield": signature("(result: any)")
        .format("$result attr-dict `:` type($result)").traits(ENDS).inside(&[GENERIC_ATOMIC_RMW]);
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
    /// Gives its operands, and promises that no two of them overlap.
    DISTINCT_OBJECTS = "memref.distinct_objects": signature("(operands: ranked_memref*) -> (results: ranked_memref*)")
        .syntax(syntax::parse_distinct, syntax::print_distinct).traits(Traits::PURE).verify(verify::distinct);
    /// Starts to copy elements from one buffer to another, and notes in a tag when that is done.
    DMA_START = "memref.dma_start": signature("(operands: any*)")
        .syntax(syntax::parse_dma_start, syntax::print_dma_start).verify(|view, op| verify::dma_parts(view, op).map(drop));
    /// Waits for the copy that a tag stands for.
    DMA_WAIT = "memref.dma_wait": signature("(tagMemRef: ranked_memref, tagIndices: index*, numElements: index)")
        .format("$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)").verify(verify::dma_wait);
    /// A view in which dimensions are split into groups.
    EXPAND_SHAPE = "memref.expand_shape":
        signature("(src: strided, output_shape: index*) {reassociation: array, static_output_shape: i64_array} -> (result: strided)")
        .format("$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) attr-dict
                 `:` type($src) `into` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("src").verify(views::expand);
    /// The address of a buffer.
    EXTRACT_ALIGNED_POINTER_AS_INDEX = "memref.extract_aligned_pointer_as_index":
        signature("(source: memref) -> (aligned_pointer: index)").format(EXTRACTION_FORMAT)
        .result_names(|_, _, _, name| name.push_str("intptr")).traits(Traits::PURE);
    /// The buffer that a memref shows, and then its offset, its sizes and its strides.
    EXTRACT_STRIDED_METADATA = "memref.extract_strided_metadata":
        signature("(source: strided) -> (base_buffer: strided, offset: index, sizes_and_strides: index*)")
        .format(EXTRACTION_FORMAT).result_names(metadata_name)
        .traits(Traits::PURE).view_of("source").verify(views::metadata);
    /// Replaces an element atomically by what its region makes of it, and gives the element's old value.
    GENERIC_ATOMIC_RMW = "memref.generic_atomic_rmw":
        signature("(memref: T, indices: index*) -> (result: element(T)) regions(atomic_body) where T: ranked_memref")
        .format("$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict")
        .traits(Traits::SINGLE_BLOCK).reads("memref").writes("memref").verify(verify::generic_atomic);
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
    /// The same buffer in another memory space.
    MEMORY_SPACE_CAST = "memref.memory_space_cast": signature("(source: memref) -> (dest: memref)")
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .result_names(|_, _, _, name| name.push_str("memspacecast"))
        .traits(Traits::PURE).view_of("source").verify(views::space_cast);
    /// Hints that an element will be needed soon.
    PREFETCH = "memref.prefetch":
        signature("(memref: ranked_memref, indices: index*) {isWrite: bool, localityHint: i32, isDataCache: bool}")
        .syntax(syntax::parse_prefetch, syntax::print_prefetch).writes("memref").verify(verify::prefetch);
    /// The number of dimensions.
    RANK = "memref.rank": signature("(memref: memref) -> (result: index)")
        .format("$memref attr-dict `:` type($memref)").traits(Traits::PURE);
    /// Frees a buffer of one dimension, and gives one of another size that starts with the same elements.
    REALLOC = "memref.realloc":
        signature("(source: ranked_memref, dynamicResultSize: index?) {alignment: alignment?} -> (result: ranked_memref)")
        .format("$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)")
        .traits(Traits::ALLOCATES).reads("source").frees("source").verify(verify::realloc);
    /// A view of a buffer's memory with any offset, sizes and strides.
    REINTERPRET_CAST = "memref.reinterpret_cast":
        signature("(source: memref, offsets: index*, sizes: index*, strides: index*)
                   {static_offsets: i64_array, static_sizes: i64_array, static_strides: i64_array} -> (result: strided)")
        .format("$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
                 `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
                 `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
                 attr-dict `:` type($source) `to` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("source").verify(views::reinterpret_cast);
    /// A view of a buffer with the sizes that another buffer lists.
    RESHAPE = "memref.reshape": signature("(source: memref, shape: ranked_memref) -> (result: memref)")
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)").result_names(mnemonic)
        .reads("shape").view_of("source").verify(views::reshape);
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
    /// A view with the dimensions in another order.
    TRANSPOSE = "memref.transpose": signature("(in: strided) {permutation: affine_map} -> (result: strided)")
        .syntax(syntax::parse_transpose, syntax::print_transpose).result_names(mnemonic)
        .traits(Traits::PURE).view_of("in").verify(views::transpose);
    /// A view of a buffer of bytes, from some byte on, as elements of any type.
    VIEW = "memref.view": signature("(source: ranked_memref, byte_shift: index, sizes: index*) -> (result: ranked_memref)")
        .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")
        .result_names(mnemonic).traits(Traits::PURE).view_of("source").verify(views::of_bytes);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("memref").lazy().ops(definitions().into_iter().map(|def| def.lazily(execute::attach))).type_constraint(
        "strided",
        "strided memref",
        |cx, ty| strides(cx, ty).is_some(),
    )
}

fn mnemonic(body: &Body, op: OpId, _: usize, name: &mut String) {
    name.push_str(body.def(op).name().trim_start_matches("memref."));
}

fn metadata_name(body: &Body, op: OpId, index: usize, name: &mut String) {
    let rank = body.results(op).len().saturating_sub(2) / 2;
    name.push_str(match index {
        0 => "base_buffer",
        1 => "offset",
        2 => "sizes",
        _ if index == 2 + rank => "strides",
        _ => "",
    });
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
