//! One op's declaration.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::{Signature, Text};
use crate::context::TypeMap;
use crate::context::parametric::quick_hash;
use crate::rules::program::SourceFile;
use crate::text::Syntax;
use crate::{Body, Context, Dialect, OpId, Result, Traits, View};

/// Which op something is. Dialects export constants of this type, which work in a `match`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct OpKind(u64);

impl OpKind {
    /// The kind of the op with this full name, such as `"arith.addi"`.
    pub const fn named(name: &str) -> Self {
        Self(quick_hash(name))
    }

    /// One of 64 bits, for a set of kinds that may hold too many.
    #[inline(always)]
    pub(crate) fn bit(self) -> u64 {
        1 << (self.0 >> 58)
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

/// The text of a signature or a format.
pub(crate) enum Source {
    Text(Text),
    /// A function that writes the text when it is needed.
    Lazy(fn(&OpDef) -> String),
    InFile(Box<Quoted>),
}

/// A part of a dialect file.
pub(crate) struct Quoted {
    pub text: String,
    pub file: Arc<SourceFile>,
    /// The byte of the file at which the text starts.
    pub offset: usize,
}

impl Source {
    pub(crate) fn text(&self, def: &OpDef) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Lazy(write) => write(def).into(),
            Self::InFile(quoted) => Cow::Borrowed(&quoted.text),
        }
    }
}

type Declare = fn(OpDef) -> OpDef;
type Verifier = dyn Fn(View, OpId) -> Result<()> + Send + Sync;
type Effects = dyn Fn(&Body, OpId) -> Traits + Send + Sync;

/// The declaration of an op, from which its verifier, syntax and type inference follow.
///
/// # Signatures
///
/// ```text
/// (lhs: T, rhs: T, rest: index*, mask: bool_like(T)?)      operands: one, any number, or optional
/// {predicate: i64, note: string?, flags: #my.flags = "#my.flags<none>"}      inherent attributes
/// -> (result: T)
/// regions(body, cases*) successors(default, targets*)
/// where T: int_like | float_like
/// ```
///
/// Every part may be left out, and `-> T` is short for `-> (result: T)`. A type is one of these:
///
/// | Type | Meaning |
/// | --- | --- |
/// | `T` | A variable, which starts with a capital. It is one type throughout the op. |
/// | `element(T)`, `bool_like(T)` | A function of a variable. [`Dialect::type_function`] adds more. |
/// | `typeof(value)` | The type of an attribute. |
/// | `int_like & same_shape(T)` | Conditions that must all hold. `where` gives those of a variable. |
/// | `same_shape(T) = T` | The same, with a default for builders, rules and formats that give no type. |
///
/// A condition is a relation to a variable: `same_shape`, `same_element`, `same_width`, `wider`, `narrower`, or one
/// from [`Dialect::type_relation`]. Or it is a dialect's type with its parameters, such as `!toy.pair<T, _>`. Or it is
/// alternatives with `|` between them, each a fixed type (`i1` to `i64`, `index`, `f16` to `f64`), a `!dialect.type` or a
/// constraint: `any`, `int`, `any_int`, `float`, `vector`, `tensor`, `memref`, `ranked_memref`, `function`,
/// `bool_like`, `int_like`, `index_like` (both on scalars, vectors and tensors, the first with `index` too),
/// `float_like`, or one from [`Dialect::type_constraint`].
///
/// An attribute is `#dialect.attribute`, `any`, `unit`, `bool`, `i32`, `i64`, `index`, `int`, `float`, `string`,
/// `symbol`, `flat_symbol`, `type`, `function_type`, `array`, `dict`, `i32_array`, `i64_array`, `affine_map`, `typed`,
/// `alignment`, or one from [`Dialect::attr_constraint`]. One at its default is left out of the op; with a `?` after the
/// default, it is only left out of the custom syntax.
///
/// An op with more than one optional or variadic operand holds their counts in `operandSegmentSizes`. The arguments
/// that a branch passes belong to its [`Edge`](crate::Edge)s, and are no part of the signature.
///
/// ```
/// use spirula::{OpDef, Traits};
///
/// let xor = OpDef::new("bits.xor")
///     .summary("Bitwise exclusive or.")
///     .signature("(lhs: T, rhs: T) -> (result: T) where T: int_like")
///     .traits(Traits::PURE | Traits::COMMUTATIVE);
/// assert_eq!(xor.name(), "bits.xor");
/// ```
pub struct OpDef {
    name: Text,
    kind: OpKind,
    dialect: Option<u32>,
    /// Empty until something is declared or asked.
    declared: OnceLock<Box<Declared>>,
    /// What [`lazily`](Self::lazily) has put off, in order.
    pending: [Option<Declare>; 2],
}

/// All that is declared of an op beside its name.
pub(crate) struct Declared {
    pub signature: Source,
    compiled: OnceLock<Box<Signature>>,
    interfaces: TypeMap,
    pub syntax: Syntax,
    pub summary: Text,
    pub traits: Traits,
    pub parents: Cow<'static, [OpKind]>,
    pub verifier: Option<Box<Verifier>>,
    pub effects: Option<Box<Effects>>,
}

impl Default for Declared {
    fn default() -> Self {
        Self {
            signature: Source::Text("".into()),
            compiled: OnceLock::new(),
            interfaces: TypeMap::default(),
            syntax: Syntax::default(),
            summary: "".into(),
            traits: Traits::NONE,
            parents: Cow::Borrowed(&[]),
            verifier: None,
            effects: None,
        }
    }
}

impl OpDef {
    /// An op with this full name, and as yet no operands, results or traits.
    #[inline]
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        let name = name.into();
        let kind = OpKind::named(&name);
        Self::with_kind(name, kind)
    }

    #[inline]
    pub(crate) fn with_kind(name: Cow<'static, str>, kind: OpKind) -> Self {
        Self { name, kind, dialect: None, declared: OnceLock::new(), pending: [None; 2] }
    }

    /// Has `declare` add to this definition when it is first needed, so that an op that no input has costs next to
    /// nothing at start-up. Any other method that declares something needs it at once.
    #[inline]
    pub fn lazily(mut self, declare: fn(OpDef) -> OpDef) -> Self {
        let is_needed = self.declared.get().is_some();
        match self.pending.iter_mut().find(|place| place.is_none()) {
            Some(place) if !is_needed => *place = Some(declare),
            _ => return declare(self),
        }
        self
    }

    #[inline]
    pub(crate) fn declared(&self) -> &Declared {
        self.declared.get_or_init(|| {
            let blank =
                Self { declared: OnceLock::from(Box::default()), ..Self::with_kind(self.name.clone(), self.kind) };
            let whole = self.pending.iter().flatten().fold(blank, |def, declare| declare(def));
            whole.declared();
            whole.declared.into_inner().expect("it was just asked for")
        })
    }

    pub(crate) fn declared_mut(&mut self) -> &mut Declared {
        self.declared();
        self.declared.get_mut().expect("it was just asked for")
    }

    pub(crate) fn of_dialect(self, index: usize) -> Self {
        Self { dialect: Some(index as u32), ..self }
    }

    /// Says in a line what the op does.
    pub fn summary(mut self, summary: impl Into<Cow<'static, str>>) -> Self {
        self.declared_mut().summary = summary.into();
        self
    }

    /// Gives the [signature](Self#signatures). A mistake in it is reported when its dialect is registered.
    pub fn signature(mut self, text: impl Into<Cow<'static, str>>) -> Self {
        self.declared_mut().signature = Source::Text(text.into());
        self
    }

    /// Gives a function that writes the signature on first use, for ops that come from a table.
    pub fn signature_with(mut self, write: fn(&OpDef) -> String) -> Self {
        self.declared_mut().signature = Source::Lazy(write);
        self
    }

    /// Adds traits. A function or a symbol table is isolated too.
    pub fn traits(mut self, traits: Traits) -> Self {
        let is_isolated = traits.intersects(Traits::FUNCTION | Traits::SYMBOL_TABLE);
        let own = &mut self.declared_mut().traits;
        *own = *own | traits | if is_isolated { Traits::ISOLATED } else { Traits::NONE };
        self
    }

    /// Requires the op to sit directly in one of these ops, or in an unregistered one.
    pub fn inside(mut self, parents: impl Into<Cow<'static, [OpKind]>>) -> Self {
        self.declared_mut().parents = parents.into();
        self
    }

    /// Adds the checks that the signature cannot state. They run once the op matches its signature, and once all
    /// the ops in its regions are verified.
    pub fn verify(mut self, verifier: impl Fn(View, OpId) -> Result<()> + Send + Sync + 'static) -> Self {
        self.declared_mut().verifier = Some(Box::new(verifier));
        self
    }

    /// Gives the effect traits op by op, where they depend on attributes or operands, as a volatile load's do.
    pub fn effects(mut self, effects: impl Fn(&Body, OpId) -> Traits + Send + Sync + 'static) -> Self {
        self.declared_mut().effects = Some(Box::new(effects));
        self.traits(Traits::EFFECTS_VARY)
    }

    /// Adds an interface. Any type can be one; passes find it by that type.
    pub fn with<I: Any + Send + Sync>(mut self, interface: I) -> Self {
        self.declared_mut().interfaces.insert(interface);
        self
    }

    /// The op's interface of type `I`.
    #[inline]
    pub fn interface<I: Any>(&self) -> Option<&I> {
        self.declared().interfaces.get()
    }

    /// The full name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of the ops that this defines.
    #[inline]
    pub fn kind(&self) -> OpKind {
        self.kind
    }

    /// Whether the op has all of these traits.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.declared().traits.contains(traits)
    }

    /// The dialect that registered the op.
    #[inline]
    pub fn dialect<'c>(&self, cx: &'c Context) -> Option<&'c Dialect> {
        Some(&cx.dialects()[self.dialect? as usize])
    }

    /// The compiled signature. That of an unregistered op is empty and means nothing.
    #[inline]
    pub(crate) fn compiled(&self, cx: &Context) -> &Signature {
        match self.declared().compiled.get() {
            Some(signature) => signature,
            None => self.try_compiled(cx).unwrap_or_else(|error| panic!("{error}")),
        }
    }

    #[cold]
    pub(super) fn try_compiled(&self, cx: &Context) -> Result<&Signature> {
        let parsed = Signature::parse(cx, self, &self.declared().signature.text(self));
        let signature = parsed.map_err(|mistake| self.declared().signature.error(cx, self, "signature", mistake))?;
        Ok(self.declared().compiled.get_or_init(|| Box::new(signature)))
    }
}

/// Declares a dialect's ops: an [`OpKind`] constant for each, and a function that lists their [`OpDef`]s.
///
/// ```
/// use spirula::{Context, Dialect, Traits};
///
/// spirula::ops! {
///     fn definitions;
///     /// Bitwise exclusive or.
///     XOR = "bits.xor": signature("(lhs: T, rhs: T) -> (result: T) where T: int_like").traits(Traits::PURE);
/// }
///
/// let cx = Context::new([Dialect::new("bits").ops(definitions())]);
/// assert!(cx.op_def(XOR).is_some_and(|def| def.has(Traits::NO_EFFECT)));
/// ```
#[macro_export]
macro_rules! ops {
    ($visibility:vis fn $list:ident;
     $(#[doc = $summary:literal] $(#[doc = $more:literal])*
       $constant:ident = $name:literal $(: $($method:ident($($argument:expr),* $(,)?)).+)?;)*) => {
        $(#[doc = $summary] $(#[doc = $more])* pub const $constant: $crate::OpKind = $crate::OpKind::named($name);)*

        $visibility fn $list() -> Vec<$crate::OpDef> {
            vec![$($crate::OpDef::new($name).lazily(|def| {
                def.summary($summary.trim_ascii())$($(.$method($($argument),*))+)?
            })),*]
        }
    };
}
