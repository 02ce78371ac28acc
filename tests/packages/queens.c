/* An original entry point from C, against an installed Kernwerk. */
#include <kernwerk_compat.h>

int main(void) { return solve_nqueen_cuda(8, 1024) != 92; }
