//! Compiles the Rust in the manual, so that it cannot show what does not exist.
//!
//! The build script makes a module of each page. The page's Rust blocks are that module's doctests, which `cargo test`
//! runs. Each path in its prose, such as `Observer::explain`, is a link there, which `cargo doc` has to resolve.

#![deny(rustdoc::broken_intra_doc_links)]

/// What a page may name without saying where it is.
#[allow(unused_imports, ambiguous_glob_reexports, reason = "only links use these")]
pub mod prelude {
    pub use spirula::analysis::dataflow::*;
    pub use spirula::analysis::*;
    pub use spirula::convert::*;
    pub use spirula::eval::*;
    pub use spirula::interfaces::*;
    pub use spirula::num::*;
    pub use spirula::rules::*;
    pub use spirula::text::*;
    pub use spirula::*;
    pub use spirula_opt::*;
    pub use spirula_spirv::*;
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
