//! The `flow` clause, which makes an op a [region branch](OpDef::region_branch):
//! `flow entry(inits) -> body, body -> body, body -> results`.

use super::reader::Reader;
use std::sync::Arc;

use super::requirements::Requirement;
use crate::eval::Datum;
use crate::interfaces::Transfer;
use crate::rules::syntax::Parsed;
use crate::rules::syntax::lexer::TokenKind;
use crate::{OpDef, OpId, OpKind, Result, Traits, Value, View, ensure};

/// The ways that control may take through an op's regions.
pub(super) struct Flow(Vec<Way>);

struct Way {
    source: Source,
    /// The name of the region that control enters; `None` if it leaves the op.
    target: Option<String>,
    /// The way is taken only if the first operand of the op or terminator that sends control has this value.
    condition: Option<bool>,
}

enum Source {
    /// The op itself. It passes the operands from the group of this name on, or none.
    Entry(Option<String>),
    /// The terminator of a region. It passes its operands from this index on.
    Region(String, usize),
}

impl Reader<'_, '_> {
    pub(super) fn flow(&mut self, op: OpKind) -> Parsed<Flow> {
        let start = self.cursor.peek().span;
        let mut ways = vec![self.way(op)?];
        while self.cursor.eat(",") {
            ways.push(self.way(op)?);
        }
        if !ways.iter().any(|way| matches!(way.source, Source::Entry(_))) {
            return self.cursor.since(start).fault("a flow needs a way from `entry`");
        }
        Ok(Flow(ways))
    }

    fn way(&mut self, op: OpKind) -> Parsed<Way> {
        let source = if self.cursor.eat("entry") { self.entry(op)? } else { self.region_end(op)? };
        if !(self.cursor.eat("-") && self.cursor.eat(">")) {
            return self.cursor.expected("`->`");
        }
        let target =
            if self.cursor.eat("results") { None } else { Some(self.region_name(op, "a region or `results`")?) };
        let mut condition = None;
        if self.cursor.eat("if") {
            if !self.cursor.at("true") && !self.cursor.at("false") {
                return self.cursor.expected("`true` or `false`");
            }
            condition = Some(self.cursor.next().text == "true");
        }
        Ok(Way { source, target, condition })
    }

    fn entry(&mut self, op: OpKind) -> Parsed<Source> {
        if !self.cursor.eat("(") {
            return Ok(Source::Entry(None));
        }
        let group = self.cursor.expect_kind(TokenKind::Word, "the first operand that is passed")?;
        self.require(op, group.span, Requirement::Operands(group.text.into()));
        self.cursor.expect(")")?;
        Ok(Source::Entry(Some(group.text.into())))
    }

    fn region_end(&mut self, op: OpKind) -> Parsed<Source> {
        let region = self.region_name(op, "`entry` or a region")?;
        let mut first = 0;
        if self.cursor.eat("(") {
            first = self.cursor.small_number()? as usize;
            self.cursor.expect(")")?;
        }
        Ok(Source::Region(region, first))
    }

    fn region_name(&mut self, op: OpKind, expected: &str) -> Parsed<String> {
        let name = self.cursor.expect_kind(TokenKind::Word, expected)?;
        self.require(op, name.span, Requirement::Region(name.text.into()));
        Ok(name.text.into())
    }
}

/// The place among the op's regions of the one with this name.
fn region_index(view: View, op: OpId, name: &str) -> usize {
    let region = view.named_region(op, name);
    view.regions(op).iter().position(|&own| own == region).expect("a named region is one of the op's")
}

impl Way {
    /// Whether the way starts at the end of the region with the index `from`, or at the op if that is `None`.
    fn starts_at(&self, view: View, op: OpId, from: Option<usize>) -> bool {
        match &self.source {
            Source::Entry(_) => from.is_none(),
            Source::Region(name, _) => from == Some(region_index(view, op, name)),
        }
    }

    /// The index of the first operand that the sender passes.
    fn first_operand(&self, view: View, op: OpId) -> usize {
        let count = view.operands(op).len();
        match &self.source {
            Source::Entry(None) => count,
            Source::Entry(Some(name)) => {
                let signature = view.def(op).compiled(view.cx());
                let ranges = signature.operand_ranges(view.cx(), view.attrs(op), count).unwrap_or_default();
                let mut groups = signature.operands.iter().zip(ranges);
                groups.find(|(group, _)| *group.name == **name).map_or(count, |(_, range)| range.start)
            }
            Source::Region(_, first) => *first,
        }
    }

    /// The op's results or the target's arguments. The last of them receive what is passed.
    fn receivers(&self, view: View, op: OpId) -> Vec<Value> {
        match &self.target {
            Some(name) => view.entry(view.named_region(op, name)).map_or(Vec::new(), |entry| view.args(entry).to_vec()),
            None => view.results(op).collect(),
        }
    }

    fn verify(&self, view: View, op: OpId, sender: OpId) -> Result<()> {
        let cx = view.cx();
        let operands = view.operands(sender);
        let has_condition = operands.first().is_some_and(|&first| view.ty(first) == crate::Type::I1);
        ensure!(view, sender, self.condition.is_none() || has_condition, "needs an i1 as its first operand");

        let passed = operands.get(self.first_operand(view, op)..).unwrap_or_default();
        let receivers = self.receivers(view, op);
        let (target, fits) = match &self.target {
            Some(name) => (format!("the region '{name}'"), passed.len() <= receivers.len()),
            None => (format!("the results of '{}'", view.def(op).name()), passed.len() == receivers.len()),
        };
        ensure!(view, sender, fits, "passes {} values to {target}, where {} are taken", passed.len(), receivers.len());
        for (&value, &receiver) in passed.iter().zip(&receivers[receivers.len() - passed.len()..]) {
            let (given, wanted) = (view.ty(value), view.ty(receiver));
            ensure!(
                view,
                sender,
                given == wanted,
                "passes '{}' to '{}' in {target}",
                cx.display(given),
                cx.display(wanted)
            );
        }
        Ok(())
    }
}

impl Flow {
    pub(super) fn attach(self: Arc<Self>, def: OpDef) -> OpDef {
        def.region_branch(move |view, op, from, constants| self.transfers(view, op, from, constants))
    }

    fn transfers(&self, view: View, op: OpId, from: Option<usize>, constants: &[Option<Datum>]) -> Vec<Transfer> {
        let known = constants.first().and_then(|first| first.as_ref()?.as_bool());
        let may_be_taken = |way: &&Way| way.condition.zip(known).is_none_or(|(wanted, known)| wanted == known);
        let transfer = |way: &Way| {
            let first_operand = way.first_operand(view, op);
            let passed = constants.len().saturating_sub(first_operand);
            let transfer = match &way.target {
                Some(name) => Transfer::to_region(region_index(view, op, name)),
                None => Transfer::to_results(),
            };
            transfer.skipping(first_operand, way.receivers(view, op).len().saturating_sub(passed))
        };
        let ways = self.0.iter().filter(|way| way.starts_at(view, op, from));
        ways.filter(may_be_taken).map(transfer).collect()
    }

    /// Checks that each region has a way out, and that what is passed along each way fits what receives it.
    pub(super) fn verify(&self, view: View, op: OpId) -> Result<()> {
        let verify_from = |from: Option<usize>, sender: OpId| {
            let mut leaving = self.0.iter().filter(|way| way.starts_at(view, op, from)).peekable();
            ensure!(view, sender, leaving.peek().is_some(), "ends a region from which no flow is declared");
            leaving.try_for_each(|way| way.verify(view, op, sender))
        };
        let is_empty = view.regions(op).iter().any(|&region| view.entry(region).is_none());
        ensure!(view, op, !is_empty, "needs a block in each of its regions");
        verify_from(None, op)?;
        for (index, &region) in view.regions(op).iter().enumerate() {
            let ends = view.blocks(region).filter_map(|block| view.terminator(block));
            for end in ends.filter(|&end| view.has(end, Traits::YIELDS) && !view.has(end, Traits::RETURNS)) {
                verify_from(Some(index), end)?;
            }
        }
        Ok(())
    }
}
