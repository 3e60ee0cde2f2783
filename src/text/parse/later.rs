//! Reads the bodies of functions on several threads. The first pass only finds their closing braces.

use std::cell::Cell;
use std::sync::Arc;

use super::ops::Current;
use super::tokens::LineCursor;
use super::{Argument, ParseOptions, Parser};
use crate::{Body, Context, NewOp, OpId, Result};

/// About how much text one thread takes at a time.
const BATCH_BYTES: usize = 1 << 16;
const BYTES_PER_OP: usize = 40;

/// A body that is yet to be read.
pub(super) struct Pending<'a> {
    /// Known once the rest of the op is read.
    pub op: Option<OpId>,
    cursor: LineCursor,
    start: usize,
    end: usize,
    args: Vec<Argument<'a>>,
    current: Current<'a>,
}

pub(super) fn is_worthwhile(cx: &Context, source: &str) -> bool {
    source.len() > 2 * BATCH_BYTES && cx.has_threads()
}

impl<'a> Parser<'a> {
    /// Gives `op` the body that is next, or arranges that it gets it at the end of the body around it.
    pub(in crate::text) fn body_now_or_later(&mut self, op: NewOp, args: &[Argument<'a>]) -> Result<NewOp> {
        let Some(end) = (self.defers && self.at("{")).then(|| self.braces_end(self.pos)).flatten() else {
            return Ok(op.inner(self.isolated_region(args)?));
        };
        let (start, cursor) = (self.pos, self.move_cursor(self.pos));
        self.reset(end);
        self.scope.pending.push(Pending {
            op: None,
            cursor,
            start,
            end: self.pos,
            args: args.to_vec(),
            current: self.current,
        });
        Ok(op)
    }

    pub(super) fn read_pending(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.scope.pending);
        let bytes: usize = pending.iter().map(|body| body.end - body.start).sum();
        let batches = pending.chunk_by(|a, b| a.start / BATCH_BYTES == b.start / BATCH_BYTES).collect();
        let Self { cx, text, blobs, file, allow_unregistered, ref definitions, .. } = *self;
        let read = cx.parallel_map(batches, bytes / BYTES_PER_OP, |batch: &[Pending<'a>]| {
            let (definitions, blank) = (Arc::clone(definitions), Parser::new(cx, "", "", &ParseOptions::default()));
            let mut p = Parser { text, blobs, file, allow_unregistered, definitions, ..blank };
            Ok((batch.iter().map(|body| p.pending_body(body)).collect::<Result<Vec<_>>>()?, p.expansion))
        });
        let (bodies, expansions): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_>>()?;
        self.expansion = expansions.into_iter().fold(self.expansion, u64::saturating_add);
        for (body, Pending { op, .. }) in bodies.into_iter().flatten().zip(pending) {
            if let Some(inner) = op.and_then(|op| self.scope.body.inner_mut(op)) {
                *inner = body;
            }
        }
        Ok(())
    }

    fn pending_body(&mut self, pending: &Pending<'a>) -> Result<Body> {
        (self.pos, self.cursor, self.current) = (pending.start, Cell::new(pending.cursor), pending.current);
        let body = self.isolated_region(&pending.args)?;
        if self.pos == pending.end { Ok(body) } else { Err(self.error("the body does not end at its closing brace")) }
    }
}
