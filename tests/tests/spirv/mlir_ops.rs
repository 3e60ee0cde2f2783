//! Every op of MLIR 22's spirv dialect. `mlir_ops.mlir` uses each, and is as mlir-opt prints it.

use std::collections::BTreeSet;

use spirula::text::{ParseOptions, PrintOptions, parse, print};
use spirula::{Attr, Rewriter};
use spirula_tests::{assert_valid, mlir_opt, opt, opt_text};

const OPS: &str = include_str!("mlir_ops.mlir");
const SPLIT: &str = "--split-input-file";
const GENERIC: &str = "--mlir-print-op-generic";

fn modules() -> impl Iterator<Item = &'static str> {
    OPS.split("// -----\n")
}

fn op_names(generic: &str) -> BTreeSet<&str> {
    generic.split("\"spirv.").skip(1).filter_map(|rest| Some(rest.split_once("\"(")?.0)).collect()
}

#[test]
fn all_306_are_there() {
    assert_eq!(op_names(&opt_text(&[SPLIT, GENERIC], OPS)).len(), 306);
}

#[test]
fn they_print_as_they_are_read() {
    assert_eq!(opt_text(&[SPLIT], OPS), OPS);
    assert_eq!(opt_text(&[SPLIT], opt(&[SPLIT, GENERIC], OPS)), OPS);
}

#[test]
fn no_syntax_loses_an_attribute() {
    fn mark(rw: &mut Rewriter) {
        for op in rw.walk().collect::<Vec<_>>() {
            rw.set_attr(op, "marked", Attr::UNIT);
        }
        rw.isolated_ops().into_iter().for_each(|op| rw.enter(op, mark));
    }
    let cx = spirula_opt::Tool::default().context();
    for source in modules() {
        let mut module = parse(&cx, source, "ops.mlir", &ParseOptions::default()).unwrap();
        module.edit(mark);
        assert_eq!(opt_text(&[GENERIC], module.to_string()), print(&module, &PrintOptions::default().generic(true)));
    }
}

#[test]
fn they_survive_a_binary() {
    let read_back: String =
        modules().map(|source| opt_text(&[GENERIC], opt(&["--spirv-update-vce", "--emit=spirv"], source))).collect();
    let generic = opt_text(&[SPLIT, GENERIC], OPS);
    let lost: Vec<_> = op_names(&generic).difference(&op_names(&read_back)).copied().collect();
    // The reader has other forms for these: a `spirv.Constant`, a `spirv.SpecConstantOp`, and flat blocks.
    let flattened = ["mlir.loop", "mlir.merge", "mlir.selection", "mlir.yield"];
    assert_eq!(lost, [&["EXT.ConstantCompositeReplicate", "SpecConstantOperation"][..], &flattened].concat());
}

#[test]
#[ignore = "needs mlir-opt"]
fn both_forms_are_those_of_mlir_opt() {
    // mlir-opt cannot read back what it prints for this op.
    let readable = OPS.replace("SubgroupBlockWrite %", "SubgroupBlockWrite \"CrossWorkgroup\" %");
    for flags in [&[SPLIT][..], &[SPLIT, GENERIC]] {
        assert_eq!(opt_text(flags, &readable), mlir_opt(flags, &readable));
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn they_are_written_as_valid_spirv() {
    modules().for_each(|source| assert_valid(&opt(&["--spirv-update-vce", "--emit=spirv"], source), "spv1.6"));
}
