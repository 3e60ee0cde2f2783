//! The declaration of a dialect's type or attribute.

use std::any::Any;
use std::borrow::Cow;

use super::Text;
use crate::context::TypeMap;
use crate::text::Spelling;
use crate::{Context, Param, Type, TypeKind};

type Verifier = dyn Fn(&Context, &[Param]) -> Result<(), String> + Send + Sync;
type HoldsHook = dyn Fn(&Context, &[Param]) -> Option<Vec<Type>> + Send + Sync;

/// The interface that [`ParametricDef::holds`] attaches.
struct Holds(Box<HoldsHook>);

/// The declaration of a dialect's type or attribute.
///
/// ```
/// use spirula::text::parse_type;
/// use spirula::{Context, Dialect, Param, ParametricDef, Type};
///
/// let list = ParametricDef::new("toy.list")
///     .template("<$int x $type>")
///     .verify(|_, params| if matches!(params[0], Param::Int(0..)) { Ok(()) } else { Err("it is too short".into()) })
///     .holds(|_, params| Some(vec![params[1].as_type()?; params[0].as_int()?.try_into().ok()?]));
/// let cx = Context::new([Dialect::new("toy").types([list])]);
///
/// assert_eq!(parse_type(&cx, "!toy.list<2 x f32>")?.held(&cx), Some(vec![Type::F32; 2]));
/// assert!(parse_type(&cx, "!toy.list<-1 x f32>").is_err());
/// # Ok::<(), spirula::Error>(())
/// ```
pub struct ParametricDef {
    name: Text,
    interfaces: TypeMap,
    pub(crate) spelling: Spelling,
    pub(crate) verifier: Option<Box<Verifier>>,
}

impl ParametricDef {
    /// A type or attribute with this full name, without its sigil: `"spirv.ptr"`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), interfaces: TypeMap::default(), spelling: Spelling::default(), verifier: None }
    }

    /// The full name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds a check of the parameters, which gives the reason if they are wrong. It runs when text is read and when IR
    /// is verified. If there is a [template](Self::template), it gets only parameters of the kinds that this lists.
    pub fn verify(self, verifier: impl Fn(&Context, &[Param]) -> Result<(), String> + Send + Sync + 'static) -> Self {
        Self { verifier: Some(Box::new(verifier)), ..self }
    }

    /// Says that a value of this type is a list of parts, whose types `holds` gives from the parameters. The interpreter
    /// and the rule checker then represent it as a [`Datum::list`](crate::eval::Datum::list) of those.
    pub fn holds(self, holds: impl Fn(&Context, &[Param]) -> Option<Vec<Type>> + Send + Sync + 'static) -> Self {
        self.with(Holds(Box::new(holds)))
    }

    pub(crate) fn says_what_it_holds(&self) -> bool {
        self.interface::<Holds>().is_some()
    }

    /// Runs the check that [`verify`](Self::verify) added, if any.
    pub(crate) fn check_params(&self, cx: &Context, params: &[Param]) -> Result<(), String> {
        let Some(verifier) = &self.verifier else { return Ok(()) };
        if !self.fits_template(params) {
            return Err(format!("the parameters are not of the kinds that `{}` takes", self.name));
        }
        verifier(cx, params)
    }

    /// Adds an interface, which is found by its type.
    pub(crate) fn with<I: Any + Send + Sync>(mut self, interface: I) -> Self {
        self.interfaces.insert(interface);
        self
    }

    /// The interface of type `I`.
    pub(crate) fn interface<I: Any>(&self) -> Option<&I> {
        self.interfaces.get()
    }
}

impl Type {
    /// The types of the parts that a value of this type [holds](ParametricDef::holds), if its dialect says so.
    pub fn held(self, cx: &Context) -> Option<Vec<Type>> {
        let TypeKind::Dialect(parametric) = self.kind(cx) else { return None };
        cx.type_def(parametric.mnemonic())?.interface::<Holds>()?.0(cx, parametric.params())
    }
}
