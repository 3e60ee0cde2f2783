//! Repairs ops that take or give a value at another type than they should.
//!
//! The work is done by rules, in two runs. First [`POINTER_RULES`] gives each pointer the type that follows from its
//! variable. Then [`OPERAND_RULES`] converts the operands that still disagree, those of branches too.
//! The layout pass uses the same pieces, with `spirv.CopyLogical` as its conversion.

mod natives;

use rustc_hash::FxHashSet;
use spirula::rules::RuleSet;
use spirula::{Body, Context, Greedy, OpId, Result, Rewriter, builtin};

pub use natives::rule_set;

use crate::{Unsupported, convert_value};

/// The name and text of the rules that give addresses and access chains their types.
pub const POINTER_RULES: (&str, &str) = ("pointers.rules", include_str!("../../rules/pointers.rules"));

/// The name and text of the rules that convert operands. An earlier file must define `as(x, t)`, the conversion.
pub const OPERAND_RULES: (&str, &str) = ("operands.rules", include_str!("../../rules/operands.rules"));

const RESULT_RULES: (&str, &str) = ("results.rules", include_str!("../../rules/results.rules"));

/// The part of `--spirv-legalize-types` that repairs mismatches.
pub(crate) struct Repair {
    pointers: Greedy,
    values: Greedy,
}

impl Repair {
    /// The rules for pointers, and those for other values.
    pub(crate) fn rule_sets(cx: &Context) -> Result<[RuleSet; 2]> {
        let load = |files: &[(&str, &'static str)]| -> Result<RuleSet> {
            let mut rules = rule_set(cx);
            files.iter().try_for_each(|(name, text)| rules.load_lazily(name, text))?;
            Ok(rules)
        };
        Ok([load(&[POINTER_RULES])?, load(&[RESULT_RULES, OPERAND_RULES])?])
    }

    pub(crate) fn new(cx: &Context) -> Result<Self> {
        let [pointers, values] = Self::rule_sets(cx)?.map(|rules| Greedy::new(rules.patterns()).clean_up(false));
        Ok(Self { pointers, values })
    }

    pub(crate) fn run(&self, function: &mut Rewriter) -> Result<()> {
        let given: FxHashSet<OpId> = casts(function).into_iter().collect();
        self.pointers.run(function)?;
        self.values.run(function)?;
        for cast in casts(function) {
            if let Err(why) = lower_cast(function, cast) {
                let culprit = if given.contains(&cast) { cast } else { repaired_by(function, cast) };
                return Err(Unsupported::new(culprit, why).into_error(function));
            }
        }
        Ok(())
    }
}

/// The casts of one value to one other.
fn casts(body: &Body) -> Vec<OpId> {
    let is_one_to_one = |op| body.operands(op).len() == 1 && body.results(op).len() == 1;
    body.walk().filter(|&op| body.kind(op) == builtin::CAST && is_one_to_one(op)).collect()
}

fn lower_cast(rw: &mut Rewriter, cast: OpId) -> Result<(), String> {
    let source = rw.operand(cast, 0);
    let result = rw.result(cast, 0);
    let wanted = rw.ty(result);
    let converted = convert_value(rw.before(cast), source, wanted)?;
    // In unreachable code a cast may be its own operand.
    if converted != result {
        rw.replace(cast, &[converted]);
    }
    Ok(())
}

/// The op whose operand or result a new cast converts. The cast has its location.
fn repaired_by(body: &Body, cast: OpId) -> OpId {
    let mut neighbours = body.users(body.result(cast, 0)).chain(body.defining_op(body.operand(cast, 0)));
    neighbours.find(|&op| body.loc(op) == body.loc(cast)).unwrap_or(cast)
}
