//! Draws the control-flow graph of each function in Graphviz's DOT language.

use std::fmt::{self, Write};

use spirula::analysis::Cfg;
use spirula::{Body, Module, RegionId, Traits};

/// A graph with one cluster for each function, and one for each of its nested regions.
/// A header's merge block hangs from it by a dashed edge, and its continue target by a dotted one.
pub(crate) fn to_dot(module: &Module) -> String {
    let mut out = String::new();
    draw_module(&mut out, module.body()).expect("writing to a string succeeds");
    out
}

fn draw_module(out: &mut String, root: &Body) -> fmt::Result {
    writeln!(out, "digraph {{\n  node [shape=box, fontname=monospace];")?;
    let mut clusters = 0;
    let mut pending = vec![(root, None)];
    while let Some((body, function)) = pending.pop() {
        if let Some(name) = &function {
            let nested = body.walk().flat_map(|op| body.regions(op).iter().map(move |&region| (region, Some(op))));
            for (region, owner) in std::iter::once((body.root(), None)).chain(nested) {
                if body.entry(region).is_some() {
                    let title = owner.map_or(format!("@{name}"), |op| format!("{} in @{name}", body.def(op).name()));
                    draw_region(out, body, region, &title, clusters)?;
                    clusters += 1;
                }
            }
        }
        for op in body.isolated_ops().into_iter().rev() {
            let name = body.symbol_name(op).map_or("", |name| body.cx().str(name));
            pending.extend(body.inner(op).map(|inner| (inner, body.has(op, Traits::FUNCTION).then_some(name))));
        }
    }
    writeln!(out, "}}")
}

fn draw_region(out: &mut String, body: &Body, region: RegionId, title: &str, cluster: usize) -> fmt::Result {
    writeln!(out, "  subgraph cluster_{cluster} {{\n    label=\"{}\";", Escaped(title))?;
    let cfg = Cfg::new(body, region);
    for block in body.blocks(region) {
        let from = cfg.node(block);
        write!(out, "    r{cluster}b{from} [label=\"^bb{from}\\l")?;
        for op in body.ops(block) {
            write!(out, "  {}\\l", Escaped(body.def(op).name()))?;
        }
        writeln!(out, "\"];")?;
        for op in body.ops(block) {
            for (index, &edge) in body.edges(op).iter().enumerate() {
                write!(out, "    r{cluster}b{from} -> r{cluster}b{}", cfg.node(body.target(edge)))?;
                match index {
                    0 if body.has(op, Traits::LABELS) => writeln!(out, " [label=merge, style=dashed];"),
                    _ if body.has(op, Traits::LABELS) => writeln!(out, " [label=continue, style=dotted];"),
                    _ if body.edges(op).len() > 1 => writeln!(out, " [label={index}];"),
                    _ => writeln!(out, ";"),
                }?;
            }
        }
    }
    writeln!(out, "  }}")
}

/// Text for the inside of a quoted label.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '"' | '\\' => write!(f, "\\{c}"),
            '&' => f.write_str("&amp;"),
            _ if c.is_control() => write!(f, "\\\\{:02X}", u32::from(c)),
            _ => f.write_char(c),
        })
    }
}
