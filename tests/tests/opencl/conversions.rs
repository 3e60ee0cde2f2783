//! Every `convert_*` function between the types that PoCL has, on Vulkan and on PoCL.

use std::fmt::Write;

use spirula_tests::tool;

use super::host::{Argument, Program, bytes, random};

/// Each type, with its size.
#[rustfmt::skip]
const TYPES: [(&str, usize); 10] = [
    ("char", 1), ("uchar", 1), ("short", 2), ("ushort", 2), ("int", 4), ("uint", 4), ("long", 8), ("ulong", 8),
    ("float", 4), ("double", 8),
];
const LANES: [usize; 6] = [1, 2, 3, 4, 8, 16];
const ROUNDINGS: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];
/// Each converts the operands from its own id on.
const WORK_ITEMS: usize = 256;
const OPERANDS: usize = WORK_ITEMS + 16;

fn is_float(ty: &str) -> bool {
    matches!(ty, "float" | "double")
}

fn suffix(lanes: usize) -> String {
    if lanes == 1 { String::new() } else { lanes.to_string() }
}

/// Numbers near powers of two, where conversions overflow and ties lie, and then random ones of any magnitude.
fn wide_numbers() -> Vec<f64> {
    let powers = [0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64].map(|exponent| 2_f64.powi(exponent));
    let near = powers.iter().flat_map(|power| [-1.5, -1.0, -0.5, 0.0, 0.5, 1.0].map(|step| power + step));
    let mut numbers: Vec<f64> = near.flat_map(|number| [number, -number]).collect();
    numbers.extend([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e300, -1e300]);
    numbers.extend(random(1, OPERANDS - numbers.len(), |rng| (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-3..70))));
    numbers
}

/// Operands of any value, and operands that every signed integer type holds.
fn operands(ty: &str, size: usize) -> [Vec<u8>; 2] {
    let small = random(2, OPERANDS, |rng| f64::from(rng.i32(-500..500)) / 4.0);
    [wide_numbers(), small].map(|numbers| match ty {
        "double" => bytes(&numbers),
        "float" => bytes(&Vec::from_iter(numbers.iter().map(|&number| number as f32))),
        _ => {
            // A double has too few bits to be a hard case for the rounding of a `long`.
            let noise = |index: usize| if index > 140 { index as i128 % 7 } else { index as i128 / 2 % 3 - 1 };
            let integers =
                numbers.iter().enumerate().map(|(index, &number)| (number as i128).wrapping_add(noise(index)));
            integers.flat_map(|integer| integer.to_le_bytes().into_iter().take(size)).collect()
        }
    })
}

/// The names of the conversions to one type, each with its number of lanes.
fn forms(to: &str, all_lanes: &[usize]) -> Vec<(String, usize)> {
    let saturations = if is_float(to) { &[""][..] } else { &["", "_sat"] };
    let modes = saturations.iter().flat_map(|saturation| ROUNDINGS.map(|rounding| format!("{saturation}{rounding}")));
    let with_lanes = |mode| all_lanes.iter().map(move |&lanes| (format!("convert_{to}{}{mode}", suffix(lanes)), lanes));
    modes.flat_map(with_lanes).collect()
}

/// A kernel with a buffer for each type of result, in which each work-item has 16 elements for each form.
fn kernel(from: &str, all_lanes: &[usize]) -> String {
    let outputs: String = TYPES.iter().map(|(to, _)| format!(", global {to} *restrict {to}_out")).collect();
    let mut body = String::from("size_t i = get_global_id(0);\n");
    for (name, lanes) in ["any", "small"].iter().flat_map(|name| all_lanes.iter().map(move |&lanes| (name, lanes))) {
        let loaded = if lanes == 1 { format!("{name}[i]") } else { format!("vload{lanes}(0, {name} + i)") };
        _ = writeln!(body, "{from}{} {name}{lanes} = {loaded};", suffix(lanes));
    }
    for (to, _) in TYPES {
        let forms = forms(to, all_lanes);
        for (index, (name, lanes)) in forms.iter().enumerate() {
            // Without saturation, what a float out of range gives is the implementation's choice.
            let must_fit = is_float(from) && !is_float(to) && !name.contains("_sat");
            let operand = match must_fit {
                true if to.starts_with('u') => format!("fabs(small{lanes})"),
                true => format!("small{lanes}"),
                false => format!("any{lanes}"),
            };
            let place = format!("{to}_out + (i * {} + {index}) * 16", forms.len());
            _ = match lanes {
                1 => writeln!(body, "*({place}) = {name}({operand});"),
                _ => writeln!(body, "vstore{lanes}({name}({operand}), 0, {place});"),
            };
        }
    }
    format!("kernel void k(global const {from} *any, global const {from} *small{outputs}) {{\n{body}}}")
}

fn on_pocl(source: &str, buffers: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let files = Vec::from_iter((0..buffers.len()).map(|index| format!("{}/{index}", folder.path().display())));
    files.iter().zip(buffers).for_each(|(file, data)| std::fs::write(file, data).unwrap());
    let work_items = WORK_ITEMS.to_string();
    let mut args = vec![concat!(env!("CARGO_MANIFEST_DIR"), "/tests/opencl/pocl.py"), "k", &work_items];
    args.extend(files.iter().map(String::as_str));
    tool("python3", &args, source).unwrap_or_else(|said| panic!("{said}"));
    files.iter().map(|file| std::fs::read(file).unwrap()).collect()
}

fn is_nan(ty: &str, bytes: &[u8]) -> bool {
    match ty {
        "float" => f32::from_le_bytes(bytes.try_into().unwrap()).is_nan(),
        "double" => f64::from_le_bytes(bytes.try_into().unwrap()).is_nan(),
        _ => false,
    }
}

/// The first difference of each form that converts from one type.
fn differences((from, from_size): (&str, usize), all_lanes: &[usize]) -> Vec<String> {
    let source = kernel(from, all_lanes);
    let mut buffers = operands(from, from_size).to_vec();
    buffers.extend(TYPES.map(|(to, size)| vec![0; WORK_ITEMS * forms(to, all_lanes).len() * 16 * size]));
    let arguments = Vec::from_iter(buffers.iter().cloned().map(Argument::Buffer));
    let ours = Program::of_source(&source, &["-cl-std=CL1.2"], "").run("k", &arguments, WORK_ITEMS as u32 / 8, 8);
    let theirs = on_pocl(&source, &buffers);

    let mut found = Vec::new();
    for (ordinal, (to, size)) in (2..).zip(TYPES) {
        let (ours, theirs, forms) = (ours.read::<u8>(ordinal), &theirs[ordinal], forms(to, all_lanes));
        for (index, (name, lanes)) in forms.iter().enumerate() {
            let difference = |(item, lane): (usize, usize)| {
                let at = ((item * forms.len() + index) * 16 + lane) * size;
                let (ours, theirs) = (&ours[at..][..size], &theirs[at..][..size]);
                let agree = ours == theirs || is_nan(to, ours) && is_nan(to, theirs);
                let operand = &buffers[0][(item + lane) * from_size..][..from_size];
                (!agree).then(|| format!("{name} of the {from} {operand:02x?}: {ours:02x?}, not {theirs:02x?}"))
            };
            found.extend(
                (0..WORK_ITEMS).flat_map(|item| (0..*lanes).map(move |lane| (item, lane))).find_map(difference),
            );
        }
    }
    found
}

#[test]
#[ignore = "needs clang, spirv-val, Vulkan and PoCL"]
fn every_form_agrees_with_pocl() {
    let found: Vec<String> = TYPES.into_iter().flat_map(|from| differences(from, &LANES)).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
#[ignore = "needs clang, spirv-val, Vulkan and PoCL"]
fn a_sample_agrees_with_pocl() {
    let sample = [(TYPES[0], 3), (TYPES[7], 1), (TYPES[8], 2)];
    let found: Vec<String> = sample.into_iter().flat_map(|(from, lanes)| differences(from, &[lanes])).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}
