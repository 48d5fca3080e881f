#include "parse/parser.h"

const char *function_name(CXCursor cursor)
{
    return name_of(cursor);
}

void read_linkage(struct entity *entity, enum language language)
{
    struct function *function = entity->function;
    if (function->obstacle || function->symbols.count)
        return;
    const char *symbol = NULL;
    if (entity->is_template)
        function->obstacle = "template: use --mode overlay";
    else if (entity->is_inline)
        function->obstacle = "inline: use --mode overlay";
    else if (clang_getCursorLinkage(entity->last) != CXLinkage_External)
        function->obstacle = "static: it has no symbol; use --mode overlay";
    else if (starts_with(symbol = take(clang_Cursor_getMangling(entity->last)), "_Z") &&
             language != LANGUAGE_C)
        function->obstacle = "C++ linkage: only C functions can be wrapped";
    else
        push(&function->symbols, {symbol, ROLE_PLAIN});
    function->c_linkage = true;
}
