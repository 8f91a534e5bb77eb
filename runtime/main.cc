#include <cstdio>

#include "runtime/contract.h"

int main() {
  fprintf(stderr, "%s: no commands yet\n", jobglot::contract::kProgramName);
  return 2;
}
