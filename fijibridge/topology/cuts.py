"""What removing one pixel does to the components of its colour."""

import numpy as np

from fijibridge.core.kernels import device, kernel
from fijibridge.topology.grid import Grid, bit_at
from fijibridge.topology.labelling import Pieces


def components_and_cuts(
    grid: Grid, words: np.ndarray, of_object: bool, cuts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For one colour: a node at each position, each node's component (0 for none), and the pieces each cut leaves.

    Without the `cuts`, the colour falls into pieces that become single nodes. One depth-first search of that small
    graph then answers for every cut, in time linear in the image.
    """
    image = grid.unpack(words if of_object else ~words)
    image.reshape(-1)[cuts] = False
    rest = Pieces(image, full=not of_object)
    del image
    nodes, first_cut, steps = rest.image().reshape(-1), rest.count + 1, grid.steps(of_object)
    del rest
    nodes[cuts] = np.arange(first_cut, first_cut + cuts.size, dtype=np.int32)
    component = np.arange(first_cut + cuts.size, dtype=np.int32)
    found, lowest, parent, cursor, pieces = np.zeros((5, component.size), np.int32)
    links = np.empty((1 + cuts.size * 2 ** len(grid.shape), 2), np.int32)
    _search(nodes, cuts, steps, first_cut, links, component, found, lowest, parent, cursor, pieces)
    return nodes, component, pieces[first_cut:]


@kernel
def _search(
    nodes: np.ndarray,
    cuts: np.ndarray,
    steps: np.ndarray,
    first_cut: int,
    links: np.ndarray,
    component: np.ndarray,
    found: np.ndarray,
    lowest: np.ndarray,
    parent: np.ndarray,
    cursor: np.ndarray,
    pieces: np.ndarray,
) -> None:
    # A cut finds its neighbours in the image. A piece gets a linked list of its cuts, which starts at its cursor.
    used = 1
    for cut in range(len(cuts)):
        for step in steps:
            node = nodes[cuts[cut] + step]
            if 0 < node < first_cut and (cursor[node] == 0 or links[cursor[node], 0] != first_cut + cut):
                links[used, 0], links[used, 1] = first_cut + cut, cursor[node]
                cursor[node] = used
                used += 1

    clock = 0
    for root in range(first_cut, len(component)):
        if found[root]:
            continue
        clock += 1
        node, found[root], lowest[root] = root, clock, clock
        while node:
            if node >= first_cut and cursor[node] < len(steps):
                near = nodes[cuts[node - first_cut] + steps[cursor[node]]]
                cursor[node] += 1
            elif node < first_cut and cursor[node]:
                near, cursor[node] = links[cursor[node], 0], links[cursor[node], 1]
            else:
                above = parent[node]
                pieces[above] += lowest[node] >= found[above]
                lowest[above] = min(lowest[above], lowest[node])
                node = above
                continue
            if near and found[near]:
                lowest[node] = min(lowest[node], found[near])
            elif near:
                clock += 1
                found[near], lowest[near], parent[near], component[near], pieces[near] = clock, clock, node, root, 1
                node = near


def flood_space(grid: Grid, radius: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Working memory for `flood_pieces`. Only the part that a flood reaches is ever touched."""
    queue = np.empty(min((2 * radius + 1) ** 2, grid.size) if radius else grid.size, np.uint32)
    return np.zeros(grid.size, np.uint8), queue, np.empty((2, 27), np.int64)


@device
def _within(position: int, centre: int, stride: int, radius: int) -> bool:
    rows, columns = position // stride - centre // stride, position % stride - centre % stride
    return abs(rows) <= radius and abs(columns) <= radius


@kernel
def flood_pieces(
    words: np.ndarray,
    centre: int,
    colour: int,
    seeds: np.ndarray,
    steps: np.ndarray,
    stride: int,
    radius: int,
    space: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> int:
    """The components of `colour` among the pixels ``centre + seeds``, once the centre is taken out.

    All seeds flood at the same pace until at most one still grows, so the largest piece is never walked. A positive
    `radius` keeps the flood of a 2D image within that square.
    """
    owner, queue, groups = space
    group, growing = groups[0], groups[1]
    tail = 0
    for step in seeds:
        if bit_at(words, centre + step) == colour:
            queue[tail] = centre + step
            tail += 1
            owner[centre + step], group[tail], growing[tail] = tail, tail, 1
    seed_count = pieces = alive = tail
    head = 0
    while alive > 1:
        here = np.int64(queue[head])
        head += 1
        mine = group[owner[here]]
        for step in steps:
            near = here + step
            if near == centre or not 0 <= near < len(owner) or bit_at(words, near) != colour:
                continue
            if owner[near] == 0:
                if radius == 0 or _within(near, centre, stride, radius):
                    owner[near], queue[tail] = mine, near
                    tail += 1
                    growing[mine] += 1
            elif group[owner[near]] != mine:
                theirs = group[owner[near]]
                for seed in range(1, seed_count + 1):
                    if group[seed] == theirs:
                        group[seed] = mine
                growing[mine] += growing[theirs]
                pieces -= 1
                alive -= 1
        growing[mine] -= 1
        alive -= growing[mine] == 0
    for visited in range(tail):
        owner[queue[visited]] = 0
    return pieces
