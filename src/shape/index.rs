//! Lists in which each index is a number or a value, as in `[0, %i, 4]`.
//!
//! An op keeps such a list `NAME` in two parts: the attribute `static_NAME` has [`DYNAMIC`] in the place of each value,
//! and the operand group `NAME` has those values.

use crate::{Body, Context, DYNAMIC, NewOp, OpId, Result, Type, Value, View, ensure, eval};

/// An index that is known, or that a value holds. MLIR calls it an `OpFoldResult`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Index {
    /// A number, which is never [`DYNAMIC`].
    Static(i64),
    /// A value of type `index`.
    Dynamic(Value),
}

impl From<i64> for Index {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for Index {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

impl Index {
    /// The number, if it is static.
    pub fn as_static(self) -> Option<i64> {
        if let Self::Static(number) = self { Some(number) } else { None }
    }

    /// The value, if it is dynamic.
    pub fn as_value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The number, or [`DYNAMIC`], as a shape has it.
    pub fn or_dynamic(self) -> i64 {
        self.as_static().unwrap_or(DYNAMIC)
    }

    /// The same index, which is static if a constant op gives its value.
    pub fn folded(self, body: &Body) -> Self {
        let constant = || eval::scalar_constant(body, self.as_value()?)?.as_int()?.to_i64();
        constant().filter(|&number| number != DYNAMIC).map_or(self, Self::Static)
    }

    /// The list that has the next of `values` for each of `numbers` that is [`DYNAMIC`]. It ends if they run out.
    pub fn merge(numbers: impl IntoIterator<Item = i64>, values: &[Value]) -> Vec<Self> {
        let mut values = values.iter().copied().map(Self::Dynamic);
        let index = |number| if number == DYNAMIC { values.next() } else { Some(Self::Static(number)) };
        numbers.into_iter().map_while(index).collect()
    }

    /// The reverse of [`merge`](Self::merge).
    pub fn split(list: &[Self]) -> (Vec<i64>, Vec<Value>) {
        (
            list.iter().map(|index| index.or_dynamic()).collect(),
            list.iter().filter_map(|index| index.as_value()).collect(),
        )
    }
}

impl Body {
    /// The list that the operand group `name` and the attribute `static_` + `name` make together.
    pub fn index_list(&self, op: OpId, name: &str) -> Vec<Index> {
        Index::merge(static_numbers(self, op, name), self.operand_group(op, name))
    }
}

impl NewOp {
    /// Adds the values of `list` as the next operand group, and its numbers as the attribute `static_name`.
    pub fn index_list(self, cx: &Context, static_name: &'static str, list: &[Index]) -> Self {
        let (numbers, values) = Index::split(list);
        self.operand_group(&values).attr(static_name, cx.int_array_attr(Type::I64, numbers))
    }
}

fn static_numbers(body: &Body, op: OpId, name: &str) -> Vec<i64> {
    let numbers = body.attr(op, &format!("static_{name}")).and_then(|attr| attr.as_int_array(body.cx()));
    numbers.into_iter().flatten().collect()
}

/// Verifies that the list `name` has `count` indices, with an operand for each dynamic one, and gives its numbers.
/// Only `strides` may be negative.
pub fn check_index_list(view: View, op: OpId, name: &str, count: usize) -> Result<Vec<i64>> {
    let numbers = static_numbers(&view, op, name);
    ensure!(view, op, numbers.len() == count, "expected {count} {name} values, got {}", numbers.len());
    let dynamic = numbers.iter().filter(|&&number| number == DYNAMIC).count();
    ensure!(view, op, view.operand_group(op, name).len() == dynamic, "expected {dynamic} dynamic {name} values");
    match numbers.iter().find(|&&number| number < 0 && number != DYNAMIC && name != "strides") {
        Some(number) => Err(view.error(op, format_args!("expected {name} to be non-negative, but got {number}"))),
        None => Ok(numbers),
    }
}
