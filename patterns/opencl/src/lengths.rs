//! Refuses the `local` arrays whose lengths clang's back end may have dropped.
//!
//! It declares a variable that no load, store or index names with the type of whatever its address meets in a select, a
//! phi, a comparison or an async copy: one element, or another array. [`Clang`](crate::Clang) gets the true types,
//! and marks them. So this concerns only binaries that others made.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, Name, OpId, Result, Type};
use spirula_spirv::{StorageClass, keys, ops};

use crate::build::{class_of, pointee};
use crate::module::ops_of;
use crate::pointers::is_chain;

/// The mark on a `local` variable whose type is known to be that of the source.
pub(crate) const TRUE_LENGTH: &str = "opencl.true_length";

/// Looks at the functions that are keys of `reached`. It must see them as clang wrote them, so before any is inlined.
pub(crate) fn refuse_doubtful(module: &Body, reached: &FxHashMap<OpId, usize>) -> Result<()> {
    let functions = module.walk().filter(|function| reached.contains_key(function));
    for name in functions.filter_map(|function| module.inner(function)).flat_map(doubtful_in) {
        if let Some(variable) = module.symbol(name).filter(|&variable| module.attr(variable, TRUE_LENGTH).is_none()) {
            let name = module.cx().str(name);
            let why = format!("declares `{name}`, whose length clang may have dropped; compile the `.cl` file instead");
            return Err(module.error(variable, why));
        }
    }
    Ok(())
}

fn doubtful_in(body: &Body) -> Vec<Name> {
    let mut uncast = Vec::new();
    let mut named = FxHashSet::default();
    let is_bitcast = |&op: &OpId| body.kind(op) == ops::BITCAST;
    for op in ops_of(body, ops::ADDRESS_OF) {
        let address = body.result(op, 0);
        let name = body.attr(op, keys::VARIABLE);
        let (Some(name), Some(StorageClass::Workgroup)) =
            (name.and_then(|name| name.as_symbol(body.cx())), class_of(body, address))
        else {
            continue;
        };
        // An index in bytes tells clang nothing of the type.
        let names_type = |pointer, user| match body.kind(user) {
            ops::LOAD | ops::STORE => true,
            kind => is_chain(kind) && pointee(body, pointer) != Some(Type::I8),
        };
        let mut pointers = body.users(address).filter(is_bitcast).map(|cast| body.result(cast, 0)).chain([address]);
        if pointers.any(|pointer| body.users(pointer).any(|user| names_type(pointer, user))) {
            named.insert(name);
        } else if !body.users(address).all(|user| is_bitcast(&user)) {
            uncast.push(name);
        }
    }
    uncast.retain(|name| !named.contains(name));
    uncast
}
