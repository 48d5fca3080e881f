// Guards whose code is the same but for the site, so that a compiler or linker might merge it.
// nvgen: file name=Cell
#pragma once

// nvgen: scoped
template <class T> inline __attribute__((always_inline)) T left(T value)
{
    return value;
}

// nvgen: scoped
template <class T> inline __attribute__((always_inline)) T right(T value)
{
    return value;
}

// nvgen: args=value
template <class T> __attribute__((noinline)) T shared(T value)
{
    return value;
}
