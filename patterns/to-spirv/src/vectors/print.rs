//! `vector.print` as a `gpu.printf`.

use spirula::{Match, NewOp, OpId, Rewriter, Signedness, Type, TypeKind};
use spirula_gpu as gpu;
use spirula_vector as vector;

use super::check_types;
use crate::build::Build;
use crate::features::Features;

pub(super) fn print(rw: &mut Rewriter, op: OpId, features: Features) -> Match {
    check_types(rw, op, features)?;
    let (cx, source) = (rw.cx(), rw.operands(op).first().copied());
    let pieces = vector::printed_text(rw.view(), op).ok_or("it has too many lanes")?;
    let conversion = match source.map_or(Type::I1, |source| rw.ty(source).element(cx)).kind(cx) {
        TypeKind::Float(_) => "%g",
        TypeKind::Index | TypeKind::Int(_, Signedness::Unsigned) => "%u",
        _ => "%d",
    };
    let format = Vec::from_iter(pieces.iter().map(|piece| piece.replace('%', "%%"))).join(conversion);
    let lanes = source.map_or(Vec::new(), |source| rw.split_lanes(source));
    rw.build(NewOp::new(gpu::PRINTF).operands(&lanes).attr("format", cx.string_attr(&format)));
    rw.erase(op);
    Ok(())
}
