#include "zoo.hpp"

#include <cstdarg>
#include <cstdio>
#include <stdexcept>

namespace zoo
{
inline namespace v2
{

int pick(int value)
{
    return value + 1;
}
int pick(double value)
{
    return (int)(value * 2);
}
Loud pass(Loud given, Small small)
{
    given.value += (int)small.y + (int)small.z;
    return given;
}
std::unique_ptr<int> bump(std::unique_ptr<int> owned)
{
    ++*owned;
    return owned;
}
std::string shout(const std::string &text)
{
    return text + "!";
}
Small flip(Small small)
{
    return {small.y, small.x, -small.z};
}

int sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

void fail(Loud given)
{
    throw std::runtime_error(std::to_string(given.value));
}
int zoo_plain(int value)
{
    return -value;
}

Value::Value(int given) : held(given)
{
    if (given < 0)
        throw std::runtime_error("negative");
}
Value::Value() : Value(7) {}
Value::~Value()
{
    std::printf("~%d\n", held);
}
int Value::make() noexcept
{
    return 3;
}
int Value::get() const &
{
    return held;
}
int Value::get() &&
{
    return -held;
}
Value Value::operator+(const Value &other) const
{
    return Value(held + other.held);
}
Value::operator bool() const
{
    return held;
}
Value::Hidden Value::hide(Secret secret)
{
    return {(long)secret, 2, 3};
}
long Value::reveal(Hidden hidden)
{
    return hidden.a + 10 * hidden.b + 100 * hidden.c;
}
int Value::through(int (Value::*member)() const &, std::nullptr_t) const
{
    return (this->*member)();
}
bool operator==(const Value &a, const Value &b)
{
    return a.held == b.held;
}

Left::~Left()
{
    std::puts("~Left");
}
Right::~Right()
{
    std::puts("~Right");
}
Both::Both(Right *given) : next(given) {}
Both::~Both()
{
    delete next;
}
int Both::left()
{
    return 1;
}
int Both::right(int more)
{
    return next ? next->right(more + 1) : more;
}
std::string Both::name()
{
    return "both";
}
Both *Both::self()
{
    return this;
}

Root::Root(int given) : id(given) {}
int Root::which()
{
    return 0;
}
Root::~Root()
{
    std::printf("~Root %d\n", id);
}
Branch::Branch() : Root(1) {}
Branch::~Branch()
{
    std::puts("~Branch");
}
int Branch::which()
{
    return id;
}
Leaf::Leaf() : Root(2) {}
Leaf::~Leaf()
{
    std::puts("~Leaf");
}

} // namespace v2
} // namespace zoo
