//! MLIR's text format: the reader, the printer, and the means by which dialects declare their syntax.
//!
//! Every op has the generic form. [`OpDef::format`](crate::OpDef::format) and [`OpDef::syntax`](crate::OpDef::syntax)
//! give it a custom one, and [`ParametricDef`](crate::ParametricDef) does the same for types and attributes.
//!
//! ```
//! use spirula::text::{ParseOptions, parse};
//! use spirula::{Context, Dialect, OpDef};
//!
//! let one = OpDef::new("toy.one").signature("-> (result: int)").format("attr-dict `:` type($result)");
//! let cx = Context::new([Dialect::new("toy").ops([one])]);
//! let module = parse(&cx, r#"%x = "toy.one"() : () -> i8"#, "one.mlir", &ParseOptions::default())?;
//! assert_eq!(module.to_string(), "module {\n  %0 = toy.one : i8\n}\n\n");
//! # Ok::<(), spirula::Error>(())
//! ```

mod element;
mod format;
mod function;
mod keywords;
mod parse;
mod print;
mod resources;
mod segments;
mod spelling;
mod stack;
mod syntax;

pub use format::AttrDirective;
pub use keywords::Enum;
pub use parse::{Argument, Operand, ParseOptions, Parser, parse, parse_attr, parse_reader, parse_type};
pub use print::{PrintOptions, Printer, print, print_to_file};
pub(crate) use resources::Resources;
pub(crate) use spelling::Spelling;
pub(crate) use syntax::Syntax;

/// How deeply types and attributes may nest in the text that is read.
pub(crate) const MAX_NESTING: usize = 256;

/// Stands in the text of an opaque type or attribute for its next part.
const PART_MARK: char = '\0';
