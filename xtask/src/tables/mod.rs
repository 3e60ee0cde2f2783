//! Turns Khronos's machine-readable SPIR-V grammar and Vulkan registry into the static tables of the spirv dialect.

mod names;
mod vulkan;

use std::fmt::Write;
use std::path::Path;

use serde_json::Value;

use crate::Result;
use names::snake_case;

/// The extended sets that have tables: the variant of `Set`, the grammar file, and the prefix of their ops if they are ops.
const SETS: [(&str, &str, Option<&str>); 5] = [
    ("Glsl", "glsl.std.450", Some("GL")),
    ("OpenCl", "opencl.std.100", Some("CL")),
    ("DebugInfo", "debuginfo", None),
    ("OpenClDebugInfo", "opencl.debuginfo.100", None),
    ("ShaderDebugInfo", "nonsemantic.shader.debuginfo.100", None),
];

/// The other sets whose instructions assembly calls by name: how the name of the import starts, and the grammar file.
const OTHER_SETS: [(&str, &str); 10] = [
    ("NonSemantic.Shader.DebugInfo.", "nonsemantic.shader.debuginfo"),
    ("SPV_AMD_gcn_shader", "spv-amd-gcn-shader"),
    ("SPV_AMD_shader_ballot", "spv-amd-shader-ballot"),
    ("SPV_AMD_shader_explicit_vertex_parameter", "spv-amd-shader-explicit-vertex-parameter"),
    ("SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax"),
    ("NonSemantic.ClspvReflection.", "nonsemantic.clspvreflection"),
    ("NonSemantic.VkspReflection.", "nonsemantic.vkspreflection"),
    ("NonSemantic.DebugPrintf", "nonsemantic.debugprintf"),
    ("TOSA.001000.1", "tosa.001000.1"),
    ("Arm.MotionEngine.100", "arm.motion-engine.100"),
];

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

fn items_mut<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or("")
}

fn strings<'a>(value: &'a Value, key: &str) -> Vec<&'a str> {
    items(value, key).iter().filter_map(Value::as_str).collect()
}

fn number(value: &Value) -> Result<u64> {
    let hexadecimal = || u64::from_str_radix(value.as_str()?.strip_prefix("0x")?, 16).ok();
    Ok(value.as_u64().or_else(hexadecimal).ok_or_else(|| format!("the grammar has {value} for a number"))?)
}

/// The value of the enumerant that has this name or alias.
fn enumerant_number(definition: &Value, name: &str) -> Option<u64> {
    let is_named = |case: &&Value| text(case, "enumerant") == name || strings(case, "aliases").contains(&name);
    number(&items(definition, "enumerants").iter().find(is_named)?["value"]).ok()
}

#[derive(Default)]
struct Generator<'a> {
    enums: Vec<&'a Value>,
    /// Each distinct `Availability`, as source text.
    availabilities: Vec<String>,
    tables: String,
    enum_constants: String,
    op_constants: String,
}

impl Generator<'_> {
    fn availability(&mut self, item: &Value) -> usize {
        let version = |key, missing| match item[key].as_str().unwrap_or(missing) {
            "None" => "None".into(),
            version => format!("Some(V::V{})", version.replace('.', "_")),
        };
        let capabilities: Vec<_> = strings(item, "capabilities").iter().map(|name| format!("C::{name}")).collect();
        let (first, last) = (version("version", "1.0"), version("lastVersion", "None"));
        let row = format!("needs({first}, {last}, &[{}], &{:?})", capabilities.join(", "), strings(item, "extensions"));
        self.availabilities.iter().position(|known| *known == row).unwrap_or_else(|| {
            self.availabilities.push(row);
            self.availabilities.len() - 1
        })
    }

    fn operand_kind(&self, kind: &str) -> Result<String> {
        Ok(match kind {
            "IdRef" | "PairIdRefIdRef" => "Id".into(),
            "IdScope" | "IdMemorySemantics" => format!("EnumId(K::{})", &kind[2..]),
            "LiteralInteger" | "LiteralExtInstInteger" | "LiteralSpecConstantOpInteger" => "Integer".into(),
            "LiteralFloat" => "Float".into(),
            "LiteralString" => "String".into(),
            "LiteralContextDependentNumber" | "PairLiteralIntegerIdRef" | "PairIdRefLiteralInteger" => "Words".into(),
            _ if self.enums.iter().any(|known| text(known, "kind") == kind) => format!("Enum(K::{kind})"),
            _ if kind.starts_with("Debug") => "Integer".into(),
            _ => return Err(format!("the grammar has a new kind of operand, {kind}").into()),
        })
    }

    fn operands(&self, owner: &str, operands: &[Value]) -> Result<String> {
        let mut taken = vec!["result".to_string()];
        let mut rows = Vec::new();
        for operand in operands.iter().filter(|operand| !text(operand, "kind").starts_with("IdResult")) {
            let (kind, title) = (text(operand, "kind"), text(operand, "name").trim_matches('\''));
            let (renamed, rekinded) = names::operand(owner, kind, title, taken.iter().any(|n| n == "memory_access"));
            let mut name = match renamed {
                Some(name) => name.into(),
                None if title.contains(',') => "arguments".into(),
                None => snake_case(if title.is_empty() { kind } else { title }),
            };
            if taken.contains(&name) || name.starts_with(|c: char| c.is_ascii_digit()) {
                name = format!("operand_{}", taken.len());
            }
            let kind = rekinded.map_or_else(|| self.operand_kind(kind), |kind| Ok(kind.into()))?;
            let count = match text(operand, "quantifier") {
                "?" => "optional",
                "*" => "many",
                _ => "one",
            };
            rows.push(format!("{count}({name:?}, {kind})"));
            taken.push(name);
        }
        Ok(format!("&[{}]", rows.join(", ")))
    }

    fn instructions(&mut self, grammar: &Value, set: &str, prefix: Option<&str>) -> Result<()> {
        let mut sorted: Vec<_> = items(grammar, "instructions").iter().collect();
        sorted.sort_by_key(|instruction| instruction["opcode"].as_u64());
        let table = snake_case(set).to_uppercase();
        writeln!(self.tables, "\npub(super) static {table}: [Instruction; {}] = [", sorted.len())?;
        for instruction in sorted {
            let khronos = text(instruction, "opname");
            let bare = if set == "Core" { &khronos[2..] } else { khronos };
            let (name, place) = match prefix {
                _ if set == "Core" => (names::op_name(bare), names::place(bare)),
                Some(prefix) => (format!("{prefix}.{bare}"), "Function"),
                None => (bare.into(), "Nowhere"),
            };
            let operands = items(instruction, "operands");
            let has = |kind| set != "Core" || operands.iter().any(|operand| text(operand, "kind") == kind);
            let result = if has("IdResultType") {
                "Typed"
            } else if has("IdResult") {
                "Untyped"
            } else {
                "Nothing"
            };
            let class = match text(instruction, "class") {
                "" | "@exclude" | "Reserved" => "Other".into(),
                class => class.replace("_and_", "And").replace(['-', '_'], ""),
            };
            let (opcode, needs) = (number(&instruction["opcode"])?, self.availability(instruction));
            let operands = self.operands(bare, operands)?;
            writeln!(
                self.tables,
                "    row(\"spirv.{name}\", {khronos:?}, (Set::{set}, {opcode}), (L::{class}, P::{place}, R::{result}), \
                 &N[{needs}], {operands}),"
            )?;
            if matches!(place, "Function" | "Module") {
                writeln!(self.op_constants, "    {} = \"spirv.{name}\";", snake_case(&name).to_uppercase())?;
            }
        }
        Ok(writeln!(self.tables, "];")?)
    }

    fn enumerants(&mut self, definition: &Value) -> Result<()> {
        let kind = text(definition, "kind");
        let (mnemonic, is_mask) = (names::enum_mnemonic(kind), text(definition, "category") == "BitEnum");
        writeln!(self.tables, "    table({kind:?}, \"spirv.{mnemonic}\", {is_mask}, &[")?;
        writeln!(self.enum_constants, "    {kind} {} {{", if is_mask { "mask" } else { "value" })?;
        for enumerant in Self::sorted_enumerants(definition) {
            let (name, mut aliases) = (text(enumerant, "enumerant"), strings(enumerant, "aliases"));
            let (value, spelling) = (number(&enumerant["value"])?, names::spelling(kind, name, &aliases));
            let needs = self.availability(enumerant);
            let parameters = self.operands(name, items(enumerant, "parameters"))?;
            writeln!(
                self.tables,
                "        case({name:?}, {spelling:?}, &{aliases:?}, {value}, &N[{needs}], {parameters}),"
            )?;
            aliases.insert(0, if name.starts_with(|c: char| c.is_ascii_digit()) { &spelling } else { name });
            let constants: Vec<_> = aliases.iter().map(|name| format!("{name} = {value},")).collect();
            writeln!(self.enum_constants, "        {}", constants.join(" "))?;
        }
        writeln!(self.enum_constants, "    }}")?;
        Ok(writeln!(self.tables, "    ]),")?)
    }

    fn sorted_enumerants(definition: &Value) -> Vec<&Value> {
        let mut sorted: Vec<_> = items(definition, "enumerants").iter().collect();
        sorted.sort_by_key(|enumerant| number(&enumerant["value"]).ok());
        sorted
    }

    /// The other names of the core instructions, which only the assembler needs.
    fn instruction_aliases(&mut self, core: &Value) -> Result<()> {
        writeln!(self.tables, "\npub(crate) static ALIASES: &[(&str, u16)] = &[")?;
        for instruction in items(core, "instructions") {
            for alias in strings(instruction, "aliases") {
                writeln!(self.tables, "    ({alias:?}, {}),", instruction["opcode"])?;
            }
        }
        Ok(writeln!(self.tables, "];")?)
    }

    /// The enums of an extended set, which only the assembler needs. No name has two values.
    fn extended_enumerants(&mut self, grammar: &Value, set: &str) -> Result<()> {
        let table = snake_case(set).to_uppercase();
        writeln!(self.tables, "\npub(crate) static {table}_ENUMERANTS: &[(&str, u32)] = &[")?;
        for enumerant in items(grammar, "operand_kinds").iter().flat_map(|kind| items(kind, "enumerants")) {
            writeln!(self.tables, "    ({:?}, {}),", text(enumerant, "enumerant"), number(&enumerant["value"])?)?;
        }
        Ok(writeln!(self.tables, "];")?)
    }

    /// The names of the instructions of the sets that have no table, for the assembler.
    fn other_sets(&mut self, load: impl Fn(&str) -> Result<Value>) -> Result<()> {
        writeln!(self.tables, "\npub(crate) static OTHER_SETS: &[(&str, &str)] = &[")?;
        for (import, file) in OTHER_SETS {
            let grammar = load(&format!("extinst.{file}"))?;
            let pair = |instruction| format!("{}={}", text(instruction, "opname"), instruction["opcode"]);
            let pairs: Vec<String> = items(&grammar, "instructions").iter().map(pair).collect();
            writeln!(self.tables, "    ({import:?}, {:?}),", pairs.join(" "))?;
        }
        Ok(writeln!(self.tables, "];")?)
    }

    fn decoration_keys(&mut self, definition: &Value) -> Result<()> {
        writeln!(self.tables, "\npub(super) static DECORATION_KEYS: &[&str] = &[")?;
        for enumerant in Self::sorted_enumerants(definition) {
            let spelling = names::spelling("Decoration", text(enumerant, "enumerant"), &strings(enumerant, "aliases"));
            writeln!(self.tables, "    {:?},", snake_case(&spelling))?;
        }
        Ok(writeln!(self.tables, "];")?)
    }
}

/// Rewrites the files under `dialects/spirv/src/grammar/generated` from the grammar files in `folder`, and from
/// the Vulkan registry at `registry`.
pub(crate) fn generate(folder: &Path, registry: &Path) -> Result<()> {
    let read = |path: &Path| std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()));
    let load = |name: &str| -> Result<Value> {
        Ok(serde_json::from_str(&read(&folder.join(format!("{name}.grammar.json")))?)?)
    };
    let mut core = load("spirv.core")?;
    items_mut(&mut core, "instructions").for_each(|instruction| names::restore_kept(instruction, "opname"));
    let enumerants = items_mut(&mut core, "operand_kinds").flat_map(|kind| items_mut(kind, "enumerants"));
    enumerants.for_each(|enumerant| names::restore_kept(enumerant, "enumerant"));
    let enums: Vec<_> = items(&core, "operand_kinds").iter().filter(|kind| kind["enumerants"].is_array()).collect();
    let mut generator = Generator { enums: enums.clone(), ..Generator::default() };

    generator.instructions(&core, "Core", None)?;
    generator.instruction_aliases(&core)?;
    for (set, file, prefix) in SETS {
        let grammar = load(&format!("extinst.{file}"))?;
        generator.instructions(&grammar, set, prefix)?;
        if matches!(set, "DebugInfo" | "OpenClDebugInfo") {
            generator.extended_enumerants(&grammar, set)?;
        }
    }
    generator.other_sets(load)?;
    writeln!(generator.tables, "\npub(super) static ENUMS: [EnumTable; {}] = [", enums.len())?;
    for definition in &enums {
        generator.enumerants(definition)?;
    }
    writeln!(generator.tables, "];")?;
    let decorations = enums.iter().find(|kind| text(kind, "kind") == "Decoration").ok_or("no decorations")?;
    generator.decoration_keys(decorations)?;

    let Generator { availabilities, mut tables, enum_constants, op_constants, .. } = generator;
    let rows = availabilities.join(",\n    ");
    writeln!(tables, "\nstatic N: [Availability; {}] = [\n    {rows},\n];", availabilities.len())?;
    let mut opcodes = String::new();
    for instruction in items(&core, "instructions") {
        writeln!(opcodes, "    {} = {},", &text(instruction, "opname")[2..], instruction["opcode"])?;
    }

    let capabilities = enums.iter().find(|kind| text(kind, "kind") == "Capability").ok_or("no capabilities")?;
    let vulkan = vulkan::generate(&read(registry)?, |name| enumerant_number(capabilities, name))?;

    let version = format!("{}.{}, revision {}", core["major_version"], core["minor_version"], core["revision"]);
    let output = Path::new(env!("CARGO_MANIFEST_DIR")).join("../dialects/spirv/src/grammar/generated");
    std::fs::create_dir_all(&output)?;
    for (file, content) in [
        ("tables.rs", tables),
        ("enums.rs", format!("enums! {{\n{enum_constants}}}\n")),
        ("ops.rs", format!("op_kinds! {{\n{op_constants}}}\n")),
        ("opcodes.rs", format!("opcodes! {{\n{opcodes}}}\n")),
    ] {
        let header = format!("// @generated by `cargo xtask tables` from the grammar of SPIR-V {version}.\n");
        std::fs::write(output.join(file), header + &content)?;
    }
    Ok(std::fs::write(output.join("vulkan.rs"), vulkan)?)
}
