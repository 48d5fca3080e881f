/* nvgen report. */
#include "cli/commands.h"
#include "report/directory.h"
#include "report/formats.h"

#include <errno.h>

int command_report(const struct options *options)
{
    static const char *const views[] = {"top-down", NULL};
    static const char *const formats[] = {"text", "json", NULL};
    static void (*const printers[])(FILE *, const struct profile *) = {print_text, print_json};
    choose_value(COMMAND_REPORT, "--view", options->view ? options->view : *views, views);
    int format = choose_value(COMMAND_REPORT, "--format",
                              options->format ? options->format : *formats, formats);

    const struct profile *profile =
        read_profile(options->files.count ? options->files.items[0] : DEFAULT_TRACE);
    FILE *out = options->output ? fopen(options->output, "we") : stdout;
    if (out)
        printers[format](out, profile);
    if (!out || (out != stdout && (ferror(out) | fclose(out))))
        error("cannot write '%s': %s", options->output, strerror(errno));
    return error_count() ? EXIT_BAD_INPUT : 0;
}
