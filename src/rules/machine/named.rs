//! Reads and gives the operands of an op by [the names of their groups](crate::rules::groups).

use smallvec::SmallVec;

use crate::num::symbolic;
use crate::ops::{Arity, OPERAND_SEGMENTS};
use crate::rules::groups;
use crate::rules::machine::Machine;
use crate::rules::program::OpExpr;
use crate::rules::term::{List, Sort, Term};
use crate::{Attr, DYNAMIC, OpDef, OpId, Type};

impl<'a> Machine<'a> {
    /// The operands of `op` that are called `name`: a value, a list, or `none` for an optional one that is absent.
    pub(super) fn operands_named(&mut self, op: OpId, name: &str) -> Option<Term> {
        let (cx, graph) = (self.cx, self.graph);
        let def = cx.op_def(graph.kind(op))?;
        let group = groups::find(cx, def, name)?;
        if symbolic::is_active() {
            symbolic::give_up("it reads operands by their name");
        }
        self.look_through(op);
        let attrs = graph.attrs(op);
        let ranges = def.compiled(cx).operand_ranges(cx, attrs, graph.operand_count(op))?;
        let mut values = ranges[group.place].clone().map(|index| Term::Value(graph.operand(op, index)));
        let list = match group.numbers {
            _ if group.arity != Arity::Variadic => return Some(values.next().unwrap_or_default()),
            None => self.list(values),
            Some(key) => {
                let numbers = attrs.get(cx, cx.str(key))?.as_int_array(cx)?;
                let index =
                    |number: i64| if number == DYNAMIC { values.next() } else { Some(Term::Number(number.into())) };
                self.list(numbers.map_while(index))
            }
        };
        Some(Term::List(list))
    }

    /// All the operands of an op that is given some by name, and `attrs` with those that say how they are grouped.
    /// A group that is not given is the one of its name in `model`, or else empty.
    pub(super) fn with_named_operands(
        &mut self,
        def: &'a OpDef,
        op: &'a OpExpr,
        positional: List,
        model: Option<OpId>,
        mut attrs: Attr,
    ) -> Option<(List, Attr)> {
        let cx = self.cx;
        let signature = def.compiled(cx);
        let mut given: SmallVec<[Option<Term>; 6]> = self.scratch.items(positional).iter().cloned().map(Some).collect();
        given.resize(signature.operands.len(), None);
        for (name, expr) in &op.named {
            let place = groups::place_of(cx, def, cx.str(*name), positional.len as usize);
            let place = place.map_or_else(|why| self.refuse(|_| why), Some)?;
            given[place] = Some(self.evaluate(expr, None)?);
        }

        let mut operands = SmallVec::<[Term; 8]>::new();
        let mut sizes = SmallVec::<[i64; 6]>::new();
        for (group, term) in groups::all(cx, def).zip(given) {
            let term = term.or_else(|| self.operands_named(model?, group.name)).unwrap_or_default();
            let mut items = match term {
                Term::None if group.arity == Arity::One => {
                    return self.refuse(|_| format!("`{}` needs the operand `{}`", def.name(), group.name));
                }
                Term::None => List::default(),
                _ if group.arity == Arity::Variadic => self.expect_list(&term)?,
                _ => self.list([term]),
            };
            if let Some(key) = group.numbers {
                let (numbers, values) = self.split_indices(items)?;
                attrs = attrs.with(cx, cx.str(key), numbers);
                items = values;
            }
            sizes.push(items.len.into());
            operands.extend(self.scratch.items(items).iter().cloned());
        }
        let segments = signature.segmented.then(|| cx.int_array_attr(Type::I32, sizes));
        Some((self.list(operands), attrs.with(cx, OPERAND_SEGMENTS, segments)))
    }

    /// The attribute and the operands that hold an index list.
    fn split_indices(&mut self, indices: List) -> Option<(Attr, List)> {
        let mut numbers = SmallVec::<[i64; 6]>::new();
        let mut values = SmallVec::<[Term; 6]>::new();
        for place in indices.range() {
            let index = self.item(place);
            match self.coerce(&index, Sort::Index) {
                Some(Term::Number(number)) => numbers.push(number as i64),
                Some(value) => {
                    numbers.push(DYNAMIC);
                    values.push(value);
                }
                None => return self.refuse(|machine| format!("{} is no index", machine.show(&index))),
            }
        }
        Some((self.cx.int_array_attr(Type::I64, numbers), self.list(values)))
    }
}
