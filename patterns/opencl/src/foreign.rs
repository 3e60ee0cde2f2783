//! Refuses the types that no OpenCL kernel has, so that the later steps need not think of them.

use rustc_hash::FxHashSet;
use spirula::{Body, Context, OpId, Result, Signedness, Type, TypeKind};
use spirula_spirv::{StructType, keys};

/// OpenCL has 16, but a cast of a vector to bytes may have more.
const MAX_LANES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Source,
    /// Some steps may have run, and `signed-images` brings in `si32`.
    Lowered,
}

/// Looks at the values of every function, and at the types of the module's ops.
pub(crate) fn refuse_types(module: &Body, stage: Stage) -> Result<()> {
    let cx = module.cx();
    let mut seen = FxHashSet::default();
    let mut check = |body: &Body, op: OpId, ty: Type| match foreign_part(cx, ty, stage, &mut seen) {
        Some(part) => Err(body.error(op, format_args!("uses the type '{}', which OpenCL lacks", cx.display(part)))),
        None => Ok(()),
    };
    for op in module.walk() {
        let mut stated =
            [keys::TYPE, keys::FUNCTION_TYPE].into_iter().filter_map(|key| module.attr(op, key)?.as_type(cx));
        stated.try_for_each(|ty| check(module, op, ty))?;
        let Some(body) = module.inner(op) else { continue };
        for op in body.walk() {
            body.inputs(op).chain(body.results(op)).try_for_each(|value| check(body, op, body.ty(value)))?;
        }
    }
    Ok(())
}

fn foreign_part(cx: &Context, ty: Type, stage: Stage, seen: &mut FxHashSet<Type>) -> Option<Type> {
    let mut pending = if seen.contains(&ty) { return None } else { vec![ty] };
    while let Some(ty) = pending.pop() {
        match ty.kind(cx) {
            _ if !seen.insert(ty) || matches!(ty, Type::NONE | Type::F16 | Type::F32 | Type::F64) => {}
            TypeKind::Int(1.., Signedness::Signless) => {}
            TypeKind::Int(32, Signedness::Signed) if stage == Stage::Lowered => {}
            TypeKind::Vector { shape, scalable, element } if **scalable == [false] && shape[0] <= MAX_LANES as i64 => {
                pending.push(*element);
            }
            TypeKind::Function(inputs, results) => pending.extend(inputs.iter().chain(results)),
            TypeKind::Dialect(parametric) => match StructType::of(cx, ty) {
                Some(structure) => pending.extend(structure.members().map(|member| member.ty)),
                None => pending.extend(parametric.params().iter().filter_map(|param| param.as_type())),
            },
            _ => return Some(ty),
        }
    }
    None
}
