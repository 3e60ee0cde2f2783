//! `--sccp`: sparse conditional constant propagation, on the forward dataflow solver.

use smallvec::SmallVec;

use crate::analysis::Bits;
use crate::analysis::dataflow::{Facts, Forward, Lattice, solve_forward};
use crate::drivers::Constants;
use crate::eval::{Datum, Inputs, can_fold, materialize};
use crate::interfaces::callee_of;
use crate::{Body, OpId, OpKind, Point, Result, Rewriter, Traits, Type, Value, View};

/// Replaces each value that is the same constant on all paths that can run, and erases the ops that this leaves dead.
/// It takes the body alone: what a call gives is unknown.
pub fn sccp(rw: &mut Rewriter) {
    let solution = solve_forward(&ConstantPropagation, rw.view());
    replace_constants(rw, solution.root());
}

/// The same for a body and all inside it. Constants pass into private functions, and out of any.
pub(super) fn sccp_across_functions(rw: &mut Rewriter) -> Result<()> {
    // Functions that call nothing can be solved apart, and so in parallel.
    let holds_only_symbols = rw.walk().all(|op| rw.has(op, Traits::SYMBOL) && rw.regions(op).is_empty());
    if holds_only_symbols && !has_calls(rw) {
        return rw.enter_all(&rw.isolated_ops(), sccp_across_functions).map(drop);
    }
    let solution = solve_forward(&ConstantPropagation, rw.view());
    rw.enter_all(&rw.isolated_ops(), |inner| {
        let (_, op) = inner.owner().expect("an entered body has an owner");
        let Some(facts) = solution.function(op) else { return sccp_across_functions(inner) };
        replace_constants(inner, facts);
        inner.enter_all(&inner.isolated_ops(), sccp_across_functions).map(drop)
    })?;
    replace_constants(rw, solution.root());
    Ok(())
}

/// Whether a body directly inside this one has a call.
fn has_calls(body: &Body) -> bool {
    let mut bodies = body.isolated_ops().into_iter().filter_map(|op| body.inner(op));
    bodies.any(|body| body.walk().any(|op| callee_of(View::new(body), op).is_some()))
}

fn replace_constants(rw: &mut Rewriter, facts: &Facts<Fact>) {
    let mut values: Vec<Value> = rw.placed_blocks().flat_map(|(block, _)| rw.args(block)).copied().collect();
    let may_fold = |&op: &OpId| !rw.has(op, Traits::CONSTANT) && !rw.is_verbatim(op);
    values.extend(rw.walk().filter(may_fold).flat_map(|op| rw.results(op)));
    let mut constants = Constants::default();
    for value in values {
        let Some(Fact::Constant(known)) = facts.get(value) else { continue };
        let Some(block) = rw.defining_block(value) else { continue };
        let def = rw.defining_op(value);
        if rw.has_uses(value) {
            let (loc, ty) = (rw.value_loc(value), rw.ty(value));
            rw.at(def.map_or(Point::Start(block), Point::Before)).located(loc);
            let Some(constant) = materialize(rw, known.spelled_by, &known.datum, ty) else { continue };
            rw.replace_uses(value, constant);
            let built = rw.defining_op(constant).expect("a constant was just built");
            constants.merge(rw, built);
        }
        if let Some(op) = def.filter(|&op| rw.is_dead(op)) {
            rw.erase(op);
        }
    }
}

#[derive(Clone, PartialEq)]
enum Fact {
    Constant(Box<Constant>),
    Varying,
}

#[derive(Clone, PartialEq)]
struct Constant {
    datum: Datum,
    /// An op whose dialect has a constant op for the datum.
    spelled_by: OpKind,
}

impl Lattice for Fact {
    fn join(&self, other: &Self) -> Self {
        match (self, other) {
            (Fact::Constant(a), Fact::Constant(b)) if a.datum == b.datum => self.clone(),
            _ => Fact::Varying,
        }
    }
}

struct ConstantPropagation;

impl Forward for ConstantPropagation {
    type Fact = Fact;

    fn unknown(&self, _: View, _: Value) -> Fact {
        Fact::Varying
    }

    fn transfer(&self, view: View, op: OpId, index: usize, operands: &[&Fact]) -> Option<Fact> {
        if let &[condition, if_true, if_false] = operands
            && view.def(op).interface() == Some(&Bits::Select)
            && can_fold(view, op)
        {
            match self.constant(condition).and_then(|condition| condition.as_bool()) {
                Some(holds) => return Some(if holds { if_true } else { if_false }.clone()),
                None if *condition == Fact::Varying => return Some(if_true.join(if_false)),
                None => {}
            }
        }
        if operands.iter().any(|fact| matches!(fact, Fact::Varying))
            || !view.regions(op).is_empty()
            || !can_fold(view, op)
        {
            return None;
        }
        let operands: SmallVec<[Datum; 3]> = operands.iter().filter_map(|fact| self.constant(fact)).collect();
        let inputs: SmallVec<[Type; 4]> = view.operands(op).iter().map(|&value| view.ty(value)).collect();
        let outputs: SmallVec<[Type; 4]> = view.results(op).map(|value| view.ty(value)).collect();
        let results = Inputs::new(view.cx(), view.kind(op), view.attrs(op), &inputs, &outputs, &operands).evaluate();
        let datum = results.ok()?.into_iter().nth(index)?;
        Some(Fact::Constant(Box::new(Constant { datum, spelled_by: view.kind(op) })))
    }

    fn constant(&self, fact: &Fact) -> Option<Datum> {
        match fact {
            Fact::Constant(known) => Some(known.datum.clone()),
            Fact::Varying => None,
        }
    }
}
