//! What the host refuses, and how it reuses a run.

use spirula_run::{Element, Model, Program, Run, Tensor};
use spirula_tests::opt;

use crate::case::{Case, source};
use crate::vulkan::device;

fn load(text: &str) -> Model {
    spirula_run::load(device(), "test.mlir", text.as_bytes(), Default::default()).unwrap()
}

#[track_caller]
fn assert_refused(model: &Model, inputs: &[Tensor], wanted: &str) {
    let message = model.call(inputs).unwrap_err().to_string();
    assert!(message.contains(wanted), "{message}");
}

#[test]
fn a_program_that_is_cut_or_changed_anywhere_is_refused() {
    let file = opt(&["--linalg-to-vulkan", "--emit=program"], source("total", [2, 0, 3]));
    for place in 0..file.len() {
        let mut changed = file.clone();
        changed[place] ^= 4;
        assert!(Program::read(&changed).is_err() && Program::read(&file[..place]).is_err(), "byte {place}");
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn wrong_inputs_and_failed_assertions_are_named() {
    let [_, case] = Case::both("lookup", [2, 3, 0]);
    let (model, right) = (load(&case.text), case.tensors());
    let with = |number: usize, change: fn(&mut Tensor)| {
        let mut inputs = right.clone();
        change(&mut inputs[number]);
        inputs
    };
    assert_refused(&model, &right[1..], "the model takes 3 inputs, but is given 2");
    assert_refused(&model, &with(1, |ids| ids.element = Element::F64), "input 1 holds f64, but the model takes i64");
    assert_refused(
        &model,
        &with(0, |table| table.shape = vec![3, 4]),
        "has the shape [3, 4], but the model takes [4, ?]",
    );
    assert_refused(&model, &with(2, |out| out.shape = vec![3, 2]), "needs sizes to be equal");
    // The low word of this index is in range.
    assert_refused(&model, &with(1, |ids| ids.bytes.to_mut()[12] = 1), "test.mlir:9:5: assertion failed: no such row");
    case.assert_tensors(&model.call(&right).unwrap(), "after the failures");
}

#[test]
#[ignore = "needs Vulkan"]
fn one_run_takes_inputs_of_other_shapes() {
    let cases = [[2, 3, 4], [5, 1, 17], [0, 3, 4], [2, 3, 0]].map(|sizes| Case::both("dense", sizes));
    let mut run = Run::new(&load(&cases[0][1].text), &cases[0][1].tensors()).unwrap();
    for [_, case] in &cases {
        run.set_inputs(&case.tensors()).unwrap();
        case.assert_tensors(&run.outputs().unwrap(), "a reused run");
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn sizes_and_assertions_in_floats() {
    let model = load(&source("range", ["?"; 3]));
    for rows in [1, 3, 7] {
        let [_, case] = Case::both("range", [rows; 3]);
        case.assert_tensors(&model.call(&case.tensors()).unwrap(), "a range");
    }
    let empty = Tensor { element: Element::F32, shape: vec![0], bytes: Vec::new().into() };
    assert_refused(&model, &[empty], "the range is empty");
}

#[test]
#[ignore = "needs Vulkan"]
fn an_index_is_guarded_by_its_assertion_and_by_its_width() {
    let model = load(
        r#"func.func @main(%x: tensor<4xf32>, %wide: index) -> tensor<8xf32> {
             %y = tensor.generate {
             ^bb0(%i: index):
               %far = arith.constant 100000000 : index
               %four = arith.constant 4 : index
               %at = arith.muli %i, %far : index
               %exists = arith.cmpi slt, %at, %four : index
               cf.assert %exists, "too far"
               %element = tensor.extract %x[%at] : tensor<4xf32>
               tensor.yield %element : f32
             } : tensor<8xf32>
             return %y : tensor<8xf32>
           }"#,
    );
    let inputs = |wide: i64| {
        let x = Tensor { element: Element::F32, shape: vec![4], bytes: vec![0; 16].into() };
        [x, Tensor { element: Element::I64, shape: vec![], bytes: wide.to_le_bytes().to_vec().into() }]
    };
    assert_refused(&model, &inputs(0), "assertion failed: too far");
    assert_refused(&model, &inputs(1 << 40), "input 1 holds an index that does not fit 32 bits");
}

#[test]
#[ignore = "needs lavapipe"]
fn a_program_for_other_matrices_is_refused() {
    let profile = tempfile::NamedTempFile::new().unwrap();
    let mut json: serde_json::Value = serde_json::from_str(&device().profile()).unwrap();
    json["capabilities"]["device"]["properties"]["VkCooperativeMatrixPropertiesKHR"]["float16MatrixSizes"] =
        serde_json::json!([[16, 8, 16]]);
    std::fs::write(&profile, json.to_string()).unwrap();
    let target = format!("--target-profile={}", profile.path().display());
    let program = opt(&["--linalg-to-vulkan=schedule=gpu", &target, "--emit=program"], source("narrow_types", [40; 3]));
    let error = spirula_run::load(device(), "test.program", &program, Default::default()).err().unwrap();
    assert!(error.to_string().contains("needs cooperative matrices of [16, 8, 16]"), "{error}");
}
