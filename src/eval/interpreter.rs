//! Runs a function, so that a pass can be tested by what its output computes.

use super::machine::Machine;
use super::{DEFAULT_INDEX_WIDTH, Datum};
use crate::{Error, Module, Name, OpId, Traits, Type, View};

const DEFAULT_STEP_LIMIT: u64 = 10_000_000;

/// Why a run gave no results.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// The program has undefined behaviour on these arguments, so a pass may have made it do anything.
    #[error(transparent)]
    Undefined(Error),
    /// The program stopped itself, as a failed assertion does.
    #[error(transparent)]
    Aborted(Error),
    /// The program took more steps than the limit, or nested its calls more than 100,000 deep.
    #[error(transparent)]
    Limit(Error),
    /// There is no such function, the arguments do not fit it, or it reached an op that cannot be run.
    #[error(transparent)]
    Unsupported(Error),
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Error {
        match halt {
            Halt::Undefined(error) | Halt::Aborted(error) => error,
            Halt::Limit(error) => error.classify(crate::ErrorKind::Limit),
            Halt::Unsupported(error) => error.classify(crate::ErrorKind::Unsupported),
        }
    }
}

/// Runs the functions of a verified module: by default for at most ten million ops, with an `index` of 64 bits.
///
/// It knows no dialect. An op runs by its [`execute`](crate::OpDef::execute) hook, its
/// [`evaluate`](crate::OpDef::evaluate) hook, its [meaning](crate::Rewriter::expand_meanings), or its
/// [`interfaces`](crate::interfaces) for calls and control flow.
#[derive(Clone, Copy, Debug)]
pub struct Interpreter {
    pub(super) step_limit: u64,
    pub(super) index_width: u32,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self { step_limit: DEFAULT_STEP_LIMIT, index_width: DEFAULT_INDEX_WIDTH }
    }
}

impl Interpreter {
    /// Sets how many ops one run may execute.
    pub fn step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Sets the width of `index`.
    pub fn index_width(self, index_width: u32) -> Self {
        Self { index_width, ..self }
    }

    /// The `function_type` of the function that [`run`](Self::run) would run.
    pub fn function_type(module: &Module, function: &str) -> Result<Type, Halt> {
        with_function(module, function, &mut |table, op| type_of(table, op))
    }

    /// The results of a function. Its name is looked up in the module, and then in the symbol tables inside that.
    pub fn run(&self, module: &Module, function: &str, args: &[Datum]) -> Result<Vec<Datum>, Halt> {
        let module = crate::dialect_file::expanded(module).map_err(Halt::Unsupported)?;
        with_function(&module, function, &mut |table, op| {
            let args = self.fitted(table, op, args)?;
            Machine::new(self, &table).run(op, args)
        })
    }

    /// The arguments, with each `index` at this interpreter's width.
    fn fitted(&self, table: View, function: OpId, args: &[Datum]) -> Result<Vec<Datum>, Halt> {
        let cx = table.cx();
        let refuse = |why: String| Halt::Unsupported(table.error(function, why));
        let (inputs, _) = type_of(table, function)?.as_function(cx).unwrap_or_default();
        if inputs.len() != args.len() {
            return Err(refuse(format!("takes {} arguments, but is given {}", inputs.len(), args.len())));
        }
        let fit = |(index, (arg, &ty)): (usize, (&Datum, &Type))| {
            let is_index = ty.element(cx) == Type::INDEX;
            let arg = if is_index { arg.resize_ints(self.index_width) } else { arg.clone() };
            let zero = Datum::zero(cx, ty).map(|zero| if is_index { zero.resize_ints(self.index_width) } else { zero });
            let lanes = ty.shape(cx).map(|shape| shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size)));
            let fits = zero.is_none_or(|zero| match &arg {
                Datum::List(list) => lanes == Some(Some(list.len() as i64)) && list.iter().all(|x| is_like(x, &zero)),
                scalar => is_like(scalar, &zero),
            });
            let wrong = || refuse(format!("needs a value of type '{}' as argument #{index}", cx.display(ty)));
            if fits { Ok(arg) } else { Err(wrong()) }
        };
        args.iter().zip(inputs).enumerate().map(fit).collect()
    }
}

fn is_like(scalar: &Datum, model: &Datum) -> bool {
    match (scalar, model) {
        (Datum::Int(a), Datum::Int(b)) => a.width() == b.width(),
        (Datum::Float(a), Datum::Float(b)) => a.kind() == b.kind(),
        _ => *scalar == Datum::Poison,
    }
}

fn type_of(table: View, function: OpId) -> Result<Type, Halt> {
    let ty = table.attr(function, "function_type").and_then(|attr| attr.as_type(table.cx()));
    ty.ok_or_else(|| Halt::Unsupported(table.error(function, "has no 'function_type'")))
}

type Action<'a, T> = &'a mut dyn FnMut(View, OpId) -> Result<T, Halt>;

fn with_function<T>(module: &Module, name: &str, action: Action<T>) -> Result<T, Halt> {
    let (outer, op) = module.op();
    let name = name.strip_prefix('@').unwrap_or(name);
    let found = outer.enter(op).and_then(|table| search(table, module.cx().name(name), action));
    found.unwrap_or_else(|| Err(Halt::Unsupported(Error::new(format_args!("there is no function called `{name}`")))))
}

/// Recurses as deep as symbol tables nest, which the readers limit.
fn search<T>(table: View, name: Name, action: Action<T>) -> Option<Result<T, Halt>> {
    if let Some(op) = table.symbol(name).filter(|&op| table.has(op, Traits::FUNCTION)) {
        return Some(action(table, op));
    }
    let mut inner = table.isolated_ops().into_iter().filter(|&op| table.has(op, Traits::SYMBOL_TABLE));
    inner.find_map(|op| search(table.enter(op)?, name, action))
}
