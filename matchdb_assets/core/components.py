"""Connected components. Each is named by its smallest node, so the order of edges never shows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray


def component_labels(size: int, left: ArrayLike, right: ArrayLike) -> NDArray[np.intp]:
    """For each of the nodes 0..size-1, the smallest node that the edges connect it to.

    In a round, every root hooks onto its smallest neighbour and the trees are flattened. The
    roots that still have edges halve at least every two rounds, whatever the graph's shape.
    """
    label = np.arange(size)
    a, b = np.asarray(left, dtype=np.intp), np.asarray(right, dtype=np.intp)
    while (crossing := a != b).any():
        a, b = a[crossing], b[crossing]
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := label[label], label):
            label = above
        a, b = label[a], label[b]
    return label


def connected_components(edges: pa.Table) -> pa.Table:
    """A row `(node, component)` for each node on an edge, in node order.

    The first two columns of `edges` are the ends: integers or text, of one type, never null.
    """
    left, right = edges.columns[:2]
    ends = pa.chunked_array(left.chunks + right.chunks, left.type)
    if ends.null_count:
        raise ValueError("an edge has a null end")
    # Ranks keep the nodes' order, so the smallest rank in a component is its smallest node.
    ranks = pc.rank(ends, tiebreaker="dense")
    rank = np.frombuffer(ranks.buffers()[1], np.intp, len(ranks)) - 1
    position = np.empty(rank.max(initial=-1) + 1, dtype=np.intp)
    position[rank] = np.arange(len(rank))
    nodes = ends.take(_as_arrow(position))
    label = component_labels(len(nodes), rank[: len(left)], rank[len(left) :])
    return pa.Table.from_arrays([nodes, nodes.take(_as_arrow(label))], ["node", "component"])


def _as_arrow(indexes: NDArray[np.intp]) -> pa.Array:
    # Arrow's own conversions import pandas, which takes longer than a million edges do.
    return pa.Array.from_buffers(pa.int64(), len(indexes), [None, pa.py_buffer(indexes)])
