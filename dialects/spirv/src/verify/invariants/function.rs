//! The function whose invariants are being checked.

use std::fmt::Display;

use spirula::{Context, OpId, Type, View, Violations};

/// A function's body, and where its violations go.
pub(super) struct CheckedFunction<'a, 'v> {
    pub cx: &'a Context,
    pub body: View<'a>,
    pub violations: &'a mut Violations<'v>,
}

impl<'a, 'v> CheckedFunction<'a, 'v> {
    pub(super) fn new(body: View<'a>, violations: &'a mut Violations<'v>) -> Self {
        Self { cx: body.cx(), body, violations }
    }

    /// Says that `op` breaks a rule.
    #[cold]
    pub(super) fn report(&mut self, rule: &'static str, op: OpId, message: impl Display) {
        let body = self.body;
        self.violations.report(rule, || body.error(op, message));
    }
}

/// Whether the type is one of those that most values have. It spares looking the type up.
#[inline(always)]
pub(super) fn is_common_number(ty: Type) -> bool {
    matches!(ty, Type::I1 | Type::I32 | Type::F32)
}
