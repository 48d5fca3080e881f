/* Stubs come in blocks: pages of code, and after them the redirects. A block's code is written all
 * at once and then made executable, so no page is ever writable and executable at the same time. */
#include "loader/stubs.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef NVGEN_REDIRECTS

enum { STUB_BYTES = 48, TO_RESOLVER = 24, LEAST_CODE = 16 * 1024 };

struct block {
    struct block *earlier;
    char *code;
    size_t used, capacity;
    struct nvgen_redirect redirects[];
};

static struct block *newest;
static struct nvgen_table by_key;

#ifdef __x86_64__
static char *put(char *at, const char *bytes)
{
    return mempcpy(at, bytes, strlen(bytes));
}

/* An instruction that ends with its distance from some data. */
static char *put_relative(char *at, const char *opcode, const void *data)
{
    at = put(at, opcode);
    int32_t distance = (int32_t)((const char *)data - (at + sizeof distance));
    return mempcpy(at, &distance, sizeof distance);
}

/* mold's PLT passes the slot's number in %r11. */
static void write_stub(char *code, const struct nvgen_redirect *redirect)
{
#if defined(__CET__) && (__CET__ & 1)
    static const char landing[] = "\xF3\x0F\x1E\xFA";
#else
    static const char landing[] = "";
#endif
    static const char jump[] = "\xFF\x25", lea_r11[] = "\x4C\x8D\x1D", load_r11[] = "\x4C\x8B\x1D";
    put_relative(put_relative(put(code, landing), lea_r11, redirect->offsets), jump,
                 &redirect->next);
    put_relative(put_relative(put(code + TO_RESOLVER, landing), load_r11, &redirect->token), jump,
                 &redirect->unbound);
}
#else
static char *put(char *at, uint32_t instruction)
{
    return mempcpy(at, &instruction, sizeof instruction);
}

/* `adr` or `ldr` of data that is less than a megabyte away, at a multiple of 4. */
static char *put_relative(char *at, uint32_t opcode, uint32_t target, const void *data)
{
    return put(at, opcode | ((uint32_t)((const char *)data - at) >> 2 & 0x7FFFF) << 5 | target);
}

/* The PLT passes the slot's address in x16. These pages are not mapped with PROT_BTI, and so need
 * no landing pads. */
static void write_stub(char *code, const struct nvgen_redirect *redirect)
{
    static const uint32_t adr = 0x10000000, ldr = 0x58000000, ldar_x17 = 0xC8DFFE31,
                          br_x17 = 0xD61F0220;
    char *at =
        put_relative(put_relative(code, adr, 9, redirect->offsets), adr, 17, &redirect->next);
    put(put(at, ldar_x17), br_x17);
    at = put_relative(code + TO_RESOLVER, ldr, 16, &redirect->token);
    put(put_relative(at, ldr, 17, &redirect->unbound), br_x17);
}
#endif

static bool add_block(void)
{
    size_t page = (size_t)getpagesize(), code_size = page > LEAST_CODE ? page : LEAST_CODE;
    size_t count = code_size / STUB_BYTES;
    size_t size = code_size + sizeof(struct block) + count * sizeof(struct nvgen_redirect);
    char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return false;
    struct block *block = (struct block *)(code + code_size);
    for (size_t i = 0; i < count; i++)
        write_stub(code + i * STUB_BYTES, &block->redirects[i]);
    /* Linux brings the instruction cache up to date when a page first becomes executable. */
    if (mprotect(code, code_size, PROT_READ | PROT_EXEC) != 0) {
        munmap(code, size);
        return false;
    }
    *block = (struct block){newest, code, 0, count};
    STORE(newest, block);
    return true;
}

struct nvgen_redirect *nvgen_redirect_for(uint64_t key)
{
    static bool has_failed;
    struct nvgen_redirect *redirect =
        CONTAINER(nvgen_table_find(&by_key, key), struct nvgen_redirect, entry);
    if (redirect || has_failed)
        return redirect;
    if ((!newest || newest->used == newest->capacity) && !add_block()) {
        has_failed = true;
        nvgen_warn("the system refuses memory for code, so further calls get no range; --mode link "
                   "and --mode ship need none");
        return NULL;
    }
    redirect = &newest->redirects[newest->used];
    redirect->code = newest->code + newest->used++ * STUB_BYTES;
    redirect->next = nvgen_thunk_wide;
    redirect->offsets[0] = (int32_t)((char *)&redirect->site - (char *)redirect->offsets);
    redirect->entry.key = key;
    nvgen_table_add(&by_key, &redirect->entry, &nvgen_held_arena);
    return redirect;
}

nvgen_fn nvgen_stub_of(const struct nvgen_redirect *redirect)
{
    return (nvgen_fn)(uintptr_t)redirect->code;
}

nvgen_fn nvgen_stub_to_resolver(const struct nvgen_redirect *redirect)
{
    return (nvgen_fn)(uintptr_t)(redirect->code + TO_RESOLVER);
}

struct nvgen_redirect *nvgen_redirect_at(const void *address)
{
    for (struct block *block = LOAD(newest); block; block = block->earlier) {
        size_t index = ((uintptr_t)address - (uintptr_t)block->code) / STUB_BYTES;
        if (index < block->capacity)
            return &block->redirects[index];
    }
    return NULL;
}

#endif
