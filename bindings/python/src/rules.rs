//! `Rules`.

use std::sync::Arc;

use pyo3::prelude::*;
use spirula::Pass;
use spirula::rules::{Proof, Verdict};
use spirula_opt::Compiler;

use crate::errors::{Failure, Result, detached};
use crate::record;

/// Rewrite rules, from `Compiler.load_rules` or `Compiler.dialect_rules`. `Module.apply` runs them.
#[pyclass(frozen, module = "spirula")]
pub(crate) struct Rules {
    compiler: Arc<Compiler>,
    rules: spirula_opt::Rules,
    pass: [Pass; 1],
}

impl Rules {
    pub(crate) fn new(compiler: Arc<Compiler>, rules: spirula_opt::Rules) -> Self {
        Self { compiler, pass: [rules.pass()], rules }
    }

    /// Their pass, for a module of this compiler. Another's types and names would mean something else to them.
    pub(crate) fn passes_for(&self, compiler: &Arc<Compiler>) -> Result<&[Pass]> {
        if !Arc::ptr_eq(compiler, &self.compiler) {
            return Err(Failure::new("usage", "the rules and the module come from different compilers"));
        }
        Ok(&self.pass)
    }
}

#[pymethods]
impl Rules {
    /// The name of each rule, in order.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.rules.names().collect()
    }

    /// Looks for inputs on which a rule is wrong, as --check-rules does. A verdict is "passed", "wrong" or "unknown".
    fn check<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let report = detached(py, || Ok(self.rules.checker()?.run()))?;
        let verdicts = report.verdicts().map(|(name, verdict)| match verdict {
            Verdict::Passed => (name, "passed"),
            Verdict::Wrong => (name, "wrong"),
            _ => (name, "unknown"),
        });
        Ok(record(py, "Report", (Vec::from_iter(verdicts), report.to_string()))?)
    }

    /// Proves the rules with an SMT solver, as --prove-rules does. A verdict is "proved", "wrong" or "unknown".
    ///
    /// `solver` is a program and its arguments, by default z3 on the PATH. `steps` is its limit for one query.
    #[pyo3(signature = (*, solver = None, steps = None))]
    fn prove<'py>(
        &self,
        py: Python<'py>,
        solver: Option<Vec<String>>,
        steps: Option<u64>,
    ) -> Result<Bound<'py, PyAny>> {
        let proofs = detached(py, || {
            let mut prover = self.rules.prover()?;
            if let Some(solver) = solver {
                prover = prover.solver(solver);
            }
            if let Some(steps) = steps {
                prover = prover.steps(steps);
            }
            Ok(prover.run()?)
        })?;
        let verdicts = proofs.verdicts().map(|(name, verdict)| match verdict {
            Proof::Proved => (name, "proved"),
            Proof::Wrong => (name, "wrong"),
            _ => (name, "unknown"),
        });
        Ok(record(py, "Report", (Vec::from_iter(verdicts), proofs.to_string()))?)
    }
}
