/* Storing and hashing a struct by its shape. */
#include "check.h"

#include "base/packed.h"

struct node {
    int number;
    const char *text;
    struct node *next;
    const char *pair[2];
    strings words;
};

static const struct shape of_node, of_int = {.kind = SHAPE_NUMBER, .size = sizeof(int)};
static const struct shape of_text = {.kind = SHAPE_TEXT, .size = sizeof(char *)};
static const struct shape of_pointer = {SHAPE_POINTER, sizeof(void *), &of_node, NULL};
static const struct shape of_pair = {SHAPE_ARRAY, 2 * sizeof(char *), &of_text, NULL};
static const struct shape of_words = {SHAPE_LIST, sizeof(strings), &of_text, NULL};
static const struct shape_field fields[] = {
    {offsetof(struct node, number), &of_int},   {offsetof(struct node, text), &of_text},
    {offsetof(struct node, next), &of_pointer}, {offsetof(struct node, pair), &of_pair},
    {offsetof(struct node, words), &of_words},  {0, NULL}};
static const struct shape of_node = {SHAPE_STRUCT, sizeof(struct node), NULL, fields};

enum { SEAL = 7 };

static void check_round_trip(void)
{
    struct node second = {.number = -2, .text = ""};
    struct node first = {1, "one", &second, {NULL, "right"}, STRINGS("a", "b")};
    second.next = &first;
    struct node *read = unpack(pack(&of_node, &first, SEAL), SEAL);
    CHECK(read && read->next != &second);
    if (!read)
        return;
    CHECK_NUMBER(read->number, 1);
    CHECK_TEXT(read->text, "one");
    CHECK_TEXT(read->pair[0], NULL);
    CHECK_TEXT(read->pair[1], "right");
    CHECK_NUMBER(read->next->number, -2);
    CHECK_TEXT(read->next->text, "");
    CHECK_NUMBER(read->next->words.count, 0);
    CHECK(read->next->next == read);
    CHECK_TEXT(read->words.items[2], NULL);

    /* A list that grows moves out of the image, and spoils nothing in it. */
    push_all(&read->words, STRINGS("c", "d", "e"));
    CHECK_TEXT(join(read->words, " "), "a b c d e");
}

static void check_damage(void)
{
    struct node node = {1, "one", NULL, {"left", "right"}, STRINGS("a")};
    buffer bytes = pack(&of_node, &node, SEAL);
    CHECK(!unpack(bytes, SEAL + 1));
    for (size_t i = 0; i < bytes.count; i++) {
        CHECK(!unpack((buffer){bytes.items, i, 0}, SEAL));
        bytes.items[i] ^= 1;
        CHECK(!unpack(bytes, SEAL));
        bytes.items[i] ^= 1;
    }
    const struct node *read = unpack(bytes, SEAL);
    CHECK(read && hash_value(0, &of_node, read) == hash_value(0, &of_node, &node));
}

static void check_hashes(void)
{
    struct node all_different[] = {{0},
                                   {.number = 1},
                                   {.text = ""},
                                   {.text = "a"},
                                   {.next = &(struct node){0}},
                                   {.next = &(struct node){.number = 1}},
                                   {.pair = {"a", NULL}},
                                   {.pair = {NULL, "a"}},
                                   {.words = STRINGS("")},
                                   {.words = STRINGS("ab")},
                                   {.words = STRINGS("a", "b")},
                                   {.words = STRINGS("b", "a")}};
    EACH_ROW (row, all_different)
        for (const struct node *other = all_different; other < row; other++)
            CHECK(hash_value(0, &of_node, row) != hash_value(0, &of_node, other));
}

int main(void)
{
    check_round_trip();
    check_damage();
    check_hashes();
    return check_status();
}
