//! A small OpenCL host: compiles with clang and `--opencl-to-vulkan`, and binds arguments as `--emit=layout` says.

use serde_json::Value as Json;
use spirula_tests::{clang, opt, spirv_val};
use spirula_vulkan::{Addressing, Dispatch, Image, Outputs, Sampler, Scalar};

/// How clang is asked to compile each kernel that is run at every level.
pub(super) const LEVELS: [&[&str]; 4] = [&["-O0"], &["-O2"], &["-O3"], &["-O2", "--target=spirv64"]];

#[derive(Clone)]
pub(super) enum Argument {
    Buffer(Vec<u8>),
    /// A buffer argument that is null.
    Null,
    /// The buffer of the earlier argument with this ordinal, once more.
    Same(usize),
    Value(Vec<u8>),
    /// So many bytes of local memory.
    Local(u64),
    Image(Image),
    Sampler(Sampler),
}

pub(super) fn bytes<T: Scalar>(data: &[T]) -> Vec<u8> {
    let mut bytes = Vec::new();
    data.iter().for_each(|scalar| scalar.write(&mut bytes));
    bytes
}

pub(super) fn buffer<T: Scalar>(data: &[T]) -> Argument {
    Argument::Buffer(bytes(data))
}

pub(super) fn value<T: Scalar>(scalar: T) -> Argument {
    Argument::Value(bytes(&[scalar]))
}

/// `count` numbers that are the same in every run.
pub(super) fn random<T>(seed: u64, count: usize, mut make: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| make(&mut rng)).collect()
}

pub(super) fn floats(seed: u64, count: usize) -> Vec<f32> {
    random(seed, count, |rng| rng.f32() * 2.0 - 1.0)
}

#[track_caller]
pub(super) fn assert_close(actual: &[f32], expected: &[f32]) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).abs() <= 2e-5 * expected.abs().max(1.0), "at {index}: {actual}, not {expected}");
    }
}

pub(super) struct Program {
    pub binary: Vec<u8>,
    pub layout: Json,
    pub global_offset: [u32; 3],
}

/// What a kernel's arguments hold after it has run.
pub(super) struct Results(Outputs, Vec<Json>);

impl Results {
    pub(super) fn read<T: Scalar>(&self, ordinal: usize) -> Vec<T> {
        self.0.read(number(&self.1[ordinal]["binding"]))
    }
}

pub(super) fn number(json: &Json) -> u32 {
    json.as_u64().expect("a number") as u32
}

/// Runs `test` on the program as the tool compiles it from its source in OpenCL C 3.0, optimized and not.
pub(super) fn from_source(source: &str, test: impl Fn(&Program)) {
    for flags in [&["-cl-std=CL3.0"][..], &["-cl-std=CL3.0", "-cl-opt-disable"]] {
        println!("{}", flags.join(" "));
        test(&Program::of_source(source, flags, ""));
    }
}

/// Runs `test` on the program from its source, and from what clang alone writes at each of [`LEVELS`].
pub(super) fn at_every_level(source: &str, test: impl Fn(&Program)) {
    test(&Program::of_source(source, &["-cl-std=CL1.2"], ""));
    for level in LEVELS {
        println!("clang {}", level.join(" "));
        test(&Program::new(source, level, ""));
    }
}

impl Program {
    pub(super) fn new(source: &str, clang_flags: &[&str], options: &str) -> Self {
        Self::load(opt(&[&format!("--opencl-to-vulkan={options}"), "--emit=spirv"], clang(source, clang_flags)))
    }

    pub(super) fn of_source(source: &str, flags: &[&str], options: &str) -> Self {
        Self::load(opt(&[flags, &[&format!("--opencl-to-vulkan={options}"), "--emit=spirv"]].concat(), source))
    }

    pub(super) fn load(binary: Vec<u8>) -> Self {
        spirv_val(&binary, "vulkan1.3").unwrap_or_else(|said| panic!("{said}"));
        let layout = serde_json::from_slice(&opt(&["--emit=layout"], &binary)).unwrap();
        Program { binary, layout, global_offset: [0; 3] }
    }

    pub(super) fn kernel(&self, name: &str) -> &Json {
        self.layout["kernels"]
            .as_array()
            .unwrap()
            .iter()
            .find(|kernel| kernel["name"] == name)
            .expect("a kernel of that name")
    }

    /// Runs a kernel in one dimension.
    pub(super) fn run(&self, name: &str, arguments: &[Argument], groups: u32, group_size: u32) -> Results {
        self.run_3d(name, arguments, [groups, 1, 1], [group_size, 1, 1])
    }

    pub(super) fn run_3d(&self, name: &str, arguments: &[Argument], groups: [u32; 3], group_size: [u32; 3]) -> Results {
        let kernel = self.kernel(name);
        let places = kernel["arguments"].as_array().unwrap();
        assert_eq!(places.len(), arguments.len());
        let mut dispatch = Dispatch::new(&self.binary).entry(name).groups(groups);
        let (mut pushed, mut block, mut block_place) = (Vec::new(), Vec::new(), None);
        for (place, argument) in places.iter().zip(arguments) {
            dispatch = match (place["kind"].as_str().unwrap(), argument.clone()) {
                ("storage_buffer", Argument::Buffer(data)) => dispatch.storage(number(&place["binding"]), &data),
                ("storage_buffer", Argument::Null) => dispatch
                    .storage(number(&place["binding"]), &[-1; 4])
                    .specialize(number(&place["memory_spec_id"]), 0),
                ("storage_buffer", Argument::Same(earlier)) => {
                    let binding = number(&places[earlier]["binding"]);
                    dispatch
                        .alias(number(&place["binding"]), binding)
                        .specialize(number(&place["memory_spec_id"]), binding + 1)
                }
                ("sampled_image", Argument::Image(image)) => dispatch.sampled_image(number(&place["binding"]), image),
                ("storage_image", Argument::Image(image)) => dispatch.storage_image(number(&place["binding"]), image),
                ("sampler", Argument::Sampler(sampler)) => dispatch.sampler(number(&place["binding"]), sampler),
                ("local", Argument::Local(size)) => {
                    dispatch.specialize(number(&place["spec_id"]), size as u32 / number(&place["element_size"]))
                }
                (kind, Argument::Value(data)) => {
                    put(if kind == "push_constant" { &mut pushed } else { &mut block }, place, &data);
                    block_place = block_place.or((kind != "push_constant").then_some(place));
                    dispatch
                }
                (kind, _) => panic!("the wrong argument for a {kind}"),
            };
        }
        dispatch = match block_place {
            Some(place) if place["kind"] == "value_in_uniform_buffer" => {
                dispatch.uniform(number(&place["binding"]), &block)
            }
            Some(place) => dispatch.storage(number(&place["binding"]), &block),
            None => dispatch,
        };
        if let Some(place) = kernel.get("global_offset_push_constant") {
            put(&mut pushed, place, &bytes(&self.global_offset));
        }
        for (key, values) in [("workgroup_size_spec_ids", group_size), ("global_offset_spec_ids", self.global_offset)] {
            dispatch = list(&kernel[key])
                .zip(values)
                .fold(dispatch, |dispatch, (id, value)| dispatch.specialize(number(id), value));
        }
        if let Some(id) = kernel.get("work_dim_spec_id") {
            let dimensions =
                (0..3).rfind(|&axis| groups[axis] * group_size[axis] > 1).map_or(1, |axis| axis as u32 + 1);
            dispatch = dispatch.specialize(number(id), dimensions);
        }
        Results(bind_module_data(dispatch.push_constants(&pushed), kernel).run().unwrap(), places.clone())
    }
}

fn list(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

pub(super) fn put(block: &mut Vec<u8>, place: &Json, data: &[u8]) {
    assert_eq!(number(&place["size"]) as usize, data.len(), "the size of {place}");
    let offset = number(&place["offset"]) as usize;
    block.resize(block.len().max((offset + data.len()).next_multiple_of(4)), 0);
    block[offset..][..data.len()].copy_from_slice(data);
}

fn bind_module_data<'a>(mut dispatch: Dispatch<'a>, kernel: &Json) -> Dispatch<'a> {
    for literal in list(&kernel["literal_samplers"]) {
        let mask = number(&literal["mask"]);
        let addressing = match mask & 0xe {
            4 => Addressing::ClampToBorder,
            6 => Addressing::Repeat,
            8 => Addressing::MirroredRepeat,
            _ => Addressing::ClampToEdge,
        };
        let sampler = Sampler { linear: mask & 0x20 != 0, unnormalized: mask & 1 == 0, addressing };
        dispatch = dispatch.set(number(&literal["set"])).sampler(number(&literal["binding"]), sampler);
    }
    for data in list(&kernel["constant_data"]) {
        let hex = data["hex"].as_str().unwrap();
        let bytes: Vec<u8> =
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
        dispatch = dispatch.set(number(&data["set"])).storage(number(&data["binding"]), &bytes);
    }
    dispatch
}
