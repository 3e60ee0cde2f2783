//! Gives one member of a struct or array as a value, by following the aggregate back to where that member came from.

use rustc_hash::FxHashMap;
use spirula::{Attr, Edge, NewOp, OpId, Point, Rewriter, Type, Value, View};
use spirula_spirv::{Decoration, attrs, build, can_merge, constant, keys, literals, ops, types};

use super::aggregates::is_bare;
use super::{Memory, Sharing};

/// The address of one member of what a load or store accesses.
pub(super) fn member_address(rw: &mut Rewriter, access: OpId, index: u32) -> Value {
    let index = build::int(rw, Type::I32, index.into());
    build::access_chain(rw, rw.operand(access, 0), &[index])
}

/// Where one member of an aggregate comes from.
pub(super) enum Origin {
    Constant(Attr),
    Part(Value),
    /// It is the same member of another aggregate.
    Same(Value),
    /// It takes an op or a block argument like the aggregate's own.
    Rebuilt,
}

/// `None` if it can only be extracted.
pub(super) fn origin(view: View, whole: Value, index: u32) -> Option<Origin> {
    let cx = view.cx();
    let ty = types::element(cx, view.ty(whole), index as usize)?;
    let Some(op) = view.defining_op(whole) else {
        let (block, _) = view.as_arg(whole)?;
        let is_phi = view.block_region(block) == Some(view.root()) && view.entry(view.root()) != Some(block);
        return (is_phi && can_merge(view, ty)).then_some(Origin::Rebuilt);
    };
    if Decoration::NonUniform.is_in(cx, view.attrs(op)) || view.attr(op, keys::FEEDS_INVARIANT).is_some() {
        return None;
    }
    match (view.kind(op), view.operands(op)) {
        (ops::UNDEF, _) => Some(Origin::Constant(constant::undef(cx))),
        (ops::CONSTANT, _) => {
            let part = constant::element(cx, view.attr(op, keys::VALUE)?, view.ty(whole), index as usize)?;
            part.as_symbol(cx).is_none().then_some(Origin::Constant(part))
        }
        (ops::COMPOSITE_CONSTRUCT, parts) => parts.get(index as usize).copied().map(Origin::Part),
        (ops::COPY_OBJECT | ops::MLIR_DECORATE, &[source]) => Some(Origin::Same(source)),
        (ops::COPY_LOGICAL, &[source]) if types::element(cx, view.ty(source), index as usize) == Some(ty) => {
            Some(Origin::Same(source))
        }
        (ops::COMPOSITE_INSERT, &[part, source]) => match Vec::from_iter(literals(&view, op, "indices"))[..] {
            [only] if only == index => Some(Origin::Part(part)),
            [first, ..] if first == index => Some(Origin::Rebuilt),
            _ => Some(Origin::Same(source)),
        },
        (ops::COPY_LOGICAL | ops::SELECT, _) => Some(Origin::Rebuilt),
        // Whether a descriptor is picked uniformly is said of the address, which a new one would have to repeat.
        (ops::LOAD, &[address]) => {
            let is_marked =
                view.defining_op(address).is_some_and(|op| Decoration::NonUniform.is_in(cx, view.attrs(op)));
            let is_typed = build::pointee(&view, address).is_some();
            // A volatile load stays even if it is not used.
            let is_volatile = || Memory::default().root_of_access(view, op).sharing == Sharing::Volatile;
            (is_bare(&view, op) && is_typed && !is_marked && !is_volatile()).then_some(Origin::Rebuilt)
        }
        _ => None,
    }
}

/// What is yet to be given a member of an aggregate.
enum Hole {
    Operand(OpId, usize),
    Argument(Edge, usize),
}

/// Builds members on demand. A new op first holds the whole aggregate, so that cycles end and nothing recurses.
#[derive(Default)]
pub(super) struct Members {
    known: FxHashMap<(Value, u32), Value>,
    holes: Vec<(Hole, Value, u32)>,
}

impl Members {
    pub(super) fn get(&mut self, rw: &mut Rewriter, whole: Value, index: u32) -> Value {
        let mut passed = Vec::new();
        let mut current = whole;
        let member = loop {
            if let Some(&known) = self.known.get(&(current, index)) {
                break known;
            }
            passed.push(current);
            let ty = types::element(rw.cx(), rw.ty(current), index as usize).expect("a used member is in range");
            match origin(rw.view(), current, index) {
                Some(Origin::Same(source)) => current = source,
                Some(Origin::Part(part)) => break part,
                Some(Origin::Constant(value)) if value == constant::undef(rw.cx()) => {
                    break build::undef_at_entry(rw, ty);
                }
                Some(Origin::Constant(value)) => break build::constant_at_entry(rw, ty, value),
                Some(Origin::Rebuilt) => break self.rebuild(rw, current, index, ty),
                None => {
                    let start = rw.defining_block(current).map(Point::Start);
                    let point = rw.defining_op(current).map(Point::After).or(start).expect("a value is in a block");
                    break build::extract(rw.at(point), current, index as usize);
                }
            }
        };
        self.known.extend(passed.into_iter().map(|value| ((value, index), member)));
        member
    }

    fn rebuild(&mut self, rw: &mut Rewriter, whole: Value, index: u32, ty: Type) -> Value {
        let Some(op) = rw.defining_op(whole) else {
            let (block, position) = rw.as_arg(whole).expect("a value is a result or an argument");
            let (loc, new_position) = (rw.value_loc(whole), rw.args(block).len());
            for edge in Vec::from_iter(rw.incoming(block)) {
                let passed = rw.edge_args(edge)[position];
                self.holes.push((Hole::Argument(edge, new_position), passed, index));
                rw.push_edge_arg(edge, passed);
            }
            return rw.add_arg(block, ty, loc);
        };
        if rw.kind(op) == ops::LOAD {
            let address = member_address(rw.before(op), op, index);
            return build::load(rw, address);
        }
        let path = Vec::from_iter(literals(rw, op, "indices"));
        let rest = path.get(1..).map(|rest| attrs::words(rw.cx(), rest));
        let new = NewOp::new(rw.kind(op)).attr("indices", rest).operands(rw.operands(op)).result(ty);
        let new = rw.before(op).build(new);
        // The first operand of a select or an insert is no aggregate of the web.
        for (position, &source) in
            rw.operands(op).iter().enumerate().skip(usize::from(rw.kind(op) != ops::COPY_LOGICAL))
        {
            self.holes.push((Hole::Operand(new, position), source, index));
        }
        rw.result(new, 0)
    }

    pub(super) fn finish(&mut self, rw: &mut Rewriter) {
        while let Some((hole, whole, index)) = self.holes.pop() {
            let member = self.get(rw, whole, index);
            match hole {
                Hole::Operand(op, position) => rw.set_operand(op, position, member),
                Hole::Argument(edge, position) => rw.set_edge_arg(edge, position, member),
            }
        }
    }
}
