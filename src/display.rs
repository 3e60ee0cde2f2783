//! Shows a type or attribute in an error.

impl crate::Context {
    /// The text of a type.
    pub fn display(&self, ty: crate::Type) -> String {
        format!("{:?}", ty.kind(self))
    }
}
