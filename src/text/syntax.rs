//! How an op declares its custom syntax, and the names of its results.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::format::Format;
use super::{Enum, Parser, Printer, function};
use crate::ops::{AttrDecl, Signature, Source, Text};
use crate::{Attr, Body, Context, Name, NewOp, OpDef, OpId, OpKind, Result, Traits, Type, View};

type ParseHook = Box<dyn Fn(&mut Parser<'_>, NewOp) -> Result<NewOp> + Send + Sync>;
type PrintHook = Box<dyn Fn(&mut Printer<'_>, View<'_>, OpId) -> Option<()> + Send + Sync>;
type NameHook = Box<dyn Fn(&Body, OpId, usize, &mut String) + Send + Sync>;
type DeriveHook = fn(&Body, OpId) -> Option<Attr>;

/// The part of an [`OpDef`] that concerns text.
#[derive(Default)]
pub(crate) struct Syntax {
    pub(crate) format: Option<Source>,
    compiled: OnceLock<Box<Compiled>>,
    keywords: Vec<(Text, Type, &'static Enum)>,
    pub(super) hooks: Option<(ParseHook, PrintHook)>,
    pub(super) result_names: Option<NameHook>,
    pub(super) argument_names: Option<fn(&Body, OpId, usize) -> &'static str>,
    pub(super) derived_attr: Option<(&'static str, DeriveHook)>,
    pub(super) default_dialect: Text,
    pub(super) implicit_terminator: Option<OpKind>,
    pub(super) edge_segments: Option<&'static str>,
}

/// What is worked out from a [`Syntax`] on first use.
pub(crate) struct Compiled {
    pub(super) format: Option<Format>,
    /// The op's dialect and the rest of its name, if that can stand alone.
    pub short_name: Option<(Box<str>, Box<str>)>,
    pub defaults: Vec<(Name, Attr)>,
    /// The defaults that the IR leaves out, and generic form spells.
    pub implied: Vec<(Name, Attr)>,
}

impl OpDef {
    /// Gives the op a custom syntax, as an assembly format in MLIR's declarative style and with its spacing.
    ///
    /// | Element | Stands for |
    /// | --- | --- |
    /// | `` `text` `` | a keyword or punctuation; or a space, no space (empty) or a new line (`\n`) |
    /// | `$name` | an operand group, attribute, region, or successor with its arguments |
    /// | `operands` | all the operands |
    /// | `type(X)` | the types of `$name`, `operands` or `results` |
    /// | `functional-type(X, Y)` | `(types of X) -> types of Y` |
    /// | `short-types( ... )` | the elements inside; or, if the other types do not follow from those, all as a function type |
    /// | `attr-dict`, `attr-dict-with-keyword` | the attributes that nothing else shows; one of the two is required |
    /// | `qualified($name)` | a dialect's attribute with its mnemonic |
    /// | `symbol($name)` | a string attribute as `@name` |
    /// | `custom<DynamicIndexList>($values, $numbers)` | `[4, %i]`: each [`DYNAMIC`](crate::DYNAMIC) is the next value |
    /// | `custom<Name>($name)` | an attribute, as a [`Dialect::attr_directive`](crate::Dialect::attr_directive) spells it |
    /// | `( ... X^ ... )?`, `( ... X^ ... ):( ... )?` | a group that is there if `X` is, and what is there otherwise |
    ///
    /// Types that the format leaves out follow from the signature or from [`infer_result`](Self::infer_result). An op
    /// whose types differ from those is printed in generic form, and so is one with optional operands that the format
    /// does not mention. A mistake in the format is reported when its dialect is registered.
    pub fn format(mut self, format: impl Into<Cow<'static, str>>) -> Self {
        self.declared_mut().syntax.format = Some(Source::Text(format.into()));
        self
    }

    /// Gives a function that writes the [format](Self::format) on first use, for ops that come from a table.
    pub fn format_with(mut self, write: fn(&OpDef) -> String) -> Self {
        self.declared_mut().syntax.format = Some(Source::Lazy(write));
        self
    }

    /// Gives hooks for the text after the op's name, which are used if the op has no format.
    ///
    /// `parse` fills an op that has only its kind. `print` is called only for an op with the operands, results,
    /// attributes, regions and successors of its signature, though their types may be wrong. If it returns `None`,
    /// what it wrote is dropped and the op is printed in generic form; it should do so before it writes a region.
    pub fn syntax(
        mut self,
        parse: impl Fn(&mut Parser<'_>, NewOp) -> Result<NewOp> + Send + Sync + 'static,
        print: impl Fn(&mut Printer<'_>, View<'_>, OpId) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        self.declared_mut().syntax.hooks = Some((Box::new(parse), Box::new(print)));
        self
    }

    /// Gives the syntax of `func.func`: `private @name(%a: i32) -> i32 attributes {...} {...}`.
    pub fn function_syntax(self) -> Self {
        self.syntax(function::parse, function::print)
    }

    /// Lets formats and rules spell an integer attribute of type `ty` by keyword.
    pub fn keywords(mut self, attr: impl Into<Cow<'static, str>>, ty: Type, cases: &'static Enum) -> Self {
        self.declared_mut().syntax.keywords.push((attr.into(), ty, cases));
        self
    }

    /// Gives a hook that appends the name of a result, by its index, to a string. The printer makes the name unique.
    /// A result with no name is numbered if it is the first, and else shares the name of the one before it.
    pub fn result_names(mut self, name: impl Fn(&Body, OpId, usize, &mut String) + Send + Sync + 'static) -> Self {
        self.declared_mut().syntax.result_names = Some(Box::new(name));
        self
    }

    /// Gives a hook that names an argument of the entry block of the op's regions, by its index.
    pub fn argument_names(mut self, name: fn(&Body, OpId, usize) -> &'static str) -> Self {
        self.declared_mut().syntax.argument_names = Some(name);
        self
    }

    /// Has generic form show an attribute that follows from the rest of the op. Reading drops it, so it is never stale.
    pub fn derived_attr(mut self, name: &'static str, derive: fn(&Body, OpId) -> Option<Attr>) -> Self {
        self.declared_mut().syntax.derived_attr = Some((name, derive));
        self
    }

    /// Lets the ops of `dialect` go without their prefix directly in this op's regions.
    pub fn default_dialect(mut self, dialect: impl Into<Cow<'static, str>>) -> Self {
        self.declared_mut().syntax.default_dialect = dialect.into();
        self
    }

    /// Lets the custom syntax leave out this terminator where it has no operands and no attributes. Each region
    /// that it must have is then one empty block.
    pub fn implicit_terminator(mut self, kind: OpKind) -> Self {
        self.declared_mut().syntax.implicit_terminator = Some(kind);
        self
    }

    /// Names the property that, in generic form, counts the arguments of each of a variadic group of successors.
    pub fn edge_segments(mut self, attr: &'static str) -> Self {
        self.declared_mut().syntax.edge_segments = Some(attr);
        self
    }

    /// The type and keywords that [`keywords`](Self::keywords) gave an attribute.
    pub(crate) fn keywords_of(&self, attr: &str) -> Option<(Type, &'static Enum)> {
        self.declared().syntax.keywords.iter().find(|entry| entry.0 == attr).map(|&(_, ty, cases)| (ty, cases))
    }

    /// The text of the format, or else which other syntax the op has.
    pub(crate) fn format_text(&self) -> Result<Cow<'_, str>, &'static str> {
        match (&self.declared().syntax.format, &self.declared().syntax.hooks) {
            (Some(source), _) => Ok(source.text(self)),
            (None, Some(_)) => Err("custom"),
            (None, None) => Err("generic"),
        }
    }

    #[inline]
    pub(super) fn compiled_syntax(&self, cx: &Context) -> &Compiled {
        match self.declared().syntax.compiled.get() {
            Some(compiled) => compiled,
            None => self.try_compiled_syntax(cx).unwrap_or_else(|error| panic!("{error}")),
        }
    }

    #[cold]
    pub(crate) fn try_compiled_syntax(&self, cx: &Context) -> Result<&Compiled> {
        let compile = |source: &Source| {
            Format::compile(cx, self, &source.text(self)).map_err(|mistake| source.error(cx, self, "format", mistake))
        };
        let format = self.declared().syntax.format.as_ref().map(compile).transpose()?;
        let default = |decl: &AttrDecl| Some((decl.name, decl.default?));
        let decls = self.compiled(cx).attrs.iter();
        let implied = decls.clone().filter(|decl| !decl.keeps_default).filter_map(default).collect();
        let defaults = decls.filter_map(default).collect();
        let short = self.name().split_once('.').filter(|(_, short)| !short.contains('.'));
        let short_name = self.dialect(cx).zip(short).map(|(dialect, (_, short))| (dialect.name().into(), short.into()));
        Ok(self.declared().syntax.compiled.get_or_init(|| Box::new(Compiled { format, short_name, defaults, implied })))
    }
}

impl Body {
    /// The op's attributes, with those that are left out since they are at their default.
    pub fn attrs_with_defaults(&self, op: OpId) -> Attr {
        let implied = self.def(op).compiled_syntax(self.cx()).implied.iter();
        self.cx().dict_attr(implied.chain(self.attrs(op).entries(self.cx())).copied())
    }
}

/// Whether the op has all that its signature lists, and no more.
#[inline]
pub(super) fn fits(body: &Body, op: OpId, signature: &Signature) -> bool {
    let cx = body.cx();
    let attrs = body.attrs(op);
    let operands = body.operands(op).len();
    let regions = body.regions(op).len() + usize::from(body.has(op, Traits::ISOLATED));
    let entries = attrs.entries(cx);
    let counts = &signature.counts;
    let is_right = |decl: &AttrDecl| match entries.iter().find(|entry| entry.0 == decl.name) {
        Some(entry) => decl.rule.accepts(cx, entry.1),
        None => decl.optional,
    };
    counts.operands.allow(operands)
        && counts.results.allow(body.results(op).len())
        && counts.regions.allow(regions)
        && counts.successors.allow(body.edges(op).len())
        && if entries.is_empty() { !signature.requires_attrs } else { signature.attrs.iter().all(is_right) }
        && (!signature.segmented || signature.operand_ranges(cx, attrs, operands).is_some())
}
