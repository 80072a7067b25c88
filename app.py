"""Occupancy Lab. Start it with `streamlit run app.py` or `occupancy app`."""

from pages.common.navigation import run_chosen_page

run_chosen_page()
