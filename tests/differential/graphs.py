"""graphs.py FIRST LAST WRAPPERS: for each seed, links a random graph of libraries and plugins, and
checks that every call reaches the same definition with the wrappers preloaded as without."""

import os
import random
import subprocess
import sys

FUNCTIONS = range(4)
OBJECTS = range(9)

HOST = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
extern int f0(void) __attribute__((weak));
/* Steps: "open OBJECT FLAGS", "ask OBJECT FUNCTION", "close - -". */
int main(int argc, char **argv) {
    void *handles[99], *of[10] = {0};
    int count = 0;
    printf("weak %d\n", f0 ? f0() : -1);
    for (char **step = argv + 1; *step; step += 3) {
        char name[32];
        int object = atoi(step[1]);
        if (**step == 'o') {
            sprintf(name, "lib%d.so", object);
            if (!(of[object] = handles[count++] = dlopen(name, atoi(step[2]))))
                return puts(dlerror()), 1;
        } else if (**step == 'a') {
            sprintf(name, "ask%s", step[2]);
            int (*ask)(void) = dlsym(of[object], name);
            printf("%d %s %d\n", object, name, ask ? ask() : -1);
        } else {
            while (count)
                dlclose(handles[--count]);
        }
    }
}
"""


def compile_pieces():
    def piece(name, text, *flags):
        subprocess.run(["cc", "-O1", "-fPIC", *flags, "-c", "-xc", "-", "-o", name + ".o"], input=text, text=True, check=True)

    own = 'extern const int own __attribute__((visibility("hidden")));'
    piece("host", HOST)
    for n in OBJECTS:
        piece(f"own{n}", f"{own} const int own = {n};")
    for f in FUNCTIONS:
        piece(f"define{f}", f"{own} int f{f}(void) {{ return own; }}")
        use = f"int f{f}(void); int ask{f}(void) {{ return 10 + f{f}(); }}"
        piece(f"plt{f}", use)
        piece(f"got{f}", use, "-fno-plt")


def some(rng, items, share):
    chosen = [item for item in items if rng.random() < share]
    rng.shuffle(chosen)
    return chosen


def link(rng):
    """Each object uses only what it, or something that it needs, defines."""
    reaches = {}
    for n in OBJECTS:
        needs, defines = some(rng, range(n), 0.3), some(rng, FUNCTIONS, 0.4)
        reaches[n] = set(defines).union(*(reaches[other] for other in needs))
        pieces = [f"define{f}.o" for f in defines]
        pieces += [f"{rng.choice(['plt', 'plt', 'got'])}{f}.o" for f in some(rng, sorted(reaches[n]), 0.8)]
        flags = rng.choice([[], [], ["-z", "now"], ["-Bsymbolic"], ["--hash-style=sysv"]])
        subprocess.run(["ld", "-shared", *flags, f"own{n}.o", *pieces, "-L.", *(f"-l{other}" for other in needs), "-o", f"lib{n}.so"], check=True)
    return some(rng, OBJECTS[:5], 0.15)


def script(rng):
    steps = []
    for _ in range(2):
        opened = []
        for _ in range(rng.randint(3, 7)):
            flags = rng.choice([os.RTLD_NOW, os.RTLD_LAZY]) | rng.choice([0, 0, 0, os.RTLD_GLOBAL, os.RTLD_GLOBAL, os.RTLD_DEEPBIND])
            opened.append(rng.choice(OBJECTS))
            steps += ["open", opened[-1], flags]
            for _ in range(rng.randint(0, 4)):
                steps += ["ask", rng.choice(opened), rng.choice(FUNCTIONS)]
        for n in opened:
            for f in FUNCTIONS:
                steps += ["ask", n, f]
        steps += ["close", "-", "-"]
    return [str(step) for step in steps]


def main(first, last, wrappers):
    compile_pieces()
    subprocess.run(["cc", "host.o", "-o", "host"], check=True)
    failed = calls = 0
    for seed in range(int(first), int(last) + 1):
        rng = random.Random(seed)
        initial = [f"./lib{n}.so" for n in link(rng)]
        steps = script(rng)

        def run(*preloaded):
            environment = dict(os.environ, LD_LIBRARY_PATH=".", LD_PRELOAD=" ".join([*preloaded, *initial]))
            return subprocess.run(["./host", *steps], env=environment, capture_output=True, text=True, timeout=60)

        plain, wrapped = run(), run(wrappers)
        calls += sum(not line.endswith("-1") for line in plain.stdout.splitlines())
        if plain.returncode or wrapped.returncode or plain.stdout != wrapped.stdout or "several" in wrapped.stderr:
            failed += 1
            pairs = zip(plain.stdout.splitlines(), wrapped.stdout.splitlines())
            print(f"seed {seed}: statuses {plain.returncode} and {wrapped.returncode};", [pair for pair in pairs if pair[0] != pair[1]][:2], wrapped.stderr)
    print(f"{calls} calls, {failed} graphs differ")
    return failed > 0


sys.exit(main(*sys.argv[1:]))
