//! Shows ops on one line each, and what a rewrite changed, for traces, explanations and counterexamples.

use std::fmt::Write;

use crate::ir::Change;
use crate::{Attr, Body, Name, OpId, Span, Traits, Use, Value, eval};

/// What a message shows of the op that it is about.
pub(super) struct Heading {
    /// `file:line:column: `, or nothing.
    pub place: String,
    pub text: String,
}

impl Heading {
    pub(super) fn of(body: &Body, op: OpId) -> Self {
        let place = Span::of(body.cx(), body.loc(op)).map_or_else(String::new, |span| format!("{span}: "));
        Self { place, text: line(body, op) }
    }
}

/// An op as it was before a rewrite.
pub(super) struct Before {
    pub heading: Heading,
    /// The index of the first op that the rewrite creates.
    first_new: usize,
    /// One use of each result, which shows afterwards what replaced it.
    uses: Vec<(Value, Use)>,
    /// How many changes the driver's journal had.
    journaled: usize,
}

impl Before {
    pub(super) fn new(body: &Body, op: OpId) -> Self {
        let uses = body.results(op).filter_map(|result| Some((result, body.uses(result).next()?))).collect();
        let journaled = body.journal.as_ref().map_or(0, Vec::len);
        Self { heading: Heading::of(body, op), first_new: body.op_bound(), uses, journaled }
    }

    /// The old op, the new and changed ones, and what replaced each result.
    pub(super) fn diff(&self, body: &Body, op: OpId) -> String {
        let others = self.other_replacements(body, op);
        let is_unchanged = !body.is_erased(op) && line(body, op) == self.heading.text;
        let sign = if is_unchanged && !others.is_empty() { '=' } else { '-' };
        let mut diff = format!("\n  {sign} {}", self.heading.text);
        for new in (self.first_new..body.op_bound()).map(OpId::from_index) {
            if !body.is_erased(new) && !body.has(new, Traits::CONSTANT) {
                _ = write!(diff, "\n  + {}", line(body, new));
            }
        }
        if !body.is_erased(op) && !is_unchanged {
            _ = write!(diff, "\n  + {}", line(body, op));
        }
        for &(old, place) in &self.uses {
            if let Some(new) = used_value(body, place).filter(|&new| new != old) {
                _ = write!(diff, "\n    %{} becomes {}", old.index(), operand(body, new));
            }
        }
        for (old, name, new) in others {
            _ = write!(diff, "\n    %{} of `{name}` becomes {}", old.index(), operand(body, new));
        }
        diff
    }

    /// The results of other ops that the rewrite replaced, each with its op's name and its replacement.
    fn other_replacements<'b>(&self, body: &'b Body, op: OpId) -> Vec<(Value, &'b str, Value)> {
        let changes = body.journal.iter().flatten().skip(self.journaled);
        let replacement = |change: &Change| {
            let Change::Replaced(old, new) = *change else { return None };
            let other = body.defining_op(old).filter(|&other| other != op && other.index() < self.first_new)?;
            Some((old, body.def(other).name(), new))
        };
        changes.filter_map(replacement).collect()
    }
}

/// The value at a use, unless the use is gone.
fn used_value(body: &Body, place: Use) -> Option<Value> {
    let user = body.user(place);
    if body.is_erased(user) {
        return None;
    }
    match body.as_edge_arg(place) {
        Some((edge, index)) => body.edge_args(edge).get(index).copied(),
        None => body.operands(user).get(body.as_operand(place)?).copied(),
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// A value keeps its number through the whole run, and small constants are shown in place. A region is shown by its
/// arguments alone.
pub(crate) fn line(body: &Body, op: OpId) -> String {
    let cx = body.cx();
    let operands = |values: &[Value]| join(values.iter().map(|&value| operand(body, value)));
    let results = Vec::from_iter(body.results(op));
    let mut text = join(results.iter().map(|result| format!("%{}", result.index())));
    if !results.is_empty() {
        text += " = ";
    }
    _ = write!(text, "{}({})", body.def(op).name(), operands(body.operands(op)));
    if let edges @ [_, ..] = body.edges(op) {
        let edge = |&edge| format!("^{}({})", body.target(edge).index(), operands(body.edge_args(edge)));
        _ = write!(text, " [{}]", join(edges.iter().map(edge)));
    }
    let attr = |&(key, attr): &(Name, Attr)| match body.keyword(op, cx.str(key)) {
        Some(keyword) => format!("{}: {keyword:?}", cx.str(key)),
        None => format!("{}: {}", cx.str(key), cx.display(attr)),
    };
    if let entries @ [_, ..] = body.attrs(op).entries(cx) {
        _ = write!(text, " {{{}}}", join(entries.iter().map(attr)));
    }
    for &region in body.regions(op) {
        match body.entry(region).map(|block| body.args(block)) {
            None => text += " {}",
            Some([]) => text += " { ... }",
            Some(arguments) => _ = write!(text, " |{}| {{ ... }}", operands(arguments)),
        }
    }
    if !results.is_empty() {
        _ = write!(text, " : {}", join(results.iter().map(|&result| cx.display(body.ty(result)).to_string())));
    }
    text
}

pub(crate) fn operand(body: &Body, value: Value) -> String {
    match eval::scalar_constant(body, value) {
        Some(eval::Datum::Int(int)) if int.width() == 1 => int.is_one().to_string(),
        Some(eval::Datum::Int(int)) => int.to_string(),
        Some(eval::Datum::Float(float)) => format!("{:?}", float.to_f64()),
        _ => format!("%{}", value.index()),
    }
}
