"""Every public operation on a line of float32, for tests of order and of capture."""

import copy
import pickle

import numpy as np
import scipy.sparse

import gpushim as gs

N = 64
OLD, NEW = np.sort(np.random.default_rng(0).uniform(1, N - 2, (2, N)).astype(np.float32))
SHAPE = {"grid": 1, "block": N}
ONE = np.eye(1)
SOURCE = """
__global__ void assign(float *y, const float *x) { y[threadIdx.x] = x[threadIdx.x]; }
"""


KEEPER = f"""
__device__ float kept[{N}];
__global__ void keep(const float *x) {{ kept[threadIdx.x] = x[threadIdx.x]; }}
__global__ void give(float *y) {{ y[threadIdx.x] = kept[threadIdx.x]; }}
"""


def alias_of(x):
    return x.device.from_pointer(x.ptr, x.shape, x.dtype, owner=x)


def as_buffer(x):
    return x if isinstance(x, gs.Buffer) else gs.wrap(x)


class Bench:
    """The other operands, on which no work is in flight."""

    def __init__(self, dev):
        self.dev = dev
        self.assign = dev.compile(SOURCE).kernel("assign")
        self.ramp = dev.upload(np.arange(N, dtype=np.float32))
        self.order = dev.arange(N - 1, -1, -1)
        self.new = dev.upload(NEW)
        self.array = dev.array(np.arange(N, dtype=np.float32))
        self.texture = self.array.texture("linear")
        diagonal = scipy.sparse.diags(np.full(N, 2, np.float32), format="csr")
        self.matrix = gs.sparse.as_matrix(diagonal, device=dev)
        self.solver = gs.sparse.Solver(self.matrix)
        dev.synchronize()

    def empty(self):
        return self.dev.empty(N, np.float32)

    def launch(self, y, x, **stream):
        self.assign(y, x, **SHAPE, **stream)
        return y

    def launch_bound(self, y, x, **stream):
        self.assign.bind(y, x, **SHAPE)(**stream)
        return y

    def run_graph(self, step, y, x, **stream):
        graph = self.dev.graph()
        if step == "launch":
            graph.launch(self.assign, y, x, **SHAPE)
        elif step == "evaluate":
            graph.evaluate("x + 1", x=x, out=y)
        else:
            getattr(graph, step)(y, x)
        graph(**stream)
        return y

    def store(self, y, x):
        y[...] = x
        return y

    def through_array(self, x):
        array = self.dev.empty_array(N, np.float32)
        array.copy_from(x)
        return array.download()

    def solve_updated(self, x):
        solver = gs.sparse.Solver(self.matrix)
        solver.update(x)
        return solver.solve(self.ramp).x


def read_mapped(x, **options):
    with as_buffer(x).map("r", **options) as host:
        return host.copy()


# Each takes a Bench and x, names no stream, and gives a result that depends on x.
READERS = {
    "download": lambda b, x: as_buffer(x).download(),
    "download to a buffer": lambda b, x: as_buffer(x).download(b.empty()),
    "item": lambda b, x: as_buffer(x)[3].item(),
    "map": lambda b, x: read_mapped(x),
    "copy": lambda b, x: as_buffer(x).copy(),
    "strided copy": lambda b, x: as_buffer(x)[::-2].copy(),
    "deepcopy": lambda b, x: copy.deepcopy(as_buffer(x)),
    "pickle": lambda b, x: pickle.loads(pickle.dumps(as_buffer(x))),
    "upload": lambda b, x: b.dev.upload(x),
    "upload to the CPU": lambda b, x: gs.device("cpu").upload(x),
    "store": lambda b, x: b.store(b.empty(), x),
    "export": lambda b, x: gs.wrap(as_buffer(x).__dlpack__()),
    "array": lambda b, x: b.dev.array(x).download(),
    "array.copy_from": lambda b, x: b.through_array(x),
    "texture": lambda b, x: b.dev.texture(x).resample(ONE),
    "texture over it": lambda b, x: as_buffer(x).texture().sample(np.arange(N)),
    "sample": lambda b, x: b.texture.sample(x),
    "launch": lambda b, x: b.launch(b.empty(), x),
    "bound launch": lambda b, x: b.launch_bound(b.empty(), x),
    "graph's launch": lambda b, x: b.run_graph("launch", b.empty(), x),
    "graph's copy": lambda b, x: b.run_graph("copy", b.empty(), x),
    "affine_transform": lambda b, x: gs.affine_transform(x, ONE, 0.25),
    "map_coordinates": lambda b, x: gs.map_coordinates(x, b.ramp[None], order=1),
    "coordinates": lambda b, x: gs.map_coordinates(b.ramp, as_buffer(x)[None], order=1),
    **{
        name: lambda b, x, name=name: getattr(gs, name)(x)
        for name in ("sum", "min", "max", "norm", "cumsum", "diff", "adjacent_difference", "sort")
    },
    "correlate": lambda b, x: gs.ndimage.correlate(x, [1, 2]),
    "gaussian_filter": lambda b, x: gs.ndimage.gaussian_filter(x, 1),
    "weights": lambda b, x: gs.ndimage.correlate1d(b.ramp, as_buffer(x)[:3]),
    "median_filter": lambda b, x: gs.ndimage.median_filter(x, 3),
    "operator": lambda b, x: b.ramp + x,
    "ufunc": lambda b, x: np.sqrt(as_buffer(x)),
    "astype": lambda b, x: as_buffer(x).astype(np.float64),
    "converting upload": lambda b, x: b.dev.upload(x, np.int32),
    "evaluate": lambda b, x: gs.evaluate("std(x * k)", x=x, k=2),
    "graph's formula": lambda b, x: b.run_graph("evaluate", b.empty(), x),
    "dot": lambda b, x: gs.dot(b.ramp, x),
    "argsort": lambda b, x: gs.argsort(as_buffer(x).view(np.uint8)),
    "sort_by_key": lambda b, x: gs.sort_by_key(b.ramp, x)[1],
    "searchsorted in it": lambda b, x: gs.searchsorted(x, b.ramp),
    "searchsorted for it": lambda b, x: gs.searchsorted(b.ramp, x),
    "sort along an axis": lambda b, x: gs.sort(as_buffer(x).reshape(-1, 2), axis=0),
    "cumsum along an axis": lambda b, x: gs.cumsum(as_buffer(x).reshape(-1, 2), axis=1),
    "take": lambda b, x: gs.take(x, b.order),
    "indices": lambda b, x: gs.take(np.arange(256), as_buffer(x).view(np.uint8)),
    "compress": lambda b, x: gs.compress(b.ramp, x),
    "histogram": lambda b, x: gs.histogram(x, N, (0, N))[0],
    "histogram's range": lambda b, x: gs.histogram(x)[1],
    "histogram's edges": lambda b, x: gs.histogram(b.ramp, x)[0],
    "csr": lambda b, x: gs.sparse.csr(x, np.arange(N), np.arange(N + 1), shape=(N, N)).data,
    "with_data": lambda b, x: b.matrix.with_data(x).data,
    "multiply": lambda b, x: b.matrix.multiply(x),
    "solve": lambda b, x: b.solver.solve(x).x,
    "first guess": lambda b, x: b.solver.solve(b.ramp, x).history[0],
    "solve once": lambda b, x: gs.sparse.solve(b.matrix, x).x,
    "update": lambda b, x: b.solve_updated(x),
}

# Each takes a Bench, y and a stream if any, and only queues work that overwrites y.
CAPTURABLE_WRITERS = {
    "fill": lambda b, y, **s: as_buffer(y).fill(7, **s),
    "copy_from": lambda b, y, **s: as_buffer(y).copy_from(b.new, **s),
    "strided copy": lambda b, y, **s: as_buffer(y).copy_from(b.new[::-1], **s),
    "download": lambda b, y, **s: b.new.download(y, **s),
    "launch": lambda b, y, **s: b.launch(y, b.new, **s),
    "bound launch": lambda b, y, **s: b.launch_bound(y, b.new, **s),
    "graph's launch": lambda b, y, **s: b.run_graph("launch", y, b.new, **s),
    "graph's fill": lambda b, y, **s: b.run_graph("fill", y, 7, **s),
    "evaluate": lambda b, y, **s: gs.evaluate("2 * x", x=b.new, out=y, **s),
    "graph's formula": lambda b, y, **s: b.run_graph("evaluate", y, b.new, **s),
}
OTHER_WRITERS = {
    "array.download": lambda b, y, **s: b.array.download(y, **s),
    "sample": lambda b, y, **s: b.texture.sample(b.new, out=y, **s),
    "resample": lambda b, y, **s: b.texture.resample(ONE, out=y, **s),
    "affine_transform": lambda b, y, **s: gs.affine_transform(b.new, ONE, output=y, **s),
    "map_coordinates": lambda b, y, **s: gs.map_coordinates(b.new, b.ramp[None], y, **s),
    "cumsum": lambda b, y, **s: gs.cumsum(b.new, y, **s),
    "adjacent_difference": lambda b, y, **s: gs.adjacent_difference(b.new, y, **s),
    "sum": lambda b, y, **s: gs.sum(b.new, out=as_buffer(y)[0], **s),
    "correlate": lambda b, y, **s: gs.ndimage.correlate(b.new, [1, 2], y, **s),
    "uniform_filter": lambda b, y, **s: gs.ndimage.uniform_filter(b.new, 3, y, **s),
    "median_filter": lambda b, y, **s: gs.ndimage.median_filter(b.new, 35, output=y, **s),
    "sort": lambda b, y, **s: gs.sort(b.new, y, **s),
    "sort_by_key": lambda b, y, **s: gs.sort_by_key(b.ramp, b.new, (None, y), **s),
    "take": lambda b, y, **s: gs.take(b.new, b.order, out=y, **s),
    "multiply": lambda b, y, **s: b.matrix.multiply(b.new, out=y, **s),
}
WRITERS = CAPTURABLE_WRITERS | OTHER_WRITERS


def values_of(result):
    return (result.download() if isinstance(result, gs.Buffer) else np.asarray(result)).tolist()


def written_by(writer, bench):
    """What a writer makes of OLD, with nothing else in flight."""
    y = bench.dev.upload(OLD)
    writer(bench, y)
    written = values_of(y)
    assert written != OLD.tolist()
    return written
