#include "report/read/fields.h"

#include "base/text.h"
#include "record/trace_format.h"

#include <inttypes.h>
#include <math.h>

static void print_string(FILE *out, const char *text)
{
    bool is_latin1 = !is_utf8(text);
    fputc_unlocked('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\' || (*at >= 0x80 && is_latin1))
            fprintf(out, "\\u%04x", *at);
        else
            fputc_unlocked(*at, out);
    fputc_unlocked('"', out);
}

static void print_number(FILE *out, enum trace_field type, const char *bytes)
{
    union {
        uint64_t bits;
        double real;
    } wide;
    memcpy(&wide, bytes, sizeof wide);
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    double real = type == TRACE_FLOAT ? narrow.real : wide.real;
    /* With fewer digits, DBL_MAX would be rounded up to what no double holds. */
    int digits = type == TRACE_FLOAT ? 7 : fabs(real) > 1e308 ? 17 : 15;
    if (type == TRACE_SIGNED)
        fprintf(out, "%" PRId64, (int64_t)wide.bits);
    else if (type == TRACE_FLOAT || type == TRACE_DOUBLE) /* JSON has no infinity */
        fprintf(out, isfinite(real) ? "%.*g" : "\"%.*g\"", digits, real);
    else
        fprintf(out, type == TRACE_ADDRESS ? "\"0x%" PRIx64 "\"" : "%" PRIu64, wide.bits);
}

void print_fields(FILE *out, const char *fields, size_t size)
{
    const char *end = fields + size, *separator = "";
    fputs(",\"args\":{", out);
    for (const char *at = fields; at < end;) {
        if (!*at) { /* the padding of a range's start, which its end's fields may follow */
            at++;
            continue;
        }
        enum trace_field type = (enum trace_field) * at;
        const char *name = at + 1, *value = name + strnlen(name, (size_t)(end - name)) + 1;
        if (value >= end)
            break;
        size_t length =
            type == TRACE_TEXT ? strnlen(value, (size_t)(end - value)) + 1 : sizeof(uint64_t);
        if (length > (size_t)(end - value))
            break;
        fputs(separator, out);
        separator = ",";
        print_string(out, name);
        fputc(':', out);
        if (type == TRACE_TEXT)
            print_string(out, value);
        else
            print_number(out, type, value);
        at = value + length;
    }
    fputc('}', out);
}
