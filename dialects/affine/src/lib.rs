//! MLIR's `affine` dialect: loops, branches and accesses whose indices are affine maps of values.
//!
//! [`Applied`] is a map with its operands, and [`build`] has the builders.

mod applied;
mod bounds;
pub mod build;
mod evaluate;
mod execute;
mod loops;
mod parse;
mod print;
mod scope;
mod verify;

pub use applied::Applied;
pub use evaluate::{basis, is_disjoint};
pub use loops::{Dimension, Reduction, dimensions, reductions};
pub use scope::{Role, role};
use spirula::{Attr, AttrKind, Dialect, OpDef, Traits};
pub use verify::check_roles_after_lowering;

const NESTS: Traits = Traits::RECURSIVE_EFFECTS.union(Traits::SINGLE_BLOCK);
const OF_MAP: &str = "(operands: index*) {map: affine_map} -> (result: index)";

spirula::ops! {
    fn definitions;
    /// The one result of a map.
    APPLY = "affine.apply": of_map().verify(verify::apply).evaluate(|inputs| evaluate::of_map(inputs, i64::min))
        .inline_if(scope::is_outside_affine_loops);
    /// The least result of a map.
    MIN = "affine.min": of_map().verify(verify::extremum).evaluate(|inputs| evaluate::of_map(inputs, i64::min));
    /// The greatest result of a map.
    MAX = "affine.max": of_map().verify(verify::extremum).evaluate(|inputs| evaluate::of_map(inputs, i64::max));
    /// Splits an index into one for each dimension of a shape, whose first size may be left out.
    DELINEARIZE_INDEX = "affine.delinearize_index":
        signature("(linear_index: index, dynamic_basis: index*) {static_basis: i64_array} -> (multi_index: index*)")
        .syntax(parse::delinearize, print::delinearize).traits(Traits::NO_EFFECT).effects(evaluate::delinearize_effects)
        .verify(verify::delinearize).evaluate(evaluate::delinearize);
    /// The row-major position of an element in a shape, whose first size may be left out.
    LINEARIZE_INDEX = "affine.linearize_index":
        signature(r#"(multi_index: index*, dynamic_basis: index*) {static_basis: i64_array, disjoint: flag = "false"}
                     -> (linear_index: index)"#)
        .syntax(parse::linearize, print::linearize).traits(Traits::PURE)
        .verify(verify::linearize).evaluate(evaluate::linearize);
    /// Runs its body from the greatest lower bound, in steps, up to the least upper bound, carrying values along.
    FOR = "affine.for":
        signature("(lowerBoundOperands: index*, upperBoundOperands: index*, inits: any*)
                   {lowerBoundMap: affine_map, upperBoundMap: affine_map, step: index} -> (results: any*) regions(region)")
        .nest().traits(Traits::LOOP).syntax(parse::for_loop, print::for_loop).scoped(verify::for_loop)
        .region_branch(loops::for_transfers).execute(execute::for_loop);
    /// Runs its first region if a point is in a set, and else its second, which may be empty if there are no results.
    IF = "affine.if": signature("(operands: index*) {condition: affine_set} -> (results: any*) regions(thenRegion, elseRegion)")
        .nest().syntax(parse::branch, print::branch).scoped(verify::branch)
        .region_branch(loops::if_transfers).execute(execute::branch);
    /// Runs its body, in any order, for each point of a grid, and reduces what the runs give.
    PARALLEL = "affine.parallel":
        signature("(mapOperands: index*) {reductions: array, lowerBoundsMap: affine_map, lowerBoundsGroups: typed,
                   upperBoundsMap: affine_map, upperBoundsGroups: typed, steps: array} -> (results: any*) regions(region)")
        .nest().traits(Traits::LOOP).syntax(parse::parallel, print::parallel).scoped(verify::parallel)
        .execute(execute::parallel);
    /// Ends a region, and gives values to the op around it.
    YIELD = "affine.yield": signature("(values: any*)").format("attr-dict ($values^ `:` type($values))?")
        .traits(Traits::TERMINATOR | Traits::YIELDS | Traits::PURE).inside(&[FOR, IF, PARALLEL]);
    /// Reads an element.
    LOAD = "affine.load":
        signature("(memref: T, indices: index*) {map: affine_map} -> (result: element(T)) where T: ranked_memref")
        .syntax(|p, op| parse::access(p, op, LOAD), print::access).reads("memref").scoped(verify::access)
        .execute(execute::load);
    /// Writes an element.
    STORE = "affine.store":
        signature("(value: element(T), memref: T, indices: index*) {map: affine_map} where T: ranked_memref")
        .syntax(|p, op| parse::access(p, op, STORE), print::access).writes("memref").scoped(verify::access)
        .execute(execute::store);
    /// Reads a vector of the elements from some place on.
    VECTOR_LOAD = "affine.vector_load":
        signature("(memref: ranked_memref, indices: index*) {map: affine_map} -> (result: vector)")
        .syntax(|p, op| parse::access(p, op, VECTOR_LOAD), print::access).reads("memref").scoped(verify::vector_access)
        .execute(execute::vector_access);
    /// Writes a vector to the elements from some place on.
    VECTOR_STORE = "affine.vector_store":
        signature("(value: vector, memref: ranked_memref, indices: index*) {map: affine_map}")
        .syntax(|p, op| parse::access(p, op, VECTOR_STORE), print::access).writes("memref").scoped(verify::vector_access)
        .execute(execute::vector_access);
    /// Hints that an element will be needed soon.
    PREFETCH = "affine.prefetch":
        signature("(memref: ranked_memref, indices: index*) {isWrite: bool, localityHint: i32, isDataCache: bool, map: affine_map}")
        .syntax(parse::prefetch, print::prefetch).writes("memref").scoped(verify::prefetch)
        .execute(|_| execute::DONE);
    /// Starts to copy elements from one buffer to another, and notes in a tag when that is done.
    DMA_START = "affine.dma_start": signature("(operands: any*)")
        .syntax(|p, op| parse::dma(p, op, DMA_START), print::dma).scoped(verify::dma).execute(execute::dma_start);
    /// Waits for the copy that a tag stands for.
    DMA_WAIT = "affine.dma_wait": signature("(operands: any*)")
        .syntax(|p, op| parse::dma(p, op, DMA_WAIT), print::dma).scoped(verify::dma).execute(|_| execute::DONE);
}

/// The dialect, for [`Context::new`](spirula::Context::new). Its ops fold to constants of `arith`.
pub fn dialect() -> Dialect {
    Dialect::new("affine")
        .lazy()
        .ops(definitions())
        .constants(spirula_arith::constant_op)
        .attr_constraint("affine_set", "integer set attribute", |cx, attr| {
            matches!(attr.kind(cx), AttrKind::IntegerSet(..))
        })
        .attr_constraint("flag", "unit or bool attribute", |_, attr| {
            [Attr::UNIT, Attr::TRUE, Attr::FALSE].contains(&attr)
        })
}

/// What the declarations above have in common.
trait AffineOp: Into<OpDef> {
    fn of_map(self) -> OpDef {
        let def = self.into().signature(OF_MAP).syntax(parse::of_map, print::of_map);
        def.traits(Traits::NO_EFFECT).effects(evaluate::map_effects)
    }

    fn nest(self) -> OpDef {
        self.into().traits(NESTS).implicit_terminator(YIELD).effects(loops::effects)
    }

    /// For an op whose maps may take only valid dimensions and symbols. `check` verifies all else.
    fn scoped(self, check: fn(spirula::View, spirula::OpId) -> spirula::Result<()>) -> OpDef {
        let verify = move |view: spirula::View, op| check(view, op).and_then(|()| verify::roles(view, op));
        self.into().verify(verify).inline_if(scope::is_at_top_level).with(spirula::interfaces::ScopedOperands)
    }
}

impl AffineOp for OpDef {}
