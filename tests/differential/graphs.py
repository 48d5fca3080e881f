"""graphs.py FIRST LAST WRAPPERS: for each seed, links a random graph of libraries and plugins, and
checks that calls, probes and addresses are the same with the wrappers preloaded as without, and that
every call has its range. Every fourth graph also runs under `nvgen run --auto`."""

import os
import random
import subprocess
import sys

FUNCTIONS = range(4)
OBJECTS = range(9)

HOST = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
extern int f0(void) __attribute__((weak));
volatile int is_slow;

static const char *holder(void *address) {
    Dl_info info;
    return !address ? "null" : dladdr(address, &info) ? basename(info.dli_fname) : "nowhere";
}

/* The library's constructor keeps the loader's lock until the other thread is about to want it. */
static void *hold_loader(void *unused) {
    dlclose(dlopen("libslow.so", RTLD_NOW));
    return unused;
}

/* Steps: "open OBJECT FLAGS", "slow OBJECT FLAGS", "ask OBJECT FUNCTION", "probe OBJECT FUNCTION",
 * "compare OBJECT FUNCTION", "close - -". */
int main(int argc, char **argv) {
    void *handles[99], *of[10] = {0};
    int count = 0;
    printf("host %d\n", f0 ? f0() : -1);
    for (char **step = argv + 1; *step; step += 3) {
        char name[32], function[32];
        int object = atoi(step[1]);
        pthread_t thread;
        sprintf(name, "%s%s", *step, step[2]);
        sprintf(function, "f%s", step[2]);
        if (!strcmp(*step, "open") || !strcmp(*step, "slow")) {
            if (**step == 's')
                for (is_slow = 0, pthread_create(&thread, 0, hold_loader, 0); !is_slow;)
                    usleep(50);
            sprintf(name, "lib%d.so", object);
            is_slow = 2;
            if (!(of[object] = handles[count++] = dlopen(name, atoi(step[2]))))
                return puts(dlerror()), 1;
            if (**step == 's')
                pthread_join(thread, 0);
        } else if (!strcmp(*step, "close")) {
            while (count)
                dlclose(handles[--count]);
        } else {
            void *user = dlsym(of[object], name), *own = dlsym(of[object], function);
            if (**step == 'c' && user) {
                void *seen = ((void *(*)(void))user)();
                printf("compare %s %s %s %d\n", holder(user), function, holder(seen), seen == own);
            } else if (user) {
                printf("%s %s %s %d\n", *step, holder(user), function, ((int (*)(void))user)());
            }
            if (**step == 'p')
                printf("default %s\n", holder(dlsym(RTLD_DEFAULT, function)));
        }
    }
}
"""

SLOW = r"""
#include <unistd.h>
extern volatile int is_slow;
__attribute__((constructor)) static void start(void) {
    for (is_slow = 1; is_slow == 1;)
        usleep(50);
    usleep(2000);
}
"""


def compile_pieces():
    def piece(name, text, *flags):
        subprocess.run(["cc", "-O1", "-fPIC", *flags, "-c", "-xc", "-", "-o", name + ".o"], input=text, text=True, check=True)

    own = 'extern const int own __attribute__((visibility("hidden")));'
    piece("host", HOST)
    piece("slow", SLOW)
    for n in OBJECTS:
        piece(f"own{n}", f"{own} const int own = {n};")
    for f in FUNCTIONS:
        piece(f"define{f}", f"{own} int f{f}(void) {{ return own; }}")
        use = f"int f{f}(void); int ask{f}(void) {{ return 10 + f{f}(); }}"
        piece(f"plt{f}", use)
        piece(f"got{f}", use, "-fno-plt")
        piece(f"compare{f}", f"int f{f}(void); void *compare{f}(void) {{ return f{f}; }}")
        piece(f"probe{f}", f"int f{f}(void) __attribute__((weak)); int probe{f}(void) {{ return f{f} ? f{f}() + 10 : -1; }}")


def some(rng, items, share):
    chosen = [item for item in items if rng.random() < share]
    rng.shuffle(chosen)
    return chosen


def start_files(name):
    return subprocess.run(["cc", f"-print-file-name={name}"], capture_output=True, text=True, check=True).stdout.strip()


START, END = start_files("crti.o"), start_files("crtn.o")


def link(rng):
    """Each object calls only what it, or something that it needs, defines, but probes for anything.
    One with no start files never tells that it has been loaded. Gives the calls that no wrapper sees."""
    reaches, unseen = {}, set()
    for n in OBJECTS:
        needs, defines = some(rng, range(n), 0.3), some(rng, FUNCTIONS, 0.4)
        reaches[n] = set(defines).union(*(reaches[other] for other in needs))
        pieces = [f"define{f}.o" for f in defines]
        pieces += [f"{rng.choice(['plt', 'plt', 'got'])}{f}.o" for f in some(rng, sorted(reaches[n]), 0.8)]
        pieces += [f"compare{f}.o" for f in some(rng, sorted(reaches[n]), 0.25)]
        pieces += [f"probe{f}.o" for f in some(rng, FUNCTIONS, 0.2)]
        if rng.random() < 0.7:
            pieces = [START, *pieces, END]
        flags = rng.choice([[], [], ["-z", "now", "-z", "relro"], ["-Bsymbolic"], ["--hash-style=sysv"], ["--build-id"]])
        if "-Bsymbolic" in flags:
            unseen |= {(f"lib{n}.so", f"f{f}") for f in defines}
        linker = rng.choice(["ld.bfd", "ld.bfd", "ld.gold", "ld.lld"])
        subprocess.run([linker, "-shared", *flags, f"own{n}.o", *pieces, "-L.", *(f"-l{other}" for other in needs), "-o", f"lib{n}.so"], check=True)
    return unseen


def script(rng):
    steps = []
    for _ in range(2):
        opened = []
        for _ in range(rng.randint(3, 7)):
            flags = rng.choice([os.RTLD_NOW, os.RTLD_LAZY]) | rng.choice([0, 0, 0, os.RTLD_GLOBAL, os.RTLD_GLOBAL, os.RTLD_DEEPBIND])
            opened.append(rng.choice(OBJECTS))
            steps += ["slow" if rng.random() < 0.1 else "open", opened[-1], flags]
            for _ in range(rng.randint(0, 4)):
                steps += [rng.choice(["ask", "ask", "probe", "compare"]), rng.choice(opened), rng.choice(FUNCTIONS)]
        for n in opened:
            for f in FUNCTIONS:
                steps += ["ask", n, f, rng.choice(["probe", "compare"]), n, f]
        steps += ["close", "-", "-"]
    return [str(step) for step in steps]


def calls_in(output, unseen):
    lines = [line.split() for line in output.splitlines()]
    return sum(words[0] in ("host", "ask", "probe") and words[-1] != "-1" and tuple(words[1:3]) not in unseen for words in lines)


def main(first, last, wrappers):
    compile_pieces()
    subprocess.run(["cc", "-rdynamic", "-pthread", "host.o", "-o", "host"], check=True)
    subprocess.run(["cc", "-shared", "slow.o", "-o", "libslow.so"], check=True)
    failed = calls = 0
    for seed in range(int(first), int(last) + 1):
        rng = random.Random(seed)
        unseen = link(rng)
        initial = [f"./lib{n}.so" for n in some(rng, OBJECTS[:5], 0.15)]
        steps = script(rng)

        def run(*preloaded, under=()):
            open(os.environ["SPY_LOG"], "w").close()
            environment = dict(os.environ, LD_LIBRARY_PATH=".", LD_PRELOAD=" ".join([*preloaded, *initial]))
            return subprocess.run([*under, "./host", *steps], env=environment, capture_output=True, text=True, timeout=60)

        plain = run()
        others = [run(under=["nvgen", "run", "--auto", "--"])] if seed % 4 == 0 else []
        others.append(run(wrappers))
        with open(os.environ["SPY_LOG"]) as log:
            ranges = sum("\tpush\t" in line for line in log)
        wanted = calls_in(plain.stdout, unseen)
        calls += wanted
        for wrapped in others:
            if plain.returncode or wrapped.returncode or plain.stdout != wrapped.stdout or ranges != wanted:
                failed += 1
                pairs = zip(plain.stdout.splitlines(), wrapped.stdout.splitlines())
                print(f"seed {seed}: statuses {plain.returncode} and {wrapped.returncode}, {ranges} ranges for {wanted} calls;",
                      [pair for pair in pairs if pair[0] != pair[1]][:2], wrapped.stderr)
    print(f"{calls} calls, {failed} runs differ")
    return failed > 0 or not calls


sys.exit(main(*sys.argv[1:]))
