/* --help and --version. The texts are in templates/help/. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

/* `topic` is a command's name, or "nvgen". */
_Noreturn void exit_with_help(const char *topic);
_Noreturn void exit_with_version(void);

#endif
