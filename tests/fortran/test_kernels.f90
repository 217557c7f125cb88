subroutine test_kernels()
    use checks
    implicit none
    character(*), parameter :: source(*) = [character(90) :: &
        '__constant__ float weights[2][3];', &
        'struct pair { double scale; int shift; };', &
        '__global__ void axpy(float *y, const float *x, float a, long long n) {', &
        '    int i = blockIdx.x * blockDim.x + threadIdx.x;', &
        '    if (i < n) y[i] += a * x[i];', &
        '}', &
        '__global__ void gather(double *out, pair p, bool flag, signed char tiny, short small,', &
        '                       double2 z, float2 w, const int *none) {', &
        '    double all[] = {p.scale, 1. * p.shift, 1. * flag, 1. * tiny, 1. * small, z.y, w.x,', &
        '                    none ? 1. : 0., weights[1][0], FIRST + SECOND};', &
        '    for (int i = 0; i < 10; i++) out[i] = all[i];', &
        '}', &
        '__global__ void twice(cudaSurfaceObject_t out, cudaTextureObject_t in, int w, int h) {', &
        '    int x = blockIdx.x * blockDim.x + threadIdx.x;', &
        '    int y = blockIdx.y * blockDim.y + threadIdx.y;', &
        '    if (x < w && y < h)', &
        '        surf2Dwrite(2 * tex2D<float>(in, x + .5f, y + .5f), out, 4 * x, y);', &
        '}']
    type, bind(c) :: pair
        real(c_double) :: scale
        integer(c_int) :: shift
    end type
    type(gs_module) :: module
    type(gs_kernel) :: axpy, kernel
    type(gs_buffer) :: x, y
    real :: found(300)

    call conclude()
    module = gs_compile(source, options=[character(20) :: '-DFIRST=40', '', '-DSECOND=2'])
    axpy = gs_kernel(module, 'axpy    ')
    x = gs_upload(ramp(300))
    y = gs_zeros(300, 'float32')

    call test('a kernel takes numbers of any kind, and threads or a grid')
    call gs_run(axpy, [gs_arg(y), gs_arg(x), gs_arg(2d0), gs_arg(300)], threads=300)
    call gs_run(axpy, [gs_arg(y), gs_arg(x), gs_arg(1), gs_arg(300_int64)], grid=3, block=128)
    call gs_run(axpy, [gs_arg(gs_section(y, 299)), gs_arg(x), gs_arg(0.5), gs_arg(2)], &
                threads=2_int64, shared=64)
    call gs_run(axpy, [gs_arg(y), gs_arg(x), gs_arg(9.0), gs_arg(300)], threads=0)
    call gs_download(y, found)
    call expect(all(found(:298) == 3*ramp(298)) .and. all(found(299:) == [897.5, 901.0]))
    call expect(len(gs_log(module)) == 0, gs_log(module))

    call test('options may be one string, and a c_bool is an argument')
    block
        type(gs_module) :: other
        other = gs_compile('__global__ void pick(float *y, bool b) { *y = b ? YES : NO; }', &
                           options='-DYES=7 -DNO=8', include_dirs='.')
        kernel = gs_kernel(other, 'pick')
        call gs_run(kernel, [gs_arg(y), gs_arg(.true._c_bool)], threads=1)
        call gs_download(y, found)
        call expect(found(1) == 7)
        call gs_release(kernel)
        call gs_release(other)
    end block

    call test('a wrong launch is refused by name')
    call gs_run(axpy, [gs_arg(y), gs_arg(gs_reinterpret(x, 'int32')), gs_arg(1), gs_arg(1)], &
                threads=1, stat=stat, errmsg=errmsg)
    call refused(GSH_TYPE_MISMATCH, 'argument 2')
    call gs_run(axpy, [gs_arg(y), gs_arg(x), gs_arg(1), gs_arg(1.5)], 1, stat=stat, errmsg=errmsg)
    call refused(GSH_TYPE_MISMATCH, 'argument 4')
    call gs_run(axpy, [gs_arg(gs_buffer())], threads=1, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_HANDLE, 'argument 1')
    call gs_run(axpy, [gs_arg ::], threads=1, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'axpy')
    call gs_run(axpy, [gs_arg(y)], grid=[1, 0], block=1, stat=stat, errmsg=errmsg)
    call refused(GSH_INVALID_ARGUMENT, 'grid is (1, 0)')
    kernel = gs_kernel(module, 'saxpy', stat=stat, errmsg=errmsg)
    call refused(GSH_NOT_FOUND, 'gather')
    kernel = gs_kernel(module, 'axpy', 'int n', stat, errmsg)
    call refused(GSH_TYPE_MISMATCH, 'axpy')

    call test('structs, logicals, complex numbers, variables and options reach a kernel')
    block
        type, bind(c) :: large
            real(c_double) :: values(65) = 0
        end type
        type(gs_buffer) :: weights, out
        real(real64) :: values(10)
        weights = gs_variable(module, 'weights')
        call expect(all(gs_shape(weights) == [3, 2]))
        call gs_copy_from(gs_slice(weights, 2, 2), [7.0, 8.0, 9.0])
        out = gs_empty(10, 'float64')
        kernel = gs_kernel(module, 'gather')
        call gs_run(kernel, [gs_arg(out), gs_struct(pair(0.25d0, -3)), gs_arg(.true.), &
                             gs_arg(-4_int8), gs_arg(500_int16), gs_arg((1d0, 2d0)), &
                             gs_arg((3.0, 4.0)), gs_arg()], grid=1, block=1)
        call gs_download(out, values)
        call expect(all(values == [0.25, -3.0, 1.0, -4.0, 500.0, 2.0, 3.0, 0.0, 7.0, 42.0]))
        call gs_run(kernel, [gs_arg(out), gs_struct(large())], 1, stat=stat, errmsg=errmsg)
        call refused(GSH_OUT_OF_RANGE, 'argument 2 is a struct of 520 bytes')
        call gs_run(kernel, [gs_struct([pair(1, 2)])], 1, stat=stat, errmsg=errmsg)
        call refused(GSH_SHAPE_MISMATCH, 'takes a scalar')
        call gs_release(kernel)
        call gs_release(weights)
        call gs_release(out)
    end block

    call test('a kernel reads a texture and writes a surface')
    block
        type(gs_array) :: from, to
        type(gs_texture) :: texture
        type(gs_surface) :: surface
        real :: a(7, 3), doubled(7, 3)
        a = reshape(ramp(21), shape(a))
        from = gs_array(a)
        to = gs_empty_array(shape(a), 'float32', writable=.true.)
        texture = gs_texture(from)
        surface = gs_surface(to)
        kernel = gs_kernel(module, 'twice')
        call gs_run(kernel, [gs_arg(surface), gs_arg(texture), gs_arg(7), gs_arg(3)], shape(a))
        call gs_download(to, doubled)
        call expect(all(doubled == 2*a))
        call gs_release(from)
        call gs_release(to)
        call gs_release(texture)
        call gs_release(surface)
        call gs_release(kernel)
    end block

    call test('a bound launch runs alone and in a graph, and its arguments count from 1')
    block
        type(gs_launch) :: step
        type(gs_graph) :: graph
        call gs_fill(y, 0.0)
        step = gs_bind(axpy, [gs_arg(y), gs_arg(x), gs_arg(1.0), gs_arg(300)], threads=300)
        call gs_run(step)
        call gs_set(step, 3, gs_arg(2.0))
        graph = gs_graph()
        call gs_add(graph, step)
        call gs_add_copy(graph, x, y)
        call gs_run(graph)
        call gs_run(graph)
        call gs_download(y, found)
        call expect(all(found == 9*ramp(300)))
        call gs_set(step, 0, gs_arg(2.0), stat, errmsg)
        call refused(GSH_OUT_OF_RANGE, 'count from 1')
        call gs_release(graph)
        call gs_release(step)
        call gs_run(step, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_HANDLE, 'was released')
    end block

    call test('a graph fills a buffer at each run')
    block
        type(gs_graph) :: graph
        graph = gs_graph()
        call gs_add_fill(graph, y, 7)
        call gs_add_fill(graph, y, 1d300, stat, errmsg)
        call refused(GSH_OUT_OF_RANGE, 'float32 cannot hold the value 1e+300')
        call gs_run(graph)
        call gs_download(y, found)
        call expect(all(found == 7))
        call gs_release(graph)
    end block

    call test('an image that was built ahead of time loads and runs')
    block
        type(gs_module) :: ahead
        type(gs_buffer) :: numbers
        character(4096) :: own_path
        character(:), allocatable :: folder
        integer(int32) :: sums(3)
        call get_command_argument(0, own_path)
        folder = own_path(:index(own_path, '/', back=.true.))//'../c/'
        ! Simulated GPUs take the CPU's images, so the device's kind does not tell which.
        ahead = gs_load(folder//'ahead.so', stat=stat)
        if (stat /= 0) ahead = gs_load(folder//'ahead.fatbin')
        kernel = gs_kernel(ahead, 'untyped_add', 'int *out, const int *in, int amount')
        numbers = gs_upload([integer(int32) :: 1, 2, 3])
        call gs_run(kernel, [gs_arg(numbers), gs_arg(numbers), gs_arg(10)], grid=1, block=3)
        call gs_download(numbers, sums)
        call expect(all(sums == [16, 17, 18]))
        call gs_release(numbers)
        call gs_release(kernel)
        call gs_release(ahead)
    end block

    call test('a checked module reports a write past a buffer')
    block
        type(gs_module) :: checked
        type(gs_kernel) :: kernel
        type(gs_buffer) :: few
        checked = gs_compile(['__global__ void k(float *y) { y[3] = 1; }'], check=.true.)
        kernel = gs_kernel(checked, 'k')
        few = gs_upload([1.0, 2.0, 3.0])
        call gs_run(kernel, [gs_arg(few)], threads=1, stat=stat, errmsg=errmsg)
        call refused(GSH_OVERRUN, 'kernel "k"')
        call gs_release(few)
        call gs_release(kernel)
        call gs_release(checked)
    end block

    call test('a file is compiled by its name, with the headers that lie beside it')
    block
        character(80), parameter :: path = 'tests/fortran/kernels/answer.cu'
        type(gs_module) :: read
        type(gs_buffer) :: out
        integer(int32) :: answer
        integer :: factor
        out = gs_zeros([integer ::], 'int32')
        do factor = 7, 8
            if (factor == 7) read = gs_compile(path, '-DFACTOR=7')
            if (factor == 8) read = gs_compile(file=path, options='-DFACTOR=8')
            kernel = gs_kernel(read, 'answer')
            call gs_run(kernel, [gs_arg(out)], threads=1)
            call gs_download(out, answer)
            call expect(answer == 6*factor)
            call gs_release(kernel)
            call gs_release(read)
        end do
        call gs_release(out)
        read = gs_compile(path, stat=stat, errmsg=errmsg)
        call refused(GSH_COMPILE_ERROR, 'kernels/answer.cu')
        read = gs_compile('no such.cu', stat=stat, errmsg=errmsg)
        call refused(GSH_NOT_FOUND, 'no such.cu"')
        read = gs_compile('', file=path, stat=stat, errmsg=errmsg)
        call refused(GSH_INVALID_ARGUMENT, 'either source or file')
    end block

    call test('source that does not compile and a missing image give their causes')
    block
        type(gs_module) :: broken
        broken = gs_compile('#include "absent.h"', include_dirs=['/   '], stat=stat, errmsg=errmsg)
        call refused(GSH_COMPILE_ERROR, 'absent.h')
        broken = gs_load('no such.fatbin    ', stat=stat, errmsg=errmsg)
        call refused(GSH_NOT_FOUND, 'no such.fatbin"')
    end block

    call conclude()
    call gs_release(x)
    call gs_release(y)
    call gs_release(axpy)
    call gs_release(module)
end subroutine
