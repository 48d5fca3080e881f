/* The labels that a body gives to NVTX or Kokkos by hand. */
#ifndef PARSE_LABELS_H
#define PARSE_LABELS_H

#include "parse/clang.h"

void read_labels(struct parser *parser, CXCursor definition, struct body *body);

#endif
