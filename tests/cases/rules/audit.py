"""Holds shipped rules against their library's header: audit.py NAME HEADER[,HEADER] FLAG...

It reads the wrappers in nvgen.out, and prints what the header has and the rules lack. It also writes
mock.c, where each function with expressions only returns `status`, and calls.c, which calls each of
them once with success and then once with null pointers and an error.
"""
import glob
import json
import re
import subprocess
import sys

FREES = r"Destroy|Free|Close|Unload|(Un|De)register|CommAbort|Release|DeviceReset|_(free|close|finish|finalize|disconnect)|Finalize$|_destroy|^H5.?close"
PREFIXES = {"mpi": "MPI_", "hdf5": "H5"}

# A call with one of these parameters shows a size, in the rules that are named, unless it only asks.
SIZES, SIZED = {"m", "n", "mb", "nx", "n0", "dims", "matA", "vecX"}, {"fftw", "cufft", "cusparse", "cusolver"}
ONLY_ASKS = r"[bB]uffer(Size|Info)|GetSize|Estimate|CreateIdentity|_createPlan"

# What looks as if it made or freed something, and has no span.
EXEMPT = {
    "cuda": [
        r"(?<!ExternalMemory)Get|FindInClone",  # gives what has an owner already
        r"Node|ConditionalHandle",  # a part of a graph
        r"UserObject",  # counts its references
        r"^cudaGraphics",  # what registers these is in other headers
        r"^cudaLaunch|^cudaLibraryEnumerate|BatchAsync|CaptureDependencies",  # an array
    ],
    "cublas": [r"Get"],
    "curand": [],
    "cufft": [r"XtExecDescriptor|XtSetWorkArea"],  # gets what was made before
    "cusolver": [r"Get"],
    "cusparse": [r"Get|CreateIdentity"],
    "fftw": [r"_execute|_alignment_of"],
    "hdf5": [
        r"^H5[EPT](?!open|close)|^H5[EP]close|^H5(FD|VL|I)",  # in memory alone, and many
        r"_memory$|_free(_|space)",
    ],
    "nccl": [r"CommFinalize"],  # ncclCommDestroy follows
    "mpi": [
        r"Cancel|Type_commit|Request_get_status",  # the handle lives on
        r"get_parent|match_size|_f90_|value_index|shared_query|get_view|get_contents",  # may be predefined
        r"free_keyval|Keyval_free|Close_port|_fromint|_f2c",  # a plain int, a text, another form of a handle
    ],
    "sqlite3": [
        r"_(db_handle|next_stmt|db_mutex|column_value|db_filename)$|_vtab_",  # gives what has an owner already
        r"_(free|value_\w+|str_\w+)$",  # too frequent for a span, like the allocator itself
    ],
}


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers.split(","))


def declarations(language, header, flags):
    """From each function's name to its result's type and its parameters: name, type, canonical type."""
    dump = subprocess.run(
        ["clang", "-x", language, "-w", "-fsyntax-only", "-Xclang", "-ast-dump", "-fno-color-diagnostics", *flags, "-"],
        input=includes(header), text=True, stdout=subprocess.PIPE, check=True).stdout
    found, parameters = {}, []
    for line in dump.splitlines():
        if match := re.search(r"-FunctionDecl .* (\w+) '([^(']*)", line):
            parameters = []
            if not re.search(r" (static|inline)\b", line):
                found[match[1]] = (match[2].strip(), parameters)
        elif match := re.search(r"-ParmVarDecl [^']*?([A-Za-z_]\w*|) '([^']*)'(?::'([^']*)')?", line):
            parameters.append((match[1], match[2], match[3] or match[2]))
        elif re.match(r"[|`]-", line):
            parameters = []
    return found


def is_collective(name, parameters):
    names, types = {p[0] for p in parameters}, {p[1] for p in parameters}
    if "ncclComm_t" in types:
        return "cudaStream_t" in types and "peer" not in names
    if re.search(r"barrier|Win_fence|File_.*_(all|ordered)", name, re.I):
        return True
    return "MPI_Comm" in types and "sendtag" not in names and (
        {"sendbuf", "recvbuf"} <= names or {"root", "datatype"} <= names)


def gaps(rules, functions, sites, begins, ends):
    def bare(spelling):
        return spelling.replace("*", "").strip()

    def frees(name):
        return re.search(FREES, name)

    handles = {bare(p[1]) for name in functions if frees(name) for p in functions[name][1]} - {"int", "unsigned int", "char"}
    handles = {handle for handle in handles if not re.match(r"const |struct |size_t", handle)}
    for name, (result, parameters) in functions.items():
        outputs = [p[1] for p in parameters if p[1].count("*") == 1 + bare(p[1]).startswith(("void", "sqlite3"))]
        makes = any(bare(output) in handles for output in outputs) or bare(result) in handles - {"void"}
        makes |= any(p[0] == "baseptr" for p in parameters)
        if rules == "hdf5":  # one type serves for all identifiers
            makes = result == "hid_t" and not re.search(r"_plist$|get_type$", name)
        exempt = any(re.search(pattern, name) for pattern in EXEMPT[rules])
        if frees(name) and name not in ends and not exempt:
            yield f"{name} ends no span"
        elif makes and name not in begins and name not in ends and not exempt:
            yield f"{name} begins no span"
        elif name in begins and "MPI_Request *" in outputs and not begins[name] & {"MPI::request", "MPI::persistent"}:
            yield f"{name} begins no request"
        if is_collective(name, parameters) != (sites[name].get("category") == "collective"):
            yield f"{name} has the wrong category"
    for span in set().union(*begins.values()) - set().union(*ends.values()):
        yield f"nothing ends {span}"


def write_programs(header, functions, asked):
    with open("mock.c", "w") as mock, open("calls.c", "w") as calls:
        print("long status;", file=mock)
        for name in sorted(set(asked) - set(functions)):
            print(f"long {name}(void) {{ return 0; }}", file=mock)
        print(f"{includes(header)}extern long status;\nstatic int ones[4096] = {{[0 ... 4095] = 1}};", file=calls)
        print("static int call(void *p) {\nint wrong = 0;", file=calls)
        for name, (result, parameters) in functions.items():
            print(f"long {name}(void) {{ return status; }}", file=mock)
            arguments = ", ".join("p" if "*" in p[2] else f"({p[1]}){{1}}" for p in parameters)
            print(f"({name})({arguments});" if result == "void" else f"wrong |= (long)({name})({arguments}) != status;", file=calls)
        print("return wrong;\n}\nint main(void) { return call(ones) || (status = 1, call(0)); }", file=calls)


def main(rules, header, *flags):
    manifest = json.load(open(glob.glob("nvgen.out/*.json")[0]))
    source = open(glob.glob("nvgen.out/*.c")[0]).read()
    sites = {site["name"]: site for site in manifest["functions"] if site["status"] == "wrapped"}
    skipped = {site["name"] for site in manifest["functions"] if re.match("skip|not in the library", site.get("reason", ""))}
    skipped.add("H5Treclaim")  # HDF5 1.10 declares it, and has none
    begins, ends, field_names = {}, {}, {}
    for site in source.split("\nNVGEN_SITE(nvgen_traced_")[1:]:
        name = re.match(r"\w+", site)[0]
        extras = re.search(r'__extras = {\n *"(.*)",\n *(?:"(.*?)")?', site)
        if extras:
            field_names[name] = extras[1].replace('" "', "").split("\\0")[:-1:2]
            if extras[2]:
                begins[name] = {extras[2]}
        for span in re.findall(r'nvgen_span_in_use\(.* " is " "(.*?)"', site):
            ends.setdefault(name, set()).add(span)

    in_c, in_cxx = declarations("c", header, flags), declarations("c++", header, flags)
    for name in sorted({*in_c, *in_cxx} - {*sites, *skipped}):
        if name.startswith(PREFIXES.get(rules, rules)):
            print(f"{name} is not wrapped")
    functions = {name: in_c[name] for name in sites if name in in_c}
    for name, (_, parameters) in functions.items():
        fields, names = field_names.get(name, []), {p[0] for p in parameters}
        if rules in SIZED and names & SIZES and not re.search(ONLY_ASKS, name) and not fields:
            print(f"{name} shows no size")
        moves = any("buf" in p[0] or p[0] == "origin_addr" for p in parameters) and any("MPI_Datatype" in p[1] for p in parameters)
        if moves and not re.search(r"[pP]ack|_local|Fetch_and|Compare_and", name) and not any(f.endswith("bytes") for f in fields):
            print(f"{name} shows no bytes")
    for gap in gaps(rules, functions, sites, begins, ends):
        print(gap)
    with_expressions = re.findall(r"struct nvgen_extras nvgen_traced_(\w+)__extras =", source)
    helpers = [open(path).read() for path in re.findall(r'#include "(.*_bytes.h)"', source)]
    write_programs(header, {name: functions[name] for name in with_expressions if name in functions},
                   re.findall(r"NVGEN_MAY_CALL\((\w+)\)", "".join(helpers)))


if __name__ == "__main__":
    main(*sys.argv[1:])
