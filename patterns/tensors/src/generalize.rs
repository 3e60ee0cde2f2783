//! `--linalg-generalize-named-ops`.

use spirula::{Greedy, OpId, Pass, PassDef, Rewriter, Value};
use spirula_linalg::build::Generic;
use spirula_linalg::{GENERIC, Structured};

use crate::edit::take_region;

const NAME: &str = "linalg-generalize-named-ops";

pub(crate) fn definition() -> PassDef {
    PassDef::new(NAME, "Turns each named structured op into a linalg.generic", |_, _| Ok(generalize_named_ops()))
}

/// The pass, which [generalizes](generalize) every op, and then folds and removes dead code.
pub fn generalize_named_ops() -> Pass {
    let clean_up = Greedy::new([]);
    Pass::on_bodies(NAME, move |rw| {
        for op in rw.walk().collect::<Vec<_>>() {
            generalize(rw, op);
        }
        clean_up.run(rw).map(drop)
    })
}

/// Replaces a named structured op by a `linalg.generic`, and gives that. Any other op is given back as it is.
pub fn generalize(rw: &mut Rewriter, op: OpId) -> OpId {
    let Some(named) = Some(op).filter(|&op| rw.kind(op) != GENERIC).and_then(|op| Structured::of(rw, op)) else {
        return op;
    };
    let region = take_region(rw, op);
    let generic =
        Generic { inputs: &named.inputs, inits: &named.inits, maps: &named.maps, iterators: &named.iterators };
    let new = generic.with_region(rw.before(op), region);
    let results: Vec<Value> = rw.results(new).collect();
    rw.replace(op, &results);
    new
}
