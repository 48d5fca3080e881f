// Builds a document, writes it, reads it back and walks it.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    double sum = 0;
    for (long round = 0; round < rounds; round++) {
        nlohmann::json cells = nlohmann::json::array();
        for (int i = 0; i < 2000; i++)
            cells.push_back({{"id", i},
                             {"name", "cell " + std::to_string(i)},
                             {"at", {i / 7.0, i % 13, true}}});
        const auto document = nlohmann::json::parse(cells.dump());
        for (const auto &cell : document)
            sum += cell["at"][0].get<double>() + cell.value("id", 0) + cell.contains("name");
        sum += document == cells;
    }
    std::printf("%g\n", sum);
}
