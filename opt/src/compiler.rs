//! Reading, running passes and writing, set up once for any number of inputs.

use std::path::Path;

use spirula::text::{ParseOptions, PrintOptions};
use spirula::{Context, Error, ErrorKind, Module, Observer, Pass, PassDef, Pipeline, Result};
use spirula_spirv::{Numbering, Version};

use crate::host_code::{DROPPING_PASSES, read_kernels};
use crate::input::{Input, sniff};
use crate::options::{Options, Step};
use crate::pass_pipeline::PassBuilder;
use crate::user_rules::user_rules;
use crate::{Format, Tool, registry};

/// A context and a pipeline of passes. Its rules are loaded once, and any number of threads may share it.
///
/// ```
/// use spirula_opt::{Compiler, Format};
///
/// let compiler = Compiler::new(["--allow-unregistered-dialect"])?;
/// let mut module = compiler.read("in.mlir", br#""my.op"() : () -> ()"#)?;
/// compiler.run(&mut module)?;
/// assert_eq!(module.body().op_count(), 1);
/// assert!(compiler.emit(&module, Format::Mlir)?.starts_with(b"module {"));
/// # Ok::<(), spirula_opt::spirula::Error>(())
/// ```
pub struct Compiler {
    cx: Context,
    pub(crate) pipeline: Pipeline,
    allow_unregistered: bool,
    /// Whether the first pass drops all but the kernels.
    drops_host: bool,
    has_passes: bool,
    pub(crate) print: PrintOptions,
    format: Format,
    target: Option<spirula_spirv::TargetEnv>,
    #[cfg(feature = "opencl")]
    clang: spirula_opencl::Clang,
    numbering: Numbering,
    max_id_bound: Option<usize>,
    warnings: spirula_layout::Warnings,
}

impl Compiler {
    /// A compiler for flags of `spirula-opt`, such as `["-O", "--emit=spirv"]`: its passes, and the options that
    /// concern neither files nor reports.
    pub fn new(flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        Tool::default().compiler(flags)
    }

    pub(crate) fn build(cx: Context, passes: &[PassDef], options: &Options) -> Result<Self> {
        cx.set_threads(options.threads);
        cx.set_shortcuts(!options.no_shortcuts);
        let mut pipeline = Pipeline::new(build_passes(&cx, passes, options)?);
        pipeline.verify_each(!options.verify_last_only);
        let target = options.target()?;
        if let Some(target) = &target {
            pipeline.set(target.clone());
        }
        let warnings = spirula_layout::Warnings::default();
        pipeline.set(options.preserve).set(warnings.clone());
        Ok(Self {
            cx,
            pipeline,
            allow_unregistered: options.allow_unregistered,
            drops_host: matches!(options.steps.first(), Some(Step::Pass(name, _)) if DROPPING_PASSES.contains(&&**name)),
            has_passes: !options.steps.is_empty(),
            print: PrintOptions::default()
                .generic(options.generic)
                .debug_info(options.debug_info)
                .local_scope(options.local_scope),
            format: options.format.unwrap_or(Format::Mlir),
            target,
            #[cfg(feature = "opencl")]
            clang: options.clang.clone(),
            numbering: options.numbering,
            max_id_bound: options.max_id_bound,
            warnings,
        })
    }

    /// Lets an observer trace, explain and count the rewrites of all later runs.
    pub fn observe(&mut self, observer: Observer) -> &mut Self {
        self.pipeline.set(observer);
        self
    }

    /// The warnings of all runs since the last call, each a line that starts with its place.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    /// The context of the modules that this reads.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The format that `--emit` chose.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Reads, runs the passes, and writes in the format that `--emit` chose.
    pub fn compile(&self, name: &str, input: &[u8]) -> Result<Vec<u8>> {
        if let Some(copy) = self.copy(self.format, name, input) {
            return copy;
        }
        let mut module = self.read(name, input)?;
        self.run(&mut module)?;
        self.emit(&module, self.format)
    }

    /// Like [`compile`](Self::compile), into any format. The warnings of this call go to `warn` and nowhere else, so
    /// that threads which share the compiler each get their own.
    pub fn compile_to(&self, format: Format, name: &str, input: &[u8], warn: &mut dyn FnMut(&str)) -> Result<Vec<u8>> {
        if let Some(copy) = self.copy(format, name, input) {
            return copy;
        }
        let mut module = self.read_warning(name, input, warn)?;
        self.run_passes(None, &mut module, warn)?;
        self.emit(&module, format)
    }

    /// The output, if all there is to do is [`spirula_spirv::round_trip`].
    pub(crate) fn copy(&self, format: Format, name: &str, input: &[u8]) -> Option<Result<Vec<u8>>> {
        let is_plain = !self.has_passes && self.target.is_none() && !self.minds_ids();
        let is_copy = is_plain && format == Format::Spirv && spirula_spirv::is_binary(input);
        is_copy.then(|| spirula_spirv::round_trip(&self.cx, input, name))
    }

    fn minds_ids(&self) -> bool {
        self.numbering != Numbering::AsNeeded || self.max_id_bound.is_some()
    }

    /// Reads MLIR text, a SPIR-V binary or SPIR-V assembly, told apart by content. `name` is the file that errors and
    /// locations name. If it ends in `.cl`, or if there are flags for clang, text is OpenCL C, and clang compiles it.
    pub fn read(&self, name: &str, input: &[u8]) -> Result<Module> {
        self.read_warning(name, input, &mut |_| {})
    }

    /// Like [`read`](Self::read), and gives the warnings of clang to `warn`.
    pub fn read_warning(&self, name: &str, input: &[u8], warn: &mut dyn FnMut(&str)) -> Result<Module> {
        self.read_part(name, input, 1, warn)
    }

    #[cfg(feature = "opencl")]
    pub(crate) fn is_opencl_c(&self, name: &str, input: &[u8]) -> bool {
        let path = Path::new(name);
        let may_be_source = path.extension().is_none_or(|extension| extension != "mlir") && self.clang.has_flags();
        (has_opencl_extension(path) || may_be_source) && !spirula_spirv::is_binary(input)
    }

    #[cfg(not(feature = "opencl"))]
    pub(crate) fn is_opencl_c(&self, name: &str, input: &[u8]) -> bool {
        has_opencl_extension(Path::new(name)) && !spirula_spirv::is_binary(input)
    }

    /// Reads a part of a file, which starts on the line `first_line`. `warn` is given the warnings of clang.
    #[cfg_attr(not(feature = "opencl"), expect(unused_variables))]
    pub(crate) fn read_part(
        &self,
        name: &str,
        input: &[u8],
        first_line: u32,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Module> {
        if self.is_opencl_c(name, input) {
            #[cfg(feature = "opencl")]
            return self.clang.read(&self.cx, name, input, warn).map_err(|error| error.classify(ErrorKind::Syntax));
            #[cfg(not(feature = "opencl"))]
            return Err(registry::missing_feature("OpenCL C", "opencl").classify(ErrorKind::Unsupported));
        }
        let module = sniff(name, input).and_then(|input| match input {
            Input::Text(text) => {
                let options =
                    ParseOptions::default().allow_unregistered(self.allow_unregistered).first_line(first_line);
                match spirula::text::parse(&self.cx, text, name, &options) {
                    Err(error) if self.drops_host => read_kernels(&self.cx, text, name, &options, error),
                    read => read,
                }
            }
            Input::Binary(bytes) => spirula_spirv::read(&self.cx, bytes, name),
            Input::Assembly(text) => {
                let version = self.target.as_ref().map_or(Version::V1_6, |target| target.version());
                spirula_spirv::read_assembly(&self.cx, text, name, version)
            }
        });
        module.map_err(|error| error.classify(ErrorKind::Syntax))
    }

    /// Whether a file that starts so is MLIR text, which only the parser need look at.
    #[cfg(feature = "cli")]
    pub(crate) fn is_plain_text(&self, name: &str, start: &[u8]) -> bool {
        !self.drops_host && !self.is_opencl_c(name, start) && crate::input::starts_mlir(start)
    }

    /// Reads a file that [is plain text](Self::is_plain_text), piece by piece.
    #[cfg(feature = "cli")]
    pub(crate) fn read_large_text(&self, name: &str, path: &Path, warn: &mut dyn FnMut(&str)) -> Result<Module> {
        let unreadable = |error| Error::new(format_args!("cannot read {name}: {error}")).classify(ErrorKind::Io);
        let options = ParseOptions::default().allow_unregistered(self.allow_unregistered);
        let file = std::fs::File::open(path).map_err(unreadable)?;
        match spirula::text::parse_reader(&self.cx, file, name, &options) {
            // Reading it whole tells where it is not UTF-8.
            Err(error) if error.kind() == ErrorKind::Io => {
                self.read_part(name, &std::fs::read(path).map_err(unreadable)?, 1, warn)
            }
            read => read,
        }
    }

    /// Verifies a module of this compiler's context, and runs the passes on it.
    pub fn run(&self, module: &mut Module) -> Result<()> {
        self.pipeline.run(module)
    }

    /// Like [`run`](Self::run), with `passes` in place of the compiler's own if they are given. They have its target and
    /// its other settings. The warnings of this call go to `warn` and nowhere else.
    pub fn run_passes(&self, passes: Option<&[Pass]>, module: &mut Module, warn: &mut dyn FnMut(&str)) -> Result<()> {
        let warnings = spirula_layout::Warnings::default();
        let mut run = self.pipeline.prepare().set(warnings.clone());
        if let Some(passes) = passes {
            run = run.passes(passes);
        }
        let outcome = run.run(module);
        warnings.take().iter().for_each(|warning| warn(warning));
        outcome
    }

    /// Writes a module that [`run`](Self::run) has accepted. It is an error if it exceeds `--target-env`.
    pub fn emit(&self, module: &Module, format: Format) -> Result<Vec<u8>> {
        if !matches!(format, Format::Mlir | Format::Dot) {
            // The last pass may have been one that leaves types to be repaired. What was verified is passed over.
            module.verify()?;
        }
        let minds_ids = self.minds_ids();
        let output = self.check_target(module).and_then(|()| match format {
            Format::Spirv if minds_ids => Ok(self.numbered(module)?.into_iter().flat_map(u32::to_le_bytes).collect()),
            Format::Spvasm if minds_ids => Ok(spirula_spirv::disassemble(&self.numbered(module)?)?.into_bytes()),
            _ => registry::emit(module, format, &self.print),
        });
        output.map_err(|error| error.classify(ErrorKind::Unsupported))
    }

    pub(crate) fn check_target(&self, module: &Module) -> Result<()> {
        self.target.iter().try_for_each(|target| target.check(module))
    }

    /// A module's text as the flags want it printed, whether or not it is within the target.
    pub fn print(&self, module: &Module) -> String {
        spirula::text::print(module, &self.print)
    }

    /// The words of a binary, with its ids as the flags want them.
    fn numbered(&self, module: &Module) -> Result<Vec<u32>> {
        let words = spirula_spirv::write_numbered(module, self.numbering)?;
        let bound = words[3] as usize;
        match self.max_id_bound.filter(|&limit| bound > limit) {
            Some(limit) => Err(Error::new(format_args!("the id bound is {bound}, and `--max-id-bound` is {limit}"))),
            None => Ok(words),
        }
    }
}

/// The passes that the flags name, in order.
pub(crate) fn build_passes(cx: &Context, passes: &[PassDef], options: &Options) -> Result<Vec<Pass>> {
    let builder = PassBuilder { cx, passes };
    let mut passes = Vec::new();
    for step in &options.steps {
        match step {
            Step::Pass(name, options) => passes.push(builder.pass(name, options)?),
            Step::Pipeline(text) => passes.extend(builder.pipeline(text)?),
            Step::Rules(path) => passes.push(user_rules(cx, path)?.greedy_pass("rules")),
        }
    }
    Ok(passes)
}

pub(crate) fn has_opencl_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl"))
}
