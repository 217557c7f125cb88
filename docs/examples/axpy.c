/* Runs axpy.cu, built ahead of time: ./axpy axpy.fatbin, or axpy.so on the CPU. */
#include <gpushim/helpers.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

static void check(gsh_status status) {
    if (status == GSH_OK)
        return;
    char message[1024];
    gsh_error_get_message(message, sizeof message);
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static gsh_view upload(gsh_stream stream, const float *values) {
    gsh_buffer buffer;
    check(gsh_buffer_allocate(stream, N * sizeof *values, NULL, &buffer));
    const gsh_view target = GSH_BUFFER_VIEW(buffer, float, N);
    check(gsh_view_copy(stream, &target, &GSH_HOST_VIEW(values, N)));
    return target;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: axpy IMAGE\n", stderr);
        return EXIT_FAILURE;
    }
    gsh_device device;
    gsh_stream stream;
    check(gsh_device_find(NULL, &device));
    check(gsh_device_get_stream(device, &stream));

    gsh_module module;
    gsh_kernel axpy;
    check(gsh_module_load_file(device, argv[1], &module));
    /* A GPU's image does not record the types of a kernel with C linkage. */
    check(gsh_kernel_find(module, "axpy", "float *y, const float *x, float a, int n", &axpy));
    gsh_module_release(module);

    float values[N];
    for (int i = 0; i < N; i++)
        values[i] = (float)i;
    const gsh_view x = upload(stream, values);
    for (int i = 0; i < N; i++)
        values[i] = 1;
    const gsh_view y = upload(stream, values);

    check(gsh_kernel_launch(stream, axpy, &GSH_THREADS(N), GSH_ARGUMENTS(y, x, 2.0, N)));
    check(gsh_view_copy(stream, &GSH_VIEW(values), &y));
    gsh_buffer_release(x.buffer);
    gsh_buffer_release(y.buffer);
    gsh_kernel_release(axpy);

    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += values[i];
    printf("the sum of 2i + 1 for i below %d is %.0f\n", N, sum);
    return EXIT_SUCCESS;
}
