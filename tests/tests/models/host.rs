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
#[ignore = "needs lavapipe"]
fn a_loop_that_the_driver_would_cut_short_is_refused() {
    let tensor = |element: Element, shape: &[u64]| {
        let bytes = vec![0; (element.bytes() * shape.iter().product::<u64>()) as usize];
        Tensor { element, shape: shape.to_vec(), bytes: bytes.into() }
    };
    let (row, long) = (&[1][..], 1 << 22);
    let inputs = [(Element::F32, &[1, long][..]), (Element::F32, row), (Element::I64, row), (Element::F32, &[long])];
    let inputs = inputs.map(|(element, shape)| tensor(element, shape));
    assert_refused(&load(&source("rows", ["?"; 3])), &inputs, "the driver stops at 65535");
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
