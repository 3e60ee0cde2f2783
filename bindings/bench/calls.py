"""`calls.py FILE COUNT`: prints the seconds of the fastest of so many calls of `-O` from Python."""

import sys
import timeit
from pathlib import Path

import spirula

_, path, count = sys.argv
data = Path(path).read_bytes()
compiler = spirula.Compiler(["-O", "--emit=spirv"])
print(min(timeit.repeat(lambda: compiler.compile(data, name=path), number=1, repeat=int(count))))
