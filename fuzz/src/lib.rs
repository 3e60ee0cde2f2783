//! What the fuzz targets share. An input may be refused, but nothing may panic, no pass may break valid IR, and what
//! is printed or written must read back. No shortcut may change what is read, printed or written.

pub mod words;

use std::cell::RefCell;

use spirula_opt::spirula::{Module, PassDef, Pipeline, Result};
use spirula_opt::{Compiler, Format, Tool};

/// A context keeps all that it interns, so it is replaced after this many inputs.
const INPUTS_PER_CONTEXT: usize = 2000;

/// A compiler with no passes, and a pipeline for each built-in pass.
pub struct Bench {
    pub compiler: Compiler,
    without_shortcuts: Compiler,
    passes: Vec<Pipeline>,
    inputs: usize,
}

impl Bench {
    fn new() -> Self {
        let tool = Tool::default();
        let compiler = tool.compiler(["--allow-unregistered-dialect"]).unwrap();
        let without_shortcuts = tool.compiler(["--allow-unregistered-dialect", "--no-shortcuts"]).unwrap();
        let pipeline = |def: &PassDef| {
            let options = if def.name() == "linalg-tile" { "tile-sizes=2,3" } else { "" };
            // The few others that cannot do without options are left out.
            accept(def.build(compiler.cx(), options)).map(|pass| Pipeline::new([pass]))
        };
        let passes = tool.pass_defs().iter().filter_map(pipeline).collect();
        Self { compiler, without_shortcuts, passes, inputs: 0 }
    }

    /// Runs one input.
    pub fn with(run: impl FnOnce(&Bench)) {
        thread_local!(static BENCH: RefCell<Bench> = RefCell::new(Bench::new()));
        BENCH.with_borrow_mut(|bench| {
            bench.inputs += 1;
            if bench.inputs > INPUTS_PER_CONTEXT {
                *bench = Bench::new();
            }
            run(bench);
        });
    }

    /// Reads a module and runs two passes on it. `choice` picks them; if it is the input's length, then most mutations
    /// keep the passes and the others try new ones.
    pub fn exercise(&self, input: &[u8], choice: usize) -> Option<()> {
        self.check_shortcuts(input, Format::Mlir);
        if spirula_opt::spirv::is_binary(input) {
            self.check_shortcuts(input, Format::Spirv);
        }
        let mut module = accept(self.compiler.read("input", input))?;
        accept(self.compiler.run(&mut module))?;
        self.check_outputs(&module);
        let count = self.passes.len();
        for index in [choice % count, choice / count % count] {
            accept(self.passes[index].run(&mut module))?;
        }
        self.check_outputs(&module);
        Some(())
    }

    /// The output, or the error, must be the same without shortcuts.
    fn check_shortcuts(&self, input: &[u8], format: Format) {
        let [fast, slow] = [&self.compiler, &self.without_shortcuts].map(|compiler| {
            compiler.compile_to(format, "input", input, &mut |_| {}).map_err(|error| error.to_string())
        });
        assert_eq!(fast, slow);
    }

    /// Emits a verified module in every format.
    pub fn check_outputs(&self, module: &Module) {
        let emit = |module: &Module, format| accept(self.compiler.emit(module, format));
        let print = |module: &Module| {
            String::from_utf8(emit(module, Format::Mlir).expect("every module can be printed")).unwrap()
        };
        let reprint = |text: &str| {
            print(&self.compiler.read("printed", text.as_bytes()).unwrap_or_else(|error| panic!("{error}\nin\n{text}")))
        };
        let mut shown = print(module);
        // As in MLIR, each reading may regroup an affine sum that is inside another.
        if shown.contains("affine") {
            shown = reprint(&reprint(&shown));
        }
        assert!(reprint(&shown) == shown, "this does not read back:\n{shown}");
        if let Some(binary) = emit(module, Format::Spirv) {
            self.check_shortcuts(&binary, Format::Spirv);
            self.compiler.read("written", &binary).unwrap_or_else(|error| panic!("{error}\nfrom\n{shown}"));
            emit(module, Format::Spvasm);
        }
        emit(module, Format::Layout);
        emit(module, Format::Dot);
    }
}

/// `None` for an error in the input.
pub fn accept<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!error.is_internal(), "{error}")).ok()
}
