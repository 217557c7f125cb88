/* Makes NVRTC take the options and the headers that nvcc takes. */
#include "compiler.h"

#include <base/host.h>
#include <compiler/embedded_headers.h>
#include <compiler/macros.h>
#include <compiler/references.h>
#include <compiler/search_path.h>
#include <compiler/tokens.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char prelude_name[] = "gpushim/prelude.cuh";

/* NVRTC has no standard library. The prelude holds what device code can use of these. */
static const char standard_headers[] =
    "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h time.h cassert cfloat cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring "
    "ctime algorithm initializer_list iostream new";
/* These come from libcu++, name by name: all of it would make sqrt ambiguous after `using namespace
 * std`. */
static const struct {
    const char *header, *names;
} forwarded[] = {
    {"array", "array"},
    {"complex", "complex arg conj imag norm polar real"},
    {"limits", "numeric_limits"},
    {"tuple", "tuple get make_tuple tie"},
    {"type_traits",
     "bool_constant common_type common_type_t conditional conditional_t decay decay_t enable_if "
     "enable_if_t false_type integral_constant is_arithmetic is_arithmetic_v is_floating_point "
     "is_floating_point_v is_integral is_integral_v is_pointer is_pointer_v is_same is_same_v "
     "is_signed is_signed_v is_unsigned is_unsigned_v make_signed make_signed_t make_unsigned "
     "make_unsigned_t remove_const remove_const_t remove_cv remove_cv_t remove_pointer "
     "remove_pointer_t remove_reference remove_reference_t true_type"},
    {"utility", "declval index_sequence integer_sequence make_index_sequence make_pair pair swap"},
};
/* What they declare for device code is built into NVRTC, so they need not be installed. */
static const char built_in_headers[] =
    "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_texture_types.h device_functions.h "
    "device_launch_parameters.h math_functions.h texture_fetch_functions.h vector_functions.h "
    "vector_types.h";
static const char cub_text[] = "#include <gpushim/cpu/cuda/cub/cub.cuh>\n";
/* NVRTC refuses the members that are for the host alone, and has no push_macro. The "." passes
 * this header by. */
static const char thrust_complex_text[] = "#pragma once\n"
                                          "#include <complex>\n"
                                          "#include <cuda/std/limits>\n"
                                          "#undef __host__\n"
                                          "#define __host__\n"
                                          "#include <thrust/./complex.h>\n"
                                          "#undef __host__\n"
                                          "#define __host__ __location__(host)\n";
/* Thrust of CUDA 12 needs the host's standard library. Its complex is libcu++'s, but that it also
 * takes scalars of other types. */
static const char old_thrust_complex_text[] =
    "#pragma once\n"
    "#include <cuda/std/complex>\n"
    "namespace thrust { using namespace ::cuda::std; }\n"
    "#define GSH_MIXED(op) "
    "template <class T, class S, class C = cuda::std::enable_if_t<"
    "cuda::std::is_arithmetic<S>::value && !cuda::std::is_same<T, S>::value, decltype(T() * S())>> "
    "__device__ cuda::std::complex<C> operator op(const cuda::std::complex<T> &z, S s) "
    "{ return cuda::std::complex<C>(z) op C(s); } "
    "template <class T, class S, class C = cuda::std::enable_if_t<"
    "cuda::std::is_arithmetic<S>::value && !cuda::std::is_same<T, S>::value, decltype(T() * S())>> "
    "__device__ cuda::std::complex<C> operator op(S s, const cuda::std::complex<T> &z) "
    "{ return C(s) op cuda::std::complex<C>(z); }\n"
    "GSH_MIXED(+) GSH_MIXED(-) GSH_MIXED(*) GSH_MIXED(/)\n"
    "#undef GSH_MIXED\n";
/* thrust::complex declares its input and output, whose definitions are left out. */
static const char streams_text[] = "namespace std {\n"
                                   "template <typename, typename> class basic_istream;\n"
                                   "template <typename, typename> class basic_ostream;\n}\n";

static gsh_status add_header(compiler_input *out, const char *name, const char *text) {
    if (text_list_has(&out->header_names, name))
        return GSH_OK;
    TRY(text_list_add(&out->header_names, "%s", name));
    return text_list_add(&out->header_texts, "%s", text);
}

static bool folder_has(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

/* NVRTC prefers a header in memory to any file, so a file that should win is looked for here.
 * The host's own C library, in /usr/include, cannot be compiled for a GPU. */
static bool is_on_disk(const text_list *folders, const char *name, bool standard) {
    for (int64_t i = 0; i < folders->count; i++)
        if (folder_has(folders->items[i], name) &&
            !(standard && folder_has(folders->items[i], "features.h")))
            return true;
    return false;
}

/* In CUDA 12, libcu++ includes its own parts by the standard's names, and would get ours. */
static void pass_to_libcudacxx(const toolkit *kit, const char *header, writer *text) {
    char whole[64], part[96];
    snprintf(whole, sizeof whole, "cuda/std/%s", header);
    snprintf(part, sizeof part, "cuda/std/detail/libcxx/include/%s", header);
    if (kit->version < 13000 && folder_has(kit->cccl, part) && folder_has(kit->cccl, whole))
        writer_add(text, "#ifdef __cuda_std__\n#include <%s>\n#endif\n", part);
}

static gsh_status add_standard(const toolkit *kit, const text_list *folders, token name,
                               const char *names, compiler_input *out) {
    char header[32];
    snprintf(header, sizeof header, "%.*s", name.length, name.chars);
    if (is_on_disk(folders, header, true))
        return GSH_OK;
    writer text = {0};
    pass_to_libcudacxx(kit, header, &text);
    if (*names)
        writer_add(&text, "#include <cuda/std/%s>\n", header);
    for (token each; (each = token_next_listed(&names)).length;)
        writer_add(&text, "namespace std { using ::cuda::std::%.*s; }\n", each.length, each.chars);
    OWNED char *chars = text.chars;
    return text.failed ? fail_host_memory(text.length)
                       : add_header(out, header, chars ? chars : "");
}

static gsh_status add_built_in(const text_list *folders, compiler_input *out) {
    const char *names = built_in_headers;
    for (token name; (name = token_next_listed(&names)).length;) {
        char header[32];
        snprintf(header, sizeof header, "%.*s", name.length, name.chars);
        if (!is_on_disk(folders, header, false))
            TRY(add_header(out, header, ""));
    }
    return GSH_OK;
}

/* Some projects bring a copy of their own that is made for NVRTC. */
static gsh_status add_thrust_complex(const toolkit *kit, const text_list *folders,
                                     compiler_input *out) {
    if (is_on_disk(folders, "thrust/complex.h", false) &&
        !is_on_disk(folders, "cuda/std/complex", false))
        return GSH_OK;
    TRY(add_header(out, "thrust/complex.h",
                   kit->version >= 13000 ? thrust_complex_text : old_thrust_complex_text));
    TRY(add_header(out, "thrust/detail/complex/stream.h", ""));
    return is_on_disk(folders, "sstream", true) ? GSH_OK : add_header(out, "sstream", streams_text);
}

static gsh_status add_headers(const toolkit *kit, const compile_request *request,
                              compiler_input *out) {
    for (int64_t i = 0; i < request->header_names.count; i++)
        TRY(add_header(out, request->header_names.items[i], request->header_texts.items[i]));
    TRY(add_header(out, prelude_name, compiler_prelude));
    TRY(add_header(out, "cub/cub.cuh", cub_text));
    for (const embedded_header *header = embedded_headers; header->name; header++)
        TRY(add_header(out, header->name, header->text));
    __attribute__((cleanup(search_path_clear))) search_path search = {0};
    TRY(search_path_read(request, &search));
    TRY(add_thrust_complex(kit, &search.folders, out));
    if (*kit->headers)
        TRY(text_list_add(&search.folders, "%s", kit->headers));
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++) {
        const token name = {forwarded[i].header, (int)strlen(forwarded[i].header)};
        TRY(add_standard(kit, &search.folders, name, forwarded[i].names, out));
    }
    const char *names = standard_headers;
    for (token name; (name = token_next_listed(&names)).length;)
        TRY(add_standard(kit, &search.folders, name, "", out));
    return add_built_in(&search.folders, out);
}

/* nvcc's options for host code, and for what NVRTC always does. */
static bool is_idle(const char *option) {
    return option_value(option, "-O0 -O1 -O2 -O3 --debug -cubin --cubin -expt-relaxed-constexpr "
                                "--expt-relaxed-constexpr -expt-extended-lambda "
                                "--expt-extended-lambda -extended-lambda --extended-lambda") ||
           strcmp(option, "-g") == 0 || strcmp(option, "-O") == 0;
}

typedef struct choices {
    int architecture;
    char variant[2]; /* the "a" of sm_90a */
    bool has_standard;
} choices;

/* Code is always machine code for the GPU at hand, which needs no second compilation and runs on a
 * driver older than the toolkit. Only a variant's letter is heeded, where it fits that GPU. */
static gsh_status read_architecture(const char *option, const char *value, choices *chosen) {
    const char *mark = strchr(value, '_');
    char *end = NULL;
    const long asked = mark ? strtol(mark + 1, &end, 10) : 0;
    if (asked <= 0 && !token_is_among((token){value, (int)strlen(value)}, "native all all-major"))
        return fail(GSH_INVALID_ARGUMENT,
                    "the option \"%s\" got \"%s\"; give the likes of sm_80, or leave it out",
                    option, value);
    if (end && ((*end == 'a' && asked == chosen->architecture) ||
                (*end == 'f' && asked / 10 == chosen->architecture / 10)))
        *chosen->variant = *end;
    return GSH_OK;
}

/* Takes the option at `*index`, and its value if that is the next one. */
static gsh_status add_option(const string_list *given, int64_t *index, choices *chosen,
                             text_list *out) {
    const char *option = given->items[*index];
    const char *architecture =
        option_value(option, "-arch --gpu-architecture -gencode --generate-code -code --gpu-code");
    const char *folder = option_value(option, "-isystem --system-include");
    const char *for_host = option_value(option, "-Xcompiler --compiler-options");
    const char *value = architecture ? architecture : folder ? folder : for_host;
    if (value && !*value && *index + 1 < given->count)
        value = given->items[++*index];
    chosen->has_standard |= option_value(option, "-std --std") != NULL;
    if (architecture)
        return read_architecture(option, value, chosen);
    if (folder)
        return text_list_add(out, "--include-path=%s", value);
    return value || is_idle(option) ? GSH_OK : text_list_add(out, "%s", option);
}

static gsh_status add_options(const toolkit *kit, int architecture, const compile_request *request,
                              writer *macros, text_list *out) {
    choices chosen = {.architecture = architecture};
    TRY(text_list_add(out, "--pre-include=%s", prelude_name));
    TRY(text_list_add(out, "--pre-include=" MACROS_HEADER));
    /* As on the CPU, a function that is not marked __device__ can be called. */
    TRY(text_list_add(out, "--device-as-default-execution-space"));
    /* NVRTC's own cache would keep a second copy. */
    if (kit->version >= 13000)
        TRY(text_list_add(out, "--no-cache"));
    for (int64_t i = 0; i < request->include_dirs.count; i++)
        TRY(text_list_add(out, "--include-path=%s", request->include_dirs.items[i]));
    for (int64_t i = 0; i < request->options.count; i++)
        if (!macros_take(&request->options, &i, macros))
            TRY(add_option(&request->options, &i, &chosen, out));
    if (*kit->cccl)
        TRY(text_list_add(out, "--include-path=%s", kit->cccl));
    if (*kit->headers)
        TRY(text_list_add(out, "--include-path=%s", kit->headers));
    if (*kit->crt)
        TRY(text_list_add(out, "--include-path=%s", kit->crt));
    if (!chosen.has_standard)
        TRY(text_list_add(out, "--std=c++17"));
    return text_list_add(out, "--gpu-architecture=sm_%d%s", architecture, chosen.variant);
}

gsh_status compiler_input_make(const toolkit *kit, int architecture, const compile_request *request,
                               compiler_input *out) {
    writer macros = {0};
    references_include(request, &macros);
    /* Only a module's own code reaches its constant memory as such; to others it is global. */
    if (request->on_demand)
        writer_add(&macros, "#undef __constant__\n#define __constant__ __device__\n");
    const gsh_status status = add_options(kit, architecture, request, &macros, &out->options);
    OWNED char *lines = macros.chars;
    TRY(macros.failed ? fail_host_memory(macros.length) : status);
    TRY(add_header(out, MACROS_HEADER, lines ? lines : ""));
    return add_headers(kit, request, out);
}

void compiler_input_clear(compiler_input *self) {
    text_list_clear(&self->options);
    text_list_clear(&self->header_names);
    text_list_clear(&self->header_texts);
}
