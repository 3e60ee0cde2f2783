//! torch-mlir's `tm_tensor` dialect: the ops of a model that no nest of linalg loops can state.
//!
//! As in linalg, an op on tensors has a result for each of its outputs, and one on memrefs writes them.

mod execute;
mod verify;

use spirula::{Body, Dialect, OpId, Traits, TypeKind};

const REGION: Traits = Traits::SINGLE_BLOCK.union(Traits::RECURSIVE_EFFECTS);

spirula::ops! {
    fn definitions;
    /// Scaled dot-product attention of a query, a key, a value and an optional mask.
    ATTENTION = "tm_tensor.attention": signature("(inputs: shaped*, outputs: shaped*) {scale: float?} -> (results: tensor*)")
        .format("attr-dict `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` (`->` type($results)^)?")
        .reads("inputs").reads("outputs").writes("outputs").effects(effects).verify(verify::attention);
    /// The running combination along a dimension. The second output is the accumulator, which lacks that dimension.
    SCAN = "tm_tensor.scan":
        signature("(inputs: shaped*, outputs: shaped*) {dimension: i64, inclusive: bool} -> (results: tensor*) regions(region)")
        .format("`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict `ins` `(` $inputs `:` type($inputs) `)`
                 `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?")
        .traits(REGION).reads("inputs").reads("outputs").writes("outputs").effects(effects).verify(verify::scan);
    /// Combines slices of its first input into the output, at the indices in its second.
    SCATTER = "tm_tensor.scatter":
        signature(r#"(inputs: shaped*, outputs: shaped*) {dimension_map: i64_array, unique_indices: bool = "true"}
                     -> (results: tensor*) regions(region)"#)
        .format("attr-dict `unique_indices` `(` $unique_indices `)` (`ins` `(` $inputs^ `:` type($inputs) `)`)?
                 `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?")
        .traits(REGION).reads("inputs").reads("outputs").writes("outputs").effects(effects).verify(verify::scatter);
    /// Sorts its outputs together along a dimension. Its region says whether two neighbours are in order.
    SORT = "tm_tensor.sort": signature("(inputs: any*, outputs: shaped*) {dimension: i64} -> (results: tensor*) regions(region)")
        .format("attr-dict `dimension` `(` $dimension `)` (`ins` `(` $inputs^ `:` type($inputs) `)`)?
                 `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?")
        .traits(REGION).reads("outputs").writes("outputs").effects(effects).verify(verify::sort);
    /// Gives a value to the op around it.
    YIELD = "tm_tensor.yield": signature("(values: any*)").format("attr-dict ($values^ `:` type($values))?")
        .traits(Traits::PURE | Traits::TERMINATOR | Traits::YIELDS).inside(&[SCAN, SCATTER, SORT][..]);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("tm_tensor")
        .lazy()
        .ops(definitions().into_iter().map(|def| def.lazily(execute::attach)))
        .type_constraint("shaped", "ranked tensor or memref", |cx, ty| {
            matches!(ty.kind(cx), TypeKind::Tensor { shape: Some(_), .. } | TypeKind::MemRef { shape: Some(_), .. })
        })
}

fn effects(body: &Body, op: OpId) -> Traits {
    let is_memref = |&operand| body.ty(operand).is_memref(body.cx());
    if body.operands(op).iter().any(is_memref) { Traits::READS | Traits::WRITES } else { Traits::NO_EFFECT }
}
