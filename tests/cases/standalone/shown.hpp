// nvgen: file name=V
// Every sort of value that show= takes.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>

namespace values
{
enum class Mode : signed char { Slow = -1, Fast = 2 };
inline int evaluated;

// nvgen: show=n,size,real,mode,at,text
inline void plain(int n, unsigned long size, float real, Mode mode, const int *at, const char *text)
{
    (void)n, (void)size, (void)real, (void)mode, (void)at, (void)text;
}

// nvgen: unique category=Texts show=text,view,made(text + "!"),size(nvgen_bucket(text.size()))
inline void strings(const std::string &text, std::string_view view)
{
    (void)text, (void)view;
}

// nvgen: show=value,T
template <class T> void any(T value)
{
    (void)value;
}

// nvgen: mark show=*
template <class T> void all(T first, const char *second)
{
    (void)first, (void)second;
}

// nvgen: scoped
inline int risky(int n)
{
    evaluated = 1;
    errno = ERANGE;
    if (n < 0)
        throw n;
    return n;
}

// nvgen: show=n,checked(risky(n))
inline void careful(int n)
{
    (void)n;
}
} // namespace values
