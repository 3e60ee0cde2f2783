//! Changes the IR once a rule has matched.

mod commit;
pub(crate) mod direct;
pub(crate) mod host;
