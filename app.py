"""The start page. Run it with `streamlit run app.py`."""

from robustviz.ui.frame import frame

frame("robustviz")
