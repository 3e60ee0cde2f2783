//! The data that a file keeps after its ops, between `{-#` and `#-}`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use crate::Name;

/// The resources of a module, in the order of the source.
#[derive(Clone, Default, Debug)]
pub(crate) struct Resources(pub(super) Vec<Resource>);

#[derive(Clone, Debug)]
pub(super) struct Resource {
    pub section: Section,
    pub owner: Box<str>,
    pub key: Box<str>,
    /// The value as it is printed.
    pub value: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Section {
    Dialect,
    External,
}

impl Section {
    pub(super) const ALL: [Section; 2] = [Section::Dialect, Section::External];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Dialect => "dialect_resources",
            Self::External => "external_resources",
        }
    }
}

impl Printer<'_> {
    /// Writes the blobs that `used` names, in that order, and all resources but those of the builtin dialect.
    pub(super) fn resources(&mut self, resources: &Resources, used: &[Name]) {
        let (blobs, others): (Vec<_>, Vec<_>) = resources
            .0
            .iter()
            .partition(|resource| resource.section == Section::Dialect && &*resource.owner == "builtin");
        let mut blobs: FxHashMap<_, _> = blobs.into_iter().map(|blob| (&*blob.key, blob)).collect();
        let mut kept: Vec<_> = used.iter().filter_map(|&key| blobs.remove(self.cx().str(key))).chain(others).collect();
        if kept.is_empty() {
            return;
        }
        let mut owners = FxHashMap::default();
        for (index, resource) in kept.iter().enumerate() {
            owners.entry((resource.section, &resource.owner)).or_insert(index);
        }
        let mut seen = FxHashSet::default();
        kept.retain(|resource| seen.insert((resource.section, &resource.owner, &resource.key)));
        kept.sort_by_key(|resource| {
            (resource.section == Section::External, owners[&(resource.section, &resource.owner)])
        });

        let comma = |index| if index > 0 { "," } else { "" };
        self.text("\n{-#");
        for (index, section) in kept.chunk_by(|a, b| a.section == b.section).enumerate() {
            self.text(comma(index)).text("\n  ").text(section[0].section.key()).text(": {");
            for (index, group) in section.chunk_by(|a, b| a.owner == b.owner).enumerate() {
                self.text(comma(index)).text("\n    ").text(&group[0].owner).text(": {");
                for (index, resource) in group.iter().enumerate() {
                    self.text(comma(index))
                        .text("\n      ")
                        .keyword_or_string(&resource.key)
                        .text(": ")
                        .text(&resource.value);
                }
                self.text("\n    }");
            }
            self.text("\n  }");
        }
        self.text("\n#-}\n");
    }
}
