//! Drafts the functions in batches on any number of threads, and links the drafts in order as they are finished.

use spirula::{Body, OpId, Result};

use super::WithFunctions;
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

fn batches(module: &Body, functions: &[OpId]) -> Vec<Batch> {
    let mut batches = Vec::<Batch>::new();
    for &op in functions {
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

fn draft(info: ModuleInfo, batch: &Batch) -> Draft {
    let mut drafter = Drafter::new(info, Draft::new(batch.section, batch.size * WORDS_PER_OP));
    let outcome = batch.functions.iter().try_for_each(|&op| drafter.function(op));
    drafter.code.outcome = outcome;
    drafter.code
}

impl Writer<'_> {
    pub(super) fn functions(&mut self, functions: &[OpId]) -> Result<()> {
        let (info, batches) = (self.info, batches(self.module, functions));
        let size = batches.iter().map(|batch| batch.size).sum();
        self.link_all(&batches, size, || (), |(), batch| Ok(vec![draft(info, batch)]))
    }

    /// See [`write_in_batches`](super::write_in_batches).
    pub(super) fn lent_functions<T: Sync, S>(
        &mut self,
        items: &[T],
        size: usize,
        state: impl Fn() -> S + Sync,
        lend: impl Fn(&mut S, &T, WithFunctions) -> Result<()> + Sync,
    ) -> Result<()> {
        let info = self.info;
        self.link_all(items, size, state, |own, item| {
            let mut drafts = Vec::new();
            lend(own, item, &mut |module, functions| {
                drafts
                    .extend(batches(module, functions).iter().map(|batch| draft(ModuleInfo { module, ..info }, batch)));
            })?;
            Ok(drafts)
        })
    }

    /// Links the drafts of each item, which have `size` ops in all.
    fn link_all<T: Sync, S>(
        &mut self,
        items: &[T],
        size: usize,
        state: impl Fn() -> S + Sync,
        drafts_of: impl Fn(&mut S, &T) -> Result<Vec<Draft>> + Sync,
    ) -> Result<()> {
        let cx = self.cx;
        self.code.reserve((size + self.info.module.op_count()) * WORDS_PER_OP);
        let mut outcome: Result<()> = Ok(());
        let link = |drafts: Result<Vec<Draft>>| {
            if outcome.is_ok() {
                outcome = drafts.and_then(|drafts| drafts.into_iter().try_for_each(|draft| self.link(draft)));
            }
        };
        cx.parallel_stream(items, size, state, drafts_of, link);
        outcome
    }
}
