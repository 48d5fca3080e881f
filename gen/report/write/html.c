/* A report or a diff as a page, which draws itself from the JSON in it. */
#include "base/diagnostics.h"
#include "emit/template.h"
#include "report/write/diff.h"
#include "report/write/formats.h"

#include <stdlib.h>

struct page {
    const char *template, *command, *view;
    FILE *json; /* writes to the next two */
    char *text;
    size_t size;
};

static FILE *open_json(struct page *page)
{
    page->json = open_memstream(&page->text, &page->size);
    if (!page->json)
        exit_out_of_memory();
    return page->json;
}

static void print_page(FILE *out, struct page *page)
{
    if (fclose(page->json) != 0)
        exit_out_of_memory();
    buffer safe = {0}; /* no label can end the script element */
    for (const char *at = page->text; *at; at++)
        if (*at == '<')
            append(&safe, "\\u003c");
        else
            push(&safe, *at);
    free(page->text);
    json_t *values = json_object();
    put_text(values, "command", page->command);
    put_text(values, "view", page->view);
    put_bytes(values, "report", text_of(safe));
    fputs(text_of(fill_template(page->template, values)), out);
}

void print_html(FILE *out, struct report report)
{
    struct page page = {
        .template = "report/page", .command = "report", .view = view_names[report.view]};
    report.view = VIEW_TOP_DOWN;
    report.lists = NO_NESTED_KERNELS;
    print_json(open_json(&page), report);
    print_page(out, &page);
}

void print_diff_html(FILE *out, struct diff diff)
{
    struct page page = {.template = "report/diff", .command = "diff", .view = ""};
    diff.lists = NO_LISTS;
    print_diff_json(open_json(&page), diff);
    print_page(out, &page);
}
