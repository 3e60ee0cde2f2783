//! Handles into a [`Body`](crate::Body), and the arenas that they index.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

const MAX_SLOTS: usize = 1 << 31;

pub(super) trait Handle: Copy {
    fn at(index: usize) -> Self;
    fn slot(self) -> usize;
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// A small number that no other handle of this kind in the body has, for use in side tables.
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Handle for $name {
            #[inline(always)]
            fn at(index: usize) -> Self {
                debug_assert!(index < MAX_SLOTS, "no arena has this slot");
                Self(NonZeroU32::MIN.saturating_add((index % MAX_SLOTS) as u32))
            }

            #[inline(always)]
            fn slot(self) -> usize {
                self.index()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.index())
            }
        }
    )*};
}

handles! {
    /// An op of one body.
    OpId "op";
    /// A block of one body.
    BlockId "block";
    /// A region of one body.
    RegionId "region";
    /// An op's result or a block's argument.
    Value "value";
    /// One place where a value is used: an op's operand or an edge's argument.
    Use "use";
    /// One successor of an op: a block, and the arguments passed to it.
    Edge "edge";
}

/// A run of neighbouring slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
pub(super) struct Arena<H, T>(pub Vec<T>, PhantomData<H>);

impl<H: Handle, T> Arena<H, T> {
    pub(super) fn new() -> Self {
        Self(Vec::new(), PhantomData)
    }

    #[inline(always)]
    pub(super) fn next_handle(&self) -> H {
        assert!(self.0.len() < MAX_SLOTS, "a body holds at most 2^31 things of a kind");
        H::at(self.0.len())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, item: T) -> H {
        let handle = self.next_handle();
        if self.0.len() == self.0.capacity() {
            self.grow();
        }
        self.0.push(item);
        handle
    }

    /// A body that was cut to size is whole, and most passes add little to it, so it does not double.
    #[cold]
    fn grow(&mut self) {
        let len = self.0.len();
        self.0.reserve_exact(if len == 0 || len.is_power_of_two() { len.max(4) } else { len / 3 + 4 });
    }
}

impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.slot()]
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    #[inline(always)]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.slot()]
    }
}

impl OpId {
    pub(crate) fn from_index(index: usize) -> Self {
        Self::at(index)
    }
}

impl Value {
    pub(crate) fn from_index(index: usize) -> Self {
        Self::at(index)
    }
}
