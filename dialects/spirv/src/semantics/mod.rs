//! The semantics of the dialect's ops.

use spirula::OpDef;

use crate::grammar::Instruction;

pub(crate) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    crate::verify::attach(def, row)
}
