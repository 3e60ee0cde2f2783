//! Gives a sample's ops their regions.
//!
//! A signature says nothing of what a region takes and yields. So the usual conventions are tried, one for each region,
//! until the op verifies. The bodies then follow the pattern, and are made up where that leaves them open.

use rustc_hash::FxHashMap;

use super::{Generator, Guess};
use crate::rules::check::casts::type_params;
use crate::rules::check::outline::Outline;
use crate::rules::check::sample::{Op, Origin, Region};
use crate::rules::parts;
use crate::rules::program::{Elements, Register};
use crate::{Attr, Context, OpDef, OpKind, Traits, Type};

/// How often all conventions may be tried in vain for one kind of op, and how many combinations each time.
const MAX_FAILED_SEARCHES: usize = 40;
const MAX_COMBINATIONS: usize = 200;

/// How the arguments of a region, and what it yields, follow from the types of its op.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// It takes and yields values like the results.
    Carried,
    /// It takes nothing, and yields the results.
    Branch,
    /// It takes a counter like the first operand before the carried values.
    Counted,
    /// It yields a condition before the carried values.
    Conditional,
    /// It takes an element of each operand, and yields one of each result.
    Elementwise,
}

const CONVENTIONS: [Convention; 5] =
    [Convention::Carried, Convention::Branch, Convention::Counted, Convention::Conditional, Convention::Elementwise];

/// The convention and the terminator of each region. One with no block has `None`.
type Recipe = Vec<Option<(Convention, OpKind)>>;

/// What has been learnt about the regions of each op in the pattern.
#[derive(Default)]
pub(super) struct Layouts(FxHashMap<(Register, OpKind), Learnt>);

#[derive(Default)]
struct Learnt {
    recipes: Vec<Recipe>,
    failed_searches: usize,
}

/// The one block of a region, without its ops.
pub(super) struct BlockShape {
    arguments: Vec<Type>,
    terminator: OpKind,
    yields: Vec<Type>,
}

fn block_shape(cx: &Context, guess: &Guess, (convention, terminator): (Convention, OpKind)) -> BlockShape {
    let carried = || guess.results.clone();
    let after = |first: Option<&Type>| Vec::from_iter(first.into_iter().copied().chain(carried()));
    let element = |&ty: &Type| type_params(cx, ty).pop().unwrap_or_else(|| ty.element(cx));
    let (arguments, yields) = match convention {
        Convention::Carried => (carried(), carried()),
        Convention::Branch => (Vec::new(), carried()),
        Convention::Counted => (after(guess.operands.first()), carried()),
        Convention::Conditional => (carried(), after(Some(&Type::I1))),
        Convention::Elementwise => {
            (guess.operands.iter().map(element).collect(), guess.results.iter().map(element).collect())
        }
    };
    BlockShape { arguments, terminator, yields }
}

/// The register of each region that the op in `register` is to have, or none for one that the pattern leaves open.
fn region_registers(cx: &Context, outline: &Outline, def: &OpDef, register: Register) -> Vec<Option<Register>> {
    let listed = outline.of(register).regions.and_then(|list| outline.of(list).items);
    Elements::registers(listed, def.compiled(cx).counts.regions.0)
}

/// The registers of the statements that a region's pattern lists, if it lists any.
fn statements(outline: &Outline, region: Option<Register>) -> Option<Vec<Register>> {
    let listed = outline.of(outline.of(region?).statements?).items;
    Some(Elements::registers(listed, 0).into_iter().flatten().collect())
}

impl Generator<'_> {
    /// The shape of each region with which the op is valid. `None` if there is no way to make it valid.
    pub(super) fn layout(
        &mut self,
        outline: &Outline,
        def: &OpDef,
        register: Register,
        guess: &Guess,
    ) -> Option<Vec<Option<BlockShape>>> {
        let regions = region_registers(self.cx, outline, def, register);
        if regions.is_empty() {
            return self.verifies(guess).then(Vec::new);
        }
        let mut learnt = self.layouts.0.remove(&(register, def.kind())).unwrap_or_default();
        let works = |recipe: &Recipe| recipe.len() == regions.len() && self.is_valid_with(guess, recipe);
        let mut found = learnt.recipes.iter().find(|recipe| works(recipe)).cloned();
        if found.is_none() && learnt.failed_searches < MAX_FAILED_SEARCHES {
            found = self.recipes(outline, def, &regions).into_iter().find(works);
            learnt.failed_searches += usize::from(found.is_none());
            learnt.recipes.extend(found.clone());
        }
        self.layouts.0.insert((register, def.kind()), learnt);
        Some(found?.into_iter().map(|region| Some(block_shape(self.cx, guess, region?))).collect())
    }

    /// Every combination of a convention and a terminator for each region, up to a limit.
    fn recipes(&self, outline: &Outline, owner: &OpDef, regions: &[Option<Register>]) -> Vec<Recipe> {
        let terminators = parts::terminators(self.cx, owner);
        let mut recipes = vec![Recipe::new()];
        for &region in regions {
            let mut choices = Vec::new();
            if statements(outline, region).is_some_and(|statements| statements.is_empty()) {
                choices.push(None);
            } else {
                for convention in CONVENTIONS {
                    choices.extend(terminators.iter().map(|&terminator| Some((convention, terminator))));
                }
            }
            let extended =
                recipes.iter().flat_map(|recipe| choices.iter().map(move |&choice| [recipe, &[choice][..]].concat()));
            recipes = extended.take(MAX_COMBINATIONS).collect();
        }
        recipes
    }

    /// Whether the op is valid with regions that follow `recipe`, and do nothing but yield inputs.
    fn is_valid_with(&self, guess: &Guess, recipe: &Recipe) -> bool {
        let mut sample = self.alone(guess);
        let owner = recipe.iter().flatten().count();
        for shape in recipe.iter().map(|&region| Some(block_shape(self.cx, guess, region?))) {
            let mut region = Region { owner, ..Region::default() };
            if let Some(BlockShape { arguments, terminator, yields }) = shape {
                region.arguments = Some(arguments.iter().map(|&ty| sample.push(ty, Origin::Result)).collect());
                let operands = yields.iter().map(|&ty| sample.push(ty, Origin::Input)).collect();
                let index = sample.ops.len() - 1;
                region.ops.push(index);
                sample
                    .ops
                    .insert(index, Op { kind: terminator, attrs: Attr::EMPTY_DICT, operands, results: Vec::new() });
            }
            sample.regions.push(region);
        }
        self.is_valid(&sample)
    }

    /// Adds the regions of the op in `register`, and gives their indices. The op itself comes after them.
    pub(super) fn regions(
        &mut self,
        outline: &Outline,
        def: &OpDef,
        register: Register,
        layout: &[Option<BlockShape>],
    ) -> Option<Vec<usize>> {
        let mut indices = Vec::new();
        for (pattern, shape) in region_registers(self.cx, outline, def, register).into_iter().zip(layout) {
            let index = self.draft.sample.regions.len();
            self.draft.sample.regions.push(Region::default());
            indices.push(index);
            if let Some(shape) = shape {
                self.draft.open_regions.push(index);
                self.block(outline, index, pattern, shape)?;
                self.draft.open_regions.pop();
            }
        }
        Some(indices)
    }

    fn block(&mut self, outline: &Outline, region: usize, pattern: Option<Register>, shape: &BlockShape) -> Option<()> {
        let arguments = Vec::from_iter(shape.arguments.iter().map(|&ty| self.draft.sample.push(ty, Origin::Result)));
        let named = pattern.and_then(|pattern| outline.of(outline.of(pattern).arguments?).items);
        for (register, &argument) in Elements::registers(named, arguments.len()).into_iter().zip(&arguments) {
            self.draft.values.extend(register.map(|register| (outline.leader(register), argument)));
        }
        self.draft.sample.regions[region].arguments = Some(arguments);

        let mut yielded = None;
        for statement in statements(outline, pattern).unwrap_or_default() {
            match &outline.of(statement).selector {
                Some(selector) if selector.implies(self.cx, Traits::TERMINATOR) => {
                    yielded = outline.of(statement).operands
                }
                Some(selector) => _ = self.selected_op(outline, selector, statement)?,
                None => {}
            }
        }
        let registers = Elements::registers(yielded, shape.yields.len());
        if registers.len() != shape.yields.len() {
            return None;
        }
        let terminator = self.cx.op_def(shape.terminator)?;
        let mut operands = Vec::new();
        for (register, &ty) in registers.into_iter().zip(&shape.yields) {
            if let Some(register) = register {
                self.draft.expected.insert(outline.leader(register), ty);
                self.define(outline, register)?;
            }
            operands.push(self.operand(outline, terminator, register, ty)?);
        }
        let end = Guess { kind: shape.terminator, attrs: Attr::EMPTY_DICT, operands: Vec::new(), results: Vec::new() };
        self.push_op(&end, operands);
        Some(())
    }
}
