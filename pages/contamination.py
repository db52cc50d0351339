import streamlit as st

from robustviz.figures.hiding import hiding_figure
from robustviz.figures.marks import MAX_POINTS
from robustviz.metrics import location_error
from robustviz.studies.hiding import FALSE_ALARMS, look
from robustviz.ui import address
from robustviz.ui.frame import frame
from robustviz.ui.key_figures import key_figures
from robustviz.ui.live_chart import live_chart
from robustviz.ui.plotly_library import Fill
from robustviz.ui.scenario import sample_of, scenario_controls
from robustviz.ui.take_away import take_away

frame("Contamination", "Slide d from 2 to 500, and watch where the outliers can still be seen.")
scenario = scenario_controls()
with st.sidebar.expander("Columns to draw"):
    pick = "0 picks the column in which the outliers stand out most."
    across = address.whole_number("Across", "column_x", 0, scenario.d, 0, pick)
    up = address.whole_number("Up", "column_y", 0, scenario.d, 0, pick)
address.publish()

sample = sample_of(scenario)
hiding = look(sample, (across - 1 if across else None, up - 1 if up else None))
figure = hiding_figure(sample, hiding)
figure["layout"]["uirevision"] = repr((scenario, across, up))
live_chart(figure, key="hiding", height=Fill(below=6))

centres = {
    "Error of the mean": hiding.mean,
    "Error of the coordinate median": hiding.median,
    "Error of the clean rows' mean": sample.clean.mean(axis=0),
}
about = "The distance from the truth, in all d columns."
errors = {label: location_error(centre, sample.location) for label, centre in centres.items()}
key_figures({label: (f"{error:,.3f}", about) for label, error in errors.items()})
st.caption(
    f"**{scenario.source.label}.** {scenario.source.about} An outlier “stands out” if it lies "
    f"beyond {1 - FALSE_ALARMS:.0%} of the clean rows in that view. The scatter plots draw up to "
    f"{MAX_POINTS:,} rows, and very distant ones are off the axes."
    + (
        " Hollow circles are deleted rows: Huber's model can only add."
        if len(sample.deleted)
        else ""
    )
)
take_away(scenario, ["print(np.linalg.norm(sample.data.mean(axis=0) - sample.location))"])
