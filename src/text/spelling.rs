//! How a dialect declares the syntax of its types and attributes: by a template, or by a pair of hooks.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::parse::is_keyword_part;
use super::{Enum, Parser, Printer};
use crate::ops::Text;
use crate::{Attr, AttrKind, Context, Mnemonic, Param, ParametricDef, Result, Type};

type ParseHook = Box<dyn Fn(&mut Parser<'_>) -> Result<Param> + Send + Sync>;
type PrintHook = Box<dyn Fn(&mut Printer<'_>, Param) + Send + Sync>;
type ShapeHook = Box<dyn Fn(&Context, Type) -> Option<(Vec<i64>, Type)> + Send + Sync>;
type AliasHook = Box<dyn Fn(&Context, Param) -> Option<String> + Send + Sync>;

/// The part of a [`ParametricDef`] that concerns text.
#[derive(Default)]
pub(crate) struct Spelling {
    form: Form,
    cases: Vec<&'static Enum>,
    pub(super) alias: Option<AliasHook>,
    /// A `$` word of the template that stands for no kind of parameter.
    unknown_word: Option<String>,
    pub(super) shape: Option<ShapeHook>,
}

#[derive(Default)]
enum Form {
    /// `<a, b>`, where each parameter shows its own kind.
    #[default]
    Plain,
    Template(Vec<Piece>),
    Hooks(ParseHook, PrintHook),
}

enum Piece {
    Text(Text),
    One(Slot),
    List(Slot),
}

#[derive(Clone, Copy)]
enum Slot {
    Any,
    Type,
    Attr,
    Int,
    Keyword,
    String,
    /// An index into [`Spelling::cases`].
    Enum(usize),
}

const PLAIN: &[Piece] = &[Piece::Text(Cow::Borrowed("<")), Piece::List(Slot::Any), Piece::Text(Cow::Borrowed(">"))];

impl ParametricDef {
    /// Gives the text that follows the mnemonic. Without it, that is the parameters between `<` and `>`.
    ///
    /// Each of `$type`, `$attr`, `$int`, `$keyword`, `$string` and `$enum` stands for the next [`Param`]. The last may
    /// end in `...`, and is then a list with commas. All else is printed as it stands, and read with any spacing.
    ///
    /// ```
    /// use spirula::text::parse_type;
    /// use spirula::{Context, Dialect, ParametricDef};
    ///
    /// let cx = Context::new([Dialect::new("toy").types([ParametricDef::new("toy.list").template("<$int x $type>")])]);
    /// assert_eq!(cx.display(parse_type(&cx, "!toy.list< 4  x f32>")?), "!toy.list<4 x f32>");
    /// # Ok::<(), spirula::Error>(())
    /// ```
    pub fn template(mut self, template: &str) -> Self {
        let piece = |text: &str| Piece::Text(text.to_owned().into());
        let mut parts = template.split('$');
        let mut pieces = Vec::from_iter(parts.next().map(piece));
        let mut enums = 0;
        for part in parts {
            let (word, text) = part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
            let slot = match word {
                "type" => Slot::Type,
                "attr" => Slot::Attr,
                "int" => Slot::Int,
                "keyword" => Slot::Keyword,
                "string" => Slot::String,
                "enum" => Slot::Enum(enums),
                _ => {
                    self.spelling.unknown_word = Some(word.into());
                    Slot::Any
                }
            };
            enums += usize::from(word == "enum");
            pieces.extend(match text.strip_prefix("...") {
                Some(text) => [Piece::List(slot), piece(text)],
                None => [Piece::One(slot), piece(text)],
            });
        }
        self.spelling.form = Form::Template(pieces);
        self
    }

    /// Gives the keywords of the template's next `$enum`.
    pub fn cases(mut self, cases: &'static Enum) -> Self {
        self.spelling.cases.push(cases);
        self
    }

    /// Gives a type hooks for the text that follows its mnemonic.
    pub fn type_syntax(
        self,
        parse: impl Fn(&mut Parser<'_>) -> Result<Type> + Send + Sync + 'static,
        print: impl Fn(&mut Printer<'_>, Type) + Send + Sync + 'static,
    ) -> Self {
        self.hooks(parse, print, Param::as_type)
    }

    /// Gives an attribute hooks for the text that follows its mnemonic.
    pub fn attr_syntax(
        self,
        parse: impl Fn(&mut Parser<'_>) -> Result<Attr> + Send + Sync + 'static,
        print: impl Fn(&mut Printer<'_>, Attr) + Send + Sync + 'static,
    ) -> Self {
        self.hooks(parse, print, Param::as_attr)
    }

    fn hooks<T: Into<Param> + 'static>(
        mut self,
        parse: impl Fn(&mut Parser<'_>) -> Result<T> + Send + Sync + 'static,
        print: impl Fn(&mut Printer<'_>, T) + Send + Sync + 'static,
        open: fn(Param) -> Option<T>,
    ) -> Self {
        let print: PrintHook = Box::new(move |p, value| open(value).into_iter().for_each(|value| print(p, value)));
        self.spelling.form = Form::Hooks(Box::new(move |p| parse(p).map(T::into)), print);
        self
    }

    /// Where `alias` gives a name, the value is printed once at the top of the file, and by that name elsewhere.
    pub fn alias(mut self, alias: impl Fn(&Context, Param) -> Option<String> + Send + Sync + 'static) -> Self {
        self.spelling.alias = Some(Box::new(alias));
        self
    }

    /// Lets `dense<...>` have this type; `shape` gives its dimensions and its element type.
    pub fn shaped(
        mut self,
        shape: impl Fn(&Context, Type) -> Option<(Vec<i64>, Type)> + Send + Sync + 'static,
    ) -> Self {
        self.spelling.shape = Some(Box::new(shape));
        self
    }

    /// Finds a mistake in the template. The reason completes "the template".
    pub(crate) fn check_template(&self) -> Result<(), String> {
        if let Some(word) = &self.spelling.unknown_word {
            return Err(format!("has the unknown parameter `${word}`"));
        }
        let enums = self.slots().filter(|slot| matches!(slot, Slot::Enum(_))).count();
        if enums > self.spelling.cases.len() {
            return Err("has an `$enum` for which `cases` gives no keywords".into());
        }
        Ok(())
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.pieces().iter().filter_map(|piece| match *piece {
            Piece::One(slot) | Piece::List(slot) => Some(slot),
            Piece::Text(_) => None,
        })
    }

    /// Whether the template has no parameters, so that there is only one such type or attribute.
    pub(crate) fn has_no_params(&self) -> bool {
        self.slots().next().is_none()
    }

    /// Whether these are parameters that the template could have read.
    pub(crate) fn fits_template(&self, mut params: &[Param]) -> bool {
        let fits = |slot: Slot, param: &Param| match (slot, param) {
            (Slot::Enum(index), Param::Int(value)) => self.spelling.cases[index].spells(*value),
            (Slot::Any, _) | (Slot::Type, Param::Type(_)) | (Slot::Attr, Param::Attr(_)) => true,
            (Slot::Int, Param::Int(_)) | (Slot::Keyword | Slot::String, Param::Name(_)) => true,
            _ => false,
        };
        for piece in self.pieces() {
            match (piece, params) {
                (Piece::Text(_), _) => {}
                (Piece::List(slot), rest) => return rest.iter().all(|param| fits(*slot, param)),
                (Piece::One(slot), [first, rest @ ..]) if fits(*slot, first) => params = rest,
                (Piece::One(_), _) => return false,
            }
        }
        params.is_empty()
    }

    /// What the rule checker and the prover may try for each parameter, out of these types and integers.
    pub(crate) fn param_choices(&self, types: &[Type], ints: &[i64]) -> Option<Vec<Vec<Param>>> {
        let Form::Template(_) = self.spelling.form else { return Some(Vec::new()) };
        let choices = |slot| match slot {
            Slot::Type => Some(types.iter().copied().map(Param::Type).collect()),
            Slot::Int => Some(ints.iter().copied().map(Param::Int).collect()),
            Slot::Enum(index) => Some(self.spelling.cases[index].values().map(Param::Int).collect()),
            _ => None,
        };
        self.slots().map(choices).collect()
    }

    /// The keywords, if the one parameter is an `$enum`.
    pub(crate) fn as_enum(&self) -> Option<&'static Enum> {
        self.cases_of(0).filter(|_| matches!(self.pieces(), [_, Piece::One(_), _]))
    }

    /// The keywords of a parameter that is an `$enum`.
    pub(crate) fn cases_of(&self, param: usize) -> Option<&'static Enum> {
        match self.pieces().get(2 * param + 1)? {
            Piece::One(Slot::Enum(index)) => self.spelling.cases.get(*index).copied(),
            _ => None,
        }
    }

    fn pieces(&self) -> &[Piece] {
        if let Form::Template(pieces) = &self.spelling.form { pieces } else { PLAIN }
    }

    /// Whether what is next can start the text after the mnemonic.
    pub(super) fn is_next(&self, p: &Parser<'_>) -> bool {
        match self.pieces() {
            [Piece::Text(text), ..] if let Some(token) = tokens(text).next() => p.at(token),
            _ => self.cases_of(0).is_some_and(|cases| p.at_enum(cases)),
        }
    }

    /// Reads what follows the mnemonic; `build` makes the value from its parameters.
    pub(super) fn parse<T: Into<Param>>(
        &self,
        p: &mut Parser<'_>,
        build: fn(&Context, Mnemonic, &[Param]) -> T,
    ) -> Result<Param> {
        let (cx, start) = (p.cx(), p.pos());
        let value = match &self.spelling.form {
            Form::Hooks(parse, _) => parse(p)?,
            _ => build(cx, Mnemonic::named(self.name()), &self.parse_params(p)?).into(),
        };
        let mnemonic = Mnemonic::named(self.name());
        let params =
            value.as_type().and_then(|ty| ty.params(cx, mnemonic)).or_else(|| value.as_attr()?.params(cx, mnemonic));
        match params.map(|params| self.check_params(cx, params)) {
            Some(Err(why)) => Err(p.error_at(start, format_args!("invalid '{}': {why}", cx.display(value)))),
            _ => Ok(value),
        }
    }

    fn parse_params(&self, p: &mut Parser<'_>) -> Result<SmallVec<[Param; 4]>> {
        let pieces = match &self.spelling.form {
            Form::Plain if !p.at("<") => &[],
            _ => self.pieces(),
        };
        let mut params = SmallVec::<[Param; 4]>::new();
        for piece in pieces {
            match *piece {
                Piece::Text(ref text) => tokens(text).try_for_each(|token| p.expect(token))?,
                Piece::One(slot) => params.push(self.parse_param(p, slot)?),
                Piece::List(_) if [">", ")", "]", "}"].iter().any(|close| p.at(close)) => {}
                Piece::List(slot) => p.separated(|p| self.parse_param(p, slot).map(|param| params.push(param)))?,
            }
        }
        Ok(params)
    }

    fn parse_param(&self, p: &mut Parser<'_>, slot: Slot) -> Result<Param> {
        let start = p.pos();
        Ok(match slot {
            Slot::Any if p.eat("attr") => p.attr()?.into(),
            Slot::Any if p.at_type() => p.ty()?.into(),
            Slot::Any if p.at("\"") => self.parse_param(p, Slot::String)?,
            Slot::Any if p.at_integer() => match p.integer() {
                Ok(value) if !p.at(":") => Param::Int(value),
                _ => {
                    p.reset(start);
                    p.attr()?.into()
                }
            },
            Slot::Type => p.ty()?.into(),
            Slot::Attr | Slot::Any => p.attr()?.into(),
            Slot::Int => Param::Int(p.integer()?),
            Slot::Keyword | Slot::String => {
                let text = p.keyword_or_string()?;
                p.cx().name(&text).into()
            }
            Slot::Enum(index) => p.enum_value(self.spelling.cases[index])?.into(),
        })
    }

    /// Writes what follows the mnemonic.
    pub(super) fn print(&self, p: &mut Printer<'_>, value: Param, params: &[Param]) {
        let pieces = match &self.spelling.form {
            Form::Hooks(_, print) => return print(p, value),
            Form::Plain if params.is_empty() => return,
            _ => self.pieces(),
        };
        let mut params = params.iter().copied();
        for piece in pieces {
            match *piece {
                Piece::Text(ref text) => p.text(text),
                Piece::One(slot) => p.separated(params.next(), |p, param| self.print_param(p, slot, param)),
                Piece::List(slot) => p.separated(&mut params, |p, param| self.print_param(p, slot, param)),
            };
        }
    }

    fn print_param(&self, p: &mut Printer<'_>, slot: Slot, param: Param) {
        use AttrKind::{Bytes, String, Type, TypedString};
        match (param, slot) {
            (Param::Attr(attr), Slot::Any)
                if matches!(attr.kind(p.cx()), Type(_) | String(_) | Bytes(_) | TypedString(..)) =>
            {
                p.text("attr ").attr(attr)
            }
            (Param::Int(value), Slot::Enum(index)) => p.enum_value(self.spelling.cases[index], value),
            (Param::Name(name), Slot::Keyword) => p.keyword_or_string(p.cx().str(name)),
            _ => p.param(param),
        };
    }
}

/// The keywords and punctuation of a template's text.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let word = text.bytes().take_while(|&byte| is_keyword_part(byte)).count();
        let length = if word > 0 { word } else { text.chars().next()?.len_utf8() };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}
