//! `--symbol-dce`: erases the discardable symbols that no other op reaches. `--symbol-privatize` makes them so.

use rustc_hash::FxHashSet;

use crate::interfaces::discardable;
use crate::ir::{Mentions, References};
use crate::{Name, OpId, Pass, PassDef, Rewriter, Traits};

pub(super) fn privatize_pass() -> PassDef {
    let definition = PassDef::new("symbol-privatize", "Makes the symbols of the module private", |cx, options| {
        let excluded = options.all("exclude").flat_map(|list| list.split(','));
        let excluded = FxHashSet::from_iter(excluded.map(|name| cx.name(name)));
        Ok(Pass::on_root("symbol-privatize", move |rw| {
            let private = rw.cx().string_attr("private");
            for op in Vec::from_iter(rw.blocks(rw.root()).flat_map(|block| rw.ops(block))) {
                if rw.has(op, Traits::SYMBOL) && rw.symbol_name(op).is_some_and(|name| !excluded.contains(&name)) {
                    rw.set_attr(op, "sym_visibility", private);
                }
            }
            Ok(())
        }))
    });
    definition.option("exclude", "the names of the symbols to leave as they are, with commas between them")
}

/// Erases the private, nested or internal symbols that nothing live refers to, in this symbol table and those inside it.
/// Those named in `kept` count as live.
pub fn symbol_dce(rw: &mut Rewriter, kept: &[Name]) {
    // A `nested` symbol may be named from further out, unless there is nothing out there that can name its table.
    let is_hidden = rw.owner().is_none_or(|(outer, table)| {
        let is_outermost = outer.parent(table).is_none();
        is_outermost
            || outer.symbol_name(table).is_none()
            || outer.string_attr(table, "sym_visibility") == Some("private")
    });
    sweep(rw, &kept.iter().copied().collect(), is_hidden);
}

/// `reached` has the names that references such as `@table::@name` spell further out.
fn sweep(rw: &mut Rewriter, reached: &FxHashSet<Name>, sees_all_uses: bool) {
    if rw.owner().is_none_or(|(outer, op)| outer.has(op, Traits::SYMBOL_TABLE)) {
        let mut is_dead = discardable(rw.view());
        let ops: Vec<OpId> = rw.blocks(rw.root()).flat_map(|block| rw.ops(block)).collect();
        for &op in ops.iter().filter(|&&op| sees_all_uses && rw.has(op, Traits::SYMBOL)) {
            is_dead[op.index()] |= rw.string_attr(op, "sym_visibility") == Some("nested");
        }
        let is_reached = |op| rw.symbol_name(op).is_some_and(|name| reached.contains(&name));
        let mut pending: Vec<OpId> = ops.iter().copied().filter(|&op| !is_dead[op.index()] || is_reached(op)).collect();
        pending.iter().for_each(|op| is_dead[op.index()] = false);
        let mut mentions = Mentions::default();
        while let Some(op) = pending.pop() {
            mentions.of_op(rw, op, |name| {
                pending.extend(rw.symbol(name).filter(|named| std::mem::take(&mut is_dead[named.index()])));
            });
        }
        ops.into_iter().filter(|op| is_dead[op.index()]).for_each(|op| rw.erase(op));
    }
    let mut tables = rw.isolated_ops();
    tables.retain(|&op| rw.has(op, Traits::SYMBOL_TABLE));
    if tables.is_empty() {
        return;
    }
    let (mut reached, mut references) = (reached.clone(), References::default());
    let mut bodies = vec![rw.view().body()];
    while let Some(body) = bodies.pop() {
        for op in body.walk() {
            references.find(body.cx(), body.attrs(op), |_, nested| reached.extend(nested));
            bodies.extend(body.inner(op).filter(|_| !body.has(op, Traits::SYMBOL_TABLE)));
        }
    }
    tables.into_iter().for_each(|table| rw.enter(table, |inner| sweep(inner, &reached, sees_all_uses)));
}
