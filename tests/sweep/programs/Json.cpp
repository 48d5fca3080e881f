#include <iostream>
#include <json/json.h>
#include <sstream>

int main()
{
    Json::Value mesh;
    std::istringstream(R"({"name": "mesh", "sizes": [1, 2.5]})") >> mesh;
    mesh["sizes"].append(mesh["sizes"][1].asDouble() / 2);
    for (const std::string &name : mesh.getMemberNames())
        std::cout << name << mesh.get(name, 0) << '\n';
    try {
        mesh["name"].asInt();
    } catch (const Json::Exception &error) {
        std::cout << error.what() << '\n';
    }
}
