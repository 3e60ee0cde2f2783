import pytest
import spirula

BITS = """\
dialect bits {
    op clear(lhs: T, rhs: T) -> T where T: int [pure] means arith.andi(lhs, arith.xori(rhs, -1));
    op opaque(input: i8) -> i8 [pure];
    rule clear_self: bits.clear(x : i8, x) => 0;
}
"""


@pytest.fixture(scope="module")
def compiler():
    return spirula.Compiler(["--canonicalize"], dialects=[BITS])


def test_a_dialect_brings_its_rules(compiler):
    text = 'func.func @f(%x: i8) -> i8 { %0 = "bits.clear"(%x, %x) : (i8, i8) -> i8 return %0 : i8 }'
    assert b"arith.constant 0 : i8" in compiler.compile(text)
    assert compiler.dialect_rules().prove().verdicts == [("clear_self", "proved")]
    assert spirula.Compiler().dialect_rules().names == []


@pytest.mark.parametrize(
    ("rule", "checked", "proved"),
    [
        ("bits.clear(x : i8, 0) => x", "passed", "proved"),
        ("bits.clear(x : i8, 1) => x", "wrong", "wrong"),
        ("bits.opaque(x) => x", "unknown", "unknown"),
    ],
)
def test_verdicts(compiler, rule, checked, proved):
    rules = compiler.load_rules(f"rule r: {rule};")
    for report, verdict in [(rules.check(), checked), (rules.prove(), proved)]:
        assert report.verdicts == [("r", verdict)]
        assert bool(report) == (proved == "proved")
        assert "1 rule: " in str(report)


def test_a_missing_solver_is_an_error(compiler):
    with pytest.raises(spirula.Error, match="no-such-solver"):
        compiler.dialect_rules().prove(solver=["no-such-solver"])


def test_mistakes_are_shown_in_their_text(compiler):
    with pytest.raises(spirula.Error, match=r"bits\.clean\(x, x\) => 0;\n +\^") as caught:
        compiler.load_rules("\nrule r: bits.clean(x, x) => 0;", name="my.rules")
    assert (caught.value.kind, caught.value.place) == ("definition", spirula.Place("my.rules", 2, 9))
    with pytest.raises(spirula.Error, match=r"op a\(x: nonsense\);\n +\^") as caught:
        spirula.Compiler(dialects=[BITS, "dialect other {\n  op a(x: nonsense);\n}"])
    assert (caught.value.kind, caught.value.place[:2]) == ("definition", ("<dialect 1>", 2))


def test_rules_of_another_compiler_are_refused(compiler):
    module = spirula.Compiler().parse("module {}")
    with pytest.raises(spirula.Error, match="different compilers"):
        module.apply(compiler.dialect_rules())
