//! The data that a file keeps after its ops, between `{-#` and `#-}`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use super::print::push_string;
use crate::Name;

/// A blob starts with its alignment, in this many bytes.
pub(super) const ALIGNMENT_BYTES: usize = 4;

/// The resources of a module, in the order of the source.
#[derive(Default, Debug)]
pub(crate) struct Resources {
    all: Vec<Resource>,
    /// The position of each blob of the builtin dialect, by its key.
    blobs: FxHashMap<Box<str>, usize>,
}

impl Resources {
    pub(super) fn add(&mut self, resource: Resource) {
        if resource.is_builtin() {
            self.blobs.insert(resource.key.clone(), self.all.len());
        }
        self.all.push(resource);
    }

    /// The data that `dense_resource<key>` names.
    pub(crate) fn blob(&self, key: &str) -> Option<&[u8]> {
        match &self.all[*self.blobs.get(key)?].value {
            ResourceValue::Blob(blob) => blob.get(ALIGNMENT_BYTES..),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Resource {
    pub section: Section,
    pub owner: Box<str>,
    pub key: Box<str>,
    pub value: ResourceValue,
}

impl Resource {
    fn is_builtin(&self) -> bool {
        self.section == Section::Dialect && &*self.owner == "builtin"
    }
}

#[derive(Debug)]
pub(super) enum ResourceValue {
    Bool(bool),
    /// The alignment, and then the data.
    Blob(Vec<u8>),
    String(Vec<u8>),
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
        let positions = used.iter().filter_map(|&key| resources.blobs.get(self.cx().str(key)));
        let blobs = positions.map(|&position| &resources.all[position]);
        let others = resources.all.iter().filter(|resource| !resource.is_builtin());
        let mut kept: Vec<_> = blobs.chain(others).collect();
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
                    self.text(comma(index)).text("\n      ").keyword_or_string(&resource.key).text(": ");
                    match &resource.value {
                        ResourceValue::Bool(value) => _ = self.text(if *value { "true" } else { "false" }),
                        ResourceValue::Blob(blob) => self.blob(blob),
                        ResourceValue::String(bytes) => push_string(&mut self.out, bytes),
                    }
                }
                self.text("\n    }");
            }
            self.text("\n  }");
        }
        self.text("\n#-}\n");
    }

    fn blob(&mut self, blob: &[u8]) {
        const PIECE: usize = 1 << 16;
        self.text("\"0x");
        for piece in blob.chunks(PIECE) {
            faster_hex::hex_append_upper(piece, &mut self.spill_if_long().out);
        }
        self.text("\"");
    }
}
