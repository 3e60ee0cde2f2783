//! Checks that all that a plan refers to exists, so that a host can index without fear.

use crate::{Formula, Plan, Size};

type Verdict = Result<(), String>;

fn require(holds: bool, what: &str) -> Verdict {
    if holds { Ok(()) } else { Err(format!("the plan has {what}")) }
}

/// `known` is how many formulas may be named.
fn check_sizes<'a>(sizes: impl IntoIterator<Item = &'a Size>, known: usize) -> Verdict {
    let exists = |size: &Size| !matches!(size, &Size::Computed { formula } if formula >= known);
    require(sizes.into_iter().all(exists), "a number that names no earlier formula")
}

pub(crate) fn validate(plan: &Plan, spirv_bytes: usize, weight_bytes: usize) -> Verdict {
    for (position, formula) in plan.formulas.iter().enumerate() {
        match formula {
            &Formula::Dimension { input, axis } => {
                let exists = plan.inputs.get(input).is_some_and(|input| axis < input.shape.len());
                require(exists, "a formula that names no size of an input")?;
            }
            Formula::Apply { of, .. } => check_sizes(of, position)?,
        }
    }
    let formulas = plan.formulas.len();
    check_sizes(plan.checks.iter().map(|check| &check.condition), formulas)?;
    check_sizes(plan.outputs.iter().flat_map(|output| &output.shape), formulas)?;
    check_sizes(plan.buffers.iter().map(|buffer| &buffer.bytes), formulas)?;

    let fixed_size = |buffer: usize| match plan.buffers.get(buffer)?.bytes {
        Size::Fixed(bytes) => u64::try_from(bytes).ok(),
        Size::Computed { .. } => None,
    };
    for (position, buffer) in plan.buffers.iter().enumerate() {
        let Some(start) = buffer.weights else { continue };
        let end = fixed_size(position).and_then(|bytes| start.checked_add(bytes));
        require(end.is_some_and(|end| end <= weight_bytes as u64), "a constant that lies outside the weights")?;
    }
    let is_variable = |buffer: usize| plan.buffers.get(buffer).is_some_and(|buffer| buffer.weights.is_none());
    require(plan.inputs.iter().all(|input| is_variable(input.buffer)), "an input without a buffer")?;
    require(plan.outputs.iter().all(|output| output.buffer < plan.buffers.len()), "an output without a buffer")?;
    for assertion in &plan.assertions {
        let has_word = fixed_size(assertion.buffer).is_some_and(|bytes| u64::from(assertion.word) < bytes / 4);
        require(has_word && is_variable(assertion.buffer), "an assertion without a flag")?;
    }

    let has_module =
        |&[start, end]: &[u64; 2]| start < end && end <= spirv_bytes as u64 && start % 4 == 0 && end % 4 == 0;
    require(plan.kernels.iter().all(|kernel| has_module(&kernel.spirv)), "a kernel that lies outside the SPIR-V")?;
    for launch in &plan.launches {
        let fits = plan.kernels.get(launch.kernel).is_some_and(|kernel| {
            kernel.bindings as usize == launch.bindings.len()
                && kernel.push_constants as usize == launch.push_constants.len()
        });
        require(fits, "a launch that does not fit its kernel")?;
        require(launch.bindings.iter().all(|binding| binding.buffer < plan.buffers.len()), "a binding of no buffer")?;
        check_sizes(launch.bindings.iter().map(|binding| &binding.bytes), formulas)?;
        check_sizes(launch.groups.iter().chain(&launch.push_constants).chain([&launch.iterations]), formulas)?;
    }
    Ok(())
}
