//! Reads the custom syntax of each op.

use spirula::eval::Datum;
use spirula::num::Int;
use spirula::shape::Index;
use spirula::text::{Argument, Parser};
use spirula::{AffineExpr, AffineMap, Attr, AttrKind, DYNAMIC, NewOp, OpKind, Result, Type, Value};
use spirula_memref::{ATOMIC_KINDS, parse_prefetch_hints};

use crate::applied::layout;
use crate::loops::groups_type;
use crate::{Applied, STORE, VECTOR_LOAD, VECTOR_STORE};

fn index(p: &mut Parser) -> Result<Value> {
    let operand = p.operand()?;
    p.resolve(operand, Type::INDEX)
}

/// `(%d0, %d1)[%s0]`, for the inputs of `map`.
fn inputs(p: &mut Parser, map: &AffineMap) -> Result<Vec<Value>> {
    let start = p.pos();
    let dims = p.list("(", ")", index)?;
    let symbols = if p.at("[") { p.list("[", "]", index)? } else { Vec::new() };
    for (given, wanted, what) in [(dims.len(), map.dims, "dim"), (symbols.len(), map.symbols, "symbol")] {
        if given != wanted as usize {
            return Err(p.error_at(start, format_args!("{what} operand count and affine map {what} count must match")));
        }
    }
    Ok([dims, symbols].concat())
}

/// `#map(%d0)[%s0]`. The attribute is a set if `is_set`.
fn applied_attr(p: &mut Parser, is_set: bool) -> Result<(Attr, Vec<Value>)> {
    let (start, attr) = (p.pos(), p.attr()?);
    match attr.kind(p.cx()) {
        AttrKind::AffineMap(map) if !is_set => Ok((attr, inputs(p, map)?)),
        AttrKind::IntegerSet(map, _) if is_set => Ok((attr, inputs(p, map)?)),
        _ => Err(p.error_at(start, if is_set { "expected an integer set" } else { "expected an affine map" })),
    }
}

pub(crate) fn of_map(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (map, operands) = applied_attr(p, false)?;
    Ok(op.operands(&operands).attrs(p.attr_dict()?).attr("map", map).result(Type::INDEX))
}

/// `(%n, 4) {attributes} : types`
fn basis_and_types(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let start = p.pos();
    let basis =
        p.list("(", ")", |p| if p.at("%") { index(p).map(Index::Dynamic) } else { p.integer().map(Index::Static) })?;
    if basis.contains(&Index::Static(DYNAMIC)) {
        return Err(p.error_at(start, "a size is out of range"));
    }
    let op = op.index_list(p.cx(), "static_basis", &basis).attrs(p.attr_dict()?);
    p.expect(":")?;
    Ok(op.results(&p.types()?))
}

pub(crate) fn delinearize(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let op = op.operand_group(&[index(p)?]);
    p.expect("into")?;
    basis_and_types(p, op)
}

pub(crate) fn linearize(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let op = op.attr("disjoint", p.eat("disjoint").then_some(Attr::UNIT)).operand_group(&p.list("[", "]", index)?);
    p.expect("by")?;
    basis_and_types(p, op)
}

/// A number, a symbol, or a map that has `prefix` before it if it has several results.
fn bound(p: &mut Parser, prefix: &str) -> Result<(Attr, Vec<Value>)> {
    let (cx, start, has_prefix) = (p.cx(), p.pos(), p.eat(prefix));
    if p.at("%") {
        return Ok((cx.map_attr(AffineMap::new(0, 1, [AffineExpr::Symbol(0)])), vec![index(p)?]));
    }
    if p.at_integer() || p.at("-") {
        return Ok((cx.map_attr(AffineMap::constant(p.integer()?)), Vec::new()));
    }
    let (attr, operands) = applied_attr(p, false)?;
    if !has_prefix && attr.as_map(cx).is_some_and(|map| map.results.len() > 1) {
        return Err(
            p.error_at(start, format_args!("loop bound affine map with multiple results requires '{prefix}' prefix"))
        );
    }
    Ok((attr, operands))
}

pub(crate) fn for_loop(p: &mut Parser, mut op: NewOp) -> Result<NewOp> {
    let mut args = vec![p.argument_of_type(Type::INDEX)?];
    for (token, prefix, name) in [("=", "max", "lowerBoundMap"), ("to", "min", "upperBoundMap")] {
        p.expect(token)?;
        let (map, operands) = bound(p, prefix)?;
        op = op.attr(name, map).operand_group(&operands);
    }
    let step = if p.eat("step") { p.integer()? } else { 1 };
    let (mut names, mut inits, mut types) = (Vec::new(), Vec::new(), Vec::new());
    if p.eat("iter_args") {
        let pairs = p.list("(", ")", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))?;
        (names, inits) = pairs.into_iter().unzip();
        types = p.arrow_types()?;
    }
    if names.len() != types.len() {
        return Err(p.error("mismatch between the number of loop-carried values and results"));
    }
    args.extend(names.into_iter().zip(&types).map(|(name, &ty)| Argument::new(name, ty)));
    let op = op.operand_group(&p.resolve_all(&inits, &types)?).attr("step", p.cx().int_attr(Type::INDEX, step));
    Ok(op.results(&types).region(p.region(&args)?).attrs(p.attr_dict()?))
}

pub(crate) fn branch(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (set, operands) = applied_attr(p, true)?;
    let op = op.operands(&operands).attr("condition", set).results(&p.arrow_types()?).region(p.region(&[])?);
    let otherwise = if p.eat("else") { p.region(&[])? } else { p.empty_region() };
    Ok(op.region(otherwise).attrs(p.attr_dict()?))
}

/// `(%i, prefix(%j, 4))`
fn parallel_bounds(
    p: &mut Parser,
    op: NewOp,
    prefix: &str,
    [map_name, groups_name]: [&'static str; 2],
) -> Result<NewOp> {
    let cx = p.cx();
    let groups = p.list("(", ")", |p| {
        let (map, operands) = if p.eat(prefix) { p.affine_values("(", ")")? } else { p.affine_value()? };
        Ok(Applied { map, operands })
    })?;
    let sizes = groups.iter().map(|group| Datum::Int(Int::new(32, group.map.results.len() as i64)));
    let sizes = Datum::list(sizes.collect()).to_attr(cx, groups_type(cx, groups.len()));
    let Applied { map, operands } = Applied::join(&groups);
    Ok(op.operands(&operands).attr(map_name, cx.map_attr(map)).attr(groups_name, sizes))
}

pub(crate) fn parallel(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let cx = p.cx();
    let args = p.list("(", ")", |p| p.argument_of_type(Type::INDEX))?;
    p.expect("=")?;
    let op = parallel_bounds(p, op, "max", ["lowerBoundsMap", "lowerBoundsGroups"])?;
    p.expect("to")?;
    let op = parallel_bounds(p, op, "min", ["upperBoundsMap", "upperBoundsGroups"])?;
    let step = |p: &mut Parser| {
        let start = p.pos();
        p.affine_value()?.0.as_constant().ok_or_else(|| p.error_at(start, "steps must be constant integers"))
    };
    let steps = if p.eat("step") { p.list("(", ")", step)? } else { vec![1; args.len()] };
    let kind = |p: &mut Parser| {
        let (start, keyword) = (p.pos(), p.string()?);
        ATOMIC_KINDS
            .value(&keyword)
            .ok_or_else(|| p.error_at(start, format_args!("invalid reduction value: \"{keyword}\"")))
    };
    let kinds = if p.eat("reduce") { p.list("(", ")", kind)? } else { Vec::new() };
    let array =
        |numbers: Vec<i64>| cx.array_attr(&Vec::from_iter(numbers.into_iter().map(|n| cx.int_attr(Type::I64, n))));
    let op = op.attr("steps", array(steps)).attr("reductions", array(kinds));
    Ok(op.results(&p.arrow_types()?).region(p.region(&args)?).attrs(p.attr_dict()?))
}

/// A load or a store, of an element or of a vector.
pub(crate) fn access(p: &mut Parser, mut op: NewOp, kind: OpKind) -> Result<NewOp> {
    let cx = p.cx();
    let stored = matches!(kind, STORE | VECTOR_STORE).then(|| p.operand()).transpose()?;
    if stored.is_some() {
        p.expect(",")?;
    }
    let (memref, (map, indices), attrs) = (p.operand()?, p.affine_values("[", "]")?, p.attr_dict()?);
    let (start, ty) = (p.pos(), p.colon_type()?);
    if !ty.is_memref(cx) {
        return Err(p.error_at(start, "expected a memref type"));
    }
    let is_vector = matches!(kind, VECTOR_LOAD | VECTOR_STORE);
    let accessed = if is_vector { p.expect(",").and_then(|()| p.ty())? } else { ty.element(cx) };
    op = match stored {
        Some(value) => op.operands(&[p.resolve(value, accessed)?]),
        None => op.result(accessed),
    };
    Ok(op.operands(&[p.resolve(memref, ty)?]).operands(&indices).attrs(attrs).attr("map", cx.map_attr(map)))
}

pub(crate) fn prefetch(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (memref, (map, indices)) = (p.operand()?, p.affine_values("[", "]")?);
    let (op, ty) = (parse_prefetch_hints(p, op)?, p.ty()?);
    Ok(op.operands(&[p.resolve(memref, ty)?]).operands(&indices).attr("map", p.cx().map_attr(map)))
}

/// A place for each map of the op, then the counts, then the types of the memrefs.
pub(crate) fn dma(p: &mut Parser, mut op: NewOp, kind: OpKind) -> Result<NewOp> {
    let mut places = Vec::new();
    for &(_, name) in layout(kind) {
        let (memref, (map, indices)) = (p.operand()?, p.affine_values("[", "]")?);
        op = op.attr(name, p.cx().map_attr(map));
        places.push((memref, indices));
        p.expect(",")?;
    }
    let mut counts = Vec::new();
    p.separated(|p| index(p).map(|count| counts.push(count)))?;
    for (position, (memref, indices)) in places.into_iter().enumerate() {
        p.expect(if position == 0 { ":" } else { "," })?;
        let ty = p.ty()?;
        op = op.operands(&[p.resolve(memref, ty)?]).operands(&indices);
    }
    Ok(op.operands(&counts))
}
