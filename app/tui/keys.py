"""Every key, with its help. The footer, the help page and the command palette are all made from these."""

from textual.binding import Binding


def _key(keys: str, action: str, help: str, footer: str = "", shown: str | None = None) -> Binding:
    # Priority bindings are served in the order typed, so text that follows `t` at once is not taken for keys.
    return Binding(keys, action, footer, show=bool(footer), key_display=shown, priority=True, tooltip=help)


MOVING = [
    _key("j,down", "move(1)", "Down", shown="j ↓"),
    _key("k,up", "move(-1)", "Up", shown="k ↑"),
    _key("pagedown,ctrl+d", "page(1)", "A page down", shown="pgdn ^d"),
    _key("pageup,ctrl+u", "page(-1)", "A page up", shown="pgup ^u"),
    _key("g,home", "move(-1000000000)", "To the top"),
    _key("G,end", "move(1000000000)", "To the bottom"),
]
TREE = [
    _key("enter,space", "toggle_fold", "Fold or unfold; at ↪, go to the goal that it merged with", "Fold"),
    _key("h,left", "fold", "Fold, or go out", shown="h ←"),
    _key("l,right", "unfold", "Unfold, or go in", shown="l →"),
]
CANDIDATES = [
    _key(
        "enter", "screen.run_candidate", "Run this candidate, picked or not; if it has run, go to it", "Run"
    ),
    _key("less_than_sign", "sort(-1)", "Sort by the column to the left"),
    _key("greater_than_sign", "sort(1)", "Sort by the column to the right"),
]
SETTINGS_BAR = [
    _key("k,up,plus,equals_sign", "change(1)", "Raise the setting", "More", "↑"),
    _key("j,down,minus", "change(-1)", "Lower the setting", "Less", "↓"),
    _key("l,right", "choose(1)", "The next setting", "Next", "→"),
    _key("h,left", "choose(-1)", "The setting before", "Previous", "←"),
    _key("enter", "screen.back", "Leave the settings", "Done"),
]
SEARCH = [
    _key("s", "search", "Start or pause the search", "Search"),
    _key("n", "step", "Let the search take one step", "Step"),
    _key("S", "search_here", "Search only under this goal"),
    _key("x", "cancel", "Cancel what is running"),
    _key("m", "more_time", "Give the search more time"),
]
BY_HAND = [
    _key("t", "type", "Type a tactic", "Type"),
    _key("r", "run_picked", "Run the picked candidates", "Run picked"),
    _key("R", "draw", "Draw again"),
    _key("e", "edit", "Edit this candidate, then run it"),
]
TUNING = [_key("c", "configure", "Change the filter, K, θ and the weights, with the arrows", "Tune")]
FILE = [
    _key("w", "write", "Check the script, see the diff, and write it", "Write"),
    _key("o", "holes", "Choose a hole", "Holes"),
    _key("E", "editor", "Open the file in $EDITOR, then reload it"),
    _key("ctrl+r", "reload", "Reload the file"),
    _key("ctrl+s", "keep", "Keep this attempt from pruning, or release it"),
    _key("a", "attempts", "List the saved attempts"),
]
REPLAY = [
    _key("n", "seek(1)", "The next step; after the last, the first", "Next"),
    _key("b", "seek(-1)", "The step before", "Back"),
    _key("s", "play", "Play or pause", "Play"),
    _key("B", "seek(-1000000000)", "The first step", "First"),
    _key("N", "seek(1000000000)", "The last step", "Last"),
    _key("L", "go_live", "Go on live from the end of this record", "Go live"),
]
VIEW = [
    _key("u", "up", "Go back to the parent goal; nothing is lost", "Up"),
    _key("f", "follow", "Follow the search, or stop following"),
    _key("F", "failures", "Show or fold all failures"),
    _key("d", "compare", "Show the goal against its parent, or alone"),
    _key("y", "copy", "Copy the script"),
    _key("slash", "find", "Find a candidate, or a tactic, goal or #number in the tree", "Find"),
    _key("z", "zoom", "Zoom this pane, or leave the zoom"),
]
PANES = [_key(str(number), f"pane({number})", f"Go to pane {number}") for number in range(1, 8)]
ANYWHERE = [
    _key("question_mark,f1", "help", "Show the keys and signs", "Help"),
    _key("q", "app.quit", "Quit; the attempt is saved already", "Quit"),
]

Groups = dict[str, list[Binding]]
_SHARED: Groups = {"Looking": VIEW, "Tree": TREE, "Candidates": CANDIDATES, "Moving": MOVING}
LIVE_HELP: Groups = {
    "Search": SEARCH + TUNING,
    "By hand": BY_HAND,
    "File": FILE,
    **_SHARED,
    "Anywhere": ANYWHERE,
}
REPLAY_HELP: Groups = {"Replay": REPLAY, **_SHARED, "Anywhere": ANYWHERE}
