// Values in the name, for wrappers and for guards.
// nvgen: file name=Geo
#pragma once
#include <string>
#include <string_view>

namespace geo
{
enum class Mode { Fast, Exact = -5 };

struct Op {
    int size;
    std::string str() const
    {
        if (size < 0)
            throw size; // NOLINT(cert-err09-cpp,cert-err61-cpp)
        return "add(" + std::string(static_cast<size_t>(size), 'a') + ",%s%n)";
    }
};

// nvgen: show=rows,cols(nvgen_bucket(cols)),mode args=rows,scale color=#102030 category=work
int run(long rows, unsigned long cols, Mode mode, double scale);
// nvgen: show=expr(op.str()),again(op.str().c_str())
int apply(const Op &op);
// nvgen: show=name,part args=name,part
int find(std::string name, std::string_view part); // NOLINT(performance-unnecessary-value-param)
// nvgen: mark show=*
void tick(float ratio, const char *buffer, const std::string &left_out);
} // namespace geo
