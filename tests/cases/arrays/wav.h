// nvgen: file name=W
/* Texts with no terminator, in C and C++. The client puts each at the end of its memory. */
#ifndef WAV_H
#define WAV_H

struct chunk {
    int size;
    char tag[4];
};

typedef char fourcc[4];

#define TAG_OF(of) ((of)->tag)

// nvgen: show=tag args=tag
int wav_parameter(const char tag[4]);
// nvgen: show=tag
int wav_typedef(const fourcc tag, ...);
// nvgen: show=tag(chunk->tag),cast((const char *)(const void *)chunk->tag),macro(TAG_OF(chunk))
int wav_member(const struct chunk *chunk);
// nvgen: show=tag(chunk ? chunk->tag : "no chunk")
int wav_either(const struct chunk *chunk);

#ifndef __cplusplus
// nvgen: show=tag
int wav_counted(int count, const char tag[static count + 1]);
int wav_size(void);
// nvgen: show=tag
int wav_unknown(const char tag[wav_size()]);
#endif

#endif
