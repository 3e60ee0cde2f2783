//! Drafts functions: their parameters, variables, blocks and phis.

use std::ops::Deref;

use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, Edge, Loc, Name, OpId, Param, Result, Type, Value};

use super::attribute_keys::Keys;
use super::control::Prepared;
use super::draft::{Culprit, Draft, Id, Request};
use super::module_info::ModuleInfo;
use crate::binary::Fault;
use crate::grammar::{EnumKind, Instruction, opcode};
use crate::{attrs, constant, keys, ops, types};

/// Below this many ops, a function's structure is checked by the thread that drafts it.
const WORTH_TWO_THREADS: usize = 1 << 14;

/// Writes functions into a draft.
pub(super) struct Drafter<'a> {
    info: ModuleInfo<'a>,
    pub code: Draft,
    pub keys: Keys,
    /// The file of the last `OpLine`.
    file: Option<(Name, Id)>,
}

impl<'a> Deref for Drafter<'a> {
    type Target = ModuleInfo<'a>;

    #[inline(always)]
    fn deref(&self) -> &ModuleInfo<'a> {
        &self.info
    }
}

/// The state of the function that is being written.
pub(super) struct Function<'b> {
    pub body: &'b Body,
    /// The id of each value, once it is written.
    pub ids: Vec<Id>,
    pub labels: Vec<Id>,
    /// The operands of phis, which are filled in at the end: their places in the draft, and their values.
    incoming: Vec<(usize, Value)>,
    /// The `OpLine` in force.
    pub line: Option<Attr>,
    /// The variables and functions of the module that it uses.
    uses: Vec<OpId>,
}

impl<'a> Drafter<'a> {
    pub(super) fn new(info: ModuleInfo<'a>, code: Draft) -> Self {
        Self { info, code, keys: Keys::default(), file: None }
    }

    /// Writes a `spirv.func` or `spirv.ARM.Graph`, and checks its structure.
    pub(super) fn function(&mut self, op: OpId) -> Result<()> {
        let (cx, is_shader) = (self.cx, self.is_shader);
        let prepared = Prepared::new(self.module, op, self.requirements.version)?;
        let run = |drafter: Option<&mut Self>| match drafter {
            Some(drafter) => drafter.prepared(op, &prepared),
            None if is_shader => prepared.check_structure(),
            None => Ok(()),
        };
        match prepared.body.op_count() {
            size @ WORTH_TWO_THREADS.. => cx.parallel_map(vec![Some(self), None], size, run).into_iter().collect(),
            _ => run(Some(self)).and_then(|()| run(None)),
        }
    }

    fn prepared(&mut self, op: OpId, prepared: &Prepared) -> Result<()> {
        let (module, body) = (self.module, &*prepared.body);
        let mut f = Function {
            body,
            ids: vec![Id::NONE; body.value_bound()],
            labels: vec![Id::NONE; body.block_bound()],
            incoming: Vec::new(),
            line: None,
            uses: Vec::new(),
        };
        let blame = |fault| module.error(op, fault);
        self.code.culprit = Culprit::Op(module.kind(op), module.loc(op));
        let end = if module.kind(op) == ops::ARM_GRAPH {
            self.graph_header(&mut f, op).map_err(blame)?;
            prepared.order.iter().try_for_each(|&block| self.instructions(&mut f, block))?;
            opcode::GraphEndARM
        } else {
            self.header(&mut f, op).map_err(blame)?;
            self.blocks(&mut f, prepared)?;
            opcode::FunctionEnd
        };
        self.code.uses.push((op, f.uses));
        self.code.push(end, &[]).map_err(blame)
    }

    /// Gives a function its id and annotations, and returns that id and its type.
    fn begin(&mut self, op: OpId) -> Result<(Id, Type), Fault> {
        let id = self.code.ask(Request::Function(op));
        let ty = self.required(self.module.attrs(op), keys::FUNCTION_TYPE)?;
        Ok((id, ty.as_type(self.cx).ok_or_else(|| self.mismatch(ty, "a function type"))?))
    }

    fn header(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let (cx, attrs, (id, ty)) = (self.cx, self.module.attrs(op), self.begin(op)?);
        let (inputs, results) = ty.as_function(cx).ok_or("must have a function type")?;
        let control = self.enumerant(EnumKind::FunctionControl, attrs, "function_control")?;
        let [result, ty] = [results.first().copied().unwrap_or(Type::NONE), ty].map(|ty| self.code.ty(ty));
        self.set_line(f, attrs)?;
        let start = self.code.open();
        self.code.id(result);
        self.code.id(id);
        self.code.literal(control);
        self.code.id(ty);
        self.code.seal(start, opcode::Function)?;
        let args = f.body.entry(f.body.root()).map_or(&[][..], |entry| f.body.args(entry));
        for (index, &input) in inputs.iter().enumerate() {
            let (id, ty) = (self.code.fresh_id(), self.code.ty(input));
            self.code.push(opcode::FunctionParameter, &[ty, id])?;
            if let Some(arg) = args.get(index) {
                f.ids[arg.index()] = id;
            }
            if let Some(&dictionary) = self.items(attrs, keys::ARG_ATTRS).get(index) {
                self.annotate(id, dictionary, None);
            }
        }
        Ok(())
    }

    fn graph_header(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let (cx, (id, ty)) = (self.cx, self.begin(op)?);
        let (inputs, outputs) = ty.as_function(cx).ok_or("must have a function type")?;
        let mut params = vec![Param::Int(inputs.len() as i64)];
        params.extend(inputs.iter().chain(outputs).map(|&ty| Param::Type(ty)));
        let ty = self.code.ty(cx.dialect_type(types::GRAPH, &params));
        self.code.push(opcode::GraphARM, &[ty, id])?;
        let body = f.body;
        let args = body.entry(body.root()).map_or(&[][..], |entry| body.args(entry));
        for (&arg, index) in args.iter().zip(0..).filter(|(arg, _)| body.has_uses(**arg)) {
            f.ids[arg.index()] = self.code.fresh_id();
            let operands = [self.code.ty(body.ty(arg)), f.ids[arg.index()], self.word_constant(index)];
            self.code.push(opcode::GraphInputARM, &operands)?;
        }
        Ok(())
    }

    fn blocks(&mut self, f: &mut Function, prepared: &Prepared) -> Result<()> {
        let (cx, body, order) = (self.cx, f.body, &prepared.order);
        for &block in order {
            f.labels[block.index()] = self.code.fresh_id();
        }
        for (position, &block) in order.iter().enumerate() {
            self.code.culprit = Culprit::Block(body.first_op(block).map_or(Loc::UNKNOWN, |op| body.loc(op)));
            self.label(f, block, position == 0).map_err(|fault| self.code.culprit.error(cx, fault))?;
            if position == 0 {
                for &op in &prepared.variables {
                    self.code.culprit = Culprit::Op(body.kind(op), body.loc(op));
                    self.variable_declaration(f, op).map_err(|fault| body.error(op, fault))?;
                }
            }
            self.instructions(f, block)?;
        }
        for (place, value) in std::mem::take(&mut f.incoming) {
            self.code.culprit = Culprit::Value(body.value_loc(value));
            let id = self.value(f, value).map_err(|fault| self.code.culprit.error(cx, fault))?;
            self.code.set_id(place, id);
        }
        Ok(())
    }

    /// Writes a block's label and phis, and their names.
    fn label(&mut self, f: &mut Function, block: BlockId, is_entry: bool) -> Result<(), Fault> {
        let (body, label) = (f.body, f.labels[block.index()]);
        self.code.push(opcode::Label, &[label])?;
        let args = if is_entry { &[] } else { body.args(block) };
        if !args.is_empty() {
            self.phis(f, block)?;
        }
        let names = body.last_op(block).map_or(&[][..], |branch| self.items(body.attrs(branch), keys::BLOCK_NAMES));
        let ids = [label].into_iter().chain(args.iter().map(|arg| f.ids[arg.index()]));
        for (&name, id) in names.iter().zip(ids).filter(|&(&name, id)| name != Attr::UNIT && id != Id::NONE) {
            self.code.ask(Request::Names(id, name));
        }
        Ok(())
    }

    fn phis(&mut self, f: &mut Function, block: BlockId) -> Result<(), Fault> {
        let body = f.body;
        let with_parent = |edge| Some((f.labels[body.parent_block(body.edge_op(edge))?.index()], edge));
        let mut edges: SmallVec<[(Id, Edge); 4]> = body.incoming(block).filter_map(with_parent).collect();
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.0);
        // Without a predecessor the block never runs, and its arguments are written as undefined.
        for (index, &arg) in body.args(block).iter().enumerate().filter(|_| !edges.is_empty()) {
            self.check_choice(body.ty(arg))?;
            let (start, id, ty) = (self.code.open(), self.code.fresh_id(), self.code.ty(body.ty(arg)));
            f.ids[arg.index()] = id;
            self.code.id(ty);
            self.code.id(id);
            for &(parent, edge) in &edges {
                let value = body.edge_args(edge).get(index).ok_or("has an argument that a branch does not pass")?;
                f.incoming.push((self.code.end(), *value));
                self.code.id(Id::NONE);
                self.code.id(parent);
            }
            self.code.seal(start, opcode::Phi)?;
        }
        Ok(())
    }

    /// Asks for the names and decorations in a dictionary, leaving out the attributes that are operands of `row`.
    pub(super) fn annotate(&mut self, id: Id, dictionary: Attr, row: Option<&'static Instruction>) {
        if self.keys.annotates(self.info.cx, dictionary) {
            self.code.ask(Request::Annotate(id, dictionary, row));
        }
    }

    /// Writes the line of an op with these attributes, unless it is in force.
    #[inline]
    pub(super) fn set_line(&mut self, f: &mut Function, attrs: Attr) -> Result<(), Fault> {
        for &repeated in self.items(attrs, keys::REPEATED_LINES) {
            f.line = Some(repeated).filter(|&line| line != Attr::UNIT);
            self.line(f.line)?;
        }
        let line = attrs.get(self.cx, keys::LINE);
        if std::mem::replace(&mut f.line, line) == line { Ok(()) } else { self.line(line) }
    }

    fn line(&mut self, line: Option<Attr>) -> Result<(), Fault> {
        let Some(line) = line else { return self.code.push(opcode::NoLine, &[]) };
        let (name, numbers) = self.position(line)?;
        self.file.take_if(|file| file.0 != name);
        let (_, file) = *self.file.get_or_insert_with(|| (name, self.code.ask(Request::File(name))));
        let start = self.code.open();
        self.code.id(file);
        numbers.into_iter().for_each(|number| self.code.literal(number));
        self.code.seal(start, opcode::Line)
    }

    #[inline(always)]
    pub(super) fn value(&mut self, f: &mut Function, value: Value) -> Result<Id, Fault> {
        match f.ids[value.index()] {
            Id::NONE => self.outside_value(f, value),
            id => Ok(id),
        }
    }

    /// The id of a value that no instruction of the function has defined.
    fn outside_value(&mut self, f: &mut Function, value: Value) -> Result<Id, Fault> {
        let (cx, body, ty) = (self.cx, f.body, f.body.ty(value));
        let Some(op) = body.defining_op(value).filter(|&op| stands_for_global(body, op)) else {
            // Only code that never runs can use a value ahead of its definition.
            return Ok(self.code.ask(Request::Constant(constant::undef(cx), ty)));
        };
        let (info, attrs) = (self.info, body.attrs(op));
        let id = match body.kind(op) {
            ops::CONSTANT => self.code.ask(Request::Constant(info.required(attrs, keys::VALUE)?, ty)),
            ops::EXT_CONSTANT_COMPOSITE_REPLICATE => {
                self.code.ask(Request::Constant(constant::replicate(cx, info.required(attrs, keys::VALUE)?), ty))
            }
            ops::ADDRESS_OF => self.use_symbol(f, info.required(attrs, keys::VARIABLE)?)?,
            ops::REFERENCE_OF => self.code.ask(Request::Reference(info.required(attrs, keys::SPEC_CONST)?)),
            ops::ARM_GRAPH_CONSTANT => {
                let start = self.code.end();
                self.code.literal(info.word(info.required(attrs, "graph_constant_id")?)?);
                self.code.constant_from(start, ty, opcode::GraphConstantARM)
            }
            _ => self.code.ask(Request::Constant(constant::undef(cx), ty)),
        };
        f.ids[value.index()] = id;
        Ok(id)
    }

    pub(super) fn word_constant(&mut self, value: u32) -> Id {
        self.code.ask(Request::Constant(attrs::word(self.info.cx, value), Type::I32))
    }

    /// The id of a variable or function, which the interface of an entry point may have to list or look into.
    pub(super) fn use_symbol(&mut self, f: &mut Function, reference: Attr) -> Result<Id, Fault> {
        let op = self.resolve(reference)?;
        f.uses.push(op);
        Ok(self.code.ask(Request::Symbol(op)))
    }
}

/// Whether the op's result is declared outside the function, when it is first used.
#[inline]
pub(super) fn stands_for_global(body: &Body, op: OpId) -> bool {
    matches!(
        body.kind(op),
        ops::CONSTANT
            | ops::EXT_CONSTANT_COMPOSITE_REPLICATE
            | ops::ADDRESS_OF
            | ops::REFERENCE_OF
            | ops::ARM_GRAPH_CONSTANT
            | ops::UNDEF
    )
}
