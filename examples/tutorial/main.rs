//! `bits-opt`: the program that `docs/tutorial.md` builds.

mod dialect;
mod passes;
#[cfg(test)]
mod tests;

use spirula_opt::Tool;

fn tool() -> Tool {
    Tool::default().named("bits-opt").dialect(dialect::dialect).passes(passes::passes).rules_to_check(passes::checkers)
}

fn main() -> std::process::ExitCode {
    tool().main()
}
