#!/usr/bin/env bats
# What real libraries do in their headers, as `make sweep` meets it.
# shellcheck disable=SC2154

load support/common

# As in gmp.h: inline functions that the library also exports.
use_inlines() {
    cat >a.h <<'E'
#ifndef GNU_INLINE
#define GNU_INLINE extern __inline__ __attribute__((__gnu_inline__))
#endif
GNU_INLINE int a_gnu(int x) { return x + 1; }
inline int a_standard(int x) { return x + 2; }
inline int a_unexported(int x) { return x + 3; }
static inline int a_static(int x) { return x + 4; }
int a_plain(int x);
E
    cat >a.c <<'E'
#define GNU_INLINE
#include "a.h"
extern inline int a_standard(int x);
int a_plain(int x) { return x; }
E
    cc -shared -fPIC a.c -o liba.so
}

@test "a C inline function that the library exports has a range where it is not inlined" {
    use_inlines
    printf '#include "a.h"\nint main(void) { return a_gnu(1) + a_standard(1) + a_static(1) != 10; }\n' >main.c
    cc -O0 -c main.c
    cc main.o -L. -la -o plain
    for compiler in gcc clang; do
        CC=$compiler nvgen build --all a.h -L. -la -- "${STRICT[@]}"
        cc main.o @nvgen.out/a.ldflags -L. -la -o app
        spy ./app
        same "$(shape)" "a::gnu()a::standard()"
        CC=$compiler nvgen build --all --mode preload -o preload a.h -L. -la -- "${STRICT[@]}"
        spy LD_PRELOAD="$PWD/preload/liba.nvgen.so" ./plain
        same "$(shape)" "a::gnu()a::standard()"
    done
    same "$(listed '.reason // .symbols[]' --all a.h -L. -la)" "a_gnu
a_standard
inline: use --mode overlay
inline: use --mode overlay
a_plain"
}

@test "an inline function needs an overlay without the library, in C++, or if it is annotated" {
    use_inlines
    same "$(labels --all a.h)" a::plain
    same "$(labels --all --mode preload a.h)" a::plain
    printf 'extern "C" {\n#include "a.h"\n}\n' >a.hpp
    same "$(labels --all a.hpp -L. -la)" a::plain
    sed -i '/a_standard/s,$, // nvgen: scoped,' a.h
    refuses 1 "cannot wrap 'a_standard' in link mode (inline" nvgen gen a.h -L. -la
}

@test "a function that an inactive branch declares through a macro is listed" {
    cat >a.h <<'E'
#define a_print __a_print
#define a_absent __a_absent
#define a_plain __a_plain
#ifdef A_STDIO
int a_print(void);
int a_absent(void);
int a_plain(void);
#endif
int a_plain(void);
E
    printf '#include "a.h"\nint a_print(void) { return 0; }\nint a_plain(void) { return 0; }\n' >a.c
    cc -shared -fPIC a.c -o liba.so
    same "$(listed '"\(.name) \(.line) \(.reason // .status)"' --all a.h -L. -la | sort)" "__a_plain 9 wrapped
__a_print 5 inactive #if branch: pass the -D that declares it"
}
