#include "scan.h"

#include "contain.cuh"

#include <cub/device/device_scan.cuh>
#include <kernels/scan/scan_tree.cuh>
#include <thrust/iterator/transform_iterator.h>
#include <type_traits>

namespace {

template <class Source, class Target>
struct widen {
    bool counts;

    __host__ __device__ Target operator()(Source value) const {
        return sizeof value == 1 && counts ? Target(value != 0) : Target(value);
    }
};

/* CUB adds in the type that it reads, and has its tuned loads for plain pointers only. */
template <class Source, class Target>
auto read_as(const scan_job &job) {
    const Source *first = static_cast<const Source *>(job.source);
    if constexpr (sizeof(Source) == sizeof(Target))
        return first;
    else
        return thrust::make_transform_iterator(first, widen<Source, Target>{job.counts});
}

template <class Source, class Target>
cudaError_t scan_integers(const scan_job &job, void *scratch, size_t &bytes, cudaStream_t stream) {
    const auto source = read_as<Source, Target>(job);
    Target *target = static_cast<Target *>(job.target);
    return job.exclusive
               ? cub::DeviceScan::ExclusiveSum(scratch, bytes, source, target, job.count, stream)
               : cub::DeviceScan::InclusiveSum(scratch, bytes, source, target, job.count, stream);
}

/* While some tiles wait for earlier ones, others must keep the bus busy. Turing has no room. */
#if __CUDA_ARCH__ == 750
constexpr int TILES_PER_MULTIPROCESSOR = 2;
#else
constexpr int TILES_PER_MULTIPROCESSOR = 6;
#endif

template <class T>
__global__ void __launch_bounds__(TILE_THREADS, TILES_PER_MULTIPROCESSOR)
    scan_tiles(const T *source, T *target, int64_t count, bool exclusive, tree nodes) {
    scan_tile(source, target, count, exclusive, nodes);
}

/* CUB groups the terms as its blocks happen to finish, which only integers cannot tell. */
template <class T>
cudaError_t scan_floats(const scan_job &job, void *scratch, size_t &bytes, cudaStream_t stream) {
    const int64_t tiles = (job.count - 1) / TILE_TERMS<T> + 1;
    bytes = tree::bytes_for(tiles);
    if (!scratch)
        return cudaSuccess;
    if (cudaMemsetAsync(scratch, 0, bytes, stream) == cudaSuccess)
        scan_tiles<<<unsigned(tiles), TILE_THREADS, 0, stream>>>(
            static_cast<const T *>(job.source), static_cast<T *>(job.target), job.count,
            job.exclusive, tree(scratch));
    return cudaGetLastError();
}

template <class Source, class Target>
cudaError_t scan(const scan_job &job, void *scratch, size_t &bytes, cudaStream_t stream) {
    if constexpr (std::is_floating_point_v<Target>)
        return scan_floats<Target>(job, scratch, bytes, stream);
    else
        return scan_integers<Source, Target>(job, scratch, bytes, stream);
}

#define SCAN_ROW(constant, source_type, target_type) scan<source_type, target_type>,
constexpr decltype(&scan<float, float>) scans[] = {SCAN_TABLE(SCAN_ROW)};

} // namespace

cudaError_t cub_scan(const scan_job *job, void *scratch, size_t *scratch_bytes,
                     cudaStream_t stream) {
    return contain([&] { return scans[job->types](*job, scratch, *scratch_bytes, stream); });
}
