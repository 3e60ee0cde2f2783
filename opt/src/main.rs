//! The `spirula-opt` command.

fn main() -> std::process::ExitCode {
    spirula_opt::Tool::default().main()
}
