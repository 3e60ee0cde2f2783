//! The sets of layout rules, and which of them each storage class has.

use std::str::FromStr;

use spirula_spirv::StorageClass;

use crate::measure::{Given, Style};

/// A way to place the members of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum LayoutRules {
    /// Arrays, matrices and structs are aligned to 16 bytes at least.
    Std140,
    /// Vectors of three are aligned like vectors of four.
    Std430,
    /// Everything is aligned like its largest scalar.
    Scalar,
    /// Like `Std140`, but a vector may lie wherever it does not straddle 16 bytes.
    RelaxedStd140,
    /// Like `Std430`, with the same freedom for vectors.
    RelaxedStd430,
    /// `RelaxedStd140` in a uniform buffer and `RelaxedStd430` elsewhere, as DXC has by default.
    Relaxed,
    /// HLSL's constant buffers: like `RelaxedStd140`, but a member may follow an array, matrix or struct closely.
    HlslConstants,
    /// HLSL's structured buffers, which are like structs of C.
    HlslStructured,
    /// `HlslConstants` in a uniform buffer and `HlslStructured` elsewhere, as DXC has with `-fvk-use-dx-layout`.
    Hlsl,
}

use LayoutRules::*;

const NAMES: [(LayoutRules, &str); 9] = [
    (Std140, "std140"),
    (Std430, "std430"),
    (Scalar, "scalar"),
    (Relaxed, "relaxed"),
    (RelaxedStd140, "relaxed-std140"),
    (RelaxedStd430, "relaxed-std430"),
    (Hlsl, "hlsl"),
    (HlslConstants, "hlsl-constants"),
    (HlslStructured, "hlsl-structured"),
];

/// The storage classes that have an explicit layout.
const CLASSES: [StorageClass; 6] = [
    StorageClass::Uniform,
    StorageClass::StorageBuffer,
    StorageClass::PushConstant,
    StorageClass::PhysicalStorageBuffer,
    StorageClass::ShaderRecordBufferKHR,
    StorageClass::Workgroup,
];

impl LayoutRules {
    pub(crate) fn name(self) -> &'static str {
        NAMES.iter().find(|(rules, _)| *rules == self).map_or("", |(_, name)| name)
    }

    /// The rules themselves, or for those that stand for two, the ones of this storage class.
    fn in_class(self, class: StorageClass) -> Self {
        match (self, class) {
            (Relaxed, StorageClass::Uniform) => RelaxedStd140,
            (Relaxed, _) => RelaxedStd430,
            (Hlsl, StorageClass::Uniform) => HlslConstants,
            (Hlsl, _) => HlslStructured,
            _ => self,
        }
    }

    /// The alignment of an array, matrix or struct whose parts need `align`.
    pub(crate) fn aggregate(self, align: u64) -> u64 {
        if matches!(self, Std140 | RelaxedStd140 | HlslConstants) { align.max(16) } else { align }
    }

    /// Whether an array, matrix or struct ends in padding, in which no other member may lie.
    pub(crate) fn pads_ends(self) -> bool {
        !matches!(self, Scalar | HlslConstants)
    }

    pub(crate) fn aligns_vectors_like_scalars(self) -> bool {
        matches!(self, Scalar | HlslConstants | HlslStructured)
    }

    /// Whether a member that is a vector may lie wherever it does not straddle 16 bytes.
    pub(crate) fn relaxes_vectors(self) -> bool {
        matches!(self, RelaxedStd140 | RelaxedStd430 | HlslConstants)
    }
}

impl FromStr for LayoutRules {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        NAMES.iter().find(|(_, name)| *name == text).map(|(rules, _)| *rules).ok_or(
            "the choices are std140, std430, scalar, relaxed, relaxed-std140, relaxed-std430, hlsl, hlsl-constants \
             and hlsl-structured",
        )
    }
}

/// The options of [`lay_out_with`](crate::lay_out_with). As text they are what `rules=` takes.
///
/// ```
/// use spirula_layout::{LayoutOptions, LayoutRules};
/// use spirula_spirv::StorageClass;
///
/// let options = LayoutOptions::default().rules(LayoutRules::Scalar).rules_in(StorageClass::Uniform, LayoutRules::Hlsl);
/// assert_eq!("scalar,Uniform:hlsl".parse(), Ok(options));
/// ```
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct LayoutOptions {
    all: Option<LayoutRules>,
    by_class: Vec<(StorageClass, LayoutRules)>,
    is_afresh: bool,
}

impl LayoutOptions {
    /// Sets the rules of every storage class that is given none of its own.
    pub fn rules(self, rules: LayoutRules) -> Self {
        Self { all: Some(rules), ..self }
    }

    /// Sets the rules of one storage class. A Uniform buffer with `BufferBlock` counts as StorageBuffer.
    pub fn rules_in(mut self, class: StorageClass, rules: LayoutRules) -> Self {
        self.by_class.push((class, rules));
        self
    }

    /// Chooses whether to replace the offsets and strides that the input gives, in the classes that are given rules, or
    /// in all if none is. Blocks in Workgroup memory, which no host sees, must be given rules by name for that.
    pub fn afresh(self, is_afresh: bool) -> Self {
        Self { is_afresh, ..self }
    }

    fn named(&self, class: StorageClass) -> Option<LayoutRules> {
        self.by_class.iter().rfind(|(known, _)| *known == class).map(|(_, rules)| *rules)
    }

    pub(crate) fn has_rules(&self) -> bool {
        self.all.is_some() || !self.by_class.is_empty()
    }

    pub(crate) fn is_afresh(&self) -> bool {
        self.is_afresh
    }

    pub(crate) fn style(&self, class: StorageClass) -> Style {
        let asked = self.named(class).or(self.all);
        let usual = if class == StorageClass::Uniform { Std140 } else { Std430 };
        let is_covered = match class {
            StorageClass::Workgroup => self.named(class).is_some(),
            _ => asked.is_some() || !self.has_rules(),
        };
        let given = match asked {
            _ if self.is_afresh && is_covered => Given::Replace,
            Some(_) if !self.is_afresh => Given::Check,
            _ => Given::Keep,
        };
        Style::new(asked.unwrap_or(usual).in_class(class), given)
    }
}

/// Reads a list such as `scalar,Uniform:hlsl`.
impl FromStr for LayoutOptions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split(',').try_fold(Self::default(), |options, item| {
            let Some((class, rules)) = item.split_once(':') else { return Ok(options.rules(item.parse()?)) };
            let known = StorageClass::named(class).filter(|class| CLASSES.contains(class));
            let refuse = || format!("`{class}` is none of {}", CLASSES.map(|class| class.to_string()).join(", "));
            Ok(options.rules_in(known.ok_or_else(refuse)?, rules.parse()?))
        })
    }
}
