//! Runs a function, so that a pass can be tested by what its output computes.

use super::machine::{Machine, State, halt};
use super::{Array, DEFAULT_INDEX_WIDTH, Datum, Stop};
use crate::{Context, DYNAMIC, Error, Module, Name, OpId, Traits, Type, TypeKind, View};

const DEFAULT_STEP_LIMIT: u64 = 100_000_000;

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

/// Runs the functions of a verified module: by default for at most a hundred million ops, with an `index` of 64 bits.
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
    ///
    /// A tensor whose type leaves sizes open is a [`Datum::Array`]. For a memref, pass a [buffer](Array::buffer) to see
    /// what the function writes to it, or pass what a tensor would take. A memref among the results is given as a tensor.
    pub fn run(&self, module: &Module, function: &str, args: &[Datum]) -> Result<Vec<Datum>, Halt> {
        self.run_printing(module, function, args).map(|(results, _)| results)
    }

    /// Like [`run`](Self::run), but also gives the text that the function's ops print.
    pub fn run_printing(&self, module: &Module, function: &str, args: &[Datum]) -> Result<(Vec<Datum>, String), Halt> {
        let module = crate::dialect_file::expanded(module).map_err(Halt::Unsupported)?;
        with_function(&module, function, &mut |table, op| {
            let args = self.fitted(table, op, args)?;
            let state = &mut State::new(self.step_limit, Some(self.index_width));
            let results = Machine { table: &table, state }.call(op, args)?;
            let (_, types) = type_of(table, op)?.as_function(table.cx()).unwrap_or_default();
            let settle = |(result, &ty)| settled(table.cx(), result, ty).map_err(|stop| halt(table, op, stop));
            let results = results.into_iter().zip(types).map(settle).collect::<Result<_, _>>()?;
            Ok((results, std::mem::take(&mut state.printed)))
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
            let wrong = || refuse(format!("needs a value of type '{}' as argument #{index}", cx.display(ty)));
            self.fitted_argument(cx, arg, ty).ok_or_else(wrong)
        };
        args.iter().zip(inputs).enumerate().map(fit).collect()
    }

    fn fitted_argument(&self, cx: &Context, arg: &Datum, ty: Type) -> Option<Datum> {
        let is_index = ty.element(cx) == Type::INDEX;
        let resized = |datum: Datum| if is_index { datum.resize_ints(self.index_width) } else { datum };
        let (elements, sizes) = match arg {
            Datum::Array(array) => (array.elements().ok()?, Some(array.sizes())),
            other => (other.clone(), ty.shape(cx)),
        };
        let elements = resized(elements);
        let fits = Datum::zero(cx, ty).map(resized).is_none_or(|zero| match &elements {
            Datum::List(list) => sizes.is_some() && list.iter().all(|element| is_like(element, &zero)),
            scalar => is_like(scalar, &zero),
        });
        if !fits {
            return None;
        }
        match (ty.kind(cx), arg) {
            (TypeKind::MemRef { .. }, Datum::Array(array)) if array.is_buffer() => Some(arg.clone()),
            (TypeKind::MemRef { .. }, Datum::Poison) if sizes.is_none_or(|sizes| sizes.contains(&DYNAMIC)) => {
                Some(Datum::Poison)
            }
            (TypeKind::MemRef { .. }, _) => {
                Array::tensor(sizes?, elements).ok()?.to_buffer(cx, ty).ok().map(Datum::from)
            }
            (TypeKind::Tensor { .. } | TypeKind::Vector { .. }, Datum::Array(_) | Datum::List(_)) => {
                Array::tensor(sizes?, elements).ok().map(Datum::from)
            }
            (_, Datum::Array(_)) => None,
            _ => Some(elements),
        }
    }
}

/// A result in the one form that equal values have.
fn settled(cx: &Context, result: Datum, ty: Type) -> Result<Datum, Stop> {
    let Datum::Array(array) = &result else { return Ok(result.collapsed()) };
    let elements = array.elements()?.collapsed();
    let is_static = ty.shape(cx).is_some_and(|shape| !shape.contains(&DYNAMIC));
    if is_static { Ok(elements) } else { Array::tensor(array.sizes(), elements).map(Datum::from) }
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
