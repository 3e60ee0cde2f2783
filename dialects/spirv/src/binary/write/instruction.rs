//! The ops of a block. All but branches, calls, variables and extended instructions follow the grammar.

use spirula::{Attr, AttrKind, BlockId, OpId, Result, Traits, Type, Value};

use super::draft::{Culprit, Id, Request};
use super::function::{Drafter, Function, stands_for_global};
use super::globals::not_spirv;
use super::module_info::Piece;
use crate::binary::Fault;
use crate::grammar::{self, Count, EnumKind, Instruction, Operand, OperandKind, Place, ResultKind, Set, opcode};
use crate::{StorageClass, constant, keys, ops, types};

/// The operands of an op that are yet to be written.
struct Operands<'b> {
    /// Those that the grammar lists.
    own: &'b [Value],
    /// Those that attributes and masks add.
    added: &'b [Value],
}

fn next(values: &mut &[Value]) -> Result<Value, Fault> {
    Ok(*values.split_off_first().ok_or("has too few operands")?)
}

impl Drafter<'_> {
    pub(super) fn instructions(&mut self, f: &mut Function, block: BlockId) -> Result<()> {
        let body = f.body;
        let mut after_block = Vec::new();
        for op in body.ops(block) {
            if body.kind(op) == ops::EXT_INST && body.attr(op, keys::AFTER_BLOCK).is_some() {
                after_block.push(op);
                continue;
            }
            // A pass may have put more code after such a debug instruction, which then belongs where it stands.
            if !after_block.is_empty() && !body.has(op, Traits::TERMINATOR) && !body.has(op, Traits::LABELS) {
                after_block.drain(..).try_for_each(|debug| self.op(f, debug))?;
            }
            self.op(f, op)?;
        }
        f.line = None;
        after_block.into_iter().try_for_each(|debug| self.op(f, debug))
    }

    #[inline(always)]
    fn op(&mut self, f: &mut Function, op: OpId) -> Result<()> {
        let body = f.body;
        let kind = body.kind(op);
        let values = body.operands(op);
        let result = body.results(op).next();
        self.code.culprit = Culprit::Op(kind, body.loc(op));
        let may_be_plain = body.attrs(op) == Attr::EMPTY_DICT && f.line.is_none() && self.cx.shortcuts();
        let row = if may_be_plain { grammar::instruction(kind) } else { None };
        let outcome = match row {
            Some(row) if row.is_plain(values.len()) && result.is_some() == (row.result == ResultKind::Typed) => {
                self.plain(f, row, values, result)
            }
            Some(row) if matches!(kind, ops::BRANCH | ops::BRANCH_CONDITIONAL) => self.plain_branch(f, row, op),
            _ => self.instruction(f, op),
        };
        outcome.map_err(|fault| body.error(op, fault))
    }

    /// A shortcut for most of a function: an instruction of only ids, with no line, name or decoration.
    #[inline(always)]
    fn plain(
        &mut self,
        f: &mut Function,
        row: &Instruction,
        values: &[Value],
        result: Option<Value>,
    ) -> Result<(), Fault> {
        let start = self.code.open();
        let id = result.map(|result| self.result(f.body.ty(result)));
        if matches!(row.opcode, opcode::AccessChain | opcode::InBoundsAccessChain) {
            self.chain(f, values, result.map_or(Type::NONE, |result| f.body.ty(result)))?;
        } else {
            self.values(f, values)?;
        }
        if let Some((result, id)) = result.zip(id) {
            f.ids[result.index()] = id;
        }
        self.code.seal(start, row.opcode)
    }

    fn plain_branch(&mut self, f: &mut Function, row: &Instruction, op: OpId) -> Result<(), Fault> {
        let start = self.code.open();
        self.operands_and_targets(f, op)?;
        self.code.seal(start, row.opcode)
    }

    #[inline(always)]
    fn operands_and_targets(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let body = f.body;
        self.values(f, body.operands(op))?;
        body.edges(op).iter().for_each(|&edge| self.code.id(f.labels[body.target(edge).index()]));
        Ok(())
    }

    /// Appends a result's type and a new id for it.
    #[inline(always)]
    fn result(&mut self, ty: Type) -> Id {
        let (ty, id) = (self.code.ty(ty), self.code.fresh_id());
        self.code.id(ty);
        self.code.id(id);
        id
    }

    #[inline(never)]
    fn instruction(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let body = f.body;
        match body.kind(op) {
            ops::UNDEF if self.keys.decorates(body.cx(), body.attrs(op)) => {}
            _ if stands_for_global(body, op) => return Ok(()),
            ops::VARIABLE | ops::UNTYPED_VARIABLE_KHR => return self.initialize(f, op),
            ops::SPEC_CONSTANT_OPERATION => return self.spec_constant_operation(f, op),
            ops::ARM_GRAPH_OUTPUTS => {
                return body.operands(op).iter().zip(0..).try_for_each(|(&value, index)| {
                    let operands = [self.value(f, value)?, self.word_constant(index)];
                    self.code.push(opcode::GraphSetOutputARM, &operands)
                });
            }
            ops::MLIR_DECORATE if let Some(phi) = decorated_phi(f, op) => {
                f.ids[body.result(op, 0).index()] = phi;
                self.annotate(phi, body.attrs(op), None);
                return Ok(());
            }
            _ => {}
        }
        self.emit(f, op, body.operands(op))
    }

    /// Writes the instruction of `op`, with `values` as its operands.
    #[inline]
    fn emit(&mut self, f: &mut Function, op: OpId, values: &[Value]) -> Result<(), Fault> {
        let (body, attrs) = (f.body, f.body.attrs(op));
        let row = grammar::instruction(body.kind(op)).ok_or_else(not_spirv)?;
        // Nothing may come between a merge instruction and its branch.
        let follows_merge = || body.prev_op(op).is_some_and(|before| body.has(before, Traits::LABELS));
        if (attrs != Attr::EMPTY_DICT || f.line.is_some()) && !follows_merge() {
            self.set_line(f, attrs)?;
        }
        let (start, result) = (self.code.open(), body.results(op).next());
        let ty = result.map_or(Type::NONE, |result| body.ty(result));
        let id = if result.is_some() || row.result == ResultKind::Typed { self.result(ty) } else { Id::NONE };
        if row.kind == ops::COPY_LOGICAL {
            self.copy(f, start, ty, values)?;
        } else {
            let number = self.encode(f, op, row, values)?;
            self.code.seal(start, number)?;
        }
        if let Some(result) = result {
            f.ids[result.index()] = id;
        }
        if id != Id::NONE {
            self.annotate(id, attrs, Some(row));
        }
        Ok(())
    }

    /// Ends a `spirv.CopyLogical`, whose opcode depends on the ids of its types.
    fn copy(&mut self, f: &mut Function, start: usize, ty: Type, values: &[Value]) -> Result<(), Fault> {
        let types = [ty, f.body.ty(next(&mut &*values)?)].map(|ty| self.code.ty(ty));
        self.values(f, values)?;
        let first = self.code.ask(Request::Copy(self.code.end() - start, types));
        self.code.set_id(start, first);
        Ok(())
    }

    /// Appends the operands of an instruction, and returns its opcode.
    #[inline]
    fn encode(&mut self, f: &mut Function, op: OpId, row: &Instruction, mut values: &[Value]) -> Result<u16, Fault> {
        let (body, attrs) = (f.body, f.body.attrs(op));
        let result_type = || body.results(op).next().map_or(Type::NONE, |result| body.ty(result));
        match row.kind {
            ops::BRANCH | ops::BRANCH_CONDITIONAL | ops::SELECTION_MERGE | ops::LOOP_MERGE => {
                self.operands_and_targets(f, op)?;
                self.branch_literals(row, attrs)?;
            }
            ops::SWITCH => self.switch(f, op, next(&mut values)?)?,
            ops::FUNCTION_CALL => {
                let callee = self.use_symbol(f, self.required(attrs, keys::CALLEE)?)?;
                self.code.id(callee);
                self.values(f, values)?;
            }
            ops::GENERIC_CAST_TO_PTR_EXPLICIT => {
                self.values(f, values)?;
                self.code.literal(types::storage_class(body.cx(), result_type()).ok_or("must give a pointer")?.0);
            }
            ops::SIZE_OF if attrs.get(self.cx, keys::OF_TYPE).is_some() => {
                let ty = self.code.ty(body.ty(next(&mut values)?));
                self.code.id(ty);
            }
            ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => self.chain(f, values, result_type())?,
            ops::EXT_INST => return self.any_extended(f, attrs, values),
            ops::MLIR_DECORATE => return self.values(f, values).map(|()| opcode::CopyObject),
            _ if row.place != Place::Function || row.set == Set::Ir => return Err("cannot be written here".into()),
            _ if row.set == Set::Core => {
                if row.kind == ops::SELECT {
                    self.check_choice(result_type())?;
                }
                self.operands(f, row.operands, attrs, values)?;
            }
            _ => {
                self.extended_instruction(row.set.name(), row.opcode.into());
                return self.operands(f, row.operands, attrs, values).map(|()| opcode::ExtInst);
            }
        }
        Ok(row.opcode)
    }

    #[inline(always)]
    fn values(&mut self, f: &mut Function, values: &[Value]) -> Result<(), Fault> {
        for &value in values {
            let id = self.value(f, value)?;
            self.code.id(id);
        }
        Ok(())
    }

    fn chain(&mut self, f: &mut Function, values: &[Value], pointer: Type) -> Result<(), Fault> {
        values.iter().try_for_each(|&value| self.index(f, value, pointer).map(|id| self.code.id(id)))
    }

    /// The id of an index. Folding may leave a negative one in code that never runs, which a logical pointer takes only
    /// in an unsigned type. An index is read as signed either way.
    #[inline]
    fn index(&mut self, f: &mut Function, index: Value, pointer: Type) -> Result<Id, Fault> {
        let (cx, body) = (self.cx, f.body);
        let constant =
            body.defining_op(index).filter(|&op| body.kind(op) == ops::CONSTANT && body.ty(index) != Type::I32);
        match constant.and_then(|op| body.attr(op, keys::VALUE)).map(|value| value.kind(cx)) {
            Some(AttrKind::Int(bits, _))
                if bits.is_negative()
                    && types::storage_class(cx, pointer) != Some(StorageClass::PhysicalStorageBuffer) =>
            {
                let unsigned = cx.int_type(bits.width());
                Ok(self.code.ask(Request::Constant(cx.attr(AttrKind::Int(bits.clone(), unsigned)), unsigned)))
            }
            _ => self.value(f, index),
        }
    }

    fn words(&mut self, attrs: &[Attr]) -> Result<(), Fault> {
        attrs.iter().try_for_each(|&attr| self.word(attr).map(|word| self.code.literal(word)))
    }

    fn branch_literals(&mut self, row: &Instruction, attrs: Attr) -> Result<(), Fault> {
        match row.kind {
            ops::SELECTION_MERGE => {
                let control = self.enumerant(EnumKind::SelectionControl, attrs, "selection_control")?;
                self.code.literal(control);
            }
            ops::LOOP_MERGE => {
                let control = self.enumerant(EnumKind::LoopControl, attrs, "loop_control")?;
                let given = self.items(attrs, "loop_parameters");
                let needed = grammar::parameters(EnumKind::LoopControl, control).count();
                if given.len() < needed {
                    return Err(format!("needs {needed} 'loop_parameters' for its control, but has {}", given.len()));
                }
                self.code.literal(control);
                self.words(given)?;
            }
            _ => self.words(self.items(attrs, "branch_weights"))?,
        }
        Ok(())
    }

    fn switch(&mut self, f: &mut Function, op: OpId, selector: Value) -> Result<(), Fault> {
        let (cx, body) = (self.cx, f.body);
        self.values(f, &[selector])?;
        let literals = body.attr(op, "literals").and_then(|literals| Some((literals, literals.ty(cx)?)));
        for (position, &edge) in body.edges(op).iter().enumerate() {
            if position > 0 {
                let literal = literals.and_then(|(literals, ty)| constant::element(cx, literals, ty, position - 1));
                let words = self.number(literal.ok_or("has too few literals")?, body.ty(selector))?;
                words.into_iter().for_each(|word| self.code.literal(word));
            }
            self.code.id(f.labels[body.target(edge).index()]);
        }
        Ok(())
    }

    fn extended_instruction(&mut self, set: &str, number: u32) {
        let set = self.code.ask(Request::Import(self.cx.name(set)));
        self.code.id(set);
        self.code.literal(number);
    }

    fn any_extended(&mut self, f: &mut Function, attrs: Attr, mut values: &[Value]) -> Result<u16, Fault> {
        let extended = self.extended(attrs)?;
        self.extended_instruction(extended.set, extended.number);
        self.pieces(extended.grammar, extended.arguments, &mut |piece| {
            match piece {
                Piece::Literal(word) => self.code.literal(word),
                Piece::Reference(Attr::UNIT) => self.values(f, &[next(&mut values)?])?,
                Piece::Reference(reference) => self.reference(reference),
            }
            Ok(())
        })?;
        if values.is_empty() {
            Ok(extended.opcode)
        } else {
            Err("has more operands than its arguments stand for".into())
        }
    }

    fn reference(&mut self, reference: Attr) {
        let id = self.code.ask(Request::Reference(reference));
        self.code.id(id);
    }

    /// How many of an op's last operands belong to its attributes and masks.
    fn count_added(&self, grammar: &[Operand], attrs: Attr) -> usize {
        let is_computed = |key| usize::from(attrs.get(self.cx, key) == Some(Attr::UNIT));
        let added_by = |operand: &Operand| match operand.kind {
            OperandKind::EnumId(_) => is_computed(operand.name),
            OperandKind::Enum(EnumKind::MemoryAccess) => {
                keys::memory_parameters(operand.name).iter().map(|parameter| is_computed(parameter.1)).sum()
            }
            OperandKind::Enum(kind) => {
                let value = attrs.get(self.cx, operand.name).and_then(|attr| kind.value(self.cx, attr));
                value.map_or(0, |value| grammar::parameters(kind, value).count())
            }
            _ => 0,
        };
        grammar.iter().map(added_by).sum()
    }

    /// Appends the operands of an instruction that follows the grammar.
    fn operands(&mut self, f: &mut Function, grammar: &[Operand], attrs: Attr, values: &[Value]) -> Result<(), Fault> {
        let added = if attrs == Attr::EMPTY_DICT { 0 } else { self.count_added(grammar, attrs) };
        let (own, added) = values.split_at(values.len().checked_sub(added).ok_or("has too few operands")?);
        let mut operands = Operands { own, added };
        // An absent mask must be written after all if an operand follows it.
        let (mut skipped_masks, mut skipped) = (0, None);
        for operand in grammar {
            let attr = if operand.kind == OperandKind::Id { None } else { attrs.get(self.cx, operand.name) };
            let is_absent = if operand.kind == OperandKind::Id { operands.own.is_empty() } else { attr.is_none() };
            match (operand.kind, operand.count) {
                (OperandKind::Enum(kind), Count::Optional) if is_absent && kind.table().is_mask => skipped_masks += 1,
                (_, Count::Optional | Count::Many) if is_absent => skipped = Some(operand.name),
                _ if let Some(name) = skipped => return Err(format!("has '{}', so it needs '{name}'", operand.name)),
                (OperandKind::Id, Count::Many) => self.values(f, std::mem::take(&mut operands.own))?,
                (OperandKind::Id, _) => self.values(f, &[next(&mut operands.own)?])?,
                _ => {
                    (0..std::mem::take(&mut skipped_masks)).for_each(|_| self.code.literal(0));
                    self.attribute(f, operand, attrs, &mut operands)?;
                }
            }
        }
        if operands.own.is_empty() && operands.added.is_empty() { Ok(()) } else { Err("has too many operands".into()) }
    }

    fn attribute(
        &mut self,
        f: &mut Function,
        operand: &Operand,
        attrs: Attr,
        rest: &mut Operands,
    ) -> Result<(), Fault> {
        let OperandKind::Enum(kind) = operand.kind else {
            return self.parameter(f, operand, self.required(attrs, operand.name)?, rest);
        };
        let value = self.enumerant(kind, attrs, operand.name)?;
        self.code.literal(value);
        if kind != EnumKind::MemoryAccess {
            return grammar::parameters(kind, value).try_for_each(|_| self.values(f, &[next(&mut rest.added)?]));
        }
        for (bit, key) in keys::memory_parameters(operand.name) {
            for parameter in grammar::parameters(kind, value & bit.0) {
                self.parameter(f, parameter, self.required(attrs, key)?, rest)?;
            }
        }
        Ok(())
    }

    /// Appends an attribute that is not a literal enum.
    fn parameter(&mut self, f: &mut Function, operand: &Operand, attr: Attr, rest: &mut Operands) -> Result<(), Fault> {
        let info = **self;
        match operand.kind {
            _ if operand.count == Count::Many => {
                self.words(attr.as_array(info.cx).ok_or_else(|| info.mismatch(attr, "an array"))?)?;
            }
            OperandKind::Id | OperandKind::EnumId(_) if attr == Attr::UNIT => {
                self.values(f, &[next(&mut rest.added)?])?
            }
            OperandKind::Id | OperandKind::Type => self.reference(attr),
            OperandKind::EnumId(kind) => self.reference(info.enum_reference(kind, attr)?),
            _ => self.words(&[attr])?,
        }
        Ok(())
    }

    /// Writes a variable at the start of its function.
    pub(super) fn variable_declaration(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        self.emit(f, op, if late_initializer(f, op).is_some() { &[] } else { f.body.operands(op) })
    }

    /// Stores a variable's initial value where the op stands, if its declaration cannot hold that.
    fn initialize(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let Some(initializer) = late_initializer(f, op) else { return Ok(()) };
        let operands = [self.value(f, f.body.result(op, 0))?, self.value(f, initializer)?];
        self.code.push(opcode::Store, &operands)
    }

    fn spec_constant_operation(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let body = f.body;
        let inner = body.walk_op(op).nth(1).ok_or("holds no op")?;
        let row = grammar::instruction(body.kind(inner)).filter(|row| row.set == Set::Core);
        let (row, start) = (row.ok_or("must hold a core instruction")?, self.code.end());
        self.code.literal(row.opcode.into());
        self.operands(f, row.operands, body.attrs(inner), body.operands(inner))?;
        let result = body.result(op, 0);
        f.ids[result.index()] = self.code.constant_from(start, body.ty(result), opcode::SpecConstantOp);
        Ok(())
    }
}

/// The initial value of a variable that may be reached more than once, or that is computed in the function.
fn late_initializer(f: &Function, variable: OpId) -> Option<Value> {
    let (body, &value) = (f.body, f.body.operands(variable).first()?);
    let is_global =
        body.defining_op(value).is_some_and(|op| stands_for_global(body, op) && body.kind(op) != ops::UNDEF);
    (!is_global || body.parent_block(variable) != body.entry(body.root())).then_some(value)
}

/// The id of the phi whose only use is this `spirv.mlir.decorate`.
fn decorated_phi(f: &Function, op: OpId) -> Option<Id> {
    let (body, &value) = (f.body, f.body.operands(op).first()?);
    let (block, _) = body.as_arg(value).filter(|_| body.only_use(value).is_some())?;
    Some(f.ids[value.index()]).filter(|&id| id != Id::NONE && body.entry(body.root()) != Some(block))
}
