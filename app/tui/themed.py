"""An app that remembers its theme, and knows what each role of a text looks like under it."""

from textual.app import App

from prover3d.app.tui import preferences
from prover3d.themes.palettes import THEMES
from prover3d.themes.roles import Roles


class ThemedApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        for name, theme in self.available_themes.items():
            if theme.ansi:  # These have no colours to blend.
                self.unregister_theme(name)
        for theme in THEMES:
            self.register_theme(theme)
        remembered = preferences.load().theme
        self.set_reactive(App.theme, remembered if remembered in self.available_themes else THEMES[0].name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_css_variables(self) -> dict[str, str]:
        variables = super().get_css_variables()
        self.roles = Roles(variables)
        return variables

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._remember_theme())

    def _remember_theme(self) -> None:
        preferences.save(preferences.Preferences(theme=self.theme))
        for screen in self.screen_stack:
            for widget in screen.query("Pane"):
                widget.refresh()
