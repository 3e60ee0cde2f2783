//! The syntax and the checks of `gpu.launch`, and the meaning of its region's arguments.

use spirula::text::{Argument, Parser, Printer};
use spirula::{Body, NewOp, OpId, OpKind, Result, Type, Value, View, ensure};

use crate::function::{WORKGROUP_COUNT, verify_attributions};
use crate::host::{parse_async, print_async};
use crate::{BLOCK_DIM, BLOCK_ID, CLUSTER_DIM, CLUSTER_ID, GRID_DIM, TERMINATOR, THREAD_ID};

/// What the first arguments of the region stand for, three to an op. The last two are there only with clusters.
const INDEX_OPS: [OpKind; 6] = [BLOCK_ID, THREAD_ID, GRID_DIM, BLOCK_DIM, CLUSTER_ID, CLUSTER_DIM];

/// Each level of the grid in the order of its operands: its keyword, and the first arguments of its ids and its sizes.
const LEVELS: [(&str, usize, usize); 3] = [("blocks", 0, 6), ("threads", 3, 9), ("clusters", 12, 15)];
/// The order in which the text has those levels.
const WRITTEN: [usize; 3] = [2, 0, 1];

/// The parts of a `gpu.launch`.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The number of workgroups and the size of each along x, y and z, and then the size of a cluster if it has one.
    pub sizes: &'a [Value],
    /// The region's arguments that hold ids and sizes, as [`Launch::index_ops`] describes them.
    pub indices: &'a [Value],
    /// The region's arguments that are workgroup memory.
    pub workgroup: &'a [Value],
    /// The region's arguments that are each invocation's own memory.
    pub private: &'a [Value],
}

impl<'a> Launch<'a> {
    /// The parts of an op, unless its region lacks some arguments.
    pub fn of(body: &'a Body, op: OpId) -> Option<Self> {
        let others = ["asyncDependencies", "dynamicSharedMemorySize"].map(|name| body.operand_group(op, name).len());
        let sizes = &body.operands(op)[others[0]..body.operands(op).len() - others[1]];
        let (indices, memory) = body.args(body.entry(body.regions(op)[0])?).split_at_checked(2 * sizes.len())?;
        let count = body.int_attr(op, WORKGROUP_COUNT).unwrap_or(0);
        let (workgroup, private) = memory.split_at_checked(count.try_into().ok()?)?;
        Some(Self { sizes, indices, workgroup, private })
    }

    /// For each of `indices`, the op that gives the same number in a kernel, and its dimension.
    pub fn index_ops(self) -> impl Iterator<Item = (OpKind, &'static str)> + use<> {
        INDEX_OPS.into_iter().flat_map(|kind| ["x", "y", "z"].map(|axis| (kind, axis))).take(self.indices.len())
    }
}

pub(crate) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let cx = p.cx();
    let (token, dependencies) = parse_async(p)?;
    let mut op = op.results(token.as_slice()).operand_group(&dependencies);
    let mut names = [None; 18];
    let mut sizes = [None; 9];
    for level in WRITTEN {
        let (keyword, first_id, first_size) = LEVELS[level];
        if keyword == "clusters" && !p.at(keyword) {
            continue;
        }
        p.expect(keyword)?;
        let start = p.pos();
        let ids = p.list("(", ")", Parser::operand)?;
        p.expect("in")?;
        let extents = p.list("(", ")", |p| Ok((p.operand()?, p.expect("=").and_then(|()| p.operand())?)))?;
        if ids.len() != 3 || extents.len() != 3 {
            return Err(p.error_at(start, format_args!("expected three ids and three sizes of {keyword}")));
        }
        for (axis, (id, (name, size))) in ids.into_iter().zip(extents).enumerate() {
            names[first_id + axis] = Some(id);
            names[first_size + axis] = Some(name);
            sizes[3 * level + axis] = Some(p.resolve(size, Type::INDEX)?);
        }
    }
    for size in sizes {
        op = op.operand_group(size.as_slice());
    }
    let shared = p.eat("dynamic_shared_memory_size").then(|| p.operand().and_then(|size| p.resolve(size, Type::I32)));
    op = op.operand_group(shared.transpose()?.as_slice());
    for key in ["module", "function"] {
        if p.eat(key) {
            p.expect("(")?;
            op = op.attr(key, p.attr()?);
            p.expect(")")?;
        }
    }

    let mut args: Vec<Argument> = names.into_iter().flatten().map(|name| Argument::new(name, Type::INDEX)).collect();
    for keyword in ["workgroup", "private"] {
        let buffers = if p.eat(keyword) { p.list("(", ")", Parser::argument)? } else { Vec::new() };
        op = op.attr(WORKGROUP_COUNT, (keyword == "workgroup").then(|| cx.int_attr(Type::I64, buffers.len() as i64)));
        args.extend(buffers);
    }
    Ok(op.region(p.region(&args)?).attrs(p.attr_dict()?))
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let launch = Launch::of(view.body(), op)?;
    if view.results(op).len() > 0 {
        print_async(p, view, op, 0);
    } else if !view.operand_group(op, "asyncDependencies").is_empty() {
        return None;
    }
    for level in WRITTEN {
        let (keyword, first_id, first_size) = LEVELS[level];
        let Some(sizes) = launch.sizes.get(3 * level..3 * level + 3) else { continue };
        p.text(" ").text(keyword).text("(").values(&launch.indices[first_id..][..3]).text(") in (");
        p.separated(launch.indices[first_size..].iter().zip(sizes), |p, (&name, &size)| {
            p.value(name).text(" = ").value(size);
        });
        p.text(")");
    }
    if let &[size] = view.operand_group(op, "dynamicSharedMemorySize") {
        p.text(" dynamic_shared_memory_size ").value(size);
    }
    for key in ["module", "function"] {
        if let Some(name) = view.attr(op, key) {
            p.text(" ").text(key).text("(").attr(name).text(")");
        }
    }
    for (keyword, buffers) in [(" workgroup(", launch.workgroup), (" private(", launch.private)] {
        if !buffers.is_empty() {
            p.text(keyword).separated(buffers, |p, &buffer| _ = p.typed_values(&view, &[buffer])).text(")");
        }
    }
    p.text(" ").region(view, view.regions(op)[0], false);
    p.attr_dict(view.attrs(op), &["module", "function", "operandSegmentSizes", WORKGROUP_COUNT]);
    Some(())
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let Some(launch) = Launch::of(view.body(), op) else {
        return Err(view.error(op, "unexpected number of region arguments"));
    };
    ensure!(view, op, launch.sizes.len().is_multiple_of(3), "cluster size must be all present");
    let has_indices = launch.indices.iter().all(|&index| view.ty(index) == Type::INDEX);
    ensure!(view, op, has_indices, "expected the region's ids and sizes to be of type 'index'");
    verify_attributions(view, op, &view, [launch.workgroup, launch.private])?;
    for last in view.blocks(view.regions(op)[0]).filter_map(|block| view.last_op(block)) {
        let is_proper = view.kind(last) == TERMINATOR || !view.edges(last).is_empty();
        ensure!(view, last, is_proper, "expected 'gpu.terminator' or a terminator with successors");
    }
    Ok(())
}
