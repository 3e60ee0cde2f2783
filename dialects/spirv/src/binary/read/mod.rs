//! Reads a SPIR-V binary: one pass to index it, one to build what is outside functions, and then those, in parallel.

mod annotations;
mod function;
mod globals;
mod index;
mod instruction;
mod lines;
mod meaning;
mod namespace;
mod plain;
mod reader;
mod stream;

use spirula::{
    Attr, AttrKind, Body, Context, Error, ErrorKind, Loc, Module, Name, NewOp, OpKind, Param, Point, Result, Type,
};

use crate::binary::{self, Fault, HEADER_WORDS, Inst, Words};
use crate::grammar::{Place, ResultKind, Set, opcode};
use crate::types::{self, PointerType, StructType};
use crate::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Requirements, Version};
use crate::{attrs, keys, ops};
use function::{Function, ReadFunction};
pub(super) use globals::float_kind;
use index::{Declaration, Index};
use meaning::{Global, Meaning};
use namespace::Namespace;
use reader::{Entries, Reader, blame, locate};
pub use stream::round_trip;

/// Reads a binary of either byte order. `file` is what locations and errors call it.
///
/// The result holds one `spirv.module`. It is not verified: [`Module::verify`] does that, and so does a pipeline.
///
/// ```
/// # fn main() -> spirula::Result<()> {
/// let words: [u32; 12] = [0x0723_0203, 0x1_0000, 0, 1, 0, 0x2_0011, 1, 0x2_0011, 5, 0x3_000e, 0, 1];
/// let bytes = words.map(u32::to_le_bytes).concat();
///
/// let cx = spirula::Context::new([spirula_spirv::dialect()]);
/// let module = spirula_spirv::read(&cx, &bytes, "empty.spv")?;
/// module.verify()?;
/// assert_eq!(spirula_spirv::write(&module)?, words);
/// # Ok(()) }
/// ```
pub fn read(cx: &Context, bytes: &[u8], file: &str) -> Result<Module> {
    read_bytes(cx, bytes, file).map_err(|error| error.classify(ErrorKind::Syntax))
}

fn read_bytes(cx: &Context, bytes: &[u8], file: &str) -> Result<Module> {
    if !binary::is_binary(bytes) {
        return Err(Error::new(format_args!("{file} does not start with SPIR-V's magic number")));
    }
    let words = binary::words_of(bytes);
    let module = read_words(cx, &words, file)?;
    match bytes.len() % 4 {
        0 => Ok(module),
        _ => Err(Error::at(cx, Loc::file(cx, cx.name(file), words.len() as u32, 0), "the binary ends inside a word")),
    }
}

pub(crate) fn read_words(cx: &Context, words: &[u32], file: &str) -> Result<Module> {
    read_placed_words(cx, words, file, Vec::new())
}

/// `places` has the line and column of each word, or is empty.
pub(crate) fn read_placed_words(cx: &Context, words: &[u32], file: &str, places: Vec<[u32; 2]>) -> Result<Module> {
    if cx.op_def(ops::MODULE).is_none() {
        return Err(Error::new("the context lacks the spirv dialect"));
    }
    let file = cx.name(file);
    let (version, index) = index_of(cx, words, file, &places)?;
    let op = Reader::new(cx, words, file, &places, &index).module(version, |reader, build| {
        reader.functions(build)?;
        reader.leftovers(build).map_err(|fault| reader.error(fault))
    })?;
    Ok(module_around(cx, op))
}

fn index_of(cx: &Context, words: &[u32], file: Name, places: &[[u32; 2]]) -> Result<(Version, Index)> {
    // A fault in the header is reported at its version word.
    let mut at = 1;
    let indexed = binary::header(words)
        .and_then(|(version, bound)| Ok((version, Index::new(words, bound, cx.shortcuts(), &mut at)?)));
    indexed.map_err(|fault| blame(cx, words, locate(cx, file, places, at), at, &fault))
}

fn module_around(cx: &Context, op: NewOp) -> Module {
    let mut module = Module::new(cx);
    module.edit(|rw| rw.build(op));
    module
}

const WORDS_PER_OP: usize = 4;

impl<'a> Reader<'a> {
    /// The `spirv.module`, whose ops after the declarations are built by `rest`.
    fn module(
        &mut self,
        version: Version,
        rest: impl FnOnce(&mut Self, &mut dyn FnMut(NewOp)) -> Result<()>,
    ) -> Result<NewOp> {
        let mut body = Body::new(self.cx);
        let end = Point::End(body.append_block(body.root(), &[]));
        let mut build = |new| _ = body.create(end, new);
        let module = self.declarations(version, &mut build).map_err(|fault| self.error(fault))?;
        rest(self, &mut build)?;
        Ok(module.inner(body))
    }

    /// The functions, in runs that one thread takes at a time.
    fn batches(&self) -> Vec<&'a [Declaration]> {
        const WORDS_PER_BATCH: u32 = 8192;
        let in_one_batch = |a: &Declaration, b: &Declaration| a.offset / WORDS_PER_BATCH == b.offset / WORDS_PER_BATCH;
        self.index.functions.chunk_by(in_one_batch).collect()
    }

    /// What a thread needs to read functions.
    fn for_thread(&self) -> (Self, Function) {
        (Reader::new(self.cx, self.words, self.file, self.places, self.index), Function::new(self.cx))
    }

    fn batch(&self, own: &mut (Self, Function), batch: &[Declaration]) -> Result<Vec<ReadFunction>> {
        let (reader, f) = &mut *own;
        let read = batch.iter().map(|&header| reader.function(f, header).map_err(|fault| reader.error(fault)));
        // A fault leaves a function half built.
        read.collect::<Result<_>>().inspect_err(|_| *own = self.for_thread())
    }

    /// Reads the functions in batches, with a reader for each thread.
    fn functions(&self, build: &mut dyn FnMut(NewOp)) -> Result<()> {
        let (size, read) = (self.words.len() / WORDS_PER_OP, |own: &mut _, batch| self.batch(own, batch));
        for functions in self.cx.parallel_map_with(self.batches(), size, || self.for_thread(), read) {
            for ReadFunction { kind, attrs, loc, body } in functions? {
                build(NewOp::new(kind).attrs(attrs).inner(body).loc(loc));
            }
        }
        Ok(())
    }

    /// Builds all that is outside functions, and returns the module's op without its body.
    fn declarations(&mut self, version: Version, build: &mut dyn FnMut(NewOp)) -> Result<NewOp, Fault> {
        let cx = self.cx;
        self.name_symbols()?;
        let mut requirements = Requirements::new(version, &[], &[]);
        let mut models = None;
        for declaration in &self.index.declarations {
            self.at = declaration.offset as usize;
            let inst = Inst::at(self.words, self.at)?;
            let mut operands = inst.operands;
            match inst.row.opcode {
                opcode::Capability => requirements.capabilities.push(Capability(operands.word()?)),
                opcode::Extension => requirements.extensions.push(operands.string()?),
                opcode::MemoryModel if models.is_some() => return Err("the module has one already".into()),
                opcode::MemoryModel => {
                    models = Some((AddressingModel(operands.word()?), MemoryModel(operands.word()?)))
                }
                _ => self.declaration(inst, declaration.line, build)?,
            }
        }
        self.at = HEADER_WORDS - 1;
        let (addressing, memory) = models.ok_or("the module has no OpMemoryModel")?;
        let module = NewOp::new(ops::MODULE).attr(keys::VCE_TRIPLE, requirements.attr(cx)).loc(self.loc());
        Ok(module.attr("addressing_model", addressing.attr(cx)).attr("memory_model", memory.attr(cx)))
    }

    /// Builds the strings that nothing has used, and checks that each annotation has a target.
    fn leftovers(&mut self, build: &mut dyn FnMut(NewOp)) -> Result<(), Fault> {
        for declaration in &self.index.declarations {
            self.at = declaration.offset as usize;
            let mut inst = Inst::at(self.words, self.at)?;
            if inst.row.opcode == opcode::String && self.known(inst.id).is_none() {
                let text = self.cx.array_attr(&[self.string_attr(inst.operands.bytes()?)]);
                build(NewOp::new(ops::STRING).attr(keys::ARGUMENTS, text).loc(self.loc()));
            }
        }
        for note in &self.index.notes {
            self.at = note.offset as usize;
            if self.index.get(note.target).offset == 0 {
                return Err(format!("%{} is not defined", note.target));
            }
        }
        Ok(())
    }

    fn name_symbols(&mut self) -> Result<(), Fault> {
        let mut names = Namespace::default();
        for declaration in self.index.declarations.iter().chain(&self.index.functions) {
            self.at = declaration.offset as usize;
            let inst = Inst::at(self.words, self.at)?;
            let is_symbol = match inst.row.opcode {
                opcode::String | opcode::GraphConstantARM => false,
                number if globals::is_constant(number) => self.is_decorated(inst.id)?,
                _ => inst.row.result != ResultKind::Nothing && inst.row.place != Place::Type,
            };
            if is_symbol {
                let name = names.claim(self.cx, self.name_of(inst.id)?.as_deref());
                self.bind(inst.id, Global::leaf(Meaning::Symbol(name)));
            }
        }
        Ok(())
    }

    /// Builds the ops of one module-level instruction.
    fn declaration(&mut self, inst: Inst, line: u32, build: &mut dyn FnMut(NewOp)) -> Result<(), Fault> {
        let (cx, loc) = (self.cx, self.loc());
        let mut entries = Entries::new();
        match inst.row.opcode {
            opcode::String | opcode::GraphConstantARM | opcode::TypeForwardPointer => return Ok(()),
            opcode::TypeStructContinuedINTEL
            | opcode::ConstantCompositeContinuedINTEL
            | opcode::SpecConstantCompositeContinuedINTEL => return Ok(()),
            _ if inst.row.result == ResultKind::Nothing => {}
            _ => {
                let Meaning::Symbol(name) = self.meaning(inst.id)? else {
                    return self.loose_annotations(inst.id, build);
                };
                entries = self.symbol_entries(inst.id, name, line)?;
            }
        }
        let new = NewOp::new(self.global_op(inst, &mut entries)?);
        self.constant_size(inst)?;
        build(new.attrs(cx.dict_attr(entries)).loc(loc));
        Ok(())
    }

    /// The identifier, annotations and line of a symbol.
    fn symbol_entries(&mut self, id: u32, name: Name, line: u32) -> Result<Entries, Fault> {
        let mut entries = Entries::new();
        self.annotate(id, &mut entries, |_| false)?;
        self.drop_implied_name(name, &mut entries);
        self.set(&mut entries, keys::SYM_NAME, self.cx.attr(AttrKind::String(name)));
        if line != 0 {
            let line = self.line(Inst::at(self.words, line as usize)?.operands)?;
            self.set(&mut entries, keys::LINE, line);
        }
        Ok(entries)
    }

    /// Builds an op for each name and decoration that the type or constant `id` cannot hold itself.
    fn loose_annotations(&mut self, id: u32, build: &mut dyn FnMut(NewOp)) -> Result<(), Fault> {
        let cx = self.cx;
        let target = self.reference(id)?;
        let ty = target.as_type(cx);
        if ty.is_some_and(|ty| StructType::of(cx, ty).is_some()) {
            return Ok(());
        }
        for annotation in self.annotations(id)? {
            let (kind, decoration) = match annotation.decoration {
                None => (ops::NAME, None),
                Some(_) if ty.is_some_and(|ty| types::decorations(cx, ty) != Attr::EMPTY_DICT) => continue,
                Some(decoration) => (ops::DECORATE, Some(decoration.attr(cx))),
            };
            let arguments: Vec<_> = [target].into_iter().chain(decoration).chain(annotation.arguments).collect();
            build(NewOp::new(kind).attr(keys::ARGUMENTS, cx.array_attr(&arguments)).loc(self.loc()));
        }
        Ok(())
    }

    /// The kind of the op for a module-level instruction; its attributes are added to `entries`.
    fn global_op(&mut self, inst: Inst, entries: &mut Entries) -> Result<OpKind, Fault> {
        let (cx, mut operands) = (self.cx, inst.operands);
        let ty = if inst.row.result == ResultKind::Typed { self.ty(inst.ty)? } else { Type::NONE };
        let mut set = |key: &str, value: Attr| entries.push((cx.name(key), value));
        if matches!(inst.row.opcode, opcode::SpecConstant | opcode::SpecConstantTrue | opcode::SpecConstantFalse) {
            set("default_value", self.read_constant(inst, ty)?);
            return Ok(ops::SPEC_CONSTANT);
        }
        if inst.row.result == ResultKind::Typed {
            set(keys::TYPE, cx.type_attr(ty));
        }
        let (kind, key, grammar) = match inst.row.opcode {
            number if globals::is_constant(number) => {
                set(keys::VALUE, self.read_constant(inst, ty)?);
                return Ok(ops::GLOBAL_CONSTANT);
            }
            opcode::Variable => {
                let pointer = PointerType::of(cx, ty).ok_or("its type is not a pointer")?;
                if operands.word()? != pointer.storage_class().0 {
                    return Err("its storage class is not that of its type".into());
                }
                if !operands.is_empty() {
                    set("initializer", self.reference(operands.word()?)?);
                }
                if crate::binary::write::lacks_block(cx, ty) {
                    set(keys::NO_BLOCK, Attr::UNIT);
                }
                return operands.finish().map(|()| ops::GLOBAL_VARIABLE);
            }
            opcode::SpecConstantComposite => {
                let constituents = self.arguments(&binary::ANY_IDS, Words(&self.constituents(inst)?))?;
                set("constituents", cx.array_attr(&constituents));
                return Ok(ops::SPEC_CONSTANT_COMPOSITE);
            }
            opcode::SpecConstantCompositeReplicateEXT => {
                set("constituent", self.reference(operands.word()?)?);
                return operands.finish().map(|()| ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE);
            }
            opcode::SpecConstantOp => {
                let number = operands.word()?;
                let row = Set::Core.instruction(number).filter(|row| row.result == ResultKind::Typed);
                let row = row.ok_or_else(|| format!("opcode {number} is not that of an operation"))?;
                set("opcode", cx.dialect_attr(attrs::OPCODE, &[Param::Int(number.into())]));
                (ops::SPEC_CONSTANT_OP, keys::ARGUMENTS, row.operands)
            }
            opcode::ExtInst | opcode::ExtInstWithForwardRefsKHR => {
                let (name, number) = (self.import(operands.word()?)?.0, operands.word()?);
                self.name_extended(inst, name, number, entries);
                let arguments = self.arguments(binary::extended_operands(cx.str(name), number), operands)?;
                self.set(entries, keys::ARGUMENTS, cx.array_attr(&arguments));
                return Ok(ops::GLOBAL_EXT_INST);
            }
            opcode::EntryPoint | opcode::GraphEntryPointARM => {
                if inst.row.opcode == opcode::EntryPoint {
                    set("execution_model", ExecutionModel(operands.word()?).attr(cx));
                }
                let (function, name) = (self.symbol(operands.word()?)?, self.string_attr(operands.bytes()?));
                set(keys::FN, function);
                if name.as_str(cx) != function.as_symbol(cx).map(|symbol| cx.str(symbol)) {
                    set("name", name);
                }
                (inst.row.kind, "interface", &binary::ANY_IDS[..])
            }
            opcode::ExecutionMode | opcode::ExecutionModeId => {
                set(keys::FN, self.symbol(operands.word()?)?);
                let mode = ExecutionMode(operands.word()?);
                set("execution_mode", mode.attr(cx));
                (ops::EXECUTION_MODE, "values", mode.parameters())
            }
            opcode::UntypedVariableKHR => (ops::GLOBAL_UNTYPED_VARIABLE_KHR, keys::ARGUMENTS, inst.row.operands),
            _ if inst.row.place == Place::Module => (inst.row.kind, keys::ARGUMENTS, inst.row.operands),
            _ => return Err("it cannot stand outside a function".into()),
        };
        set(key, cx.array_attr(&self.arguments(grammar, operands)?));
        Ok(kind)
    }

    /// Adds the attributes that tell which extended instruction `inst` is.
    fn name_extended(&self, inst: Inst, set: Name, number: u32, entries: &mut Entries) {
        self.set(entries, "set", self.cx.attr(AttrKind::String(set)));
        self.set(entries, "instruction", attrs::word(self.cx, number));
        if inst.row.opcode == opcode::ExtInstWithForwardRefsKHR {
            self.set(entries, "forward_refs", Attr::UNIT);
        }
    }
}
