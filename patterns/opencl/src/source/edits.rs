//! Edits the text of clang's LLVM IR where the SPIR-V back end would lose or misread it, and no header or flag helps.

/// - Each `local` variable gets an initializer, which makes the back end declare it with its own type. Without one it
///   takes the type of whatever the variable's address meets first, such as one element.
/// - What `#pragma OPENCL FP_CONTRACT ON` contracts becomes a call of `mad`. The back end would write an `fma`, which
///   must be exact and so is slow.
/// - The intrinsics for signed overflow get bodies. The back end stops at two of them, and gets the third wrong.
pub(super) fn protect(ir: &str) -> String {
    let checks: Vec<_> = ir.lines().filter_map(declared_overflow_check).collect();
    let mut renamed = vec![("@llvm.fmuladd.".to_owned(), "@spirula.mad.".to_owned())];
    for (operation, ty) in &checks {
        renamed.push((format!("@llvm.s{operation}.with.overflow.{ty}("), format!("@spirula.s{operation}.{ty}(")));
    }
    let mut edited = String::with_capacity(ir.len());
    for line in ir.split_inclusive('\n').filter(|line| declared_overflow_check(line).is_none()) {
        let is_local = line.contains(" addrspace(3) global ");
        if !line.starts_with('@') {
            edited.push_str(&renamed.iter().fold(line.to_owned(), |line, (old, new)| line.replace(old, new)));
        } else if let Some((before, after)) = line.rsplit_once(" undef").filter(|_| is_local) {
            edited.extend([before, " zeroinitializer", after]);
        } else {
            edited.push_str(line);
        }
    }
    edited.extend(checks.into_iter().map(|(operation, ty)| overflow_check(operation, ty)));
    edited
}

/// The operation and the type of a line such as `declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)`.
fn declared_overflow_check(line: &str) -> Option<(&str, &str)> {
    let (_, name) = line.strip_prefix("declare ")?.split_once("@llvm.s")?;
    name.split_once('(')?.0.split_once(".with.overflow.").filter(|(_, ty)| ty.starts_with('i'))
}

/// The definition of a function that gives the result of `add`, `sub` or `mul`, and whether that overflows.
fn overflow_check(operation: &str, ty: &str) -> String {
    // Adding a negative number, or subtracting a positive one, makes a number less unless it overflows.
    let sum_test = |lowers: &str| {
        format!(
            "%should_fall = icmp {lowers} {ty} %b, 0
             %falls = icmp slt {ty} %result, %a
             %overflows = xor i1 %should_fall, %falls"
        )
    };
    let test = match operation {
        "add" => sum_test("slt"),
        "sub" => sum_test("sgt"),
        // Dividing undoes a product that fits. A factor of 0 or -1 overflows only if both `b` and `-b` are negative.
        _ => format!(
            "%next = add {ty} %a, 1
             %is_small = icmp ult {ty} %next, 2
             %divisor = select i1 %is_small, {ty} 1, {ty} %a
             %quotient = sdiv {ty} %result, %divisor
             %differs = icmp ne {ty} %quotient, %b
             %common = and {ty} %result, %b
             %stays_negative = icmp slt {ty} %common, 0
             %overflows = select i1 %is_small, i1 %stays_negative, i1 %differs"
        ),
    };
    format!(
        "define internal {{ {ty}, i1 }} @spirula.s{operation}.{ty}({ty} %a, {ty} %b) {{
           %result = {operation} {ty} %a, %b
           {test}
           %first = insertvalue {{ {ty}, i1 }} poison, {ty} %result, 0
           %both = insertvalue {{ {ty}, i1 }} %first, i1 %overflows, 1
           ret {{ {ty}, i1 }} %both
         }}\n"
    )
}
