//! The greedy driver: applies patterns, folds and removes dead code until nothing changes.

use super::constants::Constants;
use super::regions;
use super::settled::Settled;
use super::worklist::Worklist;
use crate::drivers::index::PatternSet;
use crate::drivers::observer::FOLD;
use crate::drivers::{Action, FactCache, FactUse, Failure, Observer, Pattern};
use crate::eval::fold;
use crate::ir::{Change, DeadOps};
use crate::{BlockId, Error, OpId, Result, Rewriter, Traits};

/// A body may be rewritten this many times, and [`REWRITES_PER_OP`] more for each op that it starts with.
const BASE_REWRITES: usize = 20_000;
const REWRITES_PER_OP: usize = 16;

/// How many rewrites past the budget are watched, to name the rules that keep firing.
const WITNESSED: usize = 512;

/// Applies patterns until none matches. Each edit is journaled, so only the ops near it are visited again.
///
/// It always ends: patterns that keep undoing each other spend a budget, and the error names them.
///
/// ```
/// use spirula::{Context, Greedy, Module, Pattern, Type, builtin};
///
/// let same_type = Pattern::new("same_type", builtin::CAST, |rw, op| match *rw.operands(op) {
///     [input] if rw.ty(input) == rw.ty(rw.result(op, 0)) => Ok(rw.replace(op, &[input])),
///     _ => Err("the types differ".into()),
/// });
/// let greedy = Greedy::new([same_type]).clean_up(false);
///
/// let mut module = Module::new(&Context::new([]));
/// module.edit(|rw| {
///     let number = rw.emit(builtin::CAST, &[], Type::I32);
///     rw.emit(builtin::CAST, &[number], Type::I32);
///     greedy.run(rw)
/// })?;
/// assert_eq!(module.body().op_count(), 1);
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct Greedy {
    patterns: PatternSet,
    clean_up: bool,
    simplify_blocks: bool,
    max_rewrites: Option<usize>,
}

impl Greedy {
    /// A driver for these patterns, which also cleans up. Of those with equal benefit, the first is tried first.
    pub fn new(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        Self { patterns: PatternSet::new(patterns), clean_up: true, simplify_blocks: true, max_rewrites: None }
    }

    /// Chooses whether to fold, merge constants, and remove dead ops, blocks and block arguments besides.
    pub fn clean_up(self, clean_up: bool) -> Self {
        Self { clean_up, ..self }
    }

    /// With `false`, cleaning up leaves blocks and their arguments as they are.
    pub fn simplify_blocks(self, simplify_blocks: bool) -> Self {
        Self { simplify_blocks, ..self }
    }

    /// Stops applying patterns to a body, without an error, once they have fired this many times in it.
    pub fn max_rewrites(self, max_rewrites: Option<usize>) -> Self {
        Self { max_rewrites, ..self }
    }

    /// Rewrites one body, without the bodies inside it. Returns whether anything changed.
    pub fn run(&self, rw: &mut Rewriter) -> Result<bool> {
        self.run_from(rw, &Settled::default())
    }

    /// Like [`run`](Self::run), for a pass that comes back to a body between other edits. It starts only from the ops
    /// that have changed since the last call with this `settled`, and from those a few uses further on. So it may miss a
    /// match that depends on more.
    pub fn run_again(&self, rw: &mut Rewriter, settled: &mut Settled) -> Result<bool> {
        self.run_from(rw, settled).inspect(|_| settled.note(rw))
    }

    fn run_from(&self, rw: &mut Rewriter, settled: &Settled) -> Result<bool> {
        let version = rw.version();
        let outer_journal = rw.journal.replace(Vec::new());
        let result = if self.patterns.reads_facts {
            rw.with_setting(FactCache::default(), |rw| Run::new(self, rw).run(rw, settled))
        } else {
            Run::new(self, rw).run(rw, settled)
        };
        rw.journal = outer_journal;
        result.map(|()| rw.version() != version)
    }

    /// Rewrites a body and then, in parallel, those inside it, whose ops so see the symbols as they end up.
    pub fn run_nested(&self, rw: &mut Rewriter) -> Result<bool> {
        let changed = self.run(rw)?;
        let inner = rw.enter_all(&rw.isolated_ops(), |inner| self.run_nested(inner))?;
        Ok(changed || inner.contains(&true))
    }
}

/// The rewriting of one body.
struct Run<'g> {
    driver: &'g Greedy,
    observer: Option<Observer>,
    worklist: Worklist,
    constants: Constants,
    dead: DeadOps,
    /// By block; a block past its end is new, and counts as reachable.
    reachable: Vec<bool>,
    /// Labels tie blocks together in ways that only their dialect knows, so no block is removed where they occur.
    removes_blocks: bool,
    /// The version of the control flow when unreachable blocks and dead arguments were last removed.
    swept_at: Option<u64>,
    /// The version of the body after that.
    swept_version: Option<u64>,
    visits_since_sweep: usize,
    symbols_changed: bool,
    rewrites: usize,
    budget: usize,
    /// The names of the patterns that fired after the budget was spent.
    witnessed: Vec<&'g str>,
}

impl<'g> Run<'g> {
    fn new(driver: &'g Greedy, rw: &Rewriter) -> Self {
        let observer = rw.setting::<Observer>().cloned();
        if let Some(observer) = &observer {
            observer.introduce(driver.patterns.names());
        }
        Self {
            driver,
            observer,
            worklist: Worklist::default(),
            constants: Constants::default(),
            dead: DeadOps::default(),
            reachable: Vec::new(),
            removes_blocks: driver.clean_up && driver.simplify_blocks,
            swept_at: None,
            swept_version: None,
            visits_since_sweep: 0,
            symbols_changed: true,
            rewrites: 0,
            budget: BASE_REWRITES + REWRITES_PER_OP * rw.op_count(),
            witnessed: Vec::new(),
        }
    }

    fn run(mut self, rw: &mut Rewriter, settled: &Settled) -> Result<()> {
        let mut settled = Some(settled);
        let mut branches_queued_at = None;
        loop {
            // A symbol has no use list, so after one changes every op may have a new match.
            if std::mem::take(&mut self.symbols_changed) {
                let mut ops = rw.ops_in_dominance_order();
                if self.driver.clean_up {
                    self.tidy(rw, &mut ops);
                }
                self.removes_blocks &= ops.iter().all(|&op| !rw.has(op, Traits::LABELS));
                settled.take().into_iter().for_each(|settled| settled.retain_changed(rw, &mut ops));
                self.worklist.reserve(rw);
                self.worklist.push_all(&ops);
            }
            self.sweep(rw);
            // The patterns of a branch read the blocks that it leads to, whose changes do not wake it.
            if branches_queued_at.replace(rw.version()).is_some_and(|version| version != rw.version()) {
                let ends = rw.placed_blocks().filter_map(|(block, _)| rw.terminator(block));
                self.worklist.push_all(&Vec::from_iter(ends.filter(|&op| !rw.edges(op).is_empty())));
            }
            let Some(first) = self.worklist.pop(rw) else { return Ok(()) };
            let mut next = Some(first);
            while let Some(op) = next {
                self.visit(rw, op)?;
                // Patterns can chase each other round a cycle that has just become unreachable. Sweeping once in so
                // many visits ends that, at a cost in proportion to them.
                self.visits_since_sweep += 1;
                if self.visits_since_sweep > 2 * rw.op_count() && self.swept_at != Some(rw.cfg_version) {
                    self.sweep(rw);
                }
                next = self.worklist.pop(rw);
            }
        }
    }

    /// Merges constants and erases dead ops, and leaves in `ops` those that are still worth a visit. They are about to be
    /// queued, so no journal is needed.
    #[inline(never)]
    fn tidy(&mut self, rw: &mut Rewriter, ops: &mut Vec<OpId>) {
        let journal = rw.journal.take();
        ops.retain(|&op| !rw.has(op, Traits::CONSTANT) || rw.is_verbatim(op) || !self.constants.merge(rw, op));
        for &op in ops.iter().rev() {
            if !rw.is_erased(op) && self.dead.is_dead(rw, op) {
                rw.erase(op);
            }
        }
        let patterns = &self.driver.patterns;
        // A constant that was hoisted out of a dead op has only now lost its uses.
        let is_done = |op| rw.has(op, Traits::CONSTANT) && !patterns.may_have_root(rw.kind(op)) && !rw.is_dead(op);
        ops.retain(|&op| !rw.is_erased(op) && !is_done(op));
        rw.journal = journal;
    }

    fn is_reachable(&self, block: BlockId) -> bool {
        self.reachable.get(block.index()).is_none_or(|&reachable| reachable)
    }

    fn visit(&mut self, rw: &mut Rewriter, op: OpId) -> Result<()> {
        if self.driver.clean_up {
            let is_reachable = rw.parent_block(op).is_some_and(|block| self.is_reachable(block));
            if !is_reachable || rw.operands(op).iter().any(|&value| rw.defining_op(value) == Some(op)) {
                return Ok(());
            }
        }
        // The op may be gone after the visit, so what is around it is noted now.
        let version = rw.version();
        let parent = rw.parent_op(op);
        let next = rw.next_op(op);
        if parent.is_some_and(|parent| rw.has(parent, Traits::VERBATIM)) {
            return Ok(());
        }
        let is_symbol = rw.has(op, Traits::SYMBOL);
        let is_gone = self.driver.clean_up && self.clean(rw, op)?;
        let fired = if is_gone { None } else { self.apply(rw, op)? };
        if rw.version() == version {
            return Ok(());
        }
        self.symbols_changed |= is_symbol;
        self.worklist.defer(parent);
        self.worklist.notice_neighbour(rw, next);
        self.read_journal(rw);
        let Some(name) = fired else { return Ok(()) };
        // A pattern that edited only what is inside or around the op has kept the later ones from being tried.
        self.worklist.push_all(&[op]);
        self.rewrites += 1;
        if self.rewrites > self.budget {
            self.witnessed.push(name);
        }
        if self.witnessed.len() < WITNESSED {
            return Ok(());
        }
        self.witnessed.sort_unstable();
        self.witnessed.dedup();
        let names = self.witnessed.join("`, `");
        let many = self.witnessed.len() > 1;
        let culprits = if many {
            format!("rules `{names}` keep undoing each other")
        } else {
            format!("rule `{names}` keeps firing")
        };
        Err(Error::at(rw.cx(), rw.loc(op), format_args!("rewriting does not end: {culprits}")))
    }

    /// Erases a dead op, merges a constant, or folds. Returns whether the op is gone.
    #[inline]
    fn clean(&mut self, rw: &mut Rewriter, op: OpId) -> Result<bool> {
        if self.dead.is_dead(rw, op) {
            rw.erase(op);
            return Ok(true);
        }
        if rw.has(op, Traits::CONSTANT) {
            return Ok(self.constants.merge(rw, op));
        }
        if rw.has(op, Traits::COMMUTATIVE)
            && let [left, right, ..] = *rw.operands(op)
        {
            let is_constant = |value| rw.defining_op(value).is_some_and(|def| rw.has(def, Traits::CONSTANT));
            if is_constant(left) && !is_constant(right) {
                rw.set_operand(op, 0, right);
                rw.set_operand(op, 1, left);
            }
        }
        match &self.observer {
            None => Ok(fold(rw, op)),
            Some(observer) if observer.is_at_limit() => Ok(false),
            Some(observer) => observer.watch(rw, op, FOLD, |rw, _| {
                if fold(rw, op) { Ok(()) } else { Err(Failure::Refused("it has no constant result".into())) }
            }),
        }
    }

    /// Applies the first pattern that matches, and gives its name.
    #[inline]
    fn apply(&self, rw: &mut Rewriter, op: OpId) -> Result<Option<&'g str>> {
        if self.driver.max_rewrites == Some(self.rewrites) {
            return Ok(None);
        }
        let attempt = |pattern: &Pattern, rw: &mut Rewriter, op, explain| match &pattern.action {
            Action::Rewrite(rewrite) => rewrite(rw.before(op), op, explain),
            Action::Convert(_) => Err(Failure::Refused("it applies only in a conversion".into())),
            Action::Family(..) => unreachable!("the index gives the members of a family"),
        };
        let patterns = &self.driver.patterns;
        let fired = match &self.observer {
            None => patterns.first_match(rw, op, attempt)?,
            Some(observer) if observer.is_at_limit() => None,
            Some(observer) => observer.first_match(rw, op, patterns, attempt)?,
        };
        if patterns.reads_facts
            && fired.is_some_and(|pattern| pattern.facts == FactUse::Unaware)
            && let Some(cache) = rw.setting::<FactCache>()
        {
            cache.invalidate();
        }
        Ok(fired.map(Pattern::name))
    }

    fn read_journal(&mut self, rw: &mut Rewriter) {
        let mut changes = rw.journal.take().unwrap_or_default();
        // The last change is queued first, so that new ops are visited in the order of their creation.
        while let Some(change) = changes.pop() {
            match change {
                Change::Orphaned(block) if self.removes_blocks && rw.references(block).next().is_none() => {
                    rw.journal = Some(changes);
                    self.cut_off(rw, block);
                    changes = rw.journal.take().unwrap_or_default();
                }
                _ => self.worklist.notice(rw, change),
            }
        }
        rw.journal = Some(changes);
    }

    /// Takes a block that lost its last way in out of the graph. Its ops stay until the next sweep, because blocks
    /// that are as yet not known to be unreachable may use them.
    fn cut_off(&mut self, rw: &mut Rewriter, block: BlockId) {
        if rw.block_region(block).is_some_and(|region| rw.entry(region) != Some(block)) {
            self.reachable.resize(rw.block_bound(), true);
            self.reachable[block.index()] = false;
            if let Some(branch) = rw.terminator(block).filter(|&op| rw.results(op).len() == 0) {
                rw.erase(branch);
            }
        }
    }

    /// Removes unreachable blocks, and block arguments that are dead or always the same.
    fn sweep(&mut self, rw: &mut Rewriter) {
        self.visits_since_sweep = 0;
        let is_current = if self.driver.simplify_blocks {
            self.swept_version == Some(rw.version())
        } else {
            self.swept_at == Some(rw.cfg_version)
        };
        if is_current {
            return;
        }
        let mut blocks = if self.driver.clean_up { regions::inner_blocks(rw) } else { Vec::new() };
        self.reachable.clear();
        if !blocks.is_empty() {
            self.reachable = rw.reachable_blocks();
            if self.removes_blocks {
                blocks.iter().filter(|&&block| !self.is_reachable(block)).for_each(|&block| rw.erase_block(block));
            }
            blocks
                .retain(|&block| self.driver.simplify_blocks && self.is_reachable(block) && !rw.args(block).is_empty());
            if !blocks.is_empty() {
                regions::forward_uniform_args(rw, &blocks);
                regions::remove_dead_cycles(rw, &blocks);
            }
            self.read_journal(rw);
        }
        (self.swept_at, self.swept_version) = (Some(rw.cfg_version), Some(rw.version()));
    }
}
