#include <expat.h>
#include <stdio.h>

static void start(void *parser, const char *name, const char **attributes)
{
    printf("%s %s at %lu\n", name, attributes[1], XML_GetCurrentColumnNumber(parser));
}

int main(void)
{
    const char text[] = "<a n='1'><b n='2'/><c n='3'></a>";
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_UseParserAsHandlerArg(parser);
    XML_SetStartElementHandler(parser, start);
    XML_Parse(parser, text, sizeof text - 1, 1);
    puts(XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}
