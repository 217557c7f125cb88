/* Uses all of <gpushim/helpers.h>, as C and as C++, and prints what it got for Python to judge. */
#include <gpushim/helpers.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define COMPLEX(type) std::complex<type>
#define COMPLEX_OF(x, y) std::complex<float>(x, y)
#else
#include <complex.h>
#define COMPLEX(type) type _Complex
#define COMPLEX_OF(x, y) (x + y * I)
#endif

static void show(const char *name, const gsh_view *view, const void *host) {
    char dtype[16];
    gsh_dtype_get_name(view->dtype, dtype, sizeof dtype, NULL);
    printf("%s: %s", name, dtype);
    for (int axis = 0; axis < view->ndim; axis++)
        printf(" %d", (int)view->shape[axis]);
    puts(view->host != host ? " elsewhere" : view->flags == GSH_VIEW_READ_ONLY ? " const" : "");
}

#define SHOW(type, extents)                                                                        \
    do {                                                                                           \
        static type array extents;                                                                 \
        show(#type #extents, &GSH_VIEW(array), array);                                             \
    } while (0)

static void show_views(int rows) {
    SHOW(bool, [1]);
    SHOW(int8_t, [2]);
    SHOW(int16_t, [2][1]);
    SHOW(int32_t, [1][2][3]);
    SHOW(int64_t, [2]);
    SHOW(long long, [2]);
    SHOW(uint8_t, [1][2][3][4][5][6][7][8]);
    SHOW(uint16_t, [2]);
    SHOW(uint32_t, [2]);
    SHOW(size_t, [2]);
    SHOW(unsigned long long, [2]);
    SHOW(COMPLEX(float), [2]);
    SHOW(COMPLEX(double), [2]);

    const float table[2][3] = {{0}};
    double values[24], *next = values;
    show("table", &GSH_VIEW(table), table);
    show("row", &GSH_VIEW(table[1]), table[1]);
    show("const pointer", &GSH_HOST_VIEW(&table[0][0], 6), table);
    show("pointer", &GSH_HOST_VIEW(next++, rows++, sizeof(int32_t)), values);
    printf("evaluated: %d %d\n", (int)(next - values), rows);
#ifndef __cplusplus
    float varying[rows][rows + 1];
    show("varying", &GSH_VIEW(varying), varying);
#else
    const gsh_view &kept = GSH_VIEW(values);
    if (kept.struct_size != sizeof kept)
        puts("a reference did not keep its view");
#endif
}

static void check(gsh_status status) {
    char message[512];
    gsh_error_get_message(message, sizeof message);
    if (status != GSH_OK)
        exit(fputs(message, stderr) ? 1 : 2);
}

static void show_launch(const char *path) {
    gsh_device device;
    gsh_stream stream;
    gsh_module module;
    gsh_kernel kernel;
    gsh_buffer buffer;
    gsh_texture texture;
    const float image[2] = {5, 6};
    double got[10];
    check(gsh_device_find("cpu", &device));
    check(gsh_device_get_stream(device, &stream));
    check(gsh_module_load_file(device, path, &module));
    check(gsh_kernel_find(module, "gather", NULL, &kernel));
    check(gsh_buffer_allocate(stream, sizeof got, &GSH_DESC(gsh_buffer_desc, .label = "got"),
                              &buffer));
    check(
        gsh_texture_upload(stream, &GSH_VIEW(image), NULL, &GSH_DESC(gsh_texture_desc), &texture));

    enum { SEVEN = 7 };
    const struct { int first, second; } pair = {8, 9};
    const gsh_view out = GSH_BUFFER_VIEW(buffer, double, 10);
#define LAUNCH(view, count)                                                                        \
    gsh_kernel_launch(stream, kernel, &GSH_THREADS(1, 1),                                          \
                      GSH_ARGUMENTS(view, 0.1, 0.25f, count, UINT64_MAX, SEVEN,                    \
                                    COMPLEX_OF(1.f, 2.f), GSH_STRUCT(pair), GSH_NULL, texture))
    check(LAUNCH(&out, 1));
    check(LAUNCH(GSH_BUFFER_VIEW(buffer, double, 10), -3L));
    check(gsh_view_copy(stream, &GSH_VIEW(got), &out));
    printf("launched:");
    for (int i = 0; i < 10; i++)
        printf(" %.17g", got[i]);
    printf("\nrefused: %d %d %d %d\n", LAUNCH(out, 1.5) == GSH_TYPE_MISMATCH,
           LAUNCH(out, 1L << 40) == GSH_OUT_OF_RANGE,
           LAUNCH(GSH_BUFFER_VIEW(buffer, float, 10), 1) == GSH_TYPE_MISMATCH,
           LAUNCH(GSH_BUFFER_VIEW(buffer, const double, 10), 1) == GSH_READ_ONLY);

    const gsh_launch_desc shape = GSH_THREADS(4, 5, 6);
    printf("threads: %d %d %d\n", (int)shape.thread_ndim, (int)shape.threads[0],
           (int)shape.threads[2]);
}

int main(int argc, char **argv) {
    show_views(argc);
    show_launch(argv[1]);
    return GSH_DTYPE(float) != GSH_FLOAT32;
}
