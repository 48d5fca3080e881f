/* One of each kind of C++ function that has a symbol. */
#include <cstdio>
#include <memory>
#include <string>

/* Prints its copies and moves, so that one too many shows. */
struct Loud {
    int value;
    explicit Loud(int given) : value(given) {}
    Loud(const Loud &other) : value(other.value) { std::puts("copy"); }
    Loud(Loud &&other) noexcept : value(other.value) { std::puts("move"); }
    ~Loud() { std::puts("drop"); }
};

namespace zoo
{
inline namespace v2
{

struct Small {
    float x, y;
    long z;
};

int pick(int value);
int pick(double value);
Loud pass(Loud given, Small small);
std::unique_ptr<int> bump(std::unique_ptr<int> owned);
std::string shout(const std::string &text);
__attribute__((abi_tag("tagged"))) Small flip(Small small);
int sum(int count, ...);
void fail(Loud given);
extern "C" int zoo_plain(int value);

class Value
{
    enum class Secret { one = 1 };
    struct Hidden {
        long a, b, c;
    };

public:
    explicit Value(int given);
    Value();
    ~Value();
    static int make() noexcept;
    int get() const &;
    int get() &&;
    Value operator+(const Value &other) const;
    explicit operator bool() const;
    static Hidden hide(Secret secret = Secret::one);
    static long reveal(Hidden hidden);
    int through(int (Value::*member)() const &, std::nullptr_t) const;
    friend bool operator==(const Value &a, const Value &b);

private:
    int held;
};

struct Left {
    virtual ~Left();
    virtual int left() = 0;
    long padding[3] = {};
};

struct Right {
    virtual ~Right();
    virtual int right(int more) = 0;
    virtual std::string name() = 0;
    virtual Right *self() = 0;
};

struct Both : Left, Right {
    Right *next;
    explicit Both(Right *given);
    ~Both() override;
    int left() override;
    int right(int more) override;
    std::string name() override;
    Both *self() override;
};

struct Root {
    int id;
    explicit Root(int given);
    virtual int which();
    virtual ~Root();
};

struct Branch : virtual Root {
    Branch();
    ~Branch() override;
    int which() override;
};

struct Leaf : Branch {
    Leaf();
    ~Leaf() override;
};

} // namespace v2
} // namespace zoo
