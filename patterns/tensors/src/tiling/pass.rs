//! `--linalg-tile`: tiles every structured op alike.

use spirula::{Body, Error, OpId, Pass, PassDef, PassOptions, Result, Rewriter};
use spirula_linalg::Structured;

use super::tile::is_independent;
use super::{Tiling, tile, tile_and_fuse};
use crate::extents::{require_dialects, structured_ops};

const NAME: &str = "linalg-tile";

struct Options {
    sizes: Vec<i64>,
    is_parallel: bool,
    fuses: bool,
    reorders: bool,
}

pub(crate) fn definition() -> PassDef {
    PassDef::new(NAME, "Turns each structured op into loops over its tiles", |cx, options| {
        require_dialects(cx, NAME, &["affine", "arith", "memref", "scf", "tensor"])?;
        let options = Options::read(options)?;
        Ok(Pass::on_bodies(NAME, move |rw| {
            for op in structured_ops(rw) {
                if !rw.is_erased(op) {
                    options.apply(rw, op)?;
                }
            }
            Ok(())
        }))
    })
    .option("tile-sizes", "a size for each loop, from the outermost, with commas between them; 0 leaves a loop whole")
    .option("loop-type", "`for`, the default, or `forall`, which leaves `scf.for` to the reductions")
    .option("fuse", "computes in the loops the producers that have no other reader")
    .option("reorder-reductions", "also tiles reductions whose terms then change their order")
}

impl Options {
    fn read(options: &PassOptions) -> Result<Self> {
        let sizes = options
            .all("tile-sizes")
            .flat_map(|list| list.split(','))
            .map(|size| size.trim().parse::<u32>().ok().map(i64::from));
        let sizes = sizes.collect::<Option<Vec<i64>>>().filter(|sizes| !sizes.is_empty());
        let sizes = sizes.ok_or_else(|| {
            Error::new(format_args!("`{NAME}` needs whole numbers as its `tile-sizes`, as in tile-sizes=8,8,0"))
        })?;
        let is_parallel = match options.all("loop-type").last() {
            None | Some("for") => false,
            Some("forall") => true,
            Some(other) => {
                return Err(Error::new(format_args!(
                    "the `loop-type` of `{NAME}` is `for` or `forall`, not `{other}`"
                )));
            }
        };
        Ok(Self { sizes, is_parallel, fuses: options.flag("fuse")?, reorders: options.flag("reorder-reductions")? })
    }

    /// Tiles the parallel loops first, so that what an output starts as can be fused, and then the reductions.
    fn apply(&self, rw: &mut Rewriter, mut op: OpId) -> Result<()> {
        let Some(nest) = Structured::of(rw, op) else { return Ok(()) };
        let sizes = |are_independent: bool| {
            let loops = self.sizes.iter().zip(0..nest.iterators.len());
            Tiling::new(
                loops.map(|(&size, index)| if is_independent(&nest, index) == are_independent { size } else { 0 }),
            )
        };
        let outer = if self.is_parallel { sizes(true).in_parallel() } else { sizes(true) };
        let inner = if self.reorders { sizes(false).reordering() } else { sizes(false) };
        let block = rw.parent_block(op);
        let is_wanted = |body: &Body, producer: OpId| {
            let mut readers = body
                .results(producer)
                .flat_map(|result| body.users(result))
                .filter(|&user| body.kind(user) != spirula_tensor::DIM);
            self.fuses && body.parent_block(producer) == block && readers.nth(1).is_none()
        };
        let outer = outer.fitted_to(rw, op);
        op = tile_and_fuse(rw, op, &outer, is_wanted).map_err(|why| rw.error(op, why))?.op;
        let inner = inner.fitted_to(rw, op);
        tile(rw, op, &inner).map(drop).map_err(|why| rw.error(op, why))
    }
}
