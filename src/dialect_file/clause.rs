//! The expressions in a dialect's declarations, and how its hooks run them.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use crate::drivers::{Explain, Failure};
use crate::ops::ResultTypes;
use crate::rules::machine::graph::Ir;
use crate::rules::machine::{NoMatch, Scratch};
use crate::rules::program::Rule;
use crate::rules::term::Term;
use crate::{Attr, Body, Context, Mnemonic, NewOp, OpId, OpKind, Param, Point, Result, Rewriter, Type, View};

/// How deeply clauses may run inside each other, as they do when one builds an op whose type another infers.
const MAX_DEPTH: usize = 16;

/// What a clause is about, which decides the names that it can use. An index is that of a token of the file.
pub(super) enum ClauseKind {
    OpCondition(OpKind),
    Inference(OpKind),
    Meaning(OpKind),
    ParamCondition(Owner),
    Holds(Owner),
    /// It has the names of one or two types.
    Constraint(Vec<usize>),
    /// It has the name of one type.
    TypeFunction(usize),
}

/// The type or the attribute that a clause belongs to.
#[derive(Clone)]
pub(super) struct Owner {
    pub name: String,
    pub is_type: bool,
    pub params: Vec<String>,
    pub ends_in_list: bool,
}

impl Owner {
    fn instance(&self, cx: &Context, params: &[Param]) -> Term {
        let mnemonic = Mnemonic::named(&self.name);
        if self.is_type {
            Term::Type(cx.dialect_type(mnemonic, params))
        } else {
            Term::Attr(cx.dialect_attr(mnemonic, params))
        }
    }
}

/// An expression of a dialect file. It is compiled to a rule when the dialect is registered.
#[derive(Clone, Default)]
pub(super) struct Clause(pub Arc<OnceLock<Arc<Rule>>>);

impl Clause {
    pub(super) fn holds_for_op(&self, view: View, op: OpId) -> bool {
        self.holds(view, Term::Op(op))
    }

    pub(super) fn holds_for_params(&self, cx: &Context, owner: &Owner, params: &[Param]) -> bool {
        self.holds(View::new(&Body::new(cx)), owner.instance(cx, params))
    }

    pub(super) fn holds_for_types(&self, cx: &Context, types: &[Type]) -> bool {
        let types = Vec::from_iter(types.iter().map(|&ty| cx.type_attr(ty)));
        self.holds(View::new(&Body::new(cx)), Term::Attr(cx.array_attr(&types)))
    }

    /// The answer of a type function.
    pub(super) fn type_for(&self, cx: &Context, ty: Type) -> Option<Type> {
        match self.types(View::new(&Body::new(cx)), Term::Type(ty)).ok()?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub(super) fn held_types(&self, cx: &Context, owner: &Owner, params: &[Param]) -> Option<Vec<Type>> {
        self.types(View::new(&Body::new(cx)), owner.instance(cx, params)).ok().map(ResultTypes::into_vec)
    }

    /// The result types of an op of this kind with such operands and attributes.
    pub(super) fn infer(
        &self,
        cx: &Context,
        kind: OpKind,
        operands: &[Type],
        attrs: Attr,
    ) -> Result<ResultTypes, String> {
        let (body, op) = lone_op(cx, kind, operands, attrs, &[]);
        self.types(View::new(&body), Term::Op(op)).map_err(|why| format!("has no result type: {why}"))
    }

    /// Replaces `op` by the clause's term.
    pub(super) fn rewrite(&self, rw: &mut Rewriter, op: OpId) -> Result<()> {
        let rule = self.0.get().expect("no IR exists before its context does");
        rule.rewrite(rw, op, Explain::Yes).map_err(|failure| match failure {
            Failure::Refused(why) => rw.error(op, format_args!("has no meaning here: {why}")),
            Failure::Fatal(error) => error,
        })
    }

    fn holds(&self, view: View, subject: Term) -> bool {
        // While the dialect is being registered, only the defaults of its attributes are read, and `link` checks those.
        let Some(rule) = self.0.get() else { return true };
        let graph = Ir { view, converter: None };
        nested(|scratch| rule.matches(&graph, subject, Explain::No, scratch).map(drop)).is_ok()
    }

    /// The type or the list of types that the clause gives.
    fn types(&self, view: View, subject: Term) -> Result<ResultTypes, String> {
        let rule = self.0.get().ok_or("its dialect is not registered yet")?;
        let graph = Ir { view, converter: None };
        let types = nested(|scratch| {
            rule.matches(&graph, subject, Explain::Yes, scratch)?.result(|machine, result| {
                let types = machine.types_in(&result)?;
                Some(ResultTypes::from_slice(&machine.scratch.types(types)))
            })
        });
        types.map_err(|why| why.to_string().trim_start_matches(crate::drivers::UNBUILDABLE).into())
    }
}

/// Runs a clause, unless too many are running already.
fn nested<T>(run: impl FnOnce(&mut Scratch) -> Result<T, NoMatch>) -> Result<T, NoMatch> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

    /// Restores the depth, also when a native panics.
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }

    let outer = Restore(DEPTH.get());
    if outer.0 == MAX_DEPTH {
        return Err(NoMatch::OverLimit);
    }
    DEPTH.set(outer.0 + 1);
    Scratch::with(run)
}

/// A body that holds one op, whose operands are the arguments of its block.
pub(super) fn lone_op(cx: &Context, kind: OpKind, operands: &[Type], attrs: Attr, results: &[Type]) -> (Body, OpId) {
    let mut body = Body::new(cx);
    let block = body.append_block(body.root(), operands);
    let op = NewOp::new(kind).operands(body.args(block)).attrs(attrs).results(results);
    let op = body.create(Point::End(block), op);
    (body, op)
}
