//! Holds kernels to the `#spirv.resource_limits` of their target. Where no target is stated, there are no limits.

use spirula::{Attr, Context, Mnemonic, OpId, Result, Rewriter, View};
use spirula_gpu as gpu;
use spirula_spirv::{TargetEnv, abi};

use crate::indices::known_int;

/// The attribute leaves out a field that has its default, so the defaults are given where the fields are read.
struct Limits<'a> {
    cx: &'a Context,
    attr: Attr,
}

impl<'a> Limits<'a> {
    /// Those of the nearest `spirv.target_env` on or around a function. `--target-env` states none, so it leaves them
    /// in force.
    fn of(module: View<'a>, function: OpId) -> Option<Self> {
        let cx = module.cx();
        let mut around = [(module, function)].into_iter().chain(module.ancestors(function));
        let target = around.find_map(|(outer, op)| outer.attr(op, TargetEnv::KEY))?;
        let attr = target.params(cx, Mnemonic::named(TargetEnv::KEY))?.get(1)?.as_attr()?;
        Some(Self { cx, attr })
    }

    fn number(&self, name: &str) -> Option<i64> {
        abi::field(self.cx, self.attr, name)?.as_int(self.cx)
    }

    fn workgroup_size(&self) -> Vec<i64> {
        let stated =
            abi::field(self.cx, self.attr, "max_compute_workgroup_size").and_then(|list| list.as_array(self.cx));
        stated.map_or(vec![128, 128, 64], |sizes| sizes.iter().filter_map(|size| size.as_int(self.cx)).collect())
    }
}

/// The subgroup size that a function's `spirv.entry_point_abi` asks for.
fn required_subgroup_size(module: View, function: OpId) -> Option<i64> {
    let cx = module.cx();
    abi::field(cx, module.attr(function, abi::ENTRY_POINT_KEY)?, "subgroup_size")?.as_int(cx)
}

/// Checks an entry point whose workgroups have this size and this many bytes of memory.
pub(crate) fn check_entry_point(module: View, function: OpId, size: [u32; 3], memory: u64) -> Result<()> {
    let Some(limits) = Limits::of(module, function) else { return Ok(()) };
    let refuse = |what: String, name: &str, limit: i64| {
        Err(module.error(function, format_args!("{what}, but the target's {name} is {limit}")))
    };
    for ((axis, size), limit) in ["x", "y", "z"].into_iter().zip(size).zip(limits.workgroup_size()) {
        if i64::from(size) > limit {
            return refuse(format!("has workgroups of {size} along {axis}"), "max_compute_workgroup_size", limit);
        }
    }
    let invocations = size.iter().fold(1_i64, |count, &size| count.saturating_mul(size.into()));
    let totals = [
        (invocations, "invocations in a workgroup", "max_compute_workgroup_invocations", 128),
        (memory.try_into().unwrap_or(i64::MAX), "bytes of workgroup memory", "max_compute_shared_memory_size", 16384),
    ];
    for (total, what, name, default) in totals {
        let limit = limits.number(name).unwrap_or(default);
        if total > limit {
            return refuse(format!("has {total} {what}"), name, limit);
        }
    }
    let Some(lanes) = required_subgroup_size(module, function) else { return Ok(()) };
    let what = format!("asks for subgroups of {lanes}");
    match (limits.number("min_subgroup_size"), limits.number("max_subgroup_size")) {
        (Some(least), _) if lanes < least => refuse(what, "min_subgroup_size", least),
        (_, Some(most)) if lanes > most => refuse(what, "max_subgroup_size", most),
        _ => Ok(()),
    }
}

/// The fewest lanes that a function's subgroups may have, and what says so.
fn least_subgroup_size(module: View, function: OpId) -> Option<(i64, &'static str)> {
    if let Some(required) = required_subgroup_size(module, function) {
        return Some((required, "the kernel's subgroup_size"));
    }
    let limits = Limits::of(module, function)?;
    Some(match limits.number("min_subgroup_size") {
        Some(least) => (least, "the target's min_subgroup_size"),
        None => (limits.number("subgroup_size").unwrap_or(32), "the target's subgroup_size"),
    })
}

/// Whether the function whose body this is, or its target, says how many lanes a subgroup has.
pub(crate) fn states_subgroup_size(body: View) -> bool {
    body.owner().is_some_and(|(module, function)| least_subgroup_size(module, function).is_some())
}

/// Refuses the shuffles and clustered reductions of a function that span more lanes than its subgroups have.
pub(crate) fn check_subgroup_ops(rw: &Rewriter) -> Result<()> {
    let least = rw.owner().and_then(|(module, function)| least_subgroup_size(module, function));
    let Some((available, source)) = least else { return Ok(()) };
    for op in rw.walk() {
        let number = |name: &str| rw.int_attr(op, name);
        let spanned = match rw.kind(op) {
            gpu::SHUFFLE => known_int(rw, rw.named_operand(op, "width")),
            gpu::SUBGROUP_REDUCE => number("cluster_size").map(|size| size * number("cluster_stride").unwrap_or(1)),
            _ => None,
        };
        if let Some(lanes) = spanned.filter(|&lanes| lanes > available) {
            return Err(rw.error(op, format_args!("spans {lanes} lanes, but {source} is {available}")));
        }
    }
    Ok(())
}
