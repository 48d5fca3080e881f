#include "driver/flags.h"

#include "base/files.h"
#include "emit/template.h"
#include "host/compiler.h"
#include "host/database.h"
#include "host/home.h"
#include "host/nvcc.h"

#include <pthread.h>

/* The first that reads all the C++ headers of CUDA 13, and the first with --gcc-install-dir. */
enum { CLANG_FOR_CUDA = 22, CLANG_WITH_INSTALL_DIRECTORY = 16 };

const char *old_clang_advice(void)
{
    unsigned version = load_parser()->clang_version();
    return version >= CLANG_FOR_CUDA
               ? NULL
               : format("libclang %u is too old for these CUDA headers; build nvgen with libclang "
                        "%d or later ('make setup all')",
                        version, CLANG_FOR_CUDA);
}

static bool is_standard(const char *flag)
{
    return starts_with(flag, "-std=");
}

strings flags_for(enum language language, strings flags)
{
    strings kept = {0};
    each (flag, flags)
        if (!is_standard(*flag) || (language == LANGUAGE_C) == !strstr(*flag, "++"))
            push(&kept, *flag);
    return kept;
}

const char *standard_in(strings flags)
{
    const char *last = NULL;
    each (flag, flags)
        if (is_standard(*flag))
            last = *flag;
    return last;
}

/* With only CC set, as for another architecture, the system's c++ would be the wrong one to ask. */
static strings compiler_for(enum language language)
{
    return compiler_command(language != LANGUAGE_C && (variable("CXX") || !variable("CC")));
}

/* The target, the system's headers and the C++ library are the real compiler's. */
static strings toolchain_flags(struct parse_request *request)
{
    strings compiler = compiler_for(request->language), flags = {0};
    bool is_named = variable("CC") || variable("CXX");
    const char *target = is_named ? ask_compiler(compiler, STRINGS("-dumpmachine")) : "";
    if (strstr(target, "-linux"))
        push(&flags, format("--target=%s", target));
    push_all(&flags, header_flags(compiler, absolute_path(".")));

    const char *headers = ask_compiler(compiler, STRINGS("-print-file-name=include"));
    if (*headers != '/' || !strstr(headers, "/gcc") || strpbrk(headers, "\"\n"))
        return flags;
    request->gcc_headers = headers;
    const char *home = directory_of(headers);
    const char *sysroot =
        starts_with(home, "/usr/lib/") ? "" : ask_compiler(compiler, STRINGS("-print-sysroot"));
    if (*sysroot == '/')
        push(&flags, format("--sysroot=%s", sysroot));
    if (request->language != LANGUAGE_C && is_file(path_from(home, "crtbegin.o")) &&
        *ask_compiler(compiler, STRINGS("-print-prog-name=cc1plus")) == '/' &&
        load_parser()->clang_version() >= CLANG_WITH_INSTALL_DIRECTORY)
        push(&flags, format("--gcc-install-dir=%s", home));
    return flags;
}

/* What clang makes of the flags alone. Most sources have the same, so it is asked once. */
static const struct unit *try_flags(enum language language, strings base, strings more)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map answers;
    struct parse_request request = {.language = language, .flags = concatenated(base, more)};
    pthread_mutex_lock(&lock);
    void **slot = map_slot(&answers, format("%d %s", language, join(request.flags, "\x1F")));
    const struct unit *unit = *slot = *slot ? *slot : load_parser()->parse(&request);
    pthread_mutex_unlock(&lock);
    return unit;
}

static bool is_sound(const struct unit *unit)
{
    return unit->target && !unit->errors;
}

/* The macros that a flag adds in the real compiler, less the language's features, which clang
 * would still lack. False if that compiler refuses the flag. */
static bool add_macros_of(strings *flags, enum language language, const char *flag)
{
    strings question =
        STRINGS("-dM", "-E", "-x", language == LANGUAGE_C ? "c" : "c++", "/dev/null");
    strings before = split_lines(ask_compiler(compiler_for(language), question));
    push(&question, flag);
    strings after = split_lines(ask_compiler(compiler_for(language), question));
    each (line, after) {
        if (contains(before, *line) || is_standard(flag) || !starts_with(*line, "#define ") ||
            starts_with(*line, "#define __cpp_"))
            continue;
        const char *name = *line + strlen("#define "), *end = name + strcspn(name, " ");
        push(flags, format("-D%.*s=%s", (int)(end - name), name, end + (*end != '\0')));
    }
    return after.count;
}

/* A standard had another name while it was a draft, and the one before it is the next best. */
static const char *older_standard(const char *flag)
{
    static const char *const steps[][2] = {
        {"++26", "++2c"}, {"++2c", "++2b"},   {"++23", "++2b"},   {"c23", "c2x"},
        {"c2y", "c2x"},   {"gnu23", "gnu2x"}, {"gnu2y", "gnu2x"}, {"iso9899:2024", "c2x"}};
    for (size_t i = 0; i < COUNT(steps); i++)
        if (ends_with(flag, steps[i][0]))
            return format("%.*s%s", (int)(strlen(flag) - strlen(steps[i][0])), flag, steps[i][1]);
    return NULL;
}

/* A flag that only gcc knows gives way to its macros. One that no compiler knows stays, if clang
 * would make an error of it. */
static void add_substitute(strings *flags, enum language language, strings base, const char *flag)
{
    const struct unit *unit = try_flags(language, base, STRINGS(flag));
    if (!is_sound(unit) && is_standard(flag) && older_standard(flag))
        add_substitute(flags, language, base, older_standard(flag));
    else if (is_sound(unit) || is_standard(flag) ||
             !(add_macros_of(flags, language, flag) || unit->target))
        push(flags, flag);
}

static bool may_be_refused(const char *const *flag, strings flags)
{
    return **flag == '-' && (*flag)[1] && (strchr("fgmOx", (*flag)[1]) || is_standard(*flag)) &&
           !equal(*flag, "-mllvm") &&
           (flag == flags.items || !(starts_with(flag[-1], "-X") || equal(flag[-1], "-mllvm")));
}

static strings accepted_flags(enum language language, strings flags)
{
    strings base = {0}, doubtful = {0}, accepted = {0};
    each (flag, flags)
        if (starts_with(*flag, "--target="))
            push(&base, *flag);
        else if (may_be_refused(flag, flags))
            push(&doubtful, *flag);
    if (!doubtful.count || is_sound(try_flags(language, base, doubtful)))
        return flags;
    each (flag, flags)
        if (may_be_refused(flag, flags))
            add_substitute(&accepted, language, base, *flag);
        else
            push(&accepted, *flag);
    return accepted;
}

static void add_toolkit(struct parse_request *request, strings for_nvcc)
{
    const char *cuda = cuda_directory("include");
    if (cuda) /* from CUDA 13 on, Thrust is in cccl */
        push_all(&request->flags,
                 STRINGS("-idirafter", cuda, "-idirafter", path_from(cuda, "cccl")));
    if (request->language != LANGUAGE_CUDA)
        return;
    push_all(&request->flags, nvcc_flags(for_nvcc));
    request->prelude = text_of(fill_template("prelude/cuda", NULL));
    request->crash_cause = old_clang_advice();
}

struct unit *parse_like_compiler(struct parse_request request)
{
    strings given = flags_for(request.language, request.flags), for_nvcc = {0};
    strings flags = toolchain_flags(&request);
    /* With OpenMP on, libclang would hide all that is inside its constructs. */
    each (flag, given)
        if (!request.bodies || !starts_with(*flag, "-fopenmp"))
            push(is_nvcc_flag(*flag) ? &for_nvcc : &flags, *flag);
        else if (equal(*flag, "-fopenmp") || starts_with(*flag, "-fopenmp="))
            add_macros_of(&flags, request.language, "-fopenmp");
    request.flags = accepted_flags(request.language, flags);
    push_all(&request.flags, STRINGS("-idirafter", home_path("include")));
    if (request.language == LANGUAGE_C)
        request.prelude = text_of(fill_template("prelude/c", NULL));
    add_toolkit(&request, for_nvcc);

    struct unit *unit = parse_or_recall(&request);
    unit->flags = given;
    if (!unit->target && !unit->lacks_input && !request.probes.count) {
        unit->errors++;
        push(&unit->complaints,
             {ERROR, NOWHERE,
              format("clang refuses these flags for %s: %s",
                     request.language == LANGUAGE_C ? "C" : "C++", join(given, " "))});
    }
    return unit;
}
