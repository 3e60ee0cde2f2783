//! Defines a dialect of matrices and rules for it, and simplifies a function. Run it with `cargo run --example matrix`.

use spirula::rules::RuleSet;
use spirula::{Context, Dialect, ParametricDef, Pipeline, Result, Traits, text};

spirula::ops! {
    fn definitions;
    /// Mirrors a matrix in its diagonal.
    TRANSPOSE = "mat.transpose": signature("(input: T) -> (result: T) where T: !mat.square")
        .format("$input attr-dict `:` type($result)")
        .traits(Traits::PURE);
    /// The product of two matrices.
    MUL = "mat.mul": signature("(lhs: T, rhs: T) -> (result: T) where T: !mat.square")
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
        .traits(Traits::PURE);
}

const RULES: &str = "
    rule transpose_twice: mat.transpose(mat.transpose(a)) => a;

    /// One transpose in place of two.
    rule transposed_factors: mat.mul(mat.transpose(a), mat.transpose(b)) => mat.transpose(mat.mul(b, a));

    rule transpose_scalar: mat.transpose(a : mat.square<1, _>) => a;
";

const INPUT: &str = "
    !m = !mat.square<4 x f32>
    func.func @f(%a: !m, %b: !m) -> !m {
      %at = mat.transpose %a : !m
      %bt = mat.transpose %b : !m
      %product = mat.mul %at, %bt : !m
      %result = mat.transpose %product : !m
      return %result : !m
    }
";

fn simplify(input: &str) -> Result<String> {
    let square = ParametricDef::new("mat.square").template("<$int x $type>");
    let cx = Context::new([Dialect::new("mat").ops(definitions()).types([square]), spirula_opt::func::dialect()]);

    let mut rules = RuleSet::new(&cx);
    rules.load("mat.rules", RULES)?;

    let mut module = text::parse(&cx, input, "input.mlir", &Default::default())?;
    Pipeline::new([rules.greedy_pass("simplify")]).run(&mut module)?;
    Ok(module.to_string())
}

fn main() -> Result<()> {
    simplify(INPUT).map(|output| print!("{output}"))
}

#[test]
fn one_product_is_left() -> Result<()> {
    let output = simplify(INPUT)?;
    assert!(output.contains("%0 = mat.mul %arg1, %arg0 : !mat.square<4 x f32>\n    return %0"), "{output}");
    assert!(!output.contains("transpose"), "{output}");
    Ok(())
}
