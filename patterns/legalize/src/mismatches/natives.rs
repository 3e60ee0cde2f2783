//! What the rules for mismatches ask of Rust: the types that ops need, and the two halves of a memory copy.

use spirula::rules::RuleSet;
use spirula::{Context, NewOp, OpId, Rewriter, Type, Value, View};
use spirula_spirv::{MemoryAccess, PointerType, StructType, build, keys, ops, types};

use crate::convert::{MAX_DEPTH, can_convert};

/// An empty rule set with the natives that the rules for mismatches call.
pub fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("chain_type", |view: View, base: Value, indices: Vec<Value>, stated: Type| {
            chain_type(view, base, &indices, stated)
        })
        .native("part", |view: View, whole: Type, path: Vec<usize>| {
            path.into_iter().try_fold(whole, |ty, index| types::element(view.cx(), ty, index))
        })
        .native("parts", |view: View, whole: Type| parts(view.cx(), whole))
        .native("inputs", |view: View, function: Type| Some(function.as_function(view.cx())?.0.to_vec()))
        .native("outputs", |view: View, function: Type| Some(function.as_function(view.cx())?.1.to_vec()))
        .native("own_signature", |view: View| {
            let (module, function) = view.owner()?;
            module.type_attr(function, keys::FUNCTION_TYPE)
        })
        .native("differ", |view: View, values: Vec<Value>, wanted: Vec<Type>| {
            values.len() == wanted.len() && values.into_iter().map(|value| view.ty(value)).ne(wanted)
        })
        .native("can_convert", |view: View, from: Type, to: Type| can_convert(view, from, to))
        .native("pointer_to_start", |view: View, pointer: Value, part: Type| pointer_to_start(view, pointer, part))
        .builder("repoint", repoint)
        .builder("load_like", load_like)
        .builder("store_like", store_like);
    rules
}

/// The type that an access chain should have. It keeps the stride of the type that is `stated`.
fn chain_type(view: View, base: Value, indices: &[Value], stated: Type) -> Option<Type> {
    let cx = view.cx();
    let pointee = build::indexed_type(view, base, indices)?;
    let class = types::storage_class(cx, view.ty(base))?;
    match PointerType::of(cx, stated).filter(|stated| stated.storage_class() == class) {
        Some(pointer) if pointer.pointee() == pointee => Some(stated),
        Some(_) => Some(types::with_element(cx, stated, pointee)),
        None => Some(types::with_stride(cx, PointerType::get(cx, pointee, class), types::stride(cx, stated))),
    }
}

/// The type of each member of a struct or element of an array.
fn parts(cx: &Context, whole: Type) -> Option<Vec<Type>> {
    // A vector may be made of shorter vectors, so its operands have no fixed types.
    if whole.shape(cx).is_some() {
        return None;
    }
    (0..types::element_count(cx, whole)?).map(|index| types::element(cx, whole, index)).collect()
}

/// How many indices of 0 lead from a `whole` to a `part` that lies at its start.
fn depth_of_start(cx: &Context, whole: Type, part: Type) -> Option<usize> {
    let first_part = |&ty: &Type| {
        let Some(structure) = StructType::of(cx, ty) else { return types::element(cx, ty, 0) };
        let member = structure.member(0)?;
        (member.offset(cx).unwrap_or(0) == 0).then_some(member.ty)
    };
    std::iter::successors(Some(whole), first_part).take(MAX_DEPTH).position(|ty| ty == part)
}

/// The type of a pointer to a `part` at the same address as `pointer`, if [`repoint`] can build one.
fn pointer_to_start(view: View, pointer: Value, part: Type) -> Option<Type> {
    let cx = view.cx();
    let wanted = types::with_element(cx, view.ty(pointer), part);
    let is_first_part = depth_of_start(cx, build::pointee(&view, pointer)?, part).is_some();
    (is_first_part || can_convert(view, view.ty(pointer), wanted)).then_some(wanted)
}

fn repoint(rw: &mut Rewriter, pointer: Value, wanted: Type) -> Value {
    let cx = rw.cx();
    let pointee = |ty| PointerType::of(cx, ty).expect("the rule matched a pointer").pointee();
    let Some(depth) = depth_of_start(cx, pointee(rw.ty(pointer)), pointee(wanted)) else {
        return build::bitcast(rw, pointer, wanted);
    };
    let zero = build::int(rw, Type::I32, 0);
    rw.value(NewOp::new(ops::ACCESS_CHAIN).operands(&[pointer]).operands(&vec![zero; depth]).result(wanted))
}

/// One half of a `spirv.CopyMemory`.
struct Half {
    /// What the names of the copy's attributes for this half start with.
    prefix: &'static str,
    /// The attribute that holds the scope of this half's own bit.
    scope: &'static str,
    /// The bit of a shared mask that is only valid on the other half.
    other_bit: MemoryAccess,
}

impl Half {
    /// Gives a load or store the memory operands that the copy has for this half.
    fn with_access(&self, rw: &Rewriter, copy: OpId, mut new: NewOp) -> NewOp {
        let cx = rw.cx();
        let stated = |key: &str| rw.attr(copy, &format!("{}{key}", self.prefix));
        if let Some(mask) = stated("memory_access").and_then(|mask| MemoryAccess::of(cx, mask)) {
            new = new.attr("memory_access", MemoryAccess(mask.0 & !self.other_bit.0).attr(cx));
        }
        for key in ["alignment", "alias_scope", "no_alias", self.scope] {
            new = new.attr(key, stated(key));
        }
        new
    }
}

fn load_like(rw: &mut Rewriter, copy: OpId, from: Value) -> Value {
    // A copy with one mask applies it to both halves.
    let prefix = if rw.attr(copy, "source_memory_access").is_some() { "source_" } else { "" };
    let half = Half { prefix, scope: "visible_scope", other_bit: MemoryAccess::MakePointerAvailable };
    let pointee = build::pointee(rw, from).expect("the rule matched a pointer");
    rw.value(half.with_access(rw, copy, NewOp::new(ops::LOAD).operands(&[from]).result(pointee)))
}

fn store_like(rw: &mut Rewriter, copy: OpId, to: Value, value: Value) {
    let half = Half { prefix: "", scope: "available_scope", other_bit: MemoryAccess::MakePointerVisible };
    rw.build(half.with_access(rw, copy, NewOp::new(ops::STORE).operands(&[to, value])));
}
