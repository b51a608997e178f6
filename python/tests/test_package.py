"""What an installation gives: a light import, a C ABI, and samples that run."""

import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import axiswise as ax
import numpy as np
import pytest
from tvm_ffi import libinfo

ROOT = Path(__file__).parents[2]


def test_importing_imports_no_framework():
    program = "import sys, axiswise; print({'torch', 'numpy', 'cupy', 'jax', 'tvm', 'tvm_ffi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_the_version_is_the_library_s():
    header = (ROOT / "include/axiswise/version.hpp").read_text()
    assert ax.__version__ == ".".join(re.findall(r"define AXISWISE_VERSION_\w+ (\d+)", header))


def test_a_host_call_releases_the_gil(random):
    """With no forced switches, this thread runs again only when the other one lets go."""
    x, calls = random.normal(size=1 << 20), []
    ax.sort(x[:9])
    out, is_seen = np.empty_like(x), False

    def sort_until_seen():
        while not is_seen and len(calls) < 50:
            calls.append(ax.sort(x, out=out))

    interval, worker = sys.getswitchinterval(), threading.Thread(target=sort_until_seen)
    sys.setswitchinterval(1000)
    try:
        worker.start()
        time.sleep(0.001)
        is_seen, calls_so_far = True, len(calls)
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert calls_so_far < 50


def test_a_c_program_sorts(tmp_path):
    libraries = [ax.library_path(), Path(libinfo.find_libtvm_ffi())]
    flags = [f"-I{libinfo.find_include_path()}", f"-I{libinfo.find_dlpack_include_path()}"]
    flags += [f"-Wl,-rpath,{library.parent}" for library in libraries] + ["-Wl,--allow-shlib-undefined"]
    source, program = Path(__file__).with_name("abi_test.c"), tmp_path / "abi_test"
    subprocess.run(["cc", "-Wall", "-Werror", source, *libraries, *flags, "-o", program], check=True)
    assert subprocess.check_output([program], text=True).startswith("3 2 1\nsort: axis")


def samples():
    for page in ROOT / "README.md", ROOT / "docs/python.md":
        for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)):
            yield pytest.param(code, id=f"{page.name}-{number}")


@pytest.mark.parametrize("code", list(samples()))
def test_the_manual_s_samples_run(code):
    if re.search(r"^import tvm$", code, re.MULTILINE):
        pytest.importorskip("tvm")
    exec(code, {})
