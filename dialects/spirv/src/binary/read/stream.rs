//! Reads, verifies and writes a binary a few functions at a time, so that it is never all held as IR.
//! Invariant: where this shortcut gives a binary, it is the one that the three steps give in turn.

use spirula::{Body, Context, Module, OpId, Result, View};

use super::function::ReadFunction;
use super::index::{Declaration, Index};
use super::reader::Reader;
use super::{WORDS_PER_OP, index_of, module_around, read};
use crate::binary::write::{WithFunctions, write_bytes, write_in_batches};
use crate::binary::{is_binary, words_of};
use crate::ops;

/// Does what [`read`], [`Module::verify`] and [`write_bytes`] do in turn. A binary that is mostly the code of
/// many functions takes a fraction of the memory.
pub fn round_trip(cx: &Context, bytes: &[u8], file: &str) -> Result<Vec<u8>> {
    if let Some(binary) = streamed(cx, bytes, file) {
        return Ok(binary);
    }
    let module = read(cx, bytes, file)?;
    module.verify()?;
    write_bytes(&module)
}

/// Whether the outlines of the module, of which each thread has one, are much smaller than the whole.
fn is_worth_streaming(cx: &Context, index: &Index, ops: usize) -> bool {
    /// An empty function takes the memory of this many ops.
    const OPS_PER_FUNCTION: usize = 8;
    /// So few ops take no memory to speak of.
    const FEW_OPS: usize = 1 << 14;
    let outline = index.declarations.len() + OPS_PER_FUNCTION * index.functions.len();
    outline * (1 + cx.threads_for(ops)) <= FEW_OPS.max(ops / 2)
}

/// `None` if it does not pay, or if there is any error, since this need not find the first.
fn streamed(cx: &Context, bytes: &[u8], file: &str) -> Option<Vec<u8>> {
    if !cx.shortcuts() || !is_binary(bytes) || !bytes.len().is_multiple_of(4) || cx.op_def(ops::MODULE).is_none() {
        return None;
    }
    let (words, file) = (words_of(bytes), cx.name(file));
    let (version, index) = index_of(cx, &words, file, &[]).ok()?;
    if !is_worth_streaming(cx, &index, words.len() / WORDS_PER_OP) {
        return None;
    }
    let mut reader = Reader::new(cx, &words, file, &[], &index);
    let outline = reader.module(version, |reader, build| {
        let functions = index.functions.iter().try_for_each(|&header| reader.empty_function(header).map(&mut *build));
        functions.map_err(|fault| reader.error(fault))
    });
    let outline = module_around(cx, outline.ok()?);
    outline.verify().ok()?;
    let binary = reader.write_functions(&outline).ok()?;

    // A string that no function uses would have been written before them all.
    let mut has_leftovers = false;
    reader.leftovers(&mut |_| has_leftovers = true).ok()?;
    (!has_leftovers).then_some(binary)
}

impl Reader<'_> {
    /// Writes `outline`, whose functions are empty. Each thread fills a few at a time, in its own copy.
    fn write_functions(&self, outline: &Module) -> Result<Vec<u8>> {
        let module = outline.body().walk().next().expect("the outline holds a module");
        let functions = outline.body().inner(module).expect("a module has a body").isolated_ops();
        let mut rest = &functions[..];
        let mut take = |count| rest.split_off(..count).expect("each function has an op");
        let batches = Vec::from_iter(self.batches().into_iter().map(|batch| (batch, take(batch.len()))));

        let state = || (self.for_thread(), outline.clone());
        let lend = |(own, copy): &mut (_, Module), &(batch, ops): &(&[Declaration], &[OpId]), draft: WithFunctions| {
            let read = self.batch(own, batch)?;
            copy.edit(|rw| rw.enter(module, |module| fill(module, ops, read)));
            let outcome = copy.read(|outer| verify_and_draft(outer, module, ops, draft));
            copy.edit(|rw| rw.enter(module, |module| ops.iter().for_each(|&op| drop(module.take_inner(op)))));
            outcome
        };
        write_in_batches(outline.body(), module, &batches, self.words.len() / WORDS_PER_OP, state, lend)
    }
}

fn fill(module: &mut Body, ops: &[OpId], functions: Vec<ReadFunction>) {
    for (&op, function) in ops.iter().zip(functions) {
        module.set_attrs(op, function.attrs);
        *module.inner_mut(op).expect("a function has a body") = function.body;
    }
}

fn verify_and_draft(outer: View, module: OpId, functions: &[OpId], draft: WithFunctions) -> Result<()> {
    let module = outer.enter(module).expect("a module has a body");
    functions.iter().try_for_each(|&op| module.verify_isolated(op))?;
    draft(&module, functions);
    Ok(())
}
