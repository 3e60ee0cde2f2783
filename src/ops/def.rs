//! One op's declaration.

use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;

use super::Signature;
use crate::context::TypeMap;
use crate::context::parametric::hash_name;
use crate::text::Syntax;
use crate::{Body, Context, Dialect, OpId, Result, Traits, View};

/// Which op something is. Dialects export constants of this type, which work in a `match`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct OpKind(u64);

impl OpKind {
    /// The kind of the op with this full name, such as `"arith.addi"`.
    pub const fn named(name: &str) -> Self {
        Self(hash_name(name))
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

enum SignatureSource {
    Text(&'static str),
    Lazy(fn(&OpDef) -> String),
}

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
/// Every part may be left out. A type is a variable, which starts with a capital; a fixed type (`i1` to `i64`,
/// `index`, `f16` to `f64`); a function of a variable (`element(T)`, `bool_like(T)`, or one from
/// [`Dialect::type_function`]); `typeof(attribute)`; or alternatives of fixed types, of `!dialect.type` and of
/// constraints: `any`, `int`, `any_int`, `float`, `vector`, `tensor`, `memref`, `ranked_memref`, `function`,
/// `bool_like`, `int_like`, `index_like` (both on scalars, vectors and tensors, the first with `index` too),
/// `float_like`, and those from [`Dialect::type_constraint`].
///
/// An attribute is `#dialect.attribute`, `any`, `unit`, `bool`, `i32`, `i64`, `index`, `int`, `float`, `string`,
/// `symbol`, `flat_symbol`, `type`, `function_type`, `array`, `dict`, `i32_array`, `i64_array`, `affine_map`, `typed`,
/// or one from [`Dialect::attr_constraint`]. One at its default is left out of the op; with a `?` after the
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
    name: Cow<'static, str>,
    kind: OpKind,
    dialect: Option<usize>,
    source: SignatureSource,
    compiled: OnceLock<Box<Signature>>,
    interfaces: TypeMap,
    pub(crate) syntax: Syntax,
    pub(crate) summary: &'static str,
    pub(crate) traits: Traits,
    pub(crate) parents: &'static [OpKind],
    pub(crate) verifier: Option<fn(View, OpId) -> Result<()>>,
    pub(crate) effects: Option<fn(&Body, OpId) -> Traits>,
}

impl OpDef {
    /// An op with this full name, and as yet no operands, results or traits.
    pub fn new(name: &'static str) -> Self {
        Self::with_kind(Cow::Borrowed(name), OpKind::named(name))
    }

    pub(crate) fn with_kind(name: Cow<'static, str>, kind: OpKind) -> Self {
        Self {
            name,
            kind,
            dialect: None,
            source: SignatureSource::Text(""),
            compiled: OnceLock::new(),
            interfaces: TypeMap::default(),
            syntax: Syntax::default(),
            summary: "",
            traits: Traits::NONE,
            parents: &[],
            verifier: None,
            effects: None,
        }
    }

    pub(crate) fn of_dialect(self, index: usize) -> Self {
        Self { dialect: Some(index), ..self }
    }

    /// Says in a line what the op does.
    pub fn summary(self, summary: &'static str) -> Self {
        Self { summary, ..self }
    }

    /// Gives the [signature](Self#signatures). It is compiled on first use, and a mistake in it panics then.
    pub fn signature(self, text: &'static str) -> Self {
        Self { source: SignatureSource::Text(text), ..self }
    }

    /// Gives a function that writes the signature on first use, for ops that come from a table.
    pub fn signature_with(self, write: fn(&OpDef) -> String) -> Self {
        Self { source: SignatureSource::Lazy(write), ..self }
    }

    /// Adds traits. A function or a symbol table is isolated too.
    pub fn traits(mut self, traits: Traits) -> Self {
        let is_isolated = traits.intersects(Traits::FUNCTION | Traits::SYMBOL_TABLE);
        self.traits = self.traits | traits | if is_isolated { Traits::ISOLATED } else { Traits::NONE };
        self
    }

    /// Requires the op to sit directly in one of these ops, or in an unregistered one.
    pub fn inside(self, parents: &'static [OpKind]) -> Self {
        Self { parents, ..self }
    }

    /// Adds the checks that the signature cannot state. They run once the op matches its signature, and once all
    /// the ops in its regions are verified.
    pub fn verify(self, verifier: fn(View, OpId) -> Result<()>) -> Self {
        Self { verifier: Some(verifier), ..self }
    }

    /// Gives the effect traits op by op, where they depend on attributes or operands, as a volatile load's do.
    pub fn effects(self, effects: fn(&Body, OpId) -> Traits) -> Self {
        Self { effects: Some(effects), ..self }
    }

    /// Adds an interface. Any type can be one; passes find it by that type.
    pub fn with<I: Any + Send + Sync>(mut self, interface: I) -> Self {
        self.interfaces.insert(interface);
        self
    }

    /// The op's interface of type `I`.
    #[inline]
    pub fn interface<I: Any>(&self) -> Option<&I> {
        self.interfaces.get()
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
        self.traits.contains(traits)
    }

    /// The dialect that registered the op.
    #[inline]
    pub fn dialect<'c>(&self, cx: &'c Context) -> Option<&'c Dialect> {
        Some(&cx.dialects()[self.dialect?])
    }

    pub(crate) fn signature_text(&self) -> Cow<'static, str> {
        match self.source {
            SignatureSource::Text(text) => text.into(),
            SignatureSource::Lazy(write) => write(self).into(),
        }
    }

    /// The compiled signature. That of an unregistered op is empty and means nothing.
    #[inline]
    pub(crate) fn compiled(&self, cx: &Context) -> &Signature {
        self.compiled.get_or_init(|| match Signature::parse(cx, self, &self.signature_text()) {
            Ok(signature) => Box::new(signature),
            Err(why) => panic!("the signature of `{}` is wrong: {why}", self.name),
        })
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
            vec![$($crate::OpDef::new($name).summary($summary.trim_ascii())$($(.$method($($argument),*))+)?),*]
        }
    };
}
