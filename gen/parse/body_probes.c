#include "parse/body_probes.h"

#include "base/edits.h"
#include "parse/bounds.h"
#include "parse/cancellation.h"
#include "parse/probe_types.h"

#include <stdlib.h>

struct probed_file {
    const struct source *source;
    edits edits;
};

/* A phase may stand in a lambda, where only code that is evaluated needs its variables captured. A
 * type's name alone is a declaration of nothing, which is no error. */
static const char *statement_for(const struct probe *probe)
{
    return probe->offset ? format(probe->may_be_type ? "%s;" : "(void)(%s);", probe->asked) : "";
}

static void add_probe(struct probed_file *file, struct map *named, const struct probe *probe,
                      size_t number)
{
    struct block block =
        probe->offset ? (struct block){probe->offset, 0} : probe->function->body->block;
    each (parameter, probe->function->signature.parameters)
        if (parameter->unnamed_at &&
            map_add(named, format("%u:%s", parameter->unnamed_at, file->source->real_path)))
            push(&file->edits, {parameter->unnamed_at, format(" %s", parameter->name), 0});
    push(&file->edits,
         {block.start,
          format("%s{ long nvgen_i;\n#line %zu\ntypedef __typeof__(%s) *" PROBE_NAME
                 "%zu; %s\n#line 1\n}",
                 block.end ? "{" : "", FIRST_PROBE_LINE + number,
                 probe->may_be_type ? probe->asked : format("(void)0, (%s)", probe->asked), number,
                 statement_for(probe)),
          0});
    if (block.end)
        push(&file->edits, {block.end, "}", 0});
}

void write_body_probes(unsaved_files *files, probes list)
{
    LIST(struct probed_file *) probed = {0};
    struct map by_path = {0}, named = {0};
    each (probe, list) {
        const struct source *source = (*probe)->function->body->source;
        void **slot = map_slot(&by_path, source->real_path);
        if (!*slot)
            push(&probed, *slot = NEW(struct probed_file));
        ((struct probed_file *)*slot)->source = source;
        add_probe(*slot, &named, *probe, (size_t)(probe - list.items));
    }
    each (file, probed) {
        buffer text = apply_edits((*file)->source->text, (*file)->edits);
        push(files, {(*file)->source->real_path, text.items, text.count});
    }
}

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_constant_or_copy(CXCursor named)
{
    CXType type = type_of(named);
    if (type.kind == CXType_LValueReference || type.kind == CXType_RValueReference)
        return false;
    return named.kind == CXCursor_ParmDecl || named.kind == CXCursor_EnumConstantDecl ||
           named.kind == CXCursor_NonTypeTemplateParameter || equal(name_of(named), "nvgen_i") ||
           (named.kind == CXCursor_VarDecl && clang_isConstQualifiedType(type));
}

static enum CXChildVisitResult find_reads(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct probe *probe = data;
    bool *reads = &probe->reads_memory;
    probe->calls |= cursor.kind == CXCursor_CallExpr;
    probe->may_cancel |= may_cancel(cursor);
    cursors parts = children_of(cursor);
    CXType operand = type_of(parts.count ? parts.items[0] : cursor);
    switch (cursor.kind) {
    case CXCursor_UnaryExpr: /* sizeof */
        return CXChildVisit_Continue;
    case CXCursor_DeclRefExpr:
        *reads |= !is_constant_or_copy(clang_getCursorReferenced(cursor));
        break;
    case CXCursor_MemberRefExpr:
        *reads |= !parts.count || operand.kind != CXType_Record;
        break;
    case CXCursor_UnaryOperator:
        *reads |= is_dependent(operand) ||
                  clang_equalTypes(clang_getPointeeType(operand), type_of(cursor));
        break;
    default:
        *reads |= cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_ArraySubscriptExpr;
    }
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const probes *list = data;
    const char *name = cursor.kind == CXCursor_TypedefDecl && parent.kind == CXCursor_DeclStmt
                           ? name_of(cursor)
                           : "";
    if (!starts_with(name, PROBE_NAME))
        return CXChildVisit_Recurse;
    struct probe *probe = list->items[strtoul(name + strlen(PROBE_NAME), NULL, 10) % list->count];
    read_probe_type(probe, clang_getTypedefDeclUnderlyingType(cursor));
    cursors parts = children_of(cursor);
    if (probe->may_be_type && !(parts.count && clang_isExpression(parts.items[0].kind)))
        probe->sort = VALUE_TYPE;
    read_bounds(probe, cursor);
    clang_visitChildren(cursor, find_reads, probe);
    return CXChildVisit_Continue;
}

void read_body_probes(struct parser *parser, probes *list)
{
    clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), visit, list);
}
