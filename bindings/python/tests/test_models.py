import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spirula

DOUBLE = """
func.func @main(%x: tensor<?x4xTYPE>) -> tensor<?x4xTYPE> {
  %0 = linalg.add ins(%x, %x : tensor<?x4xTYPE>, tensor<?x4xTYPE>) outs(%x : tensor<?x4xTYPE>) -> tensor<?x4xTYPE>
  return %0 : tensor<?x4xTYPE>
}
"""


@pytest.fixture(scope="module")
def device():
    return spirula.Device()


@pytest.fixture(scope="module")
def double(device):
    return device.load(DOUBLE.replace("TYPE", "f32"))


def rows(count, dtype=np.float32):
    return np.arange(4 * count).astype(dtype).reshape(count, 4)


@pytest.mark.parametrize(("element", "dtype"), [("i8", "i1"), ("i64", "i8"), ("f16", "f2"), ("f64", "f8")])
def test_each_element_has_its_dtype(device, element, dtype):
    model = device.load(device.compile(DOUBLE.replace("TYPE", element)))
    assert model.inputs == [(np.dtype(dtype), (None, 4))]
    np.testing.assert_array_equal(model(rows(3, dtype)), 2 * rows(3, dtype), strict=True)


@pytest.mark.parametrize(
    "x",
    [rows(0), rows(5), rows(4).T, rows(6)[::-2], rows(2, ">f4"), np.broadcast_to(np.float32(3), (2, 4))],
    ids=["empty", "plain", "transposed", "strided", "big-endian", "broadcast"],
)
def test_any_layout_of_an_input_is_read_right(double, x):
    np.testing.assert_array_equal(double(x), 2 * x, strict=True)


def test_several_outputs_and_scalars(device):
    swap = "func.func @main(%a: tensor<i1>, %b: tensor<i32>) -> (tensor<i32>, tensor<i1>) {"
    b, a = device.load(swap + " return %b, %a : tensor<i32>, tensor<i1> }")(np.True_, np.int32(-5))
    np.testing.assert_array_equal(a, np.array(True), strict=True)
    np.testing.assert_array_equal(b, np.array(-5, np.int32), strict=True)


def test_outputs_are_the_callers_own(double):
    first = double(rows(2))
    first += 1
    double(rows(2) + 100)
    np.testing.assert_array_equal(first, 2 * rows(2) + 1)


def test_python_copies_neither_input_nor_output(double):
    x = rows(1 << 16)
    tracemalloc.start()
    y = double(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 10 and y.flags.aligned
    np.testing.assert_array_equal(y, 2 * x)


def test_threads_share_a_model(double):
    inputs = [rows(1 + number % 3) + number for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(double, inputs), strict=True):
            np.testing.assert_array_equal(y, 2 * x)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], "1 input"),
        ([rows(1), rows(1)], "1 input"),
        ([rows(1, np.float64)], "holds float64, but the model takes f32"),
        ([rows(1, np.int32)], "holds int32"),
        ([None], "holds object"),
        ([rows(2).T], "input 0"),
    ],
)
def test_wrong_inputs_are_refused(double, inputs, message):
    with pytest.raises(spirula.Error, match=message) as caught:
        double(*inputs)
    assert caught.value.kind == "usage"


def test_a_failed_assertion_has_its_place(device):
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %c0 = arith.constant 0 : index
      %size = tensor.dim %x, %c0 : tensor<?xf32>
      %ok = arith.cmpi ne, %size, %c0 : index
      cf.assert %ok, "it is empty"
      return %x : tensor<?xf32>
    }"""
    with pytest.raises(spirula.Error, match="it is empty") as caught:
        device.load(text, name="m.mlir")(np.zeros(0, np.float32))
    assert (caught.value.kind, caught.value.place) == ("assertion", spirula.Place("m.mlir", 5, 7))


def test_bad_models_and_devices_are_errors(device):
    assert spirula.Device(0).name == spirula.Device.names()[0] == device.name
    program = device.compile(DOUBLE.replace("TYPE", "f32"))
    for work, kind in [
        (lambda: device.load(DOUBLE), "syntax"),
        (lambda: device.load(program[:-9]), "syntax"),
        (lambda: device.load(DOUBLE, schedule="tpu"), "usage"),
        (lambda: device.load(program, schedule="cpu"), "usage"),
        (lambda: spirula.Device("no such device"), "device"),
    ]:
        with pytest.raises(spirula.Error) as caught:
            work()
        assert caught.value.kind == kind
