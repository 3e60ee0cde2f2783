//! Numbers that the text spells as keywords: enumerations and bit flags.

use super::{Parser, Printer};
use crate::Result;

/// The keywords of an enumeration or of a set of bit flags.
///
/// ```
/// use spirula::text::Enum;
///
/// static ACCESS: Enum = Enum::flags(&[("none", 0), ("read", 1), ("write", 2)], "|");
/// assert_eq!(ACCESS.value("read|write"), Some(3));
/// assert_eq!(ACCESS.keyword(2), Some("write"));
/// ```
#[derive(Debug)]
pub struct Enum {
    cases: &'static [(&'static str, i64)],
    /// What stands between two flags; `None` for an enumeration.
    separator: Option<&'static str>,
}

impl Enum {
    /// An enumeration: a value is exactly one of `cases`.
    pub const fn new(cases: &'static [(&'static str, i64)]) -> Self {
        Self { cases, separator: None }
    }

    /// Bit flags, printed with `separator` between them. A case of 0 names the empty set, and a case of several bits
    /// stands for them where all are set.
    pub const fn flags(cases: &'static [(&'static str, i64)], separator: &'static str) -> Self {
        Self { cases, separator: Some(separator) }
    }

    /// The value of a keyword, or of flags with separators between them.
    pub fn value(&self, text: &str) -> Option<i64> {
        let case = |keyword: &str| self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1);
        match self.separator {
            None => case(text),
            Some(separator) => text.split(separator.trim()).try_fold(0, |bits, flag| Some(bits | case(flag.trim())?)),
        }
    }

    /// The keyword that stands for exactly `value`.
    pub fn keyword(&self, value: i64) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// Whether the keywords can spell `value`.
    pub(crate) fn spells(&self, value: i64) -> bool {
        let covered = || self.cases.iter().filter(|case| case.1 & !value == 0).fold(0, |bits, case| bits | case.1);
        self.keyword(value).is_some() || (self.separator.is_some() && value != 0 && covered() == value)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = i64> {
        self.cases.iter().map(|case| case.1)
    }

    pub(crate) fn keywords(&self) -> impl Iterator<Item = &'static str> {
        self.cases.iter().map(|case| case.0)
    }
}

impl Parser<'_> {
    /// Reads one of `cases`, or several flags, bare or in quotes.
    pub(super) fn enum_value(&mut self, cases: &Enum) -> Result<i64> {
        let mut bits = 0;
        loop {
            let start = self.pos();
            let value = match self.try_keyword() {
                Some(keyword) => cases.value(keyword),
                None if self.at("\"") => cases.value(&self.string()?),
                None => None,
            };
            let expected = || format!("expected one of: {}", cases.keywords().collect::<Vec<_>>().join(", "));
            bits |= value.ok_or_else(|| self.error_at(start, expected()))?;
            if !cases.separator.is_some_and(|separator| self.eat(separator.trim())) {
                return Ok(bits);
            }
        }
    }

    /// Whether one of `cases` is next.
    pub(super) fn at_enum(&self, cases: &Enum) -> bool {
        cases.keywords().any(|keyword| self.at(keyword))
    }
}

impl Printer<'_> {
    /// Writes the keywords of `value`, or the number if it has none.
    pub(super) fn enum_value(&mut self, cases: &Enum, value: i64) -> &mut Self {
        if let Some(keyword) = cases.keyword(value) {
            return self.keyword_or_string(keyword);
        }
        let Some(separator) = cases.separator.filter(|_| cases.spells(value)) else { return self.integer(value) };
        let groups = cases.cases.iter().filter(|case| case.1.count_ones() > 1);
        let mut left = value;
        for &(keyword, bits) in groups.chain(cases.cases.iter().filter(|case| case.1.count_ones() == 1)) {
            if bits & !value == 0 && bits & left != 0 {
                self.text(if left == value { "" } else { separator }).text(keyword);
                left &= !bits;
            }
        }
        self
    }
}
