"""The yardstick for `benchmarks.latency`: one slider, three small charts and no computation."""

import altair as alt
import pandas as pd
import streamlit as st

value = st.slider("Value", 0, 10)
for power, column in enumerate(st.columns(3), start=1):
    table = pd.DataFrame({"x": range(10), "y": [(value + x) ** power % 101 for x in range(10)]})
    column.altair_chart(alt.Chart(table).mark_line().encode(x="x", y="y"))
st.title("Bare page")
