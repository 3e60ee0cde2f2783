//! Symbolic execution of ordinary Rust code on [`Int`](super::Int) and [`Float`](super::Float), for proofs.
//!
//! A symbolic number holds a [`Formula`] in place of its bits. Arithmetic on it builds a larger formula. When code asks
//! a question about it, such as `is_zero`, it is given one answer, and [`explore`] later runs the code again with the
//! other. So an `evaluate` hook or a native is written once, and serves folding and proving alike.
//!
//! Invariant: the bits of a symbolic number can be read only through [`settle`], which tries every value or gives up.
//! An operation that knows nothing of formulas can therefore cost a proof, but cannot make a false one.

mod float_bits;
mod floats;
mod formula;
mod ints;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) use floats::{BY_BITS, has_theory};
pub(crate) use formula::{Formula, Formulas, Node, Sort};

/// The most bits of a number whose values are tried one by one.
const MAX_SETTLED_WIDTH: u32 = 9;

/// The most questions that one run may ask. It stops a loop whose end depends on a symbolic number.
const MAX_QUESTIONS: usize = 400;

/// How the error of [`explore`] starts if there are too many paths.
pub(crate) const TOO_MANY_PATHS: &str = "there are more than";

thread_local! {
    static IS_ACTIVE: Cell<bool> = const { Cell::new(false) };
    static SESSION: RefCell<Session> = RefCell::default();
}

#[derive(Default)]
struct Session {
    formulas: Formulas,
    /// The runs that are under way, the innermost last.
    runs: Vec<Run>,
}

/// One run of the code that is being explored.
#[derive(Default)]
struct Run {
    /// The answers to give. Questions past the end get their first answer.
    script: Vec<Choice>,
    asked: usize,
    /// What the answers so far imply, each as a condition and its truth.
    assumed: Vec<(Formula, bool)>,
    gave_up: Option<String>,
}

#[derive(Clone, Copy)]
struct Choice {
    taken: usize,
    count: usize,
}

/// The outcome of one run, and the condition on the variables under which the code runs that way.
pub(crate) struct Path<T> {
    pub condition: Formula,
    pub outcome: T,
}

/// What unwinds the stack when a run gives up.
struct GaveUp;

/// Whether this thread is inside [`session`].
#[inline]
pub(crate) fn is_active() -> bool {
    cfg!(feature = "prove") && IS_ACTIVE.get()
}

/// Runs `work` with a new store of formulas, and returns that too. No symbolic number may outlive the call.
pub(crate) fn session<T>(work: impl FnOnce() -> T) -> (T, Formulas) {
    struct Deactivate;
    impl Drop for Deactivate {
        fn drop(&mut self) {
            IS_ACTIVE.set(false);
        }
    }
    SESSION.set(Session::default());
    IS_ACTIVE.set(true);
    let _deactivate = Deactivate;
    let result = work();
    (result, SESSION.take().formulas)
}

fn with_formulas<T>(work: impl FnOnce(&mut Formulas) -> T) -> T {
    assert!(is_active(), "a symbolic number is used only during its proof");
    SESSION.with_borrow_mut(|session| work(&mut session.formulas))
}

fn with_run<T>(work: impl FnOnce(&mut Run) -> T) -> T {
    SESSION.with_borrow_mut(|session| work(session.runs.last_mut().expect("questions are asked only in `explore`")))
}

/// Runs `work` once for each way that its questions can be answered, depth first. Some ways may be impossible, since no
/// solver is asked. The error says why a run gave up, or that there are more than `max_paths`.
pub(crate) fn explore<T>(max_paths: usize, mut work: impl FnMut() -> T) -> Result<Vec<Path<T>>, String> {
    let mut paths = Vec::new();
    let mut script = Vec::new();
    while paths.len() < max_paths {
        SESSION.with_borrow_mut(|session| session.runs.push(Run { script, ..Run::default() }));
        let outcome = catch_unwind(AssertUnwindSafe(&mut work));
        let run = SESSION.with_borrow_mut(|session| session.runs.pop()).expect("the run was pushed above");
        if let Some(reason) = run.gave_up {
            return Err(reason);
        }
        let outcome = outcome.map_err(|panic| describe_panic(&*panic))?;
        let literals = run.assumed.iter().map(|&(condition, holds)| if holds { condition } else { !condition });
        paths.push(Path { condition: Formula::all(literals), outcome });

        script = run.script;
        while script.pop_if(|choice| choice.taken + 1 == choice.count).is_some() {}
        match script.last_mut() {
            Some(choice) => choice.taken += 1,
            None => return Ok(paths),
        }
    }
    Err(format!("{TOO_MANY_PATHS} {max_paths} cases"))
}

fn describe_panic(panic: &(dyn Any + Send)) -> String {
    format!("code panicked on symbolic numbers: {}", crate::error::panic_message(panic))
}

/// Ends the innermost [`explore`] with this error.
#[cold]
pub(crate) fn give_up(reason: impl Into<String>) -> ! {
    with_run(|run| _ = run.gave_up.get_or_insert(reason.into()));
    // Unlike `panic!`, this does not call the panic hook, so nothing is printed.
    resume_unwind(Box::new(GaveUp))
}

/// A number below `count`. Each gets its own run.
pub(crate) fn choose(count: usize) -> usize {
    let taken = with_run(|run| {
        if run.asked == run.script.len() {
            run.script.push(Choice { taken: 0, count });
        }
        run.asked += 1;
        (run.asked <= MAX_QUESTIONS).then(|| run.script[run.asked - 1].taken)
    });
    taken.unwrap_or_else(|| give_up("a computation asks too many questions about symbolic numbers"))
}

/// Adds a condition to the current path. The caller must see to it that the paths together still cover every case.
fn assume(condition: Formula) {
    with_run(|run| run.assumed.push((condition, true)));
}

/// Whether a condition holds. Unless the runs under way have already answered that, each answer gets its own run.
pub(crate) fn decide(condition: Formula) -> bool {
    if let Some(known) = condition.as_truth() {
        return known;
    }
    let earlier = SESSION.with_borrow(|session| {
        let mut assumed = session.runs.iter().flat_map(|run| &run.assumed);
        assumed.find(|entry| entry.0 == condition).map(|entry| entry.1)
    });
    earlier.unwrap_or_else(|| {
        let holds = choose(2) == 0;
        with_run(|run| run.assumed.push((condition, holds)));
        holds
    })
}

/// The value of a bit-vector, if it is a constant or the runs under way have given it one.
pub(crate) fn known(bits: Formula) -> Option<super::Int> {
    let given = SESSION.with_borrow(|session| {
        let mut holding = session.runs.iter().flat_map(|run| &run.assumed).filter(|entry| entry.1);
        holding.find_map(|entry| session.formulas.value_given(entry.0, bits))
    });
    bits.as_constant().or(given)
}

/// The value of a bit-vector: the one that is [`known`], or else each in turn, if there are few.
#[cold]
pub(crate) fn settle(bits: Formula) -> super::Int {
    if let Some(value) = known(bits) {
        return value;
    }
    let width = bits.width();
    if width > MAX_SETTLED_WIDTH {
        give_up("a computation reads the bits of a number, in place of using the operations of `Int` and `Float`");
    }
    settle_below(bits, 1 << width)
}

/// The value of a bit-vector that is known to be less than `bound`: each in turn.
fn settle_below(bits: Formula, bound: usize) -> super::Int {
    let value = super::Int::from_u128(bits.width(), choose(bound) as u128);
    assume(bits.equals(value.formula()));
    value
}
