#include "zoo.hpp"

#include <cstdio>
#include <stdexcept>

#define SHOW(value) std::printf("%s = %ld\n", #value, (long)(value))

using zoo::Value;

static void functions()
{
    SHOW(zoo::pick(1));
    SHOW(zoo::pick(2.5));
    Loud loud(4);
    SHOW(zoo::pass(loud, {1, 2, 3}).value);
    SHOW(*zoo::bump(std::unique_ptr<int>(new int(5))));
    SHOW(zoo::shout("a").size());
    SHOW(zoo::flip({1, 2, 3}).x);
    SHOW(zoo::sum(9, 1, 2, 3, 4, 5, 6, 7, 8, 9));
    SHOW(zoo::zoo_plain(1));
    try {
        zoo::fail(Loud(6));
    } catch (const std::runtime_error &error) {
        std::puts(error.what());
    }
}

static void members()
{
    Value a(1), b;
    SHOW(Value::make());
    SHOW(a.get());
    SHOW((a + b).get());
    SHOW((bool)a);
    SHOW(Value::reveal(Value::hide()));
    SHOW(a.through(&Value::get, nullptr));
    SHOW(a == b);
    try {
        Value never(-1);
    } catch (const std::runtime_error &error) {
        std::puts(error.what());
    }
}

/* The pointers are volatile so that the calls stay virtual. */
static void second_base()
{
    zoo::Right *volatile right = new zoo::Both(new zoo::Both(nullptr));
    SHOW(right->right(1));
    SHOW(right->name().size());
    SHOW(right->self() == right);
    delete right;
}

static void virtual_base()
{
    zoo::Root *volatile root = new zoo::Leaf;
    SHOW(root->which());
    delete root;
}

int main()
{
    functions();
    members();
    second_base();
    virtual_base();
    return 0;
}
