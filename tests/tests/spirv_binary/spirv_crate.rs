//! Conversions between our enums and those of the `spirv` crate.

use rspirv::spirv as theirs;
use spirula_opt::spirv as ours;
use spirula_opt::spirv::grammar::{Instruction, Set};

macro_rules! convert {
    // The crate lacks this enum.
    (GatherModes $misfits:ident) => {};
    ($kind:ident $misfits:ident) => {
        for case in ours::EnumKind::$kind.table().enumerants {
            let value = ours::$kind(case.value);
            match theirs::$kind::try_from(value) {
                Ok(converted) if is_named(&format!("{converted:?}"), case) => {
                    assert_eq!(ours::$kind::from(converted), value);
                }
                other => $misfits.push(format!("{} {}: {other:?}", stringify!($kind), case.name)),
            }
        }
    };
}

macro_rules! enums {
    ($($kind:ident $category:ident $enumerants:tt)*) => {
        /// Converts each enumerant there and back. Returns the names of those that the crate lacks or names otherwise.
        fn convert_all() -> Vec<String> {
            let mut misfits = Vec::new();
            $(convert!($kind misfits);)*
            misfits
        }
    };
}

include!("../../../dialects/spirv/src/grammar/generated/enums.rs");

/// Whether the crate's `Debug` text for a value has the enumerant's name. It spells a bit as `Mask(NOT_NAN)`, and no bit
/// as `Mask(0x0)`.
fn is_named(debug: &str, case: &ours::grammar::Enumerant) -> bool {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let mut names = case.aliases.iter().chain([&case.name]);
    names.any(|name| letters(debug).contains(&letters(name))) || case.value == 0 && debug.ends_with("(0x0)")
}

#[test]
fn enumerants_convert_both_ways_under_the_same_name() {
    // The crate's grammar is revision 4 and ours is revision 7, which alone added 30.
    let misfits = convert_all();
    assert!(misfits.iter().all(|misfit| misfit.contains("the spirv crate has no")), "{misfits:#?}");
    assert!(misfits.len() < 50, "{misfits:#?}");
}

#[test]
fn masks_keep_all_their_bits_and_unknown_values_are_refused() {
    let access = ours::MemoryAccess::Volatile | ours::MemoryAccess::Aligned;
    let converted = theirs::MemoryAccess::VOLATILE | theirs::MemoryAccess::ALIGNED;
    assert_eq!(theirs::MemoryAccess::try_from(access).unwrap(), converted);
    assert_eq!(ours::MemoryAccess::from(converted), access);

    let error = theirs::StorageClass::try_from(ours::StorageClass(60_000)).unwrap_err();
    assert!(error.to_string().contains("no StorageClass 60000"), "{error}");
    assert!(theirs::MemoryAccess::try_from(access | ours::MemoryAccess(1 << 31)).is_err());
}

#[test]
fn opcodes_convert_both_ways() {
    let add = <&Instruction>::try_from(theirs::Op::IAdd).unwrap();
    assert_eq!(add.kind, ours::ops::I_ADD);
    assert_eq!(theirs::Op::try_from(add).unwrap(), theirs::Op::IAdd);
    // An extended instruction's number is no core opcode.
    assert!(theirs::Op::try_from(&Set::Glsl.instructions()[0]).is_err());
}
