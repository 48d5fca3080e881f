#pragma once

// nvgen: scoped
const char *lib_source(int count);
