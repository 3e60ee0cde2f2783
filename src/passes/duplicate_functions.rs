//! `--duplicate-function-elimination`: keeps the first of each set of functions that differ only in their names. O(ops).

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::spell;
use crate::interfaces::discardable;
use crate::ir::References;
use crate::{Body, Name, OpId, Result, Rewriter, Traits};

/// In the outermost symbol table a public function may go too, as in mlir-opt. In those inside it only a private one
/// may, since the others can be named from outside.
pub(super) fn eliminate_duplicates(rw: &mut Rewriter) -> Result<()> {
    eliminate(rw, &vec![true; rw.op_bound()])
}

fn eliminate(rw: &mut Rewriter, may_go: &[bool]) -> Result<()> {
    let (functions, others): (Vec<OpId>, Vec<OpId>) =
        rw.isolated_ops().into_iter().partition(|&op| rw.has(op, Traits::FUNCTION));
    let renamed = duplicates(rw, &functions, may_go);
    if !renamed.is_empty() {
        rw.enter_all(&functions, |function| {
            rename(function, &renamed);
            Ok(())
        })?;
        for function in functions {
            if rw.symbol_name(function).is_some_and(|name| renamed.contains_key(&name)) {
                rw.erase(function);
            }
        }
    }
    let tables = Vec::from_iter(others.into_iter().filter(|&op| rw.has(op, Traits::SYMBOL_TABLE)));
    rw.enter_all(&tables, |table| eliminate(table, &discardable(table.view()))).map(drop)
}

/// The name of each function that can go, with that of the one that takes its place.
fn duplicates(table: &Body, functions: &[OpId], may_go: &[bool]) -> FxHashMap<Name, Name> {
    let pinned = pinned_symbols(table);
    let mut first = FxHashMap::default();
    let mut renamed = FxHashMap::default();
    for &function in functions {
        let (Some(name), Some(body)) = (table.symbol_name(function), table.inner(function)) else { continue };
        let blocks = Vec::from_iter(body.blocks(body.root()));
        if blocks.is_empty() || table.symbol(name) != Some(function) {
            continue;
        }
        let Some(spelling) = spell(body, blocks) else { continue };
        let attrs = table.attrs(function).with(table.cx(), "sym_name", None);
        let original = *first.entry((table.kind(function), attrs, spelling)).or_insert(name);
        if original != name && may_go[function.index()] && !pinned.contains(&name) {
            renamed.insert(name, original);
        }
    }
    renamed
}

/// The symbols that are named by more than a plain attribute of an op in a function. Such a reference, as that of an entry
/// point, may tell two equal functions apart.
fn pinned_symbols(table: &Body) -> FxHashSet<Name> {
    let cx = table.cx();
    let mut pinned = FxHashSet::default();
    let mut references = References::default();
    for op in table.walk() {
        let Some(function) = table.inner(op).filter(|_| table.has(op, Traits::FUNCTION)) else {
            pinned.extend(table.referenced_symbols(op));
            continue;
        };
        references.find(cx, table.attrs(op), |name, _| _ = pinned.insert(name));
        for op in function.walk() {
            if function.inner(op).is_some() {
                pinned.extend(function.referenced_symbols(op));
            }
            for &(_, attr) in function.attrs(op).entries(cx).iter().filter(|entry| entry.1.as_symbol(cx).is_none()) {
                references.find(cx, attr, |name, _| _ = pinned.insert(name));
            }
        }
    }
    pinned
}

fn rename(function: &mut Rewriter, renamed: &FxHashMap<Name, Name>) {
    let cx = function.cx();
    for op in Vec::from_iter(function.walk()) {
        for &(key, attr) in function.attrs(op).entries(cx) {
            if let Some(&original) = attr.as_symbol(cx).and_then(|name| renamed.get(&name)) {
                function.set_attr(op, cx.str(key), cx.symbol_attr(original));
            }
        }
    }
}
