#include "answer.h"

__global__ void answer(int *out) {
    *out = ANSWER;
}
