//! The questions about types and modules that rules can ask, after `use "spirv/natives.rules";`.

use spirula::rules::{Library, RuleSet};
use spirula::{Name, Type, View};

use super::declares;
use crate::{Capability, Version, types};

pub(crate) const NATIVES: Library = Library::new("spirv/natives.rules", "").natives(add_to);

fn add_to(rules: &mut RuleSet) {
    rules
        .native("member_count", |view: View, ty: Type| types::element_count(view.cx(), ty))
        .native("member_type", |view: View, ty: Type, index: usize| types::element(view.cx(), ty, index))
        .native("declares", declares_capability)
        .native("can_use_version", can_use_version);
}

fn declares_capability(view: View, name: Name) -> Result<bool, String> {
    let name = view.cx().str(name);
    let capability = Capability::named(name).ok_or_else(|| format!("there is no capability called `{name}`"))?;
    Ok(declares(view, &[capability]))
}

fn can_use_version(view: View, major: u32, minor: u32) -> bool {
    let known = (major == 1 && minor <= 0xff).then(|| Version::from_word(major << 16 | minor << 8)).flatten();
    known.is_some_and(|version| Version::usable(view) >= version)
}
