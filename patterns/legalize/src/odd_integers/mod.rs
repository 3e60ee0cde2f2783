//! Widens *odd* integers: those of a width that SPIR-V lacks, such as `i5` or `i33`.
//!
//! This file chooses the new widths and changes types, attributes and globals. `ops.rs` has rules mend what ops compute.

mod ops;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use spirula::convert::TypeConverter;
use spirula::num::{Int, Sign};
use spirula::{Attr, AttrKind, Body, Context, OpId, Param, Pattern, Result, Rewriter, Type, TypeKind, TypeReplacer};
use spirula_spirv::keys;
use spirula_spirv::ops::SPEC_CONSTANT_OP;

use crate::Unsupported;

/// Widens odd integers to widths that SPIR-V has, and keeps every result as it was. Its rules are loaded when the
/// first odd integer is met.
#[derive(Default)]
pub struct OddIntegers(OnceLock<Vec<Pattern>>);

impl OddIntegers {
    /// Widens those of one function to 32 or 64 bits.
    ///
    /// The function's signature and the memory that it shares with others must have no odd integers.
    pub fn widen(&self, function: &mut Rewriter) -> Result<(), Unsupported> {
        let mut found = OddTypes::default();
        function.walk().try_for_each(|op| found.visit(function, op))?;
        if found.has_any { self.widen_ops(function, &Widths::default()) } else { Ok(()) }
    }

    /// Widens those in the body of a `spirv.module`, and in all its functions.
    pub(crate) fn widen_module(&self, module: &mut Rewriter) -> Result<()> {
        let mut found = OddTypes::default();
        for op in module.walk() {
            found.visit(module, op).map_err(|unsupported| unsupported.into_error(module))?;
            let Some(function) = module.inner(op) else { continue };
            for op in function.walk() {
                found.visit(function, op).map_err(|unsupported| unsupported.into_error(function))?;
            }
        }
        if !found.has_any {
            return Ok(());
        }
        let widths = Widths { in_memory: found.in_memory };
        let widening = widths.replacer(module.cx());
        if let Some(op) = module.walk().find(|&op| is_odd_spec_constant_op(module, op, &widening)) {
            let why = "it computes with an integer of a width that SPIR-V lacks";
            return Err(Unsupported::new(op, why).into_error(module));
        }
        widening.apply(module);
        module.enter_all(&module.isolated_ops(), |function| {
            self.widen_ops(function, &widths).map_err(|unsupported| unsupported.into_error(function))
        })?;
        Ok(())
    }

    fn widen_ops(&self, function: &mut Rewriter, widths: &Widths) -> Result<(), Unsupported> {
        let patterns = self.0.get_or_init(|| ops::rules(function.cx()).patterns());
        ops::widen(function, widths, patterns)
    }
}

/// The width of an odd integer, or of the lanes of a vector of them.
fn odd_width(cx: &Context, ty: Type) -> Option<u32> {
    let element = ty.element(cx);
    element.int_width(cx).filter(|width| element != Type::I1 && !matches!(width, 8 | 16 | 32 | 64))
}

/// What is known of the odd integers in the ops that have been visited.
#[derive(Default)]
struct OddTypes {
    has_any: bool,
    /// Those that are a part of a pointer, an array or a struct.
    in_memory: FxHashSet<Type>,
    visited: FxHashSet<Param>,
}

impl OddTypes {
    /// Looks at all the types of an op, and refuses an integer that no wider one can hold.
    fn visit(&mut self, body: &Body, op: OpId) -> Result<(), Unsupported> {
        let cx = body.cx();
        // The first op of a block also answers for the block's arguments.
        let started_block = body.parent_block(op).filter(|_| body.prev_op(op).is_none());
        let values = body.results(op).chain(started_block.into_iter().flat_map(|block| body.args(block)).copied());
        let roots = values.map(|value| Param::Type(body.ty(value))).chain([body.attrs(op).into()]);
        let mut pending: Vec<Param> = roots.filter(|&root| self.visited.insert(root)).collect();
        while let Some(item) = pending.pop() {
            let parts = item.parts(cx);
            match item.as_type().map(|ty| (ty, ty.kind(cx))) {
                Some((ty, TypeKind::Int(width @ (0 | 65..), _))) => {
                    let why = if *width == 0 { "it has no bits" } else { "it is wider than 64 bits" };
                    let message = format!("no type of SPIR-V holds '{}', since {why}", cx.display(ty));
                    return Err(Unsupported::new(op, message));
                }
                Some((ty, TypeKind::Int(..))) => self.has_any |= odd_width(cx, ty).is_some(),
                Some((_, TypeKind::Dialect(_))) => {
                    self.in_memory.extend(parts.iter().filter_map(|part| part.as_type()).map(|ty| ty.element(cx)));
                }
                _ => {}
            }
            pending.extend(parts.into_iter().filter(|&part| self.visited.insert(part)));
        }
        Ok(())
    }
}

/// Chooses the new widths. An integer in memory keeps the size that it has there. Any other takes at least 32 bits,
/// which need no capability.
#[derive(Clone, Default)]
struct Widths {
    in_memory: FxHashSet<Type>,
}

impl Widths {
    /// What an odd integer, or a vector of them, becomes.
    fn widen(&self, cx: &Context, ty: Type) -> Option<Type> {
        let element = ty.element(cx);
        let &TypeKind::Int(_, signedness) = element.kind(cx) else { return None };
        let least = if self.in_memory.contains(&element) { 8 } else { 32 };
        let width = odd_width(cx, element)?.next_power_of_two().max(least);
        Some(ty.with_element(cx, cx.ty(TypeKind::Int(width, signedness))))
    }

    fn converter(&self) -> TypeConverter {
        let widths = self.clone();
        TypeConverter::new(move |cx, ty| Ok(widths.widen(cx, ty).unwrap_or(ty)))
    }

    fn replacer<'a>(&self, cx: &'a Context) -> TypeReplacer<'a> {
        let widths = self.clone();
        TypeReplacer::new(cx, move |ty| widths.widen(cx, ty).or_else(|| spirula_spirv::with_plain_numbers(cx, ty)))
            .constants(|constant, ty| extend_with_zeros(cx, constant, ty))
    }
}

fn extend_with_zeros(cx: &Context, constant: Attr, ty: Type) -> Attr {
    let Some(width) = ty.element(cx).int_width(cx) else { return constant };
    match constant.kind(cx) {
        AttrKind::Int(number, _) => cx.attr(AttrKind::Int(number.resize(width, Sign::Unsigned), ty)),
        AttrKind::Dense(old, bytes) if let Some(old_width) = odd_width(cx, *old) => {
            let mut widened = Vec::new();
            for lane in bytes.chunks(old_width.div_ceil(8) as usize) {
                Int::from_le_bytes(old_width, lane).resize(width, Sign::Unsigned).write_le_bytes(&mut widened);
            }
            cx.attr(AttrKind::Dense(ty, widened.into()))
        }
        _ => constant,
    }
}

/// Whether an op is an `OpSpecConstantOp` that gives or takes an odd integer. No mask can be put on such a one.
fn is_odd_spec_constant_op(module: &Body, op: OpId, widening: &TypeReplacer) -> bool {
    if module.kind(op) != SPEC_CONSTANT_OP {
        return false;
    }
    let cx = module.cx();
    let arguments = module.attr(op, keys::ARGUMENTS).and_then(|arguments| arguments.as_array(cx)).unwrap_or_default();
    let named = arguments.iter().filter_map(|argument| module.symbol(argument.as_symbol(cx)?));
    named.chain([op]).any(|global| widening.attr(module.attrs(global)) != module.attrs(global))
}
