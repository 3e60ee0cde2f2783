//! What the tool says about itself: help, version, dialects and shell completions.

use std::fmt::Write;

use spirula::{Dialect, PassDef};

use super::Failure;
use crate::Tool;
use crate::options::{COMMAND_FLAGS, COMPILER_FLAGS, Flag, Options, Query, Takes, dashed};
use crate::registry::FORMATS;
use crate::spirv_opt::{self, Effect};

pub(super) fn answer(tool: &Tool, passes: &[PassDef], query: &Query, options: &Options) -> Result<String, Failure> {
    Ok(match query {
        Query::Help => help(tool.name(), passes),
        Query::OpenClHeader => spirula_opencl::Clang::header(),
        Query::OpenClFlags => options.clang.all_flags().iter().map(|flag| format!("{flag}\n")).collect(),
        Query::Version => format!("{} {}\n", env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")),
        Query::Dialects => {
            let cx = tool.context_for(options).map_err(Failure::setup)?;
            let mut names = Vec::from_iter(cx.dialects().iter().map(Dialect::name));
            names.sort_unstable();
            format!("Available Dialects: {}\n", names.join(","))
        }
        Query::Completions(shell) => completions(tool.name(), passes, shell)?,
    })
}

fn flags() -> impl Iterator<Item = &'static Flag> + Clone {
    COMPILER_FLAGS.iter().chain(COMMAND_FLAGS)
}

fn help(program: &str, passes: &[PassDef]) -> String {
    const COLUMN: usize = 32;
    let row = |left: String, right: &str| match left.len() + 2 <= COLUMN {
        true => format!("  {left:COLUMN$}{right}\n"),
        false => format!("  {left}\n  {:COLUMN$}{right}\n", ""),
    };
    let mut text = format!(
        "Reads MLIR text, or SPIR-V as a binary or as assembly, runs passes in the order given, and writes the result.\n\n\
         Usage: {program} [INPUT] [PASS...] [-o OUTPUT]\n       {program} INPUT... [PASS...] --out-dir FOLDER\n\n\
         Without INPUT or OUTPUT, or with `-`, it uses the standard streams. One dash works as well as two.\n\n\
         Passes, whose options go as in --pass=\"key=value other=value\":\n"
    );
    for pass in passes {
        text += &row(dashed(pass.name()), pass.summary());
        text.extend(pass.options().iter().map(|(name, help)| row(format!("    {name}"), &format!("  {help}"))));
    }
    text += "\nOptions:\n";
    for Flag(name, takes, help) in flags() {
        let value = match takes {
            Takes::Switch(_) => String::new(),
            Takes::Text(what, _) => format!("={what}"),
            Takes::Path(what, _) => format!(" {what}"),
            Takes::Config => "=FILE".into(),
            Takes::Optional(what, _) => format!("[={what}]"),
        };
        text += &row(dashed(name) + &value, help);
    }
    text += "\nFlags of spirv-opt, which stand for those above:\n";
    for (name, effect) in spirv_opt::FLAGS {
        match effect {
            Effect::Flags(flags) | Effect::Tuned(flags) | Effect::Valued(flags, _) => text += &row(dashed(name), flags),
            Effect::Met(why) => text += &row(dashed(name), why),
            Effect::Own | Effect::Lacking => {}
        }
    }
    text + "\nThe exit status is 0, 1 for an error in the input, 2 for a wrong call, or 70 for a fault of the tool's.\n"
}

fn completions(program: &str, passes: &[PassDef], shell: &str) -> Result<String, Failure> {
    let named = passes.iter().map(|pass| (pass.name(), pass.summary())).chain(flags().map(|flag| (flag.0, flag.2)));
    let words = Vec::from_iter(named.clone().map(|(name, _)| dashed(name))).join(" ");
    let formats = FORMATS.map(|(_, name, _)| name).join(" ");
    Ok(match shell {
        "bash" => format!(
            r#"_{program}() {{
    local word=${{COMP_WORDS[COMP_CWORD]#=}}
    case ${{COMP_LINE:0:COMP_POINT}} in
        *-emit[=\ ]"$word") COMPREPLY=($(compgen -W "{formats}" -- "$word")) ;;
        *) [[ $word == -* ]] && COMPREPLY=($(compgen -W "{words}" -- "$word")) ;;
    esac
}}
complete -o default -F _{program} {program}
"#
        ),
        "zsh" => format!(
            r#"#compdef {program}
if compset -P '--emit='; then
    compadd -- {formats}
elif [[ $PREFIX == -* ]]; then
    compadd -- {words}
else
    _files
fi
"#
        ),
        "fish" => {
            named.fold(format!("complete -c {program} -l emit -x -a '{formats}'\n"), |mut script, (name, help)| {
                let (length, help) = (
                    if name.len() == 1 {
                        's'
                    } else if name.starts_with('O') {
                        'o'
                    } else {
                        'l'
                    },
                    help.replace('\\', r"\\").replace('\'', r"\'"),
                );
                _ = writeln!(script, "complete -c {program} -{length} {name} -d '{help}'");
                script
            })
        }
        _ => return Err(Failure::call(format_args!("`--completions`: `{shell}` is none of bash, zsh, fish"))),
    })
}
