//! What the command prints about results and times.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use crate::{Element, Plan, Tensor};
use spirula::num::{Float, FloatKind, Int};

/// A summary shows this many elements.
const SHOWN: usize = 6;

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// The type of a tensor, its first elements, and their range and mean.
pub(crate) fn summary(tensor: &Tensor) -> String {
    let float_kind = FloatKind::from_name(&tensor.element.to_string());
    let width = tensor.element.bytes() as usize;
    let number = |bytes: &[u8]| {
        let bits = Int::from_le_bytes(8 * width as u32, bytes);
        match float_kind {
            Some(kind) => Float::from_bit_pattern(kind, &bits).to_f64(),
            None if tensor.element == Element::I1 => f64::from(!bits.is_zero()),
            None => bits.to_i64().unwrap_or_default() as f64,
        }
    };
    let numbers = Vec::from_iter(tensor.bytes.chunks_exact(width).map(number));
    let show = |number: f64| if float_kind.is_some() { format!("{:?}", number as f32) } else { number.to_string() };

    let sizes = String::from_iter(tensor.shape.iter().map(|size| format!("{size}x")));
    let first = Vec::from_iter(numbers.iter().take(SHOWN).map(|&number| show(number))).join(", ");
    if numbers.len() <= SHOWN {
        return format!("tensor<{sizes}{}> [{first}]", tensor.element);
    }
    let [least, greatest] = [f64::min, f64::max].map(|pick| show(numbers.iter().copied().fold(f64::NAN, pick)));
    let mean = (numbers.iter().sum::<f64>() / numbers.len() as f64) as f32;
    format!("tensor<{sizes}{}> [{first}, ...] min {least}, max {greatest}, mean {mean:?}", tensor.element)
}

/// The median time of a run. The first is left out if there are others, since a driver may compile its kernels then.
pub(crate) fn timing(mut times: Vec<Duration>) -> String {
    let runs = times.len();
    if runs > 1 {
        times.remove(0);
    }
    times.sort_unstable();
    let (median, best) = (milliseconds(times[times.len() / 2]), milliseconds(times[0]));
    format!("{median:.3} ms a run (the median of {runs}; the best took {best:.3} ms)")
}

/// A line for each kernel, the slowest first.
pub(crate) fn profile(plan: &Plan, times: &[Duration]) -> String {
    let mut kernels = Vec::from_iter(plan.kernels.iter().map(|kernel| (Duration::ZERO, 0, &kernel.name, Vec::new())));
    for (launch, &time) in plan.launches.iter().zip(times) {
        let (total, launches, _, places) = &mut kernels[launch.kernel];
        *total += time;
        *launches += 1;
        places.extend(&launch.source);
    }
    kernels.sort_by_key(|&(total, ..)| std::cmp::Reverse(total));
    let whole = milliseconds(times.iter().sum()).max(f64::MIN_POSITIVE);
    let mut table = format!("{:>10} {:>6} {:>8}  {:<10} source\n", "ms", "share", "launches", "kernel");
    for (total, launches, name, places) in kernels {
        let (time, source) = (milliseconds(total), source_lines(&places));
        let _ = writeln!(table, "{time:>10.3} {:>5.1}% {launches:>8}  {name:<10} {source}", 100.0 * time / whole);
    }
    table
}

/// Places of the form `file:line:column`, as `file:1,5,9`.
fn source_lines(places: &[&String]) -> String {
    let mut files: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for place in places {
        let mut parts = place.rsplitn(3, ':').skip(1);
        if let (Some(Ok(line)), Some(file)) = (parts.next().map(str::parse), parts.next()) {
            files.entry(file).or_default().push(line);
        }
    }
    let describe = |(file, mut lines): (&str, Vec<u32>)| {
        lines.sort_unstable();
        lines.dedup();
        format!("{file}:{}", Vec::from_iter(lines.iter().map(u32::to_string)).join(","))
    };
    Vec::from_iter(files.into_iter().map(describe)).join(" ")
}
