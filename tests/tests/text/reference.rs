//! Keeps `docs/reference` what the definitions say. `BLESS=1` rewrites it.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use spirula_opt::Tool;

const GENERATED: &str = "<!-- Generated from the definitions by `BLESS=1 cargo test --test text reference`. -->";

fn passes(tool: &Tool) -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = String::from("# Passes\n\nOptions go after the flag, as in `--pass=option=value`.\n\n");
    page += "| Flag | What it does | Options |\n| --- | --- | --- |\n";
    for pass in tool.pass_defs() {
        let options: Vec<_> = pass.options().iter().map(|(name, help)| format!("`{name}`: {}", cell(help))).collect();
        let dashes = if pass.name().len() == 1 { "-" } else { "--" };
        _ = writeln!(page, "| `{dashes}{}` | {} | {} |", pass.name(), cell(pass.summary()), options.join("<br>"));
    }
    page
}

fn pages() -> Vec<(String, String)> {
    let tool = Tool::default();
    let cx = tool.context();
    let mut names: Vec<_> = cx.dialects().iter().map(|dialect| dialect.name()).collect();
    names.sort_unstable();
    let links: Vec<_> = names.iter().map(|name| format!("[{name}]({name}.md)")).collect();
    let index = format!(
        "# Reference\n\n- [Passes](passes.md)\n- [The flags of spirv-opt](spirv-opt.md)\n- Ops: {}\n",
        links.join(", ")
    );
    let key = "[The text format](../text.md#declaring-syntax) explains signatures and formats.";
    let dialect =
        |name: &&str| (format!("{name}.md"), format!("# The `{name}` dialect\n\n{key}\n\n{}", cx.op_reference(name)));
    let flags = format!("# The flags of spirv-opt\n\n{}", Tool::spirv_opt_reference());
    let others = [("README.md".into(), index), ("passes.md".into(), passes(&tool)), ("spirv-opt.md".into(), flags)];
    names.iter().map(dialect).chain(others).collect()
}

#[test]
fn the_reference_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference");
    let pages = pages();
    for (name, page) in &pages {
        let (path, page) = (folder.join(name), format!("{GENERATED}\n\n{page}"));
        if std::env::var_os("BLESS").is_some_and(|value| value == "1") {
            fs::write(&path, &page).unwrap();
        }
        let held = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(held == page, "docs/reference/{name} is stale; run `BLESS=1 cargo test --test text reference`");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), pages.len(), "docs/reference has a page that nothing generates");
}
