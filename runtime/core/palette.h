/* The colour of a label that names none. gen shares it, for standalone headers. */
#ifndef NVGEN_PALETTE_H
#define NVGEN_PALETTE_H

#include <stdint.h>
#include <string.h>

/* By all that stands before the function's own name. An operator's name may hold "::" too. */
static inline uint32_t palette_color(const char *label)
{
    static const uint32_t palette[] = {0x76B900, 0x3C8DDE, 0xF29E2E, 0xD9534F, 0x9B6FD0, 0x20B2A6,
                                       0xE377B8, 0xB5A526, 0x5C6BC0, 0xA9714B, 0x45B8E0, 0xF07850,
                                       0x3FA060, 0xC050C8, 0x7F98A8, 0xE6C229};
    const char *end = label;
    for (const char *at = label; (at = strstr(at, "::")); at += 2) {
        end = at;
        if (strncmp(at, "::operator ", strlen("::operator ")) == 0)
            break;
    }
    uint32_t hash = 2166136261U;
    for (; label < end; label++)
        hash = (hash ^ (unsigned char)*label) * 16777619U;
    return 0xFF000000 | palette[(hash ^ hash >> 16) % (sizeof palette / sizeof *palette)];
}

#endif
