//! `--sccp`: sparse conditional constant propagation, on the forward dataflow solver.

use smallvec::SmallVec;

use crate::analysis::Bits;
use crate::analysis::dataflow::{Facts, Forward, Lattice, solve_forward};
use crate::drivers::Constants;
use crate::eval::{Datum, Inputs, can_fold, materialize};
use crate::interfaces::callee_of;
use crate::{Body, OpId, OpKind, Point, Result, Rewriter, Traits, Type, Value, View};

/// Replaces each value that is the same constant on all paths that can run, and erases the ops that this leaves dead.
///
/// It edits this body alone. In a function, what a call gives is unknown. In a module, calls are followed into its
/// functions, which stay as they are; `--sccp` edits those too.
pub fn sccp(rw: &mut Rewriter) {
    let solution = solve_forward(&ConstantPropagation, rw.view());
    apply_facts(rw, solution.root());
}

/// The same for a body and all inside it. Constants pass into private functions, and out of any.
pub(super) fn sccp_across_functions(rw: &mut Rewriter) -> Result<()> {
    propagate(&ConstantPropagation, rw, &|rw, facts| {
        apply_facts(rw, facts);
        Ok(())
    })
}

fn apply_facts(rw: &mut Rewriter, facts: &Facts<Fact>) {
    replace_constants(rw, |_, value| match facts.get(value)? {
        Fact::Constant(known) => Some((known.datum.clone(), known.spelled_by)),
        Fact::Varying => None,
    });
}

type Edit<'a, F> = &'a (dyn Fn(&mut Rewriter, &Facts<F>) -> Result<()> + Sync);

/// Solves an analysis across the calls in a body, and lets `edit` use the facts about it and about each body inside it.
pub(super) fn propagate<A>(analysis: &A, rw: &mut Rewriter, edit: Edit<A::Fact>) -> Result<()>
where
    A: Forward<Fact: Sync> + Sync,
{
    let apart = |inner: &mut Rewriter| propagate(analysis, inner, edit);
    // Functions that call nothing can be solved apart, and so in parallel.
    let holds_only_symbols = rw.walk().all(|op| rw.has(op, Traits::SYMBOL) && rw.regions(op).is_empty());
    if holds_only_symbols && !has_calls(rw) {
        return rw.enter_all(&rw.isolated_ops(), apart).map(drop);
    }
    let solution = solve_forward(analysis, rw.view());
    rw.enter_all(&rw.isolated_ops(), |inner| {
        let (_, op) = inner.owner().expect("an entered body has an owner");
        let Some(facts) = solution.function(op) else { return apart(inner) };
        edit(inner, facts)?;
        inner.enter_all(&inner.isolated_ops(), apart).map(drop)
    })?;
    edit(rw, solution.root())
}

/// Whether a body directly inside this one has a call.
fn has_calls(body: &Body) -> bool {
    let mut bodies = body.isolated_ops().into_iter().filter_map(|op| body.inner(op));
    bodies.any(|body| body.walk().any(|op| callee_of(View::new(body), op).is_some()))
}

/// Replaces each value for which `known` gives a constant, and an op whose dialect can spell that.
pub(super) fn replace_constants(rw: &mut Rewriter, known: impl Fn(&Body, Value) -> Option<(Datum, OpKind)>) {
    let mut values: Vec<Value> = rw.placed_blocks().flat_map(|(block, _)| rw.args(block)).copied().collect();
    let may_fold = |&op: &OpId| !rw.has(op, Traits::CONSTANT) && !rw.is_verbatim(op);
    values.extend(rw.walk().filter(may_fold).flat_map(|op| rw.results(op)));
    let mut constants = Constants::default();
    for value in values {
        let Some(block) = rw.defining_block(value) else { continue };
        let Some((datum, spelled_by)) = known(rw, value) else { continue };
        let def = rw.defining_op(value);
        if rw.has_uses(value) {
            let (loc, ty) = (rw.value_loc(value), rw.ty(value));
            rw.at(def.map_or(Point::Start(block), Point::Before)).located(loc);
            let Some(constant) = materialize(rw, spelled_by, &datum, ty) else { continue };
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

impl Fact {
    fn computed_by(view: View, op: OpId, datum: Datum) -> Self {
        Fact::Constant(Box::new(Constant { datum, spelled_by: view.kind(op) }))
    }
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

    const IGNORES_CONTROL: bool = true;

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
        Some(Fact::computed_by(view, op, self.evaluate(view, op, operands)?.into_iter().nth(index)?))
    }

    fn transfer_all(&self, view: View, op: OpId, operands: &[&Fact], add: &mut dyn FnMut(Option<Fact>)) {
        let count = view.results(op).len();
        if count == 1 {
            return add(self.transfer(view, op, 0, operands));
        }
        let mut results = (count > 0).then(|| self.evaluate(view, op, operands)).flatten().into_iter().flatten();
        for _ in 0..count {
            add(results.next().map(|datum| Fact::computed_by(view, op, datum)));
        }
    }

    fn constant(&self, fact: &Fact) -> Option<Datum> {
        match fact {
            Fact::Constant(known) => Some(known.datum.clone()),
            Fact::Varying => None,
        }
    }
}

impl ConstantPropagation {
    /// The results of an op whose operands are all constants.
    fn evaluate(&self, view: View, op: OpId, operands: &[&Fact]) -> Option<Vec<Datum>> {
        let varies = operands.iter().any(|fact| matches!(fact, Fact::Varying));
        if varies || !view.regions(op).is_empty() || !can_fold(view, op) {
            return None;
        }
        let operands: SmallVec<[Datum; 3]> = operands.iter().filter_map(|fact| self.constant(fact)).collect();
        let inputs: SmallVec<[Type; 4]> = view.operands(op).iter().map(|&value| view.ty(value)).collect();
        let outputs: SmallVec<[Type; 4]> = view.results(op).map(|value| view.ty(value)).collect();
        Inputs::new(view.cx(), view.kind(op), view.attrs(op), &inputs, &outputs, &operands).evaluate().ok()
    }
}
