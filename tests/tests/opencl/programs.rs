//! Kernels in the manner of real ones, at each optimization level, against the same computation in Rust.

use super::host::{Argument, assert_close, at_every_level, buffer, bytes, floats, from_source, random, value};

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn bitonic_sort() {
    let pairs: Vec<[u32; 2]> =
        floats(1, 64).iter().zip(0..).map(|(key, id)| [key.to_bits(), id | (id * 3) << 16]).collect();
    let mut sorted = pairs.clone();
    sorted.chunks_mut(32).for_each(|run| run.sort_by(|a, b| f32::from_bits(a[0]).total_cmp(&f32::from_bits(b[0]))));
    at_every_level(include_str!("kernels/bitonic_sort.cl"), |program| {
        let results = program.run("bitonic_sort", &[buffer(&pairs.concat()), Argument::Local(32 * 8)], 2, 32);
        assert_eq!(results.read::<u32>(0), sorted.concat());
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn merge_sort() {
    at_every_level(include_str!("kernels/merge_sort.cl"), |program| {
        for length in [13, 21] {
            let mut data = random(2, 8 * length, |rng| rng.i32(-50..50));
            let results = program.run("merge_sort", &[buffer(&data), buffer(&data), value(length as i32)], 1, 8);
            data.chunks_mut(length).for_each(<[i32]>::sort_unstable);
            assert_eq!(results.read::<i32>(0), data);
        }
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn heat() {
    let start = floats(3, 64);
    let step = |grid: Vec<f32>, _| {
        let at = |x: usize, y: usize| grid[y % 8 * 8 + x % 8];
        let cell =
            |(x, y)| at(x, y) + 0.2 * (at(x, y + 7) + at(x, y + 1) + at(x + 7, y) + at(x + 1, y) - 4.0 * at(x, y));
        (0..64).map(|index| cell((index % 8, index / 8))).collect()
    };
    let expected = (0..5).fold(start.clone(), step);
    from_source(include_str!("kernels/heat.cl"), |program| {
        assert_close(&program.run("heat", &[buffer(&start), value(0.2_f32), value(5)], 1, 1).read(0), &expected);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn image_filters() {
    let (image, size) = (random(4, 8 * 6 * 4, |rng| rng.u8(..)), Argument::Value(bytes(&[8, 6])));
    let window = |pixel: i32, channel: i32| {
        let at = |k: i32| (pixel / 8 + k / 3 - 1).clamp(0, 5) * 8 + (pixel % 8 + k % 3 - 1).clamp(0, 7);
        std::array::from_fn::<i32, 9, _>(|k| image[(at(k as i32) * 4 + channel) as usize].into())
    };
    let edge = |w: [i32; 9]| {
        let (across, down) =
            (w[2] + 2 * w[5] + w[8] - w[0] - 2 * w[3] - w[6], w[6] + 2 * w[7] + w[8] - w[0] - 2 * w[1] - w[2]);
        ((across.abs() + down.abs()) / 4).min(255) as u8
    };
    let edges: Vec<u8> = (0..48 * 4).map(|index| edge(window(index / 4, index % 4))).collect();
    let medians: Vec<u8> = (0..48).map(|pixel| *window(pixel, 0).select_nth_unstable(4).1 as u8).collect();
    at_every_level(include_str!("kernels/filters.cl"), |program| {
        for (name, expected) in [("sobel", &edges), ("median", &medians)] {
            let arguments = [buffer(&image), buffer(&vec![0_u8; expected.len()]), size.clone()];
            assert_eq!(&program.run_3d(name, &arguments, [2, 2, 1], [4, 3, 1]).read::<u8>(1), expected, "{name}");
        }
    });
}

/// The lines as one text, and where each starts.
fn joined(lines: &[&str]) -> (Argument, Vec<u32>) {
    let starts = (0..=lines.len()).map(|line| lines[..line].concat().len() as u32).collect();
    (buffer(lines.concat().as_bytes()), starts)
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn calculator() {
    let (text, starts) = joined(&["1 + x", "2+3*4", "(2 + 3) * (4 - 9)", "(1-8)%3", "123456789012/(0-7)", "((7))-1-1"]);
    at_every_level(include_str!("kernels/calculator.cl"), |program| {
        let results = program.run("calculator", &[text.clone(), buffer(&starts), buffer(&[0_i64; 6])], 1, 6);
        assert_eq!(results.read::<i64>(2), [-5, 14, -25, -1, 123_456_789_012 / -7, 5]);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn base64() {
    at_every_level(include_str!("kernels/base64.cl"), |program| {
        for (for_urls, expected) in [(0_u8, "Zm9v+/+/Yg=="), (1, "Zm9v-_-_Yg==")] {
            let arguments = [buffer(b"foo\xfb\xff\xbfb"), value(7), buffer(&[0_u8; 12]), value(for_urls)];
            assert_eq!(program.run("base64", &arguments, 1, 3).read::<u8>(2), expected.as_bytes());
        }
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn neural_network_layers() {
    let (inputs, bias, rows) = (floats(5, 16), floats(6, 8), floats(7, 32));
    let halves = random(8, 8 * 16, |rng| rng.u16(0x3000..0x3c00) | u16::from(rng.bool()) << 15);
    let weight = |bits: u16| super::math::half_to_float(bits);
    let sums = (0..8).map(|unit| (0..16).map(|k| inputs[k] * weight(halves[unit * 16 + k])).sum::<f32>() + bias[unit]);
    let softmax =
        |row: &[f32]| row.iter().map(|x| x.exp() / row.iter().map(|x| x.exp()).sum::<f32>()).collect::<Vec<_>>();
    at_every_level(include_str!("kernels/layers.cl"), |program| {
        let activations: [fn(f32) -> f32; 3] = [|x| x, |x| x.max(0.0), |x| 1.0 / (1.0 + (-x).exp())];
        for (activation, number) in activations.into_iter().zip(0..) {
            let arguments =
                [buffer(&inputs), buffer(&halves), buffer(&bias), buffer(&bias), value(16), value::<i32>(number)];
            assert_close(
                &program.run("dense", &arguments, 2, 4).read(3),
                &sums.clone().map(activation).collect::<Vec<_>>(),
            );
        }
        let results = program.run("softmax", &[buffer(&rows), Argument::Local(64)], 2, 16);
        assert_close(&results.read(0), &rows.chunks(16).flat_map(softmax).collect::<Vec<_>>());
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn n_body() {
    let bodies = floats(9, 16 * 8);
    let pull = |on: &[f32], by: &[f32], axis: usize| {
        let squared: f32 = (0..3).map(|k| (by[k] - on[k]).powi(2)).sum();
        (by[axis] - on[axis]) * by[4] * (squared + 0.25).powf(-1.5)
    };
    let force = |on| [0, 1, 2].map(|axis| bodies.chunks(8).map(|by| pull(on, by, axis)).sum::<f32>());
    let expected: Vec<f32> = bodies.chunks(8).flat_map(force).collect();
    at_every_level(include_str!("kernels/n_body.cl"), |program| {
        let arguments = [buffer(&bodies), buffer(&[0_f32; 48]), Argument::Local(8 * 32), value(0.25_f32)];
        assert_close(&program.run("n_body", &arguments, 2, 8).read(1), &expected);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn sha1() {
    let (text, starts) = joined(&["", "abc", "The quick brown fox jumps over the lazy dog"]);
    let spans: Vec<u32> = starts.windows(2).flat_map(|pair| [pair[0], pair[1] - pair[0]]).collect();
    at_every_level(include_str!("kernels/sha1.cl"), |program| {
        let words = program.run("sha1", &[text.clone(), buffer(&spans), buffer(&[0; 15])], 1, 3).read::<u32>(2);
        let digests: Vec<String> =
            words.chunks(5).map(|digest| digest.iter().map(|word| format!("{word:08x}")).collect()).collect();
        let expected = [
            "da39a3ee5e6b4b0d3255bfef95601890afd80709",
            "a9993e364706816aba3e25717850c26c9cd0d89d",
            "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12",
        ];
        assert_eq!(digests, expected);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn hash_table() {
    let keys = random(10, 128, |rng| rng.u32(1..28) * 977);
    at_every_level(include_str!("kernels/hash_table.cl"), |program| {
        let empty = [0, 0, 0xabcd_ef00_u32].repeat(32);
        let table = program.run("hash_table", &[buffer(&keys), buffer(&empty), value(31)], 4, 32).read::<u32>(1);
        for (slot, at) in table.chunks(3).zip(0..) {
            let probed = slot[0] != 0 && (slot[0].wrapping_mul(2_654_435_761) >> 7) % 32 != at;
            assert_eq!(
                slot[1..],
                [keys.iter().filter(|&&key| key == slot[0]).count() as u32, 0xabcd_ef00 | u32::from(probed)]
            );
        }
        assert_eq!(table.chunks(3).map(|slot| slot[1]).sum::<u32>(), 128);
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn ray_tracer() {
    let spheres = [[0.5_f32, 0.1, 1.0, 0.45], [1.0, 0.0, 3.0, 0.7], [3.0, -0.2, 0.0, 0.6]];
    let node = |low: f32, high: f32, left: i16, right: i16| [bytes(&[low, high]), bytes(&[left, right])].concat();
    let nodes = [
        node(0.0, 3.6, 1, 2),
        node(0.0, 1.7, 3, 4),
        node(2.4, 3.6, -1, 2),
        node(0.0, 1.0, -1, 0),
        node(0.3, 1.7, -1, 1),
    ];
    let nearest = |ray: usize| {
        let distance =
            |[x, y, z, radius]: [f32; 4]| z + 5.0 - (radius * radius - (x - ray as f32 / 8.0).powi(2) - y * y).sqrt();
        spheres.map(distance).into_iter().zip(0..).filter(|hit| !hit.0.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    at_every_level(include_str!("kernels/ray_tracer.cl"), |program| {
        let arguments = [buffer(&nodes.concat()), buffer(&spheres.concat()), buffer(&[0; 32 * 3])];
        for (ray, hit) in program.run("ray_tracer", &arguments, 1, 32).read::<i32>(2).chunks(3).enumerate() {
            let (distance, sphere) = nearest(ray).unwrap_or((f32::INFINITY, -1));
            assert_close(&[f32::from_bits(hit[0] as u32).min(99.0)], &[distance.min(99.0)]);
            assert_eq!([hit[1], hit[2] & 0xff], [sphere, (sphere >= 0).into()]);
        }
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn fourier_transform() {
    let signals = random(11, 4 * 32, fastrand::Rng::f64);
    at_every_level(include_str!("kernels/fourier.cl"), |program| {
        let spectra = program.run("fourier", &[buffer(&signals)], 1, 4).read::<f64>(0);
        for (index, bin) in spectra.chunks(2).enumerate() {
            let turned = signals[index / 16 * 32..].chunks(2).zip(0..16).map(|(x, n)| {
                let (sin, cos) = (-std::f64::consts::TAU * (n * (index % 16)) as f64 / 16.0).sin_cos();
                [x[0] * cos - x[1] * sin, x[0] * sin + x[1] * cos]
            });
            let [re, im] = turned.fold([0.0; 2], |sum, term| [sum[0] + term[0], sum[1] + term[1]]);
            assert!((bin[0] - re).hypot(bin[1] - im) < 1e-12, "bin {index}");
        }
    });
}
