//! The ops that compute with lanes: products, reductions and scans.

mod evaluate;
mod kind;
mod syntax;
mod terms;
mod verify;

pub(crate) use evaluate::reduced;
pub use kind::CombiningKind;
use spirula::eval::FloatRole;
use spirula::num::Rounding;
use spirula::text::Enum;
use spirula::{Mnemonic, OpDef, ParametricDef, Traits};
pub use terms::{Reduction, Term, scan};

use crate::mask::pinned_if_masked;

/// `#vector.iterator_type<...>`, which says whether a contraction reduces a dimension.
pub(crate) const ITERATOR: Mnemonic = Mnemonic::named("vector.iterator_type");
static ITERATORS: Enum = Enum::new(&[("parallel", 0), ("reduction", 1)]);

pub(crate) fn attrs() -> [ParametricDef; 2] {
    [
        ParametricDef::new("vector.kind").template("<$enum>").cases(&kind::KEYWORDS),
        ParametricDef::new("vector.iterator_type").template("<$enum>").cases(&ITERATORS),
    ]
}

spirula::ops! {
    pub(crate) fn reducing_ops;
    /// Combines `acc` with the products of `lhs` and `rhs`, which are first extended to the type of its lanes.
    CONTRACT = "vector.contract":
        signature(r##"(lhs: ranked_vector, rhs: ranked_vector, acc: T)
                      {indexing_maps: array, iterator_types: array, kind: #vector.kind = "#vector.kind<add>"}
                      -> (result: T)"##)
        .syntax(syntax::parse_contract, syntax::print_contract).reduces().verify(verify::contract);
    /// `lhs * rhs + acc` in each lane, rounded once.
    FMA = "vector.fma": signature("(lhs: T, rhs: T, acc: T) -> (result: T) where T: float_vector")
        .format("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)").traits(Traits::PURE | Traits::ELEMENTWISE)
        .with(FloatRole::MultiplyAdd)
        .evaluate(|inputs| spirula_arith::map_fast_floats(inputs, |[a, b, c]| a.mul_add(b, c, Rounding::NearestEven)));
    /// Combines `acc` with the lanes along some dimensions.
    MULTI_REDUCTION = "vector.multi_reduction":
        signature("(source: ranked_vector, acc: T) {kind: #vector.kind, reduction_dims: i64_array} -> (dest: T)")
        .format("$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
        .reduces().verify(verify::multi_reduction);
    /// Each lane of `lhs` times each of `rhs`, which may be a scalar, combined with `acc` if that is given.
    OUTER_PRODUCT = "vector.outerproduct":
        signature(r##"(lhs: ranked_vector, rhs: any, acc: ranked_vector?) {kind: #vector.kind = "#vector.kind<add>"}
                      -> (result: ranked_vector)"##)
        .syntax(syntax::parse_outer_product, syntax::print_outer_product).reduces().verify(verify::outer_product);
    /// Combines all the lanes of a vector, and `acc` if it is given.
    REDUCTION = "vector.reduction":
        signature(r##"(vector: T, acc: element(T)?) {kind: #vector.kind, fastmath: #arith.fastmath = "#arith.fastmath<none>"}
                      -> (dest: element(T)) where T: vector"##)
        .format("$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)")
        .reduces().verify(verify::reduction);
    /// The running results of a reduction along one dimension, and the last of them.
    ///
    /// An exclusive scan starts with `initial_value`. As in MLIR, an inclusive one does not use it.
    SCAN = "vector.scan":
        signature("(source: T, initial_value: U) {kind: #vector.kind, reduction_dim: i64, inclusive: bool}
                   -> (dest: T, accumulated_value: U) where T: ranked_vector, U: vector")
        .format("$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
        .result_names(|_, _, index, name| name.push_str(["dest", "accumulated_value"][index.min(1)]))
        .traits(Traits::PURE).verify(verify::scan).evaluate(evaluate::scanned);
}

/// What the declarations above have in common.
trait Reduces: Into<OpDef> {
    fn reduces(self) -> OpDef {
        let def = self.into().traits(Traits::PURE).effects(|body, op| pinned_if_masked(body, op, Traits::PURE));
        let kind = def.kind();
        def.evaluate(move |inputs| reduced(kind, inputs, None))
    }
}

impl Reduces for OpDef {}
