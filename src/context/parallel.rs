//! The one place that starts threads. Results come back in the order of the work, whatever ran first.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Context;

/// Below this many ops, waking threads costs more than it saves.
#[cfg(feature = "threads")]
const WORTH_THREADS: usize = 1500;

#[derive(Default)]
pub(super) struct Threads {
    count: AtomicUsize,
    #[cfg(feature = "threads")]
    pool: Mutex<Option<std::sync::Arc<Pool>>>,
}

/// Threads that have ended once this is dropped, so that a host may then unload the library.
#[cfg(feature = "threads")]
struct Pool {
    /// `None` only during the drop.
    workers: Option<rayon::ThreadPool>,
    handles: Vec<std::thread::JoinHandle<()>>,
    count: usize,
    /// The process that has the threads. The child of a `fork` has none of them.
    process: u32,
}

#[cfg(feature = "threads")]
impl Pool {
    fn new(count: usize) -> Option<Self> {
        let mut handles = Vec::new();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            handles.push(std::thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        });
        let workers = Some(builder.build().ok()?);
        Some(Self { workers, handles, count, process: std::process::id() })
    }
}

#[cfg(feature = "threads")]
impl Drop for Pool {
    fn drop(&mut self) {
        let (workers, handles) = (self.workers.take(), std::mem::take(&mut self.handles));
        if self.process != std::process::id() {
            return std::mem::forget((workers, handles));
        }
        drop(workers);
        // This is none of those threads: they work only while their caller holds the pool.
        handles.into_iter().for_each(|handle| _ = handle.join());
    }
}

/// Takes results in any order, and consumes them in the order of their indices.
struct InOrder<U, F> {
    consumed: usize,
    /// The results from the index `consumed` on.
    waiting: VecDeque<Option<U>>,
    consume: F,
}

impl<U, F: FnMut(U)> InOrder<U, F> {
    fn add(&mut self, index: usize, result: U) {
        let place = index - self.consumed;
        self.waiting.resize_with(self.waiting.len().max(place + 1), || None);
        self.waiting[place] = Some(result);
        while let Some(next) = self.waiting.pop_front_if(|next| next.is_some()).flatten() {
            self.consumed += 1;
            (self.consume)(next);
        }
    }
}

impl Context {
    /// Sets how many threads work on one module. The default, 0, is one for each core. Output never depends on it.
    pub fn set_threads(&self, count: usize) {
        self.0.threads.count.store(count, Ordering::Relaxed);
    }

    /// Whether work may be spread over several threads.
    pub(crate) fn has_threads(&self) -> bool {
        cfg!(feature = "threads") && self.0.threads.count.load(Ordering::Relaxed) != 1
    }

    /// Maps `items` and keeps their order, on the context's [threads](Self::set_threads) if that pays. `ops` says how
    /// much work all of them are together, as a number of ops to visit.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub fn parallel_map<T: Send, U: Send>(&self, items: Vec<T>, ops: usize, map: impl Fn(T) -> U + Sync) -> Vec<U> {
        #[cfg(feature = "threads")]
        if items.len() > 1
            && ops >= WORTH_THREADS
            && let Some(pool) = self.pool()
            && let Some(workers) = &pool.workers
        {
            use rayon::prelude::*;
            return workers.install(|| items.into_par_iter().with_max_len(16).map(&map).collect());
        }
        items.into_iter().map(map).collect()
    }

    /// Like [`parallel_map`](Self::parallel_map), but hands each result to `consume` as soon as those before it are done, so that
    /// few are held at once. Each thread makes one `state`, and keeps it from item to item.
    pub fn parallel_stream<T: Sync, S, U: Send>(
        &self,
        items: &[T],
        ops: usize,
        state: impl Fn() -> S + Sync,
        map: impl Fn(&mut S, &T) -> U + Sync,
        consume: impl FnMut(U) + Send,
    ) {
        let queue = Mutex::new(InOrder { consumed: 0, waiting: VecDeque::new(), consume });
        let taken = AtomicUsize::new(0);
        self.parallel_map(vec![(); items.len()], ops, |()| {
            let mut own = None;
            while let index = taken.fetch_add(1, Ordering::Relaxed)
                && let Some(item) = items.get(index)
            {
                let result = map(own.get_or_insert_with(&state), item);
                // The lock is poisoned if `consume` has panicked, and that panic reaches the caller.
                let Ok(mut queue) = queue.lock() else { return };
                queue.add(index, result);
            }
        });
    }

    /// `None` where one thread is asked for, or no more can be started.
    #[cfg(feature = "threads")]
    fn pool(&self) -> Option<std::sync::Arc<Pool>> {
        let count = self.0.threads.count.load(Ordering::Relaxed);
        if count == 1 {
            return None;
        }
        let mut slot = self.0.threads.pool.lock().ok()?;
        if slot.as_ref().is_none_or(|pool| pool.count != count || pool.process != std::process::id()) {
            *slot = Some(Pool::new(count)?.into());
        }
        slot.clone()
    }
}
