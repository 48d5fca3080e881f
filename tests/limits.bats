#!/usr/bin/env bats
# Input beyond the limits is refused quickly and clearly, and earlier output stands.
# shellcheck disable=SC2154

load support/common

# The sanitizers need more address space than any cap leaves.
capped() {
    [ -n "${SANITIZE:-}" ] || ulimit -v 1000000
    timeout 90 nvgen "$@"
}

@test "a device, a pipe and a huge file, as an argument or in a FILE's #include" {
    echo 'void f(void);' >a.h
    mkfifo pipe.h
    truncate -s 5G huge.h
    refuses 1 "'/dev/zero' is not a regular file" capped gen /dev/zero
    refuses 1 "it is not a regular file" capped gen a.h --rules /dev/zero
    refuses 1 "cannot read '/dev/zero': it is not a regular file" capped check a.h --baseline /dev/zero
    refuses 1 "'huge.h' is larger than 256 MB" capped gen huge.h
    refuses 1 "File too large" capped gen a.h --rules huge.h
    refuses 1 "is not a linked program" capped check a.h --binary pipe.h
    for name in /dev/zero pipe.h huge.h; do
        echo "#include \"$name\"" >b.h
        refuses 1 "b.h:1:1: error: '$name' is " capped gen b.h
    done
    printf '#include "/dev/null"\n/*\n#include "pipe.h"\n*/\nvoid f(void);' >b.h
    capped gen --all b.h
}

@test "nesting and labels past their limits, and a crash of libclang" {
    echo 'void f(void);' >a.h
    nvgen gen --all a.h
    before=$(cat nvgen.out/*)
    printf 'namespace a { %.0s' {1..3000} >a.h
    refuses 1 "nesting level exceeded" capped gen --all -x c++ a.h
    printf 'void f(void); // nvgen: label=%05000d' 0 >a.h
    refuses 1 "a.h:1:31: error: this value is longer than 4096 bytes" capped gen a.h
    { printf 'int f(int ' && head -c 2000000 /dev/zero | tr '\0' '*' && echo 'p);'; } >a.h
    refuses 1 "libclang crashed on a.h" capped gen --all a.h
    same "$(cat nvgen.out/*)" "$before"
}

@test "quotes, backslashes, */, % and < stay text in an overlay, and in every report" {
    mkdir 'a "b" %d <c'
    cd 'a "b" %d <c'
    cat >main.c <<'END'
// nvgen: label='x"\\*/%s<b>??/' domain='"\\%n</script>' category=1*/
int main(void) { return 0; }
END
    nvgen gen --mode overlay --name '<%s>' -o out main.c
    cc "${STRICT[@]}" -trigraphs '@out/<%s>.cflags' "out/overlay$PWD/main.c" '@out/<%s>.ldflags' -o app
    label='<%s>::x"\*/%s<b>??/'
    has "$(nvgen run --timeline -- ./app 2>&1)" "$label"
    same "$(nvgen report --format json | jq -r '.ranges[0] | .label, .domain, .category')" "$label"$'\n"\\%n</script>\n1*/'
    same "$(nvgen report --format chrome | jq -r '.traceEvents[-1].name')" "$label"
    same "$(nvgen report --format csv | "$PYTHON" -c 'import csv, sys; print(next(csv.DictReader(sys.stdin))["label"])')" "$label"
    omits '%n</script>' nvgen report --format html
}
