"""Several lemmas handed to automation at once. Polishing later drops those that were idle."""

from prover3d.core.generate.builtin.view import Sheet

_SIZES = {
    "rewrites": (2, 3, 5),
    "best": (1, 2, 3, 6),
    "local": (2, 4),
    "cited": (2, 3, 6),
    "about": (2, 4, 8),
    "commuting": (3,),
}


def propose(groups: dict[str, list[str]], unfoldable: list[str], facts: bool, sheet: Sheet) -> None:
    """`groups` has the written names of lemmas, the best first. `facts` is whether there are hypotheses."""
    for group, names in groups.items():
        names = list(dict.fromkeys(names))
        for size in sorted({min(size, len(names)) for size in _SIZES[group]} - {0}):
            listed = ", ".join(names[:size])
            forms: dict[str, tuple[str, float]] = {}
            if group not in ("rewrites", "commuting"):
                forms["grind-with"] = f"grind [{listed}]", -2.6
            if group != "best":
                forms["simp-with-many"] = f"simp [{listed}{', *' * facts}]", -2.7
            if group != "best" and facts:
                forms["simp_all-with"] = f"simp_all [{listed}]", -3.1
            if group in ("rewrites", "cited") and size > 1:
                forms["simp-only-many"] = f"simp only [{listed}]", -3.2
            if unfoldable and size in (2, 3) and group != "commuting":
                both = f"{', '.join(unfoldable)}, {listed}"
                forms["simp_all-both"] = f"simp_all [{both}]", -3.2
                if group in ("about", "cited"):
                    forms["grind-both"] = f"grind [{both}]", -3.4
            origin = f"the {size} {group} lemmas" if size > 1 else names[0]
            for rule, (tactic, score) in forms.items():
                sheet.add(tactic, score, origin, rule, f"group:{group}", f"size:{size}")
