import base64
import gzip
import itertools
import json

import pytest
from bs4 import BeautifulSoup

from lsq.teaching.scenes import Choice, Panel, Range, Variable, show_scene
from lsq.teaching.scenes.display import SCENE_MIME_TYPE, handle_request

DESCRIPTION = {"caption": "A point.", "alt": "One point"}


def draw_point(point, size, color):
    panel = Panel((0, 10), (0, 10), title=f"{size:.4f} {color}")
    panel.add_handle("point", point)
    return panel


def show_point():
    size, color = Range(0, 1, 0.37, marks=[1 / 7]), Choice(["blue", "green"])
    show_scene(draw_point, **DESCRIPTION, point=Variable([1, 2]), size=size, color=color)


def find_element(html, selector):
    return BeautifulSoup(html, "html.parser").select_one(selector)


def read_state(html):
    return json.loads(find_element(html, ".scene-frame")["data-state"])


@pytest.mark.slow
def test_each_stored_frame_matches_its_inputs(monkeypatch, displayed):
    monkeypatch.setenv("LSQ_BOOK_MODE", "site")
    show_point()
    (bundle,) = displayed
    assert bundle["text/plain"] == "[Explorer: One point]"
    scene = find_element(bundle["text/markdown"], ".lsq-scene")
    assert "\n" not in str(scene)
    grid = json.loads(scene["data-grid"])
    frames = json.loads(gzip.decompress(base64.b64decode(scene["data-frames"])))
    for (position, index), frame in zip(itertools.product(*grid.values()), frames, strict=True):
        state = read_state(frame)
        assert find_element(frame, "input")["value"] == str(position)
        assert state["size"] == pytest.approx(position / 200, abs=1 / 400)
        assert find_element(frame, ".scene-title").text == f"{state['size']:.4f} {state['color']}"
        assert state["color"] == ["blue", "green"][index]
    assert {0, 1 / 7, 0.37, 1} <= {read_state(frame)["size"] for frame in frames}


def test_browser_runtime_answers_events_and_reports_errors(monkeypatch, displayed):
    monkeypatch.delenv("LSQ_BOOK_MODE", raising=False)
    monkeypatch.delattr("builtins.__IPYTHON__", raising=False)
    show_point()
    html = displayed[0][SCENE_MIME_TYPE]
    scene_id, state = find_element(html, ".lsq-scene")["data-scene"], read_state(html)
    events = [{"handle": "point", "x": 2, "y": 2}, {"control": "color", "index": 0, "value": "1"}]
    response = handle_request(scene_id, state, events)
    assert read_state(response["frame"]) == {"point": [10, 0], "size": 0.37, "color": "green"}
    assert "shape (2,)" in handle_request(scene_id, {"point": [1]}, [])["error"]
    assert handle_request("unknown", state, []) is None


@pytest.mark.slow
def test_widget_answers_a_request(monkeypatch, displayed):
    monkeypatch.delenv("LSQ_BOOK_MODE", raising=False)
    monkeypatch.setattr("builtins.__IPYTHON__", True, raising=False)
    show_point()
    widget, messages = displayed[0], []
    monkeypatch.setattr(widget.channel, "send", messages.append)
    event = {"control": "size", "index": 0, "value": "100"}
    request = {"id": "7", "state": read_state(widget.html), "events": [event]}
    widget.channel._handle_custom_msg(request, [])
    assert messages[0]["id"] == "7"
    assert read_state(messages[0]["response"]["frame"])["size"] == 0.5


def test_range_with_a_step_gives_integers_within_its_limits():
    values = [Range(1, 8, step=2).validate(value) for value in (-5, 3.4, 99)]
    assert values == [1, 3, 7] and {type(value) for value in values} == {int}


def test_logarithmic_range_has_the_geometric_mean_in_the_middle():
    assert Range(0.01, 100, log=True).parse_input("100", 0, None) == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Range(1, 1), ValueError, "low < high"),
        (lambda: Range(0, 1, log=True), ValueError, "low > 0"),
        (lambda: Range(0, 1, 2), ValueError, "start must be"),
        (lambda: Range(0, 1, step=0), ValueError, "step must be"),
        (lambda: Choice(["a"]), ValueError, "at least two"),
        (lambda: Choice(["a", "b"], "c"), ValueError, "one of"),
        (lambda: Variable([0, float("nan")]), ValueError, "finite"),
        (lambda: show_scene(draw_point, **DESCRIPTION, size=[1, 2]), TypeError, "size must be"),
        (lambda: show_scene(lambda: None, **DESCRIPTION), TypeError, "must return a Panel"),
    ],
)
def test_invalid_arguments_are_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
