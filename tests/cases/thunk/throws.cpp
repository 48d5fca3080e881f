// Throws through the thunk in several ways. ENTRY gives 0 if each was caught in the right place.
#include "pass.h"

#ifndef ENTRY
#define ENTRY main
#else
extern "C" int ENTRY();
#endif

static int cleaned;
static volatile long seed = 3;

struct cleanup {
    ~cleanup() { cleaned++; }
};

static long fail(long value)
{
    throw value;
}

static long clean_up_and_fail(long value)
{
    cleanup each;
    return pass_call(fail, value);
}

static long catch_and_throw_on(long value)
{
    try {
        return pass_jump(fail, value);
    } catch (long) {
        throw;
    }
}

// The catcher is the thunk's own caller, and has values in the registers that calls preserve.
__attribute__((noinline)) static bool catches(long (*pass)(pass_back *, long, ...), pass_back *back)
{
    long a = seed, b = seed * 5, c = seed * 7, d = seed * 11;
    try {
        pass(back, 100, 1, 2, 3, 4, 5, 6, 7, 8);
    } catch (long thrown) {
        return thrown + a + b + c + d == 172;
    }
    return false;
}

int ENTRY()
{
    cleaned = 0;
    bool right = catches(pass_call, fail) && catches(pass_jump, fail) &&
                 catches(pass_call, clean_up_and_fail) && catches(pass_call, catch_and_throw_on) &&
                 catches(pass_begin, fail);
    pass_end(0);
    return !right || cleaned != 1;
}
