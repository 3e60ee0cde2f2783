//! `calls FILE COUNT`: prints the seconds of the fastest of so many calls of `-O` from Rust.

use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, count] = &Vec::from_iter(std::env::args())[..] else { return Err("usage: calls FILE COUNT".into()) };
    let input = std::fs::read(path)?;
    let compiler = spirula_opt::Compiler::new(["-O", "--emit=spirv"])?;
    let mut best = f64::INFINITY;
    for _ in 0..count.parse()? {
        let start = Instant::now();
        compiler.compile(path, &input)?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best:.9}");
    Ok(())
}
