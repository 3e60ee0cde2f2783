//! The SPIR-V dialect for spirula, with a binary reader and writer.
