//! Rules for ops that most inputs lack. Reading a rule file takes time, so it is put off until an op needs it.

use std::sync::OnceLock;

use spirula::convert::{Conversion, Target, TypeConverter};
use spirula::rules::RuleSet;
use spirula::{Context, OpId, Result, Rewriter};

type Load = dyn Fn(&Context) -> Result<RuleSet> + Send + Sync;

/// Rules that change no types, and are loaded when they are first applied to an op.
pub struct LazyRules {
    load: Box<Load>,
    conversion: OnceLock<Conversion>,
}

impl LazyRules {
    /// The rules that `load` gives.
    pub fn new(load: impl Fn(&Context) -> Result<RuleSet> + Send + Sync + 'static) -> Self {
        Self { load: Box::new(load), conversion: OnceLock::new() }
    }

    /// Applies the rules to these ops, and then to the ops that they build. An op that no rule matches stays.
    pub fn apply(&self, rw: &mut Rewriter, ops: &[OpId]) -> Result<()> {
        if ops.is_empty() {
            return Ok(());
        }
        if let Some(conversion) = self.conversion.get() {
            return conversion.convert_only(rw, ops);
        }
        let patterns = (self.load)(rw.cx())?.patterns();
        let convert = || Conversion::new(Target::default(), TypeConverter::default(), patterns);
        self.conversion.get_or_init(convert).convert_only(rw, ops)
    }
}
