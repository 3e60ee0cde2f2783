//! Calls of a model that reuse their device memory and their recorded launches.

use std::sync::{Mutex, PoisonError};

use crate::{Model, Run, Tensor};

/// A model that keeps its [`Run`]s between calls: one for each thread that has called it at the same time.
pub struct Runner {
    model: Model,
    idle: Mutex<Vec<Run>>,
}

impl Runner {
    /// A runner that has allocated nothing yet.
    pub fn new(model: Model) -> Self {
        Self { model, idle: Mutex::default() }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Like [`Model::call`], but it allocates and records only when the shapes of the inputs change.
    pub fn call(&self, inputs: &[Tensor]) -> Result<Vec<Tensor<'static>>, spirula_vulkan::Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let last = idle().pop();
        let mut run = match last.filter(|run| run.fits(inputs)) {
            Some(mut run) => run.set_inputs(inputs).map(|()| run)?,
            None => Run::new(&self.model, inputs)?,
        };
        let outputs = run.outputs()?;
        idle().push(run);
        Ok(outputs)
    }
}
