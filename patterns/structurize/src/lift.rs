//! Turns the `cf` branches of a function into `scf` ops: structures each region's graph so that its constructs nest,
//! and then moves each block's ops into the construct that holds it. Each op moves once.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::{Int, Sign};
use spirula::{
    Attr, BlockId, Body, Edge, ErrorKind, NewOp, OpId, OpKind, Point, RegionId, Result, Rewriter, Signedness, Type,
    TypeKind, Value,
};
use spirula_arith::{self as arith, Predicate};
use {spirula_cf as cf, spirula_scf as scf, spirula_ub as ub};

use crate::plan::{ENTRY, Hints, Style};
use crate::reroute::{Region, Vocabulary, separate_switch_edges, terminator};

/// How deeply the new ops may nest, so that their text can be read back.
const MAX_DEPTH: usize = 900;

pub(crate) fn lift_function(rw: &mut Rewriter) -> Result<()> {
    if !rw.walk().any(|op| is_branch(rw.kind(op))) {
        return Ok(());
    }
    let is_scoped = |&op: &OpId| rw.def(op).interface::<spirula::interfaces::ScopedOperands>().is_some();
    let later_ops = rw.blocks(rw.root()).skip(1).flat_map(|block| rw.ops(block));
    if let Some(op) = later_ops.flat_map(|op| rw.walk_op(op)).find(is_scoped) {
        return Err(rw.error(op, "takes values that may not be valid for it inside a new region; lower it first"));
    }
    let switches: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == cf::SWITCH).collect();
    for switch in switches {
        drop_repeated_cases(rw, switch);
    }
    rw.erase_unreachable_blocks();
    let nested = rw.walk().flat_map(|op| rw.regions(op)).copied();
    let regions: Vec<RegionId> = std::iter::once(rw.root()).chain(nested).collect();
    for region in regions.into_iter().rev() {
        let is_cf = |block| rw.terminator(block).is_some_and(|op| is_branch(rw.kind(op)));
        if rw.blocks(region).any(is_cf) {
            lift_region(rw, region)?;
        }
    }
    Ok(())
}

fn is_branch(kind: OpKind) -> bool {
    matches!(kind, cf::BR | cf::COND_BR | cf::SWITCH)
}

fn lift_region(rw: &mut Rewriter, id: RegionId) -> Result<()> {
    rw.blocks(id).try_for_each(|block| check_liftable(rw, terminator(rw, block)))?;
    unite_exits(rw, id);
    separate_switch_edges::<Cf>(rw, id);
    let hints = |block, _: &_| Hints { multiway: rw.kind(terminator(rw, block)) == cf::SWITCH, ..Hints::default() };
    let mut region = Region::read(rw, id, hints);
    let order = region.structure::<Cf>(rw);
    let construct = |&node: &usize| {
        let about = &region.graph.nodes[node];
        let block = |node: usize| region.blocks[node];
        Some((block(node), Construct { merge: block(about.merge?), latch: about.latch.map(block) }))
    };
    let mut nester = Nester { constructs: order.iter().filter_map(construct).collect(), pending: Vec::new() };
    let entry = region.blocks[ENTRY];
    let outermost = Sequence { block: entry, merge: None, depth: 0 };
    let first = nester.step(rw, outermost, entry)?;
    nester.pending.extend(first.map(|jump| (outermost, jump)));
    while let Some((sequence, jump)) = nester.pending.pop() {
        nester.follow(rw, sequence, jump)?;
    }
    Ok(())
}

/// Of the cases of a switch that have one value, only the first is ever taken.
fn drop_repeated_cases(rw: &mut Rewriter, end: OpId) {
    let edges = rw.edges(end);
    let mut seen = FxHashSet::default();
    let cases = cf::case_values(rw, end).into_iter().zip(&edges[1..]);
    let (values, live): (Vec<Int>, Vec<Edge>) = cases.filter(|(value, _)| seen.insert(value.clone())).unzip();
    if live.len() + 1 < edges.len() {
        let with_edge = |new: NewOp, &edge: &Edge| new.edge(rw.target(edge), rw.edge_args(edge));
        let new = edges[..1].iter().chain(&live).fold(cf::new_switch(rw, rw.operand(end, 0), &values), with_edge);
        rw.before(end).build(new);
        rw.erase(end);
    }
}

fn check_liftable(body: &Body, end: OpId) -> Result<()> {
    let has_sign = |flag| !matches!(body.ty(flag).kind(body.cx()), TypeKind::Int(_, Signedness::Signless));
    let fault = match body.kind(end) {
        cf::SWITCH if has_sign(body.operand(end, 0)) => "has a signed or unsigned flag, which no `arith` op takes",
        kind if !is_branch(kind) && !body.edges(end).is_empty() => "branches in a way that only its own dialect knows",
        _ => return Ok(()),
    };
    Err(body.error(end, format_args!("{fault}, and so cannot be lifted to `scf`")))
}

/// Leads the blocks that end the region in the same way to one that does so for all.
fn unite_exits(rw: &mut Rewriter, region: RegionId) {
    let exits = rw.blocks(region).map(|block| terminator(rw, block));
    let exits: Vec<OpId> = exits.filter(|&op| rw.edges(op).is_empty() && rw.regions(op).is_empty()).collect();
    let mut shared = FxHashMap::<(OpKind, Attr, Vec<Type>), (OpId, Option<BlockId>)>::default();
    let jump_to = |rw: &mut Rewriter, op: OpId, block| {
        let jump = Cf::jump().edge(block, rw.operands(op));
        rw.before(op).build(jump);
    };
    for op in exits {
        let types: Vec<Type> = rw.operands(op).iter().map(|&operand| rw.ty(operand)).collect();
        let (first, block) = match shared.entry((rw.kind(op), rw.attrs(op), types.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert((op, None));
                continue;
            }
        };
        let block = *block.get_or_insert_with(|| {
            let block = rw.append_block(region, &types);
            jump_to(rw, *first, block);
            let arguments = rw.args(block).to_vec();
            rw.set_operands(*first, &arguments);
            rw.move_op(*first, Point::End(block));
            block
        });
        jump_to(rw, op, block);
        rw.erase(op);
    }
}

#[derive(Clone, Copy)]
struct Construct {
    merge: BlockId,
    latch: Option<BlockId>,
}

/// A block of an `scf` op that is being filled.
#[derive(Clone, Copy)]
struct Sequence {
    block: BlockId,
    /// It yields on the way to this block. Without one, it ends with the function or with the latch of a loop.
    merge: Option<BlockId>,
    depth: usize,
}

/// A block that control goes to, and its arguments.
type Jump = (BlockId, Vec<Value>);

fn jump_along(body: &Body, edge: Edge) -> Jump {
    (body.target(edge), body.edge_args(edge).to_vec())
}

struct Nester {
    /// By header.
    constructs: FxHashMap<BlockId, Construct>,
    pending: Vec<(Sequence, Jump)>,
}

impl Nester {
    /// Appends to `sequence` all that runs from `jump` on until it ends.
    fn follow(&mut self, rw: &mut Rewriter, sequence: Sequence, mut jump: Jump) -> Result<()> {
        while sequence.merge != Some(jump.0) {
            let (block, arguments) = jump;
            let next = match self.constructs.get(&block) {
                Some(&Construct { merge, latch: Some(latch) }) => {
                    Some(self.open_loop(rw, sequence, (block, arguments), [latch, merge])?)
                }
                _ => {
                    rw.inline_block(block, Point::End(sequence.block), &arguments);
                    self.step(rw, sequence, block)?
                }
            };
            let Some(next) = next else { return Ok(()) };
            jump = next;
        }
        rw.at(Point::End(sequence.block)).build(NewOp::new(scf::YIELD).operands(&jump.1));
        Ok(())
    }

    /// Replaces the branch of `source`, which now ends `sequence`. Gives where control goes after that.
    fn step(&mut self, rw: &mut Rewriter, sequence: Sequence, source: BlockId) -> Result<Option<Jump>> {
        let branch = terminator(rw, sequence.block);
        let jump = match (rw.kind(branch), self.constructs.get(&source).copied()) {
            (cf::BR, _) => jump_along(rw, rw.edges(branch)[0]),
            (_, Some(Construct { merge, .. })) => {
                let types = rw.types_of(rw.args(merge));
                let edges = rw.edges(branch).to_vec();
                let (mut new, arms) = match rw.kind(branch) {
                    cf::COND_BR => (NewOp::new(scf::IF).operands(rw.operands(branch)), edges),
                    _ => index_switch(rw.before(branch), branch),
                };
                for edge in arms {
                    let region = rw.new_region();
                    let block = rw.append_block(region, &[]);
                    let arm = inside(rw, branch, sequence, block, Some(merge))?;
                    self.pending.push((arm, jump_along(rw, edge)));
                    new = new.region(region);
                }
                let op = rw.before(branch).build(new.results(&types));
                (merge, rw.results(op).collect())
            }
            _ => return Ok(None),
        };
        rw.erase(branch);
        Ok(Some(jump))
    }

    /// Builds an `scf.while` whose first region will hold the whole loop. Gives the way out of it.
    fn open_loop(
        &mut self,
        rw: &mut Rewriter,
        sequence: Sequence,
        (header, initial): Jump,
        [latch, merge]: [BlockId; 2],
    ) -> Result<Jump> {
        let branch = terminator(rw, latch);
        let mut edges = [rw.edges(branch)[0], rw.edges(branch)[1]];
        let mut condition = rw.operand(branch, 0);
        rw.before(branch);
        if rw.target(edges[0]) != header {
            let always = arith::int_constant(rw, Type::I1, 1);
            condition = rw.emit(arith::XORI, &[condition, always], Type::I1);
            edges.reverse();
        }
        // The condition passes each value once, whether it is for the next iteration, for after the loop or for both.
        let mut passed = vec![condition];
        let mut places = FxHashMap::default();
        let [again, out] = edges.map(|edge| {
            let place = |&value: &Value| {
                *places.entry(value).or_insert_with(|| {
                    passed.push(value);
                    passed.len() - 2
                })
            };
            rw.edge_args(edge).iter().map(place).collect::<Vec<usize>>()
        });
        rw.build(NewOp::new(scf::CONDITION).operands(&passed));
        rw.erase(branch);

        let [before, after] = [rw.new_region(), rw.new_region()];
        let types = rw.types_of(&passed[1..]);
        let initial_types = rw.types_of(&initial);
        let (body, repeat) = (rw.append_block(before, &initial_types), rw.append_block(after, &types));
        let next: Vec<Value> = again.iter().map(|&place| rw.args(repeat)[place]).collect();
        rw.at(Point::End(repeat)).build(NewOp::new(scf::YIELD).operands(&next));
        let new = NewOp::new(scf::WHILE).operands(&initial).results(&types).region(before).region(after);
        let op = rw.at(Point::End(sequence.block)).build(new);
        self.constructs.remove(&header);
        self.pending.push((inside(rw, op, sequence, body, None)?, (header, rw.args(body).to_vec())));
        Ok((merge, out.iter().map(|&place| rw.result(op, place)).collect()))
    }
}

fn inside(body: &Body, op: OpId, outer: Sequence, block: BlockId, merge: Option<BlockId>) -> Result<Sequence> {
    if outer.depth == MAX_DEPTH {
        return Err(body
            .error(op, format_args!("would be nested in more than {MAX_DEPTH} `scf` ops"))
            .classify(ErrorKind::Limit));
    }
    Ok(Sequence { block, merge, depth: outer.depth + 1 })
}

/// The `scf.index_switch` for a `cf.switch`, and the edge for each of its regions. A region has one case value, so
/// where cases share a target, a switch before this one maps their values to that of the first.
fn index_switch(rw: &mut Rewriter, switch: OpId) -> (NewOp, Vec<Edge>) {
    let cx = rw.cx();
    let new = |selector, cases: Vec<i64>| {
        NewOp::new(scf::INDEX_SWITCH).operands(&[selector]).attr("cases", cx.int_array_attr(Type::I64, cases))
    };
    let (mut selector, values) = as_index(rw, switch);
    let (default, edges) = (rw.edges(switch)[0], rw.edges(switch)[1..].to_vec());
    let mut firsts = FxHashMap::default();
    let mut arms = vec![default];
    let mut cases = Vec::new();
    let mut aliases = Vec::new();
    for (edge, value) in edges.into_iter().zip(values).filter(|(edge, _)| rw.target(*edge) != rw.target(default)) {
        match *firsts.entry(rw.target(edge)).or_insert(value) {
            first if first == value => {
                arms.push(edge);
                cases.push(value);
            }
            first => aliases.push((value, first)),
        }
    }
    if !aliases.is_empty() {
        let mut mapping = new(selector, aliases.iter().map(|alias| alias.0).collect()).result(Type::INDEX);
        for first in std::iter::once(None).chain(aliases.iter().map(|alias| Some(alias.1))) {
            let region = rw.new_region();
            let block = rw.append_block(region, &[]);
            rw.at(Point::End(block));
            let mapped = first.map_or(selector, |first| arith::int_constant(rw, Type::INDEX, first));
            rw.build(NewOp::new(scf::YIELD).operands(&[mapped]));
            mapping = mapping.region(region);
        }
        selector = rw.before(switch).value(mapping);
    }
    (new(selector, cases), arms)
}

/// The flag of a `cf.switch` as an index, and the index for each case. An index may have as few as 32 bits, so a wider
/// flag becomes the number of its case.
fn as_index(rw: &mut Rewriter, switch: OpId) -> (Value, Vec<i64>) {
    let flag = rw.operand(switch, 0);
    let values = cf::case_values(rw, switch);
    let ty = rw.ty(flag);
    if ty.int_width(rw.cx()) <= Some(32) {
        let number = |value: &Int| value.resize(64, Sign::Unsigned).to_u128().map_or(0, |value| value as i64);
        return (rw.emit(arith::INDEX_CASTUI, &[flag], Type::INDEX), values.iter().map(number).collect());
    }
    let mut selector = arith::int_constant(rw, Type::INDEX, 0);
    let count = values.len() as i64;
    for (place, value) in values.into_iter().enumerate().rev() {
        let (kind, attrs) = arith::constant_op(rw.cx(), &value.into(), ty).expect("a case has the type of its flag");
        let value = rw.value(NewOp::new(kind).attrs(attrs).result(ty));
        let is_case = Predicate::Eq.build(rw, flag, value);
        let number = arith::int_constant(rw, Type::INDEX, place as i64 + 1);
        selector = rw.emit(arith::SELECT, &[is_case, number, selector], Type::INDEX);
    }
    (selector, (1..=count).collect())
}

struct Cf;

impl Vocabulary for Cf {
    const STYLE: Style = Style::Nested;
    const SWITCH: OpKind = cf::SWITCH;

    fn constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
        arith::int_constant(rw, ty, value)
    }

    fn undefined(rw: &mut Rewriter, ty: Type) -> Value {
        rw.emit(ub::POISON, &[], ty)
    }

    fn equal(rw: &mut Rewriter, a: Value, b: Value) -> Value {
        Predicate::Eq.build(rw, a, b)
    }

    fn or(rw: &mut Rewriter, a: Value, b: Value) -> Value {
        rw.emit(arith::ORI, &[a, b], Type::I1)
    }

    fn select(rw: &mut Rewriter, condition: Value, a: Value, b: Value) -> Value {
        rw.emit(arith::SELECT, &[condition, a, b], rw.ty(a))
    }

    fn unreachable() -> NewOp {
        NewOp::new(ub::UNREACHABLE)
    }

    fn jump() -> NewOp {
        NewOp::new(cf::BR)
    }

    fn fork(condition: Value) -> NewOp {
        NewOp::new(cf::COND_BR).operands(&[condition])
    }

    fn switch(body: &Body, selector: Value, literals: &[i64]) -> NewOp {
        cf::new_switch(
            body,
            selector,
            &literals.iter().map(|&literal| Int::from_u128(32, literal as u128)).collect::<Vec<_>>(),
        )
    }

    fn repeats(_: &Body, _: OpId) -> bool {
        false
    }
}
