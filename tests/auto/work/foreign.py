# ctypes finds functions with dlsym, probes for one that is absent, and is called back.
import ctypes
import sqlite3
import sys

library = ctypes.CDLL("libsqlite3.so.0")
print(hasattr(library, "sqlite3_absent"), hasattr(ctypes.CDLL(None), "sqlite3_open"))
text = ctypes.c_char_p
row = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(text), ctypes.c_void_p)
database = ctypes.c_void_p()
library.sqlite3_open(b":memory:", ctypes.byref(database))
show = row(lambda data, count, values, names: print(values[:count]) or 0)
print(library.sqlite3_exec(database, b"select 1, 2.5 union select 3, 'four'", show, None, None))

connection = sqlite3.connect(":memory:")
connection.create_function("square", 1, lambda x: x * x)
print(connection.execute("select square(12), square(1.5)").fetchall())
sys.exit(3)
