//! Finds the mistakes in dialects when they are registered.

use rustc_hash::FxHashSet;

use super::{Mistake, Source};
use crate::dialect_file::RuleFile;
use crate::{Context, Dialect, Error, ErrorKind, Loc, LocKind, Name, OpDef, Result};

impl Context {
    /// A context with `builtin` and these dialects, or the first mistake in them.
    ///
    /// Every signature and format is compiled now, except those of [lazy](Dialect::lazy) dialects.
    ///
    /// ```
    /// use spirula::{Context, Dialect, OpDef};
    ///
    /// let half = OpDef::new("toy.half").signature("(x: flaot)");
    /// let error = Context::try_new([Dialect::new("toy").ops([half])]).unwrap_err();
    /// assert_eq!(error.to_string(), "signature of `toy.half`:1:5: error: there is no type or type constraint `flaot`");
    /// ```
    pub fn try_new(dialects: impl IntoIterator<Item = Dialect>) -> Result<Self> {
        let dialects = Vec::from_iter(dialects);
        check_names(&dialects)?;
        check_dialects(&dialects).map_err(|why| Error::new(why).classify(ErrorKind::Definition))?;
        let cx = Self::assemble(dialects).map_err(|error| error.classify(ErrorKind::Definition))?;
        if cx.dialects().iter().any(|dialect| !dialect.is_lazy) {
            let is_eager = |def: &&OpDef| def.dialect(&cx).is_some_and(|dialect| !dialect.is_lazy);
            cx.op_defs().iter().filter(is_eager).try_for_each(|def| def.compile(&cx))?;
        }
        for dialect in cx.dialects() {
            dialect.rule_files.iter().try_for_each(|file| file.link(&cx, dialect))?;
        }
        Ok(cx)
    }

    /// Compiles the signatures and formats of all ops. A test calls this to find the mistakes in lazy dialects.
    pub fn check_definitions(&self) -> Result<()> {
        self.op_defs().iter().try_for_each(|def| def.compile(self))
    }
}

/// Checks that no file declares a dialect that is there already.
fn check_names(dialects: &[Dialect]) -> Result<()> {
    for dialect in dialects.iter().rev().filter(|dialect| !dialect.rule_files.is_empty()) {
        let namesakes = dialects.iter().filter(|other| other.name() == dialect.name()).count();
        if (namesakes > 1 || dialect.name() == "builtin")
            && let Some(error) = dialect.rule_files.iter().find_map(RuleFile::name_clash)
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Checks the types and attributes of the dialects.
fn check_dialects(dialects: &[Dialect]) -> Result<(), String> {
    for dialect in dialects.iter().filter(|dialect| !dialect.is_lazy) {
        for defs in [&dialect.types, &dialect.attrs] {
            let mut names = FxHashSet::default();
            for def in defs {
                if !names.insert(def.name()) {
                    return Err(format!("`{}` is registered twice", def.name()));
                }
                def.check_template().map_err(|why| format!("the template of `{}` {why}", def.name()))?;
            }
        }
    }
    Ok(())
}

impl OpDef {
    fn compile(&self, cx: &Context) -> Result<()> {
        self.try_compiled(cx)?;
        self.try_compiled_syntax(cx).map(drop)
    }
}

impl Source {
    /// The error for a mistake in this text, which is the `part` of `def`: its signature or its format.
    pub(crate) fn error(&self, cx: &Context, def: &OpDef, part: &str, mistake: Mistake) -> Error {
        if let Self::InFile(quoted) = self {
            let in_file = Mistake { offset: quoted.offset + mistake.offset, ..mistake };
            return in_file.into_error(cx, cx.name(&quoted.file.name), &quoted.file.text);
        }
        let file = cx.name(&format!("{part} of `{}`", def.name()));
        mistake.into_error(cx, file, &self.text(def))
    }
}

impl Mistake {
    /// The error for this mistake in `text`, which is the content of `file`. It underlines the word at the offset.
    fn into_error(self, cx: &Context, file: Name, text: &str) -> Error {
        let (before, after) = text.split_at(self.offset);
        let line = before.matches('\n').count() as u32 + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}').len() as u32 + 1;
        let length =
            after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count() as u32;
        let loc = Loc::new(cx, LocKind::Range(file, [line, column], [line, column + length]));
        Error::at(cx, loc, self.message).classify(ErrorKind::Definition)
    }
}
