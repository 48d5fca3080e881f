#!/usr/bin/env bats
# The source's own shape, and set-up.
# shellcheck disable=SC2154,SC2016

load support/common

# In base, the arena reports that memory has run out, and reports use the arena.
@test "no folder of the generator, and no module outside base, is in an include circle" {
    cd "$ROOT/gen"
    grep -H '^#include "' ./*/*.[ch] ./*/*/*.[ch] | grep -v '^./base/.*"base/' | sed 's|^\./\(.*\)\.[ch]:#include "\(.*\)\.h"|\1 \2|' >"$BATS_TEST_TMPDIR/modules"
    [ "$(wc -l <"$BATS_TEST_TMPDIR/modules")" -gt 100 ]
    tsort "$BATS_TEST_TMPDIR/modules" >/dev/null
    sed -E 's,/[a-z_]*( |$),\1,g' "$BATS_TEST_TMPDIR/modules" | tsort >/dev/null
}

@test "one module of the generator takes locks" {
    cd "$ROOT/gen"
    prints host/lock.c grep -rlE '\b(flock|lockf)\(|F_(OFD_)?SETLK' --include='*.[ch]' -- *
}

# Beside the commands and migrate, only what finds a bug in nvgen may: a broken template, or a field with no hash.
@test "only the commands end the program" {
    cd "$ROOT/gen"
    grep -rlE '\b(fatal|exit|exit_failed|stop_on_errors)\(' --include='*.c' -- */ >"$BATS_TEST_TMPDIR/files"
    same "$(grep -v -e ^cli/ -e ^migrate/library "$BATS_TEST_TMPDIR/files" | sort | paste -sd' ')" "base/diagnostics.c base/shape.c emit/template.c"
}

# Each of the runtime's own includes, as the two modules. A bare name is in its own folder, or public.
runtime_includes() {
    cd "$ROOT/runtime" || return
    grep -H '^ *# *include *["<]' ./*/* | sed -E 's|^\./([^:]*):[^"<]*.(\.\./)?([^">]*).*|\1 \3|' | while read -r file included; do
        for path in "${file%/*}/$included" "$included" "include/$included"; do
            [ ! -f "$path" ] || { echo "${file%.*} ${path%.*}" && break; }
        done
    done
}

@test "each folder of the runtime includes only those before it, and no module of libnvgen is in a circle" {
    order="include backend core loader entry record kokkos auto"
    same "$(cd "$ROOT/runtime" && printf '%s\n' */ | tr -d / | sort)" "$(tr ' ' '\n' <<<"$order" | sort)"
    (runtime_includes) >modules
    [ "$(wc -l <modules)" -gt 100 ]
    grep -v ^record/ modules | tsort >/dev/null
    prints "" awk -F'[/ ]' -v order="$order" 'index(order, $3) > index(order, $1)' modules
}

@test "only the back ends, the recorder and the Kokkos tool include NVTX" {
    cd "$ROOT"
    grep -rliE '^ *# *include.*(nvtx|nvToolsExt)' runtime >"$BATS_TEST_TMPDIR/files"
    same "$(cut -d/ -f2 "$BATS_TEST_TMPDIR/files" | sort -u | paste -sd' ')" "backend kokkos record"
}

@test "only the reader of ELF files includes libelf" {
    cd "$ROOT"
    prints gen/elf/file.c grep -rlE '^ *# *include.*(gelf|libelf)\.h' gen runtime
}

@test "a new back end is one new file" {
    cp -r "$ROOT"/{Makefile,.ci,runtime,tests} .
    cat >runtime/backend/printer.c <<'END'
#include "backend/backend.h"
#include <stdio.h>
extern struct nvgen_backend nvgen_backend_printer;
static void push(void *domain, const struct nvgen_event *event) { (void)domain, printf("%s(", nvgen_label_of(event)); }
static void pop(void *domain) { (void)domain, printf(")"); }
static void load(nvgen_warn_fn *warn) { (void)warn, nvgen_backend_printer.push = push, nvgen_backend_printer.pop = pop; }
struct nvgen_backend nvgen_backend_printer = {.load = load, .make_event = nvgen_make_label_event};
END
    make -s BUILD=build CFLAGS=-Werror SANITIZE= NVTX_INCLUDE="$NVTX" build/lib/libnvgen.a >/dev/null
    echo 'int one(void); // nvgen: scoped' >a.h
    echo 'int one(void) { return 0; }' >a.c
    printf '#include <nvgen.h>\nint one(void);\nint main(void) { NVGEN_SCOPE("App", 1, 0); return one(); }' >main.c
    nvgen gen -o out a.h
    cc -I. -Iruntime/include main.c a.c out/a.nvgen.c -Wl,--wrap=one build/lib/libnvgen.a -o app
    prints 'App::main(a::one())' env NVGEN_TO=printer ./app
    prints "" spy ./app
    same "$(shape)" 'App::main(a::one())'
}

@test "prints and omits fail with their command, or with any step of it" {
    steps() {
        "$1" | cat
        true
    }
    for assertion in 'prints ""' 'omits text'; do
        script="$(declare -f same lacks prints omits steps); $assertion"
        bash -ec "$script steps true"
        run -1 bash -ec "$script false"
        run -1 bash -ec "$script steps false"
        refuses 1 expected bash -ec "$script echo text"
    done
}

# bash also goes on after `! command`, wherever that is not a function's last line.
@test "no assertion is of a form that passes when its command fails" {
    cat >forms <<'END'
\blacks +"?\$\(
\bsame +"\$\(.*\)" +(""|''|0)( *;| *$)
\bsame +"\$\((spy|nvgen) .*\)" +"\$\(
(\[|\btest) +-z +"?\$\(
(:[0-9]+:|;|\bdo|\bthen) *! [a-z$"./]
END
    cd "$ROOT/tests"
    grep -nv '^ *#' ./*.bats ./*/*.bats support/*.bash >"$BATS_TEST_TMPDIR/code"
    run grep -Ef "$BATS_TEST_TMPDIR/forms" "$BATS_TEST_TMPDIR/code"
    same "$status $output" "1 "
}

# A checkout whose package manager is a mock, on a machine that has only `present`.
use_setup() {
    mkdir .ci bin
    cp "$ROOT/.ci/setup" .ci
    printf '#!/bin/sh\n[ $1 = llvm ] && echo %s || echo %s' "'$1'" "'$2'" >.ci/locate
    printf '#!/bin/sh\necho "$*" >>apt.log' >bin/apt-get
    printf '#!/bin/sh\nprintf "libclang-%%s-dev - Clang\\n" 9 14 $(grep -qs update apt.log && echo 104)' >bin/apt-cache
    printf '#!/bin/sh\nexec "$@"' >bin/sudo
    chmod +x .ci/locate bin/*
    for tool in bash env dirname id cc cut sort tail grep; do
        ln -s "$(command -v $tool)" bin
    done
}

@test "setup installs the newest libclang beside an older one, unless LLVM_DIR names one" {
    use_setup /usr/lib/llvm-14 /nvtx
    LLVM_DIR=/usr/lib/llvm-14 PATH=$PWD/bin .ci/setup all
    [ ! -e apt.log ]
    LLVM_DIR='' PATH=$PWD/bin .ci/setup all
    has "$(cat apt.log)" "install -y --no-install-recommends libclang-104-dev"
}

@test "setup says how to get NVTX's headers, where the build then finds them" {
    use_setup /usr/lib/llvm-14 ''
    refuses 1 "git clone --depth 1 --branch release-v3 " env PATH="$PWD/bin" .ci/setup all
    clone=$(sed -n 's/.*git clone .* //p' <<<"$output")
    mkdir -p "$clone/c/include/nvtx3"
    touch "$clone/c/include/nvtx3/nvToolsExt.h"
    [ ! -e /usr/include/nvtx3 ] || skip "the system has NVTX's headers"
    cp "$ROOT/.ci/locate" .ci
    same "$(CUDA_HOME=/nonexistent NVTX_INCLUDE='' .ci/locate nvtx)" "$clone/c/include"
}
