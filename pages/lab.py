"""The Lab: what does the definition of a visit do to the answer?"""

import streamlit as st

from pages.common.lab import cache, controls, figures
from pages.common.lab.beside import Beside
from pages.common.lab.details import show_details
from pages.common.lab.headline import show_headline
from pages.common.navigation import start_page

start_page()
experiment = controls.current_experiment()
setting = experiment.setting

with st.container(key="lab_top"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("How much of the county holds the species?", anchor=False, width="content")
        st.space("stretch")
        controls.preset_controls(experiment)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "This county is simulated, so we know the truth. Move a slider to change how its "
            "records are made and cut into visits.",
            width="stretch",
        )
        beside = Beside(experiment, controls.recommended_switch())
    controls.lever_sliders(experiment)
    with st.container():
        controls.show_refusal()
        season = cache.analysed(setting, experiment.seed)
        show_headline(experiment, season, cache.means_of(experiment, [setting])[0], beside.cards())
    with figures.show_season(season, columns=3):
        lever = controls.last_moved_lever()
        figures.show_bias(beside.curve(lever), lever, setting)

progress = st.container()
show_details(experiment, beside.curve)
with progress:
    beside.fill_in()
