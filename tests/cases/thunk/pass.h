/* A library whose functions call back. They are variadic, so that only the thunk can forward them.
 */
#ifndef PASS_H
#define PASS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef long pass_back(long value);

/* Gives back(value) + 1. */
// nvgen: scoped
long pass_call(pass_back *back, long value, ...);

/* Jumps to pass_call. */
// nvgen: scoped
long pass_jump(pass_back *back, long value, ...);

/* Gives back(value), and then begins a span. */
// nvgen: begin=job(value)
long pass_begin(pass_back *back, long value, ...);

/* Jumps to pass_begin. */
// nvgen: scoped
long pass_jump_begin(pass_back *back, long value, ...);

/* So does this one, which begins a span of its own. */
// nvgen: begin=task(value)
long pass_begin_both(pass_back *back, long value, ...);

// nvgen: end=job(value) end=task(value)
void pass_end(long value);

#ifdef __cplusplus
}
#endif
#endif
