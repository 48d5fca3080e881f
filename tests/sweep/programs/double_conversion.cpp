#include <cstdio>
#include <double-conversion/double-conversion.h>
#include <initializer_list>

using namespace double_conversion;

int main()
{
    StringToDoubleConverter reader(StringToDoubleConverter::ALLOW_TRAILING_JUNK, 0, -1, "inf",
                                   "nan");
    for (const char *text : {"0.1", "1e23 m", "inf", "junk"}) {
        char digits[64];
        int used;
        StringBuilder builder(digits, sizeof digits);
        double number = reader.StringToDouble(text, strlen(text), &used);
        DoubleToStringConverter::EcmaScriptConverter().ToPrecision(number / 3, 12, &builder);
        printf("%d %s\n", used, builder.Finalize());
    }
}
