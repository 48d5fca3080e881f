// Writes a document of many tables, reads it back and walks it.
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <toml++/toml.h>

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
    double sum = 0;
    for (long round = 0; round < rounds; round++) {
        toml::array cells;
        for (int i = 0; i < 1000; i++)
            cells.push_back(toml::table{{"id", i},
                                        {"name", "cell " + std::to_string(i)},
                                        {"at", toml::array{i / 7.0, 1.5}}});
        std::ostringstream text;
        text << toml::table{{"cells", cells}};
        const toml::table document = toml::parse(text.str());
        for (const auto &cell : *document["cells"].as_array())
            sum += cell.at_path("at[0]").value_or(0.0) + (*cell.as_table())["id"].value_or(0);
    }
    std::printf("%g\n", sum);
}
