/* Changes to a text, which are given in any order. */
#include "check.h"

#include "base/edits.h"

static const struct {
    const char *text;
    struct edit changes[4]; /* up to the first with no text */
    const char *expected;
} rows[] = {
    {"abc", {{0}}, "abc"},
    {"", {{0, "x", 0}}, "x"},
    {"abc", {{3, ">", 0}, {0, "<", 0}}, "<abc>"},
    {"abcde", {{1, "X", 3}}, "aXe"},
    {"abc", {{0, "", 3}}, ""},
    /* Those at one offset keep their order. */
    {"ab", {{1, "1", 0}, {0, "0", 0}, {1, "2", 0}, {1, "3", 0}}, "0a123b"},
    /* What two edits remove goes once, and an insertion within it stays. */
    {"abcdef", {{1, "", 3}, {2, "", 3}}, "af"},
    {"abcdef", {{1, "", 4}, {2, "X", 1}}, "aXf"},
};

int main(void)
{
    EACH_ROW (row, rows) {
        buffer text = {0};
        edits list = {0};
        append(&text, row->text);
        for (size_t i = 0; i < COUNT(row->changes) && row->changes[i].text; i++)
            push(&list, row->changes[i]);
        CHECK_TEXT(text_of(apply_edits(text, list)), row->expected);
        CHECK_TEXT(text_of(text), row->text);
    }

    edits list = {0};
    push(&list, {2, "-", 0});
    buffer edited = apply_edits((buffer){"a\0b", 3, 0}, list);
    CHECK(edited.count == 4 && memcmp(edited.items, "a\0-b", 4) == 0);
    return check_status();
}
