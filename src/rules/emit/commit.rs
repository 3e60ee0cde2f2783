//! Carries out a plan.

use std::ops::Range;

use smallvec::SmallVec;

use super::host::{Host, Values};
use crate::rules::machine::Scratch;
use crate::rules::machine::plan::{Action, Effect, Placement};
use crate::rules::machine::regions::{inlined_ops, yielded};
use crate::rules::natives::Code;
use crate::rules::term::{List, Term};
use crate::{Attr, BlockId, Mapping, NewOp, OpId, Point, RegionId, Traits, Type, Use, Value, builtin};

impl Scratch {
    /// Carries out the plan for `root`.
    pub(crate) fn commit(&mut self, host: &mut dyn Host, root: OpId) {
        host.rewriter().before(root);
        let placement = self.plan.placement.take();
        let keeps_root = match &placement {
            Some(placement) => placement.replaced.iter().all(|entry| entry.0 != root),
            None => self.plan.keeps_root(),
        };
        let mut committer = Committer {
            scratch: self,
            host,
            root,
            keeps_root,
            results: SmallVec::new(),
            hoisted: None,
            new_regions: Vec::new(),
            outer_points: Vec::new(),
        };
        match placement {
            Some(placement) => committer.replace_tuple(&placement),
            None if keeps_root => committer.change_in_place(),
            None => committer.replace_root(),
        }
        committer.edit_arguments();
    }
}

struct Committer<'a, 'r> {
    scratch: &'a mut Scratch,
    host: &'a mut dyn Host<'r>,
    root: OpId,
    keeps_root: bool,
    /// The results of each action so far.
    results: SmallVec<[Values; 8]>,
    /// The copies of the values that were hoisted out of regions, if any were.
    hoisted: Option<Mapping>,
    /// Each new region, with the action that opened it.
    new_regions: Vec<(usize, RegionId)>,
    /// Where to go on building when each open region is closed.
    outer_points: Vec<Point>,
}

impl Committer<'_, '_> {
    fn replace_root(&mut self) {
        self.perform_all();
        let values = self.values(self.scratch.plan.replacements.range());
        let group_sizes = &self.scratch.plan.group_sizes;
        if values.is_empty() && group_sizes.is_empty() {
            self.host.rewriter().erase(self.root);
        } else {
            self.host.replace_root(self.root, &values, group_sizes);
        }
    }

    /// The root's old users get the replacements, and the new ops keep the root's own results.
    fn change_in_place(&mut self) {
        let plan = &self.scratch.plan;
        let is_root_result = |value: &Term| matches!(*value, Term::NewValue(action, _) if matches!(plan.actions[action as usize].effect, Effect::Update));
        let mut old_uses: Vec<Vec<Use>> = Vec::new();
        if !self.scratch.items(plan.replacements).iter().all(is_root_result) {
            let rw = self.host.rewriter();
            old_uses.extend(rw.results(self.root).map(|result| rw.uses(result).collect()));
        }
        self.perform_all();
        let values = self.values(self.scratch.plan.replacements.range());
        for (uses, value) in old_uses.into_iter().zip(values) {
            uses.into_iter().for_each(|place| self.host.rewriter().set_use(place, value));
        }
    }

    fn replace_tuple(&mut self, placement: &Placement) {
        let rw = self.host.rewriter().at(placement.point);
        for &root in &placement.moved {
            rw.move_op(root, placement.point);
        }
        self.perform_all();
        for &(root, values) in &placement.replaced {
            let values = self.values(values.range());
            let rw = self.host.rewriter();
            if values.is_empty() { rw.erase(root) } else { rw.replace(root, &values) }
        }
    }

    /// Block arguments change last, since the plan's successors were made for the blocks as they were.
    fn edit_arguments(&mut self) {
        for action in &self.scratch.plan.actions {
            match action.effect {
                Effect::Retype(argument, ty) => self.host.rewriter().set_type(argument, ty),
                Effect::DropArgument(argument) => {
                    let rw = self.host.rewriter();
                    if let Some((block, dropped)) = rw.as_arg(argument) {
                        rw.retain_args(block, |index| index != dropped);
                    }
                }
                _ => {}
            }
        }
    }

    fn point(&mut self) -> Point {
        self.host.rewriter().point().expect("a commit starts by setting the point")
    }

    fn perform_all(&mut self) {
        for index in 0..self.scratch.plan.hoisted.len() {
            let point = self.point();
            let op = self.scratch.plan.hoisted[index];
            self.host.rewriter().clone_op(None, op, point, self.hoisted.get_or_insert_default());
        }
        for index in 0..self.scratch.plan.actions.len() {
            let is_needed = !self.scratch.plan.only_at_branches.contains(&index);
            let results = if is_needed { self.perform(index) } else { Values::new() };
            self.results.push(results);
        }
    }

    /// Adds what new ops use for a matched value.
    #[inline]
    fn push_matched(&mut self, value: Value, values: &mut Values) {
        let value = self.hoisted.as_ref().map_or(value, |copies| copies.value(value));
        self.host.push_converted(value, values);
    }

    /// The real values for the old and the planned ones at these places of the list buffer.
    fn values(&mut self, places: Range<usize>) -> Values {
        let mut values = Values::new();
        for place in places {
            match self.scratch.lists[place] {
                Term::Value(value) => self.push_matched(value, &mut values),
                Term::Converted(value, index) => {
                    let mut parts = Values::new();
                    self.push_matched(value, &mut parts);
                    values.push(parts[index as usize]);
                }
                Term::NewValue(action, index) => values.push(self.results[action as usize][index as usize]),
                _ => {}
            }
        }
        values
    }

    /// The block and the real arguments of each successor.
    fn successors(&mut self, successors: List) -> Vec<(BlockId, Values)> {
        let successor = |place| {
            let (edge, arguments) = match self.scratch.lists[place] {
                Term::NewEdge(edge, arguments) => (edge, self.values(arguments.range())),
                Term::Edge(edge) => {
                    let mut arguments = Values::new();
                    for value in Values::from_slice(self.host.rewriter().edge_args(edge)) {
                        self.push_matched(value, &mut arguments);
                    }
                    (edge, arguments)
                }
                _ => unreachable!("planning checked that these are successors"),
            };
            (self.host.rewriter().target(edge), arguments)
        };
        successors.range().map(successor).collect()
    }

    fn perform(&mut self, index: usize) -> Values {
        let Action { ref effect, operands, attrs, successors, regions, types, .. } = self.scratch.plan.actions[index];
        let types = self.scratch.types(types);
        match *effect {
            Effect::Build(kind) if successors.len == 0 && regions.len == 0 => {
                let operands = self.values(operands.range());
                let rw = self.host.rewriter();
                let op = rw.build_plain(kind, &operands, &types, attrs);
                let mut results = Values::new();
                rw.results(op).for_each(|result| results.push(result));
                results
            }
            Effect::Build(kind) => {
                let mut new = NewOp::new(kind).operands(&self.values(operands.range())).attrs(attrs).results(&types);
                for (target, arguments) in self.successors(successors) {
                    new = new.edge(target, &arguments);
                }
                for position in 0..regions.len as usize {
                    new = new.region(self.region(index, position));
                }
                let op = self.host.rewriter().build(new);
                self.host.rewriter().results(op).collect()
            }
            Effect::Call(ref native) => {
                let native = native.clone();
                let Code::Builder(build) = &native.code else { unreachable!("only builders are planned") };
                self.resolve(operands);
                build(self.host.rewriter(), self.scratch.items(operands), &self.scratch.lists).into_iter().collect()
            }
            Effect::Update => self.update(operands, attrs, successors, &types),
            Effect::OpenRegion => {
                let outer = self.point();
                self.outer_points.push(outer);
                let rw = self.host.rewriter();
                let region = rw.new_region();
                let block = rw.append_block(region, &types);
                self.new_regions.push((index, region));
                rw.at(Point::End(block)).args(block).into()
            }
            Effect::CloseRegion => {
                let outer = self.outer_points.pop().expect("a region is opened before it is closed");
                self.host.rewriter().at(outer);
                Values::new()
            }
            Effect::Inline(region) => self.inline(index, region, operands),
            Effect::ReplaceUses(old) => {
                let new = self.values(operands.range())[0];
                self.host.rewriter().replace_uses(old, new);
                Values::new()
            }
            Effect::Retype(..) | Effect::DropArgument(_) => Values::new(),
            Effect::AddArgument(block) => self.add_argument(block, operands, types[0]),
        }
    }

    /// Builds what each branch to `block` passes just before that branch, and gives the new argument.
    fn add_argument(&mut self, block: BlockId, passed: List, ty: Type) -> Values {
        let point = self.point();
        let edges = Vec::from_iter(self.host.rewriter().incoming(block));
        for (edge, place) in edges.into_iter().zip(passed.range()) {
            let rw = self.host.rewriter();
            let branch = rw.edge_op(edge);
            // An op that names blocks belongs with the branch after it.
            let end = rw.prev_op(branch).filter(|&op| rw.has(op, Traits::LABELS)).unwrap_or(branch);
            rw.at(Point::Before(end));
            let mut at_root = Vec::new();
            for action in self.scratch.actions_behind(&self.scratch.lists[place]) {
                let results = self.perform(action);
                at_root.push((action, std::mem::replace(&mut self.results[action], results)));
            }
            let value = self.values(place..place + 1)[0];
            self.host.rewriter().push_edge_arg(edge, value);
            at_root.into_iter().for_each(|(action, results)| self.results[action] = results);
        }
        let rw = self.host.rewriter().at(point);
        let loc = rw.loc(self.root);
        Values::from_slice(&[rw.add_arg(block, ty, loc)])
    }

    fn update(&mut self, operands: List, attrs: Attr, successors: List, types: &[Type]) -> Values {
        let root = self.root;
        let operands = self.values(operands.range());
        let successors = self.successors(successors);
        let rw = self.host.rewriter();
        if rw.operands(root) != &operands[..] {
            rw.set_operands(root, &operands);
        }
        rw.set_attrs(root, attrs);
        for (index, (target, arguments)) in successors.into_iter().enumerate() {
            let edge = rw.edges(root)[index];
            if rw.target(edge) != target {
                rw.set_target(edge, target);
            }
            rw.set_edge_args(edge, &arguments);
        }
        for (result, &ty) in rw.results(root).zip(types) {
            rw.set_type(result, ty);
        }
        let after = rw.next_op(root).map_or(Point::After(root), Point::Before);
        rw.at(after).results(root).collect()
    }

    /// Puts real values in place of the old and the planned ones among a builder's arguments.
    fn resolve(&mut self, arguments: List) {
        for place in arguments.range() {
            if let Term::List(items) = self.scratch.lists[place] {
                self.resolve(items);
            } else if let [value] = self.values(place..place + 1)[..] {
                self.scratch.lists[place] = Term::Value(value);
            }
        }
    }

    /// Whether the action with this index may take the ops of `region` away, in place of copying them. That is so if
    /// they go with the root, and nothing later needs them.
    fn may_take(&mut self, action: usize, region: RegionId) -> bool {
        let body = &**self.host.rewriter();
        let later = self.scratch.plan.actions[action..].iter().flat_map(|action| self.scratch.matched_regions(action));
        let is_last_use = later.filter(|&other| other == region).count() == 1;
        !self.keeps_root && body.region_owner(region) == Some(self.root) && is_last_use
    }

    /// The region at `position` among those of the op that the action with this index builds.
    fn region(&mut self, action: usize, position: usize) -> RegionId {
        let old = match self.scratch.items(self.scratch.plan.actions[action].regions)[position] {
            Term::NewRegion { open, .. } => {
                let opened = self.new_regions.iter().rfind(|entry| entry.0 == open as usize);
                return opened.expect("a region is opened before its op is built").1;
            }
            Term::Region(old) => old,
            _ => return self.host.rewriter().new_region(),
        };
        let may_take = self.may_take(action, old);
        let rw = self.host.rewriter();
        let new = rw.new_region();
        if may_take {
            rw.move_blocks(old, new, None);
        } else {
            let blocks = Vec::from_iter(rw.blocks(old));
            rw.clone_blocks(None, &blocks, new, None, &mut self.hoisted.clone().unwrap_or_default());
        }
        self.host.convert_arguments(new);
        new
    }

    /// Puts the ops of a matched region at the point, and gives what they yield.
    fn inline(&mut self, action: usize, region: RegionId, arguments: List) -> Values {
        let Some(block) = self.host.rewriter().entry(region) else { return Values::new() };
        let may_take = self.may_take(action, region);
        let given = self.values(arguments.range());
        let mut given = &given[..];
        let mut copies = self.hoisted.clone().unwrap_or_default();
        for argument in Values::from_slice(self.host.rewriter().args(block)) {
            let ty = self.host.rewriter().ty(argument);
            let group = given.split_off(..self.host.converted_count(ty)).expect("planning counted the arguments");
            let rw = self.host.rewriter();
            // In a conversion, the region's ops still expect the old type.
            let value = match *group {
                [only] if rw.ty(only) == ty => only,
                _ => rw.value(NewOp::new(builtin::CAST).operands(group).result(ty)),
            };
            if may_take { rw.replace_uses(argument, value) } else { copies.set_value(argument, value) }
        }
        let point = self.point();
        let rw = self.host.rewriter();
        for op in Vec::from_iter(inlined_ops(rw, block)) {
            if may_take {
                rw.move_op(op, point);
            } else {
                rw.clone_op(None, op, point, &mut copies);
            }
        }
        let mut results = Values::new();
        for value in Values::from_slice(yielded(rw, block)) {
            self.host.push_converted(if may_take { value } else { copies.value(value) }, &mut results);
        }
        results
    }
}
