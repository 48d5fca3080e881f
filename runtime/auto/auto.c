/* The object that `nvgen run --auto` preloads. It has no wrappers, and only tells the runtime when
 * objects are loaded. */
#include "nvgen_preload.h"
