"""Starts and ends ranges through ctypes. Try `nvgen run -- python3 ranges.py`."""

import contextlib
import ctypes
import pathlib
import shutil
import sys
from collections.abc import Iterator

LEVEL_USER = 1


def load_runtime() -> ctypes.CDLL:
    program = shutil.which("nvgen")
    if program is None:
        sys.exit("put nvgen on PATH: its runtime is found beside it")
    runtime = ctypes.CDLL(str(pathlib.Path(program).resolve().parents[1] / "lib/libnvgen.so.3"))
    runtime.nvgen_range_start.argtypes = [ctypes.c_char_p, ctypes.c_int, ctypes.c_char_p]
    runtime.nvgen_range_start.restype = ctypes.c_uint64
    runtime.nvgen_range_end.argtypes = [ctypes.c_uint64]
    return runtime


nvgen: ctypes.CDLL = load_runtime()


@contextlib.contextmanager
def timed(name: str) -> Iterator[None]:
    handle: int = nvgen.nvgen_range_start(b"Primes", LEVEL_USER, name.encode())
    try:
        yield
    finally:
        nvgen.nvgen_range_end(handle)


for limit in 1_000, 10_000, 100_000:
    with timed("count"):
        print(sum(all(n % d for d in range(2, int(n**0.5) + 1)) for n in range(2, limit)))
