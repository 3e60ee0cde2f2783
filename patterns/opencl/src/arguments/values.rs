//! Gathers a kernel's by-value arguments in one block.

use spirula::{Attr, Body, Name, NewOp, Result, Rewriter, Type, Value};
use spirula_spirv::{ArrayType, StorageClass, StructType, ops};

use super::{Argument, Kind, Lowering, declare_for};
use crate::build::{address_of, aligned, at_entry, bitcast, offset_by, private_copy};
use crate::module::{Kernel, bound, global_variable};
use crate::reflection::Fact;
use crate::sizes::Sizes;

/// A variable of bytes, and the type of its address.
pub(super) type Block = (Name, Type);

impl Lowering<'_> {
    /// `bindings` counts the kernel's descriptors. Gives the push constants, if there are any.
    ///
    /// They hold the values of the launch, then what the host tells of images and samplers, then the arguments.
    pub(super) fn pass_values(
        &mut self,
        module: &mut Rewriter,
        kernel: &Kernel,
        declaration: Attr,
        arguments: &[Argument],
        bindings: &mut u32,
    ) -> Result<Option<Block>> {
        let cx = module.cx();
        let told = arguments.iter().filter(|argument| matches!(argument.kind, Kind::Told(..)));
        let first_told = self.launch.pushed_bytes();
        let reserved = first_told + 4 * told.clone().count() as u64;
        let limit = self.options.max_push_constant_size.into();
        if reserved > limit {
            let why = format!("needs {reserved} bytes of push constants before any argument, and may have {limit}");
            return Err(kernel.refuse(module, kernel.function, why));
        }
        let lacks_descriptor = self.needs_descriptor && *bindings == 0;
        let is_pushed = place(arguments, reserved).1 <= limit && !lacks_descriptor;
        // clvk keeps what it tells and the arguments in one array of bytes, wherever they go.
        let shares_offsets = is_pushed || self.options.clvk && reserved > first_told;
        let (places, end) = place(arguments, if shares_offsets { reserved } else { 0 });
        let fits_uniform = |&(argument, ..): &(&Argument, u64, u64)| match argument.kind {
            Kind::Value { content, .. } => suits_uniform_rules(module, &self.sizes, content),
            _ => true,
        };
        let (class, fact) = match () {
            _ if is_pushed => (StorageClass::PushConstant, Fact::ArgumentPodPushConstant),
            _ if places.iter().all(fits_uniform) => (StorageClass::Uniform, Fact::ArgumentPodUniform),
            _ => (StorageClass::StorageBuffer, Fact::ArgumentPodStorageBuffer),
        };
        let [set, binding] = [self.sets.arguments, *bindings];
        let mut declare_block = |class, size: u64| {
            let (variable, pointer) = global_variable(cx, ArrayType::get(cx, Type::I8, size.max(1) as u32), class);
            let variable =
                if class == StorageClass::PushConstant { variable } else { bound(cx, variable, [set, binding]) };
            (declare_for(module, kernel, "values", variable), pointer)
        };
        let block = (!places.is_empty()).then(|| declare_block(class, end));
        *bindings += u32::from(block.is_some() && !is_pushed);
        // The last vector of the launch has no padding after it.
        let used = if reserved > first_told { reserved } else { reserved.saturating_sub(4) };
        let pushed = (reserved > 0)
            .then(|| block.filter(|_| is_pushed).unwrap_or_else(|| declare_block(StorageClass::PushConstant, used)));

        for (argument, offset) in told.zip((first_told..).step_by(4)) {
            let (Kind::Told(fact, ordinal), Some(pushed)) = (argument.kind, pushed) else { continue };
            self.reflection.add(module, fact, &[declaration], &[ordinal, offset as u32, 4], None);
            module.enter(kernel.function, |rw| {
                at_entry(rw);
                let value = load_from(rw, pushed, offset, argument.ty);
                rw.replace_uses(argument.value, value);
            });
        }
        for (argument, offset, size) in places {
            let place = [set, binding, offset as u32, size as u32];
            self.describe(module, fact, declaration, argument, &place[if is_pushed { 2 } else { 0 }..]);
            module
                .enter(kernel.function, |rw| block.map(|block| read_argument(rw, argument, block, offset, is_pushed)));
        }
        Ok(pushed)
    }
}

/// Each by-value argument with its offset and size, and where the last ends.
fn place(arguments: &[Argument], mut end: u64) -> (Vec<(&Argument, u64, u64)>, u64) {
    let mut places = Vec::new();
    for argument in arguments {
        if let Kind::Value { size, alignment, .. } = argument.kind {
            places.push((argument, end.next_multiple_of(alignment), size));
            end = end.next_multiple_of(alignment) + size;
        }
    }
    (places, end)
}

/// Whether the arrays and structs inside a type are at multiples of 16 bytes, as std140 needs. Padding may be anywhere.
fn suits_uniform_rules(module: &Body, sizes: &Sizes, ty: Type) -> bool {
    let cx = module.cx();
    let mut pending = vec![ty];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if let Some(array) = ArrayType::of(cx, ty) {
            if sizes.size(array.element()).is_none_or(|stride| stride % 16 != 0) {
                return false;
            }
            pending.push(array.element());
        }
        let Some((structure, layout)) = StructType::of(cx, ty).zip(sizes.layout(ty)).filter(|_| seen.insert(ty)) else {
            continue;
        };
        for (member, &offset) in structure.members().zip(&*layout.offsets) {
            let (array, Some(own)) = (ArrayType::of(cx, member.ty), sizes.layout(member.ty)) else { return false };
            if array.is_some_and(|array| array.element() == Type::I8) && own.size < layout.alignment {
                continue;
            }
            let is_aggregate = array.is_some() || StructType::of(cx, member.ty).is_some();
            if offset % if is_aggregate { 16 } else { own.alignment.min(16) } != 0 {
                return false;
            }
            pending.push(member.ty);
        }
    }
    true
}

/// Loads a `content` from a block.
pub(super) fn load_from(rw: &mut Rewriter, (block, pointer): Block, offset: u64, content: Type) -> Value {
    let start = address_of(rw, block, pointer);
    let address = offset_by(rw, start, offset as i64, content);
    let alignment = 1 << (offset | 16).trailing_zeros();
    rw.value(NewOp::new(ops::LOAD).operands(&[address]).attrs(aligned(rw.cx(), alignment, false)).result(content))
}

fn read_argument(rw: &mut Rewriter, argument: &Argument, block: Block, offset: u64, is_pushed: bool) {
    let Kind::Value { content, size, alignment } = argument.kind else { return };
    at_entry(rw);
    let value = if argument.ty == content {
        load_from(rw, block, offset, content)
    } else {
        let start = address_of(rw, block.0, block.1);
        let address = offset_by(rw, start, offset as i64, content);
        // Push constants may be indexed only by what is the same for every invocation.
        if is_pushed || !is_only_read(rw, argument.value) {
            private_copy(rw, address, content, size, alignment)
        } else {
            bitcast(rw, address, argument.ty)
        }
    };
    rw.replace_uses(argument.value, value);
}

fn is_only_read(body: &Body, pointer: Value) -> bool {
    let mut pending = vec![pointer];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        for at in body.uses(pointer) {
            let op = body.user(at);
            let derived = match (body.kind(op), body.receiving_arg(at)) {
                (_, Some(argument)) => argument,
                (ops::LOAD, _) => continue,
                (ops::COPY_MEMORY | ops::COPY_MEMORY_SIZED, _) if body.as_operand(at) == Some(1) => continue,
                (kind, _) if matches!(kind, ops::BITCAST | ops::SELECT) || crate::pointers::is_chain(kind) => {
                    body.result(op, 0)
                }
                _ => return false,
            };
            pending.extend(seen.insert(derived).then_some(derived));
        }
    }
    true
}
