//! The `builtin` dialect, which every context has.

use crate::{Dialect, Traits};

crate::ops! {
    fn definitions;
    /// A container of symbols.
    MODULE = "builtin.module": signature("{sym_name: string?, sym_visibility: string?} regions(body)").traits(
        Traits::SYMBOL_TABLE | Traits::SYMBOL | Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGION
    );
    /// Stands between converted and unconverted code until both sides agree on their types.
    CAST = "builtin.unrealized_conversion_cast": signature("(inputs: any*) -> (outputs: any*)").traits(Traits::PURE);
}

pub(crate) fn dialect() -> Dialect {
    Dialect::new("builtin").ops(definitions())
}
