"""Holds the declarations that blas.rules and lapack.rules ship against the installed headers: places.py DIRECTORY

It prints each routine that they lack, and each size that they have at another place than the header.
"""
import re
import sys

from audit import declarations

ours = declarations("c", "blas_calls.h,lapack_calls.h", ["-I", sys.argv[1]])
theirs = declarations("c", "cblas.h,lapacke.h", [])
compared = 0
for symbol, (_, parameters) in sorted(theirs.items()):
    name = symbol.rstrip("_")
    if name in ours:
        for place, (size, _, _) in enumerate(ours[name][1]):
            compared += bool(size)
            if size and parameters[place][0].lower() != size:
                print(f"{name} has {parameters[place][0]} in place of {size}")
    elif re.fullmatch(r"cblas_(?!xerbla|.cabs1).*|[sdcz]\w+_", symbol):
        print(f"{name} is not declared")
if compared < 1000:
    print(f"only {compared} sizes were compared")
