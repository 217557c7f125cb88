/* libcu++ uses this instruction for sm_70, which nv/target tells it that it has. */
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 700
#include_next <cuda/__ptx/instructions/bmsk.h>
#pragma pop_macro("__CUDA_ARCH__")
