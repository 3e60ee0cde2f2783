//! `--convert-linalg-to-loops` and `--convert-linalg-to-parallel-loops`: structured ops on memrefs as loops of `scf`.

use spirula::shape::Index;
use spirula::{AffineMap, Match, NewOp, OpId, Pass, PassDef, Point, Rewriter, Type, Value};
use spirula_affine::build::{apply, value};
use spirula_linalg::IteratorKind;
use spirula_memref::build::{load, store};
use spirula_scf as scf;

use crate::edit::{replace_indices, structured};
use crate::extents::{extents, is_memref, require_dialects, structured_ops};

pub(crate) fn definitions() -> [PassDef; 2] {
    let define = |name: &'static str, summary, is_parallel| {
        PassDef::new(name, summary, move |cx, _| {
            require_dialects(cx, name, &["affine", "arith", "memref", "scf"])?;
            Ok(Pass::on_bodies(name, move |rw| {
                // An op on tensors stays, as in MLIR.
                structured_ops(rw).into_iter().for_each(|op| _ = lower(rw, op, is_parallel));
                Ok(())
            }))
        })
    };
    [
        define("convert-linalg-to-loops", "Turns structured ops on memrefs into scf.for", false),
        define(
            "convert-linalg-to-parallel-loops",
            "Turns structured ops on memrefs into scf.parallel, and reductions into scf.for",
            true,
        ),
    ]
}

/// Replaces a structured op on memrefs by a nest of `scf.for`.
pub fn to_loops(rw: &mut Rewriter, op: OpId) -> Match {
    lower(rw, op, false)
}

/// Like [`to_loops`], but each run of parallel loops is one `scf.parallel`.
pub fn to_parallel_loops(rw: &mut Rewriter, op: OpId) -> Match {
    lower(rw, op, true)
}

fn lower(rw: &mut Rewriter, op: OpId, is_parallel: bool) -> Match {
    let nest = structured(rw, op)?;
    if nest.operands().any(|operand| matches!(rw.ty(operand).kind(rw.cx()), spirula::TypeKind::Tensor { .. })) {
        return Err("the op works on tensors".into());
    }
    rw.before(op);
    let upper = Vec::from_iter(extents(rw, &nest).into_iter().map(|extent| value(rw, extent)));
    let mut point = Vec::new();
    if !upper.is_empty() {
        let [zero, one] = [0, 1].map(|number| value(rw, Index::Static(number)));
        let is_grid = |kind: &IteratorKind| is_parallel && *kind == IteratorKind::Parallel;
        for run in nest.iterators.chunk_by(|a, b| is_grid(a) && is_grid(b)) {
            let upper = &upper[point.len()..][..run.len()];
            point.extend(open_loop(rw, is_grid(&run[0]), zero, upper, one));
        }
    }
    let indices = Vec::from_iter(nest.maps.iter().map(|map| indices(rw, map, &point)));
    let mut elements = Vec::new();
    for (position, operand) in nest.operands().enumerate() {
        let is_loaded = is_memref(rw, operand) && nest.reads(rw, position);
        elements.push(if is_loaded { load(rw, operand, &indices[position]) } else { operand });
    }
    let (end, at) =
        (rw.last_op(nest.block).expect("the body has a terminator"), rw.point().expect("the rewriter has a point"));
    replace_indices(rw, nest.block, |_, dim| point[dim].into());
    rw.inline_block(nest.block, at, &elements);
    rw.at(Point::Before(end));
    for (position, &init) in nest.inits.iter().enumerate() {
        let element = rw.operand(end, position);
        store(rw, element, init, &indices[nest.inputs.len() + position]);
    }
    rw.erase(end);
    rw.erase(op);
    Ok(())
}

/// Builds a loop from `zero` to `upper`, moves the point into it, and gives its indices.
fn open_loop(rw: &mut Rewriter, is_grid: bool, zero: Value, upper: &[Value], one: Value) -> Vec<Value> {
    let region = rw.new_region();
    let block = rw.append_block(region, &vec![Type::INDEX; upper.len()]);
    let (new, end) = if is_grid {
        let new = NewOp::new(scf::PARALLEL).operand_group(&vec![zero; upper.len()]).operand_group(upper);
        (new.operand_group(&vec![one; upper.len()]).operand_group(&[]), scf::REDUCE)
    } else {
        (NewOp::new(scf::FOR).operands(&[zero, upper[0], one]), scf::YIELD)
    };
    rw.build(new.region(region));
    let end = rw.at(Point::End(block)).build(NewOp::new(end));
    rw.at(Point::Before(end)).args(block).to_vec()
}

fn indices(rw: &mut Rewriter, map: &AffineMap, point: &[Value]) -> Vec<Value> {
    let operands = Vec::from_iter(point.iter().map(|&index| Index::from(index)));
    let index = |expr: &spirula::AffineExpr| match expr.as_dim() {
        Some(dim) => point[dim],
        None => {
            let index = apply(rw, &map.with_results([expr.clone()]), &operands);
            value(rw, index)
        }
    };
    map.results.iter().map(index).collect()
}
