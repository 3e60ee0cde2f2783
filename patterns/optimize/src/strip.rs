//! Strips debug information: sources, lines, the debug instruction sets, and every name; or what is non-semantic.
//!
//! A symbol or a struct is known by its name, so each gets a number instead, wherever it is mentioned.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Attr, AttrKind, Body, Context, Name, OpId, Param, Result, Rewriter, Type, TypeKind, Value, ensure};
use spirula_spirv::{Decoration, Requirements, StructType, is_debug_info, keys, ops};

pub(crate) fn strip_debug(rw: &mut Rewriter) -> Result<()> {
    let cx = rw.cx();
    for op in
        rw.walk().filter(|&op| matches!(rw.kind(op), ops::ENTRY_POINT | ops::ARM_GRAPH_ENTRY_POINT)).collect::<Vec<_>>()
    {
        let symbol = rw.symbol_attr(op, keys::FN);
        let name = rw.attr(op, "name").or(symbol.map(|name| cx.attr(AttrKind::String(name))));
        rw.set_attr(op, "name", name);
    }
    erase_users_of_debug_info(rw);
    check_unused(rw, is_debug)?;
    let mut eraser = Eraser::new(cx, &keys::DEBUG, is_debug);
    eraser.renames = true;
    let symbols: Vec<OpId> = rw.walk().collect();
    eraser.functions(rw);
    // Renaming in place could give one symbol the name that another still has, so the ops leave the table meanwhile.
    let renamed: Vec<(OpId, Name)> =
        symbols.iter().filter_map(|&op| Some((op, eraser.symbol(rw.symbol_name(op)?)))).collect();
    renamed.iter().for_each(|&(op, _)| rw.set_attr(op, keys::SYM_NAME, None));
    renamed.into_iter().for_each(|(op, name)| rw.set_attr(op, keys::SYM_NAME, cx.attr(AttrKind::String(name))));
    eraser.finish(rw);
    Ok(())
}

/// Refuses a module in which an op that stays needs one that is to be erased. SPIR-V allows no such use.
fn check_unused(module: &Body, is_erased: fn(&Body, OpId) -> bool) -> Result<()> {
    let erased_globals = module.walk().filter(|&op| is_erased(module, op));
    let lost = FxHashSet::from_iter(erased_globals.filter_map(|op| module.symbol_name(op)));
    for body in module.walk().filter_map(|op| module.inner(op)).chain([module]) {
        for op in body.walk().filter(|&op| !is_erased(body, op) && body.inner(op).is_none()) {
            let mut sources = body.inputs(op).filter_map(|value| body.defining_op(value));
            let names_lost = !lost.is_empty() && body.referenced_symbols(op).iter().any(|name| lost.contains(name));
            let needs_erased = names_lost || sources.any(|source| is_erased(body, source));
            ensure!(body, op, !needs_erased, "uses a debug or non-semantic instruction, which only such a one may do");
        }
    }
    Ok(())
}

fn is_debug(body: &Body, op: OpId) -> bool {
    let is_source = matches!(
        body.kind(op),
        ops::SOURCE | ops::SOURCE_CONTINUED | ops::SOURCE_EXTENSION | ops::MODULE_PROCESSED | ops::NAME | ops::STRING
    );
    is_source || is_debug_info(body, op)
}

/// Another non-semantic set may refer to debug instructions. Such an instruction cannot stay without them.
fn erase_users_of_debug_info(module: &mut Body) {
    let lost = lost_symbols(module);
    let erase_in = |body: &mut Body| {
        let mut doomed = FxHashSet::default();
        let candidates = Vec::from_iter(body.walk().filter(|&op| is_other_non_semantic(body, op)));
        for &op in &candidates {
            let mut sources = body.operands(op).iter().filter_map(|&value| body.defining_op(value));
            let uses_lost = sources.any(|source| is_debug_info(body, source) || doomed.contains(&source));
            if uses_lost || body.referenced_symbols(op).iter().any(|name| lost.contains(name)) {
                doomed.insert(op);
            }
        }
        candidates.into_iter().rev().filter(|op| doomed.contains(op)).for_each(|op| body.erase(op));
    };
    for function in module.isolated_ops() {
        if let Some(inner) = module.inner_mut(function) {
            erase_in(inner);
        }
    }
    erase_in(module);
}

/// The global debug instructions, and the non-semantic ones that refer to them, directly or not.
fn lost_symbols(module: &Body) -> FxHashSet<Name> {
    let mut users = FxHashMap::<Name, Vec<Name>>::default();
    let mut pending = Vec::new();
    for op in module.walk() {
        let Some(name) = module.symbol_name(op) else { continue };
        if is_debug_info(module, op) {
            pending.push(name);
        } else if is_non_semantic(module, op) {
            module.referenced_symbols(op).into_iter().for_each(|used| users.entry(used).or_default().push(name));
        }
    }
    let mut lost = FxHashSet::default();
    while let Some(name) = pending.pop() {
        lost.insert(name);
        pending.extend(users.remove(&name).unwrap_or_default());
    }
    lost
}

fn is_other_non_semantic(body: &Body, op: OpId) -> bool {
    is_non_semantic(body, op) && !is_debug_info(body, op)
}

/// Erases from a `spirv.module` the instructions of the non-semantic sets, what HLSL adds for reflection, and the
/// extensions for both.
pub(crate) fn strip_non_semantic(rw: &mut Rewriter, module: OpId) -> Result<()> {
    const EXTENSIONS: [&str; 3] =
        ["SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"];
    let cx = rw.cx();
    let decorations =
        [Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer].map(Decoration::key);
    rw.enter(module, |inner| check_unused(inner, is_non_semantic))?;
    rw.enter(module, |inner| {
        let mut eraser = Eraser::new(cx, &decorations, is_non_semantic);
        eraser.functions(inner);
        eraser.finish(inner);
    });
    if let Some(mut declared) = rw.attr(module, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(cx, triple)) {
        declared.extensions.retain(|extension| !EXTENSIONS.contains(&extension.as_str()));
        rw.set_attr(module, keys::VCE_TRIPLE, declared.attr(cx));
    }
    Ok(())
}

fn is_non_semantic(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::EXT_INST | ops::GLOBAL_EXT_INST)
        && body.string_attr(op, "set").is_some_and(|set| set.starts_with("NonSemantic."))
}

/// Erases some ops, and some keys from every dictionary, also inside types.
struct Eraser<'a> {
    cx: &'a Context,
    keys: &'a [&'a str],
    is_erased: fn(&Body, OpId) -> bool,
    /// Whether symbols and structs get numbers for names.
    renames: bool,
    symbols: FxHashMap<Name, Name>,
    structs: usize,
    done: FxHashMap<Param, Param>,
    /// Structs that may hold pointers to themselves, whose members are yet to be done.
    declared: Vec<(Type, Type)>,
}

impl<'a> Eraser<'a> {
    fn new(cx: &'a Context, keys: &'a [&'a str], is_erased: fn(&Body, OpId) -> bool) -> Self {
        let (symbols, done) = Default::default();
        Self { cx, keys, is_erased, renames: false, symbols, structs: 0, done, declared: Vec::new() }
    }

    fn functions(&mut self, module: &mut Body) {
        for op in module.isolated_ops() {
            if let Some(inner) = module.inner_mut(op) {
                self.body(inner);
            }
        }
    }

    fn finish(mut self, module: &mut Body) {
        self.body(module);
        while let Some((old, new)) = self.declared.pop() {
            let params = self.params(old);
            self.cx.define_type(new, &params);
        }
    }

    fn body(&mut self, body: &mut Body) {
        let blocks = |body: &Body, region| body.blocks(region).collect::<Vec<_>>();
        let mut regions = vec![body.root()];
        for op in body.walk().collect::<Vec<_>>() {
            if (self.is_erased)(body, op) {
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
            AttrKind::Symbol(name, nested) if self.renames && nested.is_empty() => cx.symbol_attr(self.symbol(*name)),
            AttrKind::Type(ty) => cx.type_attr(self.ty(*ty)),
            AttrKind::Array(items) => cx.array_attr(&items.iter().map(|&item| self.attr(item)).collect::<Vec<_>>()),
            AttrKind::Dict(entries) => {
                let erased = self.keys;
                // A parameter's decoration has the dialect's prefix.
                let is_erased = |key: &str| erased.contains(&key) || erased.contains(&key.trim_start_matches("spirv."));
                let kept = entries.iter().filter(|&&(key, _)| !is_erased(cx.str(key)));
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
        if self.renames
            && StructType::of(self.cx, old).is_some_and(|structure| !structure.identifier(self.cx).is_empty())
        {
            params[0] = self.cx.name(&format!("_{}", self.structs)).into();
            self.structs += 1;
        }
        params
    }
}
