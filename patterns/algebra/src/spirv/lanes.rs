//! Regroups a tree of inserts, shuffles and constructs as the one op, or none, that gives the same vector.

use smallvec::SmallVec;
use spirula::{Attr, Body, Match, NewOp, OpId, Pattern, Rewriter, Type, TypeKind, Value};
use spirula_spirv::{Decoration, attrs, build, can_merge, cfg, constant, keys, literals, ops};

/// How many ops a lane is followed through.
const DEPTH: usize = 8;
const MAX_LANES: usize = 16;

/// Where one lane comes from.
#[derive(Clone, Copy, PartialEq)]
enum Lane {
    Undefined,
    Constant(Attr),
    Scalar(Value),
    Of(Value, u32),
}

/// A lane, and the scalar that holds it if one was passed on the way.
type Traced = (Lane, Option<Value>);

pub(super) fn patterns() -> [Pattern; 3] {
    [
        ("regroup_insert", ops::COMPOSITE_INSERT),
        ("regroup_shuffle", ops::VECTOR_SHUFFLE),
        ("regroup_construct", ops::COMPOSITE_CONSTRUCT),
    ]
    .map(|(name, root)| Pattern::new(name, root, regroup))
}

fn size(body: &Body, value: Value) -> Option<u32> {
    let TypeKind::Vector { shape, .. } = body.ty(value).kind(body.cx()) else { return None };
    Some(shape[0] as u32).filter(|&size| shape.len() == 1 && size as usize <= MAX_LANES)
}

fn is_non_uniform(body: &Body, op: OpId) -> bool {
    Decoration::NonUniform.is_in(body.cx(), body.attrs(op))
}

/// One step back from a lane of a vector, or from a scalar.
fn step(body: &Body, lane: Lane) -> Option<Lane> {
    let (value, index) = match lane {
        Lane::Scalar(value) => (value, None),
        Lane::Of(value, index) => (value, Some(index)),
        Lane::Undefined | Lane::Constant(_) => return None,
    };
    let op = body.defining_op(value).filter(|&op| !is_non_uniform(body, op))?;
    let among = |parts: &[Value], mut index: u32| {
        parts.iter().find_map(|&part| match size(body, part) {
            None if index == 0 => Some(Lane::Scalar(part)),
            Some(size) if index < size => Some(Lane::Of(part, index)),
            size => {
                index -= size.unwrap_or(1);
                None
            }
        })
    };
    match (body.kind(op), index, body.operands(op)) {
        (ops::UNDEF, ..) => Some(Lane::Undefined),
        (ops::CONSTANT, ..) => {
            let whole = body.attr(op, keys::VALUE)?;
            let part = index
                .map_or(Some(whole), |index| constant::element(body.cx(), whole, body.ty(value), index as usize))?;
            (part.ty(body.cx()) == Some(body.ty(value).element(body.cx()))).then_some(Lane::Constant(part))
        }
        (ops::COMPOSITE_EXTRACT, None, &[whole]) => {
            size(body, whole).and(Some(Lane::Of(whole, literals(body, op, "indices").next()?)))
        }
        (ops::COMPOSITE_INSERT, Some(index), &[part, whole]) => {
            Some(if literals(body, op, "indices").next()? == index {
                Lane::Scalar(part)
            } else {
                Lane::Of(whole, index)
            })
        }
        (ops::COMPOSITE_CONSTRUCT, Some(index), parts) => among(parts, index),
        (ops::VECTOR_SHUFFLE, Some(index), parts) if parts.iter().all(|&part| size(body, part).is_some()) => {
            match literals(body, op, "components").nth(index as usize)? {
                u32::MAX => Some(Lane::Undefined),
                pick => among(parts, pick),
            }
        }
        _ => None,
    }
}

fn trace(body: &Body, vector: Value, index: u32, depth: usize) -> Traced {
    let path = std::iter::successors(Some(Lane::Of(vector, index)), |&lane| step(body, lane)).take(depth + 1);
    path.fold((Lane::Undefined, None), |(_, scalar), lane| {
        (lane, if let Lane::Scalar(value) = lane { Some(value) } else { scalar })
    })
}

/// What a vector can be made as.
enum Form {
    Same(Value),
    Constant(Attr),
    /// Of one or two vectors, or of one and the constant.
    Shuffle([Value; 2], Option<Attr>, SmallVec<[u32; 4]>),
    /// Of values, or constant or undefined scalars.
    Construct(SmallVec<[Lane; 4]>),
}

fn regroup(rw: &mut Rewriter, op: OpId) -> Match {
    let result = rw.result(op, 0);
    let ty = rw.ty(rw.result(op, 0));
    let count = size(rw, result).filter(|_| !is_non_uniform(rw, op)).ok_or("it gives no plain vector")?;
    let form = [DEPTH, 2].into_iter().find_map(|depth| {
        let lanes: SmallVec<[Traced; 4]> = (0..count).map(|index| trace(rw, result, index, depth)).collect();
        as_shuffle(rw, &lanes, ty).into_iter().chain(as_construct(rw, &lanes)).find(|form| is_better(rw, op, form))
    });
    let form = form.filter(|_| can_merge(rw.view(), ty)).ok_or("no form is simpler")?;
    let cx = rw.cx();
    let new = match form {
        Form::Same(value) => {
            rw.replace(op, &[value]);
            return Ok(());
        }
        Form::Constant(value) => NewOp::new(ops::CONSTANT).attr(keys::VALUE, value),
        Form::Shuffle([first, second], constant, picks) => {
            let second = constant.map_or(second, |value| build::constant_at_entry(rw, ty, value));
            like(rw, op, ops::VECTOR_SHUFFLE).attr("components", attrs::words(cx, &picks)).operands(&[first, second])
        }
        Form::Construct(parts) => {
            let part = |lane| match lane {
                Lane::Scalar(value) | Lane::Of(value, _) => value,
                Lane::Constant(value) => build::constant_at_entry(rw, ty.element(cx), value),
                Lane::Undefined => build::undef_at_entry(rw, ty.element(cx)),
            };
            let parts: SmallVec<[Value; 4]> = parts.into_iter().map(part).collect();
            like(rw, op, ops::COMPOSITE_CONSTRUCT).operands(&parts)
        }
    };
    let value = rw.value(new.result(ty));
    rw.replace(op, &[value]);
    Ok(())
}

/// An op that takes the place of `old`, with its precision, name and line.
fn like(body: &Body, old: OpId, kind: spirula::OpKind) -> NewOp {
    let kept = [Decoration::RelaxedPrecision.key(), keys::NAME, keys::LINE];
    kept.into_iter().fold(NewOp::new(kind), |new, key| new.attr(key, body.attr(old, key)))
}

fn as_shuffle(body: &Body, lanes: &[Traced], ty: Type) -> Option<Form> {
    let mut sources = SmallVec::<[Value; 4]>::new();
    let mut filler = None;
    for &(lane, _) in lanes {
        match lane {
            Lane::Of(vector, _) if !sources.contains(&vector) => sources.push(vector),
            Lane::Constant(value) => filler = Some(value),
            Lane::Scalar(_) => return None,
            _ => {}
        }
    }
    let constant = filler.map(|filler| {
        let values = lanes.iter().map(|&(lane, _)| if let Lane::Constant(value) = lane { value } else { filler });
        constant::composite(body.cx(), ty, &values.collect::<SmallVec<[Attr; 4]>>())
    });
    let (first, second) = match (&sources[..], constant) {
        ([], constant) => return constant.map(Form::Constant),
        (&[only], _) => (only, only),
        (&[first, second], None) => (first, second),
        _ => return None,
    };
    let offset = size(body, first)?;
    let pick = |(&(lane, _), place): (&Traced, u32)| match lane {
        Lane::Of(vector, index) => index + if vector == first { 0 } else { offset },
        Lane::Constant(_) => offset + place,
        _ => place.min(offset - 1),
    };
    let picks: SmallVec<[u32; 4]> = lanes.iter().zip(0..).map(pick).collect();
    let is_identity = body.ty(first) == ty && picks.iter().copied().eq(0..offset);
    Some(if is_identity { Form::Same(first) } else { Form::Shuffle([first, second], constant, picks) })
}

fn as_construct(body: &Body, mut lanes: &[Traced]) -> Option<Form> {
    let mut parts = SmallVec::new();
    while let Some(&(lane, scalar)) = lanes.first() {
        let is_whole = |vector, size: u32| {
            lanes.iter().map(|lane| lane.0).take(size as usize).eq((0..size).map(|index| Lane::Of(vector, index)))
        };
        let (part, taken) = match lane {
            Lane::Of(vector, _) => match size(body, vector) {
                Some(size) if is_whole(vector, size) => (lane, size as usize),
                _ => (Lane::Scalar(scalar?), 1),
            },
            _ => (lane, 1),
        };
        parts.push(part);
        lanes = &lanes[taken..];
    }
    (parts.len() > 1).then_some(Form::Construct(parts))
}

/// Whether the form does without a value that the op needs. Each change so brings the
/// op nearer to the sources of its lanes, which is why regrouping ends.
fn is_better(body: &Body, op: OpId, form: &Form) -> bool {
    let needs = |value: Value| match form {
        Form::Same(_) | Form::Constant(_) => false,
        Form::Shuffle(sources, ..) => sources.contains(&value),
        Form::Construct(parts) => {
            parts.iter().any(|&part| matches!(part, Lane::Scalar(used) | Lane::Of(used, _) if used == value))
        }
    };
    let is_spared =
        |&value: &Value| !needs(value) && body.defining_op(value).is_none_or(|def| !cfg::is_global(body, def));
    matches!(form, Form::Same(_) | Form::Constant(_)) || body.operands(op).iter().any(is_spared)
}
