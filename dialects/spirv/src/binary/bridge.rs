//! Conversion to and from rspirv's data representation, by way of words.

use rspirv::binary::{Assemble, Consumer, ParseAction};
use rspirv::dr;
use spirula::{Context, Error, ErrorKind, Module, Result};

use crate::grammar::{Class, Set, opcode};

/// Reads a module that rspirv holds, as [`read`](crate::read) does a binary. Errors give offsets into its words.
///
/// ```
/// use rspirv::spirv::{AddressingModel, Capability, MemoryModel};
///
/// let mut builder = rspirv::dr::Builder::new();
/// builder.capability(Capability::Shader);
/// builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
///
/// let cx = spirula::Context::new([spirula_spirv::dialect()]);
/// let module = spirula_spirv::from_rspirv(&cx, &builder.module())?;
/// assert_eq!(spirula_spirv::to_rspirv(&module)?.capabilities.len(), 1);
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn from_rspirv(cx: &Context, module: &dr::Module) -> Result<Module> {
    if module.header.is_none() {
        return Err(Error::new("the rspirv module has no header, which would give its version"));
    }
    crate::binary::read::read_words(cx, &module.assemble(), "<rspirv>")
        .map_err(|error| error.classify(ErrorKind::Syntax))
}

/// What [`write`](crate::write) gives, as rspirv holds it. It is an error if rspirv cannot parse or hold all of it.
pub fn to_rspirv(module: &Module) -> Result<dr::Module> {
    let mut sorter = Sorter::default();
    match rspirv::binary::parse_words(crate::write(module)?, &mut sorter) {
        Ok(()) => Ok(sorter.module),
        Err(error) => Err(Error::new(format_args!("rspirv refuses the module: {error}"))),
    }
}

/// Puts each instruction in its place. rspirv's own loader knows no place for many, such as `OpExecutionModeId`.
#[derive(Default)]
struct Sorter {
    module: dr::Module,
    function: Option<dr::Function>,
    /// An `OpLine` between functions, which rspirv can only hold in the block that follows.
    line: Option<dr::Instruction>,
}

impl Sorter {
    fn section(&mut self, number: u16) -> &mut Vec<dr::Instruction> {
        let module = &mut self.module;
        match (number, Set::Core.instruction(number.into()).map(|row| row.class)) {
            (opcode::Capability, _) => &mut module.capabilities,
            (opcode::Extension, _) => &mut module.extensions,
            (opcode::ExtInstImport, _) => &mut module.ext_inst_imports,
            (opcode::EntryPoint, _) => &mut module.entry_points,
            (opcode::ExecutionMode | opcode::ExecutionModeId, _) => &mut module.execution_modes,
            (opcode::Name | opcode::MemberName, _) => &mut module.debug_names,
            (opcode::ModuleProcessed, _) => &mut module.debug_module_processed,
            (opcode::Line | opcode::NoLine, _) => &mut module.types_global_values,
            (_, Some(Class::Debug)) => &mut module.debug_string_source,
            (_, Some(Class::Annotation)) => &mut module.annotations,
            _ => &mut module.types_global_values,
        }
    }
}

impl Consumer for Sorter {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.module.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, inst: dr::Instruction) -> ParseAction {
        let is_after_function = !self.module.functions.is_empty();
        match (inst.class.opcode as u16, &mut self.function) {
            (opcode::Function, _) => self.function = Some(dr::Function { def: Some(inst), ..dr::Function::new() }),
            (opcode::FunctionEnd, Some(function)) => {
                (function.end, self.line) = (Some(inst), None);
                self.module.functions.extend(self.function.take());
            }
            (opcode::Label, Some(function)) => {
                function.blocks.push(dr::Block { label: Some(inst), instructions: Vec::from_iter(self.line.take()) });
            }
            (_, Some(function)) => {
                function.blocks.last_mut().map_or(&mut function.parameters, |block| &mut block.instructions).push(inst);
            }
            (opcode::MemoryModel, None) => self.module.memory_model = Some(inst),
            (opcode::Line, None) if is_after_function => self.line = Some(inst),
            (_, None) if is_after_function => {
                return ParseAction::Error(
                    format!("it has no place for Op{} after a function", inst.class.opname).into(),
                );
            }
            (number, None) => self.section(number).push(inst),
        }
        ParseAction::Continue
    }
}
