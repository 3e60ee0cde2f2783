//! `--spirv-legalize-types` keeps what a function of odd integers computes.

use spirula::eval::{Datum, Interpreter};
use spirula::num::Int;
use spirula_opt::Compiler;

const BINARY: &str = "IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseAnd BitwiseOr BitwiseXor GL.SMin GL.UMax CL.s_hadd CL.u_rhadd CL.s_abs_diff";
const UNARY: &str = "SNegate Not BitCount BitReverse GL.SAbs GL.SSign GL.FindILsb CL.clz CL.ctz";
const SHIFTS: &str = "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic";
const COMPARISONS: &str = "IEqual ULessThan SLessThan SGreaterThanEqual";

/// Each way to get `%r` from `%a` and `%b`, all of type `T`.
fn bodies(width: u32) -> Vec<String> {
    let each = |ops: &str, rest: &str| Vec::from_iter(ops.split(' ').map(|op| format!("%x = spirv.{op} {rest}")));
    let halves = if width.is_multiple_of(3) { format!("vector<3xi{}>", width / 3) } else { format!("si{width}") };
    let computed = [each(BINARY, "%a, %b : T"), each(UNARY, "%a : T"), each(SHIFTS, "%a, %small : T, T")].concat();
    let others = [
        "%f = spirv.ConvertSToF %a : T to f64\n %r = spirv.ConvertFToS %f : f64 to T".into(),
        "%n = spirv.SConvert %a : T to i2\n %r = spirv.SConvert %n : i2 to T".into(),
        "%n = spirv.UConvert %a : T to i2\n %r = spirv.UConvert %n : i2 to T".into(),
        "%r = spirv.BitFieldSExtract %a, %one, %one : T, T, T".into(),
        "%p = spirv.Variable : !spirv.ptr<T, Function>\n spirv.Store \"Function\" %p, %a : T\n %r = spirv.Load \"Function\" %p : T".into(),
        "spirv.Switch %a : T, [default: ^end(%b : T), -1: ^end(%one : T)]\n ^end(%r: T):".into(),
        format!("%v = spirv.Bitcast %a : T to {halves}\n %w = spirv.IAdd %v, %v : {halves}\n %r = spirv.Bitcast %w : {halves} to T"),
    ];
    // A logical shift brings down any stray high bit.
    let shifted = computed.iter().map(|x| format!("{x}\n %r = spirv.ShiftRightLogical %x, %one : T, T"));
    let selected =
        each(COMPARISONS, "%a, %b : T").into_iter().map(|x| format!("{x}\n %r = spirv.Select %x, %a, %one : i1, T"));
    shifted.chain(selected).chain(others).collect()
}

fn source(width: u32) -> String {
    let function = |(index, body)| {
        format!(
            "spirv.func @f{index}(%wide_a: i64, %wide_b: i64) -> i64 \"None\" {{
               %a = spirv.UConvert %wide_a : i64 to T
               %b = spirv.SConvert %wide_b : i64 to T
               %one = spirv.Constant 1 : T
               %small = spirv.BitwiseAnd %b, %one : T
               {body}
               %result = spirv.SConvert %r : T to i64
               spirv.ReturnValue %result : i64
             }}\n"
        )
    };
    let functions: String = bodies(width).into_iter().enumerate().map(function).collect();
    let ty = format!("i{width}");
    format!("spirv.module Physical64 OpenCL {{\n{functions}}}")
        .replace(" T", &format!(" {ty}"))
        .replace("<T", &format!("<{ty}"))
}

#[test]
fn widening_keeps_every_result() {
    let compiler = Compiler::new(["--spirv-legalize-types", "--spirv-update-vce"]).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for width in [5, 7, 12, 24, 31, 33, 48] {
        let before = compiler.read("odd.mlir", source(width).as_bytes()).unwrap();
        before.verify().unwrap();
        let mut after = before.clone();
        compiler.run(&mut after).unwrap();
        spirula_opt::spirv::write(&after).expect("no odd integer is left");
        for (index, body) in bodies(width).iter().enumerate() {
            let mut compared = 0;
            for _ in 0..24 {
                let numbers = [0, 1, -1, 1 << (width - 1), random.i64(..), random.i64(..), random.i64(-9..9)];
                let args = [(); 2].map(|()| Datum::Int(Int::new(64, numbers[random.usize(..numbers.len())])));
                let run = |module| Interpreter::default().run(module, &format!("f{index}"), &args);
                if let Ok(wanted) = run(&before) {
                    assert!(run(&after).unwrap()[0].refines(&wanted[0]), "i{width}, {args:?}:\n{body}");
                    compared += 1;
                }
            }
            assert!(compared > 8, "i{width}:\n{body}");
        }
    }
}
