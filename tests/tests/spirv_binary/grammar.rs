//! An instance of every instruction and enumerant, built from the grammar's tables, survives binary and text.

use std::collections::HashSet;

use spirula::text::{ParseOptions, PrintOptions, parse, print};
use spirula::{Context, Module, NewOp, Rewriter, Type, Value, builtin};
use spirula_opt::spirv::grammar::{Count, Instruction, Operand, OperandKind, Place, ResultKind, Set};
use spirula_opt::spirv::{self, EnumKind, keys, ops};

use crate::{assert_same, context, lines, read};

/// The instructions whose operands the grammar does not describe in full. The modules of this folder have them.
const IRREGULAR: &str = "OpTypeVoid OpTypeInt OpTypeFloat OpTypeVector OpTypeMatrix OpTypeStruct OpTypeFunction OpVariable OpUntypedVariableKHR OpConstant OpSpecConstant OpUndef \
    OpSpecConstantOp OpSpecConstantComposite OpConstantCompositeReplicateEXT OpSpecConstantCompositeReplicateEXT \
    OpString OpName OpDecorate OpEntryPoint OpExecutionMode OpExtInst OpFunctionCall OpBranch OpBranchConditional \
    OpSwitch OpLoopMerge OpSelectionMerge OpGenericCastToPtrExplicit OpCopyLogical OpGraphARM OpGraphEntryPointARM \
    OpGraphConstantARM OpGraphInputARM OpGraphSetOutputARM";

/// The instructions that have tests of their own.
const TESTED_APART: &str = "OpName OpMemberDecorateIdEXT OpDecorationGroup OpGroupDecorate OpGroupMemberDecorate OpTypeStructContinuedINTEL \
    OpConstantCompositeContinuedINTEL OpSpecConstantCompositeContinuedINTEL";

const TERMINATORS: &str = "OpReturn OpReturnValue OpKill OpUnreachable OpTerminateInvocation OpIgnoreIntersectionKHR \
    OpTerminateRayKHR OpEmitMeshTasksEXT OpAbortKHR";

fn listed(list: &str, row: &Instruction) -> bool {
    list.split_whitespace().any(|name| name == row.khronos_name)
}

fn regular_rows() -> impl Iterator<Item = &'static Instruction> {
    let rows = [Set::Core, Set::Glsl, Set::OpenCl].into_iter().flat_map(Set::instructions);
    rows.filter(|row| row.place != Place::Nowhere && !listed(IRREGULAR, row))
}

/// Writes operands. Each id of a value is a new parameter of the function, so that a swap shows.
#[derive(Default)]
struct Operands {
    text: String,
    parameters: usize,
    in_function: bool,
    /// How often an operand that may be left out is there, and whether a mask has all its bits.
    varying: usize,
    all_bits: bool,
}

impl Operands {
    fn add(&mut self, grammar: &[Operand]) {
        for operand in grammar {
            let count = match operand.count {
                Count::One => 1,
                Count::Optional => self.varying.min(1),
                Count::Many => self.varying,
            };
            (0..count).for_each(|_| self.add_one(operand));
        }
    }

    fn add_one(&mut self, operand: &Operand) {
        let token = match operand.kind {
            OperandKind::Id if self.in_function => {
                self.parameters += 1;
                format!("%p{}", self.parameters)
            }
            OperandKind::Id if operand.name == "image_type" => "%image".into(),
            OperandKind::Id if operand.name.contains("type") => "%u32".into(),
            OperandKind::Id | OperandKind::EnumId(_) => "%three".into(),
            OperandKind::Type => "%u32".into(),
            OperandKind::String => "\"a \\\"text\\\"\"".into(),
            OperandKind::Float => "0.5".into(),
            OperandKind::Enum(kind) => {
                let cases = kind.table().enumerants;
                let cases = match kind {
                    EnumKind::StorageClass => &cases[7..8],
                    _ if !kind.table().is_mask => &cases[..1],
                    // Assembly has no names for several bits of such a mask.
                    EnumKind::MemoryAccess if operand.count == Count::One => &cases[2..3],
                    _ if self.all_bits => &cases[usize::from(cases[0].value == 0)..],
                    EnumKind::ImageOperands if operand.count == Count::One => &cases[2..3],
                    _ => &cases[..1],
                };
                self.text += &format!(" {}", Vec::from_iter(cases.iter().map(|case| case.name)).join("|"));
                return cases.iter().for_each(|case| self.add(case.parameters));
            }
            _ => u32::from(self.all_bits).to_string(),
        };
        self.text += &format!(" {token}");
    }
}

/// A module with these declarations, and a function with this body and parameters of these types.
fn module(declarations: &str, parameters: &[&str], body: &str) -> String {
    let three = if [declarations, body].concat().contains("%three") { "%three = OpConstant %u32 3" } else { "" };
    let image = if declarations.contains("%image") { "%image = OpTypeImage %u32 2D 0 0 0 1 Unknown" } else { "" };
    let listed =
        String::from_iter(parameters.iter().zip(1..).map(|(ty, n)| format!("%p{n} = OpFunctionParameter {ty}\n")));
    format!(
        "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL\n; Version: 1.6
         %void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n{three}\n{image}\n{declarations}\n%signature = OpTypeFunction %void %u32 {}
         %f = OpFunction %void None %signature\n%p0 = OpFunctionParameter %u32\n{listed}%entry = OpLabel\n{body}\nOpFunctionEnd",
        parameters.join(" ")
    )
}

fn instance(row: &Instruction, varying: usize, all_bits: bool) -> String {
    let mut operands = Operands { in_function: row.place == Place::Function, varying, all_bits, ..Operands::default() };
    operands.add(row.operands);
    let gives_nothing =
        row.set == Set::OpenCl && ["vstore", "prefetch"].iter().any(|s| row.khronos_name.starts_with(s));
    let ty = if gives_nothing { "%void" } else { "%u32" };
    let (import, head) = match (row.set, row.result) {
        (Set::Core, ResultKind::Nothing) => (String::new(), row.khronos_name.into()),
        (Set::Core, ResultKind::Untyped) => (String::new(), format!("%it = {}", row.khronos_name)),
        (Set::Core, ResultKind::Typed) => (String::new(), format!("%it = {} {ty}", row.khronos_name)),
        (set, _) => (
            format!("%1 = OpExtInstImport \"{}\"", set.name()),
            format!("%it = OpExtInst {ty} %1 {}", row.khronos_name),
        ),
    };
    let line = head + &operands.text;
    match row.place {
        Place::Type => module(&line, &["%it"], "OpReturn"),
        Place::Module => module(&line, &[], "OpReturn"),
        _ => {
            let end = if listed(TERMINATORS, row) { "" } else { "OpReturn" };
            module(&import, &vec!["%u32"; operands.parameters], &format!("{line}\n{end}"))
        }
    }
}

fn through_text(module: &Module, generic: bool) -> Module {
    let (cx, options) = (module.cx(), PrintOptions::default().generic(generic));
    let text = print(module, &options);
    let copy =
        parse(cx, &text, "test.mlir", &ParseOptions::default()).unwrap_or_else(|error| panic!("{error}\nin\n{text}"));
    assert_eq!(print(&copy, &options), text);
    copy
}

#[track_caller]
fn assert_survives(cx: &Context, source: &str, what: &str) {
    let copy = through_text(&read(cx, source), true);
    assert_same(&spirv::write_assembly(&copy).unwrap_or_else(|error| panic!("{what}: {error}")), source, what);
}

#[test]
fn every_opcode_is_in_some_test() {
    let sources = crate::modules();
    let met: HashSet<&str> = sources.iter().flat_map(|(_, source)| lines(source)).flatten().collect();
    let regular: HashSet<&str> = regular_rows().map(|row| row.khronos_name).collect();
    let rows = Set::Core.instructions().iter().filter(|row| !listed(TESTED_APART, row));
    let missing =
        Vec::from_iter(rows.map(|row| row.khronos_name).filter(|name| !met.contains(name) && !regular.contains(name)));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_instruction_keeps_all_its_operands() {
    let cx = context();
    for row in regular_rows() {
        let mut sources = vec![instance(row, 0, false), instance(row, 2, true)];
        sources.dedup();
        sources.iter().for_each(|source| assert_survives(&cx, source, row.khronos_name));
    }
}

#[test]
fn every_decoration_and_execution_mode_survives() {
    let cx = context();
    for kind in [EnumKind::Decoration, EnumKind::ExecutionMode] {
        for case in kind.table().enumerants {
            let mut operands = Operands { varying: 2, ..Operands::default() };
            operands.add(case.parameters);
            let is_all = |wanted| !case.parameters.is_empty() && case.parameters.iter().all(|p| p.kind == wanted);
            let form = if operands.text.contains('%') {
                "Id"
            } else if is_all(OperandKind::String) {
                "String"
            } else {
                ""
            };
            let rest = format!("{}{}", case.name, operands.text);
            let member = if form == "Id" { "IdEXT" } else { form };
            let declarations = match kind {
                EnumKind::ExecutionMode => format!("OpExecutionMode{} %f {rest}", if form == "Id" { form } else { "" }),
                _ => {
                    String::from_iter(
                        ["%f", "%p0", "%it", "%S"].map(|target| format!("OpDecorate{form} {target} {rest}\n")),
                    ) + &format!("OpMemberDecorate{member} %S 0 {rest}")
                }
            };
            let source =
                module(&format!("{declarations}\n%S = OpTypeStruct %u32"), &["%S"], "%it = OpNot %u32 %p0\nOpReturn");
            assert_survives(&cx, &source, case.name);
            assert_same(&spirv::write_assembly(&through_text(&read(&cx, &source), false)).unwrap(), &source, case.name);
        }
    }
}

#[test]
fn every_enumerant_reads_back_from_text() {
    let cx = context();
    let values = |kind: &EnumKind| kind.table().enumerants.iter().map(|case| case.value).chain([1 << 30]);
    let all = Vec::from_iter(EnumKind::ALL.iter().flat_map(|kind| values(kind).map(|value| kind.attr(&cx, value))));
    let mut module = Module::new(&cx);
    module.edit(|rw| rw.build(NewOp::new(builtin::CAST).result(Type::I32).attr("test.all", cx.array_attr(&all))));
    let copy = through_text(&module, false);
    let holder = copy.body().walk().next().unwrap();
    assert_eq!(copy.body().attr(holder, "test.all"), Some(cx.array_attr(&all)));
}

/// Types among which each instruction finds some that it accepts.
const TYPES: &str = "
    i32, i32, f32, f32, i1, i64, i16, f16, f64, vector<2xi32>, vector<3xi32>, vector<4xi32>, vector<2xf32>, vector<3xf32>,
    vector<4xf32>, vector<2xi1>, vector<4xi8>, !spirv.matrix<2 x vector<2xf32>>, !spirv.matrix<4 x vector<3xf32>>,
    !spirv.struct<(i32, i32)>, !spirv.struct<(f32, f32)>, !spirv.struct<(f32, i32)>, !spirv.struct<(i32, f32)>,
    !spirv.struct<(i32, vector<4xf32>)>, !spirv.ptr<i32, Function>, !spirv.ptr<f32, Function>, !spirv.ptr<i32, Generic>,
    !spirv.ptr<f32, Input>, !spirv.ptr<i32, Image>, !spirv.ptr<f16, Function>, !spirv.ptr<i8, UniformConstant>,
    !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32>)>, CrossWorkgroup>, !spirv.ptr<!spirv.ray_query_khr, Function>,
    !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown>,
    !spirv.ptr<!spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32ui>, UniformConstant>,
    !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown>>,
    !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixB>,
    !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, !spirv.untyped_pointer_khr<Function>, !spirv.sampler,
    !spirv.acceleration_structure_khr, !spirv.event, !spirv.device_event, !spirv.queue, !spirv.reserve_id,
    !spirv.pipe<ReadOnly>, !spirv.pipe_storage, !spirv.named_barrier";

fn in_function<T>(module: &mut Module, edit: impl FnOnce(&mut Rewriter) -> T) -> T {
    module.edit(|rw| {
        rw.enter(rw.isolated_ops()[0], |rw| {
            let function = rw.isolated_ops()[0];
            let (outcome, inputs) = rw.enter(function, |rw| {
                (edit(rw), Vec::from_iter(rw.args(rw.entry(rw.root()).unwrap()).iter().map(|&arg| rw.ty(arg))))
            });
            let ty = rw.cx().type_attr(rw.cx().function_type(&inputs, &[]));
            rw.set_attr(function, keys::FUNCTION_TYPE, ty);
            outcome
        })
    })
}

/// Retypes the operands and the result of the instance until the verifier accepts it, chiefly those that it blames.
fn find_types(module: &mut Module, types: &[Type], rng: &mut fastrand::Rng, attempts: usize) -> bool {
    let (operands, result): (Vec<Value>, _) = in_function(module, |rw| {
        let op = rw.walk().next().unwrap();
        (rw.operands(op).to_vec(), rw.results(op).next())
    });
    for _ in 0..attempts {
        let Err(error) = module.verify() else { return true };
        let message = &error.diagnostics()[0].message;
        let blamed = match message.split_once("op operand #") {
            Some((_, rest)) => {
                rest.split(' ').next().and_then(|index| operands.get(index.parse::<usize>().ok()?)).copied()
            }
            None => result.filter(|_| message.contains("op result")),
        };
        let any = rng.choice(Vec::from_iter(operands.iter().copied().chain(result)));
        let Some(value) = blamed.filter(|_| rng.u8(..40) > 0).or(any) else { return false };
        in_function(module, |rw| rw.set_type(value, types[rng.usize(..types.len())]));
    }
    false
}

#[test]
fn every_op_has_types_that_verify_and_survives_its_custom_form() {
    let (cx, mut rng) = (context(), fastrand::Rng::with_seed(1));
    let types = spirula::text::parse_attr(&cx, &format!("[{TYPES}]")).unwrap().as_array(&cx).unwrap();
    let types = Vec::from_iter(types.iter().map(|ty| ty.as_type(&cx).unwrap()));
    let mut untyped = Vec::new();
    for row in regular_rows().filter(|row| row.place == Place::Function && row.kind != ops::RETURN_VALUE) {
        let mut candidates = (0..30).map(|round| read(&cx, &instance(row, round % 3, false)));
        let Some(module) =
            candidates.find_map(|mut module| find_types(&mut module, &types, &mut rng, 400).then_some(module))
        else {
            untyped.push(row.khronos_name);
            continue;
        };
        let binary = spirv::write(&module).unwrap();
        let copy = through_text(&spirv::read(&cx, &crate::bytes_of(&binary), "test.spv").unwrap(), false);
        copy.verify().unwrap();
        assert_same(&spirv::write_assembly(&copy).unwrap(), &spirv::write_assembly(&module).unwrap(), row.name);
    }
    assert!(untyped.is_empty(), "no types were found for {untyped:?}");
}
