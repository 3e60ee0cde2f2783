//! A small assembler, so that tests can state binaries without an outside tool. It reads one instruction a line, and
//! gives each id that is not a number its `OpName`, so that `--emit=spvasm` spells it the same way.

use std::collections::HashMap;

use spirula_opt::spirv::grammar::{Count, Instruction, Operand, OperandKind, ResultKind, Set};

pub(crate) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The minor version in a `; Version: 1.N` line, or else 3.
pub(crate) fn minor_version(source: &str) -> u32 {
    source.split_once("; Version: 1.").map_or(3, |(_, rest)| rest[..1].parse().unwrap())
}

/// The instructions of a source, each as its tokens.
pub(crate) fn lines(source: &str) -> Vec<Vec<&str>> {
    source.lines().map(tokens).filter(|line| !line.is_empty()).collect()
}

fn tokens(mut line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    loop {
        line = line.trim_start();
        let end = match line.chars().next() {
            None | Some(';') => return tokens,
            Some('"') => {
                (1..line.len()).find(|&i| line.as_bytes()[i] == b'"' && line.as_bytes()[i - 1] != b'\\').unwrap() + 1
            }
            _ => line.find(' ').unwrap_or(line.len()),
        };
        tokens.push(line.split_at(end).0);
        line = &line[end..];
    }
}

fn row(set: Set, name: &str) -> &'static Instruction {
    set.instructions().iter().find(|row| row.khronos_name == name).unwrap_or_else(|| panic!("no instruction {name}"))
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.replace("\\\"", "\"").replace("\\\\", "\\").into_bytes();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub(crate) fn assemble(source: &str) -> Vec<u8> {
    bytes_of(&words(source))
}

pub(crate) fn words(source: &str) -> Vec<u32> {
    let lines = lines(source);
    let defined = lines.iter().filter(|line| line.get(1) == Some(&"="));
    let definitions: HashMap<&str, (u32, &[&str])> =
        defined.zip(1..).map(|(line, id)| (line[0], (id, &line[2..]))).collect();
    let mut words = vec![0x0723_0203, 0x1_0000 | minor_version(source) << 8, 0, definitions.len() as u32 + 1, 0];
    let mut push = |opcode: u16, operands: Vec<u32>| {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode));
        words.extend(operands);
    };
    let is_preamble = |line: &[&str]| {
        let starts = ["OpCapab", "OpExten", "OpExtInstIm", "OpMemoryMo", "OpEntry", "OpExecut", "OpString", "OpSource"];
        line.iter().take(3).any(|token| starts.iter().any(|start| token.starts_with(start)))
    };
    let first_name = lines.iter().position(|line| !is_preamble(line));
    for (index, line) in lines.iter().enumerate() {
        for named in lines.iter().take(if Some(index) == first_name { lines.len() } else { 0 }) {
            if named.get(1) == Some(&"=") && named[0][1..].parse::<u32>().is_err() {
                push(row(Set::Core, "OpName").opcode, [vec![definitions[named[0]].0], string(&named[0][1..])].concat());
            }
        }
        let (opcode, operands) = Line { definitions: &definitions, words: Vec::new() }.instruction(line);
        push(opcode, operands);
    }
    words
}

struct Line<'a> {
    /// The number of each id, and the tokens of its definition from the opcode on.
    definitions: &'a HashMap<&'a str, (u32, &'a [&'a str])>,
    words: Vec<u32>,
}

impl Line<'_> {
    fn instruction(mut self, line: &[&str]) -> (u16, Vec<u32>) {
        let (result, mut rest) = if line.get(1) == Some(&"=") { (Some(line[0]), &line[2..]) } else { (None, line) };
        let core = row(Set::Core, rest.split_off_first().unwrap());
        let ty = (core.result == ResultKind::Typed).then(|| *rest.split_off_first().unwrap());
        ty.into_iter().chain(result).for_each(|id| self.token(id));
        let mut grammar = core.operands;
        match (core.khronos_name, rest) {
            ("OpConstant" | "OpSpecConstant", [value]) => self.number(ty.unwrap(), value),
            ("OpSwitch", [selector, default, cases @ ..]) => {
                [selector, default].into_iter().for_each(|id| self.token(id));
                for [value, target] in cases.as_chunks().0 {
                    self.number(self.definitions[selector].1[1], value);
                    self.token(target);
                }
            }
            _ => {
                if let ("OpSpecConstantOp", [name, operands @ ..]) = (core.khronos_name, rest) {
                    let inner = row(Set::Core, &format!("Op{name}"));
                    self.words.push(inner.opcode.into());
                    (grammar, rest) = (inner.operands, operands);
                } else if let (true, [set, name, operands @ ..]) = (core.khronos_name.starts_with("OpExtInst"), rest) {
                    self.token(set);
                    let known = Set::named(self.definitions[set].1[1].trim_matches('"')).map(|set| row(set, name));
                    self.words.push(known.map_or_else(|| literal(name), |row| row.opcode.into()));
                    (grammar, rest) = (known.map_or(&[][..], |row| row.operands), operands);
                }
                self.operands(grammar, &mut rest);
                rest.iter().for_each(|token| self.token(token));
            }
        }
        (core.opcode, self.words)
    }

    fn operands(&mut self, grammar: &[Operand], rest: &mut &[&str]) {
        for operand in grammar {
            while let Some(&token) = rest.split_off_first() {
                match operand.kind {
                    OperandKind::Enum(kind) if !token.starts_with('!') => {
                        let named = |name| kind.table().named(name).unwrap_or_else(|| panic!("no {kind:?} {name}"));
                        self.words.push(token.split('|').map(|name| named(name).value).sum());
                        token.split('|').for_each(|name| self.operands(named(name).parameters, rest));
                    }
                    OperandKind::Float => self.words.push(token.parse::<f32>().unwrap().to_bits()),
                    _ => self.token(token),
                }
                if operand.count != Count::Many {
                    break;
                }
            }
        }
    }

    fn token(&mut self, token: &str) {
        match token.as_bytes()[0] {
            b'%' => self.words.push(self.definitions.get(token).unwrap_or_else(|| panic!("no id {token}")).0),
            b'"' => self.words.extend(string(&token[1..token.len() - 1])),
            _ => self.words.push(literal(token)),
        }
    }

    fn number(&mut self, ty: &str, token: &str) {
        let (kind, width) = (self.definitions[ty].1[0], self.definitions[ty].1[1]);
        let bits = match (kind, width) {
            _ if token.starts_with('!') => literal(token).into(),
            ("OpTypeFloat", "32") => token.parse::<f32>().unwrap().to_bits().into(),
            ("OpTypeFloat", _) => token.parse::<f64>().unwrap().to_bits(),
            _ => token.parse::<i128>().unwrap() as u64,
        };
        self.words.push(bits as u32);
        self.words.extend((width == "64").then_some((bits >> 32) as u32));
    }
}

fn literal(token: &str) -> u32 {
    let number = token.strip_prefix("!0x").map_or_else(|| token.parse(), |digits| u32::from_str_radix(digits, 16));
    number.unwrap_or_else(|_| panic!("{token} is no number"))
}
