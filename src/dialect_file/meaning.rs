//! The meaning of an op: a term over other ops, from which folding, the interpreter and the rule checker follow.
//!
//! A meaning is kept as a rule that rewrites the op to that term. Whoever needs to know what the op computes expands it,
//! in a copy of the IR, until only ops with no meaning are left. `pack` and `unpack` expand to casts between a value and
//! the parts that its type [holds](crate::ParametricDef::holds).

use std::borrow::Cow;

use super::clause::{Clause, lone_op};
use crate::eval::{Datum, Inputs, Stop, run_block};
use crate::verify::{Level, verify};
use crate::{Body, Error, ErrorKind, Module, NewOp, OpDef, OpId, Point, Result, Rewriter, Traits, View, builtin};

/// How many times a meaning may lead to another.
const MAX_DEPTH: usize = 256;

/// How many ops one body may grow by, and how many may run to fold one op.
const MAX_GROWTH: usize = 1 << 20;
const FOLDING_STEPS: u64 = 100_000;

/// The interface of an op that has a meaning.
struct Meaning(Clause);

pub(crate) fn has_meaning(def: &OpDef) -> bool {
    def.interface::<Meaning>().is_some()
}

pub(super) fn attach(def: OpDef, clause: Clause) -> OpDef {
    let def = def.with(Meaning(clause));
    if def.has(Traits::NO_EFFECT) && !def.can_evaluate() { def.evaluate(evaluate) } else { def }
}

impl Rewriter<'_> {
    /// Replaces each op that has a meaning in its [dialect's file](crate::Dialect::from_text) by that term, until none is
    /// left in this body or those inside it.
    pub fn expand_meanings(&mut self) -> Result<()> {
        let most_ops = self.op_count() + MAX_GROWTH;
        for depth in 0.. {
            let ops = Vec::from_iter(self.walk().filter(|&op| has_meaning(self.def(op))));
            if ops.is_empty() {
                break;
            }
            // The ops in a region go first, since the meaning of the op around them may copy or erase it.
            for &op in ops.iter().rev() {
                if depth == MAX_DEPTH || self.op_count() > most_ops {
                    let why =
                        format!("has a meaning that nests more than {MAX_DEPTH} deep or has over {MAX_GROWTH} ops");
                    return Err(self.error(op, why).classify(ErrorKind::Limit));
                }
                expand(self, op)?;
            }
        }
        self.isolated_ops().into_iter().try_for_each(|op| self.enter(op, |inner| inner.expand_meanings()))
    }
}

fn expand(rw: &mut Rewriter, op: OpId) -> Result<()> {
    let def = rw.cx().op_def(rw.kind(op)).expect("an op with a meaning is registered");
    let Some(Meaning(clause)) = def.interface() else { return Ok(()) };
    clause.rewrite(rw, op)
}

/// The module with all meanings expanded, which is the module itself if its context has none.
pub(crate) fn expanded(module: &Module) -> Result<Cow<'_, Module>> {
    if module.cx().dialects().iter().all(|dialect| dialect.rule_files.is_empty()) {
        return Ok(Cow::Borrowed(module));
    }
    let mut copy = module.clone();
    copy.edit(|rw| rw.expand_meanings())?;
    copy.verify().map_err(|error| Error::new("the meaning of an op gives invalid IR").and(error))?;
    Ok(Cow::Owned(copy))
}

/// Runs the meaning of an op that has no regions.
fn evaluate(inputs: &Inputs<'_>) -> Result<Vec<Datum>, Stop> {
    let cx = inputs.cx();
    if cx.op_def(inputs.kind()).is_none_or(|def| !def.compiled(cx).regions.is_empty()) {
        return Err(Stop::Unknown);
    }
    let (mut body, op) = lone_op(cx, inputs.kind(), inputs.operand_types(), inputs.attrs(), inputs.result_types());
    let end = add_user(&mut body, op);
    Rewriter::new(cx, &mut body).expand_meanings().map_err(|_| Stop::Unknown)?;
    // The ops' own `evaluate` hooks rely on being given valid ops.
    verify(View::new(&body), Level::Typed).map_err(|_| Stop::Unknown)?;
    run_block(View::new(&body), inputs.operands().to_vec(), end, inputs.index_width(), FOLDING_STEPS)
}

/// Adds an op that uses the results of `op`, and so names what takes their place.
fn add_user(body: &mut Body, op: OpId) -> OpId {
    let results = Vec::from_iter(body.results(op));
    body.create(Point::After(op), NewOp::new(builtin::CAST).operands(&results).result(crate::Type::NONE))
}
