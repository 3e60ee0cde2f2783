//! Runs one invocation of a SPIR-V shader on a simulated [`Device`].
//!
//! It knows the instructions that the lowerings write for scalar code. Each buffer holds one number.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{self, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, GlslStd450Op, Op};

use crate::device::{Device, Environment};
use crate::float::Format;

/// The bits of a number, or `None` for poison.
pub(crate) type Bits = Option<u64>;

/// A scalar and nothing, or the members of a composite of two. A pointer is the binding of its buffer.
type Value = [Bits; 2];

struct Instruction {
    op: Op,
    extended: Option<GlslStd450Op>,
    result: usize,
    /// The ids and literals that follow the result.
    operands: Vec<usize>,
    /// The widths of the result and of the first operand, or of their lanes.
    width: u32,
    operand_width: u32,
    /// Whether it is `NoContraction`.
    is_exact: bool,
}

pub(crate) struct Shader {
    code: Vec<Instruction>,
    /// By id: the constants and the variables, and the other values of the last run.
    values: Vec<Value>,
    /// By id of a label, its place in the code.
    labels: Vec<usize>,
    /// By [`Format`].
    environments: [Environment; 3],
}

fn word(operand: &Operand) -> Option<u64> {
    match *operand {
        Operand::IdRef(word) | Operand::LiteralBit32(word) | Operand::LiteralExtInstInteger(word) => Some(word.into()),
        Operand::LiteralBit64(bits) => Some(bits),
        _ => None,
    }
}

fn words(instruction: &dr::Instruction) -> Vec<usize> {
    instruction.operands.iter().filter_map(word).map(|word| word as usize).collect()
}

fn mask(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The width of each type and value, or of its lanes.
fn widths_by_id(module: &dr::Module, bound: usize) -> Vec<u32> {
    let mut widths = vec![1; bound];
    for instruction in module.all_inst_iter() {
        let Some(id) = instruction.result_id else { continue };
        widths[id as usize] = match (instruction.class.opcode, instruction.result_type) {
            (Op::TypeInt | Op::TypeFloat, _) => words(instruction)[0] as u32,
            (Op::TypeVector | Op::TypeStruct, _) => widths[words(instruction)[0]],
            (_, Some(ty)) => widths[ty as usize],
            _ => 1,
        };
    }
    widths
}

/// The targets of a decoration, each with its last word.
fn decorated(module: &dr::Module, decoration: Decoration) -> HashMap<usize, usize> {
    let all = module.annotations.iter().filter(|row| row.operands[1] == Operand::Decoration(decoration));
    all.map(words).map(|words| (words[0], words[words.len() - 1])).collect()
}

fn environments(module: &dr::Module) -> [Environment; 3] {
    let widths_with = |mode| -> HashSet<usize> {
        let stated = module.execution_modes.iter().filter(|row| row.operands[1] == Operand::ExecutionMode(mode));
        stated.map(|row| words(row)[1]).collect()
    };
    [16, 32, 64].map(|width| Environment {
        format: Format::of_width(width as u32),
        rounds_to_nearest: widths_with(ExecutionMode::RoundingModeRTE).contains(&width),
        preserves_special_values: widths_with(ExecutionMode::SignedZeroInfNanPreserve).contains(&width),
    })
}

impl Shader {
    pub(crate) fn new(binary: &[u8]) -> Self {
        let module = dr::load_bytes(binary).unwrap();
        let bound = module.header.as_ref().unwrap().bound as usize;
        let widths = widths_by_id(&module, bound);
        let bindings = decorated(&module, Decoration::Binding);
        let exact = decorated(&module, Decoration::NoContraction);

        let mut values = vec![[None; 2]; bound];
        for global in &module.types_global_values {
            let Some(id) = global.result_id.map(|id| id as usize) else { continue };
            values[id] = match global.class.opcode {
                Op::Constant => [word(&global.operands[0]).map(|bits| bits & mask(widths[id])), None],
                Op::ConstantTrue => [Some(1), None],
                Op::ConstantFalse | Op::ConstantNull => [Some(0); 2],
                Op::ConstantComposite => [0, 1].map(|member| values[words(global)[member]][0]),
                Op::Variable => [bindings.get(&id).map(|&binding| binding as u64), None],
                _ => continue,
            };
        }

        let mut code = Vec::new();
        let mut labels = vec![0; bound];
        for source in module.functions[0].blocks.iter().flat_map(|block| block.label.iter().chain(&block.instructions))
        {
            let op = source.class.opcode;
            let result = source.result_id.unwrap_or(0) as usize;
            let mut operands = words(source);
            let mut extended = None;
            match op {
                Op::Label => labels[result] = code.len(),
                Op::ExtInst => {
                    extended = GlslStd450Op::from_u32(operands[1] as u32);
                    operands.drain(..2);
                }
                _ => {}
            }
            let operand_width = operands.first().map_or(0, |&id| widths[id]);
            let is_exact = exact.contains_key(&result);
            code.push(Instruction { op, extended, result, operands, width: widths[result], operand_width, is_exact });
        }
        Self { code, values, labels, environments: environments(&module) }
    }

    /// Runs the shader on one number for each binding.
    pub(crate) fn run(&mut self, device: &mut Device, buffers: &mut [Bits]) {
        let mut next = 0;
        let mut block = 0;
        loop {
            let instruction = &self.code[next];
            next += 1;
            let operands = &instruction.operands;
            match instruction.op {
                Op::Return => return,
                Op::Branch => next = self.labels[operands[0]],
                Op::BranchConditional => {
                    let condition = self.values[operands[0]][0].expect("a branch depends on poison");
                    next = self.labels[operands[2 - condition as usize]];
                }
                Op::Label => {
                    let label = instruction.result;
                    next += self.run_phis(next, block);
                    block = label;
                }
                Op::SelectionMerge | Op::LoopMerge => {}
                Op::Store => buffers[self.values[operands[0]][0].unwrap() as usize] = self.values[operands[1]][0],
                Op::Load => {
                    self.values[instruction.result][0] = buffers[self.values[operands[0]][0].unwrap() as usize];
                }
                _ => self.values[instruction.result] = self.compute(device, instruction),
            }
        }
    }

    /// Runs the phis from `start` on, all at once, and counts them.
    fn run_phis(&mut self, start: usize, predecessor: usize) -> usize {
        let phis = self.code[start..].iter().take_while(|instruction| instruction.op == Op::Phi);
        let incoming = |phi: &Instruction| phi.operands.chunks(2).find(|pair| pair[1] == predecessor).unwrap()[0];
        let chosen: Vec<(usize, Value)> = phis.map(|phi| (phi.result, self.values[incoming(phi)])).collect();
        for &(result, value) in &chosen {
            self.values[result] = value;
        }
        chosen.len()
    }

    fn compute(&self, device: &mut Device, instruction: &Instruction) -> Value {
        let operands = &instruction.operands;
        let first = self.values[operands[0]];
        let width = instruction.width;
        let halves = |whole: Option<u128>| [0, width].map(|shift| whole.map(|all| (all >> shift) as u64 & mask(width)));
        let both = || first[0].map(u128::from).zip(self.values[operands[1]][0].map(u128::from));
        match instruction.op {
            Op::AccessChain => first,
            Op::Select => first[0].map_or([None; 2], |condition| self.values[operands[2 - condition as usize]]),
            Op::CompositeExtract => [first[operands[1]], None],
            Op::CompositeConstruct => [first[0], self.values[operands[1]][0]],
            Op::VectorShuffle => {
                let lanes = [first, self.values[operands[1]]].concat();
                [lanes[operands[2]], lanes[operands[3]]]
            }
            Op::CompositeInsert => {
                let mut composite = self.values[operands[1]];
                composite[operands[2]] = first[0];
                composite
            }
            Op::Bitcast if width < instruction.operand_width => halves(first[0].map(u128::from)),
            Op::Bitcast if width > instruction.operand_width => {
                [first[0].zip(first[1]).map(|(low, high)| low | high << instruction.operand_width), None]
            }
            Op::Bitcast => first,
            Op::UMulExtended => halves(both().map(|(a, b)| a * b)),
            Op::IAddCarry => halves(both().map(|(a, b)| a + b)),
            _ => [self.compute_scalar(device, instruction), None],
        }
    }

    fn compute_scalar(&self, device: &mut Device, instruction: &Instruction) -> Bits {
        let mut bits = [0; 3];
        let mut index = 0;
        while index < instruction.operands.len() {
            bits[index] = self.values[instruction.operands[index]][0]?;
            index += 1;
        }
        match integer_result(instruction, bits) {
            Some(result) => Some(result? & mask(instruction.width)),
            None => self.float_result(device, instruction, bits),
        }
    }

    fn float_result(&self, device: &mut Device, instruction: &Instruction, bits: [u64; 3]) -> Bits {
        let Instruction { op, width, operand_width, .. } = *instruction;
        let to = self.environments[Format::of_width(width) as usize];
        let from = self.environments[Format::of_width(operand_width) as usize];
        let may_be_rearranged = || assert!(instruction.is_exact, "a driver may rearrange this {op:?}");
        if let Op::ConvertSToF | Op::ConvertUToF = op {
            may_be_rearranged();
            let number =
                if op == Op::ConvertSToF { signed(bits[0], operand_width).into() } else { i128::from(bits[0]) };
            let high = if width == 32 { (number as f32).into() } else { number as f64 };
            return Some(to.format.encode(device.round(to, high, (number - high as i128) as f64)?));
        }

        let a = device.accept(from, from.format.decode(bits[0]))?;
        let b = device.accept(from, from.format.decode(bits[1]))?;
        if let Some(holds) = comparison(op, a, b) {
            return Some(holds.into());
        }
        let c = device.accept(from, from.format.decode(bits[2]))?;
        let result = match op {
            Op::ConvertFToS | Op::ConvertFToU => {
                let least = if op == Op::ConvertFToS { -libm::ldexp(1.0, width as i32 - 1) } else { 0.0 };
                let fits = (least..least + libm::ldexp(1.0, width as i32)).contains(&a.trunc());
                return fits.then_some(a as i128 as u64 & mask(width));
            }
            Op::FNegate => -a,
            Op::ExtInst => device.extended(from, instruction.extended.unwrap(), [a, b, c])?,
            Op::FmaKHR => device.fused_multiply_add(from, [a, b, c])?,
            Op::FConvert => {
                may_be_rearranged();
                device.round(to, a, 0.0)?
            }
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
                may_be_rearranged();
                device.arithmetic(from, op, a, b)?
            }
            _ => panic!("the device has no model of {op:?}"),
        };
        Some(to.format.encode(result))
    }
}

fn comparison(op: Op, a: f64, b: f64) -> Option<bool> {
    Some(match op {
        Op::IsNan => a.is_nan(),
        Op::IsInf => a.is_infinite(),
        Op::FOrdEqual => a == b,
        Op::FUnordNotEqual => a != b,
        Op::FOrdNotEqual => a.partial_cmp(&b).is_some_and(|order| order.is_ne()),
        Op::FUnordEqual => a.partial_cmp(&b).is_none_or(|order| order.is_eq()),
        Op::FOrdLessThan => a < b,
        Op::FOrdLessThanEqual => a <= b,
        Op::FOrdGreaterThan => a > b,
        Op::FOrdGreaterThanEqual => a >= b,
        Op::FUnordLessThan => a.partial_cmp(&b).is_none_or(|order| order.is_lt()),
        Op::FUnordLessThanEqual => a.partial_cmp(&b).is_none_or(|order| order.is_le()),
        Op::FUnordGreaterThan => a.partial_cmp(&b).is_none_or(|order| order.is_gt()),
        Op::FUnordGreaterThanEqual => a.partial_cmp(&b).is_none_or(|order| order.is_ge()),
        _ => return None,
    })
}

/// The result of an instruction on integers or booleans, before it is cut to its width. It is `None` for any other.
fn integer_result(instruction: &Instruction, [a, b, c]: [u64; 3]) -> Option<Bits> {
    let width = instruction.operand_width;
    let (x, y) = (signed(a, width), signed(b, width));
    Some(Some(match (instruction.op, instruction.extended) {
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _) if b >= width.into() => {
            return Some(None);
        }
        (Op::ShiftLeftLogical, _) => a << b,
        (Op::ShiftRightLogical, _) => a >> b,
        (Op::ShiftRightArithmetic, _) => (x >> b) as u64,
        (Op::IAdd, _) => a.wrapping_add(b),
        (Op::ISub, _) => a.wrapping_sub(b),
        (Op::IMul, _) => a.wrapping_mul(b),
        (Op::SDiv, _) => (x / y) as u64,
        (Op::SNegate, _) => a.wrapping_neg(),
        (Op::BitwiseAnd | Op::LogicalAnd, _) => a & b,
        (Op::BitwiseOr | Op::LogicalOr, _) => a | b,
        (Op::BitwiseXor, _) => a ^ b,
        (Op::Not | Op::LogicalNot, _) => !a,
        (Op::UConvert, _) => a,
        (Op::SConvert, _) => x as u64,
        (Op::IEqual | Op::LogicalEqual, _) => (a == b).into(),
        (Op::INotEqual | Op::LogicalNotEqual, _) => (a != b).into(),
        (Op::ULessThan, _) => (a < b).into(),
        (Op::ULessThanEqual, _) => (a <= b).into(),
        (Op::UGreaterThan, _) => (a > b).into(),
        (Op::UGreaterThanEqual, _) => (a >= b).into(),
        (Op::SLessThan, _) => (x < y).into(),
        (Op::SLessThanEqual, _) => (x <= y).into(),
        (Op::SGreaterThan, _) => (x > y).into(),
        (Op::SGreaterThanEqual, _) => (x >= y).into(),
        (_, Some(GlslStd450Op::SAbs)) => x.unsigned_abs(),
        (_, Some(GlslStd450Op::SMax)) => x.max(y) as u64,
        (_, Some(GlslStd450Op::SClamp)) => x.clamp(y, signed(c, width)) as u64,
        (_, Some(GlslStd450Op::FindUMsb)) => a.checked_ilog2().map_or(u64::MAX, u64::from),
        _ => return None,
    }))
}
