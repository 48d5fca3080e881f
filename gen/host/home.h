/* nvgen's own files, found relative to the program so that the tree can be moved. */
#ifndef HOST_HOME_H
#define HOST_HOME_H

#define RUNTIME_FILE "libnvgen.so.3"
#define PARSER_FILE "lib/nvgen/parser.so"
#define RECORDER_FILE "lib/nvgen/recorder.so"
#define AUTO_FILE "lib/nvgen/auto.so"

const char *own_program(void);

/* Reports an error if the file is missing. */
const char *home_path(const char *relative);

#endif
