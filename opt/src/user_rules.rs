//! A user's rules: how they are loaded, checked and proved, by the command line and the library alike.

use std::path::Path;

use spirula::rules::{Checker, RuleSet};
use spirula::{Context, Pass, Result};

use crate::Compiler;
use crate::registry::in_shader;

/// How many inputs a user's rule is sampled on beside its proof.
#[cfg(feature = "prove")]
pub(crate) const CASES_BESIDE_PROOF: usize = 20_000;

/// A set that is ready for a user's rules, which may call the standard natives and use the math library.
fn empty_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    rules
}

/// The rules in a user's file.
pub(crate) fn user_rules(cx: &Context, path: &Path) -> Result<RuleSet> {
    let mut rules = empty_set(cx);
    rules.load_file(path).map(|()| rules)
}

/// Where the solver's answers are kept: in the user's folder for caches, by the convention of XDG or of Windows.
#[cfg(feature = "prove")]
pub(crate) fn default_proof_cache() -> Option<std::path::PathBuf> {
    use std::path::PathBuf;
    let folder = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches =
        folder("XDG_CACHE_HOME").or_else(|| folder("LOCALAPPDATA")).or_else(|| Some(folder("HOME")?.join(".cache")));
    Some(caches?.join("spirula").join("proofs"))
}

/// Rules of a user's, in the context of one [`Compiler`].
///
/// ```
/// let compiler = spirula_opt::Compiler::new([""; 0])?;
/// let rules = compiler.load_rules("my.rules", "rule twice: arith.addi(x : i8, x) => x;")?;
/// assert!(!rules.checker()?.run().is_ok());
/// # Ok::<(), spirula_opt::spirula::Error>(())
/// ```
pub struct Rules {
    cx: Context,
    set: RuleSet,
    /// Whether they stand in the declarations of dialects.
    are_of_dialects: bool,
}

impl Compiler {
    /// Loads the text of a file of rules. `name` is the file that errors name.
    pub fn load_rules(&self, name: &str, text: &str) -> Result<Rules> {
        let mut set = empty_set(self.cx());
        set.load(name, text)?;
        Ok(Rules { cx: self.cx().clone(), set, are_of_dialects: false })
    }

    /// The rules that stand in the declarations of the user's dialects.
    pub fn dialect_rules(&self) -> Rules {
        let set = self.cx().dialect_rules().unwrap_or_else(|| RuleSet::new(self.cx()));
        Rules { cx: self.cx().clone(), set, are_of_dialects: true }
    }
}

impl Rules {
    /// The name of each rule, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.set.names()
    }

    /// The pass that `--rules` runs.
    pub fn pass(&self) -> Pass {
        self.set.greedy_pass("rules")
    }

    /// The checker that `--check-rules` runs.
    pub fn checker(&self) -> Result<Checker> {
        let checker = Checker::new(&self.set);
        if self.are_of_dialects { Ok(checker) } else { in_shader(&self.cx, checker) }
    }

    /// The prover that `--prove-rules` runs, with its cache.
    #[cfg(feature = "prove")]
    pub fn prover(&self) -> Result<spirula::rules::Prover> {
        use spirula::rules::Prover;
        let prover = Prover::new([self.checker()?.cases(CASES_BESIDE_PROOF)]);
        Ok(default_proof_cache().into_iter().fold(prover, Prover::cache))
    }
}
