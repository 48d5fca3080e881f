#include "cli/help.h"

#include "emit/template.h"

#include <stdio.h>
#include <stdlib.h>

void exit_with_help(const char *topic)
{
    fputs(text_of(fill_template(format("help/%s", topic), json_object())), stdout);
    exit(EXIT_SUCCESS);
}

void exit_with_version(void)
{
    puts("nvgen " NVGEN_VERSION);
    exit(EXIT_SUCCESS);
}
