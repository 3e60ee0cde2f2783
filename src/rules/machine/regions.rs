//! Matches regions, and plans new regions, inlining and hoisting.
//!
//! Three checks keep such rules sound. A value from inside a matched region is used outside it only if the ops that
//! compute it may run anywhere, and those are then copied out. A region is inlined unconditionally only if it is sure to
//! run, or may run anywhere. The region of an op that stays is copied only if running it twice is harmless.

use rustc_hash::FxHashSet;

use crate::interfaces::transfers_given;
use crate::rules::machine::Machine;
use crate::rules::machine::effects::{may_change, memory_read_by, runs_anywhere};
use crate::rules::machine::plan::{Action, Effect, Types};
use crate::rules::parts;
use crate::rules::program::{Element, Expr, ParamTypes, Part, RegionExpr, RegionParam};
use crate::rules::term::{List, Term};
use crate::{BlockId, Body, OpDef, OpId, RegionId, Traits, Value, eval};

/// `region`, and the regions around it from the nearest outward.
fn regions_outward(body: &Body, region: Option<RegionId>) -> impl Iterator<Item = RegionId> {
    std::iter::successors(region, |&region| region_of(body, body.region_owner(region)?))
}

pub(super) fn region_of(body: &Body, op: OpId) -> Option<RegionId> {
    body.block_region(body.parent_block(op)?)
}

/// Whether `value` is defined in `region`, at any depth.
pub(crate) fn is_defined_in(body: &Body, value: Value, region: RegionId) -> bool {
    let home = body.defining_block(value).and_then(|block| body.block_region(block));
    regions_outward(body, home).any(|other| other == region)
}

/// Whether `value` is defined in a region that holds `op`.
fn is_in_scope(body: &Body, value: Value, op: OpId) -> bool {
    let home = body.defining_block(value).and_then(|block| body.block_region(block));
    regions_outward(body, region_of(body, op)).any(|region| Some(region) == home)
}

/// The ops of a block that inlining it copies.
pub(crate) fn inlined_ops(body: &Body, block: BlockId) -> impl Iterator<Item = OpId> {
    body.ops(block).filter(|&op| !body.has(op, Traits::TERMINATOR))
}

/// What a block gives to the op around it.
pub(crate) fn yielded(body: &Body, block: BlockId) -> &[Value] {
    body.terminator(block).map_or(&[], |end| body.operands(end))
}

impl<'a> Machine<'a> {
    pub(crate) fn regions_of(&mut self, op: OpId) -> List {
        self.has_entered_regions = true;
        self.list(self.graph.view().regions(op).iter().copied().map(Term::Region))
    }

    /// The one block of a matched region.
    pub(crate) fn only_block(&mut self, region: RegionId) -> Option<BlockId> {
        let view = self.graph.view();
        match view.entry(region) {
            None => self.refuse(|_| "the region is empty".into()),
            Some(block) if view.next_block(block).is_some() => self.refuse(|_| "the region has several blocks".into()),
            block => block,
        }
    }

    pub(super) fn project_region(&mut self, region: RegionId, part: &Part) -> Option<List> {
        let body = self.graph.view().body();
        if matches!(part, Part::Statements) && body.entry(region).is_none() {
            return Some(List::default());
        }
        let block = self.only_block(region)?;
        Some(match part {
            Part::Arguments => self.value_list(body.args(block)),
            Part::Terminator => self.list(body.terminator(block).map(Term::Op)),
            _ => self.list(body.ops(block).filter(|&op| !body.is_removable(op)).map(Term::Op)),
        })
    }

    /// The regions of a new op, whose results are to have the types `wanted`.
    pub(super) fn regions(&mut self, def: &OpDef, elements: &'a [Element], wanted: Option<List>) -> Option<List> {
        let yield_types = wanted.filter(|_| parts::gives_what_it_yields(self.cx, def));
        let outer = std::mem::replace(&mut self.yield_types, yield_types);
        let regions = self.elements(elements, None);
        self.yield_types = outer;
        let regions = regions?;
        if !def.compiled(self.cx).counts.regions.allow(regions.len as usize) {
            return self.refuse(|_| format!("`{}` cannot have {} regions", def.name(), regions.len));
        }
        for place in regions.range() {
            match self.item(place) {
                Term::Region(region) => self.check_reuse(region)?,
                Term::NewRegion { open, close } => self.check_terminators(def, open, close)?,
                Term::None => {}
                other => return self.refuse(|machine| format!("{} is no region", machine.show(&other))),
            }
        }
        Some(regions)
    }

    /// Plans a new region. One with no block is `none`.
    pub(super) fn region(&mut self, region: &'a RegionExpr) -> Option<Term> {
        if region.params.is_empty() && region.steps.is_empty() {
            return Some(Term::None);
        }
        let groups: Vec<Types> = region.params.iter().map(|param| self.param_types(param)).collect::<Option<_>>()?;
        let types = self.type_list(&groups.concat());
        let open = self.scratch.plan.actions.len() as u32;
        self.push(Action { types, ..Action::new(Effect::OpenRegion) });
        let mut arguments = (0..).map(|index| Term::NewValue(open, index));
        for (param, group) in region.params.iter().zip(groups) {
            let is_list = param.is_list || group.len() != 1;
            let term =
                if is_list { Term::List(self.list(arguments.by_ref().take(group.len()))) } else { arguments.next()? };
            self.set(param.register, term);
        }
        let outer = self.open_region.replace(open);
        let is_built = self.branch(&region.steps, 0, &mut |_| true);
        self.open_region = outer;
        if !is_built {
            return None;
        }
        let close = self.scratch.plan.actions.len() as u32;
        self.push(Action::new(Effect::CloseRegion));
        Some(Term::NewRegion { open, close })
    }

    fn param_types(&mut self, param: &'a RegionParam) -> Option<Types> {
        let (region, index) = match param.types {
            ParamTypes::Given(ref types) => return self.types(types).map(|types| self.scratch.types(types)),
            ParamTypes::Like { region, index } => (self.matched_region(&self.get(region))?, index),
        };
        let arguments = self.graph.view().body().args(self.only_block(region)?);
        let models = if param.is_list { arguments.get(index..) } else { arguments.get(index..=index) };
        let models = models.or_else(|| self.refuse(|_| format!("the region has {} arguments", arguments.len())))?;
        self.converted_types_of(models)
    }

    fn matched_region(&mut self, term: &Term) -> Option<RegionId> {
        match *term {
            Term::Region(region) => Some(region),
            _ => self.refuse(|machine| format!("{} is no matched region", machine.show(term))),
        }
    }

    /// Checks that a new region of `owner` has a terminator at its end, and nowhere else.
    fn check_terminators(&mut self, owner: &OpDef, open: u32, close: u32) -> Option<()> {
        let is_terminator = |action: &Action| {
            let Effect::Build(kind) = action.effect else { return false };
            action.scope == Some(open) && self.cx.op_def(kind).is_some_and(|def| def.has(Traits::TERMINATOR))
        };
        let actions = &self.scratch.plan.actions[open as usize..close as usize];
        let (last, others) = actions.split_last()?;
        // A builder may have built a terminator.
        let may_end = is_terminator(last) || matches!(last.effect, Effect::Call(_)) || owner.has(Traits::NO_TERMINATOR);
        if !may_end || others.iter().any(is_terminator) {
            return self.refuse(|_| format!("a region of `{}` must have one terminator, at its end", owner.name()));
        }
        Some(())
    }

    /// The types that an old or a new region yields, if its terminator passes all its operands on.
    pub(super) fn yielded_types(&mut self, region: &Term) -> Option<Types> {
        let cx = self.cx;
        let passes_all_on = |def: &OpDef| def.has(Traits::YIELDS) && def.compiled(cx).operands.len() <= 1;
        match *region {
            Term::Region(region) => {
                let body = self.graph.view().body();
                let mut ends = body.blocks(region).filter_map(|block| body.terminator(block));
                let end = ends.find(|&end| passes_all_on(body.def(end)))?;
                self.converted_types_of(body.operands(end))
            }
            Term::NewRegion { close, .. } => {
                let Action { effect: Effect::Build(kind), operands, .. } =
                    self.scratch.plan.actions[close as usize - 1]
                else {
                    return None;
                };
                cx.op_def(kind).filter(|&def| passes_all_on(def))?;
                operands.range().map(|place| self.type_of(&self.item(place))).collect()
            }
            _ => None,
        }
    }

    /// `inline(region, arguments...)`
    pub(super) fn inline(&mut self, region: &'a Expr, arguments: &'a [Element]) -> Option<Term> {
        let region = self.evaluate(region, None)?;
        let region = self.matched_region(&region)?;
        let body = self.graph.view().body();
        let given = self.elements(arguments, None)?;
        if body.entry(region).is_none() && given.len == 0 {
            return Some(self.push(Action::new(Effect::Inline(region))));
        }
        let block = self.only_block(region)?;
        if let Some(end) =
            body.terminator(block).filter(|&end| !body.has(end, Traits::YIELDS) || !body.regions(end).is_empty())
        {
            return self.refuse(|_| format!("a region that ends with `{}` cannot be inlined", body.def(end).name()));
        }
        let expected = self.converted_types_of(body.args(block))?;
        let operands = self.arguments(given, &expected)?;
        for (place, &ty) in operands.range().zip(&expected) {
            let argument = self.item(place);
            if self.type_of(&argument)? != ty {
                let ty = self.cx.display(ty);
                return self.refuse(|machine| format!("{} is no argument of type {ty}", machine.show(&argument)));
            }
        }
        self.check_reuse(region)?;
        if self.open_region.is_none() {
            self.check_speculation(region, block)?;
        }
        let types = self.converted_types_of(yielded(body, block))?;
        let types = self.type_list(&types);
        Some(self.push(Action { operands, types, ..Action::new(Effect::Inline(region)) }))
    }

    /// Checks that the ops of a matched region may run at the root, in place of where they are or as well.
    fn check_reuse(&mut self, region: RegionId) -> Option<()> {
        let body = self.graph.view().body();
        let root = self.root()?;
        for block in body.blocks(region).filter(|_| self.rule.options.converts) {
            self.converted_types_of(body.args(block))?;
        }
        let owner = body.region_owner(region)?;
        if self.rule.options.trusted || body.contains(root, owner) {
            return Some(());
        }
        let name = body.def(owner).name();
        if !body.is_removable(owner) {
            return self.refuse(|_| format!("`{name}` has effects, which a copy of its region would repeat"));
        }
        // The copy may end up interleaved with the root's own regions.
        if may_change(body, root, &memory_read_by(body, owner)) {
            return self.refuse(|_| format!("the region of `{name}` reads memory that the matched op may write"));
        }
        self.look_through(owner);
        Some(())
    }

    /// Checks that the ops of `block` may run whenever the root does.
    fn check_speculation(&mut self, region: RegionId, block: BlockId) -> Option<()> {
        let body = self.graph.view().body();
        if self.rule.options.trusted || self.is_sure_to_run(region) {
            return Some(());
        }
        match inlined_ops(body, block).find(|&op| !runs_anywhere(body, op)) {
            None => Some(()),
            Some(op) => self.refuse(|_| {
                let name = body.def(op).name();
                format!("`{name}` may trap or has effects, and its region is not known to run; if it does, mark the rule `[trusted]`")
            }),
        }
    }

    /// Whether the root, given its constant operands, has no choice but to enter `region`.
    fn is_sure_to_run(&self, region: RegionId) -> bool {
        let view = self.graph.view();
        let Some(root) = self.root().filter(|&root| view.region_owner(region) == Some(root)) else { return false };
        let constants = Vec::from_iter(view.operands(root).iter().map(|&value| eval::constant(&view, value)));
        match transfers_given(view, root, root, &constants).as_deref() {
            Some([only]) => only.region().is_some_and(|index| view.regions(root)[index] == region),
            _ => false,
        }
    }

    /// Finds the ops that must be copied out of matched regions for the plan to have its values at `root`.
    pub(super) fn plan_hoisting(&mut self, root: OpId) -> Option<()> {
        let body = self.graph.view().body();
        let mut needed = self.scratch.used_values().into_vec();
        for region in self.reused_regions() {
            // What the region of an op in scope uses from outside is in scope too.
            let home = body.region_owner(region).and_then(|owner| region_of(body, owner));
            if !regions_outward(body, region_of(body, root)).any(|around| Some(around) == home) {
                let inputs = body.walk_region(region).flat_map(|op| body.inputs(op));
                needed.extend(inputs.filter(|&value| !is_defined_in(body, value, region)));
            }
        }
        // A depth-first search, which lists each op after those that it uses.
        let mut pending = Vec::from_iter(needed.into_iter().rev().map(Visit::Enter));
        let mut seen = FxHashSet::default();
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Leave(op) => self.scratch.plan.hoisted.push(op),
                Visit::Enter(value) if is_in_scope(body, value, root) => {}
                Visit::Enter(value) => {
                    let op = self.hoistable_definition(value)?;
                    if seen.insert(op) {
                        pending.push(Visit::Leave(op));
                        pending.extend(body.operands(op).iter().rev().copied().map(Visit::Enter));
                    }
                }
            }
        }
        Some(())
    }

    /// The matched regions that the plan inlines or gives to new ops, once for each time.
    fn reused_regions(&self) -> Vec<RegionId> {
        self.scratch.plan.actions.iter().flat_map(|action| self.scratch.matched_regions(action)).collect()
    }

    fn hoistable_definition(&mut self, value: Value) -> Option<OpId> {
        let body = self.graph.view().body();
        let Some(op) = body.defining_op(value) else {
            return self.refuse(|machine| format!("{} exists only inside its region", machine.graph.describe(value)));
        };
        let may_move = if self.rule.options.trusted { body.is_removable(op) } else { runs_anywhere(body, op) };
        if !may_move || !body.regions(op).is_empty() {
            return self.refuse(|machine| {
                let value = machine.graph.describe(value);
                format!("{value} cannot leave its region: the op may trap, has effects or has regions")
            });
        }
        Some(op)
    }
}

enum Visit {
    Enter(Value),
    Leave(OpId),
}
