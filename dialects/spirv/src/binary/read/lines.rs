//! The `OpLine` and `OpNoLine` instructions of a function, which become attributes of the ops that follow them.

use smallvec::SmallVec;
use spirula::{Attr, Context};

/// Follows the line that is in force while a function is read.
#[derive(Default)]
pub(super) struct Lines {
    pub current: Option<Attr>,
    /// The line that was in force for the last op.
    previous: Option<Attr>,
    /// What has been stated since that op. `unit` stands for `OpNoLine`.
    stated: SmallVec<[Attr; 2]>,
}

impl Lines {
    /// The state at the start of a function that has this line.
    pub(super) fn starting_at(line: Option<Attr>) -> Self {
        Self { current: line, previous: line, stated: SmallVec::new() }
    }

    /// Notes an `OpLine`, or with `None` an `OpNoLine`.
    pub(super) fn state(&mut self, line: Option<Attr>) {
        self.current = line;
        self.stated.push(line.unwrap_or(Attr::UNIT));
    }

    /// Whether the next op gets no attribute from here.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.current.is_none() && self.stated.is_empty()
    }

    /// Moves on to the next op. Returns all that was stated before it, if that is more than its line accounts for.
    pub(super) fn take_repeated(&mut self, cx: &Context) -> Option<Attr> {
        let needed = usize::from(self.current != self.previous);
        let repeated = (self.stated.len() > needed).then(|| cx.array_attr(&self.stated));
        self.previous = self.current;
        self.stated.clear();
        repeated
    }

    /// A line ends with its block.
    #[inline]
    pub(super) fn end_block(&mut self) {
        self.current = None;
        self.previous = None;
    }
}
