"""Recomputes units of an empty board's part file, from their definition in docs/units.md.

Usage: python3 recompute_unit.py FILE UNIT...
It shares no code with nqueens, and takes seconds for a unit of n = 17 or 18.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import comb, prod

Lines = frozenset[int]
with open(sys.argv[1], encoding="utf-8") as file:
    header, *records = map(json.loads, file)
n: int = header["n"]
halves = [range(0, n, 2), range(1, n, 2)]


def rank(lines: Lines, parity: int) -> tuple[int, int, int]:
    """The rank of the lines of one parity, and what else sorts them."""
    bits = "".join("01"[line in lines] for line in reversed(halves[parity]))
    twins = [bits, bits.translate(str.maketrans("01", "10"))]
    turns = [twin[by:] + twin[:by] for twin in twins for by in range(len(bits))]
    least = min(int(turn, 2) for turn in turns)
    return min(least, *(int(turn[::-1], 2) for turn in turns)), least, int(bits, 2)


def groups(parity: int, size: int) -> list[list[Lines]]:
    sets = sorted(map(frozenset, combinations(halves[parity], size)), key=lambda s: rank(s, parity))
    least = 24 if parity and n % 2 else 7
    made = [[sets[0]]]
    for lines in sets[1:]:
        is_new_rank = rank(lines, parity)[0] != rank(made[-1][-1], parity)[0]
        made += [[]] if is_new_rank and len(made[-1]) >= least else []
        made[-1].append(lines)
    return made


def seconds(black: list[int]) -> float:
    """The plan's rough time for a balance."""
    sets = [comb(len(half), size) for half, size in zip(halves, black, strict=True)]
    time = 0.0
    for colour, sizes in enumerate([black, [len(halves[p]) - black[p] for p in (0, 1)]]):
        each = [prod((i + 1) * (1 - 2.8 / n) ** i for i in range(size)) for size in sizes]
        listed = each[0] * sets[0]
        written = each[1] * sets[1]
        time += -(-sets[0] // 64) * (500 + 6 * sets[1] + (1 + 0.7 * each[0] ** 0.25) * written)
        time += 2 * listed + 10 * written / min(sets[colour], 16)
        time += (5 * listed + 100 * sets[0]) / min(sets[1 - colour], 16)
    return sets[0] * sets[1] * time * 1e-9


def units() -> Iterator[tuple[list[Lines], int, int]]:
    """Each unit's tile, its share, and the tile's number of shares."""
    balances = []
    for even in range(1 if n % 2 else -(-n // 4), len(halves[0]) + 1):
        black = [even, even - n % 2]
        is_white = 2 * sum(black) < n
        heavy = [len(halves[p]) - black[p] for p in (0, 1)] if is_white else black
        moments = [sorted(((2 * x + 1 - n) ** 2 for x in half), reverse=True) for half in halves]
        rows = sum(sum(moments[p][: heavy[p]]) for p in (0, 1))
        if 2 * rows >= 4 * (sum(heavy) ** 3 - sum(heavy)) // 3:
            evens = groups(0, black[0])
            odds = groups(1, black[1])
            numbers = range(len(evens)), range(len(odds))
            pairs = product(*numbers) if n % 2 else combinations_with_replacement(numbers[0], 2)
            tiles = [(evens[i], odds[j]) for i, j in pairs]
            balances.append((seconds(black) / len(tiles), is_white, tiles))
    room = 2**20 // sum(len(tiles) for *_, tiles in balances)
    for time, is_white, tiles in sorted(balances, key=lambda balance: -balance[0]):
        shares = max(1, min(int(time / 120), room, 10))
        for tile, share in product(tiles, range(shares)):
            yield [a | b for a, b in product(*(tile if is_white else tile[::-1]))], share, shares


def images(black: Lines) -> set[Lines]:
    sets = {black, frozenset(n - 1 - row for row in black)}
    return sets if n % 2 else sets | {frozenset(range(n)) - rows for rows in sets}


def family(black: Lines) -> set[Lines]:
    """All that symmetries and steps of a chain lead to."""
    found = set[Lines]()
    new = {black}
    while new:
        found |= new
        by = 1 + n % 2
        slides = [rows for rows in new if (n - by in rows) == (n - 1 in rows)]
        steps = {frozenset((row + by) % n for row in rows) for rows in slides}
        new = steps.union(*map(images, new)) - found
    return found


def placements(rows: list[int], parity: int) -> list[tuple[Lines, list[int]]]:
    """The columns and the diagonals of each way to put queens on `rows` and columns of `parity`."""
    ways: list[tuple[Lines, list[int]]] = [(frozenset(), [])]
    for row in rows:
        squares = [(column, [row + column, 3 * n + row - column]) for column in halves[parity]]
        pairs = product(ways, squares)
        ways = [(c | {x}, d + e) for (c, d), (x, e) in pairs if x not in c and not {*e} & {*d}]
    return ways


def table(rows: Lines, colour: int) -> dict[Lines, int]:
    """The placements of one colour on `rows`, by their columns."""
    even, odd = (placements([r for r in rows if (r + p) % 2 == colour], p) for p in (0, 1))
    cells: dict[Lines, int] = {}
    users = [0] * 4 * n
    counts = dict[Lines, int]()
    for number, (columns, diagonals) in enumerate(even):
        cells[columns] = cells.get(columns, 0) | 1 << number
        for diagonal in diagonals:
            users[diagonal] |= 1 << number
    for columns, diagonals in odd:
        fits = -1
        for diagonal in diagonals:
            fits &= ~users[diagonal]
        for cell, members in cells.items():
            if fit := (fits & members).bit_count():
                counts[cell | columns] = counts.get(cell | columns, 0) + fit
    return counts


@cache
def board_rank(lines: Lines) -> int:
    return min(rank(lines, parity)[0] for parity in range(2 - n % 2))


@cache
def term(black: Lines) -> int:
    """The solutions with black queens on these rows, each weighted for its transpose."""
    everything = frozenset(range(n))
    own = board_rank(black)
    white = table(everything - black, 1)
    total = 0
    for columns, count in table(black, 0).items():
        weight = (board_rank(columns) >= own) + (board_rank(columns) > own)
        total += weight * count * white.get(everything - columns, 0)
    return total


def value(tile: list[Lines], share: int, shares: int) -> int:
    families: list[set[Lines]] = []
    for black in tile:
        families += [] if any(black in it for it in families) else [family(black)]
    own = families[share * len(families) // shares : (share + 1) * len(families) // shares]
    return sum(term(min(images(black), key=sorted)) for it in own for black in it)


is_empty = all(set(row) == {"."} for row in header["matrix"])
if not is_empty or header["plan_version"] != 2 or n < 17:
    sys.exit("this knows empty boards from n = 17, in plan version 2")
recorded = {record["unit"]: int(record["value"]) for record in records if "unit" in record}
wanted = set(map(int, sys.argv[2:]))
values = {number: value(*unit) for number, unit in enumerate(units()) if number in wanted}
for number in sorted(wanted):
    print(f"unit {number} is {values.get(number)}, and the file has {recorded.get(number)}")
sys.exit(0 if all(it in values and values[it] == recorded.get(it) for it in wanted) else 3)
