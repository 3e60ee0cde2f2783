//! Writes a dialect's page of reference documentation from its definitions.

use std::fmt::Write;

use crate::{Context, OpDef, Traits};

impl Context {
    /// A Markdown table of the ops of a dialect, by name: what each does, its [signature](OpDef#signatures), its
    /// [traits](Traits) and its [format](OpDef::format).
    pub fn op_reference(&self, dialect: &str) -> String {
        let is_member = |def: &&OpDef| def.dialect(self).is_some_and(|own| own.name() == dialect);
        let mut defs: Vec<_> = self.op_defs().iter().filter(is_member).collect();
        defs.sort_by_key(|def| def.name());
        let mut table = String::from("| Op | Signature | Traits | Syntax |\n| --- | --- | --- | --- |\n");
        for def in defs {
            let summary = if def.declared().summary.is_empty() {
                String::new()
            } else {
                format!("<br>{}", cell(&def.declared().summary))
            };
            let syntax = def.format_text().map_or_else(str::to_owned, |text| code(&text));
            _ = writeln!(
                table,
                "| `{}`{summary} | {} | {} | {syntax} |",
                def.name(),
                code(&def.declared().signature.text(def)),
                traits(def)
            );
        }
        table
    }
}

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}

fn code(text: &str) -> String {
    match cell(text) {
        text if text.is_empty() => text,
        text if text.contains('`') => format!("``` {text} ```"),
        text => format!("`{text}`"),
    }
}

fn traits(def: &OpDef) -> String {
    let is_pure = def.has(Traits::PURE);
    let rest = def.declared().traits.members().filter(|named| !is_pure || !Traits::PURE.contains(named.1));
    let names = is_pure.then_some("PURE").into_iter().chain(rest.map(|(name, _)| name));
    let names = names.chain(def.declared().effects.as_ref().map(|_| "EFFECTS_VARY"));
    names.map(|name| name.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(", ")
}
