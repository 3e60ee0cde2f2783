//! Lets the reader and the printer recurse through dialects' hooks, whose frames may have any size, on a small stack.

/// Real input stays below this depth, and so never starts a thread.
const LEVELS_ON_CALLERS_STACK: usize = 64;
const LEVELS_PER_STACK: usize = 2048;
const STACK_BYTES: usize = 48 << 20;

/// Runs `work`, which is at level `depth` of a recursion, on a new stack if this one may be running out.
#[inline(always)]
pub(super) fn descend<T: Send>(depth: usize, work: impl FnOnce() -> T + Send) -> T {
    if depth % LEVELS_PER_STACK == LEVELS_ON_CALLERS_STACK { on_new_stack(work) } else { work() }
}

#[cold]
#[inline(never)]
fn on_new_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().expect("the work runs once")();
    let joined = std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &mut run).map(|thread| thread.join())
    });
    match joined {
        Ok(outcome) => outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => run(),
    }
}
