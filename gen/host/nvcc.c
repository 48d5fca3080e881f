#include "host/nvcc.h"

#include "base/files.h"
#include "host/process.h"

#include <unistd.h>

/* Null where that name leads to another program, as under ccache. */
static const char *real_nvcc(const char *name)
{
    const char *path = name && !strchr(name, '/') ? find_program(name) : name;
    const char *real = path ? real_path(path) : NULL;
    return real && equal(base_name(real), "nvcc") ? real : NULL;
}

const char *cuda_directory(const char *name)
{
    const char *nvcc = real_nvcc(variable("CUDACXX"));
    const char *root = variable("CUDA_HOME") ? variable("CUDA_HOME") : variable("CUDA_PATH");
    if (!nvcc && !root)
        nvcc = real_nvcc("nvcc");
    root = nvcc ? directory_of(directory_of(nvcc)) : root ? root : "/usr/local/cuda";
    const char *directory = absolute_path(path_from(root, name));
    return is_directory(directory) && !equal(root, "/usr") ? directory : NULL;
}

bool is_nvcc_flag(const char *flag)
{
    static const char *const names[] = {"extended-lambda",
                                        "expt-extended-lambda",
                                        "expt-relaxed-constexpr",
                                        "rdc",
                                        "relocatable-device-code",
                                        "default-stream",
                                        "arch",
                                        "gpu-architecture",
                                        "gencode",
                                        "generate-code",
                                        NULL};
    const char *name = flag + strspn(flag, "-");
    return name > flag && index_of(names, copy_bytes(name, strcspn(name, "="))) >= 0;
}

bool nvcc_flag_lacks_value(const char *flag)
{
    return is_nvcc_flag(flag) && !strchr(flag, '=') && !strstr(flag, "lambda") &&
           !strstr(flag, "constexpr");
}

int words_of_idle_nvcc_flag(const char *const *word)
{
    strings alone = STRINGS("-G", "-lineinfo", "-save-temps");
    strings with_value = STRINGS("-ccbin", "--compiler-bindir", "-Xptxas", "-Xcudafe", "-Xfatbin",
                                 "-Xnvlink", "--threads", "-diag-suppress", "--diag-suppress");
    return contains(alone, *word) ? 1 : word[1] && contains(with_value, *word) ? 2 : 0;
}

/* Its dry run shows the commands that it would give, the host's preprocessor first. */
strings nvcc_flags(strings flags)
{
    const char *directory = cuda_directory("bin");
    strings command = STRINGS(directory ? path_from(directory, "nvcc") : "nvcc", "--dryrun",
                              "--cuda", "-x", "cu", "/dev/null");
    if (variable("CUDAHOSTCXX"))
        push_all(&command, STRINGS("-ccbin", variable("CUDAHOSTCXX")));
    strings found = {0};
    const char *answer = ask_tool(concatenated(command, flags), STDERR_FILENO);
    strings lines = split_lines(*answer ? answer : ask_tool(command, STDERR_FILENO));
    each (line, lines) {
        if (!strstr(*line, " -D__CUDACC__ ") || strstr(*line, " -D__CUDA_ARCH__="))
            continue;
        strings words = split_words(*line);
        const char *before = "";
        each (word, words) {
            if (starts_with(*word, "-D"))
                push(&found, *word);
            else if (starts_with(*word, "-I") && (*word)[strlen("-I")])
                push_all(&found, STRINGS("-idirafter", *word + strlen("-I")));
            else if (equal(before, "-isystem"))
                push_all(&found, STRINGS("-idirafter", *word));
            before = *word;
        }
        break;
    }
    return found;
}
