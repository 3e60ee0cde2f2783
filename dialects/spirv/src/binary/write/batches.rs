//! Drafts the functions in batches on any number of threads, and links the drafts in order as they are finished.

use spirula::{Body, OpId, Result};

use super::draft::Draft;
use super::function::Drafter;
use super::module_info::ModuleInfo;
use super::sections::Section;
use super::writer::Writer;
use crate::ops;

/// A batch is linked while its words are still in the cache.
const OPS_PER_BATCH: usize = 4096;
/// More than most code needs. Room that is never touched costs nothing.
const WORDS_PER_OP: usize = 6;

/// Neighbouring functions of one section.
struct Batch {
    section: Section,
    functions: Vec<OpId>,
    size: usize,
}

fn batches(module: &Body, functions: impl Iterator<Item = OpId>) -> Vec<Batch> {
    let mut batches = Vec::<Batch>::new();
    for op in functions {
        let section = match module.inner(op) {
            _ if module.kind(op) == ops::ARM_GRAPH => Section::Graphs,
            Some(body) if body.entry(body.root()).is_some() => Section::Functions,
            _ => Section::FunctionDeclarations,
        };
        let size = 1 + module.inner(op).map_or(0, Body::op_count);
        match batches.last_mut().filter(|last| last.section == section && last.size < OPS_PER_BATCH) {
            Some(last) => {
                last.functions.push(op);
                last.size += size;
            }
            None => batches.push(Batch { section, functions: vec![op], size }),
        }
    }
    batches
}

fn draft<'a>(info: ModuleInfo<'a>, batch: &Batch) -> Draft<'a> {
    let mut drafter = Drafter::new(info, Draft::new(batch.section, batch.size * WORDS_PER_OP));
    let outcome = batch.functions.iter().try_for_each(|&op| drafter.function(op));
    drafter.code.outcome = outcome;
    drafter.code
}

impl Writer<'_> {
    pub(super) fn functions(&mut self, functions: impl Iterator<Item = OpId>) -> Result<()> {
        let (info, batches) = (self.info, batches(self.module, functions));
        let size = batches.iter().map(|batch| batch.size).sum();
        self.code.reserve((size + info.module.op_count()) * WORDS_PER_OP);
        let mut outcome: Result<()> = Ok(());
        let link = |draft| {
            if outcome.is_ok() {
                outcome = self.link(draft);
            }
        };
        info.cx.parallel_stream(&batches, size, || (), |(), batch| draft(info, batch), link);
        outcome
    }
}
