//! A model's buffers and recorded launches, for inputs of one set of shapes.

use std::time::Duration;

use ash::vk;
use spirula_program::{Element, Error as ProgramError, Plan, Sizes};

use super::record::{Bound, Recording, SizedBuffer, bind_launches};
use super::transfer::Transfer;
use super::{Model, Tensor};
use crate::Error;
use crate::objects::{Mapped, Objects, create};

/// Runs a [`Model`] any number of times. The launches are recorded once, and the inputs stay on the device.
pub struct Run {
    shapes: Vec<Vec<u64>>,
    sizes: Sizes,
    buffers: Vec<SizedBuffer>,
    launches: Vec<Bound>,
    commands: vk::CommandBuffer,
    flags: Mapped,
    transfer: Transfer,
    /// Whether the outputs are those of the present inputs.
    has_outputs: bool,
    // The objects go before the model, whose pipelines they name.
    objects: Objects,
    model: Model,
}

fn byte_count(element: Element, shape: &[u64]) -> Option<u64> {
    shape.iter().try_fold(element.bytes(), |bytes, &size| bytes.checked_mul(size))
}

fn check_inputs(plan: &Plan, inputs: &[Tensor]) -> Result<(), ProgramError> {
    plan.check_input_count(inputs.len())?;
    for (number, (given, wanted)) in inputs.iter().zip(&plan.inputs).enumerate() {
        let Tensor { element, shape, bytes } = given;
        if *element != wanted.element {
            let message = format!("input {number} holds {element}, but the model takes {}", wanted.element);
            return Err(ProgramError::Input(message));
        }
        if byte_count(*element, shape) != Some(bytes.len() as u64) {
            let message = format!("input {number} has {} bytes, which do not fit its shape {shape:?}", bytes.len());
            return Err(ProgramError::Input(message));
        }
        if wanted.indices && !spirula_program::are_indices(bytes) {
            return Err(ProgramError::Input(format!("input {number} holds an index that does not fit 32 bits")));
        }
    }
    Ok(())
}

fn outgrown() -> Error {
    ProgramError::Damaged("a tensor does not fit its buffer".into()).into()
}

impl Run {
    /// Allocates and records for the shapes of these inputs, and copies them to the device.
    pub fn new(model: &Model, inputs: &[Tensor]) -> Result<Self, Error> {
        let plan = model.plan();
        check_inputs(plan, inputs)?;
        let sizes = Sizes::new(plan, &Vec::from_iter(inputs.iter().map(|input| &input.shape[..])))?;
        let bytes = plan.buffers.iter().map(|buffer| sizes.count(buffer.bytes)).collect::<Result<Vec<_>, _>>()?;
        let weights = &model.0.weights;
        let own_bytes = Vec::from_iter((0..bytes.len()).filter(|&n| weights[n].is_none()).map(|n| bytes[n]));
        let ends = plan.inputs.iter().map(|input| input.buffer).chain(plan.outputs.iter().map(|output| output.buffer));
        let transferred = ends.map(|buffer| bytes[buffer]).fold(0, u64::saturating_add);

        let mut objects = Objects::new(&model.0.objects.gpu);
        // SAFETY: the plan is valid, each range is checked against its buffer, and the run keeps the model alive.
        let mut run = unsafe {
            let mut own = objects.device_buffers(&own_bytes)?.into_iter();
            let handles = weights.iter().filter_map(|weight| weight.or_else(|| own.next()));
            let buffers = Vec::from_iter(handles.zip(bytes));
            Self {
                shapes: inputs.iter().map(|input| input.shape.clone()).collect(),
                launches: bind_launches(&mut objects, &model.0, &sizes, &buffers)?,
                commands: objects.commands()?,
                flags: objects.mapped_buffer(4 * plan.assertions.len().max(1), vk::BufferUsageFlags::TRANSFER_DST)?,
                transfer: Transfer::new(&mut objects, transferred)?,
                has_outputs: false,
                sizes,
                buffers,
                objects,
                model: model.clone(),
            }
        };
        run.record(run.commands, None)?;
        run.set_inputs(inputs)?;
        Ok(run)
    }

    /// Whether these inputs have the shapes that this run was made for.
    pub fn fits(&self, inputs: &[Tensor]) -> bool {
        inputs.iter().map(|input| &input.shape).eq(&self.shapes)
    }

    /// Copies other inputs to the device. If they do not [fit](Self::fits), it allocates and records again.
    pub fn set_inputs(&mut self, inputs: &[Tensor]) -> Result<(), Error> {
        if !self.fits(inputs) {
            *self = Self::new(&self.model, inputs)?;
            return Ok(());
        }
        let plan = self.model.plan();
        check_inputs(plan, inputs)?;
        let places = plan.inputs.iter().map(|input| self.buffers[input.buffer]).zip(inputs);
        if places.clone().any(|((_, bytes), input)| bytes < input.bytes.len() as u64) {
            return Err(outgrown());
        }
        self.has_outputs = false;
        // SAFETY: each buffer was just seen to be long enough.
        unsafe { self.transfer.upload(&self.objects.gpu, places.map(|((buffer, _), input)| (buffer, &*input.bytes))) }
    }

    /// Runs the model, and waits for it. A failed assertion is an error.
    pub fn execute(&mut self) -> Result<(), Error> {
        self.submit(self.commands)
    }

    /// Runs the model one launch at a time, and gives how long each of the plan's launches took.
    pub fn profile(&mut self) -> Result<Vec<Duration>, Error> {
        let gpu = self.objects.gpu.clone();
        if !gpu.info.has_timestamps {
            return Err(Error::Limit("the device cannot time its launches".into()));
        }
        let mut ticks = vec![0_u64; self.launches.len() + 1];
        let mut objects = Objects::new(&gpu);
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(ticks.len() as u32);
        // SAFETY: the pool has a query for each timestamp, and the submission is waited for.
        unsafe {
            let pool = create!(objects, create_query_pool, destroy_query_pool, info);
            let commands = objects.commands()?;
            self.record(commands, Some(pool))?;
            self.submit(commands)?;
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            gpu.raw.get_query_pool_results(pool, 0, &mut ticks, flags)?;
        }
        let nanoseconds = |ticks: u64| (ticks as f64 * f64::from(gpu.limits().timestamp_period)) as u64;
        Ok(ticks.windows(2).map(|pair| Duration::from_nanos(nanoseconds(pair[1].saturating_sub(pair[0])))).collect())
    }

    /// Copies the outputs from the device. It runs the model first, if that has not been done for these inputs.
    pub fn outputs(&mut self) -> Result<Vec<Tensor<'static>>, Error> {
        if !self.has_outputs {
            self.execute()?;
        }
        let mut tensors = Vec::new();
        for output in &self.model.plan().outputs {
            let shape = output.shape.iter().map(|&size| self.sizes.count(size)).collect::<Result<Vec<_>, _>>()?;
            let (buffer, room) = self.buffers[output.buffer];
            let len = byte_count(output.element, &shape).filter(|&len| len <= room).ok_or_else(outgrown)?;
            // SAFETY: the buffer was just seen to be long enough.
            let bytes = unsafe { self.transfer.download(&self.objects.gpu, buffer, len as usize)? };
            tensors.push(Tensor { element: output.element, shape, bytes: bytes.into() });
        }
        Ok(tensors)
    }

    fn record(&self, commands: vk::CommandBuffer, timestamps: Option<vk::QueryPool>) -> Result<(), Error> {
        let Self { launches, buffers, .. } = self;
        let recording = Recording { model: &self.model.0, launches, buffers, flags: self.flags.buffer, timestamps };
        // SAFETY: all that the commands name lives as long as this run.
        unsafe { recording.record(commands) }
    }

    fn submit(&mut self, commands: vk::CommandBuffer) -> Result<(), Error> {
        self.has_outputs = false;
        let assertions = &self.model.plan().assertions;
        // SAFETY: the commands have ended, and they wrote a word of the mapped flags for each assertion.
        let flags = unsafe {
            self.objects.gpu.submit(commands)?;
            std::slice::from_raw_parts(self.flags.bytes, 4 * assertions.len())
        };
        if let Some((failed, _)) = assertions.iter().zip(flags.chunks(4)).find(|(_, flag)| *flag != [0; 4]) {
            return Err(
                ProgramError::Assertion { place: failed.source.clone(), message: failed.message.clone() }.into()
            );
        }
        self.has_outputs = true;
        Ok(())
    }
}
