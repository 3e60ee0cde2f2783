//! Takes the 64-bit integers out of a lowered kernel, for a target without Int64, by the rules of `word_pairs.rules`.
//!
//! The lowering first goes on as if the target had them, so that odd widths and the math library need no second form.
//! Only memory knows better: it holds such an integer as two words.

use std::sync::OnceLock;

use spirula::convert::Conversion;
use spirula::eval::{self, Datum};
use spirula::num::Int;
use spirula::rules::RuleSet;
use spirula::{Attr, Context, OpId, Point, Result, Rewriter, Type, Value, View};
use spirula_arith as arith;
use spirula_index as index;
use spirula_legalize::LazyRules;
use spirula_spirv::{build, ops};

fn is_long(cx: &Context, ty: Type) -> bool {
    ty.element(cx).int_width(cx) == Some(64)
}

fn has_long(rw: &Rewriter, op: OpId) -> bool {
    rw.inputs(op).chain(rw.results(op)).any(|value| is_long(rw.cx(), rw.ty(value)))
}

/// The rules, which are loaded when a kernel first needs them.
pub(crate) struct WordPairs {
    narrowing: LazyRules,
    splitting: OnceLock<Result<Conversion>>,
}

impl WordPairs {
    pub(crate) fn new() -> Self {
        Self { narrowing: LazyRules::new(narrowing_rules), splitting: OnceLock::new() }
    }

    /// Before a kernel is lowered, moves to 32 bits what fits them. The loops that bound its numbers are still known.
    pub(crate) fn narrow(&self, rw: &mut Rewriter) -> Result<()> {
        for op in rw.walk().filter(|&op| has_long(rw, op)).collect::<Vec<_>>() {
            cast_index_through_word(rw, op);
        }
        let mut ops = rw.ops_in_dominance_order();
        ops.retain(|&op| has_long(rw, op));
        self.narrowing.apply(rw, &ops)
    }

    /// Splits the 64-bit integers of a kernel. An argument of that type becomes a vector of two words.
    pub(crate) fn split(&self, rw: &mut Rewriter) -> Result<()> {
        let cx = rw.cx();
        take_arguments_as_words(rw);
        if !rw.walk().any(|op| has_long(rw, op)) {
            return Ok(());
        }
        for op in rw.walk().filter(|&op| rw.kind(op) == ops::SWITCH).collect::<Vec<_>>() {
            switch_on_word(rw, op);
        }
        let conversion = self.splitting.get_or_init(|| Ok(rules(cx)?.conversion())).as_ref().map_err(Clone::clone)?;
        let ops = rw.ops_in_dominance_order();
        conversion.convert_only(rw, &ops)
    }
}

pub(crate) fn narrowing_rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    rules.load_lazily("narrowing.rules", include_str!("../rules/narrowing.rules"))?;
    Ok(rules)
}

pub(crate) fn rules(cx: &Context) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    rules.native("words_of_constant", words_of_constant);
    rules.load_lazily("word_pairs.rules", include_str!("../rules/word_pairs.rules"))?;
    Ok(rules)
}

/// The attributes of the low and of the high words of a constant.
fn words_of_constant(view: View, value: Value) -> Option<Vec<Attr>> {
    let cx = view.cx();
    let ty = view.ty(value).with_element(cx, Type::I32);
    let constant = eval::constant(&view, value)?;
    [0, 1].into_iter().map(|index| word_of(&constant, index).to_attr(cx, ty)).collect()
}

/// The low or the high word of each 64-bit integer.
pub(crate) fn word_of(datum: &Datum, index: usize) -> Datum {
    match datum {
        Datum::List(lanes) => Datum::list(lanes.iter().map(|lane| word_of(lane, index)).collect()),
        Datum::Int(number) => Int::new(32, number.to_i64().unwrap_or(0) >> (32 * index)).into(),
        _ => datum.clone(),
    }
}

/// A target without Int64 has a 32-bit `index`. A cast by way of an `i32` lets the analysis of ranges see that.
fn cast_index_through_word(rw: &mut Rewriter, op: OpId) {
    let cx = rw.cx();
    let (kind, extension) = match rw.kind(op) {
        kind @ (arith::INDEX_CAST | index::CASTS) => (kind, arith::EXTSI),
        kind @ (arith::INDEX_CASTUI | index::CASTU) => (kind, arith::EXTUI),
        _ => return,
    };
    let (source, ty) = (rw.operand(op, 0), rw.ty(rw.result(op, 0)));
    if ty.element(cx) == Type::I64 {
        let word = rw.before(op).emit(kind, &[source], ty.with_element(cx, Type::I32));
        let long = rw.emit(extension, &[word], ty);
        rw.replace(op, &[long]);
    }
}

fn take_arguments_as_words(rw: &mut Rewriter) {
    let cx = rw.cx();
    let Some(entry) = rw.entry(rw.root()) else { return };
    for arg in rw.args(entry).to_vec() {
        let ty = rw.ty(arg);
        if is_long(cx, ty) {
            let joined = rw.at(Point::Start(entry)).emit(ops::BITCAST, &[], ty);
            rw.replace_uses(arg, joined);
            rw.set_type(arg, cx.vector_type(&[2], Type::I32));
            let bitcast = rw.defining_op(joined).expect("it was just built");
            rw.set_operands(bitcast, &[arg]);
        }
    }
}

/// Makes a switch on a 64-bit integer one on the number of the case that it takes.
fn switch_on_word(rw: &mut Rewriter, op: OpId) {
    let cx = rw.cx();
    let selector = rw.operand(op, 0);
    if !is_long(cx, rw.ty(selector)) {
        return;
    }
    let literals = rw.attr(op, "literals").map(|literals| Datum::from_attr(cx, literals));
    let count = rw.edges(op).len() - 1;
    let mut taken = build::int(rw.before(op), Type::I32, -1);
    for case in 0..count {
        let literal = literals.as_ref().and_then(|literals| literals.lane(case).as_int()?.to_i64());
        let literal = build::int(rw, Type::I64, literal.unwrap_or(0));
        let is_taken = build::compare(rw, ops::I_EQUAL, selector, literal);
        let number = build::int(rw, Type::I32, case as i64);
        taken = build::select(rw, is_taken, number, taken);
    }
    rw.set_operands(op, &[taken]);
    if count > 0 {
        let numbers = Datum::list((0..count as i64).map(|case| Int::new(32, case).into()).collect());
        rw.set_attr(op, "literals", numbers.to_attr(cx, cx.vector_type(&[count as i64], Type::I32)));
    }
}
