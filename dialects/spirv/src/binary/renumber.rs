//! Gives the ids of a binary other numbers: without gaps, or from what they name so that modules compress together.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Error, ErrorKind, Module, Result};

use super::HEADER_WORDS;
use super::listing::{Line, list};
use crate::grammar::opcode;

/// Canonical ids are spread over this many numbers, or over a multiple in a module that would fill half of them.
const SPREAD: usize = 1 << 14;
/// The id bound that every consumer must take (SPIR-V 2.17).
const MAX_BOUND: usize = 0x3f_ffff;

/// How the ids of a binary are numbered.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Numbering {
    /// In the order in which the writer comes to need them.
    #[default]
    AsNeeded,
    /// From 1 on and without gaps, in the order in which the binary first has them.
    Compact,
    /// By a hash of what each names, so that like code has like ids in every module.
    Canonical,
}

/// Like [`write`](crate::write), with a choice of how ids are numbered.
pub fn write_numbered(module: &Module, numbering: Numbering) -> Result<Vec<u32>> {
    let mut words = crate::write(module)?;
    if numbering == Numbering::AsNeeded {
        return Ok(words);
    }
    let refuse = |fault| Error::new(format_args!("the ids cannot be renumbered: {fault}"));
    let mut lines = list(&words).map_err(|fault| refuse(fault).classify(ErrorKind::Unsupported))?;
    let spread = (2 * words[3] as usize).next_power_of_two().max(SPREAD);
    let is_canonical = numbering == Numbering::Canonical && spread < MAX_BOUND;
    let mut numbers = if is_canonical { canonical_numbers(&lines, spread as u64) } else { FxHashMap::default() };
    words.truncate(HEADER_WORDS);
    for line in &mut lines {
        line.renumber(|id| {
            let next = numbers.len() as u32 + 1;
            *numbers.entry(id).or_insert(next)
        });
        words.extend(&line.words);
    }
    words[3] = numbers.values().max().map_or(1, |greatest| greatest + 1);
    Ok(words)
}

/// FNV-1a over whole numbers, which gives the same on every machine and in every release.
fn mix(hash: u64, number: impl Into<u64>) -> u64 {
    (hash ^ number.into()).wrapping_mul(0x100_0000_01b3).rotate_left(23)
}

/// A declaration is known by its operands, name and decorations. An instruction of a function is known by the opcodes
/// around it, so that a change to the code renumbers only what is near it.
fn canonical_numbers(lines: &[Line], spread: u64) -> FxHashMap<u32, u32> {
    const WINDOW: usize = 2;
    // By id, the hash of its annotations until it is defined, and then its own.
    let mut hashes = FxHashMap::<u32, u64>::default();
    let mut repeats = FxHashMap::<u64, u32>::default();
    let mut taken = FxHashSet::default();
    let mut numbers = FxHashMap::default();
    let mut function = None;
    for (index, line) in lines.iter().enumerate() {
        let of_id = |id| hashes.get(&id).copied().unwrap_or(0);
        let content = || {
            let inputs = line.inputs().map(|(word, is_id)| if is_id { of_id(word) } else { word.into() });
            inputs.fold(mix(1, line.row.opcode), mix)
        };
        let Some(id) = line.result() else {
            if let Some(target) = line.target() {
                hashes.insert(target, content());
            }
            continue;
        };
        let hash = match function {
            Some(function) if line.row.opcode != opcode::Function => {
                let window = &lines[index.saturating_sub(WINDOW)..lines.len().min(index + WINDOW + 1)];
                window.iter().fold(function, |hash, line| mix(hash, line.row.opcode))
            }
            _ => mix(content(), of_id(id)),
        };
        if line.row.opcode == opcode::Function {
            function = Some(hash);
        }
        hashes.insert(id, hash);
        let repeat = repeats.entry(hash).and_modify(|count| *count += 1).or_default();
        let mut slot = mix(mix(hash, *repeat), 0_u32) % spread;
        while !taken.insert(slot) {
            slot = (slot + 1) % spread;
        }
        numbers.insert(id, slot as u32 + 1);
    }
    numbers
}
