#include <gflags/gflags.h>
#include <iostream>

DEFINE_double(scale, 1.5, "how much larger");

int main(int count, char **arguments)
{
    google::ParseCommandLineFlags(&count, &arguments, true);
    for (const char *value : {"2.5", "junk"}) {
        google::FlagSaver saver;
        std::cout << google::SetCommandLineOption("scale", value) << FLAGS_scale << '\n';
    }
    std::cout << google::DescribeOneFlag(google::GetCommandLineFlagInfoOrDie("scale"));
}
