#include "parse/linkage.h"

/* Enough for a class with 1 KiB of bases. */
enum { MOST_GUESSES = 128, WORD = 8, FIRST_CALL_OFFSET = 3 * WORD };

const char *function_name(CXCursor cursor)
{
    const char *name = name_of(cursor);
    enum CXCursorKind kind = function_kind(cursor);
    if (kind != CXCursor_Constructor && kind != CXCursor_Destructor &&
        kind != CXCursor_ConversionFunction)
        return name;
    if (kind ==
        CXCursor_ConversionFunction) /* as it is written, and not as its type is implemented */
        name =
            format("operator %s", take(clang_getTypeSpelling(clang_getCursorResultType(cursor))));
    buffer bare = {0};
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (!depth)
            push(&bare, *name);
        depth -= *name == '>' && depth;
    }
    return text_of(bare);
}

const struct reason *device_obstacle(CXCursor cursor)
{
    if (has_child(cursor, CXCursor_CUDAGlobalAttr, NULL))
        return because(REASON_KERNEL);
    if (has_child(cursor, CXCursor_AnnotateAttr, "cuda_device") &&
        !has_child(cursor, CXCursor_AnnotateAttr, "cuda_host"))
        return because(REASON_DEVICE_FUNCTION);
    return NULL;
}

/* In C, a call that is not inlined goes to a definition elsewhere, if there is one. */
static bool may_be_defined_elsewhere(const struct entity *entity)
{
    return entity->function->c_linkage && !entity->is_template &&
           clang_getCursorLinkage(entity->last) == CXLinkage_External;
}

static const struct reason *obstacle_of(const struct entity *entity)
{
    CXCursor cursor = entity->last;
    if (entity->function->is_deleted)
        return because(REASON_DELETED);
    if (device_obstacle(cursor))
        return device_obstacle(cursor);
    if (entity->is_template)
        return because(REASON_TEMPLATE);
    if (entity->is_inline && !may_be_defined_elsewhere(entity))
        return because(REASON_INLINE);
    if (clang_getCursorLinkage(cursor) != CXLinkage_External)
        return because(REASON_INTERNAL_LINKAGE);
    if (has_child(cursor, CXCursor_AnnotateAttr, "qt_signal"))
        return because(REASON_QT_SIGNAL);
    return NULL;
}

struct hierarchy {
    bool branches, has_virtual_base, virtual_base_branches;
    unsigned table_entries; /* at most this many virtual functions and bases */
};

static void survey(CXCursor class, struct hierarchy *hierarchy, bool in_virtual_base, int depth);

static void survey_type(CXType type, struct hierarchy *hierarchy, bool in_virtual_base, int depth)
{
    CXCursor class =
        clang_getCursorDefinition(clang_getTypeDeclaration(clang_getCanonicalType(type)));
    if (depth > 0 && clang_isDeclaration(class.kind))
        survey(class, hierarchy, in_virtual_base, depth - 1);
}

static void survey(CXCursor class, struct hierarchy *hierarchy, bool in_virtual_base, int depth)
{
    /* An instantiation shows no members, but its template does. That may derive from itself. */
    cursors members = children_of(class);
    if (!members.count)
        members = children_of(clang_getCursorDefinition(clang_getSpecializedCursorTemplate(class)));
    unsigned bases = 0;
    each (member, members) {
        hierarchy->table_entries +=
            clang_CXXMethod_isVirtual(*member) || clang_isVirtualBase(*member);
        if (member->kind != CXCursor_CXXBaseSpecifier)
            continue;
        hierarchy->branches |= ++bases > 1;
        hierarchy->virtual_base_branches |=
            in_virtual_base && bases > 1 && !clang_isVirtualBase(*member);
        hierarchy->has_virtual_base |= clang_isVirtualBase(*member);
        CXType base = clang_getCanonicalType(clang_getCursorType(*member));
        bool is_virtual = in_virtual_base || clang_isVirtualBase(*member);
        survey_type(base, hierarchy, is_virtual, depth);
        if (base.kind == CXType_Record)
            continue;
        /* It depends on the template's arguments, so any of them may be a base. */
        hierarchy->branches = true;
        for (int i = 0; i < clang_Type_getNumTemplateArguments(clang_getCursorType(class)); i++)
            survey_type(clang_Type_getTemplateArgumentAsType(clang_getCursorType(class), i),
                        hierarchy, is_virtual, depth);
    }
}

static struct hierarchy hierarchy_of(CXCursor class)
{
    enum { DEEPEST_HIERARCHY = 8 };
    struct hierarchy hierarchy = {0};
    survey(class, &hierarchy, false, DEEPEST_HIERARCHY);
    return hierarchy;
}

bool may_have_virtual_base(CXCursor class)
{
    return hierarchy_of(class).has_virtual_base;
}

static long long bytes_of_bases(CXCursor class)
{
    long long bytes = 0;
    cursors members = children_of(class);
    each (member, members)
        if (member->kind == CXCursor_CXXBaseSpecifier) {
            CXType base = clang_getCursorType(*member);
            long long alignment =
                clang_Type_getAlignOf(base) > WORD ? clang_Type_getAlignOf(base) : WORD;
            bytes = (bytes + alignment - 1) / alignment * alignment + clang_Type_getSizeOf(base);
        }
    return bytes;
}

static void guess_adjustors(struct function *function, const char *offset)
{
    for (size_t i = 1; i < 3; i++) /* the complete and the deleting destructor */
        push(&function->symbols,
             {format("_ZT%s%s", offset, function->symbols.items[i].name + strlen("_Z")),
              ROLE_DESTRUCTOR_ADJUSTOR, .guessed = true});
}

/* libclang names the adjustors of every virtual function but a destructor, and has no query for the
 * offsets that are in their names. So each that the class could have is guessed: a preloaded symbol
 * that nothing refers to does no harm. */
static void guess_destructor_adjustors(struct function *function, CXCursor class)
{
    struct hierarchy hierarchy = hierarchy_of(class);
    long long words = hierarchy.branches ? bytes_of_bases(class) / WORD : 0;
    long long entries = hierarchy.has_virtual_base ? hierarchy.table_entries : 0;
    function->guesses_fall_short =
        words > MOST_GUESSES || entries > MOST_GUESSES || hierarchy.virtual_base_branches;
    for (long long word = 1; word < words && word < MOST_GUESSES; word++)
        guess_adjustors(function, format("hn%lld_", word * WORD));
    for (long long entry = 0; entry < entries && entry < MOST_GUESSES; entry++)
        guess_adjustors(function, format("v0_n%lld_", FIRST_CALL_OFFSET + entry * WORD));
}

static void read_member_symbols(struct function *function, CXCursor cursor)
{
    bool is_structor = cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor;
    CXStringSet *names = clang_Cursor_getCXXManglings(cursor);
    for (unsigned i = 0; names && i < names->Count; i++)
        push(&function->symbols, {copy(clang_getCString(names->Strings[i])),
                                  is_structor ? ROLE_STRUCTOR
                                  : i         ? ROLE_ADJUSTOR
                                              : ROLE_PLAIN,
                                  false});
    if (names)
        clang_disposeStringSet(names);
    if (cursor.kind == CXCursor_Destructor && function->symbols.count == 3)
        guess_destructor_adjustors(function, clang_getCursorSemanticParent(cursor));
}

void read_linkage(struct entity *entity)
{
    struct function *function = entity->function;
    CXCursor cursor = entity->last;
    if (function->obstacle || function->symbols.count)
        return;
    function->is_deleted =
        clang_getCursorAvailability(cursor) == CXAvailability_NotAvailable ||
        (cursor.kind == CXCursor_FunctionTemplate && /* which libclang always calls available */
         prints_attribute(printed_head(cursor), "= delete"));
    enum CXCursorKind around = clang_getCursorLexicalParent(entity->first).kind;
    function->c_linkage = entity->is_inline && cursor.kind == CXCursor_FunctionDecl &&
                          (!strchr(take(clang_getCursorUSR(cursor)), '#') ||
                           (!function->scope &&
                            (around == CXCursor_LinkageSpec || around == CXCursor_UnexposedDecl)));
    function->obstacle = obstacle_of(entity);
    if (entity->is_inline && !function->obstacle)
        push(&function->symbols,
             {take(clang_Cursor_getMangling(cursor)), ROLE_PLAIN, .guessed = true});
    if (entity->is_template ||
        entity->is_inline) /* mangling a template's member crashes libclang */
        return;
    function->is_virtual = clang_CXXMethod_isVirtual(cursor);
    function->is_pure =
        clang_CXXMethod_isPureVirtual(entity->first) && cursor.kind != CXCursor_Destructor;
    if (function->is_virtual || cursor.kind == CXCursor_Constructor ||
        cursor.kind == CXCursor_Destructor)
        read_member_symbols(function, cursor);
    if (!function->symbols.count)
        push(&function->symbols, {take(clang_Cursor_getMangling(cursor)), ROLE_PLAIN, false});
    function->c_linkage =
        cursor.kind == CXCursor_FunctionDecl && !starts_with(function->symbols.items[0].name, "_Z");
}
