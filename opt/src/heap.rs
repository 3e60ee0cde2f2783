//! Tunes glibc's allocator for large inputs, where page faults are the largest single cost.
#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The size of a huge page.
const WINDOW: usize = 2 << 20;
/// A block of this size holds a whole window.
const LARGE: usize = 2 * WINDOW;
/// Smaller blocks are not looked at. A heap that grows has larger ones too.
const WORTH_A_LOOK: usize = 1024;

/// Until this many windows have been used, the memory that huge pages waste shows, and the time that they save does not.
const WORTH_HUGE_PAGES: usize = 32;

/// How many windows have been seen.
static USED: AtomicUsize = AtomicUsize::new(0);
/// The numbers of the windows of memory in which blocks have ended. One that is pushed out is only advised again.
static SEEN: [AtomicUsize; 4096] = [const { AtomicUsize::new(0) }; 4096];

/// The system's allocator, with huge pages ahead of each heap that has filled one.
struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

// Copies of these at every call would make the program much larger.
// SAFETY: each call goes to `System` as it is. `watch` neither reads nor writes a block, and `dealloc` discards only
// the contents of one that is being freed.
unsafe impl GlobalAlloc for HugePages {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        watch(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        watch(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        watch(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() >= LARGE {
            // Left to itself, glibc keeps these pages for the thread that asked for them, which may need no more.
            let start = block.addr().next_multiple_of(WINDOW);
            let length = (block.addr() + layout.size() - start) / WINDOW * WINDOW;
            // SAFETY: the range lies inside a block that is still ours, and whose contents no longer matter.
            unsafe { libc::madvise(block.with_addr(start).cast(), length, libc::MADV_DONTNEED) };
        }
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn watch(block: *mut u8, size: usize) -> *mut u8 {
    if size >= WORTH_A_LOOK && !block.is_null() && !is_seen((block.addr() + size) / WINDOW) {
        advise(block, size);
    }
    block
}

#[inline]
fn is_seen(window: usize) -> bool {
    SEEN[window % SEEN.len()].load(Ordering::Relaxed) == window
}

#[cold]
fn advise(block: *mut u8, size: usize) {
    let (first, last) = (block.addr() / WINDOW, (block.addr() + size) / WINDOW);
    let is_large = size >= LARGE;
    if is_large {
        // A block of this size, such as the input, tells of much more to come.
        USED.fetch_add(WORTH_HUGE_PAGES, Ordering::Relaxed);
    }
    let is_worth_it = USED.fetch_add(1, Ordering::Relaxed) >= WORTH_HUGE_PAGES;
    let has_grown = is_large || is_seen(last.wrapping_sub(1));
    SEEN[last % SEEN.len()].store(last, Ordering::Relaxed);
    if is_worth_it && has_grown {
        // SAFETY: this advice changes the contents of no memory, and is ignored where nothing is mapped.
        unsafe {
            libc::madvise(block.with_addr(first * WINDOW).cast(), (last + 2 - first) * WINDOW, libc::MADV_HUGEPAGE)
        };
    }
}

/// Prepares the heap of the main thread, before any other runs.
pub(crate) fn prepare() {
    // By default glibc grows a thread's heap a page at a time, and each step stalls the page faults of the other
    // threads. That costs a tenth of the time of a large binary's round trip. Pages that are never touched cost nothing.
    // SAFETY: `mallopt` takes only numbers.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 60 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, WINDOW as i32 / 2);
    }
    start_in_huge_page();
}

/// A small input needs about one megabyte. One huge page for it takes a sixth less of the whole run than 300 small ones.
fn start_in_huge_page() {
    /// More than is left of the heap that a process starts with, so that asking for it makes the heap grow.
    const MORE_THAN_LEFT: usize = 1 << 18;
    /// The allocator writes this close to the end of a block.
    const HEADER: usize = 64;
    // A block that is never touched or freed fills the heap up to the start of a window.
    // SAFETY: the block is no one else's, and the advice changes the contents of no memory.
    unsafe {
        let filler = libc::malloc(MORE_THAN_LEFT);
        let start = (filler.addr() + MORE_THAN_LEFT + HEADER).next_multiple_of(WINDOW);
        let filler = libc::realloc(filler, start - HEADER - filler.addr());
        libc::madvise(filler.with_addr(start), WINDOW, libc::MADV_HUGEPAGE);
    }
}
