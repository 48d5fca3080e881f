#include "cli/help.h"

#include "driver/libraries.h"
#include "emit/template.h"

#include <stdio.h>
#include <stdlib.h>

void exit_with_help(const char *topic)
{
    json_t *values = json_object();
    put_text(values, "shipped", join(shipped_rules(), ", "));
    fputs(text_of(fill_template(format("help/%s", topic), values)), stdout);
    exit(EXIT_SUCCESS);
}

void exit_with_version(void)
{
    puts("nvgen " NVGEN_VERSION);
    exit(EXIT_SUCCESS);
}
