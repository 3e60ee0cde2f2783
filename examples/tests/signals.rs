//! Runs the file tests of `signals`, which need nothing but `spirula-opt` as it is.

fn main() -> std::process::ExitCode {
    spirula_opt::FileTests::new(spirula_opt::Tool::default()).main("signals")
}
