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
    refuses 2 "an overlay is one library's" nvgen gen a.h --and a.h --mode overlay
    refuses 1 "two of the libraries are called 'a'" nvgen gen --all a.h --and --all a.h
    [ ! -e nvgen.out ]
}
