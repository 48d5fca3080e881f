/* From the names of GPU kernels to short names. */
#include "check.h"

#include "base/text.h"
#include "report/read/kernel_names.h"

/* In each row, the names and then their short names are set apart by '|'. */
static const struct {
    const char *names, *expected;
} families[] = {
    {"saxpy|[memcpy HtoD]|a name of free text", "saxpy|[memcpy HtoD]|a name of free text"},
    {"void geo::scale<float, (int)4>(T1 *, int)|add(int, float *)", "geo::scale|add"},
    {"std::enable_if<(bool)1, void>::type geo::fill<int>(T1)", "geo::fill"},
    {"void geo::<unnamed>::fill<int>(T1)|void (anonymous namespace)::clear<int>(int)",
     "geo::fill|clear"},
    {"<unnamed>::fill(int)|<unnamed>::fill(int)", "fill|fill"},
    {"geo::Grid<float>::step(int)|geo::Grid<double>::step(int)",
     "geo::Grid::step<float>|geo::Grid::step<double>"},
    {"_ZN3geo5scaleIfEEvPT_|_ZN3geo5scaleIdEEvPT_|_Znonsense",
     "geo::scale<float>|geo::scale<double>|_Znonsense"},
    {"void each<(int)4, geo::Add<float>, std::array<char *, (unsigned long)3>>(int, T2)|"
     "void each<(int)8, geo::Add<geo::Half>, std::array<char *, (unsigned long)3>>(int, T2)|"
     "void each<(int)4, geo::Binary<float, geo::Mul<float>>, std::array<char *, 3ul>>(int, T2)|"
     "void each<(int)4, geo::tanh_of(geo::Iterator &)::[lambda() (instance 2)]::operator ()() "
     "const::[lambda(float) (instance 1)], std::array<char *, (unsigned long)2>>(int, T2)",
     "each<Add>|each<Add, Half>|each<Binary, Mul>|each<tanh_of>"},
    {"void run<main::[lambda(int) (instance 1)]>(T1)|void run<main::[lambda(int) (instance "
     "2)]>(T1)",
     "run<#1>|run<#2>"},
    {"void run<push()::{lambda(int)#1}>(int)|void run<pull()::{lambda(int)#1}>(int)",
     "run<push>|run<pull>"},
    {"void run<&operator<, (int)1>(int)|void run<&operator>>, (int)1>(int)",
     "run<operator<>|run<operator>>>"},
    {"void tile<(int)1, (int)2, (int)8>(int)|void tile<(int)2, (int)-1, (int)8>(int)|"
     "void tile<(int)1, (int)-1, (int)8>(int)",
     "tile<1, 2>|tile<2, -1>|tile<1, -1>"},
    {"void cast<int, unsigned long>(T1)|void cast<unsigned long, int>(T1)",
     "cast<int>|cast<unsigned long>"},
    {"void run<a::Op>(T1)|void run<b::Op>(T1)", "run<a>|run<b>"},
    {"sum(int, float *)|sum(int, Pair<int, int> *)|sum",
     "sum(int, float *)|sum(int, Pair<int, int> *)|sum"},
    {"<unnamed>::fill(int)|fill(int)|fill #2", "fill|fill #2|fill #2 #2"},
    {"void cut<a<(int|(|<|f(>", "cut|(|<|f"},
};

int main(void)
{
    EACH_ROW (family, families) {
        strings names = split(family->names, "|"), found = {0};
        struct map short_names = short_kernel_names(names);
        each (name, names)
            push(&found, map_get(&short_names, *name));
        CHECK_TEXT(join(found, "|"), family->expected);
    }
    CHECK(is_nccl_kernel("ncclKernel_AllReduce_RING_LL_Sum_float(ncclWorkElem)"));
    CHECK(is_nccl_kernel("void <unnamed>::ncclSymkDevKernel<(int)1>(int)"));
    CHECK(is_nccl_kernel("_Z22ncclDevKernel_SendRecvi"));
    CHECK(!is_nccl_kernel("void pack_for_nccl<ncclDataType_t>(ncclComm *)"));
    return check_status();
}
