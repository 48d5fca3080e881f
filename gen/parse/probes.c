#include "parse/probes.h"

#include "parse/body_probes.h"
#include "parse/bounds.h"
#include "parse/cancellation.h"
#include "parse/probe_types.h"

#include <stdlib.h>

/* So that `result = 0` or `n++`, which would change the program, is an error. */
static const char *read_only(const struct parameter *parameter)
{
    const char *declaration = parameter->real_declaration;
    if (strpbrk(declaration, "&("))
        return declaration;
    return format("%.*sconst %s", (int)(strlen(declaration) - strlen(parameter->name)), declaration,
                  parameter->name);
}

void write_probes(buffer *text, probes list, enum language language)
{
    if (list.count)
        append(text, "#include <nvgen_call.h>\n");
    appendf(text, "#line %d\n", FIRST_PROBE_LINE);
    each (at, list) {
        const struct probe *probe = *at;
        const struct signature *signature = &probe->function->signature;
        size_t number = (size_t)(at - list.items);
        strings namespaces = namespaces_of(probe->function);
        if (language != LANGUAGE_C)
            appendf(text, "namespace nvgen_probes%zu { ", number);
        each (name, namespaces)
            appendf(text, "using namespace %s; ", *name);
        appendf(text, "void %s%zu(long nvgen_i, ", PROBE_NAME, number);
        each (parameter, signature->parameters)
            appendf(text, "%s, ", read_only(parameter));
        if (probe->with_result)
            appendf(text, "__typeof__(%s) const %snvgen_result, ", signature->result_type,
                    language == LANGUAGE_C ? "" : "&");
        appendf(text, "__typeof__((void)0, (%s)) *nvgen_value);%s\n", probe->asked,
                language == LANGUAGE_C ? "" : " }");
    }
}

static enum CXChildVisitResult find_symbols(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct probe *probe = data;
    probe->calls |= cursor.kind == CXCursor_CallExpr;
    probe->may_cancel |= may_cancel(cursor);
    CXCursor named = clang_getCursorReferenced(cursor);
    bool is_function = named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_CXXMethod;
    if ((cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr) ||
        clang_getCursorLinkage(named) != CXLinkage_External ||
        !clang_Cursor_isNull(clang_getCursorDefinition(named)))
        return CXChildVisit_Recurse;
    if (is_function && !clang_Cursor_isFunctionInlined(named) &&
        !clang_CXXMethod_isVirtual(named) &&
        clang_Cursor_isNull(clang_getSpecializedCursorTemplate(named)))
        push(&probe->functions, take(clang_Cursor_getMangling(named)));
    if (named.kind == CXCursor_VarDecl && !clang_isConstQualifiedType(clang_getCursorType(named)))
        probe->variable = name_of(named);
    return CXChildVisit_Recurse;
}

static void read_probe(struct probe *probe, CXCursor declaration)
{
    CXCursor value =
        clang_Cursor_getArgument(declaration, clang_Cursor_getNumArguments(declaration) - 1);
    clang_visitChildren(declaration, find_symbols, probe);
    read_probe_type(probe, clang_getCursorType(value));
    read_bounds(probe, value);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const probes *list = data;
    if (!clang_isDeclaration(cursor.kind) ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    const char *name = name_of(cursor);
    if (cursor.kind == CXCursor_FunctionDecl && starts_with(name, PROBE_NAME))
        read_probe(list->items[strtoul(name + strlen(PROBE_NAME), NULL, 10) % list->count], cursor);
    return cursor.kind == CXCursor_Namespace ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static const char *hint_for(const struct probe *probe, const char *message)
{
    strings names = {0};
    each (parameter, probe->function->signature.parameters)
        push(&names, *parameter->source_name
                         ? parameter->source_name
                         : format("$%zu", names.count + 1 - probe->function->signature.has_this));
    if (!starts_with(message, "use of undeclared identifier"))
        return "";
    return names.count ? format("; its parameters are %s", join(names, ", "))
                       : "; it has no parameters";
}

void read_probes(struct parser *parser)
{
    probes list = parser->request->probes;
    each (probe, list)
        (*probe)->sort = VALUE_OTHER;
    if (parser->request->bodies)
        read_body_probes(parser, &list);
    else
        clang_visitChildren(clang_getTranslationUnitCursor(parser->clang), visit, &list);

    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(parser->clang);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        unsigned line;
        clang_getPresumedLocation(clang_getDiagnosticLocation(diagnostic), NULL, &line, NULL);
        struct probe *probe =
            line - FIRST_PROBE_LINE < list.count ? list.items[line - FIRST_PROBE_LINE] : NULL;
        if (!probe || probe->failed || clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        const char *message = take(clang_getDiagnosticSpelling(diagnostic));
        probe->failed = true;
        probe->failure = format("for '%s': %s%s", probe->function->qualified_name, message,
                                hint_for(probe, message));
        if (!probe->may_fail)
            push(&parser->unit->complaints, {ERROR, probe->place, probe->failure});
    }
}
