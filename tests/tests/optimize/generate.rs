//! Random modules of structured code on integers, in which every loop ends and every variable is set before it is read.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: usize = 4;
const HELPERS: usize = 2;
const SCALAR: &str = "!spirv.ptr<i32, Function>";
const ARRAY: &str = "!spirv.ptr<!spirv.array<4 x i32>, Function>";
const VECTOR: &str = "!spirv.ptr<vector<4xi32>, Function>";

/// A module that exports `@main(i32, i32) -> i32`.
pub(crate) fn module(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let version = if rng.bool() { "v1.3" } else { "v1.5" };
    let mut text = format!("spirv.module Logical GLSL450 requires #spirv.vce<{version}, [Shader, Linkage], []> {{\n");
    for index in 0..=HELPERS {
        text += &Function { rng: &mut rng, text: String::new(), names: 0, callees: index }.write();
    }
    text + "}\n"
}

/// Where `break` and `continue` lead.
#[derive(Clone, Default)]
struct Exits {
    breaks: Vec<String>,
    continues: Option<String>,
    in_continue: bool,
}

struct Function<'a> {
    rng: &'a mut Rng,
    text: String,
    names: usize,
    /// How many helpers come before it.
    callees: usize,
}

impl Function<'_> {
    fn write(mut self) -> String {
        let head = match self.callees {
            HELPERS => "@main(%x: i32, %y: i32) -> i32 \"None\" attributes {linkage_attributes = \
                        #spirv.linkage_attributes<linkage_name = \"main\", linkage_type = <Export>>}"
                .to_owned(),
            index => format!("@helper{index}(%x: i32, %out: {SCALAR}) -> i32 \"None\""),
        };
        self.line(&format!("spirv.func {head} {{"));
        self.line(&format!("%array = spirv.Variable : {ARRAY}\n%vector = spirv.Variable : {VECTOR}"));
        let other = if self.callees == HELPERS { "%y".to_owned() } else { self.load("%out") };
        for index in 0..VARIABLES {
            self.line(&format!("%p{index} = spirv.Variable : {SCALAR}"));
            let first = ["%x".to_owned(), other.clone(), self.constant()][index % 3].clone();
            let at = self.number(index as u32);
            for place in [format!("%p{index}"), self.element("%array", &at), self.element("%vector", &at)] {
                self.store(&place, &first);
            }
        }
        if self.statements(4, 3, &Exits::default()) {
            self.leave();
        }
        self.text + "}\n"
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}n{}", self.names)
    }

    fn emit(&mut self, op: &str) -> String {
        let name = self.name('%');
        self.line(&format!("{name} = spirv.{op}"));
        name
    }

    fn number(&mut self, value: u32) -> String {
        self.emit(&format!("Constant {} : i32", value as i32))
    }

    fn constant(&mut self) -> String {
        let value = self.rng.choice([0, 1, 2, 3, 7, 255, 1 << 31, u32::MAX]).unwrap();
        self.number(value)
    }

    fn load(&mut self, place: &str) -> String {
        self.emit(&format!("Load \"Function\" {place} : i32"))
    }

    fn store(&mut self, place: &str, value: &str) {
        self.line(&format!("spirv.Store \"Function\" {place}, {value} : i32"));
    }

    fn element(&mut self, base: &str, index: &str) -> String {
        let ty = if base == "%array" { ARRAY } else { VECTOR };
        self.emit(&format!("AccessChain {base}[{index}] : {ty}, i32 -> {SCALAR}"))
    }

    fn variable(&mut self) -> String {
        format!("%p{}", self.rng.usize(..VARIABLES))
    }

    fn small(&mut self) -> String {
        let (variable, three) = (self.variable(), self.number(3));
        let value = self.load(&variable);
        self.emit(&format!("BitwiseAnd {value}, {three} : i32"))
    }

    fn place(&mut self) -> String {
        let (base, lane) = (if self.rng.bool() { "%array" } else { "%vector" }, self.rng.u32(..4));
        let index = match self.rng.u32(..16) {
            0 => self.small(),
            1..=3 => self.number(lane),
            4 if self.callees < HELPERS => return "%out".to_owned(),
            _ => return self.variable(),
        };
        self.element(base, &index)
    }

    fn value(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 4 } else { 9 }) {
            0 => self.constant(),
            1..=3 => {
                let place = self.place();
                self.load(&place)
            }
            4 => {
                let op = self.rng.choice(["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"]).unwrap();
                let (value, amount) = (self.value(depth - 1), self.small());
                self.emit(&format!("{op} {value}, {amount} : i32, i32"))
            }
            _ => {
                let op =
                    self.rng.choice(["IAdd", "IAdd", "ISub", "IMul", "BitwiseXor", "BitwiseOr", "BitwiseAnd"]).unwrap();
                let (left, right) = (self.value(depth - 1), self.value(depth - 1));
                self.emit(&format!("{op} {left}, {right} : i32"))
            }
        }
    }

    fn condition(&mut self) -> String {
        if self.rng.u32(..6) == 0 {
            let truth = self.rng.bool();
            return self.emit(&format!("Constant {truth}"));
        }
        let op = self.rng.choice(["IEqual", "INotEqual", "ULessThan", "SGreaterThanEqual"]).unwrap();
        let (left, right) = (self.small(), self.value(1));
        self.emit(&format!("{op} {left}, {right} : i32"))
    }

    fn leave(&mut self) {
        let mut sum = self.value(1);
        for place in (0..VARIABLES).map(|index| format!("%p{index}")).chain([self.place()]).collect::<Vec<_>>() {
            let (factor, term) = (self.number(31), self.load(&place));
            sum = self.emit(&format!("IMul {sum}, {factor} : i32"));
            sum = self.emit(&format!("IAdd {sum}, {term} : i32"));
        }
        self.line(&format!("spirv.ReturnValue {sum} : i32"));
    }

    /// Whether control goes on after them.
    fn statements(&mut self, most: u32, depth: u32, exits: &Exits) -> bool {
        (0..self.rng.u32(most / 2..=most)).all(|_| self.statement(depth, exits))
    }

    fn arm(&mut self, label: &str, next: &str, depth: u32, exits: &Exits) {
        self.line(&format!("{label}:"));
        let most = self.rng.u32(1..=2);
        if self.statements(most, depth - 1, exits) {
            self.line(&format!("spirv.Branch {next}"));
        }
    }

    fn statement(&mut self, depth: u32, exits: &Exits) -> bool {
        let exit = self.rng.choice(exits.breaks.iter().chain(&exits.continues).collect::<Vec<_>>()).cloned();
        match (self.rng.u32(..if depth == 0 { 8 } else { 15 }), exit) {
            (0, _) if depth < 3 && !exits.in_continue => {
                self.leave();
                return false;
            }
            (1, Some(exit)) => {
                self.line(&format!("spirv.Branch {exit}"));
                return false;
            }
            (2, Some(exit)) => {
                let (condition, next) = (self.condition(), self.name('^'));
                self.line(&format!("spirv.BranchConditional {condition}, {exit}, {next}\n{next}:"));
            }
            (3, _) if self.callees > 0 => {
                let (callee, input, out) = (self.rng.usize(..self.callees), self.value(1), self.variable());
                let result =
                    self.emit(&format!("FunctionCall @helper{callee}({input}, {out}) : (i32, {SCALAR}) -> i32"));
                let place = self.place();
                self.store(&place, &result);
            }
            (8..=10, _) => self.selection(depth, exits),
            (11, _) => self.switch(depth, exits),
            (12.., _) => self.repetition(depth, exits),
            _ => {
                let (value, place) = (self.value(2), self.place());
                self.store(&place, &value);
            }
        }
        true
    }

    fn selection(&mut self, depth: u32, exits: &Exits) {
        let (condition, yes, merge) = (self.condition(), self.name('^'), self.name('^'));
        let no = if self.rng.bool() { self.name('^') } else { merge.clone() };
        self.line(&format!("spirv.SelectionMerge {merge}\nspirv.BranchConditional {condition}, {yes}, {no}"));
        self.line(&format!("{yes}:"));
        if self.rng.u32(..5) == 0 {
            let (condition, next) = (self.condition(), self.name('^'));
            self.line(&format!("spirv.BranchConditional {condition}, {next}, {merge}\n{next}:"));
        }
        if self.statements(2, depth - 1, exits) {
            self.line(&format!("spirv.Branch {merge}"));
        }
        if no != merge {
            self.arm(&no, &merge, depth, exits);
        }
        self.line(&format!("{merge}:"));
    }

    fn switch(&mut self, depth: u32, exits: &Exits) {
        let selector = if self.rng.u32(..3) == 0 { self.constant() } else { self.small() };
        let labels: Vec<String> = (0..self.rng.u32(2..=4)).map(|_| self.name('^')).collect();
        let (merge, cases) = labels.split_last().unwrap();
        let listed: String =
            cases.iter().enumerate().skip(1).map(|(index, case)| format!(", {index}: {case}")).collect();
        self.line(&format!(
            "spirv.SelectionMerge {merge}\nspirv.Switch {selector} : i32, [default: {}{listed}]",
            cases[0]
        ));
        let loop_exit = exits.breaks.first().filter(|_| exits.continues.is_some());
        let inner = Exits { breaks: loop_exit.into_iter().chain([merge]).cloned().collect(), ..exits.clone() };
        for (index, case) in cases.iter().enumerate() {
            let next = if self.rng.u32(..3) == 0 { &labels[index + 1] } else { merge };
            self.arm(case, next, depth, &inner);
        }
        self.line(&format!("{merge}:"));
    }

    /// A counted loop that tests in its header, in its body or at its back edge.
    fn repetition(&mut self, depth: u32, exits: &Exits) {
        let [header, body, step, merge] = [(); 4].map(|()| self.name('^'));
        let (counter, zero, trips) = (self.name('%'), self.number(0), self.rng.u32(..6));
        let limit = if trips < 4 { self.number(trips) } else { self.small() };
        let (control, style) = (self.rng.choice(["", "", " control(Unroll)"]).unwrap(), self.rng.u32(..3));
        self.line(&format!("spirv.Branch {header}({zero} : i32)\n{header}({counter}: i32):"));
        let goes_on = self.emit(&format!("ULessThan {counter}, {limit} : i32"));
        let variable = self.variable();
        self.store(&variable, &counter);
        self.line(&format!("spirv.LoopMerge {merge}, {step}{control}"));
        if style == 1 {
            let test = self.name('^');
            self.line(&format!("spirv.Branch {test}\n{test}:"));
        }
        self.line(&match style {
            2 => format!("spirv.Branch {body}"),
            _ => format!("spirv.BranchConditional {goes_on}, {body}, {merge}"),
        });
        let inner = Exits { breaks: vec![merge.clone()], continues: Some(step.clone()), ..exits.clone() };
        self.arm(&body, &step, depth, &inner);
        self.line(&format!("{step}:"));
        let (most, nesting) = (self.rng.u32(..2), self.rng.u32(..depth.min(2)));
        self.statements(most, nesting, &Exits { in_continue: true, ..Exits::default() });
        let one = self.number(1);
        let next = self.emit(&format!("IAdd {counter}, {one} : i32"));
        self.line(&match style {
            2 => format!("spirv.BranchConditional {goes_on}, {header}({next} : i32), {merge}"),
            _ => format!("spirv.Branch {header}({next} : i32)"),
        });
        self.line(&format!("{merge}:"));
    }
}
