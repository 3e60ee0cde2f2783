//! Compiles a matrix product from MLIR text in this process, runs it on Vulkan, and checks the result.
//!
//! Try it with `cargo run --example matmul`.

use std::error::Error;

use spirula_opt::Compiler;
use spirula_vulkan::Dispatch;

/// The kernel takes any number of rows, in whole tiles. The other two sizes are in its types.
const ROWS: usize = 24;
const DEPTH: usize = 48;
const COLUMNS: usize = 40;
const TILE: usize = 8;

fn compile() -> spirula::Result<Vec<u8>> {
    let compiler = Compiler::new(["--gpu-to-vulkan", "--target-env=vulkan1.1", "--emit=spirv"])?;
    compiler.compile("matmul.mlir", include_bytes!("matmul.mlir"))
}

fn main() -> Result<(), Box<dyn Error>> {
    // Small whole numbers make every sum exact, in any order.
    let a: Vec<f32> = (0..ROWS * DEPTH).map(|i| (i % 13) as f32 - 6.0).collect();
    let b: Vec<f32> = (0..DEPTH * COLUMNS).map(|i| (i % 7) as f32 - 3.0).collect();

    let shader = compile()?;
    let outputs = Dispatch::new(&shader)
        .entry("matmul")
        .groups([(COLUMNS / TILE) as u32, (ROWS / TILE) as u32, 1])
        .storage(0, &a)
        .storage(1, &b)
        .storage(2, &[f32::NAN; ROWS * COLUMNS])
        .run()?;

    for (index, got) in outputs.read::<f32>(2).into_iter().enumerate() {
        let (row, column) = (index / COLUMNS, index % COLUMNS);
        let want: f32 = (0..DEPTH).map(|k| a[row * DEPTH + k] * b[k * COLUMNS + column]).sum();
        if got != want {
            return Err(format!("c[{row}][{column}] is {got}, not {want}").into());
        }
    }
    println!("The {ROWS}x{COLUMNS} product is right. The shader has {} bytes.", shader.len());
    Ok(())
}

#[test]
fn the_kernel_compiles() {
    assert!(compile().unwrap().starts_with(&0x0723_0203_u32.to_le_bytes()));
}

#[test]
#[ignore = "needs Vulkan"]
fn the_product_is_right() {
    main().unwrap();
}
