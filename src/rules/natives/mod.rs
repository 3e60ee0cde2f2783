//! Rust functions that rules call by name. Their signatures tell the loader what to check and the machine what to pass.

#[macro_use]
mod standard;
mod facts;
mod lists;
mod maps;
mod neighbours;
pub(super) mod shapes;
mod structure;

pub use shapes::Sizes;

use super::RuleSet;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::num::{Float, Int};
use crate::rules::machine::Machine;
use crate::rules::program::Uses;
use crate::rules::term::{List, Sort, Term};
use crate::shape::Index;
use crate::{Attr, Context, Edge, Name, OpId, RegionId, Rewriter, Type, Value, View};

/// The functions that a [`RuleSet`] may call.
#[derive(Clone)]
pub(crate) struct Natives {
    /// Shared with the deferred rules, which keep the natives of their time.
    by_name: Arc<FxHashMap<&'static str, Arc<Native>>>,
}

impl RuleSet {
    /// Lets the rules that are loaded from now on call a function that takes a [`View`] of the matched op's body and up
    /// to six [`Argument`]s, and returns an [`Answer`]. It replaces an earlier one of that name.
    pub fn native<Signature>(&mut self, name: &'static str, function: impl NativeFn<Signature>) -> &mut Self {
        Arc::make_mut(&mut self.natives.by_name).insert(name, Arc::new(function.into_native(name)));
        self
    }

    /// The same for a function that takes `&mut Rewriter` and up to six [`Argument`]s, builds ops, and returns a
    /// [`Value`] or nothing. It runs once the rule is sure to apply.
    pub fn builder<Signature>(&mut self, name: &'static str, function: impl BuilderFn<Signature>) -> &mut Self {
        Arc::make_mut(&mut self.natives.by_name).insert(name, Arc::new(function.into_native(name)));
        self
    }
}

impl Natives {
    /// The natives for types, integers, floats, values and lists that the language's reference lists.
    pub(crate) fn standard() -> Self {
        // A list, since valgrind reports a static hash map as possibly lost.
        static STANDARD: LazyLock<Vec<Arc<Native>>> = LazyLock::new(Natives::make_standard);
        Self { by_name: Arc::new(STANDARD.iter().map(|native| (native.name, native.clone())).collect()) }
    }

    fn make_standard() -> Vec<Arc<Native>> {
        let using = |more| move |native: Native| Native { is_reserved: false, uses: native.uses.and(more), ..native };
        let real_ir = Uses { real_ir: true, ..Uses::default() };
        let all = standard::natives()
            .chain(lists::natives().map(using(Uses::default())))
            .chain(maps::natives().map(using(Uses::default())))
            .chain([neighbours::definition()].map(using(real_ir)))
            .chain(neighbours::natives().map(using(Uses { neighbours: true, ..real_ir })))
            .chain(structure::natives().map(using(real_ir)))
            .chain(facts::natives().map(using(Uses { facts: true, ..real_ir })));
        all.map(Arc::new).collect()
    }

    pub(crate) fn extend(&mut self, other: &Natives) {
        Arc::make_mut(&mut self.by_name).extend(other.by_name.iter().map(|(&name, native)| (name, native.clone())));
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Arc<Native>> {
        self.by_name.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().copied()
    }
}

pub struct Native {
    pub(crate) name: &'static str,
    pub(crate) params: &'static [Sort],
    pub(crate) result: Sort,
    pub(crate) code: Code,
    /// Whether a `def` of this name is an error. Else the def takes its place, so that a new native breaks no file.
    pub(crate) is_reserved: bool,
    pub(crate) uses: Uses,
}

impl Native {
    fn new(name: &'static str, params: &'static [Sort], result: Sort, code: Code) -> Self {
        let real_ir = match code {
            Code::Standard(_) => false,
            Code::Function(_) => result.holds_ir(),
            Code::Builder(_) => true,
        };
        // The checker cannot give a value more uses, so it need not try harder for `has_one_use`.
        let definitions = name != "has_one_use" && params.contains(&Sort::Value);
        Self { name, params, result, code, is_reserved: true, uses: Uses { real_ir, definitions, ..Uses::default() } }
    }
}

/// Why a native has no answer, if it says.
type Reason = Option<String>;
type Function = dyn Fn(View, &[Term], &mut Vec<Term>) -> Result<Term, Reason> + Send + Sync;
type Builder = dyn Fn(&mut Rewriter, &[Term], &[Term]) -> Option<Value> + Send + Sync;

/// Each takes arguments that have been brought to the sorts of the parameters.
pub(crate) enum Code {
    Standard(fn(&mut Machine, &[Term]) -> Option<Term>),
    Function(Box<Function>),
    Builder(Box<Builder>),
}

const COERCED: &str = "the machine brings an argument to the sort of its parameter";

/// A type that a native may take: [`Value`], [`OpId`], [`RegionId`], [`Edge`], [`Type`], [`Attr`], [`Name`], `bool`, `i64`, `u32`, `u64`,
/// `usize`, `f64`, [`Int`], [`Float`], [`Index`], [`Sizes`], or a `Vec` or `Option` of one.
pub trait Argument: Sized {
    #[doc(hidden)]
    const SORT: Sort;
    #[doc(hidden)]
    fn from_term(term: &Term, lists: &[Term]) -> Self;
}

/// A type that a native may return: an [`Argument`] or `&'static str`, or a `Vec` of one. `None` refuses the match,
/// and so does the `Err` of a `Result<_, String>`, which says why.
pub trait Answer {
    #[doc(hidden)]
    const SORT: Sort;
    #[doc(hidden)]
    fn into_term(self, cx: &Context, lists: &mut Vec<Term>) -> Result<Term, Reason>;
}

macro_rules! plain_types {
    ($($ty:ty: $sort:expr, $variant:ident;)*) => {$(
        #[allow(irrefutable_let_patterns, clippy::clone_on_copy, clippy::useless_conversion)]
        impl Argument for $ty {
            const SORT: Sort = $sort;
            fn from_term(term: &Term, _: &[Term]) -> Self {
                let Term::$variant(inner) = term else { unreachable!("{COERCED}") };
                let Ok(value) = inner.clone().try_into() else { unreachable!("{COERCED}") };
                value
            }
        }

        #[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
        impl Answer for $ty {
            const SORT: Sort = $sort;
            fn into_term(self, _: &Context, _: &mut Vec<Term>) -> Result<Term, Reason> {
                self.try_into().map(Term::$variant).map_err(|_| None)
            }
        }
    )*};
}

plain_types! {
    Value: Sort::Value, Value;
    OpId: Sort::Op, Op;
    RegionId: Sort::Region, Region;
    Edge: Sort::Edge, Edge;
    Type: Sort::Type, Type;
    Attr: Sort::Attr, Attr;
    Name: Sort::Word, Word;
    bool: Sort::Bool, Bool;
    i64: Sort::Bounded { signed: true, max: i64::MAX as u64 }, Number;
    u32: Sort::Bounded { signed: false, max: u32::MAX as u64 }, Number;
    u64: Sort::Bounded { signed: false, max: u64::MAX }, Number;
    usize: Sort::Bounded { signed: false, max: usize::MAX as u64 }, Number;
    f64: Sort::Real, Real;
    Int: Sort::Int, Int;
    Float: Sort::Float, Float;
}

impl Argument for Index {
    const SORT: Sort = Sort::Index;
    fn from_term(term: &Term, lists: &[Term]) -> Self {
        if let Term::Value(value) = *term { value.into() } else { i64::from_term(term, lists).into() }
    }
}

impl Answer for Index {
    const SORT: Sort = Sort::Index;
    fn into_term(self, _: &Context, _: &mut Vec<Term>) -> Result<Term, Reason> {
        Ok(match self {
            Self::Static(number) => Term::Number(number.into()),
            Self::Dynamic(value) => Term::Value(value),
        })
    }
}

impl<T: Argument> Argument for Vec<T> {
    const SORT: Sort = Sort::List(&T::SORT);
    fn from_term(term: &Term, lists: &[Term]) -> Self {
        let Term::List(list) = term else { unreachable!("{COERCED}") };
        lists[list.range()].iter().map(|item| T::from_term(item, lists)).collect()
    }
}

impl<T: Argument> Argument for Option<T> {
    const SORT: Sort = Sort::Optional(&T::SORT);
    fn from_term(term: &Term, lists: &[Term]) -> Self {
        (!matches!(term, Term::None)).then(|| T::from_term(term, lists))
    }
}

impl Answer for &'static str {
    const SORT: Sort = Sort::Word;
    fn into_term(self, cx: &Context, _: &mut Vec<Term>) -> Result<Term, Reason> {
        Ok(Term::Word(cx.name(self)))
    }
}

impl<T: Answer> Answer for Vec<T> {
    const SORT: Sort = Sort::List(&T::SORT);
    fn into_term(self, cx: &Context, lists: &mut Vec<Term>) -> Result<Term, Reason> {
        let list = List { start: lists.len() as u32, len: self.len() as u32 };
        lists.resize(list.range().end, Term::None);
        for (index, item) in list.range().zip(self) {
            lists[index] = item.into_term(cx, lists)?;
        }
        Ok(Term::List(list))
    }
}

impl<T: Answer> Answer for Option<T> {
    const SORT: Sort = T::SORT;
    fn into_term(self, cx: &Context, lists: &mut Vec<Term>) -> Result<Term, Reason> {
        self.ok_or(None)?.into_term(cx, lists)
    }
}

impl<T: Answer> Answer for Result<T, String> {
    const SORT: Sort = T::SORT;
    fn into_term(self, cx: &Context, lists: &mut Vec<Term>) -> Result<Term, Reason> {
        self?.into_term(cx, lists)
    }
}

/// What a builder returns.
pub trait Built {
    const SORT: Sort;
    fn value(self) -> Option<Value>;
}

impl Built for Value {
    const SORT: Sort = Sort::Value;
    fn value(self) -> Option<Value> {
        Some(self)
    }
}

impl Built for () {
    const SORT: Sort = Sort::Op;
    fn value(self) -> Option<Value> {
        None
    }
}

/// A function that [`RuleSet::native`] takes.
pub trait NativeFn<Signature> {
    #[doc(hidden)]
    fn into_native(self, name: &'static str) -> Native;
}

/// A function that [`RuleSet::builder`] takes.
pub trait BuilderFn<Signature> {
    #[doc(hidden)]
    fn into_native(self, name: &'static str) -> Native;
}

macro_rules! arities {
    ($(($($param:ident $index:tt)*))*) => {$(
        impl<F, R: Answer, $($param: Argument),*> NativeFn<fn($($param),*) -> R> for F
        where
            F: Fn(View, $($param),*) -> R + Send + Sync + 'static,
        {
            fn into_native(self, name: &'static str) -> Native {
                let code = Code::Function(Box::new(move |view, _arguments, lists| {
                    self(view, $($param::from_term(&_arguments[$index], lists)),*).into_term(view.cx(), lists)
                }));
                Native::new(name, const { &[$($param::SORT),*] }, R::SORT, code)
            }
        }

        impl<F, R: Built, $($param: Argument),*> BuilderFn<fn($($param),*) -> R> for F
        where
            F: Fn(&mut Rewriter, $($param),*) -> R + Send + Sync + 'static,
        {
            fn into_native(self, name: &'static str) -> Native {
                let code = Code::Builder(Box::new(move |rewriter, _arguments, _lists| {
                    self(rewriter, $($param::from_term(&_arguments[$index], _lists)),*).value()
                }));
                Native::new(name, const { &[$($param::SORT),*] }, R::SORT, code)
            }
        }
    )*};
}

arities! { () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 G 5) }
