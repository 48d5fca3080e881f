#include "report/read/labels.h"

#include "base/text.h"
#include "record/shapes.h"

/* An older recorder put '#' for the digits of names that it has no room for. */
const char *label_alone(const char *name)
{
    for (const char *open = name; ends_with(name, ")") && (open = strchr(open, '(')); open++) {
        const char *end = open + 1;
        while (is_name_byte(*end) || *end == '#')
            end++;
        if (end > open + 1 && *end == '=')
            return copy_bytes(name, (size_t)(open - name));
    }
    return name;
}

const char *group_of(const char *name)
{
    name = label_alone(name);
    char *group = copy(name);
    shape_of(name, group, strlen(name) + 1);
    return group;
}
