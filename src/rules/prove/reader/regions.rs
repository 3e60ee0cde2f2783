//! Gives an op of a skeleton its regions. They take no arguments, and yield the op's results.

use super::Reader;
use crate::interfaces::RegionBranch;
use crate::rules::parts;
use crate::rules::program::{Elements, Register};
use crate::rules::prove::skeleton::{Block, Effect};
use crate::rules::prove::survey::Obstacle;
use crate::{OpDef, OpKind, Traits};

/// The numbers of results that are tried beyond those that the pattern names. The usual one comes first.
const RESULT_COUNTS: [usize; 3] = [1, 0, 2];

/// What the pattern says of one region.
#[derive(Clone, Copy)]
struct Outline {
    /// Whether it may have no block, whether it may have one, and whether that may have ops with effects.
    may_be_empty: bool,
    may_have_block: bool,
    is_open: bool,
    terminator: Option<OpKind>,
    yields: Option<Elements>,
}

impl Reader<'_> {
    /// The block of each region of the op in `register`, and how many results the op has.
    pub(super) fn regions(
        &mut self,
        def: &OpDef,
        register: Register,
        is_reachable: bool,
        depth: usize,
    ) -> Result<(Vec<Option<usize>>, usize), Obstacle> {
        let name = def.name();
        let counts = &def.compiled(self.cx).counts;
        if def.has(Traits::LOOP) {
            return Err(format!("`{name}` is a loop"));
        }
        if def.interface::<RegionBranch>().is_none() || counts.regions.0 != counts.regions.1 {
            return Err(format!("the regions of `{name}` are not modelled"));
        }
        if self.rule.options.trusted {
            return Err("it is `trusted` with the ops in regions".into());
        }
        let listed = self.of(register).regions.and_then(|list| self.of(list).items);
        let registers = Elements::registers(listed, counts.regions.0).into_iter();
        let outlines: Vec<Outline> = registers.map(|region| self.outline(region)).collect::<Result<_, _>>()?;
        let result_count = match counts.results.0 == counts.results.1 {
            true => counts.results.0,
            false => self.result_count(register, &outlines),
        };
        let mut blocks = Vec::new();
        for outline in outlines {
            let is_empty = !outline.may_have_block || outline.may_be_empty && result_count == 0 && self.choose(2) == 1;
            let block = (!is_empty).then(|| self.block(def, outline, result_count, is_reachable, depth));
            blocks.push(block.transpose()?);
        }
        Ok((blocks, result_count))
    }

    fn outline(&self, region: Option<Register>) -> Result<Outline, Obstacle> {
        let any = Outline { may_be_empty: true, may_have_block: true, is_open: true, terminator: None, yields: None };
        let Some(region) = region.map(|region| self.of(region)) else { return Ok(any) };
        let Some(listed) = region.statements.and_then(|list| self.of(list).items) else { return Ok(any) };
        let is_open = region.is_open || listed.rest.is_some();
        match Vec::from_iter(Elements::registers(Some(listed), 0).into_iter().flatten())[..] {
            [] => Ok(Outline { may_have_block: is_open, ..any }),
            [last]
                if let Some(kind) = self.of(last).statement
                    && self.cx.op_def(kind).is_some_and(|def| def.has(Traits::YIELDS)) =>
            {
                Ok(Outline {
                    may_be_empty: false,
                    is_open,
                    terminator: Some(kind),
                    yields: self.of(last).operands,
                    ..any
                })
            }
            _ => Err("it matches ops with effects".into()),
        }
    }

    fn result_count(&mut self, register: Register, outlines: &[Outline]) -> usize {
        let patterns = || outlines.iter().filter_map(|outline| outline.yields);
        if let Some(fixed) = patterns().find(|yields| yields.rest.is_none()) {
            return fixed.count as usize;
        }
        let definitions = self.demands.iter().filter_map(|demands| demands.definition);
        let used = definitions.filter(|&(_, _, op)| self.leader(op) == register).map(|(_, result, _)| result + 1);
        let least = used.chain(patterns().map(|yields| yields.count - 1)).max().unwrap_or(0);
        let extra = RESULT_COUNTS[self.choose(RESULT_COUNTS.len())];
        self.skeleton.is_variant |= least as usize + extra > least.max(1) as usize;
        least as usize + extra
    }

    fn block(
        &mut self,
        owner: &OpDef,
        outline: Outline,
        result_count: usize,
        is_reachable: bool,
        depth: usize,
    ) -> Result<usize, Obstacle> {
        let terminator = outline.terminator.or_else(|| parts::terminators(self.cx, owner).first().copied());
        let terminator =
            terminator.ok_or_else(|| format!("no op is known to end the regions of `{}`", owner.name()))?;
        let registers = Elements::registers(outline.yields, result_count);
        let effects: &[Effect] = match outline.is_open {
            true if result_count > 0 => &[Effect::None, Effect::Yielding, Effect::Beside],
            true => &[Effect::None, Effect::Beside],
            false => &[Effect::None],
        };
        let effect = effects[self.choose(effects.len())];
        self.skeleton.is_variant |= effect != Effect::None;
        let index = self.skeleton.blocks.len();
        self.skeleton.blocks.push(Block { terminator, yields: Vec::new(), effect });

        // The ops that compute what it yields may stand in it, and so not always run, or in front of its owner.
        let computes = registers.iter().flatten().any(|&yielded| self.of(yielded).definition.is_some());
        let outer = self.home;
        if computes && self.choose(2) == 0 {
            self.home = Some(index);
        }
        for register in registers {
            let value = self.operand(terminator, register, is_reachable, depth)?;
            self.skeleton.blocks[index].yields.push(value);
        }
        self.home = outer;
        Ok(index)
    }
}
