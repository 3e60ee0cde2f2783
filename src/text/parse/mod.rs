//! The reader: recursive descent straight over the bytes of the source, with no token objects.

mod affine;
mod attrs;
mod definitions;
mod elements;
mod extended;
mod locations;
mod names;
mod ops;
mod pieces;
mod regions;
mod repeats;
mod stream;
mod tokens;
mod types;
mod values;

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::definitions::Definitions;
pub(super) use self::extended::brackets_end;
use self::ops::Current;
use self::pieces::{Fetch, Piece};
use self::regions::Scope;
use self::repeats::Repeats;
use self::stream::Blob;
pub use self::stream::parse_reader;
use self::tokens::LineCursor;
pub(super) use self::tokens::{is_keyword_part, is_keyword_start, is_suffix_part};
pub use self::values::{Argument, Operand};
use super::{MAX_NESTING, stack};
use crate::{Attr, BlockId, Body, Context, Error, ErrorKind, Loc, Module, Name, NewOp, Point, Result, Type, builtin};

/// The entries of a dictionary that is being read.
pub(super) type Entries = SmallVec<[(Name, Attr); 4]>;

/// How [`parse`] reads.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ParseOptions {
    allow_unregistered: bool,
    lines_before: u32,
}

impl ParseOptions {
    /// Lets ops, types and attributes that no dialect defines pass through.
    pub fn allow_unregistered(self, allow_unregistered: bool) -> Self {
        Self { allow_unregistered, ..self }
    }

    /// Gives the number of the source's first line, for a source that is part of a file.
    pub fn first_line(self, line: u32) -> Self {
        Self { lines_before: line.saturating_sub(1), ..self }
    }
}

/// Reads a file, which locations and errors call `file_name`. Unless it is one `module`, it gets one around it.
///
/// The module is not yet [verified](Module::verify).
pub fn parse(cx: &Context, source: &str, file_name: &str, options: &ParseOptions) -> Result<Module> {
    let parser = || Parser::new(cx, source, file_name, options);
    let may_cut = cx.has_threads() && cx.shortcuts();
    let pieces = if may_cut { pieces::of_source(cx, parser().text.as_bytes()) } else { Vec::new() };
    if !pieces.is_empty()
        && let Ok(module) = (Parser { pieces: &pieces, ..parser() }).module()
    {
        return Ok(module);
    }
    parser().module().map_err(|error| error.classify(ErrorKind::Syntax))
}

/// Reads a type, such as `vector<4xf32>`.
pub fn parse_type(cx: &Context, text: &str) -> Result<Type> {
    parse_whole(cx, text, |p| p.ty())
}

/// Reads an attribute, such as `4 : i32`.
pub fn parse_attr(cx: &Context, text: &str) -> Result<Attr> {
    parse_whole(cx, text, |p| p.attr())
}

fn parse_whole<T>(cx: &Context, text: &str, read: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
    let mut p = Parser::new(cx, text, "<text>", &ParseOptions::default());
    let whole = read(&mut p).and_then(|value| match p.at_end() {
        true => Ok(value),
        false => Err(p.error("expected the end of the text")),
    });
    whole.map_err(|error| error.classify(ErrorKind::Syntax))
}

/// Reads MLIR text. The hooks of a dialect get one, which stands at the next token.
pub struct Parser<'a> {
    cx: &'a Context,
    text: &'a str,
    /// The strings whose content is no longer in `text`.
    blobs: &'a [Blob],
    pos: usize,
    file: Name,
    cursor: Cell<LineCursor>,
    allow_unregistered: bool,
    /// The pieces that are yet to be read, and what gives their text if that is not in `text`.
    pieces: &'a [Piece],
    fetch: Option<Fetch<'a>>,
    /// Where `text` stands in the source, if it is only a piece.
    piece_start: Option<usize>,
    definitions: Arc<Definitions<'a>>,
    caches: Caches<'a>,
    repeats: Repeats,
    /// How many types and attributes are open, and the most that ever were, counted through aliases.
    depth: usize,
    deepest: usize,
    /// The length of the aliases that were used, spelled out.
    expansion: u64,
    inside_type: bool,
    open_types: Vec<(Type, bool)>,
    current: Current<'a>,
    scope: Scope<'a>,
    /// An empty scope that has room from the last isolated op.
    spare: Option<Box<Scope<'a>>>,
}

/// What spares the context's locks and tables.
#[derive(Default)]
struct Caches<'a> {
    names: FxHashMap<&'a str, Name>,
    /// Each with the expansion of the aliases in it.
    types: FxHashMap<&'a str, (Type, u64)>,
    numbers: FxHashMap<(&'a str, bool, Type), Attr>,
    /// The dictionaries of one entry.
    dicts: FxHashMap<(Name, Attr), Attr>,
}

impl<'a> Parser<'a> {
    fn new(cx: &'a Context, text: &'a str, file_name: &str, options: &ParseOptions) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut parser = Self {
            cx,
            text,
            blobs: &[],
            pos: 0,
            file: cx.name(file_name),
            cursor: Cell::new(LineCursor::starting(text.as_bytes(), 0, options.lines_before.saturating_add(1))),
            allow_unregistered: options.allow_unregistered,
            pieces: &[],
            fetch: None,
            piece_start: None,
            definitions: Arc::default(),
            caches: Caches::default(),
            repeats: Repeats::default(),
            depth: 0,
            deepest: 0,
            expansion: 0,
            inside_type: false,
            open_types: Vec::new(),
            current: Current::top(cx),
            scope: Scope::new(cx),
            spare: None,
        };
        parser.reset(0);
        parser
    }

    /// The context of what is read.
    #[inline]
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    fn module(mut self) -> Result<Module> {
        let resources = self.read_definitions()?;
        let block = self.scope.body.append_block(self.scope.body.root(), &[]);
        for definition in self.definitions.extents.clone() {
            self.ops_up_to(definition.start, block)?;
            self.pos = definition.end;
            // The same text may now name an alias.
            self.repeats.clear();
        }
        self.ops_up_to(self.text.len(), block)?;
        if !self.pieces.is_empty() {
            return Err(pieces::wrong_guess());
        }
        self.check_labels()?;
        self.finish_scope()?;
        self.check_expansion()?;
        let mut top = self.scope.body;
        if top.op_count() != 1 || top.ops(block).any(|op| top.kind(op) != builtin::MODULE) {
            let inner = std::mem::replace(&mut top, Body::new(self.cx));
            let block = top.append_block(top.root(), &[]);
            top.create(
                Point::End(block),
                NewOp::new(builtin::MODULE).loc(Loc::file(self.cx, self.file, 0, 0)).inner(inner),
            );
        }
        top.resources = Some(std::sync::Arc::new(resources));
        Ok(Module::from_top(top))
    }

    /// Reads top-level ops as if the text ended at `end`. So an op whose last part is optional, such as a dictionary,
    /// cannot mistake the `{-#` or the alias that follows it for that part.
    fn ops_up_to(&mut self, end: usize, block: BlockId) -> Result<()> {
        let whole = self.text;
        self.move_cursor(self.pos);
        self.text = &whole[..end];
        while !self.at_end() {
            self.op_or_pieces(block)?;
        }
        self.text = whole;
        self.cursor.set(self.cursor.get().extended(whole.as_bytes()));
        Ok(())
    }

    fn intern(&mut self, text: Cow<'a, str>) -> Name {
        match text {
            Cow::Borrowed(text) => *self.caches.names.entry(text).or_insert_with(|| self.cx.name(text)),
            Cow::Owned(text) => self.cx.name(&text),
        }
    }

    /// Reads what lies one level deeper in a type or attribute.
    #[inline]
    fn nested<T: Send>(&mut self, read: impl FnOnce(&mut Self) -> Result<T> + Send) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.pos));
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let value = stack::descend(self.depth, || read(self));
        self.depth -= 1;
        value
    }

    #[cold]
    fn too_deep(&self, pos: usize) -> Error {
        self.past_limit(pos, format_args!("types and attributes nest deeper than the limit of {MAX_NESTING} levels"))
    }
}
