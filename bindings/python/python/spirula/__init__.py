"""Compiles shaders, kernels and models for Vulkan, and rewrites MLIR by declarative rules.

A `Compiler` takes the flags of spirula-opt, and reads a `Module` or loads `Rules`. A `Device` loads a `Model`.
"""

from spirula._native import (
    Attribute,
    Block,
    Compiler,
    Device,
    Model,
    Module,
    Op,
    Rules,
    Type,
    Value,
    __version__,
)
from spirula._records import CompileWarning, Diagnostic, Error, Place, Report

__all__ = [
    "Attribute",
    "Block",
    "CompileWarning",
    "Compiler",
    "Device",
    "Diagnostic",
    "Error",
    "Model",
    "Module",
    "Op",
    "Place",
    "Report",
    "Rules",
    "Type",
    "Value",
    "__version__",
]
