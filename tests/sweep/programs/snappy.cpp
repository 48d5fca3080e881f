#include <iostream>
#include <snappy-sinksource.h>
#include <snappy.h>

int main()
{
    std::string text = "a copy, a copy, a copy, a copy, a quick copy", packed;
    std::cout << snappy::Compress(text.data(), text.size(), &packed) << '\n';
    char back[64] = "";
    snappy::ByteArraySource source(packed.data(), packed.size());
    snappy::UncheckedByteArraySink sink(back);
    std::cout << snappy::Uncompress(&source, &sink) << back << '\n';
    std::cout << snappy::IsValidCompressedBuffer(packed.data(), packed.size() / 2) << '\n';
}
