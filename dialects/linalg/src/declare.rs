//! Turns a row of the table into the definition of an op.

use spirula::{AffineMap, Attr, Body, DYNAMIC, OpDef, OpId, Traits};

use crate::loops::{Loops, maps_attr, spelled_maps};
use crate::payload::Payload;
use crate::structured::{inputs_and_inits, operand_shape, row};
use crate::table::Row;
use crate::{GENERIC, YIELD, parse, print, verify};

impl Row {
    /// What MLIR calls the results of the ops whose syntax has no `->`: map, reduce, transpose and broadcast.
    pub(crate) fn result_name(&self) -> Option<&'static str> {
        match (self.loops, self.payload) {
            (Loops::Lanewise, Payload::Written) => Some("mapped"),
            (Loops::Reduce, _) => Some("reduced"),
            (Loops::Transpose, _) => Some("transposed"),
            (Loops::Broadcast, _) => Some("broadcasted"),
            _ => None,
        }
    }

    /// The attribute that is written `name = [...]` after the operands.
    pub(crate) fn list_name(&self) -> Option<&'static str> {
        match self.loops {
            Loops::Reduce | Loops::Broadcast => Some("dimensions"),
            Loops::Transpose => Some("permutation"),
            _ => None,
        }
    }
}

pub(crate) fn definition(row: &'static Row) -> OpDef {
    OpDef::new(row.name).lazily(declare)
}

fn declare(def: OpDef) -> OpDef {
    let row = crate::table::ROWS.iter().find(|row| row.name == def.name()).expect("the op came from a row");
    let mut def = def
        .summary(row.summary)
        .with(row)
        .signature_with(signature)
        .syntax(move |p, new| parse::structured(p, new, row), move |p, view, op| print::structured(p, view, op, row))
        .traits(Traits::SINGLE_BLOCK | Traits::RECURSIVE_EFFECTS)
        .verify(verify::structured)
        .effects(effects);
    def = match row.loops {
        Loops::Reduce => def.reads("operands").writes("operands"),
        _ => def.reads("inputs").reads("outputs").writes("outputs"),
    };
    def = match row.payload {
        Payload::Written => def.argument_names(argument_name).implicit_terminator(YIELD),
        // The syntax does not show the body, so passes must leave it as it is.
        _ => def.traits(Traits::VERBATIM),
    };
    if let Some(stem) = row.result_name() {
        def = def.result_names(move |_, _, index, name| name.push_str(if index == 0 { stem } else { "" }));
    }
    if matches!(row.loops, Loops::Fixed(..) | Loops::Window(..)) {
        def = def.derived_attr("linalg.memoized_indexing_maps", memoized_maps);
    }
    def
}

fn signature(def: &OpDef) -> String {
    let row = def.interface::<&Row>().expect("a structured op has its row");
    let operands = match row.loops {
        Loops::Reduce => "operands: shaped*",
        Loops::Transpose | Loops::Broadcast => "inputs: shaped, outputs: shaped",
        _ if row.result_name().is_some() => "inputs: shaped*, outputs: shaped",
        _ => "inputs: any*, outputs: shaped*",
    };
    let cast = "cast: #linalg.type_fn?";
    let attrs = match row.loops {
        Loops::Given => "{indexing_maps: affine_maps, iterator_types: iterators, doc: string?, library_call: string?}",
        Loops::Elementwise => "{kind: #linalg.elementwise_kind, indexing_maps: affine_maps?}",
        Loops::Reduce | Loops::Broadcast => "{dimensions: i64_array}",
        Loops::Transpose => "{permutation: i64_array}",
        Loops::Contraction => &format!("{{indexing_maps: affine_maps, {cast}}}"),
        Loops::Matmul(loops, operands) => {
            let list = |dims: Vec<usize>| dims.iter().map(|dim| format!("d{dim}")).collect::<Vec<_>>().join(", ");
            let all = list((0..loops.len()).collect());
            let spell =
                |map: &AffineMap| format!("affine_map<({all}) -> ({})>", list(map.result_dims().unwrap_or_default()));
            let maps: Vec<String> = spelled_maps(loops, operands, &[], &[]).iter().map(spell).collect();
            &format!("{{indexing_maps: affine_maps = \"[{}]\", {cast}}}", maps.join(", "))
        }
        Loops::Window(..) => "{strides: typed?, dilations: typed?}",
        _ if row.payload == Payload::Convert => &format!("{{{cast}}}"),
        _ => "",
    };
    format!("({operands}) {attrs} -> (results: tensor*) regions(region)")
}

/// An op on tensors touches no memory. It is undefined if its sizes disagree, which only dynamic ones can.
pub(crate) fn effects(body: &Body, op: OpId) -> Traits {
    let (cx, mut effects) = (body.cx(), Traits::PURE);
    for &operand in body.operands(op) {
        if body.ty(operand).is_memref(cx) {
            return Traits::READS | Traits::WRITES;
        } else if operand_shape(cx, body.ty(operand)).contains(&DYNAMIC) {
            effects = Traits::NO_EFFECT;
        }
    }
    effects
}

fn argument_name(body: &Body, op: OpId, index: usize) -> &'static str {
    match index < inputs_and_inits(body, op).0.len() {
        true => "in",
        false if body.kind(op) == GENERIC => "out",
        false => "init",
    }
}

fn memoized_maps(body: &Body, op: OpId) -> Option<Attr> {
    Some(maps_attr(body.cx(), &row(body, op)?.loops.of(body, op)?.0))
}
