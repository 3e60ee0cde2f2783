//! What every `--convert-X-to-spirv` does. They share one set of patterns, and differ in the ops that they start from.

use std::sync::{Arc, Mutex, PoisonError};

use spirula::convert::{Conversion, Target, TypeConverter, reconcile_casts};
use spirula::{Context, Error, OpId, Result, Rewriter, Type, builtin};
use spirula_func as func;
use spirula_gpu as gpu_ops;
use spirula_spirv::{TargetEnv, ops};

use crate::build::types_of;
use crate::features::Features;
use crate::{control, functions, gpu, memory, rules, scalars, vectors};

/// Which ops a pass converts.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// Those of one dialect, and those of the others that can be.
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

    fn insists_on(self, dialect: &str) -> bool {
        !matches!(self, Self::Dialect(own, _) if own != dialect)
    }

    fn target(self) -> Target {
        let host_only = |_: spirula::View, _| Err("only the host can launch a kernel".into());
        let target = Target::new().legal_dialect("spirv");
        match self {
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

/// A target, and which optional rule files its conversion has.
type Setup = (Features, [bool; 2]);

pub(crate) struct Lowering {
    scope: Scope,
    index: Type,
    /// Each is made when it is first needed.
    conversions: Mutex<Vec<(Setup, Arc<Conversion>)>>,
}

impl Lowering {
    pub(crate) fn new(scope: Scope, index: Type) -> Self {
        Self { scope, index, conversions: Mutex::default() }
    }

    fn conversion(&self, cx: &Context, setup: Setup) -> Result<Arc<Conversion>> {
        let mut conversions = self.conversions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, conversion)) = conversions.iter().find(|entry| entry.0 == setup) {
            return Ok(conversion.clone());
        }
        let (features, optional) = setup;
        let mut patterns = rules::load(cx, features, optional)?.patterns();
        patterns.extend(scalars::patterns().chain(control::patterns()).chain(functions::patterns()));
        patterns.extend(vectors::patterns(cx, features).into_iter().chain([gpu::butterfly(features)]));
        let conversion = Arc::new(Conversion::new(self.scope.target(), features.type_converter(), patterns));
        conversions.push((setup, conversion.clone()));
        Ok(conversion)
    }

    /// Lowers a body and those inside it.
    pub(crate) fn run(&self, rw: &mut Rewriter) -> Result<()> {
        self.lower(rw, Features::of(rw, self.index)).map(drop)
    }

    /// Gives the new type of the function whose body this is, if it is to become a `spirv.func`.
    fn lower(&self, rw: &mut Rewriter, features: Features) -> Result<Option<Type>> {
        let has_target = rw.owner().is_some_and(|(outer, op)| outer.attr(op, TargetEnv::KEY).is_some());
        let features = if has_target { Features::of(rw, self.index) } else { features };
        let function_type = self.lower_ops(rw, features)?;
        let inner = rw.isolated_ops();
        let outcomes = rw.enter_all(&inner, |inner| Ok(self.lower(inner, features)))?;
        let mut errors = Vec::new();
        for (op, outcome) in inner.into_iter().zip(outcomes) {
            match outcome {
                Ok(Some(ty)) if rw.kind(op) == gpu_ops::FUNC => errors.extend(gpu::replace_kernel(rw, op, ty).err()),
                Ok(Some(ty)) => functions::replace_func(rw, op, ty),
                Ok(None) => {}
                Err(error) => errors.push(error),
            }
        }
        errors.into_iter().reduce(Error::and).map_or(Ok(function_type), Err)
    }

    fn lower_ops(&self, rw: &mut Rewriter, features: Features) -> Result<Option<Type>> {
        let (first_new, version) = (rw.op_bound(), rw.version());
        if let Scope::Kernels = self.scope {
            gpu::prepare(rw)?;
        }
        let lowers_memory = |op| {
            let dialect = dialect_of(rw.def(op).name());
            memory::handles(rw.kind(op), dialect) && self.scope.includes(dialect)
        };
        if self.scope.includes("gpu") || rw.walk().any(lowers_memory) {
            memory::lower(rw, features)?;
        }
        if rw.version() != version {
            erase_scaffolding(rw, first_new);
        }
        let function_type = self.lower_signature(rw, &features.type_converter())?;

        let (mut ops, mut optional) = (rw.ops_in_dominance_order(), [false; 2]);
        ops.retain(|&op| {
            let dialect = dialect_of(rw.def(op).name());
            let is_wanted = match rw.kind(op) {
                func::FUNC | gpu_ops::FUNC | builtin::CAST => false,
                func::RETURN => function_type.is_some(),
                _ => self.scope.includes(dialect) || op.index() >= first_new,
            };
            rules::OPTIONAL
                .iter()
                .zip(&mut optional)
                .for_each(|(&(name, _), flag)| *flag |= is_wanted && name == dialect);
            is_wanted
        });
        if !ops.is_empty() {
            self.conversion(rw.cx(), (features, optional))?.partial_on(rw, &ops)?;
        } else if rw.version() != version {
            reconcile_casts(rw);
        }
        if let Scope::Kernels = self.scope {
            lower_casts(rw)?;
        }
        Ok(function_type)
    }

    fn lower_signature(&self, rw: &mut Rewriter, types: &TypeConverter) -> Result<Option<Type>> {
        let Some((outer, function)) = rw.owner() else { return Ok(None) };
        let dialect = dialect_of(outer.def(function).name());
        if !matches!(outer.kind(function), func::FUNC | gpu_ops::FUNC) || !self.scope.includes(dialect) {
            return Ok(None);
        }
        match functions::convert_signature(rw, types) {
            Ok(ty) => Ok(Some(ty)),
            Err(why) if self.scope.insists_on(dialect) => Err(outer.error(function, why)),
            Err(_) => Ok(None),
        }
    }
}

/// Erases the arithmetic that was built in case it was needed, and was not.
fn erase_scaffolding(rw: &mut Rewriter, first_new: usize) {
    let built: Vec<OpId> = rw.ops_in_dominance_order().into_iter().filter(|op| op.index() >= first_new).collect();
    for op in built.into_iter().rev() {
        if rw.kind(op) != ops::LOAD && rw.regions(op).is_empty() && rw.is_dead(op) {
            rw.erase(op);
        }
    }
}

/// Lowers the casts that did not cancel, which can only be those that change the signedness of integers.
fn lower_casts(rw: &mut Rewriter) -> Result<()> {
    let cx = rw.cx();
    for cast in rw.walk().filter(|&op| rw.kind(op) == builtin::CAST).collect::<Vec<_>>() {
        let [from, to] = [types_of(rw, rw.inputs(cast)), types_of(rw, rw.results(cast))];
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
