"""A scene as a Jupyter widget."""

from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets
import traitlets

from lsq.teaching.scenes.scene import Scene

_STATIC_DIRECTORY = files("lsq.teaching.scenes") / "static"


def _read_static_files(*names: str) -> str:
    return "\n".join((_STATIC_DIRECTORY / name).read_text(encoding="utf-8") for name in names)


class SceneWidget(anywidget.AnyWidget):
    """Shows `html`, and answers each request from its views with a new frame of `scene`."""

    _esm = _read_static_files("scene.js", "widget.js")
    _css = _read_static_files("scene.css")
    html = traitlets.Unicode().tag(sync=True)
    # anywidget drops every message to a widget whose module took over 2 seconds to load, as it
    # can during Run All. A plain widget has no such timeout, so one carries the messages.
    channel = anywidget.WidgetTrait().tag(sync=True)

    def __init__(self, scene: Scene, html: str) -> None:
        super().__init__(html=html, channel=ipywidgets.Widget())
        self._scene = scene
        self.channel.on_msg(self._handle_message)

    def _handle_message(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        response = self._scene.respond(request["state"], request["events"])
        self.channel.send({"id": request["id"], "response": response})

    def __repr__(self) -> str:
        return "SceneWidget()"
