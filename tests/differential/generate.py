"""generate.py SEED c|cpp: writes lib.h, lib.c and main.c (or .cpp) with random signatures.

Each function prints what it was given, and the caller what it got back, so two runs can be compared.
Prints how many calls main makes.
"""

import itertools
import random
import sys

FUNCTIONS = 40
INTEGERS = ["char", "signed char", "unsigned short", "int", "unsigned", "long", "bool", "__int128"]
REALS = ["float", "double", "long double"]

PRELUDE = """
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#define SHOW(value) printf("%.21Lg ", (long double)(value))
typedef float four __attribute__((vector_size(16)));
typedef int two __attribute__((vector_size(8)));
"""

CLASSES = """
struct Counted {
    long value;
    explicit Counted(long given) : value(given) {}
    Counted(const Counted &other) : value(other.value) { printf("copy "); }
    Counted(Counted &&other) : value(other.value) { printf("move "); }
    ~Counted() { printf("drop "); }
};
struct MoveOnly {
    long value;
    explicit MoveOnly(long given) : value(given) {}
    MoveOnly(MoveOnly &&other) : value(other.value) { printf("move "); }
};
struct Destroyed { float value; ~Destroyed() { printf("drop "); } };
struct Empty {};
struct Target { int a, b; int one() { return 1; } virtual int two() { return 2; } };
enum class Tiny : signed char { low = -3 };
"""


class Type:
    """`make` gives an expression of the type, `show` the statements that print one."""

    def __init__(self, name, make, show):
        self.name, self.make, self.show = name, make, show


class Generator:
    def __init__(self, seed, cxx):
        self.random = random.Random(f"{seed} {cxx}")
        self.cxx = cxx
        self.header = [PRELUDE, CLASSES if cxx else ""]
        self.library, self.calls = [], []
        self.names = (f"n{i}" for i in itertools.count())
        self.types = [self.scalar(name) for name in INTEGERS + REALS] + self.special_types()
        for _ in range(14):
            self.types.append(self.record())
        if cxx:
            self.types += self.class_types()

    def number(self):
        return self.random.randint(-100, 100)

    def literal(self, name, values):
        return f"{name}{{{values}}}" if self.cxx else f"({name}){{{values}}}"

    def scalar(self, name):
        divisor = " / 7.0L" if name in REALS else ""
        return Type(name, lambda: f"({name})({self.number() * 1234567}L{divisor})", lambda v: f"SHOW({v});")

    def special_types(self):
        types = [
            Type("const char *", lambda: f'"t{self.number()}"', lambda v: f'printf("%s ", {v});'),
            Type("four", lambda: self.literal("four", f"1, 2, 3, {self.number()}"), lambda v: f"SHOW({v}[0]); SHOW({v}[3]);"),
            Type("two", lambda: self.literal("two", f"1, {self.number()}"), lambda v: f"SHOW({v}[1]);"),
        ]
        for real in REALS:
            name = next(self.names)
            self.header.append(f"typedef {real} _Complex {name};")
            types.append(
                Type(name, lambda n=name: f"({n})({self.number()} + {self.number()}.5 * 1.0j)",
                     lambda v: f"SHOW(__real__ {v}); SHOW(__imag__ {v});")
            )
        return types

    def record(self):
        name = next(self.names)
        small = [t for t in self.types if t.name in ("float", "double", "int", "long", "char")]
        pool = self.random.choice([small, small, self.types])
        fields = [self.random.choice(pool) for _ in range(self.random.choice([1, 2, 2, 3, 4, 7]))]
        keyword = self.random.choice(["struct"] * 5 + ["union"])
        attribute = self.random.choice([""] * 6 + ["__attribute__((packed))", "__attribute__((aligned(32)))"])
        members = " ".join(f"{t.name} m{i};" for i, t in enumerate(fields))
        self.header.append(f"typedef {keyword} {attribute} {name} {{ {members} }} {name};")
        used = fields[:1] if keyword == "union" else fields
        return Type(name, lambda: self.literal(name, ", ".join(t.make() for t in used)),
                    lambda v: " ".join(t.show(f"{v}.m{i}") for i, t in enumerate(used)))

    def class_types(self):
        self.header.append("typedef int (Target::*Method)(); typedef int Target::*Field;")
        self.header.append("inline Counted &kept(long value) { static Counted one(0); one.value = value; return one; }")

        def holder(name, make):
            return Type(name, lambda: make.format(self.number()), lambda v: f"SHOW({v}.value);")

        return 2 * [
            holder("Counted", "Counted({})"),
            holder("Counted", "kept({})"),
            holder("Counted &", "kept({})"),
            holder("MoveOnly", "MoveOnly({})"),
            holder("Destroyed", "Destroyed{{{}}}"),
            Type("Empty", lambda: "Empty()", lambda v: ""),
            Type("Tiny", lambda: "Tiny::low", lambda v: f"SHOW((int){v});"),
            Type("decltype(nullptr)", lambda: "nullptr", lambda v: ""),
            Type("Method", lambda: self.random.choice(["&Target::one", "&Target::two"]), lambda v: f"SHOW((Target().*{v})());"),
            Type("Field", lambda: "&Target::b", lambda v: f"SHOW({v} == &Target::b);"),
        ]

    def function(self):
        name = next(self.names)
        form = self.random.choice(["free", "member", "static", "virtual", "constructor"]) if self.cxx else "free"
        parameters = [self.random.choice(self.types) for _ in range(self.random.choice([0, 1, 2, 3, 5, 9, 18]))]
        result = None if form == "constructor" or self.random.random() < 0.1 else self.random.choice(self.types)
        declared = [f"{t.name} p{i}" for i, t in enumerate(parameters)]
        arguments = [t.make() for t in parameters]
        body = [t.show(f"p{i}") for i, t in enumerate(parameters)]
        if self.random.random() < 0.25:
            declared.append("int last, ...")
            arguments.append("0")
            body.append("va_list list; va_start(list, last);")
            for _ in range(self.random.randint(0, 24)):
                extra = self.scalar(self.random.choice(["int", "long", "double", "long double"]))
                arguments.append(extra.make())
                body.append(f"SHOW(va_arg(list, {extra.name}));")
            body.append("va_end(list);")
        if self.cxx and self.random.random() < 0.15:
            body.append(f"throw {self.number()};")
        elif result:
            body.append(f"return {result.make()};")
        self.emit(name, form, result, ", ".join(declared) or "void", ", ".join(arguments), " ".join(body))

    def emit(self, name, form, result, declared, arguments, body):
        returns = result.name if result else "void"
        if form == "free":
            self.header.append(f"{returns} {name}({declared});")
            head, call = f"{returns} {name}", name
        elif form == "constructor":
            self.header.append(f"struct {name} {{ {name}({declared}); }};")
            head, call = f"{name}::{name}", f"(void){name}"
        else:
            prefix = "" if form == "member" else form
            self.header.append(f"struct {name} {{ int tag = {self.number()}; {prefix} {returns} f({declared}); }};")
            head, call = f"{returns} {name}::f", f"{name}().{name}::f"
            body = body if form == "static" else f"SHOW(tag); {body}"
        self.library.append(f"{head}({declared}) {{ {body} }}")
        call = f"{call}({arguments});"
        if result:
            call = f"{{ {result.name} got = {call} {result.show('got')} }}"
        if self.cxx:
            call = f"try {{ {call} }} catch (int thrown) {{ SHOW(thrown); }}"
        self.calls.append(f'{call} puts("{name}");')


def main():
    seed, suffix = sys.argv[1:]
    generator = Generator(seed, suffix == "cpp")
    for _ in range(FUNCTIONS):
        generator.function()
    calls = "\n".join(generator.calls)
    files = {
        "lib.h": generator.header,
        f"lib.{suffix}": ['#include "lib.h"', *generator.library],
        f"main.{suffix}": ['#include "lib.h"', f"int main(void) {{ for (int i = 0; i < 2; i++) {{\n{calls}\n}} }}"],
    }
    for name, lines in files.items():
        with open(name, "w", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
    print(2 * FUNCTIONS)


main()
