//! `--one-shot-bufferize`: gives each tensor a buffer, and updates it in place wherever nothing can tell.
//!
//! A function is first analysed (`analysis.rs`), which decides for each operand whether it needs a copy, and is then
//! rewritten (`rewrite.rs`). An op of your own takes part through the interface [`Bufferizable`].

mod analysis;
mod buffers;
mod built_in;
mod control;
mod elements;
mod functions;
mod interface;
mod memory;
mod order;
mod rewrite;
mod roles;
mod updates;

pub use buffers::Buffers;
pub use interface::{Access, Bufferizable};
use spirula::{Error, Pass, PassDef, PassOptions, Result, Traits};

const NAME: &str = "one-shot-bufferize";

/// The layout of a memref whose buffer comes from elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Layout {
    /// Any strides and offset, but a function's results keep the layout of what it returns.
    #[default]
    Inferred,
    /// Row-major with no gaps. A buffer that may lie otherwise is copied.
    Identity,
    /// Any strides and offset.
    FullyDynamic,
}

impl std::str::FromStr for Layout {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "infer-layout-map" => Ok(Self::Inferred),
            "identity-layout-map" => Ok(Self::Identity),
            "fully-dynamic-layout-map" => Ok(Self::FullyDynamic),
            _ => Err("expected infer-layout-map, identity-layout-map or fully-dynamic-layout-map"),
        }
    }
}

/// The options of the pass, with mlir-opt's defaults.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bufferize {
    /// The layout of the memrefs in the signatures of functions, or `None` to leave tensors there.
    pub function_boundaries: Option<Layout>,
    /// Whether ops that are not [`Bufferizable`] stay on tensors, in place of being an error.
    pub allow_unknown_ops: bool,
    /// The layout of the buffers of what such ops give.
    pub unknown_layout: Layout,
    /// Whether every update works on a copy.
    pub copy_before_write: bool,
    /// The functions in which every update works on a copy.
    pub unanalysed_functions: Vec<String>,
    /// The dialects whose ops are bufferized; all if it is empty.
    pub dialects: Vec<String>,
    /// The alignment of new buffers in bytes, a power of two, or zero for none.
    pub alignment: u32,
}

impl Default for Bufferize {
    fn default() -> Self {
        Self {
            function_boundaries: None,
            allow_unknown_ops: false,
            unknown_layout: Layout::FullyDynamic,
            copy_before_write: false,
            unanalysed_functions: Vec::new(),
            dialects: Vec::new(),
            alignment: 64,
        }
    }
}

impl Bufferize {
    /// The pass. The context needs the dialects `arith`, `bufferization`, `linalg` and `memref`.
    pub fn into_pass(self) -> Pass {
        Pass::on_bodies(NAME, move |rw| {
            let is_table = rw.owner().is_some_and(|(outer, op)| outer.has(op, Traits::SYMBOL_TABLE));
            if is_table { functions::bufferize_table(rw, &self) } else { Ok(()) }
        })
    }

    fn from_options(options: &PassOptions) -> Result<Self> {
        let list = |name| options.all(name).flat_map(|list| list.split(',')).map(String::from).collect();
        let boundary_layout = options.get("function-boundary-type-conversion")?.unwrap_or_default();
        let alignment: u32 = options.get("buffer-alignment")?.unwrap_or(Self::default().alignment);
        if alignment.count_ones() > 1 {
            return Err(Error::new(format_args!("`buffer-alignment` of `{NAME}` must be a power of two, or 0")));
        }
        Ok(Self {
            function_boundaries: options.flag("bufferize-function-boundaries")?.then_some(boundary_layout),
            allow_unknown_ops: options.flag("allow-unknown-ops")?,
            unknown_layout: options.get("unknown-type-conversion")?.unwrap_or(Layout::FullyDynamic),
            copy_before_write: options.flag("copy-before-write")?,
            unanalysed_functions: list("no-analysis-func-filter"),
            dialects: list("dialect-filter"),
            alignment,
        })
    }

    fn includes(&self, dialect: &str) -> bool {
        self.dialects.is_empty() || self.dialects.iter().any(|name| name == dialect)
    }
}

/// The pass, under mlir-opt's name.
pub fn passes() -> Vec<PassDef> {
    let bufferize = PassDef::new(
        NAME,
        "Turns tensors into memrefs, which are updated in place where that is safe",
        |cx, options| match ["arith", "bufferization", "linalg", "memref"]
            .into_iter()
            .find(|name| cx.dialect(name).is_none())
        {
            Some(name) => Err(Error::new(format_args!("`{NAME}` needs the dialect `{name}`"))),
            None => Bufferize::from_options(options).map(Bufferize::into_pass),
        },
    );
    let bufferize = bufferize
        .option("bufferize-function-boundaries", "functions take and give memrefs, and may write to their arguments")
        .option(
            "function-boundary-type-conversion",
            "`infer-layout-map`, `identity-layout-map` or `fully-dynamic-layout-map`",
        )
        .option("allow-unknown-ops", "ops that cannot be bufferized stay on tensors")
        .option(
            "unknown-type-conversion",
            "the layout of their results: `fully-dynamic-layout-map` or `identity-layout-map`",
        )
        .option("dialect-filter", "the only dialects to bufferize, with commas between them")
        .option("copy-before-write", "every update works on a copy")
        .option("no-analysis-func-filter", "the functions in which every update works on a copy")
        .option("buffer-alignment", "the alignment of new buffers in bytes; the default is 64")
        .option("allow-return-allocs-from-loops", "has no effect: a loop may always yield a new buffer")
        .option("check-parallel-regions", "has no effect: parallel iterations never share a buffer that they write")
        .option("analysis-heuristic", "has no effect: ops are always analysed top-down");
    vec![bufferize]
}
