//! Reads rule files into a [`RuleSet`], and follows their `use` items to other files and to libraries.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compile::{FileScope, Operators, suggestion};
use super::conversion::{Breadth, LegalityRule};
use super::deferred::{DeferredRules, NamedDef, Place};
use super::program::SourceFile;
use super::syntax::lexer::{Token, tokenize, tokenize_item};
use super::syntax::outline::Outline;
use super::syntax::{self, Item, MAX_FILE_SIZE, RuleItem, Span, UseItem};
use super::{RuleSet, index, library};
use crate::context::parametric::quick_hash;
use crate::{Context, Error, ErrorKind, Loc, Result};

/// The longest chain of files that use each other.
const MAX_USE_DEPTH: usize = 32;

/// What identifies a used file, so that it is read only once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum FileKey {
    Library(&'static str),
    /// The canonical path.
    Disk(PathBuf),
}

/// Loads one file and those that it uses.
struct Loader<'a> {
    set: &'a mut RuleSet,
    /// The used files that are being read, the outermost first.
    open: Vec<FileKey>,
    /// Whether libraries are loaded lazily.
    is_lazy: bool,
}

/// How many rules of a file have had each name, by its hash.
pub(super) type NameCounts = FxHashMap<u64, u32>;

/// Counts a rule's name, and gives it a number if an earlier rule had it too.
pub(super) fn number_repeated(counts: &mut NameCounts, name: &mut String) {
    let count = counts.entry(quick_hash(name)).or_insert(0);
    *count += 1;
    if *count > 1 {
        *name += &format!("[{count}]");
    }
}

/// The state of one file while its items are read.
struct OpenFile<'a> {
    source: Arc<SourceFile>,
    /// Where the file's `use` items look for files. Text that did not come from disk has only libraries.
    folder: Option<&'a Path>,
    /// The operators that are in force at the current item.
    operators: Operators,
    /// The operators that a file gets by using this one.
    exported: Operators,
    name_counts: NameCounts,
}

impl<'a> OpenFile<'a> {
    fn new(source: Arc<SourceFile>, folder: Option<&'a Path>) -> Self {
        let (operators, exported, name_counts) = Default::default();
        Self { source, folder, operators, exported, name_counts }
    }
}

impl RuleSet {
    /// Adds the rules in `text`, which may `use` libraries. Errors name their place in `file`, and leave the set as it
    /// was.
    pub fn load(&mut self, file: &str, text: &str) -> Result<()> {
        self.load_source(SourceFile { name: file.into(), text: text.into() }, None)
    }

    /// Does what [`load`](Self::load) does for a file that is built into a program, but compiles each rule only when a
    /// driver meets an op that it may match, which keeps start-up short.
    ///
    /// A mistake is then found late, and may panic, so a test should load the file with
    /// [shortcuts](Context::set_shortcuts) off, which has it compiled at once. The rules of one family become one
    /// [`Pattern`](crate::Pattern), which [`members`](crate::Pattern::members) takes apart.
    pub fn load_lazily(&mut self, file: &str, text: &'static str) -> Result<()> {
        if !self.cx.shortcuts() {
            return self.load(file, text);
        }
        Loader { set: self, open: Vec::new(), is_lazy: true }.lazy_file(file, text).map(drop)
    }

    /// Adds the rules in the file at `path`, which may `use` libraries, and files by their path relative to it.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.load_source(read_source(&self.cx, path, "rules")?, path.parent())
    }

    /// Adds the items that `tokens` spell, whose spans are in `source`. Queries are added like rules.
    pub(crate) fn load_tokens(
        &mut self,
        source: &Arc<SourceFile>,
        folder: Option<&Path>,
        tokens: &[Token],
    ) -> Result<()> {
        Loader { set: self, open: Vec::new(), is_lazy: false }.items(&mut OpenFile::new(source.clone(), folder), tokens)
    }

    fn load_source(&mut self, source: SourceFile, folder: Option<&Path>) -> Result<()> {
        let before = self.clone();
        let loaded = Loader { set: self, open: Vec::new(), is_lazy: false }.file(source, folder);
        if loaded.is_err() {
            *self = before;
        }
        loaded.map(drop)
    }
}

impl Loader<'_> {
    /// Loads a file, and gives the operators that it exports.
    fn file(&mut self, source: SourceFile, folder: Option<&Path>) -> Result<Operators> {
        let source = Arc::new(source);
        let tokens = tokenize(&source.text).map_err(|fault| source.fault(&self.set.cx, &fault))?;
        let mut file = OpenFile::new(source.clone(), folder);
        self.items(&mut file, &tokens).map(|()| file.exported)
    }

    /// The same, but puts off the defs and the rules that allow it.
    fn lazy_file(&mut self, name: &str, text: &'static str) -> Result<Operators> {
        let mut file = OpenFile::new(Arc::new(SourceFile { name: name.into(), text: text.into() }), None);
        let outlines = index::look_up(self.set.index, text).map_or_else(|| Outline::of_file(text), Ok);
        let outlines = outlines.map_err(|fault| file.source.fault(&self.set.cx, &fault))?;
        self.set.lazy_texts.push(text);
        // The last item that had a rule of each name, if it was put off.
        let mut named = FxHashMap::<&str, Option<Arc<DeferredRules>>>::default();
        named.reserve(outlines.len());
        let mut tokens = Vec::new();
        for mut outline in outlines {
            let place = Place { set: self.set, operators: &file.operators, source: &file.source, text };
            if let Some(name) = outline.def {
                let def = NamedDef::deferred(&place, &outline);
                self.set.defs.insert(name.into(), def);
                continue;
            }
            let deferred = outline.is_plain.then(|| Arc::new(DeferredRules::new(&place, &mut outline)));
            let namesakes = Vec::from_iter(outline.names.iter().filter_map(|name| named.get(name)));
            if !namesakes.is_empty() {
                let in_order = namesakes.into_iter().flatten().chain(&deferred);
                in_order.for_each(|rules| rules.count_names(&mut file.name_counts));
            }
            named.extend(outline.names.iter().map(|&name| (name, deferred.clone())));
            match deferred {
                Some(rules) => self.set.deferred.push((self.set.rules.len(), rules)),
                None => {
                    let read = tokenize_item(text, outline.start, &mut tokens);
                    read.map_err(|fault| file.source.fault(&self.set.cx, &fault))?;
                    self.items(&mut file, &tokens)?;
                }
            }
        }
        Ok(file.exported)
    }

    fn items(&mut self, file: &mut OpenFile, tokens: &[Token]) -> Result<()> {
        let source = file.source.clone();
        // An error in a used file has its place there, so it cannot travel as a span of this one.
        let mut used_file_error = None;
        let parsed = syntax::parse(&source.text, tokens, &mut |item| match item {
            Item::Use(item) => self.use_item(file, &item).or_else(|error| {
                used_file_error = Some(error);
                item.span.fault("")
            }),
            Item::Def(item) => self.def(file, &item),
            Item::Rule(item) => self.rule(file, item),
            Item::Query(item) => {
                let rule = self.scope(file).query(&item)?;
                self.set.rules.push(Arc::new(rule));
                Ok(())
            }
            Item::TypeRule(item) => {
                let rule = self.scope(file).type_rule(&item)?;
                self.set.conversion.type_rules.push(Arc::new(rule));
                Ok(())
            }
            Item::ConvertTypesIn(subjects) => subjects.iter().try_for_each(|subject| {
                let test = self.scope(file).op_test(subject, &[])?;
                self.set.conversion.retyped.push(Arc::new(test));
                Ok(())
            }),
            Item::Legality(item) => self.legality(file, &item),
        });
        parsed.map_err(|fault| used_file_error.unwrap_or_else(|| source.fault(&self.set.cx, &fault)))
    }

    fn scope<'f>(&'f self, file: &'f OpenFile) -> FileScope<'f> {
        let RuleSet { cx, natives, defs, .. } = &*self.set;
        FileScope { cx, natives, defs, operators: &file.operators, source: &file.source }
    }

    fn def(&mut self, file: &mut OpenFile, item: &syntax::DefItem) -> syntax::Parsed<()> {
        let def = Arc::new(self.scope(file).def(item)?);
        match item.name {
            syntax::DefName::Word(name) => {
                self.set.defs.insert(name.into(), NamedDef::Compiled(def.clone()));
                if let Some(promise) = &def.promise {
                    let cases = self.scope(file).cases(item, promise)?;
                    self.set.rules.extend(cases.into_iter().map(Arc::new));
                }
            }
            syntax::DefName::Operator(operator) => {
                file.operators.insert(operator, def.clone());
                file.exported.insert(operator, def);
            }
        }
        Ok(())
    }

    fn rule(&mut self, file: &mut OpenFile, mut item: RuleItem) -> syntax::Parsed<()> {
        number_repeated(&mut file.name_counts, &mut item.name);
        let rules = self.scope(file).rules(&item)?;
        self.set.rules.extend(rules.into_iter().map(Arc::new));
        Ok(())
    }

    fn legality(&mut self, file: &OpenFile, item: &syntax::LegalityItem) -> syntax::Parsed<()> {
        for subject in &item.subjects {
            let breadth = match subject.kind {
                syntax::NodeKind::Word("_") => Breadth::Everything,
                syntax::NodeKind::Word(_) => Breadth::Dialect,
                _ => Breadth::Ops,
            };
            let test = Arc::new(self.scope(file).op_test(subject, &item.guards)?);
            self.set.conversion.legality.push(LegalityRule { is_legal: item.is_legal, breadth, test });
        }
        Ok(())
    }

    fn use_item(&mut self, file: &mut OpenFile, item: &UseItem) -> Result<()> {
        let operators = self.used_file(file, item)?;
        if item.is_public {
            file.exported.extend(operators.clone());
        }
        file.operators.extend(operators);
        Ok(())
    }

    /// Loads what `item` names, unless the set has it already, and gives the operators that it exports.
    fn used_file(&mut self, user: &OpenFile, item: &UseItem) -> Result<Operators> {
        let cx = self.set.cx.clone();
        let error = |message: String| user.source.error(&cx, item.span, message);
        let path = user.folder.map(|folder| folder.join(item.name)).filter(|path| path.is_file());
        let libraries = || self.set.libraries.iter().rev().chain(library::built_in(&cx));
        let library = libraries().find(|library| library.name == item.name).copied();
        let key = match (&path, library) {
            (Some(path), _) => FileKey::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())),
            (None, Some(library)) => FileKey::Library(library.name),
            (None, None) => {
                let what = if user.folder.is_some() { "file or library" } else { "library" };
                let hint = suggestion(item.name, libraries().map(|library| library.name));
                return Err(error(format!("there is no {what} called \"{}\"{hint}", item.name)));
            }
        };
        if let Some(operators) = self.set.used.get(&key) {
            return Ok(operators.clone());
        }
        if self.open.contains(&key) {
            return Err(error(format!("\"{}\" uses itself, directly or through other files", item.name)));
        }
        if self.open.len() == MAX_USE_DEPTH {
            return Err(error(format!("files use each other more than {MAX_USE_DEPTH} deep")));
        }

        self.open.push(key.clone());
        let loaded = match (&path, library) {
            (Some(path), _) => read_source(&cx, path, "rules").and_then(|source| self.file(source, path.parent())),
            (None, Some(library)) => {
                (library.natives)(self.set);
                match self.is_lazy {
                    true => self.lazy_file(library.name, library.text),
                    false => self.file(SourceFile { name: library.name.into(), text: library.text.into() }, None),
                }
            }
            (None, None) => unreachable!("a name that has a key is a file or a library"),
        };
        self.open.pop();
        let operators = loaded.map_err(|error| error.note(&cx, user.source.loc(&cx, item.span), "it is used here"))?;
        self.set.used.insert(key, operators.clone());
        Ok(operators)
    }
}

/// Reads a file, which errors say holds the `content`.
pub(crate) fn read_source(cx: &Context, path: &Path, content: &str) -> Result<SourceFile> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // The byte past the limit makes the lexer report that the file is too large.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| {
        Error::new(format_args!("cannot read the {content} in {name}: {error}")).classify(ErrorKind::Io)
    })?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..0x80, 0, 1..0x80, 0, ..] | [0, 1..0x80, 0, 1..0x80, ..] = bytes[..]
    {
        let start = Loc::file(cx, cx.name(&name), 1, 1);
        return Err(
            Error::at(cx, start, "a rule file must be UTF-8, and this one is UTF-16").classify(ErrorKind::Definition)
        );
    }
    let source = SourceFile { name: name.into(), text: String::from_utf8_lossy(&bytes).into() };
    match str::from_utf8(&bytes) {
        Err(error) if bytes.len() <= MAX_FILE_SIZE => {
            let at = error.valid_up_to() as u32;
            Err(source.error(cx, Span { start: at, end: at }, "a rule file must be UTF-8"))
        }
        _ => Ok(source),
    }
}
