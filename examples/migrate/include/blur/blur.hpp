// A header-only library with ranges of its own making. docs/check.md migrates it.
#pragma once

#include "trace.hpp"

#include <vector>

namespace blur
{

template <class T> class Signal
{
public:
    explicit Signal(int size) : samples(size)
    {
        BLUR_RANGE("Blur::Signal::Signal");
        samples[size / 2] = 1;
    }

    T smooth(int passes)
    {
        BLUR_RANGE("Blur::Signal::smooth(passes=" + std::to_string(passes) + ")");
        {
            BLUR_RANGE("Blur::Signal::smooth::filter", level::api, 0xFFFFA500);
            for (int i = 0; i < passes; i++)
                pass();
        }
        T peak = 0;
        for (T sample : samples)
            peak = sample > peak ? sample : peak;
        return peak;
    }

private:
    void pass()
    {
        BLUR_RANGE("pass", level::internal);
        std::vector<T> old = samples;
        for (unsigned i = 1; i + 1 < old.size(); i++)
            samples[i] = (old[i - 1] + 2 * old[i] + old[i + 1]) / 4;
    }

    std::vector<T> samples;
};

} // namespace blur
