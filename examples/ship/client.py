"""Uses libstats through ctypes, and knows nothing of nvgen."""

import ctypes
import pathlib


def mean(values: list[float]) -> float:
    stats = ctypes.CDLL(str(pathlib.Path(__file__).resolve().with_name("libstats.so")))
    stats.stats_mean.restype = ctypes.c_double
    return float(stats.stats_mean((ctypes.c_double * len(values))(*values), len(values)))


print(mean([1, 2, 3, 4]))
