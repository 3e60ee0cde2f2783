//! The `spirula-run` command.

fn main() -> std::process::ExitCode {
    spirula_run::run_command(std::env::args_os().skip(1)).into()
}
