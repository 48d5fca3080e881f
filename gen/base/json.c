#include "base/json.h"

#include "base/diagnostics.h"
#include "base/files.h"

static void keep(void *memory)
{
    (void)memory;
}

void json_use_arena(void)
{
    json_set_alloc_funcs(allocate, keep);
}

void put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string(as_utf8(text)));
}

void put_number(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key,
                        json_integer(number > INT64_MAX ? INT64_MAX : (int64_t)number));
}

void put_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

void add_text(json_t *array, const char *text)
{
    json_array_append_new(array, json_string(as_utf8(text)));
}

json_t *put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

json_t *add_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

const char *get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int collect(const char *bytes, size_t size, void *out)
{
    append_bytes(out, bytes, size);
    return 0;
}

buffer json_lines(json_t *object)
{
    buffer out = {0};
    const char *key, *separator = "{";
    json_t *value, *item;
    size_t index;
    json_object_foreach (object, key, value) {
        appendf(&out, "%s\"%s\": ", separator, key);
        separator = ",\n ";
        if (!json_array_size(value)) {
            json_dump_callback(value, collect, &out, JSON_ENCODE_ANY);
            continue;
        }
        json_array_foreach (value, index, item) {
            append(&out, index ? ",\n  " : "[\n  ");
            json_dump_callback(item, collect, &out, JSON_ENCODE_ANY);
        }
        append(&out, "]");
    }
    append(&out, "}\n");
    return out;
}

void put_bytes(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_string_nocheck(text));
}

void put_byte_list(json_t *object, const char *key, strings list)
{
    json_t *array = put_array(object, key);
    each (item, list)
        json_array_append_new(array, json_string_nocheck(*item));
}

json_t *read_json(const char *path, const char *advice)
{
    buffer contents;
    if (!read_file(path, &contents)) {
        error("cannot read '%s': %s; %s", path, why_unread(), advice);
        return NULL;
    }
    if (is_utf16(contents)) {
        error_at((struct place){.file = path}, "this file is UTF-16; save it as UTF-8");
        return NULL;
    }
    json_error_t fault;
    json_t *value = json_loads(as_utf8(without_byte_order_mark(text_of(contents))), 0, &fault);
    if (!value)
        error_at((struct place){path, fault.line > 0 ? (unsigned)fault.line : 0,
                                fault.column > 0 ? (unsigned)fault.column : 1},
                 "%s; %s", printable(fault.text), advice);
    return value;
}
