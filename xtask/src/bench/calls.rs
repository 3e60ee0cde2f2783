//! What one call of `-O` costs from Rust, C, Python and the command line. The programs are in `bindings/bench`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use super::inputs;
use crate::{Result, succeed};

/// The callers take turns this often, so that a slow spell of the machine does not fall on one of them.
const ROUNDS: usize = 10;

/// A name, a size for the generator, and the calls in one round.
const SHADERS: [(&str, usize, usize); 2] = [("small", 100, 1000), ("large", 100_000, 5)];

/// Builds all four and prints a table in Markdown. It needs `cc` and `python3`.
pub(crate) fn run() -> Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    build()?;
    println!("| Shader | Rust | C | Python | Command line |\n| --- | --- | --- | --- | --- |");
    for (name, size, count) in SHADERS {
        let shader = PathBuf::from(format!("target/bench/{name}.spv"));
        fs::write(&shader, inputs::shader_functions(size))?;
        succeed(command("target/release/spirula-opt --spirv-structurizer").arg(&shader).arg("-o").arg(&shader))?;
        let mut best = [f64::INFINITY; 4];
        for _ in 0..ROUNDS {
            let round = [
                call("target/release/calls", &shader, count)?,
                call("target/bench/calls", &shader, count)?,
                call("target/bench/venv/bin/python bindings/bench/calls.py", &shader, count)?,
                whole_process(&shader)?,
            ];
            best.iter_mut().zip(round).for_each(|(best, seconds)| *best = best.min(seconds));
        }
        let cells = best.map(|seconds| format!("{:.3} ms ({:.2})", seconds * 1e3, seconds / best[0]));
        println!("| {name}, {:.1} kB | {} |", fs::metadata(&shader)?.len() as f64 / 1e3, cells.join(" | "));
    }
    Ok(())
}

/// A program and its arguments, none of which has a space.
fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).env("CARGO_TARGET_DIR", env::current_dir().unwrap_or_default().join("target"));
    // Cargo points this at the debug build, which the C program would then load.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

fn build() -> Result<()> {
    fs::create_dir_all("target/bench")?;
    let steps = [
        "cargo build --release --workspace --exclude xtask --exclude spirula-python --lib --bins",
        "cc -O2 -Ibindings/c/include bindings/bench/calls.c -o target/bench/calls -Ltarget/release -lspirula \
         -Wl,-rpath,$ORIGIN/../release",
        "python3 -m venv target/bench/venv",
        "target/bench/venv/bin/pip install --quiet --force-reinstall --no-deps ./bindings/python",
    ];
    steps.into_iter().try_for_each(|step| succeed(&mut command(step)))
}

/// The seconds that a program prints.
fn call(program: &str, shader: &Path, count: usize) -> Result<f64> {
    let output = command(program).arg(shader).arg(count.to_string()).output()?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}

fn whole_process(shader: &Path) -> Result<f64> {
    let start = Instant::now();
    succeed(command("target/release/spirula-opt -O -o target/bench/output.spv").arg(shader))?;
    Ok(start.elapsed().as_secs_f64())
}
