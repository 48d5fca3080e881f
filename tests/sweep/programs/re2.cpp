#include <iostream>
#include <re2/re2.h>

int main()
{
    RE2 pair("(\\w)=(\\d)");
    std::string text = "a=1 b=2 c", name;
    re2::StringPiece rest(text);
    for (int number; RE2::FindAndConsume(&rest, pair, &name, &number);)
        std::cout << name << number << '\n';
    std::cout << RE2::GlobalReplace(&text, pair, "\\2.\\1") << RE2::QuoteMeta(text) << '\n';
    std::cout << RE2("(", RE2::Quiet).error() << '\n';
}
