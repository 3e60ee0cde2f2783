//! The attributes that map the dimensions of parallel loops to the grid.

use spirula::affine::AffineMap;
use spirula::text::{Enum, Parser, Printer};
use spirula::{Attr, Context, Mnemonic, Param, ParametricDef, Result};

use crate::ADDRESS_SPACES;

const LOOP_MAP: Mnemonic = Mnemonic::named("gpu.loop_dim_map");

#[rustfmt::skip]
static PROCESSORS: Enum = Enum::new(&[
    ("block_x", 0), ("block_y", 1), ("block_z", 2), ("thread_x", 3), ("thread_y", 4), ("thread_z", 5), ("sequential", 6),
]);
const SEQUENTIAL: i64 = 6;

/// The keywords of `#gpu.thread<x>` and its like, which `scf.forall` takes.
#[rustfmt::skip]
static MAPPING_IDS: Enum = Enum::new(&[
    ("x", 0), ("y", 1), ("z", 2), ("linear_dim_0", 3), ("linear_dim_1", 4), ("linear_dim_2", 5), ("linear_dim_3", 6),
    ("linear_dim_4", 7), ("linear_dim_5", 8), ("linear_dim_6", 9), ("linear_dim_7", 10), ("linear_dim_8", 11),
    ("linear_dim_9", 12),
]);

/// A `#gpu.loop_dim_map`: how one dimension of an `scf.parallel` is run.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct LoopMapping {
    /// The id that counts the iterations: 0 to 2 for the workgroup's and 3 to 5 for the invocation's, along x, y and z.
    /// Without one, a loop runs them in order.
    pub processor: Option<usize>,
    /// What is applied to the index that follows from that id.
    pub map: AffineMap,
    /// Gives the size of the launch from the number of iterations.
    pub bound: AffineMap,
}

impl LoopMapping {
    /// One iteration for each id of a processor, which is below 6.
    pub fn new(processor: Option<usize>) -> Self {
        Self { processor, map: AffineMap::identity(1), bound: AffineMap::identity(1) }
    }

    /// Reads the attribute.
    pub fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let &[Param::Int(processor), Param::Attr(map), Param::Attr(bound)] = attr.params(cx, LOOP_MAP)? else {
            return None;
        };
        let processor = (processor != SEQUENTIAL).then_some(processor as usize);
        Some(Self { processor, map: map.as_map(cx)?.clone(), bound: bound.as_map(cx)?.clone() })
    }

    /// The attribute.
    pub fn attr(self, cx: &Context) -> Attr {
        let processor = Param::Int(self.processor.map_or(SEQUENTIAL, |processor| processor as i64));
        cx.dialect_attr(LOOP_MAP, &[processor, cx.map_attr(self.map).into(), cx.map_attr(self.bound).into()])
    }
}

pub(crate) fn definitions() -> impl Iterator<Item = ParametricDef> {
    let levels = ["gpu.block", "gpu.lane", "gpu.thread", "gpu.warp", "gpu.warpgroup"];
    levels.into_iter().map(|name| ParametricDef::new(name).template("<$enum>").cases(&MAPPING_IDS)).chain([
        ParametricDef::new("gpu.loop_dim_map").attr_syntax(parse, print),
        ParametricDef::new("gpu.memory_space").template("<$enum>").cases(&ADDRESS_SPACES),
    ])
}

fn parse(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    let mut params = [None; 3];
    p.list("<", ">", |p| {
        let at = p.pos();
        let key = p.keyword()?;
        let index = ["processor", "map", "bound"].iter().position(|&name| name == key);
        let index = index.filter(|&index| params[index].is_none());
        let index =
            index.ok_or_else(|| p.error_at(at, format_args!("duplicate or unknown struct parameter name: {key}")))?;
        p.expect("=")?;
        params[index] = Some(match key {
            "processor" => {
                Param::Int(PROCESSORS.value(p.keyword()?).ok_or_else(|| p.error_at(at, "expected a processor"))?)
            }
            _ => p.cx().map_attr(p.affine_map()?).into(),
        });
        Ok(())
    })?;
    let params: Option<Vec<Param>> = params.into_iter().collect();
    let params = params.ok_or_else(|| p.error_at(start, "expected `processor`, `map` and `bound`"))?;
    Ok(p.cx().dialect_attr(LOOP_MAP, &params))
}

fn print(p: &mut Printer<'_>, attr: Attr) {
    let Some(LoopMapping { processor, map, bound }) = LoopMapping::of(p.cx(), attr) else { return };
    let processor = PROCESSORS.keyword(processor.map_or(SEQUENTIAL, |processor| processor as i64));
    p.text("<processor = ").text(processor.unwrap_or_default());
    p.text(", map = ").affine_map(&map).text(", bound = ").affine_map(&bound).text(">");
}
