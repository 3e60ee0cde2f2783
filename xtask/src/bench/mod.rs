//! The benchmark: whole-process time and peak memory beside the peers', and growth with ten times the input.

pub(crate) mod calls;
pub(crate) mod hot_code;
mod inputs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use crate::{Result, succeed};

const SIZE: usize = 100_000;
const RUNS: usize = 3;

/// A name, a generator, and the flags with which the tool turns the generated text into the input.
type Shape = (&'static str, fn(usize) -> String, &'static str);

const AS_BINARY: &str = "--spirv-structurizer --emit=spirv";
const FUNCTIONS: Shape = ("many functions", inputs::many_functions, "");
const BLOCK: Shape = ("one long block", inputs::long_block, "");
const BLOCKS: Shape = ("many blocks", inputs::many_blocks, "");
const NESTS: Shape = ("deep nests", inputs::deep_nests, "");
const USES: Shape = ("one value, many uses", inputs::many_uses, "");
const TYPES: Shape = ("many types", inputs::many_types, "");
const WEIGHTS: Shape = ("weights", inputs::weights, "");
const DENSE: Shape = ("100 ops on a dense constant", inputs::dense_constants, "");
const SHADER: Shape = ("shader of many functions", inputs::shader_functions, AS_BINARY);
const LONG_SHADER: Shape = ("one long shader", inputs::long_shader, AS_BINARY);
const TANGLE: Shape = ("25 functions of 4,000 tangled blocks", inputs::tangled_shader, "");
const WILD: Shape = ("10,000 blocks that jump anywhere", inputs::wild_shader, "");
const RETURNS: Shape = ("returns from 900 nested loops", inputs::nested_returns, AS_BINARY);
const CALLS: Shape = ("10,000 calls", inputs::many_calls, AS_BINARY);
const LOOPS: Shape = ("10,000 loops to unroll", inputs::unrolled_loops, AS_BINARY);
const WIDE: Shape = ("a value of 20,000 parts", inputs::wide_value, AS_BINARY);
const OPENCL_KERNELS: Shape = ("many OpenCL kernels", inputs::many_opencl_kernels, "--emit=spirv");
const OPENCL_KERNEL: Shape = ("one long OpenCL kernel", inputs::long_opencl_kernel, "--emit=spirv");
const BUFFERS: Shape = ("many buffers", inputs::many_buffers, "");
const KERNEL: Shape = ("one long kernel", inputs::long_kernel, "");

const CONVERT: &str =
    "--convert-scf-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts";
const CONVERT_AND_OPTIMIZE: &str =
    "--convert-scf-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts -O";

/// Our flags, the peer's command and the shape. `RULES` stands for a file of rules that grows with the input.
const RACES: [(&str, &str, Shape); 7] = [
    ("", "mlir-opt", FUNCTIONS),
    ("--canonicalize --cse", "mlir-opt --pass-pipeline=builtin.module(func.func(canonicalize,cse))", FUNCTIONS),
    (CONVERT, "mlir-opt SAME", FUNCTIONS),
    ("", "mlir-opt", WEIGHTS),
    ("--canonicalize", "mlir-opt SAME", DENSE),
    ("--emit=spirv", "spirv-opt --skip-validation", SHADER),
    ("-O --emit=spirv", "spirv-opt --skip-validation -O", SHADER),
];

const GROWTH: [(&str, &[Shape]); 15] = [
    ("", &[FUNCTIONS, BLOCK, BLOCKS, USES, TYPES]),
    ("--canonicalize --cse", &[FUNCTIONS, BLOCK, BLOCKS, NESTS, USES]),
    ("--inline --sccp --loop-invariant-code-motion --symbol-dce", &[FUNCTIONS, BLOCK, BLOCKS, NESTS, TYPES]),
    ("--convert-scf-to-cf", &[BLOCK, NESTS]),
    ("--lift-cf-to-scf", &[BLOCKS]),
    ("--saturate", &[FUNCTIONS, BLOCK, BLOCKS, NESTS, USES]),
    ("--rules RULES", &[FUNCTIONS]),
    (CONVERT, &[FUNCTIONS, BLOCK, NESTS, USES]),
    (CONVERT_AND_OPTIMIZE, &[NESTS]),
    ("--gpu-to-vulkan --emit=spirv", &[KERNEL]),
    ("--decorate-spirv-composite-type-layout --emit=spirv", &[BUFFERS]),
    (AS_BINARY, &[TANGLE, WILD]),
    ("--emit=spirv", &[SHADER, LONG_SHADER]),
    ("-O --emit=spirv", &[SHADER, LONG_SHADER, CALLS, RETURNS, LOOPS, WIDE]),
    ("--opencl-to-vulkan --emit=spirv", &[OPENCL_KERNELS, OPENCL_KERNEL]),
];

struct Bench {
    tool: PathBuf,
    folder: PathBuf,
}

/// Seconds, and MiB where GNU time is there to tell.
type Cost = (f64, Option<f64>);

/// Runs the rows whose flags or shape contain `filter`, and prints them as Markdown.
pub(crate) fn run(filter: &str) -> Result<()> {
    let bench = Bench::new()?;
    let is_chosen = |flags: &str, shape: &Shape| flags.contains(filter) || shape.0.contains(filter);

    let small = bench.input(("a small function", inputs::long_block, ""), 10)?;
    println!("Start-up, with `--canonicalize`: {:.1} ms\n", bench.ours("--canonicalize", &small)?.0 * 1e3);
    println!("| Flags | Input | Ours | Peer | Time | Memory |\n| --- | --- | --- | --- | --- | --- |");
    RACES
        .iter()
        .filter(|(flags, _, shape)| is_chosen(flags, shape))
        .try_for_each(|&(flags, peer, shape)| bench.race(flags, peer, shape))?;
    println!("\n| Flags | Input | Size | Time | Against a tenth |\n| --- | --- | --- | --- | --- |");
    let rows = GROWTH.iter().flat_map(|&(flags, shapes)| shapes.iter().map(move |&shape| (flags, shape)));
    rows.filter(|(flags, shape)| is_chosen(flags, shape)).try_for_each(|(flags, shape)| bench.grow(flags, shape))
}

fn is_installed(program: &str) -> bool {
    Command::new(program)
        .arg("--version")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

fn megabytes(path: &Path) -> Result<f64> {
    Ok(fs::metadata(path)?.len() as f64 / 1e6)
}

fn shown(flags: &str) -> String {
    match flags {
        "" => "none".into(),
        _ => format!("`{}`", flags.replace(CONVERT, "--convert-{scf,arith,func}-to-spirv")),
    }
}

impl Bench {
    /// `SPIRULA_OPT` names the tool, in place of a fresh release build.
    fn new() -> Result<Self> {
        let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target");
        let tool = match env::var_os("SPIRULA_OPT") {
            Some(tool) => tool.into(),
            None => {
                let build = ["build", "--release", "--bin", "spirula-opt", "--target-dir"];
                succeed(Command::new(env!("CARGO")).args(build).arg(&target))?;
                target.join("release/spirula-opt")
            }
        };
        Self::of(tool)
    }

    fn of(tool: PathBuf) -> Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/bench");
        fs::create_dir_all(&folder)?;
        Ok(Self { tool, folder })
    }

    fn input(&self, (name, generate, flags): Shape, size: usize) -> Result<PathBuf> {
        let path = self.folder.join(format!("{}-{size}", name.replace([' ', ','], "-")));
        fs::write(&path, generate(size))?;
        fs::write(self.folder.join("RULES"), inputs::many_rules(size))?;
        if !flags.is_empty() {
            succeed(Command::new(&self.tool).args(flags.split(' ')).arg(&path).arg("-o").arg(&path))?;
        }
        Ok(path)
    }

    fn ours(&self, flags: &str, input: &Path) -> Result<Cost> {
        self.measure(&fs::canonicalize(&self.tool)?, flags, input)
    }

    /// The best of a few runs.
    fn measure(&self, program: &Path, flags: &str, input: &Path) -> Result<Cost> {
        let (has_time, peak) = (is_installed("time"), self.folder.join("peak"));
        let mut command = Command::new(if has_time { Path::new("time") } else { program });
        if has_time {
            command.args(["-f", "%M", "-o"]).arg(&peak).arg(program);
        }
        command.current_dir(&self.folder).args(flags.split_whitespace()).arg(input).args(["-o", "output"]);
        let mut seconds = f64::INFINITY;
        for _ in 0..RUNS {
            let start = Instant::now();
            succeed(&mut command)?;
            seconds = seconds.min(start.elapsed().as_secs_f64());
        }
        let kibibytes =
            fs::read_to_string(peak).ok().filter(|_| has_time).and_then(|text| text.trim().parse::<f64>().ok());
        Ok((seconds, kibibytes.map(|kibibytes| kibibytes / 1024.0)))
    }

    fn race(&self, flags: &str, peer: &str, shape: Shape) -> Result<()> {
        let (input, peer) = (self.input(shape, SIZE)?, peer.replace("SAME", flags));
        let (program, peer_flags) = peer.split_once(' ').unwrap_or((&peer, ""));
        let spell = |(seconds, memory): Cost| {
            format!("{seconds:.3} s{}", memory.map_or(String::new(), |m| format!(", {m:.0} MiB")))
        };
        let ours = self.ours(flags, &input)?;
        print!("| {} | {}, {:.1} MB | {} | ", shown(flags), shape.0, megabytes(&input)?, spell(ours));
        if is_installed(program) {
            let theirs = self.measure(Path::new(program), peer_flags, &input)?;
            let memory = ours.1.zip(theirs.1).map_or(String::new(), |(ours, theirs)| format!("{:.2}", ours / theirs));
            println!("{program}: {} | {:.2} | {memory} |", spell(theirs), ours.0 / theirs.0);
        } else {
            println!("{program} is not installed | | |");
        }
        Ok(())
    }

    fn grow(&self, flags: &str, shape: Shape) -> Result<()> {
        let short = self.ours(flags, &self.input(shape, SIZE / 10)?)?.0;
        let input = self.input(shape, SIZE)?;
        let long = self.ours(flags, &input)?.0;
        println!(
            "| {} | {} | {:.1} MB | {long:.3} s | {:.1}× |",
            shown(flags),
            shape.0,
            megabytes(&input)?,
            long / short
        );
        Ok(())
    }
}
