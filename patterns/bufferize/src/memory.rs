//! The analysis's picture of memory. Two tensors at one [`Place`] have exactly the same memory, and two whose places are
//! in different classes share none.

use rustc_hash::FxHashMap;
use spirula::Type;
use spirula::shape::Index;

/// A buffer, or a part of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place(usize);

/// How a place follows from the one that holds it.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// The offsets, the sizes and the strides of a slice.
    Slice(Vec<Index>),
    /// The same elements without some dimensions of size one.
    Reduced(Type),
}

/// A read that is still to come.
#[derive(Clone, Copy)]
pub(crate) struct Read {
    /// The last event at which it may happen.
    pub(crate) until: usize,
    /// The part that is left out, as `tensor.insert_slice` leaves out of its destination what it replaces.
    pub(crate) hole: Option<Place>,
}

/// What is known of a set of places that may overlap.
#[derive(Default)]
pub(crate) struct Class {
    reads: Vec<Read>,
    /// The event at which its oldest buffer appeared.
    pub(crate) born: usize,
    pub(crate) is_writable: bool,
    pub(crate) is_written: bool,
    /// Whether it has been passed to a receiver that counts as a buffer of its own.
    pub(crate) is_given_away: bool,
}

#[derive(Default)]
pub(crate) struct Memory {
    /// For each place, the one that holds it and its class.
    places: Vec<(Option<Place>, usize)>,
    parts: FxHashMap<(Place, Part), Place>,
    /// A union-find forest over the classes.
    leaders: Vec<usize>,
    classes: Vec<Class>,
}

impl Memory {
    /// A buffer that overlaps no other.
    pub(crate) fn buffer(&mut self, born: usize, is_writable: bool) -> Place {
        self.leaders.push(self.classes.len());
        self.classes.push(Class { born, is_writable, ..Class::default() });
        self.add(None, self.classes.len() - 1)
    }

    fn add(&mut self, holder: Option<Place>, class: usize) -> Place {
        self.places.push((holder, class));
        Place(self.places.len() - 1)
    }

    /// Memory that is inside `whole`, or else is new.
    pub(crate) fn within(&mut self, whole: Place) -> Place {
        self.add(Some(whole), self.places[whole.0].1)
    }

    pub(crate) fn part(&mut self, whole: Place, part: Part) -> Place {
        let next = Place(self.places.len());
        let place = *self.parts.entry((whole, part)).or_insert(next);
        if place == next { self.within(whole) } else { place }
    }

    /// Memory that is one of `places`, of which there is at least one.
    pub(crate) fn one_of(&mut self, places: &[Place]) -> Place {
        if places.iter().all(|&place| place == places[0]) {
            return places[0];
        }
        places.iter().for_each(|&place| self.unite(places[0], place));
        self.add(None, self.places[places[0].0].1)
    }

    /// Records that two places may overlap.
    pub(crate) fn unite(&mut self, a: Place, b: Place) {
        let mut pair = [self.leader(a), self.leader(b)];
        pair.sort_by_key(|&class| self.classes[class].reads.len());
        let [small, large] = pair;
        if small == large {
            return;
        }
        self.leaders[small] = large;
        let (other, class) = (std::mem::take(&mut self.classes[small]), &mut self.classes[large]);
        class.reads.extend(other.reads);
        class.born = class.born.min(other.born);
        class.is_writable &= other.is_writable;
        class.is_written |= other.is_written;
        class.is_given_away |= other.is_given_away;
    }

    fn leader(&mut self, place: Place) -> usize {
        let mut class = self.places[place.0].1;
        while self.leaders[class] != class {
            self.leaders[class] = self.leaders[self.leaders[class]];
            class = self.leaders[class];
        }
        class
    }

    pub(crate) fn class(&mut self, place: Place) -> &mut Class {
        let leader = self.leader(place);
        &mut self.classes[leader]
    }

    pub(crate) fn may_overlap(&mut self, a: Place, b: Place) -> bool {
        self.leader(a) == self.leader(b)
    }

    pub(crate) fn add_read(&mut self, place: Place, read: Read) {
        self.class(place).reads.push(read);
    }

    /// Whether a read after the event `now` may see what is written to `place`. `can_follow` rules out other branches.
    pub(crate) fn is_read_later(&mut self, place: Place, now: usize, can_follow: impl Fn(usize) -> bool) -> bool {
        let leader = self.leader(place);
        let (reads, places) = (&mut self.classes[leader].reads, &self.places);
        let is_inside = |hole| std::iter::successors(Some(place), |place| places[place.0].0).any(|outer| outer == hole);
        for index in (0..reads.len()).rev() {
            let read = reads[index];
            if read.until <= now {
                reads.swap_remove(index);
            } else if can_follow(read.until) && !read.hole.is_some_and(is_inside) {
                return true;
            }
        }
        false
    }
}
