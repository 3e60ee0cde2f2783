//! Functions: their blocks, and their phis, which become block arguments.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, BodyBuilder, Context, Loc, NewOp, OpId, OpKind, Point, Traits, Type, Value};

use super::index::{Declaration, belongs_in_function};
use super::lines::Lines;
use super::meaning::Meaning;
use super::reader::{Entries, Reader};
use crate::binary::{Fault, Inst};
use crate::grammar::opcode;
use crate::{FunctionControl, attrs, constant, keys, ops, types};

/// What an id of the function has become.
#[derive(Clone, Copy)]
enum Binding {
    None,
    Value(Value),
    /// A placeholder for a value that is used before its definition is read.
    Forward(Value),
    Block(BlockId),
}

/// The op by which functions use a module-level id.
#[derive(Clone, Copy)]
struct Proxy {
    kind: OpKind,
    attrs: Attr,
    ty: Type,
    /// Its result in the last function that used it, and the offset of that function.
    last: (Value, usize),
}

/// The parts of a function's op.
pub(super) struct ReadFunction {
    pub kind: OpKind,
    pub attrs: Attr,
    pub loc: Loc,
    pub body: Body,
}

/// The state of the function that is being read. One serves many in turn, and keeps its allocations.
pub(super) struct Function {
    pub body: BodyBuilder,
    /// The offsets of its instructions.
    pub extent: Range<usize>,
    /// By the offset of each definition, which takes two words at least.
    bindings: Vec<Binding>,
    proxies: FxHashMap<u32, Proxy>,
    /// The block that is open, and its id.
    pub block: Option<(BlockId, u32)>,
    /// Where the next op that stands for something of the module goes.
    prologue: Option<Point>,
    /// For each pair of a predecessor's id and a block's id, the ids that the block's phis take from there.
    incoming: FxHashMap<(u32, u32), SmallVec<[u32; 4]>>,
    /// The block that was opened last, which may have ended.
    pub last_block: Option<BlockId>,
    pub lines: Lines,
    /// The names of the open block and of its phis so far.
    pub block_names: Vec<Attr>,
    /// Whether any of those is not `unit`, which stands for no name.
    pub has_block_names: bool,
    /// How many values are used and not yet defined.
    forward: usize,
    /// Room for the operands of one op.
    pub operands: Vec<Value>,
}

impl Function {
    pub(super) fn new(cx: &Context) -> Self {
        Self {
            body: BodyBuilder::new(cx),
            extent: 0..0,
            bindings: Vec::new(),
            proxies: FxHashMap::default(),
            block: None,
            prologue: None,
            incoming: FxHashMap::default(),
            last_block: None,
            lines: Lines::default(),
            block_names: Vec::new(),
            has_block_names: false,
            forward: 0,
            operands: Vec::new(),
        }
    }

    /// What the instruction at `offset` has defined, if it is one of this function's.
    #[inline]
    fn binding(&mut self, offset: usize) -> Option<&mut Binding> {
        self.bindings.get_mut(offset.wrapping_sub(self.extent.start) / 2).filter(|_| offset < self.extent.end)
    }

    fn push_block_name(&mut self, name: Option<Attr>) {
        self.has_block_names |= name.is_some();
        self.block_names.push(name.unwrap_or(Attr::UNIT));
    }

    /// Records the value that the instruction at `offset` defines.
    #[inline(always)]
    pub(super) fn define(&mut self, offset: usize, value: Value) {
        let before = self.binding(offset).map(|binding| std::mem::replace(binding, Binding::Value(value)));
        if let Some(Binding::Forward(placeholder)) = before {
            self.body.replace_uses(placeholder, value);
            self.forward -= 1;
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads the first instruction of a function or graph, and gives its kind, its attributes so far and its type.
    fn header(&mut self, header: Inst, line: u32) -> Result<(OpKind, Entries, Type), Fault> {
        let Meaning::Symbol(name) = self.meaning(header.id)? else { return Err("it has no symbol".into()) };
        let mut entries = self.symbol_entries(header.id, name, line)?;
        let ty = self.signature(header, &mut entries)?;
        Ok((if header.row.opcode == opcode::GraphARM { ops::ARM_GRAPH } else { ops::FUNC }, entries, ty))
    }

    /// A function or graph without its body, and without the annotations of its parameters.
    pub(super) fn empty_function(&mut self, declaration: Declaration) -> Result<NewOp, Fault> {
        self.at = declaration.offset as usize;
        let loc = self.loc();
        let (kind, entries, _) = self.header(Inst::at(self.words, self.at)?, declaration.line)?;
        Ok(NewOp::new(kind).attrs(self.cx.dict_attr(entries)).loc(loc))
    }

    /// Reads a function or graph.
    pub(super) fn function(&mut self, f: &mut Function, declaration: Declaration) -> Result<ReadFunction, Fault> {
        self.at = declaration.offset as usize;
        let (header, loc) = (Inst::at(self.words, self.at)?, self.loc());
        let (kind, mut entries, ty) = self.header(header, declaration.line)?;
        let (inputs, _) = ty.as_function(self.cx).ok_or("its type is not that of a function")?;

        f.extent = header.end..declaration.end as usize;
        f.bindings.clear();
        f.bindings.resize(f.extent.len().div_ceil(2), Binding::None);
        // Clearing takes as long as the table is large, so one large function would slow all that follow.
        f.incoming.clear();
        f.incoming.shrink_to(64);
        let line = entries.iter().find(|entry| self.cx.str(entry.0) == keys::LINE).map(|entry| entry.1);
        f.lines = Lines::starting_at(line);
        f.last_block = None;
        let is_graph = kind == ops::ARM_GRAPH;
        let root = f.body.root();
        f.block = is_graph.then(|| (f.body.append_block(root, inputs), 0));
        self.create_blocks(f, inputs)?;
        let arg_attrs = self.instructions(f, inputs, is_graph)?;
        if arg_attrs.iter().any(|&dictionary| dictionary != Attr::EMPTY_DICT) {
            self.set(&mut entries, keys::ARG_ATTRS, self.cx.array_attr(&arg_attrs));
        }
        Ok(ReadFunction { kind, attrs: self.cx.dict_attr(entries), loc, body: f.body.finish() })
    }

    /// Adds the attributes that the first instruction of a function gives, and returns its type.
    fn signature(&mut self, header: Inst, entries: &mut Entries) -> Result<Type, Fault> {
        let cx = self.cx;
        let ty = if header.row.opcode == opcode::GraphARM {
            if self.index.graph_entry_points.contains(&header.id) {
                self.set(entries, "entry_point", Attr::TRUE);
            }
            self.graph_type(header.ty)?
        } else {
            let mut operands = header.operands;
            self.set(entries, "function_control", FunctionControl(operands.word()?).attr(cx));
            let (ty, result) = (self.ty(operands.word()?)?, self.ty(header.ty)?);
            if ty.as_function(cx).is_some_and(|(_, results)| *results.first().unwrap_or(&Type::NONE) != result) {
                return Err("its result type is not that of its function type".into());
            }
            ty
        };
        self.set(entries, keys::FUNCTION_TYPE, cx.type_attr(ty));
        Ok(ty)
    }

    /// Fills the function's blocks, and returns the annotations of its parameters.
    fn instructions(&mut self, f: &mut Function, inputs: &[Type], is_graph: bool) -> Result<Vec<Attr>, Fault> {
        let (cx, entry) = (self.cx, f.body.entry(f.body.root()));
        f.prologue = entry.map(Point::Start);
        let (mut arg_attrs, mut outputs) = (Vec::new(), Vec::new());
        let mut offset = self.plain_instructions(f, f.extent.start)?;
        while offset < f.extent.end {
            self.at = offset;
            let inst = Inst::at(self.words, offset)?;
            match inst.row.opcode {
                opcode::Line => f.lines.state(Some(self.line(inst.operands)?)),
                opcode::NoLine => f.lines.state(None),
                opcode::FunctionParameter => {
                    if inputs.get(arg_attrs.len()) != Some(&self.ty(inst.ty)?) || f.block.is_some() {
                        return Err("the function's type has no such parameter".into());
                    }
                    if let Some(entry) = entry {
                        f.define(self.at, f.body.args(entry)[arg_attrs.len()]);
                    }
                    let mut entries = Entries::new();
                    self.annotate(inst.id, &mut entries, |_| true)?;
                    arg_attrs.push(cx.dict_attr(entries));
                }
                opcode::Label => self.label(f, inst)?,
                opcode::Phi => self.phi(f, inst)?,
                opcode::GraphInputARM if let Some(&arg) = self.whole_graph_input(f, inst)? => {
                    f.define(self.at, arg);
                }
                opcode::GraphSetOutputARM if self.is_graph_output(inst, outputs.len())? => {
                    outputs.push(self.value(f, inst.operands.0[0])?);
                }
                _ if belongs_in_function(inst.row) => self.instruction(f, inst)?,
                // The first pass has given the rest to the module.
                _ => {}
            }
            offset = self.plain_instructions(f, inst.end)?;
        }
        self.at = f.extent.end;
        if is_graph {
            self.append(f, ops::ARM_GRAPH_OUTPUTS, &outputs, None, Attr::EMPTY_DICT)?;
        } else if f.block.is_some() {
            return Err("the last block has no terminator".into());
        } else if arg_attrs.len() != inputs.len() {
            return Err(format!("the function has {} parameters, but its type has {}", arg_attrs.len(), inputs.len()));
        }
        if f.forward != 0 {
            return Err("the function uses an id that is no value".into());
        }
        Ok(arg_attrs)
    }

    /// Gives the function all its blocks and their arguments, so that branches can name them.
    fn create_blocks(&mut self, f: &mut Function, inputs: &[Type]) -> Result<(), Fault> {
        let (mut open, mut offset) = (None, f.extent.start);
        while offset < f.extent.end {
            self.at = offset;
            let first = self.words[offset];
            match first as u16 {
                opcode::Label => {
                    let id = Inst::at(self.words, offset)?.id;
                    let is_entry = f.body.entry(f.body.root()).is_none();
                    let root = f.body.root();
                    let block = f.body.append_block(root, if is_entry { inputs } else { &[] });
                    f.binding(offset).into_iter().for_each(|binding| *binding = Binding::Block(block));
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
        Ok(())
    }

    fn label(&mut self, f: &mut Function, inst: Inst) -> Result<(), Fault> {
        let block = self.block(f, inst.id)?;
        if f.block.replace((block, inst.id)).is_some() {
            return Err("the block before it has no terminator".into());
        }
        f.last_block = Some(block);
        let mut entries = Entries::new();
        self.annotate(inst.id, &mut entries, |_| false)?;
        f.block_names.clear();
        f.has_block_names = false;
        f.push_block_name(entries.iter().find(|entry| entry.0 == self.name_key).map(|entry| entry.1));
        Ok(())
    }

    fn phi(&mut self, f: &mut Function, inst: Inst) -> Result<(), Fault> {
        let (block, _) = f.block.ok_or("it is in no block")?;
        let mut value = *f.body.args(block).get(f.block_names.len().wrapping_sub(1)).ok_or("it is in no block")?;
        let mut entries = Entries::new();
        self.annotate(inst.id, &mut entries, |_| false)?;
        match entries[..] {
            [] => f.push_block_name(None),
            [(key, name)] if key == self.name_key => f.push_block_name(Some(name)),
            _ => {
                f.push_block_name(None);
                let ty = Some(f.body.ty(value));
                let op = self.append(f, ops::MLIR_DECORATE, &[value], ty, self.cx.dict_attr(entries))?;
                value = f.body.result(op, 0);
            }
        }
        f.define(self.at, value);
        Ok(())
    }

    /// Adds an op to the open block.
    #[inline]
    pub(super) fn append(
        &self,
        f: &mut Function,
        kind: OpKind,
        operands: &[Value],
        result: Option<Type>,
        attrs: Attr,
    ) -> Result<OpId, Fault> {
        let (block, _) = f.block.ok_or("it is in no block")?;
        let op = f.body.add(Point::End(block), kind, operands, result.as_slice(), attrs, self.loc());
        if f.body.has(op, Traits::TERMINATOR) {
            f.block = None;
            f.lines.end_block();
        }
        Ok(op)
    }

    /// Whether `id` is defined in this function.
    #[inline]
    pub(super) fn is_local(&self, f: &Function, id: u32) -> bool {
        let slot = self.index.get(id);
        slot.global == 0 && f.extent.contains(&(slot.offset as usize))
    }

    #[inline(always)]
    pub(super) fn block(&self, f: &mut Function, id: u32) -> Result<BlockId, Fault> {
        match f.binding(self.index.get(id).offset as usize) {
            Some(&mut Binding::Block(block)) => Ok(block),
            _ => Err(format!("%{id} is not a block of this function")),
        }
    }

    /// Gives a branch that ends the block `from` its edge to the block `id`.
    pub(super) fn edge(&mut self, f: &mut Function, branch: OpId, from: u32, id: u32) -> Result<(), Fault> {
        let (target, mut args) = (self.block(f, id)?, SmallVec::<[Value; 4]>::new());
        let wanted = f.body.args(target).len();
        if wanted > 0 && !f.body.has(branch, Traits::LABELS) {
            let ids = f.incoming.get(&(from, id)).filter(|ids| ids.len() == wanted).cloned();
            for id in ids.ok_or_else(|| format!("a phi of %{id} has no value for this block, %{from}"))? {
                args.push(self.value(f, id)?);
            }
        }
        f.body.add_edge(branch, target, &args);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn value(&mut self, f: &mut Function, id: u32) -> Result<Value, Fault> {
        match f.binding(self.index.get(id).offset as usize) {
            Some(&mut (Binding::Value(value) | Binding::Forward(value))) => Ok(value),
            _ => match f.proxies.get(&id) {
                Some(&Proxy { last: (value, function), .. }) if function == f.extent.start => Ok(value),
                _ => self.new_value(f, id),
            },
        }
    }

    /// The value for the first use of a module-level id, or for a use that precedes its definition.
    fn new_value(&mut self, f: &mut Function, id: u32) -> Result<Value, Fault> {
        let offset = self.index.get(id).offset as usize;
        if self.is_local(f, id) {
            let ty = match self.definition(id)?.ty {
                ty if ty != 0 && offset > self.at => self.ty(ty)?,
                _ => return Err(format!("%{id} is not a value that can be used here")),
            };
            let placeholder = f.body.forward_reference(ty);
            f.binding(offset).into_iter().for_each(|binding| *binding = Binding::Forward(placeholder));
            f.forward += 1;
            return Ok(placeholder);
        }
        let (kind, attrs, ty) = match f.proxies.get(&id) {
            Some(proxy) => (proxy.kind, proxy.attrs, proxy.ty),
            None => self.op_for_global(id)?,
        };
        let op = f.body.add(f.prologue.ok_or("it is in no block")?, kind, &[], &[ty], attrs, self.loc());
        let value = f.body.result(op, 0);
        f.prologue = Some(Point::After(op));
        f.proxies.insert(id, Proxy { kind, attrs, ty, last: (value, f.extent.start) });
        Ok(value)
    }

    fn op_for_global(&mut self, id: u32) -> Result<(OpKind, Attr, Type), Fault> {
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
