//! The state of one thread that reads a binary. The other files of the reader add its methods.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirula::{Attr, Context, Error, ErrorKind, Loc, Name, OpKind, Type};

use super::index::Index;
use super::namespace::Namespace;
use crate::binary::{self, Fault};
use crate::keys;

/// The entries of a dictionary in the making.
pub(super) type Entries = SmallVec<[(Name, Attr); 6]>;

#[cold]
pub(super) fn blame(cx: &Context, words: &[u32], loc: Loc, at: usize, fault: &str) -> Error {
    Error::at(cx, loc, binary::describe(words, at, fault))
}

/// Where a word is: at its line and column if it was assembled from text, and else at its offset.
#[inline]
pub(super) fn locate(cx: &Context, file: Name, places: &[[u32; 2]], at: usize) -> Loc {
    let [line, column] = places.get(at).or(places.last()).copied().unwrap_or([at as u32, 0]);
    Loc::file(cx, file, line, column)
}

/// One thread's reader.
pub(super) struct Reader<'a> {
    pub cx: &'a Context,
    pub words: &'a [u32],
    pub file: Name,
    /// For each word, its line and column in the assembly that it came from, if any.
    pub places: &'a [[u32; 2]],
    /// The offset of the instruction that is being read, which a fault is blamed on.
    pub at: usize,
    pub index: &'a Index,
    /// How many types and constants are being read, one inside the other.
    pub open_globals: u32,
    /// The greatest depth among the parts of the innermost of those.
    pub deepest_part: u32,
    /// The structs that are being read, each with its declaration if it has turned out to be recursive.
    pub open_structs: FxHashMap<u32, Option<Type>>,
    /// Types that are known to lead to none of those.
    pub closed_types: FxHashSet<Type>,
    pub struct_names: Namespace,
    pub name_key: Name,
    /// The attributes that the last operands of an instruction have given before.
    pub tails: FxHashMap<(OpKind, &'a [u32]), Attr>,
    /// Whether the fault that ends the reading is one of our limits, and not a flaw of the binary.
    is_past_limit: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(cx: &'a Context, words: &'a [u32], file: Name, places: &'a [[u32; 2]], index: &'a Index) -> Self {
        Self {
            cx,
            words,
            file,
            places,
            at: 0,
            index,
            open_globals: 0,
            deepest_part: 0,
            open_structs: FxHashMap::default(),
            closed_types: FxHashSet::default(),
            struct_names: Namespace::default(),
            name_key: cx.name(keys::NAME),
            tails: FxHashMap::default(),
            is_past_limit: false,
        }
    }

    pub(super) fn error(&self, fault: Fault) -> Error {
        let error = blame(self.cx, self.words, self.loc(), self.at, &fault);
        if self.is_past_limit { error.classify(ErrorKind::Limit) } else { error }
    }

    /// Marks a fault as the refusal of a binary that is past one of our limits.
    #[cold]
    pub(super) fn past_limit(&mut self, fault: Fault) -> Fault {
        self.is_past_limit = true;
        fault
    }

    #[inline]
    pub(super) fn loc(&self) -> Loc {
        locate(self.cx, self.file, self.places, self.at)
    }

    pub(super) fn set(&self, entries: &mut Entries, key: &str, value: Attr) {
        entries.push((self.cx.name(key), value));
    }
}
