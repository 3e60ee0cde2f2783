//! Gives `local` arrays back the lengths that clang drops.
//!
//! An array that is first named in a select, a phi or an async copy is declared with the type of one element. That
//! shows as an index whose step is the whole variable. The length is then taken from the array types that the variable
//! is cast to, which async copies of constant size have too, and from the arrays that a pointer to it may also point to.

use spirula::{Body, OpId, Result};
use spirula_spirv::{ArrayType, StorageClass, ops};

use super::is_chain;
use super::offsets::Offsets;
use super::provenance::Provenance;
use super::roots::{Extent, Roots};
use crate::build::pointee;
use crate::module::Kernel;
use crate::sizes::Sizes;

#[derive(Clone, Copy, Default)]
struct Evidence {
    declared: u64,
    /// An op that indexes past the declared size.
    overrun: Option<OpId>,
    /// The end of the last array that it is seen as.
    array_end: u64,
    /// The end of the last access at a constant offset.
    access_end: u64,
}

pub(super) fn restore(
    body: &Body,
    kernel: &Kernel,
    sizes: &Sizes,
    roots: &mut Roots,
    offsets: &Offsets,
    provenance: &Provenance,
) -> Result<()> {
    let declared = |root: &super::roots::Root| match (root.class, root.extent) {
        (StorageClass::Workgroup, Extent::Bytes(declared)) => Some(Evidence { declared, ..Evidence::default() }),
        _ => None,
    };
    let mut all: Vec<Option<Evidence>> = roots.all.iter().map(declared).collect();
    body.walk().for_each(|op| gather(body, op, sizes, offsets, provenance, &mut all));
    let mut lengths: Vec<u64> = all.iter().map(|one| one.map_or(0, |one| one.array_end)).collect();
    for chain in body.walk().filter(|&op| is_chain(body.kind(op))) {
        let reached = provenance.roots(body.operand(chain, 0));
        let is_an_array = |one: &Evidence| one.array_end > offsets.step(chain).stride();
        let longest = reached.clone().filter_map(|root| all[root]).filter(is_an_array).map(|one| one.array_end).max();
        reached.for_each(|root| lengths[root] = lengths[root].max(longest.unwrap_or(0)));
    }
    for ((root, evidence), length) in roots.all.iter_mut().zip(all).zip(lengths) {
        let Some(Evidence { declared, overrun, access_end, .. }) = evidence else { continue };
        if let (Some(op), Some(name), true) = (overrun, root.global, length <= declared && !root.is_one_element) {
            let (name, advice) = (body.cx().str(name), "access one of its elements by name before any other use");
            return Err(kernel.refuse(
                body,
                op,
                format_args!("indexes `{name}`, whose length clang has dropped; {advice}"),
            ));
        }
        root.extent = Extent::Bytes(declared.max(access_end).max(if overrun.is_some() { length } else { 0 }));
    }
    Ok(())
}

fn gather(
    body: &Body,
    op: OpId,
    sizes: &Sizes,
    offsets: &Offsets,
    provenance: &Provenance,
    all: &mut [Option<Evidence>],
) {
    if is_chain(body.kind(op)) {
        for root in provenance.roots(body.operand(op, 0)) {
            let overruns = |one: &&mut Evidence| offsets.step(op).stride() >= one.declared.max(1);
            all[root].as_mut().filter(overruns).map(|one| one.overrun.get_or_insert(op));
        }
    }
    let is_access = matches!(body.kind(op), ops::LOAD | ops::STORE);
    let pointer = if is_access { body.operands(op).first().copied() } else { body.results(op).next() };
    let seen = pointer.and_then(|pointer| {
        let ((root, offset), content) = (offsets.in_root(pointer)?, pointee(body, pointer)?);
        let end = u64::from(u32::try_from(offset.as_constant()?).ok()?) + sizes.size(content)?;
        Some((all[*root].as_mut()?, content, end))
    });
    match seen {
        Some((one, _, end)) if is_access => one.access_end = one.access_end.max(end),
        Some((one, content, end)) if ArrayType::of(body.cx(), content).is_some() => {
            one.array_end = one.array_end.max(end)
        }
        _ => {}
    }
}
