//! Random shaders that copy large structs and arrays whole, run before and after `-O`.

use fastrand::Rng;
use spirula_tests::{assert_valid, glslang, opt};
use spirula_vulkan::Dispatch;

/// Some part of one of the three variables, as a number. Only a few parts are ever named, so that splitting pays.
fn part(rng: &mut Rng) -> String {
    let parts = ["m1", "m7", "m118", "inner.n2", "inner.n19", "list[3]", "list[20]", "few[d[1] & 1]", "lanes.y"];
    format!("{}.{}", variable(rng), rng.choice(parts).unwrap())
}

fn variable(rng: &mut Rng) -> &'static str {
    rng.choice(["a", "b", "c"]).unwrap()
}

fn statements(rng: &mut Rng, depth: u32) -> String {
    let statement = |rng: &mut Rng| {
        let [to, from, other] = [(); 3].map(|()| variable(rng));
        match rng.u32(..if depth == 0 { 9 } else { 12 }) {
            0..=2 => format!("{} = {} * 3 + {};", part(rng), part(rng), part(rng)),
            3 => format!("{to} = {from};"),
            4 => format!("{to} = ({} & 1) == 0 ? {from} : {other};", part(rng)),
            5 => format!("{to} = changed({from}, {});", part(rng)),
            6 => format!("{to}.{0} = {from}.{0};", rng.choice(["inner", "list"]).unwrap()),
            7 => format!("{to} = stored; stored.m7 += {};", part(rng)),
            8 => format!("d[{}] += {};", rng.u32(2..8), part(rng)),
            9 => format!("for (uint i = 0; i < d[0]; i++) {{ {} }}", statements(rng, depth - 1)),
            _ => format!(
                "if (({} & 2) == 0) {{ {} }} else {{ {} }}",
                part(rng),
                statements(rng, depth - 1),
                statements(rng, depth - 1)
            ),
        }
    };
    (0..rng.u32(2..5)).map(|_| statement(rng)).collect()
}

fn shader(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let numbers = |prefix: char, count| String::from_iter((0..count).map(|index| format!("uint {prefix}{index}; ")));
    let mut body = statements(&mut rng, 2);
    // An index that varies keeps a variable in memory. Without one it becomes a value.
    if seed.is_multiple_of(2) {
        body = body.replace("d[1] & 1", "1");
    }
    format!(
        "#version 450
         struct Inner {{ {} }};
         struct Large {{ {} Inner inner; uint list[24]; uint few[2]; uvec2 lanes; }};
         layout(binding = 0) buffer Data {{ uint d[8]; Large stored, first, second; }};
         Large changed(Large large, uint by) {{ if (by % 3 == 0) return large; large.m7 += by; large.inner.n2 ^= by; return large; }}
         void main() {{ Large a = stored, b = first, c = second; {body} d[2] += a.m7 + b.inner.n2 + c.list[3] + c.m1; }}",
        numbers('n', 20),
        numbers('m', 120),
    )
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn splitting_keeps_what_a_shader_computes() {
    let words =
        Vec::from_iter((0..600_u32).map(|index| if index == 0 { 2 } else { index.wrapping_mul(2_654_435_761) >> 9 }));
    let run = |module: &[u8]| Dispatch::new(module).storage(0, &words).run().unwrap().read::<u32>(0);
    for seed in 0..std::env::var("SEEDS").map_or(8, |count| count.parse().unwrap()) {
        let env = if seed % 4 == 1 { "vulkan1.0" } else { "vulkan1.3" };
        let before = glslang(&shader(seed), "comp", env, &[]);
        let after = opt(&["-O", "--emit=spirv"], &before);
        assert_valid(&after, env);
        assert!(run(&after) == run(&before), "seed {seed}: {}", shader(seed));
    }
}
