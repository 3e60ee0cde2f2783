//! Entry points: their stages, workgroup sizes, inputs and outputs, and the variables that each uses.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::FloatKind;
use spirula::{Attr, Name, OpId, Result, Type};
use spirula_spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass, StructType, keys, ops, types};

use super::{Length, Numbers, Reflector, Scalar};

/// An entry point.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// What a pipeline calls it.
    pub name: String,
    /// Its execution model.
    pub model: ExecutionModel,
    /// The stage of that model; none for an OpenCL kernel.
    pub stage: Stages,
    /// Its workgroup size, if it has one.
    pub workgroup_size: Option<[Length; 3]>,
    /// Its execution modes, each with its numbers, such as `OutputVertices` with 3.
    pub modes: Vec<(ExecutionMode, Vec<Length>)>,
    /// Its Input variables.
    pub inputs: Vec<Variable>,
    /// Its Output variables.
    pub outputs: Vec<Variable>,
}

/// Vulkan's `VkShaderStageFlags`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Stages(pub u32);

/// The name and the models of each stage, in the order of their bits.
const STAGES: [(&str, &[ExecutionModel]); 14] = [
    ("vertex", &[ExecutionModel::Vertex]),
    ("tessellation_control", &[ExecutionModel::TessellationControl]),
    ("tessellation_evaluation", &[ExecutionModel::TessellationEvaluation]),
    ("geometry", &[ExecutionModel::Geometry]),
    ("fragment", &[ExecutionModel::Fragment]),
    ("compute", &[ExecutionModel::GLCompute]),
    ("task", &[ExecutionModel::TaskEXT, ExecutionModel::TaskNV]),
    ("mesh", &[ExecutionModel::MeshEXT, ExecutionModel::MeshNV]),
    ("raygen", &[ExecutionModel::RayGenerationKHR]),
    ("any_hit", &[ExecutionModel::AnyHitKHR]),
    ("closest_hit", &[ExecutionModel::ClosestHitKHR]),
    ("miss", &[ExecutionModel::MissKHR]),
    ("intersection", &[ExecutionModel::IntersectionKHR]),
    ("callable", &[ExecutionModel::CallableKHR]),
];

impl Stages {
    fn of(model: ExecutionModel) -> Self {
        Self(STAGES.iter().position(|(_, models)| models.contains(&model)).map_or(0, |bit| 1 << bit))
    }

    /// Vulkan's name for each stage in lower case, such as `vertex` or `closest_hit`.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        STAGES.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, (name, _))| *name)
    }
}

/// An input or output, or a member of one.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its `OpName` or `OpMemberName`.
    pub name: Option<String>,
    /// Its `Location`.
    pub location: Option<u32>,
    /// Its `Component`.
    pub component: Option<u32>,
    /// Its `Index`, for dual-source blending.
    pub index: Option<u32>,
    /// Its `BuiltIn`.
    pub built_in: Option<BuiltIn>,
    /// HLSL's semantic, if the module has `UserSemantic`.
    pub semantic: Option<String>,
    /// Those of its decorations that say how it is interpolated, such as `Flat` and `Patch`.
    pub qualifiers: Vec<Decoration>,
    /// The lengths of the arrays around it, outermost first.
    pub arrays: Vec<Length>,
    /// Its shape inside those, unless it is a struct.
    pub numbers: Option<Numbers>,
    /// Its members, if it is a struct.
    pub members: Vec<Variable>,
}

const QUALIFIERS: [Decoration; 9] = [
    Decoration::Flat,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
    Decoration::Patch,
    Decoration::Invariant,
    Decoration::PerPrimitiveEXT,
    Decoration::PerVertexKHR,
    Decoration::RelaxedPrecision,
];

impl Variable {
    /// The `VkFormat` that holds one location of it unconverted, in lower case: `r32g32_sfloat`.
    pub fn format(&self) -> Option<String> {
        let numbers = self.numbers?;
        let kind = match numbers.scalar {
            Scalar::Signed(_) => "sint",
            Scalar::Unsigned(_) => "uint",
            Scalar::Float(FloatKind::F16 | FloatKind::F32 | FloatKind::F64) => "sfloat",
            _ => return None,
        };
        let channels = "rgba".get(..numbers.rows.unwrap_or(1) as usize)?.chars();
        let bits = 8 * numbers.scalar.size();
        Some(String::from_iter(channels.map(|channel| format!("{channel}{bits}"))) + "_" + kind)
    }
}

impl Reflector<'_> {
    /// Adds the module's entry points, and gives for each global the indices of those that use it.
    pub(super) fn add_entry_points(&mut self, all: &mut Vec<EntryPoint>) -> Result<FxHashMap<OpId, Vec<usize>>> {
        let (cx, body) = (self.cx, self.body);
        let mut modes = FxHashMap::<Name, Vec<(ExecutionMode, Vec<Length>)>>::default();
        for op in body.walk().filter(|&op| body.kind(op) == ops::EXECUTION_MODE) {
            if let Some((function, mode)) = body.symbol_attr(op, keys::FN).zip(self.mode(op)) {
                modes.entry(function).or_default().push(mode);
            }
        }
        let built_in_size = self.built_in_workgroup_size();
        let mut references = FxHashMap::default();
        let mut users = FxHashMap::<OpId, Vec<usize>>::default();
        for op in body.walk().filter(|&op| body.kind(op) == ops::ENTRY_POINT) {
            let model = body.attr(op, "execution_model").and_then(|model| ExecutionModel::of(cx, model));
            let Some((function, model)) = body.symbol_attr(op, keys::FN).zip(model) else { continue };
            let mut globals = self.used_by(function, &mut references);
            globals.iter().for_each(|&global| users.entry(global).or_default().push(all.len()));
            let listed = body.attr(op, "interface").and_then(|list| list.as_array(cx)).unwrap_or_default();
            globals.extend(listed.iter().filter_map(|item| body.symbol(item.as_symbol(cx)?)));
            globals.sort_by_key(|global| global.index());
            globals.dedup();

            let modes = modes.get(&function).cloned().unwrap_or_default();
            let stage = Stages::of(model);
            let has_workgroups = stage.names().all(|name| ["compute", "task", "mesh"].contains(&name));
            let stated_size = modes.iter().find_map(|(mode, sizes)| match *mode {
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => sizes.clone().try_into().ok(),
                _ => None,
            });
            all.push(EntryPoint {
                name: body.string_attr(op, "name").unwrap_or(cx.str(function)).into(),
                model,
                stage,
                // The built-in takes precedence over the execution mode.
                workgroup_size: built_in_size.clone().filter(|_| has_workgroups).or(stated_size),
                modes,
                inputs: self.interface(&globals, StorageClass::Input)?,
                outputs: self.interface(&globals, StorageClass::Output)?,
            });
        }
        Ok(users)
    }

    fn mode(&self, op: OpId) -> Option<(ExecutionMode, Vec<Length>)> {
        let values = self.body.attr(op, "values").and_then(|values| values.as_array(self.cx)).unwrap_or_default();
        let numbers = values.iter().map(|&value| self.specialization.number(value, None));
        Some((ExecutionMode::of(self.cx, self.body.attr(op, "execution_mode")?)?, numbers.collect()))
    }

    fn built_in(&self, decorations: Attr) -> Option<BuiltIn> {
        BuiltIn::of_decoration(self.cx, decorations.get(self.cx, Decoration::BuiltIn.key())?)
    }

    fn built_in_workgroup_size(&self) -> Option<[Length; 3]> {
        let is_size = |op| self.built_in(self.body.attrs(op)) == Some(BuiltIn::WorkgroupSize);
        let constant = self.body.walk().find(|&op| is_size(op) && self.variable(op).is_none())?;
        let reference = self.cx.symbol_attr(self.body.symbol_name(constant)?);
        Some([0, 1, 2].map(|lane| self.specialization.number(reference, Some(lane))))
    }

    /// The globals that a function and its callees name. `references` keeps those of each function for the next call.
    fn used_by(&self, function: Name, references: &mut FxHashMap<OpId, Vec<OpId>>) -> Vec<OpId> {
        let body = self.body;
        let mut pending = Vec::from_iter(body.symbol(function));
        let mut seen = FxHashSet::default();
        let mut used = Vec::new();
        while let Some(op) = pending.pop() {
            if !seen.insert(op) {
                continue;
            }
            used.push(op);
            if body.kind(op) == ops::FUNC {
                let named = || body.referenced_symbols(op).into_iter().filter_map(|name| body.symbol(name)).collect();
                pending.extend(references.entry(op).or_insert_with(named).iter());
            }
        }
        used
    }

    fn interface(&mut self, globals: &[OpId], class: StorageClass) -> Result<Vec<Variable>> {
        let mut variables = Vec::new();
        for &op in globals {
            if let Some((_, content)) = self.variable(op).filter(|&(own, _)| own == class) {
                let described = self.interface_variable(self.name(op), content, self.body.attrs(op), 0);
                variables.push(described.map_err(|why| self.body.error(op, why))?);
            }
        }
        Ok(variables)
    }

    fn interface_variable(
        &mut self,
        name: Option<String>,
        ty: Type,
        decorations: Attr,
        depth: u32,
    ) -> Result<Variable, &'static str> {
        self.count_member(depth)?;
        let (cx, inner) = (self.cx, types::without_arrays(self.cx, ty));
        let members = StructType::of(cx, inner).into_iter().flat_map(StructType::members).map(|member| {
            self.interface_variable(member.name(cx).map(String::from), member.ty, member.decorations, depth + 1)
        });
        let members = members.collect::<Result<_, _>>()?;
        let semantic = decorations.get(cx, Decoration::UserSemantic.key()).and_then(|text| text.as_str(cx));
        Ok(Variable {
            name,
            location: Decoration::Location.word_in(cx, decorations),
            component: Decoration::Component.word_in(cx, decorations),
            index: Decoration::Index.word_in(cx, decorations),
            built_in: self.built_in(decorations),
            semantic: semantic.map(String::from),
            qualifiers: QUALIFIERS.into_iter().filter(|qualifier| qualifier.is_in(cx, decorations)).collect(),
            arrays: self.lengths(ty),
            numbers: Numbers::of(cx, inner),
            members,
        })
    }
}
