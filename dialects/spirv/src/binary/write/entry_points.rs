//! Writes entry points. An interface is brought in line with the version: it lists inputs and outputs, and from 1.4
//! every variable used.

use rustc_hash::FxHashSet;
use spirula::{OpId, Result};

use super::reach::reached;
use super::sections::Section;
use super::writer::Writer;
use crate::binary::Fault;
use crate::grammar::{EnumKind, opcode};
use crate::{StorageClass, Version, keys, ops, types};

/// An entry point whose interface is yet to be completed.
struct EntryPoint {
    op: OpId,
    /// The words before the interface.
    operands: Vec<u32>,
    /// The variables that it lists, and its function.
    symbols: Vec<OpId>,
}

impl Writer<'_> {
    /// Writes the entry points among `all`, which are the ops of the module that are written.
    pub(super) fn entry_points(&mut self, all: &[OpId]) -> Result<()> {
        let module = self.module;
        let entry_points = all.iter().filter(|&&op| module.kind(op) == ops::ENTRY_POINT);
        let entry_points = entry_points.map(|&op| self.start_entry_point(op).map_err(|fault| module.error(op, fault)));
        let entry_points: Vec<EntryPoint> = entry_points.collect::<Result<_>>()?;

        let uses_of = |&op: &OpId| self.symbols[op.index()].uses.iter().map(move |&used| (op, used));
        let uses = Vec::from_iter(all.iter().flat_map(uses_of));
        let starts = Vec::from_iter(entry_points.iter().map(|entry_point| &entry_point.symbols[..]));
        let variables = Vec::from_iter(all.iter().copied().filter(|&op| self.belongs_in_interface(op)));
        let used = reached(module, &uses, &starts, &variables);

        for (EntryPoint { op, mut operands, symbols }, used) in entry_points.into_iter().zip(used) {
            let mut seen = FxHashSet::default();
            for symbol in symbols.into_iter().chain(used) {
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
}
