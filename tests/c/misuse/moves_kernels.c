/* Modules, kernels and launches. Modules are of the device under test, to compile only once. */
#include "walk.h"

/* The first two are also run. Each has at most three parameters. */
enum { ADD, TALLY };
static const char *const names[] = {"add",   "tally",         "sum",         "fetch",
                                    "weigh", "put<particle>", "put<__half>", "put<float4>"};
static const int64_t parameter_counts[COUNT(names)] = {2, 1, 3, 2, 1, 2, 2, 2};

MOVE(compile, 0) {
    if (side != 0 || chance(2))
        return;
    if (chance(2)) {
        enter(KIND_module, compile_common(device).id);
        judge(GSH_OK);
        return;
    }
    /* One of the lists cannot be read, so no compiler runs. */
    const char *const strings[] = {junk(), NULL};
    int64_t counts[4] = {0};
    counts[random_below(4)] = chance(3) ? COUNT(strings) : impossible();
    const gsh_compile_desc desc = {sizeof desc, label(), strings, counts[0], strings,
                                   counts[1],   strings, strings, counts[2], strings,
                                   counts[3],   0,       0};
    must_fail();
    if (chance(2))
        judge(gsh_module_compile(LOCAL(device), pointer(junk()), &desc, NEW(module)));
    else
        judge(gsh_module_compile_file(LOCAL(device), pointer(junk()), &desc, NEW(module)));
}

MOVE(load_noise, ONE_SIDED) {
    char *image = noise();
    must_fail();
    if (chance(2))
        judge(gsh_module_load(LOCAL(device), pointer(image), size(random_below(99)), NEW(module)));
    else
        judge(gsh_module_load_file(LOCAL(device), pointer(junk()), NEW(module)));
}

MOVE(name_compiler, 0) {
    may_fail();
    judge(gsh_device_get_compiler(LOCAL(device), TEXT));
}

PLAIN_MOVE(NEEDS(module), gsh_module_get_info, A(module), INFO(gsh_module_info))
PLAIN_MOVE(NEEDS(module), gsh_module_get_kernel_name, A(module), size(random_below(5)), TEXT)
PLAIN_MOVE(NEEDS(module), gsh_module_get_native, A(module), OUT(void *))
PLAIN_MOVE(NEEDS(module), gsh_module_get_log, A(module), TEXT)
PLAIN_MOVE(NEEDS(module), gsh_module_get_variable, A(module),
           pointer(words(ANY_OF(const char *, "total", "weights", "ns::first"))), new_view())

static const char *reference_name(const char *good) {
    return pointer(words(good));
}

/* Few of the walk's images suit a declaration, so these mostly bind one of their own. */
static gsh_array fitting_array(void) {
    gsh_array array;
    const gsh_array_desc desc = {sizeof desc, .writable = 1};
    EXPECT(gsh_array_allocate(stream, GSH_FLOAT32, 1, INDICES(4), &desc, &array) == GSH_OK);
    return array;
}

MOVE(bind_texture, NEEDS(module) | NEEDS(texture)) {
    const gsh_array array = fitting_array();
    gsh_texture fitting;
    EXPECT(gsh_texture_create(array, NULL, &fitting) == GSH_OK);
    const bool fits = chance(2);
    if (!fits)
        may_fail();
    const gsh_status status =
        gsh_module_bind_texture(A(module), reference_name("samples"), fits ? fitting : A(texture));
    EXPECT(gsh_texture_release(fitting) == GSH_OK && gsh_array_release(array) == GSH_OK);
    judge(status);
}

MOVE(bind_surface, NEEDS(module) | NEEDS(surface)) {
    const gsh_array array = fitting_array();
    gsh_surface fitting;
    EXPECT(gsh_surface_create(array, &fitting) == GSH_OK);
    const bool fits = chance(2);
    if (!fits)
        may_fail();
    const gsh_status status =
        gsh_module_bind_surface(A(module), reference_name("canvas"), fits ? fitting : A(surface));
    EXPECT(gsh_surface_release(fitting) == GSH_OK && gsh_array_release(array) == GSH_OK);
    judge(status);
}

MOVE(bind_view, NEEDS(module)) {
    may_fail(); /* The view may not be dense or aligned. */
    const gsh_view *view = chance(2) ? given(BUFFER(roomy_buffer(), GSH_FLOAT32, 4), INPUT)
                                     : view_of(any_shape(any_dtype(), 1), INPUT);
    judge(gsh_module_bind_view(A(module), reference_name("samples"), view));
}

PLAIN_MOVE(NEEDS(module), gsh_module_unbind, A(module),
           reference_name(ANY_OF(const char *, "samples", "canvas")))

MOVE(find_kernel, NEEDS(module)) {
    const int64_t which = random_below(chance(2) ? TALLY + 1 : COUNT(names));
    if (judge(gsh_kernel_find(A(module), pointer(words(names[which])), words(NULL), NEW(kernel))))
        made->count = which;
}

PLAIN_MOVE(NEEDS(kernel), gsh_kernel_get_info, A(kernel), INFO(gsh_kernel_info))
PLAIN_MOVE(NEEDS(kernel), gsh_kernel_get_name, A(kernel), TEXT)
PLAIN_MOVE(NEEDS(kernel), gsh_kernel_get_native, A(kernel), OUT(void *))
PLAIN_MOVE(NEEDS(kernel), gsh_kernel_get_parameter, A(kernel),
           index_below(parameter_counts[subject[KIND_kernel]->count]), TEXT)

static gsh_argument with_read_fields_alone(gsh_argument all) {
    switch (all.kind) {
    case GSH_ARGUMENT_BUFFER:
        return ARGUMENT(BUFFER, .dtype = all.dtype, .handle = all.handle, .integer = all.integer);
    case GSH_ARGUMENT_VIEW:
    case GSH_ARGUMENT_COMPLEX:
        return (gsh_argument){all.kind, .data = all.data};
    case GSH_ARGUMENT_INTEGER:
        return INTEGER(all.integer);
    case GSH_ARGUMENT_UNSIGNED:
    case GSH_ARGUMENT_TEXTURE:
    case GSH_ARGUMENT_SURFACE:
        return (gsh_argument){all.kind, .handle = all.handle};
    case GSH_ARGUMENT_REAL:
        return REAL(all.real);
    case GSH_ARGUMENT_SCALAR:
        return ARGUMENT(SCALAR, .dtype = all.dtype, .data = all.data);
    case GSH_ARGUMENT_BYTES:
        return ARGUMENT(BYTES, .integer = all.integer, .data = all.data);
    default:
        return (gsh_argument){.kind = all.kind};
    }
}

/* For a launch of no threads, which checks its arguments and runs nothing. */
static gsh_argument wild_argument(void) {
    may_fail();
    const int32_t what = choice(GSH_ARGUMENT_SURFACE);
    gsh_argument argument = {what,
                             chance(2) ? 0 : any_dtype() - ANY_OF(int32_t, 0, 0, 0, 99),
                             (uint64_t)extreme(),
                             chance(2) ? extreme() : random_below(20),
                             real(0.5),
                             chance(8) ? NULL : noise()};
    const kind of = what == GSH_ARGUMENT_BUFFER    ? KIND_buffer
                    : what == GSH_ARGUMENT_TEXTURE ? KIND_texture
                    : what == GSH_ARGUMENT_SURFACE ? KIND_surface
                                                   : KIND_COUNT;
    if (of != KIND_COUNT)
        argument.handle = handle(of, true);
    if (what == GSH_ARGUMENT_VIEW)
        argument.data = view_of(any_shape(any_dtype(), 1), INPUT);
    return chance(8) ? argument : with_read_fields_alone(argument);
}

static gsh_argument safe_argument(int64_t kernel, int64_t index) {
    if (kernel != ADD || index > 0)
        return chance(2) ? INTEGER(number(7)) : UNSIGNED((uint64_t)size(7));
    may_fail(); /* The buffer may not be aligned. */
    return ARGUMENT(BUFFER, .dtype = constant(GSH_INT32, LAST_DTYPE),
                    .handle = spoils(BAD_HANDLE) ? bad_handle(KIND_buffer) : roomy_buffer().id,
                    .integer = size(0));
}

typedef struct request {
    bool idle;
    const gsh_launch_desc *shape;
    const gsh_argument *arguments;
    int64_t count;
} request;

static request some_request(void) {
    const int64_t kernel = subject[KIND_kernel]->count, count = parameter_counts[kernel];
    const bool idle = kernel > TALLY || chance(4);
    gsh_argument *arguments = room(count * (int64_t)sizeof *arguments);
    for (int64_t i = 0; i < count; i++)
        arguments[i] = idle ? wild_argument() : safe_argument(kernel, i);
    const gsh_launch_desc *shape =
        idle ? DESC(gsh_launch_desc, .block = {number(0)}, .threads = {0, number(9), number(1)},
                    .thread_ndim = number(3), .shared_bytes = number(0))
        : chance(2) ? DESC(gsh_launch_desc, .threads = {size(99), size(2)}, .thread_ndim = size(2))
                    : DESC(gsh_launch_desc, .grid = {size(2), size(0), size(2)},
                           .block = {size(33), size(2), size(0)}, .shared_bytes = size(16));
    return (request){idle, pointer(shape), pointer(arguments),
                     spoils(WRONG) ? ANY_OF(int64_t, count - 1, impossible()) : count};
}

MOVE(launch, NEEDS(kernel)) {
    const request wish = some_request();
    judge(gsh_kernel_launch(A(stream), A(kernel), wish.shape, wish.arguments, wish.count));
}

MOVE(bind_launch, NEEDS(kernel)) {
    const request wish = some_request();
    if (judge(gsh_launch_create(A(kernel), wish.shape, wish.arguments, wish.count, NEW(launch)))) {
        made->count = subject[KIND_kernel]->count;
        made->marked = wish.idle;
    }
}

MOVE(set_argument, NEEDS(launch)) {
    const entity *bound = subject[KIND_launch];
    const int64_t index = index_below(parameter_counts[bound->count]);
    const gsh_argument argument =
        bound->marked ? wild_argument() : safe_argument(bound->count, index);
    judge(gsh_launch_set_argument(A(launch), index, pointer(&argument)));
}

PLAIN_MOVE(NEEDS(launch), gsh_launch_get_device, A(launch), OUT(gsh_device))
PLAIN_MOVE(NEEDS(launch), gsh_launch_run, A(stream), A(launch))
