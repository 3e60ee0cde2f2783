//! What each type becomes.

use std::sync::Arc;

use crate::{Context, Match, OpId, Refusal, Type, View};

type Convert = dyn Fn(&Context, Type) -> Result<Vec<Type>, Refusal> + Send + Sync;

/// Maps each type to the types that stand for it after a conversion: one, several or none.
///
/// A type that it gives must convert to itself. By default every type stays as it is.
#[derive(Clone)]
pub struct TypeConverter(Arc<Convert>);

impl Default for TypeConverter {
    fn default() -> Self {
        Self::new(|_, ty| Ok(ty))
    }
}

impl TypeConverter {
    /// A converter that gives one type for each, or says why it has none.
    pub fn new(convert: impl Fn(&Context, Type) -> Result<Type, Refusal> + Send + Sync + 'static) -> Self {
        Self::one_to_many(move |cx, ty| convert(cx, ty).map(|ty| vec![ty]))
    }

    /// A converter that gives any number of types for each.
    pub fn one_to_many(convert: impl Fn(&Context, Type) -> Result<Vec<Type>, Refusal> + Send + Sync + 'static) -> Self {
        Self(Arc::new(convert))
    }

    /// The types that stand for these, in order.
    pub fn convert(&self, cx: &Context, types: &[Type]) -> Result<Vec<Type>, Refusal> {
        let mut converted = Vec::with_capacity(types.len());
        for &ty in types {
            converted
                .extend((self.0)(cx, ty).map_err(|why| format!("'{}' cannot be converted: {why}", cx.display(ty)))?);
        }
        Ok(converted)
    }

    /// Refuses an op unless its operands, results, edges, regions' arguments and `function_type` have only types that
    /// stay as they are. It suits [`Target::legal_if`](super::Target::legal_if).
    pub fn check(&self, view: View, op: OpId) -> Match {
        let cx = view.cx();
        let signature = view.attr(op, "function_type").and_then(|ty| ty.as_type(cx)?.as_function(cx));
        let declared = signature.into_iter().flat_map(|(inputs, results)| inputs.iter().chain(results)).copied();
        let blocks = view.regions(op).iter().flat_map(|&region| view.body().blocks(region));
        let arguments = blocks.flat_map(|block| view.body().args(block)).copied();
        for ty in view.inputs(op).chain(view.results(op)).chain(arguments).map(|value| view.ty(value)).chain(declared) {
            if self.convert(cx, &[ty])? != [ty] {
                return Err(format!("it has the type '{}'", cx.display(ty)).into());
            }
        }
        Ok(())
    }
}
