//! Types that share their parts, or refer to each other, give text in proportion to their number.

use spirula::{Attr, Context, Module, NewOp, Type};
use spirula_opt::spirv::{Member, PointerType, StorageClass, StructType, ops};
use spirula_tests::opt_text;

fn assert_reads_back(make: impl FnOnce(&Context) -> Vec<Type>) {
    let cx = spirula_opt::Tool::default().context();
    let mut module = Module::new(&cx);
    // Each value is used at its type, so a type that is read as two is an error.
    for ty in make(&cx) {
        let inner = StructType::of(&cx, ty).and_then(|structure| structure.member(0)).unwrap().ty;
        assert!(cx.display(ty).len() < 10_000_000);
        module.edit(|rw| {
            let whole = rw.emit(ops::UNDEF, &[], ty);
            let first = NewOp::new(ops::COMPOSITE_EXTRACT).attr("indices", spirula_opt::spirv::attrs::words(&cx, &[0]));
            let part = rw.value(first.operands(&[whole]).result(inner));
            rw.emit(ops::COPY_OBJECT, &[part], inner);
        });
    }
    let text = module.to_string();
    assert!(text.len() < 1_000_000);
    assert!(opt_text(&[], &text) == text);
}

#[test]
fn a_struct_that_doubles_at_each_level() {
    assert_reads_back(|cx| vec![(0..60).fold(Type::F32, |inner, _| StructType::literal(cx, &[inner, inner]))]);
}

#[test]
fn structs_that_all_point_to_each_other() {
    for name in [|index| format!("_{index}"), |index| format!("Node{index}")] {
        assert_reads_back(|cx| {
            let structs: Vec<Type> = (0..8).map(|_| StructType::declare(cx)).collect();
            let pointer = |&ty: &Type| Member::new(PointerType::get(cx, ty, StorageClass::PhysicalStorageBuffer));
            let members: Vec<Member> = structs.iter().map(pointer).collect();
            for (index, &declared) in structs.iter().enumerate() {
                assert!(StructType::define(cx, declared, &name(index), &members, Attr::EMPTY_DICT));
            }
            structs[..2].to_vec()
        });
    }
}
