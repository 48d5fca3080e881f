// Every kind of body that takes a guard.
// nvgen: file name=S
#pragma once
#include <stdexcept>

namespace shapes
{
inline namespace v1
{
// nvgen: scoped
template <class T> T twice(T value);
template <class T> T twice(T other)
{
#ifdef __clang__
#pragma clang fp contract(off)
#endif
    return other + other;
}
template <> inline char twice(char value)
{
    return value;
}

// nvgen: scoped label=Box
template <class T> class box
{
public:
    explicit box(T given) : held(given) { spin(); }
    ~box() { spin(); }
    T get() const { return held; }
    void forward() { spin(); }
    void outside();
    template <class U> void member(U);
    box &operator+=(const box &)
    {
        spin();
        return *this;
    }
    explicit operator bool() const { return spin(); }
    friend bool operator==(const box &a, const box &) { return a.spin(); }
    void fail() { throw std::runtime_error("failed"); } // nvgen: unique

private:
    bool spin() const
    {
        for (volatile int i = 0; i < 2;)
            i = i + 1;
        return true;
    }
    T held;
};

template <class T> void box<T>::outside()
{
    spin();
}
template <class T> template <class U> void box<T>::member(U)
{
    outside();
}

template <class T> struct box<T *> {
    void partial() { box<int>(0); }
};

// nvgen: scoped
inline int handled()
try {
    throw 1;
} catch (int thrown) {
    return twice(thrown);
}

struct Guarded {
    Guarded() // nvgen: scoped
    try : number(1) {
        twice(number);
    } catch (...) {
    }
    int number;
};

inline void tick() {} // nvgen: mark domain=Clock category=Ticks color=red
} // namespace v1
} // namespace shapes
