//! `--scf-forall-to-parallel`.

use spirula::shape::Index;
use spirula::{OpId, Result, Rewriter, ensure};
use spirula_scf::{FORALL, Forall};

/// Replaces each `scf.forall` of a body by an `scf.parallel`. One that has tensor outputs is an error.
pub fn foralls_to_parallel(rw: &mut Rewriter) -> Result<()> {
    for op in Vec::<OpId>::from_iter(rw.walk().filter(|&op| rw.kind(op) == FORALL)) {
        let Forall { step, outputs, .. } = Forall::of(rw, op);
        ensure!(rw, op, outputs.is_empty(), "only fully bufferized scf.forall ops can be lowered to scf.parallel");
        let stalls = |step: &Index| matches!(step.folded(rw), Index::Static(..=0));
        ensure!(rw, op, !step.iter().any(stalls), "cannot be lowered: a step is not positive");
        spirula_scf::build::forall_to_parallel(rw, op);
    }
    Ok(())
}
