//! The `plan` dialect: what is left of a model's function once its kernels are made.
//!
//! It is still a function on tensors. `--emit=program` gives each a buffer, and writes the plan that a host runs.

mod packing;

use std::ops::Range;

pub use packing::Packing;
use spirula::{Body, DYNAMIC, Dialect, OpId, Result, Traits, View};

spirula::ops! {
    fn definitions;
    /// Runs a kernel, which gives a tensor. Its bindings are the sources, the result, and a word for each assertion.
    ///
    /// A static tensor of more than `max_range` bytes takes a binding for each such piece. `iterations` is about how
    /// many the loops of one invocation make. `assertions` lists a message and a location for each. `matrices` has
    /// M, N and K of the cooperative matrices that the kernel multiplies, and the largest subgroup that it allows.
    LAUNCH = "plan.launch":
        signature("(x: index, y: index, iterations: index, push_constants: index*, sources: any*, sizes: index*)
                   {kernel: string, workgroup_size: i64, shared_bytes: i64, max_range: i64, assertions: array?,
                    matrices: i64_array?}
                   -> (result: tensor)")
        .format("$kernel `groups` `(` $x `,` $y `)` `iterations` `(` $iterations `)` (`push` `(` $push_constants^ `)`)?
                 (`ins` `(` $sources^ `:` type($sources) `)`)? (`sizes` `(` $sizes^ `)`)? attr-dict `->` type($result)")
        .traits(Traits::WRITES).verify(verify_launch);
    /// The elements of a constant, in the order in which the tiles of a kernel read them.
    PACK = "plan.pack":
        signature("(source: T) {offset: i64, outer: i64_array, tiled: i64_array, inner: i64_array, tile: i64}
                   -> (result: tensor & same_element(T)) where T: tensor")
        .format("$source attr-dict `:` type($source) `->` type($result)").traits(Traits::PURE).verify(packing::verify);
}

/// The dialect, for [`Context::new`](spirula::Context::new).
pub fn dialect() -> Dialect {
    Dialect::new("plan").lazy().ops(definitions())
}

/// The bytes that each binding of a tensor covers. There is always one.
pub fn pieces(bytes: i64, max_range: i64) -> impl Iterator<Item = Range<i64>> {
    (0..bytes.max(1)).step_by(max_range as usize).map(move |start| start..bytes.min(start + max_range))
}

/// The `matrices` of a `plan.launch`.
pub fn matrices(body: &Body, launch: OpId) -> Option<[u32; 4]> {
    let numbers = body.attr(launch, "matrices")?.as_int_array(body.cx())?;
    numbers.map(|number| number.try_into().ok()).collect::<Option<Vec<u32>>>()?.try_into().ok()
}

fn verify_launch(view: View, op: OpId) -> Result<()> {
    let Some(shape) = view.ty(view.result(op, 0)).shape(view.cx()) else {
        return Err(view.error(op, "must give a ranked tensor"));
    };
    if shape.iter().filter(|&&size| size == DYNAMIC).count() != view.operand_group(op, "sizes").len() {
        return Err(view.error(op, "needs one of 'sizes' for each dynamic size of its result"));
    }
    let is_between =
        |name, least: i64, most: i64| view.int_attr(op, name).is_some_and(|value| (least..=most).contains(&value));
    if !is_between("workgroup_size", 1, u32::MAX.into()) || !is_between("shared_bytes", 0, u32::MAX.into()) {
        return Err(view.error(op, "has a 'workgroup_size' or 'shared_bytes' that is out of range"));
    }
    if !is_between("max_range", 256, 1 << 32) {
        return Err(view.error(op, "needs a 'max_range' from 256 bytes to 4 GiB"));
    }
    if view.attr(op, "matrices").is_some() && matrices(&view, op).is_none() {
        return Err(view.error(op, "needs four sizes in 'matrices'"));
    }
    Ok(())
}
