//! The universal limits of SPIR-V (2.17), beyond which a driver need not take a module.

use rustc_hash::FxHashMap;
use spirula::{Body, OpId, Traits, Violations};

use super::function::CheckedFunction;
use crate::cfg::{self, Constructs, MAX_NESTING};
use crate::{keys, ops};

pub(super) const SIZE: &str = "universal limits";
pub(super) const NESTING: &str = "nesting of control flow";

const MAX_GLOBAL_VARIABLES: usize = 65_535;
const MAX_LOCAL_VARIABLES: usize = 524_287;
const MAX_SWITCH_CASES: usize = 16_383;
/// For the indices of an op and the parameters of a function alike.
const MAX_LIST: usize = 255;

fn excess(count: usize, limit: usize, what: &str) -> String {
    format!("has {count} {what}, but SPIR-V's limit is {limit}")
}

pub(super) fn check_globals(module: &Body, violations: &mut Violations) {
    let cx = module.cx();
    let mut variables = 0;
    for op in module.walk() {
        match module.kind(op) {
            ops::GLOBAL_VARIABLE | ops::GLOBAL_UNTYPED_VARIABLE_KHR => {
                variables += 1;
                if variables == MAX_GLOBAL_VARIABLES + 1 {
                    let message = format!("is beyond SPIR-V's limit of {MAX_GLOBAL_VARIABLES} global variables");
                    violations.report(SIZE, || module.error(op, message));
                }
            }
            ops::FUNC => {
                let signature = module.type_attr(op, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(cx));
                let parameters = signature.map_or(0, |(inputs, _)| inputs.len());
                if parameters > MAX_LIST {
                    violations.report(SIZE, || module.error(op, excess(parameters, MAX_LIST, "parameters")));
                }
            }
            _ => {}
        }
    }
}

/// What a walk over a function has counted.
#[derive(Default)]
pub(super) struct Counts {
    variables: usize,
    constructs: usize,
    /// The conditional branches and switches without a merge instruction.
    unmerged_branches: usize,
}

impl Counts {
    #[inline]
    pub(super) fn note(&mut self, function: &mut CheckedFunction, op: OpId) {
        let body = function.body;
        let indices = || body.attr(op, "indices").and_then(|list| list.as_array(body.cx())).map_or(0, <[_]>::len);
        let (count, limit, what) = match body.kind(op) {
            ops::SELECTION_MERGE | ops::LOOP_MERGE | ops::SELECTION | ops::LOOP => return self.constructs += 1,
            ops::BRANCH_CONDITIONAL | ops::SWITCH => {
                let has_merge = body.prev_op(op).is_some_and(|before| body.has(before, Traits::LABELS));
                self.unmerged_branches += usize::from(!has_merge);
                (body.edges(op).len() - 1, MAX_SWITCH_CASES, "cases")
            }
            ops::VARIABLE | ops::UNTYPED_VARIABLE_KHR => {
                self.variables += 1;
                (self.variables, MAX_LOCAL_VARIABLES, "variables in its function")
            }
            ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN => (body.operands(op).len() - 1, MAX_LIST, "indices"),
            ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT => (indices(), MAX_LIST, "indices"),
            _ => return,
        };
        if count > limit {
            function.report(SIZE, op, excess(count, limit, what));
        }
    }

    /// Checks the nesting, once all ops have been noted.
    pub(super) fn check(self, function: &mut CheckedFunction) {
        if self.constructs + self.unmerged_branches <= MAX_NESTING {
            return;
        }
        // How deeply control flow will nest once it is structured is not known, and not the structurizer's choice.
        if self.unmerged_branches > 0 && crate::check_structure(&function.body).is_err() {
            function.violations.waive(NESTING);
        } else if let Some(op) = too_deeply_nested(&function.body) {
            function.report(NESTING, op, format_args!("nests deeper than SPIR-V's limit of {MAX_NESTING} constructs"));
        }
    }
}

/// The first merge instruction, selection or loop that lies in as many constructs as SPIR-V allows.
fn too_deeply_nested(body: &Body) -> Option<OpId> {
    let constructs = Constructs::new(body);
    // For each merge instruction, selection or loop, the number of constructs that the code inside it lies in.
    let mut depths: FxHashMap<OpId, usize> = FxHashMap::default();
    for &block in constructs.order() {
        let around = constructs.around(block).and_then(|header| cfg::merge_op(body, header));
        for op in body.ops(block).flat_map(|op| body.walk_op(op)) {
            if matches!(body.kind(op), ops::SELECTION_MERGE | ops::LOOP_MERGE | ops::SELECTION | ops::LOOP) {
                let outer_depth = body.parent_op(op).or(around).and_then(|outer| depths.get(&outer));
                let depth = outer_depth.map_or(1, |depth| depth + 1);
                if depth > MAX_NESTING {
                    return Some(op);
                }
                depths.insert(op, depth);
            }
        }
    }
    None
}
