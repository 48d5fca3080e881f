#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wav.h>
#ifdef GENERIC
#include <generic.hpp>
#endif

int main(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *end =
        (char *)mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
        page;
    mprotect(end, page, PROT_NONE);
    memcpy(end - 4, "RIFF", 4); // NOLINT(bugprone-not-null-terminated-result)
    const struct chunk *last = (const struct chunk *)end - 1;
    wav_parameter(last->tag);
    wav_parameter("a\0bc");
    wav_typedef(last->tag);
    wav_member(last);
    wav_either(last);
    wav_either(0);
#ifndef __cplusplus
    wav_counted(2, end - 3);
    wav_unknown(end - 1);
#endif
#ifdef GENERIC
    wav_any(*last);
    wav_reference(last->tag);
    wav_sized<2>(end - 2);
    wav_view(std::string_view(end - 3, 3), {end - 3, 3});
#endif
    return 0;
}
