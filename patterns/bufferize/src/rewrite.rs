//! Carries out the plan, from the top of a function to its end. Each tensor's uses get its buffer as soon as that is
//! known, so an op's operands are memrefs by the time that it is reached.

use rustc_hash::FxHashMap;
use spirula::{Attr, BlockId, Body, NewOp, OpId, Point, Result, Type, Value};
use spirula_bufferization::{TO_BUFFER, TO_TENSOR};
use spirula_memref::build::cast;
use spirula_memref::layout_and_space;
use spirula_scf::{Forall, IN_PARALLEL};

use crate::analysis::{Plan, Substitute};
use crate::buffers::buffer_type;
use crate::functions::{convert_returns, has_boundaries, owns_arguments, signature};
use crate::interface::without_tensor_results;
use crate::order::{Event, Order};
use crate::roles::{Carried, Role, carried, exits, role, tensor_inputs, tensor_results};
use crate::{Access, Bufferize, Buffers, Layout};

/// What must be asked of an op while it is still on tensors.
struct Facts {
    role: Role,
    /// The index and the type of each tensor among its inputs.
    inputs: Vec<(usize, Type)>,
    accesses: Vec<(usize, Access)>,
}

struct Rewrite<'p, 'r, 'a> {
    rw: &'p mut Buffers<'r, 'a>,
    plan: &'p Plan,
    options: &'p Bufferize,
    /// The first op that the pass has made.
    first_new: usize,
    /// The results of the function that were tensors.
    returned: Vec<usize>,
}

/// Gives the types of the function's results, if it has boundaries.
pub(crate) fn rewrite(
    rw: &mut Buffers,
    order: &Order,
    plan: &Plan,
    options: &Bufferize,
    infers_results: bool,
) -> Result<Option<Vec<Type>>> {
    let facts: FxHashMap<OpId, Facts> = rw.walk().filter_map(|op| Some((op, facts(rw, op, options)?))).collect();
    let blocks =
        order.events.iter().filter_map(|event| if let Event::Block(block) = event { Some(*block) } else { None });
    let is_owner: FxHashMap<BlockId, bool> =
        blocks.map(|block| (block, owns_arguments(rw.view(), block, options))).collect();
    let mut rewrite = Rewrite { first_new: rw.op_bound(), rw, plan, options, returned: Vec::new() };
    for &event in &order.events {
        match event {
            Event::Block(block) => rewrite.enter_block(block, is_owner[&block]),
            Event::Op(op) if let Some(facts) = facts.get(&op) => rewrite.start(op, facts)?,
            Event::End(op) if let Some(facts) = facts.get(&op) => rewrite.end(op, facts.role)?,
            _ => {}
        }
    }
    let Rewrite { rw, first_new, returned, .. } = rewrite;
    let results =
        has_boundaries(rw.view(), options).then(|| convert_returns(rw, &returned, infers_results)).transpose()?;
    for op in Vec::from_iter(rw.ops_in_dominance_order().into_iter().rev()) {
        if op.index() >= first_new && rw.regions(op).is_empty() && rw.is_dead(op) {
            rw.erase(op);
        }
    }
    Ok(results)
}

fn facts(rw: &Buffers, op: OpId, options: &Bufferize) -> Option<Facts> {
    let inputs = Vec::from_iter(tensor_inputs(rw, op).into_iter().map(|(index, value)| (index, rw.ty(value))));
    if inputs.is_empty() && tensor_results(rw, op).is_empty() {
        return None;
    }
    let role = role(rw.view(), op, options);
    let accesses = match role {
        Role::Plain(interface) => inputs.iter().map(|&(index, _)| (index, (interface.access)(rw, op, index))).collect(),
        _ => Vec::new(),
    };
    Some(Facts { role, inputs, accesses })
}

fn input(body: &Body, op: OpId, index: usize) -> Value {
    body.inputs(op).nth(index).expect("the op has that input")
}

fn set_input(body: &mut Body, op: OpId, index: usize, value: Value) {
    let Some(mut rest) = index.checked_sub(body.operands(op).len()) else { return body.set_operand(op, index, value) };
    for edge in body.edges(op).to_vec() {
        match rest.checked_sub(body.edge_args(edge).len()) {
            Some(further) => rest = further,
            None => return body.set_edge_arg(edge, rest, value),
        }
    }
}

impl Rewrite<'_, '_, '_> {
    /// Puts the point before an op, or before the one around it if no other op may stand beside it.
    fn before(&mut self, op: OpId) {
        let is_strict = |&owner: &OpId| matches!(self.rw.kind(owner), IN_PARALLEL | spirula_vector::MASK);
        let (at, loc) = (self.rw.parent_op(op).filter(is_strict).unwrap_or(op), self.rw.loc(op));
        self.rw.before(at).located(loc);
    }

    fn enter_block(&mut self, block: BlockId, owns_arguments: bool) {
        let (cx, is_entry) = (self.rw.cx(), self.rw.entry(self.rw.root()) == Some(block));
        for (index, arg) in self.rw.args(block).to_vec().into_iter().enumerate().rev() {
            let ty = self.rw.ty(arg);
            match self.rw.owner() {
                _ if !ty.is_tensor(cx) => {}
                _ if !owns_arguments => self.import(arg, Point::Start(block)),
                Some((outer, function)) if is_entry => self.rw.set_type(arg, signature(&outer, function).0[index]),
                _ => self.rw.set_type(arg, buffer_type(cx, ty, Layout::Identity)),
            }
        }
    }

    /// Gives the uses of a tensor that stays one its buffer.
    fn import(&mut self, tensor: Value, at: Point) {
        let ty = buffer_type(self.rw.cx(), self.rw.ty(tensor), self.options.unknown_layout);
        let new = NewOp::new(TO_BUFFER)
            .operands(&[tensor])
            .attr("read_only", Attr::UNIT)
            .result(ty)
            .loc(self.rw.value_loc(tensor));
        let op = self.rw.create(at, new);
        let buffer = self.rw.result(op, 0);
        self.rw.replace_uses_if(tensor, buffer, |body, at| body.user(at) != op);
    }

    /// The tensor that a buffer holds.
    fn export(&mut self, buffer: Value, ty: Type) -> Value {
        let is_import = |op: &OpId| self.rw.kind(*op) == TO_BUFFER && op.index() >= self.first_new;
        let original = self.rw.defining_op(buffer).filter(is_import).map(|op| self.rw.operand(op, 0));
        original.filter(|&tensor| self.rw.ty(tensor) == ty).unwrap_or_else(|| self.rw.emit(TO_TENSOR, &[buffer], ty))
    }

    fn convert_input(&mut self, op: OpId, index: usize, ty: Type) -> Result<()> {
        let converted = self.rw.convert(input(self.rw, op, index), ty)?;
        set_input(self.rw, op, index, converted);
        Ok(())
    }

    fn start(&mut self, op: OpId, Facts { role, inputs, accesses }: &Facts) -> Result<()> {
        if self.rw.is_erased(op) {
            return Ok(());
        }
        self.before(op);
        let cx = self.rw.cx();
        for index in 0..self.rw.inputs(op).count() {
            let Some(&substitute) = self.plan.substitutes.get(&(op, index)) else { continue };
            let old = input(self.rw, op, index);
            let new = self.rw.alloc_like(old, self.rw.ty(old))?;
            if substitute == Substitute::Copy {
                self.rw.copy(old, new);
            }
            set_input(self.rw, op, index, new);
        }
        match *role {
            Role::Plain(_) if self.plan.elided.contains(&op) => {
                let whole = Vec::from_iter(self.rw.results(op).map(|_| self.rw.operand(op, 1)));
                self.rw.replace(op, &whole);
            }
            Role::Plain(interface) => {
                self.rw.before(op);
                let values = interface.apply(self.rw, op, accesses)?;
                self.rw.replace(op, &values);
            }
            Role::Loop => self.start_loop(op)?,
            Role::Forall => {
                for Carried { operand, argument, .. } in carried(self.rw, op) {
                    let buffer = self.rw.operand(op, operand);
                    self.rw.replace_uses(argument, buffer);
                }
            }
            Role::Yield if self.rw.parent_op(op).is_none_or(|owner| !self.is_passing(owner)) => {}
            Role::Passing | Role::Yield => {
                inputs.iter().try_for_each(|&(index, ty)| {
                    self.convert_input(op, index, buffer_type(cx, ty, Layout::Identity))
                })?;
            }
            Role::Call => self.call(op, inputs)?,
            Role::Return => self.returned = inputs.iter().map(|&(index, _)| index).collect(),
            Role::Choice => {}
            Role::Unknown => {
                for &(index, ty) in inputs {
                    let tensor = self.export(input(self.rw, op, index), ty);
                    set_input(self.rw, op, index, tensor);
                }
            }
        }
        Ok(())
    }

    fn is_passing(&self, op: OpId) -> bool {
        matches!(role(self.rw.view(), op, self.options), Role::Passing)
    }

    fn end(&mut self, op: OpId, role: Role) -> Result<()> {
        if self.rw.is_erased(op) {
            return Ok(());
        }
        match role {
            Role::Loop => self.end_loop(op)?,
            Role::Forall => self.end_forall(op),
            Role::Choice if self.rw.kind(op) == spirula_vector::MASK => self.end_mask(op),
            Role::Choice => self.end_choice(op)?,
            Role::Passing => {
                for result in tensor_results(self.rw, op) {
                    let ty = buffer_type(self.rw.cx(), self.rw.ty(result), Layout::Identity);
                    self.rw.set_type(result, ty);
                }
            }
            Role::Unknown => {
                tensor_results(self.rw, op).into_iter().rev().for_each(|result| self.import(result, Point::After(op)))
            }
            _ => {}
        }
        Ok(())
    }

    fn call(&mut self, op: OpId, inputs: &[(usize, Type)]) -> Result<()> {
        let (cx, view) = (self.rw.cx(), self.rw.view());
        let callee = view.symbol_attr(op, "callee").and_then(|name| view.lookup(name));
        let ty = callee.and_then(|(table, callee)| table.type_attr(callee, "function_type")?.as_function(cx));
        let (parameters, results) = ty.ok_or_else(|| self.rw.error(op, "calls no function"))?;
        inputs.iter().try_for_each(|&(index, _)| self.convert_input(op, index, parameters[index]))?;
        self.rw.results(op).zip(results).for_each(|(result, &ty)| self.rw.set_type(result, ty));
        Ok(())
    }

    /// An argument keeps the type of its initial buffer, unless other buffers may arrive in it.
    fn start_loop(&mut self, op: OpId) -> Result<()> {
        let cx = self.rw.cx();
        for Carried { operand, argument, .. } in carried(self.rw, op) {
            let mut ty = self.rw.ty(self.rw.operand(op, operand));
            if self.plan.moving.contains(&argument) && layout_and_space(cx, ty).0.is_some() {
                ty = buffer_type(cx, ty, Layout::FullyDynamic);
                self.convert_input(op, operand, ty)?;
            }
            self.rw.set_type(argument, ty);
        }
        Ok(())
    }

    fn end_loop(&mut self, op: OpId) -> Result<()> {
        for Carried { index, argument, .. } in carried(self.rw, op) {
            let ty = self.rw.ty(argument);
            for end in exits(self.rw, op) {
                self.before(end);
                let buffer = self.rw.operand(end, index);
                let is_moving = self.plan.moving.contains(&argument);
                let yielded = if is_moving { self.rw.convert(buffer, ty)? } else { cast(self.rw, buffer, ty) };
                self.rw.set_operand(end, index, yielded);
            }
            let result = self.rw.result(op, index);
            self.rw.set_type(result, ty);
        }
        Ok(())
    }

    /// The insertions have become copies, which move out of the terminator.
    fn end_forall(&mut self, op: OpId) {
        let (mut operands, old) = (Forall::of(self.rw, op), self.rw.regions(op)[0]);
        let block = self.rw.entry(old).expect("the loop has a body");
        let end = self.rw.last_op(block).expect("the body has a terminator");
        let copies = Vec::from_iter(self.rw.blocks(self.rw.regions(end)[0]).flat_map(|block| self.rw.ops(block)));
        copies.into_iter().for_each(|copy| self.rw.move_op(copy, Point::Before(end)));
        self.rw.retain_args(block, |index| index < operands.upper.len());
        let (outputs, region) = (std::mem::take(&mut operands.outputs), self.rw.new_region());
        self.rw.move_blocks(old, region, None);
        let new = operands.new_op(self.rw.cx()).attr("mapping", self.rw.attr(op, "mapping")).region(region);
        self.rw.before(op).build(new);
        self.rw.replace(op, &outputs);
    }

    /// The only tensor that a mask gives is the result of a write, and then it gives nothing else.
    fn end_mask(&mut self, op: OpId) {
        let end = exits(self.rw, op)[0];
        let buffers = self.rw.operands(end).to_vec();
        self.rw.set_operands(end, &[]);
        without_tensor_results(self.rw, op);
        self.rw.replace(op, &buffers);
    }

    fn end_choice(&mut self, op: OpId) -> Result<()> {
        let ends = exits(self.rw, op);
        for result in tensor_results(self.rw, op) {
            let index = self.rw.as_result(result).map_or(0, |(_, index)| index);
            let buffers = Vec::from_iter(ends.iter().map(|&end| self.rw.operand(end, index)));
            let ty = if ends.is_empty() {
                buffer_type(self.rw.cx(), self.rw.ty(result), Layout::Identity)
            } else {
                self.rw.common_type(&buffers)
            };
            for &end in &ends {
                self.before(end);
                self.convert_input(end, index, ty)?;
            }
            self.rw.set_type(result, ty);
        }
        Ok(())
    }
}
