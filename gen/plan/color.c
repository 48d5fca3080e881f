#include "plan/color.h"

#include <stdlib.h>

/* The values are those of CSS, apart from NVIDIA's green. */
static const struct {
    const char *name;
    uint32_t rgb;
} colors[] = {
    {"aqua", 0x00FFFF},       {"beige", 0xF5F5DC},      {"black", 0x000000},
    {"blue", 0x0000FF},       {"brown", 0xA52A2A},      {"chocolate", 0xD2691E},
    {"coral", 0xFF7F50},      {"crimson", 0xDC143C},    {"cyan", 0x00FFFF},
    {"darkblue", 0x00008B},   {"darkgray", 0xA9A9A9},   {"darkgreen", 0x006400},
    {"darkgrey", 0xA9A9A9},   {"darkorange", 0xFF8C00}, {"darkred", 0x8B0000},
    {"fuchsia", 0xFF00FF},    {"gold", 0xFFD700},       {"gray", 0x808080},
    {"green", 0x008000},      {"grey", 0x808080},       {"indigo", 0x4B0082},
    {"khaki", 0xF0E68C},      {"lightblue", 0xADD8E6},  {"lightgray", 0xD3D3D3},
    {"lightgreen", 0x90EE90}, {"lightgrey", 0xD3D3D3},  {"lime", 0x00FF00},
    {"magenta", 0xFF00FF},    {"maroon", 0x800000},     {"navy", 0x000080},
    {"nvidia", 0x76B900},     {"olive", 0x808000},      {"orange", 0xFFA500},
    {"orchid", 0xDA70D6},     {"pink", 0xFFC0CB},       {"purple", 0x800080},
    {"red", 0xFF0000},        {"salmon", 0xFA8072},     {"silver", 0xC0C0C0},
    {"skyblue", 0x87CEEB},    {"steelblue", 0x4682B4},  {"tan", 0xD2B48C},
    {"teal", 0x008080},       {"tomato", 0xFF6347},     {"turquoise", 0x40E0D0},
    {"violet", 0xEE82EE},     {"white", 0xFFFFFF},      {"yellow", 0xFFFF00},
};

uint32_t read_color(const char *text, struct place place)
{
    const uint32_t opaque = 0xFF000000;
    const size_t digits = strlen("RRGGBB");
    if (*text == '#' && strspn(text + 1, "0123456789abcdefABCDEF") == digits && !text[1 + digits])
        return opaque | (uint32_t)strtoul(text + 1, NULL, 16);

    strings names = {0};
    for (size_t i = 0; i < COUNT(colors); i++) {
        if (strcasecmp(colors[i].name, text) == 0)
            return opaque | colors[i].rgb;
        push(&names, colors[i].name);
    }
    const char *hint = suggest(names.items, text);
    error_at(place, "'%s' is not a colour%s", printable(text),
             hint ? hint : "; write #RRGGBB, or a name such as red or steelblue");
    return 0;
}
