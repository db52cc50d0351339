from robustviz.studies.compare.presets import PRESETS
from robustviz.ui.compare.attacks import matrix_view, search_view
from robustviz.ui.compare.controls import ALL_ATTACKS, BREAK, view_control
from robustviz.ui.compare.sweeps import sweep_view
from robustviz.ui.compare.tables import tables_view
from robustviz.ui.frame import frame

frame("Compare", "Whose error stays small as the problem gets harder, and at what cost in time?")
view = view_control()
if view in PRESETS:
    sweep_view(PRESETS[view])
elif view == BREAK:
    search_view()
elif view == ALL_ATTACKS:
    matrix_view()
else:
    tables_view()
