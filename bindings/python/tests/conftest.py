"""These tests run on the installed package. They need a Vulkan driver, z3, torch and torch-mlir."""

import pytest


@pytest.fixture(autouse=True)
def own_proof_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
