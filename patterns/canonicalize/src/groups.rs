//! The built-in patterns in groups, each of which is loaded when a body first has an op that needs it.

use spirula::rules::RuleSet;
use spirula::{Body, Context, OpId, Pattern, Result, Type, TypeKind, Value};

use crate::natives::rule_set;

pub(crate) struct Group {
    /// The dialects whose ops the group names or builds. In a context that lacks one, the group is empty.
    dialects: &'static [&'static str],
    /// The dialect, if any, whose laws of integers come before the files.
    integer_laws: Option<&'static str>,
    /// Adds the natives that only this group's files call.
    natives: fn(&mut RuleSet),
    /// The name and the text of each file of rules.
    files: &'static [(&'static str, &'static str)],
    patterns: fn(&Context) -> Result<Vec<Pattern>>,
}

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../rules/", $name)))),*] };
}

/// A set of groups: bit `n` stands for `GROUPS[n]`.
pub(crate) type Needs = u32;

const CASTS: Needs = 1;
const CALLS: Needs = 1 << 1;
const INTEGERS: Needs = 1 << 2;
const FLOATS: Needs = 1 << 3;
const POISON: Needs = 1 << 4;
const MATH: Needs = 1 << 5;
const INDEX: Needs = 1 << 6;
const CF: Needs = 1 << 7;
const SCF: Needs = 1 << 8;
const SPIRV: Needs = 1 << 9;
const VECTOR: Needs = 1 << 10;
const VECTOR_ON_MEMREFS: Needs = 1 << 11;
const VECTOR_ON_TENSORS: Needs = 1 << 12;
const TENSORS: Needs = 1 << 13;
const AFFINE: Needs = 1 << 14;
const MEMREF: Needs = 1 << 15;
const FORALL: Needs = 1 << 16;
const BUFFERIZATION: Needs = 1 << 17;
const GPU: Needs = 1 << 18;
const GPU_MEMORY: Needs = 1 << 19;

/// The groups for structured ops, their operands, and the ops that compute their elements and sizes.
pub(crate) const AROUND_TENSORS: Needs = TENSORS | INTEGERS | FLOATS | AFFINE | MEMREF;

pub(crate) const GROUPS: [Group; 20] = [
    Group { files: files!("builtin.rules"), ..Group::of(&[]) },
    Group { files: files!("func.rules"), ..Group::of(&["func"]) },
    Group {
        integer_laws: Some("arith"),
        files: files!("integers.rules", "casts.rules", "comparisons.rules"),
        ..Group::of(&["arith"])
    },
    Group { files: files!("floats.rules"), ..Group::of(&["arith"]) },
    Group { files: files!("poison.rules"), ..Group::of(&["arith", "ub"]) },
    Group { files: files!("math.rules"), ..Group::of(&["math"]) },
    Group { integer_laws: Some("index"), files: files!("index.rules"), ..Group::of(&["index"]) },
    Group {
        natives: crate::branches::add_natives,
        files: files!("conditions.rules", "cf.rules"),
        patterns: |_| Ok(crate::branches::patterns().into()),
        ..Group::of(&["cf", "arith"])
    },
    Group {
        natives: crate::scf::add_natives,
        files: files!("conditions.rules", "scf.rules"),
        patterns: |_| Ok(crate::scf::patterns().collect()),
        ..Group::of(&["scf", "arith"])
    },
    Group { patterns: spirula_algebra::spirv::patterns, ..Group::of(&["spirv"]) },
    Group {
        natives: crate::vector::add_natives,
        files: files!(
            "vector/common.rules",
            "vector/positions.rules",
            "vector/shapes.rules",
            "vector/masks.rules",
            "vector/identities.rules",
            "vector/reductions.rules",
            "vector/memory.rules"
        ),
        patterns: |_| Ok(crate::vector::patterns()),
        ..Group::of(&["vector", "arith", "ub"])
    },
    Group {
        natives: crate::vector::add_natives,
        files: files!("vector/memref_casts.rules"),
        ..Group::of(&["vector", "memref"])
    },
    Group {
        natives: crate::vector::add_natives,
        files: files!("sizes.rules", "vector/tensor_casts.rules"),
        ..Group::of(&["vector", "tensor", "arith"])
    },
    Group {
        natives: crate::linalg::add_natives,
        files: files!(
            "sizes.rules",
            "tensor/casts.rules",
            "tensor/sizes.rules",
            "tensor/elements.rules",
            "tensor/reshapes.rules",
            "tensor/slices.rules",
            "tensor/pads.rules",
            "linalg/structured.rules",
            "linalg/fills.rules",
            "linalg/packs.rules"
        ),
        patterns: |_| Ok(crate::linalg::patterns()),
        ..Group::of(&["tensor", "linalg", "affine", "arith", "memref"])
    },
    Group {
        natives: crate::affine::add_natives,
        files: files!("memref/common.rules", "affine.rules", "affine_indices.rules"),
        patterns: |_| Ok(crate::affine::patterns()),
        ..Group::of(&["affine", "arith", "memref"])
    },
    Group {
        natives: crate::memref::add_natives,
        files: files!(
            "sizes.rules",
            "memref/common.rules",
            "memref/accesses.rules",
            "memref/views.rules",
            "memref/reshapes.rules"
        ),
        patterns: |_| Ok(crate::memref::patterns()),
        ..Group::of(&["memref", "arith"])
    },
    Group {
        files: files!("forall.rules"),
        patterns: |_| Ok(crate::forall::patterns()),
        ..Group::of(&["scf", "arith", "tensor"])
    },
    Group {
        natives: crate::bufferization::add_natives,
        files: files!("bufferization.rules"),
        patterns: |_| Ok(crate::bufferization::patterns()),
        ..Group::of(&["bufferization", "arith", "memref", "tensor"])
    },
    Group { natives: crate::gpu::add_natives, files: files!("gpu.rules"), ..Group::of(&["gpu", "arith"]) },
    Group { natives: crate::gpu::add_natives, files: files!("gpu_memory.rules"), ..Group::of(&["gpu", "memref"]) },
];

impl Group {
    /// An empty group.
    const fn of(dialects: &'static [&'static str]) -> Self {
        Self { dialects, integer_laws: None, natives: |_| {}, files: &[], patterns: |_| Ok(Vec::new()) }
    }

    fn fits(&self, cx: &Context) -> bool {
        self.dialects.iter().all(|name| cx.dialect(name).is_some())
    }

    pub(crate) fn rules(&self, cx: &Context) -> Result<RuleSet> {
        let mut rules = rule_set(cx);
        if !self.fits(cx) {
            return Ok(rules);
        }
        if let Some(dialect) = self.integer_laws {
            spirula_algebra::load_integer_laws(&mut rules, dialect)?;
        }
        (self.natives)(&mut rules);
        self.files.iter().try_for_each(|(name, text)| rules.load_lazily(name, text))?;
        Ok(rules)
    }

    pub(crate) fn patterns(&self, cx: &Context) -> Result<Vec<Pattern>> {
        let mut patterns = self.rules(cx)?.patterns();
        if self.fits(cx) {
            patterns.extend((self.patterns)(cx)?);
        }
        Ok(patterns)
    }
}

/// The patterns of these groups.
pub(crate) fn patterns_of(cx: &Context, needs: Needs) -> Result<Vec<Pattern>> {
    let groups = GROUPS.iter().enumerate().filter(|(index, _)| needs >> index & 1 == 1);
    Ok(groups.map(|(_, group)| group.patterns(cx)).collect::<Result<Vec<_>>>()?.concat())
}

/// The groups that have a say on an op, or on the ops that their patterns may turn it into.
fn needs_of(body: &Body, op: OpId) -> Needs {
    let cx = body.cx();
    let is_float = |value| match body.ty(value) {
        Type::I32 | Type::I1 | Type::INDEX => false,
        ty => ty.element(cx).float_kind(cx).is_some(),
    };
    match body.kind(op) {
        spirula::builtin::CAST => CASTS,
        spirula_func::CALL_INDIRECT => CALLS,
        spirula_scf::EXECUTE_REGION => SCF | CF | INTEGERS,
        spirula_scf::FORALL => FORALL,
        spirula_arith::CONSTANT => 0,
        // Accesses change only by way of the op that gives their memref, so a function of plain ones loads nothing.
        spirula_memref::LOAD | spirula_memref::STORE => 0,
        spirula_gpu::BARRIER | spirula_gpu::LAUNCH | spirula_gpu::SUBGROUP_BROADCAST | spirula_gpu::WAIT => GPU,
        spirula_gpu::ALLOC | spirula_gpu::MEMCPY | spirula_gpu::MEMSET => GPU_MEMORY,
        _ => match body.def(op).dialect(cx).map(|dialect| dialect.name()) {
            Some("arith") => {
                // Only a comparison or a cast has floats and gives none, and then its first operand is one.
                let has_floats =
                    body.results(op).any(is_float) || body.operands(op).first().copied().is_some_and(is_float);
                if has_floats { FLOATS | INTEGERS } else { INTEGERS }
            }
            Some("ub") => POISON,
            Some("math") => MATH,
            Some("index") => INDEX,
            Some("cf") => CF | INTEGERS,
            Some("scf") => SCF | INTEGERS,
            Some("spirv") => SPIRV,
            Some("affine") => AFFINE,
            Some("memref") => MEMREF,
            Some("bufferization") => BUFFERIZATION,
            Some("vector") => vector_needs(body, op),
            Some("tensor" | "linalg") => TENSORS | INTEGERS | AFFINE,
            _ => 0,
        },
    }
}

fn vector_needs(body: &Body, op: OpId) -> Needs {
    let casts = |&operand: &Value| match body.ty(operand).kind(body.cx()) {
        TypeKind::MemRef { .. } => VECTOR_ON_MEMREFS,
        TypeKind::Tensor { .. } => VECTOR_ON_TENSORS,
        _ => 0,
    };
    body.operands(op).iter().take(2).map(casts).fold(VECTOR | INTEGERS | FLOATS | POISON, |all, needs| all | needs)
}

pub(crate) fn needs(body: &Body) -> Needs {
    body.walk().fold(0, |needs, op| needs | needs_of(body, op))
}
