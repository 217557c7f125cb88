/* Turns a volume through a texture, checks each voxel, and prints the C library's version. */
#include <gnu/libc-version.h>
#include <gpushim.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 24, LAST = SIDE - 1 };

static void check(gsh_status status) {
    if (status == GSH_OK)
        return;
    char message[512];
    gsh_error_get_message(message, sizeof message);
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static double clamp(double x) {
    return x < 0 ? 0 : x > LAST ? LAST : x;
}

/* A linear filter gives such a function back, up to its weights' steps of 1/256. */
static double ramp(double z, double y, double x) {
    return clamp(z) + 2 * clamp(y) + 4 * clamp(x);
}

int main(void) {
    static float volume[SIDE][SIDE][SIDE], turned[SIDE][SIDE][SIDE];
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                volume[z][y][x] = (float)ramp(z, y, x);

    gsh_device device;
    gsh_stream stream;
    check(gsh_device_find(NULL, &device));
    check(gsh_device_get_stream(device, &stream));
    gsh_view view = {.struct_size = sizeof view,
                     .host = volume,
                     .dtype = GSH_FLOAT32,
                     .ndim = 3,
                     .shape = {SIDE, SIDE, SIDE}};
    const gsh_array_desc storage = {.struct_size = sizeof storage};
    const gsh_texture_desc settings = {
        .struct_size = sizeof settings,
        .filter = GSH_FILTER_LINEAR,
        .address = {GSH_ADDRESS_CLAMP, GSH_ADDRESS_CLAMP, GSH_ADDRESS_CLAMP}};
    gsh_texture texture;
    check(gsh_texture_upload(stream, &view, &storage, &settings, &texture));
    const double matrix[] = {1, 0, 0, 0, 0.8, -0.6, 0, 0.6, 0.8}, offset[] = {0, 9.2, -4.6};
    view.host = turned;
    check(gsh_texture_resample(stream, texture, matrix, offset, &view));
    check(gsh_texture_release(texture));

    int wrong = 0;
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                const double exact = ramp(z, 0.8 * y - 0.6 * x + 9.2, 0.6 * y + 0.8 * x - 4.6);
                wrong += !(fabs(turned[z][y][x] - exact) <= (1 + 2 + 4) / 256.0);
            }
    printf("%d wrong under glibc %s\n", wrong, gnu_get_libc_version());
    return wrong != 0;
}
