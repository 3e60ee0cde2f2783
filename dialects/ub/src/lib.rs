//! MLIR's `ub` dialect: poison, and places that control never reaches.

use spirula::eval::{Datum, Stop};
use spirula::{Attr, Dialect, ParametricDef, Traits};

spirula::ops! {
    fn definitions;
    /// A value that any other may replace.
    POISON = "ub.poison": signature(r##"{value: any = "#ub.poison"} -> (result: any)"##)
        .format("attr-dict (`<` $value^ `>`)? `:` type($result)")
        .constant(|cx, attrs, _| attrs.get(cx, "value").is_none().then_some(Datum::Poison));
    /// Ends a block that must never run.
    UNREACHABLE = "ub.unreachable": traits(Traits::TERMINATOR)
        .format("attr-dict")
        .execute(|_| Err(Stop::Undefined("control reached it")));
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("ub")
        .lazy()
        .ops(definitions())
        .attrs([ParametricDef::new("ub.poison").template("")])
        .constants(|_, datum, _| (*datum == Datum::Poison).then_some((POISON, Attr::EMPTY_DICT)))
}
