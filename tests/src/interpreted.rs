//! Runs functions before and after passes. A dialect `log` gives them an effect whose order shows in their results.

use std::sync::LazyLock;

use spirula::eval::{Datum, Flow, Halt, Interpreter, Step, Stop};
use spirula::num::{Int, Sign};
use spirula::{Dialect, Module, OpDef, Traits};
use spirula_opt::{Compiler, Tool};

/// `log.new` gives a log, `log.add` hashes integers into it, and `log.sum` reads the hash.
fn log() -> Dialect {
    let new = OpDef::new("log.new").signature("-> (log: any)").traits(Traits::ALLOCATES);
    let add = OpDef::new("log.add").signature("(log: any, values: any*)").traits(Traits::WRITES);
    let sum = OpDef::new("log.sum").signature("(log: any) -> (sum: i64)").traits(Traits::READS);
    Dialect::new("log").ops([
        new.format("attr-dict `:` type($log)")
            .execute(|step| Ok(Flow::Done(vec![Datum::Pointer(step.allocate(Int::new(64, 1).into()))]))),
        add.format("$log `,` $values attr-dict `:` type($log) `,` type($values)").execute(add_to_log),
        sum.format("$log attr-dict `:` type($log)").execute(|step| {
            let (view, op) = step.op();
            Ok(Flow::Done(vec![step.load(step.value(view.operand(op, 0)))?]))
        }),
    ])
}

fn add_to_log(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let values = step.values(view.operands(op));
    let mut sum = step.load(&values[0])?.as_int().ok_or(Stop::Unknown)?.clone();
    for value in &values[1..] {
        let value = value.as_int().ok_or(Stop::Undefined("poison is logged"))?.resize(64, Sign::Signed);
        sum = sum.wrapping_mul(&Int::new(64, 1_000_003)).wrapping_add(&value);
    }
    step.store(&values[0], sum.into()).map(|()| Flow::Done(Vec::new()))
}

/// A compiler with these flags that also knows the dialect `log`.
pub fn compiler(flags: &[&str]) -> Compiler {
    Tool::default().dialect(log).compiler(flags).unwrap()
}

/// The module in `source` after the compiler's passes.
#[track_caller]
pub fn compile(compiler: &Compiler, source: &str) -> Module {
    let module =
        compiler.read("test.mlir", source.as_bytes()).and_then(|mut module| compiler.run(&mut module).map(|()| module));
    module.unwrap_or_else(|error| panic!("{error}\nin\n{source}"))
}

/// The module in `source`, as it is.
#[track_caller]
pub fn parse(source: &str) -> Module {
    static PLAIN: LazyLock<Compiler> = LazyLock::new(|| compiler(&[]));
    compile(&PLAIN, source)
}

/// An integer of this width.
pub fn int(width: u32, value: i64) -> Datum {
    Int::new(width, value).into()
}

/// Calls `function` with each number at the width of its parameter.
pub fn call(module: &Module, function: &str, args: &[i64]) -> Result<Vec<Datum>, Halt> {
    let cx = module.cx();
    let (inputs, _) = Interpreter::function_type(module, function)?.as_function(cx).unwrap();
    let args: Vec<Datum> = args.iter().zip(inputs).map(|(&arg, ty)| int(ty.int_width(cx).unwrap_or(64), arg)).collect();
    Interpreter::default().step_limit(20_000).run(module, function, &args)
}

/// Checks that each of `after` computes what `before` does, and gives the number of inputs on which that is defined.
#[track_caller]
pub fn assert_same(before: &Module, after: &[Module], function: &str, inputs: &[Vec<i64>]) -> usize {
    let mut defined = 0;
    for args in inputs {
        let expected = match call(before, function, args) {
            Err(Halt::Undefined(_)) => continue,
            result => result.unwrap_or_else(|halt| panic!("@{function}{args:?}: {halt}\n{before}")),
        };
        defined += 1;
        for after in after {
            let found = call(after, function, args);
            let agrees =
                found.as_ref().is_ok_and(|found| found.iter().zip(&expected).all(|(new, old)| new.refines(old)));
            assert!(agrees, "@{function}{args:?} gave {expected:?} and now gives {found:?}\n{before}\n{after}");
        }
    }
    defined
}
