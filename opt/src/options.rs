//! The flags, and what a list of them asks for. One dash works as well as two, as in LLVM's tools.

use std::ffi::OsString;
use std::path::PathBuf;

use spirula::{Error, ErrorKind, PassDef, Result};
#[cfg(feature = "opencl")]
use spirula_opencl::Clang;
use spirula_optimize::Preserve;
use spirula_spirv::{LinkOptions, Numbering, TargetEnv};

use crate::{Format, hints, spirv_opt};

/// A pass, or several, at its place among the flags.
pub(crate) enum Step {
    /// A pass's name and options.
    Pass(String, String),
    /// The text of `--pass-pipeline`.
    Pipeline(String),
    /// The file of `--rules`.
    Rules(PathBuf),
}

/// What to do in place of compiling.
pub(crate) enum Query {
    Help,
    Version,
    Dialects,
    Completions(String),
    OpenClHeader,
    OpenClFlags,
}

/// The flags that go with `--prove-rules`.
#[derive(Default)]
pub(crate) struct Proving {
    pub(crate) solver: Option<String>,
    pub(crate) steps: Option<u64>,
    pub(crate) only: Option<String>,
    pub(crate) record: Option<PathBuf>,
    pub(crate) seconds: Option<u64>,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) queries: Option<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) dialect_files: Vec<PathBuf>,
    pub(crate) steps: Vec<Step>,
    pub(crate) format: Option<Format>,
    pub(crate) target: Option<TargetEnv>,
    pub(crate) target_profile: Option<PathBuf>,
    pub(crate) allow_unregistered: bool,
    pub(crate) verify_last_only: bool,
    pub(crate) generic: bool,
    pub(crate) debug_info: bool,
    pub(crate) local_scope: bool,
    pub(crate) threads: usize,
    pub(crate) no_shortcuts: bool,
    #[cfg(feature = "opencl")]
    pub(crate) clang: Clang,
    pub(crate) preserve: Preserve,
    pub(crate) numbering: Numbering,
    pub(crate) max_id_bound: Option<usize>,

    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) output: Option<PathBuf>,
    pub(crate) out_dir: Option<PathBuf>,
    pub(crate) links: bool,
    pub(crate) link: LinkOptions,
    pub(crate) split_marker: Option<String>,
    pub(crate) verify_diagnostics: bool,
    pub(crate) print_before: bool,
    pub(crate) print_after: bool,
    pub(crate) timing: bool,
    pub(crate) check_rules: Option<Option<PathBuf>>,
    pub(crate) prove_rules: Option<Option<PathBuf>>,
    pub(crate) proving: Proving,
    pub(crate) rule_examples: Vec<PathBuf>,
    pub(crate) explained: Vec<String>,
    pub(crate) trace: bool,
    pub(crate) rule_stats: bool,
    pub(crate) rewrite_limit: Option<u64>,
    pub(crate) run: Option<String>,
    pub(crate) args: Vec<String>,
    pub(crate) arrays_in: Vec<PathBuf>,
    pub(crate) arrays_out: Vec<PathBuf>,
    pub(crate) step_limit: Option<u64>,
    pub(crate) query: Option<Query>,
    /// Whether `--clspv` was given, but not first.
    pub(crate) has_late_clspv: bool,
    /// The first argument that means something to the command line only.
    command_only: Option<String>,
    /// The first flag that adds no pass.
    first_setting: Option<String>,
}

/// What a flag takes, and what it does with that. The strings name the value in `--help`.
pub(crate) enum Takes {
    /// Nothing, or `=true`, `=false`, `=1` or `=0`.
    Switch(fn(&mut Options, bool)),
    /// A value, after `=` or as the next argument.
    Text(&'static str, fn(&mut Options, String) -> Result<()>),
    /// The same, but it need not be UTF-8.
    Path(&'static str, fn(&mut Options, PathBuf)),
    /// The same: a file of more flags, which are taken at this place.
    Config,
    /// Nothing, or a value after `=`.
    Optional(&'static str, fn(&mut Options, Option<String>)),
}

/// A flag's name, what it takes, and its help.
pub(crate) struct Flag(pub(crate) &'static str, pub(crate) Takes, pub(crate) &'static str);

use Takes::{Config, Optional, Path, Switch, Text};

/// The flags that a [`Compiler`](crate::Compiler) takes, beside those of passes.
#[rustfmt::skip]
pub(crate) const COMPILER_FLAGS: &[Flag] = &[
    Flag("emit", Text("FORMAT", set_format),
        "mlir, spirv, spvasm, layout, rust, c, dot or program; by default mlir, or with -o what its extension says, else what the input is"),
    Flag("target-env", Text("ENV", |o, text| text.parse().map(|target| o.target = Some(target))),
        "What SPIR-V output may need at most, such as vulkan1.1 or spv1.4; by default the module's own"),
    Flag("target-profile", Path("FILE", |o, path| o.target_profile = Some(path)),
        "Takes the target's features and limits from a Vulkan profile, such as `vulkaninfo --json` writes"),
    Flag("pass-pipeline", Text("PIPELINE", |o, text| { o.steps.push(Step::Pipeline(text)); Ok(()) }),
        "Runs nested passes, as in 'builtin.module(func.func(canonicalize,cse))'"),
    Flag("dialect", Path("FILE", |o, path| o.dialect_files.push(path)),
        "Registers the dialect that a file declares; may be repeated"),
    Flag("rules", Path("FILE", |o, path| o.steps.push(Step::Rules(path))),
        "Applies the rules in a file, as a pass at this place in the order"),
    Flag("allow-unregistered-dialect", Switch(|o, on| o.allow_unregistered = on),
        "Passes unknown ops, types and attributes through in generic form"),
    Flag("verify-each", Switch(|o, on| o.verify_last_only = !on),
        "Verifies after every pass, the default; with =false, only after the last"),
    Flag("mlir-print-op-generic", Switch(|o, on| o.generic = on), "Prints every op in generic form"),
    Flag("mlir-print-debuginfo", Switch(|o, on| o.debug_info = on), "Prints locations"),
    Flag("mlir-print-local-scope", Switch(|o, on| o.local_scope = on), "Prints attributes and types without aliases"),
    Flag("threads", Text("N", |o, text| number(&text).map(|count| o.threads = count)),
        "Works on N threads; the default is one for each core"),
    Flag("mlir-disable-threading", Switch(|o, on| o.threads = on.into()), "The same as --threads=1"),
    Flag("no-shortcuts", Switch(|o, on| o.no_shortcuts = on),
        "Takes no fast path, to find out whether one is at fault; the output must be the same"),
    #[cfg(feature = "opencl")]
    Flag("clang", Path("PATH", |o, path| o.clang = std::mem::take(&mut o.clang).program(path)),
        "The clang that compiles OpenCL C; by default the one on the PATH"),
    Flag("cl-std", Text("VERSION", |o, version| o.for_clang(format!("-cl-std={version}"))),
        "The version of OpenCL C, CL1.2 by default; clang gets this and all other -cl-* flags"),
    Flag("D", Text("MACRO", |o, definition| o.for_clang(format!("-D{definition}"))), "Defines a macro for OpenCL C"),
    Flag("I", Text("FOLDER", |o, folder| o.for_clang(format!("-I{folder}"))), "Looks there for the headers of OpenCL C"),
    Flag("Oconfig", Config, "Takes the flags in a file, as spirv-opt does"),
    Flag("preserve-bindings", Switch(|o, on| o.preserve.bindings = on), "Lets no pass erase an unused descriptor or push constant"),
    Flag("preserve-interface", Switch(|o, on| o.preserve.interface = on), "Lets no pass erase an unused input"),
    Flag("preserve-spec-constants", Switch(|o, on| o.preserve.spec_constants = on),
        "Lets no pass erase an unused specialization constant"),
    Flag("before-hlsl-legalization", Switch(|o, on| o.repair_first(on, "spirv-fix-storage-classes")),
        "Takes input whose pointers have the wrong storage class, and mends that first"),
    Flag("skip-validation", Switch(|o, on| o.repair_first(on, "spirv-fix-storage-classes")),
        "The same; any other fault of types or structure is still an error, since the passes rely on those"),
    Flag("relax-struct-store", Switch(|o, on| o.repair_first(on, "spirv-legalize-types")),
        "Takes input that stores a struct as another of the same members, and mends that first"),
    Flag("compact-ids", Switch(|o, on| o.numbering = if on { Numbering::Compact } else { Numbering::AsNeeded }),
        "Numbers the ids of SPIR-V output from 1 on, without gaps"),
    Flag("canonicalize-ids", Switch(|o, on| o.numbering = if on { Numbering::Canonical } else { Numbering::AsNeeded }),
        "Numbers them by what they name, so that modules compress well together"),
    Flag("max-id-bound", Text("N", |o, text| number(&text).map(|bound| o.max_id_bound = Some(bound))),
        "Makes it an error if SPIR-V output has a greater id bound"),
];

/// The flags of the command line alone.
#[rustfmt::skip]
pub(crate) const COMMAND_FLAGS: &[Flag] = &[
    Flag("o", Path("OUTPUT", |o, path| o.output = Some(path)), "Writes to a file, which is replaced whole or not at all"),
    Flag("out-dir", Path("FOLDER", |o, path| o.out_dir = Some(path)),
        "Compiles any number of files and folders into this folder, in parallel"),
    Flag("link", Switch(|o, on| o.links = on), "Joins the inputs into one module by their imports and exports, as spirv-link does"),
    Flag("create-library", Switch(|o, on| o.link.create_library = on), "Has --link keep the exports"),
    Flag("allow-partial-linkage", Switch(|o, on| o.link.allow_partial_linkage = on), "Has --link keep the imports that nothing exports"),
    Flag("use-highest-version", Switch(|o, on| o.link.use_highest_version = on), "Has --link take inputs of different versions of SPIR-V"),
    Flag("split-input-file", Optional("MARKER", |o, marker| o.split_marker = marker.or(Some("// -----".into()))),
        "Compiles each part of the input between `// -----` lines alone"),
    Flag("verify-diagnostics", Switch(|o, on| o.verify_diagnostics = on),
        "Succeeds if the errors are those that `expected-error {{...}}` comments name"),
    Flag("mlir-print-ir-before-all", Switch(|o, on| o.print_before = on), "Prints the IR before each pass"),
    Flag("mlir-print-ir-after-all", Switch(|o, on| o.print_after = on), "Prints the IR after each pass"),
    Flag("mlir-timing", Switch(|o, on| o.timing = on), "Prints the time that each pass took"),
    Flag("check-rules", Optional("FILE", |o, file| o.check_rules = Some(file.map(PathBuf::from))),
        "Looks for inputs on which the rules in a file, or those of --dialect, or the built-in ones, are wrong"),
    Flag("prove-rules", Optional("FILE", |o, file| o.prove_rules = Some(file.map(PathBuf::from))),
        "Proves the same rules with an SMT solver, or finds inputs on which they are wrong"),
    Flag("rule-examples", Path("FILE", |o, path| o.rule_examples.push(path)),
        "Lets --check-rules and --prove-rules also try the rules on the functions of this MLIR file"),
    Flag("prove-only", Text("TEXT", |o, text| { o.proving.only = Some(text); Ok(()) }),
        "Proves only the rules with this in their name or in that of their file"),
    Flag("solver", Text("COMMAND", |o, command| { o.proving.solver = Some(command); Ok(()) }),
        "The solver for --prove-rules, which reads SMT-LIB from its standard input; the default is z3"),
    Flag("solver-steps", Text("N", |o, text| number(&text).map(|count| o.proving.steps = Some(count as u64))),
        "Lets the solver take N steps for one query; the default is 40000000"),
    Flag("proof-cache", Path("FOLDER", |o, path| o.proving.cache = Some(path)),
        "Keeps the solver's answers there, or nowhere for `none`; the default is ~/.cache/spirula/proofs"),
    Flag("proof-record", Path("FILE", |o, path| o.proving.record = Some(path)),
        "Keeps each rule's verdict there, and proves only the rules that have changed since"),
    Flag("prove-seconds", Text("N", |o, text| number(&text).map(|count| o.proving.seconds = Some(count as u64))),
        "Stops proving after N seconds"),
    Flag("write-queries", Path("FOLDER", |o, path| o.proving.queries = Some(path)),
        "Writes each query of --prove-rules to a file there"),
    Flag("explain", Text("RULE", |o, rule| { o.explained.push(rule); Ok(()) }),
        "Says, for each op that a rule could have matched, what differed"),
    Flag("trace-rewrites", Switch(|o, on| o.trace = on), "Prints each rewrite, with the ops before and after"),
    Flag("rule-stats", Switch(|o, on| o.rule_stats = on), "Counts the tries and hits of each rule"),
    Flag("rewrite-limit", Text("N", |o, text| number(&text).map(|count| o.rewrite_limit = Some(count as u64))),
        "Stops rewriting after N rewrites and prints the last, to find the one that breaks a program"),
    Flag("run", Text("FUNC", |o, function| { o.run = Some(function); Ok(()) }),
        "Interprets a function after the passes, and prints its results in place of the module"),
    Flag("args", Text("VALUES", |o, values| { o.args.push(values); Ok(()) }),
        "The arguments for --run, with commas or spaces between them: 7, -0.5, true, [1, 2]"),
    Flag("input", Path("FILE", |o, path| o.arrays_in.push(path)),
        "A .npy file with the next argument for --run; those of --args come after these"),
    Flag("output", Path("FILE", |o, path| o.arrays_out.push(path)),
        "A .npy file for the next result of --run; results without one are printed"),
    Flag("step-limit", Text("N", |o, text| number(&text).map(|count| o.step_limit = Some(count as u64))),
        "Lets --run execute at most N ops; the default is 100000000"),
    Flag("print-opencl-header", Switch(|o, on| o.query = on.then_some(Query::OpenClHeader)),
        "Prints the header that clang is given with OpenCL C"),
    Flag("print-opencl-flags", Switch(|o, on| o.query = on.then_some(Query::OpenClFlags)),
        "Prints the flags that clang is given with OpenCL C, one to a line"),
    Flag("clspv", Switch(|o, on| o.has_late_clspv = on),
        "As the first argument: takes the others as clvk gives them to clspv"),
    Flag("show-dialects", Switch(|o, on| o.query = on.then_some(Query::Dialects)), "Lists the dialects"),
    Flag("completions", Text("SHELL", |o, shell| { o.query = Some(Query::Completions(shell)); Ok(()) }),
        "Prints completions for bash, zsh or fish"),
    Flag("version", Switch(|o, on| o.query = on.then_some(Query::Version)), "Prints the version"),
    Flag("help", Switch(|o, on| o.query = on.then_some(Query::Help)), "Prints this; so does -h"),
];

fn set_format(options: &mut Options, text: String) -> Result<()> {
    options.format = Some(text.parse()?);
    Ok(())
}

fn number(text: &str) -> Result<usize> {
    text.parse().map_err(|_| Error::new(format_args!("`{text}` is no whole number")))
}

/// Whether what follows `--args` is one more value, and not a flag or a file.
fn is_value(text: &str) -> bool {
    let first = text.split(',').next().unwrap_or_default();
    let is_hex = first.strip_prefix("0x").is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    is_hex || first.starts_with('[') || first.parse::<f64>().is_ok() || matches!(first, "true" | "false" | "poison")
}

/// An argument that goes to clang as it is. `-D`, `-I` and `-cl-std` with their values apart are flags of the tables.
fn as_clang_flag(text: &str) -> Option<&str> {
    let flag = if text.starts_with("--cl-") { &text[1..] } else { text };
    let is_joined = |start: &&str| flag.strip_prefix(start).is_some_and(|rest| !rest.is_empty());
    let is_about_warnings = matches!(flag, "-w" | "-Werror");
    (is_about_warnings || ["-D", "-I", "-cl-"].iter().any(is_joined) && flag != "-cl-std").then_some(flag)
}

/// The name of a flag, and what follows its `=`.
fn split_flag(text: &str) -> Option<(&str, Option<&str>)> {
    let flag = text.strip_prefix("--").or(text.strip_prefix('-')).filter(|flag| !flag.is_empty())?;
    Some(flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))))
}

/// The words of a file of flags, which may have quotes and `#` comments as in a shell.
fn read_config(path: &std::path::Path) -> Result<Vec<String>, String> {
    let shown = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {shown}: {error}"))?;
    let words = shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', ""));
    let words = words.ok_or_else(|| format!("{shown} has a quote that is not closed"))?;
    match words.iter().any(|word| split_flag(word).is_some_and(|(name, _)| name == "Oconfig")) {
        true => Err(format!("{shown} may not have `-Oconfig` itself")),
        false => Ok(words),
    }
}

/// A flag as help and errors spell it.
pub(crate) fn dashed(name: &str) -> String {
    format!("{}{name}", if name.len() == 1 || name.starts_with('O') { "-" } else { "--" })
}

impl Options {
    pub(crate) fn parse(args: impl IntoIterator<Item = OsString>, passes: &[PassDef]) -> Result<Self> {
        let (mut options, mut args) = (Self::default(), args.into_iter());
        let mut after_args = false;
        while let Some(arg) = args.next() {
            let text = arg.to_string_lossy();
            if after_args && is_value(&text) {
                options.args.push(text.into());
                continue;
            }
            after_args = matches!(text.split('=').next(), Some("--args" | "-args"));
            if text == "--" {
                options.inputs.extend(args.by_ref().map(PathBuf::from));
            } else if let Some(flag) = as_clang_flag(&text) {
                options.first_setting.get_or_insert_with(|| flag.into());
                options.for_clang(flag.into())?;
            } else if let Some((name, value)) = split_flag(&text) {
                options.take(if name == "h" { "help" } else { name }, value, &mut args, passes)?;
            } else {
                options.inputs.push(arg.into());
            }
        }
        Ok(options)
    }

    fn take(
        &mut self,
        name: &str,
        attached: Option<&str>,
        rest: &mut dyn Iterator<Item = OsString>,
        passes: &[PassDef],
    ) -> Result<()> {
        let flags = || COMPILER_FLAGS.iter().chain(COMMAND_FLAGS);
        let refuse = |why: &str| Error::new(format_args!("`{}`: {why}", dashed(name)));
        let Some(Flag(_, takes, _)) = flags().find(|flag| flag.0 == name) else {
            if passes.iter().any(|pass| pass.name() == name) {
                self.steps.push(Step::Pass(name.into(), attached.unwrap_or_default().into()));
                return Ok(());
            }
            if let Some((_, effect)) = spirv_opt::FLAGS.iter().find(|(known, _)| *known == name) {
                let expanded = effect.expand(attached, || Some(rest.next()?.to_string_lossy().into()));
                return self.take_all(expanded.map_err(|error| refuse(&error.diagnostics()[0].message))?, passes);
            }
            let known = passes.iter().map(PassDef::name).chain(flags().map(|flag| flag.0));
            let hint = match hints::misspelled(name, known.chain(spirv_opt::FLAGS.iter().map(|flag| flag.0))) {
                Some(nearest) => format!("the nearest is `{}`", dashed(nearest)),
                None => "`--help` lists them".into(),
            };
            return Err(Error::new(format_args!("no pass or option is called `{}`; {hint}", dashed(name))));
        };
        if COMMAND_FLAGS.iter().any(|flag| flag.0 == name) {
            self.command_only.get_or_insert_with(|| dashed(name));
        }
        if !matches!(name, "pass-pipeline" | "rules" | "Oconfig") {
            self.first_setting.get_or_insert_with(|| dashed(name));
        }
        let mut value = |what| {
            attached.map(OsString::from).or_else(|| rest.next()).ok_or_else(|| refuse(&format!("{what} is missing")))
        };
        match takes {
            Switch(set) => match attached {
                None | Some("1" | "true") => set(self, true),
                Some("0" | "false") => set(self, false),
                Some(other) => return Err(refuse(&format!("`{other}` is neither true nor false"))),
            },
            Text(what, set) => {
                set(self, value(what)?.to_string_lossy().into())
                    .map_err(|error| refuse(&error.diagnostics()[0].message))?;
            }
            Path(what, set) => set(self, value(what)?.into()),
            Optional(_, set) => set(self, attached.map(String::from)),
            Config => {
                self.take_all(read_config(&PathBuf::from(value(&"FILE")?)).map_err(|why| refuse(&why))?, passes)?
            }
        }
        Ok(())
    }

    /// The target that `--target-env` or `--target-profile` gives.
    pub(crate) fn target(&self) -> Result<Option<TargetEnv>> {
        let Some(path) = &self.target_profile else { return Ok(self.target.clone()) };
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(format_args!("`--target-profile`: {}: {why}", path.display())).classify(ErrorKind::Usage)
        };
        if self.target.is_some() {
            return Err(refuse(&"`--target-env` gives a target too"));
        }
        let text = std::fs::read_to_string(path).map_err(|why| refuse(&why))?;
        TargetEnv::from_profile_text(&text).map(Some).map_err(|error| refuse(&error.diagnostics()[0].message))
    }

    #[cfg(feature = "opencl")]
    fn for_clang(&mut self, flag: String) -> Result<()> {
        self.clang = std::mem::take(&mut self.clang).flag(flag);
        Ok(())
    }

    #[cfg(not(feature = "opencl"))]
    fn for_clang(&mut self, flag: String) -> Result<()> {
        Err(crate::registry::missing_feature(&format!("`{flag}`"), "opencl"))
    }

    /// Takes flags that stand in the place of another.
    fn take_all(&mut self, flags: Vec<String>, passes: &[PassDef]) -> Result<()> {
        let mut flags = flags.into_iter().map(OsString::from);
        while let Some(flag) = flags.next() {
            let text = flag.to_string_lossy();
            let Some((name, value)) = split_flag(&text) else {
                return Err(Error::new(format_args!("`-Oconfig`: `{text}` is no flag")));
            };
            self.take(name, value, &mut flags, passes)?;
        }
        Ok(())
    }

    /// Puts a pass that repairs types before all others, since any other would refuse the input.
    fn repair_first(&mut self, is_asked: bool, pass: &str) {
        if is_asked {
            self.steps.insert(0, Step::Pass(pass.into(), String::new()));
        }
    }

    /// Refuses what a list of passes would have to ignore.
    pub(crate) fn require_only_passes(&self) -> Result<()> {
        self.require_no_command()?;
        match &self.first_setting {
            Some(flag) => Err(Error::new(format_args!("`{flag}` is no pass; give it to the compiler"))),
            None => Ok(()),
        }
    }

    /// Refuses what a compiler would have to ignore.
    pub(crate) fn require_no_command(&self) -> Result<()> {
        match self.command_only.clone().or_else(|| Some(self.inputs.first()?.display().to_string())) {
            Some(arg) => Err(Error::new(format_args!("`{arg}` is for the command line; a compiler does not take it"))),
            None => Ok(()),
        }
    }
}
