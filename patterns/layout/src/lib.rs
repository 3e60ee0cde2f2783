//! Explicit layout for SPIR-V buffers: offsets, strides and `Block`, with every use made to follow.
//!
//! The work is done by the rules in `rules/follow.rules` and `rules/cross.rules`, together with those that
//! `spirula_legalize::mismatches` shares. `docs/layout.md` describes the result.
//!
//! [`reflect`] tells a host what a module needs of it, [`report`] gives that as JSON, and [`rust_structs`] and
//! [`c_structs`] write the structs that fill its buffers.

pub mod reflect;

mod afresh;
mod calls;
mod check;
mod fault;
mod flow;
mod host;
mod measure;
mod natives;
mod packing;
mod report;
mod variants;

use spirula::rules::{Checker, RuleSet};
use spirula::{Body, Context, Greedy, Pass, PassDef, Result, Rewriter};
use spirula_legalize::mismatches::{OPERAND_RULES, POINTER_RULES};
use spirula_spirv::{MemoryModel, Requirements, Version, ops};

pub use afresh::Warnings;
pub use host::{c_structs, rust_structs};
pub use measure::std430_offsets;
pub use packing::{LayoutOptions, LayoutRules};
pub use report::report;
use variants::Variants;

const NAME: &str = "decorate-spirv-composite-type-layout";
const FOLLOW: (&str, &str) = ("follow.rules", include_str!("../rules/follow.rules"));
const CROSS: (&str, &str) = ("cross.rules", include_str!("../rules/cross.rules"));

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    let summary = "Gives buffers their offsets and strides, and makes every use follow";
    let build = |cx: &Context, options: &spirula::PassOptions| {
        let rules: LayoutOptions = options.get("rules")?.unwrap_or_default();
        lay_out_with(cx, rules.afresh(options.flag("afresh")?))
    };
    vec![
        PassDef::new(NAME, summary, build)
            .option(
                "rules",
                "std140, std430, scalar, relaxed or hlsl; also by storage class, as in scalar,Uniform:hlsl",
            )
            .option("afresh", "replaces the offsets and strides that the input gives"),
    ]
}

/// Checkers of the pass's rules.
pub fn checkers(cx: &Context) -> Result<Vec<Checker>> {
    Ok(vec![Checker::new(&load(cx, &[FOLLOW, CROSS])?).set(Variants::new(
        &Body::new(cx),
        LayoutOptions::default(),
        true,
    ))])
}

fn load(cx: &Context, files: &[(&str, &'static str)]) -> Result<RuleSet> {
    let mut rules = natives::rule_set(cx);
    files.iter().try_for_each(|(name, text)| rules.load_lazily(name, text))?;
    Ok(rules)
}

/// `--decorate-spirv-composite-type-layout`. Without `rules`, each storage class has its usual one.
pub fn lay_out(cx: &Context, rules: Option<LayoutRules>) -> Result<Pass> {
    lay_out_with(cx, rules.into_iter().fold(LayoutOptions::default(), LayoutOptions::rules))
}

/// `--decorate-spirv-composite-type-layout`, with all its options.
pub fn lay_out_with(cx: &Context, options: LayoutOptions) -> Result<Pass> {
    let is_afresh = options.is_afresh();
    let driver = |files| load(cx, files).map(|set| Greedy::new(set.patterns()).clean_up(false));
    let follow = driver(&[FOLLOW, POINTER_RULES])?;
    let cross = driver(&[CROSS, OPERAND_RULES])?;
    let check = check::conversion();
    let run = move |rw: &mut Rewriter| {
        if is_afresh {
            afresh::prepare_addresses(rw)?;
            rw.isolated_ops().into_iter().for_each(|function| rw.enter(function, afresh::replace_strides));
        }
        follow.run(rw)?;
        rw.enter_all(&rw.isolated_ops(), |function| flow::follow(function, &follow))?;
        calls::specialize(rw, &follow)?;
        rw.enter_all(&rw.isolated_ops(), |function| cross.run(function))?;
        check.partial(rw)
    };
    Ok(Pass::on_op(NAME, ops::MODULE, move |rw, module| {
        // A kernel's memory is laid out by the rules of its language, and no decoration says so.
        if rw.attr(module, "memory_model") == Some(MemoryModel::OpenCL.attr(rw.cx())) {
            return Ok(());
        }
        rw.enter(module, |rw| {
            // Without a version, what is valid in all of them.
            let strips_locals = Requirements::around(rw.view()).is_none_or(|needs| needs.version >= Version::V1_5);
            if options.has_rules() && !is_afresh {
                afresh::warn_of_kept_layouts(rw, &options);
            }
            rw.with_setting(Variants::new(rw, options.clone(), strips_locals), &run)
        })
    }))
}
