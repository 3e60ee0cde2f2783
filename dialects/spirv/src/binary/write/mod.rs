//! Writes a SPIR-V binary. Each section is filled on its own, so a type or constant is declared when it is first needed.

mod annotations;
mod attribute_keys;
mod batches;
mod constants;
mod control;
mod draft;
mod entry_points;
mod function;
mod globals;
mod instruction;
mod legal;
mod module_info;
mod parts;
mod reach;
mod sections;
mod types;
mod writer;

use spirula::{Attr, Body, Error, ErrorKind, Module, OpId, Result};

use crate::binary::{Fault, MAGIC};
use crate::grammar::{EnumKind, opcode};
use crate::{Capability, Requirements, keys, ops};
pub(crate) use legal::lacks_block;
use module_info::ModuleInfo;
use sections::Section;
use writer::Writer;

/// Writes the one `spirv.module` that a verified module holds, at any depth, as words in the host's byte order.
///
/// It is an error if SPIR-V cannot express the module as it is: the message names the pass that mends it.
pub fn write(module: &Module) -> Result<Vec<u32>> {
    let (body, op) = only_module(module).map_err(unsupported)?;
    write_op(body, op)
}

/// Like [`write()`], as the little-endian bytes of a `.spv` file.
pub fn write_bytes(module: &Module) -> Result<Vec<u8>> {
    let (body, op) = only_module(module).map_err(unsupported)?;
    Ok(write_little_endian(body, op).map_err(unsupported)?.into_flattened())
}

/// Writes a module for each entry point, with only the functions and variables that it uses. Each comes with the name
/// of its function.
///
/// A driver reads the whole module for each pipeline, and may count all of its workgroup memory against one.
pub fn write_entry_points(module: &Module) -> Result<Vec<(String, Vec<u8>)>> {
    let (body, op) = only_module(module).map_err(unsupported)?;
    let parts = parts::of_entry_points(body.inner(op).expect("a module has a body"));
    let write = |(name, ops): (&str, Vec<OpId>)| {
        Ok((name.into(), write_ops(body, op, &ops, |writer, ops| writer.functions(ops))?.into_flattened()))
    };
    parts.into_iter().map(write).collect::<Result<_>>().map_err(unsupported)
}

/// The writer is given verified IR, so whatever it refuses is valid but cannot be a binary.
fn unsupported(error: Error) -> Error {
    error.classify(ErrorKind::Unsupported)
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
    Ok(write_little_endian(body, op).map_err(unsupported)?.into_iter().map(u32::from_le_bytes).collect())
}

fn write_little_endian(body: &Body, op: OpId) -> Result<Vec<[u8; 4]>> {
    let module = body.inner(op).filter(|_| body.kind(op) == ops::MODULE);
    let module = module.ok_or_else(|| body.error(op, "is not a 'spirv.module'"))?;
    write_ops(body, op, &top_level_ops(module), |writer, ops| writer.functions(ops))
}

/// Takes the body of a module, and those of its functions that are to be written next.
pub(super) type WithFunctions<'f> = &'f mut dyn FnMut(&Body, &[OpId]);

/// Like [`write_bytes`], for the `spirv.module` `op`, whose functions are empty. For each of the `batches` in turn,
/// `lend` shows a copy of that module in which some are filled. Each thread has a `state`, and `size` counts all ops.
pub(super) fn write_in_batches<T: Sync, S>(
    body: &Body,
    op: OpId,
    batches: &[T],
    size: usize,
    state: impl Fn() -> S + Sync,
    lend: impl Fn(&mut S, &T, WithFunctions) -> Result<()> + Sync,
) -> Result<Vec<u8>> {
    let ops = top_level_ops(body.inner(op).expect("a module has a body"));
    Ok(write_ops(body, op, &ops, |writer, _| writer.lent_functions(batches, size, state, lend))?.into_flattened())
}

fn top_level_ops(module: &Body) -> Vec<OpId> {
    module.blocks(module.root()).flat_map(|block| module.ops(block)).collect()
}

/// Writes the `spirv.module` `op` as if it held only `ops`. The functions among those are left to `functions`.
fn write_ops(
    body: &Body,
    op: OpId,
    ops: &[OpId],
    functions: impl FnOnce(&mut Writer, &[OpId]) -> Result<()>,
) -> Result<Vec<[u8; 4]>> {
    let (cx, module) = (body.cx(), body.inner(op).expect("a module has a body"));
    let requirements = body.attr(op, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(cx, triple));
    let missing = || body.error(op, "requires no version or capabilities; `--spirv-update-vce` works them out");
    let requirements = &requirements.ok_or_else(missing)?;
    let mut writer =
        Writer::new(ModuleInfo { cx, module, requirements, is_shader: requirements.has(Capability::Shader) });
    writer.preamble(body.attrs(op)).map_err(|fault| body.error(op, fault))?;
    writer.module(ops, functions)?;
    Ok(writer.finish())
}

impl Writer<'_> {
    fn preamble(&mut self, attrs: Attr) -> Result<(), Fault> {
        for capability in &self.info.requirements.capabilities {
            self.push(Section::Capabilities, opcode::Capability, &[capability.0])?;
        }
        for extension in &self.info.requirements.extensions {
            self.push_text(Section::Extensions, opcode::Extension, &[], extension.as_bytes())?;
        }
        let addressing = self.enumerant(EnumKind::AddressingModel, attrs, "addressing_model")?;
        let memory = self.enumerant(EnumKind::MemoryModel, attrs, "memory_model")?;
        self.push(Section::MemoryModel, opcode::MemoryModel, &[addressing, memory])
    }

    fn module(&mut self, ops: &[OpId], functions: impl FnOnce(&mut Self, &[OpId]) -> Result<()>) -> Result<()> {
        let module = self.module;
        let all = || ops.iter().copied();
        let blame = |op| move |fault| module.error(op, fault);
        for op in all() {
            match module.kind(op) {
                ops::FUNC | ops::ARM_GRAPH | ops::ENTRY_POINT | ops::NAME | ops::DECORATE => {}
                _ => self.declare(op).map_err(blame(op))?,
            }
        }
        functions(self, &Vec::from_iter(all().filter(|&op| matches!(module.kind(op), ops::FUNC | ops::ARM_GRAPH))))?;
        // These depend on what the functions use.
        self.entry_points(ops)?;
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
