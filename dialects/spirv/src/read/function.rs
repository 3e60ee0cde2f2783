//! Functions: their blocks, and their phis, which become block arguments.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, NewOp, OpId, Point, Type, Value};

use super::Reader;
use super::annotations::Entries;
use super::globals::Meaning;
use super::index::{Binding, belongs_in_function};
use crate::binary::{Fault, Inst};
use crate::grammar::opcode;
use crate::{FunctionControl, attrs, constant, declare, keys, ops, types};

/// The state of the function that is being read.
pub(super) struct Function {
    pub body: Body,
    /// The offsets of its instructions.
    extent: Range<usize>,
    /// The block that is open, and its id.
    pub block: Option<(BlockId, u32)>,
    /// Where the next op that stands for something of the module goes.
    prologue: Option<Point>,
    /// For each pair of a predecessor's id and a block's id, the ids that the block's phis take from there.
    incoming: FxHashMap<(u32, u32), SmallVec<[u32; 4]>>,
    pub line: Option<Attr>,
    /// The names of the open block and of its phis so far.
    pub block_names: Vec<Option<Attr>>,
    /// How many values are used and not yet defined.
    forward: usize,
}

impl Reader<'_> {
    /// Reads the function or graph that `header` starts. Its attributes are added to `entries`.
    pub(super) fn function(&mut self, header: Inst, entries: &mut Entries) -> Result<NewOp, Fault> {
        let (cx, start) = (self.cx, self.at);
        let is_graph = header.row.opcode == opcode::GraphARM;
        let ty = if is_graph {
            self.graph_type(header.ty)?
        } else {
            let mut operands = header.operands;
            self.set(entries, "function_control", FunctionControl(operands.word()?).attr(cx));
            self.ty(operands.word()?)?
        };
        let (inputs, results) = ty.as_function(cx).ok_or("its type is not that of a function")?;
        if !is_graph && self.ty(header.ty)? != results.first().copied().unwrap_or(Type::NONE) {
            return Err("its result type is not that of its function type".into());
        }
        self.set(entries, keys::FUNCTION_TYPE, cx.type_attr(ty));

        let mut f = Function {
            body: Body::new(cx),
            extent: start..start,
            block: None,
            prologue: None,
            incoming: FxHashMap::default(),
            line: entries.iter().find(|entry| cx.str(entry.0) == keys::LINE).map(|entry| entry.1),
            block_names: Vec::new(),
            forward: 0,
        };
        if is_graph {
            f.block = Some((f.body.append_block(f.body.root(), inputs), 0));
        }
        self.create_blocks(&mut f, header.end, inputs)?;
        let entry = f.body.entry(f.body.root());
        f.prologue = entry.map(Point::Start);
        let (mut arg_attrs, mut outputs) = (Vec::new(), Vec::new());
        let mut offset = header.end;
        while offset < f.extent.end {
            self.at = offset;
            let inst = Inst::at(self.words, offset)?;
            offset = inst.end;
            match inst.row.opcode {
                opcode::Line => f.line = Some(self.line(inst.operands)?),
                opcode::NoLine => f.line = None,
                opcode::FunctionParameter => {
                    if inputs.get(arg_attrs.len()) != Some(&self.ty(inst.ty)?) || f.block.is_some() {
                        return Err("the function's type has no such parameter".into());
                    }
                    if let Some(entry) = entry {
                        self.index.slot(inst.id).binding = Binding::Value(f.body.args(entry)[arg_attrs.len()]);
                    }
                    let mut entries = Entries::new();
                    self.annotate(inst.id, &mut entries, |_| true)?;
                    arg_attrs.push(cx.dict_attr(entries));
                }
                opcode::Label => self.label(&mut f, inst)?,
                opcode::Phi => self.phi(&mut f, inst)?,
                opcode::GraphInputARM if let Some(&arg) = self.whole_graph_input(&f, inst)? => {
                    self.index.slot(inst.id).binding = Binding::Value(arg);
                }
                opcode::GraphSetOutputARM if self.is_graph_output(inst, outputs.len())? => {
                    outputs.push(self.value(&mut f, inst.operands.0[0])?);
                }
                _ if belongs_in_function(&inst) => self.instruction(&mut f, inst)?,
                // The first pass has given the rest to the module.
                _ => {}
            }
        }
        self.at = f.extent.end;
        if is_graph {
            self.append(&mut f, NewOp::new(ops::ARM_GRAPH_OUTPUTS).operands(&outputs))?;
        } else if f.block.is_some() {
            return Err("the last block has no terminator".into());
        } else if arg_attrs.len() != inputs.len() {
            return Err(format!("the function has {} parameters, but its type has {}", arg_attrs.len(), inputs.len()));
        }
        if f.forward != 0 {
            return Err("the function uses an id that is no value".into());
        }
        if arg_attrs.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICT) {
            self.set(entries, keys::ARG_ATTRS, cx.array_attr(&arg_attrs));
        }
        if is_graph && self.index.graph_entry_points.contains(&header.id) {
            self.set(entries, "entry_point", Attr::TRUE);
        }
        self.at = start;
        Ok(NewOp::new(if is_graph { ops::ARM_GRAPH } else { ops::FUNC }).inner(f.body))
    }

    /// Finds the function's end, and gives it all its blocks and their arguments, so that branches can name them.
    fn create_blocks(&mut self, f: &mut Function, mut offset: usize, inputs: &[Type]) -> Result<(), Fault> {
        let mut open = None;
        loop {
            self.at = offset;
            let first = self.words[offset];
            match first as u16 {
                opcode::FunctionEnd | opcode::GraphEndARM => break,
                opcode::Label => {
                    let id = Inst::at(self.words, offset)?.id;
                    let is_entry = f.body.entry(f.body.root()).is_none();
                    let block = f.body.append_block(f.body.root(), if is_entry { inputs } else { &[] });
                    self.index.slot(id).binding = Binding::Block(block);
                    open = (!is_entry).then_some((block, id));
                }
                opcode::Phi => {
                    let phi = Inst::at(self.words, offset)?;
                    let (block, label) = open.ok_or("it must be in a block that is not the first")?;
                    let position = f.body.args(block).len();
                    f.body.add_arg(block, self.ty(phi.ty)?, self.loc());
                    let (pairs, []) = phi.operands.0.as_chunks() else { return Err("an operand is missing".into()) };
                    for &[value, parent] in pairs {
                        let passed = f.incoming.entry((parent, label)).or_default();
                        match passed.get(position) {
                            None if passed.len() == position => passed.push(value),
                            Some(&same) if same == value => {}
                            _ => return Err(format!("the phis of its block disagree about the parent %{parent}")),
                        }
                    }
                }
                _ => {}
            }
            offset += (first >> 16) as usize;
        }
        f.extent.end = offset;
        Ok(())
    }

    fn label(&mut self, f: &mut Function, inst: Inst) -> Result<(), Fault> {
        if f.block.replace((self.block(f, inst.id)?, inst.id)).is_some() {
            return Err("the block before it has no terminator".into());
        }
        let mut entries = Entries::new();
        self.annotate(inst.id, &mut entries, |_| false)?;
        f.block_names.clear();
        f.block_names.push(entries.iter().find(|entry| entry.0 == self.name_key).map(|entry| entry.1));
        Ok(())
    }

    fn phi(&mut self, f: &mut Function, inst: Inst) -> Result<(), Fault> {
        let (block, _) = f.block.ok_or("it is in no block")?;
        let mut value = *f.body.args(block).get(f.block_names.len().wrapping_sub(1)).ok_or("it is in no block")?;
        let mut entries = Entries::new();
        self.annotate(inst.id, &mut entries, |_| false)?;
        match entries[..] {
            [] => f.block_names.push(None),
            [(key, name)] if key == self.name_key => f.block_names.push(Some(name)),
            _ => {
                f.block_names.push(None);
                let new = NewOp::new(ops::MLIR_DECORATE).operands(&[value]).result(f.body.ty(value));
                let op = self.append(f, new.attrs(self.cx.dict_attr(entries)))?;
                value = f.body.result(op, 0);
            }
        }
        self.define(f, inst.id, value);
        Ok(())
    }

    /// Adds an op to the open block.
    #[inline]
    pub(super) fn append(&self, f: &mut Function, new: NewOp) -> Result<OpId, Fault> {
        let (block, _) = f.block.ok_or("it is in no block")?;
        let op = f.body.create(Point::End(block), new.loc(self.loc()));
        if declare::is_terminator(f.body.kind(op)) {
            (f.block, f.line) = (None, None);
        }
        Ok(op)
    }

    #[inline]
    pub(super) fn define(&mut self, f: &mut Function, id: u32, value: Value) {
        if let Binding::Forward(stand_in) = std::mem::replace(&mut self.index.slot(id).binding, Binding::Value(value)) {
            f.body.replace_uses(stand_in, value);
            f.forward -= 1;
        }
    }

    /// Whether `id` is defined in this function.
    #[inline]
    pub(super) fn is_local(&self, f: &Function, id: u32) -> bool {
        let slot = self.index.get(id);
        f.extent.contains(&(slot.offset as usize)) && !matches!(slot.binding, Binding::Global(_))
    }

    pub(super) fn block(&self, f: &Function, id: u32) -> Result<BlockId, Fault> {
        match self.index.get(id).binding {
            Binding::Block(block) if self.is_local(f, id) => Ok(block),
            _ => Err(format!("%{id} is not a block of this function")),
        }
    }

    /// Gives a branch from the open block its edge to the block `id`.
    pub(super) fn edge(&mut self, f: &mut Function, branch: NewOp, id: u32) -> Result<NewOp, Fault> {
        let (target, (_, from)) = (self.block(f, id)?, f.block.ok_or("it is in no block")?);
        let wanted = f.body.args(target).len();
        if wanted == 0 {
            return Ok(branch.edge(target, &[]));
        }
        let ids = f.incoming.get(&(from, id)).filter(|ids| ids.len() == wanted).cloned();
        let ids = ids.ok_or_else(|| format!("a phi of %{id} has no value for this block, %{from}"))?;
        let args = ids.into_iter().map(|id| self.value(f, id)).collect::<Result<SmallVec<[Value; 4]>, _>>()?;
        Ok(branch.edge(target, &args))
    }

    #[inline]
    pub(super) fn value(&mut self, f: &mut Function, id: u32) -> Result<Value, Fault> {
        let slot = self.index.get(id);
        match (slot.binding, f.extent.contains(&(slot.offset as usize))) {
            (Binding::Value(value) | Binding::Forward(value), true) => Ok(value),
            (Binding::None, true) if slot.offset as usize > self.at => {
                let ty = match self.definition(id)?.ty {
                    0 => return Err(format!("%{id} is not a value")),
                    ty => self.ty(ty)?,
                };
                let stand_in = f.body.placeholder(ty);
                self.index.slot(id).binding = Binding::Forward(stand_in);
                f.forward += 1;
                Ok(stand_in)
            }
            _ => {
                let index = self.global(id)?;
                match self.globals[index].local {
                    Some((function, value)) if function == f.extent.start => Ok(value),
                    _ => self.materialize(f, id, index),
                }
            }
        }
    }

    /// Builds the op by which a function uses a module-level id.
    fn materialize(&mut self, f: &mut Function, id: u32, index: usize) -> Result<Value, Fault> {
        let (kind, attrs, ty) = match self.globals[index].op {
            Some(op) => op,
            None => self.op_for_global(id)?,
        };
        let new = NewOp::new(kind).attrs(attrs).result(ty).loc(self.loc());
        let op = f.body.create(f.prologue.ok_or("it is in no block")?, new);
        f.prologue = Some(Point::After(op));
        let (global, value) = (&mut self.globals[index], f.body.result(op, 0));
        (global.op, global.local) = (Some((kind, attrs, ty)), Some((f.extent.start, value)));
        Ok(value)
    }

    fn op_for_global(&mut self, id: u32) -> Result<(spirula::OpKind, Attr, Type), Fault> {
        let (cx, mut inst) = (self.cx, self.definition(id)?);
        let only = |key, value| Attr::EMPTY_DICT.with(cx, key, value);
        Ok(match (self.meaning(id)?, inst.row.opcode) {
            (Meaning::Constant(_, ty), opcode::Undef) => (ops::UNDEF, Attr::EMPTY_DICT, ty),
            (Meaning::Constant(value, ty), _) => match value.params(cx, constant::REPLICATE) {
                Some([spirula::Param::Attr(element)]) if element.ty(cx).is_some() => {
                    (ops::EXT_CONSTANT_COMPOSITE_REPLICATE, only(keys::VALUE, *element), ty)
                }
                _ => (ops::CONSTANT, only(keys::VALUE, value), ty),
            },
            (Meaning::GraphConstant, _) => {
                let number = attrs::word(cx, inst.operands.word()?);
                (ops::ARM_GRAPH_CONSTANT, only("graph_constant_id", number), self.ty(inst.ty)?)
            }
            (Meaning::Symbol(name), opcode::Variable | opcode::UntypedVariableKHR) => {
                (ops::ADDRESS_OF, only(keys::VARIABLE, cx.symbol_attr(name)), self.ty(inst.ty)?)
            }
            (Meaning::Symbol(name), number) => {
                let ty = if number == opcode::Function { inst.operands.take(2)?[1] } else { inst.ty };
                let ty = if ty == 0 { Type::NONE } else { self.ty(ty)? };
                (ops::REFERENCE_OF, only(keys::SPEC_CONST, cx.symbol_attr(name)), ty)
            }
            _ => return Err(format!("%{id} is not a value")),
        })
    }

    /// The function type that stands for an `OpTypeGraphARM`.
    fn graph_type(&mut self, id: u32) -> Result<Type, Fault> {
        let params = self.ty(id)?.params(self.cx, types::GRAPH).ok_or("its type is not that of a graph")?;
        let types: Vec<Type> = params.iter().filter_map(|param| param.as_type()).collect();
        let split = params[0].as_int().and_then(|inputs| types.split_at_checked(inputs as usize));
        split.map(|(inputs, outputs)| self.cx.function_type(inputs, outputs)).ok_or("its type lacks inputs".into())
    }

    fn plain_index(&mut self, id: u32) -> Result<Option<usize>, Fault> {
        let Meaning::Constant(value, Type::I32) = self.meaning(id)? else { return Ok(None) };
        Ok(value.as_int(self.cx).map(|index| index as usize))
    }

    fn whole_graph_input<'f>(&mut self, f: &'f Function, inst: Inst) -> Result<Option<&'f Value>, Fault> {
        let (&[index], Some((block, _))) = (inst.operands.0, f.block) else { return Ok(None) };
        let is_plain = self.index.get(inst.id).notes == 0 && !self.is_local(f, index);
        Ok(if is_plain { self.plain_index(index)?.and_then(|index| f.body.args(block).get(index)) } else { None })
    }

    /// Whether `inst` sets the whole of the output at `position`.
    fn is_graph_output(&mut self, inst: Inst, position: usize) -> Result<bool, Fault> {
        let &[_, index] = inst.operands.0 else { return Ok(false) };
        Ok(matches!(self.plain_index(index), Ok(Some(index)) if index == position))
    }
}
