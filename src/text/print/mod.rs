//! The printer. Its first pass over a module is also its last, unless that meets something that gets an alias.

mod affine;
mod aliases;
mod attrs;
mod elements;
mod locations;
mod names;
mod ops;
mod regions;
mod repeats;
mod spill;
mod tokens;
mod types;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{fmt, fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::aliases::keeps_alias;
use self::aliases::{Aliases, Item};
use self::attrs::Elide;
use self::names::Names;
use self::ops::Current;
use self::repeats::Repeats;
use self::spill::Spill;
pub(super) use self::tokens::push_string;
use self::tokens::{push_hex_string, sanitize};
use super::stack;
use crate::{Context, Module, Name, Param, Type};

/// Longer text is not worth keeping a second copy of.
const MAX_CACHED: usize = 4096;
/// Where there are no aliases, a type that is longer than this has `...` for the parts that would have one.
const MAX_UNALIASED: usize = 1 << 20;

/// How [`print()`] writes.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct PrintOptions {
    generic: bool,
    debug_info: bool,
    local_scope: bool,
}

impl PrintOptions {
    /// Writes every op in generic form.
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Writes locations.
    pub fn debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Writes no aliases.
    pub fn local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }
}

/// The text of a module, as `mlir-opt` prints it.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    print_through(module, options, None)
}

/// Makes the text of a module the whole content of `file`. Unlike [`print()`], it holds only a little of it at a time.
pub fn print_to_file(module: &Module, options: &PrintOptions, file: &fs::File) -> io::Result<()> {
    let spill = Spill::new(file);
    let rest = print_through(module, options, Some(&spill));
    spill.finish(&rest)
}

/// Gives the part of the text that has not gone to `spill`.
fn print_through(module: &Module, options: &PrintOptions, spill: Option<&Spill>) -> String {
    let mut file = File { may_fork: true, may_spill: true, ..File::new(*options) };
    loop {
        let (text, findings) = file.pass(module, spill);
        if file.aliases.is_none() && findings.reach.contains(Reach::ALIAS) {
            file.aliases = Some(Aliases::choose(module.cx(), &findings.roots));
        } else if findings.reach.contains(Reach::DISTINCT | Reach::FORKED) {
            file.may_fork = false;
        } else if findings.reach.contains(Reach::RETRACTED) {
            file.may_spill = false;
        } else {
            return text;
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(self, &PrintOptions::default()))
    }
}

impl Context {
    /// The text of a type or an attribute.
    pub fn display(&self, item: impl Into<Param>) -> String {
        let file = File::new(PrintOptions::default().local_scope(true));
        let mut p = Printer::new(self, &file);
        p.param(item.into());
        p.out
    }
}

/// What all the printers of one pass share.
struct File {
    options: PrintOptions,
    /// `None` while they are being collected.
    aliases: Option<Aliases>,
    /// The number of each distinct attribute.
    distinct: Mutex<FxHashMap<u32, u32>>,
    may_fork: bool,
    may_spill: bool,
}

impl File {
    fn new(options: PrintOptions) -> Self {
        Self {
            options,
            aliases: options.local_scope.then(Aliases::default),
            distinct: Mutex::default(),
            may_fork: false,
            may_spill: false,
        }
    }

    fn pass(&mut self, module: &Module, spill: Option<&Spill>) -> (String, Findings) {
        self.distinct = Mutex::default();
        let (mut p, (view, op)) = (Printer::new(module.cx(), self), module.op());
        spill.inspect(|spill| spill.restart());
        p.spill = spill.filter(|_| self.may_spill);
        p.alias_definitions(false);
        p.outermost_op(view, op);
        if !self.options.local_scope {
            p.text("\n").alias_definitions(true);
            let used = std::mem::take(&mut p.findings.resources);
            if let Some(resources) = &module.top.resources {
                p.resources(resources, &used);
            }
        }
        p.text("\n");
        (p.out, p.findings)
    }
}

bitflags::bitflags! {
    /// What some text holds, or how it was made.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Reach: u8 {
        /// Something that gets an alias.
        const ALIAS = 1;
        /// Something that opaque text shares.
        const SHARED = 2;
        const DISTINCT = 4;
        const RESOURCE = 8;
        /// Several threads wrote it.
        const FORKED = 16;
        /// An op took back text that had gone to a file already.
        const RETRACTED = 32;
    }
}

/// What a printer came across, in the order of the text.
#[derive(Default)]
struct Findings {
    reach: Reach,
    /// The outermost items that hold an alias, each with whether it is an op's own location.
    roots: Vec<(Item, bool)>,
    resources: Vec<Name>,
}

/// Writes MLIR text. The hooks of a dialect get one.
pub struct Printer<'a> {
    cx: &'a Context,
    file: &'a File,
    pub(super) out: String,
    /// Where `out` goes once it is long, and how many bytes have gone there.
    spill: Option<&'a Spill<'a>>,
    spilled: usize,
    findings: Findings,
    /// The text of outermost types and attributes, as ranges of `cached_text`.
    cache: FxHashMap<(Item, Elide), (Range<u32>, Reach)>,
    cached_text: String,
    repeats: Repeats<'a>,
    /// How many types and attributes are open.
    depth: usize,
    /// Where the outermost of those starts in `out`.
    item_start: usize,
    open_types: Vec<Type>,
    /// The declared types that the outermost open item has spelled, and how often in all.
    spelled: (FxHashSet<Type>, usize),
    /// How many aliases may be used, of those in the order of their definitions.
    defined_aliases: usize,
    current: Current<'a>,
    names: Arc<Names>,
    /// The names inside the current op, if it is isolated and has been entered.
    inner_names: Option<Arc<Names>>,
}

impl<'a> Printer<'a> {
    fn new(cx: &'a Context, file: &'a File) -> Self {
        Self {
            cx,
            file,
            out: String::new(),
            spill: None,
            spilled: 0,
            findings: Findings::default(),
            cache: FxHashMap::default(),
            cached_text: String::new(),
            repeats: Repeats::default(),
            depth: 0,
            item_start: 0,
            open_types: Vec::new(),
            spelled: Default::default(),
            defined_aliases: usize::MAX,
            current: Current::default(),
            names: Arc::default(),
            inner_names: None,
        }
    }

    /// The context of what is written.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    pub(super) fn param(&mut self, param: Param) -> &mut Self {
        match param {
            Param::Type(ty) => self.ty(ty),
            Param::Attr(attr) => self.attr(attr),
            Param::Int(value) => self.integer(value),
            Param::Name(name) => self.string(self.cx.str(name)),
        }
    }

    #[inline]
    fn is_collecting(&self) -> bool {
        self.file.aliases.is_none()
    }

    fn note(&mut self, item: Item, is_deferred: bool) {
        self.findings.reach |= Reach::ALIAS;
        if self.is_collecting() {
            self.findings.roots.push((item.normalized(self.cx), is_deferred));
        }
    }

    /// Runs `write`, and tells what its text holds.
    fn measure(&mut self, write: impl FnOnce(&mut Self)) -> Reach {
        let before = std::mem::take(&mut self.findings.reach);
        write(self);
        let reach = self.findings.reach;
        self.findings.reach |= before;
        reach
    }

    /// Writes a part of an op in which MLIR does not look for aliases.
    fn unsearched(&mut self, write: impl FnOnce(&mut Self)) {
        let count = self.findings.roots.len();
        if !self.measure(write).contains(Reach::SHARED) {
            self.findings.roots.truncate(count);
        }
    }

    #[inline]
    fn item(&mut self, item: Item, elide: Elide) -> &mut Self {
        if self.depth > 0 {
            self.aliased_or_spelled(item, elide);
            return self;
        }
        let reach = match self.cache.get(&(item, elide)) {
            Some((range, reach)) => {
                self.out.push_str(&self.cached_text[range.start as usize..range.end as usize]);
                *reach
            }
            None => self.first_use(item, elide),
        };
        self.findings.reach |= reach;
        if reach.contains(Reach::ALIAS) {
            self.note(item, false);
        }
        self
    }

    fn first_use(&mut self, item: Item, elide: Elide) -> Reach {
        let start = self.out.len();
        let reach = self.measure(|p| p.aliased_or_spelled(item, elide));
        let (text, cached) = (&self.out[start..], self.cached_text.len());
        if text.len() <= MAX_CACHED
            && !reach.contains(Reach::RESOURCE)
            && let Ok(end) = u32::try_from(cached + text.len())
        {
            self.cache.insert((item, elide), (cached as u32..end, reach));
            self.cached_text.push_str(text);
        }
        reach
    }

    fn aliased_or_spelled(&mut self, item: Item, elide: Elide) {
        if self.is_collecting() && item.normalized(self.cx).alias_stem(self.cx).is_some() {
            self.findings.reach |= Reach::ALIAS;
        } else if !self.alias(item.normalized(self.cx)) {
            self.spell(item, elide);
        }
    }

    fn spell(&mut self, item: Item, elide: Elide) {
        if self.depth == 0 {
            self.item_start = self.out.len();
        } else if self.file.options.local_scope
            && self.out.len() - self.item_start > MAX_UNALIASED
            && matches!(item, Item::Type(ty) if keeps_alias(self.cx, ty.into()))
        {
            return self.out.push_str("...");
        }
        self.depth += 1;
        stack::descend(self.depth, || match item {
            Item::Type(ty) => self.spell_type(ty),
            Item::Attr(attr) => self.spell_attr(attr, elide),
            Item::Loc(loc) => _ = self.text("loc(").spell_location(loc).text(")"),
        });
        self.depth -= 1;
        if self.depth == 0 && self.spelled.1 > 0 {
            self.spelled = Default::default();
        }
    }
}
