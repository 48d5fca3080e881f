#include "harness.h"

#include "base/json.h"
#include "core/support.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker's names for the ends of the sections in prelude.h. */
extern char __start_fuzzed_bss[], __stop_fuzzed_bss[];
extern char __start_fuzzed_data[] __attribute__((weak)), __stop_fuzzed_data[] __attribute__((weak));

static LIST(void *) blocks;
static jmp_buf end_of_input;

/* A block for each, so that AddressSanitizer knows where it ends. */
void *allocate(size_t size)
{
    if (blocks.count == blocks.capacity) {
        blocks.capacity = 2 * blocks.capacity + 1;
        void **larger = realloc(blocks.items, blocks.capacity * sizeof *larger);
        assert(larger);
        blocks.items = larger;
    }
    void *block = calloc(1, size);
    assert(block);
    return blocks.items[blocks.count++] = block;
}

void *nvgen_allocate(struct nvgen_arena *arena, size_t size)
{
    (void)arena;
    return allocate(size);
}

void exit_failed(void)
{
    longjmp(end_of_input, 1);
}

__typeof__(suggest) __real_suggest;

/* Nearly every word is unknown, and looking for a close one each time would take most of the run.
 */
const char *__wrap_suggest(const char *const *words, const char *word)
{
    return hash_bytes(word, strlen(word)) % 32 ? NULL : __real_suggest(words, word);
}

/* Not memcpy: the sanitizer keeps forbidden bytes between the variables. */
__attribute__((no_sanitize("address", "undefined", "coverage"))) static void
copy_unchecked(volatile char *to, const char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from ? from[i] : 0;
}

static void reset_statics(void)
{
    static char *first_values;
    size_t size = (uintptr_t)__stop_fuzzed_data - (uintptr_t)__start_fuzzed_data;
    if (!first_values) {
        first_values = calloc(1, size + 1);
        assert(first_values);
        copy_unchecked(first_values, __start_fuzzed_data, size);
    }
    copy_unchecked(__start_fuzzed_data, first_values, size);
    copy_unchecked(__start_fuzzed_bss, NULL,
                   (uintptr_t)__stop_fuzzed_bss - (uintptr_t)__start_fuzzed_bss);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    reset_statics();
    json_use_arena();
    if (!setjmp(end_of_input))
        fuzz((buffer){copy_bytes((const char *)data, size), size, size + 1});
    while (blocks.count)
        free(blocks.items[--blocks.count]);
    return 0;
}

const char *take_text(buffer *input)
{
    const char *text = copy(input->items);
    size_t taken = strlen(text) + (strlen(text) < input->count);
    *input = (buffer){input->items + taken, input->count - taken, input->capacity - taken};
    return text;
}

int new_file(void)
{
    int file = memfd_create("input", MFD_CLOEXEC);
    assert(file >= 0);
    return file;
}

const char *path_to(int file)
{
    return format("/proc/self/fd/%d", file);
}

void fill_file(int file, const char *bytes, size_t size)
{
    bool filled =
        ftruncate(file, (off_t)size) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size;
    assert(filled);
}
