//! Reads regions and their blocks.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::names::{Binding, ValueNames};
use super::{Argument, Operand, Parser};
use crate::text::stack;
use crate::{BlockId, Body, Context, NewOp, OpKind, Point, RegionId, Result, Rewriter, Traits, Value};

/// How deeply regions may nest, and of those the regions of isolated ops.
const MAX_REGION_DEPTH: usize = 1000;
const MAX_ISOLATED_DEPTH: usize = 64;

/// Larger tables are not used again, because clearing them would slow down each small function.
const MAX_SPARE_ROOM: usize = 8192;

/// The body that is being built, and the names that are visible in it.
pub(super) struct Scope<'a> {
    pub body: Body,
    pub values: ValueNames<'a>,
    /// The first use and the placeholder of each value that is not yet defined, by name and number.
    pub forward: FxHashMap<&'a str, BTreeMap<u32, (Operand<'a>, Value)>>,
    /// The blocks of the innermost region. One that is in no region is not yet defined.
    labels: FxHashMap<&'a str, BlockId>,
}

impl Scope<'_> {
    pub(super) fn new(cx: &Context) -> Self {
        Self {
            body: Body::new(cx),
            values: ValueNames::default(),
            forward: FxHashMap::default(),
            labels: FxHashMap::default(),
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads `{...}`, whose entry block has `args`. If there are none, that block may have a label and its own.
    pub fn region(&mut self, args: &[Argument<'a>]) -> Result<RegionId> {
        let region = self.empty_region();
        let (outer_labels, outer_values) = (std::mem::take(&mut self.scope.labels), self.scope.values.len());
        self.fill_region(region, args)?;
        self.scope.labels = outer_labels;
        self.scope.values.truncate(outer_values);
        Ok(region)
    }

    /// Reads a [region](Self::region) of one block. If that does not end with a terminator, it gets a `terminator` that
    /// takes the results of its last op.
    pub fn region_yielding_last(&mut self, terminator: OpKind) -> Result<RegionId> {
        let region = self.region(&[])?;
        let body = &mut self.scope.body;
        let block = body.entry(region).unwrap_or_else(|| body.append_block(region, &[]));
        if body.terminator(block).is_none() {
            let results: Vec<Value> = body.last_op(block).map_or(Vec::new(), |last| body.results(last).collect());
            body.create(Point::End(block), NewOp::new(terminator).operands(&results).loc(self.current.loc));
        }
        Ok(region)
    }

    /// A region with no block, for one that the text leaves out.
    pub fn empty_region(&mut self) -> RegionId {
        self.scope.body.new_region()
    }

    /// A rewriter with the location of the op that is being read, to build a region that the op's syntax implies.
    pub fn rewriter(&mut self) -> Rewriter<'_> {
        self.current.has_used_rewriter = true;
        let mut rw = Rewriter::new(self.cx, &mut self.scope.body);
        rw.located(self.current.loc);
        rw
    }

    /// Reads the [region](Self::region) of an isolated op, for [`NewOp::inner`].
    pub fn isolated_region(&mut self, args: &[Argument<'a>]) -> Result<Body> {
        if self.current.isolated_depth >= MAX_ISOLATED_DEPTH {
            return Err(self.past_limit(
                self.pos,
                format_args!("isolated ops nest deeper than the limit of {MAX_ISOLATED_DEPTH} levels"),
            ));
        }
        let mut other = self.spare.take().unwrap_or_else(|| Box::new(Scope::new(self.cx)));
        std::mem::swap(&mut self.scope, &mut other);
        self.current.isolated_depth += 1;
        let read = self.fill_region(self.scope.body.root(), args).and_then(|()| self.finish_scope());
        self.current.isolated_depth -= 1;
        std::mem::swap(&mut self.scope, &mut other);
        let body = read.map(|()| other.body.take())?;
        if other.values.capacity() + other.labels.capacity() <= MAX_SPARE_ROOM {
            other.values.clear();
            other.labels.clear();
            self.spare = Some(other);
        }
        Ok(body)
    }

    pub(super) fn finish_scope(&self) -> Result<()> {
        let undefined = self.scope.forward.values().flat_map(BTreeMap::values).map(|(operand, _)| operand.name);
        if let Some(name) = undefined.min_by_key(|name| self.pos_of(name)) {
            return Err(self.error_at(self.pos_of(name), format_args!("use of undeclared SSA value name '{name}'")));
        }
        Ok(())
    }

    fn fill_region(&mut self, region: RegionId, args: &[Argument<'a>]) -> Result<()> {
        let owner = self.current;
        if owner.depth >= MAX_REGION_DEPTH {
            return Err(self.past_limit(
                self.pos,
                format_args!("regions nest deeper than the limit of {MAX_REGION_DEPTH} levels"),
            ));
        }
        self.expect("{")?;
        self.current.depth += 1;
        if !owner.def.declared().syntax.default_dialect.is_empty() {
            self.current.default_dialect = &owner.def.declared().syntax.default_dialect;
        }
        let last = stack::descend(self.current.depth, || self.blocks(region, args));
        self.current = owner;
        let last = last?;
        self.check_labels()?;
        if owner.is_custom {
            self.complete(region, last);
        }
        self.expect("}")
    }

    /// Reads up to the closing brace, and gives the last block.
    fn blocks(&mut self, region: RegionId, args: &[Argument<'a>]) -> Result<Option<BlockId>> {
        let mut block = None;
        if !args.is_empty() && self.at("^") {
            return Err(self.error("invalid block name in region with named arguments"));
        } else if !args.is_empty() || !(self.at("^") || self.at("}")) {
            let entry = *block.insert(self.scope.body.append_block(region, &[]));
            args.iter().try_for_each(|&arg| self.add_argument(entry, arg))?;
        }
        loop {
            match (self.peek(), block) {
                (b'}', _) => return Ok(block),
                (b'^', _) | (_, None) => block = Some(self.block_header(region)?),
                (_, Some(block)) => self.op_or_pieces(block)?,
            }
        }
    }

    fn add_argument(&mut self, block: BlockId, arg: Argument<'a>) -> Result<()> {
        let loc = arg.loc.unwrap_or_else(|| self.loc_at(self.pos_of(arg.name.name)));
        let first = self.scope.body.add_arg(block, arg.ty, loc);
        self.define(arg.name.name, Binding { first, count: 1 })
    }

    fn block_header(&mut self, region: RegionId) -> Result<BlockId> {
        let (start, block) = (self.pos, self.label()?);
        if self.scope.body.block_region(block).is_some() {
            let name = &self.text[start..self.suffix_end(start)];
            return Err(self.error_at(start, format_args!("redefinition of block '{name}'")));
        }
        self.scope.body.move_block(block, region, None);
        if self.at("(") {
            self.delimited("(", ")", |p| p.argument().and_then(|arg| p.add_argument(block, arg)))?;
        }
        self.expect(":").map(|()| block)
    }

    pub(super) fn label(&mut self) -> Result<BlockId> {
        let name = self.prefixed(b'^', "block name")?;
        Ok(*self.scope.labels.entry(name).or_insert_with(|| self.scope.body.new_block()))
    }

    /// Reads `^name`, and the arguments `(%a : i32)` that it is passed, if any.
    pub fn successor(&mut self) -> Result<(BlockId, Vec<Value>)> {
        let target = self.label()?;
        if !self.eat("(") {
            return Ok((target, Vec::new()));
        }
        let args = self.typed_operands()?;
        self.expect(")").map(|()| (target, args))
    }

    pub(super) fn check_labels(&self) -> Result<()> {
        let undefined = self.scope.labels.iter().filter(|(_, block)| self.scope.body.block_region(**block).is_none());
        match undefined.map(|(name, _)| self.pos_of(name)).min() {
            Some(pos) => Err(self.error_at(pos, "reference to an undefined block")),
            None => Ok(()),
        }
    }

    /// Adds the block and the terminator that custom syntax may leave out.
    fn complete(&mut self, region: RegionId, last: Option<BlockId>) {
        let (def, body) = (self.current.def, &mut self.scope.body);
        let terminator = def.declared().syntax.implicit_terminator;
        if terminator.is_some() || def.has(Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR) {
            let block = last.unwrap_or_else(|| body.append_block(region, &[]));
            if let Some(kind) = terminator.filter(|_| body.terminator(block).is_none()) {
                let mut new = NewOp::new(kind).loc(self.current.loc);
                for _ in 0..self.cx.op_def(kind).map_or(0, |def| def.compiled(self.cx).counts.regions.0) {
                    let own = body.new_region();
                    body.append_block(own, &[]);
                    new = new.region(own);
                }
                body.create(Point::End(block), new);
            }
        }
    }
}
