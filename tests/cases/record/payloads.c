/* payloads CASE: the forms of NVTX's payload extension. Each mark is named for what it carries. */
#include <fenv.h>
#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <nvtx3/nvToolsExtSemanticsTime.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uchar.h>
#include <unistd.h>

#define T(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define F(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define S(name) NVTX_PAYLOAD_SCHEMA_TYPE_##name
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LIST(type, ...) (type[]){__VA_ARGS__}, COUNT(((type[]){__VA_ARGS__}))
#define ENTRIES(...) LIST(nvtxPayloadSchemaEntry_t, __VA_ARGS__)
#define PARTS(...) LIST(nvtxPayloadData_t, __VA_ARGS__)
#define SCHEMA(...) add((nvtxPayloadSchemaAttr_t){.type = S(DYNAMIC)}, ENTRIES(__VA_ARGS__))
#define SIZED(kind, size, ...)                                                                     \
    add((nvtxPayloadSchemaAttr_t){.type = S(kind), .payloadStaticSize = (size)},                   \
        ENTRIES(__VA_ARGS__))
#define PART(schema, value)                                                                        \
    {                                                                                              \
        schema, sizeof(value), &(value)                                                            \
    }
#define MARK(label, value, ...) mark(label, PARTS(PART(SCHEMA(__VA_ARGS__), value)))

enum { FIRST_ID = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START, ALL_FIELDS = 0x1FE, PAGE = 64 * 1024 };

static nvtxDomainHandle_t domain;

static uint64_t add(nvtxPayloadSchemaAttr_t schema, const nvtxPayloadSchemaEntry_t *entries,
                    size_t count)
{
    schema.fieldMask = ALL_FIELDS, schema.entries = entries, schema.numEntries = count;
    return nvtxPayloadSchemaRegister(domain, &schema);
}

static uint64_t add_enum(uint64_t id, size_t size, const nvtxPayloadEnum_t *entries, size_t count)
{
    return nvtxPayloadEnumRegister(
        domain, &(nvtxPayloadEnumAttr_t){ALL_FIELDS, NULL, entries, count, size, id});
}

static void mark(const char *label, const nvtxPayloadData_t *parts, size_t count)
{
    nvtxDomainMarkEx(domain, &(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                      .message.ascii = label,
                                                      .payloadType = NVTX_PAYLOAD_TYPE_EXT,
                                                      .reserved0 = (int32_t)count,
                                                      .payload.ullValue = (uintptr_t)parts});
}

/* Memory whose next byte cannot be read. */
static char *end_of_page(void)
{
    char *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + PAGE, PAGE, PROT_NONE);
    return page + PAGE;
}

/* The byte after each shows whether its size and alignment were right. */
#define TYPE(name, c_type, value)                                                                  \
    do {                                                                                           \
        struct {                                                                                   \
            char before;                                                                           \
            c_type v;                                                                              \
            char after;                                                                            \
        } data = {1, value, 2};                                                                    \
        MARK(#name, data, {F(HIDE), T(INT8)}, {0, T(name), "v"}, {0, T(INT8), "after"});           \
    } while (0)

static void types(void)
{
    TYPE(CHAR, char, 7);
    TYPE(UCHAR, unsigned char, 255);
    TYPE(SHORT, short, -7);
    TYPE(USHORT, unsigned short, 65535);
    TYPE(INT, int, -7);
    TYPE(UINT, unsigned, -1U);
    TYPE(LONG, long, -7);
    TYPE(ULONG, unsigned long, 1UL << 40);
    TYPE(LONGLONG, long long, -7);
    TYPE(ULONGLONG, unsigned long long, 1UL << 40);
    TYPE(INT8, int8_t, -7);
    TYPE(UINT8, uint8_t, 255);
    TYPE(INT16, int16_t, -7);
    TYPE(UINT16, uint16_t, 65535);
    TYPE(INT32, int32_t, -7);
    TYPE(UINT32, uint32_t, -1U);
    TYPE(INT64, int64_t, -7);
    TYPE(UINT64, uint64_t, 1UL << 40);
    TYPE(FLOAT, float, 1.5);
    TYPE(DOUBLE, double, 1.5);
    TYPE(LONGDOUBLE, long double, 1.5);
    TYPE(SIZE, size_t, 7);
    TYPE(ADDRESS, void *, (void *)16);
    TYPE(WCHAR, wchar_t, 7);
    TYPE(CHAR8, char, 7);
    TYPE(CHAR16, char16_t, 7);
    TYPE(CHAR32, char32_t, 7);
    TYPE(BYTE, unsigned char, 255);
    TYPE(INT128, __int128, 7);
    TYPE(UINT128, __int128, 7);
    TYPE(FLOAT16, uint16_t, 0x3E00);
    TYPE(FLOAT32, float, 1.5);
    TYPE(FLOAT64, double, 1.5);
    TYPE(FLOAT128, __int128, 7);
    TYPE(BF16, uint16_t, 0x3FC0);
    TYPE(TF32, float, 1.5);
    TYPE(CATEGORY, uint32_t, 7);
    TYPE(COLOR_ARGB, uint32_t, 7);
    TYPE(SCOPE_ID, uint64_t, 7);
    TYPE(PID_UINT32, uint32_t, 7);
    TYPE(PID_UINT64, uint64_t, 7);
    TYPE(TID_UINT32, uint32_t, 7);
    TYPE(TID_UINT64, uint64_t, 7);
    TYPE(CSTRING, const char *, "é😀");
    TYPE(CSTRING_UTF8, const char *, "é😀");
    TYPE(CSTRING_UTF16, const char16_t *, u"é😀");
    TYPE(CSTRING_UTF32, const char32_t *, U"é😀");
    TYPE(NVTX_REGISTERED_STRING_HANDLE, nvtxStringHandle_t,
         nvtxDomainRegisterStringA(domain, "é😀"));
}

static void arrays(void)
{
    uint16_t halves[] = {0x8000, 0x0200, 0x7BFF, 0xFC00};
    MARK("halves", halves, {F(ARRAY_FIXED_SIZE), T(FLOAT16), "h", 0, 4});
    int16_t ended[] = {256, 2, 0, 9};
    MARK("terminated", ended, {F(ARRAY_ZERO_TERMINATED), T(INT16), "v"}, {0, T(INT16)});
    uint8_t grid[] = {9, 2, 1, 5, 6, 0xAB, 0x01, 7};
    MARK("dimensions", grid, {F(HIDE), T(UINT8)},
         {F(ARRAY_FIXED_SIZE) | F(HIDE), T(UINT8), 0, 0, 2},
         {F(ARRAY_LENGTH_INDEX), T(UINT8), "v", 0, 1},
         {F(ARRAY_LENGTH_INDEX), T(BYTE), "raw", 0, 1}, {0, T(UINT8), "after"});
    mark("length elsewhere",
         PARTS(PART(SCHEMA({F(ARRAY_LENGTH_PAYLOAD_INDEX), T(UINT8), "v", 0, 1}), grid),
               PART(T(UINT8), grid[1])));
    MARK("texts",
         "\3abcde"
         "f\0"
         "g\0hi\0\0"
         "j",
         {0, T(UINT8), "n"}, {F(ARRAY_LENGTH_INDEX), T(CSTRING), "counted"},
         {0, T(CSTRING), "fixed", 0, 2}, {F(ARRAY_ZERO_TERMINATED), T(CSTRING), "ended"},
         {F(ARRAY_ZERO_TERMINATED), T(CSTRING), "list", 0, 2}, {0, T(CSTRING), "last", 0, 1});

    int inside[] = {1, 2}, copied = 3;
    struct pointers {
        const void *inside, *copied, *device, *null;
        int count;
    } pointers = {inside, &copied, (void *)16, NULL, 2};
    uint64_t pointing = SCHEMA({F(POINTER) | F(ARRAY_LENGTH_INDEX), T(INT), "inside", 0, 4},
                               {F(POINTER) | F(DEEP_COPY), T(INT), "copied"},
                               {F(POINTER), T(INT), "device"}, {0, T(CSTRING), "null"},
                               {F(HIDE), T(INT), 0, 0, 0, offsetof(struct pointers, count)});
    mark("pointers",
         PARTS(PART(pointing, pointers), PART(NVTX_TYPE_PAYLOAD_SCHEMA_REFERENCED, inside)));
    mark("predefined", PARTS({T(CSTRING), SIZE_MAX, "text"}, PART(T(INT), inside),
                             {NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 2, "AB"}));
}

static void nested(void)
{
    struct point {
        double x;
        char tag;
    };
    struct {
        char first;
        struct point corners[2];
        char last;
    } box = {1, {{2, 3}, {4, 5}}, 6};
    uint64_t point = SCHEMA({0, T(DOUBLE), "x"}, {0, T(INT8), "tag"});
    MARK("nested", box, {0, T(INT8), "first"}, {F(ARRAY_FIXED_SIZE), point, "corners", 0, 2},
         {0, T(INT8), "last"});
    struct __attribute__((packed)) {
        char a;
        int b;
    } packed = {1, 2};
    mark("packed", PARTS(PART(add((nvtxPayloadSchemaAttr_t){.type = S(STATIC), .packAlign = 1},
                                  ENTRIES({0, T(INT8), "a"}, {0, T(INT), "b"}, {0})),
                              packed)));
    struct {
        char first, which;
        union {
            double real;
            int whole;
        } u;
        char last;
    } chosen = {0, 1, {.whole = 7}, 8};
    uint64_t either = SIZED(UNION, sizeof chosen.u, {0, T(DOUBLE), "real"}, {0, T(INT), "whole"});
    MARK("union", chosen, {F(HIDE), T(INT8)}, {F(HIDE), T(INT8)}, {0, either, "u", 0, 1},
         {0, T(INT8), "last"});
    int16_t modes[] = {-1, 3, 8};
    uint64_t mode = add_enum(
        0, sizeof *modes, LIST(nvtxPayloadEnum_t, {"None", -1}, {"Read", 1, 1}, {"Write", 2, 1}));
    MARK("enum", modes, {F(ARRAY_FIXED_SIZE), mode, "m", 0, 3});
}

static void domains(void)
{
    static const char *const names[] = {"A", "B", "A", "C", "C"};
    static const char *const fields[] = {"a", "b", "a", "c", "other"};
    int value = 7;
    for (size_t i = 0; i < COUNT(names); i++) {
        domain = nvtxDomainCreateA(names[i]);
        add_enum(FIRST_ID + 1, sizeof value, LIST(nvtxPayloadEnum_t, {names[i], 7}));
        add((nvtxPayloadSchemaAttr_t){.schemaId = FIRST_ID}, ENTRIES({0, FIRST_ID + 1, fields[i]}));
    }
    for (const char *name = "A\0B\0C\0D\0"; *name; name += 2) {
        domain = nvtxDomainCreateA(name);
        mark(name, PARTS(PART(FIRST_ID, value)));
    }
}

static void ranges(void)
{
    struct {
        const char16_t *label;
        uint32_t category;
    } start = {u"named", 3}, renamed = {u"other", 3};
    uint64_t named =
        SCHEMA({F(EVENT_MESSAGE) | F(HIDE), T(CSTRING_UTF16)}, {0, T(CATEGORY), "category"});
    int result = 7;
    nvtxPayloadData_t end[] = {PART(SCHEMA({0, T(INT), "result"}), result), PART(named, start)};
    nvtxDomainNameCategoryA(domain, 3, "third");
    nvtxRangePushPayload(domain, end + 1, 1);
    nvtxRangePopPayload(domain, end, 1);
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, end + 1, 1), end, 2);
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, end + 1, 1),
                        PARTS(PART(named, renamed)));
    nvtxMarkPayload(domain, PARTS(PART(add((nvtxPayloadSchemaAttr_t){.name = "schema"},
                                           ENTRIES({0, T(INT), "n"})),
                                       result)));
    nvtxMarkPayload(domain, PARTS(PART(FIRST_ID, result)));
}

static void deferred(void)
{
    struct range {
        const char *label;
        int64_t begin, end;
    };
    nvtxSemanticsTime_t gpu = {{sizeof gpu, NVTX_SEMANTIC_ID_TIME_V1, 1},
                               NVTX_TIMESTAMP_TYPE_GPU_GLOBALTIMER};
    nvtxPayloadSchemaEntry_t label = {F(EVENT_MESSAGE) | F(HIDE), T(CSTRING)},
                             begin = {F(TIMESTAMP) | F(RANGE_BEGIN) | F(HIDE), T(INT64)},
                             end = {F(TIMESTAMP) | F(RANGE_END) | F(HIDE), T(INT64)};
    int64_t first = nvtxTimestampGet();
    usleep(20000);
    struct range all[] = {{"batch", first, nvtxTimestampGet()},
                          {"batch", first, first},
                          {"early", 1, 2},
                          {"single", first, nvtxTimestampGet()}};
    uint64_t range = SIZED(STATIC, sizeof *all, label, begin, end);
    nvtxEventBatchSubmit(domain, &(nvtxEventBatch_t){range, 3 * sizeof *all + 1, all});
    nvtxEventBatchSubmit(domain, &(nvtxEventBatch_t){SCHEMA(label, begin, end), sizeof all, all});
    nvtxEventBatchSubmit(domain, NULL);
    nvtxEventSubmit(domain, PARTS(PART(range, all[3])));
    nvtxEventSubmit(
        domain, PARTS(PART(SCHEMA(label, {F(TIMESTAMP) | F(MARK) | F(HIDE), T(INT64)}), all[3])));
    nvtxEventSubmit(domain, PARTS(PART(SCHEMA(label, begin), all[3])));
    nvtxEventSubmit(domain,
                    PARTS(PART(SCHEMA(label, {F(TIMESTAMP) | F(COUNTER), T(INT64)}), all[3])));
    end.semantics = &gpu.header;
    nvtxEventSubmit(domain, PARTS(PART(SCHEMA(label, begin, end), all[3])));
}

static void unkept(void)
{
    nvtxScopeRegister(domain, NULL);
    nvtxTimeDomainRegister(domain, NULL);
    nvtxTimerSource(domain, 0, 0, NULL);
    nvtxTimerSourceWithData(domain, 0, 0, NULL, NULL);
    nvtxTimeSyncPoint(domain, 0, 0, 0, 0);
    nvtxTimeSyncPointTable(domain, 0, 0, NULL, 0);
    nvtxTimestampConversionFactor(domain, 0, 0, 1, 0, 0);
    nvtxCounterSampleInt64(domain, 0, 0);
    nvtxPayloadSchemaRegister(domain, NULL);
    nvtxPayloadEnumRegister(domain, NULL);
    add((nvtxPayloadSchemaAttr_t){.schemaId = T(INT)}, ENTRIES({0, T(INT)}));

    static char letters[4096];
    memset(letters, 'x', sizeof letters - 1);
    int64_t pair[] = {9, 7};
    nvtxPayloadSchemaEntry_t after = {0, T(INT64), "after", 0, 0, sizeof *pair};
    MARK("offsets", pair, {F(OFFSET_FROM_BASE), T(INT), "base"}, {0, T(INT), "adrift"},
         {F(OFFSET_FROM_HERE), T(INT), "here", 0, 0, 4}, after);
    MARK("selector", pair,
         {0, SIZED(UNION_WITH_INTERNAL_SELECTOR, 8, {0, T(UNION_SELECTOR)}, {0, T(INT)}), "inner"},
         {0, T(INT64), "after"});
    MARK("unknown", pair, {0, 99, "odd"}, after);
    MARK("long", pair, {F(HIDE), T(INT64)}, {F(ARRAY_LENGTH_INDEX), T(INT64), "beyond"}, after);
    MARK("cut", letters, {F(ARRAY_ZERO_TERMINATED), T(CSTRING), "text"});
    MARK("full", letters, {F(ARRAY_FIXED_SIZE), T(INT8), "many", 0, sizeof letters});
    mark("raw", PARTS({NVTX_TYPE_PAYLOAD_SCHEMA_RAW, SIZE_MAX, pair}, {T(INT), 4, NULL}));
    mark("cycle", PARTS(PART(add((nvtxPayloadSchemaAttr_t){.schemaId = FIRST_ID},
                                 ENTRIES({0, FIRST_ID, "self"})),
                             pair)));
}

/* Any schema over any bytes. Only a pointer to text, or for a deep copy, has to be sound. */
static void random_schemas(void)
{
    static const uint64_t details[] = {0, 0, 1, 1, 2, 3, 9, 1UL << 32, 1UL << 63, -1UL};
    char *end = end_of_page();
    for (uint64_t id = FIRST_ID; id < FIRST_ID + 20000; id++) {
        nvtxPayloadSchemaEntry_t entries[5] = {0};
        for (nvtxPayloadSchemaEntry_t *at = entries; at < entries + COUNT(entries); at++) {
            at->flags = random() & ~F(DEEP_COPY);
            at->flags &= random(); /* most have few */
            at->type = random() % 4 ? (uint64_t)random() % 82 : id + 1 - random() % 4;
            at->arrayOrUnionDetail = details[random() % COUNT(details)];
            at->offset = random() % 4 ? 0 : details[random() % COUNT(details)];
            if (at->type >= T(CSTRING) && at->type <= T(CSTRING_UTF32))
                at->flags = (at->flags & ~F(POINTER)) | 1 << (4 + random() % 3);
        }
        add((nvtxPayloadSchemaAttr_t){.type = random() % 5,
                                      .schemaId = id,
                                      .packAlign = details[random() % 6],
                                      .payloadStaticSize = details[random() % COUNT(details)]},
            entries, 1 + random() % COUNT(entries));
        size_t size = random() % 64;
        for (char *at = end - size; at < end; at++)
            *at = (char)(random() % 2 ? random() % 3 : random());
        nvtxPayloadData_t parts[] = {{id, size, end - size},
                                     {random() % 82, size / 4, end - size / 4}};
        nvtxRangePushPayload(domain, parts, 2);
        nvtxRangePopPayload(domain, parts, 2);
        nvtxEventSubmit(domain, parts, 2);
    }
}

static nvtxPayloadData_t deep;

static void handle(int number)
{
    nvtxMarkPayload(domain, &deep, 1);
}

/* The process's first event, as deep as schemas go, with a problem at the bottom. */
static void small_stack(void)
{
    enum { SIZE = 8192 };
    static __int128 data[2] = {'x'};
    uint64_t schema =
        SCHEMA({F(EVENT_MESSAGE), T(CSTRING_UTF16), "text", 0, 2}, {0, T(INT128), "wide"});
    for (int i = 0; i < 3; i++)
        schema = SCHEMA({F(ARRAY_FIXED_SIZE), schema, "in", 0, 1});
    deep = (nvtxPayloadData_t)PART(schema, data);
    char *guard = end_of_page();
    mprotect(guard - PAGE, PAGE - SIZE, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = guard - SIZE, .ss_size = SIZE}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"types", types},     {"arrays", arrays},         {"nested", nested},
                 {"domains", domains}, {"ranges", ranges},         {"deferred", deferred},
                 {"unkept", unkept},   {"random", random_schemas}, {"stack", small_stack}};
    domain = nvtxDomainCreateA("D");
    for (size_t i = 0; i < COUNT(cases) && nvtxDomainIsEnabled(domain); i++)
        if (strcmp(arguments[1], cases[i].name) == 0)
            return cases[i].run(), fetestexcept(FE_ALL_EXCEPT) != 0;
    return 2;
}
