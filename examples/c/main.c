#include <heddle.h>
#include <stdio.h>

int main(void) {
  double a[2][2][2] = {{{2, 1}, {1, 2}}, {{5, 0}, {0, 4}}}, w[2][2], v[2][2][2];
  if (heddle_eigh(NULL, HEDDLE_ARRAY(a, HEDDLE_FLOAT64, 2, 2, 2), NULL,
                  HEDDLE_ARRAY(w, HEDDLE_FLOAT64, 2, 2), HEDDLE_ARRAY(v, HEDDLE_FLOAT64, 2, 2, 2),
                  NULL, 0, 0) != HEDDLE_OK) {
    fprintf(stderr, "%s\n", heddle_message());
    return 1;
  }
  printf("%g %g and %g %g, with %s\n", w[0][0], w[0][1], w[1][0], w[1][1],
         heddle_instruction_set());
}
