//! Functions: their parameters, variables, blocks and phis.

use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, Edge, Error, OpId, Param, Result, Type, Value};

use super::annotations::Target;
use super::control::Prepared;
use super::{Section, Writer, push, seal};
use crate::binary::Fault;
use crate::grammar::{EnumKind, opcode};
use crate::{constant, keys, ops, types};

/// The state of the function that is being written.
pub(super) struct Function<'b> {
    pub body: &'b Body,
    /// Its section, up to and with its own words so far.
    pub code: Vec<u32>,
    /// The id of each value; 0 until it is written.
    pub ids: Vec<u32>,
    pub labels: Vec<u32>,
    /// The operands of phis, which are filled in at the end: their places in `code`, and their values.
    incoming: Vec<(usize, Value)>,
    /// The `OpLine` in force.
    pub line: Option<Attr>,
    /// The variables and functions of the module that it uses.
    pub uses: Vec<OpId>,
}

impl Writer<'_> {
    /// Writes a `spirv.func` or `spirv.ARM.Graph`.
    pub(super) fn function(&mut self, prepared: &Prepared) -> Result<()> {
        let (module, &Prepared { op, ref body, ref order, .. }) = (self.module, prepared);
        let blame = |fault| module.error(op, fault);
        let section = match module.kind(op) {
            ops::ARM_GRAPH => Section::Graphs,
            _ if order.is_empty() => Section::FunctionDeclarations,
            _ => Section::Functions,
        };
        let mut f = Function {
            body,
            code: std::mem::take(&mut self.sections[section]),
            ids: vec![0; body.value_bound()],
            labels: vec![0; body.block_bound()],
            incoming: Vec::new(),
            line: None,
            uses: Vec::new(),
        };
        let end = if section == Section::Graphs {
            self.graph_header(&mut f, op).map_err(blame)?;
            order.iter().try_for_each(|&block| self.instructions(&mut f, block))?;
            opcode::GraphEndARM
        } else {
            self.header(&mut f, op).map_err(blame)?;
            self.blocks(&mut f, prepared)?;
            opcode::FunctionEnd
        };
        push(&mut f.code, end, &[]).map_err(blame)?;
        self.sections[section] = f.code;
        self.symbols[op.index()].uses = f.uses;
        Ok(())
    }

    /// Gives a function its id and annotations, and returns that id and its type.
    fn begin(&mut self, op: OpId) -> Result<(u32, Type), Fault> {
        let (cx, attrs, id) = (self.cx, self.module.attrs(op), self.id_of(op));
        self.annotate_symbol(id, self.module.symbol_name(op).map_or("", |name| cx.str(name)), attrs)?;
        let ty = self.required(attrs, keys::FUNCTION_TYPE)?;
        Ok((id, ty.as_type(cx).ok_or_else(|| self.mismatch(ty, "a function type"))?))
    }

    fn header(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let (cx, attrs, (id, ty)) = (self.cx, self.module.attrs(op), self.begin(op)?);
        let (inputs, results) = ty.as_function(cx).ok_or("must have a function type")?;
        let control = self.enumerant(EnumKind::FunctionControl, attrs, "function_control")?;
        let operands = [self.ty(results.first().copied().unwrap_or(Type::NONE))?, id, control, self.ty(ty)?];
        self.set_line(f, attrs)?;
        push(&mut f.code, opcode::Function, &operands)?;
        let args = f.body.entry(f.body.root()).map_or(&[][..], |entry| f.body.args(entry));
        for (index, &input) in inputs.iter().enumerate() {
            let id = self.fresh_id();
            push(&mut f.code, opcode::FunctionParameter, &[self.ty(input)?, id])?;
            if let Some(arg) = args.get(index) {
                f.ids[arg.index()] = id;
            }
            if let Some(&dictionary) = self.items(attrs, keys::ARG_ATTRS).get(index) {
                self.annotate(Target::Id(id), dictionary, None)?;
            }
        }
        Ok(())
    }

    fn graph_header(&mut self, f: &mut Function, op: OpId) -> Result<(), Fault> {
        let (cx, (id, ty)) = (self.cx, self.begin(op)?);
        let (inputs, outputs) = ty.as_function(cx).ok_or("must have a function type")?;
        let mut params = vec![Param::Int(inputs.len() as i64)];
        params.extend(inputs.iter().chain(outputs).map(|&ty| Param::Type(ty)));
        push(&mut f.code, opcode::GraphARM, &[self.ty(cx.dialect_type(types::GRAPH, &params))?, id])?;
        let body = f.body;
        let args = body.entry(body.root()).map_or(&[][..], |entry| body.args(entry));
        for (&arg, index) in args.iter().zip(0..).filter(|(arg, _)| body.has_uses(**arg)) {
            f.ids[arg.index()] = self.fresh_id();
            let operands = [self.ty(body.ty(arg))?, f.ids[arg.index()], self.word_constant(index)?];
            push(&mut f.code, opcode::GraphInputARM, &operands)?;
        }
        Ok(())
    }

    fn blocks(&mut self, f: &mut Function, prepared: &Prepared) -> Result<()> {
        let (body, order) = (f.body, &prepared.order);
        for &block in order {
            f.labels[block.index()] = self.fresh_id();
        }
        let blame = |block| move |fault| blame_block(body, block, fault);
        for (position, &block) in order.iter().enumerate() {
            self.label(f, block, position == 0).map_err(blame(block))?;
            if position == 0 {
                for &op in &prepared.variables {
                    self.variable_declaration(f, op).map_err(|fault| body.error(op, fault))?;
                }
            }
            self.instructions(f, block)?;
            f.line = None;
        }
        for (place, value) in std::mem::take(&mut f.incoming) {
            f.code[place] = self.value(f, value).map_err(|fault| Error::at(self.cx, body.value_loc(value), fault))?;
        }
        Ok(())
    }

    fn instructions(&mut self, f: &mut Function, block: BlockId) -> Result<()> {
        let body = f.body;
        for op in body.ops(block) {
            self.instruction(f, op).map_err(|fault| body.error(op, fault))?;
        }
        Ok(())
    }

    /// Writes a block's label and phis, and their names.
    fn label(&mut self, f: &mut Function, block: BlockId, is_entry: bool) -> Result<(), Fault> {
        let (body, label) = (f.body, f.labels[block.index()]);
        push(&mut f.code, opcode::Label, &[label])?;
        let args = if is_entry { &[] } else { body.args(block) };
        if !args.is_empty() {
            self.phis(f, block)?;
        }
        let names = body.last_op(block).map_or(&[][..], |branch| self.items(body.attrs(branch), keys::BLOCK_NAMES));
        let ids = [label].into_iter().chain(args.iter().map(|arg| f.ids[arg.index()]));
        for (id, &name) in ids.zip(names).filter(|(_, name)| **name != Attr::UNIT) {
            self.names(Target::Id(id), name)?;
        }
        Ok(())
    }

    fn phis(&mut self, f: &mut Function, block: BlockId) -> Result<(), Fault> {
        let body = f.body;
        let with_parent = |edge| Some((f.labels[body.parent_block(body.edge_op(edge))?.index()], edge));
        let mut edges: SmallVec<[(u32, Edge); 4]> = body.incoming(block).filter_map(with_parent).collect();
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.0);
        // Without a predecessor the block never runs, and its arguments are written as undefined.
        for (index, &arg) in body.args(block).iter().enumerate().filter(|_| !edges.is_empty()) {
            self.check_choice(body.ty(arg))?;
            let (start, id) = (f.code.len(), self.fresh_id());
            f.ids[arg.index()] = id;
            f.code.extend([0, self.ty(body.ty(arg))?, id]);
            for &(parent, edge) in &edges {
                let value = body.edge_args(edge).get(index).ok_or("has an argument that a branch does not pass")?;
                f.incoming.push((f.code.len(), *value));
                f.code.extend([0, parent]);
            }
            seal(&mut f.code, start, opcode::Phi)?;
        }
        Ok(())
    }

    /// Writes the line of an op with these attributes, unless it is in force.
    #[inline]
    pub(super) fn set_line(&mut self, f: &mut Function, attrs: Attr) -> Result<(), Fault> {
        let line = attrs.get(self.cx, keys::LINE);
        if std::mem::replace(&mut f.line, line) == line { Ok(()) } else { self.line(line, &mut f.code) }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, f: &mut Function, value: Value) -> Result<u32, Fault> {
        match f.ids[value.index()] {
            0 => self.outside_value(f, value),
            id => Ok(id),
        }
    }

    /// The id of a value that no instruction of the function has defined.
    fn outside_value(&mut self, f: &mut Function, value: Value) -> Result<u32, Fault> {
        let (cx, body, ty) = (self.cx, f.body, f.body.ty(value));
        let Some(op) = body.defining_op(value).filter(|&op| stands_for_global(body, op)) else {
            // Only code that never runs can use a value ahead of its definition.
            return self.constant(constant::undef(cx), ty);
        };
        let attrs = body.attrs(op);
        let id = match body.kind(op) {
            ops::CONSTANT => self.constant(self.required(attrs, keys::VALUE)?, ty)?,
            ops::EXT_CONSTANT_COMPOSITE_REPLICATE => {
                self.constant(constant::replicate(cx, self.required(attrs, keys::VALUE)?), ty)?
            }
            ops::ADDRESS_OF => self.use_symbol(f, self.required(attrs, keys::VARIABLE)?)?,
            ops::REFERENCE_OF => self.reference(self.required(attrs, keys::SPEC_CONST)?)?,
            ops::ARM_GRAPH_CONSTANT => {
                let number = self.word(self.required(attrs, "graph_constant_id")?)?;
                self.unique_constant(ty, (opcode::GraphConstantARM, vec![number]))?
            }
            _ => self.constant(constant::undef(cx), ty)?,
        };
        f.ids[value.index()] = id;
        Ok(id)
    }

    /// The id of a variable or function, which the interface of an entry point may have to list or look into.
    pub(super) fn use_symbol(&mut self, f: &mut Function, reference: Attr) -> Result<u32, Fault> {
        let op = self.resolve(reference)?;
        f.uses.push(op);
        self.symbol(op)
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

#[cold]
fn blame_block(body: &Body, block: BlockId, fault: Fault) -> Error {
    let place = body.first_op(block).map_or(spirula::Loc::UNKNOWN, |op| body.loc(op));
    Error::at(body.cx(), place, format_args!("this block {fault}"))
}
