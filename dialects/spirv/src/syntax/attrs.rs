//! The syntax of the dialect's attributes other than the grammar's enums.

use spirula::text::{Parser, Printer};
use spirula::{Attr, Context, Mnemonic, Param, ParametricDef, Result, Type};

use super::{constants, enums, parse_word};
use crate::grammar::{EnumKind, Set};
use crate::{Capability, Requirements, Version, abi, attrs, constant, target};

const LIMITS: Mnemonic = Mnemonic::named("spirv.resource_limits");
const UNKNOWN: &str = "Unknown";
const ANY_DEVICE: i64 = 0x7fff_ffff;

/// MLIR's enums that the grammar lacks. Their keywords are kept as they are.
const KEYWORDS: [&str; 10] = [
    "spirv.ext",
    "spirv.version",
    "spirv.vendor",
    "spirv.device_type",
    "spirv.client_api",
    "spirv.matrixLayout",
    "spirv.image_arrayed_info",
    "spirv.image_depth_info",
    "spirv.image_sampler_use_info",
    "spirv.image_sampling_info",
];

type Print = fn(&mut Printer<'_>, &[Param]) -> Option<()>;

/// An attribute whose parameters stand between angle brackets.
fn bracketed(
    name: &'static str,
    parse: impl Fn(&mut Parser<'_>) -> Result<Attr> + Send + Sync + 'static,
    print: impl Fn(&mut Printer<'_>, &[Param]) -> Option<()> + Send + Sync + 'static,
) -> ParametricDef {
    ParametricDef::new(name).attr_syntax(
        move |p| {
            p.expect("<")?;
            let attr = parse(p)?;
            p.expect(">").map(|()| attr)
        },
        move |p, attr| {
            let params = attr.params(p.cx(), Mnemonic::named(name)).unwrap_or_default();
            print(p.text("<"), params);
            p.text(">");
        },
    )
}

pub(super) fn definitions() -> impl Iterator<Item = ParametricDef> {
    type Parse = fn(&mut Parser<'_>) -> Result<Attr>;
    let custom: [(_, Parse, Print); 5] = [
        ("spirv.vce", parse_triple, print_triple),
        ("spirv.target_env", parse_target, print_target),
        ("spirv.interface_var_abi", parse_interface_variable, print_interface_variable),
        ("spirv.opcode", parse_opcode, print_opcode),
        ("spirv.constant", parse_constant, print_constant),
    ];
    let templates = [
        ("spirv.null", ""),
        ("spirv.undef", ""),
        ("spirv.replicate", "<$attr>"),
        ("spirv.line", "<$string, $int, $int>"),
    ];
    let templates = templates.into_iter().chain(KEYWORDS.map(|name| (name, "<$keyword>")));
    (custom.into_iter().map(|(name, parse, print)| bracketed(name, parse, print)))
        .chain(
            RECORDS
                .iter()
                .map(|record| bracketed(record.name, |p| record.parse(p), |p, params| record.print(p, params))),
        )
        .chain(templates.map(|(name, template)| ParametricDef::new(name).template(template)))
}

/// `v1.3, [Shader], [SPV_KHR_8bit_storage]`
fn parse_triple(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    let keyword = p.keyword()?;
    let minor = keyword.strip_prefix("v1.").and_then(|minor| minor.parse::<u8>().ok());
    let version = minor.and_then(|minor| Version::from_word(Version::V1_0.word() | u32::from(minor) << 8));
    let version =
        version.ok_or_else(|| p.error_at(start, format_args!("unknown version '{keyword}'; they are v1.0 to v1.6")))?;
    p.expect(",")?;
    let capabilities = p.list("[", "]", |p| enums::parse(p, EnumKind::Capability).map(Capability))?;
    p.expect(",")?;
    let extensions = p.list("[", "]", |p| p.keyword_or_string().map(String::from))?;
    Ok(Requirements { version, capabilities, extensions }.attr(p.cx()))
}

fn print_triple(p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
    let triple = Requirements::of(p.cx(), p.cx().dialect_attr(attrs::VCE, params))?;
    p.text("v").text(&triple.version.to_string()).text(", [");
    p.separated(triple.capabilities, |p, capability| enums::print(p, EnumKind::Capability, capability.0)).text("], [");
    p.separated(&triple.extensions, |p, extension| _ = p.keyword_or_string(extension)).text("]");
    Some(())
}

/// `#spirv.vce<...>, api=Vulkan, AMD:DiscreteGPU:12, #spirv.resource_limits<...>`
fn parse_target(p: &mut Parser<'_>) -> Result<Attr> {
    let cx = p.cx();
    let triple = parse_of(p, attrs::VCE, "#spirv.vce")?;
    let mut api = UNKNOWN;
    let mut vendor = UNKNOWN;
    let mut device = UNKNOWN;
    let mut id = ANY_DEVICE;
    p.expect(",")?;
    if p.eat("api") {
        p.expect("=")?;
        api = p.keyword()?;
        p.expect(",")?;
    }
    if let Some(given) = p.try_keyword() {
        vendor = given;
        if p.eat(":") {
            device = p.keyword()?;
            if p.eat(":") {
                id = p.integer::<u32>()?.into();
            }
        }
        p.expect(",")?;
    }
    let limits = parse_of(p, LIMITS, "#spirv.resource_limits")?;
    let [api, vendor, device] = [api, vendor, device].map(|name| Param::Name(cx.name(name)));
    Ok(cx.dialect_attr(target::ATTRIBUTE, &[triple.into(), limits.into(), api, vendor, device, Param::Int(id)]))
}

fn parse_of(p: &mut Parser<'_>, mnemonic: Mnemonic, name: &str) -> Result<Attr> {
    let start = p.pos();
    let attr = p.stripped_attr(mnemonic)?;
    attr.params(p.cx(), mnemonic).map(|_| attr).ok_or_else(|| p.error_at(start, format_args!("expected a {name}")))
}

fn print_target(p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
    let &[Param::Attr(triple), Param::Attr(limits), api, vendor, device, Param::Int(id)] = params else { return None };
    let [api, vendor, device] =
        [api, vendor, device].map(|name| Some(p.cx().str(name.as_name()?)).filter(|&name| name != UNKNOWN));
    p.attr(triple);
    if let Some(api) = api {
        p.text(", api=").text(api);
    }
    if let Some(vendor) = vendor {
        p.text(", ").text(vendor);
        if let Some(device) = device {
            p.text(":").text(device);
            if id != ANY_DEVICE {
                p.text(":").integer(id);
            }
        }
    }
    p.text(", ").attr(limits);
    Some(())
}

/// `(0, 1), StorageBuffer`
fn parse_interface_variable(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    let mut params = p.list("(", ")", |p| Ok(Param::Int(p.integer::<u32>()?.into())))?;
    if params.len() != 2 {
        return Err(p.error_at(start, "expected a descriptor set and a binding"));
    }
    if p.eat(",") {
        params.push(enums::parse_attr(p, EnumKind::StorageClass)?.into());
    }
    Ok(p.cx().dialect_attr(abi::INTERFACE_VARIABLE, &params))
}

fn print_interface_variable(p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
    p.text("(").integer(params.first()?.as_int()?).text(", ").integer(params.get(1)?.as_int()?).text(")");
    enums::print_attr(p, EnumKind::StorageClass, params.get(2)?.as_attr()?, [", ", ""])
}

/// `OpIAdd` or `IAdd`
pub(super) fn parse_opcode(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    let name = p.keyword()?;
    let row = Set::Core.instructions().iter().find(|row| row.khronos_name == name || &row.khronos_name[2..] == name);
    let row = row.ok_or_else(|| p.error_at(start, format_args!("'{name}' is no instruction of SPIR-V")))?;
    Ok(p.cx().dialect_attr(attrs::OPCODE, &[Param::Int(row.opcode.into())]))
}

fn print_opcode(p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
    p.text(Set::Core.instruction(params.first()?.as_int()? as u32)?.khronos_name);
    Some(())
}

fn parse_constant(p: &mut Parser<'_>) -> Result<Attr> {
    constants::parse_value(p).map(|(value, ty)| constant::reference(p.cx(), value, ty))
}

fn print_constant(p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
    let &[Param::Attr(value), Param::Type(ty)] = params else { return None };
    constants::print_value(p, value, ty);
    Some(())
}

/// An attribute that is written as `name = value, ...`.
struct Record {
    name: &'static str,
    /// Whether its parameters are its fields, all required. If not, it has one: a dictionary.
    is_positional: bool,
    fields: &'static [(&'static str, Field)],
}

#[derive(Clone, Copy)]
enum Field {
    Word,
    /// A word that is left out when it has this value.
    WordOr(i64),
    /// `[1, 2]`, held as an array of `i32`.
    Words,
    /// An array that is left out when it has these `i32`.
    ArrayOr(&'static [u32]),
    Any,
    String,
    /// `<Subgroup>`
    Bracketed(EnumKind),
    /// `Uncached`, held as a word.
    Keyword(EnumKind),
}

#[rustfmt::skip]
static RECORDS: [Record; 7] = {
    use Field::*;
    [
        Record { name: "spirv.linkage_attributes", is_positional: true, fields: &[("linkage_name", String), ("linkage_type", Bracketed(EnumKind::LinkageType))] },
        Record { name: "spirv.cache_control_load_intel", is_positional: true, fields: &[("cache_level", Word), ("load_cache_control", Keyword(EnumKind::LoadCacheControl))] },
        Record { name: "spirv.cache_control_store_intel", is_positional: true, fields: &[("cache_level", Word), ("store_cache_control", Keyword(EnumKind::StoreCacheControl))] },
        Record { name: abi::ENTRY_POINT_KEY, is_positional: false, fields: &[("workgroup_size", Words), ("subgroup_size", Word), ("target_width", Word)] },
        Record { name: "spirv.resource_limits", is_positional: false, fields: &[
            ("max_compute_shared_memory_size", WordOr(16384)), ("max_compute_workgroup_invocations", WordOr(128)),
            ("max_compute_workgroup_size", ArrayOr(&[128, 128, 64])), ("subgroup_size", WordOr(32)), ("min_subgroup_size", Word),
            ("max_subgroup_size", Word), ("cooperative_matrix_properties_khr", Any), ("cooperative_matrix_properties_nv", Any),
        ] },
        Record { name: "spirv.coop_matrix_props_khr", is_positional: false, fields: &[
            ("m_size", Word), ("n_size", Word), ("k_size", Word), ("a_type", Any), ("b_type", Any), ("c_type", Any),
            ("result_type", Any), ("acc_sat", Any), ("scope", Bracketed(EnumKind::Scope)),
        ] },
        Record { name: "spirv.coop_matrix_props_nv", is_positional: false, fields: &[
            ("m_size", Word), ("n_size", Word), ("k_size", Word), ("a_type", Any), ("b_type", Any), ("c_type", Any),
            ("result_type", Any), ("scope", Bracketed(EnumKind::Scope)),
        ] },
    ]
};

impl Record {
    fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        let cx = p.cx();
        let mut dict = Attr::EMPTY_DICT;
        if !p.at(">") {
            p.separated(|p| {
                let start = p.pos();
                let name = p.keyword()?;
                let field = self.fields.iter().find(|field| field.0 == name && dict.get(cx, name).is_none());
                let field = field.ok_or_else(|| {
                    p.error_at(start, format_args!("unknown or repeated field '{name}' of #{}", self.name))
                })?;
                p.expect("=")?;
                dict = dict.with(cx, name, field.1.parse(p)?);
                Ok(())
            })?;
        }
        let param = |&(name, field): &(&str, Field)| {
            let value =
                dict.get(cx, name).ok_or_else(|| p.error(format_args!("#{} needs the field '{name}'", self.name)))?;
            Ok(field.to_param(cx, value))
        };
        let params =
            if self.is_positional { self.fields.iter().map(param).collect::<Result<_>>()? } else { vec![dict.into()] };
        Ok(cx.dialect_attr(Mnemonic::named(self.name), &params))
    }

    fn print(&self, p: &mut Printer<'_>, params: &[Param]) -> Option<()> {
        let cx = p.cx();
        let value = |index: usize, name| match *params.get(if self.is_positional { index } else { 0 })? {
            Param::Attr(dict) if !self.is_positional => dict.get(cx, name),
            Param::Int(word) => Some(cx.int_attr(Type::I32, word)),
            Param::Name(text) => Some(cx.string_attr(cx.str(text))),
            other => other.as_attr(),
        };
        let given = self
            .fields
            .iter()
            .enumerate()
            .filter_map(|(index, &(name, field))| Some((name, field, value(index, name)?)));
        p.separated(given, |p, (name, field, value)| field.print(p.text(name).text(" = "), value));
        Some(())
    }
}

impl Field {
    /// Gives `None` for the default.
    fn parse(self, p: &mut Parser<'_>) -> Result<Option<Attr>> {
        let cx = p.cx();
        Ok(match self {
            Self::Word => Some(parse_word(p)?),
            Self::WordOr(default) => Some(parse_word(p)?).filter(|word| word.as_int(cx) != Some(default)),
            Self::Words => Some(cx.array_attr(&p.list("[", "]", parse_word)?)),
            Self::ArrayOr(default) => Some(p.attr()?).filter(|&array| array != attrs::words(cx, default)),
            Self::Any => Some(p.attr()?),
            Self::String => Some(cx.string_attr(&p.string()?)),
            Self::Bracketed(kind) => Some(enums::parse_bracketed(p, kind)?),
            Self::Keyword(kind) => Some(attrs::word(cx, enums::parse(p, kind)?)),
        })
    }

    fn to_param(self, cx: &Context, value: Attr) -> Param {
        match (self, attrs::as_word(cx, value), value.as_str(cx)) {
            (Self::Word | Self::Keyword(_), Some(word), _) => Param::Int(word.into()),
            (Self::String, _, Some(text)) => Param::Name(cx.name(text)),
            _ => Param::Attr(value),
        }
    }

    fn print(self, p: &mut Printer<'_>, value: Attr) {
        match (self, attrs::as_word(p.cx(), value), value.as_array(p.cx())) {
            (Self::Word | Self::WordOr(_), ..) => super::print_argument(p, value),
            (Self::Words, _, Some(words)) => {
                _ = p.text("[").separated(words, |p, &word| super::print_argument(p, word)).text("]")
            }
            (Self::Bracketed(kind), ..) => enums::print_bracketed(p, kind, value),
            (Self::Keyword(kind), Some(word), _) => enums::print(p, kind, word),
            _ => _ = p.attr(value),
        }
    }
}
