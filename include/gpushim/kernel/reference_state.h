/* What a texture<> or surface<> reference of references.cuh holds. Compiled modules depend on this
 * layout, so it never changes; only reserved fields gain a meaning. */
#ifndef GPUSHIM_KERNEL_REFERENCE_STATE_H
#define GPUSHIM_KERNEL_REFERENCE_STATE_H

/* A variable that every module over references.cuh has. */
#define GSH_REFERENCE_MARKER __gsh_has_references

enum { GSH_REFERENCE_TEXTURE = 0x52534854, GSH_REFERENCE_SURFACE = 0x52534853 };
enum { GSH_REFERENCE_UNSAID = -1 };

/* No header is included, since NVRTC has none of the C library's. */
typedef struct gsh_reference_state {
    unsigned long long object; /* the cudaTextureObject_t or cudaSurfaceObject_t; 0 if unbound */
    int *report;     /* the address of the variable's `missed`, for copies of it; or null */
    int missed;      /* set by a use while it is unbound */
    int tag;         /* one of the two GSH_REFERENCE_ tags */
    int shape;       /* a cudaTextureType or cudaSurfaceType constant */
    int number_kind; /* of a texel's channel, as NumPy's: 'i', 'u' or 'f' */
    short number_bytes, channels;
    int normalized_values;       /* cudaReadModeNormalizedFloat */
    int coords, filter, address; /* the initializer's, as CUDA numbers them, or UNSAID */
    int reserved;
} gsh_reference_state;

#endif
