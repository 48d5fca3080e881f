#include <jansson.h>

int main(void)
{
    json_t *sizes = json_loads("[1, 2.5]", 0, NULL);
    for (int i = 0; i < 3; i++)
        json_array_append_new(sizes, json_real(json_number_value(json_array_get(sizes, i)) / 2));
    json_t *mesh = json_pack("{ss so sf si}", "name", "mesh", "sizes", sizes, "x", 0.5, "n", 7);
    int failed = json_dumpf(mesh, stdout, JSON_SORT_KEYS);
    json_decref(mesh);
    return failed;
}
