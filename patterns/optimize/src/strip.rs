//! Strips debug information: sources, lines, the debug instruction sets, and every name.
//!
//! A symbol or a struct is known by its name, so each gets a number instead, wherever it is mentioned.

use rustc_hash::FxHashMap;
use spirula::{Attr, AttrKind, Body, Context, Name, OpId, Param, Rewriter, Type, TypeKind, Value};
use spirula_spirv::{StructType, is_debug_info, keys, ops};

pub(crate) fn strip_debug(rw: &mut Rewriter) {
    let cx = rw.cx();
    for op in
        rw.walk().filter(|&op| matches!(rw.kind(op), ops::ENTRY_POINT | ops::ARM_GRAPH_ENTRY_POINT)).collect::<Vec<_>>()
    {
        let symbol = rw.attr(op, keys::FN).and_then(|function| function.as_symbol(cx));
        let name = rw.attr(op, "name").or(symbol.map(|name| cx.attr(AttrKind::String(name))));
        rw.set_attr(op, "name", name);
    }
    let mut eraser =
        Eraser { cx, symbols: FxHashMap::default(), structs: 0, done: FxHashMap::default(), declared: Vec::new() };
    let symbols: Vec<OpId> = rw.walk().collect();
    for &op in &symbols {
        if let Some(inner) = rw.inner_mut(op) {
            eraser.body(inner);
        }
    }
    // Renaming in place could give one symbol the name that another still has, so the ops leave the table meanwhile.
    let renamed: Vec<(OpId, Name)> =
        symbols.iter().filter_map(|&op| Some((op, eraser.symbol(rw.symbol_name(op)?)))).collect();
    renamed.iter().for_each(|&(op, _)| rw.set_attr(op, keys::SYM_NAME, None));
    renamed.into_iter().for_each(|(op, name)| rw.set_attr(op, keys::SYM_NAME, cx.attr(AttrKind::String(name))));
    eraser.body(rw);
    while let Some((old, new)) = eraser.declared.pop() {
        let params = eraser.params(old);
        cx.define_type(new, &params);
    }
}

struct Eraser<'a> {
    cx: &'a Context,
    symbols: FxHashMap<Name, Name>,
    structs: usize,
    done: FxHashMap<Param, Param>,
    /// Structs that may hold pointers to themselves, whose members are yet to be done.
    declared: Vec<(Type, Type)>,
}

impl Eraser<'_> {
    fn body(&mut self, body: &mut Body) {
        let blocks = |body: &Body, region| body.blocks(region).collect::<Vec<_>>();
        let mut regions = vec![body.root()];
        for op in body.walk().collect::<Vec<_>>() {
            let is_source = matches!(
                body.kind(op),
                ops::SOURCE
                    | ops::SOURCE_CONTINUED
                    | ops::SOURCE_EXTENSION
                    | ops::MODULE_PROCESSED
                    | ops::NAME
                    | ops::STRING
            );
            if is_source || is_debug_info(body, op) {
                body.erase(op);
                continue;
            }
            body.set_attrs(op, self.attr(body.attrs(op)));
            body.results(op).for_each(|value| self.retype(body, value));
            regions.extend(body.regions(op));
        }
        for block in regions.into_iter().flat_map(|region| blocks(body, region)).collect::<Vec<_>>() {
            body.args(block).to_vec().into_iter().for_each(|value| self.retype(body, value));
        }
    }

    fn retype(&mut self, body: &mut Body, value: Value) {
        body.set_type(value, self.ty(body.ty(value)));
    }

    fn symbol(&mut self, old: Name) -> Name {
        let next = self.symbols.len();
        *self.symbols.entry(old).or_insert_with(|| self.cx.name(&format!("_{next}")))
    }

    fn attr(&mut self, old: Attr) -> Attr {
        self.param(old.into()).as_attr().unwrap_or(old)
    }

    fn ty(&mut self, old: Type) -> Type {
        self.param(old.into()).as_type().unwrap_or(old)
    }

    /// Recurses as deep as types and attributes nest, which the readers limit.
    fn param(&mut self, old: Param) -> Param {
        if let Some(&new) = self.done.get(&old) {
            return new;
        }
        let new = match old {
            Param::Attr(attr) => self.new_attr(attr).into(),
            Param::Type(ty) => self.new_type(ty).into(),
            _ => return old,
        };
        self.done.insert(old, new);
        new
    }

    fn new_attr(&mut self, old: Attr) -> Attr {
        let cx = self.cx;
        match old.kind(cx) {
            AttrKind::Symbol(name, nested) if nested.is_empty() => cx.symbol_attr(self.symbol(*name)),
            AttrKind::Type(ty) => cx.type_attr(self.ty(*ty)),
            AttrKind::Array(items) => cx.array_attr(&items.iter().map(|&item| self.attr(item)).collect::<Vec<_>>()),
            AttrKind::Dict(entries) => {
                let kept = entries.iter().filter(|&&(key, _)| !keys::DEBUG.contains(&cx.str(key)));
                cx.dict_attr(kept.map(|&(key, value)| (key, self.attr(value))).collect::<Vec<_>>())
            }
            AttrKind::Dialect(parametric) => {
                let params: Vec<Param> = parametric.params().iter().map(|&param| self.param(param)).collect();
                cx.dialect_attr(parametric.mnemonic(), &params)
            }
            _ => old,
        }
    }

    fn new_type(&mut self, old: Type) -> Type {
        let cx = self.cx;
        if let Some((inputs, results)) = old.as_function(cx) {
            let [inputs, results] =
                [inputs, results].map(|list| list.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>());
            return cx.function_type(&inputs, &results);
        }
        match old.kind(cx) {
            TypeKind::Dialect(parametric) if parametric.is_declared() => {
                self.declared.push((old, cx.declare_type(parametric.mnemonic())));
                self.declared[self.declared.len() - 1].1
            }
            TypeKind::Dialect(parametric) => cx.dialect_type(parametric.mnemonic(), &self.params(old)),
            _ => old,
        }
    }

    fn params(&mut self, old: Type) -> Vec<Param> {
        let TypeKind::Dialect(parametric) = old.kind(self.cx) else { return Vec::new() };
        let mut params: Vec<Param> = parametric.params().iter().map(|&param| self.param(param)).collect();
        if StructType::of(self.cx, old).is_some_and(|structure| !structure.identifier(self.cx).is_empty()) {
            params[0] = self.cx.name(&format!("_{}", self.structs)).into();
            self.structs += 1;
        }
        params
    }
}
