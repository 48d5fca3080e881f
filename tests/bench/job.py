"""The Python job of truth.sh: some large calls into libraries, and very many small ones."""
import bz2
import lzma
import sqlite3
import zlib

text = b"".join(b"%d %d\n" % (n, n * n % 9973) for n in range(150000))
for _ in range(3):
    zlib.compress(text, 7)
    bz2.compress(text)
lzma.compress(text, preset=2)

for _ in range(30):
    for start in range(0, len(text), 1024):
        zlib.crc32(text[start : start + 1024])

database = sqlite3.connect(":memory:")
database.execute("create table squares (n integer primary key, square integer)")
database.executemany("insert into squares values (?, ?)", ((n, n * n) for n in range(400000)))
for _ in range(3):
    sum(square for square, in database.execute("select square from squares"))
