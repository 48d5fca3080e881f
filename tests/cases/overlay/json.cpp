#include <iostream>
#include <nlohmann/json.hpp>

int main()
{
    auto document = nlohmann::json::parse(R"({"cells": [3, 1, 2], "name": "mesh"})");
    document["cells"].push_back(4);
    document.merge_patch({{"name", "grid"}});
    try {
        document = nlohmann::json::parse("[1,");
    } catch (const nlohmann::json::parse_error &error) {
        std::cout << error.what() << '\n';
    }
    std::cout << document.dump() << ' ' << document.size() << '\n';
}
