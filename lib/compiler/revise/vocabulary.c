#include "vocabulary.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The patterns are the shell's, with a space between each two. */
static bool matches(token self, const char *patterns) {
    char text[NAME_MAX], pattern[64];
    if (snprintf(text, sizeof text, "%.*s", self.length, self.chars) >= NAME_MAX)
        return false;
    for (token each; (each = token_next_listed(&patterns)).length;) {
        if (*each.chars != *text && *each.chars != '*')
            continue;
        snprintf(pattern, sizeof pattern, "%.*s", each.length, each.chars);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

truth truth_on_devices(token name) {
    if (token_is_among(name, "1 __CUDA_ARCH__ __CUDACC__ __cplusplus"))
        return TRUTH_YES;
    return token_is_among(name, "0 _WIN32 _WIN64 _MSC_VER __APPLE__") ? TRUTH_NO : TRUTH_UNKNOWN;
}

/* Editors that know only C++ write "<< <" and ">> >". In `operator<< <T>`, one ">" closes it. */
bool starts_launch(token self) {
    const char *at = self.chars;
    for (int i = 0; i < 3; i++)
        if (!token_is(token_next(&at), "<"))
            return false;
    int closed = 0;
    for (token next; closed < 3 && (next = token_next(&at)).length && !token_is(next, ";");)
        closed = token_is(next, ">") ? closed + 1 : 0;
    return closed == 3;
}

static const char host_words[] =
    "cerr endl ostream istream fstream ifstream ofstream stringstream istringstream "
    "ostringstream FILE stdin stdout stderr throw try timeval cudaError_t cudaStream_t cudaEvent_t "
    "cudaDeviceProp cudaArray cudaArray_t CUresult";
static const char host_calls[] =
    "main cuda[A-Z]* cuInit cuCtx* cuDevice* cuLaunch* cuMem* cuModule* cuStream* cublas[A-Z]* "
    "cudnn[A-Z]* cufft[A-Z]* curand[A-Z]* cusolver[A-Z]* cusparse[A-Z]* nccl[A-Z]* nvtx[A-Z]* "
    "MPI_* omp_* pthread_* gl[A-Z]* glut[A-Z]* abort exit getenv atoi atof calloc realloc rand "
    "srand drand48 time gettimeofday clock_gettime fopen fclose fread fwrite fgets fflush puts "
    "perror fprintf sprintf snprintf scanf fscanf sscanf";
static const char host_templates[] =
    "vector deque unordered_map unordered_set unique_ptr shared_ptr device_vector host_vector";
static const char host_in_std[] =
    "string map set list queue function chrono thread mutex filesystem random_device mt19937 "
    "exception runtime_error sort cin cout cerr clog";

/* Convolutions call their channels cin and cout, and clog is a complex logarithm. */
static bool is_stream(token self, token next, const char *rest) {
    if (!token_is_among(self, "cin cout clog"))
        return false;
    const token second = token_next(&rest), operand = token_next(&rest);
    return token_is(next, ".") ||
           (token_is(next, token_is(self, "cin") ? ">" : "<") && *second.chars == *next.chars &&
            !isdigit((unsigned char)*operand.chars));
}

static bool is_of_host(token self, const char *rest) {
    const token next = token_next(&rest);
    if (token_is(self, "__host__"))
        return !token_is(next, "__device__");
    if (token_is(self, "std"))
        return token_is(token_next(&rest), ":") && token_is_among(token_next(&rest), host_in_std);
    return token_is_among(self, host_words) || is_stream(self, next, rest) ||
           (token_is(next, "(") && matches(self, host_calls)) ||
           (token_is(next, "<") && token_is_among(self, host_templates));
}

unsigned traits_shown_by(token self) {
    static const struct {
        const char *words;
        unsigned traits;
    } table[] = {
        {"__global__", TRAIT_DEVICE | TRAIT_KERNEL},
        {"__device__ __constant__ __managed__ __shared__", TRAIT_DEVICE},
        {"const", TRAIT_CONST},
        {"constexpr consteval", TRAIT_CONST | TRAIT_CONSTEXPR},
        {"struct class union enum typedef using namespace", TRAIT_TYPE},
        {"; { }", TRAIT_STATEMENT},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (token_is_among(self, table[i].words))
            return table[i].traits;
    if (!token_is_word(self))
        return starts_launch(self) ? TRAIT_HOST | TRAIT_LAUNCH : 0;
    const char *rest = self.chars + self.length;
    if (token_is_among(self, "texture surface"))
        return token_is(token_next(&rest), "<") ? TRAIT_REFERENCE : 0;
    /* It bears on the types after it, whatever declaration comes next. */
    if (token_is(self, "_Pragma") && token_is(token_next(&rest), "("))
        return strncmp(token_next(&rest).chars, "\"pack", strlen("\"pack")) == 0
                   ? TRAIT_STATEMENT | TRAIT_TYPE
                   : 0;
    /* As against `template <` and `x.template f<`. */
    if (token_is(self, "template"))
        return token_is_word(token_next(&rest)) && !token_is(token_next(&rest), "<")
                   ? TRAIT_INSTANTIATION
                   : 0;
    return is_of_host(self, rest) ? TRAIT_HOST : 0;
}

bool is_library_constant(token name) {
    return matches(name, "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_[24] M_[12]_PI M_2_SQRTPI "
                         "M_SQRT2 M_SQRT1_2 FLT_* DBL_* INFINITY NAN HUGE_VAL* MAXFLOAT CHAR_BIT "
                         "*CHAR_M[AI][XN] *SHRT_M[AI][XN] *INT*_M[AI][XN] *LONG_M[AI][XN] SIZE_MAX "
                         "RAND_MAX");
}

/* A source that compiles may have its own of these, so no header gives them unasked. */
const char *lacking_definition(token name) {
#define ON_CPU(lines) "#ifdef GSH_CPU\n" lines "\n#endif"
#define RETIRED(result, name, parameters, call)                                                    \
    { #name, "static __device__ inline " #result " " #name #parameters " { return " #call "; }" }
    static const struct {
        const char *names, *lines;
    } table[] = {
        {"cudaExtent cudaPos cudaPitchedPtr cudaStream_t cudaEvent_t cudaArray cudaArray_t",
         ON_CPU("#include <gpushim/cpu/runtime_types.hpp>")},
        {"cudaTextureReadMode cudaTextureFilterMode cudaTextureAddressMode",
         ON_CPU("#include <gpushim/cpu/texture_types.hpp>")},
        {"INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX LLONG_MIN ULLONG_MAX "
         "SHRT_MAX "
         "SHRT_MIN USHRT_MAX CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX CHAR_BIT",
         "#include <limits.h>"},
        {"FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON", "#include <float.h>"},
        RETIRED(float, saturate, (float x), __saturatef(x)),
        RETIRED(int, mul24, (int a, int b), __mul24(a, b)),
        RETIRED(unsigned, umul24, (unsigned a, unsigned b), __umul24(a, b)),
        RETIRED(int, float_as_int, (float x), __float_as_int(x)),
        RETIRED(float, int_as_float, (int x), __int_as_float(x)),
        RETIRED(unsigned, float_as_uint, (float x), __float_as_uint(x)),
        RETIRED(float, uint_as_float, (unsigned x), __uint_as_float(x)),
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (token_is_among(name, table[i].names))
            return table[i].lines;
    return NULL;
}

/* Programs define the last four where they lack them, to the same effect. */
bool is_standard_macro(token name) {
    return is_library_constant(name) ||
           matches(name, "_[A-Z_]* defined true false NDEBUG NULL WIN32 WIN64 CUDA_VERSION "
                         "CUDART_VERSION GSH_CPU MIN MAX min max");
}

bool is_device_namespace(token name) {
    return token_is_among(name, "std cuda cub cooperative_groups experimental nvcuda wmma gsh");
}

static const char device_headers[] =
    "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h time.h cassert cfloat cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring "
    "ctime array complex limits tuple type_traits utility initializer_list new cuda.h "
    "cuda_runtime.h cuda_runtime_api.h cuda_texture_types.h cuda_fp[0-9]*.h cuda_bf16.h "
    "cuda_pipeline*.h cuda_awbarrier*.h cuda/* cuComplex.h curand_*.h cooperative_groups* mma.h "
    "math_constants.h math_functions.h device_functions.h device_launch_parameters.h "
    "texture_fetch_functions.h vector_functions.h vector_types.h cub/cub.cuh cub/block/* "
    "cub/warp/* cub/thread/* cub/util_type.cuh thrust/complex.h gpushim/* pycuda-*";
static const char system_headers[] =
    "algorithm any atomic bitset cctype cerrno cfenv charconv chrono clocale condition_variable "
    "csetjmp csignal cstdarg cwchar deque exception execution filesystem format forward_list "
    "fstream functional future iomanip ios iosfwd iostream istream iterator list locale map memory "
    "mutex numeric optional ostream queue random ranges ratio regex set shared_mutex span sstream "
    "stack stdexcept streambuf string string_view system_error thread typeindex typeinfo "
    "unordered_map unordered_set valarray variant vector bits/stdc++.h alloca.h ctype.h dirent.h "
    "dlfcn.h err.h errno.h execinfo.h fcntl.h fenv.h getopt.h glob.h libgen.h locale.h malloc.h "
    "memory.h netdb.h poll.h pthread.h pwd.h sched.h semaphore.h setjmp.h signal.h stdarg.h "
    "strings.h termios.h unistd.h wchar.h arpa/* linux/* netinet/* sys/*";
static const char host_headers[] =
    "builtin_types.h driver_types.h driver_functions.h cuda_*_interop.h cuda_profiler_api.h "
    "cuda_occupancy.h cudaGL.h cudaProfiler.h cublas*.h cudnn*.h cufft*.h cufile.h curand.h "
    "cusolver*.h cusparse*.h nccl.h npp*.h nvjpeg.h nvml.h nvrtc.h nvToolsExt*.h nvtx3/* thrust/* "
    "cub/device/* cub/util_allocator.cuh *intrin.h omp.h mpi.h windows.h Windows.h conio.h GL/* "
    "GLUT/* GLFW/* EGL/* SDL*.h X11/* vulkan/* opencv* Python.h pybind11/* mex.h gtest/* hdf5*.h "
    "helper_cuda*.h helper_functions.h helper_gl.h helper_image.h helper_string.h helper_timer.h "
    "cutil.h cutil_inline.h cutil_gl*.h netcdf*.h fftw3.h cblas.h lapacke.h png.h zlib.h";

header_kind header_kind_of(token name) {
    return matches(name, device_headers)   ? HEADER_DEVICE
           : matches(name, system_headers) ? HEADER_SYSTEM
           : matches(name, host_headers)   ? HEADER_HOST
                                           : HEADER_UNKNOWN;
}

const char *header_device_part(token name) {
    if (matches(name, "cublas*.h"))
        return "#include <cuComplex.h>\n#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n";
    if (matches(name, "cusolver*.h cusparse*.h"))
        return "#include <cuComplex.h>\n#include <cuda_fp16.h>\n";
    if (matches(name, "cufft*.h"))
        return "#include <cuComplex.h>\n"
               "typedef float cufftReal;\ntypedef double cufftDoubleReal;\n"
               "typedef cuComplex cufftComplex;\ntypedef cuDoubleComplex cufftDoubleComplex;\n";
    return "";
}
