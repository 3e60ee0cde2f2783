import json
import os
import pickle
import signal
import subprocess
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spirula

PARTICLES = Path(__file__).parents[3] / "examples/particles.mlir"
LAYOUT = "--decorate-spirv-composite-type-layout"
# Enough ops for the compiler to start its threads.
LARGE = "".join(f"func.func @f{number}() {{ return }}\n" for number in range(2000))


def command(name, *args, stdin=b""):
    return subprocess.run([Path(sysconfig.get_path("scripts"), name), *args], input=stdin, capture_output=True)


@pytest.mark.parametrize("emit", ["mlir", "spirv", "spvasm", "layout"])
def test_output_is_that_of_the_command_line(emit):
    flags = [LAYOUT, "-O", f"--emit={emit}"]
    expected = command("spirula-opt", PARTICLES, *flags).stdout
    compiler = spirula.Compiler(flags)
    for data in [PARTICLES.read_text(), PARTICLES.read_bytes(), bytearray(PARTICLES.read_bytes())]:
        assert compiler.compile(data, name=str(PARTICLES)) == expected != b""


def test_the_commands_give_their_status():
    assert command("spirula-opt", stdin=b"module {").returncode == 1
    assert command("spirula-opt", "--nonsense").returncode == 2
    assert command("spirula-run").returncode == 2
    assert command("spirula-run", "--version").stdout.decode() == f"spirula-run {spirula.__version__}\n"


def test_reflection_is_the_report():
    expected = json.loads(command("spirula-opt", PARTICLES, LAYOUT, "--emit=layout").stdout)
    compiler = spirula.Compiler([LAYOUT, "--emit=spirv"])
    assert compiler.reflect(PARTICLES.read_text()) == expected
    module = compiler.parse(PARTICLES.read_text())
    module.run()
    assert module.reflect() == expected
    assert module.emit() == module.emit("spirv") == compiler.compile(PARTICLES.read_text())


def test_an_error_has_a_kind_a_place_and_the_text_of_the_command_line():
    text = "func.func @f(%x: i32) -> i64 {\n  return %x : i32\n}"
    with pytest.raises(spirula.Error) as caught:
        spirula.Compiler().compile(text, name="<stdin>")
    for error in [caught.value, pickle.loads(pickle.dumps(caught.value))]:
        assert (error.kind, error.place) == ("invalid", spirula.Place("<stdin>", 2, 3))
        assert error.diagnostics[0].severity == "error"
        assert f"{error}\n" == command("spirula-opt", stdin=text.encode()).stderr.decode()


def test_the_place_in_a_binary_is_a_word():
    cut = b"".join(word.to_bytes(4, "little") for word in [0x07230203, 0x10000, 0, 9, 0, 0x90011])
    with pytest.raises(spirula.Error) as caught:
        spirula.Compiler().compile(cut, name="cut.spv")
    assert (caught.value.kind, str(caught.value.place)) == ("syntax", "cut.spv: word 5")


@pytest.mark.parametrize("flag", ["--cze", "--help", "in.mlir", "--emit=exe"])
def test_a_wrong_flag_is_refused(flag):
    with pytest.raises(spirula.Error) as caught:
        spirula.Compiler([flag])
    assert (caught.value.kind, caught.value.place) == ("usage", None)


def test_wrong_types_are_refused():
    with pytest.raises(TypeError):
        spirula.Compiler("-O")
    with pytest.raises(TypeError, match="str or bytes"):
        spirula.Compiler().compile(PARTICLES)


def test_warnings_are_issued():
    binary = spirula.Compiler([LAYOUT, "--emit=spirv"]).compile(PARTICLES.read_text())
    with pytest.warns(spirula.CompileWarning, match="a.spv.*afresh"):
        spirula.Compiler([f"{LAYOUT}=rules=scalar"]).compile(binary, name="a.spv")


def test_threads_share_a_compiler():
    compiler = spirula.Compiler(["--canonicalize"])
    text = "func.func @f() -> i32 {{ %a = arith.constant {} : i32 %b = arith.addi %a, %a : i32 return %b : i32 }}"
    with ThreadPoolExecutor(4) as pool:
        for number, output in enumerate(pool.map(compiler.compile, map(text.format, range(32)))):
            assert f"arith.constant {2 * number} :".encode() in output


def test_compile_releases_the_gil(tmp_path):
    # This stands in for clang. It starts inside `compile`, and ends once another thread has answered it.
    started, answer, clang = tmp_path / "started", tmp_path / "answer", tmp_path / "clang"
    wait = f'for _ in $(seq 200); do [ -e "{answer}" ] && echo answered >&2 && exit 1; sleep 0.1; done'
    clang.write_text(f'#!/bin/sh\ntouch "{started}"\n{wait}\nexit 1\n')
    clang.chmod(0o755)
    done = threading.Event()

    def reply():
        while not done.wait(0.01):
            if started.exists():
                answer.touch()

    threading.Thread(target=reply).start()
    try:
        with pytest.raises(spirula.Error, match="answered"):
            spirula.Compiler([f"--clang={clang}"]).compile("kernel void k() {}", name="k.cl")
    finally:
        done.set()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_compiler_works_after_a_fork():
    compiler = spirula.Compiler(["--cse", "--threads=2"])
    expected = compiler.compile(LARGE)
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(60)
            os._exit(compiler.compile(LARGE) != expected)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_all_that_is_public_has_a_docstring():
    for name in set(spirula.__all__) - {"__version__"}:
        members = [member for key, member in vars(getattr(spirula, name)).items() if not key.startswith("_")]
        assert all(item.__doc__ for item in [getattr(spirula, name), *members]), name
