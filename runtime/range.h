/* Ranges as the NVTX tool knows them: a domain's handle and finished event attributes. */
#ifndef NVGEN_RANGE_H
#define NVGEN_RANGE_H

#include "nvgen_wrap.h"

#include <nvtx3/nvToolsExt.h>
#include <stdbool.h>

/* The tool's functions. They are called directly, since NVTX's own inline functions would test on
 * every call what nvgen_range_named has tested once. */
#define TOOL(function) NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).function##_impl_fnptr

/* Never changed and never freed, so a range can end after its library has gone. */
struct nvgen_range {
    nvtxEventAttributes_t attributes;
    nvtxDomainHandle_t domain;
    int kind;
    const char *label;
};

struct nvgen_names {
    const char *symbol, *version, *label, *domain, *category;
};

/* Calls nothing, so it is safe while string functions are wrapped and not yet bound. */
struct nvgen_names nvgen_names_of(const struct nvgen_about *about);

/* Loads the tool and registers the names, each once. Null where no tool listens. With a null label,
 * the range has only its domain. Needs the lock. */
const struct nvgen_range *nvgen_range_named(int kind, uint32_t color, const char *domain,
                                            const char *label, const char *category);

/* What that has given for no colour and no category, or null. Takes no lock. */
const struct nvgen_range *nvgen_range_known(const char *domain, const char *label, int kind);

/* Loads the tool. Needs the lock. */
bool nvgen_tool_listens(void);

uint32_t nvgen_automatic_color(const char *label);

#endif
