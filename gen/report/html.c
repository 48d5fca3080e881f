/* The report as a page, which draws itself from the JSON in it. */
#include "base/diagnostics.h"
#include "emit/template.h"
#include "report/formats.h"

#include <stdlib.h>

void print_html(FILE *out, struct report report)
{
    char *json = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&json, &size);
    if (!memory)
        fatal("out of memory");
    report.view = VIEW_TOP_DOWN;
    print_json(memory, report);
    if (fclose(memory) != 0)
        fatal("out of memory");

    buffer safe = {0}; /* no label can end the script element */
    for (const char *at = json; *at; at++)
        if (*at == '<')
            append(&safe, "\\u003c");
        else
            push(&safe, *at);
    free(json);
    json_t *values = json_object();
    put_bytes(values, "report", text_of(safe));
    fputs(text_of(fill_template("report/page", values)), out);
}
