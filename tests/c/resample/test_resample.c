#include "../image.h"

#include <math.h>

static const double identities[3][9] = {{1}, {1, 0, 0, 1}, {1, 0, 0, 0, 1, 0, 0, 0, 1}};

static void check_resampling(const image *picture, const double *matrix, const double *offset,
                             const int64_t *shape) {
    int ndim = picture->view.ndim;
    gsh_view out = dense(GSH_FLOAT32, ndim, shape);
    float *values = new_host(4 * element_count(out));
    OK(gsh_texture_resample(stream, picture->texture, matrix, offset, AT(in_host(values, out))));
    int64_t step = 1 + element_count(out) / 10000; /* The formula is slow. */
    for (int64_t flat = element_count(out) - 1; flat >= 0; flat -= step) {
        double index[3] = {0};
        for (int row = 0; row < ndim; row++) {
            index[row] = offset ? offset[row] : 0;
            for (int64_t column = ndim - 1, rest = flat; column >= 0; rest /= shape[column--])
                index[row] += matrix[row * ndim + column] * (double)(rest % shape[column]);
        }
        check_fetch(picture, index, values[flat]);
    }
}

TEST_EACH(the_identity_gives_the_image_back_in_every_mode, IMAGE_MODES) {
    image picture = new_image(_i);
    check_resampling(&picture, identities[picture.view.ndim - 1], NULL, picture.view.shape);
}

TEST_EACH(an_affine_map_follows_the_formula_of_each_mode, IMAGE_MODES) {
    image picture = new_image(_i);
    /* Every index is then an odd sixteenth, clear of the edges between texels. */
    double matrix[9], offset[3];
    for (int i = 0; i < COUNT(matrix); i++)
        matrix[i] = (double)(random_below(21) - 8) / 8;
    for (int i = 0; i < COUNT(offset); i++)
        offset[i] = (double)(2 * random_below(48) - 47) / 16;
    check_resampling(&picture, matrix, offset, INDICES(13, 9, 35));
}

TEST(a_permutation_matrix_transposes) {
    const float rows[] = {11, 12, 13, 21, 22, 23}, columns[] = {11, 21, 12, 22, 13, 23};
    const double swap[] = {0, 1, 1, 0};
    float result[6] = {0};
    gsh_texture texture =
        new_texture(HOST(rows, GSH_FLOAT32, 2, 3), (gsh_texture_desc){.filter = GSH_FILTER_LINEAR});
    OK(gsh_texture_resample(stream, texture, swap, NULL, AT(HOST(result, GSH_FLOAT32, 3, 2))));
    SAME_BYTES(result, columns, sizeof columns);
}

TEST_EACH(a_singular_matrix_has_a_meaning, 3) {
    image picture = new_image(_i);
    const double zeros[9] = {0}, ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, offset[] = {1, 2, 3};
    check_resampling(&picture, zeros, offset, INDICES(3, 4, 5));
    check_resampling(&picture, ones, NULL, INDICES(3, 4, 5));
}

TEST_EACH(an_output_axis_may_be_longer_than_a_grid, 3) {
    image picture = new_image(2);
    /* A grid has at most 65535 blocks in y and z. */
    int64_t shape[] = {1, 1, 1};
    shape[_i] = 16 * 65536 + 3;
    double matrix[9] = {0};
    matrix[4 * _i] = 0x1p-18;
    check_resampling(&picture, matrix, (const double[]){0, 0, 0}, shape);
}

TEST_EACH(the_output_may_have_any_layout, (IN_PINNED + 1)) {
    storage to = new_storage(_i, LAYOUT_BYTES);
    for (int round = 0; round < 12; round++) {
        image picture = new_image(round % 3);
        seed_random(round);
        gsh_view out = random_output(picture.view);
        OK(gsh_texture_resample(stream, picture.texture, identities[round % 3], NULL,
                                AT(in_storage(&to, out))));
        model_copy(to.expected, out, picture.view.host, picture.view);
        check_storage(&to, out, picture.view);
    }
}

TEST(a_texture_may_be_released_while_its_resampling_is_queued) {
    const float sent[] = {1, 2, 3}, other[] = {7, 8, 9};
    float result[3] = {0};
    gsh_view out = BUFFER(new_buffer(sizeof sent), GSH_FLOAT32, 3);
    gsh_texture texture;

    OK(gsh_texture_upload(stream, AT(HOST(sent, GSH_FLOAT32, 3)), NULL, NULL, &texture));
    OK(gsh_texture_resample(stream, texture, identities[0], NULL, &out));
    OK(gsh_texture_release(texture));
    new_texture(HOST(other, GSH_FLOAT32, 3), (gsh_texture_desc){0});
    OK(copy(HOST(result, GSH_FLOAT32, 3), out));
    SAME_BYTES(result, sent, sizeof sent);
}

TEST_EACH(a_nan_an_infinity_or_an_overflow_is_refused_wherever_it_stands, 12) {
    image picture = new_image(2);
    float values[8] = {0}, zeros[8] = {0};
    gsh_view out = HOST(values, GSH_FLOAT32, 2, 2, 2);
    const double bad[] = {NAN, INFINITY, -INFINITY, 1e39, -1e300};
    for (int i = 0; i < COUNT(bad); i++) {
        double map[12] = {0};
        map[_i] = bad[i];
        REFUSED(isfinite(bad[i]) ? GSH_OUT_OF_RANGE : GSH_INVALID_ARGUMENT,
                gsh_texture_resample(stream, picture.texture, map, map + 9, &out));
    }
    SAME_BYTES(values, zeros, sizeof zeros);
}

TEST(overflow_is_judged_at_the_outputs_far_end) {
    image picture = new_image(0);
    float values[5] = {0};
    const double step = 1e38;
    OK(gsh_texture_resample(stream, picture.texture, &step, NULL,
                            AT(HOST(values, GSH_FLOAT32, 2))));
    check_fetch(&picture, &(double){1000}, values[1]);
    REFUSED(GSH_OUT_OF_RANGE, gsh_texture_resample(stream, picture.texture, &step, NULL,
                                                   AT(HOST(values, GSH_FLOAT32, 5))));
}

TEST(resample_refuses_an_output_that_does_not_fit) {
#define RESAMPLE(on, out) gsh_texture_resample(on, picture.texture, identities[1], NULL, out)
    image picture = new_image(1);
    float values[8] = {0};
    gsh_view out = HOST(values, GSH_FLOAT32, 2, 2);
    OK(RESAMPLE(stream, AT(DENSE(GSH_FLOAT32, 0, 5))));
    REFUSED(GSH_SHAPE_MISMATCH, RESAMPLE(stream, AT(HOST(values, GSH_FLOAT32, 4))));
    REFUSED(GSH_SHAPE_MISMATCH, RESAMPLE(stream, AT(HOST(values, GSH_FLOAT32, 2, 2, 2))));
    REFUSED(GSH_TYPE_MISMATCH, RESAMPLE(stream, AT(HOST(values, GSH_INT32, 2, 2))));
    REFUSED(GSH_READ_ONLY, RESAMPLE(stream, AT(flagged(out, GSH_VIEW_READ_ONLY))));
    REFUSED(GSH_OUT_OF_RANGE, RESAMPLE(stream, AT(BUFFER(new_buffer(15), GSH_FLOAT32, 2, 2))));
    REFUSED(GSH_INVALID_ARGUMENT, RESAMPLE(stream, NULL));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_texture_resample(stream, picture.texture, NULL, NULL, &out));
    if (other_stream().id)
        REFUSED(GSH_WRONG_DEVICE, RESAMPLE(other_stream(), &out));
}
