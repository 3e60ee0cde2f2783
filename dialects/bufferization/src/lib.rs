//! MLIR's `bufferization` dialect: the ops at the border between tensors and memrefs.

mod dealloc;
mod execute;
mod verify;

use spirula::{Body, Dialect, OpId, Traits};

spirula::ops! {
    fn definitions;
    /// A tensor that gets a buffer of its own. Its elements are those of `copy`, or else unspecified.
    ALLOC_TENSOR = "bufferization.alloc_tensor":
        signature("(dynamic_sizes: index*, copy: T?, size_hint: index?) {memory_space: any?} -> (result: T) where T: tensor")
        .format("`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:` type($result)")
        .traits(Traits::ALLOCATES).verify(verify::alloc_tensor).execute(execute::alloc_tensor);
    /// A new buffer with the elements of another.
    CLONE = "bufferization.clone": signature("(input: memref) -> (output: memref)")
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .traits(Traits::ALLOCATES).reads("input").execute(execute::to_buffer);
    /// Frees each buffer whose condition holds, unless it is retained. For each retained buffer, it tells whether that
    /// was to be freed.
    DEALLOC = "bufferization.dealloc":
        signature("(memrefs: memref*, conditions: i1*, retained: memref*) -> (updatedConditions: i1*)")
        .syntax(dealloc::parse, dealloc::print).frees("memrefs").verify(dealloc::verify).execute(dealloc::execute);
    /// Frees the buffer of a tensor.
    DEALLOC_TENSOR = "bufferization.dealloc_tensor": signature("(tensor: tensor)")
        .format("$tensor attr-dict `:` type($tensor)").execute(execute::nothing);
    /// Puts the elements of a tensor into the buffer of the destination, which is a tensor or a memref.
    MATERIALIZE_IN_DESTINATION = "bufferization.materialize_in_destination":
        signature("(source: tensor, dest: tensor | memref) {restrict: unit?, writable: unit?} -> (result: tensor?)")
        .format("$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:` functional-type(operands, results)")
        .writes("dest").effects(materialize_effects).verify(verify::materialize).execute(execute::materialize);
    /// The buffer that holds a tensor.
    TO_BUFFER = "bufferization.to_buffer": signature("(tensor: tensor) {read_only: unit?} -> (buffer: memref)")
        .format("$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)")
        .traits(Traits::PURE).verify(verify::same_elements).execute(execute::to_buffer);
    /// The tensor that a buffer holds now. With `restrict`, no other tensor comes from that buffer.
    TO_TENSOR = "bufferization.to_tensor": signature("(buffer: memref) {restrict: unit?, writable: unit?} -> (result: tensor)")
        .format("$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)")
        .reads("buffer").verify(verify::same_elements).execute(execute::to_tensor);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("bufferization").lazy().ops(definitions())
}

fn materialize_effects(body: &Body, op: OpId) -> Traits {
    let is_memref = |&operand| body.ty(operand).is_memref(body.cx());
    if body.operands(op).iter().any(is_memref) { Traits::WRITES } else { Traits::NO_EFFECT }
}
