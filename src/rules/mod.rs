//! Declarative rewrite rules: one language for the greedy driver, dialect conversion and saturation.
//!
//! A [`RuleSet`] loads rule files and checks them against the op definitions. `docs/rules.md` describes the language.
//!
//! A rule goes through four stages, each in its folder:
//!
//! 1. `syntax` parses the file into a tree.
//! 2. `compile` checks the tree and turns each rule into a program of matching steps.
//! 3. `machine` runs that program against an op, and evaluates guards.
//! 4. `emit` plans the ops of the result, and then changes the IR.

mod check;
pub(crate) mod compile;
pub(crate) mod emit;
mod interfaces;
pub(crate) mod machine;
mod natives;
mod pattern;
mod syntax;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

#[cfg(feature = "saturate")]
pub use crate::drivers::Saturation;
pub use check::{Checker, Report, Verdict};
use compile::FileScope;
use compile::program::{Def, Rule, Source};
use natives::Natives;
pub use natives::{Answer, Argument, BuilderFn, NativeFn};
pub(crate) use pattern::Host;
use syntax::{Item, MAX_FILE_SIZE, Span};

use crate::convert::{Conversion, Target, TypeConverter};
use crate::{Context, Error, Greedy, Pass, Pattern, Result, Rewriter};

/// Rules that have been loaded and checked, and the natives and defs that further files may use.
///
/// ```
/// use spirula::rules::RuleSet;
/// use spirula::{Context, Greedy, Module, Type, builtin};
///
/// let cx = Context::new([]);
/// let mut rules = RuleSet::new(&cx);
/// rules.load("casts.rules", "rule same_type: builtin.unrealized_conversion_cast(x : t) : t => x;")?;
///
/// let mut module = Module::new(&cx);
/// module.edit(|rw| {
///     let number = rw.emit(builtin::CAST, &[], Type::I32);
///     rw.emit(builtin::CAST, &[number], Type::I32);
///     Greedy::new(rules.patterns()).clean_up(false).run(rw)
/// })?;
/// assert_eq!(module.body().op_count(), 1);
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone)]
pub struct RuleSet {
    cx: Context,
    natives: Natives,
    defs: FxHashMap<Box<str>, Arc<Def>>,
    pub(crate) rules: Vec<Arc<Rule>>,
}

impl RuleSet {
    /// An empty set, whose rules may name the ops of `cx` and call the standard natives.
    pub fn new(cx: &Context) -> Self {
        Self { cx: cx.clone(), natives: Natives::standard(), defs: FxHashMap::default(), rules: Vec::new() }
    }

    /// Adds the rules in `text`. Errors name their place in `file`, and leave the set as it was.
    pub fn load(&mut self, file: &str, text: &str) -> Result<()> {
        let source = Arc::new(Source { name: file.into(), text: text.into() });
        let (mut defs, mut rules) = (self.defs.clone(), Vec::new());
        let mut scope = FileScope {
            cx: &self.cx,
            natives: &self.natives,
            defs: &mut defs,
            operators: FxHashMap::default(),
            source: source.clone(),
        };
        let mut name_counts = FxHashMap::<String, u32>::default();
        let loaded = syntax::parse(text, &mut |item| match item {
            Item::Def(def) => scope.define(&def),
            Item::Rule(mut rule) => {
                let count = name_counts.entry(rule.name.clone()).and_modify(|count| *count += 1).or_insert(1);
                if *count > 1 {
                    rule.name += &format!("[{count}]");
                }
                rules.push(Arc::new(scope.rule(&rule, false)?));
                if rule.options.two_way {
                    rules.push(Arc::new(scope.rule(&rule, true)?));
                }
                Ok(())
            }
        });
        loaded.map_err(|fault| Error::at(&self.cx, source.loc(&self.cx, fault.span), fault.message))?;
        self.defs = defs;
        self.rules.append(&mut rules);
        Ok(())
    }

    /// Adds the rules in the file at `path`.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| Error::new(format_args!("cannot read the rules in {name}: {error}")))?;
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..] =
            bytes[..]
        {
            let start = crate::Loc::file(&self.cx, self.cx.name(&name), 1, 1);
            return Err(Error::at(&self.cx, start, "a rule file must be UTF-8, and this one is UTF-16"));
        }
        match str::from_utf8(&bytes) {
            Err(error) if bytes.len() <= MAX_FILE_SIZE => {
                let source = Source { name: name.into(), text: String::from_utf8_lossy(&bytes).into() };
                let at = error.valid_up_to() as u32;
                Err(Error::at(&self.cx, source.loc(&self.cx, Span { start: at, end: at }), "a rule file must be UTF-8"))
            }
            _ => self.load(&name, &String::from_utf8_lossy(&bytes)),
        }
    }

    /// Adds the rules of `other`, which was made with the same context, and its natives and defs.
    pub fn extend(&mut self, other: &RuleSet) {
        self.natives.extend(&other.natives);
        self.defs.extend(other.defs.iter().map(|(name, def)| (name.clone(), def.clone())));
        self.rules.extend(other.rules.iter().cloned());
    }

    /// The names of the rules, in order. Each member of a family and each direction of a two-way rule has its own.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rules.iter().map(|rule| rule.name.as_str())
    }

    /// The rules as patterns for the greedy or the conversion driver, without those that are for saturation only.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.rules.iter().filter(|rule| rule.options.greedy).map(Rule::pattern).collect()
    }

    /// A pass that applies the rules greedily, and folds and cleans up as it goes. Any `convert` rules go first, in a
    /// partial conversion that keeps every type.
    pub fn greedy_pass(&self, name: &str) -> Pass {
        let (converts, rewrites): (Vec<_>, Vec<_>) =
            self.rules.iter().filter(|rule| rule.options.greedy).partition(|rule| rule.options.converts);
        let patterns = |rules: Vec<&Arc<Rule>>| Vec::from_iter(rules.into_iter().map(Rule::pattern));
        let conversion = (!converts.is_empty())
            .then(|| Conversion::new(Target::default(), TypeConverter::default(), patterns(converts)));
        let greedy = Greedy::new(patterns(rewrites));
        let run = move |rw: &mut Rewriter| {
            conversion.iter().try_for_each(|conversion| conversion.partial(rw))?;
            greedy.run_nested(rw).map(drop)
        };
        Pass::on_root(name, run).from_user_input()
    }
}
