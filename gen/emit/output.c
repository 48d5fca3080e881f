#include "emit/output.h"

#include "base/files.h"
#include "emit/escape.h"
#include "emit/manifest.h"
#include "emit/overlay.h"
#include "emit/prefixes.h"
#include "emit/stage.h"
#include "emit/standalone.h"
#include "emit/template.h"
#include "emit/wrappers.h"
#include "host/compiler.h"
#include "host/home.h"
#include "host/process.h"

#include <errno.h>
#include <stdio.h>

struct output {
    const struct plan *plan;
    const struct output_request *request;
    const char *directory; /* absolute */
    const char *source, *compiled, *version_script;
    strings overlay_flags;
    bool disabled;
};

const char *shared_object_name(const char *library_name)
{
    return format("lib%s.nvgen.so", library_name);
}

static const char *file_name(const struct output *output, const char *suffix)
{
    return format("%s.%s", output->plan->name, suffix);
}

static strings compile_flags(const struct output *output, bool for_wrappers)
{
    strings flags = {0};
    push_all(&flags, output->overlay_flags);
    push(&flags, format("-I%s", home_path("include")));
    push_all(&flags, flags_from(absolute_path("."), output->request->flags, for_wrappers));
    if (output->request->standard)
        push(&flags, output->request->standard);
    return flags;
}

static strings shared_link_flags(const struct output *output)
{
    const char *runtime = output->request->runtime;
    strings flags = STRINGS("-shared", "-Xlinker", format("-soname=%s", output->compiled),
                            "-Wl,--as-needed,-z,lazy");
    if (output->plan->request->mode == MODE_PRELOAD)
        push(&flags, "-Wl,-z,nodelete");
    if (output->version_script)
        push_all(&flags, STRINGS("-Xlinker", format("--version-script=%s",
                                                    stage_path(output->version_script))));
    if (!output->disabled)
        push_all(&flags, STRINGS(path_from(runtime, RUNTIME_FILE), "-Xlinker", "-rpath", "-Xlinker",
                                 output->plan->request->mode == MODE_SHIP ? "$ORIGIN" : runtime));
    return flags;
}

/* gcc copies the source's path into its assembly without escaping it. */
static const char *compilable_source(const struct output *output)
{
    const char *path = stage_path(output->source);
    buffer source, renamed = {0};
    if (!strpbrk(path, "\"\\") || !read_file(path, &source))
        return path;
    const char *name = format("wrappers.%s", extension_of(path));
    appendf(&renamed, "#line 1 \"%s\"\n%s", name, text_of(source));
    stage_write(name, renamed);
    return stage_path(name);
}

static void compile(const struct output *output)
{
    bool cxx = output->plan->unit->language != LANGUAGE_C;
    const char *source = compilable_source(output);
    strings command = compiler_command(cxx);
    /* With no header there is only data and assembly, which leave nothing to optimize or step
     * through. */
    push_all(&command, output->plan->unit->library_name ? STRINGS("-pipe") : STRINGS("-O2", "-g"));
    push_all(&command, compile_flags(output, true));
    /* An expression may call a library that is not always loaded, so that call binds late. */
    push_all(&command,
             STRINGS("-fPIC", plan_has_expressions(output->plan) ? "-fplt" : "-fno-plt", "-fno-lto",
                     "-fasynchronous-unwind-tables", source, "-o", stage_path(output->compiled)));
    push_all(&command, debug_path_flags(command, stage_path("."), output->directory));
    push_all(&command,
             output->plan->request->mode == MODE_LINK ? STRINGS("-c") : shared_link_flags(output));

    int status = run_tool(command, NULL);
    if (status && errno)
        error("cannot run the compiler '%s': %s; name another in %s", command.items[0],
              strerror(errno), cxx ? "CXX" : "CC");
    else if (status || !is_file(stage_path(output->compiled)))
        error("the compiler '%s' failed on the wrappers, and no file was changed; 'nvgen gen' "
              "writes their source to look at",
              command.items[0]);
    if (!equal(source, stage_path(output->source)))
        remove(source);
}

static void add_runtime(const struct output *output)
{
    const char *path = path_from(output->request->runtime, RUNTIME_FILE);
    buffer runtime;
    if (!read_file(path, &runtime))
        error("cannot read '%s': %s", path, strerror(errno));
    else
        stage_write(RUNTIME_FILE, runtime);
}

/* $(cat file) cannot carry a space. The path as the user gave it may have none. */
static const char *response_path(const struct output *output, const char *name)
{
    const char *absolute = path_from(output->directory, name);
    const char *given = path_from(output->request->directory, name);
    return !is_plain_argument(absolute) && is_plain_argument(given) ? given : absolute;
}

static void write_flags(const struct output *output)
{
    const struct plan *plan = output->plan;
    const char *response = file_name(output, "nvgen.rsp");
    json_t *values = json_object();
    strings others = {0};
    const char *first = NULL;
    each (site, plan->sites)
        each (entry, site->entries)
            if (!site->reason && !first)
                first = entry->symbol.name;
            else if (!site->reason)
                push(&others, entry->symbol.name);
    /* The file must start with a word for the linker, even if rules have skipped everything. */
    put_bytes(values, "first_symbol", first ? first : "nvgen_nothing");
    put_byte_list(values, "other_symbols", others);
    put_flag(values, mode_names[plan->request->mode], true);
    put_byte_list(values, "flags",
                  compile_flags(output, !output->request->compile && output->compiled));
    put_bytes(values, "response", format("@%s", response_path(output, response)));
    put_flag(values, "static", contains(output->request->flags, "-static-pie"));
    put_bytes(values, "directory", output->directory);
    put_bytes(values, "shared_object", shared_object_name(plan->name));
    put_bytes(values, "runtime", output->disabled ? NULL : output->request->runtime);
    put_bytes(values, "runtime_directory", output->request->runtime);
    if (output->request->compile && output->compiled)
        put_bytes(values, "compiled", path_from(output->directory, output->compiled));
    stage_write(file_name(output, "cflags"), fill_template("cflags", values));
    stage_write(file_name(output, "ldflags"), fill_template("ldflags", values));
    stage_write(response, fill_template("response", values));
}

static void write_depfile(const struct output *output)
{
    strings inputs = {0};
    struct map seen = {0};
    const char *unnamed = NULL;
    each (input, output->request->inputs) {
        /* Ninja and CMake drop ".." from a path without regard to links. */
        const char *path = strstr(*input, "/../") && real_path(*input) ? real_path(*input) : *input;
        if (!map_add(&seen, absolute_path(path)))
            continue;
        if (!strpbrk(path, "\n\r;=|\\%"))
            push(&inputs, path);
        else if (!unnamed)
            unnamed = path;
    }
    if (unnamed)
        warning_at((struct place){.file = unnamed},
                   "a build will not notice changes here: a depfile cannot name a path with any of "
                   "; = | \\ %% or a line break; rename it, or reach it through a link");
    json_t *values = json_object();
    const char *target = output->request->depfile_target;
    put_bytes(values, "target",
              target ? target : path_from(output->request->directory, output->source));
    put_byte_list(values, "inputs", inputs);
    stage_write(file_name(output, "nvgen.d"), fill_template("depfile", values));
}

static bool is_disabled(strings flags)
{
    each (flag, flags) {
        const char *name = copy_bytes(*flag, strcspn(*flag, "="));
        if (equal(name, "-DNVGEN_DISABLE") || equal(name, "-DNVTX_DISABLE"))
            return true;
    }
    return false;
}

void stage_output(const struct plan *plan, struct output_request *request)
{
    enum mode mode = plan->request->mode;
    struct output output = {.plan = plan,
                            .request = request,
                            .directory = absolute_path(request->directory),
                            .disabled = is_disabled(request->flags)};
    stage_write(file_name(&output, "nvgen.json"), emit_manifest(plan));
    if (mode == MODE_OVERLAY) {
        output.source = file_name(&output, "nvgen.json");
        if (plan->request->standalone) {
            stage_standalone(plan, request);
        } else {
            output.overlay_flags = stage_overlay(plan, request, NULL);
            write_flags(&output);
        }
        write_depfile(&output);
        return;
    }
    output.source =
        file_name(&output, plan->unit->language == LANGUAGE_C ? "nvgen.c" : "nvgen.cpp");
    output.compiled =
        mode == MODE_LINK ? file_name(&output, "nvgen.o") : shared_object_name(plan->name);

    stage_write(output.source, emit_wrappers(plan, request->includes));
    buffer versions = emit_version_script(plan);
    if (versions.count)
        stage_write(output.version_script = file_name(&output, "nvgen.map"), versions);
    write_flags(&output);
    write_depfile(&output);
    if (request->compile && !stage_has_failed())
        compile(&output);
    if (request->compile && mode == MODE_SHIP && !output.disabled)
        add_runtime(&output);
}
