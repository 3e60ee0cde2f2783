//! The flags of spirv-opt, each with what it stands for here. `docs/reference/spirv-opt.md` is written from this table.

use std::fmt::Write;

use spirula::{Error, Result};

/// What a flag of spirv-opt does here.
pub(crate) enum Effect {
    /// It stands for these flags of ours.
    Flags(&'static str),
    /// The same, and it may have a number after `=`, which is of no use to our pass.
    Tuned(&'static str),
    /// It takes a value, of which a function makes flags of ours. The text shows how.
    Valued(&'static str, fn(&str) -> Result<Vec<String>>),
    /// We have a flag of this name.
    Own,
    /// There is nothing to do, for this reason.
    Met(&'static str),
    /// It is refused.
    Lacking,
}

use Effect::{Flags, Lacking, Met, Own, Tuned, Valued};

const LAYOUT: &str = "The layout that an input states is never held against a set of rules";
const DEAD_CODE: &str = "--spirv-dead-code";
const DEAD_GLOBALS: &str = "--spirv-dead-globals=keep-interface";
const FIX_CLASSES: &str = "--spirv-fix-storage-classes";

#[rustfmt::skip]
pub(crate) const FLAGS: &[(&str, Effect)] = &[
    ("O", Own),
    ("Oconfig", Own),
    ("Os", Flags("-O=size")),
    ("amd-ext-to-khr", Lacking),
    ("before-hlsl-legalization", Own),
    ("canonicalize-ids", Own),
    ("ccp", Flags("--sccp")),
    ("cfg-cleanup", Flags("--spirv-dead-branches")),
    ("code-sink", Lacking),
    ("combine-access-chains", Flags("--spirv-algebra")),
    ("compact-ids", Own),
    ("convert-local-access-chains", Flags("--mem2reg")),
    ("convert-relaxed-to-half", Lacking),
    ("convert-to-sampled-image", Lacking),
    ("copy-propagate-arrays", Flags("--spirv-propagate-copies")),
    ("descriptor-array-scalar-replacement", Flags("--spirv-split-descriptors=arrays")),
    ("descriptor-composite-scalar-replacement", Flags("--spirv-split-descriptors=structs")),
    ("descriptor-scalar-replacement", Flags("--spirv-split-descriptors")),
    ("eliminate-dead-branches", Flags("--spirv-dead-branches")),
    ("eliminate-dead-code-aggressive", Flags("--spirv-dead-stores --spirv-dead-code --spirv-dead-globals")),
    ("eliminate-dead-const", Flags("--spirv-dead-globals=keep-variables")),
    ("eliminate-dead-functions", Flags(DEAD_GLOBALS)),
    ("eliminate-dead-input-components", Lacking),
    ("eliminate-dead-inserts", Flags(DEAD_CODE)),
    ("eliminate-dead-members", Flags("--spirv-dead-members")),
    ("eliminate-dead-variables", Flags("--spirv-dead-globals")),
    ("eliminate-insert-extract", Flags("--spirv-algebra")),
    ("eliminate-local-multi-store", Flags("--mem2reg")),
    ("eliminate-local-single-block", Flags("--spirv-forward-memory")),
    ("eliminate-local-single-store", Flags("--mem2reg")),
    ("fix-func-call-param", Lacking),
    ("fix-storage-class", Flags(FIX_CLASSES)),
    ("flatten-decorations", Met("Decoration groups are always flattened")),
    ("fold-spec-const-op-composite", Flags("--spirv-freeze-spec-constants=computed")),
    ("freeze-spec-const", Flags("--spirv-freeze-spec-constants")),
    ("graphics-robust-access", Flags("--spirv-clamp-indices")),
    ("if-conversion", Flags("--spirv-if-conversion")),
    ("inline-entry-points-exhaustive", Flags("--inline=size-limit=1048576")),
    ("inline-entry-points-opaque", Flags("--inline=size-limit=1048576")),
    ("legalize-hlsl", Flags("--spirv-fix-storage-classes -O=hlsl")),
    ("legalize-multidim-array", Flags("--spirv-flatten-descriptors")),
    ("local-redundancy-elimination", Flags("--cse")),
    ("loop-fission", Lacking),
    ("loop-fusion", Lacking),
    ("loop-invariant-code-motion", Own),
    ("loop-peeling", Lacking),
    ("loop-peeling-threshold", Lacking),
    ("loop-unroll", Flags("--spirv-unroll=unroll-limit=1048576")),
    ("loop-unroll-partial", Lacking),
    ("loop-unswitch", Lacking),
    ("max-id-bound", Own),
    ("merge-blocks", Flags("--spirv-merge-blocks")),
    ("merge-return", Flags("--spirv-merge-returns")),
    ("modify-maximal-reconvergence", Lacking),
    ("preserve-bindings", Own),
    ("preserve-interface", Own),
    ("preserve-spec-constants", Own),
    ("print-all", Flags("--mlir-print-ir-before-all --mlir-print-ir-after-all")),
    ("private-to-local", Flags("--spirv-private-to-local")),
    ("reduce-load-size", Tuned("--spirv-split-aggregates")),
    ("redundancy-elimination", Flags("--cse")),
    ("relax-block-layout", Met(LAYOUT)),
    ("relax-float-ops", Lacking),
    ("relax-logical-pointer", Met("An input may always keep logical pointers in variables")),
    ("relax-struct-store", Own),
    ("remove-duplicates", Met("Equal types other than structs, and equal decorations, are always written once")),
    ("remove-unused-interface-variables", Flags("--spirv-dead-interface")),
    ("replace-desc-array-access-using-var-index", Lacking),
    ("replace-invalid-opcode", Lacking),
    ("resolve-binding-conflicts", Flags("--spirv-separate-bindings")),
    ("scalar-block-layout", Met(LAYOUT)),
    ("scalar-replacement", Tuned("--sroa --spirv-split-aggregates")),
    ("set-spec-const-default-value", Valued("--spirv-set-spec-constants=values=ID:VALUE,...", set_defaults)),
    ("simplify-instructions", Flags("--spirv-algebra")),
    ("skip-block-layout", Met(LAYOUT)),
    ("skip-validation", Own),
    ("split-combined-image-sampler", Flags("--spirv-split-combined-samplers")),
    ("spread-volatile-semantics", Lacking),
    ("ssa-rewrite", Flags("--mem2reg")),
    ("strength-reduction", Flags("--spirv-algebra")),
    ("strip-debug", Flags("--spirv-strip-debug")),
    ("strip-nonsemantic", Flags("--spirv-strip-non-semantic")),
    ("strip-reflect", Flags("--spirv-strip-non-semantic")),
    ("struct-packing", Lacking),
    ("switch-descriptorset", Valued("--spirv-move-descriptor-set='from=FROM to=TO'", switch_set)),
    ("target-env", Own),
    ("time-report", Flags("--mlir-timing")),
    ("trim-capabilities", Flags("--spirv-trim-capabilities")),
    ("uniform-buffer-standard-layout", Met(LAYOUT)),
    ("unify-const", Met("Equal constants are always written once")),
    ("upgrade-memory-model", Lacking),
    ("validate-after-all", Flags("--verify-each")),
    ("vector-dce", Flags(DEAD_CODE)),
    ("workaround-1209", Lacking),
    ("workgroup-scalar-block-layout", Met(LAYOUT)),
    ("wrap-opkill", Met("The inliner itself leaves the calls that this would make")),
];

fn set_defaults(pairs: &str) -> Result<Vec<String>> {
    let values = Vec::from_iter(pairs.split_whitespace()).join(",");
    Ok(Vec::from_iter((!values.is_empty()).then(|| format!("--spirv-set-spec-constants=values={values}"))))
}

fn switch_set(sets: &str) -> Result<Vec<String>> {
    let numbers = sets.split_once(':').and_then(|(from, to)| from.parse::<u32>().ok().zip(to.parse::<u32>().ok()));
    let (from, to) = numbers.ok_or_else(|| Error::new(format_args!("`{sets}` is not of the form FROM:TO")))?;
    Ok(vec![format!("--spirv-move-descriptor-set=from={from} to={to}")])
}

impl Effect {
    /// The flags of ours that a flag stands for. `attached` is what follows its `=`, and `next` takes the next argument.
    pub(crate) fn expand(&self, attached: Option<&str>, next: impl FnOnce() -> Option<String>) -> Result<Vec<String>> {
        match (self, attached) {
            (Lacking | Own, _) => Err(Error::new("this is a pass of spirv-opt that we lack")),
            (Valued(_, expand), _) => {
                expand(&attached.map(String::from).or_else(next).ok_or_else(|| Error::new("its value is missing"))?)
            }
            (Tuned(_), Some(value)) if value.parse::<f64>().is_err() => {
                Err(Error::new(format_args!("`{value}` is no number")))
            }
            (Flags(_) | Met(_), Some(_)) => Err(Error::new("it takes no value")),
            (Flags(flags) | Tuned(flags), _) => Ok(flags.split(' ').map(String::from).collect()),
            (Met(_), None) => Ok(Vec::new()),
        }
    }
}

/// The table in Markdown.
pub(crate) fn table() -> String {
    let mut text = String::from("| spirv-opt | Here |\n| --- | --- |\n");
    for (name, effect) in FLAGS {
        let here = match effect {
            Flags(flags) | Valued(flags, _) => format!("`{flags}`"),
            Tuned(flags) => format!("`{flags}`; its number has no effect"),
            Own => "The same flag".into(),
            Met(why) => format!("Accepted. {why}"),
            Lacking => "Refused: we lack it".into(),
        };
        _ = writeln!(text, "| `{}` | {here} |", crate::options::dashed(name));
    }
    text
}
