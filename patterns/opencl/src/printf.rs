//! `--opencl-lower-printf`: makes each `printf` append a record to a buffer, which the host prints.
//!
//! The layout is clspv's. The buffer's first word counts the words that were asked for. A record is the number of its
//! format string and then its arguments, each in whole words. A string is passed as its number too.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{AttrKind, Name, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_legalize::repack;
use spirula_spirv::{
    ExecutionModel, MemorySemantics, PointerType, RuntimeArrayType, Scope, StorageClass, attrs, flatten_regions, keys,
    ops,
};

use crate::Options;
use crate::build::{
    self, address_of, binary_with, bitcast, class_of, compare, element_at, if_else, int, lanes, offset_by, select,
};
use crate::data::{Data, expand_constant_addresses};
use crate::module::{Kernel, declare, global_variable, named_by, ops_of};
use crate::pointers::{chain_offset, is_chain};
use crate::reflection::{Fact, Reflection};
use crate::sizes::Sizes;

/// The mark on the buffer, which holds its size in bytes. `--opencl-lower-arguments` binds it.
pub(crate) const BUFFER: &str = "opencl.printf_buffer";

/// How many places are followed back from one pointer. A pointer that moves in a loop has no end of them.
const MAX_PLACES: usize = 4096;

/// A string literal, and where it is.
struct Literal {
    text: String,
    variable: (Name, Type),
    offset: i64,
}

/// A string, and if it is a format, the sizes of its arguments.
type Entry = (String, Vec<u32>);

struct Printer<'a> {
    sizes: &'a Sizes<'a>,
    buffer: (Name, Type),
    /// How many words follow the count.
    capacity: i64,
    /// Whether a format without a `%` must be printed through `%s`. clvk drops all the records after such a format.
    quotes_plain_text: bool,
    entries: Vec<Entry>,
    numbers: FxHashMap<Entry, usize>,
}

pub(crate) fn lower(module: &mut Rewriter, options: &Options) -> Result<()> {
    let cx = module.cx();
    let mut kernels = Kernel::all(module, ExecutionModel::Kernel)?;
    kernels.retain(|kernel| module.inner(kernel.function).is_some_and(|body| !ops_of(body, ops::CL_PRINTF).is_empty()));
    let Some(first) = kernels.first() else { return Ok(()) };
    let (variable, pointer) = global_variable(cx, RuntimeArrayType::get(cx, Type::I8), StorageClass::StorageBuffer);
    let variable = variable.attr(BUFFER, attrs::word(cx, options.printf_buffer_size));
    let buffer = (declare(module, first.function, "printf_buffer", variable), pointer);

    let sizes = Sizes::new(module);
    let capacity = i64::from(options.printf_buffer_size / 4).max(1) - 1;
    let mut printer = Printer {
        sizes: &sizes,
        buffer,
        capacity,
        quotes_plain_text: options.clvk,
        entries: Vec::new(),
        numbers: FxHashMap::default(),
    };
    for kernel in &kernels {
        module.enter(kernel.function, |rw| -> Result<()> {
            expand_constant_addresses(rw, &sizes);
            for op in ops_of(rw, ops::CL_PRINTF) {
                let status = printer.print(rw.before(op), op).map_err(|why| kernel.refuse(rw, op, why))?;
                rw.replace(op, &[status]);
            }
            flatten_regions(rw);
            Ok(())
        })?;
    }
    let mut reflection = Reflection::new(options);
    for (number, (text, argument_sizes)) in printer.entries.iter().enumerate() {
        let first = [attrs::word(cx, number as u32), cx.string_attr(text)];
        reflection.add(module, Fact::PrintfInfo, &first, argument_sizes, None);
    }
    Ok(())
}

impl Printer<'_> {
    /// Builds what a call does, and gives its result.
    fn print(&mut self, rw: &mut Rewriter, op: OpId) -> Result<Value, &'static str> {
        let operands = rw.operands(op).to_vec();
        let (&format, arguments) = operands.split_first().ok_or("has no format")?;
        let result = rw.results(op).next().map(|result| rw.ty(result));
        if result != Some(Type::I32) {
            return Err("does not give an `int`");
        }
        let formats = self.literals(rw, format).ok_or("has a format that is no string literal")?;
        if formats.iter().any(|format| prints_address(&format.text)) {
            return Err("prints an address with `%p`, and spirula gives a pointer no real address");
        }
        if self.quotes_plain_text && formats.iter().all(|format| !format.text.contains('%')) {
            let text = self.number_of(rw, format, formats, &[]);
            let number = self.number_for(rw, ("%s".to_owned(), vec![4]));
            return Ok(self.append(rw, number, &[text]));
        }
        let (mut words, mut argument_sizes) = (Vec::new(), Vec::new());
        for &argument in arguments {
            let own = self.words_of(rw, argument)?;
            argument_sizes.push(4 * own.len() as u32);
            words.extend(own);
        }
        let number = self.number_of(rw, format, formats, &argument_sizes);
        Ok(self.append(rw, number, &words))
    }

    fn words_of(&mut self, rw: &mut Rewriter, argument: Value) -> Result<Vec<Value>, &'static str> {
        if class_of(rw, argument).is_some() {
            let strings = self.literals(rw, argument).ok_or("prints a string that is no literal")?;
            return Ok(vec![self.number_of(rw, argument, strings, &[])]);
        }
        let width = rw.ty(argument).element(rw.cx()).bit_width(rw.cx());
        if !matches!(width, Some(8 | 16 | 32 | 64)) {
            return Err("prints something that is neither a number nor a vector");
        }
        let argument = unpromoted(rw, argument);
        let parts = lanes(rw, argument);
        Ok(repack(rw, &parts, Type::I32))
    }

    /// The string literals that a pointer may point to. It is `None` if it may point elsewhere.
    fn literals(&self, rw: &Rewriter, pointer: Value) -> Option<Vec<Literal>> {
        let (mut literals, mut pending, mut seen) = (Vec::new(), vec![(pointer, 0_i64)], FxHashSet::default());
        while let Some((pointer, offset)) = pending.pop() {
            if !seen.insert((pointer, offset)) {
                continue;
            }
            if seen.len() > MAX_PLACES || rw.parameters().contains(&pointer) {
                return None;
            }
            let Some(op) = rw.defining_op(pointer) else {
                pending.extend(rw.incoming_values(pointer).map(|source| (source, offset)));
                continue;
            };
            match rw.kind(op) {
                ops::UNDEF => {}
                ops::BITCAST | ops::COPY_OBJECT => pending.push((rw.operand(op, 0), offset)),
                ops::SELECT => pending.extend(rw.operands(op)[1..].iter().map(|&source| (source, offset))),
                kind if is_chain(kind) => {
                    let step = chain_offset(rw, self.sizes, op)?.as_constant()?;
                    pending.push((rw.operand(op, 0), offset.checked_add(step)?));
                }
                ops::ADDRESS_OF => {
                    let (module, global) = named_by(rw.view(), op, keys::VARIABLE)?;
                    let data = Data::of(module, self.sizes, global).ok()?;
                    let text = data.bytes.get(usize::try_from(offset).ok()?..)?.split(|&byte| byte == 0).next()?;
                    let variable = (module.symbol_name(global)?, rw.ty(pointer));
                    literals.push(Literal { text: String::from_utf8_lossy(text).into(), variable, offset });
                }
                _ => return None,
            }
        }
        Some(literals)
    }

    fn number_for(&mut self, rw: &mut Rewriter, entry: Entry) -> Value {
        let number = *self.numbers.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            self.entries.len() - 1
        });
        int(rw, Type::I32, number as i64)
    }

    /// The number of the one of `literals` that `pointer` points to.
    fn number_of(&mut self, rw: &mut Rewriter, pointer: Value, literals: Vec<Literal>, sizes: &[u32]) -> Value {
        let mut chosen = None;
        for Literal { text, variable, offset } in literals {
            let number = self.number_for(rw, (text, sizes.to_vec()));
            chosen = Some(chosen.map_or(number, |other| {
                let start = address_of(rw, variable.0, variable.1);
                let place = offset_by(rw, start, offset, Type::I8);
                let place = bitcast(rw, place, rw.ty(pointer));
                let is_it = rw.emit(ops::PTR_EQUAL, &[pointer, place], Type::I1);
                select(rw, is_it, number, other)
            }));
        }
        chosen.unwrap_or_else(|| build::undef(rw, Type::I32))
    }

    /// Appends a record. Gives 0, or -1 if it does not fit.
    fn append(&self, rw: &mut Rewriter, number: Value, words: &[Value]) -> Value {
        let cx = rw.cx();
        let buffer = address_of(rw, self.buffer.0, self.buffer.1);
        let count = bitcast(rw, buffer, PointerType::get(cx, Type::I32, StorageClass::CrossWorkgroup));
        let length = int(rw, Type::I32, 1 + words.len() as i64);
        let reserve = NewOp::new(ops::ATOMIC_I_ADD).operands(&[count, length]).result(Type::I32);
        let reserve = reserve.attr("memory_scope", Scope::Device.attr(cx));
        let start = rw.value(reserve.attr("semantics", MemorySemantics(0).attr(cx)));
        let write = |rw: &mut Rewriter, skipped: i64, words: &[Value]| {
            let limit = int(rw, Type::I32, (self.capacity + 1 - skipped - words.len() as i64).max(0));
            let fits = compare(rw, ops::U_LESS_THAN, start, limit);
            if_else(rw, fits, &[], |rw, holds| {
                for (position, &word) in (1 + skipped..).zip(words).filter(|_| holds) {
                    let index = binary_with(rw, ops::I_ADD, start, position);
                    let place = element_at(rw, count, Type::I32, index);
                    build::store(rw, place, word);
                }
                Vec::new()
            });
            fits
        };
        // The record that the buffer's end cuts still gets its number, from which the host sees that it is cut.
        write(rw, 0, &[number]);
        let fits = write(rw, 1, words);
        let [written, dropped] = [0, -1].map(|status| int(rw, Type::I32, status));
        select(rw, fits, written, dropped)
    }
}

/// The `float` that C has promoted to a `double` argument, so that printing it needs no 64-bit floats.
fn unpromoted(rw: &mut Rewriter, argument: Value) -> Value {
    let Some(op) = rw.defining_op(argument).filter(|_| rw.ty(argument) == Type::F64) else { return argument };
    match (rw.kind(op), rw.attr(op, keys::VALUE).map(|value| value.kind(rw.cx()))) {
        (ops::F_CONVERT, _) => build::convert(rw, ops::F_CONVERT, rw.operand(op, 0), Type::F32),
        (ops::CONSTANT, Some(AttrKind::Float(number, _))) => {
            let number = f64::from_bits(number.bits() as u64);
            let is_single = f64::from(number as f32) == number;
            if is_single { build::float(rw, Type::F32, number) } else { argument }
        }
        (ops::CONSTANT, _) => build::float(rw, Type::F32, 0.0),
        _ => argument,
    }
}

fn prints_address(format: &str) -> bool {
    let mut rest = format.chars();
    while rest.any(|letter| letter == '%') {
        if rest.find(|&letter| "diouxXfFeEgGaAcsp%".contains(letter)) == Some('p') {
            return true;
        }
    }
    false
}
