//! The interfaces through which the generic passes see the ops.

pub(crate) fn attach(def: spirula::OpDef) -> spirula::OpDef {
    def
}
