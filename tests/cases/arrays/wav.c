#include "wav.h"

int wav_parameter(const char tag[4])
{
    return !tag;
}

int wav_typedef(const fourcc tag, ...)
{
    return !tag;
}

int wav_member(const struct chunk *chunk)
{
    return !chunk;
}

int wav_either(const struct chunk *chunk)
{
    return !chunk;
}

#ifndef __cplusplus
int wav_counted(int count, const char tag[static count + 1])
{
    return !tag[count];
}

int wav_size(void)
{
    return 1;
}

int wav_unknown(const char tag[wav_size()])
{
    return !tag;
}
#endif
