//! A set of dialects and passes, from which compilers and command lines are made.

use std::sync::Arc;

use spirula::rules::Checker;
use spirula::{Context, Dialect, Pass, PassDef, Result};

use crate::compiler::build_passes;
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
    dialects: Vec<DialectSource>,
    passes: Vec<fn() -> Vec<PassDef>>,
    checkers: Vec<registry::Checkers>,
}

/// Makes a dialect anew for each context.
#[derive(Clone)]
struct DialectSource(Arc<dyn Fn() -> Result<Dialect> + Send + Sync>);

impl std::fmt::Debug for DialectSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("DialectSource")
    }
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            name: "spirula-opt",
            dialects: registry::DIALECTS
                .iter()
                .map(|&dialect| DialectSource(Arc::new(move || Ok(dialect()))))
                .collect(),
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
    pub fn dialect(mut self, dialect: impl Fn() -> Dialect + Send + Sync + 'static) -> Self {
        self.dialects.push(DialectSource(Arc::new(move || Ok(dialect()))));
        self
    }

    /// Adds the dialect that `text` declares, as `--dialect` does for a file. Errors name their place in `file`.
    pub fn dialect_text(mut self, file: &str, text: &str) -> Self {
        let (file, text) = (file.to_owned(), text.to_owned());
        self.dialects.push(DialectSource(Arc::new(move || Dialect::from_text(&file, &text))));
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
        let of_dialects = cx.dialect_rules().map(|rules| Checker::new(&rules));
        let parse = |(name, text)| spirula::text::parse(cx, text, name, &Default::default()).map(Arc::new);
        let examples: Vec<_> = registry::RULE_EXAMPLES.into_iter().map(parse).collect::<Result<_>>()?;
        let built_in = sets?.into_iter().flatten().map(|checker| checker.examples(examples.iter().cloned()));
        Ok(built_in.chain(of_dialects).collect())
    }

    /// A new context with all the dialects.
    ///
    /// # Panics
    /// If a dialect has a mistake. [`compiler`](Self::compiler) and the command line report that as an error instead.
    pub fn context(&self) -> Context {
        self.context_for(&Options::default()).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A new context with all the dialects, and those that `--dialect` names.
    pub(crate) fn context_for(&self, options: &Options) -> Result<Context> {
        let own = self.dialects.iter().map(|source| source.0());
        let dialects: Result<Vec<_>> = own.chain(options.dialect_files.iter().map(Dialect::from_file)).collect();
        Context::try_new(dialects?)
    }

    /// All the passes, by name.
    pub fn pass_defs(&self) -> Vec<PassDef> {
        let mut passes = Vec::from_iter(self.passes.iter().rev().flat_map(|passes| passes()));
        passes.sort_by_key(PassDef::name);
        passes.dedup_by_key(|pass| pass.name());
        passes
    }

    /// What each flag of spirv-opt does here, as a table in Markdown.
    pub fn spirv_opt_reference() -> String {
        crate::spirv_opt::table()
    }

    /// A compiler for these flags, as [`Compiler::new`] makes for the default tool.
    pub fn compiler(&self, flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Compiler> {
        let passes = self.pass_defs();
        let compiler =
            Options::parse(flags.into_iter().map(|flag| flag.as_ref().into()), &passes).and_then(|options| {
                options.require_no_command()?;
                Compiler::build(self.context_for(&options)?, &passes, &options)
            });
        compiler.map_err(|error| error.classify(spirula::ErrorKind::Usage))
    }

    /// The passes that these flags name, for [`Compiler::run_passes`]. Any other flag is an error.
    pub fn passes_for(&self, compiler: &Compiler, flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Pass>> {
        let defs = self.pass_defs();
        let passes = Options::parse(flags.into_iter().map(|flag| flag.as_ref().into()), &defs).and_then(|options| {
            options.require_only_passes()?;
            build_passes(compiler.cx(), &defs, &options)
        });
        passes.map_err(|error| error.classify(spirula::ErrorKind::Usage))
    }
}
