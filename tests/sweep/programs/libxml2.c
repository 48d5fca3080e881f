#include <libxml/parser.h>
#include <libxml/xpath.h>

int main(void)
{
    xmlDocPtr document = xmlReadDoc(BAD_CAST "<a><b>1.5</b><b>2</b></a>", NULL, NULL, 0);
    xmlNewChild(xmlDocGetRootElement(document), NULL, BAD_CAST "b", BAD_CAST "4");
    xmlXPathContextPtr context = xmlXPathNewContext(document);
    printf("%g\n", xmlXPathCastToNumber(xmlXPathEval(BAD_CAST "sum(//b)", context)));
    xmlDocDump(stdout, document);
    xmlFreeDoc(document);
}
