//! Sorts ops by how tensors pass through them.

use spirula::interfaces::transfers;
use spirula::{Body, OpId, Traits, Value, View};
use spirula_scf as scf;

use crate::{Bufferizable, Bufferize, built_in};

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Plain(Bufferizable),
    /// A loop whose initial values, arguments, yielded values and results go together one to one.
    Loop,
    /// `scf.forall`
    Forall,
    /// An op that runs at most one of its regions, once, and gives what that yields.
    Choice,
    /// A branch, or any other op that passes values to blocks. Each receiver owns its buffer.
    Passing,
    /// The terminator of a region of one of the above.
    Yield,
    Call,
    Return,
    /// It stays on tensors.
    Unknown,
}

pub(crate) fn role(view: View, op: OpId, options: &Bufferize) -> Role {
    let (def, kind) = (view.def(op), view.kind(op));
    if def.has(Traits::TERMINATOR) && !def.has(Traits::RETURNS) && view.edges(op).is_empty() {
        let owner = view.parent_op(op).map(|owner| role(view, owner, options));
        return if let Some(Role::Loop | Role::Forall | Role::Choice | Role::Passing) = owner {
            Role::Yield
        } else {
            Role::Unknown
        };
    }
    // All that define the arguments of blocks must agree, as must a parallel insertion and its loop.
    let dialect = match kind {
        _ if !view.edges(op).is_empty() => "cf",
        spirula_tensor::PARALLEL_INSERT_SLICE => "scf",
        _ => def.name().split('.').next().unwrap_or_default(),
    };
    let has_boundaries = options.function_boundaries.is_some();
    let is_in_func = || view.owner().is_some_and(|(outer, function)| outer.kind(function) == spirula_func::FUNC);
    match kind {
        spirula_func::CALL if has_boundaries => Role::Call,
        spirula_func::RETURN if has_boundaries && is_in_func() => Role::Return,
        _ if !options.includes(dialect) => Role::Unknown,
        _ if let Some(interface) = def.interface().copied().or_else(|| built_in::interface(&view, op)) => {
            Role::Plain(interface)
        }
        scf::FOR | spirula_affine::FOR => Role::Loop,
        scf::FORALL => Role::Forall,
        spirula_vector::MASK => Role::Choice,
        _ if !view.edges(op).is_empty() => {
            if view.operands(op).iter().any(|&value| view.ty(value).is_tensor(view.cx())) {
                Role::Unknown
            } else {
                Role::Passing
            }
        }
        _ if view.regions(op).is_empty() || transfers(view, op, op).is_none() => Role::Unknown,
        _ if is_choice(view, op) => Role::Choice,
        _ => Role::Passing,
    }
}

/// Whether a [region branch](spirula::OpDef::region_branch) only picks a region, which yields all its results.
pub(crate) fn is_choice(view: View, op: OpId) -> bool {
    let gives_results = |end: OpId| {
        let ways = transfers(view, op, end).unwrap_or_default();
        ways.iter().all(|way| way.region().is_none()) && view.operands(end).len() == view.results(op).len()
    };
    let passes_nothing =
        transfers(view, op, op).is_some_and(|ways| ways.iter().all(|way| way.values(&view, op, op).is_empty()));
    passes_nothing && exits(&view, op).into_iter().all(gives_results)
}

/// The terminators that leave the regions of an op.
pub(crate) fn exits(body: &Body, op: OpId) -> Vec<OpId> {
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    blocks
        .filter_map(|block| body.terminator(block))
        .filter(|&end| body.edges(end).is_empty() && body.has(end, Traits::YIELDS))
        .collect()
}

/// A tensor that a [`Role::Loop`] or a [`Role::Forall`] carries.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    /// The index of its result, and of the operand of the terminator.
    pub(crate) index: usize,
    /// The index of the operand that it starts as.
    pub(crate) operand: usize,
    pub(crate) argument: Value,
}

/// Those whose result is still a tensor. The initial values are the last operands, and arrive in the last arguments.
pub(crate) fn carried(body: &Body, op: OpId) -> Vec<Carried> {
    let (count, operands) = (body.results(op).len(), body.operands(op).len());
    let args = body.entry(body.regions(op)[0]).map_or(&[][..], |block| body.args(block));
    let tensors = (0..count).filter(|&index| body.ty(body.result(op, index)).is_tensor(body.cx()));
    tensors
        .map(|index| Carried { index, operand: operands - count + index, argument: args[args.len() - count + index] })
        .collect()
}

/// The tensors among an op's operands and the values that it passes along its edges, each with its index among those.
pub(crate) fn tensor_inputs(body: &Body, op: OpId) -> Vec<(usize, Value)> {
    body.inputs(op).enumerate().filter(|&(_, value)| body.ty(value).is_tensor(body.cx())).collect()
}

pub(crate) fn tensor_results(body: &Body, op: OpId) -> Vec<Value> {
    body.results(op).filter(|&value| body.ty(value).is_tensor(body.cx())).collect()
}
