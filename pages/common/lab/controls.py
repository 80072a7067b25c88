"""The Lab's controls. The experiment lives in the session and is mirrored in the address bar."""

import streamlit as st

from occupancy_core.analysis.lab.experiment import (
    LAB_LIMITS,
    LAB_WHOLE_NUMBERS,
    PRESETS,
    Experiment,
)
from occupancy_core.analysis.lab.levers import LEVERS
from occupancy_core.results import InputError
from pages.common.text import plain

state = st.session_state
_GROUPS = {
    "Analysis": ["by_recorder", "seed", "seasons"],
    "Further faults": ["site_preference", "late_arrival", "turnover", "misidentification"],
    "Recorders": [
        *["skill_sd", "detection", "recorders", "trips_per_recorder", "min_trips", "roam_km"],
    ],
    "Trips": [
        *["season_days", "earliest_start_hour", "latest_start_hour", "trip_hours"],
        *["extra_species", "species_pool"],
    ],
    "Land": [
        *["occupancy", "width_km", "height_km", "waves", "min_wave_cycles", "max_wave_cycles"],
        "land_noise_sd",
    ],
}


def current_experiment() -> Experiment:
    """The session's experiment, unless the address bar was changed from outside."""
    query = st.query_params.to_dict()
    state.setdefault("lab", Experiment())
    from_control = state.pop("lab_from_control", False)
    if query and not from_control and query != state["lab"].to_link():
        try:
            state["lab"] = Experiment.from_link(query)
        except InputError as error:
            state["lab_refusal"] = f"This link could not be opened. {error}"
        default = Experiment().values()
        moved = (name for name in LEVERS if state["lab"].values()[name] != default[name])
        state["lab_lever"] = next(moved, "window_hours")
    if query != (link := state["lab"].to_link()):
        st.query_params.from_dict(link)
    return state["lab"]


def last_moved_lever() -> str:
    return state.get("lab_lever", "window_hours")


def show_refusal() -> None:
    if refusal := state.pop("lab_refusal", None):
        st.warning(plain(refusal))


def _adopt(experiment: Experiment) -> None:
    before, after = state["lab"].values(), experiment.values()
    moved = [name for name in LEVERS if before[name] != after[name]]
    if moved:
        state["lab_lever"] = moved[0]
    state["lab"], state["lab_from_control"] = experiment, True


def _take(name: str) -> None:
    try:
        _adopt(state["lab"].changed({name: state[f"lab_{name}"]}))
    except InputError as error:
        state["lab_refusal"] = f"That change was not made. {error}"


def _bound(name: str, value: object) -> dict:
    """Widget arguments that keep it equal to the experiment."""
    key = f"lab_{name}"
    if state.get(key) != value:
        state[key] = value
    return {"key": key, "on_change": _take, "args": (name,)}


def lever_sliders(experiment: Experiment) -> None:
    setting = experiment.setting
    for column, lever in zip(st.columns(4, gap="medium"), LEVERS.values(), strict=True):
        labels = {stop: lever.label(stop, setting) for stop in lever.stops(setting)}
        column.select_slider(
            lever.title,
            list(labels),
            format_func=labels.get,
            help=lever.meaning,
            **_bound(lever.name, setting.value(lever.name)),
        )


def recommended_switch() -> bool:
    return st.toggle(
        "Show the recommended estimate",
        help="The plain model takes the visits as you cut them. The recommended estimate builds "
        "its own and corrects all four faults. The Remedies page shows how.",
        key="lab_recommended",
        persist_state="session",
    )


def preset_controls(experiment: Experiment) -> None:
    if preset := st.menu_button("Classic cases", list(PRESETS)):
        _adopt(PRESETS[preset])
        st.rerun()
    st.button("Reset", on_click=_adopt, args=(Experiment(),))
    more = st.popover("More settings", on_change="rerun", key="lab_more")
    if more.open:
        with more:
            _more_settings(experiment)


def _more_settings(experiment: Experiment) -> None:
    values = experiment.values()
    for tab, names in zip(st.tabs(list(_GROUPS)), _GROUPS.values(), strict=True):
        for name in names:
            limits = LAB_LIMITS[name]
            if name == "by_recorder":
                tab.checkbox(limits.label, **_bound(name, values[name]))
                continue
            number = int if name in LAB_WHOLE_NUMBERS else float
            tab.number_input(
                limits.label,
                number(limits.low),
                number(limits.high),
                step=number(1 if limits.high > 20 or number is int else 0.05),
                **_bound(name, number(values[name])),
            )
