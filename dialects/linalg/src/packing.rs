//! `linalg.pack` and `linalg.unpack`: how they tile a tensor, and their checks.

use spirula::shape::{shapes_may_agree, show};
use spirula::{Body, DYNAMIC, OpId, Result, Value, View, ensure};

use crate::{PACK, UNPACK};

/// How a pack or an unpack relates its two sides.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Packing {
    /// The side without tiles: the source of a pack, or the destination of an unpack.
    pub plain: Value,
    /// The other side, whose dimensions are the outer ones and then the tiles.
    pub tiled: Value,
    /// The plain dimension that each outer dimension comes from.
    pub outer_dims: Vec<usize>,
    /// The plain dimension that each tile comes from.
    pub inner_dims: Vec<usize>,
    /// The size of each tile. Each [`DYNAMIC`] one is the next operand of the group `inner_tiles`.
    pub tiles: Vec<i64>,
}

impl Packing {
    /// `None` if the op is no pack or unpack.
    pub fn of(body: &Body, op: OpId) -> Option<Self> {
        let (plain, tiled) = match (body.kind(op), body.operands(op)) {
            (PACK, &[source, dest, ..]) => (source, dest),
            (UNPACK, &[source, dest, ..]) => (dest, source),
            _ => return None,
        };
        let list = |name| body.attr(op, name).and_then(|attr| attr.as_int_array(body.cx())).into_iter().flatten();
        let dims = |name| list(name).map(|dim| dim as usize).collect::<Vec<_>>();
        let mut outer_dims = dims("outer_dims_perm");
        if outer_dims.is_empty() {
            outer_dims.extend(0..body.ty(plain).shape(body.cx())?.len());
        }
        Some(Self {
            plain,
            tiled,
            outer_dims,
            inner_dims: dims("inner_dims_pos"),
            tiles: list("static_inner_tiles").collect(),
        })
    }

    /// The size of the tile of a plain dimension, if it has one.
    pub fn tile_of(&self, dim: usize) -> Option<i64> {
        self.inner_dims.iter().position(|&inner| inner == dim).map(|index| self.tiles[index])
    }

    /// The shape of the tiled side, for a plain side of this shape.
    pub fn tiled_shape(&self, plain: &[i64]) -> Vec<i64> {
        let outer = |&dim: &usize| match (plain[dim], self.tile_of(dim)) {
            (DYNAMIC, _) | (_, Some(DYNAMIC)) => DYNAMIC,
            (size, Some(tile)) => (size as u64).div_ceil(tile as u64) as i64,
            (size, None) => size,
        };
        self.outer_dims.iter().map(outer).chain(self.tiles.iter().copied()).collect()
    }

    /// Says why the two sides cannot have these shapes. Only an op that pads or unpacks `allows_partial` tiles.
    pub fn check(&self, plain: &[i64], tiled: &[i64], allows_partial: bool) -> Result<(), String> {
        if !self.tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC) {
            return Err("expected positive tile sizes".into());
        }
        let wanted = self.tiled_shape(plain);
        if !shapes_may_agree(&wanted, tiled) || !tiled.ends_with(&self.tiles) {
            return Err(format!(
                "expected the packed side to have the shape [{}], but got [{}]",
                show(&wanted),
                show(tiled)
            ));
        }
        for (place, &dim) in self.outer_dims.iter().enumerate().filter(|_| !allows_partial) {
            let divisor = self.tile_of(dim).map_or(1, |tile| if tile == DYNAMIC { tiled[place] } else { tile });
            if plain[dim] != DYNAMIC && divisor > 0 && plain[dim] % divisor != 0 {
                return Err(format!("needs a padding_value, since the tiles of dimension {dim} are not all full"));
            }
        }
        Ok(())
    }
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    crate::verify::ranks(view, op)?;
    let packing = Packing::of(&view, op).expect("the op has the operands of its signature");
    let [plain, tiled] = [packing.plain, packing.tiled].map(|value| view.ty(value).shape(cx).unwrap_or_default());
    let is_valid = |dims: &[usize]| {
        let mut is_seen = vec![false; plain.len()];
        dims.iter().all(|&dim| is_seen.get_mut(dim).is_some_and(|seen| !std::mem::replace(seen, true)))
    };
    let (tiles, element) = (&packing.tiles, view.ty(packing.plain).element(cx));
    ensure!(
        view,
        op,
        view.ty(packing.tiled).element(cx) == element,
        "expected both sides to have the same element type"
    );
    ensure!(view, op, is_valid(&packing.inner_dims), "invalid inner_dims_pos vector");
    ensure!(view, op, is_valid(&packing.outer_dims), "invalid outer_dims_perm vector");
    ensure!(view, op, packing.outer_dims.len() == plain.len(), "outer_dims_perm must be a permutation or empty");
    ensure!(view, op, tiles.len() == packing.inner_dims.len(), "expected a tile size for each dimension to tile");
    let dynamic = tiles.iter().filter(|&&tile| tile == DYNAMIC).count();
    ensure!(view, op, view.operand_group(op, "inner_tiles").len() == dynamic, "expected {dynamic} dynamic tile sizes");
    let padding = if view.kind(op) == PACK { view.operand_group(op, "padding_value").first() } else { None };
    let has_element_type = padding.is_none_or(|&padding| view.ty(padding) == element);
    ensure!(view, op, has_element_type, "expected padding_value to have the type '{}'", cx.display(element));
    packing.check(plain, tiled, view.kind(op) == UNPACK || padding.is_some()).map_err(|flaw| view.error(op, flaw))
}
