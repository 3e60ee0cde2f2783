"""`pocl.py KERNEL WORK_ITEMS BUFFER_FILE... < SOURCE` runs a kernel on the system's OpenCL and rewrites the files."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

CPU, COPY_HOST_PTR = c_uint64(2), c_uint64(32)
LIBRARY = ctypes.CDLL("libOpenCL.so.1")


def call(name: str, *arguments: object) -> None:
    if status := getattr(LIBRARY, f"cl{name}")(*arguments):
        sys.exit(f"cl{name} failed with {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function, status = getattr(LIBRARY, f"clCreate{name}"), c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(status))
    if status.value:
        sys.exit(f"clCreate{name} failed with {status.value}")
    return c_void_p(handle)


def main(name: str, work_items: int, files: list[Path]) -> None:
    platform, device = c_void_p(), c_void_p()
    call("GetPlatformIDs", 1, byref(platform), None)
    call("GetDeviceIDs", platform, CPU, 1, byref(device), None)
    context = create("Context", None, 1, byref(device), None, None)
    queue = create("CommandQueue", context, device, c_uint64(0))
    program = create("ProgramWithSource", context, 1, byref(c_char_p(sys.stdin.buffer.read())), None)
    call("BuildProgram", program, 0, None, b"-cl-opt-disable", None, None)
    kernel = create("Kernel", program, name.encode())
    contents = [ctypes.create_string_buffer(data, len(data)) for data in map(Path.read_bytes, files)]
    buffers = [create("Buffer", context, COPY_HOST_PTR, c_size_t(len(data)), data) for data in contents]
    for ordinal, buffer in enumerate(buffers):
        call("SetKernelArg", kernel, ordinal, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
    call("EnqueueNDRangeKernel", queue, kernel, 1, None, byref(c_size_t(work_items)), byref(c_size_t(1)), 0, None, None)
    for file, buffer, data in zip(files, buffers, contents, strict=True):
        call("EnqueueReadBuffer", queue, buffer, 1, c_size_t(0), c_size_t(len(data)), data, 0, None, None)
        file.write_bytes(data.raw)


main(sys.argv[1], int(sys.argv[2]), [Path(file) for file in sys.argv[3:]])
