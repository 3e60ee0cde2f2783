//! Compiles OpenCL C with clang, to a module of the `Kernel` model.
//!
//! clang runs twice: from the source to LLVM IR, and from that to SPIR-V. The IR in between has the facts that the back
//! end drops, and `edits` and `llvm` see to it that they reach the module.

mod edits;
mod header;
mod llvm;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use spirula::{Context, Error, Module, Result};

/// How to run clang on OpenCL C source.
///
/// ```no_run
/// # fn read(cx: &spirula::Context) -> spirula::Result<spirula::Module> {
/// let clang = spirula_opencl::Clang::default().flag("-cl-std=CL3.0").flag("-DTILE=16");
/// clang.read(cx, "fill.cl", b"kernel void fill(global int *out) { *out = TILE; }", &mut |said| eprint!("{said}"))
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Clang {
    program: Option<PathBuf>,
    flags: Vec<String>,
}

/// What is given the warnings of a run of clang that succeeds.
type Warn<'a> = &'a mut dyn FnMut(&str);

impl Clang {
    /// Runs this program in place of the `clang` on the `PATH`.
    #[must_use]
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.program = Some(path.into());
        self
    }

    /// Adds a flag for the source, such as `-cl-std=CL3.0`, `-DN=4` or `-Iinclude`.
    #[must_use]
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Whether any flag has been added.
    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty()
    }

    /// The header that is forced on every file.
    pub fn header() -> String {
        header::text()
    }

    /// All the flags that clang gets, but for that of the header.
    pub fn all_flags(&self) -> Vec<&str> {
        // OpenCL defines this flag and clang lacks it. It only frees the device of a promise.
        let given = self.flags.iter().map(String::as_str).filter(|&flag| flag != "-cl-no-subgroup-ifp");
        header::flags(&self.flags).into_iter().chain(given).collect()
    }

    /// Compiles the source of the file `name`.
    pub fn read(&self, cx: &Context, name: &str, source: &[u8], warn: Warn) -> Result<Module> {
        let ir = self.front_end(name, source, "-S", warn)?;
        self.back_end(cx, name, &ir, warn)
    }

    /// Compiles the source of the file `name` to LLVM bitcode, which [`link`](Self::link) takes.
    pub fn bitcode(&self, name: &str, source: &[u8], warn: Warn) -> Result<Vec<u8>> {
        // Each file that includes an `inline` function would define it, and they could not be linked.
        self.clone().flag("-fno-gnu89-inline").front_end(name, source, "-c", warn)
    }

    /// Links files of LLVM bitcode into one.
    pub fn link(&self, files: &[PathBuf], warn: Warn) -> Result<Vec<u8>> {
        self.linked(files, "-c", warn)
    }

    /// Links files of LLVM bitcode, and compiles the result.
    pub fn read_bitcode(&self, cx: &Context, files: &[PathBuf], warn: Warn) -> Result<Module> {
        let ir = self.linked(files, "-S", warn)?;
        self.back_end(cx, &files[0].to_string_lossy(), &ir, warn)
    }

    /// `form` is `-S` for text or `-c` for bitcode.
    fn front_end(&self, name: &str, source: &[u8], form: &str, warn: Warn) -> Result<Vec<u8>> {
        if let Some(flag) = self.flags.iter().find(|&flag| flag == "-cl-fp32-correctly-rounded-divide-sqrt") {
            return Err(Error::new(format_args!("`{flag}` asks for a division and a `sqrt` that spirula lacks")));
        }
        let folder = tempfile::tempdir().map_err(|error| Error::new(format_args!("cannot make a folder: {error}")))?;
        let header = folder.path().join("spirula.h");
        std::fs::write(&header, header::text())
            .map_err(|error| Error::new(format_args!("cannot write {}: {error}", header.display())))?;
        let mut command = self.command();
        command.args(self.all_flags()).arg("-include").arg(header).args([form, "-emit-llvm", "-x", "cl"]);

        // Given the file itself, clang finds the headers beside it.
        let path = Path::new(name);
        if path.is_file() && std::fs::read(path).is_ok_and(|stored| stored == source) {
            return self.run(command.arg(as_operand(path)), name, &[], warn);
        }
        let quoted: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        self.run(command.arg("-"), name, &[format!("#line 1 \"{quoted}\"\n").as_bytes(), source].concat(), warn)
    }

    fn linked(&self, files: &[PathBuf], form: &str, warn: Warn) -> Result<Vec<u8>> {
        let (first, others) = files.split_first().ok_or_else(|| Error::new("there is no file to link"))?;
        let mut command = self.command();
        command.args(["--target=spirv32", "-O0", form, "-emit-llvm", "-fno-discard-value-names", "-x", "ir"]);
        for other in others {
            command.args(["-Xclang", "-mlink-bitcode-file", "-Xclang"]).arg(other);
        }
        self.run(command.arg(as_operand(first)), &first.to_string_lossy(), &[], warn)
    }

    fn back_end(&self, cx: &Context, name: &str, ir: &[u8], warn: Warn) -> Result<Module> {
        let ir = String::from_utf8_lossy(ir);
        if let Some(function) = header::bypassed_macro(&ir) {
            return Err(Error::new(format_args!(
                "{name} calls `{function}` past the macro that keeps clang from getting it wrong; \
                 drop the parentheses around the name, or the `#undef`"
            )));
        }
        let mut command = self.command();
        // The IR is optimized already. What the back end would add, strength reduction, hides the arrays' indices.
        command.args(["--target=spirv32", "-O0", "-fno-discard-value-names", "-c", "-x", "ir", "-"]);
        command.args(header::BACK_END_FLAGS);
        let binary = self.run(&mut command, name, edits::protect(&ir).as_bytes(), warn)?;
        let mut module = spirula_spirv::read(cx, &binary, name)?;
        llvm::annotate(&mut module, &ir);
        Ok(module)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.program.as_deref().unwrap_or(Path::new("clang")));
        command.args(["-fno-crash-diagnostics", "-o", "-"]);
        command
    }

    /// Gives what the command prints. `name` is the file that it works on.
    fn run(&self, command: &mut Command, name: &str, input: &[u8], warn: Warn) -> Result<Vec<u8>> {
        let program = command.get_program().to_string_lossy().into_owned();
        let cannot_run = |error: std::io::Error| {
            let advice = match error.kind() {
                ErrorKind::NotFound => "; OpenCL C needs clang 22 or later: install it, or name it with `--clang=PATH`",
                _ => "",
            };
            Error::new(format_args!("cannot run `{program}`: {error}{advice}"))
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_run)?;
        let mut stdin = child.stdin.take().expect("the input is piped");
        let output = std::thread::scope(|scope| {
            // If clang stops reading, its status says why.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        });
        let output = output.map_err(cannot_run)?;
        let said = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(Error::new(format_args!("`{program}` could not compile {name}:\n{}", said.trim_end())));
        }
        if !said.is_empty() {
            warn(&said);
        }
        Ok(output.stdout)
    }
}

/// A path that clang cannot take for a flag or a response file.
fn as_operand(path: &Path) -> OsString {
    let is_ambiguous = path.to_string_lossy().starts_with(['-', '@']);
    if is_ambiguous { Path::new(".").join(path).into() } else { path.into() }
}
