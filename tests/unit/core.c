/* The runtime's core, with a back end that writes down what it is asked. */
#include "check.h"

#include "core/level.h"
#include "core/lock.h"
#include "core/scope.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/spans.h"
#include "core/tool.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* The back end. An event holds its label, and a domain's handle is its name. */

struct mock_event {
    const char *label;
    uint32_t color, category;
};

static char events[4096];
static unsigned loads, domains, labels, categories;

static void note(const char *before, const char *text, const char *after)
{
    size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%s%s%s", before, text, after);
    errno = EXDEV;
}

/* What came since the last call: A() is a push and a pop, A{ and A} a start and an end. */
static const char *sent(void)
{
    static char copy[sizeof events];
    memcpy(copy, events, sizeof copy);
    events[0] = '\0';
    return copy;
}

static struct mock_event unpack(const struct nvgen_event *event)
{
    struct mock_event own;
    memcpy(&own, event, sizeof own);
    return own;
}

static void mock_push(void *domain, const struct nvgen_event *event)
{
    note("", unpack(event).label, "(");
}

static void mock_pop(void *domain)
{
    note("", "", ")");
}

static void mock_mark(void *domain, const struct nvgen_event *event)
{
    note("!", unpack(event).label, "");
}

static uint64_t mock_start(void *domain, const struct nvgen_event *event)
{
    note("", unpack(event).label, "{");
    return (uintptr_t)unpack(event).label;
}

static void mock_end(void *domain, uint64_t id)
{
    note("", (const char *)(uintptr_t)id, "}");
}

static uint64_t mock_create_resource(void *domain, const char *label, uint64_t address)
{
    note("+", label, "");
    return (uintptr_t)label;
}

static void mock_destroy_resource(void *domain, uint64_t id)
{
    note("-", (const char *)(uintptr_t)id, "");
}

static void *mock_add_domain(const char *name)
{
    domains++;
    return (void *)name;
}

static void *mock_add_label(void *domain, const char *label)
{
    labels++;
    return NULL;
}

static void mock_add_category(void *domain, uint32_t number, const char *name)
{
    categories++;
}

static void mock_make_event(struct nvgen_event *event, const char *label, void *handle,
                            uint32_t color, uint32_t category)
{
    memcpy(event, &(struct mock_event){label, color, category}, sizeof(struct mock_event));
}

static const char *no_path(nvgen_variable_fn *variable)
{
    return NULL;
}

static void count_load(nvgen_warn_fn *warn)
{
    loads++;
}

/* These stand in for the two that the core chooses between. The first finds no tool. */
struct nvgen_backend nvgen_backend_kokkos = {.tool_path = no_path, .load = count_load};
struct nvgen_backend nvgen_backend_nvtx = {.tool_path = no_path,
                                           .load = count_load,
                                           .push = mock_push,
                                           .pop = mock_pop,
                                           .mark = mock_mark,
                                           .start = mock_start,
                                           .end = mock_end,
                                           .add_domain = mock_add_domain,
                                           .add_label = mock_add_label,
                                           .add_category = mock_add_category,
                                           .make_event = mock_make_event,
                                           .create_resource = mock_create_resource,
                                           .destroy_resource = mock_destroy_resource};

/* Shorthands. Positions are made up: a greater one is further out. */

enum { OUTER = 0x900000, MIDDLE = 0x800000, INNER = 0x700000, STEP = 16 };

static struct nvgen_site_record *add_site(struct nvgen_description description)
{
    description.domain = description.domain ? description.domain : "D";
    description.category = description.category ? description.category : "";
    nvgen_settings_level();
    return nvgen_site_add(0, &description);
}

static const struct nvgen_range *range_of(int kind, const char *label)
{
    return add_site((struct nvgen_description){.kind = kind, .label = label})->on;
}

static void push_kind(int kind, const char *label, uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    CHECK(nvgen_push_slowly(thread, range_of(kind, label), position));
    nvgen_runtime_leave(thread);
}

static void push(const char *label, uintptr_t position)
{
    push_kind(NVGEN_KIND_SCOPED, label, position);
}

static void pop(uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(position);
    nvgen_pop_call(thread, position, true);
    nvgen_runtime_leave(thread);
}

/* A null place makes an owned scope. */
static uint64_t push_scope(const char *label, uintptr_t stack, const void *place)
{
    const struct nvgen_range *range = range_of(NVGEN_KIND_SCOPED, label);
    struct nvgen_thread *thread = nvgen_runtime_enter(stack);
    uint64_t token = nvgen_scope_push_slowly(thread, range, &range->event, (void *)stack, place);
    nvgen_runtime_leave(thread);
    return token;
}

static void pop_scope(uint64_t token)
{
    struct nvgen_thread *thread = nvgen_runtime_enter(INNER);
    nvgen_pop_scope(thread, token);
    nvgen_runtime_leave(thread);
}

static void on_new_thread(void *(*function)(void *), void *data)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, data) == 0 && pthread_join(thread, NULL) == 0);
}

/* The tests. */

static void test_table(void)
{
    enum { COUNT = 5000 };
    static struct nvgen_entry entries[COUNT];
    struct nvgen_table table = {0};
    struct nvgen_arena arena = {0};
    CHECK(!nvgen_table_find(&table, 0));
    for (size_t i = 0; i < COUNT; i++) {
        entries[i].key = i % 2 ? i << 44 : i * STEP; /* some differ only in their high bits */
        CHECK(nvgen_table_add(&table, &entries[i], &arena));
        CHECK(nvgen_table_find(&table, entries[i / 2].key) == &entries[i / 2]);
    }
    CHECK(table.buckets->mask >= COUNT);
    for (size_t i = 0; i < COUNT; i += 3)
        nvgen_table_remove(&table, &entries[i]);
    CHECK_NUMBER(table.count, COUNT - (COUNT + 2) / 3);
    for (size_t i = 0; i < COUNT; i++)
        CHECK(nvgen_table_find(&table, entries[i].key) == (i % 3 ? &entries[i] : NULL));

    const struct nvgen_buckets *grown = table.buckets;
    for (int i = 0; i < 4 * COUNT; i++) {
        nvgen_table_add(&table, &entries[0], &arena);
        nvgen_table_remove(&table, &entries[0]);
    }
    CHECK(table.buckets == grown);
}

static uint64_t key_of_two(const char *first, const char *second)
{
    return nvgen_key_of_text(nvgen_key_of_text(0, first), second);
}

static void test_keys(void)
{
    const char *const text = "Geo::mesh::refine_again";
    char changed[32];
    for (size_t i = 0; text[i]; i++) {
        snprintf(changed, sizeof changed, "%s", text);
        CHECK(nvgen_key_of_text(0, changed) == nvgen_key_of_text(0, text));
        changed[i] ^= (char)0x80;
        CHECK(nvgen_key_of_text(0, changed) != nvgen_key_of_text(0, text));
        changed[i] = '\0';
        CHECK(nvgen_key_of_text(0, changed) != nvgen_key_of_text(0, text));
    }
    CHECK(key_of_two("ab", "c") != key_of_two("a", "bc"));
    CHECK(key_of_two("a", "b") != key_of_two("b", "a"));
    CHECK(key_of_two("", "a") != key_of_two("a", ""));
    CHECK(nvgen_key_of_text(0, "") != 0);
    CHECK(nvgen_key_of_number(0, 0) != 0);
    CHECK(nvgen_key_of_number(nvgen_key_of_number(0, 1), 2) !=
          nvgen_key_of_number(nvgen_key_of_number(0, 2), 1));
}

static void test_entering(void)
{
    errno = EDOM;
    struct nvgen_thread *thread = nvgen_runtime_enter(MIDDLE);
    CHECK(thread);
    CHECK(!nvgen_runtime_enter(MIDDLE - STEP));
    errno = EXDEV;
    nvgen_runtime_leave(nvgen_thread());
    CHECK_NUMBER(errno, EDOM);

    /* A call from as high on the stack is no re-entry: a handler has jumped out. */
    CHECK(nvgen_runtime_enter(MIDDLE));
    CHECK(nvgen_runtime_enter(MIDDLE));
    CHECK(nvgen_runtime_enter(OUTER));
    nvgen_runtime_leave(nvgen_thread());
}

static void test_push_and_pop(void)
{
    pop(OUTER);
    push("a", OUTER);
    push_kind(NVGEN_KIND_UNIQUE, "u", MIDDLE);
    push_kind(NVGEN_KIND_MARK, "m", INNER);
    pop(INNER);
    pop(MIDDLE);
    CHECK_TEXT(sent(), "a(u{!mu}");
    pop(MIDDLE);
    pop(OUTER + STEP);
    CHECK_TEXT(sent(), "");
    pop(OUTER);
    CHECK_TEXT(sent(), ")");
}

static void test_abandoned(void)
{
    push("a", OUTER);
    push("b", MIDDLE);
    push("c", INNER);
    push("d", MIDDLE);
    CHECK_TEXT(sent(), "a(b(c())d(");
    push("e", INNER);
    pop(OUTER);
    CHECK_TEXT(sent(), "e()))");

    /* Scopes may share a position, unless the same place begins one again. */
    static const char places[2];
    uint64_t first = push_scope("a", MIDDLE, &places[0]);
    push_scope("b", MIDDLE, &places[1]);
    push("call", MIDDLE);
    CHECK_TEXT(sent(), "a(b(call(");
    push_scope("b", MIDDLE, &places[1]);
    CHECK_TEXT(sent(), "))b(");
    pop_scope(first);
    CHECK_TEXT(sent(), "))");
}

static void *end_elsewhere(void *token)
{
    uint64_t own = push_scope("own", OUTER, NULL);
    CHECK(own != *(uint64_t *)token);
    pop_scope(*(uint64_t *)token);
    CHECK_TEXT(sent(), "own(");
    return NULL;
}

static void test_tokens(void)
{
    uint64_t stale = push_scope("a", MIDDLE, "place");
    uint64_t fresh = push_scope("b", OUTER, "place");
    CHECK(stale && fresh && stale != fresh);
    pop_scope(stale);
    pop_scope(0);
    CHECK_TEXT(sent(), "a()b(");
    pop_scope(fresh);
    pop_scope(fresh);
    CHECK_TEXT(sent(), ")");

    /* An owned scope may be made further out than the one around it. */
    uint64_t outer = push_scope("a", INNER, NULL);
    uint64_t moved = push_scope("b", OUTER, NULL);
    CHECK_TEXT(sent(), "a(b(");
    on_new_thread(end_elsewhere, &moved);
    CHECK_TEXT(sent(), ")"); /* its own, as it ends */
    push_scope("c", INNER, NULL);
    CHECK_TEXT(sent(), ")c(");
    pop_scope(outer);
    CHECK_TEXT(sent(), "))");
}

static void test_growth(void)
{
    enum { DEPTH = 1000 };
    static uint64_t tokens[DEPTH];
    push_kind(NVGEN_KIND_UNIQUE, "u", OUTER);
    CHECK_TEXT(sent(), "u{");
    for (int i = 0; i < DEPTH; i++) {
        tokens[i] = push_scope("a", MIDDLE - STEP * i, "place");
        CHECK_TEXT(sent(), "a(");
    }
    for (int i = DEPTH; i--;) {
        pop_scope(tokens[i]);
        CHECK_TEXT(sent(), ")");
    }
    pop(OUTER);
    CHECK_TEXT(sent(), "u}");
}

static void test_depth(void)
{
    setenv("NVGEN_DEPTH", "2", 1);
    for (int round = 0; round < 2; round++) {
        push_kind(NVGEN_KIND_UNIQUE, "u", OUTER);
        for (int i = 0; i < 100; i++)
            push(i < 2 ? "a" : "deep", MIDDLE - STEP * i);
        push_kind(NVGEN_KIND_MARK, "m", INNER);
        CHECK_TEXT(sent(), "u{a(a(!m");
        pop(MIDDLE - 2 * STEP);
        CHECK_TEXT(sent(), "");
        push("b", MIDDLE - STEP);
        pop(OUTER);
        CHECK_TEXT(sent(), ")b())u}");
    }
}

static void test_sites(void)
{
    setenv("NVGEN_FILTER", "-off", 1);
    char label[] = "a";
    CHECK_NUMBER(loads, 0);
    const struct nvgen_site_record *site = add_site((struct nvgen_description){.label = label});
    label[0] = 'x';
    CHECK(nvgen_tool == &nvgen_backend_nvtx);
    CHECK(site->on == &site->range);
    CHECK_TEXT(site->range.label, "a");
    CHECK_TEXT(site->range.domain, "D");
    CHECK_NUMBER(unpack(&site->range.event).color, nvgen_automatic_color("a"));
    CHECK(add_site((struct nvgen_description){.label = "a"}) == site);
    CHECK(nvgen_site_find(site->entry.key) == site);

    static const struct nvgen_description others[] = {
        {.label = "b"},
        {.label = NULL},
        {.label = "a", .kind = NVGEN_KIND_MARK},
        {.label = "a", .color = 1},
        {.label = "a", .domain = "E"},
        {.label = "a", .category = "b"},
        {.label = "a", .span = "b"},
    };
    EACH_ROW (other, others)
        CHECK(add_site(*other) != site);
    CHECK_NUMBER(loads, 1);
    CHECK_NUMBER(domains, 2);
    CHECK_NUMBER(labels, 3);
    CHECK_NUMBER(categories, 1);

    /* The filter takes a range and its span apart, and the tool hears of neither if it is off. */
    site = add_site((struct nvgen_description){.label = "off", .span = "b"});
    CHECK(!site->on && site->span && site->span->kind == NVGEN_KIND_UNIQUE);
    site = add_site((struct nvgen_description){.label = "a", .span = "off"});
    CHECK(site->on && !site->span);
    CHECK_NUMBER(labels, 3);

    struct nvgen_description keyed = {.label = "keyed", .domain = "D", .category = ""};
    CHECK(!nvgen_site_find(42));
    site = nvgen_site_add(42, &keyed);
    CHECK(site && nvgen_site_find(42) == site);

    nvgen_backend_nvtx.mark = NULL;
    CHECK(!range_of(NVGEN_KIND_MARK, "not taken"));

    CHECK(nvgen_automatic_color("A::b::f") == nvgen_automatic_color("A::b::operator std::string"));
    CHECK(nvgen_automatic_color("Geo::mesh::f") != nvgen_automatic_color("Geo::f"));
}

static void test_no_tool(void)
{
    nvgen_backend_nvtx = nvgen_backend_kokkos;
    CHECK_NUMBER(nvgen_decided_threshold(), NVGEN_LEVEL_NONE);
    CHECK(!add_site((struct nvgen_description){.label = "a"}));
    CHECK_NUMBER(loads, 1);
}

static void start_span(uint64_t key, const char *label)
{
    const struct nvgen_range *range = range_of(NVGEN_KIND_UNIQUE, label);
    nvgen_span_start(key, range->domain, &range->event);
}

static void *end_span(void *key)
{
    nvgen_span_end(*(uint64_t *)key, 0);
    return NULL;
}

static void test_spans(void)
{
    enum { LEASE = 1, JOB };
    CHECK(!nvgen_space_of(LEASE, false) && !nvgen_spans_begun());
    const struct nvgen_space *space = nvgen_space_of(LEASE, true);
    CHECK(space && nvgen_space_of(LEASE, false) == space && nvgen_spans_begun());
    uint64_t key = nvgen_span_key(space, 0);
    uint64_t others[] = {nvgen_span_key(space, 1), nvgen_span_key(nvgen_space_of(JOB, true), 0),
                         nvgen_span_key(&nvgen_id_space, 0),
                         nvgen_span_key(&nvgen_handle_space, 0)};
    start_span(key, "a");
    EACH_ROW (other, others)
        nvgen_span_end(*other, 0);
    CHECK_TEXT(sent(), "a{");

    uint64_t earlier = nvgen_span_serial(key);
    start_span(key, "b");
    nvgen_span_end(key, earlier);
    CHECK_TEXT(sent(), "a}b{");
    nvgen_span_end(key, nvgen_span_serial(key));
    CHECK_TEXT(sent(), "b}");
    CHECK_NUMBER(nvgen_span_serial(key), 0);

    nvgen_span_create_resource(key, NULL, "r", 1);
    on_new_thread(end_span, &key);
    CHECK_TEXT(sent(), "+r-r");

    enum { MANY = 20000 };
    for (int i = 0; i < MANY; i++) {
        start_span(nvgen_span_key(space, i), i % 2 ? "a" : "b");
        CHECK_TEXT(sent(), i % 2 ? "a{" : "b{");
    }
    for (int i = 0; i < MANY; i++) {
        nvgen_span_end(nvgen_span_key(space, i), 0);
        CHECK_TEXT(sent(), i % 2 ? "a}" : "b}");
    }
}

static void test_settings(void)
{
    setenv("NVGEN_LEVEL", " Internal\n", 1);
    setenv("NVGEN_DEPTH", "99999999999", 1);
    setenv("NVGEN_FILTER", "Geo::*, - *::size ,,Geo::mesh::size,A::operator\\[\\]", 1);
    CHECK_NUMBER(nvgen_decided_threshold(), NVGEN_LEVEL_INTERNAL);
    CHECK_NUMBER(nvgen_depth_limit, UINT32_MAX);
    static const struct {
        const char *label;
        bool kept;
    } rows[] = {{"Geo::solve", true},    {"Geo::cell::size", false}, {"Geo::mesh::size", true},
                {"A::operator[]", true}, {"Other::solve", false},    {"geo::solve", false}};
    EACH_ROW (row, rows)
        CHECK_NUMBER(nvgen_settings_filter(row->label), row->kept);

    setenv("NVGEN_LEVEL", "user", 1);
    CHECK(!nvgen_settings_set_level(NVGEN_LEVEL_INTERNAL));
    CHECK(nvgen_settings_set_level(100));
    CHECK_NUMBER(nvgen_settings_level(), NVGEN_LEVEL_ALL);
    CHECK(nvgen_settings_set_level(-1));
    nvgen_threshold_update();
    CHECK_NUMBER(nvgen_decided_threshold(), NVGEN_LEVEL_NONE);
}

static void test_early_level(void)
{
    setenv("NVGEN_LEVEL", "all", 1);
    nvgen_settings_set_level(NVGEN_LEVEL_NONE);
    CHECK_NUMBER(nvgen_decided_threshold(), NVGEN_LEVEL_NONE);
    CHECK_NUMBER(loads, 0);
    nvgen_settings_set_level(NVGEN_LEVEL_USER);
    nvgen_threshold_update();
    CHECK_NUMBER(nvgen_decided_threshold(), NVGEN_LEVEL_USER);
    CHECK_NUMBER(loads, 1);
}

/* A process reads its settings and loads its tool once, so each test needs its own. */
int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {
        {"table", test_table},
        {"keys", test_keys},
        {"entering", test_entering},
        {"push_and_pop", test_push_and_pop},
        {"abandoned", test_abandoned},
        {"tokens", test_tokens},
        {"growth", test_growth},
        {"depth", test_depth},
        {"sites", test_sites},
        {"no_tool", test_no_tool},
        {"spans", test_spans},
        {"settings", test_settings},
        {"early_level", test_early_level},
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
        if (count == 2 && strcmp(arguments[1], tests[i].name) == 0)
            tests[i].run();
    return check_status();
}
