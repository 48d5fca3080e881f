// Texts with no terminator, whose types only an instantiation knows.
#pragma once
#include <string_view>

// nvgen: show=tag(given.tag) args=tag(given.tag)
template <class T> int wav_any(const T &given)
{
    return !given.size;
}

// nvgen: show=tag
template <int N> int wav_reference(const char (&tag)[N])
{
    return !tag[0];
}

// nvgen: show=tag
template <int N> int wav_sized(const char tag[N])
{
    return !tag[0];
}

// nvgen: show=tag,view
template <class T> int wav_view(T tag, std::string_view view)
{
    return tag != view;
}
