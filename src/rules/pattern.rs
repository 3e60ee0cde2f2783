//! A rule as a [`Pattern`] for the greedy and the conversion driver.

use std::sync::{Arc, OnceLock};

use crate::convert::Converter;
use crate::drivers::{Action, Attempt, Explain, FactCache, FactUse, Failure};
use crate::rules::emit::direct::{Direct, Outcome};
use crate::rules::emit::host::Host;
use crate::rules::machine::graph::Ir;
use crate::rules::machine::{NoMatch, Scratch};
use crate::rules::program::Rule;
use crate::{Error, ErrorKind, OpId, Pattern, Rewriter};

impl Rule {
    pub(crate) fn pattern(self: &Arc<Self>) -> Pattern {
        let rule = self.clone();
        let action = if self.options.converts {
            let direct = OnceLock::new();
            Action::Convert(Arc::new(move |converter, op, explain| {
                let direct = direct.get_or_init(|| Direct::of(converter.cx(), &rule));
                rule.convert(direct.as_ref(), converter, op, explain)
            }))
        } else {
            Action::Rewrite(Arc::new(move |rw, op, explain| rule.rewrite(rw, op, explain)))
        };
        let benefit = self.options.benefit.try_into().unwrap_or(i32::MAX);
        let facts = if self.uses.facts { FactUse::Reads } else { FactUse::Maintains };
        Pattern::from_action(&self.name, self.root.clone().into(), action)
            .benefit(benefit)
            .prefiltered(self.prefilter())
            .using_facts(facts)
    }

    /// Applies this rule, which is no `convert` rule, to `op`.
    pub(crate) fn rewrite(&self, rw: &mut Rewriter, op: OpId, explain: Explain) -> Attempt {
        Scratch::with(|scratch| {
            let planned = self.plan(&Ir { view: rw.view(), converter: None }, op, explain, scratch);
            if planned.is_ok()
                && !scratch.plan.only_replaces_results(rw, op)
                && let Some(cache) = rw.setting::<FactCache>()
            {
                cache.invalidate();
            }
            self.conclude(planned, rw, op, scratch)
        })
    }

    fn convert(&self, direct: Option<&Direct>, converter: &mut Converter, op: OpId, explain: Explain) -> Attempt {
        if let Some(direct) = direct.filter(|_| converter.cx().shortcuts()) {
            match direct.apply(converter, op) {
                Outcome::Applied => return Ok(()),
                Outcome::Refused if explain == Explain::No => return Err(Failure::Refused("".into())),
                Outcome::Refused | Outcome::Undecided => {}
            }
        }
        Scratch::with(|scratch| {
            let planned = self.plan(&Ir { view: converter.view(), converter: Some(converter) }, op, explain, scratch);
            self.conclude(planned, converter, op, scratch)
        })
    }

    /// Carries out the plan, or says why there is none.
    #[inline]
    fn conclude(&self, planned: Result<(), NoMatch>, host: &mut dyn Host, op: OpId, scratch: &mut Scratch) -> Attempt {
        match planned {
            Ok(()) => {
                scratch.commit(host, op);
                Ok(())
            }
            Err(NoMatch::Refused(why)) => Err(Failure::Refused(why)),
            Err(NoMatch::OverLimit) => Err(Failure::Fatal(self.over_limit(host.rewriter(), op))),
        }
    }

    #[cold]
    fn over_limit(&self, rw: &Rewriter, op: OpId) -> Error {
        let cx = rw.cx();
        let error = Error::at(cx, rw.loc(op), format_args!("rule `{}` {}", self.name, NoMatch::OverLimit));
        error.note(cx, self.source.loc(cx, self.span), "it is defined here").classify(ErrorKind::Limit)
    }
}
