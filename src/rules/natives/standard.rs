//! The standard natives. They reach values only through the graph, so they also work under saturation.

use crate::num::{Float, FloatKind, Int, Rounding, Sign};
use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::term::{Sort, Term, read, wrap};
use crate::{Type, TypeKind};

/// The longest list that `range` makes, and the widest type that `int` does.
const MAX_RANGE: i128 = 1 << 16;
const MAX_WIDTH: i128 = (1 << 24) - 1;

/// Declares natives as `"name"(argument: Sort, ...) -> Sort = body;`. An argument is what the variant of [`Term`]
/// of that name holds, or for `Any` the term itself, and the body gives an `Option` of the same.
macro_rules! natives {
    ($machine:ident; $($name:literal($($argument:ident: $sort:ident),*) -> $result:ident = $body:expr;)*) => {
        #[allow(unused_variables)]
        pub(super) fn natives() -> impl Iterator<Item = Native> {
            [$(Native::new(
                $name,
                &[$(natives!(@sort $sort)),*],
                natives!(@sort $result),
                Code::Standard(|$machine, arguments| {
                    let [$(natives!(@pattern $sort $argument)),*] = arguments else { return None };
                    let answer: Option<_> = $body;
                    answer.map(natives!(@wrap $result))
                }),
            )),*].into_iter()
        }
    };
    (@sort List) => { Sort::LIST };
    (@sort $sort:ident) => { Sort::$sort };
    (@pattern Any $argument:ident) => { $argument };
    (@pattern $sort:ident $argument:ident) => { Term::$sort($argument) };
    (@wrap Any) => { std::convert::identity };
    (@wrap $sort:ident) => { Term::$sort };
}

natives! { m;
    "type"(t: Type) -> Type = Some(*t);
    "convert"(t: Type) -> Type = m.or_refuse(m.graph.converted_type(*t));
    "element"(t: Type) -> Type = Some(t.element(m.cx));
    "with_element"(t: Type, element: Type) -> Type = Some(t.with_element(m.cx, *element));
    "shape"(t: Type) -> List = m.shape(*t);
    "lanes"(t: Type) -> Number = m.lane_count(*t);
    "width"(t: Type) -> Number = m.width(*t).map(i128::from);
    "int"(width: Number) -> Type = (0..=MAX_WIDTH).contains(width).then(|| m.cx.int_type(*width as u32));
    "is_int"(t: Type) -> Bool = Some(t.element(m.cx).int_width(m.cx).is_some());
    "is_index"(t: Type) -> Bool = Some(t.element(m.cx) == Type::INDEX);
    "is_float"(t: Type) -> Bool = Some(format(m, *t).is_some());
    "is_bool"(t: Type) -> Bool = Some(t.element(m.cx) == Type::I1);
    "is_vector"(t: Type) -> Bool = Some(matches!(t.kind(m.cx), TypeKind::Vector { .. }));
    "is_scalar"(t: Type) -> Bool = Some(*t == Type::INDEX || t.bit_width(m.cx).is_some());
    "is_shaped"(t: Type) -> Bool = Some(t.element(m.cx) != *t);

    "signed"(c: Int) -> Number = read(c, Sign::Signed);
    "unsigned"(c: Int) -> Number = read(c, Sign::Unsigned);
    "wrap"(n: Any, t: Type) -> Int = wrapped(m, n, *t);
    "smin"(t: Type) -> Int = Some(Int::min_value(m.width(*t)?, Sign::Signed));
    "smax"(t: Type) -> Int = Some(Int::max_value(m.width(*t)?, Sign::Signed));
    "umax"(t: Type) -> Int = Some(Int::new(m.width(*t)?, -1));
    "exact_log2"(c: Any) -> Number = bits(m, c)?.exact_log2().map(i128::from);
    "popcount"(c: Any) -> Number = Some(bits(m, c)?.count_ones().into());
    "leading_zeros"(c: Int) -> Number = Some(c.leading_zeros().into());
    "trailing_zeros"(c: Any) -> Number = Some(bits(m, c)?.trailing_zeros().into());
    "min"(a: Number, b: Number) -> Number = Some(*a.min(b));
    "max"(a: Number, b: Number) -> Number = Some(*a.max(b));
    "abs"(n: Any) -> Any = absolute(m, n);

    "float"(n: Real, t: Type) -> Float = Some(Float::from_f64(format(m, *t)?, *n));
    "inf"(t: Type) -> Float = Float::infinity(format(m, *t)?);
    "nan"(t: Type) -> Float = Float::nan(format(m, *t)?);
    "largest"(t: Type) -> Float = Some(Float::largest(format(m, *t)?));
    "mantissa_bits"(t: Type) -> Number = Some(i128::from(format(m, *t)?.precision()) - 1);
    "is_nan"(c: Float) -> Bool = Some(c.is_nan());
    "is_inf"(c: Float) -> Bool = Some(c.is_infinite());
    "is_negative"(c: Float) -> Bool = Some(c.is_negative());
    "exact_inverse"(c: Float) -> Float = exact_inverse(*c);
    "to_bits"(c: Float) -> Int = Some(Int::from_u128(c.kind().width(), c.bits()));
    "from_bits"(n: Any, t: Type) -> Float = Some(Float::from_bits(format(m, *t)?, wrapped(m, n, *t)?.to_u128()?));

    "is_const"(x: Value) -> Bool = Some(m.graph.constant(*x).is_some());
    "constant_of"(x: Value) -> Attr = m.graph.constant(*x)?.to_attr(m.cx, m.graph.ty(*x));
    "has_one_use"(x: Value) -> Bool = Some(m.graph.has_one_use(*x));
    "is_unused"(x: Value) -> Bool = Some(m.graph.is_unused(*x));
    "known_zeros"(x: Value) -> Int = m.graph.known_bits(*x).map(|known| known.zeros());
    "known_ones"(x: Value) -> Int = m.graph.known_bits(*x).map(|known| known.ones());
    "operands"(op: Op) -> List = { m.look_through(*op); Some(m.operands(*op)) };
    "results"(op: Op) -> List = m.results_of(&Term::Op(*op));

    "len"(items: List) -> Number = Some(items.len.into());
    "range"(n: Number) -> List = (0..=MAX_RANGE).contains(n).then(|| m.list_with(*n as usize, |_, i| Some(Term::Number(i as i128))))?;
    "has_flag"(flags: Any, flag: Word) -> Bool = has_flag(m, flags, *flag);
    "refuse"(why: Word) -> Any = m.refuse(|m| m.cx.str(*why).into());
}

impl Machine<'_> {
    /// The width of a type's element, be it an integer, an index or a float.
    pub(crate) fn width(&self, ty: Type) -> Option<u32> {
        let element = ty.element(self.cx);
        if element == Type::INDEX { Some(self.graph.index_width()) } else { element.bit_width(self.cx) }
    }
}

fn format(machine: &Machine, ty: Type) -> Option<FloatKind> {
    ty.element(machine.cx).float_kind(machine.cx)
}

/// The bits of an integer constant, or of a plain integer that is not negative.
fn bits(machine: &mut Machine, term: &Term) -> Option<Int> {
    match machine.opened(term) {
        Term::Int(int) => Some(int),
        Term::Number(number @ 0..) => Some(wrap(number, 128)),
        _ => None,
    }
}

/// An integer in the width of `ty`. A constant that would have to grow needs a sign first.
fn wrapped(machine: &mut Machine, term: &Term, ty: Type) -> Option<Int> {
    let width = machine.width(ty)?;
    match term {
        Term::Int(int) if int.width() >= width => Some(int.resize(width, Sign::Unsigned)),
        _ => Some(wrap(machine.number(term)?, width)),
    }
}

fn absolute(machine: &mut Machine, term: &Term) -> Option<Term> {
    Some(match machine.opened(term) {
        Term::Number(number) => Term::Number(number.checked_abs()?),
        Term::Int(int) => Term::Int(int.wrapping_abs()),
        Term::Real(real) => Term::Real(real.abs()),
        Term::Float(float) => Term::Float(float.abs()),
        _ => return None,
    })
}

/// `1 / float`, if that needs no rounding and neither is subnormal, so that a product can stand in for a quotient.
fn exact_inverse(float: Float) -> Option<Float> {
    let one = Float::from_f64(float.kind(), 1.0);
    let inverse = one.div(float, Rounding::Up)?;
    (float.is_normal() && inverse.is_normal() && one.div(float, Rounding::Down)? == inverse).then_some(inverse)
}

fn has_flag(machine: &mut Machine, flags: &Term, flag: crate::Name) -> Option<bool> {
    match machine.opened(flags) {
        Term::None => Some(false),
        Term::Case(held, cases) => machine.case_of(cases, flag).map(|wanted| held & wanted == wanted),
        _ => None,
    }
}
