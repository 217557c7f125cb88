/* What a kernel receives for a gsh::texture or gsh::surface parameter of kernel.cuh. Compiled
 * kernels depend on this layout, so it never changes; only reserved fields gain a meaning. */
#ifndef GPUSHIM_IMAGE_ARGUMENT_H
#define GPUSHIM_IMAGE_ARGUMENT_H

/* No header is included, since NVRTC has none of the C library's. Axes are x, y, z. */
typedef struct gsh_image_argument {
    unsigned long long object; /* the cudaTextureObject_t or cudaSurfaceObject_t */
    unsigned long long raw;    /* a texture that reads elements at texel coordinates, unfiltered */
    double border[4]; /* for each channel, or real and imaginary part, in the data's units */
    int extent[3];    /* 1 for an axis that it lacks */
    int layers;       /* 1 unless layered */
    int dtype, channels, kind, ndim;
    int filter, coords, address[3];
    int normalized_values; /* `object` gives integers as normalized floats */
    float scale;
    int linear_memory; /* over a 1D buffer, so read with tex1Dfetch */
    int read;          /* a GSH_READ_ constant */
    int coarse;        /* `object` filters this type too coarsely, so software does */
    int reserved[2];
} gsh_image_argument;

#endif
