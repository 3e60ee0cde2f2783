//! Random control flow, in any order and with edges that share a target, computes the same once it is written.
//! The binary is read by rspirv and run here, so that the judge shares no code with the writer.

use std::collections::HashMap;
use std::fmt::Write;

use rspirv::dr::{self, Operand};
use rspirv::spirv::Op;
use spirula_tests::opt;

/// An edge: its target, and which two of the block's three values it passes.
type Edge = (usize, [usize; 2]);

/// Each block takes `a` and `b`, computes `c = a * 5 + b`, and leaves on the edge that `c` picks. With none it returns `c`.
struct Program(Vec<Vec<Edge>>);

impl Program {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let count = rng.usize(2..9);
        let mut block = |index: usize| {
            let edges = if index + 1 == count { 0 } else { rng.usize(1..6) };
            Vec::from_iter(
                (0..edges).map(|_| (rng.usize(index + 1..count.min(index + 4)), [rng.usize(..3), rng.usize(..3)])),
            )
        };
        Self((0..count).map(&mut block).collect())
    }

    fn run(&self, [mut a, mut b]: [u32; 2]) -> u32 {
        let mut edges = &self.0[0];
        loop {
            let values = [a, b, a.wrapping_mul(5).wrapping_add(b)];
            let Some((target, passed)) = edges.get(values[2] as usize % edges.len().max(1)) else { return values[2] };
            (edges, [a, b]) = (&self.0[*target], passed.map(|which| values[which]));
        }
    }

    fn text(&self, version: &str, rng: &mut fastrand::Rng) -> String {
        let mut order = Vec::from_iter(0..self.0.len());
        rng.shuffle(&mut order);
        let mut text = format!(
            "spirv.module Physical32 OpenCL requires #spirv.vce<{version}, [Kernel, Addresses, Linkage], []> {{
             spirv.func @f(%x: i32, %y: i32) -> i32 \"None\" {{
             %zero = spirv.Constant 0 : i32\n%five = spirv.Constant 5 : i32\nspirv.Branch ^bb0(%x, %y : i32, i32)\n"
        );
        for n in order {
            let edges = Vec::from_iter(self.0[n].iter().map(|(target, passed)| {
                let [first, second] = passed.map(|which| ["a", "b", "c"][which]);
                format!("^bb{target}(%{first}{n}, %{second}{n} : i32, i32)")
            }));
            _ = writeln!(
                text,
                "^bb{n}(%a{n}: i32, %b{n}: i32):\n%m{n} = spirv.IMul %a{n}, %five : i32\n%c{n} = spirv.IAdd %m{n}, %b{n} : i32
                 %n{n} = spirv.Constant {} : i32\n%r{n} = spirv.UMod %c{n}, %n{n} : i32\n%z{n} = spirv.IEqual %r{n}, %zero : i32",
                edges.len().max(1)
            );
            text += &match &edges[..] {
                [] => format!("spirv.ReturnValue %c{n} : i32\n"),
                [only] => format!("spirv.Branch {only}\n"),
                [first, second] => format!("spirv.BranchConditional %z{n}, {first}, {second}\n"),
                [default, cases @ ..] => {
                    let cases =
                        String::from_iter(cases.iter().zip(1..).map(|(edge, value)| format!(", {value}: {edge}")));
                    format!("spirv.Switch %r{n} : i32, [default: {default}{cases}]\n")
                }
            };
        }
        text + "}\n}"
    }
}

fn word(operand: &Operand) -> u32 {
    match operand {
        Operand::IdRef(word) | Operand::LiteralBit32(word) => *word,
        _ => 0,
    }
}

fn execute(module: &dr::Module, inputs: [u32; 2]) -> u32 {
    let function = &module.functions[0];
    let constants = module.types_global_values.iter().filter(|inst| inst.class.opcode == Op::Constant);
    let mut values: HashMap<u32, u32> =
        constants.map(|inst| (inst.result_id.unwrap(), word(&inst.operands[0]))).collect();
    values.extend(function.parameters.iter().map(|inst| inst.result_id.unwrap()).zip(inputs));
    let (mut block, mut previous) = (&function.blocks[0], 0);
    loop {
        let mut next = 0;
        for inst in &block.instructions {
            let words = Vec::from_iter(inst.operands.iter().map(word));
            let get = |index: usize| values[&words[index]];
            let result = match inst.class.opcode {
                Op::Phi => {
                    let pairs = Vec::from_iter(words.chunks(2).filter(|pair| pair[1] == previous));
                    assert_eq!(pairs.len(), 1, "a phi lists each predecessor once");
                    values[&pairs[0][0]]
                }
                Op::IMul => get(0).wrapping_mul(get(1)),
                Op::IAdd => get(0).wrapping_add(get(1)),
                Op::UMod => get(0) % get(1),
                Op::IEqual => (get(0) == get(1)).into(),
                Op::Branch | Op::SelectionMerge => words[0],
                Op::BranchConditional => words[2 - get(0) as usize],
                Op::Switch => words[2..].chunks(2).find(|case| case[0] == get(0)).map_or(words[1], |case| case[1]),
                Op::ReturnValue => return get(0),
                other => panic!("{other:?} was not in the input"),
            };
            values.extend(inst.result_id.map(|id| (id, result)));
            next = result;
        }
        previous = block.label_id().unwrap();
        block = function.blocks.iter().find(|block| block.label_id() == Some(next)).unwrap();
    }
}

fn random_binaries(count: u64) -> impl Iterator<Item = (Program, Vec<u8>)> {
    (0..count).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let program = Program::random(&mut rng);
        let binary = opt(&["--emit=spirv"], program.text(["v1.0", "v1.6"][seed as usize % 2], &mut rng));
        (program, binary)
    })
}

#[test]
fn phis_take_the_values_of_the_edge_that_was_taken() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (seed, (program, binary)) in random_binaries(150).enumerate() {
        let module = rspirv::dr::load_bytes(&binary).unwrap();
        for inputs in std::iter::repeat_with(|| [rng.u32(..), rng.u32(..)]).take(20) {
            assert_eq!(execute(&module, inputs), program.run(inputs), "seed {seed}");
        }
        let again = opt(&["--emit=spirv"], &binary);
        assert!(opt(&[], &again) == opt(&[], &binary), "seed {seed}: writing and then reading changed the module");
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn random_control_flow_is_written_as_valid_spirv() {
    random_binaries(150).for_each(|(_, binary)| spirula_tests::assert_valid(&binary, "spv1.6"));
}
