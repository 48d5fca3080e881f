#include <iostream>
#include <pugixml.hpp>

int main()
{
    pugi::xml_document document;
    std::cout << document.load_string("<a><b x='1.5'/><b x='2'/></a>").description() << '\n';
    for (pugi::xml_node b : document.child("a").children("b"))
        b.append_attribute("half") = b.attribute("x").as_double() / 2;
    std::cout << pugi::xpath_query("sum(//@half)").evaluate_string(document) << '\n';
    document.save(std::cout);
    try {
        pugi::xpath_query unfinished("sum(");
    } catch (const pugi::xpath_exception &error) {
        std::cout << error.what() << '\n';
    }
}
