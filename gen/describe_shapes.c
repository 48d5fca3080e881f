/* describe_shapes CLANG_FLAGS...: a step of nvgen's build, which prints the shapes (base/shape.h)
 * of the structs that nvgen hashes or stores.
 *
 * A list of fields that is kept by hand goes stale when someone adds a field. So libclang reads the
 * headers, and this program follows every field of each root, and of all that those lead to. A
 * field of a stored struct whose meaning it cannot know, such as a `void *` or a union, fails the
 * build. */
#include <clang-c/Index.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each variable is a root, and its name is that of the shape. A const one is stored, and those come
 * first. */
static const char roots[] = "#include \"driver/facts.h\"\n"
                            "#include \"driver/rerun.h\"\n"
                            "#include \"driver/survey.h\"\n"
                            "#include \"driver/wrappers.h\"\n"
                            "#include \"parse/code.h\"\n"
                            "const struct facts shape_of_facts;\n"
                            "const struct overlay_record shape_of_overlay_record;\n"
                            "const struct wrappers_record shape_of_wrappers_record;\n"
                            "const struct watches shape_of_watches;\n"
                            "struct parse_request shape_of_parse_request;\n"
                            "struct probe shape_of_probe;\n"
                            "struct signature shape_of_signature;\n"
                            "struct request shape_of_request;\n"
                            "struct auto_request shape_of_auto_request;\n";

enum { MOST_TYPES = 4096, MOST_FIELDS = 256 };

/* The number of a type's shape is its position here. */
static CXType types[MOST_TYPES];
static CXCursor first_uses[MOST_TYPES];
static int type_count, described_count;

_Noreturn static void fail(CXCursor place, const char *message)
{
    CXString file;
    unsigned line;
    clang_getPresumedLocation(clang_getCursorLocation(place), &file, &line, NULL);
    fprintf(stderr, "%s:%u: error: %s\n", clang_getCString(file), line, message);
    exit(1);
}

static int number_of(CXType type, CXCursor use)
{
    type = clang_getCanonicalType(type);
    for (int i = 0; i < type_count; i++)
        if (clang_equalTypes(types[i], type))
            return i;
    if (type_count == MOST_TYPES)
        fail(use, "there are too many types; raise MOST_TYPES");
    types[type_count] = type;
    first_uses[type_count] = use;
    printf("static const struct shape shape%d;\n", type_count);
    return type_count++;
}

struct fields {
    CXCursor items[MOST_FIELDS];
    int count;
    bool has_bits;
};

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    struct fields *fields = data;
    if (fields->count == MOST_FIELDS)
        fail(field, "there are too many fields; raise MOST_FIELDS");
    fields->items[fields->count++] = field;
    fields->has_bits |= clang_Cursor_isBitField(field);
    return CXVisit_Continue;
}

static bool is_named(CXCursor cursor, const char *name)
{
    CXString spelling = clang_getCursorSpelling(cursor);
    bool result = strcmp(clang_getCString(spelling), name) == 0;
    clang_disposeString(spelling);
    return result;
}

static bool is_list(const struct fields *fields)
{
    return fields->count == 3 && is_named(fields->items[0], "items") &&
           is_named(fields->items[1], "count") && is_named(fields->items[2], "capacity");
}

static bool is_number(CXType type)
{
    return type.kind == CXType_Enum || (type.kind >= CXType_Bool && type.kind <= CXType_Double);
}

static bool is_text(CXType pointee)
{
    return (pointee.kind == CXType_Char_S || pointee.kind == CXType_Char_U) &&
           clang_isConstQualifiedType(pointee);
}

static void print_start(int number, const char *kind)
{
    printf("static const struct shape shape%d = {.kind = SHAPE_%s, .size = %lld", number, kind,
           clang_Type_getSizeOf(types[number]));
}

static void print_plain(int number, const char *kind)
{
    print_start(number, kind);
    puts("};");
}

static void print_holder(int number, const char *kind, CXType item)
{
    int inner = number_of(item, first_uses[number]);
    print_start(number, kind);
    printf(", .item = &shape%d};\n", inner);
}

static void print_struct(int number, const struct fields *fields)
{
    for (int i = 0; i < fields->count; i++)
        number_of(clang_getCursorType(fields->items[i]), fields->items[i]);
    print_start(number, "STRUCT");
    puts(", .fields = (const struct shape_field[]){");
    for (int i = 0; i < fields->count; i++)
        printf("    {%lld, &shape%d},\n", clang_Cursor_getOffsetOfField(fields->items[i]) / 8,
               number_of(clang_getCursorType(fields->items[i]), fields->items[i]));
    puts("    {0, 0}}};");
}

static void describe(int number, bool is_stored)
{
    CXType type = types[number], pointee = clang_getPointeeType(type);
    struct fields fields = {0};
    if (clang_getTypeDeclaration(type).kind == CXCursor_StructDecl)
        clang_Type_visitFields(type, add_field, &fields);
    if (is_number(type))
        print_plain(number, "NUMBER");
    else if (is_text(pointee))
        print_plain(number, "TEXT");
    else if (pointee.kind == CXType_Record && clang_Type_getSizeOf(pointee) > 0)
        print_holder(number, "POINTER", pointee);
    else if (type.kind == CXType_ConstantArray)
        print_holder(number, "ARRAY", clang_getArrayElementType(type));
    else if (is_list(&fields))
        print_holder(number, "LIST", clang_getPointeeType(clang_getCursorType(fields.items[0])));
    else if (fields.count && !fields.has_bits)
        print_struct(number, &fields);
    else if (!is_stored)
        print_plain(number, "OPAQUE");
    else
        fail(first_uses[number],
             "the cache of parses cannot store this field; use numbers, `const char *`, arrays, "
             "LIST, structs, and pointers to single structs");
}

static enum CXChildVisitResult describe_root(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent, (void)data;
    if (cursor.kind != CXCursor_VarDecl ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    CXType type = clang_getCursorType(cursor);
    int number = number_of(type, cursor);
    while (described_count < type_count)
        describe(described_count++, clang_isConstQualifiedType(type));
    CXString name = clang_getCursorSpelling(cursor), spelling = clang_getTypeSpelling(type);
    printf("const struct shape *const %s = &shape%d;\n", clang_getCString(name), number);
    printf("_Static_assert(sizeof(%s) == %lld, \"libclang and the compiler must agree\");\n",
           clang_getCString(spelling), clang_Type_getSizeOf(type));
    clang_disposeString(name);
    clang_disposeString(spelling);
    return CXChildVisit_Continue;
}

int main(int argc, char **argv)
{
    struct CXUnsavedFile file = {"roots.c", roots, strlen(roots)};
    CXIndex index = clang_createIndex(false, true);
    CXTranslationUnit unit = clang_parseTranslationUnit(
        index, file.Filename, (const char *const *)argv + 1, argc - 1, &file, 1, 0);
    if (!unit || clang_getNumDiagnostics(unit)) {
        fputs("describe_shapes: libclang cannot read nvgen's headers\n", stderr);
        return 1;
    }
    printf("#include \"base/shape.h\"\n%.*s\n", (int)(strrchr(roots, '"') + 1 - roots), roots);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), describe_root, NULL);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return fflush(stdout) != 0;
}
