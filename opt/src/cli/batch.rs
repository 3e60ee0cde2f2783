//! `--out-dir`: compiles many files in parallel. One that fails does not stop the rest.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;

use super::job::{Job, Source};
use super::{Console, Failure, Status, files, format_of};
use crate::compiler::has_opencl_extension;
use crate::options::Options;
use crate::registry::FORMATS;
use crate::{Compiler, Format};

struct Task {
    input: PathBuf,
    output: PathBuf,
    format: Format,
}

pub(super) fn run(
    compiler: &Compiler,
    options: &Options,
    folder: &Path,
    console: &mut Console,
) -> Result<Status, Failure> {
    let tasks = plan(options, folder)?;
    // The bar draws on a terminal only.
    let bar = if console.is_process { ProgressBar::new(tasks.len() as u64) } else { ProgressBar::hidden() };
    let (next, results) = (AtomicUsize::new(0), Mutex::new(vec![(Status::Success, String::new()); tasks.len()]));
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (index, task) in indices.map_while(|index| Some((index, tasks.get(index)?))) {
            let result = compile(compiler, options, task).unwrap_or_else(|Failure(status, said)| (status, said));
            results.lock().expect("nothing panics under the lock")[index] = result;
            bar.inc(1);
        }
    };
    let threads = match options.threads {
        _ if cfg!(not(feature = "threads")) => 1,
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        count => count,
    };
    std::thread::scope(|scope| {
        // A thread that cannot start only leaves more for the others.
        (1..threads.min(tasks.len())).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    bar.finish_and_clear();

    let results = results.into_inner().expect("nothing panics under the lock");
    results.iter().for_each(|(_, said)| console.report(said));
    let failed = Vec::from_iter(tasks.iter().zip(&results).filter(|(_, (status, _))| *status != Status::Success));
    let names = failed.iter().map(|(task, _)| format!("\n  failed: {}", task.input.display()));
    console.report(&format!(
        "compiled {} of {} files{}",
        tasks.len() - failed.len(),
        tasks.len(),
        names.collect::<String>()
    ));
    Ok(results.iter().map(|(status, _)| *status).max().unwrap_or(Status::Success))
}

/// Gives the status, and what is to be said about the file.
fn compile(compiler: &Compiler, options: &Options, task: &Task) -> Result<(Status, String), Failure> {
    let (name, mut said) = (task.input.to_string_lossy(), String::new());
    let job = Job {
        compiler,
        options,
        format: task.format,
        name: &name,
        file: Some(&*task.input).filter(|path| path.is_file()),
        text_file: None,
        is_last: false,
    };
    let (status, output) =
        job.run(Source::of_file(&task.input, compiler, options)?, &mut |text| said.extend([text, "\n"]));
    if status == Status::Success {
        // If the folder cannot be made, writing into it says why.
        _ = task.output.parent().map(fs::create_dir_all);
        files::replace(&task.output, &output)?;
    }
    Ok((status, said))
}

/// Whether a file is SPIR-V, and so gives a binary. One with an extension of ours is taken at its word, and a pipe is left unread.
fn is_binary(path: &Path) -> bool {
    if let Some(format) = format_of(path) {
        return matches!(format, Format::Spirv | Format::Spvasm);
    }
    let mut magic = [0; 4];
    let is_read = path.is_file() && fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    is_read && spirula_spirv::is_binary(&magic)
}

/// Pairs each input with its output. A folder stands for its `.mlir` and `.spv` files, which keep their subfolders.
fn plan(options: &Options, out_dir: &Path) -> Result<Vec<Task>, Failure> {
    if options.output.is_some() {
        return Err(Failure::call("`-o` and `--out-dir` exclude each other"));
    }
    if options.run.is_some() {
        return Err(Failure::call("`--run` and `--out-dir` exclude each other"));
    }
    let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut tasks = Vec::new();
    let mut add = |input: &Path, relative: &Path| {
        let is_spirv = || is_binary(input) || has_opencl_extension(input);
        let format = options.format.unwrap_or_else(|| if is_spirv() { Format::Spirv } else { Format::Mlir });
        let extension = FORMATS.iter().find(|(known, ..)| *known == format).map_or("", |(.., extension)| extension);
        // An extension that is not ours, such as `.vert`, may be all that tells two inputs apart.
        let output = match format_of(input) {
            Some(_) => out_dir.join(relative).with_extension(extension),
            None => out_dir.join(relative).with_added_extension(extension),
        };
        tasks.push(Task { input: input.to_owned(), output, format });
    };
    for input in &options.inputs {
        if input.is_dir() {
            let found = files::files_under(input, |subfolder| real(subfolder) != real(out_dir));
            let found =
                found.map_err(|error| Failure::input(format_args!("cannot list {}: {error}", input.display())))?;
            for file in found.iter().filter(|file| matches!(format_of(file), Some(Format::Mlir | Format::Spirv))) {
                add(file, file.strip_prefix(input).unwrap_or(file));
            }
        } else {
            add(input, Path::new(input.file_name().unwrap_or(input.as_os_str())));
        }
    }
    if tasks.is_empty() {
        return Err(Failure::call("`--out-dir` needs files, or folders with `.mlir` or `.spv` files in them"));
    }

    let inputs: HashMap<PathBuf, usize> = tasks.iter().map(|task| real(&task.input)).zip(0..).collect();
    let mut outputs = HashMap::new();
    for (index, Task { input, output, .. }) in tasks.iter().enumerate() {
        let (shown, target) = (input.display(), output.display());
        if inputs.get(&real(output)).is_some_and(|&other| other != index) {
            return Err(Failure::call(format_args!("{shown} would be written to {target}, which is another input")));
        }
        // Some file systems ignore case.
        if let Some(other) = outputs.insert(real(output).into_os_string().to_ascii_lowercase(), input) {
            return Err(Failure::call(format_args!(
                "{} and {shown} would both be written to {target}",
                other.display()
            )));
        }
    }
    Ok(tasks)
}
