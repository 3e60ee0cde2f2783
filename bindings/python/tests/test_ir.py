import gc

import numpy as np
import pytest
import spirula

TEXT = """\
func.func @f(%x: i32, %c: i1, %t: tensor<?x4xf32>) -> i32 {
  %dead = arith.constant 7 : i32
  %0 = scf.if %c -> i32 {
    %sum = arith.addi %x, %x : i32
    scf.yield %sum : i32
  } else {
    scf.yield %x : i32
  }
  cf.br ^end(%0 : i32)
^end(%y: i32):
  return %y : i32
}
func.func @g() { return }
"""


@pytest.fixture(scope="module")
def compiler():
    return spirula.Compiler(["--allow-unregistered-dialect"])


def find(module, name):
    return next(op for op in module.walk() if op.name == name)


def kind_of_failure(work):
    with pytest.raises(spirula.Error) as caught:
        work()
    return caught.value.kind


def test_a_walk_enters_regions_and_functions_in_order(compiler):
    module = compiler.parse(TEXT)
    branches = ["scf.if", "arith.addi", "scf.yield", "scf.yield"]
    first = ["func.func", "arith.constant", *branches, "cf.br", "func.return"]
    assert [op.name for op in module.walk()] == ["builtin.module", *first, "func.func", "func.return"]
    assert [op.name for op in find(module, "scf.if").walk()] == branches
    assert len(set(module.walk())) == 11
    assert list(module.walk()) == list(module.walk()) != list(compiler.parse(TEXT).walk())


def test_handles_lead_to_each_other(compiler):
    module = compiler.parse(TEXT, name="f.mlir")
    function, add, branch = (find(module, name) for name in ["func.func", "arith.addi", "cf.br"])
    [[entry, end]] = function.regions
    x, _, tensor = entry.arguments
    assert add.operands == [x, x] and x.owner == entry
    assert add.results[0].owner == add and add.results[0].users == [add.parent.regions[0][0].ops[1]]
    assert add.parent.parent == function and function.parent == module.op and module.op.parent is None
    assert branch.operands == [] and branch.successors == [(end, add.parent.results)]
    assert add.place == spirula.Place("f.mlir", 4, 12)
    assert (tensor.type.shape, str(tensor.type.element), x.type.shape) == ((None, 4), "f32", None)
    assert x.type == add.results[0].type != tensor.type


def attribute(compiler, text):
    return find(compiler.parse(f'"my.op"() {{a = {text}}} : () -> ()'), "my.op").attributes["a"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-3 : i8", -3),
        ("255 : ui8", 255),
        ("0 : i0", 0),
        (f"{-(2**100)} : i128", -(2**100)),
        ("true", True),
        ("unit", True),
        ("0.5 : f16", 0.5),
        ('"é"', "é"),
        ("@name", "name"),
        ('[1, ["a"], {b = false}]', [1, ["a"], {"b": False}]),
        ("array<i32: 1, -2>", [1, -2]),
        ("array<i1: true, false>", [True, False]),
        ("array<f32>", []),
        ("affine_map<(d0) -> (d0)>", None),
    ],
)
def test_an_attribute_has_a_plain_value(compiler, text, value):
    found = attribute(compiler, text).value
    assert found == value and type(found) is type(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("dense<[[1, 2, 3], [4, 5, -6]]> : tensor<2x3xi16>", np.array([[1, 2, 3], [4, 5, -6]], np.int16)),
        ("dense<1.5> : vector<2x2xf32>", np.full((2, 2), 1.5, np.float32)),
        ("dense<true> : tensor<i1>", np.array(True)),
        ("dense<> : tensor<0x2xf64>", np.zeros((0, 2))),
    ],
)
def test_dense_elements_are_an_array(compiler, text, value):
    np.testing.assert_array_equal(attribute(compiler, text).value, value, strict=True)


def test_an_item_without_a_plain_value_stays_an_attribute(compiler):
    [ty, symbol] = attribute(compiler, "[i7, @a::@b]").value
    assert (repr(ty), repr(symbol)) == ("<Type i7>", "<Attribute @a::@b>")


def test_a_change_makes_every_handle_stale(compiler):
    module = compiler.parse(TEXT)
    op = find(module, "arith.addi")
    value, block, ty = op.results[0], op.parent.regions[0][0], op.results[0].type
    walk = module.walk()
    module.run(["--canonicalize"])
    assert "arith.constant 7" not in str(module)
    for handle in [op, value, block, next(walk)]:
        for name in (name for name in dir(handle) if not name.startswith("_")):
            assert kind_of_failure(lambda: getattr(handle, name)()) == "stale"  # noqa: B023
    assert op not in set(module.walk()) and repr(op) == "<stale Op>"
    assert str(ty) == "i32"


def test_a_handle_keeps_its_module_alive():
    op = find(spirula.Compiler().parse(TEXT), "arith.constant")
    gc.collect()
    assert op.attributes["value"].value == 7


@pytest.mark.parametrize("flag", ["--cze", "--emit=spirv", "--dialect=my.dialect", "-DX", "--help"])
def test_a_flag_that_is_no_pass_changes_nothing(compiler, flag):
    module = compiler.parse(TEXT)
    op = find(module, "arith.constant")
    assert kind_of_failure(lambda: module.run(["--canonicalize", flag])) == "usage"
    assert op.name == "arith.constant"


def test_a_failed_pass_leaves_a_stale_module(compiler):
    invalid = "func.func @f(%x: i32) -> i64 { return %x : i32 }"
    assert kind_of_failure(lambda: compiler.parse(invalid)) == "invalid"
    module = compiler.parse(invalid, verify=False)
    op = module.op
    assert kind_of_failure(module.run) == "invalid"
    for work in [module.run, module.walk, module.emit, module.__str__, lambda: op.name]:
        assert kind_of_failure(work) == "stale"


def test_passes_have_the_settings_of_the_compiler():
    shader = """spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
      spirv.GlobalVariable @unused bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
      spirv.func @main() "None" { spirv.Return }
      spirv.EntryPoint "GLCompute" @main, @unused
      spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    }"""
    for flags in [[], ["--preserve-bindings"]]:
        module = spirula.Compiler(flags).parse(shader)
        module.run(["-O"])
        assert ("@unused" in str(module)) == bool(flags)
