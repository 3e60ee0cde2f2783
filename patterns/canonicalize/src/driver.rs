//! `--canonicalize`: its options, and a greedy driver for each mix of dialects that it meets.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use spirula::passes::{BlockMerging, merge_blocks};
use spirula::{Body, Context, Error, Greedy, PassOptions, Pattern, Result, Rewriter};

use crate::groups::{GROUPS, Needs, needs};
use crate::natives::rule_set;

/// Merging blocks lets rules fire, which may make more blocks equal. Each round reads the whole body.
const MAX_MERGING_ROUNDS: usize = 16;

/// Brings bodies into canonical form. It loads each group of rules once, when a body first needs it, and so
/// serves one context.
#[derive(Default)]
pub struct Canonicalizer {
    own: Vec<Pattern>,
    /// The rules that dialects bring with them.
    of_dialects: OnceLock<Vec<Pattern>>,
    enabled: Vec<String>,
    disabled: Vec<String>,
    keeps_blocks: bool,
    /// Only the pass merges blocks. Inside a lowering that would tangle control flow that is yet to be structured.
    merging: Option<BlockMerging>,
    max_rewrites: Option<usize>,
    groups: [OnceLock<Result<Vec<Pattern>>>; GROUPS.len()],
    drivers: Mutex<FxHashMap<Needs, Arc<Greedy>>>,
}

impl Canonicalizer {
    pub(crate) fn from_options(cx: &Context, options: &PassOptions) -> Result<Self> {
        let mut rules = rule_set(cx);
        options.all("rules").try_for_each(|path| rules.load_file(path))?;
        let names = |option| options.all(option).flat_map(|list| list.split(',')).map(str::to_owned).collect();
        let merging = match options.all("region-simplify").last() {
            None | Some("normal") => Some(BlockMerging::Equal),
            Some("aggressive") => Some(BlockMerging::Similar),
            Some("disabled") => None,
            Some(other) => {
                return Err(Error::new(format_args!(
                    "`region-simplify` is `disabled`, `normal` or `aggressive`, not `{other}`"
                )));
            }
        };
        options.get::<i64>("max-iterations")?;
        options.flag("top-down").and(options.flag("test-convergence"))?;
        Ok(Self {
            enabled: names("enable-patterns"),
            disabled: names("disable-patterns"),
            keeps_blocks: merging.is_none(),
            merging,
            max_rewrites: options.get::<i64>("max-num-rewrites")?.and_then(|limit| limit.try_into().ok()),
            own: rules.patterns(),
            ..Self::default()
        })
    }

    /// Rewrites a body and then, in parallel, those inside it. Returns whether anything changed.
    pub fn run(&self, rw: &mut Rewriter) -> Result<bool> {
        self.run_then(rw, |_| {})
    }

    /// Also calls `finish` on each of the bodies inside, as soon as it is done.
    pub(crate) fn run_then(&self, rw: &mut Rewriter, finish: fn(&mut Body)) -> Result<bool> {
        let mut used = needs(rw);
        let mut changed = self.driver(rw.cx(), used)?.run(rw)?;
        for _ in 0..MAX_MERGING_ROUNDS {
            if !self.merging.is_some_and(|merging| merge_blocks(rw, merging)) {
                break;
            }
            changed = true;
            self.driver(rw.cx(), used)?.run(rw)?;
        }
        // A user's patterns may build ops of any dialect.
        while changed && self.user_patterns(rw.cx()).next().is_some() && needs(rw) & !used != 0 {
            used |= needs(rw);
            self.driver(rw.cx(), used)?.run(rw)?;
        }
        let inner =
            rw.enter_all(&rw.isolated_ops(), |inner| self.run_then(inner, finish).inspect(|_| finish(inner)))?;
        Ok(changed || inner.contains(&true))
    }

    /// The patterns of the `rules` option, and then those of the dialects.
    fn user_patterns(&self, cx: &Context) -> impl Iterator<Item = &Pattern> {
        let of_dialects =
            self.of_dialects.get_or_init(|| cx.dialect_rules().map_or(Vec::new(), |rules| rules.patterns()));
        self.own.iter().chain(of_dialects)
    }

    fn driver(&self, cx: &Context, needs: Needs) -> Result<Arc<Greedy>> {
        let mut drivers = self.drivers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(driver) = drivers.get(&needs) {
            return Ok(driver.clone());
        }
        let mut patterns: Vec<&Pattern> = self.user_patterns(cx).collect();
        for (index, group) in GROUPS.iter().enumerate().filter(|(index, _)| needs >> index & 1 == 1) {
            patterns.extend(self.groups[index].get_or_init(|| group.patterns(cx)).as_ref().map_err(Error::clone)?);
        }
        let patterns: Vec<Pattern> = if self.enabled.is_empty() && self.disabled.is_empty() {
            patterns.into_iter().cloned().collect()
        } else {
            patterns.into_iter().flat_map(Pattern::members).filter(|pattern| self.allows(pattern.name())).collect()
        };
        let driver = Greedy::new(patterns).simplify_blocks(!self.keeps_blocks).max_rewrites(self.max_rewrites);
        Ok(drivers.entry(needs).or_insert(Arc::new(driver)).clone())
    }

    /// The name of a family stands for all its members.
    fn allows(&self, name: &str) -> bool {
        let lists =
            |names: &[String]| names.iter().any(|listed| listed == name || name.split('[').next() == Some(listed));
        (self.enabled.is_empty() || lists(&self.enabled)) && !lists(&self.disabled)
    }
}
