//! `--link`: reads all the inputs, joins them, and compiles the result like one input.

use spirula::{Module, Result};

use super::job::Job;
use super::{Console, Failure, Status, files};
use crate::options::Options;

pub(super) fn check_flags(options: &Options) -> Result<(), Failure> {
    let link = options.link;
    if !options.links && (link.create_library || link.allow_partial_linkage || link.use_highest_version) {
        return Err(Failure::call(
            "`--create-library`, `--allow-partial-linkage` and `--use-highest-version` need `--link`",
        ));
    }
    if options.links && (options.out_dir.is_some() || options.split_marker.is_some() || options.verify_diagnostics) {
        return Err(Failure::call("`--link` excludes `--out-dir`, `--split-input-file` and `--verify-diagnostics`"));
    }
    if options.links && options.inputs.is_empty() {
        return Err(Failure::call("`--link` needs the files to join"));
    }
    Ok(())
}

pub(super) fn run(job: &Job, console: &mut Console) -> Result<(Status, Vec<u8>), Failure> {
    let read = |path: &std::path::PathBuf| Ok((path.to_string_lossy().into_owned(), files::read(path)?));
    let inputs: Vec<(String, Vec<u8>)> = job.options.inputs.iter().map(read).collect::<Result<_, Failure>>()?;
    let link = || {
        let modules = inputs.iter().map(|(name, bytes)| {
            let module = job.compiler.read(name, bytes)?;
            module.verify().map(|()| module)
        });
        let modules: Vec<Module> = modules.collect::<Result<_>>()?;
        let named = Vec::from_iter(inputs.iter().map(|(name, _)| name.as_str()).zip(&modules));
        spirula_spirv::link(job.compiler.cx(), &named, job.options.link)
    };
    let line_of = |file: &str, line| {
        let (_, bytes) = inputs.iter().find(|(name, _)| name == file)?;
        str::from_utf8(bytes).ok()?.lines().nth(line)
    };
    Ok(match job.run_on(link, &mut |text| console.report(text)) {
        Ok(output) => (Status::Success, output),
        Err(error) => {
            console.report(&error.render(line_of));
            (if error.is_internal() { Status::Internal } else { Status::BadInput }, Vec::new())
        }
    })
}
