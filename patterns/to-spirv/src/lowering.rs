//! What every `--convert-X-to-spirv` does. They share one set of patterns, and differ in the ops that they start from.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use spirula::convert::{Conversion, Target, reconcile_casts};
use spirula::rules::RuleSet;
use spirula::{Body, Context, Error, OpDef, OpKind, Result, Rewriter, Traits, Type, View, builtin};
use spirula_func as func;
use spirula_gpu as gpu_ops;
use spirula_legalize::LazyRules;
use spirula_memref as memref;
use spirula_spirv::{Capability, TargetEnv, ops};

use crate::features::Features;
use crate::rules::Files;
use crate::word_pairs::WordPairs;
use crate::{Options, control, doubles, functions, gpu, indices, memory, rules, scalars, vectors};

/// Which ops a pass converts.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// All ops of one dialect, and those of the other listed dialects that can be converted.
    Dialect(&'static str, &'static [&'static str]),
    /// All of them.
    Kernels,
}

impl Scope {
    fn includes(self, dialect: &str) -> bool {
        match self {
            Self::Dialect(own, others) => own == dialect || others.contains(&dialect),
            Self::Kernels => dialect != "spirv",
        }
    }

    /// Whether an op of this dialect that cannot be converted is an error.
    fn requires(self, dialect: &str) -> bool {
        !matches!(self, Self::Dialect(own, _) if own != dialect)
    }

    fn target(self) -> Target {
        let host_only = |_: View, _| Err(gpu::HOST_ONLY.into());
        let target = Target::default().legal_dialect("spirv");
        match self {
            // The function that a `func.constant` names becomes a `spirv.func`, which it may not name.
            Self::Dialect(own, _) if self.includes("func") => target.illegal_dialect(own).illegal(func::CONSTANT),
            Self::Dialect(own, _) => target.illegal_dialect(own),
            Self::Kernels => target
                .legal_if(gpu_ops::LAUNCH_FUNC, host_only)
                .others_legal_if(|_, _| Err("it has no lowering for this target".into())),
        }
    }
}

fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

/// What a pass has to do about an op in its scope.
#[derive(Clone, Copy)]
struct Work {
    /// Whether the lowering of memory takes it.
    is_memory: bool,
    files: Files,
}

/// The conversion for one set of features, which grows as more rule files are needed.
struct Loaded {
    features: Features,
    rules: RuleSet,
    files: Files,
    conversion: Option<Arc<Conversion>>,
}

/// The signature of a function whose body has been converted.
struct Signature {
    ty: Type,
    /// The arguments that a kernel gained.
    added: Vec<memory::Added>,
}

pub(crate) struct Lowering {
    scope: Scope,
    options: Options,
    /// For each kind of op that is in the scope.
    work: OnceLock<FxHashMap<OpKind, Work>>,
    loaded: Mutex<Vec<Loaded>>,
    workgroup_rules: LazyRules,
    double_rules: LazyRules,
    word_pairs: WordPairs,
}

impl Lowering {
    pub(crate) fn new(scope: Scope, options: Options) -> Self {
        Self {
            scope,
            options,
            work: OnceLock::new(),
            loaded: Mutex::default(),
            workgroup_rules: LazyRules::new(rules::workgroup),
            double_rules: LazyRules::new(doubles::rules),
            word_pairs: WordPairs::new(),
        }
    }

    /// A conversion that has at least these rule files.
    fn conversion(&self, cx: &Context, features: Features, files: Files) -> Result<Arc<Conversion>> {
        let mut all = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !all.iter().any(|loaded| loaded.features == features) {
            all.push(Loaded { features, rules: rules::common(cx, features)?, files: Files::empty(), conversion: None });
        }
        let loaded = all.iter_mut().find(|loaded| loaded.features == features).expect("it was just added");
        if let Some(conversion) = loaded.conversion.as_ref().filter(|_| loaded.files.contains(files)) {
            return Ok(conversion.clone());
        }
        files.difference(loaded.files).load(&mut loaded.rules)?;
        loaded.files |= files;
        let mut patterns = loaded.rules.patterns();
        patterns.extend(scalars::patterns().chain(control::patterns()).chain(vectors::patterns(cx, features)));
        patterns.extend(gpu::patterns(features));
        let conversion = Conversion::new(self.scope.target(), features.type_converter(), patterns);
        Ok(loaded.conversion.insert(Arc::new(conversion)).clone())
    }

    /// Lowers a body and those inside it.
    pub(crate) fn run(&self, rw: &mut Rewriter) -> Result<()> {
        self.lower(rw, Features::of(rw, self.options)).map(drop)
    }

    /// Gives the new signature of the function whose body this is, if it is to become a `spirv.func`.
    fn lower(&self, rw: &mut Rewriter, features: Features) -> Result<Option<Signature>> {
        let has_target = rw.owner().is_some_and(|(outer, op)| outer.attr(op, TargetEnv::KEY).is_some());
        let features = if has_target { Features::of(rw, self.options) } else { features };
        let is_callee =
            rw.owner().is_some_and(|(outer, op)| outer.has(op, Traits::FUNCTION) && !gpu::is_kernel(&outer, op));
        let features = features.emulating_64_bits(matches!(self.scope, Scope::Kernels) && !is_callee);
        let signature = self.lower_ops(rw, features)?;
        let inner = rw.isolated_ops();
        let outcomes = rw.enter_all(&inner, |inner| {
            let outcome = self.lower(inner, features);
            // What is still to be done for a kernel names its ops.
            if !matches!(self.scope, Scope::Kernels) {
                inner.shed_erased();
            }
            Ok(outcome)
        })?;
        let mut errors = Vec::new();
        for (op, outcome) in inner.into_iter().zip(outcomes) {
            match outcome {
                Ok(Some(Signature { ty, added })) if rw.kind(op) == gpu_ops::FUNC => {
                    errors.extend(gpu::replace_kernel(rw, op, ty, &added).err());
                }
                Ok(Some(Signature { ty, .. })) => functions::replace_func(rw, op, ty),
                Ok(None) => {}
                Err(error) => errors.push(error),
            }
        }
        errors.into_iter().reduce(Error::and).map_or(Ok(signature), Err)
    }

    fn work_for(&self, cx: &Context) -> &FxHashMap<OpKind, Work> {
        let work = |def: &OpDef| {
            let dialect = Some(dialect_of(def.name())).filter(|dialect| self.scope.includes(dialect))?;
            Some((
                def.kind(),
                Work { is_memory: memory::handles(def.kind(), dialect), files: Files::of_dialect(dialect) },
            ))
        };
        self.work.get_or_init(|| cx.op_defs().iter().filter_map(work).collect())
    }

    fn lower_ops(&self, rw: &mut Rewriter, features: Features) -> Result<Option<Signature>> {
        let table = self.work_for(rw.cx());
        let is_kernel = matches!(self.scope, Scope::Kernels);
        if is_kernel {
            gpu::prepare(rw, features, &self.workgroup_rules)?;
            if !features.has(Capability::Float64) {
                doubles::fold_away(rw, &self.double_rules)?;
            }
            if features.splits_int64() {
                self.word_pairs.narrow(rw)?;
            }
        }
        let keeps_memory = !is_kernel && has_kernel_memory(rw.view());
        let work_of = |kind| table.get(&kind).copied().filter(|work| !keeps_memory || !work.is_memory);
        let join = |a: Work, b: Work| Work { is_memory: a.is_memory || b.is_memory, files: a.files | b.files };
        let work = rw.walk().filter_map(|op| work_of(rw.kind(op))).reduce(join);
        let lowers_memory = is_kernel || work.is_some_and(|work| work.is_memory);
        let first_expanded = rw.op_bound();
        if work.is_some_and(|work| work.files.contains(Files::VECTOR)) {
            vectors::expand(rw, features, keeps_memory)?;
        }
        let expanded = first_expanded..rw.op_bound();
        let memory = if lowers_memory { memory::lower(rw, features)? } else { memory::Lowered::default() };
        let mut function_type = self.lower_signature(rw, features)?;
        if work.is_none() && !is_kernel && function_type.is_none() {
            return Ok(None);
        }
        let mut ops = rw.ops_in_dominance_order();
        ops.retain(|&op| match rw.kind(op) {
            func::FUNC | gpu_ops::FUNC | builtin::CAST => false,
            func::RETURN => function_type.is_some(),
            kind => {
                is_kernel || work_of(kind).is_some() || memory.built.contains(&op) || expanded.contains(&op.index())
            }
        });
        if features.index == Type::I32 {
            indices::check_32_bits(rw, &ops)?;
        }
        if ops.is_empty() {
            reconcile_casts(rw);
        } else {
            let files = work.map_or(Files::empty(), |work| work.files);
            self.conversion(rw.cx(), features, files)?.convert_only(rw, &ops)?;
        }
        if is_kernel {
            lower_casts(rw)?;
        } else {
            spirula_affine::check_roles_after_lowering(rw.view())?;
        }
        if features.splits_int64() && function_type.is_some() {
            self.word_pairs.split(rw)?;
            function_type = Some(rw.cx().function_type(&rw.types_of(rw.parameters()), &[]));
        }
        Ok(function_type.map(|ty| Signature { ty, added: memory.added }))
    }

    fn lower_signature(&self, rw: &mut Rewriter, features: Features) -> Result<Option<Type>> {
        let Some((outer, function)) = rw.owner() else { return Ok(None) };
        let dialect = dialect_of(outer.def(function).name());
        if !matches!(outer.kind(function), func::FUNC | gpu_ops::FUNC) || !self.scope.includes(dialect) {
            return Ok(None);
        }
        match functions::convert_signature(rw, &features.type_converter()) {
            Ok(ty) => Ok(Some(ty)),
            Err(why) if self.scope.requires(dialect) => Err(outer.error(function, why)),
            Err(_) => Ok(None),
        }
    }
}

/// The memory of a `gpu.func` is tied to its signature, and so is lowered only together with that. So are the globals
/// of a module in which one uses any.
fn has_kernel_memory(view: View) -> bool {
    let shares_globals = |module: &Body| {
        let kernels = module.isolated_ops().into_iter().filter(|&op| module.kind(op) == gpu_ops::FUNC);
        kernels.filter_map(|op| module.inner(op)).any(|body| body.walk().any(|op| body.kind(op) == memref::GET_GLOBAL))
    };
    view.owner().is_some_and(|(outer, op)| outer.kind(op) == gpu_ops::FUNC) || shares_globals(&view)
}

/// Lowers the casts that did not cancel, which can only be those that change the signedness of integers.
fn lower_casts(rw: &mut Rewriter) -> Result<()> {
    let cx = rw.cx();
    for cast in rw.walk().filter(|&op| rw.kind(op) == builtin::CAST).collect::<Vec<_>>() {
        let [from, to] = [rw.types_of(rw.inputs(cast)), rw.types_of(rw.results(cast))];
        let signless = |ty: Type| ty.element(cx).int_width(cx).map(|width| ty.with_element(cx, cx.int_type(width)));
        match (&from[..], &to[..]) {
            (&[from], &[to]) if signless(from).is_some() && signless(from) == signless(to) => {
                let source = rw.operand(cast, 0);
                let value = rw.before(cast).emit(ops::BITCAST, &[source], to);
                rw.replace(cast, &[value]);
            }
            _ => {
                let [from, to] =
                    [from, to].map(|types| types.iter().map(|&ty| cx.display(ty)).collect::<Vec<_>>().join(", "));
                return Err(
                    rw.error(cast, format_args!("from ({from}) to ({to}) is left, and SPIR-V has no such cast"))
                );
            }
        }
    }
    Ok(())
}
