/* NVTX includes the C library, and that must come after a file's feature macros, whatever they are
 * called and whichever of its includes sets them. So the support header has two parts. The first
 * is included before all else, declares the guards, and includes nothing. The second comes at the
 * end of the outermost file. There the file's own macros could upset NVTX's headers, so a file that
 * defines any also offers it a place before those: after its leading includes. */
#include "emit/support.h"

#include "base/files.h"
#include "emit/template.h"

#include <inttypes.h>

/* The names with no prefix that NVTX's headers give their members, parameters and variables. Any
 * header may have a macro of such a name, as with `#define local static`, so the second part sets
 * those aside while it is read. A test compares the list with the NVTX that is installed. */
static const char plain_names[] =
    "GetModuleFunctionTable align arrayOrUnionDetail ascii attr attribs bytes callback_module "
    "category color colorType command_queue compatId context count dValue data description device "
    "domain dst entries entryPointStatus etblCallbacks etblVersionInfo event eventAttrib "
    "eventBatch eventSchemaId events evnt exportFunctionId exportTable exportTableId extInfo "
    "extension fValue fieldMask flags flexData flexDataOffset flexDataSize fnSlots forceAllToNoops "
    "functionSlots functionTable_CORE functionTable_CORE2 functionTable_CUDA functionTable_CUDART "
    "functionTable_OPENCL functionTable_SYNC getExportFunction handle i iValue id identifier "
    "identifierType identifier_t initFuncName initState init_fnptr injectionFnPtr "
    "injectionLibraryHandle injectionLibraryPath injectionLibraryPathBuf isFlag isInitFnSet "
    "llValue local memobj message messageType moduleId moduleInfo moduleState module_info name "
    "next npos numEntries numPayloads offset old out_init_fnptr out_size out_table pSlot pValue "
    "packAlign parentScope path payload payloadData payloadStaticSize payloadType payload_t "
    "program registered reserved reserved0 resource result s sampler schemaId scope scopeId "
    "segment segmentId segments segmentsCount semanticId semantics size sizeOfEnum slope slot "
    "slotCount src stateReturnValue stream string structSize struct_size syncPoints table threadId "
    "timeAttr timeDomainId timeDomainId1 timeDomainId2 timeDomainIdDst timeDomainIdSrc timerFlags "
    "timerResolution timerStart timestamp1 timestamp2 timestampDst timestampProviderFn "
    "timestampSrc timestampTypeId type uiValue ullValue unicode value version visibility weak";

/* Gives the length of the string or character literal that starts here. A quote inside a comment
 * may have no closing one. */
static size_t quoted_length(const char *at)
{
    if (*at == '\'')
        return at[1] == '"' ? 2 : starts_with(at, "'\\\"") ? 3 : 1;
    size_t length = 1;
    while (at[length] && at[length] != '"' && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == '"');
}

const char *with_own_names(const char *library, const char *code)
{
    buffer out = {0};
    const char *own = format("%s_", library);
    for (size_t length; *code; code += length) {
        length = is_name_byte(*code)    ? name_length(code)
                 : strchr("\"'", *code) ? quoted_length(code)
                                        : 1;
        if ((starts_with(code, "nvgen_") || starts_with(code, "NVGEN_")) && !starts_with(code, own))
            append(&out, own);
        append_bytes(&out, code, length);
    }
    return text_of(out);
}

const char *support_name(const char *library)
{
    return format("%s.nvgen.h", library);
}

static const char *filled(const char *library, const char *template, json_t *values)
{
    put_bytes(values, "name", library);
    put_bytes(values, "header", support_name(library));
    return with_own_names(library, text_of(fill_template(template, values)));
}

/* Past the end of a line, and of the comments and continuations that start on it. */
static const char *next_line(const char *at)
{
    for (; *at && *at != '\n'; at++)
        if (starts_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 1;
        else if (starts_with(at, "//"))
            at += strcspn(at, "\n") - 1;
    return at + (*at != '\0');
}

static bool is_directive(const char *line, const char *start)
{
    line += strspn(line, " \t");
    return *line == '#' && starts_with(line + 1 + strspn(line + 1, " \t"), start);
}

buffer support_header(const char *library)
{
    json_t *values = json_object();
    put_byte_list(values, "bits", split("1 2 4 8 16 32 64 128", " "));
    put_byte_list(values, "symbols",
                  split("refused begin end text enter guard_open entry table sites busy add_entry "
                        "push pop",
                        " "));
    put_byte_list(values, "plain_names", split(plain_names, " "));
    put_bytes(values, "edition", "");
    const char *text = filled(library, "standalone/support", values);
    put_bytes(values, "edition", format("%08" PRIx32, (uint32_t)hash_bytes(text, strlen(text))));

    /* The runtime's headers are in it whole, so they need not include each other. */
    buffer out = {0};
    for (text = filled(library, "standalone/support", values); *text; text = next_line(text))
        if (!is_directive(text, "include \""))
            append_bytes(&out, text, (size_t)(next_line(text) - text));
    return out;
}

const char *support_closing(const char *library)
{
    return filled(library, "standalone/closing", json_object());
}

static int nesting_change(const char *line)
{
    return is_directive(line, "if") - is_directive(line, "endif");
}

/* Where the #if branch that a line is in ends, or the file if it is in none. Null if anything
 * follows that branch. */
static const char *end_of_branch(const char *line)
{
    for (int depth = 0; *line; line = next_line(line)) {
        depth += nesting_change(line);
        if (depth < 0 || (!depth && is_directive(line, "el")))
            return depth < 0 && !*skip_comments(next_line(line)) ? line : NULL;
    }
    return line;
}

static bool is_blank(const char *line)
{
    return line[strspn(line, " \t\r")] == '\n';
}

static bool is_code(const char *line)
{
    return !is_directive(line, "") && skip_comments(line) < next_line(line);
}

static bool is_continued(const char *line)
{
    return memchr(line, '\\', (size_t)(next_line(line) - line));
}

/* A blank line before all code and includes can take an #include, and then no line moves. */
static const char *free_line(const char *line)
{
    for (; *line && !is_blank(line); line = next_line(line))
        if (is_directive(line, "include") || is_continued(line) || is_code(line))
            return NULL;
    return *line && end_of_branch(line) ? line : NULL;
}

/* The line after the includes that lead a file, and after the #if branches around the last of them
 * that end before any code. Null if there are none, or the file numbers its own lines. */
static const char *after_includes(const char *line)
{
    const char *after = NULL;
    for (bool continues = false; *line && (continues || !is_code(line)); line = next_line(line)) {
        if (is_directive(line, "line"))
            return NULL;
        continues = is_continued(line);
        if (!continues &&
            (is_directive(line, "include") || (after == line && is_directive(line, "endif"))))
            after = next_line(line);
    }
    return after;
}

static bool defines_macros(const char *line)
{
    for (; *line; line = next_line(line))
        if (is_directive(line, "define") || is_directive(line, "pragma GCC poison"))
            return true;
    return false;
}

/* `first` is the line from which the guards are declared. */
static void offer_place(edits *changes, const char *library, buffer text, const char *first)
{
    const char *line = after_includes(first), *start = text_of(text);
    /* A #line in a branch that is skipped would not make up for the lines that were added. */
    if (!line || !defines_macros(line) || !(is_blank(line) || end_of_branch(line)))
        return;
    unsigned number = 1;
    for (const char *at = start; at < line; at++)
        number += *at == '\n';
    push(changes, {(unsigned)(line - start),
                   format("#include \"%s\"%s", support_name(library),
                          is_blank(line) ? "" : format("\n#line %u\n", number)),
                   0});
}

buffer with_later_support(const char *library, buffer text)
{
    edits changes = {0};
    offer_place(&changes, library, text, without_byte_order_mark(text_of(text)));
    push(&changes, {(unsigned)text.count, support_closing(library), 0});
    return apply_edits(text, changes);
}

buffer with_support(const char *library, buffer text, const struct guarded_file *file)
{
    json_t *values = json_object();
    put_flag(values, "setjmp", file && file->calls_setjmp);
    put_flag(values, "constexpr", file && file->has_constexpr);
    const char *all = text_of(text), *start = without_byte_order_mark(all);
    const char *line = file && file->calls_setjmp ? NULL : free_line(start);
    edits changes = {0};
    push(&changes, {(unsigned)((line ? line : start) - all),
                    line ? format("#include \"%s\"", support_name(library))
                         : filled(library, "standalone/prologue", values),
                    0});
    offer_place(&changes, library, text, line ? line : start);
    push(&changes, {line ? (unsigned)(end_of_branch(line) - all) : (unsigned)text.count,
                    filled(library, "standalone/epilogue", values), 0});
    return apply_edits(text, changes);
}
