#!/usr/bin/env bats
# Several libraries in one command.

load support/common

# Two libraries, of which b needs a macro, and a program that calls each once.
two_libraries() {
    echo 'int a_one(int n);' >a.h
    printf '#ifdef WITH_B\nint b_two(int n);\n#endif\n' >b.h
    echo 'int a_one(int n) { return n + 1; }' | cc -shared -fPIC -x c - -o liba.so
    echo 'int b_two(int n) { return n + 2; }' | cc -shared -fPIC -x c - -o libb.so
    echo 'int a_one(int), b_two(int); int main(void) { return b_two(a_one(-3)); }' | cc -c -x c - -o main.o
    cc main.o -L. -la -lb -o app
}

@test "--and starts another library, with options of its own and the command's" {
    two_libraries
    nvgen build --all a.h --name A --and -o out --all b.h -DWITH_B --domain Other --quiet
    cc main.o @out/A.ldflags @out/b.ldflags -L. -la -lb -o linked
    spy ./linked
    prints 'A::one()b::two()' shape
    prints $'A\nOther' listed .domain --all a.h --name A --and --all b.h --domain Other -- -DWITH_B
    refuses 1 "b.h: error: nothing to wrap" nvgen list --all a.h -DWITH_B --and --all b.h
    refuses 1 "b.h: error: nothing is selected" nvgen list --all a.h --and b.h -DWITH_B

    printf '%s\n' --all a.h --and --all b.h -DWITH_B >arguments
    nvgen run --arguments arguments --quiet -- ./app
    prints '[["a::one",1],["b::two",1]]' report '[.ranges[] | [.label, .calls]] | sort'
    nvgen gen --arguments arguments --mode preload
    prints $'preload\npreload' jq -r .mode nvgen.out/{a,b}.nvgen.json
}

@test "check reads each library of the command" {
    printf '// nvgen: scopde\nint a_one(int n);\n' >a.h
    printf '// nvgen: mrak\nint b_two(int n);\n' >b.h
    refuses 1 "a.h:1:" nvgen check a.h --and b.h
    has "$output" "b.h:1:"
}

@test "--and is refused where it cannot work" {
    echo 'int a_one(int n);' >a.h
    refuses 2 "on each side of --and" nvgen list --all a.h --and
    refuses 2 "on each side of --and" nvgen run --and --all a.h -- true
    refuses 2 "--name needs a value" nvgen list a.h --name --and a.h
    refuses 2 "not an option of migrate" nvgen migrate a.h --and a.h
    refuses 1 "two of the libraries are called 'a'" nvgen gen --all a.h --and --all a.h
    [ ! -e nvgen.out ]
}

@test "a function that two libraries select is counted once, as the one with expressions" {
    two_libraries
    printf 'int a_one(int n);\nint b_two(int n);\n' >both.h
    printf 'file name=Rich header=a.h\na_one args=n\n' >rich.rules
    both=(--all both.h --and --rules rich.rules)
    prints $'a_one selected by Rich too: its calls show as Rich::a_one\nb_two null\na_one null' \
        listed '"\(.name) \(.reason)"' "${both[@]}"
    spy nvgen run "${both[@]}" -- ./app
    prints 'Rich::a_one()both::b_two()' shape
    spy nvgen run --all both.h --rules rich.rules -- ./app
    prints 'Rich::a_one()both::b_two()' shape

    nvgen build -o link "${both[@]}"
    cc main.o @link/both.ldflags @link/Rich.ldflags -L. -la -lb -o linked
    spy ./linked
    prints 'Rich::a_one()both::b_two()' shape

    nvgen build --mode ship -o . "${both[@]}"
    echo 'int a_one(int n) { return n + 1; }' | cc -shared -fPIC -x c - @both.ldflags @Rich.ldflags -o liba.so
    spy ./app
    prints 'Rich::a_one()both::b_two()' shape
    prints 'One::a_one Two::a_one' labels --mode ship --all a.h -L. -la --name One --and \
        --all a.h --name Two --library "$(cp liba.so other.so && echo other.so)"
}

@test "a symbol of also= is counted once, and a library may yield all that it has" {
    two_libraries
    printf 'file name=Also header=a.h\na_one also=b_two\n' >also.rules
    run -0 nvgen run --all b.h -DWITH_B --and --rules also.rules -- ./app
    lacks "$output" "got no call"
    prints '[["Also::a_one",2]]' report '[.ranges[] | [.label, .calls]]'
}

@test "a library whose calls all went to another says so, and blames no static linking" {
    two_libraries
    echo 'int a_one(int n), a_idle(void);' >wide.h
    refuses 0 "calls of 1 function of it show under another library" nvgen run --all a.h --and --all wide.h -- ./app
    lacks "$output" static
}

@test "a library that is named beside several rules files is not dropped in silence" {
    two_libraries
    printf 'file header=a.h\na_one\n' >a.rules
    echo 'int c_idle(void);' >c.h
    printf 'file header=c.h\nc_idle\n' >c.rules
    for _ in first cached; do
        refuses 0 "'-lb' has no effect" nvgen run --rules a.rules --rules c.rules --all -lb -- ./app
        same "$(grep -c 'no effect' <<<"$output")" 1
    done
    run -0 spy nvgen run --rules a.rules --rules c.rules --and --all -lb -- ./app
    lacks "$output" "no effect"
    prints 'a::one()b::two()' shape
}

@test "two rules files for one header make one library" {
    two_libraries
    printf 'file header=a.h\na_one args=n\n' >first.rules
    printf 'file header=a.h\na_one label=first\n' >second.rules
    spy nvgen run --rules first.rules --rules second.rules -- ./app
    prints 'a::first()' shape
}

@test "overlays of one command share their output, and a body gets one guard" {
    echo "inline int a_one(int n) $LOOP" >a.hpp
    printf '#include "a.hpp"\ninline int b_two(int n) { a_one(n); while (n > 0) n--; return n; }\n' >b.hpp
    echo 'int main() { return b_two(2); }' | cat <(echo '#include <b.hpp>') - >main.cpp
    both=(--mode overlay --all a.hpp -I. --and --all b.hpp --root-file a.hpp -I.)
    has "$(nvgen list "${both[@]}")" "selected by a too"
    nvgen gen "${both[@]}"
    c++ main.cpp @nvgen.out/{a,b}.{cflags,ldflags} -o app
    spy ./app
    prints 'b::b_two(a::a_one())' shape
}

@test "run inside run leaves a function to the wrappers that are preloaded already" {
    two_libraries
    printf 'int a_one(int n);\nint b_two(int n);\n' >both.h
    for NVGEN_CACHE in "$NVGEN_CACHE" "$PWD/a cache"; do
        run -0 spy nvgen run --all a.h -- nvgen run --all both.h -- ./app
        prints 'a::one()both::b_two()' shape
    done
    spy nvgen run --all both.h -- ./app
    prints 'both::a_one()both::b_two()' shape
}

@test "a call that has a linked or a shipped wrapper already gets no second range" {
    two_libraries
    nvgen build --all --name own a.h
    for flags in -s "-fno-pie -no-pie -fuse-ld=gold" "-fno-pie -no-pie -fuse-ld=lld -Wl,--gc-sections"; do
        read -ra words <<<"$flags"
        cc "${words[@]}" main.o @nvgen.out/own.ldflags -L. -la -lb -o linked
        prints "" spy nvgen run --all a.h -- ./linked
        same "$(count)" 1
        spy nvgen run --auto -- ./linked
        same "$(count own::a_one) $(count)" "1 2"
    done

    nvgen build --mode ship -o . --all --name own a.h
    echo 'int a_one(int n) { return n + 1; }' | cc -shared -fPIC -x c - @own.ldflags -o liba.so
    for binding in LD_BIND_NOW= LD_BIND_NOW=1; do
        spy $binding nvgen run --all a.h -- ./app
        prints 'own::a_one()' shape
        spy $binding nvgen run --auto -- ./app
        same "$(count own::a_one) $(count)" "1 2"
    done
}

@test "rules by label alone go to every library, and others to their own" {
    two_libraries
    echo 'int a_two(int n), b_one(int n);' | tee -a a.h >>b.h
    printf 'label:a::two skip\nlabel:b::two skip\n' >hot.rules
    echo 'b_one label=renamed' >own.rules
    run -0 labels --rules hot.rules --all a.h --and --all b.h -DWITH_B --rules own.rules
    same "$output" "a::one b::a_two b::renamed"
}
