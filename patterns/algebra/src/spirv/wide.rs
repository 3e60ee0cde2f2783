//! Extracts from very wide composites. The rules say the same, but copy all the parts for each one that is extracted.

use spirula::{Match, OpId, Pattern, Rewriter, Value};
use spirula_spirv::{attrs, build, literals, ops, types};

use super::lanes::like;
use super::natives::is_plain;

/// The most parts that are left to the rules.
const NARROW: usize = 64;

pub(super) fn pattern() -> Pattern {
    Pattern::new("extract_from_wide", ops::COMPOSITE_EXTRACT, extract).benefit(2)
}

fn extract(rw: &mut Rewriter, op: OpId) -> Match {
    let builds = |&def: &OpId| matches!(rw.kind(def), ops::COMPOSITE_CONSTRUCT | ops::VECTOR_SHUFFLE);
    let cx = rw.cx();
    let whole = rw.operand(op, 0);
    let ty = rw.ty(rw.result(op, 0));
    let def = rw.defining_op(whole).filter(builds).ok_or("its composite is no construct or shuffle")?;
    let size = |value: Value| types::element_count(cx, rw.ty(value));
    let count = size(whole).filter(|&count| count > NARROW).ok_or("its composite is narrow")?;
    if !is_plain(rw.view(), op) || !is_plain(rw.view(), def) {
        return Err("it is decorated".into());
    }
    let mut path: Vec<u32> = literals(rw, op, "indices").collect();
    let index = *path.first().ok_or("it has no index")? as usize;
    // With as many parts as lanes, a part may still be a vector of one lane.
    let is_element = |part: Value| types::element(cx, rw.ty(whole), index) == Some(rw.ty(part));
    let part = match (rw.kind(def), rw.operands(def)) {
        (ops::COMPOSITE_CONSTRUCT, parts) if parts.len() == count && is_element(parts[index]) => {
            path.remove(0);
            parts[index]
        }
        (ops::VECTOR_SHUFFLE, &[first, second]) => {
            let pick =
                rw.attr(def, "components").and_then(|picks| attrs::as_word(cx, *picks.as_array(cx)?.get(index)?));
            let (pick, lanes) = pick.zip(size(first)).ok_or("the shuffle's lanes are unknown")?;
            if pick == u32::MAX {
                path.clear();
                build::undef_at_entry(rw, ty)
            } else {
                path[0] = pick.checked_sub(lanes as u32).unwrap_or(pick);
                if (pick as usize) < lanes { first } else { second }
            }
        }
        _ => return Err("some of its parts are vectors".into()),
    };
    let inner = like(rw, op, ops::COMPOSITE_EXTRACT).attr("indices", attrs::words(cx, &path)).operands(&[part]);
    let value = if path.is_empty() { part } else { rw.value(inner.result(ty)) };
    rw.replace(op, &[value]);
    Ok(())
}
