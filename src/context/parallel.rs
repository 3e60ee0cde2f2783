//! The one place that starts threads. Results come back in the order of the work, whatever ran first.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Context;

/// Below this many ops, waking threads costs more than it saves.
#[cfg(feature = "threads")]
const WORTH_THREADS: usize = 1500;

#[derive(Default)]
pub(super) struct Threads {
    count: AtomicUsize,
    #[cfg(feature = "threads")]
    pool: std::sync::Mutex<Option<(usize, std::sync::Arc<rayon::ThreadPool>)>>,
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

    /// Maps `items` in order, on several threads if they hold enough `ops` between them.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub fn par_map<T: Send, U: Send>(&self, items: Vec<T>, ops: usize, map: impl Fn(T) -> U + Sync) -> Vec<U> {
        #[cfg(feature = "threads")]
        if items.len() > 1
            && ops >= WORTH_THREADS
            && let Some(pool) = self.pool()
        {
            use rayon::prelude::*;
            return pool.install(|| items.into_par_iter().with_max_len(16).map(&map).collect());
        }
        items.into_iter().map(map).collect()
    }

    /// `None` where one thread is asked for, or no more can be started.
    #[cfg(feature = "threads")]
    fn pool(&self) -> Option<std::sync::Arc<rayon::ThreadPool>> {
        let count = self.0.threads.count.load(Ordering::Relaxed);
        if count == 1 {
            return None;
        }
        let mut slot = self.0.threads.pool.lock().ok()?;
        if slot.as_ref().is_none_or(|(built_for, _)| *built_for != count) {
            *slot = Some((count, rayon::ThreadPoolBuilder::new().num_threads(count).build().ok()?.into()));
        }
        slot.as_ref().map(|(_, pool)| pool.clone())
    }
}
