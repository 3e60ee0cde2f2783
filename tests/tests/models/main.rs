//! Compiled models compute what the interpreter does.

mod case;
mod host;
mod steps;
mod vulkan;
