//! The `FileCheck` command: finds a file's directives and matches them against its input, as LLVM's tool does.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use super::pattern::{Pattern, Variables};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Matches this many times in a row.
    Plain(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

/// A directive as it is written.
pub(super) struct Written<'a> {
    /// The prefix's offset in the line.
    pub(super) start: usize,
    prefix: &'a str,
    kind: Kind,
    literal: bool,
    text: &'a str,
}

struct Directive {
    kind: Kind,
    pattern: Pattern,
    /// The file, the line and the directive's text, for reports.
    origin: String,
}

#[derive(Default)]
pub(super) struct FileCheck<'a> {
    file: &'a str,
    input_file: Option<&'a str>,
    prefixes: Vec<&'a str>,
    implicit_nots: Vec<&'a str>,
    variables: Variables,
    switches: Vec<&'a str>,
}

const SWITCHES: [&str; 5] =
    ["strict-whitespace", "match-full-lines", "allow-empty", "allow-unused-prefixes", "enable-var-scope"];

/// Why a check failed, and at which offset of the input.
type Mismatch = (String, usize);

impl<'a> FileCheck<'a> {
    pub(super) fn new(args: &[&'a str]) -> Result<Self, String> {
        let (mut check, mut args) = (Self::default(), args.iter().copied());
        while let Some(arg) = args.next() {
            let flag = arg.trim_start_matches('-');
            let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value =
                || attached.or_else(|| args.next()).ok_or_else(|| format!("FileCheck's `{arg}` needs a value"));
            match name {
                _ if flag == arg => check.file = arg,
                "check-prefix" | "check-prefixes" => check.prefixes.extend(value()?.split(',')),
                "implicit-check-not" => check.implicit_nots.push(value()?),
                "input-file" => check.input_file = Some(value()?),
                // A report always shows the input.
                "dump-input" => _ = value()?,
                _ if SWITCHES.contains(&name) => check.switches.extend((attached != Some("false")).then_some(name)),
                _ if name.starts_with('D') => _ = check.variables.insert(name[1..].into(), value()?.into()),
                _ => return Err(format!("FileCheck has no option `{arg}`")),
            }
        }
        if check.prefixes.is_empty() {
            check.prefixes.push("CHECK");
        }
        if check.file.is_empty() { Err("FileCheck needs a file of directives, such as `%s`".into()) } else { Ok(check) }
    }

    fn has(&self, switch: &str) -> bool {
        self.switches.contains(&switch)
    }

    /// Gives a report if the input does not match.
    pub(super) fn run(&self, stdin: &[u8], bless: bool) -> Result<Option<String>, String> {
        let source = super::read_text(Path::new(self.file))?;
        let input = match self.input_file {
            Some(path) => super::read_text(Path::new(path))?,
            None => String::from_utf8_lossy(stdin).into_owned(),
        };
        if input.is_empty() && !self.has("allow-empty") {
            return Ok(Some("the input is empty".into()));
        }
        let report = self.directives(&source).map(|directives| {
            let input = self.canonical(&input);
            self.check(&directives, &input).err().map(|mismatch| report(&input, mismatch))
        });
        if let ([prefix], true, Ok(Some(_)) | Err(_)) = (&self.prefixes[..], bless, &report) {
            let blessed = super::bless::blessed(&source, prefix, &input);
            return std::fs::write(self.file, blessed).map(|()| None).map_err(|error| format!("cannot bless: {error}"));
        }
        report
    }

    /// Runs of spaces and tabs count as one space.
    fn canonical(&self, text: &str) -> String {
        let mut characters = Vec::from_iter(text.replace("\r\n", "\n").chars());
        if !self.has("strict-whitespace") {
            characters.iter_mut().filter(|character| **character == '\t').for_each(|tab| *tab = ' ');
            characters.dedup_by(|a, b| *a == ' ' && *b == ' ');
        }
        characters.into_iter().collect()
    }

    fn directives(&self, source: &str) -> Result<Vec<Directive>, String> {
        let (mut directives, mut unused) = (Vec::<Directive>::new(), self.prefixes.clone());
        let (full_lines, strict) = (self.has("match-full-lines"), self.has("strict-whitespace"));
        for (number, line) in (1..).zip(source.lines()) {
            let Some(Written { start, prefix, kind, literal, text }) = find_directive(line, &self.prefixes) else {
                continue;
            };
            unused.retain(|other| *other != prefix);
            let origin = format!("{}:{number}: {}", self.file, &line[start..]);
            let text = self.canonical(if full_lines && strict { text } else { text.trim() });
            if text.is_empty() != (kind == Kind::Empty) {
                return Err(format!("{origin}\n`-EMPTY` takes no pattern, and every other directive needs one"));
            }
            let is_first = || directives.iter().all(|earlier| matches!(earlier.kind, Kind::Not | Kind::Dag));
            if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && is_first() {
                return Err(format!("{origin}\nno earlier match is there to follow"));
            }
            let pattern = if literal { Ok(Pattern::literal(&text)) } else { Pattern::parse(&text, number) };
            let mut pattern = pattern.map_err(|why| format!("{origin}\n{why}"))?;
            if full_lines && kind != Kind::Not {
                pattern = pattern.whole_line(if strict { "" } else { " *" });
            }
            directives.push(Directive { kind, pattern, origin });
        }
        let excused = self.has("allow-unused-prefixes") && !directives.is_empty();
        match unused.first() {
            Some(prefix) if !excused && (self.implicit_nots.is_empty() || self.prefixes != ["CHECK"]) => {
                Err(format!("{} has no `{prefix}:` line", self.file))
            }
            _ => Ok(directives),
        }
    }

    /// Labels cut the input into sections first, so that no other directive matches outside its own.
    fn check(&self, directives: &[Directive], input: &str) -> Result<(), Mismatch> {
        let implicit = self.implicit_nots.iter().map(|text| {
            let origin = format!("--implicit-check-not={text}");
            Ok(Directive { kind: Kind::Not, pattern: Pattern::parse(text, 0).map_err(|why| (why, 0))?, origin })
        });
        let implicit_nots = &implicit.collect::<Result<Vec<_>, Mismatch>>()?;
        let mut matcher = Matcher { input, implicit_nots, variables: self.variables.clone() };
        let mut start = 0;
        for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
            let end = match section.last() {
                Some(label) if label.kind == Kind::Label => matcher.expect(label, start..input.len())?.end,
                _ => input.len(),
            };
            start = matcher.section(section, start..end)?;
            if self.has("enable-var-scope") {
                matcher.variables.retain(|name, _| name.starts_with('$'));
            }
        }
        matcher.exclude(&mut Vec::new(), start..input.len())
    }
}

struct Matcher<'a> {
    input: &'a str,
    implicit_nots: &'a [Directive],
    variables: Variables,
}

impl Matcher<'_> {
    fn find(&mut self, directive: &Directive, range: Range<usize>) -> Result<Option<Range<usize>>, Mismatch> {
        let found = directive.pattern.find(self.input, range.clone(), &self.variables);
        Ok(found.map_err(|why| mismatch(directive, &why, range.start))?.map(|(range, defined)| {
            self.variables.extend(defined);
            range
        }))
    }

    fn expect(&mut self, directive: &Directive, range: Range<usize>) -> Result<Range<usize>, Mismatch> {
        self.find(directive, range.clone())?
            .ok_or_else(|| mismatch(directive, "no match from the marked line on", range.start))
    }

    fn exclude(&mut self, nots: &mut Vec<&Directive>, range: Range<usize>) -> Result<(), Mismatch> {
        for not in nots.drain(..).chain(self.implicit_nots) {
            if let Some(found) = self.find(not, range.clone())? {
                return Err(mismatch(not, "found on the marked line", found.start));
            }
        }
        Ok(())
    }

    /// Gives the end of the last match.
    fn section(
        &mut self,
        directives: &[Directive],
        Range { start: mut at, end }: Range<usize>,
    ) -> Result<usize, Mismatch> {
        let mut nots = Vec::new();
        for group in directives.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let directive = &group[0];
            let found = match directive.kind {
                Kind::Not => {
                    nots.push(directive);
                    continue;
                }
                Kind::Dag => self.any_order(group, at..end)?,
                Kind::Empty => match self.input[at..end].split_once('\n') {
                    Some((line, rest)) if rest.is_empty() || rest.starts_with('\n') => {
                        at + line.len() + 1..at + line.len() + 1
                    }
                    _ => return Err(mismatch(directive, "the line after the marked one is not empty", at)),
                },
                Kind::Plain(count) => {
                    let first = self.expect(directive, at..end)?;
                    first.start..(1..count).try_fold(first.end, |from, _| Ok(self.expect(directive, from..end)?.end))?
                }
                Kind::Next | Kind::Same | Kind::Label => self.expect(directive, at..end)?,
            };
            match (directive.kind, self.input[at..found.start].matches('\n').count()) {
                (Kind::Next, 0 | 2..) => {
                    return Err(mismatch(directive, "the match is not on the line after the marked one", at));
                }
                (Kind::Same, 1..) => return Err(mismatch(directive, "the match is not on the marked line", at)),
                _ => self.exclude(&mut nots, at..found.start)?,
            }
            at = found.end;
        }
        self.exclude(&mut nots, at..end).map(|()| at)
    }

    /// Matches each directive of a `-DAG` group where no other of the group has matched, and gives their extent.
    fn any_order(&mut self, group: &[Directive], range: Range<usize>) -> Result<Range<usize>, Mismatch> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut found = self.expect(directive, range.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.expect(directive, other.end..range.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(range))
    }
}

fn mismatch(directive: &Directive, why: &str, at: usize) -> Mismatch {
    (format!("{}\n{why}", directive.origin), at)
}

fn report(input: &str, (mut message, at): Mismatch) -> String {
    const LINES_BEFORE: usize = 15;
    const LINES_SHOWN: usize = 70;
    let marked = input[..at].matches('\n').count();
    for (index, line) in input.lines().enumerate().skip(marked.saturating_sub(LINES_BEFORE)).take(LINES_SHOWN) {
        _ = write!(message, "\n{} {:4} | {line}", if index == marked { '>' } else { ' ' }, index + 1);
    }
    message
}

/// The directive in `line`, unless `COM:` or `RUN:` comes before it.
pub(super) fn find_directive<'a>(line: &'a str, prefixes: &[&'a str]) -> Option<Written<'a>> {
    let in_word = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
    let mut word_starts = line.char_indices().filter(|&(start, _)| !line[..start].ends_with(in_word));
    word_starts.find_map(|(start, _)| {
        let (head, text) = line[start..].split_once(':')?;
        if matches!(head, "COM" | "RUN") {
            return Some(None);
        }
        let (head, literal) = head.strip_suffix("{LITERAL}").map_or((head, false), |head| (head, true));
        prefixes.iter().find_map(|&prefix| {
            let kind = match head.strip_prefix(prefix)? {
                "" => Kind::Plain(1),
                "-NEXT" => Kind::Next,
                "-SAME" => Kind::Same,
                "-EMPTY" => Kind::Empty,
                "-NOT" => Kind::Not,
                "-DAG" => Kind::Dag,
                "-LABEL" => Kind::Label,
                suffix => Kind::Plain(suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0)?),
            };
            Some(Some(Written { start, prefix, kind, literal, text }))
        })
    })?
}
