//! No two inputs of an entry point, and no two outputs, share a component of a location (VUID 08721 and 08722).
//!
//! An array whose length may still be specialized counts as one element.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Context, OpId, Result, Type};

use super::sizes::Sizes;
use crate::{ArrayType, Decoration, ExecutionModel, MAX_DEPTH, MatrixType, PointerType, StorageClass, StructType};
use crate::{any_member, keys, ops, types};

/// The components of one location.
const COMPONENTS: u32 = 4;

/// Only variables that agree in all of this compete for locations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    is_input: bool,
    is_patch: bool,
    blend_index: u32,
    component: u32,
}

/// The locations that a variable takes in one lane.
struct Claim {
    lane: Lane,
    locations: Range<u64>,
    variable: OpId,
}

pub(super) fn check(module: &Body, sizes: &Sizes) -> Result<()> {
    let cx = module.cx();
    for entry_point in module.walk().filter(|&op| module.kind(op) == ops::ENTRY_POINT) {
        let stage = module.attr(entry_point, "execution_model").and_then(|model| ExecutionModel::of(cx, model));
        let listed = module.attr(entry_point, "interface").and_then(|list| list.as_array(cx)).unwrap_or_default();
        let mut variables: Vec<OpId> = listed.iter().filter_map(|item| module.symbol(item.as_symbol(cx)?)).collect();
        // Before SPIR-V 1.4, a variable may be listed twice.
        variables.sort_unstable();
        variables.dedup();
        let mut interface = Interface { cx, module, sizes, counts: FxHashMap::default(), claims: Vec::new() };
        for variable in variables {
            interface.add_variable(variable, stage);
        }
        let mut claims = interface.claims;
        claims.sort_by_key(|claim| (claim.lane, claim.locations.start));
        for (first, second) in claims.iter().zip(claims.iter().skip(1)) {
            let location = second.locations.start;
            if first.lane == second.lane && first.locations.contains(&location) {
                let other = module.symbol_name(second.variable).map_or("", |name| cx.str(name));
                let message = format!("has locations that overlap: '{other}' takes the location {location} too");
                return Err(module.error(first.variable, message));
            }
        }
    }
    Ok(())
}

/// The inputs and outputs of one entry point.
struct Interface<'a> {
    cx: &'a Context,
    module: &'a Body,
    sizes: &'a Sizes<'a>,
    /// How many locations each type takes.
    counts: FxHashMap<Type, u64>,
    claims: Vec<Claim>,
}

impl Interface<'_> {
    fn add_variable(&mut self, variable: OpId, stage: Option<ExecutionModel>) {
        let cx = self.cx;
        let decorations = self.module.attrs(variable);
        let pointer = self.module.type_attr(variable, keys::TYPE).and_then(|ty| PointerType::of(cx, ty));
        let Some(pointer) = pointer else { return };
        let is_input = match pointer.storage_class() {
            StorageClass::Input => true,
            StorageClass::Output => false,
            _ => return,
        };
        let mut ty = pointer.pointee();
        let says_patch = |decorations| Decoration::Patch.is_in(cx, decorations);
        let is_patch = says_patch(decorations) || any_member(cx, ty, says_patch);
        let is_per_vertex = match stage {
            Some(ExecutionModel::TessellationControl) => !is_patch,
            Some(ExecutionModel::TessellationEvaluation) => is_input && !is_patch,
            Some(ExecutionModel::Geometry) => is_input,
            Some(ExecutionModel::MeshEXT | ExecutionModel::MeshNV) => !is_input,
            _ => Decoration::PerVertexKHR.is_in(cx, decorations),
        };
        // An array with an element for each vertex takes the locations of just one.
        if is_per_vertex && let Some(array) = ArrayType::of(cx, ty) {
            ty = array.element();
        }
        let blend_index = Decoration::Index.word_in(cx, decorations).unwrap_or(0);
        let lane = Lane { is_input, is_patch, blend_index, component: 0 };
        let location = |decorations| Decoration::Location.word_in(cx, decorations).map(u64::from);
        let parts: Vec<(Type, Attr)> = match StructType::of(cx, ty) {
            Some(structure) => structure.members().map(|member| (member.ty, member.decorations)).collect(),
            None => vec![(ty, decorations)],
        };
        // A member with no location of its own follows the one before it.
        let mut next = location(decorations);
        for (ty, decorations) in parts {
            let Some(start) = location(decorations).or(next) else { continue };
            let end = start.saturating_add(self.location_count(ty, 0));
            for component in components(cx, ty, decorations) {
                self.claims.push(Claim { lane: Lane { component, ..lane }, locations: start..end, variable });
            }
            next = Some(end);
        }
    }

    fn location_count(&mut self, ty: Type, depth: u32) -> u64 {
        let cx = self.cx;
        if let Some(&count) = self.counts.get(&ty) {
            return count;
        }
        let count = if depth > MAX_DEPTH {
            1
        } else if let Some(structure) = StructType::of(cx, ty) {
            structure.members().map(|member| self.location_count(member.ty, depth + 1)).fold(0, u64::saturating_add)
        } else if let Some(array) = ArrayType::of(cx, ty) {
            let length = self.sizes.array_length(ty).map_or(1, i64::unsigned_abs);
            length.saturating_mul(self.location_count(array.element(), depth + 1))
        } else if let Some(matrix) = MatrixType::of(cx, ty) {
            u64::from(matrix.columns()) * self.location_count(matrix.column(), depth + 1)
        } else {
            component_count(cx, ty).map_or(1, |count| count.div_ceil(COMPONENTS).into())
        };
        self.counts.insert(ty, count);
        count
    }
}

/// How many components a scalar or vector takes. A number of 64 bits takes two.
fn component_count(cx: &Context, ty: Type) -> Option<u32> {
    let bits = ty.element(cx).bit_width(cx)?;
    let lanes = types::element_count(cx, ty).unwrap_or(1) as u32;
    Some(lanes.saturating_mul(bits.div_ceil(32)))
}

/// The components that a variable or member takes in every one of its locations.
fn components(cx: &Context, mut ty: Type, decorations: Attr) -> Range<u32> {
    while let Some(array) = ArrayType::of(cx, ty) {
        ty = array.element();
    }
    let first = Decoration::Component.word_in(cx, decorations).unwrap_or(0);
    let count = match component_count(cx, ty) {
        // Three 64-bit numbers leave half of their second location free.
        Some(count) if count > COMPONENTS => count - COMPONENTS,
        Some(count) => count,
        None => COMPONENTS,
    };
    first..first.saturating_add(count).min(COMPONENTS)
}
