//! Each pass under its flag.

use spirula::{Context, Error, Greedy, OpId, Pass, PassDef, PassOptions, Result, Rewriter, passes};
use spirula_spirv::{Requirements, keys, ops};

use crate::control::{self, Shape, Steps, Unroller};
use crate::pipeline::{dead_globals, on_functions, on_modules, split_aggregates};
use crate::specialize::{self, Freeze, Values};
use crate::{Options, Preserve, dead, descriptors, hlsl, memory, optimize, robust, strip};

const KEEP_INTERFACE: &str = "keep-interface";
const KEEP_INTERFACE_HELP: &str =
    "keeps the bindings, inputs, push constants and specialization constants that are not used";
const UNROLL_LIMIT: &str = "unroll-limit";
const UNROLL_LIMIT_HELP: &str =
    "the most instructions that unrolling may take a function to (1000, or four times its size)";
const ALGEBRA: &str = "spirv-algebra";
const FREEZE: &str = "spirv-freeze-spec-constants";
const CLAMP: &str = "spirv-clamp-indices";
const FIX_CLASSES: &str = "spirv-fix-storage-classes";
const FLATTEN: &str = "spirv-flatten-descriptors";
const MOVE_SET: &str = "spirv-move-descriptor-set";
const SPLIT_COMBINED: &str = "spirv-split-combined-samplers";
const SPLIT_DESCRIPTORS: &str = "spirv-split-descriptors";
const STRIP_DEBUG: &str = "spirv-strip-debug";
const STRIP_NON_SEMANTIC: &str = "spirv-strip-non-semantic";
const TRIM: &str = "spirv-trim-capabilities";
const SET: &str = "spirv-set-spec-constants";

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("O", "Optimizes shaders", |cx, given| optimize(cx, &options(given)?))
            .option(KEEP_INTERFACE, KEEP_INTERFACE_HELP)
            .option(UNROLL_LIMIT, UNROLL_LIMIT_HELP)
            .option("size", "leaves the loops and the larger functions that would only be copied, as -Os does")
            .option("hlsl", "legalizes a module as HLSL whatever its OpSource says, as --legalize-hlsl does")
            .option("variable-offsets", "lets HLSL sample at offsets that vary, as VK_KHR_maintenance8 allows"),
        PassDef::new(ALGEBRA, "Folds constants and applies the algebra of -O", algebra),
        function_pass("spirv-dead-branches", "Erases the branches that are never taken", dead_branches),
        function_pass("spirv-dead-code", "Erases the ops, loops and vector lanes that no effect depends on", dead_code),
        PassDef::new("spirv-dead-globals", "Erases unused functions, variables and constants", |_, given| {
            let variables = Preserve { spec_constants: false, ..Preserve::ALL };
            let options = options(given)?;
            Ok(dead_globals(if given.flag("keep-variables")? && !options.keep_interface {
                variables
            } else {
                options.preserve()
            }))
        })
        .option("keep-variables", "keeps the bindings, inputs and push constants that are not used")
        .option(KEEP_INTERFACE, KEEP_INTERFACE_HELP),
        function_pass("spirv-dead-stores", "Erases the stores that no load sees", memory::remove_dead_stores),
        function_pass("spirv-forward-memory", "Gives loads the values that are known to be in memory", |rw, _| {
            memory::forward_memory(rw)
        }),
        PassDef::new(FREEZE, "Makes specialization constants plain ones", |_, given| {
            let which = if given.flag("computed")? { Freeze::Computed } else { Freeze::All };
            Ok(on_modules(FREEZE, move |rw| specialize::specialize(rw, &Values::default(), which)))
        })
        .option("computed", "only those that are computed from plain constants"),
        function_pass("spirv-if-conversion", "Turns small selections into selects", |rw, shape| {
            control::simplify(rw, shape, Steps { convert_ifs: true, ..Steps::default() })
        }),
        function_pass(
            "spirv-merge-blocks",
            "Merges blocks, and erases empty ones and needless block arguments",
            merge_blocks,
        ),
        function_pass("spirv-propagate-copies", "Reads constant memory in place of a local copy of it", |rw, _| {
            memory::propagate_copies(rw)
        }),
        PassDef::new(SET, "Sets the defaults of specialization constants", set_spec_constants)
            .option("values", "each constant's SpecId and value, as in 0:5,1:true,7:0.5")
            .option("freeze", "makes those constants plain ones"),
        PassDef::new(STRIP_DEBUG, "Erases names, lines, sources and debug instructions", |_, _| {
            Ok(on_modules(STRIP_DEBUG, strip::strip_debug))
        }),
        PassDef::new("spirv-unroll", "Unrolls the loops that ask for it, or that get smaller by it", unroll)
            .option(UNROLL_LIMIT, UNROLL_LIMIT_HELP),
        PassDef::new(CLAMP, "Keeps the indices of access chains in bounds", |_, _| {
            Ok(Pass::on_op(CLAMP, ops::FUNC, |rw, function| rw.enter(function, robust::clamp_indices)))
        }),
        module_pass(
            "spirv-dead-interface",
            "Lists for each entry point only the variables that it uses",
            dead::remove_unused_interface,
        ),
        module_pass(
            "spirv-dead-members",
            "Erases the members of structs that no code reads",
            dead::remove_dead_members,
        ),
        PassDef::new(FLATTEN, "Turns arrays of arrays of descriptors into plain arrays", |_, _| {
            Ok(on_modules(FLATTEN, descriptors::flatten_arrays))
        }),
        PassDef::new(FIX_CLASSES, "Gives pointers the storage class of what they point into", |_, _| {
            let fix = |rw: &mut Rewriter, module| {
                rw.enter(module, hlsl::fix_storage_classes);
                Ok(())
            };
            Ok(Pass::on_op(FIX_CLASSES, ops::MODULE, fix).repairs_types())
        }),
        function_pass("spirv-merge-returns", "Turns the returns inside constructs into breaks", |rw, _| {
            spirula_spirv::return_once(rw);
        }),
        PassDef::new(MOVE_SET, "Gives a descriptor set another number", move_set)
            .option("from", "the number that it has")
            .option("to", "the number that it gets"),
        module_pass(
            "spirv-private-to-local",
            "Makes local the Private variables that only entry points use",
            passes::localize_globals,
        ),
        module_pass(
            "spirv-separate-bindings",
            "Renumbers the bindings of a set so that no sampler shares one",
            descriptors::separate_bindings,
        ),
        function_pass(
            "spirv-split-aggregates",
            "Splits large structs and arrays of which few members are used",
            split_aggregates,
        ),
        PassDef::new(SPLIT_COMBINED, "Splits each combined image sampler into an image and a sampler", |_, _| {
            Ok(on_modules(SPLIT_COMBINED, descriptors::split_combined))
        }),
        PassDef::new(
            SPLIT_DESCRIPTORS,
            "Gives each descriptor of an array or struct a variable and a binding",
            split_descriptors,
        )
        .option("arrays", "splits only arrays")
        .option("structs", "splits only structs"),
        PassDef::new(
            STRIP_NON_SEMANTIC,
            "Erases non-semantic instructions, and HLSL's decorations for reflection",
            |_, _| Ok(Pass::on_op(STRIP_NON_SEMANTIC, ops::MODULE, strip::strip_non_semantic)),
        ),
        PassDef::new(TRIM, "Erases the capabilities and extensions that are not needed", |_, _| {
            Ok(Pass::on_op(TRIM, ops::MODULE, trim_capabilities))
        }),
    ]
}

fn move_set(_: &Context, given: &PassOptions) -> Result<Pass> {
    let Some((from, to)) = given.get("from")?.zip(given.get("to")?) else {
        return Err(Error::new(format_args!("pass `{MOVE_SET}` needs `from` and `to`")));
    };
    Ok(on_modules(MOVE_SET, move |rw| {
        descriptors::move_set(rw, from, to);
        Ok(())
    }))
}

fn split_descriptors(_: &Context, given: &PassOptions) -> Result<Pass> {
    let (arrays, structs) = (given.flag("arrays")?, given.flag("structs")?);
    let which = move |cx: &Context, ty| {
        (arrays || !structs) && descriptors::is_sized_array(cx, ty)
            || (structs || !arrays) && descriptors::is_descriptor_struct(cx, ty)
    };
    Ok(on_modules(SPLIT_DESCRIPTORS, move |rw| descriptors::split_aggregates(rw, which)))
}

/// Unlike `--spirv-update-vce`, it keeps the version, and adds no extension for what that version has.
fn trim_capabilities(rw: &mut Rewriter, module: OpId) -> Result<()> {
    let cx = rw.cx();
    let Some(declared) = rw.attr(module, keys::VCE_TRIPLE).and_then(|triple| Requirements::of(cx, triple)) else {
        return Ok(());
    };
    // If the module seems to need what it does not declare, then something that it does declare may stand in for that.
    let Ok(mut needed) = Requirements::needed_by(rw, module, Some(&declared.clone().into())) else { return Ok(()) };
    needed.version = declared.version;
    rw.set_attr(module, keys::VCE_TRIPLE, needed.attr(cx));
    Ok(())
}

fn function_pass(name: &'static str, summary: &'static str, run: fn(&mut Rewriter, Shape)) -> PassDef {
    let run = move |rw: &mut Rewriter, shape| {
        run(rw, shape);
        Ok(())
    };
    PassDef::new(name, summary, move |_, _| Ok(on_functions(name, run)))
}

fn module_pass(name: &'static str, summary: &'static str, run: fn(&mut Rewriter)) -> PassDef {
    let run = move |rw: &mut Rewriter| {
        run(rw);
        Ok(())
    };
    PassDef::new(name, summary, move |_, _| Ok(on_modules(name, run)))
}

fn options(given: &PassOptions) -> Result<Options> {
    Ok(Options {
        keep_interface: given.flag(KEEP_INTERFACE)?,
        unroll_limit: given.get(UNROLL_LIMIT)?,
        for_size: given.flag("size")?,
        hlsl: given.flag("hlsl")?,
        variable_offsets: given.flag("variable-offsets")?,
    })
}

fn algebra(cx: &Context, _: &PassOptions) -> Result<Pass> {
    let greedy = Greedy::new(spirula_algebra::spirv::patterns(cx)?);
    Ok(Pass::on_root(ALGEBRA, move |rw| greedy.run_nested(rw).map(drop)).optimizes())
}

fn unroll(_: &Context, given: &PassOptions) -> Result<Pass> {
    let size_limit = given.get(UNROLL_LIMIT)?;
    Ok(on_functions("spirv-unroll", move |rw, shape| {
        let mut unroller = Unroller { size_limit, folds_afterwards: false };
        while unroller.run(rw, shape) {}
        Ok(())
    }))
}

fn dead_branches(rw: &mut Rewriter, shape: Shape) {
    control::propagate_conditions(rw);
    control::simplify(rw, shape, Steps { fold_branches: true, ..Steps::default() });
}

fn dead_code(rw: &mut Rewriter, shape: Shape) {
    dead::remove_dead_lanes(rw);
    dead::remove_dead_code(rw, shape);
}

fn merge_blocks(rw: &mut Rewriter, shape: Shape) {
    control::simplify_arguments(rw);
    control::simplify(rw, shape, Steps { merge_blocks: true, ..Steps::default() });
}

fn set_spec_constants(_: &Context, given: &PassOptions) -> Result<Pass> {
    let values = given.get::<Values>("values")?.unwrap_or_default();
    let freeze = if given.flag("freeze")? { Freeze::Given } else { Freeze::None };
    Ok(on_modules(SET, move |rw| specialize::specialize(rw, &values, freeze)))
}
