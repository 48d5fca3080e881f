/* A Kokkos tool that turns Kokkos' events into NVTX ranges, for `nvgen run --kokkos`. It has its
 * own NVTX and never calls libnvgen, so what libnvgen sends to it cannot come back. */
#include "core/table.h"
#include "kokkos/kernel_names.h"
#include "record/trace_format.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum kind { REGION = 1, FOR, REDUCE, SCAN, COPY, VIEW, MEMORY, SECTION, EVENT, KINDS };
enum { LONGEST_COPY_LABEL = 1024 };

/* The recorder knows a memory space by its category's name. */
static const struct {
    const char *category;
    uint32_t color;
} kinds[KINDS] = {[REGION] = {"region", 0xFF3C8DDE},
                  [FOR] = {"parallel_for", 0xFF76B900},
                  [REDUCE] = {"parallel_reduce", 0xFF3FA060},
                  [SCAN] = {"parallel_scan", 0xFF20B2A6},
                  [COPY] = {"deep_copy", 0xFFF29E2E},
                  [VIEW] = {"allocation", 0xFF9B6FD0},
                  [MEMORY] = {"memory", 0xFF9B6FD0},
                  [SECTION] = {"section", 0xFF5C6BC0},
                  [EVENT] = {"event", 0xFFD9534F}};

/* Kokkos passes it by value. */
struct space {
    char name[64];
};

/* An allocation or a section. */
struct held {
    struct nvgen_entry entry;
    nvtxRangeId_t range;
    bool is_open;
    char label[];
};

static nvtxDomainHandle_t domain;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct nvgen_table table;
static struct nvgen_arena arena;

/* A bit for each open range, the innermost lowest: 1 unless it is a region. */
static __thread uint64_t operations;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static const char *or_unlabelled(const char *label)
{
    return *label ? label : "(no label)";
}

static nvtxEventAttributes_t describe(enum kind kind, const char *label, uint64_t bytes)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .category = kind,
                                   .colorType = NVTX_COLOR_ARGB,
                                   .color = kinds[kind].color,
                                   .payloadType = bytes ? NVTX_PAYLOAD_TYPE_UNSIGNED_INT64
                                                        : NVTX_PAYLOAD_UNKNOWN,
                                   .payload.ullValue = bytes,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = or_unlabelled(label)};
}

static void push(enum kind kind, const char *label, uint64_t bytes)
{
    nvtxEventAttributes_t event = describe(kind, label, bytes);
    operations = operations << 1 | (kind != REGION);
    nvtxDomainRangePushEx(domain, &event);
}

static void pop(void)
{
    operations >>= 1;
    nvtxDomainRangePop(domain);
}

EXPORTED void kokkosp_push_profile_region(const char *label)
{
    push(REGION, label, 0);
}

/* Kokkos does not end a kernel or a copy that throws. */
EXPORTED void kokkosp_pop_profile_region(void)
{
    while (operations & 1)
        pop();
    pop();
}

#define KERNEL(name, kind)                                                                         \
    EXPORTED void kokkosp_begin_parallel_##name(const char *label, uint32_t device, uint64_t *id)  \
    {                                                                                              \
        (void)device;                                                                              \
        *id = 0;                                                                                   \
        push(kind, readable_kernel_name(label), 0);                                                \
    }                                                                                              \
    EXPORTED void kokkosp_end_parallel_##name(uint64_t id)                                         \
    {                                                                                              \
        (void)id;                                                                                  \
        pop();                                                                                     \
    }

KERNEL(for, FOR)
KERNEL(reduce, REDUCE)
KERNEL(scan, SCAN)

EXPORTED void kokkosp_begin_deep_copy(struct space to, const char *to_label, const void *to_address,
                                      struct space from, const char *from_label,
                                      const void *from_address, uint64_t bytes)
{
    (void)to_address, (void)from_address;
    char label[LONGEST_COPY_LABEL];
    snprintf(label, sizeof label, "deep_copy(%.400s on %.64s, %.400s on %.64s)",
             or_unlabelled(to_label), to.name, or_unlabelled(from_label), from.name);
    push(COPY, label, bytes);
}

EXPORTED void kokkosp_end_deep_copy(void)
{
    pop();
}

EXPORTED void kokkosp_profile_event(const char *label)
{
    nvtxEventAttributes_t event = describe(EVENT, label, 0);
    nvtxDomainMarkEx(domain, &event);
}

static struct held *find(uint64_t key, bool take_out)
{
    lock();
    struct nvgen_entry *entry = nvgen_table_find(&table, key);
    if (entry && take_out)
        nvgen_table_remove(&table, entry);
    unlock();
    return CONTAINER(entry, struct held, entry);
}

static void end(struct held *held)
{
    if (held && held->is_open) {
        held->is_open = false;
        nvtxDomainRangeEnd(domain, held->range);
    }
}

static void start(struct held *held, enum kind kind, uint64_t bytes)
{
    if (!held)
        return;
    end(held);
    nvtxEventAttributes_t event = describe(kind, held->label, bytes);
    held->range = nvtxDomainRangeStartEx(domain, &event);
    held->is_open = true;
}

static void release(uint64_t key)
{
    struct held *held = find(key, true);
    end(held);
    free(held);
}

/* Null if memory has run out. */
static struct held *hold(uint64_t key, const char *label)
{
    release(key);
    struct held *held = malloc(sizeof *held + strlen(label) + 1);
    if (!held)
        return NULL;
    *held = (struct held){.entry.key = key};
    memcpy(held->label, label, strlen(label) + 1);
    lock();
    bool added = nvgen_table_add(&table, &held->entry, &arena);
    unlock();
    if (added)
        return held;
    free(held);
    return NULL;
}

static uint64_t key_of(const struct space *space, const void *address)
{
    return nvgen_key_of_number(nvgen_key_of_text(0, space->name), (uintptr_t)address);
}

/* A holder is the call path where its range starts, so the view's label is put on that path. */
EXPORTED void kokkosp_allocate_data(struct space space, const char *label, const void *address,
                                    uint64_t bytes)
{
    push(VIEW, label, bytes);
    if (bytes)
        start(hold(key_of(&space, address), space.name), MEMORY, bytes);
    pop();
}

EXPORTED void kokkosp_deallocate_data(struct space space, const char *label, const void *address,
                                      uint64_t bytes)
{
    (void)label, (void)bytes;
    release(key_of(&space, address));
}

EXPORTED void kokkosp_create_profile_section(const char *label, uint32_t *id)
{
    static uint32_t sections;
    *id = __atomic_add_fetch(&sections, 1, __ATOMIC_RELAXED);
    hold(*id, label);
}

EXPORTED void kokkosp_start_profile_section(uint32_t id)
{
    start(find(id, false), SECTION, 0);
}

EXPORTED void kokkosp_stop_profile_section(uint32_t id)
{
    end(find(id, false));
}

EXPORTED void kokkosp_destroy_profile_section(uint32_t id)
{
    release(id);
}

/* The recorder has only the host's clock, so there Kokkos must wait for each kernel. Other tools
 * see the device, and should see it as it runs without them. */
EXPORTED void kokkosp_request_tool_settings(uint32_t count, bool *requires_global_fencing)
{
    if (count)
        *requires_global_fencing = getenv(TRACE_DIRECTORY_VARIABLE);
}

EXPORTED void kokkosp_init_library(int order, uint64_t version, uint32_t devices, void *information)
{
    (void)order, (void)version, (void)devices, (void)information;
    if (domain || !(domain = nvtxDomainCreateA("Kokkos")))
        return;
    for (enum kind kind = REGION; kind < KINDS; kind++)
        nvtxDomainNameCategoryA(domain, kind, kinds[kind].category);
    kernel_names_start();
    pthread_atfork(lock, unlock, unlock);
}

/* Kokkos frees its own scratch memory after this, and no longer says so. */
EXPORTED void kokkosp_finalize_library(void)
{
    lock();
    for (size_t i = 0; table.buckets && i <= table.buckets->mask; i++)
        for (struct nvgen_entry *entry = table.buckets->heads[i]; entry; entry = entry->next)
            end((struct held *)entry);
    unlock();
}
