"""Where the panes go. Panes that share a region are tabs: one of them shows."""

from textual.geometry import Region, Size

TREE, GOAL, CANDIDATES, SCRIPT, DETAIL, MAP, LOG = range(1, 8)


def arrange(screen: Size, area: Size) -> dict[tuple[int, ...], Region]:
    width, height = area
    if screen.width < 110 or screen.height < 32:
        goal, rest = Region(0, 0, width, height).split_horizontal(max(5, height * 2 // 5))
        return {(GOAL,): goal, (TREE, CANDIDATES, SCRIPT, DETAIL, MAP, LOG): rest}
    left, right = Region(0, 0, width, height).split_vertical(min(width * 35 // 100, width - 74, 64))
    lower = -max(9, height * 30 // 100)
    tree, script = left.split_horizontal(lower)
    upper, why = right.split_horizontal(lower)
    goal, candidates = upper.split_horizontal(max(7, height * 27 // 100))
    regions: dict[tuple[int, ...], Region] = {
        (TREE,): tree,
        (GOAL,): goal,
        (CANDIDATES,): candidates,
        (SCRIPT,): script,
    }
    if screen.width < 180:
        return regions | {(DETAIL, MAP, LOG): why}
    candidates, plot = candidates.split_vertical(max(76, candidates.width * 60 // 100))
    detail, log = why.split_vertical(candidates.width)
    return regions | {(CANDIDATES,): candidates, (MAP,): plot, (DETAIL,): detail, (LOG,): log}
