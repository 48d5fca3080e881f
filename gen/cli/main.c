/* Picks the command. */
#include "base/files.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "emit/escape.h"
#include "host/cache.h"
#include "host/home.h"
#include "host/process.h"

#include <errno.h>
#include <stdio.h>

static void print_words(strings words)
{
    buffer line = {0};
    each (word, words) {
        escape_argument(&line, *word);
        push(&line, word[1] ? ' ' : '\n');
    }
    fputs(text_of(line), stdout);
}

/* Make's `include` splits at a blank that has no backslash, and a shell would keep the backslash.
 * Only a path without blanks serves both. */
static void print_for_make(const char *file)
{
    const char *path = home_path(file);
    const char *link = strpbrk(path, " \t") ? plain_link_to(home_path(".")) : NULL;
    for (path = link ? path_from(link, file) : path; *path; path++)
        printf(*path == ' ' || *path == '\t' ? "\\%c" : "%c", *path);
    putchar('\n');
}

static int print_path(const char *what)
{
    const char *library = home_path("lib");
    if (equal(what, "make"))
        print_for_make("share/nvgen/nvgen.mk");
    else if (equal(what, "cmake"))
        puts(home_path("lib/cmake/nvgen"));
    else if (equal(what, "cflags"))
        print_words(STRINGS(format("-I%s", home_path("include"))));
    else if (equal(what, "libs"))
        print_words(
            STRINGS(format("-L%s", library), "-lnvgen", "-Xlinker", format("-rpath=%s", library)));
    else
        usage_error("", "--print takes make, cmake, cflags or libs");
    return error_count() ? EXIT_BAD_INPUT : 0;
}

/* With no command named, it is gen; but a word that is no file may be a mistyped one. */
static int dispatch(const char *const *words)
{
    static int (*const commands[])(const struct options *) = {
        command_gen, command_gen,    command_list, command_check, command_migrate,
        command_run, command_report, command_tune, command_diff};
    if (!*words)
        usage_error("", "name a command or a header");
    if (equal(*words, "--help") || equal(*words, "-h") || equal(*words, "help"))
        exit_with_help(words[1] && contains(strings_from(command_names), words[1]) ? words[1]
                                                                                   : "nvgen");
    if (equal(*words, "--print") || starts_with(*words, "--print="))
        return print_path(strchr(*words, '=') ? strchr(*words, '=') + 1 : words[1] ? words[1] : "");

    int command = index_of(command_names, *words);
    const char *hint = command < 0 && !strpbrk(*words, "-./") && !is_file(*words)
                           ? suggest(command_names, *words)
                           : NULL;
    if (hint)
        usage_error("", "unknown command '%s'%s", *words, hint);
    struct options options =
        read_options(command < 0 ? COMMAND_GEN : (enum command)command, words + (command >= 0));
    if ((options.libraries.count || options.automatic) && *absolute_path(".") != '/')
        fatal("cannot tell the current directory: %s", strerror(errno));
    return commands[options.command](&options);
}

int main(int argc, char **argv)
{
    note_start_of_work();
    json_use_arena();
    prepare_for_children();
    int status = dispatch((const char *const *)argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        fatal("cannot write the output: %s", strerror(errno));
    return status;
}
