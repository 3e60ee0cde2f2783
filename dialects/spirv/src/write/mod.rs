//! Writes a SPIR-V binary. Each section is filled on its own, so a type or constant is declared when it is first needed.

mod annotations;
mod constants;
mod control;
mod function;
mod globals;
mod instruction;
mod legal;
mod types;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Context, Error, Module, Name, OpId, Result, Type};

use crate::binary::{self, Fault, MAGIC};
use crate::grammar::{EnumKind, opcode};
use crate::{Capability, MAX_DEPTH, Requirements, keys, ops};
pub(crate) use annotations::takes_ids;
use control::Prepared;
pub(crate) use legal::lacks_block;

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
    let sections = write_sections(body, op)?;
    let mut bytes = Vec::with_capacity(sections.0.iter().map(Vec::len).sum());
    sections.0.iter().for_each(|words| bytes.extend(words.iter().map(|word| word.to_le_bytes())));
    Ok(bytes.into_flattened())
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
    Ok(write_sections(body, op)?.0.concat())
}

fn write_sections(body: &Body, op: OpId) -> Result<Sections> {
    let cx = body.cx();
    let module = body.inner(op).filter(|_| body.kind(op) == ops::MODULE);
    let module = module.ok_or_else(|| body.error(op, "is not a 'spirv.module'"))?;
    let requirements = body.attr(op, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(cx, triple));
    let missing = || body.error(op, "requires no version or capabilities; `--spirv-update-vce` works them out");
    let mut writer = Writer::new(module, requirements.ok_or_else(missing)?);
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

/// Sets the opcode and word count of the instruction that runs from `start` to the end of `words`.
#[inline]
fn seal(words: &mut [u32], start: usize, number: u16) -> Result<(), Fault> {
    let count = words.len() - start;
    if count > MAX_OPERANDS + 1 {
        return Err(format!("needs an instruction of {count} words, but SPIR-V's limit is 65535"));
    }
    words[start] = (count as u32) << 16 | u32::from(number);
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
    cx: &'a Context,
    /// The body of the `spirv.module`.
    module: &'a Body,
    requirements: Requirements,
    /// Whether control flow must be structured and buffers laid out.
    is_shader: bool,
    sections: Sections,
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
    keys: FxHashMap<Name, annotations::Key>,
    /// The `OpLine` in force among the globals.
    global_line: Option<Attr>,
    buffers: legal::Buffers,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Body, requirements: Requirements) -> Self {
        Self {
            cx: module.cx(),
            module,
            is_shader: requirements.has(Capability::Shader),
            requirements,
            sections: Sections::default(),
            last_id: 0,
            depth: 0,
            types: types::Registry::default(),
            constants: FxHashMap::default(),
            declared: FxHashMap::default(),
            strings: FxHashMap::default(),
            imports: FxHashMap::default(),
            symbols: vec![globals::Symbol::default(); module.op_bound()],
            specialized: Default::default(),
            keys: FxHashMap::default(),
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
        for capability in self.requirements.capabilities.clone() {
            self.push(Section::Capabilities, opcode::Capability, &[capability.0])?;
        }
        for extension in self.requirements.extensions.clone() {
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
        self.functions(all().filter(|&op| matches!(module.kind(op), ops::FUNC | ops::ARM_GRAPH)).collect())?;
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

    /// Ids are handed out in order, so one thread writes the functions. The others check their structure meanwhile.
    fn functions(&mut self, functions: Vec<OpId>) -> Result<()> {
        let (cx, module, version) = (self.cx, self.module, self.requirements.version);
        let size = functions.iter().filter_map(|&op| module.inner(op)).map(Body::op_count).sum();
        let prepared = cx.par_map(functions, size, |op| Prepared::new(module, op, version));
        let prepared = prepared.into_iter().collect::<Result<Vec<_>>>()?;
        let checked = if self.is_shader { &prepared[..] } else { &[] };
        let checks = checked.chunks(checked.len().div_ceil(8).max(1)).map(|batch| (None, batch));
        let tasks = [(Some(self), &prepared[..])].into_iter().chain(checks).collect();
        let run = |(writer, batch): (Option<&mut Self>, &[Prepared])| match writer {
            Some(writer) => batch.iter().try_for_each(|function| writer.function(function)),
            None => batch.iter().try_for_each(Prepared::check_structure),
        };
        cx.par_map(tasks, size, run).into_iter().collect()
    }

    fn finish(mut self) -> Sections {
        if self.global_line.is_some() {
            self.sections[Section::Globals].push(1 << 16 | u32::from(opcode::NoLine));
        }
        self.sections[Section::Header] = vec![MAGIC, self.requirements.version.word(), 0, self.last_id + 1, 0];
        self.sections
    }

    /// An attribute that must be there.
    fn required(&self, attrs: Attr, key: &str) -> Result<Attr, Fault> {
        attrs.get(self.cx, key).ok_or_else(|| format!("lacks the attribute '{key}'"))
    }

    /// The items of an array attribute; none if it is absent.
    fn items(&self, attrs: Attr, key: &str) -> &'a [Attr] {
        attrs.get(self.cx, key).and_then(|array| array.as_array(self.cx)).unwrap_or_default()
    }

    /// The value of an enum attribute. An absent mask has no bit set.
    fn enumerant(&self, kind: EnumKind, attrs: Attr, key: &str) -> Result<u32, Fault> {
        match attrs.get(self.cx, key) {
            None if kind.table().is_mask => Ok(0),
            _ => self.enum_value(kind, self.required(attrs, key)?),
        }
    }

    fn enum_value(&self, kind: EnumKind, attr: Attr) -> Result<u32, Fault> {
        kind.value(self.cx, attr).ok_or_else(|| self.mismatch(attr, kind.table().name))
    }

    fn word(&self, attr: Attr) -> Result<u32, Fault> {
        crate::attrs::as_word(self.cx, attr).ok_or_else(|| self.mismatch(attr, "a 32-bit integer"))
    }

    #[cold]
    fn mismatch(&self, found: Attr, wanted: &str) -> Fault {
        format!("has {} where SPIR-V needs {wanted}", self.cx.display(found))
    }
}
