//! Shows a type or attribute in an error.

impl crate::Context {
    /// The text of a type or attribute.
    pub fn display(&self, item: impl Into<crate::Param>) -> String {
        match item.into() {
            crate::Param::Type(ty) => format!("{:?}", ty.kind(self)),
            other => format!("{other:?}"),
        }
    }
}
