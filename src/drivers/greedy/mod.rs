//! The greedy driver, which rewrites until nothing changes.

mod constants;
mod driver;
mod regions;
mod settled;
mod worklist;

pub(crate) use constants::Constants;
#[cfg(feature = "saturate")]
pub(super) use constants::home as constant_home;
pub use driver::Greedy;
pub use settled::Settled;
