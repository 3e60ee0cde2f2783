//! Repairs ops that take or give a value at another type than they should.
//!
//! The work is done by rules, in two runs. First [`POINTER_RULES`] gives each pointer the type that follows from its
//! variable. Then [`OPERAND_RULES`] converts the operands that still disagree, and [`convert_edges`] those of branches.
//! The layout pass uses the same pieces, with `spirv.CopyLogical` as its conversion.

mod natives;

use rustc_hash::FxHashSet;
use spirula::rules::RuleSet;
use spirula::{Body, Context, Greedy, OpId, OpKind, Point, Result, Rewriter, Value, builtin};
use spirula_spirv::{cfg, ops};

pub use natives::rule_set;

use crate::{Unsupported, convert_value};

/// The name and text of the rules that give addresses and access chains their types.
pub const POINTER_RULES: (&str, &str) = ("pointers.rules", include_str!("../../rules/pointers.rules"));

/// The name and text of the rules that convert operands. An earlier file must define `as(x, t)`, the conversion.
pub const OPERAND_RULES: (&str, &str) = ("operands.rules", include_str!("../../rules/operands.rules"));

const RESULT_RULES: (&str, &str) = ("results.rules", include_str!("../../rules/results.rules"));

/// Puts an op of the kind `conversion` on each value that a branch passes to a block argument of another type.
pub fn convert_edges(rw: &mut Rewriter, conversion: OpKind) {
    let branches: Vec<OpId> = rw.walk().filter(|&op| !rw.edges(op).is_empty()).collect();
    for branch in branches {
        let Some(block) = rw.parent_block(branch) else { continue };
        for edge in rw.edges(branch).to_vec() {
            let target = rw.target(edge);
            for index in 0..rw.edge_args(edge).len().min(rw.args(target).len()) {
                let passed = rw.edge_args(edge)[index];
                let wanted = rw.ty(rw.args(target)[index]);
                if rw.ty(passed) != wanted {
                    // A merge instruction must stay next to its branch, so this goes before both.
                    let end = cfg::end_of(rw, block);
                    let converted = rw.before(branch).at(end).emit(conversion, &[passed], wanted);
                    rw.set_edge_arg(edge, index, converted);
                }
            }
        }
    }
}

/// The part of `--spirv-legalize-types` that repairs mismatches.
pub(crate) struct Repair {
    pointers: Greedy,
    values: Greedy,
}

impl Repair {
    /// The rules for pointers, and those for other values.
    pub(crate) fn rule_sets(cx: &Context) -> Result<[RuleSet; 2]> {
        let load = |files: &[(&str, &str)]| -> Result<RuleSet> {
            let mut rules = rule_set(cx);
            files.iter().try_for_each(|(name, text)| rules.load(name, text))?;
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
        convert_region_results(function);
        self.values.run(function)?;
        convert_edges(function, builtin::CAST);
        for cast in casts(function) {
            if let Err(why) = lower_cast(function, cast) {
                let culprit = if given.contains(&cast) { cast } else { repaired_by(function, cast) };
                return Err(Unsupported::new(culprit, why).into_error(function));
            }
        }
        Ok(())
    }
}

/// Gives the results of selections and loops the types of the values that they merge, and casts them for their users.
/// The operands cannot be converted instead, because a merge block may hold no other op.
fn convert_region_results(rw: &mut Rewriter) {
    let merges: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == ops::MERGE).collect();
    for merge in merges {
        let Some(parent) = rw.parent_op(merge) else { continue };
        let results: Vec<Value> = rw.results(parent).collect();
        for (result, ty) in results.into_iter().zip(rw.types_of(rw.operands(merge))) {
            let stated = rw.ty(result);
            if stated != ty {
                let uses: Vec<_> = rw.uses(result).collect();
                rw.set_type(result, ty);
                let cast = rw.before(parent).at(Point::After(parent)).emit(builtin::CAST, &[result], stated);
                uses.into_iter().for_each(|at| rw.set_use(at, cast));
            }
        }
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
