#include <iostream>
#include <yaml-cpp/yaml.h>

int main()
{
    YAML::Node mesh = YAML::Load("{name: mesh, sizes: [1, 2.5]}");
    mesh["sizes"].push_back(mesh["sizes"][1].as<double>() / 2);
    std::cout << YAML::Dump(YAML::Clone(mesh)) << '\n';
    try {
        YAML::Load("[1, 2");
    } catch (const YAML::ParserException &error) {
        std::cout << error.what() << '\n';
    }
}
