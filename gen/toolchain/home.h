/* nvgen's own files, found relative to the program so that the tree can be moved. */
#ifndef TOOLCHAIN_HOME_H
#define TOOLCHAIN_HOME_H

#define RUNTIME_FILE "libnvgen.so.2"

const char *own_program(void);

/* Ends the program if the file is missing. */
const char *home_path(const char *relative);

#endif
