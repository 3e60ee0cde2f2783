//! What a target allows, and which target applies to a body.

use std::fmt;
use std::str::FromStr;

use spirula::{Attr, Context, Error, ErrorKind, Mnemonic, OpId, OpKind, Param, Rewriter, View};

use super::Device;
use super::extensions::least_version;
use super::need::Need;
use crate::grammar::{self, vulkan};
use crate::{Capability, Requirements, Version, attrs, keys};

/// `#spirv.target_env<vce, api=Vulkan, vendor:type:id, limits>`: two attributes, then a name, two more and a number.
pub(crate) const ATTRIBUTE: Mnemonic = Mnemonic::named(TargetEnv::KEY);

/// The environments that have names, as in SPIRV-Tools.
const NAMED: [(&str, Version, Client); 26] = [
    ("vulkan1.0", Version::V1_0, Client::Vulkan { minor: 0 }),
    ("vulkan1.1", Version::V1_3, Client::Vulkan { minor: 1 }),
    ("vulkan1.1spv1.4", Version::V1_4, Client::Vulkan { minor: 1 }),
    ("vulkan1.2", Version::V1_5, Client::Vulkan { minor: 2 }),
    ("vulkan1.3", Version::V1_6, Client::Vulkan { minor: 3 }),
    ("vulkan1.4", Version::V1_6, Client::Vulkan { minor: 4 }),
    ("spv1.0", Version::V1_0, Client::Any),
    ("spv1.1", Version::V1_1, Client::Any),
    ("spv1.2", Version::V1_2, Client::Any),
    ("spv1.3", Version::V1_3, Client::Any),
    ("spv1.4", Version::V1_4, Client::Any),
    ("spv1.5", Version::V1_5, Client::Any),
    ("spv1.6", Version::V1_6, Client::Any),
    ("opencl1.2", Version::V1_0, Client::OpenCl),
    ("opencl2.0", Version::V1_0, Client::OpenCl),
    ("opencl2.1", Version::V1_0, Client::OpenCl),
    ("opencl2.2", Version::V1_2, Client::OpenCl),
    ("opencl1.2embedded", Version::V1_0, Client::OpenCl),
    ("opencl2.0embedded", Version::V1_0, Client::OpenCl),
    ("opencl2.1embedded", Version::V1_0, Client::OpenCl),
    ("opencl2.2embedded", Version::V1_2, Client::OpenCl),
    ("opengl4.0", Version::V1_0, Client::Any),
    ("opengl4.1", Version::V1_0, Client::Any),
    ("opengl4.2", Version::V1_0, Client::Any),
    ("opengl4.3", Version::V1_0, Client::Any),
    ("opengl4.5", Version::V1_0, Client::Any),
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Client {
    Any,
    /// Vulkan 1.`minor`.
    Vulkan {
        minor: u8,
    },
    OpenCl,
}

#[derive(Clone, PartialEq, Eq, Debug)]
enum Offer {
    /// All that some device of this client could have.
    Named(&'static str, Client),
    /// Just what a `spirv.target_env` attribute lists.
    Listed(Requirements),
}

/// The newest version of SPIR-V, and the capabilities and extensions, that a module may use.
///
/// Give one to [`Pipeline::set`](spirula::Pipeline::set), as `--target-env` does.
///
/// ```
/// use spirula_spirv::{Capability, TargetEnv, Version, ops};
///
/// let target: TargetEnv = "vulkan1.1".parse()?;
/// assert_eq!(target.version(), Version::V1_3);
/// assert!(target.allows(Capability::Int64) && !target.allows(Capability::Addresses));
/// assert!(!target.allows_op(ops::COPY_LOGICAL));
///
/// let device: TargetEnv = "vulkan1.3,-Float64,+FMAKHR".parse()?;
/// assert!(!device.allows(Capability::Float64) && device.lists(Capability::FMAKHR));
/// # Ok::<(), spirula::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TargetEnv {
    version: Version,
    offer: Offer,
    /// The capabilities that follow a target's name, which the device is known to have or to lack.
    present: Vec<Capability>,
    absent: Vec<Capability>,
    device: Option<Box<Device>>,
}

impl TargetEnv {
    /// The key of the attribute `#spirv.target_env`.
    pub const KEY: &str = "spirv.target_env";

    fn new(version: Version, offer: Offer) -> Self {
        Self { version, offer, present: Vec::new(), absent: Vec::new(), device: None }
    }

    pub(super) fn with_device(self, device: Device) -> Self {
        Self { device: Some(device.into()), ..self }
    }

    /// The kind and the limits of the device, if the target was read [from a profile](Self::from_profile).
    pub fn device(&self) -> Option<&Device> {
        self.device.as_deref()
    }

    /// The target for the rewriter's body: the one that the pipeline was given, or else the nearest `spirv.target_env`
    /// around it. What a `spirv.module` already declares is [`Requirements::around`].
    pub fn of(rw: &Rewriter) -> Option<Self> {
        Self::around(rw.view())
    }

    /// Like [`Self::of`], for a body that is only read.
    pub fn around(view: View) -> Option<Self> {
        view.setting::<Self>().cloned().or_else(|| Self::of_attr(view.cx(), nearest(view, Self::KEY)?))
    }

    /// Like [`Self::of`], for an op of the rewriter's body, which may have a `spirv.target_env` itself.
    pub fn of_op(rw: &Rewriter, op: OpId) -> Option<Self> {
        let own = rw.attr(op, Self::KEY).filter(|_| rw.view().setting::<Self>().is_none());
        own.and_then(|attr| Self::of_attr(rw.cx(), attr)).or_else(|| Self::of(rw))
    }

    /// Reads a `#spirv.target_env` or `#spirv.vce` attribute.
    pub fn of_attr(cx: &Context, attr: Attr) -> Option<Self> {
        Requirements::of(cx, triple_in(cx, attr)).map(Self::from)
    }

    /// The newest version of SPIR-V.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether a module may declare this capability.
    pub fn allows(&self, capability: Capability) -> bool {
        let implies = |other| Requirements::new(self.version, &[capability], &[]).has(other);
        if self.absent.iter().copied().any(implies) {
            return false;
        }
        match &self.offer {
            Offer::Listed(listed) => listed.has(capability),
            Offer::Named(_, Client::Vulkan { minor }) if !vulkan::has_capability(*minor, capability) => false,
            Offer::Named(_, Client::OpenCl) if implies(Capability::Matrix) => false,
            Offer::Named(..) => self.provides(&Need::to_declare(capability)),
        }
    }

    /// Whether a `spirv.target_env` attribute lists this capability, so that the device is known to have it. A named
    /// target, such as `vulkan1.3`, [allows](Self::allows) all that some device has, and lists only what follows a `+`.
    pub fn lists(&self, capability: Capability) -> bool {
        (self.is_listed() || self.present.contains(&capability)) && self.allows(capability)
    }

    /// Whether a module may declare this extension.
    pub fn allows_extension(&self, extension: &str) -> bool {
        match &self.offer {
            Offer::Listed(listed) => listed.has_extension(extension),
            Offer::Named(_, Client::Vulkan { .. }) if !vulkan::has_extension(extension) => false,
            // Vulkan offers buffer addresses to version 1.0 too, though their extensions ask for SPIR-V 1.3.
            Offer::Named(_, Client::Vulkan { .. }) if extension.ends_with("_physical_storage_buffer") => true,
            Offer::Named(..) => least_version(extension) <= self.version,
        }
    }

    /// Whether a module may hold an op of this kind, its types and attributes aside.
    pub fn allows_op(&self, kind: OpKind) -> bool {
        grammar::instruction(kind).is_some_and(|row| {
            let capabilities = row.availability.capabilities;
            self.provides(&Need::of(row.availability))
                && (capabilities.is_empty() || capabilities.iter().any(|&c| self.allows(c)))
        })
    }

    /// Whether the version or an extension has this. What the grammar gives neither comes with its capability.
    fn provides(&self, need: &Need) -> bool {
        need.version.map_or(need.extensions.is_empty(), |version| version <= self.version)
            || need.extensions.iter().any(|extension| self.allows_extension(extension))
    }

    /// Whether the target lists what it has, so that a vendor's extension in it is the user's own choice.
    pub(super) fn is_listed(&self) -> bool {
        matches!(self.offer, Offer::Listed(_))
    }

    pub(super) fn unlimited() -> Self {
        Self::new(Version::V1_6, Offer::Named("spv1.6", Client::Any))
    }
}

/// A target that has exactly these capabilities and extensions.
impl From<Requirements> for TargetEnv {
    fn from(listed: Requirements) -> Self {
        Self::new(listed.version, Offer::Listed(listed))
    }
}

/// Reads a name, and after it any number of `,+CAPABILITY` and `,-CAPABILITY`.
impl FromStr for TargetEnv {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parts = text.split(',');
        let base = parts.next().unwrap_or_default();
        let Some(&(name, version, client)) = NAMED.iter().find(|named| named.0 == base) else {
            let names = NAMED.map(|named| named.0).join(", ");
            return Err(Error::new(format_args!("`{base}` is no target environment; they are {names}"))
                .classify(ErrorKind::Usage));
        };
        let mut target = Self::new(version, Offer::Named(name, client));
        for part in parts {
            let after = |sign: char| part.strip_prefix(sign).and_then(Capability::named);
            if let Some(capability) = after('+') {
                target.present.push(capability);
            } else if let Some(capability) = after('-') {
                target.absent.push(capability);
            } else {
                return Err(Error::new(format_args!("`{part}` is not `+` or `-` and the name of a capability")));
            }
        }
        if let Some(capability) = target.present.iter().find(|&&capability| !target.allows(capability)) {
            return Err(Error::new(format_args!("the target `{text}` cannot have the capability {capability}")));
        }
        Ok(target)
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.offer, &self.device) {
            (_, Some(device)) => write!(f, "`{}`", device.name)?,
            (Offer::Named(name, _), _) => f.write_str(name)?,
            (Offer::Listed(_), _) => f.write_str(Self::KEY)?,
        }
        self.present.iter().try_for_each(|capability| write!(f, ",+{capability}"))?;
        self.absent.iter().try_for_each(|capability| write!(f, ",-{capability}"))
    }
}

impl Requirements {
    /// What the `spirv.module` around a body declares, if it has a `vce_triple`.
    pub fn around(view: View) -> Option<Self> {
        Self::of(view.cx(), nearest(view, keys::VCE_TRIPLE)?)
    }
}

impl Version {
    /// The version whose instructions a pass may add to a body: that which the `spirv.module` declares,
    /// or else the target's, or else 1.0. It takes no allocation.
    pub fn usable(view: View) -> Self {
        let stated = |key| {
            let triple = triple_in(view.cx(), nearest(view, key)?);
            Self::from_word(triple.params(view.cx(), attrs::VCE)?.first()?.as_int()? as u32)
        };
        let given = view.setting::<TargetEnv>().map(TargetEnv::version);
        let declared = stated(keys::VCE_TRIPLE).map(|declared| given.map_or(declared, |given| given.min(declared)));
        declared.or(given).or_else(|| stated(TargetEnv::KEY)).unwrap_or(Self::V1_0)
    }
}

/// The `#spirv.vce` of a `#spirv.target_env`; any other attribute is given back.
fn triple_in(cx: &Context, attr: Attr) -> Attr {
    if let Some(&[Param::Attr(triple), ..]) = attr.params(cx, ATTRIBUTE) { triple } else { attr }
}

/// The attribute of the nearest op around a body that has one of this name.
fn nearest(view: View, key: &str) -> Option<Attr> {
    std::iter::successors(view.owner(), |(outer, _)| outer.owner()).find_map(|(outer, op)| outer.attr(op, key))
}

/// Whether the pointers of the `spirv.module` around a body are addresses, which can be cast.
pub fn has_physical_addressing(view: View) -> bool {
    is_physical(view.cx(), nearest(view, "addressing_model"))
}

pub(super) fn is_physical(cx: &Context, model: Option<Attr>) -> bool {
    use crate::AddressingModel as Model;
    matches!(model.and_then(|model| Model::of(cx, model)), Some(Model::Physical32 | Model::Physical64))
}
