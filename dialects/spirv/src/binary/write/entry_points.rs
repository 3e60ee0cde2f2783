//! Writes entry points. An interface is brought in line with the version: it lists inputs and outputs, and from 1.4
//! every variable used.

use rustc_hash::FxHashSet;
use spirula::analysis::Graph;
use spirula::{OpId, Result};

use super::sections::Section;
use super::writer::Writer;
use crate::binary::Fault;
use crate::grammar::{EnumKind, opcode};
use crate::{StorageClass, Version, keys, types};

/// How many entry points one walk over the call graph serves: a bit of a word each.
const GROUP: usize = u64::BITS as usize;

/// An entry point whose interface is yet to be completed.
struct EntryPoint {
    op: OpId,
    /// The words before the interface.
    operands: Vec<u32>,
    /// The variables that it lists, and its function. Then also what those use.
    symbols: Vec<OpId>,
}

impl Writer<'_> {
    pub(super) fn entry_points(&mut self, ops: &[OpId]) -> Result<()> {
        let module = self.module;
        let entry_points = ops.iter().map(|&op| self.start_entry_point(op).map_err(|fault| module.error(op, fault)));
        let mut entry_points: Vec<EntryPoint> = entry_points.collect::<Result<_>>()?;
        if entry_points.len() <= GROUP {
            entry_points.iter_mut().for_each(|entry_point| self.add_used(&mut entry_point.symbols));
        } else {
            self.add_used_in_groups(&mut entry_points);
        }
        for EntryPoint { op, mut operands, symbols } in entry_points {
            let mut seen = FxHashSet::default();
            for symbol in symbols {
                if self.belongs_in_interface(symbol) && seen.insert(symbol) {
                    operands.push(self.id_of(symbol));
                }
            }
            self.push(Section::EntryPoints, opcode::EntryPoint, &operands).map_err(|fault| module.error(op, fault))?;
        }
        Ok(())
    }

    fn start_entry_point(&mut self, op: OpId) -> Result<EntryPoint, Fault> {
        let attrs = self.module.attrs(op);
        let mut operands = vec![self.enumerant(EnumKind::ExecutionModel, attrs, "execution_model")?];
        let function = self.name_entry_point(attrs, &mut operands)?;
        let listed = self.items(attrs, "interface").iter().map(|&variable| self.resolve(variable));
        Ok(EntryPoint { op, operands, symbols: listed.chain([Ok(function)]).collect::<Result<_, _>>()? })
    }

    fn belongs_in_interface(&self, symbol: OpId) -> bool {
        let ty = self.module.type_attr(symbol, keys::TYPE);
        match ty.and_then(|ty| types::storage_class(self.cx, ty)) {
            Some(StorageClass::Input | StorageClass::Output) => true,
            class => class.is_some() && self.requirements.version >= Version::V1_4,
        }
    }

    /// Adds all that these symbols use, the nearest first.
    fn add_used(&self, found: &mut Vec<OpId>) {
        let mut seen = FxHashSet::from_iter(found.iter().copied());
        let mut next = 0;
        while let Some(&op) = found.get(next) {
            found.extend(self.symbols[op.index()].uses.iter().filter(|&&used| seen.insert(used)));
            next += 1;
        }
    }

    /// Adds the variables that each uses, in the order of the module. Many entry points may share a large call graph,
    /// so that is walked once for a group of them.
    fn add_used_in_groups(&self, entry_points: &mut [EntryPoint]) {
        // Node 0 leads to all that the entry points name.
        let node = |op: &OpId| op.index() as u32 + 1;
        let mut edges = Vec::from_iter(entry_points.iter().flat_map(|entry| &entry.symbols).map(|op| (0, node(op))));
        for op in self.module.walk() {
            edges.extend(self.symbols[op.index()].uses.iter().map(|used| (node(&op), node(used))));
        }
        let graph = Graph::new(self.symbols.len() + 1, &edges);
        let order = graph.reverse_post_order();
        let variables = Vec::from_iter(self.module.walk().filter(|&op| self.belongs_in_interface(op)));
        for group in entry_points.chunks_mut(GROUP) {
            let mut users = vec![0; graph.nodes()];
            for (bit, entry_point) in group.iter().enumerate() {
                entry_point.symbols.iter().for_each(|op| users[node(op) as usize] |= 1 << bit);
            }
            while spread(&graph, &order, &mut users) {}
            for variable in &variables {
                let mut bits = users[node(variable) as usize];
                while bits != 0 {
                    group[bits.trailing_zeros() as usize].symbols.push(*variable);
                    bits &= bits - 1;
                }
            }
        }
    }
}

/// Passes the bits of each node on to its successors, and tells whether any got new ones. Without recursion, one
/// sweep in reverse post-order does it all.
fn spread(graph: &Graph, order: &[u32], bits: &mut [u64]) -> bool {
    let mut has_changed = false;
    for &from in order {
        for &to in graph.successors(from) {
            has_changed |= bits[from as usize] & !bits[to as usize] != 0;
            bits[to as usize] |= bits[from as usize];
        }
    }
    has_changed
}
