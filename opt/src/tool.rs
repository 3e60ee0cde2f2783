//! A set of dialects and passes, from which compilers and command lines are made.

use spirula::rules::Checker;
use spirula::{Context, Dialect, PassDef, Result};

use crate::options::Options;
use crate::{Compiler, registry};

/// The dialects and passes of a program like `spirula-opt`. The default has all of spirula's own.
///
/// This is a whole program, with every flag of `spirula-opt` and one more dialect and pass:
///
/// ```no_run
/// use spirula_opt::Tool;
/// use spirula_opt::spirula::{Dialect, Pass, PassDef};
///
/// fn passes() -> Vec<PassDef> {
///     vec![PassDef::new("rest", "Does nothing", |_, _| Ok(Pass::on_functions("rest", |_| Ok(()))))]
/// }
///
/// fn main() -> std::process::ExitCode {
///     Tool::default().named("toy-opt").dialect(|| Dialect::new("toy")).passes(passes).main()
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Tool {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    name: &'static str,
    dialects: Vec<fn() -> Dialect>,
    passes: Vec<fn() -> Vec<PassDef>>,
    checkers: Vec<registry::Checkers>,
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            name: "spirula-opt",
            dialects: registry::DIALECTS.into(),
            passes: registry::PASSES.into(),
            checkers: registry::CHECKERS.into(),
        }
    }
}

impl Tool {
    /// Sets the name that help and errors show, and that `RUN` lines call.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The program's name.
    #[cfg(feature = "cli")]
    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// Adds a dialect.
    pub fn dialect(mut self, dialect: fn() -> Dialect) -> Self {
        self.dialects.push(dialect);
        self
    }

    /// Adds passes. One that has the name of an earlier one takes its place.
    pub fn passes(mut self, passes: fn() -> Vec<PassDef>) -> Self {
        self.passes.push(passes);
        self
    }

    /// Adds rules for `--check-rules` to check.
    pub fn rules_to_check(mut self, checkers: fn(&Context) -> Result<Vec<Checker>>) -> Self {
        self.checkers.push(checkers);
        self
    }

    /// A checker for each set of built-in rules, in a context from [`context`](Self::context).
    pub fn checkers(&self, cx: &Context) -> Result<Vec<Checker>> {
        let sets: Result<Vec<_>> = self.checkers.iter().map(|checkers| checkers(cx)).collect();
        Ok(sets?.into_iter().flatten().collect())
    }

    /// A new context with all the dialects.
    pub fn context(&self) -> Context {
        Context::new(self.dialects.iter().map(|dialect| dialect()))
    }

    /// All the passes, by name.
    pub fn pass_defs(&self) -> Vec<PassDef> {
        let mut passes = Vec::from_iter(self.passes.iter().rev().flat_map(|passes| passes()));
        passes.sort_by_key(PassDef::name);
        passes.dedup_by_key(|pass| pass.name());
        passes
    }

    /// A compiler for these flags, as [`Compiler::new`] makes for the default tool.
    pub fn compiler(&self, flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Compiler> {
        let passes = self.pass_defs();
        let compiler =
            Options::parse(flags.into_iter().map(|flag| flag.as_ref().into()), &passes).and_then(|options| {
                options.require_no_command()?;
                Compiler::build(self.context(), &passes, &options)
            });
        compiler.map_err(|error| error.classify(spirula::ErrorKind::Usage))
    }
}
