//! Reads one part of an op, a value, a type or a constant.

use crate::eval::Datum;
use crate::rules::machine::Machine;
use crate::rules::parts::scalar;
use crate::rules::program::Part;
use crate::rules::term::{List, Term};
use crate::{DYNAMIC, OpId, Type, TypeKind};

/// The most lanes of a constant that a rule may list.
const MAX_LANES: usize = 1 << 16;

impl Machine<'_> {
    pub(crate) fn project(&mut self, subject: &Term, part: &Part) -> Option<Term> {
        let cx = self.cx;
        let graph = self.graph;
        Some(match (part, subject) {
            (Part::Type { original: true }, _) if let Some(Term::Value(value)) = self.value_of(subject) => {
                Term::Type(graph.ty(value))
            }
            (Part::Type { .. }, _) => Term::Type(self.type_of(subject)?),
            (Part::Scalar, _) => self.scalar_of(subject)?,
            (Part::Lanes, _) => Term::List(self.lanes_of(subject)?),
            (&Part::Attribute { key, spec, optional }, _) => {
                let found = self.attrs_of(subject)?.entries(cx).iter().find(|entry| entry.0 == key);
                let spec = spec.on(cx, || self.kind_of(subject), key);
                match found.map(|entry| entry.1).or(spec.default) {
                    Some(attr) => spec.read(cx, attr.into()),
                    None if optional => Term::None,
                    None => return None,
                }
            }
            (&Part::Parameters(constructor), _) => Term::List(self.parameters(subject, constructor)?),
            (&Part::Qualifier(qualifier), _) => self.qualifier(self.held_type(subject)?, qualifier),
            (&Part::Definition(kind), &Term::Attr(reference)) => {
                let (body, op) = graph.view().resolve(reference).filter(|&(body, op)| body.kind(op) == kind)?;
                Term::Definition(kind, body.attrs(op))
            }
            (&Part::DefiningOp(wanted), _) => {
                let Term::Value(value) = self.value_of(subject)? else { return None };
                let op = graph.defining_op(value)?;
                let is_that_result = graph.definitions(value, graph.kind(op), wanted) > 0;
                if is_that_result { Term::Op(op) } else { return None }
            }
            (&Part::Operands(name), &Term::Op(op)) => self.operands_named(op, cx.str(name))?,
            (Part::OpName, &Term::Op(op)) => Term::OpName(graph.kind(op)),
            (Part::ResultTypes, &Term::Op(op)) => Term::List(self.result_types(op)),
            (Part::Successors, &Term::Op(op)) => Term::List(self.successors_of(op)),
            (Part::Regions, &Term::Op(op)) => Term::List(self.regions_of(op)),
            (Part::Passed, &Term::Edge(edge)) => Term::List(self.value_list(graph.view().edge_args(edge))),
            (Part::Arguments | Part::Statements | Part::Terminator, &Term::Region(region)) => {
                Term::List(self.project_region(region, part)?)
            }
            _ => return None,
        })
    }

    /// `op.name`: an attribute, or else the operands of that name, or else `none`.
    pub(super) fn field(&mut self, subject: &Term, part: &Part) -> Option<Term> {
        let attribute = self.project(subject, part)?;
        match (&attribute, subject, part) {
            (Term::None, &Term::Op(op), &Part::Attribute { key, .. }) => {
                self.operands_named(op, self.cx.str(key)).or(Some(attribute))
            }
            _ => Some(attribute),
        }
    }

    /// The types of an op's results, as they are before any conversion.
    pub(super) fn result_types(&mut self, op: OpId) -> List {
        let graph = self.graph;
        self.list((0..graph.result_count(op)).map(|index| Term::Type(graph.ty(graph.result(op, index)))))
    }

    pub(crate) fn successors_of(&mut self, op: OpId) -> List {
        self.list(self.graph.view().edges(op).iter().copied().map(Term::Edge))
    }

    /// The scalars of a constant value or attribute, in row-major order. A scalar has one lane.
    pub(super) fn lanes_of(&mut self, term: &Term) -> Option<List> {
        let ty = match self.value_of(term) {
            Some(Term::Value(value)) => self.graph.ty(value),
            _ => self.type_of(term)?,
        };
        let count = usize::try_from(self.lane_count(ty)?).ok().filter(|&count| count <= MAX_LANES)?;
        let constant = match (term, self.value_of(term)) {
            (&Term::Attr(attr), _) => Datum::from_attr(self.cx, attr),
            (_, Some(Term::Value(value))) => self.graph.constant(value)?,
            _ => return None,
        };
        self.list_with(count, |_, index| scalar(constant.lane(index).clone()))
    }

    /// How many scalars a value of this type has, if that is known.
    pub(crate) fn lane_count(&self, ty: Type) -> Option<i128> {
        match ty.kind(self.cx) {
            TypeKind::Vector { scalable, .. } if scalable.contains(&true) => None,
            _ if ty.element(self.cx) == ty => Some(1),
            _ => {
                let sizes = ty.shape(self.cx).filter(|sizes| !sizes.contains(&DYNAMIC))?;
                sizes.iter().try_fold(1_i128, |lanes, &size| lanes.checked_mul(size.into()))
            }
        }
    }
}
