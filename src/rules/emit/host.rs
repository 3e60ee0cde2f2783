//! What differs between the greedy driver and a conversion when a plan is carried out.

use smallvec::SmallVec;

use crate::convert::Converter;
use crate::{Body, OpId, RegionId, Rewriter, Type, Value};

pub(crate) type Values = SmallVec<[Value; 4]>;

/// The driver's side of a rewrite: how it takes the values that a rule reads and the ones that it gives.
pub(crate) trait Host<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a>;
    /// Adds what a new op uses in place of the matched `value`.
    fn push_converted(&mut self, value: Value, output: &mut Values);
    /// How many values stand for one of type `ty`.
    fn converted_count(&self, ty: Type) -> usize;
    /// Converts the arguments of a matched region that a new op takes.
    fn convert_arguments(&mut self, region: RegionId);
    /// Replaces the root's results. `group_sizes` says how many values each gets, and is empty if each gets one.
    fn replace_root(&mut self, root: OpId, values: &[Value], group_sizes: &[u32]);
}

impl<'a> Host<'a> for Rewriter<'a> {
    fn rewriter(&mut self) -> &mut Rewriter<'a> {
        self
    }

    fn push_converted(&mut self, value: Value, output: &mut Values) {
        output.push(value);
    }

    fn converted_count(&self, _: Type) -> usize {
        1
    }

    fn convert_arguments(&mut self, _: RegionId) {}

    fn replace_root(&mut self, root: OpId, values: &[Value], _: &[u32]) {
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
            // It converts to several values, or it is an argument of a successor, whose type may not convert at all.
            Err(_) => output.extend(self.converted_all(&[value]).unwrap_or_else(|_| vec![value])),
        }
    }

    fn converted_count(&self, ty: Type) -> usize {
        self.converted_types(ty).map_or(1, |types| types.len())
    }

    fn convert_arguments(&mut self, region: RegionId) {
        self.types().convert_region(self, region).expect("planning checked that the arguments convert");
    }

    fn replace_root(&mut self, root: OpId, mut values: &[Value], group_sizes: &[u32]) {
        if group_sizes.is_empty() {
            return self.substitute(root, values);
        }
        let mut next_group = |size: u32| values.split_off(..size as usize).expect("planning counted the values");
        self.substitute_groups(root, group_sizes.iter().map(|&size| next_group(size)));
    }
}
