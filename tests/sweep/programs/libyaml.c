#include <yaml.h>

int main(void)
{
    const unsigned char text[] = "{name: mesh, sizes: [1, 2, 3]}";
    yaml_parser_t parser;
    yaml_emitter_t emitter;
    yaml_event_t event = {0};
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, text, sizeof text - 1);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stdout);
    yaml_emitter_set_canonical(&emitter, 1);
    while (event.type != YAML_STREAM_END_EVENT)
        if (!yaml_parser_parse(&parser, &event) || !yaml_emitter_emit(&emitter, &event))
            return 1;
}
