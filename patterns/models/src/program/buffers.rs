//! Gives each tensor a buffer, which a later tensor takes over once nothing reads it, and places the barriers.

use spirula_program::{Buffer, Operator, Plan, Size, WEIGHT_ALIGNMENT};

use super::Weights;
use super::formulas::Formulas;

struct Life<'a> {
    bytes: Size,
    weights: Option<Weights<'a>>,
    /// The launch that writes it. Without one, it holds its contents from the start.
    first: Option<usize>,
    /// The last launch that uses it. Without one, it is kept to the end.
    last: Option<usize>,
    is_kept: bool,
    /// Whether it must have a buffer that no earlier tensor had.
    is_apart: bool,
}

/// The tensors of a plan, by number.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    lives: Vec<Life<'a>>,
    /// What each launch reads and writes.
    launches: Vec<[Vec<usize>; 2]>,
}

/// How badly a free buffer suits a tensor: the bytes that would be wasted or added.
fn misfit(buffer: Size, tensor: Size) -> u64 {
    match (buffer, tensor) {
        (Size::Fixed(buffer), Size::Fixed(tensor)) => buffer.abs_diff(tensor),
        _ if buffer == tensor => 0,
        _ => u64::MAX,
    }
}

impl<'a> Buffers<'a> {
    pub(super) fn add(&mut self, bytes: Size, weights: Option<Weights<'a>>) -> usize {
        let is_kept = weights.is_some();
        self.lives.push(Life { bytes, weights, first: None, last: None, is_kept, is_apart: false });
        self.lives.len() - 1
    }

    pub(super) fn bytes(&self, tensor: usize) -> Size {
        self.lives[tensor].bytes
    }

    /// Lets no later tensor take the buffer of this one.
    pub(super) fn keep(&mut self, tensor: usize) {
        self.lives[tensor].is_kept = true;
    }

    /// Lets no other tensor have the buffer of this one.
    pub(super) fn keep_apart(&mut self, tensor: usize) {
        self.keep(tensor);
        self.lives[tensor].is_apart = true;
    }

    pub(super) fn launch(&mut self, reads: &[usize], writes: &[usize]) {
        let launch = Some(self.launches.len());
        writes.iter().for_each(|&tensor| self.lives[tensor].first = launch);
        reads.iter().chain(writes).for_each(|&tensor| self.lives[tensor].last = launch);
        self.launches.push([reads.to_vec(), writes.to_vec()]);
    }

    /// Puts buffers in place of the tensors that the plan names. Gives each constant, with the room that it takes.
    pub(super) fn assign(mut self, plan: &mut Plan, formulas: &mut Formulas) -> Vec<(Weights<'a>, usize)> {
        let mut buffer_of = vec![0; self.lives.len()];
        let mut all_weights = Vec::new();
        let mut weight_bytes = 0;
        for (tensor, life) in self.lives.iter_mut().enumerate().filter(|(_, life)| life.first.is_none()) {
            buffer_of[tensor] = plan.buffers.len();
            plan.buffers
                .push(Buffer { bytes: life.bytes, weights: life.weights.is_some().then_some(weight_bytes as u64) });
            if let (Some(weights), Size::Fixed(bytes)) = (life.weights.take(), life.bytes) {
                let room = (bytes as usize).next_multiple_of(WEIGHT_ALIGNMENT);
                all_weights.push((weights, room));
                weight_bytes += room;
            }
        }

        let mut free: Vec<usize> = Vec::new();
        // The buffers that launches have read and written since the last barrier.
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for (number, [reads, writes]) in self.launches.iter().enumerate() {
            for &tensor in writes {
                let Life { bytes, is_apart, .. } = self.lives[tensor];
                let best = (0..free.len()).min_by_key(|&place| misfit(plan.buffers[free[place]].bytes, bytes));
                buffer_of[tensor] = best.filter(|_| !is_apart).map(|place| free.remove(place)).unwrap_or_else(|| {
                    plan.buffers.push(Buffer { bytes, weights: None });
                    plan.buffers.len() - 1
                });
                let buffer = &mut plan.buffers[buffer_of[tensor]];
                buffer.bytes = formulas.apply(Operator::Max, buffer.bytes, bytes);
            }
            let [own_reads, own_writes] =
                [reads, writes].map(|tensors| Vec::from_iter(tensors.iter().map(|&tensor| buffer_of[tensor])));
            let waits = own_reads.iter().chain(&own_writes).any(|buffer| written.contains(buffer))
                || own_writes.iter().any(|buffer| read.contains(buffer));
            if waits {
                plan.launches[number].barrier = true;
                read.clear();
                written.clear();
            }
            read.extend(own_reads);
            written.extend(own_writes);
            for &tensor in reads.iter().chain(writes) {
                let life = &self.lives[tensor];
                if !life.is_kept && life.last == Some(number) && !free.contains(&buffer_of[tensor]) {
                    free.push(buffer_of[tensor]);
                }
            }
        }

        let inputs = plan.inputs.iter_mut().map(|input| &mut input.buffer);
        let outputs = plan.outputs.iter_mut().map(|output| &mut output.buffer);
        let flags = plan.assertions.iter_mut().map(|assertion| &mut assertion.buffer);
        let bindings =
            plan.launches.iter_mut().flat_map(|launch| &mut launch.bindings).map(|binding| &mut binding.buffer);
        inputs.chain(outputs).chain(flags).chain(bindings).for_each(|tensor| *tensor = buffer_of[*tensor]);
        all_weights
    }
}
