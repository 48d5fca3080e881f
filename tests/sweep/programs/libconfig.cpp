#include <libconfig.h++>

int main()
{
    libconfig::Config config;
    config.readString("mesh = { sizes = [1.0, 2.5]; };");
    libconfig::Setting &sizes = config.lookup("mesh.sizes");
    sizes.add(libconfig::Setting::TypeFloat) = double(sizes[1]) / 2;
    config.write(stdout);
    try {
        config.lookup("mesh.name");
    } catch (const libconfig::SettingNotFoundException &error) {
        puts(error.getPath());
    }
}
