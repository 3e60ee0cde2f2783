//! Links modules: each import is replaced by the export of its name.
//!
//! The modules are written, their ids are moved apart, and the joined binary is read, which merges equal types other
//! than structs. Structs become one only where an import meets its export, so that all others keep their own names.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Context, Error, Module, Result};

use super::listing::{Line, list};
use super::{Fault, MAGIC};
use crate::grammar::{Class, opcode};
use crate::{Capability, Decoration, LinkageType, Version};

/// The options of [`link`], which are those of `spirv-link`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Keeps the exports, so that the result can be linked again.
    pub create_library: bool,
    /// Keeps an import that nothing exports, which is otherwise an error.
    pub allow_partial_linkage: bool,
    /// Gives the result the newest version of any input. Otherwise their versions must agree.
    pub use_highest_version: bool,
}

/// Joins verified modules, each of which comes with the name that errors call it by. The result is not verified.
pub fn link(cx: &Context, modules: &[(&str, &Module)], options: LinkOptions) -> Result<Module> {
    let mut linker = Linker { options, bound: 1, ..Linker::default() };
    for &(file, module) in modules {
        let added = linker.add(file, &crate::write(module)?);
        added.map_err(|fault| Error::new(format_args!("{file} cannot be linked: {fault}")))?;
    }
    linker.resolve().map_err(Error::new)?;
    linker.merge_built_ins();
    super::read::read_words(cx, &linker.finish(), "<linked>")
}

/// A function or variable with `LinkageAttributes`.
#[derive(Clone)]
struct Symbol<'a> {
    name: String,
    id: u32,
    linkage: LinkageType,
    file: &'a str,
}

#[derive(Default)]
struct Linker<'a> {
    options: LinkOptions,
    version: Option<Version>,
    bound: u32,
    /// Each instruction with its section.
    lines: Vec<(u8, Line)>,
    /// By id, the index of the line that defines it, and those of the lines that decorate it.
    definitions: FxHashMap<u32, usize>,
    decorations: FxHashMap<u32, Vec<usize>>,
    memory_model: Option<[u32; 2]>,
    entry_points: FxHashSet<(u32, String)>,
    symbols: Vec<Symbol<'a>>,
    /// The ids that give way to another, whose definitions are left out.
    replaced: FxHashMap<u32, u32>,
    has_imports: bool,
}

const FUNCTIONS: u8 = 11;

/// The section of the logical layout (SPIR-V 2.4) that an instruction outside functions belongs to.
fn section(line: &Line) -> u8 {
    match line.row.opcode {
        opcode::Capability => 0,
        opcode::Extension => 1,
        opcode::ExtInstImport => 2,
        opcode::MemoryModel => 3,
        opcode::EntryPoint => 4,
        opcode::ExecutionMode | opcode::ExecutionModeId => 5,
        opcode::String | opcode::Source | opcode::SourceContinued | opcode::SourceExtension => 6,
        opcode::Name | opcode::MemberName => 7,
        opcode::ModuleProcessed => 8,
        _ if line.row.class == Class::Annotation => 9,
        opcode::Function => FUNCTIONS,
        _ => 10,
    }
}

fn linkage_of(line: &Line) -> Option<LinkageType> {
    let is_linkage = line.row.opcode == opcode::Decorate && line.words[2] == Decoration::LinkageAttributes.0;
    is_linkage.then(|| LinkageType(line.words[line.words.len() - 1]))
}

impl<'a> Linker<'a> {
    fn add(&mut self, file: &'a str, words: &[u32]) -> Result<(), Fault> {
        let (version, bound) = super::header(words)?;
        if let Some(other) = self.version.filter(|&other| other != version && !self.options.use_highest_version) {
            return Err(format!(
                "it is SPIR-V {version}, and the modules before it are {other}; `--use-highest-version` allows that"
            ));
        }
        self.version = self.version.max(Some(version));
        let shift = self.bound - 1;
        self.bound = shift.checked_add(bound).ok_or("the modules have too many ids")?;
        let mut is_in_functions = false;
        for mut line in list(words)? {
            line.renumber(|id| id + shift);
            is_in_functions |= section(&line) == FUNCTIONS;
            if let Some(linkage) = linkage_of(&line) {
                self.symbols.push(Symbol { name: line.string(3), id: line.words[1], linkage, file });
            }
            match line.row.opcode {
                opcode::MemoryModel => match self.memory_model.replace([line.words[1], line.words[2]]) {
                    None => {}
                    Some(earlier) if earlier == line.words[1..] => continue,
                    Some(_) => return Err("its addressing or memory model is not that of the modules before it".into()),
                },
                opcode::EntryPoint if !self.entry_points.insert((line.words[1], line.string(3))) => {
                    return Err(format!("a module before it also has the entry point `{}`", line.string(3)));
                }
                _ if line.row.class == Class::Annotation => {
                    self.decorations.entry(line.words[1]).or_default().push(self.lines.len());
                }
                _ => self.definitions.extend(line.result().map(|id| (id, self.lines.len()))),
            }
            self.lines.push((if is_in_functions { FUNCTIONS } else { section(&line) }, line));
        }
        Ok(())
    }

    fn definition(&self, id: u32) -> &Line {
        &self.lines[self.definitions[&id]].1
    }

    fn decorations_of(&self, id: u32) -> impl Iterator<Item = &Line> {
        self.decorations.get(&id).into_iter().flatten().map(|&index| &self.lines[index].1)
    }

    fn resolve(&mut self) -> Result<(), Fault> {
        let symbols = std::mem::take(&mut self.symbols);
        let (imports, mut exports): (Vec<&Symbol>, Vec<&Symbol>) =
            symbols.iter().partition(|symbol| symbol.linkage == LinkageType::Import);
        // A plain export prevails over one that may be repeated.
        exports.sort_by_key(|symbol| symbol.linkage != LinkageType::Export);
        let mut by_name = FxHashMap::<&str, &Symbol>::default();
        for export in exports {
            let first = *by_name.entry(&export.name).or_insert(export);
            if first.id != export.id && export.linkage == LinkageType::Export {
                return Err(format!("`{}` is exported by both {} and {}", export.name, first.file, export.file));
            }
            self.replace(export, first)?;
        }
        for import in imports {
            // A kernel imports its built-in variables, which no module exports.
            let is_built_in = self.decorations_of(import.id).any(|line| line.words[2] == Decoration::BuiltIn.0);
            if !by_name.contains_key(&*import.name) {
                if !is_built_in && !self.options.allow_partial_linkage {
                    return Err(format!("{} imports `{}`, which no module exports", import.file, import.name));
                }
                self.has_imports = true;
            }
            let provider = *by_name.entry(&import.name).or_insert(import);
            self.replace(import, provider)?;
        }
        Ok(())
    }

    /// Makes one of the variables for a built-in that are declared alike, since an entry point may use only one of them.
    fn merge_built_ins(&mut self) {
        let built_in = |line: &Line| {
            let id = line.result().filter(|_| line.row.opcode == opcode::Variable)?;
            let mut decorations = self.decorations_of(id).filter(|line| line.row.opcode == opcode::Decorate);
            Some((decorations.find(|line| line.words[2] == Decoration::BuiltIn.0)?.words[3], id))
        };
        let mut kept = FxHashMap::<u32, Vec<u32>>::default();
        for (built_in, id) in Vec::from_iter(self.lines.iter().filter_map(|(_, line)| built_in(line))) {
            let earlier = kept.entry(built_in).or_default();
            if !earlier.iter().any(|&other| self.unify(other, id)) {
                earlier.push(id);
            }
        }
    }

    /// Makes all uses of `symbol` uses of `provider`.
    fn replace(&mut self, symbol: &Symbol, provider: &Symbol) -> Result<(), Fault> {
        if symbol.id == provider.id {
            return Ok(());
        }
        let [own, other] = [symbol, provider].map(|symbol| {
            let line = self.definition(symbol.id);
            if line.row.opcode == opcode::Function { line.words[4] } else { line.words[1] }
        });
        if !self.unify(own, other) {
            return Err(format!("`{}` has one type in {} and another in {}", symbol.name, symbol.file, provider.file));
        }
        self.replaced.insert(symbol.id, provider.id);
        Ok(())
    }

    fn representative(&self, id: u32) -> u32 {
        std::iter::successors(Some(id), |id| self.replaced.get(id).copied()).last().unwrap_or(id)
    }

    /// Makes two types or variables one if they are alike in all but names, and otherwise changes nothing.
    fn unify(&mut self, first: u32, second: u32) -> bool {
        let mut assumed = Vec::new();
        let are_alike = self.compare(first, second, &mut assumed);
        if !are_alike {
            assumed.iter().for_each(|id| _ = self.replaced.remove(id));
        }
        are_alike
    }

    /// Each pair is taken to be one while its parts are compared, so that recursive types come to an end. `assumed`
    /// gets the ids that give way for that.
    fn compare(&mut self, first: u32, second: u32, assumed: &mut Vec<u32>) -> bool {
        let mut pending = vec![[first, second]];
        while let Some(pair) = pending.pop() {
            let mut pair = pair.map(|id| self.representative(id));
            pair.sort_by_key(|id| self.definitions[id]);
            let [earlier, later] = pair;
            if earlier == later {
                continue;
            }
            let [marks, other_marks] = pair.map(|id| {
                let mut marks = Vec::from_iter(self.decorations_of(id).map(|line| (line.words[0], &line.words[2..])));
                marks.sort_unstable();
                marks
            });
            let [line, other] = pair.map(|id| self.definition(id));
            if line.words[0] != other.words[0] || marks != other_marks {
                return false;
            }
            for ((word, is_id), (other_word, is_other_id)) in line.inputs().zip(other.inputs()) {
                if is_id && is_other_id {
                    pending.push([word, other_word]);
                } else if word != other_word {
                    return false;
                }
            }
            self.replaced.insert(later, earlier);
            assumed.push(later);
        }
        true
    }

    /// The ids whose definitions are left out: the replaced ones, and all that is inside a replaced function.
    fn left_out(&self) -> FxHashSet<u32> {
        let mut ids = FxHashSet::default();
        for &id in self.replaced.keys() {
            ids.insert(id);
            if self.definition(id).row.opcode == opcode::Function {
                let lines = self.lines[self.definitions[&id]..].iter().map(|(_, line)| line);
                ids.extend(lines.take_while(|line| line.row.opcode != opcode::FunctionEnd).filter_map(Line::result));
            }
        }
        ids
    }

    fn finish(mut self) -> Vec<u32> {
        let left_out = self.left_out();
        let has_linkage = self.options.create_library || self.has_imports || self.entry_points.is_empty();
        let mut lines = std::mem::take(&mut self.lines);
        lines.sort_by_key(|&(section, _)| section);
        let mut words = vec![MAGIC, self.version.unwrap_or(Version::V1_0).word(), 0, self.bound, 0];
        let mut requirements = FxHashSet::default();
        let mut is_in_replaced_function = false;
        for (_, mut line) in lines {
            let is_left_out = |id: Option<u32>| id.is_some_and(|id| left_out.contains(&id));
            let is_kept = match line.row.opcode {
                opcode::FunctionEnd => !std::mem::take(&mut is_in_replaced_function),
                opcode::Function => {
                    is_in_replaced_function = is_left_out(line.result());
                    !is_in_replaced_function
                }
                opcode::Capability if line.words[1] == Capability::Linkage.0 && !has_linkage => false,
                opcode::Capability | opcode::Extension => requirements.insert(line.words.clone()),
                opcode::TypeForwardPointer => !is_left_out(Some(line.words[1])),
                _ if is_in_replaced_function || is_left_out(line.result().or(line.target())) => false,
                _ => self.options.create_library || linkage_of(&line).is_none_or(|kind| kind == LinkageType::Import),
            };
            if is_kept {
                line.renumber(|id| self.representative(id));
                words.extend(&line.words);
            }
        }
        words
    }
}
