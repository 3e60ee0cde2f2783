//! A stand-in for the text format.
#![allow(missing_docs)]
use crate::*;
pub struct Enum;
impl Enum {
    pub fn value(&self, _: &str) -> Option<i64> {
        None
    }
    pub fn keyword(&self, _: i64) -> Option<&'static str> {
        None
    }
    pub fn spells(&self, _: i64) -> bool {
        true
    }
    pub fn keywords(&self) -> impl Iterator<Item = &'static str> {
        [].into_iter()
    }
}
pub struct AttrDef;
pub type TypeDef = AttrDef;
impl AttrDef {
    pub fn as_enum(&self) -> Option<&'static Enum> {
        None
    }
    pub fn cases_of(&self, _: usize) -> Option<&'static Enum> {
        None
    }
}
pub fn keywords_of(_: &OpDef, _: &str) -> Option<(Type, &'static Enum)> {
    None
}
pub fn parse_attr(_: &Context, _: &str) -> Result<Attr> {
    Err(Error::new("no parser"))
}
