//! What only a program can ask of tiling and bufferization: dynamic tile sizes, mappings, and ops of its own.

use spirula::eval::{Array, Datum, Flow, Interpreter};
use spirula::shape::Index;
use spirula::{Body, Dialect, Module, OpDef, OpId, OpKind, Rewriter};
use spirula_bufferize::{Access, Bufferizable};
use spirula_opt::{Tool, linalg, tensor};
use spirula_tensors::{Tiling, fuse_producer, tile, tile_and_fuse};
use spirula_tests::interpreted::{compile, int, parse};

const PRODUCT: &str = "
    func.func @f(%a: tensor<?x?xi32>, %size: index) -> tensor<?x?xi32> {
      %squares = linalg.mul ins(%a, %a : tensor<?x?xi32>, tensor<?x?xi32>) outs(%a : tensor<?x?xi32>) -> tensor<?x?xi32>
      %0 = linalg.matmul ins(%squares, %a : tensor<?x?xi32>, tensor<?x?xi32>) outs(%squares : tensor<?x?xi32>) -> tensor<?x?xi32>
      return %0 : tensor<?x?xi32>
    }";

fn find(body: &Body, kind: OpKind) -> OpId {
    body.walk().find(|&op| body.kind(op) == kind).unwrap()
}

/// Edits [`PRODUCT`], checks that it computes the same at several sizes, and gives its text.
fn edited(edit: impl FnOnce(&mut Rewriter, OpId, Index)) -> String {
    let (before, mut after) = (parse(PRODUCT), parse(PRODUCT));
    after.edit(|rw| {
        rw.enter(rw.isolated_ops()[0], |rw| {
            let (matmul, size) = (find(rw, linalg::MATMUL), rw.parameters()[1].into());
            edit(rw, matmul, size);
        })
    });
    after.verify().unwrap();
    for (side, size) in [(0, 1), (1, 4), (5, 1), (5, 2), (4, 2)] {
        let matrix =
            Array::tensor(&[side, side], Datum::list((0..side * side).map(|number| int(32, number)).collect()));
        let args = [matrix.unwrap().into(), int(64, size)];
        let run = |module: &Module| Interpreter::default().run(module, "f", &args).unwrap();
        assert_eq!(run(&after), run(&before), "{side} by {size}\n{after}");
    }
    after.to_string()
}

#[test]
fn tile_sizes_may_be_values() {
    edited(|rw, matmul, size| {
        let outer = tile_and_fuse(rw, matmul, &Tiling::new([size, 3.into()]).in_parallel(), |_, _| true).unwrap();
        assert_eq!((outer.loops.len(), outer.producers.len()), (1, 2));
        assert_eq!(rw.walk().filter(|&op| rw.kind(op) == linalg::MUL).count(), 2, "the untiled producer is erased");
        let inner = tile(rw, outer.op, &Tiling::new([1.into(), 0.into(), size])).unwrap();
        assert_eq!(inner.loops.len(), 2);
    });
}

#[test]
fn a_producer_is_fused_on_request() {
    let text = edited(|rw, matmul, _| {
        let mapping = rw.cx().array_attr(&[spirula::text::parse_attr(rw.cx(), "#gpu.thread<x>").unwrap()]);
        let tiled = tile(rw, matmul, &Tiling::new([2]).in_parallel().mapping(mapping)).unwrap();
        let fused = fuse_producer(rw, find(rw, tensor::EXTRACT_SLICE)).unwrap();
        assert_eq!((rw.kind(fused), rw.parent_op(fused)), (linalg::MUL, Some(tiled.loops[0])));
    });
    assert!(text.contains("mapping = [#gpu.thread<x>]"), "{text}");
}

#[test]
fn a_refusal_changes_nothing() {
    let text = edited(|rw, matmul, _| {
        let why = tile(rw, matmul, &Tiling::new([2, 2, 2]).in_parallel()).unwrap_err();
        assert_eq!(why, "loop 2 is a reduction, whose tiles cannot run in parallel");
        assert_eq!(tile(rw, matmul, &Tiling::new([2; 4])).unwrap_err(), "there are 4 tile sizes for 3 loops");
        assert_eq!(tile(rw, matmul, &Tiling::new([-2])).unwrap_err(), "loop 0 has a negative tile size");
    });
    assert_eq!(text, parse(PRODUCT).to_string());
}

/// `toy.clear` sets the first element of a tensor or a memref to zero.
fn toy() -> Dialect {
    let clear = OpDef::new("toy.clear").signature("(target: tensor | memref) -> (result: tensor?)").execute(|step| {
        let mut array = step.take_array(step.operands()[0])?;
        array.set(&[0], int(32, 0))?;
        Ok(Flow::outputs([array]))
    });
    Dialect::new("toy").ops([clear.with(Bufferizable::new(|_, _, _| Access::Update(0)))])
}

#[test]
fn an_op_of_another_dialect_is_bufferized() {
    let source = r#"
        func.func @f(%t: tensor<2xi32>) -> (tensor<2xi32>, i32, tensor<2xi32>) {
          %c0 = arith.constant 0 : index
          %0 = "toy.clear"(%t) : (tensor<2xi32>) -> tensor<2xi32>
          %first = tensor.extract %t[%c0] : tensor<2xi32>
          %1 = "toy.clear"(%t) : (tensor<2xi32>) -> tensor<2xi32>
          return %0, %first, %1 : tensor<2xi32>, i32, tensor<2xi32>
        }"#;
    let compiler =
        Tool::default().dialect(toy).compiler(["--one-shot-bufferize=bufferize-function-boundaries"]).unwrap();
    let module = compile(&compiler, source);
    let (argument, cleared) = (Array::buffer(&[2], int(32, 7)).unwrap(), Datum::list(vec![int(32, 0), int(32, 7)]));
    let results = Interpreter::default().run(&module, "f", &[argument.clone().into()]).unwrap();
    assert_eq!(results, [cleared.clone(), int(32, 7), cleared.clone()]);
    assert_eq!(argument.elements(), Ok(cleared), "the second update is in place");
    assert_eq!(module.to_string().matches("memref.copy").count(), 1);
}
