//! Writes a SPIR-V binary. Each section is filled on its own, so a type or constant is declared when it is first needed.

mod annotations;
mod batches;
mod constants;
mod control;
mod draft;
mod function;
mod globals;
mod instruction;
mod legal;
mod source;
mod types;

use std::ops::{Deref, Index, IndexMut};

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Error, Module, OpId, Result, Type};

use crate::binary::{self, Fault, MAGIC};
use crate::grammar::{EnumKind, opcode};
use crate::{Capability, MAX_DEPTH, Requirements, keys, ops};
pub(crate) use legal::lacks_block;
use source::Source;

/// Writes the one `spirv.module` that a verified module holds, at any depth, as words in the host's byte order.
///
/// It is an error if SPIR-V cannot express the module as it is: the message names the pass that mends it.
pub fn write(module: &Module) -> Result<Vec<u32>> {
    let (body, op) = only_module(module)?;
    write_op(body, op)
}

/// Like [`write()`], as the little-endian bytes of a `.spv` file.
pub fn write_bytes(module: &Module) -> Result<Vec<u8>> {
    let (body, op) = only_module(module)?;
    Ok(write_little_endian(body, op)?.into_flattened())
}

fn only_module(module: &Module) -> Result<(&Body, OpId)> {
    let found = crate::modules(module.body());
    match found[..] {
        [only] => Ok(only),
        [] => Err(Error::new("there is no 'spirv.module' to write; `--gpu-to-vulkan` makes one of a 'gpu.module'")),
        [_, (body, op), ..] => Err(body.error(op, format_args!("is one of {}, but a binary holds one", found.len()))),
    }
}

/// Like [`write()`], for one `spirv.module` op of `body`.
pub fn write_op(body: &Body, op: OpId) -> Result<Vec<u32>> {
    Ok(write_little_endian(body, op)?.into_iter().map(u32::from_le_bytes).collect())
}

fn write_little_endian(body: &Body, op: OpId) -> Result<Vec<[u8; 4]>> {
    let cx = body.cx();
    let module = body.inner(op).filter(|_| body.kind(op) == ops::MODULE);
    let module = module.ok_or_else(|| body.error(op, "is not a 'spirv.module'"))?;
    let requirements = body.attr(op, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(cx, triple));
    let missing = || body.error(op, "requires no version or capabilities; `--spirv-update-vce` works them out");
    let requirements = &requirements.ok_or_else(missing)?;
    let mut writer = Writer::new(Source { cx, module, requirements, is_shader: requirements.has(Capability::Shader) });
    writer.preamble(body.attrs(op)).map_err(|fault| body.error(op, fault))?;
    writer.module()?;
    Ok(writer.finish())
}

/// The parts of a binary, in their order.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Header,
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Sources,
    Names,
    Processes,
    Decorations,
    Globals,
    FunctionDeclarations,
    /// Its words are in [`Writer::code`].
    Functions,
    /// Non-semantic instructions that name a function, which they must follow.
    AfterFunctions,
    GraphEntryPoints,
    Graphs,
}

#[derive(Default)]
struct Sections([Vec<u32>; Section::Graphs as usize + 1]);

impl Index<Section> for Sections {
    type Output = Vec<u32>;

    fn index(&self, section: Section) -> &Vec<u32> {
        &self.0[section as usize]
    }
}

impl IndexMut<Section> for Sections {
    fn index_mut(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.0[section as usize]
    }
}

/// The most operand words that one instruction holds.
const MAX_OPERANDS: usize = 0xfffe;

/// The first word of an instruction of `count` words.
#[inline(always)]
fn first_word(count: usize, number: u16) -> Result<u32, Fault> {
    #[cold]
    fn too_long(count: usize) -> Fault {
        format!("needs an instruction of {count} words, but SPIR-V's limit is 65535")
    }
    if count > MAX_OPERANDS + 1 { Err(too_long(count)) } else { Ok((count as u32) << 16 | u32::from(number)) }
}

/// Sets the opcode and word count of the instruction that runs from `start` to the end of `words`.
#[inline]
fn seal(words: &mut [u32], start: usize, number: u16) -> Result<(), Fault> {
    words[start] = first_word(words.len() - start, number)?;
    Ok(())
}

#[inline]
fn push(words: &mut Vec<u32>, number: u16, operands: &[u32]) -> Result<(), Fault> {
    let start = words.len();
    words.push(0);
    words.extend_from_slice(operands);
    seal(words, start, number)
}

struct Writer<'a> {
    source: Source<'a>,
    sections: Sections,
    /// The functions, which are most of a binary, as they will be in the file. The other sections are put around them.
    code: Vec<[u8; 4]>,
    last_id: u32,
    /// How many types, constants and symbols are being declared, one inside the other.
    depth: u32,
    types: types::Registry,
    constants: FxHashMap<(Attr, Type), u32>,
    /// The id of each type and constant by its opcode and operands, and by what else tells it from others.
    declared: FxHashMap<(Box<[u32]>, Attr), u32>,
    strings: FxHashMap<Attr, u32>,
    imports: FxHashMap<&'a str, u32>,
    /// Indexed by the ops of the module.
    symbols: Vec<globals::Symbol>,
    /// The constants that depend on specialization.
    specialized: rustc_hash::FxHashSet<u32>,
    keys: annotations::Keys,
    /// The `OpLine` in force among the globals.
    global_line: Option<Attr>,
    buffers: legal::Buffers,
}

impl<'a> Deref for Writer<'a> {
    type Target = Source<'a>;

    fn deref(&self) -> &Source<'a> {
        &self.source
    }
}

impl<'a> Writer<'a> {
    fn new(source: Source<'a>) -> Self {
        Self {
            source,
            sections: Sections::default(),
            code: Vec::new(),
            last_id: 0,
            depth: 0,
            types: types::Registry::default(),
            constants: FxHashMap::default(),
            declared: FxHashMap::default(),
            strings: FxHashMap::default(),
            imports: FxHashMap::default(),
            symbols: vec![globals::Symbol::default(); source.module.op_bound()],
            specialized: Default::default(),
            keys: Default::default(),
            global_line: None,
            buffers: legal::Buffers::default(),
        }
    }

    #[inline]
    fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn push(&mut self, section: Section, number: u16, operands: &[u32]) -> Result<(), Fault> {
        push(&mut self.sections[section], number, operands)
    }

    /// Adds an instruction whose last operand is a string.
    fn push_text(&mut self, section: Section, number: u16, operands: &[u32], text: &[u8]) -> Result<(), Fault> {
        let words = &mut self.sections[section];
        let start = words.len();
        push(words, number, operands)?;
        binary::push_string(words, text)?;
        seal(words, start, number)
    }

    /// Runs a step of a recursion whose depth the input decides.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        // A constant and its type each nest as deeply as the reader allows.
        if self.depth > 2 * MAX_DEPTH {
            return Err(format!("has a type or constant that contains itself, or nests more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn preamble(&mut self, attrs: Attr) -> Result<(), Fault> {
        for capability in &self.source.requirements.capabilities {
            self.push(Section::Capabilities, opcode::Capability, &[capability.0])?;
        }
        for extension in &self.source.requirements.extensions {
            self.push_text(Section::Extensions, opcode::Extension, &[], extension.as_bytes())?;
        }
        let addressing = self.enumerant(EnumKind::AddressingModel, attrs, "addressing_model")?;
        let memory = self.enumerant(EnumKind::MemoryModel, attrs, "memory_model")?;
        self.push(Section::MemoryModel, opcode::MemoryModel, &[addressing, memory])
    }

    fn module(&mut self) -> Result<()> {
        let module = self.module;
        let all = || module.blocks(module.root()).flat_map(|block| module.ops(block));
        let blame = |op| move |fault| module.error(op, fault);
        for op in all() {
            match module.kind(op) {
                ops::FUNC | ops::ARM_GRAPH | ops::ENTRY_POINT | ops::NAME | ops::DECORATE => {}
                _ => self.declare(op).map_err(blame(op))?,
            }
        }
        self.functions(all().filter(|&op| matches!(module.kind(op), ops::FUNC | ops::ARM_GRAPH)))?;
        // These depend on what the functions use.
        for op in all().filter(|&op| module.kind(op) == ops::ENTRY_POINT) {
            self.entry_point(op).map_err(blame(op))?;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for op in all().filter(|&op| matches!(module.kind(op), ops::NAME | ops::DECORATE)) {
            if seen.insert(module.attrs(op)) {
                self.loose_annotation(op).map_err(blame(op))?;
            }
        }
        self.check_blocks_are_outermost()
    }

    fn finish(mut self) -> Vec<[u8; 4]> {
        if self.global_line.is_some() {
            self.sections[Section::Globals].push(1 << 16 | u32::from(opcode::NoLine));
        }
        self.sections[Section::Header] = vec![MAGIC, self.requirements.version.word(), 0, self.last_id + 1, 0];
        let (before, after) = self.sections.0.split_at(Section::Functions as usize);
        self.code.splice(..0, before.concat().into_iter().map(u32::to_le_bytes));
        self.code.extend(after.concat().into_iter().map(u32::to_le_bytes));
        self.code
    }
}
