//! What differs between the greedy driver and a conversion when a plan is carried out.

use smallvec::SmallVec;

use crate::convert::Converter;
use crate::{Body, OpId, Rewriter, Value};

pub(crate) type Values = SmallVec<[Value; 4]>;

/// The driver's side of a rewrite: how it takes the values that a rule reads and the ones that it gives.
pub(crate) trait Host<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a>;
    /// Adds what a new op uses in place of the matched `value`.
    fn push_converted(&mut self, value: Value, output: &mut Values);
    fn replace_root(&mut self, root: OpId, values: &[Value]);
}

impl<'a> Host<'a> for Rewriter<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a> {
        self
    }

    fn push_converted(&mut self, value: Value, output: &mut Values) {
        output.push(value);
    }

    fn replace_root(&mut self, root: OpId, values: &[Value]) {
        Body::replace(self, root, values);
    }
}

impl<'a> Host<'a> for Converter<'_, 'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a> {
        self
    }

    fn push_converted(&mut self, value: Value, output: &mut Values) {
        match self.converted(value) {
            Ok(converted) => output.push(converted),
            // Operands were checked in planning, so this is an argument of a successor, which may be several or stay.
            Err(_) => output.extend(self.converted_all(&[value]).unwrap_or_else(|_| vec![value])),
        }
    }

    fn replace_root(&mut self, root: OpId, values: &[Value]) {
        self.substitute(root, values);
    }
}
