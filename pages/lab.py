"""The Lab: what does the definition of a visit do to the answer?"""

from functools import partial

import streamlit as st

from pages.common.lab import cache, controls, figures
from pages.common.lab.details import show_details
from pages.common.lab.headline import show_headline
from pages.common.navigation import start_page

start_page()
experiment = controls.current_experiment()
setting = experiment.setting
curve_of = partial(cache.curve, experiment)

with st.container(key="lab_top"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("How much of the county holds the species?", anchor=False, width="content")
        st.space("stretch")
        controls.preset_controls(experiment)
    st.markdown(
        "This county is simulated, so we know the truth. Move a slider to see how the way that "
        "records are made, and cut into visits, moves the estimate."
    )
    controls.lever_sliders(experiment)
    with st.container():
        controls.show_refusal()
        season = cache.analysed(setting, experiment.seed)
        show_headline(experiment, season, *cache.means_of(experiment, [setting]))
    tiles, ridge = figures.season_figures(season)
    left, middle, right = st.columns(3, gap="medium")
    with left:
        figures.show_tiles(tiles)
    with middle:
        figures.show_ridge(ridge)
    with right:
        lever = controls.last_moved_lever()
        figures.show_bias(curve_of(lever), lever, setting)

show_details(experiment, curve_of)
