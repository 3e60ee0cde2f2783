//! Which ops may be left when a conversion is done.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::TypeConverter;
use crate::{Match, OpId, OpKind, Refusal, View};

type Check = Arc<dyn Fn(View, OpId) -> Match + Send + Sync>;
type Decide = dyn Fn(View, OpId) -> Legality + Send + Sync;

#[derive(Clone)]
enum Rule {
    Legal,
    Illegal,
    Dynamic(Check),
    Decide(Arc<Decide>),
}

pub(crate) enum Legality {
    Legal,
    /// With the reason of a dynamic check.
    Illegal(Option<Refusal>),
    Unknown,
}

/// Says which ops are legal. The default says nothing of any. What is said of an op counts over what is said of its
/// dialect.
#[derive(Clone, Default)]
pub struct Target {
    ops: FxHashMap<OpKind, Rule>,
    dialects: Vec<(&'static str, Rule)>,
    others: Option<Rule>,
    types: Option<TypeConverter>,
}

impl Target {
    fn op(mut self, kind: OpKind, rule: Rule) -> Self {
        self.ops.insert(kind, rule);
        self
    }

    fn dialect(mut self, name: &'static str, rule: Rule) -> Self {
        self.dialects.insert(0, (name, rule));
        self
    }

    /// Ops of this kind may stay.
    pub fn legal(self, kind: OpKind) -> Self {
        self.op(kind, Rule::Legal)
    }

    /// Ops of this kind must go.
    pub fn illegal(self, kind: OpKind) -> Self {
        self.op(kind, Rule::Illegal)
    }

    /// An op of this kind may stay unless `check` refuses it. A failure shows the reason.
    pub fn legal_if(self, kind: OpKind, check: impl Fn(View, OpId) -> Match + Send + Sync + 'static) -> Self {
        self.op(kind, Rule::Dynamic(Arc::new(check)))
    }

    /// This dialect's ops may stay.
    pub fn legal_dialect(self, name: &'static str) -> Self {
        self.dialect(name, Rule::Legal)
    }

    /// This dialect's ops must go.
    pub fn illegal_dialect(self, name: &'static str) -> Self {
        self.dialect(name, Rule::Illegal)
    }

    /// An op of which nothing else is said may stay unless `check` refuses it.
    pub fn others_legal_if(self, check: impl Fn(View, OpId) -> Match + Send + Sync + 'static) -> Self {
        Self { others: Some(Rule::Dynamic(Arc::new(check))), ..self }
    }

    /// Has `decide` say whether an op of which nothing else is said is legal.
    pub(crate) fn deciding(self, decide: impl Fn(View, OpId) -> Legality + Send + Sync + 'static) -> Self {
        Self { others: Some(Rule::Decide(Arc::new(decide))), ..self }
    }

    /// Whatever else is said of an op, it must go if it has a type that `types` changes.
    pub fn legal_types(self, types: TypeConverter) -> Self {
        Self { types: Some(types), ..self }
    }

    pub(super) fn legality(&self, view: View, op: OpId) -> Legality {
        if let Some(Err(why)) = self.types.as_ref().map(|types| types.check(view, op)) {
            return Legality::Illegal(Some(why));
        }
        let of_dialect = || {
            let name = view.def(op).name();
            let is_its = |dialect: &str| name.strip_prefix(dialect).is_some_and(|rest| rest.starts_with('.'));
            self.dialects.iter().find(|entry| is_its(entry.0)).map(|entry| &entry.1)
        };
        match self.ops.get(&view.kind(op)).or_else(of_dialect).or(self.others.as_ref()) {
            None => Legality::Unknown,
            Some(Rule::Legal) => Legality::Legal,
            Some(Rule::Illegal) => Legality::Illegal(None),
            Some(Rule::Decide(decide)) => decide(view, op),
            Some(Rule::Dynamic(check)) => {
                check(view, op).map_or_else(|why| Legality::Illegal(Some(why)), |()| Legality::Legal)
            }
        }
    }
}
