//! Structured control flow from any graph, for spirula.
