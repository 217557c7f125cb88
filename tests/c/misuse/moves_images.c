/* Arrays, textures and surfaces. */
#include "walk.h"

typedef struct image {
    gsh_view shape;
    const gsh_array_desc *desc;
} image;

static image some_image(void) {
    const int32_t form = chance(2) ? GSH_ARRAY_PLAIN : (int32_t)random_below(4);
    const int32_t dtype = GSH_INT8 + (int32_t)random_below(LAST_DTYPE - 1);
    const int32_t channels = dtype_size(dtype) <= 4 && chance(3) ? ANY_OF(int32_t, 2, 3, 4) : 1;
    const int64_t n = 1 + random_below(3);
    gsh_view shape = form == GSH_ARRAY_CUBEMAP           ? DENSE(dtype, 6, n, n)
                     : form == GSH_ARRAY_LAYERED_CUBEMAP ? DENSE(dtype, 2, 6, n, n)
                     : form == GSH_ARRAY_LAYERED         ? small_shape(dtype, ANY_OF(int32_t, 2, 3))
                                                 : small_shape(dtype, ANY_OF(int32_t, 1, 2, 3));
    if (channels > 1)
        shape.shape[shape.ndim++] = channels;
    return (image){shape, DESC(gsh_array_desc, label(), label(), constant(form, 3),
                               constant(channels, 4), choice(1), reserved())};
}

MOVE(allocate_array, 0) {
    image wish = some_image();
    int64_t *extent = &wish.shape.shape[random_below(wish.shape.ndim)];
    *extent = number(*extent);
    judge(gsh_array_allocate(LOCAL(stream), constant(wish.shape.dtype, LAST_DTYPE),
                             constant(wish.shape.ndim, GSH_MAX_NDIM), pointer(wish.shape.shape),
                             wish.desc, NEW(array)));
}

MOVE(create_array, 0) {
    const image wish = some_image();
    judge(gsh_array_create(LOCAL(stream), view_of(wish.shape, INPUT), wish.desc, NEW(array)));
}

static gsh_array_info describe_array(void) {
    gsh_array_info info = {.struct_size = sizeof info};
    EXPECT(gsh_array_get_info(GOOD(array), &info) == GSH_OK);
    return info;
}

static void copy_region(__typeof__(gsh_array_write) *transfer, int role) {
    const gsh_array_info info = describe_array();
    gsh_view region = dense(info.dtype, info.ndim, info.shape);
    if (element_count(region) * dtype_size(info.dtype) > LAYOUT_BYTES / 4)
        return;
    int64_t *origin = chance(2) ? NULL : room(info.ndim * (int64_t)sizeof *origin);
    for (int axis = 0; origin && axis < info.ndim - (info.channels > 1); axis++) {
        const int64_t start = random_below(info.shape[axis]);
        region.shape[axis] = 1 + random_below(info.shape[axis] - start);
        origin[axis] = number(start);
    }
    judge(transfer(A(stream), LOCAL(array), origin, view_of(region, role)));
}

MOVE(write_array, NEEDS(array)) {
    copy_region(gsh_array_write, INPUT);
}

static gsh_status convert_region(gsh_stream on, gsh_array array, const int64_t *origin,
                                 const gsh_view *source) {
    if (source && source->struct_size >= (int64_t)sizeof *source && source->buffer.id)
        must_fail();
    return gsh_array_convert(on, array, origin, source, NULL);
}

MOVE(convert_array, NEEDS(array)) {
    copy_region(convert_region, INPUT);
}

MOVE(read_array, NEEDS(array)) {
    copy_region(gsh_array_read, OUTPUT);
}

PLAIN_MOVE(NEEDS(array), gsh_array_get_info, A(array), INFO(gsh_array_info))
PLAIN_MOVE(NEEDS(array), gsh_array_get_native, A(array), OUT(void *))

MOVE(create_surface, NEEDS(array)) {
    if (!describe_array().writable)
        must_fail();
    judge(gsh_surface_create(LOCAL(array), NEW(surface)));
}

PLAIN_MOVE(NEEDS(surface), gsh_surface_get_array, LOCAL(surface), NEW(array))
PLAIN_MOVE(NEEDS(surface), gsh_surface_get_device, A(surface), OUT(gsh_device))
PLAIN_MOVE(NEEDS(surface), gsh_surface_get_native, A(surface), OUT(uint64_t))

static const gsh_texture_desc *texture_desc(void) {
    if (chance(3))
        return NULL;
    may_fail(); /* Many settings do not go together. */
    const int32_t mode = chance(2) ? GSH_ADDRESS_CLAMP : choice(GSH_ADDRESS_MIRROR);
    return DESC(gsh_texture_desc, choice(GSH_FILTER_LINEAR), choice(GSH_COORDS_NORMALIZED),
                chance(2) ? GSH_READ_AUTO : choice(GSH_READ_NORMALIZED), {mode, mode, mode},
                {real(mode == GSH_ADDRESS_BORDER)});
}

PLAIN_MOVE(NEEDS(array), gsh_texture_create, LOCAL(array), texture_desc(), NEW(texture))

MOVE(upload_texture, 0) {
    const image wish = some_image();
    judge(gsh_texture_upload(LOCAL(stream), view_of(wish.shape, INPUT), wish.desc, texture_desc(),
                             NEW(texture)));
}

MOVE(wrap_texture, 0) {
    const gsh_view shape = chance(2) ? DENSE(real_dtype(), 100) : DENSE(real_dtype(), 5, 64);
    may_fail(); /* The buffer may not be aligned. */
    if (!judge(gsh_texture_wrap(given(in_buffer(roomy_buffer(), shape), INPUT), constant(1, 4),
                                texture_desc(), NEW(texture))))
        return;
    /* A spoilt view may have been of the other device. */
    gsh_texture_info info = {.struct_size = sizeof info};
    EXPECT(gsh_texture_get_info((gsh_texture){made->id}, &info) == GSH_OK);
    made->side = info.device.id != device.id;
    made->marked = true;
}

MOVE(get_textures_array, NEEDS(texture)) {
    if (subject[KIND_texture]->marked)
        must_fail();
    judge(gsh_texture_get_array(LOCAL(texture), NEW(array)));
}

PLAIN_MOVE(NEEDS(texture), gsh_texture_get_info, A(texture), INFO(gsh_texture_info))
PLAIN_MOVE(NEEDS(texture), gsh_texture_get_native, A(texture), OUT(uint64_t))

static gsh_texture_info describe_texture(void) {
    gsh_texture_info info = {.struct_size = sizeof info};
    EXPECT(gsh_texture_get_info(GOOD(texture), &info) == GSH_OK);
    return info;
}

static const gsh_view *samples(gsh_view shape, const gsh_texture_info *info) {
    if (info->channels > 1)
        shape.shape[shape.ndim++] = info->channels;
    return view_of(retyped(shape, info->sample_dtype), OUTPUT);
}

MOVE(sample, NEEDS(texture)) {
    const gsh_texture_info info = describe_texture();
    const int64_t n = random_below(50);
    const gsh_view points = DENSE(ANY_OF(int32_t, GSH_FLOAT32, GSH_FLOAT64), n, info.ndim);
    judge(gsh_texture_sample(A(stream), LOCAL(texture), view_of(points, INPUT),
                             samples(DENSE(0, n), &info)));
}

MOVE(resample, NEEDS(texture)) {
    const gsh_texture_info info = describe_texture();
    if (info.kind != GSH_ARRAY_PLAIN)
        must_fail();
    if (subject[KIND_texture]->marked)
        may_fail();
    if (chance(2))
        judge(gsh_texture_transform(
            A(stream), LOCAL(texture), zeros(DENSE(real_dtype(), info.ndim)), NULL,
            choice(GSH_AXES_FORTRAN), samples(any_shape(0, info.ndim), &info)));
    else
        judge(gsh_texture_resample(A(stream), LOCAL(texture), pointer(reals(info.ndim * info.ndim)),
                                   chance(2) ? NULL : reals(info.ndim),
                                   samples(any_shape(0, info.ndim), &info)));
}
