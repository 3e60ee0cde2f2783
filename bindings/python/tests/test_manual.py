"""Runs each block of the manual's page, in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs/python.md").read_text()
BLOCKS = re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?^```python\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def test_no_block_is_missed():
    assert len(BLOCKS) == PAGE.count("```python") > 0


@pytest.mark.parametrize("code", [pytest.param(code, id=heading) for heading, code in BLOCKS])
def test_block(code, tmp_path):
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
