//! Which values may stand for the dimensions and the symbols of a map.
//!
//! A *scope* is the body of a function or of a `gpu.launch`. What is defined at its top level, or outside it, is fixed
//! while its loops run.

use spirula::shape::Index;
use spirula::{Body, OpId, OpKind, Traits, Type, Value};
use spirula_memref as memref;

use crate::{APPLY, DELINEARIZE_INDEX, FOR, LINEARIZE_INDEX, MAX, MIN, PARALLEL};

const LAUNCH: OpKind = OpKind::named("gpu.launch");
const TENSOR_DIM: OpKind = OpKind::named("tensor.dim");

/// How many values one question looks at, so that long chains of ops cost no more than short ones.
const MAX_VISITS: usize = 128;

/// What a value may stand for in the maps of loops, branches and accesses. Each role allows those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Role {
    /// A symbol or a dimension: it is fixed in its scope, or computed from such values by pure ops.
    Symbol,
    /// A dimension: it is an affine function of symbols and of the induction variables of affine loops.
    Dimension,
    /// Neither.
    Other,
}

/// The role of an `index` value where `user` stands, or else where it is defined. It is `None` if finding out would take
/// a search through more than 128 values.
pub fn role(body: &Body, value: Value, user: Option<OpId>) -> Option<Role> {
    Search { body, visits_left: MAX_VISITS }.role(value, user)
}

struct Search<'a> {
    body: &'a Body,
    visits_left: usize,
}

impl Search<'_> {
    fn role(&mut self, value: Value, user: Option<OpId>) -> Option<Role> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        let body = self.body;
        if body.ty(value) != Type::INDEX {
            return Some(Role::Other);
        }
        if is_top_level(body, value) {
            return Some(Role::Symbol);
        }
        let own = match body.defining_op(value) {
            Some(op) => self.role_of_results(op)?,
            None if induction(body, value).is_some() => Role::Dimension,
            None => Role::Other,
        };
        let is_from_outside = own != Role::Symbol && user.is_some_and(|user| enters_scope(body, value, user));
        Some(if is_from_outside { Role::Symbol } else { own })
    }

    fn role_of_results(&mut self, op: OpId) -> Option<Role> {
        let body = self.body;
        let is_affine = matches!(body.kind(op), APPLY | DELINEARIZE_INDEX | LINEARIZE_INDEX);
        match body.kind(op) {
            memref::DIM | TENSOR_DIM => return self.role_of_size(op),
            MIN | MAX => {}
            _ if is_affine || body.effects(op).contains(Traits::PURE) => {}
            _ => return Some(Role::Other),
        }
        let mut weakest = Role::Symbol;
        for &operand in body.operands(op) {
            weakest = weakest.max(self.role(operand, Some(op))?);
            if weakest == Role::Other || (weakest == Role::Dimension && !is_affine) {
                return Some(Role::Other);
            }
        }
        Some(weakest)
    }

    /// The size of a memref or a tensor is a symbol if that is from the top level, or was given a symbol as its size.
    fn role_of_size(&mut self, dim: OpId) -> Option<Role> {
        let body = self.body;
        let &[mut shaped, axis] = body.operands(dim) else { return Some(Role::Other) };
        if is_top_level(body, shaped) {
            return Some(Role::Symbol);
        }
        while let Some(cast) = body.defining_op(shaped).filter(|&op| body.kind(op) == memref::CAST) {
            self.visits_left = self.visits_left.checked_sub(1)?;
            shaped = *body.operands(cast).first()?;
        }
        let axis = Index::Dynamic(axis).folded(body).as_static().and_then(|axis| usize::try_from(axis).ok());
        match axis.and_then(|axis| memref::given_size(body, shaped, axis)) {
            Some(Index::Static(_)) => Some(Role::Symbol),
            Some(Index::Dynamic(size)) if self.role(size, Some(dim))? == Role::Symbol => Some(Role::Symbol),
            _ => Some(Role::Other),
        }
    }
}

/// The op in whose region a value is defined; `None` at the top level of the body.
fn owner(body: &Body, value: Value) -> Option<OpId> {
    body.region_owner(body.block_region(body.defining_block(value)?)?)
}

fn is_top_level(body: &Body, value: Value) -> bool {
    owner(body, value).is_none_or(|op| body.kind(op) == LAUNCH)
}

fn ancestors(body: &Body, op: OpId) -> impl Iterator<Item = OpId> {
    std::iter::successors(body.parent_op(op), |&op| body.parent_op(op))
}

/// Whether a scope starts between the definition of a value and its user.
fn enters_scope(body: &Body, value: Value, user: OpId) -> bool {
    let home = owner(body, value);
    ancestors(body, user).take_while(|&op| Some(op) != home).any(|op| body.kind(op) == LAUNCH)
}

/// The affine loop whose induction variable a value is, and the number of its dimension.
pub(crate) fn induction(body: &Body, value: Value) -> Option<(OpId, usize)> {
    let ((_, index), op) = (body.as_arg(value)?, owner(body, value)?);
    (body.kind(op) == PARALLEL || (body.kind(op) == FOR && index == 0)).then_some((op, index))
}

/// The top level of an inlined function stays that only if the call is at the top level too.
pub(crate) fn is_at_top_level(body: &Body, call: OpId) -> bool {
    body.parent_op(call).is_none_or(|op| body.kind(op) == LAUNCH)
}

/// In an affine loop, an argument that the callee takes as a symbol may be an induction variable.
pub(crate) fn is_outside_affine_loops(body: &Body, call: OpId) -> bool {
    !ancestors(body, call).any(|op| matches!(body.kind(op), FOR | PARALLEL))
}
