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

#[cfg(feature = "threads")]
fn run_tasks(workers: &rayon::ThreadPool, count: usize, task: &(dyn Fn() + Sync)) {
    workers.in_place_scope(|scope| (0..count).for_each(|_| scope.spawn(|_| task())));
}

#[cfg(feature = "threads")]
fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Numbered items, in one run for each thread.
///
/// A thread so gets about the same functions in each pass. It then frees mostly what it has allocated itself, and does
/// not wait for the allocator's lock on another thread's heap, which can cost all that the second thread gains.
#[cfg(feature = "threads")]
struct Shares<T>(Vec<Mutex<VecDeque<(usize, T)>>>);

#[cfg(feature = "threads")]
impl<T> Shares<T> {
    fn new(items: Vec<T>, threads: usize) -> Self {
        let length = items.len().div_ceil(threads);
        let count = items.len().div_ceil(length);
        let mut items = items.into_iter().enumerate();
        Self((0..count).map(|_| Mutex::new(items.by_ref().take(length).collect())).collect())
    }

    /// The thread's own share from its start, and then what is left of the others from their ends.
    fn for_this_thread(&self) -> impl Iterator<Item = (usize, T)> {
        let (before, rest) = self.0.split_at(rayon::current_thread_index().unwrap_or(0) % self.0.len());
        let own = std::iter::from_fn(|| lock(&rest[0]).pop_front());
        own.chain(rest[1..].iter().chain(before).flat_map(|other| std::iter::from_fn(|| lock(other).pop_back())))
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

    /// How many [threads](Self::set_threads) share work of this many ops.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub fn threads_for(&self, ops: usize) -> usize {
        #[cfg(feature = "threads")]
        if ops >= WORTH_THREADS
            && let Some(pool) = self.pool()
        {
            return pool.handles.len();
        }
        1
    }

    /// Maps `items` and keeps their order, on the context's [threads](Self::set_threads) if that pays. `ops` says how
    /// much work all of them are together, as a number of ops to visit.
    pub fn parallel_map<T: Send, U: Send>(&self, items: Vec<T>, ops: usize, map: impl Fn(T) -> U + Sync) -> Vec<U> {
        self.parallel_map_with(items, ops, || (), |(), item| map(item))
    }

    /// The same, but each thread makes one `state`, and keeps it from item to item.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub fn parallel_map_with<T: Send, S, U: Send>(
        &self,
        items: Vec<T>,
        ops: usize,
        state: impl Fn() -> S + Sync,
        map: impl Fn(&mut S, T) -> U + Sync,
    ) -> Vec<U> {
        let work = |items: &mut dyn Iterator<Item = (usize, T)>| {
            let mut own = None;
            Vec::from_iter(items.map(|(index, item)| (index, map(own.get_or_insert_with(&state), item))))
        };
        #[cfg(feature = "threads")]
        if items.len() > 1
            && ops >= WORTH_THREADS
            && let Some(pool) = self.pool()
            && let Some(workers) = &pool.workers
        {
            let count = items.len();
            let shares = Shares::new(items, workers.current_num_threads());
            let done = Mutex::new(Vec::new());
            let task = || {
                let mut own = work(&mut shares.for_this_thread());
                lock(&done).append(&mut own);
            };
            run_tasks(workers, shares.0.len(), &task);
            let mut results = Vec::from_iter(std::iter::repeat_with(|| None).take(count));
            lock(&done).drain(..).for_each(|(index, result)| results[index] = Some(result));
            return results.into_iter().flatten().collect();
        }
        work(&mut items.into_iter().enumerate()).into_iter().map(|(_, result)| result).collect()
    }

    /// Like [`parallel_map_with`](Self::parallel_map_with), but takes the items in order, and hands each result to
    /// `consume` as soon as those before it are done. So few results are held at once.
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
        self.parallel_map_with(vec![(); items.len()], ops, state, |own, ()| {
            let index = taken.fetch_add(1, Ordering::Relaxed);
            let result = map(own, &items[index]);
            // The lock is poisoned if `consume` has panicked, and that panic reaches the caller.
            _ = queue.lock().map(|mut queue| queue.add(index, result));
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
