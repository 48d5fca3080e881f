#include <vector>

int primes::count_below(int limit)
{
    std::vector<bool> crossed_out(limit);
    int count = 0;
    for (int number = 2; number < limit; number++) {
        if (crossed_out[number])
            continue;
        count++;
        for (int multiple = 2 * number; multiple < limit; multiple += number)
            crossed_out[multiple] = true;
    }
    return count;
}
